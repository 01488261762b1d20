package certs_test

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"terraform-provider-shared/internal/certs"
	"terraform-provider-shared/internal/dns"
	"terraform-provider-shared/internal/ledger"
	"terraform-provider-shared/internal/wait"
)

var (
	account   = certs.Identity{Partition: "aws", Account: "111111111111"}
	errDenied = errors.New("denied")
)

// acm has two enabled regions. Each request to a region takes that region's delay.
type acm struct {
	mu           sync.Mutex
	certificates []certs.Certificate
	delays       map[certs.Region]time.Duration
	denied       certs.Region
	described    int
}

func onVirtualTime(t *testing.T, test func(*testing.T, *acm, *certs.Catalog)) {
	synctest.Test(t, func(t *testing.T) {
		source := &acm{}
		test(t, source, certs.NewCatalog(source, certs.Policy{Grace: time.Minute}))
		time.Sleep(time.Hour)
	})
}

func recordFor(domain dns.Name) dns.Record {
	token := fmt.Sprintf("_%032x.", len(domain))
	return dns.Record{Name: dns.Name(token) + domain, Type: dns.CNAME, Value: token + "acm-validations.aws"}
}

func (a *acm) add(region certs.Region, domain dns.Name, status certs.Status, inUse bool) certs.ARN {
	arn := certs.ARN{Identity: account, Region: region, ID: fmt.Sprintf("%08d", len(a.certificates))}
	proofs := []certs.Proof{{Domain: domain, Record: recordFor(domain.Base())}}
	a.certificates = append(a.certificates,
		certs.Certificate{ARN: arn, Status: status, InUse: inUse, Method: certs.ByDNS, Proofs: proofs})
	return arn
}

func (a *acm) later(after time.Duration, change func(*certs.Certificate)) {
	time.AfterFunc(after, func() {
		a.mu.Lock()
		defer a.mu.Unlock()
		change(&a.certificates[0])
	})
}

func (*acm) Identity(context.Context) (certs.Identity, error) { return account, nil }

func (*acm) Regions(context.Context, string) ([]certs.Region, error) {
	return []certs.Region{"eu-west-1", "us-east-1"}, nil
}

func (a *acm) List(ctx context.Context, region certs.Region) (summaries []certs.Summary, _ error) {
	if region == a.denied {
		return nil, errDenied
	}
	err := wait.Sleep(ctx, a.delays[region]+time.Millisecond)
	a.mu.Lock()
	defer a.mu.Unlock()
	for _, c := range a.certificates {
		if domains := []dns.Name{c.Proofs[0].Domain.Base()}; c.ARN.Region == region {
			summaries = append(summaries,
				certs.Summary{ARN: c.ARN, Status: c.Status, InUse: c.InUse, Public: true, Names: domains})
		}
	}
	return summaries, err
}

func (a *acm) Describe(_ context.Context, arn certs.ARN) (certs.Certificate, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.described++
	for _, c := range a.certificates {
		if c.ARN == arn {
			return c, nil
		}
	}
	return certs.Certificate{}, certs.ErrNoCertificate
}

func TestWhatACheckFinds(t *testing.T) {
	apex, chainEnd := recordFor("example.com"), recordFor("example.com")
	chainEnd.Name = "shop.validation.example.net"
	caa := dns.Record{Name: "example.com", Type: dns.CAA}
	for name, test := range map[string]struct {
		region certs.Region
		domain dns.Name
		status certs.Status
		query  ledger.UsageQuery
		// needed and listed are the evidence, and described counts the requests for it.
		needed, listed bool
		described      int
	}{
		"its own name":      {"eu-west-1", "*.example.com", "ISSUED", ledger.UsageQuery{Record: apex}, true, true, 1},
		"another name":      {"eu-west-1", "www.example.com", "ISSUED", ledger.UsageQuery{Record: apex}, false, false, 0},
		"an unknown status": {"eu-west-1", "example.com", "NEW", ledger.UsageQuery{Record: apex}, true, true, 1},
		"a dead one":        {"eu-west-1", "example.com", certs.Expired, ledger.UsageQuery{Record: apex}, false, true, 1},
		"a chain":           {"eu-west-1", "example.com", "ISSUED", ledger.UsageQuery{Record: chainEnd}, true, true, 1},
		"under a CAA set":   {"eu-west-1", "a.example.com", "ISSUED", ledger.UsageQuery{Record: caa}, true, false, 1},
		"beside a CAA set":  {"eu-west-1", "myexample.com", "ISSUED", ledger.UsageQuery{Record: caa}, false, false, 0},
		"another region":    {"sa-east-1", "example.com", "ISSUED", ledger.UsageQuery{Record: apex}, false, false, 0},
		"a named region": {
			"sa-east-1", "example.com", "ISSUED", ledger.UsageQuery{Record: apex, Regions: []string{"x", "sa-east-1"}},
			true, true, 1,
		},
	} {
		onVirtualTime(t, func(t *testing.T, a *acm, catalog *certs.Catalog) {
			a.add(test.region, test.domain, test.status, false)
			evidence := catalog.Check(t.Context(), test.query, certs.Scope{Freshness: dns.Fresh})
			assert.Equal(t, ledger.CheckPassed, evidence.Check, name)
			assert.Equal(t, test.needed, evidence.NeededBy.ARN != "", name)
			assert.Equal(t, test.listed, evidence.Listed, name)
			assert.Equal(t, test.described, a.described, name)
		})
	}
}

