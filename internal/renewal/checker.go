package renewal

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"terraform-provider-shared/internal/certs"
	"terraform-provider-shared/internal/dns"
	"terraform-provider-shared/internal/ledger"
	"terraform-provider-shared/internal/publicdns"
	"terraform-provider-shared/internal/zones"
)

// maxCNAMEs is the longest chain that ACM follows.
const maxCNAMEs = 5

// errNeedsResolver is for what looks wrong in the zones, but may be put right outside them.
var errNeedsResolver = errors.New("it leaves the zones in reach, and the resolver is off")

// Checker reads DNS as ACM will: from cached reads of the zones in reach, and
// from the resolver outside them. It has no state, and is safe for concurrent use.
type Checker struct {
	// Zones is nil to ask only the resolver.
	Zones *zones.Directory
	// Resolver is nil if it is off.
	Resolver *publicdns.Resolver
	// Known are zones that the caller has open. They stay in reach of credentials that may not list zones.
	Known []zones.Listed
	// Unlisted, if set, says why a zone may have a twin or a child that could not be listed.
	Unlisted func(dns.ZoneID) error
}

// Scope picks what is judged besides ACM's own report. The zero Scope picks everything.
type Scope struct {
	// Names, if set, picks among the certificate's names.
	Names func(certs.Proof) bool
	// Records, if set, picks the names whose record is judged. For the others, only CAA is.
	Records func(certs.Proof) bool
}

// Assess gathers the facts about a certificate, and judges it.
func (c Checker) Assess(ctx context.Context, certificate certs.Certificate, scope Scope) Assessment {
	var names []NameFacts
	var notes []error
	for _, proof := range certificate.Proofs {
		if !dependsOnDNS(certificate) || scope.Names != nil && !scope.Names(proof) {
			continue
		}
		name := NameFacts{Proof: proof}
		if proof.Record.Name != "" && (scope.Records == nil || scope.Records(proof)) {
			name.Trail = c.Follow(ctx, proof.Record)
			if name.Trail.Arrives(proof.Record) {
				c.checkVisible(ctx, &name.Trail, certificate.Waiting() && !proof.Validated)
			}
		}
		c.findCAA(ctx, &name)
		c.crossCheck(ctx, &name)
		names, notes = append(names, name), append(notes, name.Notes...)
	}
	assessment := Judge(certificate, names, time.Now())
	assessment.Notes = notes
	return assessment
}

// AssessQuietly is Assess for a plan. It asks the resolver only if the zones alone show
// trouble, so it may miss a problem outside them, but never reports one that Assess would not.
func (c Checker) AssessQuietly(ctx context.Context, certificate certs.Certificate, scope Scope) Assessment {
	zonesOnly := c
	zonesOnly.Resolver = nil
	assessment := zonesOnly.Assess(ctx, certificate, scope)
	suspect := slices.ContainsFunc(assessment.Problems, func(p Problem) bool {
		return isAmbiguous(p.Err) || errors.Is(p.Err, errNeedsResolver)
	})
	if c.Resolver.Off() || assessment.Verdict != WillFail && !suspect {
		return assessment
	}
	return c.Assess(ctx, certificate, scope)
}

func isAmbiguous(err error) bool {
	_, ambiguous := errors.AsType[*zones.AmbiguousError](err)
	return ambiguous
}

// IsSilence reports whether a note says that the resolver gave no answer.
func IsSilence(note error) bool {
	_, silent := errors.AsType[*publicdns.NoAnswerError](note)
	return silent
}

func isOutOfReach(err error) bool {
	_, outOfReach := errors.AsType[*OutOfReachError](err)
	return outOfReach
}

// Follow reads the chain of CNAMEs that starts at a record's name, up to a target of ACM's.
func (c Checker) Follow(ctx context.Context, wanted dns.Record) Trail {
	var trail Trail
	for name := wanted.Name; name != "" && len(trail.Hops) < maxCNAMEs; {
		hop, err := c.read(ctx, name, dns.CNAME)
		if err != nil {
			trail.Err = err
			break
		}
		trail.Hops, name = append(trail.Hops, hop), hop.Target()
		if ledger.IsACM(dns.Record{Type: dns.CNAME, Value: string(name)}) {
			break
		}
	}
	if wanted.Value != "" && !trail.Arrives(wanted) {
		trail.Stranded = c.findStranded(ctx, wanted)
	}
	return trail
}

