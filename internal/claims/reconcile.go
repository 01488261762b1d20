package claims

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"terraform-provider-shared/internal/ledger"
)

// Holder is a resource instance, as its configuration and state describe it.
type Holder struct {
	ID    ledger.ClaimID
	Owner ledger.Owner
	// Certificate is optional.
	Certificate ARN
	// Transient holders release their claims once the certificate is issued,
	// so that certificate alone keeps no record.
	Transient bool
	// Held lists every place where a claim may exist. Where a name is in two
	// zones, the first is the current one.
	Held []Place
}

func (h Holder) scope() searchScope { return searchScope{own: h.Certificate, ignoreOwn: h.Transient} }

// Request asks for a holder to have exactly the wanted claims.
type Request struct {
	Holder
	Wanted []Record
	TTL    ledger.TTL
	// New means that the id is not saved anywhere yet, so a kill would lose it.
	New bool
	// Adopt applies delete_preexisting to first claims, and AdoptHeld to the rest.
	Adopt, AdoptHeld bool
	// Retime says that the user changed the TTL.
	Retime             bool
	WaitForPropagation bool

	// await, if set, runs while the records are in place.
	await func(context.Context) error
}

// Result is valid even beside an error.
type Result struct {
	// Held replaces [Holder.Held].
	Held    []Place
	Notices []Notice
}

// PlaceError is a failure at one record.
type PlaceError struct {
	Place Place
	// Doing is a verb in its -ing form.
	Doing string
	Err   error
}

func (e *PlaceError) Error() string { return fmt.Sprintf("%s %s: %v", e.Doing, e.Place, e.Err) }
func (e *PlaceError) Unwrap() error { return e.Err }

// reconciliation is one call in progress.
type reconciliation struct {
	engine  *Engine
	request Request
	result  Result
	account ledger.AccountTag
	zones   map[ZoneID]Zone
}

func (e *Engine) begin(request Request) *reconciliation {
	return &reconciliation{engine: e, request: request, result: Result{Held: slices.Clone(request.Held)}, zones: map[ZoneID]Zone{}}
}

// Reconcile ensures the wanted claims, and only then releases the others. It
// never waits for a certificate to fall out of use: that claim stays held.
func (e *Engine) Reconcile(ctx context.Context, request Request) (Result, error) {
	r := e.begin(request)
	if err := r.establish(ctx); err != nil {
		return r.result, err
	}
	var current []Place
	if !request.Transient {
		for _, record := range request.Wanted {
			current = append(current, record.Place)
		}
	}
	surplus := except(r.result.Held, current)
	r.result.Held = slices.Concat(current, surplus)
	held, err := r.release(ctx, surplus, !request.Transient)
	r.result.Notices = append(r.result.Notices, held...)
	return r.result, err
}

// Destroy releases every claim. It holds on to one that a certificate needs
// for the guard's grace, since ACM says "in use" for a while after that has ended.
func (e *Engine) Destroy(ctx context.Context, holder Holder) (Result, error) {
	r := e.begin(Request{Holder: holder})
	grace := e.guard.Grace
	if deadline, set := ctx.Deadline(); set {
		grace = min(grace, time.Until(deadline)/2) // Leave time for the release itself.
	}
	for end := time.Now().Add(grace); ; {
		held, err := r.release(ctx, slices.Clone(r.result.Held), time.Now().Before(end))
		if err != nil || len(held) == 0 {
			return r.result, err
		}
		e.log(ctx, fmt.Sprintf("waiting up to %s for certificates to stop using %v", time.Until(end).Round(time.Second), r.result.Held))
		if err := sleep(ctx, min(recent, time.Until(end))); err != nil {
			return r.result, fmt.Errorf("waiting for certificates to stop using %v: %w", r.result.Held, err)
		}
	}
}

// release gives up the claims at places, and explains each that stays held.
func (r *reconciliation) release(ctx context.Context, places []Place, hold bool) (held []Notice, err error) {
	tasks := make([]task, len(places))
	for i, place := range places {
		tasks[i] = task{zone: r.engine.zoneOf(place), name: place.Name}
		tasks[i].step.Release = &ledger.Release{IDs: []ledger.ClaimID{r.request.ID}, Hold: hold}
	}
	var failures []error
	for i, v := range r.engine.run(ctx, tasks, r.request.scope()) {
		place := places[i]
		switch {
		case errors.Is(v.Err, ErrNoZone):
			r.notify(noZoneNotice(place.Zone))
		case v.Err != nil:
			failures = append(failures, &PlaceError{place, "releasing", v.Err})
			continue
		case v.Held:
			held = append(held, heldNotice(place, v))
			continue
		case v.Kept != "":
			r.notify(keptNotice(place, v))
		case v.DeletedRecord:
			r.noteSkipped(v)
		}
		r.result.Held = except(r.result.Held, []Place{place})
	}
	return held, errors.Join(failures...)
}

// noteSkipped warns once per process.
func (r *reconciliation) noteSkipped(v verdict) {
	if len(v.search.skipped) > 0 && !r.engine.warnedOfSkips.Swap(true) {
		r.notify(skippedNotice(v.search.skipped))
	}
}

func (r *reconciliation) notify(notice Notice) {
	if !slices.Contains(r.result.Notices, notice) {
		r.result.Notices = append(r.result.Notices, notice)
	}
}

func except(places, removed []Place) []Place {
	return slices.DeleteFunc(slices.Clone(places), func(p Place) bool { return slices.Contains(removed, p) })
}
