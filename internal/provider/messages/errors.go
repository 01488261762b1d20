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
		diags.Append(p.explain(failure, op).diagnostic())
	}
	if hidden := len(failures) - maxFailuresShown; hidden > 0 {
		diags.AddError("More records failed",
			fmt.Sprintf("%d more records failed. Mend the errors shown, and run again.", hidden))
	}
	return diags
}

func (one problem) diagnostic() diag.Diagnostic {
	return diag.NewAttributeErrorDiagnostic(path.Root(one.attribute), one.title, Paragraphs(one.detail, one.advice))
}

// Advice is the next step for an error of a read.
func Advice(err error) string { return ErrorPaths{}.explain(err, Reading).advice }

// problem is an error in words.
type problem struct {
	attribute, title, detail, advice string
}

func (p ErrorPaths) explain(err error, op Operation) problem {
	one := problem{attribute: p.Name, detail: detail(err)}
	recordTitle, record := recordAdvice(err)
	switch {
	case errors.Is(err, dns.ErrCredentials):
		one.title, one.advice = "Credentials cannot be used", CredentialsAdvice(err)
	case recordTitle != "":
		one.attribute, one.title, one.advice = p.Value, recordTitle, record
	case errors.Is(err, claims.ErrOutside) && !errors.Is(err, claims.ErrDomain):
		one.title, one.advice = "Name outside the zone", "Correct the name or zone_id."
	case errors.Is(err, zones.ErrUnusable), errors.Is(err, dns.ErrNoZone), errors.Is(err, claims.ErrDomain):
		one.attribute, one.title, one.advice = "zone_id", "No usable "+dns.HostOf(err).ZoneNoun(), zoneAdvice(err)
	case errors.Is(err, certs.ErrFailed), errors.Is(err, certs.ErrNotByDNS),
		errors.Is(err, certs.ErrOtherAccount), errors.Is(err, claims.ErrStillPending):
		one.attribute, one.title, one.advice = "certificate_arn", "Cannot validate the certificate", certificateAdvice(err)
	case errors.Is(err, dns.ErrDenied):
		one.title, one.advice = "Access denied", deniedAdvice(err)
	case errors.Is(err, errors.ErrUnsupported):
		one.title, one.advice = "Zones cannot be listed", "Give zone_id, or domains in the rfc2136 block."
	case errors.Is(err, dns.ErrFull):
		one.title = "Zone full"
	case errors.Is(err, dns.ErrRefused):
		one.title, one.advice = "The DNS host refused the change", "Remove the cause that is given above, and run again."
		if failed, atPlace := errors.AsType[*claims.PlaceError](err); atPlace {
			one.advice = Paragraphs(one.advice, liftAdvice(failed.Place))
		}
	case errors.Is(err, context.DeadlineExceeded) && op == Reading:
		one.title, one.advice = "Timed out", "Run again. A resource's refresh takes its limit from the state, "+
			"so to raise timeouts.read, apply once with -refresh=false."
	case errors.Is(err, context.DeadlineExceeded):
		one.title = "Timed out"
		one.advice = fmt.Sprintf("Run again to go on. To wait longer, raise %s in the timeouts block.", op)
	case errors.Is(err, context.Canceled):
		one.title, one.advice = "Interrupted", "Run again to go on, or destroy to release the claims."
	default:
		one.title, one.advice = "Request failed", "It is safe to run again. "+
			"If it keeps failing, check the network, any proxy, and any endpoint or server that is set."
	}
	return one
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
