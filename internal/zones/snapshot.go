package zones

import (
	"context"
	"errors"

	"terraform-provider-shared/internal/dns"
)

// snapshot is one read of a whole zone.
type snapshot struct {
	apex dns.ZoneInfo
	sets dns.Sets
	// err is kept too, so that a zone which fails is not tried again for every name in it.
	err error
}

// Snapshot reads the whole zone. From then on, that read answers every cached one, however long the run takes.
func (z *Zone) Snapshot(ctx context.Context, info dns.ZoneInfo) (dns.Sets, error) {
	sets, err := z.ReadAll(ctx)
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
	return z.Zone.Read(ctx, names, freshness)
}

// Apex implements [dns.Zone].
func (z *Zone) Apex(ctx context.Context) (dns.ZoneInfo, error) {
	if taken := z.snapshot.Load(); taken != nil {
		return taken.apex, taken.err
	}
	return z.Zone.Apex(ctx)
}
