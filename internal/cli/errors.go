package cli

import (
	"errors"
	"fmt"
	"strings"

	"github.com/aws/smithy-go"

	"terraform-provider-shared/internal/aws/calls"
	"terraform-provider-shared/internal/certs"
	"terraform-provider-shared/internal/dns"
	"terraform-provider-shared/internal/fleet"
	"terraform-provider-shared/internal/publicdns"
	"terraform-provider-shared/internal/renewal"
	"terraform-provider-shared/internal/setup"
	"terraform-provider-shared/internal/wait"
	"terraform-provider-shared/internal/zones"
)

const programName = "terraform-provider-shared"

// explain adds the next step to an error, in terms of flags.
func explain(err error) string {
	message := strings.TrimSuffix(wait.Plain(err), ".")
	if advice := advice(err); advice != "" {
		return message + ". " + advice
	}
	return message
}

func advice(err error) string {
	if missing, ok := errors.AsType[*calls.CredentialsError](err); ok && missing.Role == "" {
		return "Give --profile, or set the AWS SDK's usual variables."
	}
	check, incomplete := errors.AsType[*certs.IncompleteError](err)
	if incomplete && check.Unanswered && len(check.Answered) > 0 {
		return fmt.Sprintf("If the regions that did answer hold all of your certificates, set %s or give "+
			"--certificate-regions %s", setup.RegionsVariable, commaList(check.Answered))
	}
	_, fromAWS := errors.AsType[smithy.APIError](err)
	const allow = "Allow that, as the permissions guide shows."
	switch {
	case errors.Is(err, setup.ErrOrganization):
		return "Run it from the management account or a delegated administrator, with organizations:ListAccounts."
	case errors.Is(err, fleet.ErrUntied):
		return "Give --role for each account that has the certificates, and reach these zones with --dns-role. " +
			"App Runner and Amplify have such records too. To list those that nothing here needs, run audit --unused."
	case errors.Is(err, publicdns.ErrNoAnswer):
		return "Check the domain's delegation and DNSSEC. If the resolver is at fault, give another with --resolver, " +
			"or skip its checks with --resolver off."
	case errors.Is(err, zones.ErrElsewhere):
		return renewal.ElsewhereRemedy
	case errors.Is(err, renewal.ErrUnclear):
		return "Run the command again in a minute."
	case errors.Is(err, zones.ErrAmbiguous):
		return renewal.TwinsRemedy
	case errors.Is(err, zones.ErrNotFound) && dns.HostOf(err) != dns.Route53:
		return "Check the spelling, that this host has the zone, and that its token or key may read it."
	case errors.Is(err, fleet.ErrUnplaced):
		return "Reach its zone with --dns-role, --cloudflare or --rfc2136, or leave it out with --zone."
	case errors.Is(err, zones.ErrNotFound), errors.Is(err, zones.ErrNoHost), errors.Is(err, dns.ErrNoZone) && fromAWS:
		return "Check the spelling, or reach its zone with --dns-role, --cloudflare or --rfc2136."
	case errors.Is(err, dns.ErrNoZone):
		return "Check the spelling, and that its DNS host still has the zone."
	case errors.Is(err, errors.ErrUnsupported):
		return "Name the zones with --zone."
	case incomplete && errors.Is(check.Failures[0], dns.ErrDenied),
		errors.Is(err, fleet.ErrACM) && errors.Is(err, dns.ErrDenied):
		return allow
	case errors.Is(err, dns.ErrDenied) && fromAWS:
		return allow + " Reach another account's zone with --dns-role, or choose others with --zone."
	case errors.Is(err, dns.ErrDenied) && !errors.Is(err, dns.ErrCredentials):
		return "Give that right to the host's token or key, as the guide to DNS hosts shows."
	}
	return ""
}
