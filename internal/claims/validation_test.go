package claims_test

import (
	"context"
	"errors"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"terraform-provider-shared/internal/claims"
	"terraform-provider-shared/internal/dns"
	"terraform-provider-shared/internal/ledger"
	"terraform-provider-shared/internal/test/awssim"
	"terraform-provider-shared/internal/test/simtest"
	"terraform-provider-shared/internal/zones"
)

// onceWritten runs a function at the first poll of ACM after a write.
func (b *bed) onceWritten(do func()) {
	var done atomic.Bool
	b.Before("acm:DescribeCertificate", func(awssim.Call) {
		if b.Writes() > 0 && !done.Swap(true) {
			do()
		}
	})
}

func TestValidationWaitsForEveryNamesRecord(t *testing.T) {
	lagging := awssim.Options{DescribeLag: 500 * time.Millisecond, RecordLag: 700 * time.Millisecond}
	bothWays(t, lagging, func(t *testing.T, b *bed) {
		validated, err := b.engine().Validate(b.ctx(),
			b.validation(b.Request("example.com", "*.example.com", "www.example.com")))
		require.NoError(t, err)
		assert.EqualValues(t, awssim.Issued, validated.Certificate.Status)
		assert.Len(t, validated.Records, 3)
		assert.Len(t, validated.Held, 2)
		b.RequireClaimed(apex, "team1")
		assert.NotContains(t, b.Text(), "pending")
	})
}

func TestACertificateThatEndsStopsTheWait(t *testing.T) {
	for cause, end := range map[string]func(*bed, string){
		"CAA_ERROR":      func(b *bed, arn string) { b.SetStatus(arn, "FAILED", "CAA_ERROR") },
		"72 hours":       func(b *bed, arn string) { b.SetStatus(arn, "VALIDATION_TIMED_OUT", "") },
		"KEY_COMPROMISE": func(b *bed, arn string) { b.SetStatus(arn, "REVOKED", "KEY_COMPROMISE") },
		"it was deleted": func(b *bed, arn string) { b.DeleteCertificate(arn) },
	} {
		t.Run(cause, func(t *testing.T) {
			run(t, awssim.Options{Propagation: time.Hour}, func(t *testing.T, b *bed) {
				arn := b.Request("example.com")
				b.onceWritten(func() { end(b, arn) })
				v := b.validation(arn)
				validated, err := b.engine().Validate(b.ctx(), v)
				require.ErrorContains(t, err, cause)
				assert.Len(t, b.Calls("acm:DescribeCertificate"), 2, "it stops at the first poll that shows it")
				b.RequireClaimed(apex, "team1")

				v.Held = validated.Held
				b.destroy(v.Holder)
				b.RequireEmpty()
			})
		})
	}
}

func TestCertificatesWithNoRecordsGetAnAnswerAndNoWrite(t *testing.T) {
	bothWays(t, awssim.Options{}, func(t *testing.T, b *bed) {
		for cause, spec := range map[string]awssim.CertificateSpec{
			"it is EMAIL": {Method: "EMAIL"}, "it is HTTP": {Method: "HTTP"}, "it is IMPORTED": {Type: "IMPORTED"},
			"it is PRIVATE":                   {Type: "PRIVATE"},
			"belongs to account 222222222222": {Account: "222222222222"},
		} {
			spec.Names = onlyApex
			_, err := b.engine().Validate(b.ctx(), b.validation(b.RequestCertificate(spec)))
			require.ErrorContains(t, err, cause)
		}
		assert.Len(t, b.Calls("acm:DescribeCertificate"), 14, "only EMAIL is asked again, while it is new")
		assert.Zero(t, b.Writes())
	})
}

func TestAWaitThatEndsEarlyListsWhatIsPending(t *testing.T) {
	run(t, awssim.Options{}, func(t *testing.T, b *bed) {
		dev := b.CreateZone(awssim.ZoneSpec{Name: "dev.example.com"})
		v := b.validation(b.Request("example.com", "dev.example.com", "shop.example.net"))
		v.Zones.ByDomain, v.Exclude = map[dns.Name]dns.ZoneID{"dev.example.com": dns.ZoneID(dev)}, []dns.Name{"example.net"}
		ctx, cancel := context.WithCancel(b.ctx())
		b.Intercept(func(awssim.Call) awssim.Fault {
			if len(b.Calls("acm:DescribeCertificate")) == 3 {
				cancel()
			}
			return awssim.Fault{}
		})
		validated, err := b.engine().Validate(ctx, v)
		devName, _ := simtest.Proof("dev.example.com")
		shopName, shopValue := simtest.Proof("shop.example.net")
		stuck, _ := errors.AsType[*claims.StuckError](err)
		require.Len(t, stuck.Problems, 2)
		assert.EqualValues(t, devName, stuck.Problems[0].Record.Name)
		assert.Contains(t, stuck.Problems[0].Cause, dev)
		assert.EqualValues(t, shopName, stuck.Problems[1].Record.Name)
		assert.Contains(t, stuck.Problems[1].NextStep, "exclude_domains")
		assert.Len(t, validated.Held, 2)
		assert.Equal(t, 2, b.Writes(), "nothing is written after the wait ends")

		require.NoError(t, b.Delegate(b.Zone, dev))
		b.PublishElsewhere(shopName, shopValue)
		v.ID = holder(2).ID
		_, err = b.engine().Validate(b.ctx(), v)
		require.NoError(t, err)
		b.RequireClaimed(apex, "team1")
		assert.Contains(t, strings.Join(b.Sidecar(apex), ""), v.ID, "success drops the claim that the first run left pending")
	})
}

