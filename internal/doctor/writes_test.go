package doctor_test

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"terraform-provider-shared/internal/certs"
	"terraform-provider-shared/internal/claims"
	"terraform-provider-shared/internal/dns"
	"terraform-provider-shared/internal/doctor"
	"terraform-provider-shared/internal/publicdns"
	"terraform-provider-shared/internal/test/conformance"
	"terraform-provider-shared/internal/test/memhost"
	"terraform-provider-shared/internal/test/simtest"
	"terraform-provider-shared/internal/writer"
	"terraform-provider-shared/internal/zones"
)

// commitFunc stands between a client and a sound zone.
type commitFunc func(ctx context.Context, sound dns.Zone, swap dns.Swap) error

// flaw is what is wrong with a host. The zero value is a sound one.
type flaw struct {
	store  func(*memhost.Store)
	commit commitFunc
	// repeatsReads answers a read that follows a read from the cache.
	repeatsReads bool
}

type flawedHost struct {
	dns.Host
	flaw
}

func (h flawedHost) Zone(id dns.ZoneID) dns.Zone {
	return &flawedZone{Zone: h.Host.Zone(id), flaw: h.flaw}
}

type flawedZone struct {
	dns.Zone
	flaw
	justRead bool
}

func (z *flawedZone) Read(ctx context.Context, names []dns.Name, freshness dns.Freshness) (dns.Sets, error) {
	if z.repeatsReads && z.justRead {
		freshness = dns.Cached
	}
	z.justRead = true
	return z.Zone.Read(ctx, names, freshness)
}

func (z *flawedZone) Commit(ctx context.Context, swaps []dns.Swap) (dns.Receipt, error) {
	z.justRead = false
	if z.commit == nil {
		return z.Zone.Commit(ctx, swaps)
	}
	return "committed", z.commit(ctx, z.Zone, swaps[0])
}

func apply(ctx context.Context, sound dns.Zone, swap dns.Swap) error {
	_, err := sound.Commit(ctx, []dns.Swap{swap})
	return err
}

// noCertificates is an account with one empty region.
type noCertificates struct{ certs.Source }

func (noCertificates) Identity(context.Context) (certs.Identity, error) {
	return certs.Identity{Partition: "aws", Account: "111111111111"}, nil
}

func (noCertificates) List(context.Context, certs.Region) ([]certs.Summary, error) { return nil, nil }

// examine runs the doctor with every check on a zone in memory.
func examine(ctx context.Context, t *testing.T, store *memhost.Store, wrong flaw) doctor.Report {
	if wrong.store != nil {
		wrong.store(store)
	}
	connect := func(context.Context) (*claims.Engine, error) {
		sound := memhost.Host{Store: store, Wire: &memhost.Direct{Store: store, Latency: 10 * time.Millisecond}}
		directory := zones.New(publicdns.New(publicdns.Off).NameServers,
			zones.Route{Host: flawedHost{Host: sound, flaw: wrong}})
		catalog := certs.NewCatalog(noCertificates{}, certs.Policy{Regions: []certs.Region{"us-east-1"}})
		return claims.New(directory, catalog, nil, writer.Options{}), nil
	}
	return run(ctx, t, doctor.Request{Connect: connect, Write: true}, "example.com")
}

// dropsRecords accepts a batch, and creates no record.
func dropsRecords(ctx context.Context, sound dns.Zone, swap dns.Swap) error {
	swap.Records = slices.DeleteFunc(slices.Clone(swap.Records), func(edit dns.Edit) bool { return edit.New.Exists() })
	return apply(ctx, sound, swap)
}

// keepsOneClaim drops the values past a cap in silence, as BIND does for a grant such as TXT(2).
func keepsOneClaim(ctx context.Context, sound dns.Zone, swap dns.Swap) error {
	swap.Sidecars = slices.Clone(swap.Sidecars)
	for i, edit := range swap.Sidecars {
		if owners := simtest.Claimants(edit.New.Values); len(owners) > 1 {
			swap.Sidecars[i].New.Values = slices.DeleteFunc(slices.Clone(edit.New.Values), func(value string) bool {
				return slices.Contains(simtest.Claimants([]string{value}), owners[1])
			})
		}
	}
	return apply(ctx, sound, swap)
}

// keepsRecords deletes a record only in a batch of its own.
func keepsRecords(ctx context.Context, sound dns.Zone, swap dns.Swap) error {
	if len(swap.Sidecars) > 0 && !swap.Sidecars[0].New.Exists() {
		swap.Records = nil
	}
	return apply(ctx, sound, swap)
}

// unisolated checks a batch, lets others pass their check too, and then applies it regardless.
func unisolated(store *memhost.Store) commitFunc {
	return func(_ context.Context, _ dns.Zone, swap dns.Swap) error {
		store.Lock()
		_, err := store.After([]dns.Swap{swap})
		store.Unlock()
		if err != nil {
			return err
		}
		time.Sleep(50 * time.Millisecond)
		store.Lock()
		defer store.Unlock()
		store.Sets = maps.Clone(store.Sets)
		for _, edit := range swap.Changes() {
			store.Sets.Put(edit.New)
		}
		return nil
	}
}

// appliesLate accepts every batch at once, and applies it two seconds later.
func appliesLate(ctx context.Context, sound dns.Zone, swap dns.Swap) error {
	time.AfterFunc(2*time.Second, func() { _ = apply(context.WithoutCancel(ctx), sound, swap) })
	return nil
}

