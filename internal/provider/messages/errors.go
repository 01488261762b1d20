package messages

import (
	"context"
	"errors"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"

	"terraform-provider-shared/internal/aws/calls"
	"terraform-provider-shared/internal/certs"
	"terraform-provider-shared/internal/claims"
	"terraform-provider-shared/internal/dns"
	"terraform-provider-shared/internal/zones"
)

// maxFailuresShown keeps one cause from filling the screen once per record.
const maxFailuresShown = 5

// Operation is a key of the timeouts block.
type Operation string

// The operations.
const (
	Creating Operation = "create"
	Reading  Operation = "read"
	Updating Operation = "update"
	Deleting Operation = "delete"
)

// ErrorPaths names the attributes that give a resource's records their names and values.
type ErrorPaths struct{ Name, Value string }

// Explain gives each failure in an error its title, its attribute and its next step.
func (p ErrorPaths) Explain(err error, op Operation) (diags diag.Diagnostics) {
	failures := claims.Each(err)
	for _, failure := range failures[:min(len(failures), maxFailuresShown)] {
		diags.Append(p.diagnostic(explain(failure, op)))
	}
	if hidden := len(failures) - maxFailuresShown; hidden > 0 {
		diags.AddError("More records failed",
			fmt.Sprintf("%d more records failed. Mend the errors shown, and run again.", hidden))
	}
	return diags
}

func (p ErrorPaths) diagnostic(one problem) diag.Diagnostic {
	attributes := map[subject]string{
		aboutName: p.Name, aboutValue: p.Value, aboutZone: "zone_id", aboutCertificate: "certificate_arn",
	}
	return diag.NewAttributeErrorDiagnostic(path.Root(attributes[one.about]), one.title,
		Paragraphs(one.detail, one.advice))
}

// Advice is the next step for an error of a read.
func Advice(err error) string { return explain(err, Reading).advice }

// subject is the argument at which an error is shown.
type subject int

const (
	aboutName subject = iota
	aboutValue
	aboutZone
	aboutCertificate
)

// problem is an error in words.
type problem struct {
	about                 subject
	title, detail, advice string
}

func explain(err error, op Operation) problem {
	p := problem{detail: detail(err)}
	recordTitle, record := recordAdvice(err)
	switch {
	case errors.Is(err, dns.ErrCredentials):
		p.title, p.advice = "Credentials cannot be used", CredentialsAdvice(err)
	case recordTitle != "":
		p.about, p.title, p.advice = aboutValue, recordTitle, record
	case errors.Is(err, claims.ErrOutside) && !errors.Is(err, claims.ErrDomain):
		p.title, p.advice = "Name outside the zone", "Correct the name or zone_id."
	case errors.Is(err, zones.ErrUnusable), errors.Is(err, dns.ErrNoZone), errors.Is(err, claims.ErrDomain):
		p.about, p.title, p.advice = aboutZone, "No usable "+dns.HostOf(err).ZoneNoun(), zoneAdvice(err)
	case errors.Is(err, certs.ErrFailed), errors.Is(err, certs.ErrNotByDNS),
		errors.Is(err, certs.ErrOtherAccount), errors.Is(err, claims.ErrStillPending):
		p.about, p.title, p.advice = aboutCertificate, "Cannot validate the certificate", certificateAdvice(err)
	case errors.Is(err, dns.ErrDenied):
		p.title, p.advice = "Access denied", deniedAdvice(err)
	case errors.Is(err, dns.ErrFull):
		p.title = "Zone full"
	case errors.Is(err, dns.ErrRefused):
		p.title, p.advice = "The DNS host refused the change", "Remove the cause that is given above, and run again."
		if failed, atPlace := errors.AsType[*claims.PlaceError](err); atPlace {
			p.advice = Paragraphs(p.advice, liftAdvice(failed.Place))
		}
	case errors.Is(err, context.DeadlineExceeded) && op == Reading:
		p.title, p.advice = "Timed out", "Run again. A resource's refresh takes its limit from the state, "+
			"so to raise timeouts.read, apply once with -refresh=false."
	case errors.Is(err, context.DeadlineExceeded):
		p.title = "Timed out"
		p.advice = fmt.Sprintf("Run again to go on. To wait longer, raise %s in the timeouts block.", op)
	case errors.Is(err, context.Canceled):
		p.title, p.advice = "Interrupted", "Run again to go on, or destroy to release the claims."
	default:
		p.title, p.advice = "Request failed", "It is safe to run again. "+
			"If it keeps failing, check the network, any proxy, and any endpoint or server that is set."
	}
	return p
}

// CredentialsAdvice names the settings behind AWS's credentials, if the error is about those.
func CredentialsAdvice(err error) string {
	if missing, ok := errors.AsType[*calls.CredentialsError](err); !ok {
		return ""
	} else if missing.Role != "" {
		return "The role is that of an assume_role, assume_role_with_web_identity or dns_role block, " +
			"or of SHARED_DNS_ROLE_ARN."
	}
	return `The provider cannot see a provider "aws" block, ` +
		"so set profile, or access_key and secret_key, or the AWS SDK's usual variables."
}
