package messages

import (
	"errors"
	"fmt"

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
	const sweepLater = "The sweep command deletes it once nothing needs it."
	switch keep.Reason {
	case ledger.KeptInUse, ledger.KeptIdle:
		return sweepLater
	case ledger.KeptCheckFailed:
		return Paragraphs(incompleteAdvice(keep.Cause), sweepLater)
	case ledger.KeptOtherAccount:
		return "The sweep command, run with the credentials of that account, deletes it once nothing needs it. " +
			"To have a destroy check by itself, give the provider that account and use dns_role for DNS."
	case ledger.KeptAccountUnknown:
		return unknownAccountAdvice(place)
	case ledger.KeptOldZone:
		return "It goes with that zone. To take it out of DNS before the switch, delete it there by hand."
	case ledger.KeptProtected:
		return "If the protect command made that protection, the sweep command later lifts it and deletes the record."
	case ledger.KeptRefused:
		return Paragraphs(Sentence(refusal)+" The sweep command deletes it once the host allows that.", liftAdvice(place))
	}
	return "Delete it by hand if nothing needs it."
}

func unknownAccountAdvice(place claims.Place) string {
	advice := "To let claims alone decide, apply keep_if_in_use = false on the resource before it is destroyed."
	if place.Type == dns.CNAME {
		advice = "If the certificate is in another account, give the provider that account, set certificate_arn, " +
			"and reach DNS with dns_role. If it belongs to a service such as App Runner or Amplify, " +
			"apply keep_if_in_use = false on the resource before it is destroyed, so that claims alone decide."
	}
	return advice + " Once the record has no claim and you know that nothing needs it, delete it with:" +
		indented(fmt.Sprintf("%s sweep --name %s --yes", program, text.ShellWord(place.Name)))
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
