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

// establish leaves every wanted record in place and claimed.
func (r *reconciliation) establish(ctx context.Context) error {
	if err := r.prepare(ctx); err != nil {
		return err
	}
	mayWait := r.request.await != nil || slices.ContainsFunc(r.request.Wanted, r.awaitsPropagation)
	pending := r.request.New && mayWait
	if err := r.ensure(ctx, pending, r.awaitsPropagation); err != nil {
		return err
	}
	if r.request.await != nil {
		if err := r.request.await(ctx); err != nil {
			return err
		}
	}
	if !pending {
		return nil
	}
	return r.ensure(ctx, false, func(record Record) bool { return r.zones[record.Zone].MayLoseChanges })
}

func (r *reconciliation) awaitsPropagation(record Record) bool {
	return r.request.WaitForPropagation || r.zones[record.Zone].MayLoseChanges
}

// prepare checks every record against its zone before the first write.
func (r *reconciliation) prepare(ctx context.Context) error {
	for _, record := range r.request.Wanted {
		zone, err := r.engine.zoneHolding(ctx, record.Place)
		if err != nil {
			return err
		}
		r.zones[zone.ID] = zone
		if zone.Private && record.Target.IsACMTarget() {
			r.notify(privateZoneNotice(zone))
		}
	}
	identity := r.request.Certificate.Identity
	if identity == (Identity{}) && slices.ContainsFunc(r.request.Wanted, func(w Record) bool { return w.Target.IsACMTarget() }) {
		var err error
		if identity, err = r.engine.certs.identity(ctx); err != nil {
			return err
		}
	}
	r.account = identity.tag()
	return nil
}

// ensure claims the wanted records, again if Route 53 loses a change.
func (r *reconciliation) ensure(ctx context.Context, pending bool, awaits func(Record) bool) error {
	for records, again := r.request.Wanted, false; len(records) > 0; again = true {
		tasks := make([]task, len(records))
		for i, record := range records {
			tasks[i] = task{zone: r.engine.zoneOf(record.Place), name: record.Name, fresh: again}
			tasks[i].step.Want = r.want(record, pending, awaits(record))
		}
		verdicts := r.engine.run(ctx, tasks, r.request.scope())
		var failures []error
		for i, v := range verdicts {
			failures = append(failures, r.noteClaim(records[i].Place, v))
		}
		if err := errors.Join(failures...); err != nil {
			return err
		}

		var lost []Record
		for i, v := range verdicts {
			if !awaits(records[i]) && (!v.CreatedRecord || !r.request.WaitForPropagation) {
				continue
			}
			r.engine.log(ctx, fmt.Sprintf("waiting for %s to reach all of Route 53's name servers", records[i].Place))
			err := ErrChangeLost // Without the reply there is no change to wait for.
			if v.change != "" {
				err = tasks[i].zone.changes.await(ctx, v.change)
			}
			if errors.Is(err, ErrChangeLost) {
				lost = append(lost, records[i])
			} else if err != nil {
				return &PlaceError{records[i].Place, "waiting for the propagation of", err}
			}
		}
		records, awaits = lost, func(Record) bool { return true }
	}
	return nil
}

func (r *reconciliation) want(record Record, pending, touch bool) *ledger.Want {
	request := r.request
	return &ledger.Want{
		Claim:     ledger.Claim{ID: request.ID, Owner: request.Owner, Since: time.Now(), Cert: request.Certificate.ref(), Pending: pending},
		Target:    record.Target,
		TTL:       request.TTL,
		Account:   r.account,
		Adopt:     request.AdoptHeld || request.Adopt && r.isFirstClaim(record.Place),
		Retime:    request.Retime,
		Supersede: request.New && !pending,
		Touch:     touch,
	}
}

func (r *reconciliation) isFirstClaim(place Place) bool {
	return !slices.Contains(r.request.Held, place)
}

func (r *reconciliation) noteClaim(place Place, v verdict) error {
	first := !slices.Contains(r.result.Held, place)
	if first && !v.untouched {
		r.result.Held = append(r.result.Held, place)
	}
	if v.Err != nil {
		return &PlaceError{place, "claiming", v.Err}
	}
	r.noteSkipped(v)
	if first && v.Sidecar.Origin() == ledger.External {
		r.notify(externalNotice(place))
	}
	if first && v.Sidecar.NearlyFull() {
		r.notify(nearlyFullNotice(place, v.Sidecar))
	}
	return nil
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
