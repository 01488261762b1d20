package messages

import (
	"errors"
	"fmt"
	"strings"

	"github.com/samber/lo"

	"terraform-provider-shared/internal/certs"
	"terraform-provider-shared/internal/claims"
	"terraform-provider-shared/internal/dns"
	"terraform-provider-shared/internal/ledger"
	"terraform-provider-shared/internal/setup"
	"terraform-provider-shared/internal/text"
)

// keptAdvice says how a record that stays can be deleted. The refusal is the host's, if there was one.
func keptAdvice(place claims.Place, keep ledger.Keep, refusal error) string {
	// A sweep covers a private zone only if it is named.
	sweep := indented(fmt.Sprintf("%s sweep --zone %s --yes", program, text.ShellWord(place.Zone)))
	switch keep.Reason {
	case ledger.KeptInUse, ledger.KeptIdle:
		return "Once that certificate is gone, this deletes the record:" + sweep
	case ledger.KeptCheckFailed:
		return Paragraphs(incompleteAdvice(keep.Cause), "Afterwards, this deletes the record if nothing needs it:"+sweep)
	case ledger.KeptOtherAccount:
		return "With the credentials of that account, this deletes the record once nothing needs it:" + sweep
	case ledger.KeptAccountUnknown:
		return unknownAccountAdvice(place)
	case ledger.KeptOldZone:
		return "It goes with that zone. To take it out of DNS before the switch, delete it there by hand."
	case ledger.KeptProtected:
		if refusal != nil && !strings.Contains(refusal.Error(), program) { // Its comment is someone else's.
			return Sentence(refusal) + " Once its maker lifts that, this deletes the record:" + sweep
		}
		return "If the protect command made that protection, the zone's admin can lift it and delete the record:" + sweep
	case ledger.KeptRefused:
		return Sentence(refusal) + " Once the host allows it, this deletes the record:" + sweep
	}
	return "Delete it by hand if nothing needs it."
}

func unknownAccountAdvice(place claims.Place) string {
	return "Once the record has no claim, and you know that no other account and no service such as App Runner " +
		"or Amplify needs it, delete it with:" + indented(fmt.Sprintf("%s sweep --name %s --zone %s --yes",
		program, text.ShellWord(place.VouchingName()), text.ShellWord(place.Zone)))
}

func incompleteAdvice(cause error) string {
	switch check, ok := errors.AsType[*certs.IncompleteError](cause); {
	case !ok:
		return Sentence(cause)
	case len(check.Answered) == 0:
		return Sentence(cause) + " Allow the check, or set keep_if_in_use = false to do without it."
	case !check.Unanswered && errors.Is(check.Failures[0], dns.ErrDenied):
		return Sentence(cause) + " " + deniedAdvice(cause)
	case !check.Unanswered:
		return Sentence(cause)
	default:
		return Sentence(cause) + " " + regionsAdvice(check.Answered)
	}
}

func regionsAdvice(answered []certs.Region) string {
	quoted := lo.Map(answered, func(region certs.Region, _ int) string { return fmt.Sprintf("%q", region) })
	return fmt.Sprintf("These regions did answer. If they hold all of your certificates, "+
		"add this line to the provider block, or set %s:", setup.RegionsVariable) +
		indented(fmt.Sprintf("certificate_regions = [%s]", text.Join(quoted)))
}
