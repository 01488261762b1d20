package zones

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/samber/lo"
	"golang.org/x/net/publicsuffix"

	"terraform-provider-shared/internal/dns"
)

// Query asks where DNS looks for a name.
type Query struct {
	Name dns.Name
	// Known are zones that the caller has open. Whoever has some needs no right to list others.
	Known     []Listed
	Freshness dns.Freshness
	// AskResolver has it asked even if the zones leave no doubt.
	AskResolver bool
	// AnyHost also takes in the zones of hosts that are not configured for the name, as during a move between hosts.
	AnyHost bool
}

// Walk gathers the facts about a name, and judges them.
func (d *Directory) Walk(ctx context.Context, q Query) Walk {
	known := lo.Filter(q.Known, func(zone Listed, _ int) bool { return q.Name.Within(zone.Info.Name) })
	g := gathering{Directory: d, Query: q, known: known}
	// A zone below the known ones matters only if they lead to it.
	lowest := q.Name
	if len(known) > 0 {
		deepest := slices.MaxFunc(known, byDepth)
		if lowest = deepest.Info.Name; deepest.ID.IsName() {
			lowest = lowest.Parent() // A name server has no two zones of one name.
		}
	}
	route := d.routeFor(q.Name)
	w := g.walk(ctx, lowest, route)
	routes := lo.Ternary(q.AnyHost, d.firstThenAll(route), d.inReach(q.Name))
	if w.Err == nil && w.Away != nil && (lowest != q.Name || len(routes) > 1) {
		w = g.walk(ctx, q.Name, routes...)
	}
	return w
}

func byDepth(a, b Listed) int { return len(a.Info.Name) - len(b.Info.Name) }

// gathering is one walk's reads.
type gathering struct {
	*Directory
	Query
	// known are those of the query that hold the name.
	known []Listed
	err   error
}

func (g gathering) walk(ctx context.Context, lowest dns.Name, routes ...*route) Walk {
	f := facts{name: g.Name}
	for i, zone := range g.list(ctx, lowest, routes) {
		if i > 0 { // The highest is not compared with any delegation.
			zone = g.withOwnServers(ctx, zone)
		}
		cuts, err := zone.cuts(ctx, g.Name, g.Freshness)
		if g.note(err); !errors.Is(err, dns.ErrNoZone) {
			f.zones = append(f.zones, candidate{Listed: zone, cuts: cuts, unread: err != nil})
		}
	}

	w := judge(f)
	if g.AskResolver || w.inDoubt() {
		var silence error
		f.public = map[dns.Name][]dns.Name{}
		for i, zone := range f.zones {
			f.zones[i].Listed = g.withAssignedServers(ctx, g.withOwnServers(ctx, zone.Listed))
			servers, err := g.public(ctx, zone.Info.Name)
			f.public[zone.Info.Name], silence = servers, cmp.Or(silence, err)
		}
		w = judge(f)
		w.silence = silence
	}
	if w.Err = g.err; len(w.Serving) == 0 && w.Away == nil {
		w.Away = NotFound(g.Name, routes[0].Kind)
	}
	return w
}

// inDoubt reports whether a resolver or the assigned servers could change the result.
func (w Walk) inDoubt() bool {
	for i, zone := range w.zones {
		if zone.bypassed != nil || i > 0 && zone.Info.Name == w.zones[i-1].Info.Name && !zone.Info.Private {
			return true
		}
	}
	return false
}

// note keeps the first failure to read a zone. One that is denied or gone is out of reach, which is no failure.
func (g *gathering) note(err error) {
	if err != nil && !Unreachable(err) && g.err == nil {
		g.err = err
	}
}

