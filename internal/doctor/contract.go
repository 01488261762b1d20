package doctor

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"

	"terraform-provider-shared/internal/dns"
)

// WriteCheck is one rule of a host's contract, for [Probe.Run].
type WriteCheck struct {
	Check
	steps func(*Probe, context.Context)
}

// WriteChecks are the rules on which sharing rests. The conformance suite holds every host to them too.
var WriteChecks = []WriteCheck{
	{Check: Check{ID: "claim", Title: "A first claim creates the record"}, steps: (*Probe).checkClaim},
	{Check: Check{ID: "join", Title: "A second claim joins the first"}, steps: (*Probe).checkJoin},
	{Check: Check{ID: "stale_swap", Title: "A stale swap is refused"}, steps: (*Probe).checkStaleSwap},
	{Check: Check{ID: "bad_batch", Title: "A bad batch changes nothing"}, steps: (*Probe).checkBadBatch},
	{Check: Check{ID: "race", Title: "One of several racing claims wins"}, steps: (*Probe).checkRace},
	{Check: Check{ID: "read_after_write", Title: "A read shows a write"}, steps: (*Probe).checkReadAfterWrite},
	{Check: Check{ID: "last_release", Title: "The last release deletes the record"}, steps: (*Probe).checkRelease},
}

// The clients that take turns.
const (
	first = iota
	second
)

func (p *Probe) checkClaim(ctx context.Context) { p.write(ctx, first, p.newClaim()) }

func (p *Probe) checkJoin(ctx context.Context) {
	p.write(ctx, first, p.newClaim())
	p.write(ctx, second, p.newClaim())
}

// checkStaleSwap sends swaps that were decided before another client's write.
func (p *Probe) checkStaleSwap(ctx context.Context) {
	one := p.write(ctx, first, p.newClaim())
	staleRelease, staleJoin := p.release(one), p.newClaim()
	both := p.write(ctx, second, p.newClaim())
	p.refuse(ctx, "a delete that was decided before another client's claim", staleRelease.swap)
	p.refuse(ctx, "a claim that was decided before another client's claim", staleJoin.swap)

	staleJoin = p.newClaim()
	p.write(ctx, second, p.release(both))
	p.refuse(ctx, "a claim that was decided before the record was deleted", staleJoin.swap)
}

// checkBadBatch sends a sound change of the sidecar together with a second CNAME at the record's name.
func (p *Probe) checkBadBatch(ctx context.Context) {
	p.write(ctx, first, p.newClaim())
	batch := p.newClaim().swap
	batch.Records = p.newCNAME("other." + probeTarget)
	p.refuse(ctx, "a batch that creates a record which exists", batch)
}

// checkRace races first claims on a new record, then claims against the last release, and then first claims
// on a record that is already there, where only the sidecar can collide.
func (p *Probe) checkRace(ctx context.Context) {
	winner := p.race(ctx)
	p.race(ctx, p.release(winner))
	if p.err == nil {
		p.err = p.Clear(ctx)
	}
	p.write(ctx, first, change{swap: dns.Swap{Records: p.newCNAME(probeTarget)}})
	p.race(ctx)
}

// checkReadAfterWrite has a client that has just read the name read another client's write.
func (p *Probe) checkReadAfterWrite(ctx context.Context) {
	for range 3 {
		p.writeAndRead(ctx, first, second, p.newClaim())
	}
}

// checkRelease also requires that the release before the last keeps the record.
func (p *Probe) checkRelease(ctx context.Context) {
	one := p.write(ctx, first, p.newClaim())
	p.write(ctx, second, p.newClaim())
	other := p.write(ctx, first, p.release(one))
	p.write(ctx, second, p.release(other))
}

// write requires that a sound change is applied, and that the same client then reads it.
func (p *Probe) write(ctx context.Context, client int, sound change) change {
	p.writeAndRead(ctx, client, client, sound)
	return sound
}

func (p *Probe) writeAndRead(ctx context.Context, writer, reader int, sound change) {
	if p.err != nil {
		return
	}
	answer := p.send(ctx, p.clients[writer], sound.swap)
	if p.readAfter(ctx, reader, answer) && p.shows(sound) != nil {
		p.err = cmp.Or(answer, p.shows(sound))
	}
}

// refuse requires that a swap is refused, and that no part of it is applied.
func (p *Probe) refuse(ctx context.Context, what string, swap dns.Swap) {
	if p.err != nil {
		return
	}
	before := p.seen
	if answer := p.send(ctx, p.clients[first], swap); answer == nil {
		p.err = dns.Errorf(ErrUnsafe, "the host accepted %s", what)
	} else if p.readAfter(ctx, first, answer) && !p.seen.Equal(before) {
		p.err = dns.Errorf(ErrUnsafe, "the host refused %s, but applied a part of it", what)
	}
}

// race has every client send a change at once: those that are given, and new claims. It gives the winner.
func (p *Probe) race(ctx context.Context, changes ...change) (winner change) {
	if p.err != nil {
		return change{}
	}
	for len(changes) < Clients {
		changes = append(changes, p.newClaim())
	}
	answers := make([]error, Clients)
	var racing sync.WaitGroup
	for i, client := range p.clients {
		racing.Go(func() { answers[i] = p.send(ctx, client, changes[i].swap) })
	}
	racing.Wait()
	if !p.readAfter(ctx, first, answers...) {
		return change{}
	}
	accepted := slices.Index(answers, nil)
	applied := slices.IndexFunc(changes, func(made change) bool { return p.shows(made) == nil })
	switch {
	case accepted >= 0 && slices.Contains(answers[accepted+1:], nil):
		p.err = dns.Errorf(ErrUnsafe, "the host accepted more than one of %d writes that were decided on the same read",
			Clients)
	case accepted >= 0:
		winner, p.err = changes[accepted], p.shows(changes[accepted])
	case applied >= 0: // The winner's reply was lost, and its second copy refused.
		winner = changes[applied]
	default:
		p.err = dns.Errorf(ErrUnsafe, "none of %d racing writes was applied whole", Clients)
	}
	return winner
}

// readAfter reads the name once the host has accepted or refused each write, and reports whether the check goes on.
func (p *Probe) readAfter(ctx context.Context, reader int, answers ...error) bool {
	for _, answer := range answers {
		if answer != nil && !errors.Is(answer, dns.ErrRefused) {
			p.err = answer
			return false
		}
	}
	p.err = p.read(ctx, p.clients[reader])
	return p.err == nil
}
