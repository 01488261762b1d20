package claims_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/samber/lo"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"terraform-provider-shared/internal/claims"
	"terraform-provider-shared/internal/dns"
	"terraform-provider-shared/internal/ledger"
	"terraform-provider-shared/internal/test/awssim"
	"terraform-provider-shared/internal/test/simtest"
)

const (
	amazon     = `0 issue "amazon.com"`
	amazonWild = `0 issuewild "amazon.com"`
	other      = `0 issue "letsencrypt.org"`
	otherWild  = `0 issuewild "letsencrypt.org"`
)

func (b *bed) caa(name string, values ...string) []claims.Record {
	return lo.Map(values, func(value string, _ int) claims.Record { return b.record(name, dns.CAA, value) })
}

func TestNoCAAValueIsAddedThatStopsARenewal(t *testing.T) {
	for name, test := range map[string]struct {
		certificate string
		// sets are there before, and the values are added at app.example.com.
		sets     map[string][]string
		values   []string
		addFirst string
	}{
		"a first set":      {certificate: "app.example.com", values: []string{other}, addFirst: amazon},
		"a name below":     {certificate: "a.b.app.example.com", values: []string{other}, addFirst: amazon},
		"a name beside":    {certificate: "www.example.com", values: []string{other}},
		"with Amazon's":    {certificate: "*.app.example.com", values: []string{other, otherWild, amazon, amazonWild}},
		"half of Amazon's": {certificate: "*.app.example.com", values: []string{otherWild, amazon}, addFirst: amazonWild},
		"no issuer":        {certificate: "app.example.com", values: []string{`0 iodef "mailto:a@example.com"`}},
		"wildcards, for a wildcard": {
			certificate: "*.app.example.com", sets: map[string][]string{"app.example.com": {amazon}},
			values: []string{otherWild}, addFirst: amazonWild,
		},
		"wildcards, for a plain name": {
			certificate: "app.example.com", sets: map[string][]string{"app.example.com": {amazon}},
			values: []string{otherWild},
		},
		"a closer set": {
			certificate: "a.app.example.com", sets: map[string][]string{"a.app.example.com": {amazon}},
			values: []string{other},
		},
		"hiding the parent's set": {
			certificate: "app.example.com", sets: map[string][]string{"example.com": {amazon}},
			values: []string{other}, addFirst: amazon,
		},
		"forbidden already": {
			certificate: "app.example.com", sets: map[string][]string{"example.com": {other}}, values: []string{other},
		},
	} {
		t.Run(name, func(t *testing.T) {
			run(t, awssim.Options{}, func(t *testing.T, b *bed) {
				arn := b.Idle(test.certificate)
				for at, values := range test.sets {
					b.Put(at, "CAA", values...)
				}
				before := b.Text()
				request := claims.Request{
					Holder: holder(1), Wanted: b.caa("app.example.com", test.values...), New: true, CreateCAASet: true,
				}
				preview := b.engine().PreviewReconcile(b.ctx(), request)
				_, err := b.engine().Reconcile(b.ctx(), request)
				assert.Equal(t, err, preview.Failure)
				if test.addFirst == "" {
					require.NoError(t, err)
					return
				}
				require.ErrorIs(t, err, ledger.ErrShutsOutAmazon)
				require.ErrorContains(t, err, fmt.Sprintf("so %s could not renew. Add %s at that name", arn, test.addFirst))
				assert.Equal(t, before, b.Text())
			})
		})
	}
}

func TestACAAValueThatTakesARightFromAmazonNeedsACompleteCheck(t *testing.T) {
	foreign := awssim.CertificateSpec{Account: otherAccount}.Record("app.example.com")
	for want, arrange := range map[string]func(*bed){
		"AccessDenied":                 func(b *bed) { b.Deny(key, "acm:ListCertificates") },
		"of this account lists":        func(b *bed) { b.Put(foreign.Name, "CNAME", foreign.Value) },
		"dev.example.com is delegated": func(b *bed) { b.Put("dev.example.com", "NS", "ns.example.org") },
		"":                             func(b *bed) { b.Put("_dmarc.example.com", "NS", "ns.example.org") },
	} {
		t.Run(want, func(t *testing.T) {
			run(t, awssim.Options{}, func(t *testing.T, b *bed) {
				arrange(b)
				request := claims.Request{Holder: holder(1), Wanted: b.caa("example.com", other), CreateCAASet: true}
				_, err := b.engine().Reconcile(b.ctx(), request)
				if want == "" {
					require.NoError(t, err)
					return
				}
				refusal, _ := errors.AsType[*ledger.UncheckedCAAError](err)
				require.NotNil(t, refusal, "%s: %v", want, err)
				assert.Contains(t, fmt.Sprint(refusal, refusal.Why.Cause), want)
				assert.Nil(t, b.Set("example.com", "CAA"))
				request.KeepIfInUse = new(false)
				b.reconcile(request)
				assert.NotNil(t, b.Set("example.com", "CAA"))
			})
		})
	}
}

func TestACloserCAASetThatAReleaseCanRemoveExcusesNothing(t *testing.T) {
	run(t, awssim.Options{}, func(t *testing.T, b *bed) {
		b.Put("example.com", "CAA", other)
		request := claims.Request{Holder: holder(1), CreateCAASet: true}
		request.Wanted = append(b.caa("example.com", amazon), b.caa("app.example.com", amazon)...)
		h, _ := b.reconcile(request)
		arn := b.Serving(awssim.CertificateSpec{Names: []string{"app.example.com"}})
		name, target := simtest.Proof("app.example.com")
		b.Put(name, "CNAME", target)
		assert.Contains(t, b.destroy(h), ledger.KeptInUse)
		assert.True(t, b.WouldRenew(arn))
	})
}

