package claims

import (
	"cmp"
	"slices"
	"sync"
	"time"
)

const (
	// Terraform's concurrent calls arrive spread out. A round waits until they
	// pause or all have come, but never long.
	gatherPause = 30 * time.Millisecond
	gatherLimit = 150 * time.Millisecond
	// terraformParallelism is how many calls Terraform makes at once by default.
	terraformParallelism = 10
)

// queue runs the jobs of one zone in rounds. Its goroutine lives only while
// there are jobs.
type queue struct {
	zone    *hostedZone
	arrival chan struct{}
	// parties counts the parties formed. Only the goroutine uses it.
	parties party

	mu      sync.Mutex
	waiting []*job
	running bool
}

func newQueue(zone *hostedZone) *queue { return &queue{zone: zone, arrival: make(chan struct{}, 1)} }

func (q *queue) add(jobs []*job) {
	arrived := q.zone.view.now()
	q.mu.Lock()
	defer q.mu.Unlock()
	for _, j := range jobs {
		j.arrived = cmp.Or(j.arrived, arrived)
	}
	q.waiting = append(q.waiting, jobs...)
	if !q.running {
		q.running = true
		go q.serve()
		return
	}
	select {
	case q.arrival <- struct{}{}:
	default:
	}
}

// retry puts jobs back for a later round.
func (q *queue) retry(jobs ...*job) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.waiting = append(q.waiting, jobs...)
}

func (q *queue) serve() {
	for {
		due, open := q.nextDue()
		if !open {
			return
		}
		if wait := time.Until(due); wait > 0 {
			select {
			case <-time.After(wait):
			case <-q.arrival:
			}
			continue
		}
		q.gather()
		if jobs := q.takeDue(); len(jobs) > 0 {
			q.round(jobs)
		}
	}
}

// nextDue gives the earliest time at which a job can run, or stops the queue.
func (q *queue) nextDue() (time.Time, bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.waiting = slices.DeleteFunc(q.waiting, (*job).abandoned)
	if q.running = len(q.waiting) > 0; !q.running {
		return time.Time{}, false
	}
	return slices.MinFunc(q.waiting, func(a, b *job) int { return a.due.Compare(b.due) }).due, true
}

func (q *queue) gather() {
	deadline := time.Now().Add(gatherLimit)
	for q.size() < terraformParallelism {
		select {
		case <-q.arrival:
		case <-time.After(min(gatherPause, time.Until(deadline))):
			return
		}
	}
}

func (q *queue) size() int {
	q.mu.Lock()
	defer q.mu.Unlock()
	return len(q.waiting)
}

func (q *queue) takeDue() []*job {
	q.mu.Lock()
	defer q.mu.Unlock()
	var due []*job
	q.waiting = slices.DeleteFunc(q.waiting, func(j *job) bool {
		ready := !j.due.After(time.Now())
		if ready && !j.abandoned() {
			due = append(due, j)
		}
		return ready
	})
	// An order that does not depend on the scheduler lets a run be replayed.
	slices.SortFunc(due, func(a, b *job) int {
		return cmp.Or(cmp.Compare(a.name, b.name), cmp.Compare(a.step.ClaimID(), b.step.ClaimID()))
	})
	return due
}

func (j *job) abandoned() bool { return j.ctx.Err() != nil }
