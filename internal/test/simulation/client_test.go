package simulation

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"time"

	"terraform-provider-shared/internal/claims"
	"terraform-provider-shared/internal/dns"
	"terraform-provider-shared/internal/ledger"
	"terraform-provider-shared/internal/zones"
)

// client is one configuration. It treats results as Terraform and the provider do.
type client struct {
	*world
	name      string
	resources []*resource
}

// kind is how a resource finds its records.
type kind int

const (
	plain kind = iota
	// naming is a plain one with certificate_arn.
	naming
	validating
	untilIssued
)

// config is a resource's arguments.
type config struct {
	records []dns.Record
	cert    *certificate
}

// resource is one instance: its settings, its saved state, and what it was promised.
type resource struct {
	name        string
	kind        kind
	owner       ledger.Owner
	adopt, wait bool
	creations   int

	id                  ledger.ClaimID
	applied             config
	held                []claims.Place
	tainted, incomplete bool

	// The world's lock guards the rest. Promised lists the records that its last
	// apply reported as claimed, less those that it has since begun to give up.
	promised []dns.Record
	// drawn is every id that it has used, and certs every certificate.
	drawn []ledger.ClaimID
	certs []*certificate
}

func newClient(w *world, index int) *client {
	c := &client{world: w, name: string(rune('a' + index))}
	dice := w.dice(c.name)
	for i := range 1 + dice.IntN(2) {
		c.resources = append(c.resources, &resource{
			name: c.name + string(rune('a'+i)), kind: pick(dice, plain, plain, naming, naming, validating, untilIssued),
			owner: pick[ledger.Owner](dice, "one", "two"), adopt: dice.IntN(12) == 0, wait: dice.IntN(5) == 0,
		})
	}
	w.resources = append(w.resources, c.resources...)
	return c
}

func (c *client) work() {
	dice := c.dice(c.name + " work")
	for range 2 + dice.IntN(4) {
		time.Sleep(between(dice, 0, c.span))
		c.run(func(p *process, r *resource, dice *rand.Rand) {
			// A refresh fills the cache with reads that go stale.
			if r.id != "" && dice.IntN(2) == 0 {
				_, _ = p.refresh(r)
				time.Sleep(between(dice, 0, time.Second))
			}
			if r.id != "" && dice.IntN(3) == 0 {
				_ = p.destroy(r)
				return
			}
			next := c.configure(r, dice)
			if err := p.apply(r, next); (err != nil || p.dead.Load()) && r.applied.cert != nil && next.cert != r.applied.cert {
				c.locked(func() {
					c.seen[abandoned]++
					next.cert.deleted = true
				})
			}
		})
	}
}

func (c *client) configure(r *resource, dice *rand.Rand) config {
	from := allRecords
	if r.kind >= validating {
		from = proofs
	}
	// The first record is wanted most, so that clients meet there.
	next := config{cert: r.applied.cert}
	next.records = slices.DeleteFunc(slices.Clone(from), func(record dns.Record) bool { return (dice.IntN(4) == 0) == (record == from[0]) })
	if r.kind >= validating && len(next.records) == 0 {
		next.records = from[:1]
	}
	if r.kind >= validating || r.kind == naming && (next.cert == nil || dice.IntN(2) == 0) {
		c.locked(func() {
			next.cert = c.request(pick(dice, regions...), slices.DeleteFunc(slices.Clone(next.records), func(r dns.Record) bool {
				return !slices.Contains(proofs, r)
			}))
			next.cert.stuck = r.kind >= validating && dice.IntN(5) == 0 && !c.calm
			r.certs = append(r.certs, next.cert)
		})
	}
	return next
}

// run is one process, which works on the client's resources at once.
func (c *client) run(each func(*process, *resource, *rand.Rand)) {
	p := c.newProcess(c.name, c.resources)
	defer p.stop()
	var calls sync.WaitGroup
	for _, r := range c.resources {
		dice := c.dice(r.name)
		calls.Go(func() {
			time.Sleep(between(dice, 0, 60*time.Millisecond))
			each(p, r, dice)
		})
	}
	calls.Wait()
	c.locked(p.checkWarned)
}

