package fleet

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/samber/lo"

	"terraform-provider-shared/internal/certs"
	"terraform-provider-shared/internal/claims"
	"terraform-provider-shared/internal/dns"
	"terraform-provider-shared/internal/ledger"
	"terraform-provider-shared/internal/writer"
)

const (
	// writeLimit ends the retries of one group of writes, since a command has no timeouts block.
	writeLimit = 10 * time.Minute
	// stepsAtOnce fills any host's batch, and bounds what a large sweep holds in memory.
	stepsAtOnce = 500
)

// Work is what a command will do, or did, at one record.
type Work struct {
	Entry
	// Action is nil if there is nothing to write to the record.
	Action ledger.Action
	// Claims are released, and Spared are those that were chosen but may still be needed.
	Claims, Spared []ledger.Claim
	// Waiting are the certificates whose lack of a claim stops an adoption.
	Waiting []certs.Certificate
	// Lift says what becomes of the record's protection.
	Lift Lift
	// Outcome says what becomes of the record, or holds the error.
	Outcome ledger.Outcome
	// Skipped means that the record changed after it was read.
	Skipped bool
	// Explained means that the outcome is of interest even if nothing changes.
	Explained bool

	// asRead means that the action was chosen for the sidecar as it was read, and suits no other.
	asRead     bool
	protection dns.Protection
}

func (w *Work) step() claims.Step {
	step := claims.Step{Zone: w.Zone.Zone, Key: w.Pair.Key, Action: w.Action}
	if w.asRead {
		step.Against = &w.Pair
	}
	return step
}

func stepsOf(works []*Work) []claims.Step {
	return lo.Map(works, func(work *Work, _ int) claims.Step { return work.step() })
}

// withActions points into the plan, at the work that has something to write.
func withActions(plan []Work) []*Work {
	var works []*Work
	for i, work := range plan {
		if work.Action != nil && work.Outcome.Err == nil {
			works = append(works, &plan[i])
		}
	}
	return works
}

// decide fills in the outcomes, and drops the actions that would change nothing.
func (s *Survey) decide(ctx context.Context, plan []Work) []Work {
	all, done := withActions(plan), 0
	for works := range slices.Chunk(all, stepsAtOnce) {
		s.engine.Log(ctx, fmt.Sprintf("checking record %d of %d", done+1, len(all)))
		for i, outcome := range s.engine.Decide(ctx, stepsOf(works), dns.Cached) {
			if s.record(ctx, works[i], writer.Result{Outcome: outcome}); !outcome.Changed {
				works[i].Action = nil
			}
		}
		done += len(works)
	}
	return plan
}

func worthShowing(plan []Work) []Work {
	return slices.DeleteFunc(plan, func(w Work) bool {
		return w.Action == nil && w.Lift == NoLift && len(w.Spared)+len(w.Waiting) == 0 && !w.Explained
	})
}

// Apply carries out a plan, and gives it back with what really happened.
func (s *Survey) Apply(ctx context.Context, plan []Work) []Work {
	byZone := lo.PartitionBy(plan, func(w Work) *Zone { return w.Zone })
	return slices.Concat(inParallel(ctx, s, "changing zone", byZone, func(works []Work) []Work {
		s.lift(ctx, works)
		defer s.restoreProtections(ctx, works)
		for some := range slices.Chunk(withActions(works), stepsAtOnce) {
			s.write(ctx, some)
		}
		return works
	})...)
}

func (s *Survey) write(ctx context.Context, works []*Work) {
	ctx, cancel := context.WithTimeout(ctx, writeLimit)
	defer cancel()
	s.engine.Log(ctx, fmt.Sprintf("changing %s in zone %s", works[0].Pair.Name, works[0].Zone.Info))
	for i, result := range s.engine.Write(ctx, stepsOf(works)) {
		s.record(ctx, works[i], result)
	}
}

// record stores a result in its work, and adds what it shows to the tally.
func (s *Survey) record(ctx context.Context, work *Work, result writer.Result) {
	work.Outcome = result.Outcome
	if keeper, err := certs.ParseARN(result.Kept.Certificate); err == nil {
		s.saw(keeper)
	}
	unknown := result.Kept.Reason == ledger.KeptAccountUnknown
	if unknown || result.Kept.Certificate != "" || result.DeletedRecord && ledger.IsACM(work.record()) {
		s.Identify(ctx) // The account's certificates were checked, so the report names it.
	}
	switch {
	case errors.Is(result.Err, writer.ErrChangedSincePlan):
		work.Outcome.Err, work.Skipped = nil, true
	case result.Err != nil:
		s.gap(&claims.PlaceError{Place: work.Place(), Doing: "changing", Err: result.Err})
	case result.HostRefusal != nil:
		s.gap(&claims.PlaceError{Place: work.Place(), Doing: "changing", Err: result.HostRefusal})
	case result.Kept.Reason == ledger.KeptCheckFailed:
		s.gap(result.Kept.Cause)
	case result.Kept.Reason == ledger.KeptOtherAccount:
		s.outOfScope(work.Entry)
	}
}
