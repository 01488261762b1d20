package doctor_test

import (
	"context"
	"net"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"terraform-provider-shared/internal/certs"
	"terraform-provider-shared/internal/claims"
	"terraform-provider-shared/internal/dns"
	"terraform-provider-shared/internal/doctor"
	"terraform-provider-shared/internal/publicdns"
	"terraform-provider-shared/internal/setup"
	"terraform-provider-shared/internal/test/awssim"
	"terraform-provider-shared/internal/test/cloudflaresim"
	"terraform-provider-shared/internal/test/conformance"
	"terraform-provider-shared/internal/test/simtest"
	"terraform-provider-shared/internal/zones"
)

const key = "simulator"

func TestMain(m *testing.M) {
	simtest.Isolate()
	m.Run()
}

func run(ctx context.Context, t *testing.T, request doctor.Request, zone string) doctor.Report {
	t.Helper()
	selector, err := zones.ParseSelector(zone)
	require.NoError(t, err)
	request.Zone = selector
	report, err := doctor.Run(ctx, request)
	require.NoError(t, err)
	return report
}

func request(settings setup.Settings, write bool) doctor.Request {
	connect := func(ctx context.Context) (*claims.Engine, error) { return setup.Connect(ctx, settings) }
	return doctor.Request{Connect: connect, Write: write}
}

func atAWS(b *simtest.Bed) setup.Settings {
	return setup.Settings{AWS: b.AWS(key), Resolver: publicdns.Off}
}

func find(t *testing.T, report doctor.Report, id string) doctor.Result {
	t.Helper()
	i := slices.IndexFunc(report.Results, func(result doctor.Result) bool { return result.ID == id })
	require.GreaterOrEqual(t, i, 0, "%s is not in %v", id, report.Results)
	return report.Results[i]
}

func withStatus(report doctor.Report, status doctor.Status) (ids []string) {
	for _, result := range report.Results {
		if result.Status == status {
			ids = append(ids, result.ID)
		}
	}
	return ids
}

func TestRoute53PassesUnderTheApplyPolicyWithinAMinute(t *testing.T) {
	policy, err := os.ReadFile("../../examples/policies/apply.json")
	require.NoError(t, err)
	for _, quirks := range []awssim.Quirks{{}, awssim.AllQuirks()} {
		options := awssim.Options{Latency: 150 * time.Millisecond, RateLimits: true, Propagation: time.Minute, Quirks: quirks}
		simtest.Virtual(t, awssim.New(options), func(b *simtest.Bed) {
			require.NoError(b.T, b.SetPolicy(key, string(policy)))
			b.Serving(awssim.CertificateSpec{Names: []string{"example.com"}})
			b.Put("www.example.com", "CNAME", "example.net")
			before, start := b.Text(), time.Now()

			report := run(b.T.Context(), b.T, request(atAWS(b), true), "example.com")

			assert.Empty(b.T, withStatus(report, doctor.Failed), "%v", report.Results)
			assert.Equal(b.T, []string{"delegated"}, withStatus(report, doctor.Skipped))
			assert.Equal(b.T, []string{string(awssim.DefaultAccount)}, report.Accounts)
			assert.Equal(b.T, 1, report.Certificates)
			assert.Equal(b.T, before, b.Text())
			assert.Less(b.T, time.Since(start), time.Minute)
			written := map[string]bool{}
			for _, call := range b.Calls("route53:ChangeResourceRecordSets") {
				for _, change := range call.Changes {
					written[strings.TrimPrefix(change.Set.Name, "_claims.")] = true
				}
			}
			assert.Len(b.T, written, 1)
		})
	}
}

func TestWithoutConsentNothingIsWritten(t *testing.T) {
	simtest.Virtual(t, awssim.New(awssim.Options{}), func(b *simtest.Bed) {
		report := run(b.T.Context(), b.T, request(atAWS(b), false), "example.com")

		assert.True(b.T, report.AwaitsWrite)
		assert.Empty(b.T, withStatus(report, doctor.Failed))
		assert.Equal(b.T, doctor.Skipped, find(b.T, report, "race").Status)
		assert.Zero(b.T, b.Writes())
	})
}

