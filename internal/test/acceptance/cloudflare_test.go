package acceptance

import (
	"fmt"
	"maps"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/samber/lo/parallel"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"terraform-provider-shared/internal/dns"
	"terraform-provider-shared/internal/test/awssim"
	"terraform-provider-shared/internal/test/cloudflaresim"
	"terraform-provider-shared/internal/test/nameserver"
	"terraform-provider-shared/internal/test/simtest"
)

// cloudflareBed has the zone example.net at Cloudflare, beside the simulator of AWS.
type cloudflareBed struct {
	bed
	api  *cloudflaresim.Server
	zone string
}

func newCloudflareBed(t *testing.T, options cloudflaresim.Options) cloudflareBed {
	b := newBed(t, awssim.Options{})
	api := cloudflaresim.Start(options)
	t.Cleanup(api.Close)
	return cloudflareBed{bed: b, api: api, zone: api.CreateZone("example.net")}
}

var cloudflareProvider = providerBlock(`in_use_grace = "0s"`, "cloudflare {}")

func (b cloudflareBed) team(owner string, hcl ...string) workspace {
	w := b.workspace(owner, append(hcl, cloudflareProvider)...)
	maps.Copy(w.Env, b.api.Environment())
	return w
}

func (b cloudflareBed) add(name, kind, content string) {
	b.api.Add(b.zone, cloudflaresim.Record{Name: name, Type: kind, Content: content, TTL: 1})
}

func (b cloudflareBed) text() string { return b.api.Text(b.zone) }

// holdBatches lets no batch that changes a record through until this many have come.
func (b cloudflareBed) holdBatches(count int32) {
	const sizeOfAProbe = 100
	var arrived atomic.Int32
	together := make(chan struct{})
	b.api.Intercept(func(r *http.Request) cloudflaresim.Fault {
		if r.ContentLength > sizeOfAProbe {
			if arrived.Add(1) == count {
				close(together)
			}
			select {
			case <-together:
			case <-time.After(25 * time.Second):
			}
		}
		return cloudflaresim.Fault{}
	})
}

func TestAZoneThatWasExportedFromCloudflareCanBeDestroyed(t *testing.T) {
	b := newCloudflareBed(t, cloudflaresim.Options{})
	records := value("a", "_proof.example.net", "CNAME", "example.com") + value("b", "example.net", "TXT", "v=spf1 -all")
	w := b.team("web", records)
	w.apply()
	var export []string
	for _, r := range b.api.Records(b.zone) {
		if r.Type == "CNAME" {
			r.Content += "."
		}
		export = append(export, fmt.Sprintf("%s. %d %s %s", r.Name, r.TTL, r.Type, r.Content))
	}
	bind := nameserver.For(t, nameserver.BIND, "example.net", export...)
	require.Contains(t, bind.Text(), dns.Anchor)
	maps.Copy(w.Env, bind.Environment())

	w.with(providerBlock("cloudflare {}", `rfc2136 { domains = ["example.net"] }`), records).apply()
	assert.Contains(t, w.destroy(), "DNS may still look there")

	assert.NotContains(t, b.text(), "_claims")
	assert.Empty(t, bind.Lookup("_proof.example.net", "CNAME"))
	assert.Empty(t, bind.Lookup("example.net", "TXT"))
	assert.NotContains(t, bind.Text(), "v=shared1")
	w.command("sweep", "--yes", "--rfc2136", "example.net", "--zone", "example.net")
	assert.NotContains(t, bind.Text(), "_claims")
}

func TestValuesStandBesideTheCNAMEAtCloudflaresApex(t *testing.T) {
	b := newCloudflareBed(t, cloudflaresim.Options{})
	site := cloudflaresim.Record{Name: "example.net", Type: "CNAME", Content: "site.example.com", TTL: 1, Proxied: true}
	b.api.Add(b.zone, site)
	before := b.text()
	w := b.team("web", value("a", "example.net", "TXT", "google=abc"),
		value("b", "example.net", "CAA", `0 issue "other.example"`, "create_caa_set = true"))

	w.apply()

	assert.Equal(t, []string{`"google=abc"`}, b.api.Lookup("example.net", "TXT"))
	assert.Contains(t, b.api.Lookup("example.net", "CAA"), `0 issue "other.example"`)
	w.requireEmptyPlan()
	w.destroy()
	assert.Equal(t, before, b.text())
}

