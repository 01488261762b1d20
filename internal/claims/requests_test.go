package claims_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/samber/lo"
	"github.com/samber/lo/parallel"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"terraform-provider-shared/internal/claims"
	"terraform-provider-shared/internal/dns"
	"terraform-provider-shared/internal/ledger"
	"terraform-provider-shared/internal/test/awssim"
	"terraform-provider-shared/internal/test/simtest"
)

// requestCounts are those of Route 53 in an apply, a plan and a destroy.
type requestCounts struct{ apply, plan, destroy int }

// counted is one process that works on count resources as Terraform does: ten
// at a time, in no useful order.
func (b *bed) counted(count int, each func(*claims.Engine, int) error) int {
	engine, before := b.engine(), len(b.Calls("route53:*"))
	var calls errgroup.Group
	calls.SetLimit(10)
	for _, i := range rand.New(rand.NewPCG(1, 2)).Perm(count) {
		calls.Go(func() error { return each(engine, i) })
	}
	require.NoError(b.T, calls.Wait())
	return len(b.Calls("route53:*")) - before
}

// lifecycle starts the processes that Terraform does. An apply plans, and then plans each resource again before it
// creates it. A destroy refreshes, plans and deletes.
func (b *bed) lifecycle(names []string, wait bool) (counts requestCounts) {
	b.madeUp = true
	before, holders := b.Text(), make([]claims.Holder, len(names))
	request := func(i int) claims.Request {
		request := b.request(holder(i), names[i])
		request.New, request.WaitForPropagation = true, wait
		return request
	}
	preview := func(engine *claims.Engine, i int) error { return engine.PreviewReconcile(b.ctx(), request(i)).Failure }
	create := func(engine *claims.Engine, i int) error {
		failure := preview(engine, i)
		result, err := engine.Reconcile(b.ctx(), request(i))
		holders[i] = holder(i)
		holders[i].Held = result.Held
		return errors.Join(failure, err)
	}
	refresh := func(engine *claims.Engine, i int) error {
		refreshed, err := engine.Refresh(b.ctx(), holders[i], b.records(names[i]), b.explicit())
		assert.Equal(b.T, ledger.Claimed, refreshed.Status)
		return err
	}
	previewDestroy := func(engine *claims.Engine, i int) error {
		return engine.PreviewDestroy(b.ctx(), holders[i]).Failure
	}
	destroy := func(engine *claims.Engine, i int) error {
		_, err := engine.Destroy(b.ctx(), holders[i])
		return err
	}

	count := len(names)
	counts.apply = b.counted(count, preview) + b.counted(count, create)
	require.Equal(b.T, count, strings.Count(b.Text(), "claim="))
	counts.plan = b.counted(count, refresh)
	counts.destroy = b.counted(count, refresh) + b.counted(count, previewDestroy) + b.counted(count, destroy)
	require.Equal(b.T, before, b.Text())
	return counts
}

var latent = awssim.Options{Latency: 20 * time.Millisecond}

func TestRequestsForAHundredRecords(t *testing.T) {
	run(t, latent, func(t *testing.T, b *bed) {
		for _, other := range []string{"example.org", "example.net"} {
			b.Serving(awssim.CertificateSpec{Names: []string{other}})
		}
		assert.Equal(t, requestCounts{16, 2, 17}, b.lifecycle(domains(100), false))
		assert.Empty(t, b.Calls("acm:DescribeCertificate"), "no certificate could match")
		assert.LessOrEqual(t, len(b.Calls("acm:ListCertificates")), 5*2*17, "the deletes share their scans")
	})
}

func TestRequestsForAHundredRecordsThatExist(t *testing.T) {
	run(t, latent, func(t *testing.T, b *bed) {
		b.madeUp = true
		for _, record := range b.records(domains(100)...) {
			b.Put(string(record.Name), "CNAME", record.Value)
		}
		assert.Equal(t, requestCounts{26, 2, 16}, b.lifecycle(domains(100), false))
	})
}

func TestRequestsForAThousandRecords(t *testing.T) {
	run(t, latent, func(t *testing.T, b *bed) {
		counts := b.lifecycle(domains(1000), false)
		// These are bounds, since the pages that are read depend on the order in which the calls run.
		assert.LessOrEqual(t, counts.apply, 125)
		assert.LessOrEqual(t, counts.plan, 14)
		assert.LessOrEqual(t, counts.destroy, 150)
	})
}

func TestJoiningRecordsThatHaveSidecarsNeedsNoSecondRead(t *testing.T) {
	run(t, latent, func(t *testing.T, b *bed) {
		names := domains(1000)
		b.claim(holder(5000), names...)
		assert.LessOrEqual(t, b.counted(len(names), func(engine *claims.Engine, i int) error {
			_, err := engine.Reconcile(b.ctx(), b.request(holder(i), names[i]))
			return err
		}), 125)
	})
}

