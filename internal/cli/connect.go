package cli

import (
	"slices"
	"time"

	"github.com/samber/lo"

	"terraform-provider-shared/internal/aws/auth"
	"terraform-provider-shared/internal/certs"
	"terraform-provider-shared/internal/fleet"
	"terraform-provider-shared/internal/publicdns"
	"terraform-provider-shared/internal/setup"
	"terraform-provider-shared/internal/zones"
)

// The tags of a field cannot be wrapped, so each field stands alone and is not aligned with others.

type scopeFlags struct {
	Zone []zones.Selector `sep:"none" placeholder:"ID|NAME" help:"A zone to cover. Repeatable. By default, all."`

	Name []subject `sep:"none" placeholder:"NAME" help:"A record or its domain, or for repair an ARN. Repeatable."`
}

func (f scopeFlags) scope() fleet.Scope {
	scope := fleet.Scope{Zones: f.Zone}
	for _, given := range f.Name {
		if given.name != "" {
			scope.Names = append(scope.Names, given.name)
		} else {
			scope.Certificates = append(scope.Certificates, given.arn)
		}
	}
	return scope
}

type connectFlags struct {
	Profile profile `placeholder:"NAME" help:"An AWS profile. The default is the AWS SDK's chain."`

	Region certs.Region `placeholder:"REGION" help:"Picks the partition and the STS endpoint."`

	Role []auth.RoleARN `sep:"none" placeholder:"ARN" help:"A role in a certificates' account. Repeatable."`

	Organization roleName `placeholder:"ROLE_NAME" help:"Cover the whole organization, by this role in each account."`

	SkipAccount []accountID `sep:"none" placeholder:"ID" help:"An account to leave out of --organization. Repeatable."`

	DNSRole []setup.DNSRole `sep:"none" placeholder:"[DOMAINS=]ARN" help:"A role for Route 53 zones. Repeatable."`

	Cloudflare []domains `sep:"none" placeholder:"A,B" help:"Domains at Cloudflare. Set CLOUDFLARE_API_TOKEN."`

	RFC2136 []domains `name:"rfc2136" sep:"none" placeholder:"A,B" help:"Domains at the server of DNS_UPDATE_SERVER."`

	CertificateRegions []regions `sep:"none" placeholder:"A,B" help:"Defaults to SHARED_CERTIFICATE_REGIONS, or all."`

	Resolver publicdns.Address `placeholder:"HOST[:PORT]|off" help:"Defaults to SHARED_RESOLVER, or the system's."`
}

func (f connectFlags) reach() setup.Reach {
	skip := lo.Map(f.SkipAccount, func(id accountID, _ int) string { return string(id) })
	return setup.Reach{Roles: f.Role, Organization: string(f.Organization), Skip: skip}
}

// settings gives what the flags say, with a log that shows progress until it is cleared.
func (p Program) settings(f connectFlags) (setup.Settings, *progress, error) {
	progress := &progress{stderr: p.Stderr, logged: time.Now()}
	roles := lo.Map(f.Role, func(arn auth.RoleARN, _ int) auth.Role { return setup.RoleOf(arn) })
	settings := setup.Settings{
		AWS:      auth.Settings{Profile: string(f.Profile), Region: string(f.Region), Roles: roles, HTTPClient: p.HTTPClient},
		DNSRoles: f.DNSRole,
		Policy:   certs.Policy{Regions: slices.Concat(f.CertificateRegions...)},
		Resolver: f.Resolver,
		Log:      progress.show,
	}
	if served := slices.Concat(f.Cloudflare...); len(served) > 0 {
		settings.Hosts = append(settings.Hosts, setup.Host{Domains: served, Config: setup.Cloudflare{}})
	}
	if served := slices.Concat(f.RFC2136...); len(served) > 0 {
		settings.Hosts = append(settings.Hosts, setup.Host{Domains: served, Config: setup.RFC2136{}})
	}
	err := settings.FillIn()
	if p.Adjust != nil {
		p.Adjust(&settings)
	}
	return settings, progress, err
}
