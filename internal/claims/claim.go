package claims

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/samber/lo"
	"github.com/samber/lo/parallel"

	"terraform-provider-shared/internal/dns"
	"terraform-provider-shared/internal/ledger"
	"terraform-provider-shared/internal/wait"
	"terraform-provider-shared/internal/writer"
	"terraform-provider-shared/internal/zones"
)

// rewritePause comes before a commit that was lost is made again.
const rewritePause = 500 * time.Millisecond

// claimAll leaves every wanted record in place and claimed. If it has to wait,
// it writes twice: a claim is pending, or names its old certificate, until the wait is over.
func (a *applier) claimAll(ctx context.Context, whileClaimed func(context.Context) error) error {
	claims := a.plan.claims
	a.findAccount(ctx)
	a.notify(append(a.plan.notices(), a.plan.pendingMoves()...)...)
	for _, claim := range claims {
		a.notify(claim.unseen()...)
	}
	if err := describeZones(ctx, claims); err != nil {
		return err
	}
	first := round{keepCert: whileClaimed != nil, propagate: a.plan.WaitForPropagation}
	first.pending = a.plan.New && (whileClaimed != nil || slices.ContainsFunc(claims, first.awaits))
	results, err := a.claimUntilDurable(ctx, claims, first)
	if err == nil && whileClaimed != nil {
		err = whileClaimed(ctx)
	}
	if err != nil {
		return err
	}
	unfinished := lo.Filter(claims, func(_ placement, i int) bool {
		claim, _ := results[i].Sidecar.Claim(a.plan.ID)
		return first.pending || first.keepCert && claim.Cert != a.plan.Certificate.Ref()
	})
	_, err = a.claimUntilDurable(ctx, unfinished, round{})
	return err
}

// describeZones learns which of them may lose a commit. A refresh needs no right to ask that.
func describeZones(ctx context.Context, claims []placement) error {
	return failures(parallel.Map(claims, func(claim placement, i int) error {
		info, err := claim.zone.Describe(ctx, dns.Cached)
		if claims[i].zone.Info.MayLoseChanges = info.MayLoseChanges; err == nil || claim.mayLag(err) {
			return nil
		}
		return err
	}))
}

// mayLag reports whether an error is the no of a zone that is not the configured one, which only warns.
func (p placement) mayLag(err error) bool {
	return p.standing != configured && (zones.Unreachable(err) ||
		errors.Is(err, ledger.ErrRejected) || errors.Is(err, dns.ErrRefused) || errors.Is(err, dns.ErrFull))
}

func (p placement) lags(cause error) Notice {
	return p.notice(OldZoneBehind, "DNS may still look in zone %s, but %s cannot be brought up to date there: %w",
		p.Zone, p.Key, cause)
}

// findAccount asks AWS only if a header will name the credentials' account.
// A header can do without, and whoever has no AWS credentials has no account.
func (a *applier) findAccount(ctx context.Context) {
	takesIt := func(claim placement) bool { return ledger.TakesCredentialsAccount(claim.record) }
	if a.plan.account != "" || !slices.ContainsFunc(a.plan.claims, takesIt) {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, wait.RequestLimit)
	defer cancel()
	if identity, err := a.Certs.Identity(ctx); err == nil {
		a.plan.account = identity.Tag()
	}
}

// claimUntilDurable claims the records, again if a host loses a commit. It gives the results of the first try.
func (a *applier) claimUntilDurable(ctx context.Context, claims []placement, how round) ([]writer.Result, error) {
	results, lost, err := a.claim(ctx, claims, how)
	how.propagate, how.rewrite = true, true
	for err == nil && len(lost) > 0 {
		if err := wait.Sleep(ctx, rewritePause); err != nil {
			return nil, &PlaceError{Place: lost[0].Place, Doing: "waiting for the propagation of", Err: err}
		}
		_, lost, err = a.claim(ctx, lost, how)
	}
	return results, err
}

func (a *applier) claim(
	ctx context.Context, claims []placement, how round,
) (results []writer.Result, lost []placement, err error) {
	results = a.write(ctx, a.plan.claimSteps(claims, how))
	held := setOf(a.result.Held)
	errs := lo.Map(results, func(result writer.Result, i int) error {
		return a.noteClaim(claims[i], result, held[claims[i].Place])
	})
	if err := failures(errs); err != nil {
		return nil, nil, err
	}

	for i, claim := range claims {
		if results[i].Err != nil || !how.awaits(claim) && (!results[i].CreatedRecord || !a.plan.WaitForPropagation) {
			continue
		}
		a.Log(ctx, fmt.Sprintf("waiting for %s to reach all of its name servers", claim.Place))
		err := dns.ErrLost // Without the reply there is no commit to wait for.
		if results[i].Receipt != "" {
			err = claim.zone.Await(ctx, results[i].Receipt)
		}
		if errors.Is(err, dns.ErrLost) {
			lost = append(lost, claim)
		} else if err != nil {
			return nil, nil, &PlaceError{Place: claim.Place, Doing: "waiting for the propagation of",
				Err: wait.Explain(ctx, err)}
		}
	}
	return results, lost, nil
}

// noteClaim lists the place in the state, unless the write is known to have changed nothing.
func (a *applier) noteClaim(claim placement, result writer.Result, alreadyHeld bool) error {
	place := claim.Place
	if !alreadyHeld && !result.Untouched && claim.standing != copied {
		a.result.Held = append(a.result.Held, place)
	}
	if claim.mayLag(result.Err) {
		a.behind[claim.set()] = true
		a.notify(claim.lags(result.Err))
		return nil
	} else if result.Err != nil {
		return &PlaceError{Place: place, Doing: "claiming", Err: result.Err}
	}
	if result.HostRefusal != nil {
		a.notify(place.notice(TTLNotChanged, "%s keeps its old TTL, because the change was refused: %w", place,
			result.HostRefusal))
	}
	a.notify(claim.harms(result.Outcome)...)
	if alreadyHeld || claim.standing != configured {
		return nil
	}
	if result.Sidecar.Origin() == ledger.External {
		a.notify(place.notice(RecordOutlives, "%s was there before its first claim, so the last release will leave it "+
			"in place", place))
	}
	if limit := claim.zone.Rules().SidecarLimit; result.Sidecar.NearlyFull(limit) {
		a.notify(place.notice(SidecarNearlyFull, "the sidecar of %s is %d%% full, with %d claims",
			place, result.Sidecar.PercentFull(limit), len(result.Sidecar.Claims())))
	}
	return nil
}

// harms says what a claim that goes through may break, for a preview and an apply alike.
func (p placement) harms(outcome ledger.Outcome) []Notice {
	if outcome.CreatedRecord && p.shadowed != "" {
		return []Notice{p.notice(WildcardHidden, "%s has no record of its own, and *.%s does not answer for a name once "+
			"anything is at or under it", p.shadowed, p.shadowed.Parent())}
	}
	return nil
}
