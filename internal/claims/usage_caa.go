package claims

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/samber/lo"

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
	aliases = lo.Filter(aliases, func(alias dns.Name, _ int) bool { return u.lostAt(ctx, query, alias) != 0 })
	search := caaSearch{usageChecker: u}
	if lost != 0 {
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
	var aliases []dns.Name
	for _, domain := range u.Accounts.Domains(ctx) {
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

// caaSearch goes through the zones under a CAA set, for what a list of this account's certificates cannot show.
type caaSearch struct {
	usageChecker
	// doubt is the first sign of another account's certificates.
	doubt string
}

func (s *caaSearch) look(ctx context.Context, zone zones.Listed) error {
	all, err := zone.ReadAll(ctx)
	if err != nil {
		return fmt.Errorf("reading zone %s for other accounts' records: %w", zone.ID, err)
	}
	for _, name := range slices.Sorted(maps.Keys(all)) {
		pair := ledger.PairIn(all, ledger.CNAMEAt(name), zone.Rules())
		record, _ := pair.Find()
		switch isCut := name != zone.Info.Name && all.Find(name, dns.NS).Exists(); {
		case !name.Within(s.step.Key.Name), s.doubt != "":
		case isCut:
			err = s.lookBelow(ctx, name)
		case ledger.IssuedByACM(record), record.Value != "" && ledger.NamedByACM(name):
			err = s.lookAt(ctx, record, pair)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (s *caaSearch) lookBelow(ctx context.Context, cut dns.Name) error {
	if strings.HasPrefix(string(cut), "_") || s.isHiddenFrom(ctx, cut) { // No certificate has such a name.
		return nil
	}
	walk := s.witness.Walk(ctx, cut)
	if walk.Err != nil && !renewal.OutOfReach(walk.Err) {
		return walk.Err
	} else if walk.Away != nil || len(walk.Serving) == 0 {
		s.doubt = fmt.Sprintf("%s is delegated to a zone that is out of reach", cut)
	}
	var errs []error
	for _, child := range walk.Serving {
		errs = append(errs, s.look(ctx, child))
	}
	return errors.Join(errs...)
}

// lookAt doubts one of ACM's records that is not known to be this account's.
func (s *caaSearch) lookAt(ctx context.Context, record dns.Record, pair ledger.Pair) error {
	record, err := s.witness.Resolve(ctx, record)
	if err != nil && !renewal.OutOfReach(err) {
		return err
	} else if !ledger.IssuedByACM(record) {
		return nil
	}
	sidecar, _ := pair.Sidecar()
	evidence := s.Accounts.Check(ctx, ledger.UsageQuery{Record: record, Account: sidecar.Account()}, certs.Scope{})
	ours := evidence.Listed || evidence.Account != "" && sidecar.Account() == evidence.Account
	if ours || s.isHiddenFrom(ctx, record.Name.Parent()) {
		return nil
	}
	s.doubt = fmt.Sprintf("no certificate of this account lists %s", record.Name)
	return evidence.Cause
}
