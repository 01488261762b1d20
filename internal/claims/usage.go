package claims

import (
	"context"
	"errors"
	"slices"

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
}

func (u usageChecker) answer(ctx context.Context, query ledger.UsageQuery) ledger.Evidence {
	wanted := !u.Certs.Off()
	if u.step.keepIfInUse != nil {
		wanted = *u.step.keepIfInUse
	}
	if !wanted {
		return certs.Skipped(query)
	}
	check := u.checkCNAME
	if query.Record.Type == dns.CAA {
		check = u.checkCAA
	}
	evidence := check(ctx, query)
	if evidence.Objection() != "" && u.delegatedAway(ctx, dns.Cached) && u.delegatedAway(ctx, u.freshness) {
		return certs.Skipped(query)
	}
	return evidence
}

func (u usageChecker) scope(spared func(certs.Proof) bool) certs.Scope {
	scope := u.step.scope
	scope.Freshness, scope.Spared = u.freshness, spared
	return scope
}

func (u usageChecker) checkCNAME(ctx context.Context, query ledger.UsageQuery) ledger.Evidence {
	evidence := u.Certs.Check(ctx, query, u.scope(func(proof certs.Proof) bool {
		return u.isOffChain(ctx, query.Record, proof.Record)
	}))
	// Other authorities choose names like ACM's, and their users may have no AWS account.
	if !ledger.IsACM(query.Record) && query.Account == "" && errors.Is(evidence.Cause, dns.ErrNoCredentials) {
		return certs.Skipped(query)
	}
	return evidence
}

// isOffChain reports whether DNS shows that a record which looks like one end of a chain to ACM's target is none.
func (u usageChecker) isOffChain(ctx context.Context, record, wanted dns.Record) bool {
	switch {
	case wanted.Name == "" || wanted.Name == record.Name && ledger.IsACM(record):
		return false
	case wanted.Name == record.Name: // It is the start, unless it leads somewhere else.
		rest := renewal.Witness{Zones: u.Zones, Resolver: u.Resolver}.Follow(ctx, record.Target())
		return rest.Err == nil && !rest.Arrives(wanted)
	}
	// It is the end, unless the name that ACM asks for points straight to the target.
	read, err := u.readServed(ctx, wanted.Name)
	return err == nil && ledger.PairIn(read, ledger.KeyOf(wanted), dns.Rules{}).Serves(wanted)
}

// walk knows the step's own zone, so it needs no right to list zones.
func (u usageChecker) walk(ctx context.Context, name dns.Name, freshness dns.Freshness) zones.Walk {
	apex, err := u.step.Zone.Apex(ctx)
	if err != nil {
		return zones.Walk{Err: err}
	}
	own := zones.Listed{Zone: u.step.Zone, Info: apex}
	return u.Zones.Walk(ctx, zones.Query{Name: name, Known: []zones.Listed{own}, Freshness: freshness})
}

// delegatedAway reports whether the step's own zone shows that DNS does not look for the record there.
// A zone that is ruled out for any other reason may be about to serve.
func (u usageChecker) delegatedAway(ctx context.Context, freshness dns.Freshness) bool {
	return u.walk(ctx, u.step.Key.Name, freshness).Delegates(u.step.Zone.ID)
}

// zoneServing gives the zone that serves a name, or would if the step's own zone were in use.
func (u usageChecker) zoneServing(ctx context.Context, name dns.Name) (*zones.Zone, error) {
	walk, own := u.walk(ctx, name, dns.Cached), u.step.Zone
	holds := slices.ContainsFunc(slices.Concat(walk.Serving, walk.RuledOut), func(z zones.Listed) bool {
		return z.ID == own.ID
	})
	if holds && !walk.Delegates(own.ID) {
		return own, walk.Err
	}
	zone, err := walk.Closest()
	return zone.Zone, err
}

func (u usageChecker) readServed(ctx context.Context, name dns.Name) (dns.Sets, error) {
	zone, err := u.zoneServing(ctx, name)
	if err != nil {
		return nil, err
	}
	return zone.Read(ctx, []dns.Name{name}, u.freshness)
}
