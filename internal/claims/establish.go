package claims

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"terraform-provider-shared/internal/ledger"
)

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
