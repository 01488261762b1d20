// Package renewal says whether ACM will renew a certificate. [Judge] gives the
// verdict, and is pure. A [Checker] gathers the facts for it from DNS. Plans and
// commands use both, so they cannot disagree.
package renewal

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/samber/lo"

	"terraform-provider-shared/internal/certs"
	"terraform-provider-shared/internal/dns"
	"terraform-provider-shared/internal/zones"
)

// Verdict says whether a certificate will renew. Scripts may rely on these words.
type Verdict string

// The verdicts.
const (
	// WillFail means that the certificate is in use or exported, and something stops its renewal.
	WillFail Verdict = "will_fail"
	// Unknown means that something which the verdict needs could not be seen.
	Unknown Verdict = "unknown"
	// NotRenewing means that the certificate is idle, or is not renewed through DNS.
	NotRenewing Verdict = "not_renewing"
	// WillRenew means that everything was checked, and is in order.
	WillRenew Verdict = "will_renew"
)

// overdueAfter is how late ACM may be in starting a renewal.
const overdueAfter = 7 * 24 * time.Hour

// Verdicts lists them all, the worst first.
var Verdicts = []Verdict{WillFail, Unknown, NotRenewing, WillRenew}

// Assessment is a verdict with its reasons.
type Assessment struct {
	Verdict Verdict
	// Problems is empty for WillRenew. Otherwise the first is a reason for the verdict.
	Problems []Problem
	// Notes are those of its names.
	Notes []error
}

// Failures lists what stops the renewal. It is empty unless the verdict is WillFail.
func (a Assessment) Failures() []Problem {
	return lo.Filter(a.Problems, func(p Problem, _ int) bool {
		return a.Verdict == WillFail && p.Kind.Verdict() == WillFail
	})
}

// Judge gives the verdict on a certificate, from what DNS shows for some or all of its names.
func Judge(certificate certs.Certificate, names []NameFacts, now time.Time) Assessment {
	// A domain and its wildcard share one record.
	problems := lo.UniqBy(lo.FlatMap(names, func(name NameFacts, _ int) []Problem { return judgeName(name) }),
		func(p Problem) string { return p.Cause })
	over := certificate.Status.Dead() || !certificate.NotAfter.IsZero() && now.After(certificate.NotAfter)
	switch {
	case !certificate.RenewedByACM():
		problems = []Problem{notByDNS(certificate)}
		switch {
		case over && certificate.Active():
			problems = append(problems, ended(certificate))
		case over:
			problems = append(problems, idle(certificate))
		case certificate.Renewal == certs.Failed:
			problems = append(problems, renewalFailed(certificate))
		}
		return Assessment{Verdict: NotRenewing, Problems: problems}
	case certificate.Status == certs.PendingValidation:
		// A new certificate may well lack its records. Anything else would stop its issuance.
		obstacles := lo.Filter(problems, func(p Problem, _ int) bool {
			return p.Kind == NotDelegated || p.Kind == CAAForbids || p.Kind == NotChecked
		})
		return Assessment{Verdict: NotRenewing, Problems: append([]Problem{notIssued()}, obstacles...)}
	case !certificate.Active():
		return Assessment{Verdict: NotRenewing, Problems: []Problem{idle(certificate)}}
	case over:
		return Assessment{Verdict: WillFail, Problems: []Problem{ended(certificate)}}
	}

	problems = append(problems, judgeReport(certificate, now)...)
	if len(problems)+len(names) == 0 {
		problems = []Problem{notKnown(fmt.Errorf("none of the names of %s is in the zones that were chosen",
			certificate.ARN), "Leave out --zone, or give the zones of its names.")}
	}
	if len(problems) == 0 {
		return Assessment{Verdict: WillRenew}
	}
	slices.SortStableFunc(problems, func(a, b Problem) int {
		return slices.Index(Verdicts, a.Kind.Verdict()) - slices.Index(Verdicts, b.Kind.Verdict())
	})
	return Assessment{Verdict: problems[0].Kind.Verdict(), Problems: problems}
}

// dependsOnDNS reports whether anything in DNS can change what [Judge] says.
func dependsOnDNS(certificate certs.Certificate) bool {
	wanted := certificate.Active() || certificate.Status == certs.PendingValidation
	return wanted && certificate.RenewedByACM() && !certificate.Status.Dead()
}

// judgeReport reads what ACM itself says.
func judgeReport(certificate certs.Certificate, now time.Time) []Problem {
	var problems []Problem
	switch certificate.Renewal {
	case certs.Failed:
		problems = append(problems, renewalFailed(certificate))
	case certs.PendingValidation:
		problems = append(problems, renewalPending(certificate))
	case "", certs.Succeeded:
		start := certificate.RenewalStart()
		if certificate.Method == certs.ByDNS && !certificate.NotAfter.IsZero() && now.Sub(start) > overdueAfter {
			problems = append(problems, notKnown(fmt.Errorf("the renewal of %s was due to start on %s, but ACM reports none",
				certificate.ARN, start.UTC().Format(time.DateOnly)), "Ask AWS Support why, or replace the certificate."))
		}
	}
	switch {
	case certificate.Unclear():
		problems = append(problems, notKnown(&UnclearError{ARN: certificate.ARN}, "Check again in a minute."))
	case certificate.Method != certs.ByDNS:
		problems = append(problems, notByDNS(certificate))
	}
	return problems
}

func judgeName(name NameFacts) []Problem {
	var problems []Problem
	if problem, found := judgeRecord(name.Proof.Record, name.Trail); found {
		for _, note := range name.Notes {
			if elsewhere, found := errors.AsType[*zones.ElsewhereError](note); found {
				problem.NextStep = fmt.Sprintf("Check the delegation first: %v. %s", elsewhere, problem.NextStep)
			}
		}
		problems = append(problems, problem)
	}
	domain := name.Proof.Domain
	switch {
	case name.CAAErr != nil:
		problems = append(problems, unseen("the CAA set of "+string(domain.Base()), name.CAAErr))
	case !dns.AllowsAmazon(name.CAA.Values, name.Proof.Wildcard()):
		problems = append(problems, forbidden(domain, name.CAA))
	}
	if len(problems) > 0 && name.Doubt != nil {
		return []Problem{unseen(string(domain.Base()), name.Doubt)}
	}
	return problems
}

func judgeRecord(wanted dns.Record, trail Trail) (Problem, bool) {
	ambiguous := isAmbiguous(trail.Err)

	var problem Problem
	switch {
	case trail.Hidden != nil:
		problem = hidden(trail.Hidden)
	case trail.Err == nil && (trail.Arrives(wanted) || len(trail.Hops) == 0):
		return Problem{}, false
	case trail.leaves():
		problem = noUsableZone(wanted, fmt.Errorf("%s points to %s, not to ACM's target. It may lead there, but %w",
			wanted.Name, trail.Hops[0].Target(), errNeedsResolver))
	case trail.Err != nil && !isOutOfReach(trail.Err) && !ambiguous:
		problem = unseen(string(wanted.Name), trail.Err)
	case trail.Stranded != nil && trail.Stranded.Why != nil:
		problem = stranded(wanted, *trail.Stranded)
	case ambiguous || len(trail.Hops) == 0:
		problem = noUsableZone(wanted, trail.Err)
	case len(trail.Hops[0].Sets) == 0:
		problem = missing(wanted, trail)
	default:
		problem = wrong(wanted, trail)
	}
	problem.Name, problem.Record = wanted.Name, wanted
	if len(trail.Hops) > 0 {
		problem.Zone = trail.Hops[0].Zone.Info.ID
	}
	return problem, true
}
