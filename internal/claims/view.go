package claims

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"terraform-provider-shared/internal/ledger"
)

const (
	pageLifetime = time.Minute
	// rangeAfter is how many names it takes before we expect many more.
	rangeAfter = 5
)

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
	pages []*cachedPage
	// asked counts the names asked for; lowest and ancestor bound them.
	asked            int
	lowest, ancestor ledger.Name
}

type cachedPage struct {
	from, next     ledger.Name
	fromKey, toKey string
	begun          moment
	expires        time.Time
	sets           map[ledger.Name][]ledger.RecordSet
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

// sortKey puts names in the order in which Route 53 lists them.
func sortKey(name ledger.Name) string {
	labels := strings.Split(string(name), ".")
	slices.Reverse(labels)
	return strings.Join(labels, ".") + "."
}

func inListOrder(a, b ledger.Name) int { return strings.Compare(sortKey(a), sortKey(b)) }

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
		page := v.newestWith(name)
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
	if v.newestWith(v.ancestor) == nil {
		return v.ancestor
	}
	for from := v.lowest; from != "" && !strings.Contains(string(from), `\`); {
		page := v.newestWith(from)
		if page == nil {
			return from
		}
		from = page.next
	}
	return missing
}

func (v *view) newestWith(name ledger.Name) *cachedPage {
	key, now := sortKey(name), time.Now()
	for _, page := range slices.Backward(v.pages) {
		if now.Before(page.expires) && (name == page.from || page.fromKey <= key && (page.next == "" || key < page.toKey)) {
			return page
		}
	}
	return nil
}

// fetch reads one page into the cache. The caller holds the turn.
func (v *view) fetch(ctx context.Context, from ledger.Name) (Page, error) {
	v.mu.Lock()
	v.clock++
	cached := &cachedPage{from: from, begun: v.clock, sets: map[ledger.Name][]ledger.RecordSet{}}
	v.mu.Unlock()

	page, err := v.dns.List(ctx, v.zone, from)
	if err != nil {
		return Page{}, fmt.Errorf("reading zone %s: %w", v.zone, err)
	}
	for _, set := range page.Sets {
		cached.sets[set.Name] = append(cached.sets[set.Name], set)
	}
	// A name with an escape may sort by the escape or by the byte that it stands
	// for. Narrow the range to what the page covers either way.
	if before, _, escaped := strings.Cut(sortKey(from), `\`); escaped {
		cached.fromKey = before + "\xff"
	} else if from != "" {
		cached.fromKey = before
	}
	cached.toKey, _, _ = strings.Cut(sortKey(page.Next), `\`)
	cached.next, cached.expires = page.Next, time.Now().Add(pageLifetime)

	v.mu.Lock()
	defer v.mu.Unlock()
	v.pages = slices.DeleteFunc(v.pages, func(old *cachedPage) bool { return old.from == from || time.Now().After(old.expires) })
	v.pages = append(v.pages, cached)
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
		page := v.newestWith(change.Set.Name)
		if page == nil {
			continue
		}
		sets := slices.DeleteFunc(slices.Clone(page.sets[change.Set.Name]), func(set ledger.RecordSet) bool {
			return set.Type == change.Set.Type
		})
		if change.Action == ledger.Create {
			sets = append(sets, change.Set)
		}
		page.sets[change.Set.Name] = sets
	}
}
