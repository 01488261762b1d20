package rfc2136

import (
	"context"
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"

	wire "github.com/miekg/dns"
	"github.com/samber/lo"

	"terraform-provider-shared/internal/dns"
)

const receipt dns.Receipt = "committed"

// comparedEdits leaves out a set of shared values that stays as it is, since others may change it freely.
func comparedEdits(swap dns.Swap, _ int) []dns.Edit {
	return slices.Concat(swap.Sidecars, lo.Filter(swap.Records, func(edit dns.Edit, _ int) bool {
		return edit.Changes() || edit.Old.Type == dns.CNAME && edit.Old.Exists()
	}))
}

// delta replaces every value if the TTL changes.
func delta(edit dns.Edit) (removed, added []string) {
	if edit.Old.TTL != edit.New.TTL {
		return edit.Old.Values, edit.New.Values
	}
	return lo.Without(edit.Old.Values, edit.New.Values...), lo.Without(edit.New.Values, edit.Old.Values...)
}

func (*zone) Fit(swaps []dns.Swap) int {
	return dns.FitWithin(swaps, dns.Size{Length: maxMessage}, func(swap dns.Swap) (size dns.Size) {
		for _, edit := range comparedEdits(swap, 0) {
			removed, added := delta(edit)
			size.Length += sizeOf(edit.Old.Name, slices.Concat(edit.Old.Values, removed, added))
		}
		return size
	})
}

func (z *zone) updateFor(edits []dns.Edit) *update {
	u := z.newUpdate()
	for _, edit := range edits {
		// A server drops a CNAME beside other data, or the reverse, and still answers that all went well.
		switch set := edit.Old; {
		case set.Exists() || !edit.New.Exists():
			u.requireSet(set)
		case set.Type == dns.CNAME:
			u.NameNotUsed(bare(set.Name, ""))
		default:
			u.RRsetNotUsed(slices.Concat(bare(set.Name, set.Type), bare(set.Name, dns.CNAME)))
		}
		removed, added := delta(edit)
		u.Remove(toRecords(edit.Old, removed))
		u.Insert(toRecords(edit.New, added))
	}
	return u
}

// Commit sends a check of the result right behind the update. If the check
// overtakes it, or fails for any other reason, a read shows what happened.
func (z *zone) Commit(ctx context.Context, swaps []dns.Swap) (dns.Receipt, error) {
	edits := lo.FlatMap(swaps, comparedEdits)
	if i := slices.IndexFunc(edits, deletesBesideUnquoted); i >= 0 {
		return "", dns.Mark(z.errorf("seems to store a TXT value of %s without quotes, and PowerDNS deletes nothing "+
			"from such a set; put quotes around each of its values in the database", edits[i].Old.Name), dns.ErrRefused)
	}
	result := z.newUpdate()
	for _, edit := range edits {
		edit.New.Serial = ""
		result.requireSet(edit.New)
	}
	replies := z.exchange(ctx, z.updateFor(edits).Msg, result.Msg)
	err := z.applied(ctx, replies[0])
	landed := err == nil && replies[1].err == nil && replies[1].Rcode == wire.RcodeSuccess
	z.cache.noteWrite(edits, landed)
	if err == nil && !landed {
		err = z.verifyByReading(ctx, swaps)
	}
	if err != nil {
		return "", z.explainRefusal(err, edits)
	}
	return receipt, nil
}

// deletesBesideUnquoted finds a delete that must not be sent: PowerDNS fails on an unquoted value that is more than
// letters and digits, and then mishandles later updates. A long value also explains why a set cannot be compared.
func deletesBesideUnquoted(edit dns.Edit) bool {
	removed, _ := delta(edit)
	if edit.Old.Type != dns.TXT || edit.Old.Serial == "" || len(removed) == 0 {
		return false
	}
	values := edit.Old.Canonical()
	isLong := func(value string) bool { return len(value) > math.MaxUint8 }
	return slices.ContainsFunc(values, needsQuotes.MatchString) && !slices.ContainsFunc(values, isLong)
}

var needsQuotes = regexp.MustCompile(`[^a-zA-Z0-9]`)

// explainRefusal names a cause that the server's code does not tell.
func (z *zone) explainRefusal(err error, edits []dns.Edit) error {
	if errors.Is(err, dns.ErrLostRace) || !errors.Is(err, dns.ErrRefused) && !errors.Is(err, dns.ErrDenied) {
		return err
	}
	for _, edit := range edits {
		if set := edit.Old; !set.Exists() && z.cache.hasDNAME(set.Name.Parent()) {
			return dns.Mark(z.errorf("did not take %s, which is below the DNAME at %s; "+
				"remove the DNAME, or manage the record another way", set.Name, set.Name.Parent()), dns.ErrRefused)
		}
	}
	return err
}