func TestRequestsForACertificateInManyZones(t *testing.T) {
	for count, limit := range map[int]struct{ requests, throttled int }{100: {560, 30}, 500: {3000, 100}} {
		t.Run(fmt.Sprint(count), func(t *testing.T) {
			options := awssim.Options{Latency: 100 * time.Millisecond, RateLimits: true, Propagation: 20 * time.Second}
			run(t, options, func(t *testing.T, b *bed) {
				b.validate(b.validation(b.Request(b.createZones(count)...)))
				assert.LessOrEqual(t, len(b.Calls("route53:*")), limit.requests)
				assert.LessOrEqual(t, b.Throttles(), limit.throttled)
			})
		})
	}
}

func TestFewRequestsAreThrottledAtTheOlderRate(t *testing.T) {
	const zones, perSecond = 300, 5
	options := awssim.Options{Latency: 100 * time.Millisecond, RateLimits: true}
	run(t, options, func(t *testing.T, b *bed) {
		b.UseOlderRate()
		b.madeUp = true
		request := b.request(holder(1), b.createZones(zones)...)
		for i := range request.Wanted {
			request.Wanted[i].Zone = ""
		}
		measure := func(step string, do func()) {
			before, throttledBefore := len(b.Calls("route53:*")), b.Throttles()
			took := timed(do)
			requests, throttled := len(b.Calls("route53:*"))-before, b.Throttles()-throttledBefore
			fastest := time.Duration(requests-throttled) * time.Second / perSecond
			t.Logf("%s: %d requests, %d throttled, in %s of at least %s", step, requests, throttled, took, fastest)
			assert.Less(t, throttled, requests/10, step)
			assert.Less(t, took, fastest*5/4, "%s leaves the rate unused", step)
		}
		var h claims.Holder
		measure("apply", func() { h, _ = b.reconcile(request) })
		wanted := claims.Remember(lo.Map(request.Wanted, func(r claims.Record, _ int) dns.Record { return r.Record }), h.Held)
		measure("plan", func() { assert.Equal(t, ledger.Claimed, b.refresh(h, wanted, request.Zones).Status) })
		measure("destroy", func() { b.destroy(h) })
	})
}

func (b *bed) createZones(count int) []string {
	names := make([]string, count)
	for i := range names {
		names[i] = fmt.Sprintf("example%d.com", i)
		b.CreateZone(awssim.ZoneSpec{Name: names[i]})
	}
	return names
}

func TestRequestsOfFiftyProcessesOnOneRecord(t *testing.T) {
	run(t, awssim.Options{Latency: 100 * time.Millisecond, RateLimits: true}, func(t *testing.T, b *bed) {
		took := timed(func() {
			parallel.Times(50, func(i int) error {
				time.Sleep(time.Duration(i) * 40 * time.Millisecond)
				_, err := b.engine().Reconcile(b.ctx(), b.request(holder(i), "example.com"))
				assert.NoError(t, err)
				return nil
			})
		})
		assert.Len(t, simtest.Claimants(b.Sidecar(apex)), 50)
		assert.LessOrEqual(t, len(b.Calls("route53:*")), 700)
		t.Log(len(b.Calls("route53:*")), b.Throttles(), took)
	})
}

func TestOnePollServesAllWhoWait(t *testing.T) {
	run(t, awssim.Options{Latency: latent.Latency, Propagation: time.Second}, func(t *testing.T, b *bed) {
		b.lifecycle(domains(20), true)
		assert.LessOrEqual(t, len(b.Calls("route53:GetChange")), 15)
	})
}

func TestClaimsOnOneNameFoldIntoOneSwap(t *testing.T) {
	run(t, latent, func(t *testing.T, b *bed) {
		assert.Equal(t, requestCounts{7, 2, 7}, b.lifecycle(slices.Repeat(onlyApex, 10), false))
	})
}

func TestRequestsForOneRecordInALargeZone(t *testing.T) {
	run(t, awssim.Options{}, func(t *testing.T, b *bed) {
		var others []awssim.Change
		for i := range 9000 {
			others = append(others, awssim.Change{
				Action: awssim.Create, Set: awssim.NewSet(fmt.Sprintf("app%d.example.com", i), "A", 300, "192.0.2.1"),
			})
		}
		for batch := range slices.Chunk(others, 1000) {
			require.NoError(t, b.Change(b.Zone, batch...))
		}
		assert.Equal(t, requestCounts{9, 3, 11}, b.lifecycle([]string{"app5000.example.com"}, false))
	})
}

func TestRequestsForACertificateWithAHundredNames(t *testing.T) {
	run(t, awssim.Options{}, func(t *testing.T, b *bed) {
		_, err := b.engine().Validate(b.ctx(), b.validation(b.Request(domains(100)...)))
		require.NoError(t, err)
		assert.LessOrEqual(t, len(b.Calls("route53:*")), 10)
	})
}

func TestALargeSetIsCutIntoBatchesThatFit(t *testing.T) {
	run(t, awssim.Options{}, func(t *testing.T, b *bed) {
		b.madeUp = true
		h := b.claim(holder(1), domains(600)...)
		assert.LessOrEqual(t, b.Writes(), 5, "a batch over the limits would be refused and split")
		b.destroy(h)
		b.RequireEmpty()
	})
}
