package cloudflare_test

import (
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"terraform-provider-shared/internal/hosts/cloudflare"
	"terraform-provider-shared/internal/test/cloudflaresim"
	"terraform-provider-shared/internal/test/conformance"
)

func TestConformance(t *testing.T) {
	for name, variant := range map[string]struct {
		options cloudflaresim.Options
		large   bool
		hundred int
	}{
		"usual":             {hundred: 9},
		"large":             {large: true, hundred: 9},
		"lagging":           {options: cloudflaresim.Options{ReadLag: 2 * time.Second}},
		"large and lagging": {options: cloudflaresim.Options{ReadLag: 2 * time.Second}, large: true},
		"paged and limited": {options: cloudflaresim.Options{PageSize: 7, RateLimits: true}},
	} {
		variant.options.Latency = 4 * time.Millisecond
		t.Run(name, func(t *testing.T) {
			conformance.Each(t, func(t *testing.T, check conformance.Check) {
				virtual(t, variant.options, func(t *testing.T, b *bed) {
					if variant.large {
						b.enlarge()
					}
					check.Run(t, conformance.Fixture{
						Zone: b.zoneID(), Client: b.host, Fail: b.Fail, Requests: b.Requests, Hundred: variant.hundred,
					})
				})
			})
		})
	}
}

// TestAccCloudflare runs on a live zone, with CLOUDFLARE_API_TOKEN.
func TestAccCloudflare(t *testing.T) {
	zone := os.Getenv("SHARED_TEST_CLOUDFLARE_ZONE_ID")
	if zone == "" {
		t.Skip("make testacc runs this, with SHARED_TEST_CLOUDFLARE_ZONE_ID")
	}
	live := &bed{t: t, config: cloudflare.Config{}, zone: zone}
	_, err := live.config.Open()
	require.NoError(t, err)
	for _, check := range conformance.All() {
		t.Run(check.Name, func(t *testing.T) {
			check.Run(t, conformance.Fixture{Zone: live.zoneID(), Client: live.host})
		})
	}
}
