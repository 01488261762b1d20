// Package zones finds which host and which zone serve a name, and whether DNS
// will really look for the name there.
package zones

import (
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"terraform-provider-shared/internal/dns"
	"terraform-provider-shared/internal/memo"
)

// Route sends the names under some domains to one host.
type Route struct {
	// Domains is empty for every name.
	Domains []dns.Name
	Host    dns.Host
	// Kind is for messages. It is empty for Route 53.
	Kind dns.HostKind
}

// PublicServers gives the name servers that a resolver has for a zone, which may be none, or its failure to answer.
// A resolver that is off has none.
type PublicServers func(ctx context.Context, zone dns.Name) ([]dns.Name, error)

// Directory holds the routes of one process. It is safe for concurrent use.
type Directory struct {
	routes []*route
	public PublicServers
	// reached and rechecked hold a zone under the first credentials that could read it.
	reached, rechecked memo.Memo[reachKey, *Zone]
}

type route struct {
	Route
	mu    sync.Mutex
	zones map[dns.ZoneID]*Zone
	// searched is when a search last listed the zones afresh.
	searched   time.Time
	listDenied atomic.Pointer[error]
}

// New takes routes that are tried by longest matching domain, then in order.
// The last is the provider's own account, and must take every name.
func New(public PublicServers, routes ...Route) *Directory {
	d := &Directory{public: public}
	for _, r := range routes {
		d.routes = append(d.routes, &route{Route: r, zones: map[dns.ZoneID]*Zone{}})
	}
	return d
}

func (d *Directory) own() *route { return d.routes[len(d.routes)-1] }

// inReach gives the routes under which a name's zone is looked for: its own, and beside a DNS role the own account.
func (d *Directory) inReach(name dns.Name) []*route {
	routes := []*route{d.routeFor(name)}
	if routes[0].Kind == "" && routes[0] != d.own() {
		routes = append(routes, d.own())
	}
	return routes
}

func (d *Directory) routeFor(name dns.Name) *route {
	for domain := name; domain != ""; domain = domain.Parent() {
		if i := slices.IndexFunc(d.routes, func(r *route) bool { return slices.Contains(r.Domains, domain) }); i >= 0 {
			return d.routes[i]
		}
	}
	return d.routes[slices.IndexFunc(d.routes, func(r *route) bool { return len(r.Domains) == 0 })]
}

func (r *route) takes(id dns.ZoneID) bool {
	stored, ok := r.Host.Qualify(id)
	return ok && stored == id
}

func (r *route) zone(id dns.ZoneID) *Zone {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.zones[id] == nil {
		r.zones[id] = &Zone{Zone: r.Host.Zone(id), ID: id, route: r}
	}
	return r.zones[id]
}

// Takes reports whether an id that a person typed can be that of any configured host.
func (d *Directory) Takes(id dns.ZoneID) bool {
	return slices.ContainsFunc(d.routes, func(r *route) bool {
		_, ok := r.Host.Qualify(id)
		return ok
	})
}

// Qualify gives the stored form of an id, if it can be one of the host that is configured for a name.
func (d *Directory) Qualify(id dns.ZoneID, name dns.Name) (dns.ZoneID, error) {
	stored, ok := d.routeFor(name).Host.Qualify(id)
	if !ok {
		return "", dns.Errorf(ErrWrongHost, "%s is not the id of a zone at the DNS host that is configured for %s", id, name)
	}
	return stored, nil
}

// Serves reports whether a zone was opened with what is configured for a name.
func (d *Directory) Serves(zone *Zone, name dns.Name) bool { return zone.route == d.routeFor(name) }

// list remembers a denial, so that a plan which can do without the list does not ask for each record.
func (r *route) list(ctx context.Context, above dns.Name, freshness dns.Freshness) ([]dns.ZoneInfo, error) {
	if denied := r.listDenied.Load(); denied != nil && freshness == dns.Cached {
		return nil, *denied
	}
	infos, err := r.Host.Zones(ctx, above, freshness)
	if r.listDenied.Store(nil); errors.Is(err, dns.ErrDenied) || errors.Is(err, dns.ErrNoCredentials) {
		r.listDenied.Store(&err)
	}
	return infos, err
}

// ListAhead starts the list of zones that a walk will need, so that it overlaps the first read.
func (d *Directory) ListAhead(ctx context.Context, name dns.Name) {
	go func() { _, _ = d.routeFor(name).list(ctx, "", dns.Cached) }()
}
