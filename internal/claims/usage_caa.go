package claims

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"terraform-provider-shared/internal/certs"
	"terraform-provider-shared/internal/dns"
	"terraform-provider-shared/internal/ledger"
	"terraform-provider-shared/internal/renewal"
	"terraform-provider-shared/internal/zones"
)

// checkCAA looks for a certificate with a name for which Amazon would lose the right to issue.
func (u usageChecker) checkCAA(ctx context.Context, query ledger.UsageQuery) ledger.Evidence {
	name, lost := query.Record.Name, query.CAA.Rights
	if query.CAA.InheritedBefore || query.CAA.InheritedAfter {
		if parent, known := u.inheritedRights(ctx, name); known {
			lost = query.CAA.Given(parent)
		}
	}
	if !lost.Any() {
		return certs.Skipped(query)
	}

	// This comes first, since it may be slow and the check below expires.
	unlisted, err := u.findUnlisted(ctx, u.step.Zone)
	evidence := u.Certs.Check(ctx, query, u.scope(func(proof certs.Proof) bool {
		return !lost.Cover(proof.Domain) || u.hasCloserSet(ctx, proof.Domain.Base())
	}))
	if err != nil && evidence.Objection() == "" {
		return certs.Incomplete(query, err)
	}
	evidence.Unlisted = unlisted
	if query.CAA.Adding && unlisted != "" && evidence.Check == ledger.CheckPassed {
		evidence.Check = ledger.CheckFailed
		evidence.Cause = fmt.Errorf("no certificate of this account lists %s, so it may be another account's", unlisted)
	}
	return evidence
}

// inheritedRights gives those under the CAA set that applies to a name which has none of its own.
func (u usageChecker) inheritedRights(ctx context.Context, name dns.Name) (rights dns.AmazonRights, known bool) {
	apex, err := u.step.Zone.Apex(ctx)
	witness := renewal.Witness{Zones: u.Zones, Resolver: u.Resolver,
		Known: []zones.Listed{{Zone: u.step.Zone, Info: apex}}}
	found := witness.FindCAA(ctx, "*."+name.Parent())
	return dns.RightsUnder(found.Set.Values), err == nil && found.Err == nil
}

// hasCloserSet reports whether another CAA set is seen between a domain and the step's, which it then hides.
func (u usageChecker) hasCloserSet(ctx context.Context, domain dns.Name) bool {
	return slices.ContainsFunc(domain.Below(u.step.Key.Name), func(name dns.Name) bool {
		read, err := u.readServed(ctx, name)
		return err == nil && read.Find(name, dns.CAA).Exists()
	})
}

// findUnlisted finds one of ACM's records under the step's CAA set that is not known to be this account's.
// It may be another account's, whose certificates cannot be checked. Delegated zones in reach count too.
func (u usageChecker) findUnlisted(ctx context.Context, zone *zones.Zone) (dns.Name, error) {
	apex, err := zone.Apex(ctx)
	if err != nil {
		return "", err
	}
	all, err := zone.ReadAll(ctx)
	if err != nil {
		return "", fmt.Errorf("reading zone %s for other accounts' records: %w", zone.ID, err)
	}
	for _, name := range slices.Sorted(maps.Keys(all)) {
		var unlisted dns.Name
		switch {
		case !name.Within(u.step.Key.Name):
		case name != apex.Name && all.Find(name, dns.NS).Exists():
			unlisted, err = u.findUnlistedBelow(ctx, zone, name)
		default:
			cname := ledger.KeyOf(dns.Record{Name: name, Type: dns.CNAME})
			unlisted, err = u.nameIfUnlisted(ctx, ledger.PairIn(all, cname, zone.Rules()))
		}
		if unlisted != "" || err != nil {
			return unlisted, err
		}
	}
	return "", nil
}

func (u usageChecker) findUnlistedBelow(ctx context.Context, parent *zones.Zone, cut dns.Name) (dns.Name, error) {
	child, err := u.zoneServing(ctx, cut)
	switch {
	case errors.Is(err, zones.ErrUnusable), errors.Is(err, dns.ErrDenied), err == nil && child.ID == parent.ID:
		return "", nil
	case err != nil:
		return "", err
	}
	return u.findUnlisted(ctx, child)
}

func (u usageChecker) nameIfUnlisted(ctx context.Context, pair ledger.Pair) (dns.Name, error) {
	record, exists := pair.Find()
	if !exists || !ledger.IssuedByACM(record) {
		return "", nil
	}
	evidence := u.Certs.Check(ctx, ledger.UsageQuery{Record: record}, certs.Scope{Freshness: dns.Cached})
	sidecar, _ := pair.Sidecar()
	switch {
	case evidence.Listed, evidence.Account != "" && sidecar.Account() == evidence.Account:
		return "", nil
	case evidence.Check == ledger.CheckFailed:
		return "", evidence.Cause
	case u.hasCloserSet(ctx, record.Name.Parent()):
		return "", nil
	}
	return record.Name, nil
}
