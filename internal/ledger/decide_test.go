package ledger_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"terraform-provider-shared/internal/ledger"
)

const (
	a ledger.ClaimID = "aaaaaaaa"
	b ledger.ClaimID = "bbbbbbbb"
	c ledger.ClaimID = "cccccccc"
)

var inUse = ledger.Evidence{Look: ledger.Looked, Account: account, Needs: []ledger.Need{{Certificate: "arn", Target: target}}}

func adopting(w *ledger.Want)    { w.Adopt = true }
func retargeting(w *ledger.Want) { w.Target = otherTarget }

func TestOnlyTheLastReleaseDeletes(t *testing.T) {
	for _, secondOwner := range []ledger.Owner{"one", "two"} {
		s := newStore(t)
		assert.True(t, s.do(want(a, "one")).CreatedRecord)
		assert.False(t, s.do(want(b, secondOwner)).CreatedRecord)
		assert.False(t, s.do(want(b, secondOwner)).Changed, "a repeated claim writes nothing")

		assert.False(t, s.do(release(a)).DeletedRecord)
		assert.True(t, s.Serves(target))
		assert.Equal(t, []ledger.ClaimID{b}, ids(s.sidecar()))

		assert.True(t, s.do(release(b)).DeletedRecord)
		assert.Equal(t, newStore(t).Pair, s.Pair)
	}
}

func TestAStaleSwapFails(t *testing.T) {
	s := newStore(t)
	s.do(want(a, "one"))
	last, _ := s.decide(release(a))
	s.do(want(b, "two"))
	assert.False(t, s.commit(last), "another claim came first")
	s.do(release(b))
	assert.False(t, s.commit(last), "the same claims are back, under a new rev")
}

func TestARecordThatChangesHandsInOneSwapStays(t *testing.T) {
	s := newStore(t)
	s.do(want(a, "one"))
	swap, _ := s.decide(release(a), want(b, "two"))
	for _, change := range swap.Changes {
		assert.Equal(t, ledger.TXT, change.Set.Type)
	}
	require.True(t, s.commit(swap))
	assert.Equal(t, []ledger.ClaimID{b}, ids(s.sidecar()))
}

func TestARefusedStepDoesNotAffectItsNeighbour(t *testing.T) {
	s := newStore(t)
	swap, outcomes := s.decide(want(a, "one"), want(b, "two", retargeting))
	require.True(t, s.commit(swap))
	require.NoError(t, outcomes[0].Err)
	require.ErrorContains(t, outcomes[1].Err, "claimed by one")
	assert.Equal(t, []ledger.ClaimID{a}, ids(s.sidecar()))
}

func TestARecordMadeElsewhereIsKeptUnlessAdopted(t *testing.T) {
	for _, spelling := range []string{"_9c1b.acm-validations.aws.", "_9C1B.ACM-validations.aws", "9c1b.acm-validations.aws."} {
		s := newStore(t).withCNAME(spelling)
		before := s.Pair
		swap, _ := s.decide(want(a, "one"))
		assert.True(t, swap.Unproved, "the swap does not show that the CNAME is still there")
		s.do(want(a, "one"))
		assert.Equal(t, ledger.KeptExternal, s.do(release(a)).Kept)
		assert.Equal(t, before, s.Pair)

		s.do(want(a, "one"))
		s.do(want(b, "two", adopting))
		s.do(release(b))
		assert.True(t, s.do(release(a)).DeletedRecord, "adoption holds for all owners")
	}
}

func TestAnythingElseAtTheNameIsAConflict(t *testing.T) {
	for name, set := range map[string]ledger.RecordSet{
		"value":   {Type: ledger.CNAME, Values: []string{"elsewhere.example.net."}},
		"type":    {Type: ledger.TXT, Values: []string{`"hello"`}},
		"routing": {Type: ledger.CNAME, Values: []string{string(target)}, Routed: true},
	} {
		s := newStore(t)
		s.AtName = []ledger.RecordSet{set}
		swap, outcomes := s.decide(want(a, "one", adopting))
		require.ErrorAs(t, outcomes[0].Err, new(*ledger.ConflictError), name)
		assert.Empty(t, swap.Changes, name)
	}
}

