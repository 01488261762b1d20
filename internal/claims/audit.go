package claims

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"terraform-provider-shared/internal/ledger"
)

// describesAtOnce keeps an audit near ACM's rate of 10 descriptions a second.
const describesAtOnce = 3

// FindingKind is a class of problem. Scripts may rely on these words.
type FindingKind string

// The kinds of finding.
const (
	ValidationMissing FindingKind = "validation_record_missing"
	ValidationWrong   FindingKind = "validation_record_wrong"
	NoUsableZone      FindingKind = "no_usable_zone"
	ClaimedMissing    FindingKind = "claimed_record_missing"
	ClaimedChanged    FindingKind = "claimed_record_changed"
	CertificateGone   FindingKind = "certificate_gone"
	Unneeded          FindingKind = "record_unneeded"
	Unreadable        FindingKind = "sidecar_unreadable"
	NearlyFull        FindingKind = "sidecar_nearly_full"
)

// Finding is one problem, and what to do about it.
type Finding struct {
	Kind FindingKind
	// Place has no zone for NoUsableZone.
	Place
	// Certificate and RenewalStart are set if a certificate is at risk.
	Certificate  ARN
	RenewalStart time.Time
	Problem      string
	Action       string
}

// Audit compares the surveyed zones with their claims and with the
// certificates that are in use.
func (s *Survey) Audit(ctx context.Context) []Finding {
	var findings []Finding
	for _, certificate := range s.renewingCertificates(ctx) {
		for _, sameRecord := range groupBy(certificate.Proofs, func(p Proof) ledger.Name { return p.Name }) {
			if finding, found := s.auditProof(ctx, sameRecord[0]); found {
				finding.Certificate, finding.RenewalStart = certificate.ARN, certificate.renewalStart()
				findings = append(findings, finding)
			}
		}
	}
	for _, entry := range s.Entries {
		findings = append(findings, s.auditEntry(ctx, entry)...)
	}
	return findings
}

func (s *Survey) renewingCertificates(ctx context.Context) []Certificate {
	s.engine.log(ctx, "listing certificates")
	scanned := s.engine.scan(ctx, "")
	s.gap(scanned.failures...)

	certificates := make([]Certificate, len(scanned.renewing))
	failures := make([]error, len(certificates))
	var describing errgroup.Group
	describing.SetLimit(describesAtOnce)
	for i, summary := range scanned.renewing {
		s.engine.log(ctx, fmt.Sprintf("describing certificate %d of %d", i+1, len(certificates)))
		describing.Go(func() error {
			certificates[i], failures[i] = s.engine.certs.describe(ctx, summary.ARN, forever)
			return nil
		})
	}
	_ = describing.Wait()
	s.gap(slices.DeleteFunc(failures, func(err error) bool { return err == nil || errors.Is(err, ErrNoCertificate) })...)
	return slices.DeleteFunc(certificates, func(c Certificate) bool { return c.Method != ByDNS })
}

func (s *Survey) auditProof(ctx context.Context, proof Proof) (Finding, bool) {
	if proof.Name == "" {
		s.gap(fmt.Errorf("ACM has not named the record of %s yet; run again in a minute", proof.Domain))
		return Finding{}, false
	}
	zone, covered, err := s.zoneServing(ctx, proof.Name)
	if _, refused := errors.AsType[*ZoneError](err); refused {
		return Finding{
			Kind: NoUsableZone, Place: Place{Name: proof.Name}, Problem: err.Error(),
			Action: fmt.Sprintf("Check by hand that it is a CNAME to %s, or reach its zone with --dns-role. Use --zone to leave it out.", proof.Target),
		}, true
	}
	if err != nil {
		s.gap(err)
	}
	pair := zone.pair(proof.Name)
	if !covered || pair.Serves(proof.Target) {
		return Finding{}, false
	}
	finding := Finding{
		Kind: ValidationMissing, Place: Place{zone.ID, proof.Name},
		Problem: fmt.Sprintf("%s needs a CNAME to %s here, and there is none", proof.Domain, proof.Target),
		Action:  "Apply a shared_certificate_validation for the certificate before renewal starts.",
	}
	if len(pair.AtName) > 0 {
		finding.Kind = ValidationWrong
		finding.Problem = fmt.Sprintf("%s needs a CNAME to %s here, and there is %s", proof.Domain, proof.Target, pair.AtName[0])
		finding.Action = "Correct the record before renewal starts, then claim it with shared_certificate_validation."
	}
	return finding, true
}

// zoneServing finds the surveyed zone in which ACM looks for a name, if any.
func (s *Survey) zoneServing(ctx context.Context, name ledger.Name) (serving surveyedZone, covered bool, err error) {
	finder := zoneFinder{engine: s.engine, maxAge: forever}
	if !s.narrowed {
		found, err := finder.find(ctx, name)
		if i := slices.IndexFunc(s.zones, func(z surveyedZone) bool { return z.ID == found.ID }); err == nil && i >= 0 {
			return s.zones[i], true, nil
		}
		return surveyedZone{}, false, err
	}
	for _, zone := range s.zones {
		if zone.holds(name) && !zone.Private && len(zone.Name) > len(serving.Name) {
			serving = zone
		}
	}
	if serving.ID == "" {
		return serving, false, nil
	}
	cut, _, err := finder.delegation(ctx, serving.in, serving.Zone, name.Parent())
	return serving, err == nil && cut == "", err
}

func (s *Survey) auditEntry(ctx context.Context, entry Entry) []Finding {
	var findings []Finding
	report := func(kind FindingKind, problem, action string) {
		findings = append(findings, Finding{Kind: kind, Place: Place{entry.Zone.ID, entry.Pair.Name}, Problem: problem, Action: action})
	}
	if entry.Err != nil {
		report(Unreadable, entry.Err.Error(), "Do as the problem says. Until then, nobody can claim this record.")
		return findings
	}
	sidecar, record := entry.Sidecar, entry.Pair.Record()
	if unreadable := sidecar.Unreadable(); len(unreadable) > 0 {
		report(Unreadable, fmt.Sprintf("the sidecar holds %d values that cannot be read, such as %+.80q", len(unreadable), unreadable[0]),
			"Mend or remove them by hand. Until then, the record is never deleted.")
	}
	if sidecar.NearlyFull() {
		report(NearlyFull, fmt.Sprintf("the sidecar is %d%% full", sidecar.PercentFull()), "Run sweep, or release claims that are no longer needed.")
	}

	switch owners := sidecar.Owners(); {
	case len(owners) == 0:
		if len(s.plan(ctx, nil, Cleanup{Entry: entry, sweep: true})) > 0 {
			report(Unneeded, "no claim is left, and no certificate in use needs what was kept", "Run sweep --yes.")
		}
	case len(entry.Pair.AtName) == 0:
		report(ClaimedMissing, fmt.Sprintf("%v claim it, and the CNAME is gone", owners), "Apply one of their configurations, which puts it back.")
	case record == nil || !sidecar.Describes(record.Target()):
		report(ClaimedChanged, fmt.Sprintf("%v claim it, and it was changed to %s", owners, entry.Pair.AtName[0]),
			"Restore the old value; or delete the record and apply one of their configurations.")
	}
	for _, claim := range s.goneClaims(ctx, entry, forever) {
		report(CertificateGone, fmt.Sprintf("claim %s of %s is for the certificate %+q, which no longer exists", claim.ID, claim.Owner, claim.Cert),
			"Apply or destroy that configuration; if its state is lost, run sweep --yes.")
	}
	return findings
}
