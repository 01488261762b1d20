package fleet

import (
	"context"
	"slices"

	"github.com/samber/lo"

	"terraform-provider-shared/internal/certs"
	"terraform-provider-shared/internal/claims"
	"terraform-provider-shared/internal/dns"
	"terraform-provider-shared/internal/ledger"
	"terraform-provider-shared/internal/renewal"
	"terraform-provider-shared/internal/zones"
)

// FindingKind is a class of problem. Scripts may rely on these words.
type FindingKind = renewal.Kind

// The kinds of finding about records and claims.
const (
	ClaimedMissing  FindingKind = "claimed_record_missing"
	ClaimedChanged  FindingKind = "claimed_record_changed"
	ClaimNotServed  FindingKind = "claim_not_served"
	CertificateGone FindingKind = "certificate_gone"
	Unneeded        FindingKind = "record_unneeded"
	Unused          FindingKind = "record_unused"
	Unreadable      FindingKind = "sidecar_unreadable"
	NearlyFull      FindingKind = "sidecar_nearly_full"
)

// FindingKinds lists them all.
var FindingKinds = []FindingKind{
	renewal.RecordMissing, renewal.RecordWrong, renewal.NoUsableZone, renewal.NotDelegated, renewal.CAAForbids,
	renewal.RenewalFailed, renewal.RenewalPending, renewal.Expired, renewal.Revoked, renewal.ExpiresSoon,
	renewal.ExportAgain,
	ClaimedMissing, ClaimedChanged, ClaimNotServed, CertificateGone, Unneeded, Unused, Unreadable, NearlyFull,
}

// Finding is one problem.
type Finding struct {
	Kind FindingKind
	Name dns.Name
	// Entry has no zone unless the finding is about a record in a surveyed zone.
	Entry
	// Problem and AtRisk are set if a renewal is at risk. The first certificate to renew comes first.
	Problem renewal.Problem
	AtRisk  []certs.Certificate
	// Claim is set for CertificateGone, and with RuledOut for ClaimNotServed.
	Claim    ledger.Claim
	RuledOut error
}

// Audit finds what stops the renewal of certificates in use, and the claims and records that need attention.
func (s *Survey) Audit(ctx context.Context) []Finding {
	findings := s.auditCertificates(ctx)
	reported := map[claims.Place]bool{}
	for _, finding := range findings {
		kind := finding.Problem.Kind
		if finding.Zone != nil && (kind == renewal.RecordMissing || kind == renewal.RecordWrong) {
			reported[finding.Place()] = true
		}
	}
	states := s.claimStates(ctx, dns.Cached, func(Entry, ledger.Claim) bool { return true })
	for _, entry := range s.Entries {
		findings = append(findings, s.auditEntry(ctx, states, entry, reported[entry.Place()])...)
		findings = append(findings, s.auditServed(ctx, entry)...)
	}
	for _, work := range s.Kept(ctx, lo.Reject(s.Entries, func(e Entry, _ int) bool { return reported[e.Place()] })) {
		if work.Outcome.Changed && work.Outcome.Sidecar == nil {
			findings = append(findings, Finding{Kind: Unneeded, Name: work.Pair.Name, Entry: work.Entry})
		}
	}
	return findings
}

