package renewal

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/samber/lo"

	"terraform-provider-shared/internal/certs"
	"terraform-provider-shared/internal/dns"
	"terraform-provider-shared/internal/text"
	"terraform-provider-shared/internal/wait"
	"terraform-provider-shared/internal/zones"
)

// Kind is a class of problem. Scripts may rely on these words.
type Kind string

// The kinds of problem.
const (
	RecordMissing  Kind = "validation_record_missing"
	RecordWrong    Kind = "validation_record_wrong"
	NotDelegated   Kind = "not_delegated"
	CAAForbids     Kind = "caa_forbids"
	RenewalFailed  Kind = "renewal_failed"
	RenewalPending Kind = "renewal_pending"
	Expired        Kind = "certificate_expired"
	Revoked        Kind = "certificate_revoked"
	ExpiresSoon    Kind = "expires_soon"
	ExportAgain    Kind = "export_again"

	NoUsableZone Kind = "no_usable_zone"
	NotChecked   Kind = "not_checked"

	Idle      Kind = "idle"
	NotIssued Kind = "not_issued"
	NotByDNS  Kind = "not_renewed_by_dns"
)

// Verdict is what a problem of this kind means for a certificate in use.
func (k Kind) Verdict() Verdict {
	switch k {
	case NoUsableZone, NotChecked:
		return Unknown
	case Idle, NotIssued, NotByDNS:
		return NotRenewing
	}
	return WillFail
}

// Of reports whether a problem is of this kind.
func (k Kind) Of(problem Problem) bool { return problem.Kind == k }

// Problem is one reason why a certificate will not renew, or may not.
type Problem struct {
	Kind Kind
	// Name is that of the record or the CAA set. It is empty for a problem of the certificate itself.
	Name dns.Name
	// Record is the one that ACM wants, for a problem with a record. Zone serves its name, if that is known.
	Record dns.Record
	Zone   dns.ZoneID
	// Cause is a clause with no final stop, in which "it" is the certificate. NextStep is whole sentences.
	Cause, NextStep string
	// Err says why something could not be seen.
	Err error
}

const moveToDNS = "Move it to DNS validation, which keeps its ARN."

const replace = "Request a new certificate, for example with terraform apply -replace on the aws_acm_certificate."

var remedies = map[string]string{
	"CAA_ERROR": `A CAA record forbids Amazon to issue for one of its names: add 0 issue "amazon.com" to that ` +
		`CAA set, and 0 issuewild "amazon.com" if it has issuewild entries. `,
	"DOMAIN_NOT_ALLOWED":               "ACM does not allow one of its names: ask AWS Support to review the domain. ",
	"ADDITIONAL_VERIFICATION_REQUIRED": "ACM wants more proof for one of its names: open a case with AWS Support. ",
	"INVALID_PUBLIC_DOMAIN":            "One of its names is not a public domain: correct the name. ",
	"PCA_ACCESS_DENIED": "Its private authority does not let ACM renew it: run aws acm-pca " +
		"create-permission for acm.amazonaws.com. ",
}

// AfterFailure says what to do about a failure that ACM reports. A CAA set among the problems has more exact advice.
func AfterFailure(c certs.Certificate, problems []Problem) string {
	remedy := remedies[c.Reason]
	if remedy == "" && strings.HasPrefix(c.Reason, "PCA_") {
		remedy = "Its private authority could not issue it: check that authority's state and limits. "
	} else if c.Reason == "CAA_ERROR" && slices.ContainsFunc(problems, CAAForbids.Of) {
		remedy = ""
	}
	switch {
	case c.Status.Dead():
		return remedy + replace
	case c.Renewal == certs.Failed:
		return remedy + "Replace the certificate before it expires."
	}
	return remedy + "ACM tries again once that cause is gone."
}

func needs(wanted dns.Record) string {
	return fmt.Sprintf("%s needs a CNAME at %s to %s", wanted.Name.Parent(), wanted.Name, wanted.Value)
}

func missing(wanted dns.Record, view View) Problem {
	zone := view.Home
	if zone.ID == "" {
		return Problem{
			Kind:     RecordMissing,
			Cause:    needs(wanted) + ", and it is missing from public DNS",
			NextStep: "Add that record at the host that serves the name.",
		}
	}
	cause := fmt.Sprintf("%s, and it is missing from zone %s", needs(wanted), zone)
	if view.Stranded.ID != "" {
		cause += fmt.Sprintf("; zone %s has it, but does not serve the name", view.Stranded)
	}
	return Problem{
		Kind: RecordMissing, Cause: cause,
		NextStep: "Apply a configuration that claims the record in that zone, or run in the certificate's account: " +
			"terraform-provider-shared repair --name " + text.ShellWord(string(wanted.Name)) + " --yes",
	}
}

