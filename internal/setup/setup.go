// Package setup turns settings into an engine. It is the only importer of the DNS hosts.
package setup

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/aws/aws-sdk-go-v2/aws"

	"terraform-provider-shared/internal/aws/acm"
	"terraform-provider-shared/internal/aws/auth"
	"terraform-provider-shared/internal/aws/calls"
	"terraform-provider-shared/internal/certs"
	"terraform-provider-shared/internal/claims"
	"terraform-provider-shared/internal/dns"
	"terraform-provider-shared/internal/hosts/route53"
	"terraform-provider-shared/internal/publicdns"
	"terraform-provider-shared/internal/text"
	"terraform-provider-shared/internal/writer"
	"terraform-provider-shared/internal/zones"
)

// Settings are what the provider's block and the commands' flags have in common.
type Settings struct {
	AWS auth.Settings
	// DNSRoles, if empty, come from [DNSRoleVariable].
	DNSRoles []DNSRole
	Hosts    []Host
	Policy   certs.Policy
	Resolver publicdns.Address
	// ResolverExchange, if set, takes the place of Resolver and of the network.
	ResolverExchange publicdns.Exchange
	// Log, if set, receives progress.
	Log func(ctx context.Context, message string)
}

// DNSRole reaches Route 53 for some domains, or with none for every name.
type DNSRole struct {
	Domains []dns.Name
	// Role may be empty, if Profile or FromBase names other credentials than the provider's.
	Role     auth.Role
	Profile  string
	FromBase bool
}

// config assumes the role from its own source, or else from the first of the others that may.
func (r DNSRole) config(ctx context.Context, settings auth.Settings, others []aws.Config) (aws.Config, error) {
	switch ownSource := r.Profile != "" || r.FromBase; {
	case !ownSource && r.Role.RoleARN == "":
		return aws.Config{}, errors.New("a dns_role names no credentials; set role_arn, profile or from_base_credentials")
	case r.Role.RoleARN == "" && (r.Role.Policy != "" || len(r.Role.PolicyARNs) > 0):
		return aws.Config{}, errors.New("a dns_role has a policy, which limits only a role's session; set role_arn")
	case !ownSource:
		return assumeFromFirst(others, r.Role), nil
	}
	settings.Region = others[0].Region
	source, err := auth.Load(ctx, settings.Base(r.Profile))
	if err != nil || r.Role.RoleARN == "" {
		return source, err
	}
	return auth.Assume(source, r.Role), nil
}

// Connect makes a request only if the settings restrict the AWS account.
func Connect(ctx context.Context, s Settings) (*claims.Engine, error) {
	config, err := auth.Load(ctx, s.AWS)
	if err != nil {
		return nil, err
	}
	paces := paces{}
	routes, err := s.routes(ctx, []aws.Config{config}, paces)
	if err != nil {
		return nil, err
	}
	return s.engine(routes, paces.route53(config, s.AWS.Account()), certs.Accounts{{Catalog: s.catalog(config)}}), nil
}

func (s Settings) catalog(config aws.Config) *certs.Catalog {
	return certs.NewCatalog(acm.New(config), s.Policy)
}

// engine takes the first account for the credentials' own, whose zones are at own.
func (s Settings) engine(routes []zones.Route, own dns.Host, accounts certs.Accounts) *claims.Engine {
	resolver := publicdns.New(s.Resolver)
	if s.ResolverExchange != nil {
		resolver = publicdns.Through(s.ResolverExchange)
	}
	directory := zones.New(resolver.NameServers, append(routes, zones.Route{Host: own})...)
	engine := claims.New(directory, accounts[0].Catalog, resolver, writer.Options{Log: s.Log})
	engine.Accounts = accounts
	return engine
}

// routes gives all but the default one.
func (s Settings) routes(ctx context.Context, sources []aws.Config, paces paces) ([]zones.Route, error) {
	var routes []zones.Route
	for _, given := range s.DNSRoles {
		config, err := given.config(ctx, s.AWS, sources)
		if err != nil {
			return nil, err
		}
		routes = append(routes, zones.Route{Domains: given.Domains,
			Host: paces.route53(config, given.Role.RoleARN.Account())})
	}
	for _, other := range s.Hosts {
		host, err := other.Config.Open()
		if err != nil {
			return nil, err
		}
		routes = append(routes, zones.Route{Domains: other.Domains, Host: host, Kind: other.Config.Kind()})
	}
	if err := checkOverlap(routes); err != nil {
		return nil, err
	}
	// The variable's role comes last, so that a host which is set for every name still serves them.
	arn, err := FromEnvironment(DNSRoleVariable, len(s.DNSRoles) > 0, "", auth.ParseRoleARN)
	if arn != "" {
		routes = append(routes, zones.Route{Host: paces.route53(assumeFromFirst(sources, RoleOf(arn)), arn.Account())})
	}
	return routes, err
}

// RoleOf is a role that is assumed with no options.
func RoleOf(arn auth.RoleARN) auth.Role { return auth.Role{Session: auth.Session{RoleARN: arn}} }

// paces holds Route 53's rate limit for each account, which all of its credentials share.
type paces map[string]*calls.Pace

func (p paces) route53(config aws.Config, account string) dns.Host {
	if p[account] == nil {
		p[account] = route53.NewPace()
	}
	return route53.New(config, p[account])
}

// The variables that both the provider and the commands read.
const (
	RegionsVariable  = "SHARED_CERTIFICATE_REGIONS"
	ResolverVariable = "SHARED_RESOLVER"
	DNSRoleVariable  = "SHARED_DNS_ROLE_ARN"
)

// FillIn takes the regions and the resolver from their variables, unless they are set.
func (s *Settings) FillIn() error {
	regions, regionsErr := FromEnvironment(RegionsVariable, len(s.Policy.Regions) > 0, s.Policy.Regions,
		certs.ParseRegions)
	resolver, resolverErr := FromEnvironment(ResolverVariable, s.Resolver != "", s.Resolver, publicdns.ParseAddress)
	s.Policy.Regions, s.Resolver = regions, resolver
	return cmp.Or(regionsErr, resolverErr)
}

// FromEnvironment gives a setting, or if that is not set what a variable says.
func FromEnvironment[T any](variable string, set bool, setting T, parse func(string) (T, error)) (T, error) {
	typed := text.Trim(os.Getenv(variable))
	if set || typed == "" {
		return setting, nil
	}
	parsed, err := parse(typed)
	if err != nil {
		return parsed, fmt.Errorf("in %s, %w", variable, err)
	}
	return parsed, nil
}
