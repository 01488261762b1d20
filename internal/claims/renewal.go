package claims

import (
	"context"
	"slices"

	"github.com/samber/lo"

	"terraform-provider-shared/internal/certs"
	"terraform-provider-shared/internal/dns"
	"terraform-provider-shared/internal/ledger"
	"terraform-provider-shared/internal/renewal"
	"terraform-provider-shared/internal/zones"
)

// renewalView is what one resource knows about the records of its certificate.
type renewalView struct {
	records []checkedRecord
	// resting means that its records are absent on purpose, and are put back for a renewal.
	resting bool
	// allNames has it judge the names that it does not claim too.
	allNames bool
}

// renewalProblems gives what will stop a renewal, without what the coming apply will mend.
func (e *Engine) renewalProblems(
	ctx context.Context, certificate certs.Certificate, view renewalView,
) []renewal.Problem {
	// A record at the end of a chain has another name than ACM's, so these go by target.
	claimed, mended := map[string]bool{}, map[string]bool{}
	var known []zones.Listed
	for _, r := range view.records {
		if r.Type == dns.CNAME {
			target, willWrite := ledger.ACMTarget(r.record), []ledger.Status{ZoneChanged, ZoneMissing, ledger.RecordMissing}
			claimed[target] = true
			mended[target] = mended[target] || view.resting || slices.Contains(willWrite, r.status)
		}
		if r.err == nil {
			known = append(known, r.zone)
		}
	}
	known = lo.UniqBy(known, func(zone zones.Listed) *zones.Zone { return zone.Zone })
	unmended := func(proof certs.Proof) bool { return !mended[ledger.ACMTarget(proof.Record)] }

	checker := renewal.Checker{Zones: e.Zones, Resolver: e.Resolver, Known: known}
	problems := checker.AssessQuietly(ctx, certificate, renewal.Scope{
		Names:   func(proof certs.Proof) bool { return view.allNames || claimed[ledger.ACMTarget(proof.Record)] },
		Records: unmended,
	}).Failures()

	pending := certificate.Pending()
	waitsOnlyForApply := len(pending) > 0 && !slices.ContainsFunc(pending, unmended)
	return lo.Reject(problems, func(problem renewal.Problem, _ int) bool {
		return problem.Kind == renewal.RenewalPending && waitsOnlyForApply
	})
}

// warnOnce gives one notice for each certificate, however many resources name it.
func (e *Engine) warnOnce(certificate certs.Certificate, problems []renewal.Problem) []Notice {
	e.mu.Lock()
	defer e.mu.Unlock()
	if len(problems) == 0 || e.warned[certificate.ARN] {
		return nil
	}
	e.warned[certificate.ARN] = true
	return []Notice{WillNotRenew{Certificate: certificate, Problems: problems}}
}
