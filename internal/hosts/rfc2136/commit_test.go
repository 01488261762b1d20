package rfc2136_test

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"terraform-provider-shared/internal/dns"
	"terraform-provider-shared/internal/ledger"
	"terraform-provider-shared/internal/test/nameserver"
	"terraform-provider-shared/internal/zones"
)

func firstSidecar() []dns.Swap {
	absent := dns.Set{Name: "_claims.a." + apex, Type: dns.TXT}
	written := dns.Set{Name: absent.Name, Type: dns.TXT, TTL: 60, Values: []string{`"v=shared1 rev=1"`}}
	return []dns.Swap{{Sidecars: []dns.Edit{{Old: absent, New: written}}}}
}

func TestAClaimThatTheServerDropsIsTakenBack(t *testing.T) {
	for _, lag := range []time.Duration{0, 2 * time.Second} {
		simulated(t, nameserver.SimOptions{MaxTXT: 2, Lag: lag}, func(t *testing.T, sim *nameserver.Sim) {
			require.NoError(t, newTeam(t, sim.Config(), 1).apply(cname("shared")))
			sidecar := sim.Lookup("_claims.shared."+apex, "TXT")

			second := newTeam(t, sim.Config(), 2)
			require.ErrorContains(t, second.apply(cname("shared"), cname("own")), "did not keep")
			assert.ElementsMatch(t, sidecar, sim.Lookup("_claims.shared."+apex, "TXT"))
			assert.Len(t, sim.Lookup("own."+apex, "CNAME"), 1, "one bad record does not fail its neighbor")
		})
	}
}

func TestAValueThatTheServerDropsLeavesNoSidecar(t *testing.T) {
	simulated(t, nameserver.SimOptions{MaxTXT: 2}, func(t *testing.T, sim *nameserver.Sim) {
		sim.Add(`app TXT "one"`, `app TXT "two"`)
		before := sim.Text()
		require.ErrorContains(t, newTeam(t, sim.Config(), 1).apply(txt("app", "three")), "did not keep")
		assert.Equal(t, before, sim.Text())
	})
}

func TestARecordWhoseSidecarIsCutShortIsTakenBack(t *testing.T) {
	simulated(t, nameserver.SimOptions{MaxTXT: 1}, func(t *testing.T, sim *nameserver.Sim) {
		before := sim.Text()
		require.ErrorContains(t, newTeam(t, sim.Config(), 1).apply(cname("a")), "did not keep")
		assert.Equal(t, before, sim.Text())
	})
}

func TestAnUpdateThatIsAcknowledgedAndIgnoredIsNoSuccess(t *testing.T) {
	simulated(t, nameserver.SimOptions{}, func(t *testing.T, sim *nameserver.Sim) {
		before, team := sim.Text(), newTeam(t, sim.Config(), 1)
		sim.Intercept(first(nameserver.Update, nameserver.Empty))
		require.NoError(t, team.apply(cname("a")))
		assert.Contains(t, sim.Text(), "claim=")
		sim.Intercept(first(nameserver.Update, nameserver.Empty))
		require.NoError(t, team.destroy())
		assert.Equal(t, before, sim.Text())
	})
}

func TestAnUpdateIsSentOnlyOnce(t *testing.T) {
	for _, fault := range []nameserver.Fault{nameserver.Silence, nameserver.LostReply, nameserver.ServerFailure} {
		simulated(t, nameserver.SimOptions{}, func(t *testing.T, sim *nameserver.Sim) {
			sim.Intercept(first(nameserver.Update, fault))
			start := time.Now()
			_, err := open(t, sim.Config()).Zone(zoneID).Commit(t.Context(), firstSidecar())
			require.Error(t, err, fault)
			assert.Less(t, time.Since(start), 31*time.Second, fault)
			assert.Len(t, sim.Calls(nameserver.Update), 1, fault)
		})
	}
}

func TestNothingIsSentOnceTheContextHasEnded(t *testing.T) {
	simulated(t, nameserver.SimOptions{}, func(t *testing.T, sim *nameserver.Sim) {
		ctx, cancel := context.WithTimeout(t.Context(), roundTrip/2) // It ends during the handshake.
		defer cancel()
		_, err := open(t, sim.Config()).Zone(zoneID).Commit(ctx, firstSidecar())
		require.ErrorIs(t, err, context.DeadlineExceeded)
		time.Sleep(time.Minute)
		assert.Empty(t, sim.Calls())
	})
}

func TestAWriteAndItsProofShareARoundTrip(t *testing.T) {
	simulated(t, nameserver.SimOptions{}, func(t *testing.T, sim *nameserver.Sim) {
		zone := open(t, sim.Config()).Zone(zoneID)
		_, err := zone.Apex(t.Context())
		require.NoError(t, err)
		assert.Equal(t, 1, roundTrips(t, func() error {
			_, err := zone.Commit(t.Context(), firstSidecar())
			return err
		}))
	})
}

