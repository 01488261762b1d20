package claims

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/samber/lo"

	"terraform-provider-shared/internal/dns"
	"terraform-provider-shared/internal/ledger"
	"terraform-provider-shared/internal/wait"
	"terraform-provider-shared/internal/zones"
)

const (
	// previewLimit outlasts a region that is silent.
	previewLimit = 45 * time.Second
	// A create needs no answer to be planned. Each in a row that gets none halves the next one's wait, a few times.
	createPreviewLimit = 5 * time.Second
	maxHalvings        = 5
)

// Preview is what an apply would do, as things stand. What cannot be read is left out.
type Preview struct {
	// Changes are about the records that the holder already claims. One has no title if it is as expected.
	Changes []Notice
	Notices []Notice
	// Failure is why the apply would fail. The same apply may remove its cause, so it is only a warning.
	Failure error
	// Blocker fails the plan: the apply would add a second value where a name has room for one,
	// or for a mail policy that could not be ruled out. Otherwise the same apply could delete the first,
	// fail to add the second, and leave none. A name outside its zone fails it too, since no apply can mend that.
	Blocker error
}

// PreviewDestroy says what [Engine.Destroy] would do.
func (e *Engine) PreviewDestroy(ctx context.Context, holder Holder) Preview {
	ctx, cancel := context.WithTimeout(ctx, previewLimit)
	defer cancel()
	holder.destroyed, holder.previewingDestroy = true, true
	p, _ := e.plan(ctx, Request{Holder: holder})
	return Preview{Changes: e.previewPlan(ctx, p, dns.Cached).Changes}
}

// PreviewReconcile says what [Engine.Reconcile] would do.
func (e *Engine) PreviewReconcile(ctx context.Context, request Request) Preview {
	if request.addsMailPolicy() {
		// This one waits for its answer.
		ctx, _ = wait.Track(ctx)
		preview, unanswered := e.previewConfirmed(ctx, request)
		preview.Blocker = cmp.Or(preview.Blocker, wait.Explain(ctx, unanswered))
		return preview
	}
	return e.withinPreviewLimit(ctx, request.New, func(ctx context.Context) Preview {
		preview, _ := e.previewConfirmed(ctx, request)
		return preview
	})
}

func (e *Engine) withinPreviewLimit(ctx context.Context, create bool, preview func(context.Context) Preview) Preview {
	limit := previewLimit
	if create {
		limit = createPreviewLimit >> min(e.unansweredPreviews.Load(), maxHalvings)
	}
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	result := preview(ctx)
	if create && ctx.Err() != nil {
		e.unansweredPreviews.Add(1)
		return Preview{}
	}
	e.unansweredPreviews.Store(0)
	return result
}

// addsMailPolicy reports whether a wanted mail policy is not one that the holder has in the same zone.
func (r Request) addsMailPolicy() bool {
	held := setOf(r.Held)
	return slices.ContainsFunc(r.Wanted, func(record Record) bool {
		return record.Policy() != "" && (r.New || !held[record.Place()])
	})
}

// previewConfirmed fails a plan only on a fresh read.
func (e *Engine) previewConfirmed(ctx context.Context, request Request) (Preview, error) {
	preview, unanswered := e.preview(ctx, request, dns.Cached)
	if preview.Blocker != nil {
		return e.preview(ctx, request, dns.Fresh)
	}
	return preview, unanswered
}

// preview also gives the errors that say nothing about the apply, such as a timeout.
func (e *Engine) preview(ctx context.Context, request Request, freshness dns.Freshness) (Preview, error) {
	request, _, err := e.withOwnID(ctx, request, dns.Cached)
	if err != nil {
		return Preview{}, err
	}
	p, err := e.plan(ctx, request)
	preview := e.previewPlan(ctx, p, freshness)
	var lasting, passing []error
	for _, failure := range slices.Concat(Each(err), Each(preview.Failure)) {
		switch {
		case errors.Is(failure, ErrOutside):
			preview.Blocker = failures(append(Each(preview.Blocker), failure))
		case willRecur(failure):
			lasting = append(lasting, failure)
		default:
			passing = append(passing, failure)
		}
	}
	preview.Failure = failures(lasting)
	return preview, failures(passing)
}

// willRecur reports whether an error is an answer, which an apply would get too.
func willRecur(err error) bool {
	return errors.Is(err, zones.ErrUnusable) || zones.Unreachable(err) || errors.Is(err, dns.ErrCredentials) ||
		errors.Is(err, ErrDomain) || errors.Is(err, ledger.ErrRejected)
}

