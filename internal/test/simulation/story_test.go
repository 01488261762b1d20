package simulation

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/stretchr/testify/require"

	"terraform-provider-shared/internal/dns"
	"terraform-provider-shared/internal/test/awssim"
	"terraform-provider-shared/internal/test/simtest"
)

// storyDomain is the one whose zone moves.
const storyDomain = "dev.example.com"

// layout is how the old and the new zone stand to each other.
type layout string

const (
	twinsAtRegistrar layout = "twins at the registrar"
	twinsUnderParent layout = "twins under a parent"
	childSplitsOff   layout = "a child splits off"
	childMergesBack  layout = "a child merges back"
	// childMovesUp leaves a parent that is out of reach for a new one.
	childMovesUp layout = "a child moves to a new parent"
)

// resolverView is what the provider's resolver sees.
type resolverView string

const (
	seesPublic  resolverView = "public"
	seesPrivate resolverView = "private"
	seesNothing resolverView = "failing"
	notAsked    resolverView = "off"
)

// story is the move of one zone, with no faults and no races: teams and the zone's owner take turns.
type story struct {
	*simtest.Bed
	dice     *rand.Rand
	layout   layout
	resolver resolverView
	// next is empty until the new zone is made.
	old, next awssim.ZoneID
	switched  bool
	teams     []*team
	// excused are the records that a warning has named, or that came with a copy of the zone.
	excused  map[storedAt]bool
	counter  int
	trace    []string
	breaches []string
}

type storedAt struct {
	zone awssim.ZoneID
	name dns.Name
}

func newStory(b *simtest.Bed, seed uint64) *story {
	s := &story{Bed: b, dice: rand.New(rand.NewPCG(seed, 0)), old: b.Zone, excused: map[storedAt]bool{}}
	s.layout = pick(s.dice, twinsAtRegistrar, twinsAtRegistrar, twinsUnderParent, childSplitsOff, childMergesBack,
		childMovesUp)
	s.resolver = pick(s.dice, seesPublic, seesPublic, seesPrivate, seesNothing, notAsked)
	s.log("%s, and the resolver is %s", s.layout, s.resolver)
	if s.layout == childMovesUp {
		s.DeleteZone(s.Zone)
		s.Zone = s.CreateZone(awssim.ZoneSpec{Name: "example.com", Account: "999999999999"})
	}
	if s.layout != twinsAtRegistrar && s.layout != childSplitsOff {
		s.old = s.CreateZone(awssim.ZoneSpec{Name: storyDomain})
		require.NoError(s.T, s.Delegate(s.Zone, s.old))
	}
	if s.resolver == seesPrivate {
		s.CreateZone(awssim.ZoneSpec{Name: "example.com", Private: true})
		s.ResolveInside(true)
	}
	for i := range 2 + s.dice.IntN(2) {
		s.teams = append(s.teams, newTeam(s, i))
	}
	return s
}

func (s *story) play() {
	turns := func(most int) {
		for range s.dice.IntN(most + 1) {
			pick(s.dice, s.teams...).act()
		}
	}
	for _, t := range s.teams {
		t.act()
	}
	for _, change := range []func(){s.makeNewZone, s.editOwnServers, s.switchZones} {
		change()
		for _, t := range s.teams {
			t.checkPlanIsNotSilent()
		}
		turns(5)
	}
	for _, t := range s.teams {
		t.destroy()
	}
	s.checkNothingIsLeft()
}

func (s *story) apexOf(zone awssim.ZoneID) string {
	if slices.Contains(s.Zones(storyDomain), zone) {
		return storyDomain
	}
	return "example.com"
}

// makeNewZone leaves it empty, or copies the old one's records, with or without their sidecars.
func (s *story) makeNewZone() {
	switch s.layout {
	case twinsAtRegistrar, childMovesUp:
		s.next = s.CreateZone(awssim.ZoneSpec{Name: "example.com"})
	case twinsUnderParent, childSplitsOff:
		s.next = s.CreateZone(awssim.ZoneSpec{Name: storyDomain})
	case childMergesBack:
		s.next = s.Zone
	}
	records := s.dice.IntN(4) > 0
	sidecars := records && s.dice.IntN(3) > 0
	s.log("the new zone %s gets records: %t, and sidecars: %t", s.next, records, sidecars)
	for _, set := range s.Records(s.old) {
		if isSidecar := strings.HasPrefix(set.Name, "_claims"); isSidecar && sidecars || !isSidecar && records {
			s.In(s.next).Put(set.Name, set.Type, set.Values()...)
			s.excused[storedAt{zone: s.next, name: dns.CanonicalName(set.Name)}] = true
		}
	}
}

// editOwnServers puts the other zone's name servers in a zone's own NS set, which changes nothing at the parent.
func (s *story) editOwnServers() {
	for _, pair := range [][2]awssim.ZoneID{{s.old, s.next}, {s.next, s.old}} {
		own, other := s.NameServers(pair[0]), s.NameServers(pair[1])
		servers := pick(s.dice, own, slices.Concat(own, other), other)
		s.log("the NS set of %s is %v", pair[0], servers)
		s.In(pair[0]).Put(s.apexOf(pair[0]), "NS", servers...)
	}
}

func (s *story) switchZones() {
	if s.switched = s.dice.IntN(5) > 0; !s.switched {
		return
	}
	s.log("DNS switches to %s", s.next)
	switch s.layout {
	case twinsAtRegistrar, childMovesUp:
		s.Register(s.next)
	case twinsUnderParent, childSplitsOff:
		require.NoError(s.T, s.Delegate(s.Zone, s.next))
	case childMergesBack:
		s.Remove(storyDomain, "NS")
	}
}

// servingIsVisible reports whether the zones in reach and the resolver show which zone serves.
func (s *story) servingIsVisible() bool {
	return s.next == "" || s.resolver == seesPublic || s.layout != twinsAtRegistrar && s.layout != childMovesUp
}

// served asks true DNS.
func (s *story) served(record dns.Record) bool {
	return slices.Contains(s.Lookup(string(record.Name), string(record.Type)), stored(record))
}

// contents is all that the two zones hold.
func (s *story) contents() string {
	if s.next == "" {
		return s.In(s.old).Text()
	}
	return s.In(s.old).Text() + s.In(s.next).Text()
}

func (s *story) log(format string, args ...any) {
	s.trace = append(s.trace, fmt.Sprintf(format, args...))
}

func (s *story) breach(format string, args ...any) {
	s.log("BREACH "+format, args...)
	s.breaches = append(s.breaches, fmt.Sprintf(format, args...))
}