func TestEachCheckFindsItsFaultAtAWS(t *testing.T) {
	// A fault gives the zone to examine.
	type fault func(*simtest.Bed) awssim.ZoneID
	deny := func(action string, regions ...string) fault {
		return func(b *simtest.Bed) awssim.ZoneID {
			b.Request("example.com")
			b.Deny(key, action, regions...)
			return b.Zone
		}
	}
	another := func(spec awssim.ZoneSpec) fault {
		return func(b *simtest.Bed) awssim.ZoneID { return b.CreateZone(spec) }
	}
	twin := func(b *simtest.Bed) awssim.ZoneID {
		b.CreateZone(awssim.ZoneSpec{Name: "example.com"})
		return "example.com"
	}
	outage := func(action string) fault {
		return func(b *simtest.Bed) awssim.ZoneID {
			b.FailFor(time.Hour, action, awssim.Unavailable)
			return b.Zone
		}
	}
	for _, test := range []struct {
		fault        fault
		check, cause string
		status       doctor.Status
	}{
		{outage("sts:GetCallerIdentity"), "credentials", "account of the credentials", doctor.Failed},
		{deny("acm:ListCertificates", "eu-west-1"), "regions", "eu-west-1", doctor.Failed},
		{deny("account:ListRegions"), "regions", "account:ListRegions", doctor.Failed},
		{deny("acm:DescribeCertificate"), "regions", "acm:DescribeCertificate", doctor.Failed},
		{func(*simtest.Bed) awssim.ZoneID { return "example.org" }, "zone", "example.org", doctor.Failed},
		{twin, "zone", "the same name", doctor.Failed},
		{deny("route53:ListResourceRecordSets"), "zone", "route53:ListResourceRecordSets", doctor.Failed},
		{another(awssim.ZoneSpec{Name: "example.org", Private: true}), "public", "is private", doctor.Failed},
		{another(awssim.ZoneSpec{Name: "dev.example.com"}), "delegated", "dev.example.com", doctor.Failed},
		{deny("route53:ChangeResourceRecordSets"), "claim", "route53:ChangeResourceRecordSets", doctor.Failed},
		{deny("route53:ListHostedZonesByName"), "list_zones", "ListHostedZonesByName", doctor.Skipped},
		{deny("route53:ListResourceRecordSetProtections"), "list_protections", "Protections", doctor.Skipped},
		{deny("route53:GetChange"), "await_changes", "GetChange", doctor.Skipped},
		{outage("route53:GetChange"), "await_changes", "unavailable", doctor.Failed},
	} {
		t.Run(test.check+" "+test.cause, func(t *testing.T) {
			simtest.Virtual(t, awssim.New(awssim.Options{}), func(b *simtest.Bed) {
				zone := string(test.fault(b))

				report := run(b.T.Context(), b.T, request(atAWS(b), test.check == "claim"), zone)

				result := find(b.T, report, test.check)
				assert.Equal(b.T, test.status, result.Status)
				require.ErrorContains(b.T, result.Err, test.cause)
				assert.Subset(b.T, []string{test.check}, withStatus(report, doctor.Failed))
				b.RequireEmpty()
			})
		})
	}
}

func TestPublicDNSMustLeadToTheZone(t *testing.T) {
	b := simtest.New(t, awssim.Options{})
	require.NoError(t, b.ServeResolver())
	delegated := func(resolver string) doctor.Result {
		settings := atAWS(b)
		settings.Resolver, settings.Policy.Regions = publicdns.Address(resolver), []certs.Region{"us-east-1"}
		return find(t, run(t.Context(), t, request(settings, false), "example.com"), "delegated")
	}
	assert.Equal(t, doctor.Passed, delegated(b.Resolver).Status)

	b.Register(b.Zone, "ns.elsewhere.example.")
	elsewhere := delegated(b.Resolver)
	assert.Equal(t, doctor.Failed, elsewhere.Status)
	require.ErrorContains(t, elsewhere.Err, "ns.elsewhere.example")

	closed, err := net.ListenPacket("udp", "127.0.0.1:0")
	require.NoError(t, err)
	require.NoError(t, closed.Close())
	assert.Equal(t, doctor.Failed, delegated(closed.LocalAddr().String()).Status)
}

func TestCloudflareWithNoAWSCredentials(t *testing.T) {
	for name, test := range map[string]struct {
		options  cloudflaresim.Options
		flattens bool
		failed   []string
	}{
		"sound":       {},
		"lagging":     {options: cloudflaresim.Options{ReadLag: 500 * time.Millisecond}},
		"flattening":  {flattens: true, failed: []string{"public"}},
		"unisolated":  {options: cloudflaresim.Options{Unisolated: 300 * time.Millisecond}, failed: []string{"race"}},
		"partial":     {options: cloudflaresim.Options{PartialBatches: true}, failed: []string{"bad_batch", "race"}},
		"read-only":   {options: cloudflaresim.Options{ReadOnly: true}, failed: []string{"claim"}},
		"ignores ids": {options: cloudflaresim.Options{IgnoreMissingIDs: true}, failed: []string{"claim"}},
	} {
		t.Run(name, func(t *testing.T) {
			conformance.Virtual(t, func(t *testing.T) {
				test.options.Latency = 150 * time.Millisecond
				sim := cloudflaresim.New(test.options)
				zone, start := sim.CreateZone("example.net"), time.Now()
				if test.flattens {
					sim.FlattenAll(zone)
				}
				config := setup.Cloudflare{Token: cloudflaresim.Token, BaseURL: sim.URL, HTTPClient: sim}
				hosts := []setup.Host{{Domains: []dns.Name{"example.net"}, Config: config}}

				report := run(t.Context(), t, request(setup.Settings{Hosts: hosts, Resolver: publicdns.Off}, true), "example.net")

				assert.Equal(t, test.failed, withStatus(report, doctor.Failed), "%v", report.Results)
				assert.Equal(t, doctor.Skipped, find(t, report, "credentials").Status)
				assert.Empty(t, sim.Records(zone))
				assert.Less(t, time.Since(start), time.Minute)
			})
		})
	}
}
