package cli_test

import (
	"encoding/json"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"terraform-provider-shared/internal/certs"
	"terraform-provider-shared/internal/claims"
	"terraform-provider-shared/internal/cli"
	"terraform-provider-shared/internal/ledger"
	"terraform-provider-shared/internal/test/awssim"
	"terraform-provider-shared/internal/test/simtest"
	"terraform-provider-shared/internal/zones"
)

const key = "simulator"

var (
	apex, _ = simtest.Proof("example.com")
	www, _  = simtest.Proof("www.example.com")
)

type bed struct{ *simtest.Bed }

func newBed(t *testing.T) bed {
	b := bed{simtest.New(t, awssim.Options{PageSize: 3})}
	for name, value := range b.Environment() {
		t.Setenv(name, value)
	}
	t.Setenv("AWS_PROFILE", "")
	t.Setenv("AWS_CONFIG_FILE", os.DevNull)
	return b
}

// claim makes one as the provider does, for a certificate if arn is not empty.
func (b bed) claim(owner ledger.Owner, domain, arn string) ledger.ClaimID {
	b.T.Helper()
	engine := claims.New(claims.Options{Routes: []claims.Route{{DNS: zones.New(b.Config(key))}}, Certificates: certs.New(b.Config(key))})
	name, value := simtest.Proof(domain)
	request := claims.Request{
		Holder: claims.Holder{ID: engine.NewClaimID(), Owner: owner}, TTL: 300,
		Wanted: []claims.Record{{Place: claims.Place{Zone: claims.ZoneID(b.Zone), Name: ledger.Name(name)}, Target: ledger.Name(value)}},
	}
	request.Certificate, _ = claims.ParseARN(arn)
	_, err := engine.Reconcile(b.T.Context(), request)
	require.NoError(b.T, err)
	return request.ID
}

// abandon leaves a record of ours with no claim, as a release that was blocked does.
func (b bed) abandon(domain string) string {
	name, _ := simtest.Proof(domain)
	b.claim("gone", domain, "")
	b.EditSidecar(name, `^"owner=.*`, "")
	return name
}

func (b bed) run(want cli.ExitCode, args ...string) (stdout, stderr string) {
	b.T.Helper()
	var out, errs strings.Builder
	code := cli.Run(b.T.Context(), "1.2.3", args, &out, &errs)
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
	require.Equal(b.T, want != cli.Failed, decoded.Complete)
	return decoded.Result
}

func TestHelpAndVersionMakeNoCall(t *testing.T) {
	b := newBed(t)
	help, _ := b.run(cli.Clean)
	assert.Contains(t, help, "sweep")
	version, _ := b.run(cli.Clean, "--version")
	assert.Equal(t, "1.2.3\n", version)
	assert.Empty(t, b.Calls("*"))
}

func TestBadFlagsAreRefusedBeforeAnyCall(t *testing.T) {
	b := newBed(t)
	for cause, args := range map[string][]string{
		"at least one of --owner": {"release", "--yes", "--zone", "example.com"},
		"the owner is empty":      {"release", "--yes", "--owner", "", "--older-than", "1d"},
		"is not a claim id":       {"release", "--yes", "--claim-id", "", "--older-than", "1d"},
		"is not a glob":           {"release", "--owner", "[a"},
		"such as 30d":             {"release", "--older-than", "30m"},
		"not a hosted zone id":    {"sweep", "--yes", "--zone", ""},
		"not the ARN of a role":   {"list", "--dns-role", "example.com="},
		"the profile is empty":    {"sweep", "--yes", "--profile", " "},
		"check the profile":       {"list", "--profile", "absent"},
		"not an AWS region":       {"audit", "--certificate-regions", "us-east-1,europe"},
		"unexpected argument":     {"destroy"},
	} {
		_, stderr := b.run(cli.Failed, args...)
		assert.Contains(t, stderr, cause)
	}
	assert.Empty(t, b.Calls("*"))
}
