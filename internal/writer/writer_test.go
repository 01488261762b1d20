package writer_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"testing"
	"testing/synctest"
	"time"

	"github.com/samber/lo"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"terraform-provider-shared/internal/dns"
	"terraform-provider-shared/internal/ledger"
	"terraform-provider-shared/internal/test/memhost"
	"terraform-provider-shared/internal/writer"
)

// wire lets a test answer a commit in the store's place.
type wire struct {
	*memhost.Direct
	answer func([]dns.Swap) error
	sent   int
}

func (w *wire) Commit(ctx context.Context, zone dns.Name, swaps []dns.Swap) error {
	w.sent++
	if w.answer != nil {
		if err := w.answer(swaps); err != nil {
			return err
		}
	}
	return w.Direct.Commit(ctx, zone, swaps)
}

func onVirtualTime(t *testing.T, test func(*testing.T, *wire, *writer.Writer)) {
	synctest.Test(t, func(t *testing.T) {
		w := &wire{Direct: &memhost.Direct{Store: memhost.NewStore("example.com"), Latency: 100 * time.Millisecond}}
		options := writer.Options{Random: rand.New(rand.NewPCG(1, 1)).Uint64, Log: func(context.Context, string) {}}
		test(t, w, writer.New("example.com", memhost.Host{Store: w.Store, Wire: w}.Zone("example.com"), options))
		time.Sleep(time.Minute)
	})
}

func claim(i int) writer.Task {
	return claimOf(dns.Record{Name: dns.Name(fmt.Sprintf("_%d.example.com", i)), Type: dns.CNAME, Value: "example.net"})
}

func claimOf(record dns.Record) writer.Task {
	want := ledger.Want{Claim: ledger.Claim{ID: "aaaaaaaa", Owner: "one"}, Record: record}
	return writer.Task{Step: ledger.Step{Key: ledger.KeyOf(record), Action: want}}
}

func failures(results []writer.Result) int {
	return lo.CountBy(results, func(r writer.Result) bool { return r.Err != nil })
}

func TestCallersThatArriveSpreadOutShareTheirBatches(t *testing.T) {
	for spread, commits := range map[time.Duration]int{time.Millisecond: 10, 50 * time.Millisecond: 10, 500 * time.Millisecond: 12} {
		onVirtualTime(t, func(t *testing.T, w *wire, zone *writer.Writer) {
			dice := rand.New(rand.NewPCG(2, 2))
			var calls errgroup.Group
			calls.SetLimit(10)
			for i := range 100 {
				delay := time.Duration(dice.Int64N(int64(spread)))
				calls.Go(func() error {
					time.Sleep(delay)
					return zone.Run(t.Context(), []writer.Task{claim(i)})[0].Err
				})
			}
			require.NoError(t, calls.Wait())
			assert.Equal(t, commits, w.Commits, "spread over %s", spread)
		})
	}
}

func TestOnlyARefusedBatchIsSplit(t *testing.T) {
	for class, want := range map[error]struct{ sent, failed int }{dns.ErrRefused: {14, 1}, dns.ErrDenied: {1, 16}, dns.ErrBusy: {4, 0}} {
		onVirtualTime(t, func(t *testing.T, w *wire, zone *writer.Writer) {
			w.answer = func(swaps []dns.Swap) error {
				bad := lo.ContainsBy(swaps, func(s dns.Swap) bool { return s.Records[0].New.Name == "_7.example.com" })
				return lo.Ternary(bad && (class != dns.ErrBusy || w.sent < 4), class, nil) //nolint:errorlint // These are the classes themselves.
			}
			assert.Equal(t, want.failed, failures(zone.Run(t.Context(), lo.Times(16, claim))), class)
			assert.Equal(t, want.sent, w.sent, class)
		})
	}
}

func TestABusyHostIsAskedEverMoreSlowly(t *testing.T) {
	onVirtualTime(t, func(t *testing.T, w *wire, zone *writer.Writer) {
		w.answer = func([]dns.Swap) error { return dns.ErrBusy }
		ctx, cancel := context.WithTimeout(t.Context(), 5*time.Minute)
		defer cancel()
		result := zone.Run(ctx, lo.Times(1, claim))[0]
		require.ErrorIs(t, result.Err, context.DeadlineExceeded)
		assert.False(t, result.Untouched)
		assert.Equal(t, 35, w.sent)
	})
}

func TestValuesOfOneSetFoldIntoSwapsThatFit(t *testing.T) {
	for values, commits := range map[int]int{99: 1, 100: 2} {
		onVirtualTime(t, func(t *testing.T, w *wire, zone *writer.Writer) {
			tasks := lo.Times(values, func(i int) writer.Task {
				return claimOf(dns.Record{Name: "example.com", Type: dns.TXT, Value: fmt.Sprint(i)})
			})
			assert.Zero(t, failures(zone.Run(t.Context(), tasks)))
			assert.Len(t, w.Sets.Find("example.com", dns.TXT).Values, values)
			assert.Equal(t, commits, w.Commits)
		})
	}
}
