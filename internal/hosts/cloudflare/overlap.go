package cloudflare

import (
	"context"
	"errors"
	"slices"

	"github.com/samber/lo"

	"terraform-provider-shared/internal/dns"
)

const maxMends = 6

var errOverlap = errors.New("another batch at Cloudflare changed the same records at the same moment")

// mendOverlaps repairs the one race that would lose a record if batches were not isolated: one batch removes
// a sidecar with its value, while another adds a claim to it. That leaves a sidecar with no anchor, which
// no two batches in turn can do. Whoever lands last sees it.
//
// If ours removed the sidecar, it puts back what it removed. If not, the caller decides again,
// and finds its value missing.
func (z *zone) mendOverlaps(ctx context.Context, swaps []dns.Swap, now *listing) error {
	for range maxMends {
		var mends []dns.Edit
		var verdict error
		for _, swap := range swaps {
			damaged := lo.Filter(swap.Sidecars, func(edit dns.Edit, _ int) bool {
				sidecar := now.find(edit.Old.Name, dns.TXT)
				return hasAnchor(edit.Old) && sidecar.Exists() && !hasAnchor(sidecar)
			})
			if slices.ContainsFunc(damaged, func(edit dns.Edit) bool { return edit.New.Exists() }) {
				verdict = errOverlap
			} else if len(damaged) > 0 {
				mends = append(mends, undo(swap.Records, damaged, now)...)
			}
		}
		if len(mends) == 0 {
			return verdict
		}

		posted, err := z.send(ctx, mends)
		if err == nil {
			now, err = z.readBack(ctx, mends, posted)
		} else if errors.Is(err, errCollision) {
			now, err = z.listAfresh(ctx) // The other side got there first.
		}
		if err != nil {
			return err
		}
	}
	return errOverlap
}

// undo puts back the values that were removed, unless another has taken their place, and the sidecars' anchors.
func undo(records, sidecars []dns.Edit, now *listing) []dns.Edit {
	var edits []dns.Edit
	for _, edit := range records {
		set := now.find(edit.Old.Name, edit.Old.Type)
		replaced := len(added(edit)) > 0 || set.Type == dns.CNAME && set.Exists()
		if lost := lo.Without(removed(edit), set.Values...); len(lost) > 0 && !replaced {
			set.TTL = edit.Old.TTL
			edits = append(edits, dns.Edit{Old: set, New: plus(set, lost...)})
		}
	}
	for _, edit := range sidecars {
		set := now.find(edit.Old.Name, dns.TXT)
		edits = append(edits, dns.Edit{Old: set, New: plus(set, dns.Anchor)})
	}
	return edits
}
