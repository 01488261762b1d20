//go:build interop

package acceptance

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"terraform-provider-shared/internal/test/awssim"
	"terraform-provider-shared/internal/test/simtest"
)

func TestInteropTwoRegions(t *testing.T) {
	b := limitedBed(t, awssim.Options{})
	w := b.example("two-regions")
	w.converge()
	b.RequireClaimed(apex, "web/prod", "web/prod")
	w.set("regions", `["eu-west-1"]`).apply()
	b.RequireClaimed(apex, "web/prod")
	w.destroy()
	b.RequireEmpty()
	assert.Equal(t, 1, b.Removals(apex, "CNAME"))
}

func TestInteropWildcards(t *testing.T) {
	b := limitedBed(t, awssim.Options{DescribeLag: time.Second, RecordLag: time.Second})
	w := b.example("wildcards")
	w.converge()
	assert.Equal(t, 3, strings.Count(b.Text(), "CNAME"))
	w.destroy()
	b.RequireEmpty()
}

func TestInteropCloudFront(t *testing.T) {
	b := limitedBed(t, awssim.Options{})
	central := b.In(b.CreateZone(awssim.ZoneSpec{Name: "example.org", Account: "222222222222"}))
	w := b.example("cloudfront")
	w.Env["AWS_REGION"] = "eu-west-1"
	assert.Contains(t, w.converge(), "arn:aws:acm:us-east-1:111111111111")
	name, _ := simtest.Proof("shop.example.org")
	central.RequireClaimed(name, "storefront/prod")
	w.destroy()
	central.RequireEmpty()
}

func TestInteropPreviews(t *testing.T) {
	b := limitedBed(t, awssim.Options{})
	name, _ := simtest.Proof("preview.example.com")
	first, second := b.example("previews", "preview", "pr-1"), b.example("previews", "preview", "pr-2")
	first.apply()
	second.apply()
	first.destroy()
	b.RequireClaimed(name, "preview/pr-2")
	second.destroy()
	b.RequireEmpty()
}

func TestInteropOwnZone(t *testing.T) {
	b := limitedBed(t, awssim.Options{})
	w := b.example("own-zone", "parent_zone_id", string(b.Zone))
	w.converge()
	name, _ := simtest.Proof("dev.example.com")
	b.In(b.Zones("dev.example.com")[0]).RequireClaimed(name, "dev/network")
	w.set("domain", "test.example.com").converge()
	name, _ = simtest.Proof("test.example.com")
	b.In(b.Zones("test.example.com")[0]).RequireClaimed(name, "dev/network")
	w.destroy()
	assert.Empty(t, append(b.Zones("dev.example.com"), b.Zones("test.example.com")...))
	b.RequireEmpty()
}

func TestInteropAddingAndRemovingANameInterruptsNoRecord(t *testing.T) {
	for _, form := range []string{"shared_certificate_validation", "shared_validation_record"} {
		t.Run(form, func(t *testing.T) {
			b := limitedBed(t, awssim.Options{InUseLag: 2 * time.Second})
			w := b.snippet("resources/" + form + "/resource.tf")
			original := w.read("main.tf")
			w.converge()

			w.write("main.tf", strings.Replace(original, `["*.example.com"]`, `["*.example.com", "www.example.com"]`, 1))
			w.converge()
			b.RequireClaimed(www, "payments/prod")

			b.Before("apigateway:PATCH", func(awssim.Call) {
				assert.NotNil(t, b.Set(www, "CNAME"), "the old certificate is still serving")
			})
			w.write("main.tf", original)
			assert.NotContains(t, w.apply(), "Record kept")
			w.converge()
			b.RequireGone(www)
			assert.Len(t, b.Calls("apigateway:PATCH"), 2)
			assert.Zero(t, b.Removals(apex, "CNAME"))

			assert.NotContains(t, w.destroy(), "Warning")
			b.RequireEmpty()
		})
	}
}
