package ledger_test

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/cockroachdb/datadriven"
	"github.com/stretchr/testify/require"

	"terraform-provider-shared/internal/dns"
	"terraform-provider-shared/internal/ledger"
)

// TestScripts runs the races in testdata/scripts. Run it with -rewrite to accept new output, and read the diff.
//
//	decide NAME   decides steps, one a line, and keeps the swap under a name
//	commit NAME   sends that swap
//	do            does both
//	put TYPE      replaces the set by hand, with one value a line
//
// A step is "want" or "release", a letter for the claim, any options, and for a value ": TYPE VALUE".
func TestScripts(t *testing.T) {
	datadriven.Walk(t, "testdata/scripts", func(t *testing.T, path string) {
		s, swaps := newStore(t), map[string]dns.Swap{}
		datadriven.RunTest(t, path, func(t *testing.T, d *datadriven.TestData) (output string) {
			name := ""
			if len(d.CmdArgs) > 0 {
				name = d.CmdArgs[0].Key
			}
			if d.Cmd == "put" {
				values := slices.Collect(strings.FieldsFuncSeq(d.Input, isNewline))
				s.Sets.Put(dns.Set{Name: recordName, Type: dns.Type(name), TTL: 77, Values: values})
				return s.show()
			}
			if d.Cmd != "commit" {
				var steps []ledger.Step
				for line := range strings.FieldsFuncSeq(d.Input, isNewline) {
					steps = append(steps, parseStep(t, line))
				}
				swap, outcomes := s.decide(steps...)
				swaps[name], output = swap, showOutcomes(outcomes)
			}
			if d.Cmd == "decide" {
				return output
			}
			if !s.commit(swaps[name]) {
				return output + "refused"
			}
			return output + s.show()
		})
	})
}

func isNewline(r rune) bool { return r == '\n' }

func parseStep(t *testing.T, line string) ledger.Step {
	head, tail, isValue := strings.Cut(line, ": ")
	words, on := strings.Fields(head), record
	has := func(option string) bool { return slices.Contains(words[2:], option) }
	if isValue {
		kind, text, _ := strings.Cut(tail, " ")
		value, err := dns.ParseValue(dns.Type(kind), text)
		require.NoError(t, err)
		on = dns.Record{Name: recordName, Type: dns.Type(kind), Value: value}
	}
	id := ledger.ClaimID(strings.Repeat(words[1], 8))
	one := want(id, ledger.Owner(words[1]), func(w *ledger.Want) {
		w.Record, w.CreateCAASet = on, has("consent")
		w.Adopt = has("adopting")
		if has("replacing-spf") {
			w.Replaces = []ledger.Key{ledger.KeyOf(dns.Record{Name: recordName, Type: dns.TXT, Value: "v=spf1 -all"})}
		}
	})
	one.Earlier.MayHaveMadeSidecar = has("verifying")
	if words[0] == "release" {
		one = step(on, ledger.Release{IDs: []ledger.ClaimID{id}})
	}
	if has("in-use") {
		one.Evidence = inUse
	}
	return one
}

func showOutcomes(outcomes []ledger.Outcome) (text string) {
	for _, o := range outcomes {
		switch {
		case o.Err != nil:
			text += fmt.Sprintln("> error:", o.Err)
		case o.Kept.Reason != "":
			text += fmt.Sprintln("> kept because", o.Kept)
		default:
			text += fmt.Sprintf("> changed=%t created=%t deleted=%t verify=%t\n", o.Changed, o.CreatedRecord, o.DeletedRecord,
				o.VerifyAfter)
		}
	}
	return text
}

var constant = regexp.MustCompile(`\.?_3f2a\.example\.com|v=shared1 rev=\w+ | (target|account|since)=[^ "]+|owner=\w+ `)

func (s *store) show() (text string) {
	for _, name := range slices.Sorted(maps.Keys(s.Sets)) {
		for _, set := range s.Sets[name] {
			line := fmt.Sprintf("%s %d %s %s", name, set.TTL, set.Type, strings.Join(set.Values, " | "))
			text += strings.TrimSpace(constant.ReplaceAllString(line, "")) + "\n"
		}
	}
	return text + "."
}
