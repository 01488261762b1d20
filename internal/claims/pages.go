package claims

import (
	"slices"
	"strings"
	"time"

	"terraform-provider-shared/internal/ledger"
)

const pageLifetime = time.Minute

// sortKey puts names in the order in which Route 53 lists them.
func sortKey(name ledger.Name) string {
	labels := strings.Split(string(name), ".")
	slices.Reverse(labels)
	return strings.Join(labels, ".") + "."
}

func inListOrder(a, b ledger.Name) int { return strings.Compare(sortKey(a), sortKey(b)) }

// cachedPage answers for a range of names, including those that hold nothing.
type cachedPage struct {
	from, next     ledger.Name
	fromKey, toKey string
	begun          moment
	expires        time.Time
	sets           map[ledger.Name][]ledger.RecordSet
}

func newCachedPage(from ledger.Name, begun moment, page Page) *cachedPage {
	cached := &cachedPage{from: from, next: page.Next, begun: begun, expires: time.Now().Add(pageLifetime), sets: map[ledger.Name][]ledger.RecordSet{}}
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
	return cached
}

func (p *cachedPage) covers(key string) bool {
	return p.fromKey <= key && (p.next == "" || key < p.toKey)
}

// pageCache holds the pages of one zone, oldest first. They may overlap.
type pageCache []*cachedPage

func (c pageCache) newestWith(name ledger.Name) *cachedPage {
	key, now := sortKey(name), time.Now()
	for _, page := range slices.Backward(c) {
		if now.Before(page.expires) && (name == page.from || page.covers(key)) {
			return page
		}
	}
	return nil
}

// with adds a page and drops those that answer nothing any more, so that a run
// which reads a zone over and over holds little more than one copy.
func (c pageCache) with(page *cachedPage) pageCache {
	kept := pageCache{page}
	for _, old := range slices.Backward(c) {
		if time.Now().Before(old.expires) && !kept.hides(old) {
			kept = append(kept, old)
		}
	}
	slices.Reverse(kept)
	return kept
}

// hides reports whether the pages cover the whole range of another.
func (c pageCache) hides(other *cachedPage) bool {
	for key := other.fromKey; other.covers(key); {
		i := slices.IndexFunc(c, func(page *cachedPage) bool { return page.covers(key) })
		if i < 0 || c[i].next == "" {
			return i >= 0
		}
		key = c[i].toKey
	}
	return true
}

func (c pageCache) apply(change ledger.Change) {
	page := c.newestWith(change.Set.Name)
	if page == nil {
		return
	}
	sets := slices.DeleteFunc(slices.Clone(page.sets[change.Set.Name]), func(set ledger.RecordSet) bool { return set.Type == change.Set.Type })
	if change.Action == ledger.Create {
		sets = append(sets, change.Set)
	}
	page.sets[change.Set.Name] = sets
}
