package writer

import (
	"context"
	"slices"
	"sync/atomic"
	"time"

	"github.com/samber/lo"

	"terraform-provider-shared/internal/dns"
)

// caller is one call of [Writer.Run].
type caller struct{ ctx context.Context }

// failedBatch is a commit that got an error.
type failedBatch struct{ tasks int }

// lane names the jobs that may share a batch: one part of a batch that failed. New jobs share the zero lane.
type lane struct {
	batch *failedBatch
	part  string
}

// job is an attempt with its place in the queue. Only the writer touches it until it is returned.
type job struct {
	attempt
	effect effect

	caller *caller
	// index is its place among its caller's tasks.
	index    int
	returned chan struct{}

	failedIn *failedBatch
	lane     lane
	// due is when its pause ends.
	due     time.Time
	yielded bool
}

func (j *job) name() dns.Name    { return j.Key.Name }
func (j *job) abandoned() bool   { return j.caller.ctx.Err() != nil }
func (j *job) staysQueued() bool { return j.effect != ask && j.effect != finish }

// transition is where an event takes a job.
type transition struct {
	attempt attempt
	effect  effect
}

func (j *job) after(e event) transition {
	a, todo := next(j.attempt, e)
	return transition{attempt: a, effect: todo}
}

func (j *job) handle(e event) { j.take(j.after(e)) }

func (j *job) take(t transition) {
	j.attempt, j.effect = t.attempt, t.effect
	if j.effect == split {
		j.lane = lane{batch: j.failedIn, part: j.part}
	}
}

// await reports whether the job was returned. It gives up when the caller does, but never drops a result that is in.
func (j *job) await() bool {
	select {
	case <-j.returned:
		return true
	case <-j.caller.ctx.Done():
	}
	select {
	case <-j.returned:
		return true
	default:
		return false
	}
}

// firstHalf parts the jobs of one name, and then those of one caller, only if there is no other way.
func firstHalf(jobs []*job) []*job {
	groups := lo.PartitionBy(jobs, (*job).name)
	if len(groups) == 1 {
		groups = lo.PartitionBy(jobs, func(j *job) *caller { return j.caller })
	}
	if len(groups) == 1 {
		return jobs[:len(jobs)/2]
	}
	return slices.Concat(groups[:len(groups)/2]...)
}

// whileAnyWaits gives a context that ends when those of all the jobs have, so
// that one caller's timeout does not cancel a request that others share.
func whileAnyWaits(jobs []*job) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(context.WithoutCancel(jobs[0].caller.ctx))
	var ended atomic.Int64
	stops := make([]func() bool, len(jobs))
	for i, j := range jobs {
		stops[i] = context.AfterFunc(j.caller.ctx, func() {
			if ended.Add(1) == int64(len(jobs)) {
				cancel()
			}
		})
	}
	return ctx, func() {
		for _, stop := range stops {
			stop()
		}
		cancel()
	}
}
