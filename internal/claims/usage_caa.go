package claims

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"terraform-provider-shared/internal/certs"
	"terraform-provider-shared/internal/dns"
	"terraform-provider-shared/internal/ledger"
	"terraform-provider-shared/internal/renewal"
	"terraform-provider-shared/internal/zones"
)

// checkCAA looks for a certificate with a name for which Amazon would lose the right to issue.
func (u usageChecker) checkCAA(ctx context.Context, query ledger.UsageQuery) ledger.Evidence {
	lost := query.CAA.Rights
	if query.CAA.InheritedBefore || query.CAA.InheritedAfter {
		above := u.witness
		above.Resolver = u.Resolver // The parent's set may be at another host.
		if parent := above.FindCAA(ctx, "*."+query.Record.Name.Parent()); parent.Err == nil {
			lost = query.CAA.Given(dns.RightsUnder(parent.Set.Values))
		}
	}
	if !lost.Any() {
		return certs.Skipped(query)
	}
	// This comes first, since it may be slow and the check below expires.
	search := caaSearch{usageChecker: u, subject: certs.Subject{Record: query.Record}}
	err := search.look(ctx, u.witness.StandIn)
	evidence := u.Certs.Check(ctx, query, u.scope(search.subject, func(proof certs.Proof) bool {
		return !lost.Cover(proof.Domain) || u.isHiddenFrom(ctx, proof.Domain.Base())
	}))
	if err != nil && evidence.NeededBy.ARN == "" {
		evidence = certs.Incomplete(query, err)
	}
	evidence.Doubt = search.doubt
	return evidence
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
		pair, err := readPair(ctx, zone.Zone, key, u.freshness)
		return err == nil && len(pair.Sets[key.Sidecar()]) == 0
	})
}

// caaSearch goes through the zones under a CAA set, for what a list of this account's certificates cannot show.
type caaSearch struct {
	usageChecker
	subject certs.Subject
	// doubt is the first sign of another account's certificates.
	doubt string
}

func (s *caaSearch) look(ctx context.Context, zone zones.Listed) error {
	all, err := zone.ReadAll(ctx)
	if err != nil {
		return fmt.Errorf("reading zone %s for other accounts' records: %w", zone.ID, err)
	}
	for _, name := range slices.Sorted(maps.Keys(all)) {
		pair := ledger.PairIn(all, ledger.KeyOf(dns.Record{Name: name, Type: dns.CNAME}), zone.Rules())
		record, _ := pair.Find()
		switch isCut := name != zone.Info.Name && all.Find(name, dns.NS).Exists(); {
		case record.Target() == s.subject.Name:
			s.subject.Aliases = append(s.subject.Aliases, name)
		case !name.Within(s.subject.Name), s.doubt != "":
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
		return nil
	}
	var errs []error
	for _, child := range walk.Serving {
		errs = append(errs, s.look(ctx, child))
	}
	return errors.Join(errs...)
}

// lookAt doubts one of ACM's records that is not known to be this account's.
func (s *caaSearch) lookAt(ctx context.Context, record dns.Record, pair ledger.Pair) error {
	record, _ = s.witness.Resolve(ctx, record)
	if !ledger.IssuedByACM(record) {
		return nil
	}
	evidence := s.Certs.Check(ctx, ledger.UsageQuery{Record: record}, certs.Scope{Freshness: dns.Cached})
	sidecar, _ := pair.Sidecar()
	ours := evidence.Listed || evidence.Account != "" && sidecar.Account() == evidence.Account
	if ours || s.isHiddenFrom(ctx, record.Name.Parent()) {
		return nil
	}
	s.doubt = fmt.Sprintf("no certificate of this account lists %s", record.Name)
	return evidence.Cause
}
