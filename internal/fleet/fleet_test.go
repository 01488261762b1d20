package fleet

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/samber/lo"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"terraform-provider-shared/internal/certs"
	"terraform-provider-shared/internal/claims"
	"terraform-provider-shared/internal/dns"
	"terraform-provider-shared/internal/ledger"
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

type bed struct{ *simtest.Bed }

func onBed(t *testing.T, test func(*testing.T, bed)) {
	simtest.Virtual(t, awssim.New(awssim.Options{}), func(b *simtest.Bed) { test(b.T, bed{b}) })
}

func (b bed) open() *Survey {
	policy := certs.Policy{Regions: []certs.Region{"us-east-1"}}
	settings := setup.Settings{AWS: b.AWS("key"), Policy: policy, Resolver: publicdns.Off}
	accounts, err := setup.ConnectAccounts(b.T.Context(), settings, setup.Reach{})
	require.NoError(b.T, err)
	return New(accounts.Engine)
}

func (b bed) survey(scope Scope) *Survey {
	survey := b.open()
	survey.Read(b.T.Context(), scope)
	return survey
}

// serve adds a certificate in use, whose record another tool made.
func (b bed) serve(domain string) (arn, name string) {
	name, value := simtest.Proof(domain)
	b.Put(name, "CNAME", value)
	return b.Serving(awssim.CertificateSpec{Names: []string{domain}}), name
}

func (b bed) claim(domain, arn string) (name string) {
	name, value := simtest.Proof(domain)
	certificate, _ := certs.ParseARN(arn)
	engine := b.open().engine
	record := dns.Record{Name: dns.Name(name), Type: dns.CNAME, Value: value}
	_, err := engine.Reconcile(b.T.Context(), claims.Request{
		Holder: claims.Holder{ID: engine.NewClaimID(), Owner: "web", Certificate: certificate}, TTL: 300,
		Wanted: []claims.Record{{Zone: dns.ZoneID(b.Zone), Record: record}},
	})
	require.NoError(b.T, err)
	return name
}

func (b bed) protect() {
	s := b.survey(Scope{})
	s.ApplyGuards(b.T.Context(), s.PlanProtect(b.T.Context()))
	require.Empty(b.T, s.Gaps())
}

func (b bed) sweep() *Survey {
	s := b.survey(Scope{})
	s.Apply(b.T.Context(), s.PlanSweep(b.T.Context(), true))
	return s
}

func TestAProtectionsCommentFitsAndSaysWhoseItIs(t *testing.T) {
	tag := ledger.NewAccountTag("111111111111")
	for length := 1; length < dns.MaxNameLength; length++ {
		name := dns.Name(strings.Repeat("a", length))
		protection := newProtection(name, tag)
		assert.LessOrEqual(t, len(protection.Comment), maxComment)
		assert.Equal(t, tag, accountOf(protection))
		assert.NotContains(t, protection.Comment, "NAME")
		if length <= 80 {
			assert.True(t, strings.HasSuffix(protection.Comment, "--name "+string(name)), length)
		}
	}
	assert.Empty(t, accountOf(dns.Protection{Comment: "Ask the DNS team (account=abcd)."}))
}

func TestNamesOutsideTheChosenZonesDoNotCount(t *testing.T) {
	onBed(t, func(t *testing.T, b bed) {
		name, value := simtest.Proof("example.com")
		b.Put(name, "CNAME", value)
		b.Put("away.example.com", "NS", "ns.example.net.")
		b.Serving(awssim.CertificateSpec{Names: []string{"example.com", "away.example.com", "example.net"}})

		whole := b.survey(Scope{})
		assert.Equal(t, renewal.Unknown, whole.Renewals(t.Context(), time.Time{})[0].Verdict)
		require.ErrorContains(t, whole.Gaps()[0], "and 1 more such names")

		// Whoever gives a zone's id needs no right to list zones.
		b.Deny("key", "route53:ListHostedZonesByName")
		selector, _ := zones.ParseSelector(string(b.Zone))
		narrow := b.survey(Scope{Zones: []zones.Selector{selector}})
		assert.Equal(t, renewal.WillRenew, narrow.Renewals(t.Context(), time.Time{})[0].Verdict)
		assert.Empty(t, narrow.Audit(t.Context()))
		assert.Len(t, narrow.Coverage(t.Context()), 1)
		assert.Empty(t, narrow.Gaps())
		assert.Equal(t, Checked{Accounts: []string{"111111111111"}, Zones: 1, Certificates: 1}, narrow.Checked())
	})
}

func TestOneCauseIsOneFindingWithTheSoonestCertificateFirst(t *testing.T) {
	onBed(t, func(t *testing.T, b bed) {
		late, _ := b.serve("a.example.com")
		soon, _ := b.serve("b.example.com")
		b.SetAge(soon, 100*24*time.Hour)
		b.Put("example.com", "CAA", `0 issue "other.example"`)
		findings := b.survey(Scope{}).Audit(t.Context())
		require.Len(t, findings, 1)
		atRisk := lo.Map(findings[0].AtRisk, func(c certs.Certificate, _ int) string { return c.ARN.String() })
		assert.Equal(t, []string{soon, late}, atRisk)
	})
}

