package setup

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/samber/lo"
	"github.com/samber/lo/parallel"

	"terraform-provider-shared/internal/aws/auth"
	"terraform-provider-shared/internal/certs"
	"terraform-provider-shared/internal/claims"
	"terraform-provider-shared/internal/dns"
	"terraform-provider-shared/internal/zones"
)

// Reach says which accounts a command covers. With nothing set, it is that of the credentials.
type Reach struct {
	Roles []auth.RoleARN
	// Organization is the name of a role in each of its accounts, but for those to Skip.
	Organization string
	Skip         []string
}

// ErrOrganization says that the accounts of the organization could not be listed.
var ErrOrganization = errors.New("the organization could not be listed")

// roles gives one for each account to cover, and the accounts that are left out.
func (r Reach) roles(ctx context.Context, base aws.Config) (roles []auth.RoleARN, skipped certs.Accounts, err error) {
	var inactive []auth.RoleARN
	if r.Organization != "" {
		if roles, inactive, err = auth.OrganizationRoles(ctx, base, r.Organization); err != nil {
			return nil, nil, dns.Errorf(ErrOrganization, "listing the accounts of the organization: %w", err)
		}
	}
	members := lo.Map(slices.Concat(roles, inactive), func(role auth.RoleARN, _ int) string { return role.Account() })
	if strangers := lo.Without(r.Skip, members...); len(strangers) > 0 {
		return nil, nil, fmt.Errorf("account %s is not in the organization; correct --skip-account", strangers[0])
	}
	roles, left := lo.FilterReject(lo.UniqBy(slices.Concat(r.Roles, roles), auth.RoleARN.Account),
		func(role auth.RoleARN, _ int) bool { return !slices.Contains(r.Skip, role.Account()) })
	if len(roles) == 0 && len(left) > 0 {
		return nil, nil, errors.New("every account is skipped; leave out a --skip-account")
	}
	for _, role := range append(left, inactive...) {
		skipped = append(skipped, certs.Account{ID: role.Account()})
	}
	return roles, skipped, nil
}

// Accounts serves one run of a command.
type Accounts struct {
	// Engine has every account's own zones in one directory, so each zone is read once and has one writer.
	Engine *claims.Engine
	own    *runHosts
}

// ConnectAccounts makes no request, except to list an organization.
func ConnectAccounts(ctx context.Context, s Settings, reach Reach) (*Accounts, error) {
	base, err := auth.Load(ctx, s.AWS)
	if err != nil {
		return nil, err
	}
	roles, skipped, err := reach.roles(ctx, base)
	if err != nil {
		return nil, err
	}
	paces, own := paces{}, &runHosts{}
	var accounts certs.Accounts
	add := func(config aws.Config, id string) {
		own.hosts = append(own.hosts, paces.route53(config, id))
		accounts = append(accounts, certs.Account{ID: id, Catalog: s.catalog(config)})
	}
	// In an organization no team's account is to hold the right to a DNS role.
	var sources []aws.Config
	for _, role := range roles {
		config := auth.Assume(base, RoleOf(role))
		if add(config, role.Account()); reach.Organization == "" {
			sources = append(sources, config)
		}
	}
	if len(roles) == 0 {
		add(base, s.AWS.Account())
	}
	routes, err := s.routes(ctx, append(sources, base), paces)
	if err != nil {
		return nil, err
	}
	for i, route := range routes {
		routes[i].Host = &runHosts{Host: route.Host, hosts: []dns.Host{route.Host}}
	}
	own.Host = own.hosts[0]
	own.optional = slices.ContainsFunc(routes, func(route zones.Route) bool { return route.Kind == "" })
	engine := s.engine(routes, own, slices.Concat(accounts, skipped))
	engine.Resolver.KeepAnswers()
	return &Accounts{Engine: engine, own: own}, nil
}

// HasDNSRole reports whether Route 53 is reached apart from the certificates.
func (a *Accounts) HasDNSRole() bool { return a.own.optional }

