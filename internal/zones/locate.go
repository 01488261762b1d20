package zones

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/samber/lo"

	"terraform-provider-shared/internal/dns"
	"terraform-provider-shared/internal/memo"
	"terraform-provider-shared/internal/text"
)

// Choice is what is known about zones before a search.
type Choice struct {
	// ByDomain is matched by longest suffix, and wins over Default.
	ByDomain map[dns.Name]dns.ZoneID
	Default  dns.ZoneID
}

// For is the zone that the user gave for a name, if any.
func (c Choice) For(name dns.Name) dns.ZoneID {
	for domain := name; domain != ""; domain = domain.Parent() {
		if id, chosen := c.ByDomain[domain]; chosen {
			return id
		}
	}
	return c.Default
}

// searchFreshness lets the searches of one moment share a list of zones. An older list could
// lack a zone that the same apply has made, and a record would then go to its parent.
func (r *route) searchFreshness() dns.Freshness {
	r.mu.Lock()
	defer r.mu.Unlock()
	if time.Since(r.searched) < memo.Recent {
		return dns.Cached
	}
	r.searched = time.Now()
	return dns.Fresh
}

// Open describes the zone that was given for a name, under the first route in reach that can.
func (d *Directory) Open(ctx context.Context, id dns.ZoneID, name dns.Name) (opened Listed, err error) {
	if id, err = d.Qualify(id, name); err != nil {
		return Listed{}, err
	}
	opened.Zone, err = tryRoutes(id, d.inReach(name), func(zone *Zone) (err error) {
		opened.Info, err = zone.Describe(ctx, dns.Cached)
		return err
	})
	if errors.Is(err, dns.ErrNoZone) {
		err = dns.AtHost(id.Kind(),
			dns.Errorf(dns.ErrNoZone, "there is no %s %s for %s under these credentials", id.Kind().ZoneNoun(), id, name))
	}
	if Unreachable(err) {
		return Listed{}, dns.Mark(err, ErrUnusable)
	}
	return opened, err
}

// Search finds the zone in which DNS will look for a name. It looks twice
// before it gives up, since a zone or its delegation may have been made a moment ago.
func (d *Directory) Search(ctx context.Context, name dns.Name) (Listed, error) {
	route := d.routeFor(name)
	if _, err := route.list(ctx, name, route.searchFreshness()); err != nil {
		return Listed{}, searchFailed(name, err)
	}
	zone, err := d.Walk(ctx, Query{Name: name}).Closest()
	if errors.Is(err, ErrUnusable) {
		return d.Walk(ctx, Query{Name: name, Freshness: dns.Fresh}).Closest()
	}
	return zone, err
}

// Closest is the zone that a search takes. If the closest zone is ruled out, it does not fall back to a parent.
// It does take one that its host does not serve yet, since a move to that host starts there.
func (w Walk) Closest() (Listed, error) {
	public := lo.Reject(w.zones, func(zone *candidate, _ int) bool { return zone.Info.Private })
	if w.Err != nil || len(public) == 0 {
		return Listed{}, cmp.Or(w.Err, w.Away)
	}
	last := public[len(public)-1]
	reached := lo.Filter(public, func(zone *candidate, _ int) bool {
		return zone.Info.Name == last.Info.Name && zone.bypassed == nil
	})
	if live := lo.Filter(reached, func(zone *candidate, _ int) bool { return zone.Info.NotServing == "" }); len(live) > 0 {
		reached = live
	}
	switch {
	case len(reached) == 0:
		return Listed{}, last.bypassed
	case len(reached) > 1:
		return Listed{}, w.Ambiguity()
	case w.Delegates(reached[0].ID):
		return Listed{}, w.Why(reached[0].ID)
	}
	return reached[0].Listed, nil
}

// Ambiguity is the error for a caller that needs one zone, where DNS may come to several.
func (w Walk) Ambiguity() error {
	var twins []dns.ZoneInfo
	for _, zone := range w.zones {
		sameName := func(other *candidate) bool { return other != zone && other.Info.Name == zone.Info.Name }
		if zone.bypassed == nil && !zone.Info.Private && slices.ContainsFunc(w.zones, sameName) {
			twins = append(twins, zone.Info)
		}
	}
	listed := text.List(twins)
	if w.silence != nil {
		listed += "; " + w.silence.Error()
	}
	return dns.Errorf(ErrAmbiguous, "%s could be in any of these public zones, which cannot be told apart: %s",
		w.name, listed)
}