func TestAWriteThatAnotherOvertakesIsNotTakenBack(t *testing.T) {
	simulated(t, nameserver.SimOptions{}, func(t *testing.T, sim *nameserver.Sim) {
		sim.Intercept(first(nameserver.Check, nameserver.Silence))
		swaps := firstSidecar()
		name := string(swaps[0].Sidecars[0].New.Name)
		time.AfterFunc(time.Second, func() {
			sim.Remove(name, "TXT")
			sim.Add(name + `. TXT "v=shared1 rev=2"`)
		})
		_, err := open(t, sim.Config()).Zone(zoneID).Commit(t.Context(), swaps)
		require.ErrorIs(t, err, dns.ErrBusy)
		assert.Equal(t, []string{`"v=shared1 rev=2"`}, sim.Lookup(name, "TXT"))
	})
}

func TestAChangeOfOnlyASidecarComparesNoOtherValues(t *testing.T) {
	simulated(t, nameserver.SimOptions{}, func(t *testing.T, sim *nameserver.Sim) {
		sim.Add(`a TXT "ours"`, `a TXT "came later"`)
		asRead := dns.Set{Name: "a." + apex, Type: dns.TXT, TTL: 77, Values: []string{`"ours"`}}
		swaps := firstSidecar()
		swaps[0].Records = []dns.Edit{{Old: asRead, New: asRead}}
		_, err := open(t, sim.Config()).Zone(zoneID).Commit(t.Context(), swaps)
		require.NoError(t, err)
	})
}

func TestValuesThatPowerDNSCannotCompareBlockNothing(t *testing.T) {
	t.Parallel()
	server := nameserver.For(t, nameserver.PowerDNS, apex)
	for label, foreign := range map[string]string{"long": `"` + strings.Repeat("a", 290) + `"`, "unquoted": "bare"} {
		name := label + "." + apex
		one, other := newTeam(t, server.Config(), 1), newTeam(t, server.Config(), 2)
		require.NoError(t, one.apply(txt(label, "first")))
		require.NoError(t, server.StoreTXT(name, foreign))
		require.NoError(t, other.apply(txt(label, "first"), txt(label, "second")))
		assert.Len(t, server.Lookup(name, "TXT"), 3)

		require.NoError(t, one.refresh(txt(label, "first")))
		require.NoError(t, one.destroy())
		require.NoError(t, other.destroy())
		assert.Len(t, server.Lookup(name, "TXT"), 1)
		assert.NotContains(t, server.Text(), "_claims")
	}
}

func TestASetThatCannotBeComparedIsStillGuarded(t *testing.T) {
	t.Parallel()
	server, name := nameserver.For(t, nameserver.PowerDNS, apex), dns.Name("a."+apex)
	require.NoError(t, server.StoreTXT(string(name), "bare"))
	zone := open(t, server.Config()).Zone(zoneID)
	sets, err := zone.Read(t.Context(), []dns.Name{name}, dns.Fresh)
	require.NoError(t, err)
	edit := dns.Edit{Old: sets.Find(name, dns.TXT), New: sets.Find(name, dns.TXT)}
	edit.New.Values = []string{`"bare"`, `"v=spf1 -all"`}

	require.NoError(t, newTeam(t, server.Config(), 1).apply(txt("a", "v=spf1 ~all")))
	_, err = zone.Commit(t.Context(), []dns.Swap{{Records: []dns.Edit{edit}}})
	require.ErrorIs(t, err, dns.ErrRefused)
}

func TestTheLimitsOfBIND(t *testing.T) {
	t.Parallel()
	server := nameserver.For(t, nameserver.BIND, apex,
		"host A 192.0.2.1", "* CNAME wild.example.net.", "dev NS ns.elsewhere.example.")
	before, team := server.Text(), newTeam(t, server.Config(), 1)
	require.ErrorAs(t, team.apply(cname("host")), new(*ledger.ConflictError))
	require.ErrorIs(t, team.apply(cname("_r.dev")), zones.ErrDelegated)

	records := []dns.Record{cname("_r.www")}
	for i := range 101 {
		records = append(records, txt("app", fmt.Sprint(i)))
	}
	require.ErrorIs(t, team.apply(records...), ledger.ErrSetFull)
	assert.Len(t, server.Lookup("app."+apex, "TXT"), 100)
	assert.Equal(t, []string{"example.net."}, server.Lookup("_r.www."+apex, "CNAME"))
	require.NoError(t, team.destroy())
	assert.Equal(t, before, server.Text())
}

func TestABurstOnAZoneThatBINDSignsInline(t *testing.T) {
	t.Parallel()
	server := nameserver.Setup{Program: nameserver.BIND, Zone: apex, InlineSigning: true}.For(t)
	records, team := manyRecords(100), newTeam(t, server.Config(), 1)
	require.NoError(t, team.apply(records...))
	require.NoError(t, team.refresh(records...))
	require.Len(t, team.holder.Held, len(records))
	require.NoError(t, team.destroy())
	all, err := open(t, server.Config()).Zone(zoneID).ReadAll(t.Context())
	require.NoError(t, err)
	assert.Len(t, all, 2)
}