func TestWhatKeepsAmazonsCAAValue(t *testing.T) {
	foreign := func(domain string) awssim.ValidationRecord {
		return awssim.CertificateSpec{Account: otherAccount}.Record(domain)
	}
	for name, test := range map[string]struct {
		arrange func(*bed)
		kept    ledger.KeepReason
	}{
		"nothing":     {arrange: func(b *bed) { b.Idle("example.org") }},
		"an idle one": {func(b *bed) { b.Idle("app.example.com") }, ledger.KeptIdle},
		"its own, idle": {
			func(b *bed) { b.hold(holderOf(1, b.Idle("example.com")), b.caa("example.com", amazon)...) }, ledger.KeptIdle,
		},
		"a pending one":  {func(b *bed) { b.Request("*.example.com") }, ledger.KeptIdle},
		"a failed check": {func(b *bed) { b.Deny(key, "acm:ListCertificates", "eu-west-1") }, ledger.KeptCheckFailed},
		"the record of an expired one": {arrange: func(b *bed) {
			b.SetStatus(b.Request("example.com"), "EXPIRED", "")
			b.Put(apex, "CNAME", apexValue)
		}},
		"another account's record": {func(b *bed) {
			b.Put(foreign("app.example.com").Name, "CNAME", foreign("app.example.com").Value)
		}, ledger.KeptAccountUnknown},
		"another account's record in a child zone": {func(b *bed) {
			b.delegateDev().Put(foreign(api).Name, "CNAME", foreign(api).Value)
		}, ledger.KeptAccountUnknown},
		"one whose name is a CNAME to the set's": {func(b *bed) {
			b.Put("www.eu.example.com", "CNAME", "example.com")
			b.Put("eu.example.com", "CAA", amazon)
			b.Idle("www.eu.example.com")
		}, ledger.KeptIdle},
		"one whose CNAMEs lead there from another zone": {func(b *bed) {
			elsewhere := b.In(b.CreateZone(awssim.ZoneSpec{Name: "example.org"}))
			elsewhere.Put("www.example.org", "CNAME", "lb.example.org")
			elsewhere.Put("lb.example.org", "CNAME", "example.com")
			b.Idle("www.example.org")
		}, ledger.KeptIdle},
		"a child zone out of reach": {
			func(b *bed) { b.Put("dev.example.com", "NS", "ns.example.org") }, ledger.KeptAccountUnknown,
		},
		"another account's record under a closer set": {arrange: func(b *bed) {
			b.Put(foreign("app.example.com").Name, "CNAME", foreign("app.example.com").Value)
			b.Put("app.example.com", "CAA", amazon)
		}},
	} {
		t.Run(name, func(t *testing.T) {
			run(t, awssim.Options{}, func(t *testing.T, b *bed) {
				b.policy.Grace = time.Minute
				b.Put("example.com", "CAA", other)
				record := b.caa("example.com", amazon)[0]
				h := b.hold(holderOf(1, b.Idle("example.net")), record)
				test.arrange(b)
				notices := b.destroy(h)
				assert.Contains(t, notices, test.kept)
				assert.Equal(t, test.kept != "", len(b.Set("example.com", "CAA").Values()) == 2)
				if test.kept == ledger.KeptAccountUnknown {
					assert.Regexp(t, `lists _[0-9a-f]{32}\.|is delegated`, notices)
					assert.Empty(t, b.sweep(record, true))
					assert.Equal(t, []string{other}, b.Set("example.com", "CAA").Values())
				}
			})
		})
	}
}

func TestAParentsCAASetThatCannotBeSeenMayForbidAmazon(t *testing.T) {
	run(t, awssim.Options{}, func(t *testing.T, b *bed) {
		b.Zone = b.CreateZone(awssim.ZoneSpec{Name: "dev.example.org"})
		h, _ := b.reconcile(claims.Request{Holder: holder(1), Wanted: b.caa("dev.example.org", amazon), CreateCAASet: true})
		b.Idle("dev.example.org")
		assert.Contains(t, b.destroy(h), ledger.KeptIdle)
	})
}

func TestAnOutageOnAnotherAccountsChainStopsACAAAdd(t *testing.T) {
	run(t, awssim.Options{}, func(t *testing.T, b *bed) {
		foreign := awssim.CertificateSpec{Account: otherAccount}.Record("app.example.com")
		hub := b.In(b.CreateZone(awssim.ZoneSpec{Name: "example.org"}))
		b.Put(foreign.Name, "CNAME", "end.example.org")
		hub.Put("end.example.org", "CNAME", foreign.Value)
		b.Intercept(func(call awssim.Call) awssim.Fault {
			if strings.HasSuffix(call.Resource, string(hub.Zone)) {
				return awssim.Fault{Error: awssim.Unavailable}
			}
			return awssim.Fault{}
		})
		request := claims.Request{Holder: holder(1), Wanted: b.caa("example.com", other), CreateCAASet: true}
		_, err := b.engine().Reconcile(b.ctx(), request)
		require.ErrorAs(t, err, new(*ledger.UncheckedCAAError))
		assert.Nil(t, b.Set("example.com", "CAA"))
	})
}
