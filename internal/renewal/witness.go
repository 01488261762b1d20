package renewal

import (
	"context"
	"errors"
	"slices"

	"terraform-provider-shared/internal/dns"
	"terraform-provider-shared/internal/ledger"
	"terraform-provider-shared/internal/publicdns"
	"terraform-provider-shared/internal/zones"
)

// Witness reads DNS as ACM will: from the zones in reach, and from the resolver
// wherever they show nothing. It has no state, and is safe for concurrent use.
type Witness struct {
	// Zones is nil to ask only the resolver, and Resolver is nil if it is off.
	Zones    *zones.Directory
	Resolver *publicdns.Resolver
	// Known are zones that the caller has open. They stay in reach of credentials that may not list zones.
	Known []zones.Listed
	// StandIn, if set, is taken to serve whatever it does not delegate, since it may be about to.
	StandIn   zones.Listed
	Freshness dns.Freshness
	// Assumed are sets that are about to be written. They stand in for what is there now.
	Assumed dns.Sets

	// nearby are names which, if they hold anything, keep a wildcard from answering for the names above them.
	nearby []dns.Name
}

// Hop is what one name holds.
type Hop struct {
	Name dns.Name
	// Zone is zero if the answer is not a zone's.
	Zone zones.Listed
	Sets []dns.Set
}

// find may give a set of another name, since the resolver follows CNAMEs to a CAA set.
func (h Hop) find(kind dns.Type) dns.Set { return dns.Sets{h.Name: h.Sets}.Find(h.Name, kind) }

// Target is empty unless the name holds a CNAME that is served as one. None is at an apex.
func (h Hop) Target() dns.Name {
	if set := h.find(dns.CNAME); set.UnshareableReason == "" && set.Exists() && h.Name != h.Zone.Info.Name {
		return set.Targets()[0]
	}
	return ""
}

// ErrUnshown says that the zones in reach do not show what DNS serves at a name, and that the resolver is off.
var ErrUnshown = errors.New("the zones in reach do not show it")

// Walk says where DNS looks for a name.
func (w Witness) Walk(ctx context.Context, name dns.Name) zones.Walk {
	if w.Zones == nil || !zones.Registrable(name) {
		return zones.Walk{Away: zones.NotFound(name, "")}
	}
	if w.StandIn.Zone == nil {
		return w.Zones.Walk(ctx, zones.Query{Name: name, Known: w.Known})
	}
	walk := w.Zones.Walk(ctx, zones.Query{Name: name, Known: []zones.Listed{w.StandIn}})
	if name.Within(w.StandIn.Info.Name) && !walk.Delegates(w.StandIn.ID) {
		walk.Serving, walk.Away = []zones.Listed{w.StandIn}, nil
	}
	return walk
}

// read gives what DNS serves at a name. From the resolver, that is only the set of one type.
func (w Witness) read(ctx context.Context, name dns.Name, kind dns.Type) (Hop, error) {
	if assumed := w.Assumed.Find(name, kind); assumed.Exists() {
		return Hop{Name: name, Sets: []dns.Set{assumed}}, nil
	}
	hop, err := w.readZones(ctx, name, kind)
	if errors.Is(err, ErrUnshown) {
		return w.ask(ctx, name, kind, err)
	}
	return hop, err
}

// ask gives the resolver's word, or with none the reason why it was needed.
func (w Witness) ask(ctx context.Context, name dns.Name, kind dns.Type, unshown error) (Hop, error) {
	if w.Resolver.Off() {
		return Hop{}, unshown
	}
	set, err := w.Resolver.Set(ctx, name, kind)
	if !set.Exists() {
		return Hop{Name: name}, err
	}
	return Hop{Name: name, Sets: []dns.Set{set}}, nil
}

// readZones reads every zone that may serve a name. If they agree, it does not matter which of them does.
func (w Witness) readZones(ctx context.Context, name dns.Name, kind dns.Type) (first Hop, err error) {
	walk := w.Walk(ctx, name)
	if walk.Err != nil {
		return Hop{}, walk.Err
	} else if len(walk.Serving) == 0 {
		return Hop{}, dns.Mark(walk.Away, ErrUnshown)
	}
	served := func(hop Hop) []string {
		return append(slices.Sorted(slices.Values(hop.find(dns.CAA).Canonical())), string(hop.Target()))
	}
	for i, zone := range walk.Serving {
		hop, err := w.readZone(ctx, zone, name, kind)
		if err != nil {
			return Hop{}, err
		} else if i == 0 {
			first = hop
		}
		if walk.Away != nil || !slices.Equal(served(first), served(hop)) {
			return Hop{}, walk.Ambiguity()
		}
	}
	return first, nil
}

// readZone gives [ErrUnshown] where the host serves something else than it stores.
func (w Witness) readZone(ctx context.Context, zone zones.Listed, name dns.Name, kind dns.Type) (Hop, error) {
	read, err := zone.Read(ctx, []dns.Name{name}, w.Freshness)
	sets := read[name]
	if err == nil && len(sets) == 0 {
		sets, err = zone.WildcardOver(ctx, name, append(slices.Clone(w.nearby), ledger.CNAMEAt(name).Sidecar()))
	}
	if err == nil && zone.Rules().MayFlatten {
		zone.Info, err = zone.Apex(ctx)
	}
	if err != nil {
		return Hop{}, err
	}
	for _, set := range sets {
		if (set.Type == dns.CNAME || set.Type == kind) && (set.Name != name || set.UnshareableReason == dns.Routed) {
			return Hop{}, dns.Errorf(ErrUnshown, "zone %s answers for %s from %s, which holds %s",
				zone.Info, name, set.Name, set)
		}
	}
	return Hop{Name: name, Zone: zone, Sets: read[name]}, nil
}
