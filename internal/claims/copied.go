package claims

import (
	"context"
	"errors"
	"slices"

	"github.com/samber/lo"
	"github.com/samber/lo/parallel"

	"terraform-provider-shared/internal/dns"
	"terraform-provider-shared/internal/ledger"
	"terraform-provider-shared/internal/zones"
)

// addCopied adds the holder's claims that its state does not list. They come with a copy of a zone, so
// they may be in any zone that may serve the name, and on a value that the holder has edited since.
func (e *Engine) addCopied(ctx context.Context, p *plan, homes []site) error {
	listed := setOf(lo.Map(p.Held, func(place Place, _ int) Place { return place.wholeSet() }))
	errs := make([]error, len(homes))
	var candidates []surplus
	for _, some := range parallel.Map(homes, func(home site, i int) (some []surplus) {
		if home.err != nil {
			return nil
		}
		walk := e.Zones.Walk(ctx, zones.Query{Name: home.Name, Known: []zones.Listed{home.zone}})
		errs[i] = walk.Err
		others := lo.Reject(walk.Serving, func(zone zones.Listed, _ int) bool { return zone.ID == home.Zone })
		for _, zone := range append(others, home.zone) {
			if !listed[Place{Zone: zone.ID, Key: home.setAnywhere()}] {
				some = append(some, valuesIn(ctx, zone, home, copied)...)
			}
		}
		// A server's address is not stored, so the state cannot say on which one a zone of this name is.
		for _, zone := range e.Zones.OnOtherServers(home.zone.Zone) {
			some = append(some, valuesIn(ctx, zones.Listed{Zone: zone, Info: home.zone.Info}, home, leaving)...)
		}
		return some
	}) {
		candidates = append(candidates, some...)
	}

	// A wanted record in its configured zone has its own step.
	wanted := setOf(p.claimedPlaces())
	candidates = lo.Reject(candidates, func(old surplus, _ int) bool { return old.movesTo == "" && wanted[old.Place] })
	sites := readSites(ctx, dns.Cached, lo.Map(candidates, func(old surplus, _ int) site { return old.site }))
	for i, s := range sites {
		if candidates[i].site = s; s.has(p.ID) {
			p.releases, p.Held = append(p.releases, candidates[i]), append(p.Held, s.Place)
		}
	}
	return failures(slices.Concat(errs, Each(outages(sites))))
}

// valuesIn gives a place for each value that a set has in a zone, and for the value of its home.
func valuesIn(ctx context.Context, zone zones.Listed, home site, how standing) (places []surplus) {
	read, err := readOrShown(ctx, zone.Zone, []dns.Name{home.Name}, dns.Cached)
	if zones.Unreachable(err) {
		err = nil
	}
	for _, value := range append(read.Find(home.Name, home.Type).Canonical(), home.Value) {
		place := Place{Zone: zone.ID, Key: ledger.KeyOf(dns.Record{Name: home.Name, Type: home.Type, Value: value})}
		old := surplus{site: site{Place: place, zone: zone, err: err}, standing: how}
		if zone.Zone != home.zone.Zone {
			old.movesTo = home.Zone
		}
		places = append(places, old)
	}
	return lo.UniqBy(places, func(old surplus) Place { return old.Place })
}

// readOrShown gives what queries show at a name server that denies the rest, beside that denial.
func readOrShown(ctx context.Context, zone *zones.Zone, names []dns.Name, freshness dns.Freshness) (dns.Sets, error) {
	read, err := zone.Read(ctx, names, freshness)
	if denied, ok := errors.AsType[*dns.UncheckedError](err); ok {
		read = denied.Shown
	}
	return read, err
}
