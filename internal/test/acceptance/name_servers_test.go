package acceptance

import (
	"fmt"
	"maps"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"terraform-provider-shared/internal/test/awssim"
	"terraform-provider-shared/internal/test/nameserver"
)

const servedZone = "example.org"

var servedRecord = value("a", "_proof."+servedZone, "CNAME", "example.com")

// at is a configuration whose names are all at one name server.
func (b bed) at(server nameserver.Endpoint, owner string, hcl ...string) workspace {
	w := b.workspace(owner, append(hcl, providerBlock("rfc2136 {}"))...)
	maps.Copy(w.Env, server.Environment())
	return w
}

func TestAHundredRecordsTakeFewRoundTripsToBIND(t *testing.T) {
	b, server := newBed(t, awssim.Options{}), nameserver.For(t, nameserver.BIND, servedZone)
	proxy, err := server.Proxy(80 * time.Millisecond)
	require.NoError(t, err)
	defer func() { _ = proxy.Close() }()
	var domains []string
	for i := range 100 {
		domains = append(domains, fmt.Sprintf("app%d.%s", i, servedZone))
	}
	b.Idle(domains...)
	before, w := server.Text(), b.at(proxy.Endpoint, "team", recordSet(domains))
	w.apply()
	assert.Equal(t, len(domains), strings.Count(server.Text(), "claim="))

	// A busy machine spreads out messages that were sent together, so the bound is loose. One name at a time takes 800.
	start := proxy.RoundTrips()
	w.requireEmptyPlan()
	w.destroy()
	assert.Less(t, proxy.RoundTrips()-start, 100.0)
	assert.Equal(t, before, server.Text())
}

func TestAClaimThatBINDDropsFailsTheApply(t *testing.T) {
	b := newBed(t, awssim.Options{})
	server := nameserver.Setup{Program: nameserver.BIND, Zone: servedZone, MaxTXT: 2}.For(t)
	before, first := server.Text(), b.at(server.Endpoint, "first", servedRecord)
	first.apply()
	claimed := server.Text()
	b.at(server.Endpoint, "second", servedRecord).fails("apply", "did not keep", "TXT(2)")
	assert.Equal(t, claimed, server.Text())
	first.destroy()
	assert.Equal(t, before, server.Text())
}

func TestADestroyWaitsForANameServerWhoseReadsLag(t *testing.T) {
	b, sim := newBed(t, awssim.Options{}), nameserver.NewSim(servedZone, nameserver.SimOptions{})
	before, w := sim.Text(), b.at(sim.Listen(t), "team", servedRecord)
	w.apply()
	stale := 60
	sim.Intercept(func(nameserver.Call) nameserver.Fault {
		if stale--; stale > 0 {
			return nameserver.Stale
		}
		return ""
	})
	w.destroy()
	assert.Equal(t, before, sim.Text())
}

func TestALongValueAtPowerDNSDoesNotBlockADestroy(t *testing.T) {
	b, server := newBed(t, awssim.Options{}), nameserver.For(t, nameserver.PowerDNS, servedZone)
	w := b.at(server.Endpoint, "team", value("a", servedZone, "TXT", "google=abc"))
	w.apply()
	require.NoError(t, server.StoreTXT(servedZone, `"`+strings.Repeat("a", 290)+`"`))
	assert.NotContains(t, w.destroy(), "Warning")
	assert.NotContains(t, server.Text(), "_claims")
	assert.NotContains(t, server.Text(), "google=abc")
	assert.Len(t, server.Lookup(servedZone, "TXT"), 1)
}

func TestAnUnsignedRefusalOfTheKeyKeepsTheClaimInState(t *testing.T) {
	b, sim := newBed(t, awssim.Options{}), nameserver.NewSim(servedZone, nameserver.SimOptions{})
	before, w := sim.Text(), b.at(sim.Listen(t), "team", servedRecord)
	w.apply()
	sim.Intercept(func(nameserver.Call) nameserver.Fault { return nameserver.WrongKeyUnsigned })
	w.fails("destroy", "does not accept the TSIG key", "key_secret")
	w.fails("destroy -refresh=false", "does not accept the TSIG key")
	sim.Intercept(nil)
	w.destroy()
	assert.Equal(t, before, sim.Text())
}

func TestErrorsAtANameServerGiveNoAdviceAboutAWS(t *testing.T) {
	b, sim := newBed(t, awssim.Options{}), nameserver.NewSim(servedZone, nameserver.SimOptions{})
	server := sim.Listen(t)
	failure := func(hcl string) string {
		output, err := b.at(server, "team", hcl).Run("apply", "-auto-approve")
		require.Error(t, err)
		return unwrap(output)
	}
	noZone := failure(value("a", "_proof.example.net", "CNAME", "example.com"))
	wrongZone := failure(value("a", "_proof.example.net", "CNAME", "example.com", `zone_id = "example.net"`))
	sim.Intercept(func(call nameserver.Call) nameserver.Fault {
		if call.Kind == nameserver.Update {
			return nameserver.Refused
		}
		return ""
	})
	for _, output := range []string{noZone, wrongZone, failure(servedRecord)} {
		assert.NotRegexp(t, `dns_role|IAM|Route 53|route53|hosted zone`, output)
	}
}

func TestAZoneThatMovesBetweenNameServersIsReleasedAtBoth(t *testing.T) {
	b := newBed(t, awssim.Options{})
	old, next := nameserver.For(t, nameserver.BIND, servedZone), nameserver.For(t, nameserver.BIND, servedZone)
	serverBlock := func(server *nameserver.Server, domain string) string {
		return fmt.Sprintf("rfc2136 {\nport = %d\ndomains = [%q]\n}", server.Port(), domain)
	}
	before := old.Text()
	w := b.workspace("team", providerBlock(serverBlock(old, servedZone)), servedRecord)
	maps.Copy(w.Env, old.Environment())
	w.apply()

	w.with(providerBlock(serverBlock(old, "other.example"), serverBlock(next, servedZone)), servedRecord).apply()
	assert.Len(t, next.Lookup("_proof."+servedZone, "CNAME"), 1)
	assert.Contains(t, w.destroy(), "DNS may still look there")
	assert.Len(t, old.Lookup("_proof."+servedZone, "CNAME"), 1)
	assert.NotContains(t, old.Text(), "_claims")
	assert.Equal(t, before, next.Text())
}
