package integration

import (
	"context"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"terraform-provider-shared/internal/claims"
	"terraform-provider-shared/internal/ledger"
	"terraform-provider-shared/internal/test/awssim"
	"terraform-provider-shared/internal/test/simtest"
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
	bothWays(t, awssim.Options{DescribeLag: 500 * time.Millisecond, RecordLag: 700 * time.Millisecond}, func(t *testing.T, b *bed) {
		validated, err := b.engine().Validate(b.ctx(), b.validation(b.Request("example.com", "*.example.com", "www.example.com")))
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
		`0 issue "amazon.com"`: func(b *bed, arn string) { b.SetStatus(arn, "FAILED", "CAA_ERROR") },
		"72 hours":             func(b *bed, arn string) { b.SetStatus(arn, "VALIDATION_TIMED_OUT", "") },
		"KEY_COMPROMISE":       func(b *bed, arn string) { b.SetStatus(arn, "REVOKED", "KEY_COMPROMISE") },
		"it was deleted":       func(b *bed, arn string) { b.DeleteCertificate(arn) },
	} {
		t.Run(cause, func(t *testing.T) {
			b := newBed(t, awssim.Options{Propagation: time.Hour})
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
	}
}

func TestCertificatesWithNoRecordsGetAnAnswerAndNoWrite(t *testing.T) {
	bothWays(t, awssim.Options{}, func(t *testing.T, b *bed) {
		for cause, spec := range map[string]awssim.CertificateSpec{
			"it is EMAIL": {Method: "EMAIL"}, "it is HTTP": {Method: "HTTP"}, "it is IMPORTED": {Type: "IMPORTED"}, "it is PRIVATE": {Type: "PRIVATE"},
			"belongs to account 222222222222": {Account: "222222222222"},
		} {
			spec.Names = onlyApex
			_, err := b.engine().Validate(b.ctx(), b.validation(b.RequestCertificate(spec)))
			require.ErrorContains(t, err, cause)
		}
		assert.Len(t, b.Calls("acm:DescribeCertificate"), 4)
		assert.Zero(t, b.Writes())
	})
}

func TestAWaitThatEndsEarlyListsWhatIsPending(t *testing.T) {
	b := newBed(t, awssim.Options{})
	dev := b.CreateZone(awssim.ZoneSpec{Name: "dev.example.com"})
	v := b.validation(b.Request("example.com", "dev.example.com", "shop.example.net"))
	v.Zones.ByDomain, v.Exclude = map[ledger.Name]claims.ZoneID{"dev.example.com": claims.ZoneID(dev)}, []ledger.Name{"example.net"}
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
	for _, part := range []string{devName, string(dev), "must be delegated to ns-", shopName, "exclude_domains"} {
		require.ErrorContains(t, err, part)
	}
	assert.NotContains(t, err.Error(), apex)
	assert.Len(t, validated.Held, 2)
	assert.Equal(t, 2, b.Writes(), "nothing is written after the wait ends")

	require.NoError(t, b.Delegate(b.Zone, dev))
	b.PublishElsewhere(shopName, shopValue)
	v.ID = holder(2).ID
	_, err = b.engine().Validate(b.ctx(), v)
	require.NoError(t, err)
	b.RequireClaimed(apex, "team1")
	assert.Contains(t, strings.Join(b.Sidecar(apex), ""), v.ID, "success drops the claim that the first run left pending")
}

func TestOtherPartitionsWork(t *testing.T) {
	for _, region := range []string{"cn-north-1", "us-gov-west-1"} {
		t.Run(region, func(t *testing.T) {
			b := newBed(t, awssim.Options{})
			b.guard.Home = claims.Region(region)
			arn := b.Serving(awssim.CertificateSpec{Names: onlyApex, Region: region})
			v := b.validation(arn)
			validated, err := b.engine().Validate(b.ctx(), v)
			require.NoError(t, err)
			v.Held = validated.Held
			assert.Contains(t, b.destroy(v.Holder), arn)
			b.RequireClaimed(apex)
		})
	}
}