// auditCertificates gives one finding per cause, however many certificates share it.
func (s *Survey) auditCertificates(ctx context.Context) []Finding {
	described := s.describeInScope(ctx, func(c certs.Summary) bool {
		return c.Active() || c.Status == certs.PendingValidation || (c.Exportable || len(s.scope.Names) > 0) &&
			stillMatters(c)
	})
	s.requireTied(ctx, described)
	s.requireMatches(ctx, described, s.Entries)
	type cause struct {
		kind            renewal.Kind
		about, nextStep string
	}
	var findings []Finding
	index := map[cause]int{}
	for _, assessed := range s.assess(ctx, described, s.scope) {
		for _, problem := range assessed.Problems {
			idle := problem.Kind == renewal.ExpiresSoon && assessed.Verdict != renewal.WillFail
			if idle || !slices.Contains(FindingKinds, problem.Kind) {
				continue
			}
			finding := Finding{Kind: problem.Kind, Name: problem.Name, Problem: problem}
			key := cause{kind: problem.Kind, about: string(problem.Name), nextStep: problem.NextStep}
			if problem.Name == "" {
				finding.Name, key.about = lo.FirstOrEmpty(assessed.Names), assessed.ARN.String()
			} else if zone := s.zone(problem.Zone); zone != nil {
				finding.Entry = zone.entry(ledger.CNAMEAt(problem.Name))
			}
			i, known := index[key]
			if !known {
				i, findings = len(findings), append(findings, finding)
				index[key] = i
			}
			findings[i].AtRisk = append(findings[i].AtRisk, assessed.Certificate)
		}
	}
	for i := range findings {
		findings[i].AtRisk = distinct(findings[i].AtRisk)
	}
	return findings
}

// auditEntry leaves out what is wrong with the record, if that was reported for a certificate.
func (s *Survey) auditEntry(ctx context.Context, states claimStates, entry Entry, reported bool) (findings []Finding) {
	report := func(kind FindingKind, claim ledger.Claim) {
		findings = append(findings, Finding{Kind: kind, Name: entry.Pair.Name, Entry: entry, Claim: claim})
	}
	if entry.Err != nil || len(entry.Sidecar.Unreadable()) > 0 {
		report(Unreadable, ledger.Claim{})
	}
	// A missing record is plain to see, whichever account it is for.
	missing := entry.claimedAndMissing()
	if missing && !reported {
		report(ClaimedMissing, ledger.Claim{})
	}
	if entry.Err != nil || !s.inAccounts(ctx, entry) {
		return findings
	}
	if entry.Sidecar.NearlyFull(entry.Zone.Rules().SidecarLimit) {
		report(NearlyFull, ledger.Claim{})
	}
	record, exists := entry.Pair.Find()
	changed := !exists || !entry.Sidecar.Describes(record.Value)
	if changed && !missing && !reported && len(entry.Sidecar.Claims()) > 0 {
		report(ClaimedChanged, ledger.Claim{})
	}
	for _, claim := range states.gone(entry) {
		report(CertificateGone, claim)
	}
	return findings
}

// auditServed finds the claims that are only in a zone which is ruled out, as their own plans do.
func (s *Survey) auditServed(ctx context.Context, entry Entry) (findings []Finding) {
	if len(entry.Sidecar.Claims()) == 0 || entry.Zone.Info.Private && !ledger.IsACM(entry.record()) {
		return nil
	}
	walk := s.Checker.Walk(ctx, entry.Pair.Name)
	why := walk.Why(entry.Zone.ID)
	if s.gap(walk.Err); why == nil {
		return nil
	}
	var served []ledger.Claim
	anywhere := zones.Query{Name: entry.Pair.Name, Known: s.Checker.Known, AnyHost: true}
	for _, zone := range s.engine.Zones.Walk(ctx, anywhere).Serving {
		pair, err := zone.Pair(ctx, entry.Pair.Key, dns.Cached)
		s.gap(err)
		sidecar, _ := pair.Sidecar()
		served = append(served, sidecar.Claims()...)
	}
	for _, claim := range entry.Sidecar.Claims() {
		if !slices.ContainsFunc(served, func(other ledger.Claim) bool { return other.ID == claim.ID }) {
			findings = append(findings, Finding{
				Kind: ClaimNotServed, Name: entry.Pair.Name, Entry: entry, Claim: claim, RuledOut: why,
			})
		}
	}
	return findings
}

// Unused finds ACM's records that no live certificate of the surveyed accounts needs.
// It finds none unless it saw every certificate.
func (s *Survey) Unused(ctx context.Context) (findings []Finding) {
	records := s.acmRecords()
	users, complete := s.users(ctx, recordsOf(records))
	for _, entry := range records {
		if complete && len(users[entry.record()]) == 0 {
			findings = append(findings, Finding{Kind: Unused, Name: entry.Pair.Name, Entry: entry})
		}
	}
	return findings
}
