package rfc2136

import (
	"sync"
	"time"

	"terraform-provider-shared/internal/dns"
	"terraform-provider-shared/internal/memo"
)

// cache holds what this process last knew of each name. What is recent and confirmed
// serves cached reads. The rest is a guess, which spares a round trip when it is right.
type cache struct {
	mu      sync.Mutex
	entries map[dns.Name]entry
	// whole is the last transfer. It speaks for every name that has no later entry.
	whole transfer
}

type entry struct {
	sets      []dns.Set
	at        time.Time
	confirmed bool
}

func (e entry) usable() bool { return e.confirmed && time.Since(e.at) < memo.Lately }

func (c *cache) entryOf(name dns.Name) entry {
	if own, exists := c.entries[name]; exists && !own.at.Before(c.whole.at) {
		return own
	}
	return entry{sets: c.whole.sets[name], at: c.whole.at, confirmed: c.whole.current}
}

// put drops an entry that a later read or write has overtaken.
func (c *cache) put(name dns.Name, e entry) {
	if c.entries == nil {
		c.entries = map[dns.Name]entry{}
	}
	if !e.at.Before(c.entries[name].at) {
		c.entries[name] = e
	}
}

// read copies the usable names to found, and gives the rest.
func (c *cache) read(names []dns.Name, found dns.Sets) []dns.Name {
	c.mu.Lock()
	defer c.mu.Unlock()
	var rest []dns.Name
	for _, name := range names {
		if e := c.entryOf(name); e.usable() {
			found[name] = e.sets
		} else {
			rest = append(rest, name)
		}
	}
	return rest
}

// guess gives what was last known of some names, or nil if there has been no transfer.
func (c *cache) guess(names []dns.Name) dns.Sets {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.whole.sets == nil {
		return nil
	}
	guess := dns.Sets{}
	for _, name := range names {
		guess[name] = c.entryOf(name).sets
	}
	return guess
}

func (c *cache) hasDNAME(name dns.Name) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return dns.Sets{name: c.entryOf(name).sets}.Find(name, "DNAME").Exists()
}

func (c *cache) noteRead(found dns.Sets, began time.Time) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for name, sets := range found {
		c.put(name, entry{sets: sets, at: began, confirmed: true})
	}
}

func (c *cache) noteTransfer(whole transfer) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !whole.at.Before(c.whole.at) {
		c.whole = whole
	}
}

// noteWrite applies edits that are known to have landed. Otherwise their names must be read again.
func (c *cache) noteWrite(edits []dns.Edit, landed bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, edit := range edits {
		name := edit.Old.Name
		before := c.entryOf(name)
		sets := dns.Sets{name: before.sets}
		if landed {
			sets.Put(edit.New)
		}
		confirmed := landed && before.usable() && edit.Old.Serial == ""
		c.put(name, entry{sets: sets[name], at: time.Now(), confirmed: confirmed})
	}
}