func wrong(wanted dns.Record, trail Trail) Problem {
	found := "the name holds " + text.List(trail.Hops[0].Sets)
	if trail.Hops[0].Target() != "" {
		targets := lo.Map(trail.Hops, func(hop Hop, _ int) dns.Name { return hop.Target() })
		found = "it leads to " + text.Join(lo.Compact(targets))
	}
	next := "Correct the record before renewal starts."
	switch last := trail.Hops[len(trail.Hops)-1]; {
	case len(last.Sets) == 0:
		found += fmt.Sprintf(", and there is no CNAME at %s", last.Name)
		next += fmt.Sprintf(" If it is meant as a chain, add a CNAME at %s to %s.", last.Name, wanted.Value)
	case len(trail.Hops) == maxCNAMEs:
		found += fmt.Sprintf(", and ACM follows at most %d CNAMEs", maxCNAMEs)
	}
	return Problem{Kind: RecordWrong, Cause: needs(wanted) + ", but " + found, NextStep: next}
}

func stranded(wanted dns.Record, view View) Problem {
	return Problem{
		Kind: NotDelegated, Err: view.WhyStranded,
		Cause:    fmt.Sprintf("%s is in zone %s, which does not serve it: %v", wanted.Name, view.Stranded, view.WhyStranded),
		NextStep: fmt.Sprintf("Correct the delegation, or add a CNAME to %s where the name is served.", wanted.Value),
	}
}

// Flattened is the problem of a zone that answers for every CNAME with its target's addresses.
func Flattened(zone dns.ZoneInfo) Problem {
	return Problem{
		Kind:     NotDelegated,
		Cause:    fmt.Sprintf("zone %s flattens every CNAME, so nobody who looks for one sees it", zone),
		NextStep: "Turn off the flattening of all CNAMEs in the zone's DNS settings.",
	}
}

// ElsewhereRemedy says what to do if the resolver does not lead to a zone.
const ElsewhereRemedy = "Check that the domain is registered, and delegated to the zone's own name servers. If it " +
	"has moved, put the records at its new host. If the resolver sees a private zone, name a public one, or off, " +
	"in --resolver or SHARED_RESOLVER."

// disagreement is the problem of a name for which one of the two witnesses shows trouble.
func disagreement(name NameFacts, verdict Verdict, trouble Problem) Problem {
	cause := fmt.Sprintf("the zones and the resolver disagree about %s: %s", name.Proof.Domain.Base(), trouble.Cause)
	if errors.Is(name.Elsewhere, zones.ErrElsewhere) {
		cause += fmt.Sprintf("; %v", name.Elsewhere)
	}
	return Problem{
		Kind: lo.Ternary(verdict == WillFail, NotDelegated, NotChecked), Name: trouble.Name, Cause: cause,
		NextStep: ElsewhereRemedy, Err: cmp.Or(name.Elsewhere, errors.New(cause)),
	}
}

// awaited is for a name that ACM has not validated, though nothing is seen to be wrong with it.
func awaited(name NameFacts) Problem {
	wanted := name.Proof.Record
	problem := Problem{Kind: RenewalPending, Name: wanted.Name, Record: wanted, Cause: needs(wanted)}
	if hops := name.View.Trail.Hops; len(hops) > 0 && hops[0].Zone.Zone != nil {
		zone := hops[0].Zone.Info
		problem.NextStep = fmt.Sprintf("It is in zone %s, which must be delegated to %s.", zone, text.Join(zone.Servers()))
	}
	return problem
}

func forbidden(domain dns.Name, set dns.Set) Problem {
	needed := dns.AmazonValue(set.Values, domain)
	step := fmt.Sprintf("Add %s to that set.", needed)
	for _, value := range set.Canonical() {
		if !dns.RightsUnder([]string{value, needed}).Cover(domain) {
			step = fmt.Sprintf("Remove %.100s from that set: a critical tag that Amazon does not know forbids it.", value)
		}
	}
	if !domain.Base().Within(set.Name) {
		step += " A CNAME leads to that set. If it is a third party's, ask them, or point the CNAME elsewhere."
	}
	return Problem{
		Kind: CAAForbids, Name: set.Name, NextStep: step,
		Cause: fmt.Sprintf("the CAA set at %s forbids Amazon to issue for %s: it holds %.300s",
			set.Name, domain, text.Join(set.Canonical())),
	}
}

// TwinsRemedy says what to do about zones of one name that cannot be told apart.
const TwinsRemedy = "Give a --resolver that sees public DNS, or delete the zone that the registrar does not name."

func noUsableZone(wanted dns.Record, trail Trail) Problem {
	err := trail.Err
	if len(trail.Hops) > 0 {
		err = fmt.Errorf("%s points to %s, not to ACM's target. It may lead there, but %w", wanted.Name, trail.End(), err)
	}
	next := fmt.Sprintf("Check by hand that it leads to %s, or let a resolver check, or reach its zone with "+
		"--dns-role, --cloudflare or --rfc2136. Use --zone to leave it out.", wanted.Value)
	if errors.Is(err, zones.ErrAmbiguous) {
		next = TwinsRemedy
	}
	return Problem{Kind: NoUsableZone, Err: err, Cause: err.Error(), NextStep: next}
}

