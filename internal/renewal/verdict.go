// Package renewal says whether ACM will renew a certificate. [Judge] gives the
// verdict, and is pure. A [Checker] gathers the facts for it from DNS. Plans and
// commands use both, so they cannot disagree.
package renewal

import (
	"fmt"
	"slices"
	"time"

	"github.com/samber/lo"

	"terraform-provider-shared/internal/certs"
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

const (
	day = 24 * time.Hour
	// overdueAfter is how late ACM may be with a renewal.
	overdueAfter = 7 * day
	// DefaultMargin is less than what is left when any renewal of ACM's is overdue.
	DefaultMargin = 21 * day
)

// Verdicts lists them all, the worst first.
var Verdicts = []Verdict{WillFail, Unknown, NotRenewing, WillRenew}

// Assessment is a verdict with its reasons.
type Assessment struct {
	Verdict Verdict
	// Problems is empty for WillRenew. Otherwise the first is a reason for the verdict.
	Problems []Problem
	// Names are the facts that it rests on.
	Names []NameFacts
}

// Failures lists what stops the renewal. It is empty unless the verdict is WillFail.
func (a Assessment) Failures() []Problem {
	return lo.Filter(a.Problems, func(p Problem, _ int) bool {
		return a.Verdict == WillFail && p.Kind.Verdict() == WillFail
	})
}

// Judge gives the verdict on a certificate, from what DNS shows for some or all of its names.
// The margin is how much time it must have left.
func Judge(c certs.Certificate, names []NameFacts, now time.Time, margin time.Duration) Assessment {
	var inDNS []Problem
	for _, name := range names {
		inDNS = append(inDNS, judgeName(name, c.Waiting() && !name.Proof.Validated)...)
	}
	var late []Problem
	if ExpiresWithin(c, now, margin) {
		late = []Problem{expiresSoon(c, now)}
	}
	resting := func(problems ...Problem) Assessment {
		return Assessment{Verdict: NotRenewing, Problems: distinct(problems), Names: names}
	}
	switch over := c.Status.Dead() || !c.NotAfter.IsZero() && now.After(c.NotAfter); {
	case over && c.Active():
		return Assessment{Verdict: WillFail, Problems: []Problem{ended(c)}}
	case c.Status == certs.PendingValidation:
		// A new certificate may well lack its records. Anything else would stop its issuance.
		obstacles := lo.Filter(inDNS, func(p Problem, _ int) bool {
			return p.Kind == NotDelegated || p.Kind == CAAForbids || p.Kind == NotChecked
		})
		return resting(append([]Problem{notIssued()}, obstacles...)...)
	case over:
		return resting(idle(c))
	case !c.Active() && !c.NeedsExport() && (!c.Exportable || c.Unread == nil):
		return resting(append([]Problem{idle(c)}, late...)...)
	}

	problems := distinct(slices.Concat(inDNS, judgeReport(c, now), late))
	if len(problems)+len(names) == 0 {
		problems = []Problem{notKnown(fmt.Errorf("none of the names of %s is in the zones that were chosen", c.ARN),
			"Leave out --zone, or give the zones of its names.")}
	}
	if len(problems) == 0 {
		return Assessment{Verdict: WillRenew, Names: names}
	}
	slices.SortStableFunc(problems, func(a, b Problem) int {
		return slices.Index(Verdicts, a.Kind.Verdict()) - slices.Index(Verdicts, b.Kind.Verdict())
	})
	return Assessment{Verdict: problems[0].Kind.Verdict(), Problems: problems, Names: names}
}

// distinct drops repeats, since a domain and its wildcard share one record.
func distinct(problems []Problem) []Problem {
	return lo.UniqBy(problems, func(p Problem) string { return p.Cause })
}

// ExpiresWithin reports whether a certificate has less than a margin left, or a quarter of its lifetime if
// that is less.
func ExpiresWithin(c certs.Certificate, now time.Time, margin time.Duration) bool {
	return !c.NotAfter.IsZero() && c.NotAfter.Sub(now) < min(margin, c.NotAfter.Sub(c.NotBefore)/4)
}

// dependsOnDNS reports whether anything in DNS can change what [Judge] says.
func dependsOnDNS(c certs.Certificate) bool {
	wanted := c.Active() || c.NeedsExport() || c.Status == certs.PendingValidation
	return wanted && c.ProvesItsNames() && !c.Status.Dead()
}

// judgeReport reads what ACM itself says. Only the answers that are known to be good give no problem.
func judgeReport(c certs.Certificate, now time.Time) (problems []Problem) {
	odd := func(format string, args ...any) {
		problems = append(problems, notKnown(fmt.Errorf("for %s, ACM "+format, append([]any{c.ARN}, args...)...),
			"Look at the certificate in ACM's console. Ask AWS Support why, or replace the certificate."))
	}
	switch {
	case c.Renewal == certs.Failed, c.Reason != "" && c.Renewal != certs.Succeeded:
		problems = append(problems, renewalFailed(c))
	case c.Renewal == certs.PendingValidation:
		problems = append(problems, renewalPending(c))
	case !slices.Contains([]certs.Status{"", certs.Succeeded, certs.PendingAutoRenewal}, c.Renewal):
		odd("gives the renewal status %.40q", c.Renewal)
	}
	switch start := c.RenewalStart(); {
	case c.Unread != nil:
		return append(problems, unseen("what ACM says of it", c.Unread))
	case c.NeedsExport():
		problems = append(problems, exportAgain())
	case c.Status != certs.Issued || c.NotAfter.IsZero():
		odd("gives the status %.40q, or no last day", c.Status)
	case c.Oddity != "":
		odd("gives %s", c.Oddity)
	case !c.Eligible && c.ProvesItsNames():
		odd("does not say that it is eligible for renewal")
	case c.Eligible && now.Sub(start) > overdueAfter && len(problems) == 0:
		odd("was due to renew it from %s, but reports %s", start.UTC().Format(time.DateOnly),
			lo.Ternary(c.Renewal == certs.PendingAutoRenewal, string(c.Renewal), "none"))
	}
	switch {
	case c.Unclear():
		problems = append(problems, notKnown(Unclear(c), "Check again in a minute."))
	case c.Method != certs.ByDNS:
		problems = append(problems, notByDNS(c))
	}
	return problems
}
