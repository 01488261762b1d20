package simulation

import (
	"fmt"
	"hash/fnv"
	"math/rand/v2"
	"slices"
	"sync"
	"time"

	"terraform-provider-shared/internal/certs"
	"terraform-provider-shared/internal/dns"
)

const (
	sharedSet  dns.Name = "example.com"
	movingName dns.Name = "c.example.org"
	elsewhere  string   = "elsewhere.example.net."
	// acmTarget lacks its last digit of 32, since each domain has a target of its own.
	acmTarget          = "_0123456789abcdef0123456789abcde%d.abcdefghij.acm-validations.aws"
	acmLabel  dns.Name = "_fedcba9876543210fedcba9876543210."
)

var (
	// proofs are ACM's records, in two zones.
	proofs = []dns.Record{
		{Name: acmLabel + "a.example.com", Type: dns.CNAME, Value: fmt.Sprintf(acmTarget, 0)},
		{Name: acmLabel + "b.example.com", Type: dns.CNAME, Value: fmt.Sprintf(acmTarget, 1)},
		{Name: acmLabel + movingName, Type: dns.CNAME, Value: fmt.Sprintf(acmTarget, 2)},
	}
	usualRecords = append(slices.Clone(proofs),
		dns.Record{Name: "k._domainkey.example.com", Type: dns.CNAME, Value: "k.dkim.example.net"},
		dns.Record{Name: sharedSet, Type: dns.TXT, Value: "one"},
		dns.Record{Name: sharedSet, Type: dns.TXT, Value: "two"},
	)
	movingValue = dns.Record{Name: movingName, Type: dns.TXT, Value: "three"}

	regions = []certs.Region{"us-east-1", "eu-west-1"}
	// Every certificate is in certificateAccount. The zones can be written from both.
	certificateAccount = certs.Identity{Partition: "aws", Account: "111111111111"}
	dnsAccount         = certs.Identity{Partition: "aws", Account: "222222222222"}
)

// event is something that a schedule may contain.
type event string

const (
	lostReply      event = "lost reply"
	resent         event = "resent batch"
	lateBatch      event = "late batch"
	duplicateBatch event = "duplicate batch"
	busy           event = "busy answer"
	stalled        event = "stall"
	denied         event = "denial"
	killedBefore   event = "kill before a call"
	killedAfter    event = "kill after a call"
	interrupted    event = "interrupt"
	slowRegion     event = "slow region"
	deniedRegion   event = "denied region"

	committed       event = "commit"
	lostRace        event = "lost race"
	recordDeleted   event = "record deleted"
	recordKept      event = "record kept"
	claimDeferred   event = "claim deferred"
	deletedByHand   event = "deletion by hand"
	otherValue      event = "another tool's value"
	abandoned       event = "abandoned rotation"
	swept           event = "sweep"
	delegationMoved event = "delegation moved"
	heldTwice       event = "record held in two zones"
	oldCopyReleased event = "old copy released"
	keptForAccount  event = "record kept under the DNS account"
	excusedLeaving  event = "certificate excused as leaving"
	caaRefused      event = "CAA value refused"
	caaKept         event = "CAA value kept"
)

var (
	faults = []event{
		lostReply, resent, lateBatch, duplicateBatch, busy, stalled, denied,
		killedBefore, killedAfter, interrupted, slowRegion, deniedRegion,
	}
	notableEvents = []event{
		committed, lostRace, recordDeleted, recordKept, claimDeferred, deletedByHand, otherValue, abandoned, swept,
		delegationMoved, heldTwice, oldCopyReleased, keptForAccount, excusedLeaving, caaRefused, caaKept,
	}
)

// world is one schedule: DNS, ACM, the clients, and what the checks know.
type world struct {
	seed  uint64
	start time.Time
	// Each schedule has its own few faults and circumstances, which finds more than all at once.
	faults                                        []event
	faultRate                                     float64
	torn, twoAccounts, daysPass, hasCAA, resolves bool
	move                                          *move
	// span is how long the actors pause. A short one makes races, and a long one lets evidence age.
	span time.Duration

	zones    []*zone
	com, org *zone
	registry registry
	// records are those that a configuration may want, and entries are all their copies.
	records []dns.Record
	entries []entry
	// favourite is the record that is wanted most, so that clients meet there.
	favourite dns.Record

	// mu guards the rest, the zones' contents and the move.
	mu           sync.Mutex
	certificates []*certificate
	resources    []*resource
	knowledge
	calm     bool
	seen     map[event]int
	breaches []string
	traced   bool
	trace    []string
}