func TestWhatKeepsARecordAtTheLastRelease(t *testing.T) {
	for name, test := range map[string]struct {
		evidence ledger.Evidence
		kept     ledger.KeepReason
	}{
		"in use":             {inUse, ledger.KeptInUse},
		"record not yet set": {ledger.Evidence{Look: ledger.Looked, Account: account, Needs: []ledger.Need{{Certificate: "arn"}}}, ledger.KeptInUse},
		"failed search":      {ledger.Evidence{Look: ledger.LookFailed}, ledger.KeptLookFailed},
		"another account":    {ledger.Evidence{Look: ledger.Looked, Account: ledger.NewAccountTag("222222222222")}, ledger.KeptOtherAccount},
	} {
		t.Run(name, func(t *testing.T) {
			s := newStore(t)
			s.do(want(a, "one"))
			assert.Equal(t, test.kept, s.do(given(test.evidence, release(a))).Kept)
			assert.True(t, s.Serves(target))
			assert.Empty(t, ids(s.sidecar()))

			collect := ledger.Step{Release: &ledger.Release{Collect: true}, Evidence: unneeded}
			assert.True(t, s.do(collect).DeletedRecord, "the header stayed, so a sweep can finish")
		})
	}
}

func TestOnlyACMsRecordsNeedEvidence(t *testing.T) {
	s := newStore(t)
	s.do(want(a, "one"))
	assert.True(t, s.do(given(ledger.Evidence{}, release(a))).NeedsEvidence)
	assert.Equal(t, []ledger.ClaimID{a}, ids(s.sidecar()))

	s = newStore(t)
	s.do(want(a, "one", func(w *ledger.Want) { w.Target = "key.dkim.amazonses.com" }))
	assert.Empty(t, s.sidecar().Account())
	assert.True(t, s.do(given(ledger.Evidence{}, release(a))).DeletedRecord)
}

func TestAHeldReleaseWritesNothing(t *testing.T) {
	s := newStore(t)
	s.do(want(a, "one"))
	swap, outcomes := s.decide(ledger.Step{Release: &ledger.Release{IDs: []ledger.ClaimID{a}, Hold: true}, Evidence: inUse})
	assert.True(t, outcomes[0].Held)
	assert.Empty(t, swap.Changes)
}

func TestWhatWasChangedByHandIsKept(t *testing.T) {
	claimed := func() *store {
		s := newStore(t)
		s.do(want(a, "one"))
		return s
	}
	s := claimed().withCNAME("elsewhere.example.net.")
	assert.Equal(t, ledger.RecordChanged, s.Status(a, "one", target))
	assert.Equal(t, ledger.External, s.Origin())
	assert.Equal(t, ledger.KeptChanged, s.do(release(a)).Kept)
	assert.True(t, s.Serves("elsewhere.example.net"))

	s = claimed()
	s.withTXT(append(s.txt(), `"do not delete"`)...)
	assert.Equal(t, ledger.KeptUnreadable, s.do(release(a)).Kept)
	assert.Contains(t, s.txt(), `"do not delete"`)

	s = claimed()
	s.withTXT(s.txt()[0])
	assert.Equal(t, ledger.ClaimMissing, s.Status(a, "one", target))
	assert.Equal(t, ledger.KeptClaimLost, s.do(release(a)).Kept)

	s = claimed()
	s.AtSidecar = nil
	s.do(want(a, "one"))
	assert.Equal(t, ledger.KeptExternal, s.do(release(a)).Kept, "other claims may have been lost with the sidecar")
}

func TestChangingOnesOwnValue(t *testing.T) {
	s := newStore(t)
	s.do(want(a, "one"))
	s.do(want(b, "two"))
	require.ErrorContains(t, s.do(want(a, "one", retargeting)).Err, "another resource claims it (two)")
	s.do(release(b))
	require.ErrorContains(t, s.do(given(inUse, want(a, "one", retargeting))).Err, "in use or exported needs it (arn)")
	assert.True(t, s.Serves(target))
	require.NoError(t, s.do(want(a, "one", retargeting)).Err)
	assert.Equal(t, ledger.Claimed, s.Status(a, "one", otherTarget))

	s = newStore(t).withCNAME(string(target))
	s.do(want(a, "one"))
	require.ErrorContains(t, s.do(want(a, "one", retargeting)).Err, "did not create it")
}

func TestOnlyTheSoleClaimantOfOurRecordChangesItsTTL(t *testing.T) {
	retime := func(w *ledger.Want) { w.TTL, w.Retime = 5, true }
	s := newStore(t)
	s.do(want(a, "one"))
	s.do(want(b, "two", retime))
	assert.EqualValues(t, 300, s.Record().TTL)
	s.do(release(a))
	s.do(want(b, "two", retime))
	assert.EqualValues(t, 5, s.Record().TTL)

	s = newStore(t).withCNAME(string(target))
	s.do(want(a, "one", retime))
	assert.EqualValues(t, 60, s.Record().TTL)
}

