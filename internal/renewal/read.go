package renewal

import (
	"context"
	"fmt"
	"slices"

	"github.com/samber/lo"

	"terraform-provider-shared/internal/dns"
	"terraform-provider-shared/internal/ledger"
	"terraform-provider-shared/internal/zones"
)

// Walk says where DNS looks for a name.
func (c Checker) Walk(ctx context.Context, name dns.Name) zones.Walk {
	if c.Zones == nil || !zones.Registrable(name) {
		return zones.Walk{Away: &zones.NotFoundError{Name: name}}
	}
	return c.Zones.Walk(ctx, zones.Query{Name: name, Known: c.Known})
}

// read gives what DNS serves at a name. From the resolver, that is only the set of one type.
func (c Checker) read(ctx context.Context, name dns.Name, kind dns.Type) (Hop, error) {
	switch walk := c.Walk(ctx, name); {
	case walk.Err != nil:
		return Hop{}, walk.Err
	case len(walk.Serving) > 0:
		return readServing(ctx, walk, name)
	case c.Resolver.Off():
		return Hop{}, &OutOfReachError{Cause: walk.Away}
	}
	set, answered := c.Resolver.Set(ctx, name, kind)
	if !answered {
		return Hop{}, c.Resolver.NoAnswer()
	}
	hop := Hop{Name: name}
	if set.Exists() {
		hop.Sets = []dns.Set{set}
	}
	return hop, nil
}

// readServing reads every zone that may serve a name. If they agree, it does not matter which of them does.
func readServing(ctx context.Context, walk zones.Walk, name dns.Name) (first Hop, err error) {
	served := func(hop Hop) []string {
		return append(slices.Sorted(slices.Values(hop.find(dns.CAA).Canonical())), string(hop.Target()))
	}
	for i, zone := range walk.Serving {
		hop, err := readZone(ctx, zone, name)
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

func readZone(ctx context.Context, zone zones.Listed, name dns.Name) (Hop, error) {
	read, err := zone.Read(ctx, []dns.Name{name}, dns.Cached)
	if err == nil && zone.Rules().MayFlatten {
		zone.Info, err = zone.Apex(ctx)
	}
	if err != nil {
		return Hop{}, fmt.Errorf("reading zone %s: %w", zone.Info, err)
	}
	hop := Hop{Name: name, Zone: zone, Sets: slices.Clone(read[name])}
	for i, set := range hop.Sets {
		if set.Type == dns.CAA {
			assumed := lo.Without(zone.Rules().UnlistedCAA, set.Canonical()...)
			hop.Sets[i].Values, hop.Sets[i].Assumed = slices.Concat(set.Values, assumed), assumed
		}
	}
	return hop, nil
}

// findStranded looks for a zone that has a record, though DNS looks for it elsewhere.
func (c Checker) findStranded(ctx context.Context, wanted dns.Record) *Stranded {
	walk := c.Walk(ctx, wanted.Name)
	for _, zone := range slices.Backward(walk.RuledOut) {
		if hop, _ := readZone(ctx, zone, wanted.Name); !ledger.Serves(string(hop.Target()), wanted) {
			continue
		}
		// If a search finds a zone to put it in, the record is simply missing there.
		if _, err := walk.Closest(); err == nil && len(walk.Serving) > 0 {
			return &Stranded{Zone: zone.Info}
		}
		return &Stranded{Zone: zone.Info, Why: walk.Why(zone.ID)}
	}
	return nil
}
