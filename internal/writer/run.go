package writer

import (
	"context"
	"errors"
	"sync"

	"terraform-provider-shared/internal/dns"
	"terraform-provider-shared/internal/ledger"
	"terraform-provider-shared/internal/wait"
)

// ErrChangedSincePlan ends a task whose sidecar is no longer as it was when the task was planned.
var ErrChangedSincePlan = errors.New("the record changed after it was read")

// Task is one step to take.
type Task struct {
	ledger.Step
	// Ask runs a certificate check for the ledger. Its evidence must be unexpired, or else keep the record.
	Ask func(context.Context, ledger.UsageQuery) ledger.Evidence
	// Against, if set, holds the sidecar that the step was planned on.
	// On any other, it ends with [ErrChangedSincePlan].
	Against *ledger.Pair
	// Fresh forbids a first try from the cache.
	Fresh bool
}

// Result is how a task ended.
type Result struct {
	ledger.Outcome
	// Receipt is of the commit that carried the task, if its reply arrived.
	Receipt dns.Receipt
	// Untouched means that a failed task is known to have written nothing.
	Untouched bool
	// HostRefusal is the host's answer to a part of the step that was then left out.
	HostRefusal error
}

// followedBy adds a later outcome. If that still has something to write, it replaces the earlier one.
// If it finds the work done, the earlier batch has probably landed, whatever the host answered:
// the network may have delivered it twice. What that batch was meant to do then stands.
func (r Result) followedBy(later ledger.Outcome) Result {
	if !later.Changed && r.Changed {
		later.Changed, later.CreatedRecord = true, r.CreatedRecord
		later.DeletedRecord = r.DeletedRecord && later.Kept.Reason == ""
		// A record that the batch was to delete, or to leave to other claims, is now
		// there with none. That needs its own warning. Any other reason still holds.
		if later.Kept.Reason == ledger.KeptClaimLost && r.Kept.Unexpected() {
			later.Kept = r.Kept
		}
	}
	r.Outcome = later
	return r
}

// Run carries out the tasks, each on its own: one that fails stops no other. It
// returns at once when the context ends.
func (w *Writer) Run(ctx context.Context, tasks []Task) []Result {
	ctx, _ = wait.Track(ctx)
	from := &caller{ctx: ctx}
	jobs := make([]*job, len(tasks))
	for i, task := range tasks {
		jobs[i] = &job{attempt: attempt{Task: task}, caller: from, index: i, returned: make(chan struct{}, 1)}
		if task.Fresh {
			jobs[i].needs = freshRead
		}
	}
	results := make([]Result, len(tasks))
	for len(jobs) > 0 {
		w.submit(jobs)
		var asking []*job
		for _, j := range jobs {
			switch {
			case !j.await():
				results[j.index].Err = w.flushRetries.Load().Explain(wait.Explain(ctx, ctx.Err()))
			case j.effect == ask:
				asking = append(asking, j)
			default:
				results[j.index] = j.result
			}
		}
		var checks sync.WaitGroup
		for _, j := range asking {
			j.effect = read
			if query := j.latest.outcome.UsageQuery; query != nil {
				checks.Go(func() { j.Evidence = j.Ask(ctx, *query) })
			}
		}
		checks.Wait()
		jobs = asking
	}
	return results
}
