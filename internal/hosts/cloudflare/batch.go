package cloudflare

import (
	"slices"

	"github.com/samber/lo"

	"terraform-provider-shared/internal/dns"
)

// maxOperations is the free plan's limit on a batch.
const maxOperations = 200

func (*zone) Fit(swaps []dns.Swap) int {
	return dns.FitWithin(swaps, dns.Size{Values: maxOperations}, func(swap dns.Swap) dns.Size {
		b := newBatch(withAnchors(swap))
		return dns.Size{Values: len(b.Deletes) + len(b.Posts) + 2*len(versions(swap))} // A version is deleted and posted.
	})
}

// withAnchors gives the changes of a swap, with an anchor in each sidecar that stays. An anchor that is missing
// comes back only together with a value, since its absence is the sign that an overlap may have lost one.
func withAnchors(swap dns.Swap) []dns.Edit {
	edits := lo.Filter(swap.Records, func(edit dns.Edit, _ int) bool { return edit.Changes() })
	addsValue := slices.ContainsFunc(edits, func(edit dns.Edit) bool { return len(added(edit)) > 0 })
	for _, edit := range swap.Sidecars {
		if edit.New.Exists() && !hasAnchor(edit.New) && (!edit.Old.Exists() || hasAnchor(edit.Old) || addsValue) {
			edit.New = plus(edit.New, dns.Anchor)
		}
		edits = append(edits, edit)
	}
	return edits
}

func versions(swap dns.Swap) []dns.Version {
	var all []dns.Version
	for _, edit := range swap.Records {
		if edit.Version != nil {
			all = append(all, *edit.Version)
		}
	}
	return all
}

// versionEdit replaces the anchor that stands for a whole set, or removes it with the set's last sidecar.
func versionEdit(version dns.Version, swap dns.Swap, listed *listing) dns.Edit {
	sidecars := listed.sets(version.UsedBy...)
	for _, edit := range swap.Sidecars {
		sidecars.Put(edit.New)
	}
	next := dns.Set{Name: version.Name, Type: dns.TXT, TTL: minTTL}
	if len(sidecars.Only(version.UsedBy...)) > 0 {
		next = plus(next, dns.Anchor)
	}
	return dns.Edit{Old: listed.find(version.Name, dns.TXT), New: next}
}

// difference says what a batch must delete and post. Values that stay keep their ids and comments, but
// for two: a CNAME, whose TTL may be all that differs, and an anchor alone, which must change to collide.
func difference(edit dns.Edit) (goneIDs, newValues []string) {
	if edit.Old.Type == dns.CNAME || isOnlyAnchor(edit.Old) {
		return edit.Old.IDs, edit.New.Values
	}
	newValues = slices.Clone(edit.New.Values)
	for i, value := range edit.Old.Values {
		if at := slices.Index(newValues, value); at >= 0 {
			newValues = slices.Delete(newValues, at, at+1)
		} else {
			goneIDs = append(goneIDs, edit.Old.IDs[i])
		}
	}
	return goneIDs, newValues
}

// batch is one transaction. Its deletes come before its posts.
type batch struct {
	Deletes []deletion `json:"deletes,omitempty"`
	Posts   []post     `json:"posts,omitempty"`
}

type deletion struct {
	ID string `json:"id"`
}

func newBatch(edits []dns.Edit) batch {
	var b batch
	for _, edit := range edits {
		goneIDs, newValues := difference(edit)
		for _, id := range goneIDs {
			b.Deletes = append(b.Deletes, deletion{ID: id})
		}
		for _, value := range newValues {
			b.Posts = append(b.Posts, toPost(edit.New, value))
		}
	}
	return b
}

func hasAnchor(set dns.Set) bool     { return slices.Contains(set.Values, dns.Anchor) }
func isOnlyAnchor(set dns.Set) bool  { return len(set.Values) == 1 && hasAnchor(set) }
func added(edit dns.Edit) []string   { return lo.Without(edit.New.Values, edit.Old.Values...) }
func removed(edit dns.Edit) []string { return lo.Without(edit.Old.Values, edit.New.Values...) }

func plus(set dns.Set, values ...string) dns.Set {
	set.Values = slices.Concat(set.Values, values)
	return set
}
