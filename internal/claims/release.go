package claims

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/samber/lo"

	"terraform-provider-shared/internal/dns"
	"terraform-provider-shared/internal/ledger"
	"terraform-provider-shared/internal/writer"
)

// deferral is a claim that stays, because a certificate needs its record.
type deferral struct {
	surplus
	kept ledger.Keep
}

// releases is the progress of some releases. A claim leaves the state for
// three reasons only: it was released, its zone is proved gone, or its zone
// is denied and DNS is proved to look elsewhere.
type releases struct {
	*applier
	// remaining holds the places where a claim may still be.
	remaining map[Place]bool
	deferred  []deferral
	errs      []error
}

// release gives up claims, first in the configured zones. It lists each that stays for a certificate in use.
func (a *applier) release(ctx context.Context, all []surplus, deferInUse bool) ([]deferral, error) {
	r := &releases{applier: a, remaining: map[Place]bool{}}
	atHome, elsewhere := lo.FilterReject(all, func(old surplus, _ int) bool { return old.movesTo == "" })
	r.releaseEach(ctx, atHome, deferInUse)
	failedAtHome := len(r.errs) > 0
	if !failedAtHome {
		r.releaseEach(ctx, elsewhere, deferInUse)
	}
	// A set stays listed in its configured zone until its other zones are done, or a retry could not tell them apart.
	unfinished := map[ledger.Key]bool{}
	for _, old := range elsewhere {
		if failedAtHome || r.remaining[old.Place] && len(r.errs) > 0 {
			unfinished[old.setAnywhere()] = true
		}
	}
	tried := lo.KeyBy(all, func(old surplus) Place { return old.Place })
	a.result.Held = slices.DeleteFunc(a.result.Held, func(place Place) bool {
		return lo.HasKey(tried, place) && !r.remaining[place] && !unfinished[place.setAnywhere()]
	})
	return r.deferred, failures(r.errs)
}

func (r *releases) releaseEach(ctx context.Context, all []surplus, deferInUse bool) {
	var writable []surplus
	for _, old := range all {
		switch {
		case old.stays, r.behind[old.set()]:
			r.remaining[old.Place] = true
		// A server that denied the read may only have shown the configured one's claim.
		case old.err == nil, old.has(r.plan.ID):
			writable = append(writable, old)
		default:
			r.noteFailure(old)
		}
	}
	steps := lo.Map(writable, func(old surplus, _ int) Step { return r.plan.releaseStep(old, deferInUse) })
	for i, result := range r.write(ctx, steps) {
		r.noteResult(ctx, writable[i], result)
	}
}

func (r *releases) noteResult(ctx context.Context, old surplus, result writer.Result) {
	if denied, ok := errors.AsType[*dns.UncheckedError](result.Err); ok && result.Untouched && old.movesTo == old.Zone {
		if old.pair = ledger.PairIn(denied.Shown, old.Key, old.zone.Rules()); !old.has(r.plan.ID) {
			return
		}
	}
	switch old.err = result.Err; {
	case errors.Is(old.err, dns.ErrNoZone) && !r.Zones.Gone(ctx, old.Zone, old.Name):
		r.fail(old)
	case errors.Is(old.err, dns.ErrDenied) && old.movesTo == "":
		r.fail(old) // Whoever may read the zone is expected to write it.
	case old.err != nil:
		r.noteFailure(old)
	case result.Deferred:
		r.remaining[old.Place] = true
		r.deferred = append(r.deferred, deferral{surplus: old, kept: result.Kept})
	case !result.Changed && old.movesTo != "": // The claim was not there.
	case result.Kept.Unexpected():
		keep := result.Kept
		if keep.Reason == ledger.KeptRefused && old.Type == dns.CNAME && old.zone.Protects(ctx, old.Name) {
			keep.Reason = ledger.KeptProtected
		}
		keep.Cause = cmp.Or(keep.Cause, result.HostRefusal)
		r.notify(Notice{Title: RecordKept, Place: old.Place, Keep: keep,
			Cause: fmt.Errorf("the claim on %s was released, and the record was kept because %s", old.Place, keep)})
	}
}

// noteFailure handles a claim that could not be released. A denial only warns while the holder lasts.
func (r *releases) noteFailure(old surplus) {
	switch {
	case errors.Is(old.err, dns.ErrNoZone):
		gone := lo.Ternary(old.Zone.IsName(), "the name server has no zone %s", "zone %s is gone or is in another account")
		r.notify(old.notice(ZoneNotFound, gone+", so there was no claim to release in it", old.Zone))
	case old.leavesState():
		r.notify(Notice{Title: ClaimLeftBehind, Place: old.Place, Command: ReleaseCommand(r.plan.ID, old.Zone, old.Place),
			Cause: fmt.Errorf("%s has moved, and this copy is out of reach, so its claim has left the state: %w", old.Place,
				old.err)})
	case old.claimStays() && !r.plan.destroyed && !r.plan.Transient:
		r.remaining[old.Place] = true
		r.notify(old.notReleased())
	default:
		r.fail(old)
	}
}

func (r *releases) fail(old surplus) {
	r.remaining[old.Place] = true
	r.errs = append(r.errs, &PlaceError{Place: old.Place, Doing: "releasing", Err: old.err})
}
