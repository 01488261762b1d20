package claims_test

import (
	"cmp"
	"errors"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"terraform-provider-shared/internal/claims"
	"terraform-provider-shared/internal/dns"
	"terraform-provider-shared/internal/ledger"
	"terraform-provider-shared/internal/renewal"
	"terraform-provider-shared/internal/test/awssim"
)

func TestARefreshWarnsOfARenewalThatWillFail(t *testing.T) {
	// What ACM itself reports keeps its own title.
	titles := map[renewal.Kind]claims.Title{
		renewal.RenewalFailed: claims.CertificateNotRenewed, renewal.RenewalPending: claims.CertificateWaiting,
		renewal.Expired: claims.CertificateUnusable, renewal.Revoked: claims.CertificateUnusable,
	}
	for kind, sabotage := range map[renewal.Kind]func(b *bed, arn string){
		renewal.RenewalFailed: func(b *bed, arn string) { b.FailRenewal(arn, "CAA_ERROR") },
		renewal.Expired:       func(b *bed, arn string) { b.SetStatus(arn, "EXPIRED", "") },
		renewal.CAAForbids:    func(b *bed, _ string) { b.Put("example.com", "CAA", other) },
		renewal.RecordWrong:   func(b *bed, _ string) { b.Put(apex, "CNAME", "_0.acm-validations.aws") },
		renewal.RecordMissing: func(b *bed, _ string) { b.Register(b.twin("example.com").Zone) },
	} {
		t.Run(string(kind), func(t *testing.T) {
			run(t, awssim.Options{}, func(t *testing.T, b *bed) {
				b.resolves = true
				v := b.validation(b.Serving(awssim.CertificateSpec{Names: onlyApex}))
				v.Zones = b.explicit()
				v = b.validate(v)
				sabotage(b, v.Certificate.String())
				for _, result := range []claims.RefreshResult{b.refreshValidation(v), b.refresh(v.Holder, v.Wanted, v.Zones)} {
					if kind == renewal.RecordMissing {
						only(t, claims.RecordUnseen, result.Notices[:1])
						result.Notices = result.Notices[1:]
					}
					title := cmp.Or(titles[kind], claims.CertificateWillNotRenew)
					stuck, _ := errors.AsType[*claims.StuckError](only(t, title, result.Notices).Cause)
					assert.Equal(t, kind, stuck.Problems[0].Kind)
				}
			})
		})
	}
}

func TestARefreshLeavesOutWhatItsApplyWillRepair(t *testing.T) {
	run(t, awssim.Options{}, func(t *testing.T, b *bed) {
		arn := b.Serving(awssim.CertificateSpec{Names: onlyApex})
		v := b.validate(b.validation(arn))
		b.Remove(apex, "CNAME")
		b.StartRenewal(arn)
		result := b.refreshValidation(v)
		assert.Equal(t, ledger.RecordMissing, result.Status)
		assert.Empty(t, result.Notices)
	})
}

// planOfAHundred refreshes one resource for each name of one certificate, and counts the notices.
func (b *bed) planOfAHundred(all claims.Holder) (requests, notices int) {
	var count atomic.Int32
	requests = b.counted(100, func(engine *claims.Engine, i int) error {
		one := all
		one.Held = all.Held[i : i+1]
		result, err := engine.Refresh(b.ctx(), one, b.records(domains(100)[i]), b.explicit())
		count.Add(int32(len(result.Notices)))
		return err
	})
	return requests, int(count.Load())
}

func TestAPlanOfOneCertificateAsksACMOnceAndWarnsOnce(t *testing.T) {
	run(t, latent, func(t *testing.T, b *bed) {
		b.resolves = true
		arn := b.Serving(awssim.CertificateSpec{Names: domains(100)})
		all := b.claim(holderOf(1, arn), domains(100)...)
		requests, notices := b.planOfAHundred(all)
		assert.Equal(t, 2, requests)
		assert.Len(t, b.Calls("acm:*"), 1)
		assert.Zero(t, notices)
		assert.Zero(t, b.Queries())

		b.FailRenewal(arn, "OTHER")
		_, notices = b.planOfAHundred(all)
		assert.Equal(t, 1, notices)

		b.FailFor(time.Hour, "acm:DescribeCertificate", awssim.Unavailable)
		require.Less(t, timed(func() { _, notices = b.planOfAHundred(all) }), 25*time.Second)
		assert.Zero(t, notices)
	})
}

func TestARefreshWarnsOfAChainOrAValueThatIsWrong(t *testing.T) {
	const link = "link.example.com"
	for title, claimed := range map[string]func(b *bed) claims.Record{
		"the wrong value": func(b *bed) claims.Record {
			return b.record(apex, dns.CNAME, "_0.acm-validations.aws")
		},
		"the start of a broken chain": func(b *bed) claims.Record { return b.record(apex, dns.CNAME, link) },
		"a link in its middle": func(b *bed) claims.Record {
			b.Put(apex, "CNAME", link)
			return b.record(link, dns.CNAME, "end.example.com")
		},
		"an end that nothing leads to": func(b *bed) claims.Record { return b.record(link, dns.CNAME, apexValue) },
	} {
		t.Run(title, func(t *testing.T) {
			run(t, awssim.Options{}, func(t *testing.T, b *bed) {
				record := claimed(b)
				h := b.hold(holderOf(1, b.Serving(awssim.CertificateSpec{Names: onlyApex})), record)
				only(t, claims.CertificateWillNotRenew, b.refreshIn(h, record).Notices)
				b.Remove(string(record.Name), "CNAME")
				only(t, claims.CertificateWillNotRenew, b.refreshIn(h, record).Notices)
			})
		})
	}
}

func TestARefreshWarnsOfAnIdleCertificateThatExpiresSoon(t *testing.T) {
	run(t, awssim.Options{}, func(t *testing.T, b *bed) {
		arn := b.Idle("example.com")
		v := b.validate(b.validation(arn))
		b.SetAge(arn, 190*24*time.Hour)
		only(t, claims.CertificateExpiresSoon, b.refreshValidation(v).Notices)
	})
}
