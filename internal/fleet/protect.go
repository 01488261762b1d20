package fleet

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/samber/lo"

	"terraform-provider-shared/internal/certs"
	"terraform-provider-shared/internal/dns"
	"terraform-provider-shared/internal/ledger"
	"terraform-provider-shared/internal/zones"
)

// GuardState is how the change of one protection stands. Scripts may rely on these words.
type GuardState string

// The states.
const (
	GuardPlanned   GuardState = "planned"
	GuardDone      GuardState = "done"
	GuardOverQuota GuardState = "over_quota"
	GuardFailed    GuardState = "failed"
	// GuardNoRecord means that the record which certificates need is missing or wrong.
	GuardNoRecord GuardState = "no_record"
	// GuardUnsupported is for a whole zone, whose host has no protections.
	GuardUnsupported GuardState = "unsupported"
)

// Guard is a protection that is to be made or lifted.
type Guard struct {
	Zone *Zone
	Name dns.Name
	Lift bool
	// Certificates counts those in use or exported that need the record.
	Certificates int
	State        GuardState
	// account is the one that may lift it.
	account ledger.AccountTag
}

// PlanProtect plans a protection for each existing CNAME that has a claim, or
// that a certificate in use needs, those with the most certificates first.
func (s *Survey) PlanProtect(ctx context.Context) []Guard {
	wanted := map[*Zone]map[dns.Name]Guard{}
	for _, zone := range s.zones {
		wanted[zone] = map[dns.Name]Guard{}
	}
	if len(s.accounts(ctx)) == 0 {
		return nil // A protection says whose it is.
	}
	want := func(entry Entry, certificates []certs.Certificate, state GuardState) {
		guard := Guard{Zone: entry.Zone, Name: entry.Pair.Name, Certificates: len(certificates), State: state}
		if guard.account = cmp.Or(entry.Sidecar.Account(), s.identified[0].Tag()); len(certificates) > 0 {
			guard.account = certificates[0].ARN.Tag()
		}
		wanted[entry.Zone][entry.Pair.Name] = guard
	}
	for _, entry := range s.claimedCNAMEs(ctx) {
		want(entry, nil, GuardPlanned)
	}
	for _, need := range s.requiredNeeds(ctx, certs.Summary.Active) {
		if len(need.chain) == 0 {
			want(need.Entry, need.Certificates, GuardNoRecord)
		}
		for _, link := range need.chain {
			want(link, need.Certificates, GuardPlanned)
		}
	}
	return s.planGuards(ctx, func(zone *Zone, protected zones.Protections) []Guard {
		if _, can := zone.Protector(); !can {
			whole := Guard{Zone: zone, Name: zone.Info.Name, State: GuardUnsupported}
			for _, guard := range wanted[zone] {
				whole.Certificates += guard.Certificates
			}
			return []Guard{whole}
		}
		var guards []Guard
		for _, name := range slices.Sorted(maps.Keys(wanted[zone])) {
			if guard := wanted[zone][name]; !protected.Has(name) || guard.State == GuardNoRecord {
				guards = append(guards, guard)
			}
		}
		slices.SortStableFunc(guards, func(a, b Guard) int { return b.Certificates - a.Certificates })
		orphans := s.planLifts(ctx, zone, protected, func(p dns.Protection) bool { return !zone.hadCNAME(p.Name) })
		return append(orphans, guards...)
	})
}

// claimedCNAMEs leaves out a record of ACM's that may be another account's, unless the scope names it.
// Only the account that makes a protection lifts it.
func (s *Survey) claimedCNAMEs(ctx context.Context) []Entry {
	claimed := lo.Filter(s.Readable(), func(entry Entry, _ int) bool {
		_, exists := entry.Pair.Find()
		return exists && entry.Pair.Type == dns.CNAME && len(entry.Sidecar.Claims()) > 0 && s.inAccounts(ctx, entry)
	})
	untagged := func(entry Entry, _ int) bool {
		return entry.Sidecar.Account() == "" && ledger.IssuedByACM(entry.record())
	}
	doubtful := lo.Filter(claimed, untagged)
	if len(doubtful) == 0 || len(s.scope.Names) > 0 {
		return claimed
	}
	users, _ := s.users(ctx, recordsOf(doubtful))
	ours := lo.Reject(claimed, func(entry Entry, i int) bool {
		return untagged(entry, i) && len(users[entry.record()]) == 0
	})
	if len(ours) < len(claimed) {
		s.Note("Claimed records that no certificate of this account lists are left out. To protect one, give its --name.")
	}
	return ours
}

