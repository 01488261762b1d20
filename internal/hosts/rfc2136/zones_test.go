package rfc2136_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"terraform-provider-shared/internal/certs"
	"terraform-provider-shared/internal/claims"
	"terraform-provider-shared/internal/dns"
	"terraform-provider-shared/internal/publicdns"
	"terraform-provider-shared/internal/test/nameserver"
	"terraform-provider-shared/internal/writer"
	"terraform-provider-shared/internal/zones"
)

func TestOddCAAValuesAreReadAsTheyAreStored(t *testing.T) {
	t.Parallel()
	server := nameserver.For(t, nameserver.BIND, apex, `@ CAA 0 issuewild ""`, `@ CAA 0 issue "a\\b"`)
	sets, err := open(t, server.Config()).Zone(zoneID).Read(t.Context(), []dns.Name{apex}, dns.Fresh)
	require.NoError(t, err)
	assert.ElementsMatch(t, []string{`0 issuewild ""`, `0 issue "a\\b"`}, sets.Find(apex, dns.CAA).Values)
}

func TestAClaimOnAnotherServerThatRefusesIsNotForgotten(t *testing.T) {
	for name, c := range map[string]struct {
		refused      map[nameserver.Kind]bool
		holds, alone bool
	}{
		"writes":                  {refused: map[nameserver.Kind]bool{nameserver.Update: true}, holds: true},
		"checks too":              {holds: true},
		"and no other has a zone": {holds: true, alone: true},
		"with only others' claim": {},
	} {
		simulated(t, nameserver.SimOptions{}, func(t *testing.T, old *nameserver.Sim) {
			next := nameserver.NewSim(apex, nameserver.SimOptions{})
			require.NoError(t, newTeam(t, old.Config(), 2).apply(cname("_a")))
			if c.holds {
				require.NoError(t, newTeam(t, old.Config(), 1).apply(cname("_a")))
			}
			team := newTeam(t, next.Config(), 1)
			require.NoError(t, team.apply(cname("_a")))
			old.Intercept(func(call nameserver.Call) nameserver.Fault {
				if c.refused[call.Kind] || c.refused == nil && call.Kind != nameserver.Query {
					return nameserver.Refused
				}
				return ""
			})
			if c.alone {
				next.Intercept(always(nameserver.NoZone))
			}
			directory := zones.New(publicdns.New(publicdns.Off).NameServers,
				zones.Route{Domains: []dns.Name{"example.net"}, Host: open(t, old.Config())},
				zones.Route{Host: open(t, next.Config())})
			engine := claims.New(directory, certs.NewCatalog(nil, certs.Policy{Off: true}), nil, writer.Options{})
			result, err := engine.Destroy(t.Context(), team.holder)
			if c.holds {
				require.ErrorIs(t, err, dns.ErrDenied, name)
				assert.Len(t, result.Held, 1, name)
			} else {
				require.NoError(t, err, name)
			}
		})
	}
}

func TestAChildZoneOnTheSameServer(t *testing.T) {
	onEachProgram(t, func(t *testing.T, program nameserver.Program) {
		server := nameserver.Setup{
			Program: program, Zone: apex,
			Records: []string{"sub NS ns.sub", "ns.sub A 127.0.0.1", "far NS ns.example.net.", `_old.sub TXT "parent"`},
			Child:   []string{`@ TXT "v=spf1 -all"`, "* CNAME example.net."},
		}.For(t)
		directory := zones.New(publicdns.New(publicdns.Off).NameServers,
			zones.Route{Domains: []dns.Name{apex}, Host: open(t, server.Config())},
			zones.Route{Host: open(t, server.Config())})
		found, err := directory.Search(t.Context(), cname("_a.sub").Name)
		require.NoError(t, err)
		assert.EqualValues(t, "rfc2136:sub."+apex, found.ID)

		old := cname("_old.sub").Name
		sets, err := open(t, server.Config()).Zone(zoneID).Read(t.Context(), []dns.Name{old}, dns.Cached)
		require.NoError(t, err)
		assert.Equal(t, []string{"parent"}, sets.Find(old, dns.TXT).Canonical())

		all, failures := directory.All(t.Context())
		assert.Len(t, failures, 1, "the route with no domains cannot be listed")
		require.Len(t, all, 2)
		assert.Equal(t, found.ID, all[1].ID)
	})
}

