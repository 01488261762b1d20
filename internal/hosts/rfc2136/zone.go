package rfc2136

import (
	"cmp"
	"context"
	"slices"
	"sync/atomic"

	wire "github.com/miekg/dns"

	"terraform-provider-shared/internal/dns"
	"terraform-provider-shared/internal/memo"
)

// setLimit follows BIND, which refuses a set of over 100 values, and the size of a message.
var setLimit = dns.Size{Values: 100, Length: 24_000}

type zone struct {
	*server
	name        dns.Name
	description memo.One[dns.ZoneInfo]
	cache       cache
	// preloaded is the last try at filling the cache from a transfer, and namesAsked counts toward it.
	preloaded  memo.One[struct{}]
	namesAsked atomic.Int64
	// lastChecked says whether queries were up to date when that was last checked.
	lastChecked memo.One[served]
}

func (*zone) Rules() dns.Rules { return dns.Rules{SidecarLimit: setLimit, SetLimit: setLimit} }

func (z *zone) Apex(ctx context.Context) (dns.ZoneInfo, error) { return z.Describe(ctx, dns.Cached) }

func (z *zone) Describe(ctx context.Context, freshness dns.Freshness) (dns.ZoneInfo, error) {
	return z.description.Get(ctx, freshness.MaxAge(memo.Lately), func(ctx context.Context) (dns.ZoneInfo, error) {
		// A query cannot tell a zone that is gone from one that is denied. A check can.
		check := z.newUpdate()
		check.NameUsed(bare(z.name, ""))
		replies := z.ask(ctx, check.Msg, newQuery(z.name, wire.TypeNS), newQuery(z.name, wire.TypeDNAME))
		_, err := z.held(ctx, replies[0])
		if failed := cmp.Or(replies[1].err, replies[2].err); failed != nil {
			return dns.ZoneInfo{}, cmp.Or(err, failed)
		}
		shown := toSets(slices.Concat(replies[1].Answer, replies[2].Answer))
		switch {
		case err != nil:
			return dns.ZoneInfo{}, unchecked(err, shown)
		case !replies[1].Authoritative:
			return dns.ZoneInfo{}, z.failure(replies[1])
		}
		info := zoneInfo(z.name)
		info.OwnServers, info.DNAME = shown.Find(z.name, dns.NS).Targets(), shown.Find(z.name, "DNAME")
		return info, nil
	})
}

// held reads the reply to an update or a check, and reports whether its prerequisites held.
func (z *zone) held(ctx context.Context, r reply) (bool, error) {
	if r.err != nil {
		return false, r.err
	}
	switch r.Rcode {
	case wire.RcodeSuccess:
		return true, nil
	case wire.RcodeNXRrset, wire.RcodeYXRrset, wire.RcodeYXDomain, wire.RcodeNameError:
		return false, nil
	case wire.RcodeNotAuth:
		return false, z.explainNotAuth(ctx, r)
	}
	return false, z.failure(r)
}

// explainNotAuth tells a missing zone from a wrong key, since NOTAUTH stands for both.
// The zone is gone only if a query agrees, in an answer that is signed with our key.
func (z *zone) explainNotAuth(ctx context.Context, notAuth reply) error {
	answer := z.ask(ctx, newQuery(z.name, wire.TypeSOA))[0]
	switch served, err := z.showsApex(z.name, answer); {
	case err != nil:
		return err
	case served && notAuth.IsTsig() == nil:
		return z.failure(notAuth)
	case served:
		return z.errorf("serves %s but takes no updates for it; it must be the zone's primary", z.name)
	case answer.IsTsig() == nil:
		// Knot checks no key outside its zones, so the wrong server would say the same.
		return dns.Mark(z.errorf("says that it has no zone %s, but did not sign that with the TSIG key, "+
			"so it is no proof that the zone is gone", z.name), dns.ErrDenied)
	}
	return dns.Mark(z.errorf("has no zone %s", z.name), dns.ErrNoZone)
}

// Await has nothing to wait for: the primary has the update, and its secondaries are its own affair.
func (*zone) Await(context.Context, dns.Receipt) error { return nil }