// PlanLift plans to lift our protections. Another account's stay, unless the scope names them.
func (s *Survey) PlanLift(ctx context.Context) []Guard {
	return s.planGuards(ctx, func(zone *Zone, protected zones.Protections) []Guard {
		if _, can := zone.Protector(); !can {
			return []Guard{{Zone: zone, Name: zone.Info.Name, Lift: true, State: GuardUnsupported}}
		}
		return s.planLifts(ctx, zone, protected, func(p dns.Protection) bool {
			// If the protection does not say whose it is, the sidecar may.
			return accountOf(p) != "" || len(s.scope.Names) > 0 || s.inAccounts(ctx, zone.entry(ledger.CNAMEAt(p.Name)))
		})
	})
}

func (s *Survey) planLifts(
	ctx context.Context, zone *Zone, all zones.Protections, chosen func(dns.Protection) bool,
) []Guard {
	var guards []Guard
	for _, protection := range s.liftable(ctx, zone, all) {
		if chosen(protection) {
			guards = append(guards, Guard{Zone: zone, Name: protection.Name, Lift: true, State: GuardPlanned})
		}
	}
	return guards
}

func (s *Survey) planGuards(ctx context.Context, plan func(*Zone, zones.Protections) []Guard) []Guard {
	return slices.Concat(inParallel(ctx, s, "checking the protections of zone", s.zones, func(zone *Zone) []Guard {
		protected, err := zone.Protections(ctx)
		if err != nil {
			s.gap(err)
			return nil
		}
		return plan(zone, protected)
	})...)
}

// ApplyGuards carries out a plan, and gives it back with what really happened.
func (s *Survey) ApplyGuards(ctx context.Context, plan []Guard) []Guard {
	byZone := lo.PartitionBy(plan, func(g Guard) *Zone { return g.Zone })
	return slices.Concat(inParallel(ctx, s, "changing the protections of zone", byZone, func(guards []Guard) []Guard {
		ctx, cancel := context.WithTimeout(ctx, writeLimit)
		defer cancel()
		var lifts, makes []*Guard
		for i, guard := range guards {
			if guard.State == GuardPlanned && guard.Lift {
				lifts = append(lifts, &guards[i])
			} else if guard.State == GuardPlanned {
				makes = append(makes, &guards[i])
			}
		}
		// Lifts go first, since they make room.
		s.applyLifts(ctx, guards[0].Zone, lifts)
		s.applyMakes(ctx, guards[0].Zone, makes)
		return guards
	})...)
}

func guardedNames(guards []*Guard) []dns.Name {
	return lo.Map(guards, func(g *Guard, _ int) dns.Name { return g.Name })
}

func (s *Survey) applyLifts(ctx context.Context, zone *Zone, guards []*Guard) {
	state := GuardDone
	if err := zone.liftAll(ctx, guardedNames(guards)); err != nil {
		state = GuardFailed
		s.gap(err)
	}
	for _, guard := range guards {
		guard.Lift, guard.State = true, state
	}
}

func (s *Survey) applyMakes(ctx context.Context, zone *Zone, guards []*Guard) {
	if len(guards) == 0 {
		return
	}
	protected, err := zone.ensureProtected(ctx, lo.Map(guards, func(g *Guard, _ int) dns.Protection {
		return newProtection(g.Name, g.account)
	}))
	unmade := GuardOverQuota
	if err != nil && !errors.Is(err, dns.ErrQuota) {
		unmade = GuardFailed
		s.gap(fmt.Errorf("protecting records in zone %s: %w", zone.Info, err))
	}
	for _, guard := range guards {
		if guard.State = unmade; protected.Has(guard.Name) {
			guard.State = GuardDone
		}
	}
	// A record may have gone since the survey, and its protection would block the next claim.
	made := lo.Filter(guards, func(g *Guard, _ int) bool { return accountOf(protected[g.Name]) == g.account })
	read, err := zone.Read(ctx, guardedNames(made), dns.Fresh)
	if err != nil {
		s.gap(err)
		return
	}
	s.applyLifts(ctx, zone, lo.Reject(made, func(g *Guard, _ int) bool { return read.Find(g.Name, dns.CNAME).Exists() }))
}
