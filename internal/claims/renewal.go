package claims

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/samber/lo"

	"terraform-provider-shared/internal/certs"
	"terraform-provider-shared/internal/dns"
	"terraform-provider-shared/internal/ledger"
	"terraform-provider-shared/internal/renewal"
	"terraform-provider-shared/internal/text"
	"terraform-provider-shared/internal/zones"
)

const (
	// slowAfter is how long ACM must have waited before a resolver, which may see a private zone, is believed.
	slowAfter    = 10 * time.Minute
	recheckAfter = time.Minute
	// diagnosisLimit is the most that an explanation may delay anything.
	diagnosisLimit = 3 * time.Second
)

// ErrStillPending says that ACM has been waiting for records for too long.
var ErrStillPending = errors.New("ACM is still waiting for its records")

// StuckError says why a certificate is not issued or renewed, name by name.
type StuckError struct {
	Cause       error
	Certificate certs.Certificate
	Problems    []renewal.Problem
}

func (e *StuckError) Error() string { return e.Cause.Error() }
func (e *StuckError) Unwrap() error { return e.Cause }

// checkerAfter sees DNS as it will be once an apply has written the records that it really will.
func (e *Engine) checkerAfter(records []checkedRecord, resting bool) renewal.Checker {
	witness := renewal.Witness{Zones: e.Zones, Resolver: e.Resolver, Assumed: dns.Sets{}}
	for _, r := range records {
		served := r.ruledOut == nil || r.servedElsewhere
		if r.status == ZoneChanged || r.status == ZoneMissing || served && (resting || r.status == ledger.RecordMissing) {
			set := dns.Set{Name: r.Name, Type: r.Type, Values: []string{r.record.Stored()}}
			if r.Type == dns.CAA {
				set.Values = slices.Concat(set.Values, r.pair.Set().Values, witness.Assumed.Find(r.Name, r.Type).Values)
			}
			witness.Assumed.Put(set)
		}
		if r.err == nil {
			witness.Known = append(witness.Known, r.zone)
		}
	}
	witness.Known = lo.UniqBy(witness.Known, func(zone zones.Listed) dns.ZoneID { return zone.ID })
	return renewal.Checker{Witness: witness, Margin: renewal.DefaultMargin}
}

// onChainOf picks the names of a certificate for which one of the records is, or is meant to be, on the way to ACM.
func onChainOf(ctx context.Context, records []checkedRecord, witness renewal.Witness) func(certs.Proof) bool {
	names, targets, mayBeLink := map[dns.Name]bool{}, map[string]bool{}, false
	for _, r := range records {
		if r.Type == dns.CNAME {
			names[r.Name], targets[ledger.ACMTarget(r.record)] = true, true
			mayBeLink = mayBeLink || !ledger.IsACM(r.record) && !ledger.NamedByACM(r.Name)
		}
	}
	witness.Resolver = nil
	return func(proof certs.Proof) bool {
		return names[proof.Record.Name] || targets[ledger.ACMTarget(proof.Record)] ||
			mayBeLink && slices.ContainsFunc(lo.Keys(names), witness.Follow(ctx, proof.Record.Name).Passes)
	}
}

// renewalNotices says what will stop a renewal, once for each certificate however many resources name it.
func (e *Engine) renewalNotices(
	ctx context.Context, c certs.Certificate, checker renewal.Checker,
) (_ []Notice, fails bool) {
	assessment := checker.AssessQuietly(ctx, c)
	var notice Notice
	// ACM may be waiting only for what the apply puts back.
	onlyForApply := c.Waiting() && len(checker.Assumed) > 0 &&
		!slices.ContainsFunc(c.Pending(), func(proof certs.Proof) bool {
			return !slices.ContainsFunc(checker.Follow(ctx, proof.Record.Name).Hops, func(hop renewal.Hop) bool {
				return checker.Assumed.Find(hop.Name, dns.CNAME).Exists()
			})
		})
	failures := lo.Reject(assessment.Failures(), func(p renewal.Problem, _ int) bool {
		return p.Kind == renewal.RenewalPending && onlyForApply
	})
	if i := slices.IndexFunc(assessment.Problems, renewal.ExpiresSoon.Of); i >= 0 {
		soon := assessment.Problems[i]
		notice = Notice{Title: CertificateExpiresSoon, NextStep: soon.NextStep,
			Cause: fmt.Errorf("%s is not in use, and %s", c.ARN, soon.Cause)}
	}
	if fails = len(failures) > 0; fails {
		reported := c.Status.Dead() || slices.ContainsFunc(failures, renewal.RenewalFailed.Of) ||
			slices.ContainsFunc(failures, renewal.RenewalPending.Of)
		notice = Notice{
			Title: lo.Ternary(reported, troubleTitle(c), CertificateWillNotRenew),
			Cause: &StuckError{Cause: fmt.Errorf("as things stand, %s will not renew", c.ARN), Certificate: c,
				Problems: failures},
			NextStep: "To see everything about it, run:", Command: "explain " + text.ShellWord(c.ARN.String()),
		}
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	if notice.Title == "" || e.warned[c.ARN] {
		return nil, fails
	}
	e.warned[c.ARN] = true
	return []Notice{notice}, fails
}

func troubleOf(c certs.Certificate) error {
	waits := c.Renewal == certs.PendingValidation || c.Status == certs.PendingValidation && time.Since(c.Since) > slowAfter
	return cmp.Or(c.Failure(), lo.Ternary(waits, ErrStillPending, nil))
}

// troubleTitle is for what ACM itself reports.
func troubleTitle(c certs.Certificate) Title {
	switch {
	case c.Status.Dead():
		return CertificateUnusable
	case c.Renewal == certs.Failed:
		return CertificateNotRenewed
	}
	return CertificateWaiting
}

// diagnose works after a timeout, but an interrupt gets no more than the zones show.
func (v Validation) diagnose(
	ctx context.Context, cause error, c certs.Certificate, checker renewal.Checker,
) *StuckError {
	stuck, limit := &StuckError{Cause: cause, Certificate: c}, diagnosisLimit
	if c.Status == certs.Revoked || c.Status == certs.Deleted {
		return stuck
	} else if errors.Is(ctx.Err(), context.Canceled) {
		checker.Resolver, limit = nil, time.Second
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), limit)
	defer cancel()
	checker.Excluded = v.excludes
	stuck.Problems = checker.Diagnose(ctx, c)
	for i, problem := range stuck.Problems {
		if problem.Record.Name != "" && v.excludes(certs.Proof{Domain: problem.Record.Name.Parent()}) {
			stuck.Problems[i].NextStep = "It is in exclude_domains, so the record is yours to add."
		}
	}
	return stuck
}

// isUndelegated reports whether ACM would wait in vain.
func (e *StuckError) isUndelegated() bool {
	return slices.ContainsFunc(e.Problems, func(p renewal.Problem) bool {
		return errors.Is(p.Err, zones.ErrElsewhere) || errors.Is(p.Err, zones.ErrUndelegated)
	})
}
