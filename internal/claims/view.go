package claims

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"terraform-provider-shared/internal/ledger"
)

// rangeAfter is how many names it takes before we expect many more.
const rangeAfter = 5

// moment orders the reads of one view. Unlike a clock, it never gives a tie.
type moment uint64

// anyTime accepts whatever this process has read lately.
const anyTime moment = 0

// view is a zone as this process has read it, updated by its own writes.
type view struct {
	dns      DNS
	zone     ZoneID
	fetching turn

	mu    sync.Mutex
	clock moment
	pages pageCache
	// asked counts the names asked for; lowest and ancestor bound them.
	asked            int
	lowest, ancestor ledger.Name
}

// reading is what one name held, no earlier than a moment.
type reading struct {
	sets []ledger.RecordSet
	at   moment
}

// pairReading is the same for a record and its sidecar, which may be on two pages.
type pairReading struct {
	ledger.Pair
	at moment
}

func newView(dns DNS, zone ZoneID) *view { return &view{dns: dns, zone: zone, fetching: newTurn()} }

// now gives a moment that only reads which have not begun yet will reach.
func (v *view) now() moment {
	v.mu.Lock()
	defer v.mu.Unlock()
	return v.clock + 1
}

func (v *view) pairs(ctx context.Context, records []ledger.Name, since moment) (map[ledger.Name]pairReading, error) {
	var names []ledger.Name
	for _, name := range records {
		names = append(names, name, name.Sidecar())
	}
	readings, err := v.read(ctx, names, since)
	if err != nil {
		return nil, err
	}
	pairs := make(map[ledger.Name]pairReading, len(records))
	for _, name := range records {
		record, sidecar := readings[name], readings[name.Sidecar()]
		pairs[name] = pairReading{ledger.Pair{Name: name, AtName: record.sets, AtSidecar: sidecar.sets}, min(record.at, sidecar.at)}
	}
	return pairs, nil
}

// read gives what the names held at some time from since onward.
func (v *view) read(ctx context.Context, names []ledger.Name, since moment) (map[ledger.Name]reading, error) {
	readings := make(map[ledger.Name]reading, len(names))
	names = slices.SortedFunc(slices.Values(names), inListOrder)
	v.noteInterest(names)
	// One guess per call at most doubles the cost of reading scattered names.
	for mayGuess := since == anyTime; ; mayGuess = false {
		if names = v.collect(readings, names, since); len(names) == 0 {
			return readings, nil
		}
		if err := v.fetchFor(ctx, names[0], since, mayGuess); err != nil {
			return nil, err
		}
	}
}

// fetchFor reads one page, unless the name came in while it waited. It then
// gives up the turn, so that the guesses of others can serve a caller whose own missed.
func (v *view) fetchFor(ctx context.Context, name ledger.Name, since moment, mayGuess bool) error {
	if err := v.fetching.take(ctx); err != nil {
		return err
	}
	defer v.fetching.pass()
	if missing := v.collect(map[ledger.Name]reading{}, []ledger.Name{name}, since); len(missing) == 0 {
		return nil
	}
	if mayGuess {
		name = v.rangeStart(name)
	}
	_, err := v.fetch(ctx, name)
	return err
}

func (v *view) noteInterest(names []ledger.Name) {
	v.mu.Lock()
	defer v.mu.Unlock()
	for _, name := range names {
		if v.asked++; v.asked == 1 {
			v.lowest, v.ancestor = name, name
		}
		if inListOrder(name, v.lowest) < 0 {
			v.lowest = name
		}
		for !name.Within(v.ancestor) {
			v.ancestor = v.ancestor.Parent()
		}
	}
}

// collect answers the names that it can from the cache, and returns the rest.
func (v *view) collect(readings map[ledger.Name]reading, names []ledger.Name, since moment) []ledger.Name {
	v.mu.Lock()
	defer v.mu.Unlock()
	return slices.DeleteFunc(names, func(name ledger.Name) bool {
		page := v.pages.newestWith(name)
		if page == nil || page.begun < since {
			return false
		}
		readings[name] = reading{page.sets[name], page.begun}
		return true
	})
}

// rangeStart picks a page that is likely to serve later callers as well as the
// missing name: the first unread one in the range that the callers span.
func (v *view) rangeStart(missing ledger.Name) ledger.Name {
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.asked < rangeAfter {
		return missing
	}
	if v.pages.newestWith(v.ancestor) == nil {
		return v.ancestor
	}
	for from := v.lowest; from != "" && !strings.Contains(string(from), `\`); {
		page := v.pages.newestWith(from)
		if page == nil {
			return from
		}
		from = page.next
	}
	return missing
}

// fetch reads one page into the cache. The caller holds the turn.
func (v *view) fetch(ctx context.Context, from ledger.Name) (Page, error) {
	v.mu.Lock()
	v.clock++
	begun := v.clock
	v.mu.Unlock()

	page, err := v.dns.List(ctx, v.zone, from)
	if err != nil {
		return Page{}, fmt.Errorf("reading zone %s: %w", v.zone, err)
	}
	v.mu.Lock()
	defer v.mu.Unlock()
	v.pages = v.pages.with(newCachedPage(from, begun, page))
	return page, nil
}

// all reads the whole zone afresh.
func (v *view) all(ctx context.Context) (map[ledger.Name][]ledger.RecordSet, error) {
	if err := v.fetching.take(ctx); err != nil {
		return nil, err
	}
	defer v.fetching.pass()
	sets := map[ledger.Name][]ledger.RecordSet{}
	for from := ledger.Name(""); ; {
		page, err := v.fetch(ctx, from)
		if err != nil {
			return nil, err
		}
		for _, set := range page.Sets {
			sets[set.Name] = append(sets[set.Name], set)
		}
		if from = page.Next; from == "" {
			return sets, nil
		}
	}
}

// record applies a batch that Route 53 accepted to the cache.
func (v *view) record(changes []ledger.Change) {
	v.mu.Lock()
	defer v.mu.Unlock()
	for _, change := range changes {
		v.pages.apply(change)
	}
}
