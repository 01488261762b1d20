package claims

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/samber/lo"

	"terraform-provider-shared/internal/certs"
	"terraform-provider-shared/internal/dns"
	"terraform-provider-shared/internal/ledger"
	"terraform-provider-shared/internal/text"
	"terraform-provider-shared/internal/wait"
)

// Validation asks for the records of the holder's certificate. Request.Wanted only lends its zones to them.
type Validation struct {
	Request
	Exclude []dns.Name
	// Wait is for issuance, and for a transient holder also for a pending renewal.
	Wait bool
	// Known means that the holder has validated this same certificate before.
	Known bool
}

// Validated is valid even beside an error, as far as it is filled in.
type Validated struct {
	Result
	Certificate certs.Certificate
	// Records has one entry for each name that is not excluded.
	Records map[dns.Name]Record
}

func (v Validation) excludes(proof certs.Proof) bool {
	return slices.ContainsFunc(v.Exclude, proof.Domain.Base().Within)
}

func (v Validation) included(c certs.Certificate) []certs.Proof {
	return slices.DeleteFunc(slices.Clone(c.Proofs), v.excludes)
}

// requestFor wants each distinct record of the certificate once, in its remembered zone.
func (v Validation) requestFor(certificate certs.Certificate) (Request, error) {
	var records []dns.Record
	for _, proof := range v.included(certificate) {
		if _, err := ledger.ParseRecordName(dns.CNAME, string(proof.Record.Name)); err != nil {
			return v.Request, domainError(proof.Domain, fmt.Errorf("whose record cannot be shared: %w", err))
		}
		records = append(records, proof.Record)
	}
	request := v.Request
	request.Wanted, request.ofCertificate = Remember(lo.Uniq(records), PlacesOf(v.Wanted)), true
	return request, nil
}

// Validate claims the records of a certificate and waits for it.
func (e *Engine) Validate(ctx context.Context, v Validation) (Validated, error) {
	ctx, _ = wait.Track(ctx)
	a, watch := e.newApplier(v.Request), &certs.Watch{Catalog: e.Certs, ARN: v.Certificate, Seen: v.Known}
	var records map[dns.Name]Record
	err := a.prepareValidation(ctx, v, watch)
	if err == nil {
		records = a.plan.recordsByDomain(v.included(watch.Last))
		err = a.applyValidation(ctx, v, watch)
	}
	return Validated{Result: a.result, Certificate: watch.Last, Records: records}, err
}

func (a *applier) prepareValidation(ctx context.Context, v Validation, watch *certs.Watch) error {
	a.Log(ctx, fmt.Sprintf("asking for the validation records of %s", v.Certificate))
	err := watch.Until(ctx, certs.HasRecords)
	if errors.Is(err, certs.ErrFailed) {
		return v.diagnose(ctx, err, watch.Last, a.checkerAfter(nil, false))
	} else if err != nil {
		return wait.Explain(ctx, err)
	}
	if a.plan.Request, err = v.requestFor(watch.Last); err != nil {
		return err
	}
	return a.prepare(ctx)
}

func (p plan) recordsByDomain(proofs []certs.Proof) map[dns.Name]Record {
	placed, byDomain := map[dns.Record]Record{}, map[dns.Name]Record{}
	for _, claim := range slices.Backward(p.claims) { // The current copy comes before an old one.
		placed[claim.record] = Record{Zone: claim.Zone, Record: claim.record}
	}
	for _, proof := range proofs {
		byDomain[proof.Domain] = placed[proof.Record]
	}
	return byDomain
}

func (a *applier) applyValidation(ctx context.Context, v Validation, watch *certs.Watch) error {
	renewing := v.Transient && watch.Last.Renewal == certs.PendingValidation
	switch waiting := renewing || watch.Last.Status == certs.PendingValidation; {
	case waiting && v.Wait:
		return a.apply(ctx, func(ctx context.Context) error { return a.awaitIssuance(ctx, v, watch, renewing) })
	case !waiting && v.Transient && v.Known:
		a.planOnlyLeftovers()
	}
	return a.apply(ctx, nil)
}

// planOnlyLeftovers is for a transient holder whose certificate needs no record now.
// It claims nothing, and releases what a killed run may have left.
func (a *applier) planOnlyLeftovers() {
	a.result.Held = a.plan.stillHeld(a.result.Held)
	held := setOf(a.result.Held)
	a.plan.claims = nil
	a.plan.releases = lo.Filter(a.plan.releases, func(old surplus, _ int) bool { return held[old.Place] })
}

