package setup_test

import (
	"testing"

	"github.com/samber/lo"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"terraform-provider-shared/internal/dns"
	"terraform-provider-shared/internal/setup"
	"terraform-provider-shared/internal/test/awssim"
	"terraform-provider-shared/internal/test/simtest"
	"terraform-provider-shared/internal/zones"
)

func TestTheVariableGivesADNSRoleUnlessOneIsSet(t *testing.T) {
	simtest.Isolate()
	simtest.Virtual(t, awssim.New(awssim.Options{}), func(b *simtest.Bed) {
		t := b.T
		central := b.CreateZone(awssim.ZoneSpec{Name: "example.org", Account: "222222222222"})
		settings := setup.Settings{AWS: b.AWS("key"), Resolver: "off"}
		found := func() []dns.ZoneID {
			engine, err := setup.Connect(t.Context(), settings)
			require.NoError(t, err)
			listed, failures := engine.Zones.All(t.Context())
			require.Empty(t, failures)
			return lo.Map(listed, func(zone zones.Listed, _ int) dns.ZoneID { return zone.ID })
		}
		t.Setenv(setup.DNSRoleVariable, "\ufeff arn:aws:iam::222222222222:role/dns\r\n")
		assert.Equal(t, []dns.ZoneID{dns.ZoneID(central), dns.ZoneID(b.Zone)}, found())

		t.Setenv(setup.DNSRoleVariable, "dns")
		_, err := setup.Connect(t.Context(), settings)
		require.ErrorContains(t, err, `in SHARED_DNS_ROLE_ARN, "dns" is not the ARN of a role`)

		limited := setup.DNSRole{Domains: []dns.Name{"example.net"}, Role: setup.RoleOf("arn:aws:iam::333333333333:role/dns")}
		settings.DNSRoles = []setup.DNSRole{limited}
		other := b.CreateZone(awssim.ZoneSpec{Name: "example.net", Account: "333333333333"})
		assert.Equal(t, []dns.ZoneID{dns.ZoneID(other), dns.ZoneID(b.Zone)}, found())
	})
}
