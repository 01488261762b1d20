package claims

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"terraform-provider-shared/internal/ledger"
)

// listingLag is how long a sweep allows for a new certificate to be listed. A
// claim holds too little of the ARN to describe it instead.
const listingLag = 10 * time.Second

// Cleanup is what a command will do, or did, at one record.
type Cleanup struct {
	Entry
	// Claims are released. There are none if the record was already left without any.
	Claims []ledger.Claim
	// Outcome says what becomes of the record, or holds the error.
	Outcome ledger.Outcome
	// Skipped means that the record changed after a sweep read it.
	Skipped bool

	sweep bool
}

func (c Cleanup) release() *ledger.Release {
	release := &ledger.Release{Collect: c.sweep}
	for _, claim := range c.Claims {
		release.IDs = append(release.IDs, claim.ID)
	}
	return release
}

// PlanRelease plans the release of the claims that are chosen.
func (s *Survey) PlanRelease(ctx context.Context, chosen func(ledger.Name, ledger.Claim) bool) []Cleanup {
	var plan []Cleanup
	for _, entry := range s.Readable() {
		claims := slices.DeleteFunc(entry.Sidecar.Claims(), func(c ledger.Claim) bool { return !chosen(entry.Pair.Name, c) })
		if len(claims) > 0 {
			plan = s.plan(ctx, plan, Cleanup{Entry: entry, Claims: claims})
		}
	}
	return plan
}

// PlanSweep plans the release of claims whose certificate is gone, and the
// removal of records that are left with no claim and that nothing needs. A plan
// that is to be applied must be confirmed, which takes some seconds.
func (s *Survey) PlanSweep(ctx context.Context, confirm bool) []Cleanup {
	plan := s.planSweep(ctx, s.Readable(), forever)
	if !confirm || !slices.ContainsFunc(plan, func(c Cleanup) bool { return len(c.Claims) > 0 }) {
		return plan
	}
	s.engine.log(ctx, "making sure that the certificates are gone, and not just new")
	if err := sleep(ctx, listingLag); err != nil {
		s.gap(err)
		return nil
	}
	return s.planSweep(ctx, s.Readable(), listingLag)
}

func (s *Survey) planSweep(ctx context.Context, entries []Entry, listedWithin time.Duration) []Cleanup {
	var plan []Cleanup
	for _, entry := range entries {
		plan = s.plan(ctx, plan, Cleanup{Entry: entry, Claims: s.goneClaims(ctx, entry, listedWithin), sweep: true})
	}
	return plan
}

func (s *Survey) plan(ctx context.Context, plan []Cleanup, c Cleanup) []Cleanup {
	s.engine.log(ctx, fmt.Sprintf("checking %s", c.Pair.Name))
	if s.note(&c, s.engine.rehearse(ctx, c.Pair, *c.release(), searchScope{})); !c.Outcome.Changed {
		return plan
	}
	return append(plan, c)
}

// Apply carries out a plan, and gives it back with what really happened.
func (s *Survey) Apply(ctx context.Context, plan []Cleanup) []Cleanup {
	tasks := make([]task, len(plan))
	for i, c := range plan {
		tasks[i] = task{zone: c.in, name: c.Pair.Name, step: ledger.Step{Release: c.release()}}
		if c.sweep {
			tasks[i].against = &c.Pair
		}
	}
	done := slices.Clone(plan)
	for i, v := range s.engine.run(ctx, tasks, searchScope{}) {
		s.note(&done[i], v)
	}
	return done
}

func (s *Survey) note(c *Cleanup, v verdict) {
	c.Outcome = v.Outcome
	switch {
	case errors.Is(v.Err, errMoved):
		c.Outcome.Err, c.Skipped = nil, true
	case v.Err != nil:
		s.gap(&PlaceError{Place{c.Zone.ID, c.Pair.Name}, "releasing", v.Err})
	case v.Kept == ledger.KeptRefused:
		s.gap(&PlaceError{Place{c.Zone.ID, c.Pair.Name}, "deleting", v.refusal})
	case v.Kept == ledger.KeptLookFailed:
		s.gap(v.search.err)
	case v.Kept == ledger.KeptOtherAccount:
		s.gap(otherAccountError(c.Entry))
	}
}
