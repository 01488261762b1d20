package claims

import (
	"cmp"
	"slices"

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
	return status != Incomplete && status != ZoneMissing && status != ZoneChanged
}

// firstOf gives the first thing that needs an apply. Trouble with a zone comes before all else, since it
// makes that apply search again. An import keeps its zone unless that is known to be the wrong one.
func firstOf(statuses []ledger.Status, request Request) ledger.Status {
	switch {
	case slices.Contains(statuses, ZoneChanged):
		return ZoneChanged
	case request.New:
		return Unclaimed
	case slices.Contains(statuses, ZoneMissing):
		return ZoneMissing
	}
	return cmp.Or(append(statuses, AtRest(request.Transient))...)
}
