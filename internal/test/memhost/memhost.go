// Package memhost is a [dns.Host] in memory, which does no more than the contract asks:
// its cached reads go stale, and its reads can be torn.
package memhost

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"time"

	"terraform-provider-shared/internal/dns"
	"terraform-provider-shared/internal/memo"
)

// Store is the zones, which all clients share. A zone's id is its name.
type Store struct {
	// Mutex guards Sets, which is replaced whole by each commit.
	sync.Mutex
	Zones []dns.Name
	Sets  dns.Sets
	// Upserts and Partial break the store on purpose.
	Upserts, Partial bool
}

// NewStore makes empty zones.
func NewStore(zones ...dns.Name) *Store { return &Store{Zones: zones, Sets: dns.Sets{}} }

var errStale = dns.Mark(errors.New("a set is not as it was read, or cannot stand at its name"), dns.ErrRefused)

// After gives the sets as some swaps would leave them. The caller holds the lock.
func (s *Store) After(swaps []dns.Swap) (dns.Sets, error) {
	next := maps.Clone(s.Sets)
	for _, swap := range swaps {
		for _, edit := range swap.Changes() {
			clash := slices.ContainsFunc(next[edit.New.Name], func(other dns.Set) bool {
				return edit.New.Exists() && (other.Type == dns.CNAME) != (edit.New.Type == dns.CNAME)
			})
			if clash || !s.Upserts && !next.Find(edit.Old.Name, edit.Old.Type).Equal(edit.Old) {
				if s.Partial {
					s.Sets = next
				}
				return nil, errStale
			}
			next.Put(edit.New)
		}
	}
	return next, nil
}

// Wire carries one client's requests to the store.
type Wire interface {
	// Read runs look under the store's lock, unless it fails.
	Read(ctx context.Context, label string, look func()) error
	Commit(ctx context.Context, zone dns.Name, swaps []dns.Swap) error
	// Cut says after how many of a read's names it pauses.
	Cut(names int) int
}

// Direct is a wire with no faults. It counts the requests.
type Direct struct {
	*Store
	Latency        time.Duration
	Reads, Commits int
}

// Read implements [Wire].
func (d *Direct) Read(_ context.Context, _ string, look func()) error {
	time.Sleep(d.Latency)
	d.Lock()
	defer d.Unlock()
	d.Reads++
	look()
	return nil
}

// Commit implements [Wire].
func (d *Direct) Commit(_ context.Context, _ dns.Name, swaps []dns.Swap) error {
	time.Sleep(d.Latency)
	d.Lock()
	defer d.Unlock()
	d.Commits++
	next, err := d.After(swaps)
	if err == nil {
		d.Sets = next
	}
	return err
}

// Cut implements [Wire].
func (*Direct) Cut(names int) int { return names }

// Host is one client.
type Host struct {
	Store *Store
	Wire  Wire
}

// Qualify implements [dns.Host].
func (Host) Qualify(id dns.ZoneID) (dns.ZoneID, bool) { return id, true }

// Zones implements [dns.Host].
func (h Host) Zones(_ context.Context, above dns.Name, _ dns.Freshness) (zones []dns.ZoneInfo, _ error) {
	for _, name := range h.Store.Zones {
		if above == "" || above.Within(name) {
			zones = append(zones, describe(name))
		}
	}
	return zones, nil
}

func describe(name dns.Name) dns.ZoneInfo {
	return dns.ZoneInfo{ID: dns.ZoneID(name), Name: name, OwnServers: []dns.Name{"ns." + name}}
}

// Zone implements [dns.Host].
func (h Host) Zone(id dns.ZoneID) dns.Zone {
	return &zone{Host: h, name: dns.Name(id), cache: dns.Sets{}, readAt: map[dns.Name]time.Time{}}
}

type zone struct {
	Host
	name dns.Name

	mu     sync.Mutex
	cache  dns.Sets
	readAt map[dns.Name]time.Time
}

func (z *zone) Describe(ctx context.Context, _ dns.Freshness) (dns.ZoneInfo, error) {
	return z.Apex(ctx)
}

func (z *zone) Apex(context.Context) (dns.ZoneInfo, error) {
	if !slices.Contains(z.Store.Zones, z.name) {
		return dns.ZoneInfo{}, dns.ErrNoZone
	}
	return describe(z.name), nil
}

func (*zone) Rules() dns.Rules {
	size := dns.Size{Values: 100, Length: 8_000}
	return dns.Rules{SidecarLimit: size, SetLimit: size}
}

func (*zone) Fit(swaps []dns.Swap) int {
	return dns.FitWithin(swaps, dns.Size{Values: 100}, func(swap dns.Swap) dns.Size {
		return dns.Size{Values: len(swap.Changes())}
	})
}

func (z *zone) Read(ctx context.Context, names []dns.Name, freshness dns.Freshness) (dns.Sets, error) {
	fresh := freshness == dns.Fresh
	if _, err := z.Apex(ctx); err != nil {
		return nil, err
	}
	z.mu.Lock()
	found := z.cache.Only(names...)
	missing := slices.DeleteFunc(slices.Clone(names), func(name dns.Name) bool {
		return !fresh && time.Since(z.readAt[name]) < memo.Lately
	})
	z.mu.Unlock()
	cut := z.Wire.Cut(len(missing))
	for _, part := range [][]dns.Name{missing[:cut], missing[cut:]} {
		if len(part) == 0 {
			continue
		}
		var sets dns.Sets
		if err := z.Wire.Read(ctx, "read "+string(part[0]), func() { sets = z.Store.Sets }); err != nil {
			return nil, err
		}
		z.mu.Lock()
		for _, name := range part {
			found[name], z.cache[name], z.readAt[name] = sets[name], sets[name], time.Now()
		}
		z.mu.Unlock()
	}
	return found.Only(names...), nil
}

func (z *zone) ReadAll(ctx context.Context) (dns.Sets, error) {
	var all dns.Sets
	err := z.Wire.Read(ctx, "read all of "+string(z.name), func() { all = maps.Clone(z.Store.Sets) })
	maps.DeleteFunc(all, func(name dns.Name, _ []dns.Set) bool { return !name.Within(z.name) })
	return all, err
}

func (z *zone) Commit(ctx context.Context, swaps []dns.Swap) (dns.Receipt, error) {
	if err := ctx.Err(); err != nil {
		return "", err
	}
	if err := z.Wire.Commit(ctx, z.name, swaps); err != nil {
		return "", err
	}
	z.mu.Lock()
	defer z.mu.Unlock()
	for _, swap := range swaps {
		for _, edit := range swap.Changes() {
			z.cache.Put(edit.New)
		}
	}
	return "committed", nil
}

func (z *zone) Await(ctx context.Context, _ dns.Receipt) error {
	return z.Wire.Read(ctx, "await "+string(z.name), func() {})
}
