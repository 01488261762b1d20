package fleet

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/samber/lo"

	"terraform-provider-shared/internal/certs"
	"terraform-provider-shared/internal/claims"
	"terraform-provider-shared/internal/dns"
	"terraform-provider-shared/internal/ledger"
	"terraform-provider-shared/internal/text"
	"terraform-provider-shared/internal/zones"
)

// Explanation is everything about one record, domain or certificate.
type Explanation struct {
	Records      []Explained
	Certificates []Assessed
}

// Explained is everything about one record.
type Explained struct {
	// Need has no zone for a record out of reach, and no record if no certificate lists the name.
	Need
	// Protection has no name if there is none, and ProtectionErr says why that is not known.
	Protection    dns.Protection
	ProtectionErr error
	// LastRelease is what the release of all its claims would do, if it has a sidecar that can be read.
	LastRelease ledger.Outcome
}

// ExplainName reads what concerns a record or a domain. It takes the place of [Survey.Read].
func (s *Survey) ExplainName(ctx context.Context, name dns.Name, within []zones.Selector) Explanation {
	s.readAbove(ctx, Scope{Zones: within, Names: []dns.Name{name}})
	described := s.describeInScope(ctx, stillMatters)
	explanation := Explanation{Records: s.explainRecords(ctx, described)}
	for _, record := range explanation.Records {
		described = append(described, record.Certificates...)
	}
	explanation.Certificates = s.assessWhole(ctx, distinct(described))
	s.requireTied(ctx, described)
	if len(described) == 0 {
		s.requireMatches(ctx, nil, s.Entries)
	}
	return explanation
}

// ExplainCertificate reads what concerns a certificate. It takes the place of [Survey.Read].
func (s *Survey) ExplainCertificate(ctx context.Context, arn certs.ARN, within []zones.Selector) Explanation {
	var explanation Explanation
	described, names := s.describeNamed(ctx, arn)
	if len(names) > 0 {
		s.readAbove(ctx, Scope{Zones: within, Names: names})
		explanation.Records = s.explainRecords(ctx, described)
	}
	if len(described) > 0 {
		explanation.Certificates = s.assessWhole(ctx, described)
	}
	return explanation
}

// describeNamed gives certificates with the names of their records. One that is not found is a gap.
func (s *Survey) describeNamed(ctx context.Context, arns ...certs.ARN) (_ []certs.Certificate, names []dns.Name) {
	described, complete := s.describe(ctx, func(summary certs.Summary) bool { return slices.Contains(arns, summary.ARN) })
	for _, certificate := range described {
		arns = lo.Without(arns, certificate.ARN)
		names = append(names, lo.Map(certificate.Proofs, func(p certs.Proof, _ int) dns.Name { return p.Record.Name })...)
	}
	if complete {
		s.gap(lo.Map(arns, func(arn certs.ARN, _ int) error { return s.whyNotListed(arn) })...)
	}
	return described, lo.Uniq(lo.Compact(names))
}

func (s *Survey) whyNotListed(arn certs.ARN) error {
	if accounts := s.Checked().Accounts; !slices.Contains(accounts, arn.Account) {
		return fmt.Errorf("%s belongs to account %s, but the credentials are for account %s; "+
			"give a --role in its account, and do not skip it", arn, arn.Account, text.Join(accounts))
	}
	return fmt.Errorf("ACM does not have %s in the regions that were checked: it was deleted, or the ARN is mistyped",
		arn)
}

// readAbove allows for names that no zone in reach holds, which the resolver may still explain.
func (s *Survey) readAbove(ctx context.Context, scope Scope) {
	s.Read(ctx, scope)
	s.gaps = slices.DeleteFunc(s.gaps, func(err error) bool {
		return errors.Is(err, zones.ErrNotFound) && len(scope.Zones) == 0
	})
}

// explainRecords covers the records in scope that the zones hold, and those that the certificates need.
func (s *Survey) explainRecords(ctx context.Context, described []certs.Certificate) []Explained {
	needs := s.needsOf(ctx, described)
	entries := slices.Concat(s.Entries, s.acmRecords())
	for _, zone := range s.zones {
		for _, name := range lo.Filter(s.scope.Names, func(name dns.Name, _ int) bool { return zone.hadCNAME(name) }) {
			entries = append(entries, zone.entry(ledger.CNAMEAt(name)))
		}
	}
	wanted := map[claims.Place]Need{}
	for _, need := range lo.Filter(needs, func(n Need, _ int) bool { return n.Zone != nil }) {
		entries, wanted[need.Place()] = append(entries, need.Entry), need
	}
	entries = lo.UniqBy(entries, Entry.Place)
	slices.SortFunc(entries, byPlace)

	users, _ := s.users(ctx, recordsOf(entries))
	// Each is decided alone, since the other values of its set would stay.
	releases := lo.FlatMap(entries, func(entry Entry, _ int) []Work { return s.decide(ctx, []Work{lastRelease(entry)}) })
	var all []Explained
	for _, inZone := range lo.PartitionBy(releases, func(w Work) *Zone { return w.Zone }) {
		protected, err := inZone[0].Zone.Protections(ctx)
		if !errors.Is(err, dns.ErrDenied) {
			s.gap(err)
		}
		for _, work := range inZone {
			need := wanted[work.Place()]
			need.Entry = work.Entry
			need.Certificates = distinct(slices.Concat(need.Certificates, users[work.record()]))
			explained := Explained{Need: need, LastRelease: work.Outcome}
			if work.Pair.Type == dns.CNAME {
				explained.Protection, explained.ProtectionErr = protected[work.Pair.Name], err
			}
			all = append(all, explained)
		}
	}
	for _, need := range lo.Filter(needs, func(n Need, _ int) bool { return n.Zone == nil }) {
		all = append(all, Explained{Need: need})
	}
	return all
}

func distinct(all []certs.Certificate) []certs.Certificate {
	return lo.UniqBy(all, func(c certs.Certificate) certs.ARN { return c.ARN })
}

func lastRelease(entry Entry) Work {
	if entry.Sidecar == nil {
		return Work{Entry: entry}
	}
	ids := idsOf(entry.Sidecar.Claims())
	return Work{Entry: entry, Action: ledger.Release{IDs: ids, RemoveUnclaimed: len(ids) == 0}}
}
