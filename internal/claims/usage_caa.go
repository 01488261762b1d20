package claims

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/samber/lo"
	"github.com/samber/lo/parallel"

	"terraform-provider-shared/internal/certs"
	"terraform-provider-shared/internal/dns"
	"terraform-provider-shared/internal/ledger"
	"terraform-provider-shared/internal/publicdns"
	"terraform-provider-shared/internal/renewal"
	"terraform-provider-shared/internal/zones"
)

// checkCAA looks for a certificate with a name for which Amazon would lose the right to issue.
func (u usageChecker) checkCAA(ctx context.Context, query ledger.UsageQuery) ledger.Evidence {
	lost := u.lostAt(ctx, query, query.Record.Name)
	// These come first, since they may be slow and the check below expires.
	aliases, err := u.findAliases(ctx)
	aliases = lo.Filter(aliases, func(alias dns.Name, _ int) bool { return u.lostAt(ctx, query, alias).Any() })
	search := caaSearch{usageChecker: u}
	if lost.Any() {
		err = cmp.Or(err, search.look(ctx, u.witness.StandIn))
	} else if len(aliases) == 0 && err == nil {
		return certs.Skipped(query)
	}
	subject := certs.Subject{Record: query.Record, Aliases: aliases}
	evidence := u.Accounts.Check(ctx, query, u.scope(subject, func(proof certs.Proof) bool {
		domain := proof.Domain.Base()
		if !domain.Within(query.Record.Name) {
			return !slices.Contains(aliases, domain) || !u.lostAt(ctx, query, domain).Cover(proof.Domain)
		}
		return !lost.Cover(proof.Domain) || u.isHiddenFrom(ctx, domain)
	}))
	if err != nil && evidence.NeededBy.ARN == "" {
		evidence = certs.Incomplete(query, err)
	}
	evidence.Doubt = search.doubt
	return evidence
}

// lostAt gives the rights that a name loses, which falls back on its own parents where the step's set is absent.
func (u usageChecker) lostAt(ctx context.Context, query ledger.UsageQuery, name dns.Name) dns.AmazonRights {
	if !query.CAA.InheritedBefore && !query.CAA.InheritedAfter {
		return query.CAA.Rights
	}
	parent := u.withResolver().FindCAA(ctx, "*."+name.Parent())
	unseen := func(above dns.Name) bool { return zones.Registrable(above) && !parent.Passes(above) }
	if parent.Err != nil || parent.Passes(query.Record.Name) ||
		slices.ContainsFunc(name.Parent().Below(parent.Set.Name), unseen) {
		return query.CAA.Rights
	}
	return query.CAA.Given(dns.RightsUnder(parent.Set.Values))
}

// findAliases gives the certificates' other domains, in the zones in reach, whose CNAMEs lead to the step's set.
func (u usageChecker) findAliases(ctx context.Context) ([]dns.Name, error) {
	name, witness := u.step.Key.Name, u.withResolver()
	witness.Freshness = dns.Cached
	domains := lo.Uniq(slices.Concat(parallel.Map(u.Accounts.Covered(), func(account certs.Account, _ int) []dns.Name {
		listed, _ := account.Summaries(ctx) // The check itself reports a failure.
		return lo.FlatMap(listed, func(summary certs.Summary, _ int) []dns.Name { return summary.Domains })
	})...))
	var aliases []dns.Name
	for _, domain := range domains {
		if domain.Within(name) {
			continue
		}
		if walk := witness.Walk(ctx, domain); walk.Err != nil && !renewal.OutOfReach(walk.Err) {
			return nil, walk.Err
		} else if len(walk.Serving) == 0 {
			continue
		}
		if found := witness.FindCAA(ctx, domain); found.Passes(name) || found.Set.Name == name {
			aliases = append(aliases, domain)
		} else if found.Err != nil && !renewal.OutOfReach(found.Err) && !errors.Is(found.Err, publicdns.ErrNoAnswer) {
			return nil, found.Err
		}
	}
	return aliases, nil
}

// isHiddenFrom reports whether the search for a domain's CAA set ends before the step's, at one that will last.
func (u usageChecker) isHiddenFrom(ctx context.Context, domain dns.Name) bool {
	for _, name := range domain.Below("") {
		found := u.witness.FindCAA(ctx, name)
		if !found.Set.Exists() || found.Passes(u.step.Key.Name) {
			break
		} else if u.willLast(ctx, found) {
			return true
		}
	}
	return false
}

// willLast reports whether a set has a value with no sidecar, which no release can remove.
func (u usageChecker) willLast(ctx context.Context, found renewal.CAA) bool {
	zone := found.Hops[len(found.Hops)-1].Zone
	return slices.ContainsFunc(found.Set.Canonical(), func(value string) bool {
		key := ledger.KeyOf(dns.Record{Name: found.Set.Name, Type: dns.CAA, Value: value})
		pair, err := zone.Pair(ctx, key, u.freshness)
		return err == nil && len(pair.Sets[key.Sidecar()]) == 0
	})
}
