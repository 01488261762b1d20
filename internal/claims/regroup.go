package claims

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"terraform-provider-shared/internal/ledger"
)

const (
	// maxStrikes is how often a change may fail alone, on an unchanged pair.
	maxStrikes = 3
	// maxBlindStrikes replaces it if there is no sidecar: with no rev to compare,
	// one may have come and gone between two equal reads.
	maxBlindStrikes = 6

	firstBackOff = 100 * time.Millisecond
	maxDoublings = 6
)

// party names the jobs that may share a batch. New jobs are all in party zero.
type party int

// failure is a batch that got an error.
type failure struct {
	err   error
	pairs map[ledger.Name]ledger.Pair
	jobs  int
}

// backOff queues the jobs of a failed batch for a new read. They wait together,
// and only if one of them has failed before through its own fault or contention.
func (q *queue) backOff(batch []proposal, jobs []*job, err error) {
	failed := &failure{err: err, pairs: map[ledger.Name]ledger.Pair{}, jobs: len(jobs)}
	for _, p := range batch {
		failed.pairs[p.pair.Name] = p.pair
	}
	due := time.Now()
	if losses := slices.MaxFunc(jobs, func(a, b *job) int { return a.losses - b.losses }).losses; losses > 0 {
		ceiling := firstBackOff << min(losses, maxDoublings)
		due = due.Add(time.Duration(q.zone.account.engine.random() % uint64(ceiling)))
	}
	for _, j := range jobs {
		j.failure, j.fresh, j.due = failed, true, due
	}
	q.retry(jobs...)
}

// regroup explains each failed batch from the new read, never from the error's
// wording, and forms parties so that the jobs at fault stop holding up the
// rest. It returns the jobs that go on.
func (q *queue) regroup(ctx context.Context, jobs []*job, pairs map[ledger.Name]pairReading) []*job {
	var going []*job
	for _, batch := range groupBy(jobs, func(j *job) *failure { return j.failure }) {
		failed := batch[0].failure
		if failed == nil {
			going = append(going, batch...)
			continue
		}
		var raced, unchanged []*job
		for _, j := range batch {
			if j.failure = nil; failed.pairs[j.name].Equal(pairs[j.name].Pair) {
				unchanged = append(unchanged, j)
			} else {
				j.losses, j.strikes = j.losses+1, 0
				raced = append(raced, j)
			}
		}
		switch {
		case len(raced) > 0:
			q.formParties(raced, unchanged)
		case len(failed.pairs) > 1:
			byName := groupBy(unchanged, (*job).recordName)
			half := len(byName) / 2
			q.formParties(slices.Concat(byName[:half]...), slices.Concat(byName[half:]...))
		case failed.jobs > 1:
			q.formParties(slices.Collect(slices.Chunk(unchanged, 1))...)
		case !q.strike(ctx, batch[0], failed):
			continue
		}
		going = append(going, batch...)
	}
	return going
}

func (q *queue) formParties(groups ...[]*job) {
	for _, group := range groups {
		q.parties++
		for _, j := range group {
			j.party = q.parties
		}
	}
}

// strike counts a failure that no race explains, and reports whether the job goes on.
func (q *queue) strike(ctx context.Context, j *job, failed *failure) bool {
	err := failed.err
	q.formParties([]*job{j})
	j.losses++
	// The error that a locked zone gives is not documented, so ask the zone.
	if zone, zoneErr := q.zone.describe(ctx, firstBackOff); zoneErr == nil && zone.Locked {
		q.zone.account.engine.log(ctx, fmt.Sprintf("waiting for zone %s to be unlocked", zone))
		return true
	}
	blind := len(failed.pairs[j.name].AtSidecar) == 0 && errors.Is(err, ErrRefused) && !errors.Is(err, ErrDenied)
	if j.strikes++; j.strikes < maxStrikes || blind && j.strikes < maxBlindStrikes {
		return true
	}

	refused := errors.Is(err, ErrRefused)
	if release := j.step.Release; refused && release != nil && !release.Refused && j.progress.Sidecar == nil {
		// Route 53 may guard against removals and still let the claim go.
		keeping := *release
		keeping.Refused = true
		j.step.Release, j.strikes, j.losses, j.progress = &keeping, 0, 0, verdict{refusal: err}
		return true
	}
	// An earlier race may hide a write of ours; refusals alone cannot.
	j.sent = !refused || j.losses > j.strikes || j.applied
	j.fail(err)
	return false
}
