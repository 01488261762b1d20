package fleet

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/samber/lo"

	"terraform-provider-shared/internal/dns"
	"terraform-provider-shared/internal/ledger"
	"terraform-provider-shared/internal/text"
)

// restoreLimit is how long protections may take to be put back, even after an interrupt.
const restoreLimit = 30 * time.Second

// Lift is what a sweep or a repair does to a protection of ours.
type Lift int

// The ways to treat a protection.
const (
	NoLift Lift = iota
	// LiftWhileMissing puts the protection back if the name holds a record afterwards.
	LiftWhileMissing
	// LiftForGood is for a record that stays, but that nothing needs.
	LiftForGood
)

// withLifts gives each protection that we may lift a place in the plan. It lifts those that are
// in the way of a delete, and those that guard no record, since they would block the next claim.
func (s *Survey) withLifts(ctx context.Context, plan []Work) []Work {
	byZone := lo.GroupBy(plan, func(w Work) *Zone { return w.Zone })
	return slices.Concat(inParallel(ctx, s, "checking the protections of zone", s.zones, func(zone *Zone) []Work {
		works := byZone[zone]
		protected, err := zone.Protections(ctx)
		if errors.Is(err, dns.ErrDenied) {
			// Whoever may not list protections has made none, and one that is in the way still shows as a refusal.
			s.Note("These credentials may not list protections, so none was lifted.")
		} else {
			s.gap(err)
		}
		index := map[ledger.Key]int{}
		for i, work := range works {
			index[work.Pair.Key] = i
		}
		for _, protection := range s.liftable(ctx, zone, protected) {
			i, planned := index[ledger.CNAMEAt(protection.Name)]
			if !planned {
				i, works = len(works), append(works, Work{Entry: zone.entry(ledger.CNAMEAt(protection.Name))})
			}
			works[i].protection = protection
			if !zone.hadCNAME(protection.Name) || works[i].Outcome.DeletedRecord {
				works[i].Lift = LiftWhileMissing
			}
		}
		return works
	})...)
}

// markUnneededProtections lifts this account's protections from records that no claim and no certificate needs.
func (s *Survey) markUnneededProtections(ctx context.Context, plan []Work) {
	candidates := map[*Work]dns.Record{}
	for i, work := range plan {
		if work.Lift == NoLift && work.leavesUnheld() && s.covers(ctx, accountOf(work.protection)) {
			candidates[&plan[i]] = work.record()
		}
	}
	users, complete := s.users(ctx, slices.Collect(maps.Values(candidates)))
	for work, record := range candidates {
		if complete && len(users[record]) == 0 {
			work.Lift = LiftForGood
		}
	}
}

// leavesUnheld reports whether a sweep ends with no claim on the record, and knows of no certificate that needs it.
func (w Work) leavesUnheld() bool {
	harmless := []ledger.KeepReason{"", ledger.KeptExternal, ledger.KeptChanged, ledger.KeptAccountUnknown}
	return w.Err == nil && w.Outcome.Err == nil && slices.Contains(harmless, w.Outcome.Kept.Reason)
}

// lift removes the protections of one zone's work. If it cannot, that work fails.
func (s *Survey) lift(ctx context.Context, works []Work) {
	var names []dns.Name
	for _, work := range works {
		if work.Lift != NoLift {
			names = append(names, work.Pair.Name)
		}
	}
	err := works[0].Zone.liftAll(ctx, names)
	s.gap(err)
	for i := range works {
		if err != nil && works[i].Lift != NoLift {
			works[i].Outcome.Err = err
		}
	}
}

// restoreProtections puts back what [Survey.lift] removed only for the time of the work.
func (s *Survey) restoreProtections(ctx context.Context, works []Work) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), restoreLimit)
	defer cancel()
	var lifted []dns.Protection
	for _, work := range works {
		unfinished := work.Skipped || work.Outcome.Err != nil
		// A record that was deleted needs no look.
		if work.Lift != NoLift && unfinished || work.Lift == LiftWhileMissing && !work.Outcome.DeletedRecord {
			lifted = append(lifted, work.protection)
		}
	}
	if len(lifted) == 0 {
		return
	}
	zone := works[0].Zone
	read, err := zone.Read(ctx, namesOf(lifted), dns.Fresh)
	wanted := lo.Filter(lifted, func(p dns.Protection, _ int) bool { return read.Find(p.Name, dns.CNAME).Exists() })
	if len(wanted) > 0 {
		_, err = zone.ensureProtected(ctx, wanted)
	}
	if err != nil {
		s.gap(fmt.Errorf("putting back the protections of %.500s, which the protect command can do too: %w",
			text.Join(namesOf(lifted)), err))
	}
}
