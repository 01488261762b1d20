package zones_test

import (
	"context"
	"errors"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"terraform-provider-shared/internal/dns"
	"terraform-provider-shared/internal/zones"
)

var errOutage = errors.New("503")

// host has zones that hold only what the checks read. With err set, every request fails.
type host struct {
	zones []*zone
	err   error
}

type zone struct {
	dns.Zone
	info dns.ZoneInfo
	sets dns.Sets
	err  error
}

// add makes a zone whose one name server is named after its id.
func (h *host) add(id dns.ZoneID, name dns.Name) *zone {
	z := &zone{info: dns.ZoneInfo{ID: id, Name: name, AssignedServers: []dns.Name{server(id)}}, sets: dns.Sets{}}
	h.zones = append(h.zones, z)
	return z
}

func server(id dns.ZoneID) dns.Name { return dns.CanonicalName(string(id) + ".ns.test") }

func (z *zone) put(name dns.Name, kind dns.Type, value dns.Name) {
	z.sets.Put(dns.Set{Name: name, Type: kind, Values: []string{string(value)}})
}

func (*host) Qualify(id dns.ZoneID) (dns.ZoneID, bool) { return id, id != "other:host" }

func (h *host) Zones(_ context.Context, above dns.Name, _ dns.Freshness) ([]dns.ZoneInfo, error) {
	var all []dns.ZoneInfo
	for _, z := range h.zones {
		all = append(all, z.info)
	}
	return dns.AtOrAbove(all, above), h.err
}

func (h *host) Zone(id dns.ZoneID) dns.Zone {
	if i := slices.IndexFunc(h.zones, func(z *zone) bool { return z.info.ID == id }); i >= 0 && h.err == nil {
		return h.zones[i]
	} else if h.err == nil {
		return &zone{err: dns.ErrNoZone}
	}
	return &zone{err: h.err}
}

func (z *zone) Apex(context.Context) (dns.ZoneInfo, error)                    { return z.info, z.err }
func (z *zone) Describe(context.Context, dns.Freshness) (dns.ZoneInfo, error) { return z.info, z.err }
func (z *zone) ReadAll(context.Context) (dns.Sets, error) {
	return z.sets.Only("a.example.com"), z.err
}

func (z *zone) Read(_ context.Context, names []dns.Name, _ dns.Freshness) (dns.Sets, error) {
	return z.sets.Only(names...), z.err
}

func resolverOff(context.Context, dns.Name) ([]dns.Name, error) { return nil, nil }

func open(t *testing.T, d *zones.Directory, id dns.ZoneID) *zones.Zone {
	opened, err := d.Reach(t.Context(), id, "example.com")
	require.NoError(t, err)
	return opened
}

func TestAZoneIsGoneOnlyIfEveryRouteSaysSoOrIsDenied(t *testing.T) {
	for name, test := range map[string]struct{ own, other, want error }{
		"gone, gone":     {dns.ErrNoZone, dns.ErrNoZone, dns.ErrNoZone},
		"gone, denied":   {dns.ErrNoZone, dns.ErrDenied, dns.ErrNoZone},
		"gone, outage":   {dns.ErrNoZone, errOutage, errOutage},
		"gone, there":    {dns.ErrNoZone, nil, nil},
		"denied, gone":   {dns.ErrDenied, dns.ErrNoZone, dns.ErrDenied},
		"denied, outage": {dns.ErrDenied, errOutage, errOutage},
		"outage, there":  {errOutage, nil, errOutage},
	} {
		own, other := &host{err: test.own}, &host{err: test.other}
		other.add("Z1", "example.com")
		d := zones.New(resolverOff, zones.Route{Domains: []dns.Name{"example.com"}, Host: own}, zones.Route{Host: other})
		_, err := d.Reach(t.Context(), "Z1", "a.example.com")
		require.ErrorIs(t, err, test.want, name)
		assert.Equal(t, errors.Is(test.want, dns.ErrNoZone), d.Gone(t.Context(), "Z1", "a.example.com"), name)
	}
	_, err := zones.New(resolverOff, zones.Route{Host: &host{}}).Reach(t.Context(), "other:host", "example.com")
	require.ErrorIs(t, err, dns.ErrDenied, "a host that is not configured has said nothing")
}

func TestEachNameIsReachedByItsOwnRoute(t *testing.T) {
	var routes []zones.Route
	for _, domains := range [][]dns.Name{{"a.example.com"}, {"b.example.com"}, nil} {
		h := &host{}
		h.add("Z1", "example.com")
		h.add("server:example.com", "example.com")
		routes = append(routes, zones.Route{Domains: domains, Host: h})
	}
	d := zones.New(resolverOff, routes...)
	for _, name := range []dns.Name{"_x.a.example.com", "_x.b.example.com", "_x.example.com"} {
		reached, err := d.Reach(t.Context(), "Z1", name)
		require.NoError(t, err)
		assert.True(t, d.Serves(reached, name), name)
	}
	assert.Empty(t, d.OnOtherServers(open(t, d, "Z1")))
	assert.Len(t, d.OnOtherServers(open(t, d, "server:example.com")), 2)
}

