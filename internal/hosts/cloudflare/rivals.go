package cloudflare

import (
	"context"
	"errors"
	"slices"

	"github.com/samber/lo"

	"terraform-provider-shared/internal/dns"
)

// errRival is no refusal: both may be taken back, and then the pauses must grow until one comes alone.
var errRival = dns.Mark(errors.New("another SPF or DMARC value was added at the same moment"), dns.ErrBusy)

// withdrawRivals takes back each new mail policy that landed beside another, since a batch
// cannot compare the rest of a set. Whoever lands last sees both, so at most one stays.
func (z *zone) withdrawRivals(ctx context.Context, swaps []dns.Swap, now *listing) error {
	var b batch
	for _, swap := range swaps {
		for _, edit := range swap.Sidecars {
			b.addWithdrawal(swap, edit, now.sets)
		}
	}
	if b.size() == 0 {
		return nil
	}
	if err := z.send(ctx, b); err != nil {
		return err
	}
	if _, err := z.readUntil(ctx, longestLag, b.shownIn); err != nil {
		return err
	}
	return errRival
}

// addWithdrawal leaves alone a value that was there before the swap, or that another has claimed since.
func (b *batch) addWithdrawal(swap dns.Swap, edit dns.Edit, now dns.Sets) {
	policy := func(value string) string { return dns.Record{Type: edit.Guards.Type, Value: value}.Policy() }
	ours := lo.FirstOrEmpty(edit.Guards.Canonical())
	if policy(ours) == "" {
		return
	}
	sidecar, set := now.Find(edit.New.Name, dns.TXT), now.Find(edit.Guards.Name, dns.TXT)
	added := slices.ContainsFunc(swap.Records, func(e dns.Edit) bool {
		return slices.Contains(e.New.Canonical(), ours) && !slices.Contains(e.Old.Canonical(), ours)
	})
	values := set.Canonical()
	rivalled := slices.ContainsFunc(values, func(other string) bool { return other != ours && policy(other) == policy(ours) })
	at := slices.Index(values, ours)
	if added && rivalled && at >= 0 && lo.ElementsMatch(sidecar.Values, edit.New.Values) {
		b.delete(set.Handles[at])
		b.addSidecar(dns.Edit{Old: sidecar, New: edit.Old})
	}
}