func (a *applier) awaitIssuance(ctx context.Context, v Validation, watch *certs.Watch, renewing bool) error {
	checker := a.checkerAfter(lo.Map(a.plan.claims, func(claim placement, _ int) checkedRecord {
		return checkedRecord{placement: claim}
	}), false)
	nextDiagnosis := time.Now().Add(slowAfter)
	err := watch.Until(ctx, func(c certs.Certificate) (bool, error) {
		if renewing && c.Renewal == certs.Failed {
			return false, c.Failure()
		}
		if c.Status != certs.PendingValidation && (!renewing || c.Renewal == certs.Succeeded) {
			return true, nil
		}
		pending := lo.Map(c.Pending(), func(p certs.Proof, _ int) dns.Name { return p.Domain })
		a.Log(ctx, fmt.Sprintf("waiting for ACM to validate %s; pending names: %s", c.ARN, text.Join(pending)))
		if time.Now().Before(nextDiagnosis) {
			return false, nil
		}
		nextDiagnosis = time.Now().Add(recheckAfter)
		if v.diagnose(ctx, ErrStillPending, c, checker).isUndelegated() {
			return false, ErrStillPending
		}
		return false, nil
	})
	if err != nil {
		return v.diagnose(ctx, wait.Explain(ctx, err), watch.Last, checker)
	}
	return nil
}

// RefreshValidation is Refresh for the records of the holder's certificate, which are v.Wanted.
func (e *Engine) RefreshValidation(ctx context.Context, v Validation) (RefreshResult, certs.Certificate, error) {
	ctx, _ = wait.Track(ctx)
	certificate, err := e.Certs.Describe(ctx, v.Certificate, dns.Cached)
	if errors.Is(err, certs.ErrOtherAccount) || errors.Is(err, dns.ErrDenied) {
		// The configuration may be about to name another certificate, so the plan must go on.
		result := Result{ID: v.ID, Held: v.Held, Notices: []Notice{{Title: ClaimsNotChecked, Cause: err}}}
		return RefreshResult{Status: CertificateMissing, Result: result}, certificate, nil
	}
	if err != nil {
		return RefreshResult{}, certificate, wait.Explain(ctx, err)
	}
	result, checked, err := e.refresh(ctx, v.Request)
	if err != nil {
		return result, certificate, err
	}
	renewalDue := v.Transient && certificate.Renewal == certs.PendingValidation
	if renewalDue && KeepsZones(result.Status) {
		result.Status = RenewalDue
	}

	// An excluded name is the user's own business, until ACM reports trouble that it may explain.
	trouble, checker := troubleOf(certificate), e.checkerAfter(checked, v.Transient)
	checker.Excluded, checker.Judged = v.excludes, func(proof certs.Proof) bool {
		return trouble != nil || !v.excludes(proof)
	}
	notices, fails := e.renewalNotices(ctx, certificate, checker)
	result.Notices = append(result.Notices, notices...)
	// No verdict of "will fail" covers a certificate that is not in use.
	if !fails && trouble != nil && !certificate.Active() {
		if renewalDue { // The apply sees to its own records.
			checker.Judged = v.excludes
		}
		if stuck := v.diagnose(ctx, trouble, certificate, checker); !renewalDue || len(stuck.Problems) > 0 {
			result.Notices = append(result.Notices, Notice{Title: troubleTitle(certificate), Cause: stuck})
		}
	}
	return result, certificate, nil
}

// PreviewValidation says what [Engine.Validate] would do, if ACM has chosen the records.
func (e *Engine) PreviewValidation(ctx context.Context, v Validation) Preview {
	return e.withinPreviewLimit(ctx, v.New, func(ctx context.Context) Preview {
		certificate, err := e.Certs.Report(ctx, v.Certificate)
		chosen, methodErr := certs.HasRecords(certificate)
		switch {
		case errors.Is(err, certs.ErrOtherAccount):
			return Preview{Failure: err}
		case err != nil, certificate.Status == certs.Deleted: // A new certificate cannot be described at first.
			return Preview{}
		case certificate.Status.Dead() && !v.Known:
			return Preview{Failure: &StuckError{Cause: certificate.Failure(), Certificate: certificate}}
		case !chosen:
			return Preview{Failure: methodErr}
		}
		request, err := v.requestFor(certificate)
		if err != nil {
			return Preview{Failure: err}
		}
		preview, _ := e.previewConfirmed(ctx, request)
		return preview
	})
}
