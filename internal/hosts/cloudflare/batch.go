package cloudflare

import (
	"slices"

	"terraform-provider-shared/internal/dns"
)

// batch is one transaction. Its deletes come before its posts.
type batch struct {
	Deletes []byID `json:"deletes,omitempty"`
	Posts   []post `json:"posts,omitempty"`
}

type byID struct {
	ID string `json:"id"`
}

func (b *batch) size() int { return len(b.Deletes) + len(b.Posts) }

func (b *batch) delete(ids ...string) {
	for _, id := range ids {
		b.Deletes = append(b.Deletes, byID{id})
	}
}

func (b *batch) addSwap(swap dns.Swap) {
	for _, edit := range swap.Sidecars {
		b.addSidecar(edit)
	}
	for _, edit := range swap.Records {
		b.addEdit(edit, func(string) bool { return edit.New.Type == dns.CNAME && edit.Changes() })
	}
}

// addEdit touches only the values that differ, and those that are to be renewed.
func (b *batch) addEdit(edit dns.Edit, renewed func(value string) bool) {
	for i, value := range edit.Old.Values {
		if renewed(value) || !slices.Contains(edit.New.Values, value) {
			b.delete(edit.Old.Handles[i])
		}
	}
	for _, value := range edit.New.Values {
		if renewed(value) || !slices.Contains(edit.Old.Values, value) {
			b.Posts = append(b.Posts, toPost(edit.New, value))
		}
	}
}

// addSidecar leaves one header, under a new id, and one anchor; or nothing.
func (b *batch) addSidecar(edit dns.Edit) {
	b.addEdit(edit, isHeader)
	b.delete(hiddenIDs(edit.Old, hiddenHeader)...)
	anchors := hiddenIDs(edit.Old, hiddenAnchor)
	if edit.Old.Exists() && edit.New.Exists() && len(anchors) == 1 {
		return
	}
	b.delete(anchors...)
	if edit.New.Exists() {
		b.Posts = append(b.Posts, toPost(edit.New, anchor))
	}
}

// addMend repairs what racing batches made of the sidecar of an edit: two
// headers, no anchor, or claims on a value that is gone.
func (b *batch) addMend(edit dns.Edit, now dns.Sets) {
	sidecar, set := now.Find(edit.New.Name, dns.TXT), now.Find(edit.Guards.Name, edit.Guards.Type)
	claimed := slices.ContainsFunc(sidecar.Values, func(value string) bool { return !isHeader(value) })
	taken := edit.Guards.Type == dns.CNAME && len(now[edit.Guards.Name]) > 0 || now.Find(edit.Guards.Name, dns.CNAME).Exists()
	lost := claimed && edit.Guards.Exists() && !taken && !slices.Contains(set.Canonical(), edit.Guards.Canonical()[0])
	if lost {
		b.Posts = append(b.Posts, toPost(edit.Guards, edit.Guards.Values[0]))
	}
	if lost || sidecar.Exists() && (contested(sidecar) || len(hiddenIDs(sidecar, hiddenAnchor)) != 1) {
		b.addSidecar(dns.Edit{Old: sidecar, New: sidecar})
	}
}

func contested(sidecar dns.Set) bool { return len(hiddenIDs(sidecar, hiddenHeader)) > 0 }
