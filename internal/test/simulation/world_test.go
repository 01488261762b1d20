package simulation

import (
	"fmt"
	"hash/fnv"
	"math/rand/v2"
	"slices"
	"sync"
	"time"

	"terraform-provider-shared/internal/claims"
	"terraform-provider-shared/internal/ledger"
)

const (
	zoneID claims.ZoneID = "Z1"
	target ledger.Name   = "_t.acm-validations.aws"
)

var (
	recordNames = []ledger.Name{"_r.a.example.com", "_r.b.example.com", "_r.c.example.com"}
	regions     = []claims.Region{"us-east-1", "eu-west-1"}
	identity    = claims.Identity{Partition: "aws", Account: "111111111111"}
)

// event is something that a schedule may contain.
type event string

const (
	lostReply      event = "lost reply"
	resent         event = "resent batch"
	lateBatch      event = "late batch"
	duplicateBatch event = "duplicate batch"
	throttled      event = "throttling"
	priorRequest   event = "PriorRequestNotComplete"
	serverError    event = "5xx"
	denied         event = "denial"
	killedBefore   event = "kill before a call"
	killedAfter    event = "kill after a call"
	interrupted    event = "interrupt"

	committed     event = "commit"
	lostRace      event = "lost race"
	recordDeleted event = "record deleted"
	recordKept    event = "record kept"
	claimHeld     event = "claim held"
	deletedByHand event = "deletion by hand"
)

var (
	faults        = []event{lostReply, resent, lateBatch, duplicateBatch, throttled, priorRequest, serverError, denied, killedBefore, killedAfter, interrupted}
	notableEvents = []event{committed, lostRace, recordDeleted, recordKept, claimHeld, deletedByHand}
)

// world is one schedule: AWS, the clients, and what the checks know.
type world struct {
	seed  uint64
	start time.Time
	// Each schedule has its own few faults, which finds more than all at once.
	faults    []event
	faultRate float64
	pageSize  int
	torn      bool

	mu           sync.Mutex
	zone         map[ledger.Name]ledger.RecordSet
	certificates []*certificate
	resources    []*resource
	knowledge
	calm     bool
	seen     map[event]int
	breaches []string
	traced   bool
	trace    []string
}

// certificate needs one record while it is in use.
type certificate struct {
	arn    claims.ARN
	record ledger.Name
	// inUseSince is zero while it is idle.
	inUseSince time.Time
}

func newWorld(seed uint64, traced bool) *world {
	w := &world{seed: seed, start: time.Now(), traced: traced, zone: map[ledger.Name]ledger.RecordSet{}, seen: map[event]int{}, knowledge: newKnowledge()}
	dice := w.dice("world")
	w.faults = slices.DeleteFunc(slices.Clone(faults), func(event) bool { return dice.IntN(3) > 0 })
	w.faultRate, w.pageSize, w.torn = pick(dice, 0.02, 0.1, 0.3), pick(dice, 1, 3, 300, 300), dice.IntN(3) == 0
	for i, name := range recordNames {
		if value := pick(dice, target, "elsewhere.example.net", target, "", "", "", "", "", "", ""); value != "" {
			w.zone[name] = ledger.RecordSet{Name: name, Type: ledger.CNAME, TTL: 7, Values: []string{string(value)}}
			w.foreign[name] = true
		}
		arn := claims.ARN{Identity: identity, Region: pick(dice, regions...), ID: fmt.Sprintf("%08d", i)}
		w.certificates = append(w.certificates, &certificate{arn: arn, record: name})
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
			c.inUseSince = time.Time{}
		}
	})
	time.Sleep(time.Minute) // Late batches land.
	for _, c := range clients {
		c.converge()
	}
	for _, c := range clients {
		actors.Go(c.leave)
	}
	actors.Wait()
	w.checkEnd()
}

// meddle is everyone who does not use this provider.
func (w *world) meddle() {
	dice := w.dice("meddler")
	for range dice.IntN(5) {
		time.Sleep(between(dice, 0, 3*time.Second))
		c := pick(dice, w.certificates...)
		w.locked(func() {
			switch {
			case w.zone[c.record].Name != "" && dice.IntN(4) == 0:
				w.deleteByHand(c.record)
			case c.inUseSince.IsZero():
				c.inUseSince = time.Now()
				w.log("a certificate that needs %s goes into use", c.record)
			default:
				c.inUseSince = time.Time{}
				w.log("a certificate that needs %s goes out of use", c.record)
			}
		})
	}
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