func TestEachCheckFailsAHostThatBreaksItsRuleAndLeavesNothing(t *testing.T) {
	for _, check := range doctor.WriteChecks {
		t.Run(check.ID, func(t *testing.T) {
			conformance.Virtual(t, func(t *testing.T) {
				store := memhost.NewStore("example.com")
				test := map[string]struct {
					flaw
					cause string
				}{
					"claim":            {flaw{commit: dropsRecords}, "does not show the record"},
					"join":             {flaw{commit: keepsOneClaim}, "a read shows the claims"},
					"stale_swap":       {flaw{store: func(s *memhost.Store) { s.Upserts = true }}, "accepted a delete"},
					"bad_batch":        {flaw{store: func(s *memhost.Store) { s.Partial = true }}, "applied a part"},
					"race":             {flaw{commit: unisolated(store)}, "more than one of 4"},
					"read_after_write": {flaw{repeatsReads: true}, "a read shows the claims"},
					"last_release":     {flaw{commit: keepsRecords}, "still shows the record"},
				}[check.ID]

				report := examine(t.Context(), t, store, test.flaw)

				result := find(t, report, check.ID)
				require.Equal(t, doctor.Failed, result.Status)
				require.ErrorIs(t, result.Err, doctor.ErrUnsafe)
				require.ErrorContains(t, result.Err, test.cause)
				assert.Contains(t, result.Remedy, "Do not share records on this host")
				assert.Equal(t, doctor.Passed, find(t, report, "cleanup").Status)
				assert.Empty(t, store.Sets)
			})
		})
	}
}

func TestWritesThatLandLateAreCleanedUp(t *testing.T) {
	conformance.Virtual(t, func(t *testing.T) {
		store := memhost.NewStore("example.com")

		report := examine(t.Context(), t, store, flaw{commit: appliesLate})

		assert.Equal(t, doctor.Failed, find(t, report, "claim").Status)
		time.Sleep(time.Minute)
		assert.Empty(t, store.Sets)
	})
}

// onCommit does something in place of the nth commit, and counts them all.
func onCommit(n int, count *atomic.Int64, instead commitFunc) flaw {
	return flaw{commit: func(ctx context.Context, sound dns.Zone, swap dns.Swap) error {
		if count.Add(1) == int64(n) {
			return instead(ctx, sound, swap)
		}
		return apply(ctx, sound, swap)
	}}
}

// eachCommit repeats a test for every commit of a sound run.
func eachCommit(t *testing.T, test func(t *testing.T, n int)) {
	var commits atomic.Int64
	conformance.Virtual(t, func(t *testing.T) {
		report := examine(t.Context(), t, memhost.NewStore("example.com"), onCommit(0, &commits, nil))
		require.Empty(t, withStatus(report, doctor.Failed))
	})
	require.Greater(t, commits.Load(), int64(20))
	// A race that the release wins takes one commit fewer to clear.
	for n := 1; n < int(commits.Load()); n++ {
		conformance.Virtual(t, func(t *testing.T) { test(t, n) })
	}
}

func TestAnInterruptAtAnyWriteLeavesNothing(t *testing.T) {
	eachCommit(t, func(t *testing.T, n int) {
		ctx, interrupt := context.WithCancel(t.Context())
		defer interrupt()
		store := memhost.NewStore("example.com")

		report := examine(ctx, t, store, onCommit(n, new(atomic.Int64),
			func(ctx context.Context, sound dns.Zone, swap dns.Swap) error {
				interrupt()
				if ctx.Err() != nil {
					t.Error("a write in flight was cut off")
				}
				return apply(ctx, sound, swap)
			}))

		assert.Empty(t, withStatus(report, doctor.Failed), "commit %d", n)
		assert.Equal(t, doctor.Passed, find(t, report, "cleanup").Status)
		assert.Empty(t, store.Sets, "commit %d", n)
		if n == 1 {
			assert.Equal(t, doctor.Skipped, find(t, report, "join").Status)
		}
	})
}

func TestALostReplyAtAnyWriteIsNotHeldAgainstTheHost(t *testing.T) {
	eachCommit(t, func(t *testing.T, n int) {
		store := memhost.NewStore("example.com")

		report := examine(t.Context(), t, store, onCommit(n, new(atomic.Int64),
			func(ctx context.Context, sound dns.Zone, swap dns.Swap) error {
				_ = apply(ctx, sound, swap)
				return dns.ErrBusy
			}))

		assert.Empty(t, withStatus(report, doctor.Failed), "commit %d", n)
		assert.Empty(t, store.Sets, "commit %d", n)
	})
}

func TestAnErrorAtAnyWriteLeavesNothing(t *testing.T) {
	eachCommit(t, func(t *testing.T, n int) {
		store := memhost.NewStore("example.com")

		report := examine(t.Context(), t, store, onCommit(n, new(atomic.Int64),
			func(ctx context.Context, sound dns.Zone, swap dns.Swap) error {
				_ = apply(ctx, sound, swap)
				return errors.New("the connection broke")
			}))

		for _, result := range report.Results {
			require.NotErrorIs(t, result.Err, doctor.ErrUnsafe, "commit %d", n)
		}
		assert.Empty(t, store.Sets, "commit %d", n)
	})
}

func TestWhatCannotBeCleanedUpIsNamed(t *testing.T) {
	conformance.Virtual(t, func(t *testing.T) {
		store := memhost.NewStore("example.com")
		deniesDeletes := func(ctx context.Context, sound dns.Zone, swap dns.Swap) error {
			if !swap.Sidecars[0].New.Exists() {
				return dns.ErrDenied
			}
			return apply(ctx, sound, swap)
		}

		report := examine(t.Context(), t, store, flaw{commit: deniesDeletes})

		assert.Equal(t, []string{"join", "cleanup"}, withStatus(report, doctor.Failed))
		require.Len(t, store.Sets, 2)
		assert.Contains(t, fmt.Sprint(store.Sets), "owner=shared-doctor/")
		for name := range store.Sets {
			assert.Contains(t, find(t, report, "cleanup").Remedy, " "+name)
		}
	})
}
