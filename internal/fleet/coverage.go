package fleet

import (
	"context"
	"slices"

	"github.com/samber/lo"

	"terraform-provider-shared/internal/certs"
	"terraform-provider-shared/internal/dns"
	"terraform-provider-shared/internal/ledger"
)

// Covered is one of ACM's records, with who needs it and who claims it.
type Covered struct {
	Need
	Protected bool
}

// Coverage lists ACM's records for this account: those that a live certificate lists, and those that a sidecar says are its.
func (s *Survey) Coverage(ctx context.Context) []Covered {
	needs, _ := s.needs(ctx, func(certs.Summary) bool { return true })
	needs = lo.Filter(needs, func(n Need, _ int) bool { return n.Zone != nil })
	listed := lo.KeyBy(needs, Need.Place)
	for _, entry := range s.Readable() {
		record, _ := entry.Pair.Find()
		if entry.Pair.Type == dns.CNAME && ledger.IsACM(record) && !lo.HasKey(listed, entry.Place()) && s.ofThisAccount(ctx, entry) {
			needs = append(needs, Need{Entry: entry, Record: record})
		}
	}
	slices.SortFunc(needs, func(a, b Need) int { return byPlace(a.Entry, b.Entry) })
	byZone := lo.PartitionBy(needs, func(n Need) *Zone { return n.Zone })
	return lo.Flatten(inParallel(ctx, s, "checking the protections of zone", byZone, func(needs []Need) []Covered {
		protected, err := needs[0].Zone.protections(ctx)
		s.gap(err)
		return lo.Map(needs, func(n Need, _ int) Covered { return Covered{n, lo.HasKey(protected, n.Record.Name)} })
	}))
}
