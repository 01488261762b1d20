package rfc2136_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"terraform-provider-shared/internal/dns"
	"terraform-provider-shared/internal/hosts/rfc2136"
	"terraform-provider-shared/internal/test/nameserver"
)

const wrongSecret = "d3Jvbmc="

// operations are all the ways to reach a zone.
var operations = map[string]func(*testing.T, dns.Zone) error{
	"describe": func(t *testing.T, zone dns.Zone) error {
		_, err := zone.Describe(t.Context(), dns.Fresh)
		return err
	},
	"read": func(t *testing.T, zone dns.Zone) error {
		_, err := zone.Read(t.Context(), []dns.Name{"a." + apex}, dns.Fresh)
		return err
	},
	"list": func(t *testing.T, zone dns.Zone) error {
		_, err := zone.ReadAll(t.Context())
		return err
	},
	"commit": func(t *testing.T, zone dns.Zone) error {
		_, err := zone.Commit(t.Context(), firstSidecar())
		return err
	},
}

func TestOnlyASignedAnswerProvesThatAZoneIsGone(t *testing.T) {
	for fault, check := range map[nameserver.Fault]func(error){
		nameserver.NoZone:           func(err error) { assert.ErrorIs(t, err, dns.ErrNoZone) },
		nameserver.Refused:          func(err error) { assert.ErrorIs(t, err, dns.ErrDenied) },
		nameserver.WrongKey:         func(err error) { assert.ErrorIs(t, err, dns.ErrCredentials) },
		nameserver.WrongKeyUnsigned: func(err error) { assert.ErrorIs(t, err, dns.ErrCredentials) },
		nameserver.Silence:          func(err error) { assert.ErrorIs(t, err, dns.ErrBusy) },
		nameserver.ServerFailure:    func(err error) { assert.ErrorContains(t, err, "SERVFAIL") },
		nameserver.Empty:            func(err error) { assert.NotErrorIs(t, err, dns.ErrDenied) },
	} {
		for name, operation := range operations {
			simulated(t, nameserver.SimOptions{}, func(t *testing.T, sim *nameserver.Sim) {
				sim.Intercept(always(fault))
				err := operation(t, open(t, sim.Config()).Zone(zoneID))
				require.ErrorContains(t, err, "name server", "%s, %s", fault, name)
				check(err)
				if fault != nameserver.NoZone {
					assert.NotErrorIs(t, err, dns.ErrNoZone, "%s, %s", fault, name)
				}
			})
		}
	}
}

func TestAZoneThatIsStillServedIsNotGone(t *testing.T) {
	for _, fault := range []nameserver.Fault{nameserver.NoZone, nameserver.WrongKeyUnsigned} {
		simulated(t, nameserver.SimOptions{}, func(t *testing.T, sim *nameserver.Sim) {
			sim.Intercept(first(nameserver.Update, fault))
			err := operations["commit"](t, open(t, sim.Config()).Zone(zoneID))
			require.Error(t, err)
			require.NotErrorIs(t, err, dns.ErrNoZone)
			assert.NotErrorIs(t, err, dns.ErrDenied)
		})
	}
}

func TestWhatRealServersSayOfKeysAndZones(t *testing.T) {
	onEachProgram(t, func(t *testing.T, program nameserver.Program) {
		right := nameserver.For(t, program, apex).Config()
		wrong, unknown := right, right
		wrong.KeySecret, unknown.KeyName = wrongSecret, "unknown"
		for name, operation := range operations {
			for _, config := range []rfc2136.Config{wrong, unknown} {
				require.ErrorIs(t, operation(t, open(t, config).Zone(zoneID)), dns.ErrCredentials, name)
			}
		}
		describe := func(config rfc2136.Config, id dns.ZoneID) error {
			return operations["describe"](t, open(t, config).Zone(id))
		}
		require.NotErrorIs(t, describe(wrong, "rfc2136:gone.example"), dns.ErrNoZone)
		require.ErrorIs(t, describe(right, "rfc2136:gone."+apex), dns.ErrNoZone)
		if err := describe(right, "rfc2136:gone.example"); program == nameserver.Knot {
			assert.ErrorIs(t, err, dns.ErrDenied, "Knot signs nothing outside its zones")
		} else {
			assert.ErrorIs(t, err, dns.ErrNoZone)
		}
	})
}