func unseen(what string, err error) Problem {
	return Problem{
		Kind: NotChecked, Err: err,
		Cause: fmt.Sprintf("%s could not be checked: %s", what, wait.Plain(err)),
		NextStep: lo.Ternary(errors.Is(err, ErrUnshown), "Give a --resolver, which is off.",
			"Remove that cause, and check again."),
	}
}

// ErrUnclear is the class of [Unclear].
var ErrUnclear = errors.New("the description is not whole yet")

// Unclear is the error for a certificate that is [certs.Certificate.Unclear].
func Unclear(c certs.Certificate) error {
	return dns.Errorf(ErrUnclear, "ACM has not said how %s is validated, or with which records", c.ARN)
}

func notKnown(err error, next string) Problem {
	return Problem{Kind: NotChecked, Err: err, Cause: err.Error(), NextStep: next}
}

func renewalFailed(c certs.Certificate) Problem {
	return Problem{
		Kind: RenewalFailed, NextStep: AfterFailure(c, nil),
		Cause: fmt.Sprintf("ACM reports its renewal as %s (reason: %s)", c.Renewal, cmp.Or(c.Reason, "none given")),
	}
}

func expiresSoon(c certs.Certificate, now time.Time) Problem {
	problem := Problem{
		Kind: ExpiresSoon, NextStep: "Get a new one from its issuer now.",
		Cause: fmt.Sprintf("it expires on %s, in under %d days", c.NotAfter.UTC().Format(time.DateOnly),
			c.NotAfter.Sub(now)/day+1),
	}
	if !c.Active() {
		problem.NextStep = "Nothing renews it while it is idle. If it is a standby, replace it."
	} else if c.RenewedByACM() {
		problem.NextStep = "ACM has not renewed it yet. Mend any other problem that is shown, or replace the certificate now."
	}
	return problem
}

func exportAgain() Problem {
	return Problem{
		Kind: ExportAgain, Cause: "ACM has renewed it, and will not do so again until it is exported again",
		NextStep: "Export it again, and install the new certificate wherever the old one is in use.",
	}
}

func renewalPending(c certs.Certificate) Problem {
	problem := Problem{
		Kind:     RenewalPending,
		Cause:    "ACM reports its renewal as PENDING_VALIDATION",
		NextStep: "Make sure that each record resolves in public DNS. ACM then goes on by itself, within hours.",
	}
	if pending := lo.Map(c.Pending(), func(p certs.Proof, _ int) dns.Name { return p.Domain }); len(pending) > 0 {
		problem.Cause += ", and waits for " + text.Join(pending)
	}
	if c.Method == certs.ByEmail {
		problem.NextStep = "Approve the email that ACM sent. " + moveToDNS
	}
	return problem
}

func ended(c certs.Certificate) Problem {
	problem := Problem{Kind: Expired, Cause: "it is in use or exported, and has expired"}
	problem.NextStep = "ACM never renews an expired certificate. " + replace
	if c.Status == certs.Revoked {
		problem = Problem{Kind: Revoked, Cause: "it is in use or exported, and was revoked", NextStep: replace}
	} else if !c.NotAfter.IsZero() {
		problem.Cause += fmt.Sprintf(" (its last day: %s)", c.NotAfter.UTC().Format(time.DateOnly))
	}
	if !c.RenewedByACM() {
		problem.NextStep = "Get a new one from its issuer now."
	}
	return problem
}

func idle(c certs.Certificate) Problem {
	if c.Status.Dead() {
		return Problem{Kind: Idle, Cause: fmt.Sprintf("it is %s, and not in use", c.Status), NextStep: "Delete it."}
	}
	return Problem{
		Kind:     Idle,
		Cause:    "it is idle: neither in use nor exported",
		NextStep: "Nothing renews it while it is idle. Delete it if nothing will use it.",
	}
}

func notIssued() Problem {
	return Problem{
		Kind:     NotIssued,
		Cause:    "it has not been issued yet",
		NextStep: "Validate it within 72 hours of its request.",
	}
}

func notByDNS(c certs.Certificate) Problem {
	problem := Problem{Kind: NotByDNS, NextStep: "Nothing, unless ACM reports a failure."}
	switch {
	case c.Method == certs.Imported:
		problem.Cause, problem.NextStep = "it was imported", "Import a new one before it expires."
	case c.Method == certs.ByACME:
		problem.Cause, problem.NextStep = "an ACME client renews it", "See that the client keeps running."
	case c.Method == certs.ByEmail:
		problem.Cause, problem.NextStep = "it is validated by EMAIL, so someone must approve each renewal", moveToDNS
	case c.Method == certs.Private && !c.Eligible:
		problem.Cause, problem.NextStep = "a private authority issued it, not through ACM", "Get a new one before it expires."
	case c.Method == certs.Private:
		problem.Cause = "ACM renews it through its private authority"
	default:
		problem.Cause = fmt.Sprintf("ACM renews it by %s, not by DNS", c.Method)
	}
	return problem
}
