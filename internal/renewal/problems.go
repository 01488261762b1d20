package renewal

import (
	"cmp"
	"fmt"
	"time"

	"github.com/samber/lo"

	"terraform-provider-shared/internal/certs"
	"terraform-provider-shared/internal/dns"
	"terraform-provider-shared/internal/publicdns"
	"terraform-provider-shared/internal/text"
	"terraform-provider-shared/internal/wait"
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

const replace = "Request a new certificate, for example with terraform apply -replace on the aws_acm_certificate."

var remedies = map[string]string{
	"CAA_ERROR": `A CAA record forbids Amazon to issue for one of its names: add 0 issue "amazon.com" to that ` +
		`CAA set, and 0 issuewild "amazon.com" if it has issuewild entries. `,
	"DOMAIN_NOT_ALLOWED":               "ACM does not allow one of its names: ask AWS Support to review the domain. ",
	"ADDITIONAL_VERIFICATION_REQUIRED": "ACM wants more proof for one of its names: open a case with AWS Support. ",
	"INVALID_PUBLIC_DOMAIN":            "One of its names is not a public domain: correct the name. ",
}

// Remedy says what to do about one of ACM's reasons for a failure. It is empty, or ends with a space.
func Remedy(reason string) string { return remedies[reason] }

func needs(wanted dns.Record) string {
	return fmt.Sprintf("%s needs a CNAME at %s to %s", wanted.Name.Parent(), wanted.Name, wanted.Value)
}

func missing(wanted dns.Record, trail Trail) Problem {
	zone := trail.Hops[0].Zone.Info
	if zone.ID == "" {
		return Problem{
			Kind:     RecordMissing,
			Cause:    needs(wanted) + ", and it is missing from public DNS",
			NextStep: "Add that record at the host that serves the name.",
		}
	}
	cause := fmt.Sprintf("%s, and it is missing from zone %s", needs(wanted), zone)
	if trail.Stranded != nil {
		cause += fmt.Sprintf("; zone %s has it, but does not serve the name", trail.Stranded.Zone)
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

func stranded(wanted dns.Record, where Stranded) Problem {
	return Problem{
		Kind:     NotDelegated,
		Cause:    fmt.Sprintf("%s is in zone %s, which does not serve it: %v", wanted.Name, where.Zone, where.Why),
		NextStep: fmt.Sprintf("Correct the delegation, or add a CNAME to %s where the name is served.", wanted.Value),
	}
}

func hidden(problem publicdns.Problem) Problem {
	return Problem{Kind: NotDelegated, Cause: problem.Error(), NextStep: problem.Remedy()}
}

func forbidden(domain dns.Name, set dns.Set) Problem {
	problem := publicdns.Forbidden{Domain: domain, Set: set}
	return Problem{Kind: CAAForbids, Name: set.Name, Cause: problem.Error(), NextStep: problem.Remedy()}
}

// TwinsRemedy says what to do about zones of one name that cannot be told apart.
const TwinsRemedy = "Give a --resolver that sees public DNS, or delete the zone that the registrar does not name."

func noUsableZone(wanted dns.Record, err error) Problem {
	next := fmt.Sprintf("Check by hand that it leads to %s, or let a resolver check, or reach its zone with "+
		"--dns-role, --cloudflare or --rfc2136. Use --zone to leave it out.", wanted.Value)
	if isAmbiguous(err) {
		next = TwinsRemedy
	}
	return Problem{Kind: NoUsableZone, Err: err, Cause: err.Error(), NextStep: next}
}

func unseen(what string, err error) Problem {
	return Problem{
		Kind: NotChecked, Err: err,
		Cause:    fmt.Sprintf("%s could not be checked: %s", what, wait.Plain(err)),
		NextStep: "Remove that cause, and check again.",
	}
}

// UnclearError says that ACM has not said how a certificate is validated, or with which records.
type UnclearError struct{ ARN certs.ARN }

func (e *UnclearError) Error() string {
	return fmt.Sprintf("ACM has not said how %s is validated, or with which records", e.ARN)
}

func notKnown(err error, next string) Problem {
	return Problem{Kind: NotChecked, Err: err, Cause: err.Error(), NextStep: next}
}

func renewalFailed(c certs.Certificate) Problem {
	return Problem{
		Kind:     RenewalFailed,
		Cause:    fmt.Sprintf("ACM reports its renewal as FAILED (reason: %s)", cmp.Or(c.Reason, "none given")),
		NextStep: Remedy(c.Reason) + "Replace the certificate before it expires.",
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
		problem.NextStep = "Approve the email that ACM sent, or move the certificate to DNS validation."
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
		NextStep: "ACM renews it only once it is in use. Delete it if nothing will use it.",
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
	problem := Problem{Kind: NotByDNS, NextStep: "Make sure that it is renewed some other way before it expires."}
	switch c.Method {
	case certs.Imported:
		problem.Cause, problem.NextStep = "it was imported", "Import a new one before it expires."
	case certs.Private:
		problem.Cause = "a private authority issued it"
	case certs.ByACME:
		problem.Cause = "an ACME client renews it"
	default:
		problem.Cause = fmt.Sprintf("it is validated by %s, not by DNS", c.Method)
	}
	return problem
}
