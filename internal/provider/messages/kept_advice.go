package messages

import (
	"errors"
	"strings"

	"terraform-provider-shared/internal/certs"
	"terraform-provider-shared/internal/claims"
	"terraform-provider-shared/internal/dns"
	"terraform-provider-shared/internal/ledger"
	"terraform-provider-shared/internal/setup"
	"terraform-provider-shared/internal/text"
)

// keptAdvice says how a record that stays can be deleted.
func keptAdvice(place claims.Place, keep ledger.Keep) string {
	// A sweep covers a private zone only if it is named.
	sweep := Command("sweep --zone %s --yes", text.ShellWord(place.Zone))
	switch keep.Reason {
	case ledger.KeptInUse, ledger.KeptIdle:
		return "Once that certificate is gone, this deletes the record:" + sweep
	case ledger.KeptCheckFailed:
		return Paragraphs(incompleteAdvice(keep.Cause), "Afterwards, this deletes the record if nothing needs it:"+sweep)
	case ledger.KeptOtherAccount:
		return "With the credentials of that account, this deletes the record once nothing needs it:" + sweep
	case ledger.KeptAccountUnknown:
		return "Once the record has no claim, and you know that no other account and no service such as App Runner " +
			"or Amplify needs it, delete it with:" +
			Command("sweep --name %s --zone %s --yes", text.ShellWord(place.VouchingName()), text.ShellWord(place.Zone))
	case ledger.KeptOldZone:
		return "It goes with that zone. To take it out of DNS before the switch, delete it there by hand."
	case ledger.KeptProtected:
		if keep.Cause != nil && !strings.Contains(keep.Cause.Error(), program) { // Its comment is someone else's.
			return Sentence(keep.Cause) + " Once its maker lifts that, this deletes the record:" + sweep
		}
		return "If the protect command made that protection, the zone's admin can lift it and delete the record:" + sweep
	case ledger.KeptRefused:
		return Sentence(keep.Cause) + " Once the host allows it, this deletes the record:" + sweep
	}
	return "Delete it by hand if nothing needs it."
}

func incompleteAdvice(cause error) string {
	switch check, ok := errors.AsType[*certs.IncompleteError](cause); {
	case ok && len(check.Answered) == 0:
		return Sentence(cause) + " Allow the check, or set keep_if_in_use = false to do without it."
	case ok && check.Unanswered:
		return Sentence(cause) + " These regions did answer. If they hold all of your certificates, " +
			"add this line to the provider block, or set " + setup.RegionsVariable + ":" +
			indented(`certificate_regions = ["`+strings.ReplaceAll(text.Join(check.Answered), ", ", `", "`)+`"]`)
	case ok && errors.Is(check.Failures[0], dns.ErrDenied):
		return Sentence(cause) + " " + deniedAdvice(cause)
	}
	return Sentence(cause)
}
