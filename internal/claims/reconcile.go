package claims

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/samber/lo"
	"github.com/samber/lo/parallel"

	"terraform-provider-shared/internal/certs"
	"terraform-provider-shared/internal/dns"
	"terraform-provider-shared/internal/ledger"
	"terraform-provider-shared/internal/wait"
)

// applier writes one plan, and keeps the result true at every point where that can fail.
type applier struct {
	*Engine
	plan   plan
	result Result
	// behind holds the sets for which an old zone refused a claim. Their old values stay, or an edit would leave none.
	behind map[openSet]bool
}

func (e *Engine) newApplier(request Request) *applier {
	a := &applier{Engine: e, plan: plan{Request: request}, result: Result{ID: request.ID}, behind: map[openSet]bool{}}
	if !request.New {
		a.result.Held = slices.Clone(request.Held)
	}
	return a
}

func (a *applier) notify(notices ...Notice) { a.result.Notices = append(a.result.Notices, notices...) }

// Reconcile makes the wanted claims, and only then releases the others. It
// never waits for a certificate to fall out of use: that claim stays held.
func (e *Engine) Reconcile(ctx context.Context, request Request) (Result, error) {
	ctx, _ = wait.Track(ctx)
	a := e.newApplier(request)
	err := a.prepare(ctx)
	if err == nil {
		err = a.apply(ctx, nil)
	}
	return a.result, err
}

// prepare makes the plan.
func (a *applier) prepare(ctx context.Context) error {
	request, copied, err := a.withOwnID(ctx, a.plan.Request, dns.Fresh)
	if err != nil {
		return err
	}
	if copied != nil {
		a.result = Result{ID: request.ID, Notices: copied}
	}
	a.plan, err = a.Engine.plan(ctx, request)
	return err
}

// apply runs whileClaimed, if it is set, between the claims and the releases.
func (a *applier) apply(ctx context.Context, whileClaimed func(context.Context) error) error {
	if err := a.claimAll(ctx, whileClaimed); err != nil {
		return err
	}
	if !a.plan.Transient { // The configured places come first.
		a.result.Held = lo.Uniq(slices.Concat(a.plan.claimedPlaces()[:len(a.plan.Wanted)], a.result.Held))
	}
	deferred, err := a.release(ctx, a.plan.releases, !a.plan.Transient)
	for _, one := range deferred {
		a.notify(one.notice(ClaimKept, "this resource no longer wants %s, but %s still needs it, so the claim stays",
			one.Place, one.kept.Certificate))
	}
	return err
}

// withOwnID gives the request a new id if its state is a copy: if its
// claims in DNS all have another owner and another certificate.
func (e *Engine) withOwnID(ctx context.Context, request Request, freshness dns.Freshness) (Request, []Notice, error) {
	own := request.Certificate.Ref()
	if !request.MayBeCopy || own == "" {
		return request, nil, nil
	}
	sites := e.observe(ctx, request.Held, freshness)
	if err := outages(sites); err != nil {
		return request, nil, err
	}
	var copied []Notice
	for _, seen := range slices.Backward(sites) {
		claim, found := seen.claim(request.ID)
		if !found {
			continue
		}
		if claim.Owner == request.Owner || claim.Cert == "" || claim.Cert == own {
			return request, nil, nil
		}
		copied = []Notice{{Title: StateCopied, Command: ReleaseCommand(claim.ID, ""), Cause: fmt.Errorf(
			"claim %s is held by %s for another certificate, so it was left alone, and this resource has drawn a new one",
			claim.ID, claim.Owner)}}
	}
	if copied != nil {
		request.ID, request.Held, request.New = e.NewClaimID(), nil, true
	}
	return request, copied, nil
}

// Destroy releases every claim. It holds on to one that a certificate needs
// for the grace, since ACM says "in use" for a while after that has ended.
func (e *Engine) Destroy(ctx context.Context, holder Holder) (Result, error) {
	grace := e.Certs.Grace
	if deadline, set := ctx.Deadline(); set {
		grace = min(grace, time.Until(deadline)/2) // Leave time for the release itself.
	}
	return e.releaseAll(ctx, holder, grace)
}

// Abandon releases the claims with no wait, for a caller that cannot save them.
func (e *Engine) Abandon(ctx context.Context, holder Holder) (Result, error) {
	return e.releaseAll(ctx, holder, 0)
}

func (e *Engine) releaseAll(ctx context.Context, holder Holder, grace time.Duration) (Result, error) {
	ctx, _ = wait.Track(ctx)
	holder.destroyed = true
	a, graceEnds := e.newApplier(Request{Holder: holder}), time.Now().Add(grace)
	if err := a.prepare(ctx); err != nil {
		return a.result, err
	}
	left := a.plan.releases
	// Once a wait frees no certificate, the last round defers nothing: the claims go, and their records stay.
	for mayDefer := grace > 0; ; {
		deferred, err := a.release(ctx, left, mayDefer)
		if err != nil || len(deferred) == 0 {
			return a.result, err
		}
		if mayDefer, err = e.awaitUnused(ctx, deferred, graceEnds); err != nil {
			return a.result, err
		}
		left = lo.Map(deferred, func(d deferral, _ int) surplus { return d.surplus })
	}
}

// awaitUnused reports whether any of the certificates fell out of use, or may have been deleted, within its grace.
func (e *Engine) awaitUnused(ctx context.Context, deferred []deferral, latest time.Time) (bool, error) {
	blockers := lo.UniqBy(deferred, func(d deferral) string { return d.kept.Certificate })
	freed := parallel.Map(blockers, func(d deferral, _ int) bool {
		e.Log(ctx, fmt.Sprintf("waiting for %s to stop using %s", d.kept.Certificate, d.Place))
		if d.kept.Reason == ledger.KeptIdle {
			return e.Certs.AwaitDeletes(ctx, latest)
		}
		arn, _ := certs.ParseARN(d.kept.Certificate)
		return e.Certs.AwaitUnused(ctx, arn, latest)
	})
	if ctx.Err() != nil {
		err := fmt.Errorf("waiting for %s to stop using it: %w", blockers[0].kept.Certificate, ctx.Err())
		return false, &PlaceError{Place: blockers[0].Place, Doing: "releasing", Err: err}
	}
	return slices.Contains(freed, true), nil
}
