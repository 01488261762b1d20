package cli_test

import (
	"context"
	"encoding/json"
	"os"
	"strings"
	"testing"

	wire "github.com/miekg/dns"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"terraform-provider-shared/internal/publicdns"

	"terraform-provider-shared/internal/certs"
	"terraform-provider-shared/internal/claims"
	"terraform-provider-shared/internal/cli"
	"terraform-provider-shared/internal/dns"
	"terraform-provider-shared/internal/ledger"
	"terraform-provider-shared/internal/setup"
	"terraform-provider-shared/internal/test/awssim"
	"terraform-provider-shared/internal/test/simtest"
)

const key = "simulator"

var (
	apex, apexTarget = simtest.Proof("example.com")
	www, _           = simtest.Proof("www.example.com")
)

func TestMain(m *testing.M) {
	simtest.Isolate()
	for name, value := range map[string]string{
		"AWS_ENDPOINT_URL": "http://127.0.0.1:1", "AWS_ACCESS_KEY_ID": key, "AWS_SECRET_ACCESS_KEY": "secret",
	} {
		_ = os.Setenv(name, value)
	}
	m.Run()
}

type bed struct {
	*simtest.Bed
	// resolver is nil for none.
	resolver publicdns.Exchange
}

func silentResolver(ctx context.Context, _ *wire.Msg) (*wire.Msg, error) {
	<-ctx.Done()
	return nil, ctx.Err()
}

func onBed(t *testing.T, test func(*testing.T, bed)) {
	onSimulator(t, awssim.New(awssim.Options{PageSize: 3}), test)
}

func onSimulator(t *testing.T, sim *awssim.Server, test func(*testing.T, bed)) {
	simtest.Virtual(t, sim, func(b *simtest.Bed) { test(b.T, bed{Bed: b}) })
}

// claim makes one as the provider does, for a certificate if arn is not empty.
func (b bed) claim(owner ledger.Owner, domain, arn string) ledger.ClaimID {
	b.T.Helper()
	certificate, _ := certs.ParseARN(arn)
	proof := awssim.CertificateSpec{Account: awssim.Account(certificate.Account)}.Record(domain)
	return b.claimRecord(owner, certificate, dns.Record{
		Name: dns.CanonicalName(proof.Name), Type: dns.CNAME, Value: string(dns.CanonicalName(proof.Value)),
	})
}

func (b bed) claimRecord(owner ledger.Owner, certificate certs.ARN, record dns.Record) ledger.ClaimID {
	b.T.Helper()
	engine, err := setup.Connect(b.T.Context(), setup.Settings{AWS: b.AWS(key)})
	require.NoError(b.T, err)
	result, err := engine.Reconcile(b.T.Context(), claims.Request{
		Holder: claims.Holder{ID: engine.NewClaimID(), Owner: owner, Certificate: certificate}, TTL: 300, CreateCAASet: true,
		Wanted: []claims.Record{{Zone: dns.ZoneID(b.Zone), Record: record}},
	})
	require.NoError(b.T, err)
	return result.ID
}

// limit enforces one of the documented policies on the commands.
func (b bed) limit(policy string) {
	b.limitTo(policy, policy)
	b.T.Setenv("AWS_ACCESS_KEY_ID", policy)
}

func (b bed) limitTo(principal, policy string) {
	document, err := os.ReadFile("../../examples/policies/" + policy + ".json")
	require.NoError(b.T, err)
	require.NoError(b.T, b.SetPolicy(principal, string(document)))
}

func serving(names ...string) awssim.CertificateSpec { return awssim.CertificateSpec{Names: names} }

// abandon leaves a record of ours with no claim, as a release that was blocked does.
func (b bed) abandon(domain string) string {
	name, _ := simtest.Proof(domain)
	arn := b.Request(domain)
	b.claim("gone", domain, arn)
	b.DeleteCertificate(arn)
	b.EditSidecar(name, `^"owner=.*`, "")
	return name
}

func (b bed) run(want cli.ExitCode, args ...string) (stdout, stderr string) {
	b.T.Helper()
	var out, errs strings.Builder
	code := cli.Program{
		Version: "1.2.3", Stdout: &out, Stderr: &errs, HTTPClient: b.Server,
		Adjust: func(s *setup.Settings) { s.ResolverExchange = b.resolver },
	}.Run(b.T.Context(), args)
	require.Equal(b.T, want, code, "%v\n%s%s", args, &out, &errs)
	return out.String(), errs.String()
}

func result[T any](b bed, want cli.ExitCode, args ...string) []T {
	b.T.Helper()
	stdout, _ := b.run(want, append(args, "--json")...)
	var decoded struct {
		Result   []T
		Complete bool
	}
	require.NoError(b.T, json.Unmarshal([]byte(stdout), &decoded))
	if want != cli.Findings { // A renewal that will fail outranks a gap.
		require.Equal(b.T, want == cli.Clean, decoded.Complete)
	}
	return decoded.Result
}

func TestHelpAndVersionMakeNoCall(t *testing.T) {
	onBed(t, func(t *testing.T, b bed) {
		help, _ := b.run(cli.Clean)
		assert.Contains(t, help, "sweep")
		help, _ = b.run(cli.Clean, "help", "protect")
		assert.Contains(t, help, "--lift")
		version, _ := b.run(cli.Clean, "--version")
		assert.Equal(t, "1.2.3\n", version)
		assert.Empty(t, b.Calls("*"))
	})
}

func TestBadFlagsAreRefusedBeforeAnyCall(t *testing.T) {
	onBed(t, func(t *testing.T, b bed) {
		for cause, args := range map[string][]string{
			"at least one of --owner": {"release", "--yes", "--zone", "example.com"},
			"the owner is empty":      {"release", "--yes", "--owner", "", "--older-than", "1d"},
			"is not a claim id":       {"release", "--yes", "--claim-id", "", "--older-than", "1d"},
			"not a kind of finding":   {"audit", "--ignore", "noise"},
			"not a resolver":          {"audit", "--resolver", "a b"},
			"the name is empty":       {"sweep", "--name", ""},
			`"" is not an AWS region`: {"sweep", "--certificate-regions", ""},
			"such as 30d":             {"release", "--older-than", "30m"},
			"not a hosted zone id":    {"sweep", "--yes", "--zone", ""},
			"not the ARN of a role":   {"list", "--dns-role", "example.com="},
			"give a profile's name":   {"sweep", "--yes", "--profile", " "},
			"check the profile":       {"list", "--profile", "absent"},
			"not an AWS region":       {"audit", "--certificate-regions", "us-east-1,europe"},
			"do not narrow migrate":   {"migrate", "--yes", "--name", "example.com"},
			"expected a value":        {"release", "--older-than", "-3d"},
			"not a number of days":    {"renewals", "--within", "soon"},
			"give one of them":        {"renewals", "--json", "--prometheus"},
			"takes --role only once":  {"doctor", roleA, roleB},
			`"admin" is not the ARN`:  {"renewals", roleA, "--role", "admin"},
			"not the ARN of an ACM":   {"explain", "arn:aws:acm"},
			"leave out --name":        {"explain", "example.com", "--name", "example.org"},
			"unexpected argument":     {"destroy"},
		} {
			_, stderr := b.run(cli.Failed, args...)
			assert.Contains(t, stderr, cause)
		}
		assert.Empty(t, b.Calls("*"))
	})
}
