package simulation

import (
	"fmt"
	"hash/fnv"
	"maps"
	"math/rand/v2"
	"slices"
	"sync"
	"time"

	"terraform-provider-shared/internal/certs"
	"terraform-provider-shared/internal/dns"
	"terraform-provider-shared/internal/test/memhost"
)

var (
	// proofs are ACM's records, in two zones.
	proofs = []dns.Record{
		{Name: "_r.a.example.com", Type: dns.CNAME, Value: "_t.acm-validations.aws"},
		{Name: "_r.b.example.com", Type: dns.CNAME, Value: "_t.acm-validations.aws"},
		{Name: "_r.c.example.org", Type: dns.CNAME, Value: "_t.acm-validations.aws"},
	}
	allRecords = append(slices.Clone(proofs),
		dns.Record{Name: "k._domainkey.example.com", Type: dns.CNAME, Value: "k.dkim.example.net"},
		dns.Record{Name: sharedSet, Type: dns.TXT, Value: "one"},
		dns.Record{Name: sharedSet, Type: dns.TXT, Value: "two"},
	)
	regions  = []certs.Region{"us-east-1", "eu-west-1"}
	identity = certs.Identity{Partition: "aws", Account: "111111111111"}
)

const (
	sharedSet dns.Name = "example.com"
	elsewhere string   = "elsewhere.example.net."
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

	committed     event = "commit"
	lostRace      event = "lost race"
	recordDeleted event = "record deleted"
	recordKept    event = "record kept"
	claimDeferred event = "claim deferred"
	deletedByHand event = "deletion by hand"
	otherValue    event = "another tool's value"
	abandoned     event = "abandoned rotation"
	swept         event = "sweep"
)

var (
	faults = []event{
		lostReply, resent, lateBatch, duplicateBatch, busy, stalled, denied, killedBefore, killedAfter, interrupted, slowRegion, deniedRegion,
	}
	notableEvents = []event{committed, lostRace, recordDeleted, recordKept, claimDeferred, deletedByHand, otherValue, abandoned, swept}
)

// world is one schedule: DNS, ACM, the clients, and what the checks know. The store's lock guards it all.
type world struct {
	*memhost.Store
	seed  uint64
	start time.Time
	// Each schedule has its own few faults, which finds more than all at once.
	faults    []event
	faultRate float64
	torn      bool
	// span is how long the actors pause. A short one makes races, and a long one lets evidence age.
	span time.Duration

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
	w := &world{
		Store: memhost.NewStore("example.com", "example.org"),
		seed:  seed, start: time.Now(), traced: traced, seen: map[event]int{}, knowledge: newKnowledge(),
	}
	dice := w.dice("world")
	w.faults = slices.DeleteFunc(slices.Clone(faults), func(event) bool { return dice.IntN(3) > 0 })
	w.faultRate, w.torn, w.span = pick(dice, 0.02, 0.1, 0.3), dice.IntN(3) == 0, pick(dice, time.Second, time.Second, 20*time.Second)
	for _, record := range allRecords {
		value := pick(dice, record.Stored(), elsewhere, record.Stored(), "", "", "", "", "", "", "")
		if value != "" && (value != elsewhere || record.Type == dns.CNAME) {
			w.edit(record, func(values []string) []string { return append(values, value) })
			w.foreign[record] = true
		}
	}
	return w
}

func (w *world) play() {
	var actors sync.WaitGroup
	clients := make([]*client, 2+w.dice("clients").IntN(3))
	for i := range clients {
		clients[i] = newClient(w, i)
	}
	for _, c := range clients {
		actors.Go(c.work)
	}
	actors.Go(w.meddle)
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

// meddle is everyone who does not apply a configuration.
func (w *world) meddle() {
	dice := w.dice("meddler")
	for range dice.IntN(9) {
		time.Sleep(between(dice, 0, 2*w.span))
		if dice.IntN(10) == 0 {
			w.sweep()
			continue
		}
		w.locked(func() {
			switch record := pick(dice, allRecords...); dice.IntN(8) {
			case 0:
				w.deleteByHand(record)
			case 1, 2:
				w.toggleOtherValue(pick(dice, `"theirs"`, `"x" "y"`))
			case 3, 4:
				c := w.request(pick(dice, regions...), []dns.Record{pick(dice, proofs[0], pick(dice, proofs...))})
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

// edit changes a record's set as another tool would.
func (w *world) edit(record dns.Record, change func([]string) []string) {
	set := w.Sets.Find(record.Name, record.Type)
	if !set.Exists() {
		set.TTL = 7
	}
	set.Values = change(slices.Clone(set.Values))
	w.Sets = maps.Clone(w.Sets)
	w.Sets.Put(set)
}

func (w *world) toggleOtherValue(value string) {
	w.seen[otherValue]++
	w.log("another tool toggles %s", value)
	w.edit(dns.Record{Name: sharedSet, Type: dns.TXT}, func(values []string) []string {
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
	w.Lock()
	defer w.Unlock()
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
