package rfc2136

import (
	"context"
	"errors"
	"strings"

	wire "github.com/miekg/dns"
	"golang.org/x/sync/errgroup"

	"terraform-provider-shared/internal/dns"
	"terraform-provider-shared/internal/memo"
)

type host struct {
	*server
	apexes memo.Memo[dns.Name, bool]
}

// Qualify takes a zone's name for its id.
func (*host) Qualify(id dns.ZoneID) (dns.ZoneID, bool) {
	kind, name := id.Split()
	isBareName := !strings.Contains(string(id), ":") && strings.Contains(name, ".")
	return dns.NewZoneID(hostKind, name), kind == hostKind || isBareName
}

func (h *host) Zone(id dns.ZoneID) dns.Zone {
	_, name := id.Split()
	return &zone{server: h.server, name: dns.Name(name)}
}

// Zones asks about the name and all of its ancestors at once.
func (h *host) Zones(ctx context.Context, above dns.Name, freshness dns.Freshness) ([]dns.ZoneInfo, error) {
	if above == "" {
		return nil, dns.Errorf(errors.ErrUnsupported, "an RFC 2136 name server cannot list its zones")
	}
	candidates := above.Below("")
	group, ctx := errgroup.WithContext(ctx)
	isApex := make([]bool, len(candidates))
	for i, name := range candidates {
		ask := func(ctx context.Context) (bool, error) {
			return h.showsApex(name, h.ask(ctx, newQuery(name, wire.TypeSOA))[0])
		}
		group.Go(func() (err error) {
			isApex[i], err = h.apexes.Get(ctx, name, freshness.MaxAge(memo.Lately), ask)
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	var zones []dns.ZoneInfo
	for i, name := range candidates {
		if isApex[i] {
			zones = append(zones, zoneInfo(name))
		}
	}
	return zones, nil
}

func zoneInfo(name dns.Name) dns.ZoneInfo {
	return dns.ZoneInfo{ID: dns.NewZoneID(hostKind, string(name)), Name: name}
}

// showsApex reads the reply to a query for a name's SOA. A server refuses names outside its zones.
func (s *server) showsApex(name dns.Name, r reply) (bool, error) {
	switch {
	case r.err != nil:
		return false, r.err
	case r.Rcode == wire.RcodeRefused:
		return false, nil
	case !r.Authoritative && len(r.Answer)+len(r.Ns) == 0, r.Rcode == wire.RcodeNotAuth:
		return false, s.failure(r)
	}
	return r.Authoritative && versionIn(r.Answer, name) != "", nil
}
