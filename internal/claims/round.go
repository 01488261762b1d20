package claims

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"terraform-provider-shared/internal/ledger"
)

// Route 53's limits on one batch.
const (
	maxBatchValues = 1_000
	maxBatchLength = 32_000
)

// proposal is the swap for one name, with the jobs that it serves.
type proposal struct {
	ledger.Swap
	pair     ledger.Pair
	jobs     []*job
	outcomes []ledger.Outcome
}

// round takes every job one attempt further. Each is finished or queued again.
func (q *queue) round(jobs []*job) {
	ctx, release := whileAnyWaits(jobs)
	defer release()
	pairs, err := q.read(ctx, jobs)
	if err != nil {
		for _, j := range jobs {
			j.fail(err)
		}
		return
	}
	jobs = q.regroup(ctx, jobs, pairs)

	var proposals []proposal
	for _, sameName := range groupBy(jobs, (*job).recordName) {
		// A name goes in one swap per round, so only one party has it.
		parties := groupBy(sameName, (*job).partyOf)
		q.retry(slices.Concat(parties[1:]...)...)
		if p, write := q.propose(parties[0], pairs[sameName[0].name]); write {
			proposals = append(proposals, p)
		}
	}
	for _, sameParty := range groupBy(proposals, func(p proposal) party { return p.jobs[0].party }) {
		for _, batch := range pack(sameParty) {
			q.send(batch)
		}
	}
}

func (j *job) recordName() ledger.Name { return j.name }
func (j *job) partyOf() party          { return j.party }

func (q *queue) read(ctx context.Context, jobs []*job) (map[ledger.Name]pairReading, error) {
	var fresh, cached []ledger.Name
	for _, j := range jobs {
		if j.fresh {
			fresh = append(fresh, j.name)
		} else {
			cached = append(cached, j.name)
		}
	}
	freshPairs, err := q.zone.view.pairs(ctx, fresh, q.zone.view.now())
	if err != nil {
		return nil, err
	}
	pairs, err := q.zone.view.pairs(ctx, cached, anyTime)
	if err != nil {
		return nil, err
	}
	maps.Copy(pairs, freshPairs)
	return pairs, nil
}

// propose decides the jobs of one name, and settles those that need no write.
func (q *queue) propose(jobs []*job, read pairReading) (proposal, bool) {
	steps := make([]ledger.Step, len(jobs))
	for i, j := range jobs {
		steps[i] = j.step
		steps[i].Evidence = j.search.evidence()
	}
	swap, outcomes := ledger.Decide(read.Pair, steps, ledger.NewRev(q.zone.account.engine.random()))

	for i, j := range jobs {
		switch outcome := outcomes[i]; {
		case outcome.Changed && j.against != nil && !j.against.Equal(read.Pair):
			j.fail(errMoved)
			q.retry(slices.Delete(jobs, i, i+1)...)
			return proposal{}, false
		case (swap.Doubtful || j.unproved && len(swap.Changes) == 0) && !j.doubted.Equal(read.Pair):
			for _, j := range jobs {
				j.doubted, j.fresh = read.Pair, true
			}
			q.retry(jobs...)
			return proposal{}, false
		case !outcome.Changed && !outcome.NeedsEvidence && read.at < j.arrived:
			// A write proves an old read right; a refusal or "nothing to do" cannot.
			j.fresh = true
			q.retry(jobs...)
			return proposal{}, false
		}
	}

	p := proposal{Swap: swap, pair: read.Pair}
	for i, j := range jobs {
		switch outcome := outcomes[i]; {
		case outcome.Err != nil:
			j.fail(outcome.Err)
		case outcome.NeedsEvidence, outcome.Held:
			j.finish(verdict{Outcome: outcome})
		case len(swap.Changes) == 0:
			j.finish(j.progress.followedBy(outcome))
		default:
			p.jobs, p.outcomes = append(p.jobs, j), append(p.outcomes, outcome)
		}
	}
	return p, len(p.jobs) > 0
}

// followedBy adds a later outcome. One that finds the work done cannot tell how
// it was done, so the account of the batch that did it stands.
func (v verdict) followedBy(next ledger.Outcome) verdict {
	if !next.Changed && v.Changed {
		next.Changed, next.DeletedRecord, next.NeededBy = true, v.DeletedRecord && next.Kept == "", v.NeededBy
		if next.Kept == ledger.KeptClaimLost {
			next.Kept = v.Kept
		}
	}
	next.CreatedRecord = next.CreatedRecord || v.CreatedRecord
	v.Outcome = next
	return v
}

func pack(proposals []proposal) [][]proposal {
	var batches [][]proposal
	var values, length int
	for _, p := range proposals {
		var moreValues, moreLength int
		for _, change := range p.Changes {
			moreValues, moreLength = moreValues+len(change.Set.Values), moreLength+change.Set.Length()
		}
		if values, length = values+moreValues, length+moreLength; batches == nil || values > maxBatchValues || length > maxBatchLength {
			batches, values, length = append(batches, nil), moreValues, moreLength
		}
		batches[len(batches)-1] = append(batches[len(batches)-1], p)
	}
	return batches
}

func (q *queue) send(batch []proposal) {
	var jobs []*job
	var changes []ledger.Change
	batch = slices.DeleteFunc(batch, func(p proposal) bool {
		// Nothing more is written for a caller who has gone, or on old evidence.
		if slices.ContainsFunc(p.jobs, func(j *job) bool { return j.abandoned() || p.removesRecord() && j.search.expired() }) {
			q.retry(p.jobs...)
			return true
		}
		jobs, changes = append(jobs, p.jobs...), append(changes, p.Changes...)
		return false
	})
	if len(batch) == 0 {
		return
	}
	ctx, release := whileAnyWaits(jobs)
	defer release()
	account := q.zone.account
	account.engine.log(ctx, fmt.Sprintf("sending a batch to zone %s; records in it: %d", q.zone.id, len(batch)))
	id, err := account.DNS.Change(ctx, q.zone.id, changes)
	for _, p := range batch {
		for i, j := range p.jobs {
			j.sent, j.progress = true, j.progress.followedBy(p.outcomes[i])
			j.progress.change, j.unproved = id, j.unproved || p.Unproved && err != nil
		}
	}
	switch {
	case errors.Is(err, ErrNoZone):
		for _, j := range jobs {
			j.fail(err)
		}
	case err != nil:
		account.engine.log(ctx, fmt.Sprintf("a batch in zone %s failed, so it is read again: %v", q.zone.id, err))
		q.backOff(batch, jobs, err)
	default:
		q.zone.view.record(changes)
		for _, p := range batch {
			q.confirm(p)
		}
	}
}

func (p proposal) removesRecord() bool {
	return slices.ContainsFunc(p.Changes, func(c ledger.Change) bool { return c.Action == ledger.Delete && c.Set.Type == ledger.CNAME })
}

func (q *queue) confirm(p proposal) {
	for _, j := range p.jobs {
		j.applied = true
		if !p.Unproved || j.step.Want == nil {
			j.finish(j.progress)
			continue
		}
		want := *j.step.Want
		want.Touch = false
		j.step.Want, j.fresh = &want, true
		q.retry(j)
	}
}
