package simulation

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"terraform-provider-shared/internal/certs"
	"terraform-provider-shared/internal/claims"
	"terraform-provider-shared/internal/dns"
	"terraform-provider-shared/internal/writer"
	"terraform-provider-shared/internal/zones"
)

const (
	runLimit = 5 * time.Minute
	// longestDelay bounds a stall, and how late a batch can land.
	longestDelay = 2 * time.Minute
	// requestBudget is for one run. Polls of a pending certificate are not counted.
	requestBudget = 250
)

var (
	errKilled = errors.New("killed")
	errBusy   = dns.Mark(errors.New("throttled, or no reply"), dns.ErrBusy)
)

// process is one run of Terraform or of a command: a new engine, and its wire.
type process struct {
	*world
	name    string
	account certs.Identity
	begun   time.Time
	engine  *claims.Engine
	ctx     context.Context
	stop    context.CancelFunc
	dead    atomic.Bool
	// acting lists the resources whose claims it may touch. It is nil for an operator.
	acting []*resource

	// The world's lock guards the rest.
	requests         int
	failed, metFault bool
	warned           []entry
}

func (w *world) newProcess(name string, account certs.Identity, acting []*resource) *process {
	p := &process{world: w, name: name, account: account, begun: time.Now(), acting: acting}
	p.ctx, p.stop = context.WithTimeout(context.Background(), runLimit)
	resolver := w.resolver()
	p.engine = claims.New(
		zones.New(resolver.NameServers, zones.Route{Host: host{p}}),
		certs.NewCatalog(acm{p}, certs.Policy{Grace: 4 * time.Second, Regions: regions}), resolver,
		writer.Options{Random: func() uint64 { return w.dice(name + " engine").Uint64() }})
	return p
}

// draw gives one of the schedule's faults that is among these, or none.
func (p *process) draw(label string, possible ...event) (fault event) {
	dice := p.dice(p.name + " fault " + label)
	p.locked(func() {
		if p.calm || len(p.faults) == 0 || dice.Float64() >= p.faultRate {
			return
		}
		if drawn := pick(dice, p.faults...); slices.Contains(possible, drawn) {
			fault, p.metFault = drawn, true
			p.seen[fault]++
			p.log("%s %s: %s", p.name, label, fault)
		}
	})
	return fault
}

var readFaults = []event{lostReply, busy, stalled, denied, killedBefore, killedAfter, interrupted}

func (p *process) Cut(names int) int {
	if p.torn {
		return p.dice(p.name + " tear").IntN(names + 1)
	}
	return names
}

func (p *process) Read(ctx context.Context, label string, look func()) error {
	return p.call(ctx, label, p.draw(label, readFaults...), func(time.Time, bool) error {
		look()
		return nil
	})
}

// wire carries a process's requests to one zone.
type wire struct {
	*process
	zone *zone
}

func (w wire) Read(ctx context.Context, label string, look func()) error {
	return w.process.Read(ctx, label+" in "+string(w.zone.id), look)
}

func (w wire) Commit(ctx context.Context, _ dns.Name, swaps []dns.Swap) error {
	p, label := w.process, "commit in "+string(w.zone.id)
	var writesWhenSent map[entry]int
	p.locked(func() { writesWhenSent = maps.Clone(p.writes) })
	return p.call(ctx, label, p.draw(label, append([]event{resent, lateBatch, duplicateBatch}, readFaults...)...),
		func(sent time.Time, late bool) error {
			next, err := w.zone.After(swaps)
			if err != nil {
				p.seen[lostRace]++
				p.log("%s is refused", p.name)
				return err
			}
			w.logSwaps(swaps, late)
			p.commit(landing{by: p, zone: w.zone, next: next, sent: sent, late: late, writesWhenSent: writesWhenSent})
			return nil
		})
}

func (w wire) logSwaps(swaps []dns.Swap, late bool) {
	for _, swap := range swaps {
		for _, edit := range swap.Changes() {
			w.log("%s commits in %s (late: %t) %s %v", w.name, w.zone.id, late, edit.New.Name, edit.New.Values)
		}
	}
}

// call is one request. Its effect happens, under the lock, midway through.
func (p *process) call(
	ctx context.Context, label string, fault event, effect func(sent time.Time, late bool) error,
) error {
	if p.dead.Load() || ctx.Err() != nil {
		return errors.Join(errKilled, ctx.Err())
	}
	p.locked(func() { p.count(label) })
	dice := p.dice(p.name + label)
	there := between(dice, time.Millisecond, 150*time.Millisecond)
	back := between(dice, time.Millisecond, 150*time.Millisecond)
	delay, sent := between(dice, 0, pick(dice, 4*time.Second, 20*time.Second, longestDelay)), time.Now()
	landLater := func(after time.Duration) {
		sent := sent
		time.AfterFunc(after, func() { p.locked(func() { _ = effect(sent, true) }) })
	}

	switch fault {
	case killedBefore:
		return p.kill()
	case interrupted:
		time.AfterFunc(between(dice, 1, there+back), p.stop)
	case lateBatch:
		landLater(delay)
		return errors.Join(pause(ctx, there), errBusy)
	case duplicateBatch:
		landLater(there + delay)
	case denied:
		return errors.Join(pause(ctx, there+back), dns.ErrDenied)
	case busy:
		return errors.Join(pause(ctx, there+back), errBusy)
	case stalled:
		// A client library retries on its own, for as long as its context lets it.
		if err := pause(ctx, between(dice, 0, longestDelay)); err != nil {
			return err
		}
		sent = time.Now()
	}

	if err := pause(ctx, there); err != nil {
		if isCommit(label) {
			landLater(there - time.Since(sent)) // It is on the wire already.
		}
		return err
	}
	var err error
	p.locked(func() { err = effect(sent, false) })
	if fault == resent && pause(ctx, back+there) == nil {
		p.locked(func() { err = effect(sent, true) })
	}
	switch fault {
	case killedAfter:
		return p.kill()
	case lostReply:
		err = errBusy
	}
	if stopped := pause(ctx, back); stopped != nil {
		return stopped
	}
	return err
}

func isCommit(label string) bool { return strings.HasPrefix(label, "commit") }

func (p *process) count(label string) {
	polls := func(c *certificate) bool { return !c.issued && strings.HasSuffix(label, c.arn.ID) }
	if strings.HasPrefix(label, "describe") && slices.ContainsFunc(p.certificates, polls) {
		return
	}
	p.requests++
	if p.requests == requestBudget {
		p.breach("%s has made %d requests in one run", p.name, requestBudget)
	}
}

func (p *process) kill() error {
	breakTie()
	p.dead.Store(true)
	p.stop()
	breakTie()
	return errKilled
}

// breakTie lets all else that is due now go first, so that the scheduler decides nothing.
func breakTie() { time.Sleep(time.Nanosecond) }

func pause(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		breakTie()
		return ctx.Err()
	}
}
