package integration

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"terraform-provider-shared/internal/claims"
	"terraform-provider-shared/internal/ledger"
	"terraform-provider-shared/internal/test/awssim"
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

func (b *bed) lifecycle(names []string, wait bool) (counts requestCounts) {
	before, holders := b.Text(), make([]claims.Holder, len(names))
	counts.apply = b.counted(len(names), func(engine *claims.Engine, i int) error {
		request := b.request(holder(i), names[i])
		request.New, request.WaitForPropagation = true, wait
		result, err := engine.Reconcile(b.ctx(), request)
		holders[i] = request.Holder
		holders[i].Held = result.Held
		return err
	})
	require.Equal(b.T, len(names), strings.Count(b.Text(), "claim="))
	counts.plan = b.counted(len(names), func(engine *claims.Engine, i int) error {
		standing, err := engine.Refresh(b.ctx(), holders[i], b.records(names[i]))
		assert.Equal(b.T, ledger.Claimed, standing.Status)
		return err
	})
	counts.destroy = b.counted(len(names), func(engine *claims.Engine, i int) error {
		_, err := engine.Destroy(b.ctx(), holders[i])
		return err
	})
	require.Equal(b.T, before, b.Text())
	return counts
}

func (c requestCounts) requireAtMost(t *testing.T, limit requestCounts) {
	t.Helper()
	require.True(t, c.apply <= limit.apply && c.plan <= limit.plan && c.destroy <= limit.destroy, "%+v is over %+v", c, limit)
}

var latent = awssim.Options{Latency: 20 * time.Millisecond}

func TestRequestsForAHundredRecords(t *testing.T) {
	b := newBed(t, latent)
	for _, other := range []string{"example.org", "example.net"} {
		b.Serving(awssim.CertificateSpec{Names: []string{other}})
	}
	b.lifecycle(domains(100), false).requireAtMost(t, requestCounts{25, 5, 40})
	assert.Empty(t, b.Calls("acm:DescribeCertificate"), "no certificate could match")
	assert.LessOrEqual(t, len(b.Calls("acm:ListCertificates")), 5*2*17, "the deletes share their scans")
}

func TestRequestsForAHundredRecordsThatExist(t *testing.T) {
	b := newBed(t, latent)
	for _, record := range b.records(domains(100)...) {
		b.Put(string(record.Name), "CNAME", string(record.Target))
	}
	b.lifecycle(domains(100), false).requireAtMost(t, requestCounts{35, 5, 40})
}

func TestRequestsForAThousandRecords(t *testing.T) {
	const pages = 7
	newBed(t, latent).lifecycle(domains(1000), false).requireAtMost(t, requestCounts{250, 2 * pages, 400})
}

func TestOnePollServesAllWhoWait(t *testing.T) {
	b := newBed(t, awssim.Options{Latency: latent.Latency, Propagation: time.Second})
	b.lifecycle(domains(20), true)
	assert.LessOrEqual(t, len(b.Calls("route53:GetChange")), 15)
}

func TestClaimsOnOneNameFoldIntoOneSwap(t *testing.T) {
	b := newBed(t, latent)
	b.lifecycle(slices.Repeat(onlyApex, 10), false).requireAtMost(t, requestCounts{5, 2, 5})
}

func TestRequestsForOneRecordInALargeZone(t *testing.T) {
	b := newBed(t, awssim.Options{})
	var others []awssim.Change
	for i := range 9000 {
		others = append(others, awssim.Change{Action: awssim.Create, Set: awssim.NewSet(fmt.Sprintf("app%d.example.com", i), "A", 300, "192.0.2.1")})
	}
	for batch := range slices.Chunk(others, 1000) {
		require.NoError(t, b.Change(b.Zone, batch...))
	}
	b.lifecycle([]string{"app5000.example.com"}, false).requireAtMost(t, requestCounts{5, 1, 5})
}

func TestRequestsForACertificateWithAHundredNames(t *testing.T) {
	b := newBed(t, awssim.Options{})
	_, err := b.engine().Validate(b.ctx(), b.validation(b.Request(domains(100)...)))
	require.NoError(t, err)
	assert.LessOrEqual(t, len(b.Calls("route53:*")), 10)
}

func TestALargeSetIsCutIntoBatchesThatFit(t *testing.T) {
	b := newBed(t, awssim.Options{})
	h := b.claim(holder(1), domains(600)...)
	assert.LessOrEqual(t, b.Writes(), 5, "a batch over the limits would be refused and split")
	b.destroy(h)
	b.RequireEmpty()
}
