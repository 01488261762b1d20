// Package fleet is what the commands find and do, across whole zones and all the
// certificates of some accounts. It judges records by the provider's own rules.
package fleet

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/samber/lo"

	"terraform-provider-shared/internal/certs"
	"terraform-provider-shared/internal/claims"
	"terraform-provider-shared/internal/dns"
	"terraform-provider-shared/internal/fanout"
	"terraform-provider-shared/internal/ledger"
	"terraform-provider-shared/internal/renewal"
	"terraform-provider-shared/internal/zones"
)

// atOnce is enough work in flight to reach any host's rate, and to keep a resolver busy.
const atOnce = 16

// Survey is one run of a command: a fresh read of whole zones, and what was found or missed since.
type Survey struct {
	// Entries has one element per sidecar, sorted by zone and name.
	Entries []Entry

	// MayHaveNone means that an account with no certificate for the zones is no sign of wrong credentials.
	MayHaveNone bool
	// Checker gives the verdicts. Its margin and its doubts may be set before the first read.
	Checker renewal.Checker

	engine  *claims.Engine
	covered certs.Accounts
	scope   Scope
	zones   []*Zone

	identifying, listing sync.Once
	identified           []*account
	byTag                map[ledger.AccountTag][]*account

	tally
}

// Zone is a zone as it was read.
type Zone struct {
	zones.Listed
	sets dns.Sets
}

// Entry is a record with its sidecar.
type Entry struct {
	Zone *Zone
	Pair ledger.Pair
	// Sidecar is nil if there is none, or if it cannot be read, and Err then says why.
	Sidecar *ledger.Sidecar
	Err     error
}

// Place is where the entry is.
func (e Entry) Place() claims.Place { return claims.Place{Zone: e.Zone.ID, Key: e.Pair.Key} }

// record has no value if it is missing.
func (e Entry) record() dns.Record {
	record, _ := e.Pair.Find()
	return record
}

func recordsOf(entries []Entry) []dns.Record {
	return lo.Map(entries, func(entry Entry, _ int) dns.Record { return entry.record() })
}

func (z *Zone) entry(key ledger.Key) Entry {
	entry := Entry{Zone: z, Pair: ledger.PairIn(z.sets, key, z.Rules())}
	entry.Sidecar, entry.Err = entry.Pair.Sidecar()
	return entry
}

func byPlace(a, b Entry) int {
	if a.Zone != b.Zone {
		return byZone(a.Zone.Listed, b.Zone.Listed)
	}
	return cmp.Or(
		cmp.Compare(a.Pair.Name.Parent(), b.Pair.Name.Parent()), cmp.Compare(a.Pair.String(), b.Pair.String()),
	)
}

func byZone(a, b zones.Listed) int {
	return cmp.Or(cmp.Compare(a.Info.Name, b.Info.Name), cmp.Compare(a.ID, b.ID))
}

// New makes no request.
func New(engine *claims.Engine) *Survey {
	witness := renewal.Witness{Zones: engine.Zones, Resolver: engine.Resolver}
	checker := renewal.Checker{Margin: renewal.DefaultMargin, Witness: witness}
	return &Survey{engine: engine, covered: engine.Accounts.Covered(), Checker: checker}
}

// Read reads the zones of a scope, once, before all other work. It makes no call to ACM.
func (s *Survey) Read(ctx context.Context, scope Scope) {
	s.scope = scope
	listed := lo.UniqBy(s.listZones(ctx), func(z zones.Listed) dns.ZoneID { return z.ID })
	if len(listed) == 0 && len(s.Gaps()) == 0 {
		s.Note("No zone is in reach. If yours are elsewhere, give --dns-role, --cloudflare or --rfc2136.")
	}
	slices.SortFunc(listed, byZone)
	s.zones = lo.Compact(inParallel(ctx, s, "reading zone", listed, func(zone zones.Listed) *Zone {
		read, err := readZone(ctx, zone)
		s.gap(err)
		return read
	}))
	if s.Checker.Known = listed; len(scope.Zones) > 0 {
		s.Checker.Unlisted = nil
	}
	for _, zone := range s.zones {
		for name := range zone.sets {
			if key, isSidecar := ledger.KeyOfSidecar(name); isSidecar && scope.covers(key) {
				s.Entries = append(s.Entries, zone.entry(key))
			}
		}
	}
	s.Entries = slices.DeleteFunc(s.Entries, func(e Entry) bool { return e.Sidecar == nil && e.Err == nil })
	slices.SortFunc(s.Entries, byPlace)
}

