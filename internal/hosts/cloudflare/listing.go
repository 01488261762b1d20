package cloudflare

import (
	"context"
	"slices"
	"time"

	cfdns "github.com/cloudflare/cloudflare-go/v7/dns"
	"github.com/cloudflare/cloudflare-go/v7/option"
	"github.com/samber/lo"

	"terraform-provider-shared/internal/dns"
)

const (
	recordsPerPage = 20_000
	maxLists       = 20
	// smallZone is the most records that are listed again whenever that would help. It is the free plan's quota.
	smallZone = 200
	// recentPerRecord is how long, for each of its records, the listing of a larger zone will do for a delete.
	// So those lists add up to 200 rows a second at most, whatever the size of the zone.
	recentPerRecord = 5 * time.Millisecond
)

var errNeverStill = dns.Errorf(dns.ErrBusy, "the zone at Cloudflare changed each time that it was listed")

// listing is the whole zone as it was listed, with this process's later batches applied. It never changes.
type listing struct {
	records []record
	byName  map[dns.Name][]record
	// number counts the lists of the zone, and begun is when this one was asked for.
	number int64
	begun  time.Time
}

// holding is a copy with other records.
func (l listing) holding(records []record) *listing {
	l.records, l.byName = records, lo.GroupBy(records, func(r record) dns.Name { return dns.CanonicalName(r.Name) })
	return &l
}

// after applies a batch, which the listing may show already.
func (l *listing) after(deleted []deletion, posted []record) *listing {
	dropped := map[string]bool{}
	for _, r := range deleted {
		dropped[r.ID] = true
	}
	for _, r := range posted {
		dropped[r.ID] = true
	}
	return l.holding(append(lo.Reject(l.records, func(r record, _ int) bool { return dropped[r.ID] }), posted...))
}

func (l *listing) sets(names ...dns.Name) dns.Sets {
	sets := make(dns.Sets, len(names))
	for _, name := range names {
		if records := l.byName[name]; len(records) > 0 {
			sets[name] = toSets(name, records)
		}
	}
	return sets
}

// find gives a set, which may be absent.
func (l *listing) find(name dns.Name, kind dns.Type) dns.Set { return l.sets(name).Find(name, kind) }

func (l *listing) isLargeAndRecent() bool {
	return len(l.records) > smallZone && time.Since(l.begun) < time.Duration(len(l.records))*recentPerRecord
}

// agreesWith reports whether each set is still as it was read.
func (l *listing) agreesWith(edits []dns.Edit) bool {
	return !slices.ContainsFunc(edits, func(e dns.Edit) bool { return !e.Old.Equal(l.find(e.Old.Name, e.Old.Type)) })
}

func (z *zone) listAfresh(ctx context.Context) (*listing, error) { return z.list(ctx, 0) }

// list gives a listing that is younger than maxAge, or that was begun after this call.
func (z *zone) list(ctx context.Context, maxAge time.Duration) (*listing, error) {
	earlier := z.listsBegun.Load()
	for {
		if l := z.latest.Load(); l != nil && (l.number > earlier || time.Since(l.begun) < maxAge) {
			return l, nil
		}
		// This may join a list that began too early. The next one will do.
		if _, err := z.fetching.Get(ctx, 0, z.fetch); err != nil {
			return nil, err
		}
	}
}

// fetch lists a zone of several pages until it is the same twice, since a write between two pages shifts them.
func (z *zone) fetch(ctx context.Context) (struct{}, error) {
	next := listing{number: z.listsBegun.Add(1), begun: time.Now()}
	var previous []record
	for range maxLists {
		records, pages, err := everyPage[record](z.recordsRequest(ctx, ""), recordsPerPage)
		if err != nil {
			return struct{}{}, z.explain(ctx, err)
		}
		if pages == 1 || slices.Equal(records, previous) {
			z.latest.Store(next.holding(records))
			return struct{}{}, nil
		}
		previous = records
	}
	return struct{}{}, errNeverStill
}

// recordsRequest lists the records of one name, or for the empty name all.
func (z *zone) recordsRequest(ctx context.Context, name dns.Name) request {
	return func(options ...option.RequestOption) error {
		if name != "" {
			options = append(options, option.WithQuery("name.exact", string(name)))
		}
		var params cfdns.RecordListParams
		params.ZoneID.Value = z.id
		_, err := z.host.recordAPI.List(ctx, params, options...)
		return err
	}
}
