package claims

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/samber/lo"
	"github.com/samber/lo/parallel"

	"terraform-provider-shared/internal/dns"
	"terraform-provider-shared/internal/ledger"
	"terraform-provider-shared/internal/wait"
	"terraform-provider-shared/internal/zones"
)

// RefreshResult is what a refresh found.
type RefreshResult struct {
	// Status is the first thing that needs an apply, else what [AtRest] gives.
	Status ledger.Status
	Result
}

// Refresh is a dry run of the plan for the last apply's records, in that apply's zones.
func (e *Engine) Refresh(
	ctx context.Context, holder Holder, wanted []Record, choice zones.Choice,
) (RefreshResult, error) {
	ctx, _ = wait.Track(ctx)
	result, checked, err := e.refresh(ctx, Request{Holder: holder, Wanted: wanted, Zones: choice})
	if err != nil || holder.Certificate.Ref() == "" {
		return result, err
	}
	// This resource works without ACM, so it says nothing if ACM cannot be asked.
	if certificate, err := e.Certs.Report(ctx, holder.Certificate); err == nil {
		checker := e.checkerAfter(checked, false)
		checker.Judged = onChainOf(ctx, checked, checker.Witness)
		notices, _ := e.renewalNotices(ctx, certificate, checker)
		result.Notices = append(result.Notices, notices...)
	}
	return result, nil
}

// checkedRecord is a wanted record, with the reason why an apply would write it, if any.
type checkedRecord struct {
	placement
	status   ledger.Status
	warnings []Notice
	// behind means that an old zone refuses it, so that the apply leaves its set as it is.
	behind bool
}

func (e *Engine) refresh(ctx context.Context, request Request) (RefreshResult, []checkedRecord, error) {
	var statuses []ledger.Status
	// A record has no zone if no claim is listed for it, and then only an apply looks for one.
	placed := lo.Filter(request.Wanted, func(record Record, _ int) bool { return record.Zone != "" })
	if len(placed) < len(request.Wanted) {
		statuses = append(statuses, ledger.ClaimMissing)
	}
	request.Wanted, request.New = placed, request.ID == ""
	p, err := e.plan(ctx, request)
	records := slices.Concat(p.claims, p.refused)
	sites := lo.Map(records, func(claim placement, _ int) site { return claim.site })
	for _, old := range p.releases {
		sites = append(sites, old.site)
	}
	if err := outages(sites); err != nil {
		return RefreshResult{}, nil, err
	}

	result := RefreshResult{Result: Result{ID: request.ID, Held: p.stillHeld(request.Held)}}
	result.Notices = append(p.notices(), p.pendingMoves()...)
	if err != nil && len(p.refused) == 0 {
		result.Notices = append(result.Notices, Notice{Title: ClaimsNotChecked, Cause: err})
	}
	checked := parallel.Map(records, func(claim placement, _ int) checkedRecord { return e.checkRecord(ctx, p, claim) })
	behind := map[openSet]bool{}
	for _, record := range checked {
		statuses, result.Notices = append(statuses, record.status), append(result.Notices, record.warnings...)
		behind[record.set()] = behind[record.set()] || record.behind
	}
	statuses = append(statuses, parallel.Map(p.releases, func(old surplus, _ int) ledger.Status {
		return lo.Ternary(!behind[old.set()] && e.isDue(ctx, p, old), ReleaseDue, "")
	})...)
	for _, old := range p.releases {
		if old.claimStays() {
			result.Notices = append(result.Notices, old.notReleased())
		}
	}
	for _, s := range sites {
		if _, err := s.pair.Sidecar(); err != nil && !s.first {
			result.Notices = append(result.Notices, Notice{Title: SidecarUnreadable, Cause: err})
		}
	}
	if result.Status = firstOf(statuses, request); request.New {
		result.Notices = nil // The plan of its first claim gives them.
	}
	return result, checked, wait.Explain(ctx, ctx.Err())
}

func (e *Engine) checkRecord(ctx context.Context, p plan, claim placement) checkedRecord {
	checked := checkedRecord{placement: claim, warnings: claim.unseen()}
	searched := claim.standing == configured && p.Zones.For(claim.Name) == ""
	switch {
	case errors.Is(claim.err, zones.ErrWrongHost):
		return checkedRecord{placement: claim, status: ZoneChanged}
	case errors.Is(claim.err, dns.ErrNoZone):
		return checkedRecord{placement: claim, status: ZoneMissing}
	case errors.Is(claim.err, dns.ErrDenied):
		return checkedRecord{placement: claim, status: ZoneMissing,
			warnings: []Notice{{Title: ClaimsNotChecked, Cause: claim.err}}}
	case searched && (claim.ruledOut != nil || !e.Zones.Serves(claim.zone.Zone, claim.Name)):
		right, err := e.Zones.Walk(ctx, zones.Query{Name: claim.Name}).Closest()
		if err == nil && right.ID != claim.Zone {
			return checkedRecord{placement: claim, status: ZoneChanged}
		} else if err != nil && !errors.Is(err, zones.ErrUnusable) && claim.ruledOut == nil {
			checked.warnings = append(checked.warnings, Notice{Title: ClaimsNotChecked, Cause: err})
		}
	}
	if status := claim.pair.Status(p.want(claim.record)); !p.Transient && status != ledger.Claimed {
		checked.status = status
	}
	if checked.status != "" && claim.standing != configured {
		if err := e.Decide(ctx, p.claimSteps([]placement{claim}, round{}), dns.Cached)[0].Err; claim.mayLag(err) {
			checked.status, checked.behind = "", true
			checked.warnings = append(checked.warnings, claim.lags(err))
		}
	}
	return checked
}

// isDue reports whether an apply would now take a claim out of DNS, or out of the state.
func (e *Engine) isDue(ctx context.Context, p plan, old surplus) bool {
	if old.err != nil || !old.has(p.ID) {
		return old.leavesState()
	}
	outcome := e.Decide(ctx, []Step{p.releaseStep(old, true)}, dns.Cached)[0]
	// A better check may come. None will for a record of an unknown account, so that claim can go.
	unproved := []ledger.KeepReason{ledger.KeptCheckFailed, ledger.KeptOtherAccount}
	return p.Transient || outcome.Changed && !slices.Contains(unproved, outcome.Kept.Reason)
}

// stillHeld leaves out each listed place where the claim is seen to be gone, and is not to be made again.
// It adds those where a killed run of a transient holder has left one.
func (p plan) stillHeld(listed []Place) []Place {
	gone, claimed := map[Place]bool{}, setOf(p.claimedPlaces())
	for _, old := range p.releases {
		_, unreadable := old.pair.Sidecar()
		if old.has(p.ID) && p.Transient {
			listed = append(slices.Clip(listed), old.Place)
		}
		gone[old.Place] = cmp.Or(old.err, unreadable) == nil && !old.has(p.ID) && (p.Transient || !claimed[old.Place])
	}
	return lo.Reject(lo.Uniq(listed), func(place Place, _ int) bool { return gone[place] })
}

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
