package simulation

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"time"

	"terraform-provider-shared/internal/claims"
	"terraform-provider-shared/internal/ledger"
)

// client is one configuration. It treats results as Terraform and the provider do.
type client struct {
	*world
	name      string
	resources []*resource
}

// resource is one instance: its settings, its saved state, and what it was promised.
type resource struct {
	name        string
	owner       ledger.Owner
	adopt, wait bool
	creations   int

	id      ledger.ClaimID
	held    []claims.Place
	tainted bool

	// promised lists the records that its last apply reported as claimed, less
	// those that it has since begun to give up. The world's lock guards it.
	promised []ledger.Name
	// drawn is every id that it has used.
	drawn []ledger.ClaimID
}

func newClient(w *world, index int) *client {
	c := &client{world: w, name: string(rune('a' + index))}
	dice := w.dice(c.name)
	for i := range 1 + dice.IntN(2) {
		c.resources = append(c.resources, &resource{
			name: c.name + string(rune('a'+i)), owner: pick[ledger.Owner](dice, "one", "two"), adopt: dice.IntN(12) == 0, wait: dice.IntN(5) == 0,
		})
	}
	w.resources = append(w.resources, c.resources...)
	return c
}

func (c *client) work() {
	dice := c.dice(c.name + " work")
	for range 2 + dice.IntN(3) {
		time.Sleep(between(dice, 0, time.Second))
		c.run(func(p *process, r *resource, dice *rand.Rand) {
			// A refresh fills the cache with reads that go stale.
			if r.id != "" && dice.IntN(2) == 0 {
				_, _ = p.engine.Refresh(p.contextOf(r), r.holder(), nil)
				time.Sleep(between(dice, 0, time.Second))
			}
			if r.id != "" && dice.IntN(3) == 0 {
				_ = p.destroy(r)
				return
			}
			// The first name is wanted most, so that clients meet there.
			wanted := slices.DeleteFunc(slices.Clone(recordNames), func(name ledger.Name) bool { return (dice.IntN(4) == 0) == (name == recordNames[0]) })
			_ = p.apply(r, wanted)
		})
	}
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
}

// converge checks P5: with the faults over, one apply succeeds, and then there is nothing to do.
func (c *client) converge() {
	wanted := slices.DeleteFunc(slices.Clone(recordNames[:2]), c.isTakenByAnotherValue)
	c.run(func(p *process, r *resource, _ *rand.Rand) {
		if err := p.apply(r, wanted); err != nil {
			c.locked(func() { c.breach("P5: the apply of %s failed with no fault: %v", r.name, err) })
		}
	})
	c.run(func(p *process, r *resource, _ *rand.Rand) {
		if standing, err := p.engine.Refresh(p.contextOf(r), r.holder(), records(wanted)); err != nil || standing.Status != ledger.Claimed {
			c.locked(func() { c.breach("P5: the plan of %s is not empty: %s, %v", r.name, standing.Status, err) })
		}
	})
}

func (c *client) leave() {
	c.run(func(p *process, r *resource, _ *rand.Rand) {
		if err := p.destroy(r); err != nil {
			c.locked(func() { c.breach("P5: the destroy of %s failed with no fault: %v", r.name, err) })
		}
	})
}

func (r *resource) holder() claims.Holder {
	return claims.Holder{ID: r.id, Owner: r.owner, Held: r.held}
}

func records(names []ledger.Name) []claims.Record {
	wanted := make([]claims.Record, len(names))
	for i, name := range names {
		wanted[i] = claims.Record{Place: claims.Place{Zone: zoneID, Name: name}, Target: target}
	}
	return wanted
}

func (p *process) apply(r *resource, wanted []ledger.Name) error {
	if r.tainted {
		if err := p.destroy(r); err != nil {
			return err
		}
	}
	request := claims.Request{Holder: r.holder(), Wanted: records(wanted), TTL: 300, New: r.id == "", Adopt: r.adopt, WaitForPropagation: r.wait}
	if request.New {
		r.creations++
		request.ID = ledger.ClaimID(fmt.Sprintf("%sclaim%c", r.name, 'a'+r.creations))
	}
	p.locked(func() { p.begin(r, request.ID, wanted) })
	result, err := p.engine.Reconcile(p.contextOf(r), request)
	p.locked(func() { p.end(p, r, request.ID, wanted, result, err) })
	if !p.dead.Load() && (err == nil || len(result.Held) > 0) {
		r.id, r.held, r.tainted = request.ID, result.Held, err != nil && request.New
	}
	return err
}

func (p *process) destroy(r *resource) error {
	p.locked(func() { p.begin(r, r.id, nil) })
	result, err := p.engine.Destroy(p.contextOf(r), r.holder())
	p.locked(func() { p.end(p, r, r.id, nil, result, err) })
	if err == nil && !p.dead.Load() {
		r.id, r.held, r.tainted = "", nil, false
	}
	return err
}
