package fleet

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/samber/lo"

	"terraform-provider-shared/internal/certs"
	"terraform-provider-shared/internal/claims"
	"terraform-provider-shared/internal/dns"
	"terraform-provider-shared/internal/ledger"
	"terraform-provider-shared/internal/renewal"
	"terraform-provider-shared/internal/zones"
)

const repairTTL dns.TTL = 300

func (e Entry) claimedAndMissing() bool {
	_, exists := e.Pair.Find()
	return len(e.Sidecar.Claims()) > 0 && !exists && len(e.Pair.Obstacles()) == 0
}

// awaited reports whether a pending renewal is looking for the record now.
func (n Need) awaited() bool {
	return slices.ContainsFunc(n.Certificates, func(c certs.Certificate) bool {
		isThis := func(p certs.Proof) bool { return p.Record == n.Record }
		return c.Renewal == certs.PendingValidation && slices.ContainsFunc(c.Pending(), isThis)
	})
}

// Repairs is a plan to put back records, with what it cannot mend.
type Repairs struct {
	Plan []Work
	// NoValue are claimed and missing, but ACM does not have their value.
	NoValue []Entry
	// Occupied are named by the scope, but hold something else.
	Occupied []Need
}

// PlanRepair plans to put back each missing CNAME that is claimed, or that a pending renewal
// waits for. If the scope has names, it is enough that a certificate in use needs the record.
func (s *Survey) PlanRepair(ctx context.Context) Repairs {
	missing := lo.Filter(s.Readable(), func(e Entry, _ int) bool { return e.claimedAndMissing() })
	domains := map[dns.Name]bool{}
	for _, entry := range missing {
		domains[entry.Pair.Name.Parent()] = true
	}
	needs := s.needs(ctx, func(c certs.Summary) bool {
		return c.Active() || c.MayName(func(domain dns.Name) bool { return domains[domain] })
	})
	named := len(s.scope.Names) > 0
	s.requirePlaced(lo.Filter(needs, func(n Need, _ int) bool { return named || n.awaited() }))
	s.requireMatches(ctx, certificatesOf(needs), s.Entries)

	var repairs Repairs
	planned := map[claims.Place]bool{}
	for _, need := range needs {
		asked := named && need.active()
		switch {
		case need.Zone == nil || need.Err != nil || len(need.chain) > 0:
		case need.Pair.Set().Exists() || len(need.Pair.Obstacles()) > 0:
			if asked {
				repairs.Occupied = append(repairs.Occupied, need)
			}
		case asked || need.awaited() || need.claimedAndMissing():
			restore := ledger.Restore{Record: need.Record, TTL: repairTTL, Account: need.Certificates[0].ARN.Tag()}
			repairs.Plan = append(repairs.Plan, Work{Entry: need.Entry, Action: restore, asRead: true})
			planned[need.Place()] = true
			s.noteDelegation(ctx, need.Zone)
		}
	}
	repairs.Plan = worthShowing(s.withLifts(ctx, s.decide(ctx, repairs.Plan)))
	repairs.NoValue = lo.Filter(missing, func(e Entry, _ int) bool { return !planned[e.Place()] && s.inAccounts(ctx, e) })
	return repairs
}

// noteDelegation says if a repair may be in vain.
func (s *Survey) noteDelegation(ctx context.Context, zone *Zone) {
	if s.checker.Resolver.Off() {
		return
	}
	_, err := s.engine.Zones.Confirm(ctx, zone.Listed)
	if _, elsewhere := errors.AsType[*zones.ElsewhereError](err); elsewhere {
		s.note(fmt.Sprintf("Note that %v. %s", err, renewal.ElsewhereRemedy))
	} else {
		s.gap(err)
	}
}

// PlanAdopt plans to let the last release delete each record of ACM's that was
// made elsewhere, once every live certificate that lists it holds a claim.
func (s *Survey) PlanAdopt(ctx context.Context) []Work {
	external := lo.Filter(s.Readable(), func(e Entry, _ int) bool {
		return ledger.IsACM(e.record()) && e.Pair.Origin() == ledger.External && s.inAccounts(ctx, e)
	})
	users, complete := s.users(ctx, recordsOf(external))
	if !complete {
		s.gap(fmt.Errorf("not every certificate could be seen, so none of the %d records that were made elsewhere "+
			"is adopted", len(external)))
		return nil
	}
	return worthShowing(s.decide(ctx, lo.Map(external, func(entry Entry, _ int) Work {
		need := Need{Entry: entry, Certificates: users[entry.record()]}
		work := Work{Entry: entry, Waiting: need.Unclaimed(), asRead: true}
		if len(need.Certificates) > 0 && len(work.Waiting) == 0 {
			work.Action = ledger.Adopt{}
		}
		return work
	})))
}
