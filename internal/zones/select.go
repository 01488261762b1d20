package zones

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/samber/lo"

	"terraform-provider-shared/internal/dns"
)

// Selector picks a zone by its id, or every public zone of one name.
type Selector struct {
	id   dns.ZoneID
	name dns.Name
}

// ParseSelector reads a zone's id or its name.
func ParseSelector(text string) (Selector, error) {
	if strings.Contains(text, ".") && !strings.Contains(text, ":") {
		name, err := dns.ParseName(text)
		return Selector{name: name}, err
	}
	id, err := dns.ParseZoneID(text)
	return Selector{id: id}, err
}

func (r *route) listed(infos []dns.ZoneInfo) []Listed {
	return lo.Map(infos, func(info dns.ZoneInfo, _ int) Listed {
		return Listed{Zone: r.zone(info.ID), Info: info}
	})
}

// All lists the public zones in reach of the names that each route serves, and what could not be listed.
func (d *Directory) All(ctx context.Context) (all []Listed, failures []error) {
	for _, route := range d.routes {
		inReach := func(name dns.Name) bool { return slices.Contains(d.inReach(name), route) }
		if len(route.Domains) == 0 && !inReach("") {
			continue
		}
		infos, err := route.Host.Zones(ctx, "", dns.Cached)
		switch {
		case errors.Is(err, errors.ErrUnsupported) && len(route.Domains) > 0:
			served, missed := d.Above(ctx, route.Domains...)
			served, unread := d.withChildren(ctx, served)
			all, failures = append(all, served...), slices.Concat(failures, missed, unread)
		case err != nil:
			failures = append(failures, Unlisted(err))
		case len(route.Domains) > 0 && !slices.ContainsFunc(infos, route.covers): // Its domain may be mistyped.
			failures = append(failures, NotFound(route.Domains[0], route.Kind))
		}
		all = append(all, route.listed(lo.Filter(infos, func(info dns.ZoneInfo, _ int) bool {
			partly := slices.ContainsFunc(route.Domains, func(domain dns.Name) bool { return domain.Within(info.Name) })
			return partly || inReach(info.Name)
		}))...)
	}
	return all, failures
}

// covers reports whether a zone is at, above or below one of the route's domains.
func (r *route) covers(zone dns.ZoneInfo) bool {
	return slices.ContainsFunc(r.Domains, func(domain dns.Name) bool {
		return domain.Within(zone.Name) || zone.Name.Within(domain)
	})
}

// withChildren adds the zones that a name server delegates to itself, since it cannot list them.
func (d *Directory) withChildren(ctx context.Context, all []Listed) (_ []Listed, failures []error) {
	for i := 0; i < len(all); i++ {
		parent := all[i] // The list grows as children are found.
		sets, err := parent.ReadAll(ctx)
		if err != nil && !errors.Is(err, dns.ErrDenied) { // The caller's own read reports a denial.
			failures = append(failures, Unlisted(err))
		}
		for name := range sets {
			if name != parent.Info.Name && sets.Find(name, dns.NS).Exists() && d.Serves(parent.Zone, name) {
				above, missed := d.Above(ctx, name)
				all, failures = append(all, above...), append(failures, missed...)
			}
		}
		all = lo.UniqBy(all, func(zone Listed) *Zone { return zone.Zone })
	}
	return all, failures
}

// Above lists the public zones in reach that may hold records at or just under the names.
func (d *Directory) Above(ctx context.Context, names ...dns.Name) (all []Listed, failures []error) {
	for _, name := range names {
		var found []Listed
		var failure error
		routes := d.inReach(name)
		for _, route := range routes {
			infos, err := route.Host.Zones(ctx, name, dns.Cached)
			found, failure = append(found, route.listed(infos)...), cmp.Or(failure, err)
		}
		if failure != nil {
			failures = append(failures, searchFailed(name, failure))
		} else if len(found) == 0 {
			failures = append(failures, NotFound(name, routes[0].Kind))
		}
		all = append(all, found...)
	}
	return lo.UniqBy(all, func(zone Listed) dns.ZoneID { return zone.ID }), failures
}

// Select lists the zones that a selector picks.
func (d *Directory) Select(ctx context.Context, selector Selector) ([]Listed, []error) {
	if selector.name != "" {
		above, failures := d.Above(ctx, selector.name)
		exact := lo.Filter(above, func(z Listed, _ int) bool { return z.Info.Name == selector.name })
		if len(exact) == 0 && len(failures) == 0 {
			failures = append(failures, fmt.Errorf("there is no public zone %s, but there is %s; give that one",
				selector.name, above[0].Info))
		}
		return exact, failures
	}
	var failures []error
	for _, route := range d.routes {
		id, ok := route.Host.Qualify(selector.id)
		if !ok {
			continue
		}
		info, err := route.zone(id).Describe(ctx, dns.Cached)
		if err == nil {
			return route.listed([]dns.ZoneInfo{info}), nil
		}
		failures = append(failures, err)
	}
	if len(failures) == 0 {
		failures = append(failures, noHost(selector.id))
	}
	return nil, failures
}
