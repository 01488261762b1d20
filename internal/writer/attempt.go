package writer

import (
	"errors"

	"terraform-provider-shared/internal/dns"
	"terraform-provider-shared/internal/ledger"
)

var errTooLarge = dns.Errorf(dns.ErrRefused, "its record sets have grown too large to change in one request")

// readKind is how far a read can be trusted. Each kind serves for those before it.
type readKind int

const (
	// cachedRead is enough for a write, because the commit fails if the read was out of date.
	cachedRead readKind = iota
	freshRead
	// twoEqualReads is a fresh read that shows the same as the one before. One read is no
	// snapshot: a write can land between the reading of a record and of its sidecar.
	twoEqualReads
)

// attempt is all that is remembered about a task between events.
type attempt struct {
	Task
	// needs is the kind of read that the task may end on. It never goes down.
	needs readKind
	// latest is the latest decision.
	latest decided
	// result is what the task's batches did, or would have done.
	result Result
	// mayHaveLanded means that some batch with this task may have been applied.
	mayHaveLanded bool
	retries
}

// next says what to do for a task after an event. It does no I/O, and has no clock or randomness.
func next(a attempt, e event) (attempt, effect) {
	switch e := e.(type) {
	case readFailed:
		return a.fail(e.err)
	case decided:
		return a.afterDecision(e)
	case sent:
		return a.afterCommit(e)
	case reread:
		return a.afterReread(e)
	}
	panic("writer: an event of no known type")
}

func (a attempt) afterDecision(e decided) (attempt, effect) {
	readIsEnough := a.kindOf(e) >= a.requiredFor(e)
	a.latest = e
	switch {
	case e.callerAsks:
		// The ledger judges the set that a swap leaves, so one caller's steps at a name stay together.
		return a, ask
	case !readIsEnough:
		a.needs = max(a.needs, freshRead)
		return a, read
	case a.sidecarMoved(e):
		return a.fail(ErrChangedSincePlan)
	case e.tooLarge:
		return a.retrySidecarOnly(ledger.KeptTooLarge, errTooLarge)
	case e.outcome.Err != nil:
		return a.fail(e.outcome.Err)
	case e.outcome.Deferred:
		a.result = Result{Outcome: e.outcome}
		return a, finish
	case !e.writes:
		a.result = a.result.followedBy(e.outcome)
		return a, finish
	}
	return a, send
}

// sidecarMoved reports whether a decision would change another sidecar than the one that the task was planned on.
func (a attempt) sidecarMoved(e decided) bool {
	sidecar := a.Key.Sidecar()
	return e.outcome.Changed && a.Against != nil && !a.Against.Sets.Only(sidecar).Equal(e.seen.Only(sidecar))
}

// kindOf says what kind of read a new decision was made on.
func (a attempt) kindOf(e decided) readKind {
	switch {
	case !e.fresh:
		return cachedRead
	case a.latest.seen != nil && a.latest.seen.Equal(e.seen):
		return twoEqualReads
	}
	return freshRead
}

// requiredFor says what kind of read it takes to act on a decision.
func (a attempt) requiredFor(e decided) readKind {
	switch {
	case e.confirmBefore, a.needs == twoEqualReads && !e.writes:
		return twoEqualReads
	case !e.outcome.Changed && !e.outcome.Deferred, e.tooLarge, a.sidecarMoved(e):
		// No commit will show that the read was right about an error, or about "nothing to do".
		return freshRead
	case e.outcome.VerifyAfter && a.Key.Type != dns.CNAME:
		// The set may have been cached for another of its values, long before this one's sidecar was found absent.
		return freshRead
	}
	return cachedRead
}

func (a attempt) afterCommit(e sent) (attempt, effect) {
	firstSidecar := a.latest.outcome.VerifyAfter
	a.needs = max(a.needs, freshRead)
	a.result = a.result.followedBy(a.latest.outcome)
	a.result.Receipt, a.failure = e.receipt, e.err
	a.mayHaveLanded = a.mayHaveLanded || !errors.Is(e.err, dns.ErrRefused) && !forbidden(e.err)
	a.Earlier.MayHaveMadeSidecar = a.Earlier.MayHaveMadeSidecar || firstSidecar
	a.Earlier.Committed = a.Earlier.Committed || e.err == nil
	switch {
	case e.err != nil:
		if firstSidecar {
			a.needs = twoEqualReads // It may still land, even in the middle of a read.
		}
		return a, sleep // The error does not tell a lost race from a real no. The next read will: see afterReread.
	case firstSidecar, a.needs == twoEqualReads:
		return a, read // To see that the record was still there when its sidecar came.
	}
	return a, finish
}

// fail counts a failure that no read has explained as a possible write: the
// network may have delivered the batch twice, and the error be about the second copy.
func (a attempt) fail(err error) (attempt, effect) {
	a.result = Result{Outcome: ledger.Outcome{Err: err}, Untouched: !a.mayHaveLanded && a.failure == nil}
	return a, finish
}
