package zones

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"

	"github.com/samber/lo"

	"terraform-provider-shared/internal/dns"
	"terraform-provider-shared/internal/ledger"
	"terraform-provider-shared/internal/memo"
	"terraform-provider-shared/internal/wait"
)

// Zone is a zone under one route. There is one value for each. Its reads name it in their errors.
type Zone struct {
	dns.Zone
	ID dns.ZoneID

	route       *route
	snapshot    atomic.Pointer[snapshot]
	protections memo.One[Protections]
	described   memo.One[dns.ZoneInfo]
}

// Listed is an open zone, with at least its name.
type Listed struct {
	*Zone
	Info dns.ZoneInfo
}

// snapshot is one read of a whole zone.
type snapshot struct {
	apex dns.ZoneInfo
	sets dns.Sets
	// err is kept too, so that a zone which fails is not tried again for every name in it.
	err error
}

func (z *Zone) unread(ctx context.Context, cause error) error {
	if cause == nil {
		return nil
	}
	return dns.AtHost(z.ID.Kind(), dns.Errorf(ErrUnread, "reading zone %s: %w", z.ID, wait.Explain(ctx, cause)))
}

// Snapshot reads the whole zone. From then on, that read answers every cached one, however long the run takes.
func (z *Zone) Snapshot(ctx context.Context, info dns.ZoneInfo) (dns.Sets, error) {
	sets, err := z.ReadAll(ctx)
	if err != nil {
		err = dns.AtHost(z.ID.Kind(), dns.Errorf(ErrUnread, "reading zone %s: %w", info, err))
	}
	info.OwnServers = sets.Find(info.Name, dns.NS).Targets()
	// A name server that refuses transfers may still answer for single names.
	if !errors.Is(err, dns.ErrDenied) {
		z.snapshot.Store(&snapshot{apex: info, sets: sets, err: err})
	}
	return sets, err
}

// Read implements [dns.Zone].
func (z *Zone) Read(ctx context.Context, names []dns.Name, freshness dns.Freshness) (dns.Sets, error) {
	if taken := z.snapshot.Load(); taken != nil && freshness == dns.Cached {
		return taken.sets.Only(names...), taken.err
	}
	sets, err := z.Zone.Read(ctx, names, freshness)
	return sets, z.unread(ctx, err)
}

// Apex implements [dns.Zone].
func (z *Zone) Apex(ctx context.Context) (dns.ZoneInfo, error) {
	if taken := z.snapshot.Load(); taken != nil {
		return taken.apex, taken.err
	}
	info, err := z.Zone.Apex(ctx)
	return info, z.unread(ctx, err)
}

// Describe implements [dns.Zone].
func (z *Zone) Describe(ctx context.Context, freshness dns.Freshness) (dns.ZoneInfo, error) {
	info, err := z.Zone.Describe(ctx, freshness)
	return info, z.unread(ctx, err)
}

// description is for the name servers and the kind of a zone, which never change. Whoever may not ask gets neither.
func (z *Zone) description(ctx context.Context) (dns.ZoneInfo, error) {
	return z.described.Get(ctx, memo.Forever, func(ctx context.Context) (dns.ZoneInfo, error) {
		info, err := z.Describe(ctx, dns.Cached)
		return info, dns.Except(err, dns.ErrDenied)
	})
}

// Pair reads a record with its sidecar.
func (z *Zone) Pair(ctx context.Context, key ledger.Key, freshness dns.Freshness) (ledger.Pair, error) {
	read, err := z.Read(ctx, key.Names(), freshness)
	return ledger.PairIn(read, key, z.Rules()), err
}

// Protector reports whether the zone's host has protections.
func (z *Zone) Protector() (dns.Protector, bool) {
	protector, can := z.Zone.(dns.Protector)
	return protector, can
}

// Protections are those of one zone.
type Protections map[dns.Name]dns.Protection

// Has reports whether the CNAME at a name is protected.
func (p Protections) Has(name dns.Name) bool { return p[name].Name != "" }

// Protections is a fresh list. A host that has none gives none.
func (z *Zone) Protections(ctx context.Context) (Protections, error) {
	protector, can := z.Protector()
	if !can {
		return nil, nil
	}
	listed, err := protector.Protections(ctx)
	if err != nil {
		return nil, fmt.Errorf("listing the protections of zone %s: %w", z.ID, err)
	}
	return lo.KeyBy(listed, func(p dns.Protection) dns.Name { return p.Name }), nil
}

// Protects reports whether a CNAME is known to be protected.
// Whoever may not list protections learns of one only when refused.
func (z *Zone) Protects(ctx context.Context, name dns.Name) bool {
	all, _ := z.protections.Get(ctx, memo.Lately, func(ctx context.Context) (Protections, error) {
		listed, err := z.Protections(ctx)
		return listed, dns.Except(err, dns.ErrDenied)
	})
	return all.Has(name)
}
