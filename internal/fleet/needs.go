package fleet

import (
	"context"
	"fmt"
	"slices"

	"github.com/samber/lo"

	"terraform-provider-shared/internal/certs"
	"terraform-provider-shared/internal/claims"
	"terraform-provider-shared/internal/dns"
	"terraform-provider-shared/internal/ledger"
	"terraform-provider-shared/internal/renewal"
)

// Need is one of ACM's records, with the live certificates that list it.
type Need struct {
	// Entry is where ACM's target is, or should be. It has no zone if none is usable, and Unplaced then says why.
	Entry
	Unplaced     error
	Record       dns.Record
	Certificates []certs.Certificate

	// chain has the CNAMEs of the surveyed zones that lead to ACM's target. It is empty if none arrives there.
	chain []Entry
}

// Unclaimed lists the certificates that no claim on the record names.
func (n Need) Unclaimed() []certs.Certificate {
	named := lo.Map(n.Sidecar.Claims(), func(c ledger.Claim, _ int) ledger.CertRef { return c.Cert })
	return lo.Reject(n.Certificates, func(c certs.Certificate, _ int) bool { return slices.Contains(named, c.ARN.Ref()) })
}

func (n Need) active() bool { return slices.ContainsFunc(n.Certificates, certs.Certificate.Active) }

func certificatesOf(needs []Need) []certs.Certificate {
	return distinct(lo.FlatMap(needs, func(need Need, _ int) []certs.Certificate { return need.Certificates }))
}

// needs describes the chosen live certificates that have a name in scope, and places their records.
func (s *Survey) needs(ctx context.Context, chosen func(certs.Summary) bool) []Need {
	described, _ := s.describe(ctx, func(c certs.Summary) bool { return c.Live() && chosen(c) && s.mayCover(c) })
	return s.needsOf(ctx, described)
}

func (s *Survey) needsOf(ctx context.Context, described []certs.Certificate) []Need {
	var all []Need
	index := map[dns.Record]int{}
	for _, certificate := range described {
		// One that is new is no reason to fail a nightly job.
		if certificate.Unclear() && certificate.Unread == nil && certificate.Status != certs.PendingValidation &&
			!certificate.Status.Dead() {
			s.gap(renewal.Unclear(certificate))
		}
		for _, proof := range lo.UniqBy(certificate.Proofs, func(p certs.Proof) dns.Record { return p.Record }) {
			if proof.Record.Name == "" || !s.scope.picks(proof) || !s.inZones(ctx, proof.Domain.Base()) {
				continue
			}
			i, known := index[proof.Record]
			if !known {
				i, all = len(all), append(all, Need{Record: proof.Record})
				index[proof.Record] = i
			}
			all[i].Certificates = append(all[i].Certificates, certificate)
		}
	}
	return inParallel(ctx, s, "finding validation record", all, func(need Need) Need { return s.place(ctx, need) })
}

func (s *Survey) place(ctx context.Context, need Need) Need {
	zone, err := s.locate(ctx, need.Record)
	if need.Unplaced = err; err == nil {
		need.Entry = zone.entry(ledger.KeyOf(need.Record))
		if need.Pair.Serves(need.Record) {
			need.chain = []Entry{need.Entry}
			return need
		}
	}
	if trail := s.Checker.Follow(ctx, need.Record.Name); trail.Arrives(need.Record) {
		for _, hop := range trail.Hops {
			// The first name's zone is known to be unusable if it could not be located.
			if zone := s.zone(hop.Zone.Info.ID); zone != nil && (err == nil || hop.Name != need.Record.Name) {
				need.Entry, need.Unplaced = zone.entry(ledger.CNAMEAt(hop.Name)), nil
				need.chain = append(need.chain, need.Entry)
			}
		}
	}
	return need
}

// locate finds the surveyed zone in which ACM looks for a record. Where DNS does not settle it,
// the user's choice of one zone does.
func (s *Survey) locate(ctx context.Context, record dns.Record) (*Zone, error) {
	walk := s.Checker.Walk(ctx, record.Name)
	s.gap(walk.Err)
	serving, err := walk.Closest()
	if err == nil && !walk.MayServe(serving.ID) {
		err = walk.Why(serving.ID)
	}
	if chosen := s.holders(walk); walk.Err == nil && err != nil && len(chosen) == 1 {
		serving, err = chosen[0], nil
	}
	if err != nil {
		return nil, err
	} else if zone := s.zone(serving.ID); zone != nil {
		return zone, nil
	}
	return nil, fmt.Errorf("%s is served by zone %s, which was not read", record.Name, serving.Info)
}

// requirePlaced counts it as a gap if a certificate in use has a name with no zone.
func (s *Survey) requirePlaced(needs []Need) {
	unplaced := lo.Filter(needs, func(n Need, _ int) bool { return n.Zone == nil && n.active() })
	if len(unplaced) > 0 {
		s.gap(unplacedError(len(unplaced), unplaced[0].Record.Name, unplaced[0].Unplaced))
	}
}

// unplacedError counts the records of certificates in use that have no usable zone, and gives the first.
func unplacedError(count int, first dns.Name, cause error) error {
	more := lo.Ternary(count > 1, fmt.Sprintf(" (and %d more such names)", count-1), "")
	return dns.Errorf(ErrUnplaced, "a certificate in use names %s, which has no usable zone%s: %w", first.Parent(), more,
		cause)
}

// Covered is one of ACM's records, with who needs it and who claims it.
type Covered struct {
	Need
	Protected bool
}

// Coverage lists ACM's records for the surveyed accounts: those that a live
// certificate lists, and those whose sidecar names no other account.
func (s *Survey) Coverage(ctx context.Context) []Covered {
	needs := s.requiredNeeds(ctx, func(certs.Summary) bool { return true })
	listed := map[claims.Place]bool{}
	for _, need := range needs {
		listed[need.Place()] = true
	}
	for _, entry := range s.Readable() {
		if ledger.IsACM(entry.record()) && !listed[entry.Place()] && s.inAccounts(ctx, entry) {
			needs = append(needs, Need{Entry: entry, Record: entry.record()})
		}
	}
	slices.SortFunc(needs, func(a, b Need) int { return byPlace(a.Entry, b.Entry) })
	byZone := lo.PartitionBy(needs, func(n Need) *Zone { return n.Zone })
	return slices.Concat(inParallel(ctx, s, "checking the protections of zone", byZone, func(needs []Need) []Covered {
		protected, err := needs[0].Zone.Protections(ctx)
		s.gap(err)
		return lo.Map(needs, func(need Need, _ int) Covered {
			return Covered{Need: need, Protected: protected.Has(need.Pair.Name)}
		})
	})...)
}

// requiredNeeds gives the needs that have a zone, for a command that has not done its job if it left any out.
func (s *Survey) requiredNeeds(ctx context.Context, chosen func(certs.Summary) bool) []Need {
	needs := s.needs(ctx, chosen)
	s.requirePlaced(needs)
	s.requireTied(ctx, certificatesOf(needs))
	return lo.Filter(needs, func(n Need, _ int) bool { return n.Zone != nil })
}
