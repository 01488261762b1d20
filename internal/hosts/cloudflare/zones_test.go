package cloudflare_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"terraform-provider-shared/internal/dns"
	"terraform-provider-shared/internal/test/cloudflaresim"
	"terraform-provider-shared/internal/test/conformance"
)

func (b *bed) describe() dns.ZoneInfo {
	info, err := b.open().Describe(b.t.Context(), dns.Fresh)
	require.NoError(b.t, err)
	return info
}

func TestAZoneThatDoesNotServeSaysWhyAndGivesWayToItsTwin(t *testing.T) {
	for reason, spec := range map[string]cloudflaresim.ZoneSpec{
		"moved": {Status: "moved"}, "pending": {Status: "pending"}, "initializing": {Status: "initializing"},
		"partial": {Type: "partial"}, "secondary": {Type: "secondary"},
	} {
		virtual(t, cloudflaresim.Options{}, func(t *testing.T, b *bed) {
			spec.Name = apex
			twin := b.CreateZoneAs(spec)
			assert.Empty(t, b.describe().NotServing)
			b.claim(1, proof)
			assert.True(t, b.serves(proof))
			assert.Empty(t, b.Text(twin))

			all, err := b.host().Zones(t.Context(), "", dns.Fresh)
			require.NoError(t, err)
			assert.Len(t, all, 2, "a command still covers the twin")
			b.zone = twin
			assert.Contains(t, b.describe().NotServing, reason)
		})
	}
}

func TestAZoneThatDoesNotServeIsFoundUnlessACloserOneServes(t *testing.T) {
	virtual(t, cloudflaresim.Options{}, func(t *testing.T, b *bed) {
		b.SetStatus(b.zone, "moved")
		dev := b.CreateZone("dev." + apex)
		b.CreateZoneAs(cloudflaresim.ZoneSpec{Name: "new.dev." + apex, Status: "pending"})
		b.Add(dev, cloudflaresim.Record{Name: "new.dev." + apex, Type: "NS", Content: "ada.ns.cloudflare.com", TTL: 1})
		for name, want := range map[dns.Name]dns.Name{
			"www." + apex: apex, "www.dev." + apex: "dev." + apex, "www.new.dev." + apex: "new.dev." + apex,
		} {
			found, err := conformance.Engine(b.host()).Zones.Search(t.Context(), name)
			require.NoError(t, err)
			assert.Equal(t, want, found.Info.Name)
		}
	})
}

func TestAnInternationalZoneHasItsNameInPunycode(t *testing.T) {
	for _, name := range []string{"xn--bcher-kva.example", "xn--strae-oqa.example", "xn--r8jz45g.xn--zckzah"} {
		virtual(t, cloudflaresim.Options{}, func(t *testing.T, b *bed) {
			b.zone = b.CreateZone(name)
			record := dns.Record{Name: dns.Name("_r." + name), Type: dns.CNAME, Value: proof.Value}
			holder := b.claim(1, record)
			assert.EqualValues(t, name, b.describe().Name)
			assert.True(t, b.serves(record))
			require.NoError(t, b.reconcile(holder))
			assert.Empty(t, b.text())
		})
	}
}

func TestAParentMayDelegateToVanityNameServers(t *testing.T) {
	virtual(t, cloudflaresim.Options{}, func(t *testing.T, b *bed) {
		b.Add(b.zone, cloudflaresim.Record{Name: "dev." + apex, Type: "NS", Content: "ns1.example.org", TTL: 1})
		child := b.CreateZoneAs(cloudflaresim.ZoneSpec{Name: "dev." + apex, VanityNameServers: []string{"ns1.example.org"}})
		b.claim(1, dns.Record{Name: "_r.dev." + apex, Type: dns.CNAME, Value: proof.Value})
		assert.Contains(t, b.Text(child), "owner=team1")
	})
}

func TestAZoneSaysIfItFlattensOrIsInternal(t *testing.T) {
	virtual(t, cloudflaresim.Options{}, func(t *testing.T, b *bed) {
		assert.False(t, b.describe().Flattens || b.describe().Private)
		b.FlattenAll(b.zone)
		assert.True(t, b.describe().Flattens)
		b.zone = b.CreateZoneAs(cloudflaresim.ZoneSpec{Name: apex, Type: "internal"})
		assert.True(t, b.describe().Private)
	})
}

func TestOnlyCloudflaresOwnIDsQualify(t *testing.T) {
	virtual(t, cloudflaresim.Options{}, func(t *testing.T, b *bed) {
		const id = "0123456789abcdef0123456789abcdef"
		for given, ours := range map[dns.ZoneID]bool{
			"cloudflare:" + id: true, "0123456789ABCDEF0123456789ABCDEF": true,
			"rfc2136:" + id: false, "Z0123456789ABCDEFGHIJ": false, "cloudflare:" + apex: false,
		} {
			stored, ok := b.host().Qualify(given)
			assert.Equal(t, ours, ok && stored == "cloudflare:"+id, given)
		}
	})
}
