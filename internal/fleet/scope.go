package fleet

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/samber/lo"

	"terraform-provider-shared/internal/certs"
	"terraform-provider-shared/internal/dns"
	"terraform-provider-shared/internal/ledger"
	"terraform-provider-shared/internal/text"
	"terraform-provider-shared/internal/zones"
)

// Scope narrows what a command covers. The zero Scope is every public zone.
type Scope struct {
	Zones []zones.Selector
	// Names are those of records, or of the domains that validation records are for.
	Names []dns.Name
	// Certificates stand for the names of their records. Only a repair takes them.
	Certificates []certs.ARN
}

func (s Scope) covers(key ledger.Key) bool {
	validates := key.Type == dns.CNAME && strings.HasPrefix(string(key.Name), "_")
	return len(s.Names) == 0 || s.names(key.Name) || s.names(key.VouchingName()) || validates && s.names(key.Name.Parent())
}

func (s Scope) names(name dns.Name) bool { return slices.Contains(s.Names, name) }

// proofsOf also has the names of a certificate that needs no proofs, and the empty name for one that has none.
func proofsOf(certificate certs.Certificate) []certs.Proof {
	switch {
	case len(certificate.Proofs) > 0:
		return certificate.Proofs
	case len(certificate.Names) == 0:
		return []certs.Proof{{}}
	}
	return lo.Map(certificate.Names, func(name dns.Name, _ int) certs.Proof { return certs.Proof{Domain: name} })
}

// picks reports whether the scope has a certificate's name, its record, or a host under its wildcard.
func (s Scope) picks(proof certs.Proof) bool {
	return len(s.Names) == 0 || slices.ContainsFunc(s.Names, func(name dns.Name) bool {
		underWildcard := proof.Domain == "*."+name.Parent() && !strings.HasPrefix(string(name), "_")
		return name == proof.Domain.Base() || name == proof.Record.Name || underWildcard
	})
}

// mayCover reports whether a listed certificate is worth describing.
func (s *Survey) mayCover(summary certs.Summary) bool {
	return summary.MayName(func(domain dns.Name) bool {
		concerns := func(name dns.Name) bool { return name == domain || name.Parent() == domain }
		holds := func(zone zones.Listed) bool { return domain.Within(zone.Info.Name) }
		return (len(s.scope.Names) == 0 || slices.ContainsFunc(s.scope.Names, concerns)) &&
			(len(s.scope.Zones) == 0 || slices.ContainsFunc(s.Checker.Known, holds))
	})
}

// judges reports whether a name is the concern of the scope's zones. It is even if one of them
// delegates it, as long as that zone has its record or a claim.
func (s *Survey) judges(ctx context.Context, proof certs.Proof) bool {
	return s.inZones(ctx, proof.Domain.Base()) || slices.ContainsFunc(s.zones, func(zone *Zone) bool {
		name := proof.Record.Name
		return name != "" && !zone.Info.Private && (zone.hadCNAME(name) || zone.entry(ledger.CNAMEAt(name)).Sidecar != nil)
	})
}

func (s *Survey) inZones(ctx context.Context, name dns.Name) bool {
	return len(s.scope.Zones) == 0 || len(s.holders(s.Checker.Walk(ctx, name))) > 0
}

// holders lists the chosen public zones that a name is in, and that do not delegate it.
func (s *Survey) holders(walk zones.Walk) []zones.Listed {
	return lo.Filter(slices.Concat(walk.Serving, walk.RuledOut), func(zone zones.Listed, _ int) bool {
		chosen := slices.ContainsFunc(s.Checker.Known, func(known zones.Listed) bool { return known.ID == zone.ID })
		return len(s.scope.Zones) > 0 && chosen && !zone.Info.Private && !walk.Delegates(zone.ID)
	})
}

// requireMatches counts it as a gap if a name of the scope is that of none of the certificates,
// and of none of the entries of the surveyed accounts.
func (s *Survey) requireMatches(ctx context.Context, described []certs.Certificate, entries []Entry) {
	if len(s.gaps) > 0 {
		return // What was missed may have the name.
	}
	proofs := lo.FlatMap(described, func(c certs.Certificate, _ int) []certs.Proof { return proofsOf(c) })
	for _, name := range s.scope.Names {
		only := Scope{Names: []dns.Name{name}}
		shares := func(entry Entry) bool { return only.covers(entry.Pair.Key) && s.inAccounts(ctx, entry) }
		if !slices.ContainsFunc(proofs, only.picks) && !slices.ContainsFunc(entries, shares) {
			s.gap(fmt.Errorf("nothing that was checked in account %s has the name %s; "+
				"check its spelling, or give a --role in its certificate's account", text.Join(s.Checked().Accounts), name))
		}
	}
}
