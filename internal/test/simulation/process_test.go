package simulation

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"terraform-provider-shared/internal/claims"
)

var errKilled = errors.New("killed")

// process is one run of Terraform: a new engine, and its way to AWS.
type process struct {
	*world
	name   string
	begun  time.Time
	engine *claims.Engine
	ctx    context.Context
	stop   context.CancelFunc
	dead   atomic.Bool
	// acting lists the resources whose claims it may touch. It is nil for an operator, who may touch any.
	acting []*resource
}

func (w *world) newProcess(name string, acting []*resource) *process {
	p := &process{world: w, name: name, begun: time.Now(), acting: acting}
	p.ctx, p.stop = context.WithTimeout(context.Background(), 30*time.Minute)
	dice := w.dice(name + " engine")
	p.engine = claims.New(claims.Options{
		Routes:       []claims.Route{{DNS: route53{p}}},
		Certificates: acm{p},
		Guard:        claims.Guard{Enabled: true, Grace: 4 * time.Second, Regions: regions},
		Random:       dice.Uint64, // With one zone, one goroutine at a time draws.
		// Callers that one batch wakes together log before they wait, which parts them.
		Log: func(ctx context.Context, _ string) {
			if r, inResource := ctx.Value(resourceKey{}).(*resource); inResource && r == acting[0] {
				time.Sleep(time.Microsecond)
			}
		},
	})
	return p
}

type resourceKey struct{}

func (p *process) contextOf(r *resource) context.Context {
	return context.WithValue(p.ctx, resourceKey{}, r)
}

// call is one request. Its effect happens, under the lock, midway through.
func (p *process) call(ctx context.Context, label string, writes bool, effect func(late bool) error) error {
	if p.dead.Load() || ctx.Err() != nil {
		return errKilled
	}
	dice := p.dice(p.name + label)
	var fault event
	p.locked(func() {
		if !p.calm && len(p.faults) > 0 && dice.Float64() < p.faultRate {
			if fault = pick(dice, p.faults...); !writes && slices.Contains([]event{resent, lateBatch, duplicateBatch}, fault) {
				fault = ""
				return
			}
			p.seen[fault]++
			p.log("%s %s: %s", p.name, label, fault)
		}
	})
	there, back, delay := between(dice, time.Millisecond, 150*time.Millisecond), between(dice, time.Millisecond, 150*time.Millisecond), between(dice, 0, maxDelay)
	landLater := func(after time.Duration) {
		time.AfterFunc(after, func() { p.locked(func() { _ = effect(true) }) })
	}

	switch fault {
	case killedBefore:
		return p.kill()
	case interrupted:
		time.AfterFunc(between(dice, 1, there+back), p.stop)
	case lateBatch:
		landLater(delay)
		return errors.Join(pause(ctx, there), errors.New("timeout"))
	case duplicateBatch:
		landLater(there + delay)
	case denied:
		return errors.Join(pause(ctx, there+back), claims.ErrDenied, map[bool]error{true: claims.ErrRefused}[writes])
	case throttled, priorRequest, serverError:
		// The SDK retries these, and may run out of tries.
		if err := pause(ctx, delay); err != nil || dice.IntN(2) == 0 {
			return fmt.Errorf("%s", fault)
		}
	}

	sent := time.Now()
	if err := pause(ctx, there); err != nil {
		if writes {
			landLater(there - time.Since(sent)) // It is on the wire already.
		}
		return err
	}
	var err error
	p.locked(func() { err = effect(false) })
	if fault == resent && pause(ctx, back+there) == nil {
		p.locked(func() { err = effect(true) })
	}
	switch fault {
	case killedAfter:
		return p.kill()
	case lostReply:
		err = errors.New("connection reset")
	}
	if stopped := pause(ctx, back); stopped != nil {
		return stopped
	}
	return err
}

// maxDelay bounds how late a batch can land.
const maxDelay = 4 * time.Second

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
