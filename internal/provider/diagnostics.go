package provider

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"

	"terraform-provider-shared/internal/claims"
	"terraform-provider-shared/internal/ledger"
)

// maxFailuresShown keeps one cause from filling the screen once per record.
const maxFailuresShown = 5

const (
	changeRights = "The credentials need route53:ChangeResourceRecordSets with the actions CREATE and DELETE, " +
		"for the CNAME and also for its sidecar: a TXT record whose name starts with \"_claims.\". The permissions guide has policies to copy."
	otherRights = "Allow that action. The permissions guide has policies to copy."
)

// blame names the attributes that give a resource's records their names and values.
type blame struct{ name, value string }

func (b blame) explain(err error) (diags diag.Diagnostics) {
	if err == nil {
		return nil
	}
	failures := []error{err}
	if joined, several := err.(interface{ Unwrap() []error }); several {
		failures = joined.Unwrap()
	}
	for _, failure := range failures[:min(len(failures), maxFailuresShown)] {
		attribute, title, advice := b.classify(failure)
		diags.AddAttributeError(path.Root(attribute), title, strings.TrimSpace(sentence(failure.Error())+"\n\n"+advice))
	}
	if hidden := len(failures) - maxFailuresShown; hidden > 0 {
		diags.AddError("More records failed", fmt.Sprintf("%d more records failed. Mend the errors shown, and apply again.", hidden))
	}
	return diags
}

func (b blame) classify(err error) (attribute, title, advice string) {
	switch {
	case is[*claims.OutsideZoneError](err):
		return b.name, "Name outside the zone", fmt.Sprintf("Correct %s or zone_id.", b.name)
	case is[*claims.ZoneError](err), errors.Is(err, claims.ErrNoZone):
		return "zone_id", "No usable hosted zone", ""
	case is[*claims.CertificateError](err):
		return "certificate_arn", "Cannot validate the certificate", ""
	case is[*ledger.ConflictError](err):
		return b.value, "Record has another value", ""
	case is[*ledger.RetargetError](err):
		return b.value, "Cannot change the record's value", ""
	case is[*ledger.FullError](err):
		return b.name, "Sidecar full", ""
	case is[*ledger.SidecarError](err):
		return b.name, "Sidecar unreadable", ""
	case errors.Is(err, claims.ErrDenied) && errors.Is(err, claims.ErrRefused):
		return b.name, "Access denied", changeRights
	case errors.Is(err, claims.ErrDenied):
		return b.name, "Access denied", otherRights
	case errors.Is(err, claims.ErrRefused):
		return b.name, "Route 53 refused the change", "Remove the cause that AWS gives above, and run again."
	case errors.Is(err, context.DeadlineExceeded):
		return b.name, "Timed out", "Run again to go on. The timeouts block sets how long to wait."
	case errors.Is(err, context.Canceled):
		return b.name, "Interrupted", "Run again to go on, or destroy to release the claims."
	}
	return b.name, "Request to AWS failed", "It is safe to run again."
}

func is[E error](err error) bool {
	_, found := errors.AsType[E](err)
	return found
}

func warnings(notices []claims.Notice) (diags diag.Diagnostics) {
	for _, notice := range notices {
		diags.AddWarning(notice.Title, sentence(notice.Detail))
	}
	return diags
}

func (c client) requireOnline() (diags diag.Diagnostics) {
	if c.offline() {
		diags.AddError("Provider settings not known yet",
			"This needs AWS, but some of the provider's settings are not known until apply. Apply what they depend on first, "+
				"or give a data source a depends_on for it.")
	}
	return diags
}

// plainWord does not match a name or an ARN, which must keep its spelling.
var plainWord = regexp.MustCompile(`^[a-z]+ `)

func sentence(text string) string {
	if plainWord.MatchString(text) {
		text = strings.ToUpper(text[:1]) + text[1:]
	}
	return strings.TrimSuffix(text, ".") + "."
}