func (z *zone) applied(ctx context.Context, r reply) error {
	held, err := z.held(ctx, r)
	switch {
	case r.err == nil && r.Rcode == wire.RcodeServerFailure: // This is how BIND refuses a set that is too large.
		return dns.Mark(err, dns.ErrRefused)
	case err == nil && !held:
		return dns.Errorf(dns.ErrLostRace, "a record set is not as it was read, or cannot stand at its name")
	}
	return err
}

// verifyByReading finds out whether the server kept an update that it acknowledged, and if not takes back the rest.
func (z *zone) verifyByReading(ctx context.Context, swaps []dns.Swap) error {
	names := lo.Map(lo.FlatMap(swaps, comparedEdits), func(edit dns.Edit, _ int) dns.Name { return edit.Old.Name })
	now, err := z.Read(ctx, names, dns.Fresh)
	if err != nil {
		// The cause loses its class, which might suggest that nothing was written.
		return dns.Mark(errors.New("confirming an update: "+err.Error()), dns.ErrBusy)
	}
	ours := lo.Reject(swaps, func(swap dns.Swap, _ int) bool { return overtaken(swap, now) })
	for _, edit := range lo.FlatMap(ours, comparedEdits) {
		if !kept(edit, now) {
			return z.takeBack(ctx, ours, now, edit.Old)
		}
	}
	if len(ours) < len(swaps) {
		return dns.Mark(z.errorf("took another update before this one could be confirmed"), dns.ErrBusy)
	}
	return nil
}

// overtaken reports whether someone else has written or removed one of a swap's sidecars since.
func overtaken(swap dns.Swap, now dns.Sets) bool {
	return slices.ContainsFunc(swap.Sidecars, func(edit dns.Edit) bool {
		set := now.Find(edit.Old.Name, edit.Old.Type)
		foreign := lo.Without(set.Canonical(), slices.Concat(edit.Old.Canonical(), edit.New.Canonical())...)
		return len(foreign) > 0 || !set.Exists() && edit.Old.Exists() && edit.New.Exists()
	})
}

// kept looks only at the values that an edit adds or removes.
func kept(edit dns.Edit, now dns.Sets) bool {
	before, wanted := edit.Old.Canonical(), edit.New.Canonical()
	found := now.Find(edit.Old.Name, edit.Old.Type).Canonical()
	for _, value := range slices.Concat(lo.Without(before, wanted...), lo.Without(wanted, before...)) {
		if slices.Contains(found, value) != slices.Contains(wanted, value) {
			return false
		}
	}
	return true
}

// takeBack undoes swaps of which the server kept only a part, and gives the error that says so.
func (z *zone) takeBack(ctx context.Context, swaps []dns.Swap, now dns.Sets, damaged dns.Set) error {
	refusal := z.errorf("acknowledged an update but did not keep its change to %s %s; "+
		"if its update policy caps that set, as a grant of TXT(2) does, lift the cap", damaged.Name, damaged.Type)
	var undoings []*wire.Msg
	for _, swap := range swaps {
		edits := lo.Map(swap.Changes(), func(edit dns.Edit, _ int) dns.Edit { return undo(edit, now) })
		if slices.ContainsFunc(edits, dns.Edit.Changes) {
			undoings = append(undoings, z.updateFor(edits).Msg)
		}
	}
	defer z.cache.noteWrite(lo.FlatMap(swaps, comparedEdits), false)
	for _, r := range z.exchange(ctx, undoings...) {
		if err := z.applied(ctx, r); err != nil {
			return fmt.Errorf("%w. The rest of the update could not be taken back: %s", refusal, err.Error())
		}
	}
	return dns.Mark(refusal, dns.ErrRefused)
}

// undo keeps what others have done to the set meanwhile.
func undo(edit dns.Edit, now dns.Sets) dns.Edit {
	found := now.Find(edit.Old.Name, edit.Old.Type)
	removed, added := delta(edit)
	restored := found
	restored.Values = lo.Uniq(slices.Concat(lo.Without(found.Values, added...), removed))
	if edit.Old.Exists() {
		restored.TTL = edit.Old.TTL
	}
	return dns.Edit{Old: found, New: restored}
}