// converge checks P5. With the faults over, the configuration of the last apply
// is applied if its plan is not empty. That succeeds, and then the plan is empty and true.
func (c *client) converge() {
	for _, last := range []bool{false, true} {
		c.run(func(p *process, r *resource, _ *rand.Rand) {
			if r.id == "" || slices.ContainsFunc(r.applied.records, c.isTakenByAnotherValue) {
				return
			}
			status, err := p.refresh(r)
			if !last && err == nil && (status != claims.AtRest(r.kind == untilIssued) || r.tainted) {
				err = p.apply(r, r.applied)
			}
			c.locked(func() {
				if err != nil || last && status != claims.AtRest(r.kind == untilIssued) {
					c.breach("P5: with no fault, %s does not converge: %s, %v", r.name, status, err)
				} else if last {
					c.checkEmptyPlanIsTrue(r)
				}
			})
		})
	}
}

func (c *client) leave() {
	c.run(func(p *process, r *resource, _ *rand.Rand) {
		if err := p.destroy(r); err != nil {
			c.locked(func() { c.breach("P5: the destroy of %s failed with no fault: %v", r.name, err) })
		}
	})
}

func (r *resource) holder(c config) claims.Holder {
	holder := claims.Holder{ID: r.id, Owner: r.owner, Held: r.held, Transient: r.kind == untilIssued}
	if c.cert != nil {
		holder.Certificate = c.cert.arn
	}
	return holder
}

func inZones(records []dns.Record) (placed []claims.Record) {
	for _, record := range records {
		zone := dns.ZoneID("example.com")
		if record.Name.Within("example.org") {
			zone = "example.org"
		}
		placed = append(placed, claims.Record{Zone: zone, Record: record})
	}
	return placed
}

func (p *process) refresh(r *resource) (ledger.Status, error) {
	if r.incomplete {
		return claims.Incomplete, nil
	}
	result, err := p.engine.Refresh(p.ctx, r.holder(r.applied), inZones(r.applied.records), zones.Choice{})
	if err == nil && p.calm {
		r.held = result.Held
	}
	return result.Status, err
}

func (p *process) apply(r *resource, next config) error {
	if r.tainted {
		if err := p.destroy(r); err != nil {
			return err
		}
	}
	request := claims.Request{
		Holder: r.holder(next), Wanted: inZones(next.records), TTL: 300, New: r.id == "", Adopt: r.adopt, WaitForPropagation: r.wait,
	}
	if request.New {
		r.creations++
		request.ID = ledger.ClaimID(fmt.Sprintf("%sclaim%c", r.name, 'a'+r.creations))
	}
	p.locked(func() { p.begin(r, request.ID, next.records) })
	result, err := p.write(r, request, next)
	p.locked(func() { p.end(r, request.ID, next.records, result, err) })
	if !p.dead.Load() && (err == nil || len(result.Held) > 0) {
		r.id, r.held, r.tainted, r.incomplete = request.ID, result.Held, err != nil && request.New, err != nil
		if err == nil || request.New {
			r.applied = next
		}
	}
	return err
}

func (p *process) write(r *resource, request claims.Request, next config) (claims.Result, error) {
	if r.kind < validating {
		return p.engine.Reconcile(p.ctx, request)
	}
	limit := runLimit
	p.locked(func() {
		if next.cert.stuck {
			limit = 5 * time.Second
		}
	})
	ctx, cancel := context.WithTimeout(p.ctx, limit)
	defer cancel()
	validated, err := p.engine.Validate(ctx, claims.Validation{
		Request: request, Wait: true, Known: !request.New && next.cert == r.applied.cert,
	})
	return validated.Result, err
}

func (p *process) destroy(r *resource) error {
	p.locked(func() { p.begin(r, r.id, nil) })
	result, err := p.engine.Destroy(p.ctx, r.holder(r.applied))
	p.locked(func() { p.end(r, r.id, nil, result, err) })
	switch {
	case p.dead.Load():
	case err == nil:
		r.id, r.applied, r.held, r.tainted, r.incomplete = "", config{}, nil, false, false
	case len(result.Held) < len(r.held):
		r.held, r.incomplete = result.Held, true
	}
	return err
}