// previewPlan decides the claims and the releases together, as they follow each other in an apply.
func (e *Engine) previewPlan(ctx context.Context, p plan, freshness dns.Freshness) Preview {
	// The places that are not held are a transient holder's, which come and go within the apply.
	held := setOf(p.Held)
	releases := lo.Filter(p.releases, func(old surplus, _ int) bool { return old.err == nil && held[old.Place] })
	steps := p.claimSteps(p.claims, round{})
	for _, old := range releases {
		steps = append(steps, p.previewStep(old))
	}
	outcomes := e.Decide(ctx, steps, freshness)

	preview := Preview{Notices: p.notices()}
	replaced, arriving := map[Place]bool{}, map[Place]bool{}
	for i, claim := range p.claims {
		if outcomes[i].CreatedRecord {
			outcomes[i].Err = e.reservePolicy(Record{Zone: claim.Zone, Record: claim.record})
		}
		if outcomes[i].DeletedRecord && claim.zone.Protects(ctx, claim.Name) {
			outcomes[i].Err = &ledger.RetargetError{Record: claim.record, Kept: ledger.Keep{Reason: ledger.KeptProtected}}
		}
		replaced[Place{Zone: claim.Zone, Key: outcomes[i].Replaced}] = true
		arriving[claim.Place] = arriving[claim.Place] || claim.first
		preview.addClaim(claim, outcomes[i], !p.Transient && !claim.first && claim.hasDrifted(p.want(claim.record)))
		to := Place{Zone: claim.movesTo, Key: claim.Key}
		if claim.standing == leaving && arriving[to] && to != claim.Place {
			preview.Changes = append(preview.Changes, awaitsMove(claim.Place, to.Zone))
		}
	}
	for n, old := range releases {
		step, outcome := steps[len(p.claims)+n], outcomes[len(p.claims)+n]
		outcome.DeletedRecord = outcome.DeletedRecord || replaced[old.Place]
		if outcome.Err == nil || errors.Is(outcome.Err, ledger.ErrRejected) {
			_, outcome = e.UnderProtection(ctx, step, outcome)
			preview.Changes = append(preview.Changes, p.plannedRelease(old, outcome))
		}
	}
	for _, old := range p.releases {
		if old.stays {
			preview.Changes = append(preview.Changes, awaitsMove(old.Place, old.movesTo))
		} else if old.err != nil && old.standing == left {
			preview.Changes = append(preview.Changes, old.notice(lo.Ternary(p.destroyed, DestroyLeaves, UpdateMoves),
				"%s is out of reach, and DNS now uses zone %s. Its claim will leave the state", old.Place, old.movesTo))
		}
	}
	return preview
}

// previewStep has the claims with the same owner and certificate leave together,
// as those of an apex and its wildcard do.
func (p plan) previewStep(old surplus) Step {
	step := p.releaseStep(old, !p.destroyed && !p.Transient)
	release, _ := step.Action.(ledger.Release)
	sidecar, _ := old.pair.Sidecar()
	own, claimed := sidecar.Claim(p.ID)
	for _, other := range sidecar.Claims() {
		if claimed && other.ID != p.ID && other.Owner == own.Owner && other.Cert == own.Cert {
			release.IDs = append(release.IDs, other.ID)
		}
	}
	step.Action = release
	return step
}

// hasDrifted is false for a change of owner or certificate, which the plan shows already.
func (p placement) hasDrifted(want ledger.Want) bool {
	drift := []ledger.Status{ledger.RecordMissing, ledger.RecordChanged, ledger.ClaimMissing}
	return slices.Contains(drift, p.pair.Status(want))
}

func (p *Preview) addClaim(claim placement, outcome ledger.Outcome, drifted bool) {
	failure := &PlaceError{Place: claim.Place, Doing: "claiming", Err: outcome.Err}
	conflict, _ := errors.AsType[*ledger.ConflictError](outcome.Err)
	_, retarget := errors.AsType[*ledger.RetargetError](outcome.Err)
	_, secondPolicy := errors.AsType[*ledger.SecondPolicyError](outcome.Err)
	switch changesValue := outcome.DeletedRecord || retarget; {
	case claim.mayLag(outcome.Err):
		p.Notices = append(p.Notices, claim.lags(outcome.Err))
	case drifted && !changesValue:
		// Even a second mail policy only warns here: an error would also stop a destroy, which plans this first.
		p.Changes = append(p.Changes, plannedRepair(claim.Place, outcome))
	case secondPolicy, claim.first && conflict != nil && conflict.SameOwner:
		p.Blocker = failures(append(Each(p.Blocker), failure))
	case outcome.Err != nil:
		p.Failure = append(Failures(Each(p.Failure)), failure)
	}
	p.Notices = append(p.Notices, claim.harms(outcome)...)
	if claim.first { // Otherwise the refresh has said it.
		p.Notices = append(p.Notices, claim.unseen()...)
	}
}

func awaitsMove(place Place, to dns.ZoneID) Notice {
	return place.notice(UpdateMoves, "%s is kept up there until DNS is seen to use zone %s, which gets the record too",
		place, to)
}

func plannedRepair(place Place, outcome ledger.Outcome) Notice {
	switch {
	case outcome.Err != nil:
		return place.notice(UpdateCannotRepair, "%s will fail: %w", place, outcome.Err)
	case outcome.CreatedRecord:
		return place.notice(UpdateRepairs, "%s is missing, and will be put back", place)
	}
	return place.notice(UpdateRepairs, "%s has lost this resource's claim, which will be made again", place)
}

func (p plan) plannedRelease(old surplus, outcome ledger.Outcome) Notice {
	change, moves := Notice{Place: old.Place, Keep: outcome.Kept}, old.standing == left && !p.destroyed
	fate := errors.New("is already gone")
	switch {
	case outcome.Err != nil:
		fate = fmt.Errorf("will fail: %w", outcome.Err)
	case outcome.DeletedRecord && moves:
		fate, change.NextStep = fmt.Errorf("will be deleted there, once it is in zone %s", old.movesTo), ResolversLag
	case outcome.DeletedRecord:
		fate = errors.New("will be deleted")
	case outcome.Kept.Certificate != "":
		fate = fmt.Errorf("stays, because %s, unless the same run deletes that certificate", outcome.Kept)
	case outcome.Kept.Reason != "":
		fate = fmt.Errorf("stays, because %s", outcome.Kept)
	}
	switch change.Cause = fmt.Errorf("%s %w", old.Place, fate); {
	case p.destroyed && (outcome.Kept.Unexpected() || outcome.Err != nil):
		change.Title = DestroyLeaves
	case moves:
		change.Title = UpdateMoves
	case outcome.DeletedRecord && !p.destroyed:
		change.Title = UpdateDeletes
	}
	return change
}