// SkippedOwnZones reports whether an account beside a DNS role was taken to have no zones, since it may not list them.
func (a *Accounts) SkippedOwnZones() bool { return a.own.denied }

// Unlisted says why a zone of one account may have a twin or a child in another, which could not be listed.
func (a *Accounts) Unlisted(zone dns.ZoneID) error {
	if _, listed := a.own.hostOf.Load(zone); !listed || a.own.failure == nil {
		return nil
	}
	return zones.Unlisted(a.own.failure)
}

// assumeFromFirst keeps one account that fails from hiding the central zones from the others.
func assumeFromFirst(sources []aws.Config, role auth.Role) aws.Config {
	assumed := lo.Map(sources, func(source aws.Config, _ int) aws.Config { return auth.Assume(source, role) })
	var working atomic.Int64
	config := assumed[0]
	config.Credentials = aws.CredentialsProviderFunc(func(ctx context.Context) (aws.Credentials, error) {
		var first error
		for i := int(working.Load()); i < len(assumed); i++ {
			credentials, err := assumed[i].Credentials.Retrieve(ctx)
			if err == nil {
				working.Store(int64(i))
				return credentials, nil
			}
			first = cmp.Or(first, err)
		}
		return aws.Credentials{}, first
	})
	return config
}

// runHosts is hosts of one kind, seen as one. Their zones are listed once per run, even if that fails.
type runHosts struct {
	// Host is the first of hosts.
	dns.Host
	hosts []dns.Host
	// optional means that a DNS role stands beside them, so that an account which may not list zones has none.
	optional bool
	// denied means that this was so.
	denied bool

	once     sync.Once
	zones    []dns.ZoneInfo
	byName   map[dns.Name][]dns.ZoneInfo
	failure  error
	answered bool
	// hostOf gives each listed zone's index in hosts.
	hostOf sync.Map
}

// Zones implements [dns.Host]. If only some hosts fail, only a list of all zones says so, beside the others' zones.
func (r *runHosts) Zones(ctx context.Context, above dns.Name, freshness dns.Freshness) ([]dns.ZoneInfo, error) {
	r.once.Do(func() { r.list(ctx) })
	switch {
	case freshness == dns.Fresh && len(r.hosts) == 1 && !r.optional, errors.Is(r.failure, errors.ErrUnsupported):
		return r.Host.Zones(ctx, above, freshness)
	case above != "" && r.answered:
		return lo.FlatMap(above.Below(""), func(name dns.Name, _ int) []dns.ZoneInfo { return r.byName[name] }), nil
	}
	return slices.Clone(r.zones), r.failure
}

func (r *runHosts) list(ctx context.Context) {
	type listing struct {
		zones []dns.ZoneInfo
		err   error
	}
	listings := parallel.Map(r.hosts, func(host dns.Host, _ int) listing {
		zones, err := host.Zones(ctx, "", dns.Cached)
		return listing{zones: zones, err: err}
	})
	for i, listed := range listings {
		switch {
		case r.optional && errors.Is(listed.err, dns.ErrDenied):
			r.denied, r.answered = true, true
		case listed.err == nil:
			r.zones, r.answered = append(r.zones, listed.zones...), true
		case r.failure == nil:
			r.failure = listed.err
		default:
			r.failure = fmt.Errorf("%w; %w", r.failure, listed.err)
		}
		for _, zone := range listed.zones {
			r.hostOf.Store(zone.ID, i)
		}
	}
	r.byName = lo.GroupBy(r.zones, func(zone dns.ZoneInfo) dns.Name { return zone.Name })
}

// Zone implements [dns.Host]. A zone that has not been listed is taken for the first host's.
func (r *runHosts) Zone(id dns.ZoneID) dns.Zone {
	if i, listed := r.hostOf.Load(id); listed {
		return r.hosts[i.(int)].Zone(id)
	}
	return r.Host.Zone(id)
}
