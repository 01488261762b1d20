package claims

import (
	"cmp"

	"terraform-provider-shared/internal/ledger"
)

// The statuses that concern a holder as a whole. Every one but Released needs an apply.
const (
	// Released is the resting state of a transient holder.
	Released           ledger.Status = "released"
	Unclaimed          ledger.Status = "unclaimed"
	Incomplete         ledger.Status = "incomplete"
	ZoneMissing        ledger.Status = "zone_missing"
	ZoneChanged        ledger.Status = "zone_changed"
	CertificateMissing ledger.Status = "certificate_missing"
	ReleaseDue         ledger.Status = "release_due"
	RenewalDue         ledger.Status = "renewal_due"
)

// AtRest is the status of a holder that needs no apply.
func AtRest(transient bool) ledger.Status {
	if transient {
		return Released
	}
	return ledger.Claimed
}

// KeepsZones reports whether an apply from this status may trust the remembered zones.
func KeepsZones(status ledger.Status) bool {
	return status != Unclaimed && status != Incomplete && status != ZoneMissing && status != ZoneChanged
}

// zoneState is how the zone of one place stands.
type zoneState int

const (
	zoneInPlace zoneState = iota
	zoneGone
	zoneDenied
	// zoneMoved means that the record belongs in another zone, which is in reach.
	zoneMoved
)

// standing is what a refresh found at one place.
type standing struct {
	// wanted means that the holder's record belongs there, and listed that its state has the place.
	wanted, listed bool
	zone           zoneState
	// pair is the status of a wanted record.
	pair ledger.Status
	// claimed, unreadable and releasable are about the sidecar and the holder's claim in it.
	claimed, unreadable, releasable bool
}

// mayHold says whether the place stays in the state. Not seeing the claim proves it gone only where we can see.
func (s standing) mayHold(transient bool) bool {
	return s.claimed || s.listed && (s.wanted && !transient || s.zone == zoneGone || s.zone == zoneDenied || s.unreadable)
}

// statusOf gives the first thing that needs an apply. Trouble with a zone comes
// before all else, since it makes that apply search again.
func statusOf(standings []standing, transient bool) ledger.Status {
	var zone, other ledger.Status
	for _, s := range standings {
		switch {
		case s.zone == zoneMoved:
			zone = cmp.Or(zone, ZoneChanged)
		case s.zone == zoneDenied, s.zone == zoneGone && s.wanted:
			zone = cmp.Or(zone, ZoneMissing)
		case s.wanted && !transient && s.pair != ledger.Claimed:
			other = cmp.Or(other, s.pair)
		case s.zone == zoneGone, s.releasable:
			other = cmp.Or(other, ReleaseDue)
		}
	}
	return cmp.Or(zone, other, AtRest(transient))
}
