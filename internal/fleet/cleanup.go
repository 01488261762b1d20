package fleet

import (
	"context"
	"slices"
	"time"

	"github.com/samber/lo"

	"terraform-provider-shared/internal/dns"
	"terraform-provider-shared/internal/ledger"
	"terraform-provider-shared/internal/wait"
)

// listingLag is how long a sweep allows for a new certificate to be listed. A
// claim holds too little of the ARN to describe it instead.
const listingLag = 10 * time.Second

func idsOf(claims []ledger.Claim) []ledger.ClaimID {
	return lo.Map(claims, func(c ledger.Claim, _ int) ledger.ClaimID { return c.ID })
}

// Choice picks the claims to release.
type Choice struct {
	Matches func(ledger.Claim) bool
	// SpareLive spares the claims whose certificate is in use, or cannot be checked.
	SpareLive bool
	// ByAge means that nobody said whose claims are meant. It spares those that name no certificate.
	ByAge bool
}

// PlanChosen plans the release of the chosen claims.
func (s *Survey) PlanChosen(ctx context.Context, choice Choice) []Work {
	states := s.claimStates(ctx, dns.Cached, func(_ Entry, claim ledger.Claim) bool {
		return choice.SpareLive && choice.Matches(claim)
	})
	spared := func(entry Entry, claim ledger.Claim) bool {
		if claim.Cert == "" || !choice.SpareLive {
			return claim.Cert == "" && choice.ByAge
		}
		state := states.of(entry, claim)
		return state == active || state == notKnown
	}
	var plan []Work
	for _, entry := range s.Readable() {
		// An account that failed or was skipped keeps its claims.
		if len(s.engine.Accounts.Tagged(entry.Sidecar.Account())) > 0 && !s.inAccounts(ctx, entry) {
			continue
		}
		work := Work{Entry: entry}
		for _, claim := range entry.Sidecar.Claims() {
			switch {
			case !choice.Matches(claim):
			case spared(entry, claim):
				work.Spared = append(work.Spared, claim)
			default:
				work.Claims = append(work.Claims, claim)
			}
		}
		if len(work.Claims) > 0 {
			work.Action = ledger.Release{IDs: idsOf(work.Claims), ByAge: choice.ByAge}
		}
		plan = append(plan, work)
	}
	for _, work := range withActions(s.decide(ctx, plan)) {
		work.Action, work.Outcome = s.engine.UnderProtection(ctx, work.step(), work.Outcome)
	}
	return worthShowing(plan)
}

// PlanSweep plans the release of claims whose certificate is gone, the removal of records
// that are left with no claim and that nothing needs, and the lifting of needless protections.
// A plan that is to be applied must be confirmed, which takes some seconds.
func (s *Survey) PlanSweep(ctx context.Context, confirm bool) []Work {
	// A CAA value also serves the certificates that come after its claim's.
	onCNAME := func(entry Entry, _ ledger.Claim) bool { return entry.Pair.Type == dns.CNAME }
	states := s.claimStates(ctx, dns.Cached, onCNAME)
	plan := s.sweepOf(states)
	if confirm && slices.ContainsFunc(plan, func(w Work) bool { return len(w.Claims) > 0 }) {
		s.engine.Log(ctx, "making sure that the certificates are gone, and not just new")
		if err := wait.Sleep(ctx, listingLag); err != nil {
			s.gap(err)
			return nil
		}
		plan = s.sweepOf(s.claimStates(ctx, dns.Fresh, func(entry Entry, claim ledger.Claim) bool {
			return states.of(entry, claim) == gone
		}))
	}
	plan = s.withLifts(ctx, s.decide(ctx, plan))
	s.markUnneededProtections(ctx, plan)
	for i, work := range plan {
		// Whoever names a record wants to know why it stays, and one of no known account stays until it is named.
		reason := work.Outcome.Kept.Reason
		plan[i].Explained = len(s.scope.Names) > 0 && reason != "" || reason == ledger.KeptAccountUnknown
	}
	return worthShowing(plan)
}

func (s *Survey) sweepOf(states claimStates) []Work {
	return lo.Map(s.Readable(), func(entry Entry, _ int) Work {
		var gone []ledger.Claim
		if entry.Pair.Type == dns.CNAME {
			gone = states.gone(entry)
		}
		// A domain's name also covers other records, so only a name of this one alone vouches.
		vouched := s.scope.names(entry.Pair.VouchingName())
		release := ledger.Release{IDs: idsOf(gone), RemoveUnclaimed: true, AccountVouchedFor: vouched}
		return Work{Entry: entry, Action: release, Claims: gone, asRead: true}
	})
}

// Kept says what a sweep would make of those among the entries that have no claim.
func (s *Survey) Kept(ctx context.Context, entries []Entry) []Work {
	var plan []Work
	for _, entry := range entries {
		if entry.Sidecar != nil && len(entry.Sidecar.Claims()) == 0 {
			plan = append(plan, Work{Entry: entry, Action: ledger.Release{RemoveUnclaimed: true}})
		}
	}
	return s.decide(ctx, plan)
}