// checkVisible finds why ACM does not see a chain that is right. A resolver may
// see a private zone, so it is believed over a zone only while ACM is waiting too.
func (c Checker) checkVisible(ctx context.Context, trail *Trail, waiting bool) {
	for _, hop := range trail.Hops {
		if trail.Hidden == nil && hop.Zone.Zone != nil && (waiting || hop.Zone.Info.Flattens) {
			record := dns.Record{Name: hop.Name, Type: dns.CNAME, Value: string(hop.Target())}
			trail.Hidden = c.WhyUnseen(ctx, record, hop.Zone)
			if _, answered := c.Resolver.Target(ctx, hop.Name); waiting && !answered && !c.Resolver.Off() {
				trail.Err = c.Resolver.NoAnswer()
			}
		}
	}
}

// WhyUnseen says why the resolver does not show a CNAME, or gives nil. The zone is the one that holds it, if known.
func (c Checker) WhyUnseen(ctx context.Context, record dns.Record, zone zones.Listed) publicdns.Problem {
	if zone.Info.Flattens {
		return publicdns.Flattened{Zone: zone.Info}
	}
	target, known := c.Resolver.Target(ctx, record.Name)
	if known && ledger.Serves(string(target), record) {
		return nil
	}
	if elsewhere, ok := errors.AsType[*zones.ElsewhereError](c.CheckDelegation(ctx, zone)); ok {
		return elsewhere
	}
	if known {
		return publicdns.Unresolved{Wanted: record, Found: target}
	}
	return nil
}

// CheckDelegation says if the resolver shows other name servers than a zone's own, or gives no answer.
func (c Checker) CheckDelegation(ctx context.Context, zone zones.Listed) error {
	if c.Resolver.Off() || zone.Zone == nil {
		return nil
	}
	err := c.Zones.Confirm(ctx, zone)
	if _, elsewhere := errors.AsType[*zones.ElsewhereError](err); elsewhere {
		return fmt.Errorf("%w. Unless the resolver sees a private zone, ACM does not look in that one: "+
			"correct the delegation, or keep the records where it leads", err)
	}
	return err
}

// crossCheck looks for signs that the zones which were read are not those that serve a name.
func (c Checker) crossCheck(ctx context.Context, name *NameFacts) {
	for _, hop := range name.Trail.Hops {
		if c.Resolver.Off() && c.Unlisted != nil && name.Doubt == nil {
			name.Doubt = c.Unlisted(hop.Zone.Info.ID)
		}
		elsewhere := c.CheckDelegation(ctx, hop.Zone)
		if elsewhere == nil {
			continue
		}
		resolverOnly := Checker{Resolver: c.Resolver}
		public := NameFacts{Proof: name.Proof, Trail: resolverOnly.Follow(ctx, dns.Record{Name: name.Proof.Record.Name})}
		resolverOnly.findCAA(ctx, &public)
		switch silence := cmp.Or(public.Trail.Err, public.CAAErr); {
		case IsSilence(silence):
			name.Notes = append(name.Notes, elsewhere, silence)
		case len(judgeName(public)) == 0:
			name.Doubt = fmt.Errorf("the zone and the resolver disagree: %w", elsewhere)

		default:
			name.Notes = append(name.Notes, elsewhere)
		}
	}
}

// findCAA finds the set that applies to a name by RFC 8659. With the resolver off, a set above
// a name that is out of reach proves nothing, since that name may have its own.
func (c Checker) findCAA(ctx context.Context, name *NameFacts) {
	skipped := false
	for at := name.Proof.Domain.Base(); at != "" && name.CAAErr == nil && !name.CAA.Exists(); at = at.Parent() {
		if name.CAA, name.CAAErr = c.caaAt(ctx, at); isOutOfReach(name.CAAErr) {
			skipped, name.CAAErr = true, nil
		}
	}
	if skipped && !dns.AllowsAmazon(name.CAA.Values, name.Proof.Wildcard()) {
		name.CAAErr = fmt.Errorf("the set at %s forbids Amazon, unless the lookup finds a closer one, but %w",
			name.CAA.Name, errNeedsResolver)
	}
}

// caaAt follows CNAMEs.
func (c Checker) caaAt(ctx context.Context, name dns.Name) (dns.Set, error) {
	for range maxCNAMEs + 1 {
		hop, err := c.read(ctx, name, dns.CAA)
		// A host that allows a CNAME at the apex does not serve it as one.
		if set := hop.find(dns.CAA); err != nil || set.Exists() || hop.Target() == "" || name == hop.Zone.Info.Name {
			return set, err
		}
		name = hop.Target()
	}
	return dns.Set{}, nil
}