func TestAmazonsWildcardValueStaysBecauseCloudflareAddsItsOwn(t *testing.T) {
	b := newCloudflareBed(t, cloudflaresim.Options{})
	b.add("example.net", "CAA", `0 issue "amazon.com"`)
	w := b.team("web", value("a", "example.net", "CAA", `0 issuewild "amazon.com"`))
	w.apply()
	arn := b.Serving(awssim.CertificateSpec{Names: []string{"*.example.net"}})

	assert.Contains(t, w.destroy(), arn)

	assert.True(t, dns.RightsUnder(b.api.Lookup("example.net", "CAA")).Cover("*.example.net"), b.text())
}

func TestOfTwoValuesForAmazonThatAreReleasedAtOnceAtCloudflareOneStays(t *testing.T) {
	b := newCloudflareBed(t, cloudflaresim.Options{})
	b.add("example.net", "CAA", `0 issue "other.example"`)
	var teams []workspace
	for _, issuer := range []string{"amazon.com", "amazontrust.com"} {
		w := b.team(issuer, value("a", "example.net", "CAA", fmt.Sprintf("0 issue %q", issuer)))
		w.apply()
		teams = append(teams, w)
	}
	b.Serving(awssim.CertificateSpec{Names: []string{"example.net"}})
	b.holdBatches(2)

	parallel.ForEach(teams, func(w workspace, _ int) {
		output, err := w.Run("destroy", "-auto-approve")
		assert.NoError(t, err, output)
	})

	assert.Equal(t, 1, strings.Count(b.text(), `CAA 0 issue "amazon`), b.text())
	assert.NotContains(t, b.text(), "claim=")
}

func TestCloudflaresTwinInternationalAndMovedZones(t *testing.T) {
	b := newCloudflareBed(t, cloudflaresim.Options{})
	twin := b.api.CreateZoneAs(cloudflaresim.ZoneSpec{Name: "example.net", Status: "moved"})
	international := b.api.CreateZone("xn--bcher-kva.example")
	w := b.team("web", value("a", "_proof.example.net", "CNAME", "example.com"),
		value("b", "_proof.xn--bcher-kva.example", "CNAME", "example.com"))

	assert.NotContains(t, w.apply(), "Warning")
	assert.Contains(t, b.text(), "owner=web")
	assert.Contains(t, b.api.Text(international), "owner=web")
	assert.Empty(t, b.api.Text(twin))

	b.api.SetStatus(international, "moved")
	assert.Regexp(t, `Warning.*has the status "moved" at Cloudflare`, w.run("plan", "-detailed-exitcode"))
	w.destroy()
	assert.Empty(t, b.text()+b.api.Text(international))
}

func TestAWrongPathAtCloudflareForgetsNoClaim(t *testing.T) {
	b := newCloudflareBed(t, cloudflaresim.Options{})
	w := b.team("web", value("a", "_proof.example.net", "CNAME", "example.com"))
	w.apply()

	w.Env["CLOUDFLARE_BASE_URL"] = strings.TrimSuffix(b.api.URL, "/v4")
	w.fails("destroy", "Could not route", "base_url")
	w.fails("destroy -refresh=false", "Could not route", "base_url")
	assert.Contains(t, w.read("terraform.tfstate"), "_proof.example.net")

	maps.Copy(w.Env, b.api.Environment())
	b.api.DeleteZone(b.zone)
	assert.Contains(t, w.destroy(), "Warning")
	assert.NotContains(t, w.read("terraform.tfstate"), "_proof.example.net")
}

func TestCloudflareListsFewRowsAndAFullZoneIsNamed(t *testing.T) {
	b := newCloudflareBed(t, cloudflaresim.Options{Quota: 800})
	var domains []string
	for i := range 201 {
		domains = append(domains, fmt.Sprintf("app%d.example.net", i))
	}
	b.team("web", recordSet(domains[:200])).apply()
	assert.Len(t, b.api.Records(b.zone), 800)
	assert.Less(t, b.api.RowsListed(), 1_000)

	name, target := simtest.Proof(domains[200])
	requests := b.api.Requests()
	b.team("late", value("a", name, "CNAME", target)).fails("apply", "Record quota exceeded", "raise the zone's quota")
	assert.Less(t, b.api.Requests()-requests, 15)
}
