package fleet

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/samber/lo"

	"terraform-provider-shared/internal/certs"
	"terraform-provider-shared/internal/dns"
)

// GuardState is how the change of one protection stands. Scripts may rely on these words.
type GuardState string

// The states.
const (
	GuardPlanned   GuardState = "planned"
	GuardDone      GuardState = "done"
	GuardOverQuota GuardState = "over_quota"
	GuardFailed    GuardState = "failed"
)

// Guard is a protection that is to be made or lifted.
type Guard struct {
	Zone *Zone
	Name dns.Name
	Lift bool
	// Certificates counts those in use or exported that need the record.
	Certificates int
	State        GuardState
}

// Unprotectable lists the surveyed zones whose host has no protections.
func (s *Survey) Unprotectable() []dns.ZoneInfo {
	return lo.FilterMap(s.zones, func(z *Zone, _ int) (dns.ZoneInfo, bool) {
		_, can := z.Protector()
		return z.Info, !can
	})
}

// PlanProtect plans a protection for each existing CNAME that has a claim, or
// that a certificate in use needs, those with the most certificates first.
func (s *Survey) PlanProtect(ctx context.Context) []Guard {
	wanted := map[*Zone]map[dns.Name]int{}
	for _, zone := range s.zones {
		wanted[zone] = map[dns.Name]int{}
	}
	for _, entry := range s.Readable() {
		_, exists := entry.Pair.Find()
		if exists && entry.Pair.Type == dns.CNAME && len(entry.Sidecar.Claims()) > 0 && s.ofThisAccount(ctx, entry) {
			wanted[entry.Zone][entry.Pair.Name] = 0
		}
	}
	needs, _ := s.needs(ctx, certs.Summary.Active)
	for _, need := range needs {
		if need.Zone != nil && need.Pair.Serves(need.Record) {
			wanted[need.Zone][need.Record.Name] = len(need.Certificates)
		}
	}
	return s.planGuards(ctx, func(zone *Zone, protected protections) (guards []Guard) {
		for _, name := range slices.Sorted(slices.Values(lo.Keys(wanted[zone]))) {
			if !lo.HasKey(protected, name) {
				guards = append(guards, Guard{Name: name, Certificates: wanted[zone][name]})
			}
		}
		slices.SortStableFunc(guards, func(a, b Guard) int { return b.Certificates - a.Certificates })
		return append(s.lifts(protected, func(name dns.Name) bool { return !zone.sets.Find(name, dns.CNAME).Exists() }), guards...)
	})
}

// PlanLift plans to lift our protections. Those on another account's records stay, unless the scope names them.
func (s *Survey) PlanLift(ctx context.Context) []Guard {
	return s.planGuards(ctx, func(zone *Zone, protected protections) []Guard {
		return s.lifts(protected, func(name dns.Name) bool {
			return len(s.scope.Names) > 0 || s.ofThisAccount(ctx, zone.entry(cnameKey(name)))
		})
	})
}

func (s *Survey) lifts(protected protections, chosen func(dns.Name) bool) []Guard {
	return lo.FilterMap(protected.ours(), func(name dns.Name, _ int) (Guard, bool) {
		return Guard{Name: name, Lift: true}, s.scope.covers(cnameKey(name)) && chosen(name)
	})
}

func (s *Survey) planGuards(ctx context.Context, plan func(*Zone, protections) []Guard) []Guard {
	return lo.Flatten(inParallel(ctx, s, "checking the protections of zone", s.zones, func(zone *Zone) []Guard {
		protected, err := zone.protections(ctx)
		s.gap(err)
		if _, can := zone.Protector(); !can || err != nil {
			return nil
		}
		return lo.Map(plan(zone, protected), func(guard Guard, _ int) Guard {
			guard.Zone, guard.State = zone, GuardPlanned
			return guard
		})
	}))
}

// ApplyGuards carries out a plan, and gives it back with what really happened.
func (s *Survey) ApplyGuards(ctx context.Context, plan []Guard) []Guard {
	byZone := lo.PartitionBy(plan, func(g Guard) *Zone { return g.Zone })
	return lo.Flatten(inParallel(ctx, s, "changing the protections of zone", byZone, func(guards []Guard) []Guard {
		lifts, makes := lo.FilterReject(guards, func(g Guard, _ int) bool { return g.Lift })
		// Lifts go first, since they make room.
		return append(s.applyLifts(ctx, guards[0].Zone, lifts), s.applyMakes(ctx, guards[0].Zone, makes)...)
	}))
}

func guardedNames(guards []Guard) []dns.Name {
	return lo.Map(guards, func(g Guard, _ int) dns.Name { return g.Name })
}

func (s *Survey) applyLifts(ctx context.Context, zone *Zone, guards []Guard) []Guard {
	protector, _ := zone.Protector()
	state := GuardDone
	if err := protector.Lift(ctx, guardedNames(guards)); err != nil {
		state = GuardFailed
		s.gap(fmt.Errorf("lifting protections in zone %s: %w", zone.Info, err))
	}
	for i := range guards {
		guards[i].State = state
	}
	return guards
}

func (s *Survey) applyMakes(ctx context.Context, zone *Zone, guards []Guard) []Guard {
	if len(guards) == 0 {
		return nil
	}
	protected, err := zone.ensureProtected(ctx, guardedNames(guards))
	failed := GuardOverQuota
	if err != nil && !errors.Is(err, dns.ErrQuota) {
		failed = GuardFailed
		s.gap(fmt.Errorf("protecting records in zone %s: %w", zone.Info, err))
	}
	// A record may have gone since the survey, and its protection would block the next claim.
	_, orphans, err := zone.withRecords(ctx, lo.Intersect(guardedNames(guards), protected.ours()))
	s.gap(err)
	for i, guard := range guards {
		guards[i].State, guards[i].Lift = lo.Ternary(lo.HasKey(protected, guard.Name), GuardDone, failed), slices.Contains(orphans, guard.Name)
	}
	lifts, makes := lo.FilterReject(guards, func(g Guard, _ int) bool { return g.Lift })
	return append(makes, s.applyLifts(ctx, zone, lifts)...)
}