func TestSuccessDropsOnlyItsOwnKindOfPendingClaim(t *testing.T) {
	pendingFor := func(cert ledger.CertRef) func(*ledger.Want) {
		return func(w *ledger.Want) { w.Claim.Pending, w.Claim.Cert = true, cert }
	}
	s := newStore(t)
	s.do(want("killedaa", "one", pendingFor("us-east-1.1")))
	s.do(want(a, "one", pendingFor("us-east-1.2")))
	s.do(want(b, "two", pendingFor("us-east-1.1")))
	s.do(want(c, "one", pendingFor("us-east-1.1")))
	assert.Equal(t, ledger.ClaimPending, s.Status(c, "one", target))

	s.do(want(c, "one", func(w *ledger.Want) { w.Claim.Cert, w.Supersede = "us-east-1.1", true }))
	assert.ElementsMatch(t, []ledger.ClaimID{a, b, c}, ids(s.sidecar()))
	assert.Equal(t, ledger.Claimed, s.Status(c, "one", target))
}

func TestAPendingClaimInTheSameSwapIsNotSuperseded(t *testing.T) {
	s := newStore(t)
	steps := []ledger.Step{want(a, "one", func(w *ledger.Want) { w.Claim.Pending = true }), want(b, "one", func(w *ledger.Want) { w.Supersede = true })}
	swap, _ := s.decide(steps...)
	require.True(t, s.commit(swap))
	assert.Equal(t, []ledger.ClaimID{a, b}, ids(s.sidecar()))
	swap, _ = s.decide(steps...)
	assert.Empty(t, swap.Changes, "the two would undo each other for ever")
}

func TestACertificateCorrectsTheAccountOnlyWhileNoneVouchesForIt(t *testing.T) {
	certificateIn := func(id string) func(*ledger.Want) {
		return func(w *ledger.Want) { w.Account, w.Claim.Cert = ledger.NewAccountTag(id), "us-east-1.1" }
	}
	s := newStore(t)
	s.do(want(a, "dns"))
	s.do(want(b, "two", certificateIn("222222222222")))
	s.do(want(c, "three", certificateIn("333333333333")))
	assert.Equal(t, ledger.NewAccountTag("222222222222"), s.sidecar().Account())
	foreign, _ := s.sidecar().Claim(c)
	assert.Empty(t, foreign.Cert, "sweep would look for it in the wrong account")
}

func TestAFullSidecarRefusesClaimsAndCanBeEmptied(t *testing.T) {
	s := newStore(t)
	var err error
	for i := uint64(0); err == nil; i++ {
		owner := ledger.Owner(fmt.Sprintf("owner-with-24-chars-%04d", i))
		err = s.do(want(ledger.NewClaimID(i), owner, func(w *ledger.Want) { w.Claim.Cert = "ap-southeast-2.0a1b2c3d" })).Err
	}
	require.ErrorAs(t, err, new(*ledger.FullError))
	assert.Greater(t, len(ids(s.sidecar())), 150)
	assert.True(t, s.sidecar().NearlyFull())
	assert.LessOrEqual(t, s.AtSidecar[0].Length(), 15_700)

	for _, id := range ids(s.sidecar()) {
		require.NoError(t, s.do(release(id)).Err)
	}
	assert.Equal(t, newStore(t).Pair, s.Pair)
}

func TestOneOwnersClaimsGoOnInAnotherValue(t *testing.T) {
	s := newStore(t)
	for i := range uint64(200) {
		require.NoError(t, s.do(want(ledger.NewClaimID(i), "previews")).Err)
	}
	assert.Len(t, ids(s.sidecar()), 200)
	assert.Equal(t, []ledger.Owner{"previews"}, s.sidecar().Owners())
	for _, value := range s.txt() {
		assert.LessOrEqual(t, len(value), 4000)
	}
}

func TestASetThatIsNotOursIsLeftAlone(t *testing.T) {
	for value, cause := range map[string]error{
		`"v=shared2 rev=aaaaaaaa"`: ledger.ErrNewerFormat,
		`"v=spf1 -all"`:            ledger.ErrNoHeader,
		`"v=shared1  rev"`:         ledger.ErrBadHeader,
	} {
		s := newStore(t).withCNAME(string(target)).withTXT(value)
		swap, outcomes := s.decide(want(a, "one"), release(b))
		require.ErrorIs(t, outcomes[0].Err, cause)
		assert.Empty(t, swap.Changes)
	}
}