func TestRowsThatPowerDNSStoresOddly(t *testing.T) {
	t.Parallel()
	server := nameserver.For(t, nameserver.PowerDNS, apex)
	require.NoError(t, server.Store("_dot."+apex, "CNAME", "Example.net."))
	before, team := server.Text(), newTeam(t, server.Config(), 1)
	require.NoError(t, team.apply(cname("_dot")))
	require.NoError(t, team.destroy())
	assert.Equal(t, before, server.Text())

	name := dns.Name("a." + apex)
	require.NoError(t, team.apply(txt("a", "ours")))
	require.NoError(t, server.StoreTXT(string(name), "v=spf1 -all"))
	zone := open(t, server.Config()).Zone(zoneID)
	sets, err := zone.Read(t.Context(), []dns.Name{name}, dns.Fresh)
	require.NoError(t, err)
	edit := dns.Edit{Old: sets.Find(name, dns.TXT), New: sets.Find(name, dns.TXT)}
	edit.New.Values = []string{`"v=spf1 -all"`}
	_, err = zone.Commit(t.Context(), []dns.Swap{{Records: []dns.Edit{edit}}})
	require.ErrorIs(t, err, dns.ErrRefused)
	require.ErrorContains(t, err, "put quotes around each of its values")
	require.NoError(t, newTeam(t, server.Config(), 2).apply(cname("_later")), "the server still works")

	require.NoError(t, server.Store(apex, "DNAME", "example.net"))
	require.ErrorContains(t, team.apply(cname("_hidden")), "has a DNAME at example.org")
}

func TestASidecarBelowADNAMEIsNotBlamedOnThePolicy(t *testing.T) {
	if !*knot {
		t.Skip("pass -knot to run this")
	}
	server := nameserver.For(t, nameserver.Knot, apex, "old DNAME example.net.")
	before := server.Text()
	err := newTeam(t, server.Config(), 1).apply(txt("old", "x"))
	require.ErrorContains(t, err, "below the DNAME at old.example.org")
	require.NotErrorIs(t, err, dns.ErrDenied)
	assert.Equal(t, before, server.Text())
}

func TestAnEditReachesEachServerThatHasTheOldValue(t *testing.T) {
	for prefix, kind := range map[string]dns.Type{"v=spf1 include:": dns.TXT, "token=": dns.TXT, "target.": dns.CNAME} {
		simulated(t, nameserver.SimOptions{}, func(t *testing.T, old *nameserver.Sim) {
			next, unused := nameserver.NewSim(apex, nameserver.SimOptions{}), nameserver.NewSim(apex, nameserver.SimOptions{})
			value := func(rest string) dns.Record { return dns.Record{Name: "_a." + apex, Type: kind, Value: prefix + rest} }
			team := newTeam(t, next.Config(), 1)
			require.NoError(t, newTeam(t, old.Config(), 1).apply(value("before")))
			require.NoError(t, team.apply(value("before")))

			directory := zones.New(publicdns.New(publicdns.Off).NameServers,
				zones.Route{Domains: []dns.Name{apex}, Host: open(t, next.Config())},
				zones.Route{Domains: []dns.Name{"example.net"}, Host: open(t, unused.Config())},
				zones.Route{Host: open(t, old.Config())})
			engine := claims.New(directory, certs.NewCatalog(nil, certs.Policy{Off: true}), nil, writer.Options{})
			request := claims.Request{Holder: team.holder, Wanted: inZone([]dns.Record{value("after")}), TTL: 300}
			result, err := engine.Reconcile(t.Context(), request)
			require.NoError(t, err)
			assert.Equal(t, claims.PlacesOf(request.Wanted), result.Held)
			for _, server := range []*nameserver.Sim{old, next} {
				assert.Contains(t, server.Text(), prefix+"after")
				assert.NotContains(t, server.Text(), prefix+"before")
			}
			assert.NotContains(t, unused.Text(), prefix)
		})
	}
}