func TestOtherPartitionsWork(t *testing.T) {
	for _, region := range []string{"cn-north-1", "us-gov-west-1"} {
		t.Run(region, func(t *testing.T) {
			run(t, awssim.Options{}, func(t *testing.T, b *bed) {
				b.region = region
				arn := b.Serving(awssim.CertificateSpec{Names: onlyApex, Region: region})
				v := b.validation(arn)
				validated, err := b.engine().Validate(b.ctx(), v)
				require.NoError(t, err)
				v.Held = validated.Held
				assert.Contains(t, b.destroy(v.Holder), arn)
				b.RequireClaimed(apex)
			})
		})
	}
}

func TestANewCertificateMaySayEmailAtFirst(t *testing.T) {
	run(t, awssim.Options{EmailLag: 3 * time.Second}, func(_ *testing.T, b *bed) {
		b.validate(b.validation(b.Request("example.com")))
		b.RequireClaimed(apex, "team1")
	})
}

func TestACertificateThatHasMovedToDNSIsValidated(t *testing.T) {
	for name, spec := range map[string]awssim.CertificateSpec{
		"all": {SaysMethod: "EMAIL"}, "renewal": {RenewalSaysMethod: "EMAIL"},
	} {
		t.Run(name, func(t *testing.T) {
			run(t, awssim.Options{}, func(_ *testing.T, b *bed) {
				spec.Names = onlyApex
				arn := b.Serving(spec)
				b.StartRenewal(arn)
				b.validate(b.validation(arn))
				b.RequireClaimed(apex, "team1")
			})
		})
	}
}

func TestARotationNamesItsCertificateOnlyOnceThatIsIssued(t *testing.T) {
	run(t, awssim.Options{}, func(t *testing.T, b *bed) {
		old := b.validate(b.validation(b.Request("example.com")))
		next := old
		next.Certificate, next.Known = holderOf(1, b.Request("example.com", "example.net")).Certificate, false
		next.Exclude = []dns.Name{"example.net"}
		_, err := b.engine().Validate(b.within(time.Minute), next)
		require.ErrorIs(t, err, context.DeadlineExceeded)
		assert.Contains(t, b.Text(), "cert="+old.Certificate.Ref())
		assert.Contains(t, b.Text(), "leaving=2000-01-01/"+next.Certificate.Ref())

		b.PublishElsewhere(simtest.Proof("example.net"))
		b.validate(next)
		assert.Contains(t, b.Text(), "cert="+next.Certificate.Ref())
		assert.Equal(t, ledger.CertificateChanged, b.refresh(old.Holder, old.Wanted, zones.Choice{}).Status)
		assert.Empty(t, b.destroy(next.Holder))
		b.RequireEmpty()
	})
}

func withResolver(t *testing.T, options awssim.Options, test func(*testing.T, *bed)) {
	sim := awssim.New(options)
	require.NoError(t, sim.ServeResolver())
	t.Cleanup(sim.Close)
	runOn(t, sim, test)
}

func TestAZoneThatIsNotDelegatedEndsTheWaitAfterTenMinutes(t *testing.T) {
	withResolver(t, awssim.Options{}, func(t *testing.T, b *bed) {
		b.Register(b.Zone, "ns1.registrar.example.")
		took := timed(func() {
			_, err := b.engine().Validate(b.ctx(), b.validation(b.Request("example.com")))
			stuck, _ := errors.AsType[*claims.StuckError](err)
			require.Contains(t, stuck.Problems[0].Cause, "the name servers ns1.registrar.example for example.com")
		})
		assert.InDelta(t, 10, took.Minutes(), 1)
	})
}

func TestASlowCertificateWithSoundDNSIsWaitedFor(t *testing.T) {
	withResolver(t, awssim.Options{IssueLag: 35 * time.Minute}, func(t *testing.T, b *bed) {
		validated, err := b.engine().Validate(b.within(75*time.Minute), b.validation(b.Request("example.com")))
		require.NoError(t, err)
		assert.EqualValues(t, awssim.Issued, validated.Certificate.Status)
		assert.Zero(t, b.Removals(apex, "CNAME"))
	})
}
