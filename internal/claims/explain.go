package claims

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"terraform-provider-shared/internal/ledger"
)

// CertificateError says why a certificate cannot be validated, and what to do.
type CertificateError struct{ message string }

func (e *CertificateError) Error() string { return e.message }

func certificateErrorf(format string, args ...any) error {
	return &CertificateError{fmt.Sprintf(format, args...)}
}

var adviceByReason = map[string]string{
	"CAA_ERROR":                        `A CAA record forbids Amazon to issue for one of its names: add 0 issue "amazon.com" to that CAA set, and 0 issuewild "amazon.com" if it has issuewild entries. `,
	"DOMAIN_NOT_ALLOWED":               "ACM does not allow one of its names: ask AWS Support to review the domain. ",
	"ADDITIONAL_VERIFICATION_REQUIRED": "ACM wants more proof for one of its names: open a case with AWS Support. ",
	"INVALID_PUBLIC_DOMAIN":            "One of its names is not a public domain: correct the name. ",
}

func certificateDead(c Certificate) error {
	const replace = "Request a new certificate, for example with terraform apply -replace on the aws_acm_certificate"
	switch c.Status {
	case Deleted:
		return certificateErrorf("ACM does not have %s: it was deleted, or the ARN is mistyped. Correct the ARN, or request a new certificate", c.ARN)
	case TimedOut:
		return certificateErrorf("%s is %s: its records did not resolve within 72 hours. Check that the zone is delegated. %s", c.ARN, c.Status, replace)
	}
	return certificateErrorf("%s is %s (reason: %s). %s%s", c.ARN, c.Status, cmp.Or(c.Reason, "none given"), adviceByReason[c.Reason], replace)
}

func renewalFailed(c Certificate) error {
	return certificateErrorf("the renewal of %s FAILED (reason: %s). %sReplace the certificate before it expires",
		c.ARN, cmp.Or(c.Reason, "none given"), adviceByReason[c.Reason])
}

func notByDNS(c Certificate) error {
	return certificateErrorf(`%s is not validated by DNS (it is %s), so it has no records to claim. `+
		`Remove this resource, or request a public certificate with validation_method = "DNS"`, c.ARN, c.Method)
}

// stillPending explains a wait that ended early. It asks AWS nothing new: the
// zones were described before the first write.
func (e *Engine) stillPending(ctx context.Context, c Certificate, records map[ledger.Name]Record) error {
	var text strings.Builder
	for _, proof := range c.Proofs {
		if proof.Validated {
			continue
		}
		fmt.Fprintf(&text, "\n\n%s needs %s CNAME %s", proof.Domain, proof.Name, proof.Target)
		record, ours := records[proof.Domain]
		if !ours {
			text.WriteString("\n  It is in exclude_domains: add the record at its DNS host.")
		} else if zone, err := e.zoneOf(record.Place).describe(context.WithoutCancel(ctx), forever); err == nil {
			fmt.Fprintf(&text, "\n  It is in zone %s, which must be delegated to %s.", zone, joined(zone.NameServers))
		}
	}
	return fmt.Errorf("ACM has not validated %s yet (%w). The records stay in place.%s", c.ARN, ctx.Err(), text.String())
}
