package writer

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"time"

	"github.com/samber/lo"

	"terraform-provider-shared/internal/dns"
	"terraform-provider-shared/internal/ledger"
	"terraform-provider-shared/internal/wait"
)

// proposal is the decision for one name, with the jobs that wait for its commit.
type proposal struct {
	ledger.Decision
	jobs []*job
}

// flush takes the jobs through one read and at most one commit each.
func (w *Writer) flush(jobs []*job) {
	ctx, release := whileAnyWaits(jobs)
	defer release()
	ctx, retried := wait.Track(ctx)
	w.flushRetries.Store(retried)
	fresh := map[dns.Name]bool{}
	for _, j := range jobs {
		fresh[j.name()] = fresh[j.name()] || j.needs > cachedRead
	}
	sets, err := w.read(ctx, jobs, fresh)
	if err != nil {
		for _, j := range jobs {
			j.handle(readFailed{err: err})
		}
		return
	}

	failed := lo.Filter(jobs, func(j *job, _ int) bool { return j.failure != nil })
	for _, sameBatch := range lo.PartitionBy(failed, func(j *job) *failedBatch { return j.failedIn }) {
		w.explainFailure(ctx, sameBatch, sets)
	}

	var proposals []proposal
	for _, sameName := range lo.PartitionBy(stillQueued(jobs), (*job).name) {
		// A name goes in one swap at a time, so the jobs of other lanes wait for the next flush.
		oneLane := lo.Filter(sameName, func(j *job, _ int) bool { return j.lane == sameName[0].lane })
		if p := w.propose(oneLane, sets, fresh[sameName[0].name()]); len(p.jobs) > 0 {
			proposals = append(proposals, p)
		}
	}

	if yieldToChecks(jobs) {
		return
	}
	for _, unsent := range lo.PartitionBy(proposals, func(p proposal) lane { return p.jobs[0].lane }) {
		for len(unsent) > 0 {
			count := w.zone.Fit(swapsOf(unsent))
			w.send(unsent[:count])
			unsent = unsent[count:]
		}
	}
}

// yieldToChecks holds a batch back, once, for the jobs that have just left to check certificates.
// Otherwise two halves of a destroy stay out of step, and each sends its own batches to the end.
func yieldToChecks(jobs []*job) bool {
	asking := slices.ContainsFunc(jobs, func(j *job) bool { return j.effect == ask })
	if !asking || slices.ContainsFunc(jobs, func(j *job) bool { return j.yielded }) {
		return false
	}
	for _, j := range stillQueued(jobs) {
		j.yielded = true
	}
	return true
}

func stillQueued(jobs []*job) []*job {
	return lo.Filter(jobs, func(j *job, _ int) bool { return j.staysQueued() })
}

func swapsOf(proposals []proposal) []dns.Swap {
	return lo.Map(proposals, func(p proposal, _ int) dns.Swap { return p.Swap })
}

// read is fresh for all the jobs of a name, or for none.
func (w *Writer) read(ctx context.Context, jobs []*job, fresh map[dns.Name]bool) (dns.Sets, error) {
	all := dns.Sets{}
	for _, freshness := range []dns.Freshness{dns.Fresh, dns.Cached} {
		some := lo.Filter(jobs, func(j *job, _ int) bool { return fresh[j.name()] == (freshness == dns.Fresh) })
		if names := lo.FlatMap(some, func(j *job, _ int) []dns.Name { return j.Names() }); len(names) > 0 {
			sets, err := w.zone.Read(ctx, lo.Uniq(names), freshness)
			if err != nil {
				return nil, fmt.Errorf("reading zone %s: %w", w.id, err)
			}
			maps.Copy(all, sets)
		}
	}
	return all, nil
}

// explainFailure tells the jobs of one failed batch what the new read shows.
func (w *Writer) explainFailure(ctx context.Context, jobs []*job, sets dns.Sets) {
	changed := map[dns.Name]bool{}
	for _, j := range jobs {
		if !j.latest.seen.Equal(sets.Only(j.Names()...)) {
			changed[j.name()] = true
		}
	}
	e := reread{batchChanged: len(changed) > 0, tasks: jobs[0].failedIn.tasks}
	e.requesters = len(lo.UniqBy(jobs, (*job).requester))
	if !e.batchChanged && errors.Is(jobs[0].failure, dns.ErrRefused) {
		// The error that a locked zone gives is not documented, so ask the zone.
		if info, err := w.zone.Describe(ctx, dns.Fresh); err == nil && info.Locked {
			w.options.Log(ctx, fmt.Sprintf("waiting for zone %s to be unlocked", info))
			e.zoneLocked = true
		}
	}
	first := firstHalf(jobs)
	for _, j := range jobs {
		e.nameChanged, e.half = changed[j.name()], 2
		if slices.Contains(first, j) {
			e.half = 1
		}
		j.handle(e)
	}
}

