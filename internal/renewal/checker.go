package renewal

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/samber/lo"
	"github.com/samber/lo/parallel"

	"terraform-provider-shared/internal/certs"
	"terraform-provider-shared/internal/dns"
	"terraform-provider-shared/internal/ledger"
	"terraform-provider-shared/internal/zones"
)

// Checker gathers the facts for [Judge].
type Checker struct {
	Witness
	// Margin is how much time a certificate must have left.
	Margin time.Duration
	// Judged, if set, picks among a certificate's names. For those that are Excluded, no zone is read.
	Judged, Excluded func(certs.Proof) bool
	// Unlisted, if set, says why a zone may have a twin or a child that could not be listed.
	Unlisted func(dns.ZoneID) error
}

// NameFacts is what DNS shows for one of a certificate's names.
type NameFacts struct {
	Proof certs.Proof
	// View is that of the zones. Public is the resolver's own, if it names other servers than theirs, or none.
	View   View
	Public *View
	// Elsewhere is what the resolver said of those servers.
	Elsewhere error
	// ResolverOff means that there was none to ask. Unlisted is then [Checker.Unlisted].
	ResolverOff bool
	Unlisted    error
}

// View is what one witness shows.
type View struct {
	// Trail is zero if ACM names no record.
	Trail Trail
	CAA   CAA
	// Stranded is set if the chain does not arrive, and a zone that is ruled out has the record.
	// WhyStranded is nil if another zone in reach is ready for it.
	Stranded    dns.ZoneInfo
	WhyStranded error
	// Home is the zone in reach that serves the record's name, if any. Absent means that it has nothing
	// there, though a wildcard may answer.
	Home   dns.ZoneInfo
	Absent bool
}

func (v View) zones() (used []zones.Listed) {
	for _, hop := range slices.Concat(v.Trail.Hops, v.CAA.Hops) {
		if hop.Zone.Info.ID != "" {
			used = append(used, hop.Zone)
		}
	}
	return lo.UniqBy(used, func(zone zones.Listed) dns.ZoneID { return zone.Info.ID })
}

// Assess gathers the facts about a certificate, and judges it.
func (c Checker) Assess(ctx context.Context, certificate certs.Certificate) Assessment {
	var names []NameFacts
	if dependsOnDNS(certificate) {
		names = c.gather(ctx, certificate)
	}
	return Judge(certificate, names, time.Now(), c.Margin)
}

// AssessQuietly is Assess for a plan. It asks the resolver only if the zones alone show
// trouble, so it may miss a problem outside them, but never reports one that Assess would not.
func (c Checker) AssessQuietly(ctx context.Context, certificate certs.Certificate) Assessment {
	zonesOnly := c
	zonesOnly.Resolver = nil
	assessment := zonesOnly.Assess(ctx, certificate)
	if c.Resolver.Off() || assessment.Verdict != WillFail && !slices.ContainsFunc(assessment.Names, NameFacts.looksWrong) {
		return assessment
	}
	return c.Assess(ctx, certificate)
}

// looksWrong reports whether what the zones show would be a fault, unless something outside them puts it right.
func (n NameFacts) looksWrong() bool {
	return n.Proof.Record.Name != "" && !n.View.Trail.Arrives(n.Proof.Record) ||
		!dns.RightsUnder(n.View.CAA.Set.Values).Cover(n.Proof.Domain)
}

// Diagnose says, name by name, why ACM has not validated a certificate, whether or not that is in use.
func (c Checker) Diagnose(ctx context.Context, certificate certs.Certificate) (problems []Problem) {
	for _, name := range c.gather(ctx, certificate) {
		found := lo.Filter(judgeName(name, true), func(p Problem, _ int) bool {
			return p.Kind.Verdict() == WillFail && (p.Kind == CAAForbids || !name.Proof.Validated)
		})
		if len(found) == 0 && !name.Proof.Validated && name.Proof.Record.Name != "" {
			found = []Problem{awaited(name)}
		}
		problems = append(problems, found...)
	}
	return distinct(problems)
}

func (c Checker) gather(ctx context.Context, certificate certs.Certificate) []NameFacts {
	proofs := lo.Filter(certificate.Proofs, func(proof certs.Proof, _ int) bool {
		return c.Judged == nil || c.Judged(proof)
	})
	return parallel.Map(proofs, func(proof certs.Proof, _ int) NameFacts {
		resolverOnly := Witness{Resolver: c.Resolver, Assumed: c.Assumed}
		if c.Excluded != nil && c.Excluded(proof) {
			return NameFacts{Proof: proof, View: resolverOnly.view(ctx, proof), ResolverOff: c.Resolver.Off()}
		}
		name := NameFacts{Proof: proof, View: c.view(ctx, proof), ResolverOff: c.Resolver.Off()}
		// If the resolver names only a zone's own servers, it can only have cached that zone's past.
		for _, zone := range name.View.zones() {
			if name.ResolverOff && c.Unlisted != nil {
				name.Unlisted = cmp.Or(name.Unlisted, c.Unlisted(zone.ID))
			} else if !name.ResolverOff {
				if only, err := c.Zones.Confirm(ctx, zone); !only {
					name.Public, name.Elsewhere = new(resolverOnly.view(ctx, proof)), cmp.Or(name.Elsewhere, err)
				}
			}
		}
		return name
	})
}

func (w Witness) view(ctx context.Context, proof certs.Proof) View {
	wanted := proof.Record
	if wanted.Name == "" {
		return View{CAA: w.FindCAA(ctx, proof.Domain)}
	}
	w.nearby = []dns.Name{wanted.Name, ledger.CNAMEAt(wanted.Name).Sidecar()}
	view := View{Trail: w.Follow(ctx, wanted.Name), CAA: w.FindCAA(ctx, proof.Domain)}
	if view.Trail.Arrives(wanted) {
		return view
	}
	walk := w.Walk(ctx, wanted.Name)
	if len(walk.Serving) > 0 {
		read, err := walk.Serving[0].Read(ctx, []dns.Name{wanted.Name}, dns.Cached)
		view.Home, view.Absent = walk.Serving[0].Info, err == nil && len(read)+len(w.Assumed[wanted.Name]) == 0
	}
	for _, zone := range walk.RuledOut {
		if pair, _ := zone.Pair(ctx, ledger.KeyOf(wanted), dns.Cached); !pair.Serves(wanted) {
			continue
		}
		view.Stranded = zone.Info
		if _, err := walk.Closest(); err != nil || len(walk.Serving) == 0 {
			view.WhyStranded = walk.Why(zone.ID)
		}
	}
	return view
}
