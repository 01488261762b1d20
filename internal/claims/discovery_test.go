package claims_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"terraform-provider-shared/internal/claims"
	"terraform-provider-shared/internal/dns"
	"terraform-provider-shared/internal/test/awssim"
	"terraform-provider-shared/internal/zones"
)

func (b *bed) locate(name dns.Name) (awssim.ZoneID, error) {
	record := claims.Record{Record: dns.Record{Name: name, Type: dns.CNAME}}
	zone, _, err := b.engine().Lookup(b.ctx(), record, dns.Cached)
	return awssim.ZoneID(zone.ID), err
}

func (b *bed) requireFound(want awssim.ZoneID, name dns.Name) {
	b.T.Helper()
	found, err := b.locate(name)
	require.NoError(b.T, err)
	require.Equal(b.T, want, found, name)
}

func TestDiscoveryFindsTheClosestPublicZone(t *testing.T) {
	bothWays(t, awssim.Options{}, func(t *testing.T, b *bed) {
		for i := range 7 {
			b.CreateZone(awssim.ZoneSpec{Name: fmt.Sprintf("a%d.com", i)})
		}
		b.CreateZone(awssim.ZoneSpec{Name: "example.com", Private: true})
		b.CreateZone(awssim.ZoneSpec{Name: "corp.example.com", Private: true})
		dev := b.CreateZone(awssim.ZoneSpec{Name: "dev.example.com"})
		require.NoError(t, b.Delegate(b.Zone, dev))

		b.requireFound(dev, "_a.api.dev.example.com")
		b.requireFound(b.Zone, "_a.mydev.example.com")
		b.requireFound(b.Zone, "_a.corp.example.com")
		_, err := b.locate("_a.badexample.com")
		require.ErrorContains(t, err, "no public hosted zone holds _a.badexample.com")
	})
}

func TestDiscoveryRefusesZonesThatACMWillNotLookIn(t *testing.T) {
	bothWays(t, awssim.Options{}, func(t *testing.T, b *bed) {
		dev := b.CreateZone(awssim.ZoneSpec{Name: "dev.example.com"})
		_, err := b.locate("_a.dev.example.com")
		require.ErrorContains(t, err, "Add an NS record for dev.example.com to the parent, with the values ns-")

		choice := zones.Choice{Default: "ZOTHER", ByDomain: map[dns.Name]dns.ZoneID{
			"example.com": "ZPARENT", "dev.example.com": dns.ZoneID(dev), "v.example.com": "ZPARTIAL",
		}}
		assert.EqualValues(t, dev, choice.For("_a.dev.example.com"))

		b.Put("shop.example.com", "NS", "ns.elsewhere.example.")
		_, err = b.locate("_a.shop.example.com")
		require.ErrorContains(t, err, "delegates shop.example.com to ns.elsewhere.example")

		_, err = b.locate("example.com")
		require.ErrorContains(t, err, "example.com is the apex of zone "+string(b.Zone)+", where DNS allows no CNAME")
	})
}

func TestTwinZonesAreToldApartOnlyByDelegation(t *testing.T) {
	bothWays(t, awssim.Options{}, func(t *testing.T, b *bed) {
		b.CreateZone(awssim.ZoneSpec{Name: "dev.example.com"})
		live := b.CreateZone(awssim.ZoneSpec{Name: "dev.example.com"})
		require.NoError(t, b.Delegate(b.Zone, live))
		b.requireFound(live, "_a.dev.example.com")

		twin := b.CreateZone(awssim.ZoneSpec{Name: "example.com"})
		_, err := b.locate("_a.example.com")
		require.ErrorContains(t, err, string(twin))
		require.ErrorContains(t, err, string(b.Zone))
	})
}

func TestTheLongestDomainPicksTheAccount(t *testing.T) {
	run(t, awssim.Options{}, func(t *testing.T, b *bed) {
		org := b.CreateZone(awssim.ZoneSpec{Name: "example.org", Account: "222222222222"})
		dev := b.CreateZone(awssim.ZoneSpec{Name: "dev.example.org", Account: "333333333333"})
		require.NoError(t, b.Delegate(org, dev))
		b.addRole("222222222222", "example.org")
		b.addRole("333333333333", "dev.example.org")
		b.requireFound(dev, "_a.dev.example.org")
		b.requireFound(org, "_a.example.org")
		b.requireFound(b.Zone, "_a.example.com")
	})
}

func TestEveryNameIsResolvedBeforeTheFirstWrite(t *testing.T) {
	run(t, awssim.Options{}, func(t *testing.T, b *bed) {
		v := b.validation(b.Request("example.com", "example.net"))
		_, err := b.engine().Validate(b.ctx(), v)
		require.ErrorContains(t, err, "no public hosted zone holds")

		v.Zones.Default = dns.ZoneID(b.Zone)
		_, err = b.engine().Validate(b.ctx(), v)
		require.ErrorContains(t, err, "names example.net, which is not in zone example.com")

		v.Zones.ByDomain = map[dns.Name]dns.ZoneID{
			"example.net": dns.ZoneID(b.CreateZone(awssim.ZoneSpec{Name: "example.net", Private: true})),
		}
		_, err = b.engine().Validate(b.ctx(), v)
		require.ErrorContains(t, err, "is private")
		assert.Zero(t, b.Writes())
	})
}
