package ledger_test

import (
	"slices"
	"time"

	"github.com/stretchr/testify/require"

	"terraform-provider-shared/internal/ledger"
)

const (
	recordName  ledger.Name = "_3f2a.example.com"
	target      ledger.Name = "_9c1b.acm-validations.aws"
	otherTarget ledger.Name = "_0000.acm-validations.aws"
)

var (
	today   = time.Date(2026, 12, 31, 23, 0, 0, 0, time.UTC)
	account = ledger.NewAccountTag("111111111111")
	// unneeded is a search that found no certificate.
	unneeded = ledger.Evidence{Look: ledger.Looked, Account: account}
)

// store applies swaps to one pair as Route 53 would.
type store struct {
	t require.TestingT
	ledger.Pair
	revs uint64
}

func newStore(t require.TestingT) *store { return &store{t: t, Pair: ledger.Pair{Name: recordName}} }

func (s *store) withCNAME(value string) *store {
	s.AtName = []ledger.RecordSet{{Name: recordName, Type: ledger.CNAME, TTL: 60, Values: []string{value}}}
	return s
}

func (s *store) withTXT(values ...string) *store {
	s.AtSidecar = []ledger.RecordSet{{Name: recordName.Sidecar(), Type: ledger.TXT, TTL: 60, Values: values}}
	return s
}

func (s *store) txt() []string {
	if len(s.AtSidecar) == 0 {
		return nil
	}
	return slices.Clone(s.AtSidecar[0].Values)
}

func (s *store) sidecar() *ledger.Sidecar {
	sidecar, err := s.Sidecar()
	require.NoError(s.t, err)
	return sidecar
}

func (s *store) decide(steps ...ledger.Step) (ledger.Swap, []ledger.Outcome) {
	s.revs++
	return ledger.Decide(s.Pair, steps, ledger.NewRev(s.revs))
}

// commit reports whether the swap matched, and applies it only if so.
func (s *store) commit(swap ledger.Swap) bool {
	next := s.Pair
	for _, change := range swap.Changes {
		sets := &next.AtName
		if change.Set.Name != recordName {
			sets = &next.AtSidecar
		}
		switch {
		case change.Action == ledger.Create && len(*sets) == 0:
			*sets = []ledger.RecordSet{change.Set}
		case change.Action == ledger.Delete && len(*sets) == 1 && (*sets)[0].Equal(change.Set):
			*sets = nil
		default:
			return false
		}
	}
	s.Pair = next
	return true
}

func (s *store) do(step ledger.Step) ledger.Outcome {
	swap, outcomes := s.decide(step)
	require.True(s.t, s.commit(swap), "a swap must match the pair that it was decided on")
	return outcomes[0]
}

func want(id ledger.ClaimID, owner ledger.Owner, edits ...func(*ledger.Want)) ledger.Step {
	w := &ledger.Want{Claim: ledger.Claim{ID: id, Owner: owner, Since: today}, Target: target, TTL: 300, Account: account}
	for _, edit := range edits {
		edit(w)
	}
	return ledger.Step{Want: w, Evidence: unneeded}
}

func release(ids ...ledger.ClaimID) ledger.Step {
	return ledger.Step{Release: &ledger.Release{IDs: ids}, Evidence: unneeded}
}

func given(evidence ledger.Evidence, step ledger.Step) ledger.Step {
	step.Evidence = evidence
	return step
}

func ids(sidecar *ledger.Sidecar) []ledger.ClaimID {
	var found []ledger.ClaimID
	for _, claim := range sidecar.Claims() {
		found = append(found, claim.ID)
	}
	return found
}
