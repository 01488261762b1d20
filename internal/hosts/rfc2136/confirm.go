package rfc2136

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	wire "github.com/miekg/dns"
	"github.com/samber/lo"

	"terraform-provider-shared/internal/dns"
	"terraform-provider-shared/internal/memo"
)

// served is the state of the zone from which queries or a transfer were answered.
type served struct {
	version version
	at      time.Time
	// ownSerials means that the version says nothing about that of the stored zone.
	ownSerials bool
	// current means that a check found the stored zone at that version.
	current bool
}

func (z *zone) servedAs(records []wire.RR, at time.Time) served {
	// BIND may serve a signed copy of a zone, which counts its own serials.
	signed := slices.ContainsFunc(records, func(r wire.RR) bool { return r.Header().Rrtype == wire.TypeDNSKEY })
	return served{version: versionIn(records, z.name), at: at, ownSerials: signed}
}

func (z *zone) checkVersion(ctx context.Context, s served) (served, error) {
	if s.ownSerials || s.version == "" {
		return s, nil
	}
	check := z.newUpdate()
	check.requireVersion(s.version)
	r := z.ask(ctx, check.Msg)[0]
	var err error
	s.current, err = z.held(ctx, r)
	// PowerDNS may edit serials as it serves them. It alone sets this flag in reply to an update.
	s.ownSerials = err == nil && r.Authoritative
	return s, err
}

// recentEnough reports whether answers will do for a cached read with no check of their
// own, because the server was found within the last minute not to lag.
func (z *zone) recentEnough(ctx context.Context, s served) bool {
	proof, err := z.lastChecked.Get(ctx, memo.Lately, func(ctx context.Context) (served, error) {
		return z.checkVersion(ctx, s)
	})
	return err == nil && proof.current && s.version != "" && (s.version == proof.version || s.at.After(proof.at))
}

// confirmAnswers adds the names that checks confirm to found, and gives the rest.
func (z *zone) confirmAnswers(
	ctx context.Context, names []dns.Name, shown answers, found dns.Sets,
) ([]dns.Name, error) {
	names, err := z.confirm(ctx, names, shown.withoutWildcards(), found)
	if err == nil && len(names) > 0 {
		err = z.correct(ctx, names, shown)
	}
	if err == nil {
		names, err = z.confirm(ctx, names, shown.sets, found)
	}
	if err != nil {
		return names, err
	}
	hidden := lo.Filter(names, func(name dns.Name, _ int) bool { return shown.hidden[name] })
	rest, err := z.confirmHidden(ctx, hidden, shown, found)
	return append(lo.Without(names, hidden...), rest...), err
}

// confirmHidden needs a transfer if the names hold something, since queries do not show it.
func (z *zone) confirmHidden(ctx context.Context, names []dns.Name, shown answers, found dns.Sets) ([]dns.Name, error) {
	names, err := z.confirm(ctx, names, shown.sets, found)
	if err != nil || len(names) == 0 {
		return names, err
	}
	whole, err := z.transfer(ctx, anySize)
	if err != nil {
		// The cause loses its class, since the zone itself is not denied.
		return names, fmt.Errorf("reading %s, which the zone delegates away: %s", names[0], err.Error())
	}
	return z.confirm(ctx, names, whole.sets, found)
}

// correct finds out, name by name, which answers are misleading.
//
// A wildcard answers for names that hold nothing. And PowerDNS may store a long or unquoted value, or a target with
// a final dot. No prerequisite matches those, so the zone's version has to vouch for that set. That is never done for
// a sidecar, because the version of a signed copy that lags can equal the zone's by chance.
func (z *zone) correct(ctx context.Context, names []dns.Name, shown answers) error {
	suspects := lo.Filter(names, func(name dns.Name, _ int) bool { return shown.mayExist[name] })
	var shared []dns.Set
	var checks []*update
	for _, name := range suspects {
		check := z.newUpdate()
		check.NameUsed(bare(name, ""))
		checks = append(checks, check)
		if !strings.HasPrefix(string(name), dns.SidecarPrefix) && shown.version != "" {
			shared = append(shared, lo.Filter(shown.sets[name], func(set dns.Set, _ int) bool {
				return set.Type == dns.TXT || set.Type == dns.CAA || set.Type == dns.CNAME
			})...)
		}
	}
	for _, set := range shared {
		check := z.newUpdate()
		check.requireSet(set)
		checks = append(checks, check)
	}
	held, err := z.hold(ctx, checks)
	if err != nil {
		return err
	}
	inUse, matches := held[:len(suspects)], held[len(suspects):]
	for i, set := range shared {
		if !matches[i] {
			set.Serial = string(shown.version)
			shown.sets.Put(set)
		}
	}
	for i, name := range suspects {
		if !inUse[i] {
			delete(shown.sets, name)
		} else if len(shown.sets[name]) == 0 {
			shown.sets.Add(dns.Set{Name: name, Type: "data", UnshareableReason: "of another type"})
		}
	}
	return nil
}
