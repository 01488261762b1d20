package writer

import (
	"cmp"
	"slices"
	"sync"
	"time"

	"github.com/samber/lo"

	"terraform-provider-shared/internal/dns"
)

const (
	// fullHouse is how many calls Terraform makes at once by default.
	fullHouse = 10
	// Those calls arrive spread out, and more widely on a busy machine. A flush
	// waits for a lull, and longer while callers that were just served may return.
	lull     = 30 * time.Millisecond
	patience = 400 * time.Millisecond
)

// Writer runs the tasks of one zone. It is safe for concurrent use, and gains
// from it: concurrent tasks share their requests.
type Writer struct {
	arrival chan struct{}
	// flusher is used only by the goroutine, which lives while there are jobs.
	flusher flusher

	mu      sync.Mutex
	waiting []*job
	running bool
	// expected is how many jobs were about at the last flush.
	expected int
}

// New makes no request.
func New(id dns.ZoneID, zone dns.Zone, options Options) *Writer {
	return &Writer{arrival: make(chan struct{}, 1), flusher: flusher{id: id, zone: zone, Options: options}}
}

func (w *Writer) submit(jobs []*job) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.waiting = append(w.waiting, jobs...)
	if !w.running {
		w.running = true
		go w.serve()
		return
	}
	select {
	case w.arrival <- struct{}{}:
	default:
	}
}

func (w *Writer) serve() {
	for {
		due, open := w.nextDue()
		if !open {
			return
		}
		if pause := time.Until(due); pause > 0 {
			w.awaitArrival(pause)
			continue
		}
		w.gather()
		if jobs := w.takeDue(); len(jobs) > 0 {
			w.flush(jobs)
		}
	}
}

func (w *Writer) awaitArrival(limit time.Duration) bool {
	select {
	case <-w.arrival:
		return true
	case <-time.After(limit):
		return false
	}
}

// nextDue gives the earliest time at which a job can run, or stops the goroutine.
func (w *Writer) nextDue() (time.Time, bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.waiting = slices.DeleteFunc(w.waiting, (*job).abandoned)
	w.running = len(w.waiting) > 0
	if !w.running {
		return time.Time{}, false
	}
	return slices.MinFunc(w.waiting, func(a, b *job) int { return a.due.Compare(b.due) }).due, true
}

func (w *Writer) gather() {
	for {
		w.mu.Lock()
		present, expected := len(w.waiting), w.expected
		w.mu.Unlock()
		limit := lull
		if present < expected {
			limit = patience
		}
		if present >= fullHouse || !w.awaitArrival(limit) {
			return
		}
	}
}

func (w *Writer) takeDue() []*job {
	w.mu.Lock()
	defer w.mu.Unlock()
	var due []*job
	w.waiting = slices.DeleteFunc(w.waiting, func(j *job) bool {
		ready := !j.due.After(time.Now())
		if ready && !j.abandoned() {
			due = append(due, j)
		}
		return ready
	})
	// An order that does not depend on the scheduler lets a run be replayed.
	slices.SortFunc(due, func(a, b *job) int {
		return cmp.Or(cmp.Compare(a.name(), b.name()), cmp.Compare(a.Key.Sidecar(), b.Key.Sidecar()), cmp.Compare(a.ClaimID(), b.ClaimID()))
	})
	return due
}

// flush counts who is about before it hands out results, since those callers come back as new ones.
func (w *Writer) flush(jobs []*job) {
	w.flusher.flush(jobs)
	again, ended := lo.FilterReject(jobs, func(j *job, _ int) bool { return j.result == nil })
	w.mu.Lock()
	w.expected = len(w.waiting) + len(jobs)
	w.waiting = append(w.waiting, again...)
	w.mu.Unlock()
	for _, j := range ended {
		result := *j.result
		j.result = nil
		j.done <- result
	}
}