func TestEveryLinkOfAChainIsProtectedAndNoneIsRepairedOver(t *testing.T) {
	onBed(t, func(t *testing.T, b bed) {
		name, value := simtest.Proof("example.com")
		b.Put(name, "CNAME", "end.example.com")
		b.Put("end.example.com", "CNAME", value)
		b.Serving(awssim.CertificateSpec{Names: []string{"example.com"}})
		b.protect()
		assert.Empty(t, b.sweep().Gaps())
		assert.ElementsMatch(t, []string{name, "end.example.com"}, b.Protected(b.Zone))
		assert.Empty(t, b.survey(Scope{}).Unused(t.Context()))
		repairs := New(b.survey(Scope{}).engine).PlanRepair(t.Context(), Scope{Names: []dns.Name{"example.com"}})
		assert.Empty(t, repairs.Plan)
		assert.Empty(t, repairs.Occupied)
	})
}

func TestTheMiddleOfAChainKeepsItsProtection(t *testing.T) {
	onBed(t, func(t *testing.T, b bed) {
		name, value := simtest.Proof("example.com")
		b.Put(name, "CNAME", "middle.hops.example.com")
		b.Put("middle.hops.example.com", "CNAME", "end.example.com")
		b.Put("end.example.com", "CNAME", value)
		arn := b.Serving(awssim.CertificateSpec{Names: []string{"example.com"}})
		b.protect()
		b.sweep()
		assert.Len(t, b.Protected(b.Zone), 3)
		b.DeleteCertificate(arn)
		b.sweep()
		assert.Empty(t, b.Protected(b.Zone))
	})
}

func TestAProtectionIsPutBackAsItWasIfTheDeleteFails(t *testing.T) {
	onBed(t, func(t *testing.T, b bed) {
		arn := b.Request("example.com")
		name := b.claim("example.com", arn)
		b.protect()
		before := fmt.Sprint(b.ProtectionComments(b.Zone))
		b.DeleteCertificate(arn)
		b.Deny("key", "route53:ChangeResourceRecordSets")
		assert.NotEmpty(t, b.sweep().Gaps())
		assert.Equal(t, before, fmt.Sprint(b.ProtectionComments(b.Zone)))

		b.Allow("key")
		assert.Empty(t, b.sweep().Gaps())
		b.RequireGone(name)
		assert.Empty(t, b.Protected(b.Zone))
	})
}

func TestAMigratedRecordStaysAndLosesItsProtectionWithItsLastClaim(t *testing.T) {
	onBed(t, func(t *testing.T, b bed) {
		arn, name := b.serve("example.com")
		b.claim("example.com", arn)
		b.protect()
		b.sweep()
		assert.Len(t, b.Protected(b.Zone), 1)
		assert.Len(t, b.survey(Scope{}).PlanAdopt(t.Context(), false), 1)

		b.DeleteCertificate(arn)
		assert.Equal(t, CertificateGone, b.survey(Scope{}).Audit(t.Context())[0].Kind)
		assert.Empty(t, b.sweep().Gaps())
		b.RequireClaimed(name)
		assert.Empty(t, b.Protected(b.Zone))
	})
}

func TestASweepListsARegionOncePerPassHoweverManyClaimsNameIt(t *testing.T) {
	onBed(t, func(t *testing.T, b bed) {
		for i := range 20 {
			domain := fmt.Sprintf("app%d.example.com", i)
			arn := b.Request(domain)
			b.claim(domain, arn)
			b.DeleteCertificate(arn)
		}
		before := len(b.Calls("acm:ListCertificates"))
		assert.Empty(t, b.sweep().Gaps())
		b.RequireEmpty()
		const requestsPerList = 2
		assert.LessOrEqual(t, len(b.Calls("acm:ListCertificates"))-before, 3*requestsPerList)
	})
}

func TestStraysAreRemoved(t *testing.T) {
	onBed(t, func(t *testing.T, b bed) {
		b.Put("_claims-caa.example.com", "TXT", dns.Anchor)
		assert.Empty(t, b.survey(Scope{Names: []dns.Name{"www.example.com"}}).Strays())
		s := b.survey(Scope{})
		assert.Len(t, s.RemoveStrays(t.Context(), s.Strays()), 1)
		b.RequireEmpty()
		assert.Empty(t, s.RemoveStrays(t.Context(), s.Strays()), "another run was first")
		assert.Empty(t, s.Gaps())
	})
}

func TestARecordAndItsCertificateHaveOneExplanation(t *testing.T) {
	onBed(t, func(t *testing.T, b bed) {
		arn := b.Serving(awssim.CertificateSpec{Names: []string{"example.com"}})
		name := b.claim("example.com", arn)
		b.Remove(name, "CNAME")
		parsed, _ := certs.ParseARN(arn)
		for _, explanation := range []Explanation{
			b.open().ExplainName(t.Context(), dns.Name(name), nil), b.open().ExplainCertificate(t.Context(), parsed, nil),
		} {
			require.Len(t, explanation.Records, 1)
			assert.Len(t, explanation.Records[0].Certificates, 1)
			assert.Equal(t, renewal.WillFail, explanation.Certificates[0].Verdict)
		}
	})
}
