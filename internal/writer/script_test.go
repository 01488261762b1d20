package writer

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/cockroachdb/datadriven"
	"github.com/stretchr/testify/require"

	"terraform-provider-shared/internal/dns"
	"terraform-provider-shared/internal/ledger"
)

// TestScripts gives next the events in testdata. Run it with -rewrite to accept new output, and read the diff.
//
// A case is "want" or "release" with options, and then one event a line, each followed by what is true of it:
//
//	decided      on a read that shows rev=TEXT, or no sidecar
//	sent         with the class of its error, if any
//	reread       after a batch of tasks=N and requesters=N
//	read-failed
//
// The output repeats each event beside its effect.
func TestScripts(t *testing.T) {
	datadriven.Walk(t, "testdata", func(t *testing.T, path string) {
		datadriven.RunTest(t, path, func(t *testing.T, d *datadriven.TestData) string {
			a := startOf(d)
			var output strings.Builder
			var todo effect
			for line := range strings.SplitSeq(d.Input, "\n") {
				require.NotEqual(t, finish, todo, "%s: the task ended before %q", d.Pos, line)
				a, todo = next(a, parseEvent(t, a.Key, line))
				fmt.Fprintf(&output, "%s => %s\n", line, show(a, todo))
			}
			return output.String()
		})
	})
}

func startOf(d *datadriven.TestData) attempt {
	record := dns.Record{Name: "_r.example.com", Type: dns.CNAME, Value: "example.net"}
	if d.HasArg("txt") {
		record.Type = dns.TXT
	}
	step := ledger.Step{Key: ledger.KeyOf(record), Action: ledger.Release{IDs: []ledger.ClaimID{"aaaaaaaa"}}}
	if d.Cmd == "want" {
		step.Action = ledger.Want{
			Claim: ledger.Claim{ID: "aaaaaaaa"}, Record: record, SetTTL: d.HasArg("set-ttl"), ForceWrite: d.HasArg("force"),
		}
	}
	task := Task{Step: step}
	if d.HasArg("against-rev-a") {
		task.Against = &ledger.Pair{Key: step.Key, Sets: withRev(step.Key, "a")}
	}
	return attempt{Task: task}
}

func withRev(key ledger.Key, rev string) dns.Sets {
	sets := dns.Sets{}
	if rev != "" {
		sets.Add(dns.Set{Name: key.Sidecar(), Type: dns.TXT, Values: []string{rev}})
	}
	return sets
}

// words are those of one line. Each must be used, so that a misspelt one fails the test.
type words map[string]string

func (w words) take(word string) (string, bool) {
	value, found := w[word]
	delete(w, word)
	return value, found
}

func (w words) has(word string) bool {
	_, found := w.take(word)
	return found
}

func (w words) count(word string) int {
	value, _ := w.take(word)
	n, _ := strconv.Atoi(value)
	return max(n, 1)
}

func parseEvent(t *testing.T, key ledger.Key, line string) event {
	fields, w := strings.Fields(line), words{}
	for _, field := range fields[1:] {
		word, value, _ := strings.Cut(field, "=")
		w[word] = value
	}
	defer func() { require.Empty(t, w, line) }()
	switch fields[0] {
	case "decided":
		return parseDecided(key, w)
	case "sent":
		classes := map[string]error{
			"refused": dns.ErrRefused, "denied": dns.ErrDenied, "full": dns.ErrFull, "busy": dns.ErrBusy,
			"lost-race": dns.Mark(dns.ErrRefused, dns.ErrLostRace), "garbled": errors.New("garbled"),
		}
		for word, class := range classes {
			if w.has(word) {
				return sent{err: class}
			}
		}
		return sent{receipt: "receipt"}
	case "reread":
		own := w.has("name-changed")
		return reread{
			nameChanged: own, batchChanged: own || w.has("other-name-changed"), zoneLocked: w.has("locked"),
			tasks: w.count("tasks"), requesters: w.count("requesters"), half: w.count("half"),
		}
	}
	require.Equal(t, "read-failed", fields[0])
	return readFailed{err: errors.New("no read")}
}

func parseDecided(key ledger.Key, w words) decided {
	rev, _ := w.take("rev")
	outcome := ledger.Outcome{
		CreatedRecord: w.has("creates"), DeletedRecord: w.has("deletes"), ChangedTTL: w.has("sets-ttl"),
		VerifyAfter: w.has("first-sidecar"), Deferred: w.has("deferred"),
	}
	outcome.Changed = w.has("changes") || outcome.CreatedRecord || outcome.DeletedRecord || outcome.ChangedTTL ||
		outcome.VerifyAfter
	if kept, found := w.take("kept"); found {
		outcome.Kept.Reason = map[string]ledger.KeepReason{
			"claimed": ledger.KeptClaimed, "claim-lost": ledger.KeptClaimLost, "refused": ledger.KeptRefused,
			"external": ledger.KeptExternal,
		}[kept]
	}
	if w.has("conflict") {
		outcome.Err = errors.New("conflict")
	}
	if w.has("query") {
		outcome.UsageQuery = &ledger.UsageQuery{}
	}
	return decided{
		seen: withRev(key, rev), fresh: w.has("fresh"), outcome: outcome,
		writes: outcome.Changed || w.has("others-write"), confirmBefore: w.has("confirm-before"),
		tooLarge: w.has("too-large"), callerAsks: outcome.UsageQuery != nil || w.has("sibling-asks"),
	}
}

func show(a attempt, todo effect) string {
	parts := []string{string(todo)}
	add := func(applies bool, format string, args ...any) {
		if applies {
			parts = append(parts, fmt.Sprintf(format, args...))
		}
	}
	want, _ := a.Action.(ledger.Want)
	result := a.result
	switch todo {
	case read:
		add(true, "%s", []string{"cached", "fresh", "two equal"}[a.needs])
		add(a.Earlier.MayHaveMadeSidecar, "may have made the sidecar")
		add(want.ForceWrite && !a.Earlier.Committed, "must write")
		add(want.SetTTL, "sets the TTL")
	case sleep:
		add(true, "at least %s", pauseAfter(a.setbacks, 0))
	case split:
		add(true, "%s", a.part)
	case finish:
		add(result.Err != nil, "error: %v", result.Err)
		add(result.Untouched, "untouched")
		add(result.Changed, "changed")
		add(result.CreatedRecord, "created")
		add(result.DeletedRecord, "deleted")
		add(result.Deferred, "deferred")
		add(result.Kept.Reason != "", "kept because %s", result.Kept.Reason)
		add(result.Receipt != "", "with a receipt")
		add(result.HostRefusal != nil, "after: %v", result.HostRefusal)
	}
	return strings.Join(parts, ", ")
}