func newWorld(seed uint64, traced bool) *world {
	w := &world{seed: seed, start: time.Now(), traced: traced, seen: map[event]int{}, knowledge: newKnowledge()}
	dice := w.dice("world")
	w.faults = slices.DeleteFunc(slices.Clone(faults), func(event) bool { return dice.IntN(3) > 0 })
	w.faultRate, w.torn = pick(dice, 0.02, 0.1, 0.3), dice.IntN(3) == 0
	w.span = pick(dice, time.Second, time.Second, 20*time.Second)
	w.twoAccounts, w.daysPass, w.hasCAA = dice.IntN(4) == 0, dice.IntN(4) == 0, dice.IntN(4) == 0

	w.com, w.org = w.addZone("com", "example.com"), w.addZone("org", "example.org")
	w.registry, w.resolves = registry{}, w.dice("resolver").IntN(2) == 0
	w.registry.register(w.com)
	w.registry.register(w.org)
	w.records, w.favourite = slices.Clone(usualRecords), proofs[0]
	if dice.IntN(5) == 0 {
		w.planMove(dice)
		w.records, w.favourite = append(w.records, movingValue), proofs[2]
	}
	if w.hasCAA {
		w.records = append(w.records, caaValues...)
	}
	for _, record := range w.records {
		w.entries = append(w.entries, w.entryOf(record, false), w.entryOf(record, true))
	}
	w.entries = slices.Compact(w.entries)
	for _, e := range w.entries {
		value := pick(dice, stored(e.Record), elsewhere, stored(e.Record), "", "", "", "", "", "", "")
		if value != "" && (value != elsewhere || e.Type == dns.CNAME) {
			e.zone.edit(e.Name, e.Type, func(values []string) []string { return append(values, value) })
			w.foreign[e] = true
		}
	}
	return w
}

func (w *world) play() {
	w.log("two accounts: %t, days pass: %t, CAA: %t, zones: %d", w.twoAccounts, w.daysPass, w.hasCAA, len(w.zones))
	if w.daysPass && w.dice("clock").IntN(2) == 0 {
		time.Sleep(24*time.Hour - w.span) // The races straddle midnight.
	}
	var actors sync.WaitGroup
	clients := make([]*client, 2+w.dice("clients").IntN(3))
	for i := range clients {
		clients[i] = newClient(w, i)
	}
	for _, c := range clients {
		actors.Go(c.work)
	}
	actors.Go(w.meddle)
	if dice := w.dice("registrar"); w.move != nil && dice.IntN(4) > 0 {
		actors.Go(func() {
			time.Sleep(between(dice, 0, 6*w.span))
			w.locked(w.switchDelegation)
		})
	}
	actors.Wait()

	w.locked(func() {
		w.calm = true
		for _, c := range w.certificates {
			c.inUseSince, c.stuck, c.deleted = time.Time{}, false, c.deleted || c.unclaimed
		}
	})
	time.Sleep(2 * longestDelay) // Late batches land.
	for _, c := range clients {
		c.converge()
	}
	for _, c := range clients {
		actors.Go(c.leave)
	}
	actors.Wait()
	w.checkEnd()
	time.Sleep(time.Hour) // Shared fetches outlive their callers.
}

// rest is an actor's pause between two deeds. Days come in few sizes, so that actors still meet.
func (w *world) rest(dice *rand.Rand, longest time.Duration) {
	if w.daysPass {
		time.Sleep(pick(dice, 0, 0, 0, 25*time.Hour, 25*time.Hour, 50*time.Hour))
	}
	time.Sleep(between(dice, 0, longest))
}

// meddle is everyone who does not apply a configuration.
func (w *world) meddle() {
	dice := w.dice("meddler")
	for range dice.IntN(9) {
		w.rest(dice, 2*w.span)
		if dice.IntN(8) == 0 {
			w.sweep(w.pickAccount(dice), nil)
			continue
		}
		w.locked(func() {
			switch dice.IntN(8) {
			case 0:
				w.deleteByHand(pick(dice, w.entries...))
			case 1, 2:
				w.toggleOtherValue(pick(dice, `"theirs"`, `"x" "y"`))
			case 3, 4:
				c := w.request(dice, []dns.Record{pick(dice, w.favourite, pick(dice, proofs...))})
				c.unclaimed, c.issued = true, dice.IntN(3) > 0
				if c.issued && dice.IntN(2) == 0 {
					w.toggleUse(c)
				}
			default:
				if len(w.certificates) > 0 {
					w.toggleUse(pick(dice, w.certificates...))
				}
			}
		})
	}
}

func (w *world) pickAccount(dice *rand.Rand) certs.Identity {
	if w.twoAccounts {
		return pick(dice, certificateAccount, dnsAccount)
	}
	return certificateAccount
}

func (w *world) toggleOtherValue(value string) {
	w.seen[otherValue]++
	w.log("another tool toggles %s", value)
	w.com.edit(sharedSet, dns.TXT, func(values []string) []string {
		if i := slices.Index(values, value); i >= 0 {
			return slices.Delete(values, i, i+1)
		}
		return append(values, value)
	})
}

// dice depend on the seed, the time and a label, and not on the order in which
// goroutines ask. That is what makes a schedule replay.
func (w *world) dice(label string) *rand.Rand {
	hash := fnv.New64a()
	_, _ = hash.Write([]byte(label))
	return rand.New(rand.NewPCG(w.seed*0x9e3779b97f4a7c15+uint64(time.Since(w.start)), hash.Sum64()))
}

func pick[T any](dice *rand.Rand, choices ...T) T { return choices[dice.IntN(len(choices))] }

func between(dice *rand.Rand, low, high time.Duration) time.Duration {
	return low + time.Duration(dice.Int64N(int64(high-low)))
}

func (w *world) locked(do func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	do()
}

// log and breach need the lock.
func (w *world) log(format string, args ...any) {
	if w.traced {
		w.trace = append(w.trace, fmt.Sprintf("%9.4f ", time.Since(w.start).Seconds())+fmt.Sprintf(format, args...))
	}
}

func (w *world) breach(format string, args ...any) {
	w.log("BREACH "+format, args...)
	w.breaches = append(w.breaches, fmt.Sprintf(format, args...))
}
