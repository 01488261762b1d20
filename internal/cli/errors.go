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

var errInterrupted = errors.New("it was interrupted; nothing is lost, and it is safe to run again")

// hostCredentials names the variables behind each host's token or key.
var hostCredentials = map[dns.HostKind]string{
	setup.Cloudflare{}.Kind(): "Check CLOUDFLARE_API_TOKEN. The token needs Zone Read and DNS Write on the zone.",
	setup.RFC2136{}.Kind(): "Check DNS_UPDATE_SERVER, DNS_UPDATE_PORT, DNS_UPDATE_KEYNAME, " +
		"DNS_UPDATE_KEYALGORITHM and DNS_UPDATE_KEYSECRET.",
}

// explain adds the next step to an error, in terms of flags.
func explain(err error) string {
	message := strings.TrimSuffix(wait.Plain(err), ".")
	if advice := advice(err); advice != "" {
		return message + ". " + advice
	}
	return message
}

func advice(err error) string {
	if host, ok := errors.AsType[*dns.CredentialsError](err); ok {
		return hostCredentials[host.Kind]
	}
	if missing, ok := errors.AsType[*calls.CredentialsError](err); ok && missing.Role == "" {
		return "Give --profile, or set the AWS SDK's usual variables."
	}
	check, incomplete := errors.AsType[*certs.IncompleteError](err)
	if incomplete && check.Unanswered && len(check.Answered) > 0 {
		return fmt.Sprintf("If the regions that did answer hold all of your certificates, set %s or give "+
			"--certificate-regions %s", setup.RegionsVariable, commaList(check.Answered))
	}
	fromAWS := is[smithy.APIError](err)
	const allow = "Allow that, as the permissions guide shows."
	switch {
	case is[*setup.OrganizationError](err):
		return "Run it from the management account or a delegated administrator, with organizations:ListAccounts."
	case is[*fleet.UntiedError](err):
		return "Give --role for each account that has the certificates, and reach these zones with --dns-role. " +
			"App Runner and Amplify have such records too. To list those that nothing here needs, run audit --unused."
	case is[*publicdns.NoAnswerError](err):
		return "Check the domain's delegation and DNSSEC. If the resolver is at fault, give another with --resolver, " +
			"or skip its checks with --resolver off."
	case is[*zones.ElsewhereError](err):
		return renewal.ElsewhereRemedy
	case is[*renewal.UnclearError](err):
		return "Run the command again in a minute."
	case is[*zones.AmbiguousError](err):
		return renewal.TwinsRemedy
	case is[*zones.NotFoundError](err) && zones.HostOf(err) != dns.Route53:
		return "Check the spelling, that this host has the zone, and that its token or key may read it."
	case is[*fleet.UnplacedError](err):
		return "Reach its zone with --dns-role, --cloudflare or --rfc2136, or leave it out with --zone."
	case is[*zones.NotFoundError](err), is[*zones.NoHostError](err), errors.Is(err, dns.ErrNoZone) && fromAWS:
		return "Check the spelling, or reach its zone with --dns-role, --cloudflare or --rfc2136."
	case errors.Is(err, dns.ErrNoZone):
		return "Check the spelling, and that its DNS host still has the zone."
	case errors.Is(err, errors.ErrUnsupported):
		return "Name the zones with --zone."
	case incomplete && errors.Is(check.Failures[0], dns.ErrDenied),
		is[fleet.ACMError](err) && errors.Is(err, dns.ErrDenied):
		return allow
	case errors.Is(err, dns.ErrDenied) && fromAWS:
		return allow + " Reach another account's zone with --dns-role, or choose others with --zone."
	case errors.Is(err, dns.ErrDenied):
		return "Give that right to the host's token or key, as the guide to DNS hosts shows."
	}
	return ""
}

func is[E error](err error) bool {
	_, found := errors.AsType[E](err)
	return found
}
