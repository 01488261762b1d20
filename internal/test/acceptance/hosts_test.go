package acceptance

import (
	"errors"
	"fmt"
	"maps"
	"strings"
	"testing"

	"github.com/samber/lo"
	"github.com/samber/lo/parallel"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"terraform-provider-shared/internal/test/awssim"
	"terraform-provider-shared/internal/test/cloudflaresim"
	"terraform-provider-shared/internal/test/nameserver"
	"terraform-provider-shared/internal/test/simtest"
)

// otherHost is a zone outside Route 53.
type otherHost struct {
	domain, secret string
	environment    map[string]string
	text           func() string
	lookup         func(name, kind string) []string
}

func atBIND(t *testing.T) otherHost {
	server := nameserver.For(t, nameserver.BIND, "example.org", `@ TXT "v=spf1 -all"`)
	return otherHost{
		domain: "example.org", secret: nameserver.KeySecret, environment: server.Environment(),
		text: server.Text, lookup: server.Lookup,
	}
}

func atCloudflare(t *testing.T) otherHost {
	sim := cloudflaresim.Start(cloudflaresim.Options{})
	t.Cleanup(sim.Close)
	zone := sim.CreateZone("example.net")
	sim.Add(zone, cloudflaresim.Record{Name: "example.net", Type: "TXT", Content: `"v=spf1 -all"`, TTL: 1})
	return otherHost{
		domain: "example.net", secret: cloudflaresim.Token, environment: sim.Environment(),
		text: func() string { return sim.Text(zone) }, lookup: sim.Lookup,
	}
}

func (h otherHost) withoutAWS(w workspace) workspace {
	maps.DeleteFunc(w.Env, func(name, _ string) bool { return strings.Contains(name, "ACCESS_KEY") })
	maps.Copy(w.Env, h.environment)
	return w
}

func TestEachHostSharesWithNoAWSCredentials(t *testing.T) {
	for kind, test := range map[string]struct {
		start             func(*testing.T) otherHost
		variable, setting string
	}{
		"rfc2136":    {start: atBIND, variable: "DNS_UPDATE_KEYSECRET", setting: "key_secret"},
		"cloudflare": {start: atCloudflare, variable: "CLOUDFLARE_API_TOKEN", setting: "api_token"},
	} {
		t.Run(kind, func(t *testing.T) {
			b, h := newBed(t, awssim.Options{}), test.start(t)
			before := h.text()
			hcl := providerBlock(kind+" {}") + value("a", "_proof."+h.domain, "CNAME", "example.com") +
				value("b", h.domain, "TXT", "google=abc")
			first, second := h.withoutAWS(b.workspace("first", hcl)), h.withoutAWS(b.workspace("second", hcl))
			first.Env["TF_LOG"] = "trace"
			assert.NotContains(t, first.apply()+first.read("terraform.tfstate"), h.secret)
			delete(first.Env, "TF_LOG")
			second.apply()
			assert.Contains(t, first.command("list", "--"+kind, h.domain), "second")

			const wrong = "d3Jvbmc="
			first.Env[test.variable] = wrong
			refusal, err := first.Run("destroy", "-auto-approve")
			require.Error(t, err)
			assert.Contains(t, refusal, test.setting)
			assert.NotContains(t, refusal, wrong)

			h.withoutAWS(first).destroy()
			second.requireEmptyPlan()
			assert.Len(t, h.lookup(h.domain, "TXT"), 2)
			second.destroy()
			assert.Equal(t, before, h.text())
			assert.Empty(t, b.Calls("*"))
		})
	}
}

func TestOneCertificateSpansThreeHosts(t *testing.T) {
	b, bind, cloudflare := newBed(t, awssim.Options{}), atBIND(t), atCloudflare(t)
	b.ResolveOutside(func(name, kind string) []string {
		return lo.Ternary(strings.Contains(name, bind.domain), bind.lookup, cloudflare.lookup)(name, kind)
	})
	zones := func() string { return b.Text() + bind.text() + cloudflare.text() }
	before, arn := zones(), b.Request("example.com", bind.domain, cloudflare.domain)
	teams := lo.Times(2, func(int) workspace {
		w := b.example("other-hosts", "certificate_arn", arn)
		w.Env = lo.Assign(w.Env, bind.environment, cloudflare.environment)
		w.apply()
		return w
	})
	assert.Equal(t, awssim.Issued, b.Certificate(arn).Status)
	assert.Equal(t, 6, strings.Count(zones(), "claim="))
	hosts := []string{"--rfc2136", bind.domain, "--cloudflare", cloudflare.domain}
	assert.Contains(t, teams[0].command(append([]string{"audit"}, hosts...)...), "No findings")
	output, _ := teams[0].Command(kit.Provider, append([]string{"protect"}, hosts...)...).CombinedOutput()
	assert.Equal(t, 2, strings.Count(string(output), "only Route 53 has protections"), string(output))
	teams[0].destroy()
	teams[1].requireEmptyPlan()
	teams[1].destroy()
	assert.Equal(t, before, zones())
}

func TestEightProcessesAtOnceOnBIND(t *testing.T) {
	b, bind := newBed(t, awssim.Options{}), atBIND(t)
	before := bind.text()
	name, _ := simtest.Proof(bind.domain)
	teams := lo.Times(8, func(i int) workspace {
		record := value("a", name, "CNAME", "example.com")
		return bind.withoutAWS(b.workspace(fmt.Sprint("team", i), providerBlock("rfc2136 {}"), record))
	})
	together := func(command string) {
		require.NoError(t, errors.Join(parallel.Map(teams, func(w workspace, _ int) error {
			_, err := w.Run(command, "-auto-approve")
			return err
		})...))
	}
	together("apply")
	assert.Equal(t, len(teams), strings.Count(bind.text(), "owner=team"))
	together("destroy")
	assert.Equal(t, before, bind.text())
	assert.Empty(t, b.Calls("*"))
}

func TestAQueryThatFailsAtAnotherHostSaysNothingOfAWS(t *testing.T) {
	b := newBed(t, awssim.Options{})
	b.needsTerraform("1.14")
	denying := nameserver.Setup{Program: nameserver.BIND, Zone: "example.org", DenyTransfers: true}.For(t)
	for kind, test := range map[string]struct {
		environment map[string]string
		zone, cause string
	}{
		"rfc2136":    {environment: denying.Environment(), zone: "example.org", cause: "let the TSIG key transfer it"},
		"cloudflare": {environment: atCloudflare(t).environment, zone: strings.Repeat("0a", 16), cause: "cloudflare:0a"},
	} {
		w := b.workspace(kind, providerBlock(kind+" {}"))
		maps.Copy(w.Env, test.environment)
		w.write("all.tfquery.hcl", `list "shared_validation_record" "all" {
  provider = shared
  config { zone_id = "`+test.zone+`" }
}`)
		refusal, err := w.Run("query")
		require.Error(t, err)
		assert.Contains(t, strings.Join(strings.Fields(refusal), " "), test.cause)
		assert.NotRegexp(t, "AWS|dns_role", refusal)
	}
}
