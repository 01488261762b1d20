package claims

import (
	"cmp"
	"context"
	"errors"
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
	// Destroy means that the holder is going.
	Destroy bool
	Changes []PlannedChange
	Notices []Notice
	// Failure is why the apply would fail. The same apply may remove its cause, so it is only a warning.
	Failure error
	// Blocker fails the plan: the apply would add a second value where a name has room for one,
	// or for a mail policy that could not be ruled out. Otherwise the same apply could delete the first,
	// fail to add the second, and leave none. A name outside its zone fails it too, since no apply can mend that.
	Blocker error
}

// PlannedChange is what an apply would do to a record that the holder already claims.
type PlannedChange struct {
	Place Place
	// Released means that the holder lets go of it. Otherwise its claim is to be repaired.
	Released bool
	// MovesTo is the zone in which the holder claims a released record first, if any.
	MovesTo dns.ZoneID
	// AwaitsMove means that it stays, since DNS may still look for it here.
	AwaitsMove bool
	// Forgotten means that it has moved, and that this copy is out of reach.
	Forgotten bool
	ledger.Outcome
}

// PreviewDestroy says what [Engine.Destroy] would do.
func (e *Engine) PreviewDestroy(ctx context.Context, holder Holder) Preview {
	ctx, cancel := context.WithTimeout(ctx, previewLimit)
	defer cancel()
	holder.destroyed, holder.previewingDestroy = true, true
	p, _ := e.plan(ctx, Request{Holder: holder})
	return Preview{Destroy: true, Changes: e.previewPlan(ctx, p, dns.Cached).Changes}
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
	outcomes := e.decide(ctx, steps, freshness)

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
			preview.Changes = append(preview.Changes, PlannedChange{Place: claim.Place, MovesTo: to.Zone, AwaitsMove: true})
		}
	}
	for n, old := range releases {
		step, outcome := steps[len(p.claims)+n], outcomes[len(p.claims)+n]
		outcome.DeletedRecord = outcome.DeletedRecord || replaced[old.Place]
		if outcome.Err == nil || errors.Is(outcome.Err, ledger.ErrRejected) {
			change := PlannedChange{Place: old.Place, Released: true}
			if _, change.Outcome = e.UnderProtection(ctx, step, outcome); old.standing == left && !p.destroyed {
				change.MovesTo = old.movesTo // Otherwise it goes from both zones.
			}
			preview.Changes = append(preview.Changes, change)
		}
	}
	for _, old := range p.releases {
		if forgotten := old.err != nil && old.standing == left; old.stays || forgotten {
			preview.Changes = append(preview.Changes, PlannedChange{
				Place: old.Place, Released: true, MovesTo: old.movesTo, AwaitsMove: old.stays, Forgotten: forgotten,
			})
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
		p.Changes = append(p.Changes, PlannedChange{Place: claim.Place, Outcome: outcome})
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