// propose has the ledger decide the jobs of one name. A job that gets no event here waits for the next flush.
func (w *Writer) propose(jobs []*job, sets dns.Sets, fresh bool) proposal {
	steps := lo.Map(jobs, func(j *job, _ int) ledger.Step { return j.Step })
	terms := ledger.Terms{Rev: ledger.NewRev(w.options.Random()), Rules: w.zone.Rules(), Now: time.Now()}
	decision := ledger.Decide(sets, steps, terms)
	writes := len(decision.Sidecars) > 0
	tooLarge := writes && w.zone.Fit([]dns.Swap{decision.Swap}) == 0
	if tooLarge && len(jobs) > 1 {
		return w.propose(firstHalf(jobs), sets, fresh)
	}
	asks := map[*caller]bool{}
	for i, j := range jobs {
		asks[j.caller] = asks[j.caller] || decision.Outcomes[i].UsageQuery != nil
	}

	transitions := make([]transition, len(jobs))
	for i, j := range jobs {
		transitions[i] = j.after(decided{
			seen: sets.Only(j.Names()...), fresh: fresh, outcome: decision.Outcomes[i],
			writes: writes, confirmBefore: decision.ConfirmBefore, tooLarge: tooLarge, callerAsks: asks[j.caller],
		})
	}
	// The steps were decided together. If one job drops out of the decision, the others may not act on it.
	void := slices.ContainsFunc(transitions, dropsOut)
	for i, j := range jobs {
		if !void || dropsOut(transitions[i]) {
			j.take(transitions[i])
		}
	}
	if void {
		return proposal{}
	}
	return proposal{Decision: decision, jobs: stillQueued(jobs)}
}

func dropsOut(t transition) bool {
	return t.effect == read || t.effect == ask || errors.Is(t.attempt.result.Err, ErrChangedSincePlan)
}

// send commits one batch. If it fails, its jobs pause together.
func (w *Writer) send(proposals []proposal) {
	// Nothing more is written for a caller who has gone.
	proposals = lo.Reject(proposals, func(p proposal, _ int) bool { return slices.ContainsFunc(p.jobs, (*job).abandoned) })
	jobs := lo.FlatMap(proposals, func(p proposal, _ int) []*job { return p.jobs })
	if len(jobs) == 0 {
		return
	}
	ctx, release := whileAnyWaits(jobs)
	defer release()
	w.options.Log(ctx, fmt.Sprintf("sending a batch to zone %s; records in it: %d", w.id, len(jobs)))
	receipt, err := w.commit(ctx, proposals)
	setbacks := 0
	for _, j := range jobs {
		j.handle(sent{receipt: receipt, err: err})
		setbacks = max(setbacks, j.setbacks)
	}
	if jobs[0].effect == sleep {
		w.options.Log(ctx, fmt.Sprintf("a batch in zone %s failed, so it is read again: %v", w.id, err))
		failed, due := &failedBatch{tasks: len(jobs)}, time.Now().Add(pauseAfter(setbacks, w.options.Random()))
		for _, j := range jobs {
			wait.NoteRetry(j.caller.ctx, err)
			j.failedIn, j.due = failed, due
		}
	}
}

// commit ends when the first evidence expires, and with it the retries of any client library.
// A request that ran out of time, by that limit or by the host's own, counts as a busy host.
func (w *Writer) commit(ctx context.Context, proposals []proposal) (dns.Receipt, error) {
	limits := lo.Compact(lo.Map(proposals, func(p proposal, _ int) time.Time { return p.NotAfter }))
	if len(limits) > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithDeadline(ctx, slices.MinFunc(limits, time.Time.Compare))
		defer cancel()
	}
	receipt, err := w.zone.Commit(ctx, swapsOf(proposals))
	timedOut := errors.Is(err, context.DeadlineExceeded) || errors.Is(err, os.ErrDeadlineExceeded)
	if timedOut || err != nil && ctx.Err() != nil {
		return "", dns.Mark(err, dns.ErrBusy)
	}
	return receipt, err
}
