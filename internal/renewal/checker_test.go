package renewal_test

import (
	"context"
	"errors"
	"fmt"
	"testing"

	wire "github.com/miekg/dns"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"terraform-provider-shared/internal/certs"
	"terraform-provider-shared/internal/dns"
	"terraform-provider-shared/internal/publicdns"
	"terraform-provider-shared/internal/renewal"
	"terraform-provider-shared/internal/setup"
	"terraform-provider-shared/internal/test/awssim"
	"terraform-provider-shared/internal/test/simtest"
	"terraform-provider-shared/internal/zones"
)

func TestMain(m *testing.M) {
	simtest.Isolate()
	m.Run()
}

const app = "app.example.com"

var name, target = simtest.Proof(app)

// open gives a checker as a new process has it. The resolver may be nil.
func open(b *simtest.Bed, arn string, resolver publicdns.Exchange) (renewal.Checker, certs.Certificate) {
	settings := setup.Settings{AWS: b.AWS("key"), Resolver: publicdns.Off, ResolverExchange: resolver}
	engine, err := setup.Connect(b.T.Context(), settings)
	require.NoError(b.T, err)
	parsed, err := certs.ParseARN(arn)
	require.NoError(b.T, err)
	listed, err := engine.Certs.List(b.T.Context(), parsed.Region, dns.Cached)
	require.NoError(b.T, err)
	described := engine.Certs.DescribeAll(b.T.Context(), listed, func() {})
	return renewal.Checker{Witness: renewal.Witness{Zones: engine.Zones, Resolver: engine.Resolver}}, described[0]
}

func firstKind(assessment renewal.Assessment) renewal.Kind {
	if len(assessment.Problems) == 0 {
		return ""
	}
	return assessment.Problems[0].Kind
}

func chain(b *simtest.Bed, length int) {
	from := name
	for i := range length - 1 {
		next := fmt.Sprintf("hop%d.example.com", i)
		b.Put(from, "CNAME", next)
		from = next
	}
	b.Put(from, "CNAME", target)
}

// foreign makes a zone that public DNS has, and that the credentials do not reach.
func foreign(b *simtest.Bed, apex string) *simtest.Bed {
	return b.In(b.CreateZone(awssim.ZoneSpec{Name: apex, Account: "999999999999"}))
}

func TestTheCheckerSeesWhatACMSees(t *testing.T) {
	for title, test := range map[string]struct {
		change func(*simtest.Bed)
		// on and off are the first problem with the resolver and without it.
		on, off renewal.Kind
	}{
		"sound":       {change: func(*simtest.Bed) {}},
		"five CNAMEs": {change: func(b *simtest.Bed) { chain(b, 5) }},
		"six CNAMEs":  {func(b *simtest.Bed) { chain(b, 6) }, renewal.RecordWrong, renewal.RecordWrong},
		"a loop":      {func(b *simtest.Bed) { b.Put(name, "CNAME", name) }, renewal.RecordWrong, renewal.RecordWrong},
		"missing":     {func(b *simtest.Bed) { b.Remove(name, "CNAME") }, renewal.RecordMissing, renewal.RecordMissing},
		"a chain that ends out of reach": {func(b *simtest.Bed) {
			b.Put(name, "CNAME", "end.example.net")
			foreign(b, "example.net").Put("end.example.net", "CNAME", target)
		}, "", renewal.NoUsableZone},
		"a chain that breaks out of reach": {func(b *simtest.Bed) {
			b.Put(name, "CNAME", "end.example.net")
		}, renewal.RecordWrong, renewal.NoUsableZone},
		"CAA above a CNAME that leads out of reach": {func(b *simtest.Bed) {
			b.Put(app, "CNAME", "site.example.net")
			b.Put("example.com", "CAA", `0 issue "other.example"`)
		}, renewal.CAAForbids, renewal.NotChecked},
		"a child zone without it": {func(b *simtest.Bed) {
			require.NoError(b.T, b.Delegate(b.Zone, b.CreateZone(awssim.ZoneSpec{Name: app})))
		}, renewal.RecordMissing, renewal.RecordMissing},
		"a child zone that is not delegated yet": {func(b *simtest.Bed) {
			b.CreateZone(awssim.ZoneSpec{Name: app})
		}, "", ""},
		"only in a zone that is not delegated": {func(b *simtest.Bed) {
			b.Remove(name, "CNAME")
			b.In(b.CreateZone(awssim.ZoneSpec{Name: app})).Put(name, "CNAME", target)
		}, renewal.NotDelegated, renewal.NotDelegated},
		"delegated out of reach": {func(b *simtest.Bed) {
			require.NoError(b.T, b.Delegate(b.Zone, foreign(b, app).Zone))
		}, renewal.NotDelegated, renewal.NoUsableZone},
		"served out of reach": {func(b *simtest.Bed) {
			b.DeleteZone(b.Zone)
			foreign(b, "example.com").Put(name, "CNAME", target)
		}, "", renewal.NoUsableZone},
		"a twin that serves": {func(b *simtest.Bed) {
			b.Register(b.CreateZone(awssim.ZoneSpec{Name: "example.com"}))
		}, renewal.RecordMissing, renewal.NoUsableZone},
		"a twin that does not serve": {func(b *simtest.Bed) {
			b.CreateZone(awssim.ZoneSpec{Name: "example.com"})
		}, "", renewal.NoUsableZone},
		"twins that agree": {change: func(b *simtest.Bed) {
			b.In(b.CreateZone(awssim.ZoneSpec{Name: "example.com"})).Put(name, "CNAME", target)
		}},
		"CAA at the apex": {func(b *simtest.Bed) {
			b.Put("example.com", "CAA", `0 issue "other.example"`)
		}, renewal.CAAForbids, renewal.CAAForbids},
		"a closer CAA set": {change: func(b *simtest.Bed) {
			b.Put("example.com", "CAA", `0 issue "other.example"`)
			b.Put(app, "CAA", `0 issue "amazon.com"`)
		}},
		"CAA behind a CNAME out of reach": {func(b *simtest.Bed) {
			b.Put(app, "CNAME", "site.example.net")
			foreign(b, "example.net").Put("site.example.net", "CAA", `0 issue "other.example"`)
		}, renewal.CAAForbids, renewal.NotChecked},
		"CAA above a CNAME's target": {off: renewal.NotChecked, change: func(b *simtest.Bed) {
			b.Put(app, "CNAME", "site.example.net")
			foreign(b, "example.net").Put("example.net", "CAA", `0 issue "other.example"`)
		}},
	} {
		t.Run(title, func(t *testing.T) {
			simtest.Virtual(t, awssim.New(awssim.Options{}), func(b *simtest.Bed) {
				arn := b.Serving(awssim.CertificateSpec{Names: []string{app, "*." + app}})
				b.Put(name, "CNAME", target)
				test.change(b)
				checker, certificate := open(b, arn, nil)
				zonesOnly := checker.Assess(b.T.Context(), certificate)
				assert.Equal(t, test.off, firstKind(zonesOnly))

				checker, certificate = open(b, arn, b.Exchange)
				full := checker.Assess(b.T.Context(), certificate)
				assert.Equal(t, test.on, firstKind(full))
				quiet := checker.AssessQuietly(b.T.Context(), certificate)
				if test.off != "" && title != "CAA behind a CNAME out of reach" {
					assert.Equal(t, full.Failures(), quiet.Failures())
				}
				b.StartRenewal(arn)
				assert.Equal(t, test.on == "", b.Certificate(arn).Renewal == awssim.Success, "the simulator agrees")
			})
		})
	}
}