func TestARegionThatDoesNotAnswerFailsTheCheckAndIsWaitedForOnce(t *testing.T) {
	onVirtualTime(t, func(t *testing.T, a *acm, catalog *certs.Catalog) {
		a.delays = map[certs.Region]time.Duration{"eu-west-1": time.Hour}
		start := time.Now()
		for range 3 {
			evidence := catalog.Check(t.Context(), ledger.UsageQuery{Record: recordFor("a.com")}, certs.Scope{})
			var incomplete *certs.IncompleteError
			require.ErrorAs(t, evidence.Cause, &incomplete)
			assert.Equal(t, []certs.Region{"us-east-1"}, incomplete.Answered)
			assert.Equal(t, ledger.KeptCheckFailed, evidence.Objection())
			time.Sleep(10 * time.Second)
		}
		assert.InDelta(t, 50, time.Since(start).Seconds(), 1)
	})
}

func TestEvidenceExpiresWithItsOldestAnswer(t *testing.T) {
	onVirtualTime(t, func(t *testing.T, a *acm, catalog *certs.Catalog) {
		a.delays = map[certs.Region]time.Duration{"eu-west-1": 10 * time.Second}
		start := time.Now()
		evidence := catalog.Check(t.Context(), ledger.UsageQuery{Record: recordFor("a.com")}, certs.Scope{})
		assert.Equal(t, start.Add(certs.EvidenceLifetime), evidence.Expires)
	})
}

func TestAnInventorySaysWhatItCouldNotSee(t *testing.T) {
	onVirtualTime(t, func(t *testing.T, a *acm, catalog *certs.Catalog) {
		a.denied = "eu-west-1"
		arn := a.add("us-east-1", "example.com", "ISSUED", true)
		listed, err := catalog.Summaries(t.Context())
		require.ErrorContains(t, err, "eu-west-1: denied")
		vanished := certs.Summary{ARN: certs.ARN{Region: "us-east-1"}, InUse: true}
		described := catalog.DescribeAll(t.Context(), append(listed, vanished), func() {})
		require.Len(t, described, 2)
		assert.Equal(t, arn, described[0].ARN)
		require.ErrorContains(t, described[1].Unread, "does not describe it")
	})
}

func TestACertificateGetsOneGrace(t *testing.T) {
	for freedAfter, freed := range map[time.Duration]bool{30 * time.Second: true, 2 * time.Minute: false} {
		onVirtualTime(t, func(t *testing.T, a *acm, catalog *certs.Catalog) {
			arn, start := a.add("us-east-1", "example.com", "ISSUED", true), time.Now()
			a.later(freedAfter, func(c *certs.Certificate) { c.InUse = false })
			for range 2 {
				assert.Equal(t, freed, catalog.AwaitUnused(t.Context(), arn, start.Add(time.Hour)))
			}
			assert.LessOrEqual(t, time.Since(start), time.Minute)
		})
	}
}

func TestAWatchEndsWithItsCertificate(t *testing.T) {
	never := func(certs.Certificate) (bool, error) { return false, nil }
	onVirtualTime(t, func(t *testing.T, a *acm, catalog *certs.Catalog) {
		arn := a.add("us-east-1", "example.com", certs.PendingValidation, false)
		watch := certs.Watch{Catalog: catalog, ARN: arn}
		require.NoError(t, watch.Until(t.Context(), certs.HasRecords))
		a.later(5*time.Minute, func(c *certs.Certificate) { c.Status = certs.TimedOut })
		require.ErrorContains(t, watch.Until(t.Context(), never), "within 72 hours")

		watch = certs.Watch{Catalog: catalog, ARN: certs.ARN{Identity: account}}
		require.ErrorContains(t, watch.Until(t.Context(), never), "deleted, or the ARN is mistyped")
		watch.ARN.Account = "222222222222"
		require.ErrorIs(t, watch.Until(t.Context(), never), certs.ErrOtherAccount)
	})
}

func TestAReportIsAskedForOnce(t *testing.T) {
	onVirtualTime(t, func(t *testing.T, a *acm, catalog *certs.Catalog) {
		arn := a.add("us-east-1", "example.com", "ISSUED", true)
		for range 2 {
			certificate, err := catalog.Report(t.Context(), arn)
			require.NoError(t, err)
			assert.True(t, certificate.Active())
			time.Sleep(time.Hour)
		}
		assert.Equal(t, 1, a.described)
	})
}

func TestRenewalStartsByLifetime(t *testing.T) {
	end := time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)
	for lifetime, lead := range map[int]int{395: 60, 198: 45, 98: 30} {
		certificate := certs.Certificate{NotBefore: end.AddDate(0, 0, -lifetime), NotAfter: end}
		assert.Equal(t, end.AddDate(0, 0, -lead), certificate.RenewalStart())
	}
}

func TestSpellingsOfAnARN(t *testing.T) {
	const plain = "arn:aws-us-gov:acm:us-gov-west-1:111111111111:certificate/0a1b2c3d-4e5f"
	arn, err := certs.ParseARN("\ufeff ARN" + plain[3:] + "\r\n")
	require.NoError(t, err)
	assert.Equal(t, plain, arn.String())
	assert.EqualValues(t, "us-gov-west-1.0a1b2c3d", arn.Ref())
	_, err = certs.ParseARN("arn:aws:iam::111111111111:server-certificate/web")
	require.ErrorContains(t, err, "not the ARN of an ACM certificate")
}
