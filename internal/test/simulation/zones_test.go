package simulation

import (
	"context"
	"maps"
	"math/rand/v2"
	"slices"
	"time"

	wiredns "github.com/miekg/dns"

	"terraform-provider-shared/internal/dns"
	"terraform-provider-shared/internal/publicdns"
	"terraform-provider-shared/internal/test/memhost"
	"terraform-provider-shared/internal/test/truedns"
)

// longAgo is before any schedule.
var longAgo = time.Unix(1, 0)

// entry is one zone's copy of a record.
type entry struct {
	zone *zone
	dns.Record
}

func (e entry) String() string { return e.Record.String() + " in " + string(e.zone.id) }

// zone has a store of its own, so that two can have one name. The world's lock guards it.
type zone struct {
	*memhost.Store
	id   dns.ZoneID
	name dns.Name
}

func (w *world) addZone(id dns.ZoneID, name dns.Name) *zone {
	z := &zone{Store: memhost.NewStore(name), id: id, name: name}
	w.zones = append(w.zones, z)
	return z
}

func (z *zone) nameServer() dns.Name { return dns.Name("ns." + z.id + ".example.net") }

func (z *zone) info() dns.ZoneInfo {
	return dns.ZoneInfo{ID: z.id, Name: z.name, AssignedServers: []dns.Name{z.nameServer()}}
}

// AnswersAt implements [truedns.Zone].
func (z *zone) AnswersAt(server string) bool { return dns.CanonicalName(server) == z.nameServer() }

// Values implements [truedns.Zone].
func (z *zone) Values(name, kind string) ([]string, time.Time) {
	return z.Sets.Find(dns.CanonicalName(name), dns.Type(kind)).Values, longAgo
}

// Has implements [truedns.Zone]. No schedule has a wildcard, so it need not know which names exist.
func (*zone) Has(string) bool { return true }

// registry holds the name servers of each domain.
type registry map[string][]string

func (r registry) register(z *zone) { r[string(z.name)+"."] = []string{string(z.nameServer()) + "."} }

func trueDNS(domains registry, zones ...*zone) *truedns.DNS {
	return &truedns.DNS{Registry: domains, Public: func(apex string) (named []truedns.Zone) {
		for _, z := range zones {
			if z.name == dns.CanonicalName(apex) {
				named = append(named, z)
			}
		}
		return named
	}}
}

// resolver is nil if the schedule has none.
func (w *world) resolver() *publicdns.Resolver {
	if !w.resolves {
		return nil
	}
	return publicdns.Through(func(_ context.Context, query *wiredns.Msg) (reply *wiredns.Msg, _ error) {
		w.locked(func() { reply = truedns.View(trueDNS(w.registry, w.zones...).Lookup).Reply(query) })
		return reply, nil
	})
}

// edit changes a set as another tool would.
func (z *zone) edit(name dns.Name, kind dns.Type, change func([]string) []string) {
	set := z.Sets.Find(name, kind)
	if !set.Exists() {
		set.TTL = 7
	}
	set.Values = change(slices.Clone(set.Values))
	z.Sets = maps.Clone(z.Sets)
	z.Sets.Put(set)
}

func (z *zone) delegateTo(child *zone) {
	z.edit(child.name, dns.NS, func([]string) []string { return []string{string(child.nameServer()) + "."} })
}

// move takes the records at and under movingName to another zone. Each
// configuration follows in its own time, before the delegation or after it.
type move struct {
	from, to *zone
	// parent is nil if the delegation is at a registrar, where only a resolver sees it.
	parent *zone
	// switched is when DNS began to serve the new zone, if it has.
	switched time.Time
}

func (w *world) planMove(dice *rand.Rand) {
	org := w.org
	switch dice.IntN(3) {
	case 0:
		w.move = &move{from: w.addZone("old", movingName), to: w.addZone("new", movingName), parent: org}
		org.delegateTo(w.move.from)
	case 1:
		w.move = &move{from: org, to: w.addZone("new", movingName), parent: org}
	default:
		w.move = &move{from: org, to: w.addZone("new", org.name)}
	}
}

func (w *world) switchDelegation() {
	w.log("the delegation moves")
	w.seen[delegationMoved]++
	w.move.switched = time.Now()
	if w.move.parent != nil {
		w.move.parent.delegateTo(w.move.to)
	} else {
		w.registry.register(w.move.to)
	}
}

// entryOf gives the copy that a configuration asks for.
func (w *world) entryOf(record dns.Record, moved bool) entry {
	switch {
	case !record.Name.Within(movingName):
		return entry{zone: w.com, Record: record}
	case w.move == nil:
		return entry{zone: w.org, Record: record}
	case moved:
		return entry{zone: w.move.to, Record: record}
	}
	return entry{zone: w.move.from, Record: record}
}

// served reports whether true DNS answers from this copy, and since when.
func (w *world) served(e entry) (since time.Time, served bool) {
	if since = longAgo; w.move != nil && e.zone == w.move.to {
		since = w.move.switched
	}
	return since, trueDNS(w.registry, w.zones...).Serving(string(e.Name)+".") == truedns.Zone(e.zone)
}

// host is the zones as one process reaches them.
type host struct{ *process }

func (host) Qualify(id dns.ZoneID) (dns.ZoneID, bool) { return id, true }

func (h host) Zones(_ context.Context, above dns.Name, _ dns.Freshness) ([]dns.ZoneInfo, error) {
	var all []dns.ZoneInfo
	for _, z := range h.zones {
		all = append(all, z.info())
	}
	return dns.AtOrAbove(all, above), nil
}

func (h host) Zone(id dns.ZoneID) dns.Zone {
	z := h.zones[slices.IndexFunc(h.zones, func(z *zone) bool { return z.id == id })]
	inMemory := memhost.Host{Store: z.Store, Wire: wire{process: h.process, zone: z}}
	return openZone{Zone: inMemory.Zone(dns.ZoneID(z.name)), info: z.info()}
}

type openZone struct {
	dns.Zone
	info dns.ZoneInfo
}

func (z openZone) Apex(context.Context) (dns.ZoneInfo, error) { return z.info, nil }

func (z openZone) Describe(context.Context, dns.Freshness) (dns.ZoneInfo, error) { return z.info, nil }
