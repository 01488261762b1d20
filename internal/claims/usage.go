package claims

import (
	"context"
	"errors"

	"terraform-provider-shared/internal/certs"
	"terraform-provider-shared/internal/dns"
	"terraform-provider-shared/internal/ledger"
	"terraform-provider-shared/internal/renewal"
	"terraform-provider-shared/internal/zones"
)

// usageChecker answers the ledger's queries for one step. ACM says which
// certificates there are, and DNS says whether they really depend on the record.
type usageChecker struct {
	*Engine
	step      Step
	freshness dns.Freshness
	// witness sees only the zones in reach, so that an ordinary delete needs no resolver.
	witness renewal.Witness
}

func (u usageChecker) answer(ctx context.Context, query ledger.UsageQuery) ledger.Evidence {
	wanted := !u.Certs.Off
	if u.step.keepIfInUse != nil {
		wanted = *u.step.keepIfInUse
	}
	if !wanted {
		return certs.Skipped(query)
	}
	apex, err := u.step.Zone.Apex(ctx)
	if err != nil {
		return certs.Incomplete(query, err)
	}
	u.witness = renewal.Witness{Zones: u.Zones, StandIn: zones.Listed{Zone: u.step.Zone, Info: apex},
		Freshness: u.freshness}
	check := u.checkCNAME
	if query.Record.Type == dns.CAA {
		check = u.checkCAA
	}
	evidence := check(ctx, query)
	// Whoever has no AWS credentials, and no trace of ACM in sight, has no certificates.
	withoutAWS := errors.Is(evidence.Cause, dns.ErrNoCredentials) && query.Account == "" && evidence.Doubt == ""
	if withoutAWS || evidence.Objection() != "" && u.delegatedAway(ctx, dns.Cached) && u.delegatedAway(ctx, u.freshness) {
		return certs.Skipped(query)
	}
	return evidence
}

// delegatedAway reports whether the step's own zone shows that DNS does not look for the record there.
// A zone that is ruled out for any other reason may be about to serve.
func (u usageChecker) delegatedAway(ctx context.Context, freshness dns.Freshness) bool {
	query := zones.Query{Name: u.step.Key.Name, Known: []zones.Listed{u.witness.StandIn}, Freshness: freshness}
	return u.Zones.Walk(ctx, query).Delegates(u.step.Zone.ID)
}

func (u usageChecker) withResolver() renewal.Witness {
	u.witness.Resolver = u.Resolver
	return u.witness
}

func (u usageChecker) scope(subject certs.Subject, spared func(certs.Proof) bool) certs.Scope {
	scope := u.step.scope
	scope.Subject, scope.Freshness, scope.Spared = subject, u.freshness, spared
	return scope
}

// checkCNAME concerns a record that leads to ACM's target, or that has a name like ACM's and leads out of sight.
func (u usageChecker) checkCNAME(ctx context.Context, query ledger.UsageQuery) ledger.Evidence {
	onward, namedByACM := u.witness, ledger.NamedByACM(query.Record.Name)
	if namedByACM {
		onward = u.withResolver() // Only it can show that such a name is another authority's.
	}
	record, err := onward.Resolve(ctx, query.Record)
	switch {
	case ledger.IsACM(record), namedByACM && err != nil:
	case err != nil && !renewal.OutOfReach(err):
		return certs.Incomplete(query, err)
	default:
		return certs.Skipped(query)
	}
	evidence := u.Accounts.Check(ctx, query, u.scope(certs.Subject{Record: record}, func(proof certs.Proof) bool {
		if proof.Record.Name == "" || proof.Record.Name == record.Name {
			return false
		}
		trail := u.witness.Follow(ctx, proof.Record.Name)
		return trail.Arrives(proof.Record) && !trail.Passes(record.Name)
	}))
	// A link's sidecar names no account, so only its resource's certificate can.
	ofThisAccount := evidence.Account != "" && (query.Account != "" || u.step.scope.Own.Tag() == evidence.Account)
	if ledger.IsACM(record) && evidence.Account == "" || ledger.IssuedByACM(record) && !ofThisAccount {
		evidence.Doubt = ledger.Unlisted
	}
	return evidence
}
