package claims

import (
	"context"
	"errors"

	"github.com/samber/lo"

	"terraform-provider-shared/internal/dns"
	"terraform-provider-shared/internal/fanout"
	"terraform-provider-shared/internal/ledger"
	"terraform-provider-shared/internal/zones"
)

// site is a place with its zone open and read, or with the reason why that failed.
type site struct {
	Place
	zone zones.Listed
	pair ledger.Pair
	err  error
	// first means that the holder has no claim there yet.
	first bool
}

// openSet is a whole set in one open zone.
type openSet struct {
	zone *zones.Zone
	set  ledger.Key
}

func (s site) set() openSet { return openSet{zone: s.zone.Zone, set: s.setAnywhere()} }

// claim finds none in a sidecar that cannot be read.
func (s site) claim(id ledger.ClaimID) (ledger.Claim, bool) {
	sidecar, _ := s.pair.Sidecar()
	return sidecar.Claim(id)
}

func (s site) has(id ledger.ClaimID) bool {
	_, claimed := s.claim(id)
	return claimed
}

// reach opens the zone of a place where the holder has been before.
func (e *Engine) reach(ctx context.Context, place Place) site {
	s := site{Place: place}
	if s.zone.Zone, s.err = e.Zones.Reach(ctx, place.Zone, place.Name); s.err == nil {
		s.zone.Info, s.err = s.zone.Apex(ctx)
	}
	return s
}

// observe opens and reads each place.
func (e *Engine) observe(ctx context.Context, places []Place, freshness dns.Freshness) []site {
	zoneID := func(place Place) dns.ZoneID { return place.Zone }
	return readSites(ctx, freshness, fanout.InGroups(places, fanout.All, zoneID, func(sameZone []Place) []site {
		e.Zones.ListAhead(ctx, sameZone[0].Name)
		return lo.Map(sameZone, func(place Place, _ int) site { return e.reach(ctx, place) })
	}))
}

// readSites makes one read per zone, since reads in turn add up. It takes in the names
// on the way to each record, and for a first claim the wildcards that it might hide.
func readSites(ctx context.Context, freshness dns.Freshness, all []site) []site {
	openZone := func(s site) *zones.Zone { return lo.Ternary(s.err == nil, s.zone.Zone, nil) }
	return fanout.InGroups(all, fanout.All, openZone, func(sites []site) []site {
		if sites[0].err == nil {
			readZone(ctx, freshness, sites)
		}
		return sites
	})
}

func readZone(ctx context.Context, freshness dns.Freshness, sites []site) {
	zone := sites[0].zone
	var names []dns.Name
	for _, s := range sites {
		names = append(append(names, s.Names()...), s.Name.Below(zone.Info.Name)...)
		if s.first {
			names = append(names, zones.Wildcards(zone.Info.Name, s.Name)...)
		}
	}
	read, err := readOrShown(ctx, zone.Zone, lo.Uniq(names), freshness)
	for i := range sites {
		sites[i].pair, sites[i].err = ledger.PairIn(read, sites[i].Key, zone.Rules()), err
	}
}

// outages gives the errors that are no answer about a zone, as "gone" and "denied" are.
func outages(sites []site) error {
	var errs []error
	for _, s := range sites {
		if !zones.Unreachable(s.err) && !errors.Is(s.err, zones.ErrUnusable) {
			errs = append(errs, s.err)
		}
	}
	return failures(errs)
}
