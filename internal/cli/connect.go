package cli

import (
	"context"

	"terraform-provider-shared/internal/awsauth"
	"terraform-provider-shared/internal/certs"
	"terraform-provider-shared/internal/claims"
	"terraform-provider-shared/internal/zones"
)

type awsFlags struct {
	Profile            profile         `placeholder:"NAME" help:"An AWS profile. The default is the AWS SDK's chain."`
	Region             claims.Region   `placeholder:"REGION" help:"Picks the partition and the STS endpoint."`
	Role               awsauth.RoleARN `placeholder:"ARN" help:"A role to assume, in the certificates' account."`
	DNSRole            []dnsRole       `name:"dns-role" sep:"none" placeholder:"[DOMAINS=]ARN" help:"A role for Route 53, for every name or for some comma-separated domains. Repeatable."`
	CertificateRegions []claims.Region `placeholder:"REGION" help:"The regions that hold certificates. The default is every enabled region."`
}

func (f awsFlags) connect(ctx context.Context, log func(context.Context, string)) (*claims.Engine, error) {
	settings := awsauth.Settings{Profile: string(f.Profile), Region: string(f.Region)}
	if f.Role != "" {
		settings.Roles = []awsauth.Role{role(f.Role)}
	}
	config, err := awsauth.Load(ctx, settings)
	if err != nil {
		return nil, err
	}
	var routes []claims.Route
	for _, dns := range f.DNSRole {
		routes = append(routes, claims.Route{Domains: dns.domains, DNS: zones.New(awsauth.Assume(config, role(dns.arn)))})
	}
	return claims.New(claims.Options{
		Routes:       append(routes, claims.Route{DNS: zones.New(config)}),
		Certificates: certs.New(config),
		Guard:        claims.Guard{Enabled: true, Strict: true, Regions: f.CertificateRegions, Home: claims.Region(config.Region)},
		Log:          log,
	}), nil
}

func role(arn awsauth.RoleARN) awsauth.Role {
	return awsauth.Role{Session: awsauth.Session{RoleARN: arn}}
}
