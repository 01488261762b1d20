package cli_test

import (
	"encoding/json"
	"net/http"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"terraform-provider-shared/internal/cli"
	"terraform-provider-shared/internal/test/awssim"
	"terraform-provider-shared/internal/test/cloudflaresim"
	"terraform-provider-shared/internal/test/simtest"
)

// withCloudflare is on real time, and has no zone at Route 53.
func withCloudflare(t *testing.T) (bed, *cloudflaresim.Server) {
	cloudflare := cloudflaresim.Start(cloudflaresim.Options{})
	t.Cleanup(cloudflare.Close)
	for name, value := range cloudflare.Environment() {
		t.Setenv(name, value)
	}
	return bed{Bed: &simtest.Bed{T: t, Server: awssim.New(awssim.Options{})}}, cloudflare
}

func TestRoute53IsLeftOutOnlyIfNoCredentialsAreConfigured(t *testing.T) {
	b, cloudflare := withCloudflare(t)
	cloudflare.CreateZone("example.net")
	config := filepath.Join(t.TempDir(), "config")
	require.NoError(t, os.WriteFile(config, []byte("[profile prod]\ncredential_process = false\n"), 0o600))
	t.Setenv("AWS_CONFIG_FILE", config)
	t.Setenv("AWS_ACCESS_KEY_ID", "")
	t.Setenv("AWS_SECRET_ACCESS_KEY", "")

	release := []string{"release", "--owner", "web", "--yes", "--cloudflare", "example.net"}
	_, stderr := b.run(cli.Clean, release...)
	assert.Contains(t, stderr, "Route 53 was left out")
	_, stderr = b.run(cli.Failed, append(release, "--profile", "prod")...)
	assert.Contains(t, stderr, "credential_process")
	b.run(cli.Failed, append(release, roleA)...)
	b.run(cli.Failed, "renewals", "--cloudflare", "example.net")
}

func TestAdviceSpeaksOfTheHostAtHand(t *testing.T) {
	b, _ := withCloudflare(t)
	_, stderr := b.run(cli.Failed, "list", "--cloudflare", "example.net", "--zone", "example.net")
	assert.Contains(t, stderr, "that this host has the zone")
	assert.NotContains(t, stderr, "--dns-role")
	_, stderr = b.run(cli.Failed, "list", "--zone", "example.net")
	assert.Contains(t, stderr, "--dns-role")
}

func TestADomainWithNoZoneAtItsHostMakesARunIncomplete(t *testing.T) {
	b, cloudflare := withCloudflare(t)
	cloudflare.CreateZone("shop.example.net")
	b.run(cli.Clean, "release", "--owner", "web", "--cloudflare", "example.net")
	_, stderr := b.run(cli.Failed, "release", "--owner", "web", "--cloudflare", "typo.net")
	assert.Contains(t, stderr, "no zone at cloudflare holds typo.net")
}

func TestAZoneAtAnotherHostThatStillServesSpoilsTheVerdict(t *testing.T) {
	b, cloudflare := withCloudflare(t)
	cloudflare.CreateZone("example.net")
	b.Serving(serving("example.net"))
	const host = "--cloudflare=example.net"
	b.run(cli.Clean, "repair", "--name", "example.net", "--yes", host)

	b.resolver = b.Exchange
	b.Register(b.CreateZone(awssim.ZoneSpec{Name: "example.net"}))
	assert.Equal(t, "unknown", result[renewalRow](b, cli.Failed, "renewals", host)[0].Verdict)
}

func TestTheVerdictKnowsWhatCloudflareHides(t *testing.T) {
	b, cloudflare := withCloudflare(t)
	zone := cloudflare.CreateZone("example.net")
	b.Serving(serving("*.example.net"))
	const host = "--cloudflare=example.net"
	b.run(cli.Clean, "repair", "--name", "example.net", "--yes", host)
	b.run(cli.Clean, "renewals", host)
	stdout, _ := b.run(cli.Findings, "protect", "--yes", host)
	assert.Contains(t, stdout, "cannot be protected")

	var caa cloudflaresim.Record
	require.NoError(t, json.Unmarshal([]byte(`{"name": "example.net", "type": "CAA", "ttl": 1,
		"content": "0 issue \"amazon.com\"", "data": {"tag": "issue", "value": "amazon.com"}}`), &caa))
	cloudflare.Add(zone, caa)
	cloudflare.FlattenAll(zone)
	problems := result[renewalRow](b, cli.Findings, "renewals", host)[0].Problems
	require.Len(t, problems, 2)
	assert.Contains(t, problems[0].Problem, "flattens every CNAME")
	assert.Contains(t, problems[1].Problem, "may add values to the set at example.net")
	b.resolver = b.Exchange
	b.SetElsewhere("example.net", "CAA", `0 issue "amazon.com"`, `0 issuewild "letsencrypt.org"`)
	problems = result[renewalRow](b, cli.Findings, "renewals", host)[0].Problems
	assert.Equal(t, `Add 0 issuewild "amazon.com" to that set.`, problems[1].Action)

	cloudflare.Add(zone, cloudflaresim.Record{Name: "example.net", Type: "CNAME", Content: "a.test", Proxied: true})
	stdout, _ = b.run(cli.Findings, "explain", "example.net", host)
	assert.Contains(t, stdout, "but cannot be shared as it is. Its name holds CNAME that is proxied")
}

func TestAClaimThatIsMovingToAnotherHostIsNoFinding(t *testing.T) {
	b, cloudflare := withCloudflare(t)
	old, next := b.In(b.CreateZone(awssim.ZoneSpec{Name: "example.net"})), cloudflare.CreateZone("example.net")
	cloudflare.SetStatus(next, "pending")
	const name, header, claim = "_claims.mail.example.net", `"v=shared1 origin=created"`, `"owner=web claim=aaaaaaaa"`
	for _, content := range []string{header, claim} {
		cloudflare.Add(next, cloudflaresim.Record{Name: name, Type: "TXT", Content: content})
	}
	audit := []string{"audit", "--cloudflare=example.net", "--ignore=claimed_record_missing"}
	stdout, _ := b.run(cli.Findings, audit...)
	assert.Contains(t, stdout, "claim_not_served")
	old.Put(name, "TXT", header, claim)
	b.run(cli.Clean, audit...)
}

func TestAChangeAtCloudflareIsReadBackOnce(t *testing.T) {
	b, cloudflare := withCloudflare(t)
	zone := cloudflare.CreateZone("example.net")
	for _, content := range []string{`"v=shared1"`, `"owner=web claim=aaaaaaaa"`, `"owner=shop claim=bbbbbbbb"`} {
		cloudflare.Add(zone, cloudflaresim.Record{Name: "_claims.mail.example.net", Type: "TXT", Content: content})
	}
	var readsSinceWrite atomic.Int64
	cloudflare.Intercept(func(request *http.Request) (none cloudflaresim.Fault) {
		if readsSinceWrite.Add(1); request.Method == http.MethodPost {
			readsSinceWrite.Store(0)
		}
		return none
	})
	b.run(cli.Clean, "release", "--cloudflare=example.net", "--owner=web", "--yes")
	assert.NotContains(t, cloudflare.Text(zone), "aaaaaaaa")
	assert.EqualValues(t, 1, readsSinceWrite.Load())
}
