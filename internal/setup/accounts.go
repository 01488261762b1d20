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
	"terraform-provider-shared/internal/claims"
	"terraform-provider-shared/internal/dns"
	"terraform-provider-shared/internal/zones"
)

// Accounts serves one run of a command.
type Accounts struct {
	// Engines share one directory, which has every account's own zones, so each zone is read once.
	Engines []*claims.Engine
	roles   []auth.RoleARN
	own     *runHosts
}

// ConnectAccounts gives an engine for the account of each role, or with no role for that of the credentials.
func ConnectAccounts(ctx context.Context, s Settings, roles []auth.RoleARN) (*Accounts, error) {
	base, err := auth.Load(ctx, s.AWS)
	if err != nil {
		return nil, err
	}
	paces, own := paces{}, &runHosts{}
	var configs []aws.Config
	add := func(config aws.Config, account string) {
		configs, own.hosts = append(configs, config), append(own.hosts, paces.route53(config, account))
	}
	roles = lo.UniqBy(roles, auth.RoleARN.Account)
	for _, role := range roles {
		add(auth.Assume(base, RoleOf(role)), role.Account())
	}
	sources := append(slices.Clone(configs), base)
	if len(roles) == 0 {
		add(base, s.AWS.Account())
	}

	routes, err := s.routes(sources, paces)
	if err != nil {
		return nil, err
	}
	for i, route := range routes {
		routes[i].Host = &runHosts{Host: route.Host, hosts: []dns.Host{route.Host}}
	}
	own.Host = own.hosts[0]
	own.optional = slices.ContainsFunc(routes, func(route zones.Route) bool { return route.Kind == "" })
	resolver := s.resolver()
	resolver.KeepAnswers()
	directory := zones.New(resolver.NameServers, append(routes, zones.Route{Host: own})...)
	engines := lo.Map(configs, func(config aws.Config, _ int) *claims.Engine {
		return s.engine(config, directory, resolver)
	})
	return &Accounts{Engines: engines, roles: roles, own: own}, nil
}

// RoleFor gives the role whose own account has a zone, if any.
func (a *Accounts) RoleFor(zone dns.ZoneID) auth.RoleARN {
	if i, listed := a.own.hostOf.Load(zone); listed && len(a.roles) > 0 {
		return a.roles[i.(int)]
	}
	return ""
}

// SkippedOwnZones reports whether an account beside a DNS role was taken to have no zones, since it may not list them.
func (a *Accounts) SkippedOwnZones() bool { return a.own.denied }

// Unlisted says why a zone of one account may have a twin or a child in another, which could not be listed.
func (a *Accounts) Unlisted(zone dns.ZoneID) error {
	if a.RoleFor(zone) == "" || a.own.failure == nil {
		return nil
	}
	return &zones.ListError{Cause: a.own.failure}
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
