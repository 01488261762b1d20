package claims

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/samber/lo"
	"github.com/samber/lo/parallel"

	"terraform-provider-shared/internal/dns"
	"terraform-provider-shared/internal/ledger"
	"terraform-provider-shared/internal/text"
	"terraform-provider-shared/internal/zones"
)

// standing is what a zone is to a holder, for one name.
type standing int

const (
	// configured is the zone that the configuration leads to.
	configured standing = iota
	// copied may serve the name, and has the holder's claim though the state does not list it, as a copy of a zone does.
	copied
	// leaving is no longer configured, and may still serve the name.
	leaving
	// left is no longer configured, and DNS is proved to look in the configured zone instead.
	left
)

// surplus is a claim that its holder no longer wants where it is.
type surplus struct {
	site
	standing standing
	// movesTo is the configured zone of its set, if that is another.
	movesTo dns.ZoneID
	// stays means that the record is still wanted, and that its old zone, which may serve, cannot be read.
	stays bool
}

// leavesState reports whether a claim that cannot be released may be dropped from the state.
func (s surplus) leavesState() bool {
	return errors.Is(s.err, dns.ErrNoZone) || errors.Is(s.err, dns.ErrDenied) && s.standing == left
}

// claimStays reports whether a claim that is no longer wanted is out of reach, and so stays in the state.
func (s surplus) claimStays() bool {
	return errors.Is(s.err, dns.ErrDenied) && !s.leavesState() && !s.stays
}

func (s surplus) notReleased() Notice {
	return s.notice(ClaimNotReleased, "this resource no longer wants its records in zone %s, but cannot reach them, "+
		"so their claims stay in the state: %w", s.Zone, s.err)
}

// findSurplus reads the held places that are not wanted, and says how each one's zone stands.
// It gives the site of each set in its configured zone: the wanted one, or else the first that is held.
func (e *Engine) findSurplus(ctx context.Context, p *plan) (homes []site) {
	held := e.observe(ctx, lo.Without(p.Held, p.claimedPlaces()...), dns.Cached)
	wanted := lo.Map(p.claims, func(claim placement, _ int) site { return claim.site })
	homes = lo.UniqBy(slices.Concat(wanted, held), site.setAnywhere)
	homeOf := lo.KeyBy(homes, site.setAnywhere)
	wantedSets := lo.KeyBy(wanted, site.setAnywhere)
	p.releases = parallel.Map(held, func(s site, _ int) surplus {
		old, home := surplus{site: s}, homeOf[s.setAnywhere()]
		if home.Zone == s.Zone {
			return old
		}
		old.standing, old.movesTo = leaving, home.Zone
		if home.err == nil && e.walkBoth(ctx, s, home).Proves(s.Zone, home.Zone) {
			old.standing = left
		}
		_, isWanted := wantedSets[s.setAnywhere()]
		old.stays = isWanted && old.standing == leaving && errors.Is(s.err, dns.ErrDenied)
		return old
	})
	return homes
}

// walkBoth says where DNS looks for a name that moves from one zone to another.
func (e *Engine) walkBoth(ctx context.Context, from, to site) zones.Walk {
	query := zones.Query{Name: to.Name, Known: []zones.Listed{to.zone}, AskResolver: true}
	if from.err == nil {
		query.Known = append(query.Known, from.zone)
	}
	return e.Zones.Walk(ctx, query)
}

