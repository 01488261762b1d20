package zones

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"terraform-provider-shared/internal/dns"
)

const asked dns.Name = "api.dev.example.com"

func servers(typed string) (names []dns.Name) {
	for name := range strings.FieldsSeq(typed) {
		names = append(names, dns.Name(name))
	}
	return names
}

// zoneAt has one name server, which is named as its id is.
func zoneAt(apex dns.Name, id dns.ZoneID) candidate {
	own := servers(string(id))
	info := dns.ZoneInfo{ID: id, Name: apex, AssignedServers: own, OwnServers: own}
	return candidate{Listed: Listed{Zone: &Zone{ID: id}, Info: info}}
}

func top(id dns.ZoneID) candidate { return zoneAt("example.com", id) }
func dev(id dns.ZoneID) candidate { return zoneAt("dev.example.com", id) }

func (c candidate) delegating(name dns.Name, to string) candidate {
	c.cuts = append(c.cuts, dns.Set{Name: name, Type: dns.NS, Values: strings.Fields(to)})
	return c
}

func (c candidate) toDev(to string) candidate { return c.delegating("dev.example.com", to) }

func (c candidate) listing(own string) candidate {
	c.Info.OwnServers = servers(own)
	return c
}

func (c candidate) private() candidate {
	c.Info.Private = true
	return c
}

func (c candidate) pending() candidate {
	c.Info.NotServing = "is pending"
	return c
}

func (c candidate) denied() candidate {
	c.unread, c.Info.AssignedServers, c.Info.OwnServers = true, nil, nil
	return c
}

func zonesOf(zones ...candidate) []candidate { return zones }

// TestTheWalk gives for each world the zones that may serve, and whether that proves a move from "old" to "new".
func TestTheWalk(t *testing.T) {
	for title, test := range map[string]struct {
		zones []candidate
		// top and dev are what the resolver says.
		top, dev string
		silent   bool
		serving  string
		proved   bool
	}{
		"twins that nothing tells apart": {zones: zonesOf(top("old"), top("new")), serving: "old new"},
		"the resolver names the new":     {zones: zonesOf(top("old"), top("new")), top: "new", serving: "new", proved: true},
		"the resolver names the old":     {zones: zonesOf(top("old"), top("new")), top: "old", serving: "old"},
		"the resolver names both":        {zones: zonesOf(top("old"), top("new")), top: "new old", serving: "old new"},
		"the resolver names neither":     {zones: zonesOf(top("old"), top("new")), top: "other", serving: "old new"},
		"the new lists the old's servers": {
			zones: zonesOf(top("old"), top("new").listing("new old")), top: "old", serving: "old",
		},
		"the old lists the new's servers": {
			zones: zonesOf(top("old").listing("new"), top("new")), top: "new", serving: "new", proved: true,
		},
		"white-label servers": {
			zones: zonesOf(top("old"), top("new").listing("ns1")), top: "ns1", serving: "new", proved: true,
		},

		"the parent names the new": {
			zones: zonesOf(top("p").toDev("new"), dev("old"), dev("new")), serving: "new", proved: true,
		},
		"the parent names neither": {zones: zonesOf(top("p").toDev("other"), dev("old"), dev("new"))},
		"the resolver is silent": {
			zones: zonesOf(top("p").toDev("new"), dev("old"), dev("new")), silent: true, serving: "new",
		},
		"the resolver remembers the old": {
			zones: zonesOf(top("p").toDev("new"), dev("old"), dev("new")), top: "p", dev: "old", serving: "new",
		},
		"the parent is a copy": {
			zones: zonesOf(top("p").toDev("new"), dev("old"), dev("new")), top: "other", dev: "old", serving: "old",
		},
		"the parent is denied": {zones: zonesOf(top("p").denied(), dev("old"), dev("new")), serving: "old new"},
		"a twin is denied, and may be named": {
			zones: zonesOf(top("p").toDev("old"), dev("old").denied(), dev("new").listing("old")), serving: "old new",
		},
		"a twin is denied, and is not named": {
			zones: zonesOf(top("p").toDev("new"), dev("old").denied(), dev("new")), serving: "new", proved: true,
		},
		"a zone out of sight is between": {
			zones: zonesOf(top("p").toDev("other"), zoneAt(asked, "new")), serving: "new",
		},
		"the parent delegates twice": {zones: zonesOf(top("p").toDev("new").delegating(asked, "x"), dev("new"))},

		"a child is delegated":     {zones: zonesOf(top("old").toDev("new"), dev("new")), serving: "new", proved: true},
		"a child is not delegated": {zones: zonesOf(top("old"), dev("new")), serving: "old"},
		"a child is taken back":    {zones: zonesOf(top("new"), dev("old")), serving: "new", proved: true},
		"a new parent does not serve yet": {
			zones: zonesOf(top("new"), dev("old")), top: "other", dev: "old", serving: "old",
		},
		"a new parent, and no answer": {zones: zonesOf(top("new"), dev("old")), silent: true, serving: "new"},

		"the old is private":        {zones: zonesOf(top("old").private(), top("new")), serving: "new", proved: true},
		"the new is private":        {zones: zonesOf(top("old"), top("new").private()), serving: "old"},
		"the new is pending":        {zones: zonesOf(top("old"), top("new").pending()), serving: "old"},
		"the old is out of reach":   {zones: zonesOf(top("new")), top: "new", serving: "new", proved: true},
		"it may be named too":       {zones: zonesOf(top("new")), top: "new old", serving: "new"},
		"the new only lists it":     {zones: zonesOf(top("new").listing("old")), top: "old", serving: "new"},
		"nothing shows where it is": {zones: zonesOf(top("new")), serving: "new"},
	} {
		public := map[dns.Name][]dns.Name{"example.com": servers(test.top), "dev.example.com": servers(test.dev)}
		w := judge(facts{name: asked, zones: test.zones, public: public})
		if test.silent {
			w.silence = errors.New("SERVFAIL")
		}
		var serving []string
		for _, zone := range w.Serving {
			serving = append(serving, fmt.Sprint(zone.ID))
			require.NoError(t, w.Why(zone.ID), title)
		}
		assert.Equal(t, test.serving, strings.Join(serving, " "), title)
		assert.Equal(t, test.proved, w.Proves("old", "new"), title)
	}
}