func TestASearchFindsTheZoneThatDNSUses(t *testing.T) {
	h := &host{}
	parent := h.add("PARENT", "example.com")
	for _, id := range []dns.ZoneID{"DEV", "OLDDEV"} {
		h.add(id, "dev.example.com")
	}
	parent.put("dev.example.com", dns.NS, server("DEV"))
	h.add("NEW", "new.example.com")
	h.add("STALE", "stale.example.com")
	parent.put("stale.example.com", dns.NS, server("ELSEWHERE"))
	parent.put("shop.example.com", dns.NS, server("ELSEWHERE"))
	parent.put("alias.example.com", "DNAME", "example.net")
	h.add("DEEP", "a.shop.example.com")
	parent.put("a.shop.example.com", dns.NS, server("DEEP"))
	h.add("ORG1", "example.org")
	h.add("ORG2", "example.org")
	d := zones.New(resolverOff, zones.Route{Host: h})

	for name, want := range map[dns.Name]dns.ZoneID{"_a.api.dev.example.com": "DEV", "_a.mydev.example.com": "PARENT"} {
		found, err := d.Search(t.Context(), name)
		require.NoError(t, err)
		assert.Equal(t, want, found.ID)
	}
	for name, cause := range map[dns.Name]string{
		"_a.badexample.com": "no public hosted zone holds",

		"_a.new.example.com":    "Add an NS record for new.example.com to the parent, with the values new.ns.test",
		"_a.stale.example.com":  "The parent names elsewhere.ns.test",
		"_a.shop.example.com":   "delegates shop.example.com to elsewhere.ns.test",
		"_a.alias.example.com":  "has a DNAME at alias.example.com",
		"_a.a.shop.example.com": "delegates both",
		"_a.example.org":        "cannot be told apart: example.org (ORG1), example.org (ORG2)",
	} {
		_, err := d.Search(t.Context(), name)
		require.ErrorContains(t, err, cause)
	}
}

func TestAGivenZoneMustBeAtTheNamesHost(t *testing.T) {
	h := &host{}
	h.add("Z1", "example.co.uk")
	d := zones.New(resolverOff, zones.Route{Host: h})
	_, err := d.Open(t.Context(), "server:example.com", "_a.example.com")
	require.EqualError(t, err, "there is no zone server:example.com for _a.example.com under these credentials")
	assert.EqualValues(t, "server", dns.HostOf(err))
	_, err = d.Qualify("other:host", "example.com")
	require.ErrorIs(t, err, zones.ErrUnusable)

	choice := zones.Choice{Default: "ANY", ByDomain: map[dns.Name]dns.ZoneID{"example.com": "TOP", "v.example.com": "V"}}
	for name, want := range map[dns.Name]dns.ZoneID{"_a.dev.example.com": "TOP", "a.v.example.com": "V", "a.org": "ANY"} {
		assert.Equal(t, want, choice.For(name))
	}
}

func TestAFirstRecordHidesTheClosestWildcard(t *testing.T) {
	h := &host{}
	z := h.add("Z1", "example.com")
	z.put("*.example.com", "A", "192.0.2.1")
	z.put("www.example.com", "A", "192.0.2.1")
	opened := open(t, zones.New(resolverOff, zones.Route{Host: h}), "Z1")
	for name, want := range map[dns.Name]dns.Name{
		"_a.app.example.com": "app.example.com", "_a.www.example.com": "", "_a.example.com": "",
	} {
		shadow, err := zones.Listed{Zone: opened, Info: z.info}.Shadowed(t.Context(), name)
		require.NoError(t, err)
		assert.Equal(t, want, shadow)
	}
}

func TestASnapshotAnswersOnlyCachedReads(t *testing.T) {
	h := &host{}
	z := h.add("Z1", "example.com")
	opened := open(t, zones.New(resolverOff, zones.Route{Host: h}), "Z1")
	_, err := opened.Snapshot(t.Context(), z.info)
	require.NoError(t, err)
	z.put("a.example.com", dns.CNAME, "example.net")
	for freshness, want := range map[dns.Freshness]int{dns.Cached: 0, dns.Fresh: 1} {
		read, err := opened.Read(t.Context(), []dns.Name{"a.example.com"}, freshness)
		require.NoError(t, err)
		assert.Len(t, read, want)
	}
}

func TestACommandCoversEachZoneUnderItsOwnRoute(t *testing.T) {
	role, own := &host{}, &host{}
	role.add("ROLE", "example.com")
	role.add("UNROUTED", "example.net")
	own.add("HIDDEN", "example.com")
	own.add("OWN", "example.org")
	d := zones.New(resolverOff, zones.Route{Domains: []dns.Name{"example.com"}, Host: role}, zones.Route{Host: own})
	ids := func(listed []zones.Listed, failures []error) (ids []dns.ZoneID) {
		require.Empty(t, failures)
		for _, z := range listed {
			ids = append(ids, z.ID)
		}
		return ids
	}
	assert.Equal(t, []dns.ZoneID{"ROLE", "HIDDEN", "OWN"}, ids(d.All(t.Context())))
	selected := func(typed string) ([]zones.Listed, []error) {
		selector, err := zones.ParseSelector(typed)
		require.NoError(t, err)
		return d.Select(t.Context(), selector)
	}
	assert.Equal(t, []dns.ZoneID{"ROLE", "HIDDEN"}, ids(selected("Example.com.")))
	assert.Equal(t, []dns.ZoneID{"HIDDEN"}, ids(selected("hidden")))
	_, failures := selected("www.example.org")
	require.ErrorContains(t, errors.Join(failures...), "but there is example.org (OWN)")

	own.err = errOutage
	_, failures = d.All(t.Context())
	require.ErrorIs(t, errors.Join(failures...), errOutage)
}
