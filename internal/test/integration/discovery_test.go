package integration

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"terraform-provider-shared/internal/claims"
	"terraform-provider-shared/internal/ledger"
	"terraform-provider-shared/internal/test/awssim"
	"terraform-provider-shared/internal/zones"
)

func (b *bed) locate(name ledger.Name, choice claims.ZoneChoice, routes ...claims.Route) (awssim.ZoneID, error) {
	located, err := b.engine(routes...).Locate(b.ctx(), []claims.Record{{Place: claims.Place{Name: name}}}, choice)
	if err != nil {
		return "", err
	}
	return awssim.ZoneID(located[0].Zone), nil
}

func (b *bed) requireFound(want awssim.ZoneID, name ledger.Name, routes ...claims.Route) {
	b.T.Helper()
	found, err := b.locate(name, claims.ZoneChoice{}, routes...)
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
		_, err := b.locate("_a.badexample.com", claims.ZoneChoice{})
		require.ErrorContains(t, err, "no public hosted zone holds _a.badexample.com")
	})
}

func TestDiscoveryRefusesZonesThatACMWillNotLookIn(t *testing.T) {
	bothWays(t, awssim.Options{}, func(t *testing.T, b *bed) {
		dev := b.CreateZone(awssim.ZoneSpec{Name: "dev.example.com"})
		_, err := b.locate("_a.dev.example.com", claims.ZoneChoice{})
		require.ErrorContains(t, err, "Add an NS record for dev.example.com to the parent, with the values ns-")

		chosen, err := b.locate("_a.dev.example.com", claims.ZoneChoice{Default: "ZOTHER", ByDomain: map[ledger.Name]claims.ZoneID{
			"example.com": "ZPARENT", "dev.example.com": claims.ZoneID(dev), "v.example.com": "ZPARTIAL",
		}})
		require.NoError(t, err)
		assert.Equal(t, dev, chosen)

		b.Put("shop.example.com", "NS", "ns.elsewhere.example.")
		_, err = b.locate("_a.shop.example.com", claims.ZoneChoice{})
		require.ErrorContains(t, err, "delegates shop.example.com to ns.elsewhere.example")
	})
}

func TestTwinZonesAreToldApartOnlyByDelegation(t *testing.T) {
	bothWays(t, awssim.Options{}, func(t *testing.T, b *bed) {
		b.CreateZone(awssim.ZoneSpec{Name: "dev.example.com"})
		live := b.CreateZone(awssim.ZoneSpec{Name: "dev.example.com"})
		require.NoError(t, b.Delegate(b.Zone, live))
		b.requireFound(live, "_a.dev.example.com")

		twin := b.CreateZone(awssim.ZoneSpec{Name: "example.com"})
		_, err := b.locate("_a.example.com", claims.ZoneChoice{})
		require.ErrorContains(t, err, string(twin))
		require.ErrorContains(t, err, string(b.Zone))
	})
}

func TestTheLongestDomainPicksTheAccount(t *testing.T) {
	b := newBed(t, awssim.Options{})
	org := b.CreateZone(awssim.ZoneSpec{Name: "example.org", Account: "222222222222"})
	dev := b.CreateZone(awssim.ZoneSpec{Name: "dev.example.org", Account: "333333333333"})
	require.NoError(t, b.Delegate(org, dev))
	routes := []claims.Route{
		{Domains: []ledger.Name{"example.org"}, DNS: zones.New(b.Config("222222222222"))},
		{Domains: []ledger.Name{"dev.example.org"}, DNS: zones.New(b.Config("333333333333"))},
	}
	b.requireFound(dev, "_a.dev.example.org", routes...)
	b.requireFound(org, "_a.example.org", routes...)
	b.requireFound(b.Zone, "_a.example.com", routes...)
}

func TestEveryNameIsResolvedBeforeTheFirstWrite(t *testing.T) {
	b := newBed(t, awssim.Options{})
	v := b.validation(b.Request("example.com", "example.net"))
	_, err := b.engine().Validate(b.ctx(), v)
	require.ErrorContains(t, err, "exclude_domains")

	v.Zones.Default = claims.ZoneID(b.Zone)
	_, err = b.engine().Validate(b.ctx(), v)
	require.ErrorContains(t, err, "names example.net, which is not in zone example.com")

	v.Zones.ByDomain = map[ledger.Name]claims.ZoneID{"example.net": claims.ZoneID(b.CreateZone(awssim.ZoneSpec{Name: "example.net", Private: true}))}
	_, err = b.engine().Validate(b.ctx(), v)
	require.ErrorContains(t, err, "is private")
	assert.Zero(t, b.Writes())
}