// addCopies wants each record also in the other zones that have the holder's claims, while those may serve it.
func (e *Engine) addCopies(ctx context.Context, p *plan) {
	configuredZones := lo.KeyBy(p.claims, func(claim placement) *zones.Zone { return claim.zone.Zone })
	others := lo.Filter(p.releases, func(old surplus, _ int) bool {
		return old.err == nil && (old.movesTo != "" || !lo.HasKey(configuredZones, old.zone.Zone))
	})
	var copies []placement
	for _, inZone := range lo.PartitionBy(others, func(old surplus) *zones.Zone { return old.zone.Zone }) {
		copies = append(copies, e.copiesIn(ctx, p, inZone)...)
	}
	for i, s := range readSites(ctx, dns.Cached, lo.Map(copies, func(c placement, _ int) site { return c.site })) {
		copies[i].site = s
	}
	unread := lo.KeyBy(lo.Filter(p.releases, func(old surplus, _ int) bool { return old.stays }), surplus.setAnywhere)
	for i, claim := range p.claims {
		p.claims[i].servedElsewhere = claim.servedElsewhere || lo.HasKey(unread, claim.setAnywhere())
	}
	p.claims = append(p.claims, copies...)
}

// copiesIn takes the holder's places in one other zone.
func (e *Engine) copiesIn(ctx context.Context, p *plan, places []surplus) (copies []placement) {
	other, held := places[0], setOf(p.Held)
	claimed := slices.ContainsFunc(places, func(old surplus) bool { return old.has(p.ID) })
	isCopy := !slices.ContainsFunc(places, func(old surplus) bool { return old.standing != copied })
	for i, claim := range p.claims {
		if claim.zone.Zone == other.zone.Zone || !claim.Name.Within(other.zone.Info.Name) {
			continue
		}
		// With no claim left there, it was released on purpose, unless the new zone is known not to serve.
		walk := e.walkBoth(ctx, other.site, claim.site)
		if walk.Proves(other.Zone, claim.Zone) || !claimed && (walk.MayServe(claim.Zone) || !walk.MayServe(other.Zone)) {
			continue
		}
		place := Place{Zone: other.Zone, Key: claim.Key}
		if errors.Is(claim.ruledOut, zones.ErrPrivate) && !held[place] {
			continue // What is meant for a private zone is never published.
		}
		copies = append(copies, placement{
			site: site{Place: place, zone: other.zone, first: !held[place]}, record: claim.record,
			standing: lo.Ternary(isCopy, copied, leaving), movesTo: claim.Zone,
		})
		if walk.MayServe(other.Zone) {
			p.claims[i].servedElsewhere = true
		}
	}
	return copies
}

// pendingMoves gives a notice for each old zone in which wanted records stay.
func (p plan) pendingMoves() (notices []Notice) {
	var staying []surplus
	stillConfigured, private := map[dns.ZoneID]bool{}, map[dns.ZoneID]bool{}
	for _, claim := range p.claims {
		private[claim.Zone] = claim.zone.Info.Private
		stillConfigured[claim.Zone] = stillConfigured[claim.Zone] || claim.standing == configured
		if claim.standing == leaving && claim.movesTo != claim.Zone {
			staying = append(staying, surplus{site: claim.site, movesTo: claim.movesTo})
		}
	}
	staying = append(staying, lo.Filter(p.releases, func(old surplus, _ int) bool { return old.stays })...)
	for _, inZone := range lo.PartitionBy(staying, func(old surplus) dns.ZoneID { return old.Zone }) {
		first, places := inZone[0], lo.Map(inZone, func(old surplus, _ int) Place { return old.Place })
		notice := first.notice(RecordInTwoZones, "nothing shows yet that DNS uses zone %s, so zone %s keeps its claims on %s",
			first.movesTo, first.Zone, text.List(lo.Map(places, func(place Place, _ int) ledger.Key { return place.Key })))
		if first.err != nil {
			notice.Cause = fmt.Errorf("%w. No change reaches it, though: %w", notice.Cause, first.err)
		}
		if private[first.movesTo] {
			notice.NextStep = "The new zone is private. To take the records out of public DNS, run:"
		}
		// The same claim may be on other records in the zone, which are not moving.
		notice.Command = ReleaseCommand(p.ID, first.Zone, lo.Ternary(stillConfigured[first.Zone], places, nil)...)
		notices = append(notices, notice)
	}
	return notices
}
