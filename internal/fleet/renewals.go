package fleet

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/samber/lo"

	"terraform-provider-shared/internal/certs"
	"terraform-provider-shared/internal/dns"
	"terraform-provider-shared/internal/ledger"
	"terraform-provider-shared/internal/renewal"
	"terraform-provider-shared/internal/text"
)

// Assessed is a certificate with its verdict.
type Assessed struct {
	certs.Certificate
	Verdict  renewal.Verdict
	Problems []renewal.Problem
	// Owners claim its records for it, or if none does, for any certificate.
	Owners []ledger.Owner
}

// stillMatters leaves out the certificates that are both dead and unused.
func stillMatters(summary certs.Summary) bool { return !summary.Status.Dead() || summary.Active() }

// Renewals judges the certificates in scope that are live or in use, the soonest to renew first.
// If by is set, it keeps those whose renewal will have begun by then, and those that cannot wait.
func (s *Survey) Renewals(ctx context.Context, by time.Time) []Assessed {
	described := s.describeInScope(ctx, stillMatters)
	s.requireTied(ctx, described)
	s.requireMatches(ctx, described, nil)
	if !by.IsZero() {
		described = lo.Filter(described, func(c certs.Certificate, _ int) bool {
			begun := c.Renewal != "" && c.Renewal != certs.Succeeded || c.Status.Dead()
			urgent := renewal.ExpiresWithin(c, time.Now(), s.Checker.Margin) || c.NeedsExport() || c.Unread != nil
			return begun || urgent || !c.NotAfter.IsZero() && !c.RenewalStart().After(by)
		})
	}
	return s.assessWhole(ctx, described)
}

func (s *Survey) describeInScope(ctx context.Context, chosen func(certs.Summary) bool) []certs.Certificate {
	// Route 53 has its own rate, so what the verdicts will ask of it costs no time while ACM is being read.
	var ahead sync.WaitGroup
	defer ahead.Wait()
	for _, entry := range lo.UniqBy(s.acmRecords(), func(entry Entry) *Zone { return entry.Zone }) {
		if !s.Checker.Resolver.Off() {
			ahead.Go(func() { _, _ = s.engine.Zones.Confirm(ctx, entry.Zone.Listed) })
		}
	}
	described, _ := s.describe(ctx, func(c certs.Summary) bool { return chosen(c) && s.mayCover(c) })
	covered := func(proof certs.Proof) bool { return s.scope.picks(proof) && s.judges(ctx, proof) }
	return lo.Filter(described, func(c certs.Certificate, _ int) bool {
		return slices.ContainsFunc(proofsOf(c), covered)
	})
}

// assessWhole judges every name that is in the scope's zones. A verdict of unknown is a gap.
func (s *Survey) assessWhole(ctx context.Context, described []certs.Certificate) []Assessed {
	all := s.assess(ctx, described, Scope{})
	var unplaced []renewal.Problem
	for _, assessed := range all {
		unplaced = append(unplaced, lo.Filter(assessed.Problems, func(p renewal.Problem, _ int) bool {
			return p.Kind == renewal.NoUsableZone
		})...)
	}
	if unplaced = lo.UniqBy(unplaced, func(p renewal.Problem) string { return string(p.Name) }); len(unplaced) > 0 {
		s.gap(unplacedError(len(unplaced), unplaced[0].Name, unplaced[0].Err))
	}
	return all
}

// assess judges the names that are picked and in the scope's zones, and sorts the soonest to renew first.
func (s *Survey) assess(ctx context.Context, described []certs.Certificate, names Scope) []Assessed {
	for _, zone := range s.Checker.Known {
		if zone.Info.Private {
			s.gap(fmt.Errorf("zone %s is private, so ACM never looks there; give a public one with --zone", zone.Info))
		}
	}
	if s.Checker.Resolver.Off() {
		s.Note("The resolver is off, so delegations and CAA sets outside the zones in reach were not checked.")
	}
	all := inParallel(ctx, s, "checking certificate", described, func(certificate certs.Certificate) Assessed {
		var outside []dns.Name
		checker := s.Checker
		checker.Judged = func(proof certs.Proof) bool {
			judged := s.judges(ctx, proof)
			if !judged {
				outside = append(outside, proof.Domain)
			}
			return judged && names.picks(proof)
		}
		assessment := checker.Assess(ctx, certificate)
		if len(outside) > 0 {
			s.Note(fmt.Sprintf("Outside --zone, and so not judged for %s: %s.", certificate.ARN, text.Join(outside)))
		}
		for _, problem := range assessment.Problems {
			if problem.Kind == renewal.NotChecked && !errors.Is(problem.Err, certificate.Unread) {
				s.gap(problem.Err)
			}
		}
		return Assessed{
			Certificate: certificate, Verdict: assessment.Verdict, Problems: assessment.Problems,
			Owners: s.ownersOf(certificate, assessment.Names),
		}
	})
	slices.SortFunc(all, func(a, b Assessed) int {
		if a.NotAfter.IsZero() != b.NotAfter.IsZero() {
			return b.NotAfter.Compare(a.NotAfter) // One that has no dates yet comes last.
		}
		return cmp.Or(a.RenewalStart().Compare(b.RenewalStart()), cmp.Compare(a.ARN.String(), b.ARN.String()))
	})
	return all
}

func (s *Survey) ownersOf(certificate certs.Certificate, facts []renewal.NameFacts) []ledger.Owner {
	names := lo.Map(certificate.Proofs, func(proof certs.Proof, _ int) dns.Name { return proof.Record.Name })
	for _, name := range facts {
		for _, hop := range name.View.Trail.Hops {
			names = append(names, hop.Name)
		}
	}
	var all []ledger.Claim
	for _, name := range lo.Uniq(names) {
		for _, zone := range s.zones {
			if name.Within(zone.Info.Name) {
				all = append(all, zone.entry(ledger.CNAMEAt(name)).Sidecar.Claims()...)
			}
		}
	}
	if own := lo.Filter(all, func(claim ledger.Claim, _ int) bool {
		return claim.Cert == certificate.ARN.Ref()
	}); len(own) > 0 {
		all = own
	}
	return slices.Sorted(slices.Values(lo.Uniq(lo.Map(all, func(claim ledger.Claim, _ int) ledger.Owner {
		return claim.Owner
	}))))
}
