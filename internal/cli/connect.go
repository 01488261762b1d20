package cli

import (
	"cmp"
	"slices"

	"terraform-provider-shared/internal/aws/auth"
	"terraform-provider-shared/internal/certs"
	"terraform-provider-shared/internal/dns"
	"terraform-provider-shared/internal/publicdns"
	"terraform-provider-shared/internal/setup"
	"terraform-provider-shared/internal/zones"
)

type scopeFlags struct {
	Zone []zones.Selector `sep:"none" placeholder:"ID|NAME" help:"A zone to cover. Repeatable. The default is every public zone."`
	Name []dns.Name       `sep:"none" placeholder:"NAME" help:"A record to cover, by its name or the domain it validates. Repeatable."`
}

type connectFlags struct {
	Profile profile      `placeholder:"NAME" help:"An AWS profile. The default is the AWS SDK's chain."`
	Region  certs.Region `placeholder:"REGION" help:"Picks the partition and the STS endpoint."`
	Role    auth.RoleARN `placeholder:"ARN" help:"A role to assume, in the certificates' account."`

	DNSRole []setup.DNSRole `sep:"none" placeholder:"[DOMAINS=]ARN" help:"A role for Route 53, for all names or some domains. Repeatable."`

	Cloudflare []domains `sep:"none" placeholder:"A,B" help:"Domains at Cloudflare. The token is CLOUDFLARE_API_TOKEN."`
	RFC2136    []domains `name:"rfc2136" sep:"none" placeholder:"A,B" help:"Domains at the RFC 2136 server of the DNS_UPDATE_ variables."`

	CertificateRegions []regions `sep:"none" placeholder:"A,B" help:"Where certificates are. Defaults to SHARED_CERTIFICATE_REGIONS, or all."`

	Resolver publicdns.Address `placeholder:"HOST[:PORT]|off" help:"The resolver for audit. Defaults to SHARED_RESOLVER, or the system's."`
}

func (f connectFlags) settings() (setup.Settings, error) {
	settings := setup.Settings{
		AWS: auth.Settings{Profile: string(f.Profile), Region: string(f.Region)}, DNSRoles: f.DNSRole,
	}
	if len(f.Cloudflare) > 0 {
		settings.Hosts = append(settings.Hosts, setup.Host{Domains: slices.Concat(f.Cloudflare...), Config: setup.Cloudflare{}})
	}
	if len(f.RFC2136) > 0 {
		settings.Hosts = append(settings.Hosts, setup.Host{Domains: slices.Concat(f.RFC2136...), Config: setup.RFC2136{}})
	}
	if f.Role != "" {
		settings.AWS.Roles = []auth.Role{role(f.Role)}
	}
	var errs [2]error
	given := slices.Concat(f.CertificateRegions...)
	settings.Policy.Regions, errs[0] = setup.FromEnvironment(setup.RegionsVariable, len(given) > 0, given, parseRegions)
	settings.Resolver, errs[1] = setup.FromEnvironment(setup.ResolverVariable, f.Resolver != "", f.Resolver, publicdns.ParseAddress)
	return settings, cmp.Or(errs[:]...)
}

func role(arn auth.RoleARN) auth.Role { return auth.Role{Session: auth.Session{RoleARN: arn}} }
