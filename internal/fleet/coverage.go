package fleet

import (
	"context"
	"slices"

	"github.com/samber/lo"

	"terraform-provider-shared/internal/certs"
	"terraform-provider-shared/internal/claims"
	"terraform-provider-shared/internal/ledger"
)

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
