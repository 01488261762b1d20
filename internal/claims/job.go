package claims

import (
	"context"
	"errors"
	"sync"
	"time"

	"terraform-provider-shared/internal/ledger"
)

// errMoved ends a job whose pair is no longer the one that it was planned for.
var errMoved = errors.New("the record changed after it was read")

// task is one step to take at one place.
type task struct {
	zone *hostedZone
	name ledger.Name
	step ledger.Step
	// against, if set, is the only pair to which the step may be applied.
	against *ledger.Pair
	// fresh forbids a first try from the cache.
	fresh bool
	// search is the source of step.Evidence.
	search search
}

// verdict is how a task ended.
type verdict struct {
	ledger.Outcome
	// change is the batch that carried the task, if its reply arrived.
	change ChangeID
	// untouched means that a failed task is known to have written nothing.
	untouched bool
	// refusal is Route 53's answer behind ledger.KeptRefused.
	refusal error
	search  search
}

// job is a task in a queue. Once submitted, only the queue touches it.
type job struct {
	task
	ctx  context.Context
	done chan verdict

	// arrived is the moment from which a read counts as fresh for this job.
	arrived moment
	// due is when its back-off ends.
	due time.Time
	// party keeps jobs apart: only those of one party share a batch.
	party party
	// failure is the last send, until a new read has explained it.
	failure *failure
	// unproved means that an unproved swap of this job may land at any time, even
	// between the reads of the CNAME and the sidecar.
	unproved bool
	// doubted is a read that the next must confirm before it is acted on.
	doubted ledger.Pair
	// losses sets the back-off; strikes counts failures that no race explains.
	losses, strikes int
	// sent means that a batch with this job may have been applied; applied, that one was.
	sent, applied bool
	// progress is what the job's last batch did, or would have done.
	progress verdict
}

func (j *job) finish(v verdict) {
	v.search = j.search
	j.done <- v
}

func (j *job) fail(err error) {
	j.finish(verdict{Outcome: ledger.Outcome{Err: err}, untouched: !j.sent})
}

// await gives up when the caller does, but never drops a verdict that is in.
func (j *job) await() verdict {
	select {
	case v := <-j.done:
		return v
	case <-j.ctx.Done():
		if len(j.done) > 0 {
			return <-j.done
		}
		return verdict{Outcome: ledger.Outcome{Err: j.ctx.Err()}}
	}
}

// run carries out the tasks, each on its own: one that fails stops no other. It
// returns at once when the context ends.
func (e *Engine) run(ctx context.Context, tasks []task, scope searchScope) []verdict {
	jobs := make([]*job, len(tasks))
	for i, t := range tasks {
		jobs[i] = &job{task: t, ctx: ctx, done: make(chan verdict, 1)}
	}
	// While a scan is warm, asking first is free, and saves a trip through the queue.
	if !e.guard.Enabled || e.certs.warm() {
		e.gatherEvidence(ctx, jobs, scope, func(j *job) bool { return !e.guard.Enabled || j.step.Release != nil })
	}

	verdicts := make([]verdict, len(tasks))
	ended := map[*job]bool{}
	for open := jobs; len(open) > 0; {
		submit(open)
		open = nil
		for i, j := range jobs {
			if ended[j] {
				continue
			}
			verdicts[i] = j.await()
			if ended[j] = !verdicts[i].NeedsEvidence; !ended[j] {
				open = append(open, j)
			}
		}
		e.gatherEvidence(ctx, open, scope, func(*job) bool { return true })
	}
	return verdicts
}

func (e *Engine) gatherEvidence(ctx context.Context, jobs []*job, scope searchScope, wants func(*job) bool) {
	var searches sync.WaitGroup
	for _, j := range jobs {
		if wants(j) {
			searches.Go(func() { j.search = e.searchFor(ctx, j.name, scope) })
		}
	}
	searches.Wait()
}

// submit hands each queue its jobs in one go, so that they share a round.
func submit(jobs []*job) {
	for _, sameZone := range groupBy(jobs, func(j *job) *hostedZone { return j.zone }) {
		sameZone[0].zone.queue.add(sameZone)
	}
}

// groupBy keeps the order of first appearance, so that runs can be replayed.
func groupBy[T any, K comparable](items []T, key func(T) K) [][]T {
	var groups [][]T
	index := map[K]int{}
	for _, item := range items {
		k := key(item)
		if _, seen := index[k]; !seen {
			index[k] = len(groups)
			groups = append(groups, nil)
		}
		groups[index[k]] = append(groups[index[k]], item)
	}
	return groups
}
