package fleet

import (
	"cmp"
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
	// Unasked are missing and unclaimed, though a certificate in use needs them.
	Unasked []Need
	// Pending are missing and named by the scope, but only for certificates that anyone may have asked for.
	Pending []Need
}

// readForRepair reads the scope, with each of its certificates replaced by that one's records.
func (s *Survey) readForRepair(ctx context.Context, scope Scope) bool {
	if len(scope.Certificates) > 0 {
		described, names := s.describeNamed(ctx, scope.Certificates...)
		for _, certificate := range described {
			switch chosen, err := certs.HasRecords(certificate); {
			case certificate.Status.Dead():
				s.gap(certificate.Failure())
			case !chosen:
				s.gap(cmp.Or(err, renewal.Unclear(certificate)))
			}
		}
		if scope.Names = slices.Concat(scope.Names, names); len(scope.Names) == 0 {
			return false // No name would mean every name.
		}
	}
	s.Read(ctx, scope)
	return true
}

// PlanRepair takes the place of [Survey.Read]. It plans to put back each missing CNAME that is claimed, that a
// pending renewal waits for, or that a certificate of the scope needs. If the scope has names, it is enough
// that a certificate in use needs the record.
func (s *Survey) PlanRepair(ctx context.Context, scope Scope) (repairs Repairs) {
	if !s.readForRepair(ctx, scope) {
		return repairs
	}
	missing := lo.Filter(s.Readable(), func(e Entry, _ int) bool { return e.claimedAndMissing() })
	domains := lo.KeyBy(missing, func(entry Entry) dns.Name { return entry.Pair.Name.Parent() })
	named := len(s.scope.Names) > 0
	needs := s.needs(ctx, func(c certs.Summary) bool {
		return named || c.Active() || c.MayName(func(domain dns.Name) bool { return lo.HasKey(domains, domain) })
	})
	s.requirePlaced(lo.Filter(needs, func(n Need, _ int) bool { return named || n.awaited() }))
	s.requireMatches(ctx, certificatesOf(needs), s.Entries)
	planned := map[claims.Place]bool{}
	for _, need := range needs {
		byARN := slices.ContainsFunc(need.Certificates, func(c certs.Certificate) bool {
			return slices.Contains(scope.Certificates, c.ARN)
		})
		switch asked := byARN || named && need.active(); {
		case need.Zone == nil && byARN:
			s.gap(need.Unplaced)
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
		case named:
			repairs.Pending = append(repairs.Pending, need)
		case need.active():
			repairs.Unasked = append(repairs.Unasked, need)
		}
	}
	repairs.Plan = worthShowing(s.withLifts(ctx, s.decide(ctx, repairs.Plan)))
	repairs.NoValue = lo.Filter(missing, func(e Entry, _ int) bool { return !planned[e.Place()] && s.inAccounts(ctx, e) })
	return repairs
}

// noteDelegation says if a repair may be in vain.
func (s *Survey) noteDelegation(ctx context.Context, zone *Zone) {
	if s.Checker.Resolver.Off() {
		return
	}
	if _, err := s.engine.Zones.Confirm(ctx, zone.Listed); errors.Is(err, zones.ErrElsewhere) {
		s.Note(fmt.Sprintf("Note that %v. %s", err, renewal.ElsewhereRemedy))
	} else {
		s.gap(err)
	}
}