func readZone(ctx context.Context, zone zones.Listed) (_ *Zone, err error) {
	// A list of zones says all that matters only in Route 53, whose rate is too low to ask in vain.
	if zone.ID.Kind() != dns.Route53 {
		if zone.Info, err = zone.Describe(ctx, dns.Cached); err != nil {
			return nil, err
		}
	}
	sets, err := zone.Snapshot(ctx, zone.Info)
	if err != nil {
		return nil, err
	}
	return &Zone{Listed: zone, sets: sets}, nil
}

func (s *Survey) listZones(ctx context.Context) (all []zones.Listed) {
	directory := s.engine.Zones
	add := func(listed []zones.Listed, failures []error) {
		all = append(all, listed...)
		s.gap(failures...)
	}
	if len(s.scope.Zones)+len(s.scope.Names) == 0 {
		add(directory.All(ctx))
		return all
	}
	if len(s.covered) > 1 {
		// Only the whole list shows which account has which zone, and which account did not answer.
		_, failures := directory.All(ctx)
		s.gap(slices.DeleteFunc(failures, func(err error) bool {
			return len(s.scope.Zones) > 0 && errors.Is(err, dns.ErrDenied)
		})...)
	}
	for _, selector := range s.scope.Zones {
		add(directory.Select(ctx, selector))
	}
	if len(s.scope.Zones) == 0 {
		add(directory.Above(ctx, s.scope.Names...))
	}
	return all
}

// zone gives nil for one that was not surveyed.
func (s *Survey) zone(id dns.ZoneID) *Zone {
	if i := slices.IndexFunc(s.zones, func(z *Zone) bool { return z.ID == id }); i >= 0 {
		return s.zones[i]
	}
	return nil
}

// Readable gives the entries whose claims can be read, and counts each other
// sidecar that may be ours as a gap.
func (s *Survey) Readable() []Entry {
	var readable []Entry
	for _, entry := range s.Entries {
		if entry.Err == nil {
			readable = append(readable, entry)
		} else if !errors.Is(entry.Err, ledger.ErrNoHeader) {
			s.gap(entry.Err)
		}
	}
	return readable
}

// Records lists those in scope that exist, and that have a sidecar or are ACM's.
func (s *Survey) Records() []Entry {
	all := lo.Filter(slices.Concat(s.Entries, s.acmRecords()), func(e Entry, _ int) bool {
		return e.Sidecar != nil && e.record().Value != "" || ledger.IsACM(e.record())
	})
	slices.SortFunc(all, byPlace)
	return lo.UniqBy(all, Entry.Place)
}

// acmRecords lists the CNAMEs in scope that have a target of ACM's, with or without a sidecar.
func (s *Survey) acmRecords() []Entry {
	var entries []Entry
	for _, zone := range s.zones {
		for name := range zone.sets {
			targets := zone.sets.Find(name, dns.CNAME).Canonical()
			isACM := len(targets) > 0 && ledger.IsACM(dns.Record{Name: name, Type: dns.CNAME, Value: targets[0]})
			if isACM && s.scope.covers(ledger.CNAMEAt(name)) {
				entries = append(entries, zone.entry(ledger.CNAMEAt(name)))
			}
		}
	}
	slices.SortFunc(entries, byPlace)
	return entries
}

// inParallel maps the items, and reports its progress.
func inParallel[T, R any](ctx context.Context, s *Survey, doing string, items []T, do func(T) R) []R {
	var begun atomic.Int64
	return fanout.Map(items, atOnce, func(item T) R {
		s.engine.Log(ctx, fmt.Sprintf("%s %d of %d", doing, begun.Add(1), len(items)))
		return do(item)
	})
}
