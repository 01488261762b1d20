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
)

const repairTTL dns.TTL = 300

func (e Entry) claimedAndMissing() bool {
	_, exists := e.Pair.Find()
	return len(e.Sidecar.Claims()) > 0 && !exists && len(e.Pair.Obstacles()) == 0
}

// PlanRepair plans to put back each missing CNAME that is claimed, or that a
// pending renewal waits for. It also lists the claimed records whose value ACM does not have.
func (s *Survey) PlanRepair(ctx context.Context) (plan []Work, beyond []Entry) {
	missing := lo.Filter(s.Readable(), func(e Entry, _ int) bool { return e.claimedAndMissing() })
	domains := lo.Map(missing, func(e Entry, _ int) dns.Name { return e.Pair.Name.Parent() })
	needs, _ := s.needs(ctx, func(c certs.Summary) bool {
		return c.Active() || c.MayName(func(domain dns.Name) bool { return slices.Contains(domains, domain) })
	})
	for _, need := range needs {
		renewing := need.awaited(func(c certs.Certificate) bool { return c.Renewal == certs.PendingValidation })
		if need.Zone == nil || need.Err != nil || len(need.Pair.Sets[need.Record.Name]) > 0 || !renewing && !need.claimedAndMissing() {
			continue
		}
		restore := ledger.Restore{Record: need.Record, TTL: repairTTL, Account: need.Certificates[0].ARN.Tag()}
		plan = append(plan, Work{Entry: need.Entry, Action: restore, asRead: true})
	}
	planned := lo.KeyBy(plan, Work.Place)
	beyond = lo.Filter(missing, func(e Entry, _ int) bool { return !lo.HasKey(planned, e.Place()) && s.ofThisAccount(ctx, e) })
	return s.withLifts(ctx, s.rehearse(ctx, plan)), beyond
}

// PlanAdopt plans to let the last release delete each record of ACM's that was
// made elsewhere, once every live certificate that lists it holds a claim.
func (s *Survey) PlanAdopt(ctx context.Context) []Work {
	external := lo.Filter(s.Readable(), func(e Entry, _ int) bool {
		record, exists := e.Pair.Find()
		return exists && ledger.IsACM(record) && e.Pair.Origin() == ledger.External && s.ofThisAccount(ctx, e)
	})
	if len(external) == 0 {
		return nil
	}
	domains := lo.Keyify(lo.Map(external, func(e Entry, _ int) dns.Name { return e.Pair.Name.Parent() }))
	needs, complete := s.needs(ctx, func(c certs.Summary) bool {
		return c.MayName(func(domain dns.Name) bool { return lo.HasKey(domains, domain) })
	})
	if !complete {
		s.gap(fmt.Errorf("not every certificate could be seen, so none of the %d records that were made elsewhere is adopted", len(external)))
		return nil
	}
	needAt := map[claims.Place]Need{}
	for _, need := range lo.Filter(needs, func(n Need, _ int) bool { return n.Zone != nil && n.Pair.Serves(n.Record) }) {
		needAt[need.Place()] = need
	}
	return s.rehearse(ctx, lo.Map(external, func(entry Entry, _ int) Work {
		need, listed := needAt[entry.Place()]
		work := Work{Entry: entry, Waiting: need.Unclaimed(), asRead: true}
		if listed && len(work.Waiting) == 0 {
			work.Action = ledger.Adopt{}
		}
		return work
	}))
}