func TestEachKindOfReadOutlastsOneBadMessage(t *testing.T) {
	for _, fault := range []nameserver.Fault{nameserver.Silence, nameserver.LostReply, nameserver.ServerFailure} {
		for _, kind := range []nameserver.Kind{nameserver.Query, nameserver.Check, nameserver.Transfer} {
			for _, name := range []string{"describe", "read", "list"} {
				simulated(t, nameserver.SimOptions{}, func(t *testing.T, sim *nameserver.Sim) {
					sim.Intercept(first(kind, fault))
					start := time.Now()
					require.NoError(t, operations[name](t, open(t, sim.Config()).Zone(zoneID)), "%s of a %s", fault, kind)
					assert.Less(t, time.Since(start), 32*time.Second)
				})
			}
		}
	}
}

func TestASearchForZonesTakesOneRoundTrip(t *testing.T) {
	simulated(t, nameserver.SimOptions{}, func(t *testing.T, sim *nameserver.Sim) {
		host := open(t, sim.Config())
		search := func(name dns.Name) int {
			return roundTrips(t, func() error {
				found, err := host.Zones(t.Context(), name, dns.Cached)
				assert.Equal(t, []dns.ZoneInfo{{ID: zoneID, Name: apex}}, found)
				return err
			})
		}
		assert.Equal(t, 2, search("a.b.c."+apex), "the first also connects")
		assert.Equal(t, 1, search("d.e.f."+apex))
		assert.Equal(t, 0, search("b.c."+apex))
	})
}

func TestASearchThatGetsNoRealAnswerFails(t *testing.T) {
	for _, fault := range []nameserver.Fault{
		nameserver.Empty, nameserver.ServerFailure, nameserver.WrongKey, nameserver.WrongKeyUnsigned, nameserver.Silence,
	} {
		simulated(t, nameserver.SimOptions{}, func(t *testing.T, sim *nameserver.Sim) {
			sim.Intercept(always(fault))
			_, err := open(t, sim.Config()).Zones(t.Context(), apex, dns.Fresh)
			assert.ErrorContains(t, err, "name server", fault)
		})
	}
}

func TestSettings(t *testing.T) {
	for _, variable := range []string{"SERVER", "PORT", "KEYNAME", "KEYALGORITHM", "KEYSECRET"} {
		t.Setenv("DNS_UPDATE_"+variable, "")
	}
	for want, change := range map[string]func(*rfc2136.Config){
		"not a host name": func(c *rfc2136.Config) { c.Server = "127.0.0.1:53" },
		"has no name":     func(c *rfc2136.Config) { c.KeyName = "" },
		"not supported":   func(c *rfc2136.Config) { c.KeyAlgorithm = "hmac-md5" },
		"not Base64":      func(c *rfc2136.Config) { c.KeySecret = "my secret" },
	} {
		config := nameserver.NewSim(apex, nameserver.SimOptions{}).Config()
		change(&config)
		_, err := config.Open()
		require.ErrorContains(t, err, want)
		assert.NotContains(t, err.Error(), config.KeySecret)
	}

	t.Setenv("DNS_UPDATE_KEYSECRET", "\ufeff"+nameserver.KeySecret+"\r\n")
	simulated(t, nameserver.SimOptions{}, func(t *testing.T, sim *nameserver.Sim) {
		config := sim.Config()
		config.KeyName, config.KeyAlgorithm, config.KeySecret = " TEST. ", "HMAC-SHA256", ""
		assert.NoError(t, operations["describe"](t, open(t, config).Zone(zoneID)))
	})
}