// list gives the zones at or above a name, the highest first: those of the given routes and of the
// known zones' routes, and then the parents that are configured under other routes.
func (g *gathering) list(ctx context.Context, lowest dns.Name, routes []*route) []Listed {
	var all []Listed
	add := func(r *route, above dns.Name, required bool) {
		infos, err := r.list(ctx, above, g.Freshness)
		outOfReach := errors.Is(err, dns.ErrDenied) || errors.Is(err, dns.ErrCredentials)
		if err != nil && (required || !outOfReach) && g.err == nil {
			g.err = searchFailed(g.Name, err)
		}
		all = append(all, r.listed(infos)...)
	}
	for _, zone := range g.known {
		routes = append(routes, zone.route)
	}
	for i, r := range lo.Uniq(routes) {
		if len(g.known) == 0 || Registrable(lowest) {
			add(r, lowest, i == 0 && len(g.Known) == 0)
		}
	}

	known := slices.Clone(g.known)
	for i, zone := range known {
		// Only its description says that a zone is private.
		if !slices.ContainsFunc(all, func(listed Listed) bool { return listed.ID == zone.ID }) {
			known[i] = g.withAssignedServers(ctx, zone)
		}
	}
	if all = append(known, all...); len(all) == 0 {
		return nil
	}

	for domain := slices.MaxFunc(all, byDepth).Info.Name.Parent(); Registrable(domain); domain = domain.Parent() {
		// Whoever uses only another host has not configured the default route, and may have no credentials for it.
		if r := g.routeFor(domain); !slices.Contains(routes, r) && (r != g.own() || routes[0].Kind == "") {
			routes = append(routes, r)
			add(r, domain, false)
		}
	}
	all = lo.UniqBy(all, func(zone Listed) dns.ZoneID { return zone.ID })
	slices.SortStableFunc(all, byDepth)
	return all
}

func (g *gathering) withOwnServers(ctx context.Context, zone Listed) Listed {
	if len(zone.Info.OwnServers) == 0 {
		apex, err := zone.Apex(ctx)
		g.note(err)
		zone.Info.OwnServers = apex.OwnServers
	}
	return zone
}

func (g *gathering) withAssignedServers(ctx context.Context, zone Listed) Listed {
	if len(zone.Info.AssignedServers) == 0 {
		info, err := zone.description(ctx)
		g.note(err)
		zone.Info.AssignedServers, zone.Info.Private = info.AssignedServers, zone.Info.Private || info.Private
	}
	return zone
}

func (z Listed) cuts(ctx context.Context, name dns.Name, freshness dns.Freshness) ([]dns.Set, error) {
	path := name.Below(z.Info.Name)
	read, err := z.Read(ctx, path, freshness)
	var apex dns.ZoneInfo
	if err == nil && z.ID.IsName() && len(path) > 0 {
		apex, err = z.Apex(ctx) // Only a name server can have a DNAME there.
	}
	var cuts []dns.Set
	if apex.DNAME.Exists() {
		cuts = append(cuts, apex.DNAME)
	}
	for _, at := range slices.Backward(path) {
		if set := read.Find(at, dns.NS); set.Exists() {
			cuts = append(cuts, set)
		} else if set := read.Find(at, "DNAME"); set.Exists() && at != name {
			cuts = append(cuts, set)
		}
	}
	return cuts, err
}

// Confirm reports whether the resolver names a zone's own servers and no others.
// If it names none of them, the error is its silence or of the class [ErrElsewhere].
func (d *Directory) Confirm(ctx context.Context, zone Listed) (only bool, err error) {
	servers, err := d.public(ctx, zone.Info.Name)
	if err != nil {
		return false, err
	}
	g := gathering{Directory: d}
	asked := &candidate{Listed: g.withAssignedServers(ctx, g.withOwnServers(ctx, zone))}
	if g.err == nil && len(servedBy([]*candidate{asked}, servers)) == 0 {
		return false, elsewhere(asked.Info, zone.Info.Name, servers)
	}
	return g.err == nil && asked.hasAll(servers), g.err
}

// Registrable reports whether a name is at or under a domain that someone can own.
func Registrable(name dns.Name) bool {
	suffix, icann := publicsuffix.PublicSuffix(string(name))
	return strings.Contains(string(name), ".") && (!icann || suffix != string(name))
}
