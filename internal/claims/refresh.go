package claims

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"terraform-provider-shared/internal/ledger"
)

// The statuses that concern a holder as a whole. Every one but Released needs an apply.
const (
	// Released is the resting state of a transient holder.
	Released    ledger.Status = "released"
	Unclaimed   ledger.Status = "unclaimed"
	Incomplete  ledger.Status = "incomplete"
	ZoneMissing ledger.Status = "zone_missing"
	ReleaseDue  ledger.Status = "release_due"
	RenewalDue  ledger.Status = "renewal_due"
)

// Standing is what a refresh found.
type Standing struct {
	// Status is the first thing that needs an apply, else ledger.Claimed or Released.
	Status ledger.Status
	Result
}

// Refresh compares a holder's claims with DNS, and writes nothing. A wanted
// record with no zone is looked for where the holder's claim on that name is.
func (e *Engine) Refresh(ctx context.Context, holder Holder, wanted []Record) (Standing, error) {
	var standing Standing
	var drift ledger.Status
	targets := map[Place]ledger.Name{}
	places := slices.Clone(holder.Held)
	for _, record := range wanted {
		if record.Zone = cmp.Or(record.Zone, ZoneChoice{Settled: holder.Held}.zoneFor(record.Name)); record.Zone == "" {
			drift = ledger.ClaimMissing
			continue
		}
		// A transient holder wants none of them, but a killed run may have left claims there.
		if !holder.Transient {
			targets[record.Place] = record.Target
		}
		if !slices.Contains(places, record.Place) {
			places = append(places, record.Place)
		}
	}

	pairs, err := e.readPairs(ctx, places)
	if err != nil {
		return Standing{}, err
	}
	for _, place := range places {
		pair, zoneExists := pairs[place]
		sidecar, unreadable := pair.Sidecar()
		_, claimed := sidecar.Claim(holder.ID)
		target, isWanted := targets[place]
		listed := slices.Contains(holder.Held, place)
		// Not seeing the claim proves it gone only where we can see.
		if claimed || listed && (isWanted || !zoneExists || unreadable != nil) {
			standing.Held = append(standing.Held, place)
		}
		if unreadable != nil && listed {
			standing.Notices = append(standing.Notices, Notice{"Sidecar unreadable", unreadable.Error() + "."})
		}
		switch {
		case isWanted && !zoneExists:
			drift = ZoneMissing
		case isWanted:
			if status := pair.Status(holder.ID, holder.Owner, target); status != ledger.Claimed {
				drift = cmp.Or(drift, status)
			}
		case drift == "" && (listed && !zoneExists || claimed && e.canRelease(ctx, holder, pair)):
			drift = ReleaseDue
		}
	}
	if holder.Transient {
		drift = cmp.Or(drift, Released)
	}
	standing.Status = cmp.Or(drift, ledger.Claimed)
	return standing, ctx.Err()
}

// RefreshValidation is Refresh for the records of the holder's certificate.
func (e *Engine) RefreshValidation(ctx context.Context, holder Holder, records []Record) (Standing, Certificate, error) {
	certificate, err := e.Certificate(ctx, holder.Certificate)
	if err != nil {
		return Standing{}, Certificate{}, err
	}
	standing, err := e.Refresh(ctx, holder, records)
	switch {
	case certificate.Status.dead():
		standing.Notices = append(standing.Notices, Notice{"Certificate cannot be used", certificateDead(certificate).Error()})
	case certificate.Renewal == Failed:
		standing.Notices = append(standing.Notices, Notice{"Certificate was not renewed", renewalFailed(certificate).Error()})
	case certificate.Renewal == PendingValidation && holder.Transient && standing.Status != ZoneMissing:
		standing.Status = RenewalDue
	}
	return standing, certificate, err
}

// canRelease reports whether a claim that is no longer wanted can go now. A
// check that fails plans nothing.
func (e *Engine) canRelease(ctx context.Context, holder Holder, pair ledger.Pair) bool {
	if holder.Transient {
		return true
	}
	outcome := e.rehearse(ctx, pair, ledger.Release{IDs: []ledger.ClaimID{holder.ID}, Hold: true}, holder.scope())
	return outcome.Changed && outcome.Kept != ledger.KeptLookFailed && outcome.Kept != ledger.KeptOtherAccount
}

// rehearse says what a release would come to.
func (e *Engine) rehearse(ctx context.Context, pair ledger.Pair, release ledger.Release, scope searchScope) verdict {
	var v verdict
	for {
		_, outcomes := ledger.Decide(pair, []ledger.Step{{Release: &release, Evidence: v.search.found}}, "")
		if v.Outcome = outcomes[0]; !v.NeedsEvidence {
			return v
		}
		v.search = e.searchFor(ctx, pair.Name, scope)
	}
}

// readPairs leaves out the places whose zone is gone.
func (e *Engine) readPairs(ctx context.Context, places []Place) (map[Place]ledger.Pair, error) {
	pairs := map[Place]ledger.Pair{}
	for _, sameZone := range groupBy(places, e.zoneOf) {
		var names []ledger.Name
		for _, place := range sameZone {
			names = append(names, place.Name)
		}
		zone := e.zoneOf(sameZone[0])
		readings, err := zone.view.pairs(ctx, names, anyTime)
		if err != nil && !errors.Is(err, ErrNoZone) {
			return nil, err
		}
		for name, read := range readings {
			pairs[Place{zone.id, name}] = read.Pair
		}
	}
	return pairs, nil
}

// Lookup reads one pair afresh. If zone is empty, it is discovered.
func (e *Engine) Lookup(ctx context.Context, name ledger.Name, zone ZoneID) (Place, ledger.Pair, error) {
	located, err := e.Locate(ctx, []Record{{Place: Place{Name: name}}}, ZoneChoice{Default: zone})
	if err != nil {
		return Place{}, ledger.Pair{}, err
	}
	place := located[0].Place
	if _, err := e.zoneHolding(ctx, place); err != nil {
		return Place{}, ledger.Pair{}, err
	}
	view := e.zoneOf(place).view
	readings, err := view.pairs(ctx, []ledger.Name{name}, view.now())
	return place, readings[name].Pair, err
}