func TestAHealthyPlanAsksNoResolverAndNeedsNoListOfZones(t *testing.T) {
	simtest.Virtual(t, awssim.New(awssim.Options{}), func(b *simtest.Bed) {
		arn := b.Serving(awssim.CertificateSpec{Names: []string{app, "resting.example.com", "example.net"}})
		b.Put(name, "CNAME", target)
		b.Deny("key", "route53:ListHostedZonesByName")
		checker, certificate := open(b, arn, b.Exchange)
		zone, err := checker.Zones.Reach(b.T.Context(), dns.ZoneID(b.Zone), app)
		require.NoError(t, err)
		checker.Known = []zones.Listed{{Zone: zone, Info: dns.ZoneInfo{ID: zone.ID, Name: "example.com"}}}
		resting, _ := simtest.Proof("resting.example.com")
		checker.Assumed = dns.Sets{}
		checker.Assumed.Put(dns.Set{Name: dns.Name(resting), Type: dns.CNAME,
			Values: []string{certificate.Proofs[1].Record.Value}})
		checker.Judged = func(p certs.Proof) bool { return p.Domain != "example.net" }
		got := checker.AssessQuietly(b.T.Context(), certificate)
		assert.Equal(t, renewal.WillRenew, got.Verdict)
		assert.Zero(t, b.Queries())
		assert.Len(t, b.Calls("route53:*"), 3, "the apex, a denied list of zones, and the description")
	})
}

func TestOtherNameServersFailARenewalOnlyWhileACMWaits(t *testing.T) {
	simtest.Virtual(t, awssim.New(awssim.Options{}), func(b *simtest.Bed) {
		arn := b.Serving(awssim.CertificateSpec{Names: []string{app}})
		b.Put(name, "CNAME", target)
		b.Register(b.Zone, "ns1.registrar.example.")
		checker, certificate := open(b, arn, b.Exchange)
		assert.Equal(t, renewal.Unknown, checker.Assess(b.T.Context(), certificate).Verdict)
		b.StartRenewal(arn)
		checker, certificate = open(b, arn, b.Exchange)
		assert.Equal(t, renewal.NotDelegated, firstKind(checker.Assess(b.T.Context(), certificate)))
	})
}

func TestASilentResolverMakesTheVerdictUnknown(t *testing.T) {
	simtest.Virtual(t, awssim.New(awssim.Options{}), func(b *simtest.Bed) {
		arn := b.Serving(awssim.CertificateSpec{Names: []string{app}})
		b.Put(name, "CNAME", target)
		checker, certificate := open(b, arn, func(context.Context, *wire.Msg) (*wire.Msg, error) {
			return nil, errors.New("timeout")
		})
		got := checker.Assess(b.T.Context(), certificate)
		assert.Equal(t, renewal.Unknown, got.Verdict)
		assert.Contains(t, got.Problems[0].Cause, "the resolver gave no usable answer")
	})
}
