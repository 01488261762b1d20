package ledger_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"terraform-provider-shared/internal/dns"
	"terraform-provider-shared/internal/ledger"
)

const (
	a ledger.ClaimID = "aaaaaaaa"
	b ledger.ClaimID = "bbbbbbbb"
	c ledger.ClaimID = "cccccccc"
)

var inUse = ledger.Evidence{
	Check: ledger.CheckPassed, Account: account,
	NeededBy: ledger.Dependent{ARN: "arn", Domain: "*.example.com", Active: true},
}

func adopting(w *ledger.Want)    { w.Adopt = true }
func retargeting(w *ledger.Want) { w.Record.Value = otherTarget }

func TestOnlyTheLastReleaseDeletes(t *testing.T) {
	for _, secondOwner := range []ledger.Owner{"one", "two"} {
		s := newStore(t)
		assert.True(t, s.do(want(a, "one")).CreatedRecord)
		assert.False(t, s.do(want(b, secondOwner)).CreatedRecord)
		assert.False(t, s.do(want(b, secondOwner)).Changed, "a repeated claim writes nothing")

		assert.False(t, s.do(release(a)).DeletedRecord)
		assert.True(t, s.serves(target))
		assert.Equal(t, []ledger.ClaimID{b}, ids(s.sidecar()))

		assert.True(t, s.do(release(b)).DeletedRecord)
		assert.Equal(t, newStore(t).Pair, s.Pair)
	}
}

func TestARecordMadeElsewhereIsKeptUnlessAdopted(t *testing.T) {
	for _, spelling := range []string{
		"_9c1b.acm-validations.aws.", "_9C1B.ACM-validations.aws", "9c1b.acm-validations.aws.",
	} {
		s := newStore(t).withCNAME(spelling)
		before := s.Pair
		_, outcomes := s.decide(want(a, "one"))
		assert.True(t, outcomes[0].VerifyAfter, "the swap does not show that the CNAME is still there")
		s.do(want(a, "one"))
		assert.Equal(t, ledger.KeptExternal, s.do(release(a)).Kept.Reason)
		assert.Equal(t, before, s.Pair)

		s.do(want(a, "one"))
		s.do(want(b, "two", adopting))
		s.do(release(b))
		assert.True(t, s.do(release(a)).DeletedRecord, "adoption holds for all owners")
	}
}

func TestAnythingElseAtTheNameIsAConflict(t *testing.T) {
	for name, set := range map[string]dns.Set{
		"value":   {Type: dns.CNAME, Values: []string{"elsewhere.example.net."}},
		"type":    {Type: dns.TXT, Values: []string{`"hello"`}},
		"routing": {Type: dns.CNAME, Values: []string{target}, UnshareableReason: "with a routing policy"},
	} {
		s := newStore(t)
		set.Name = recordName
		s.Sets.Put(set)
		swap, outcomes := s.decide(want(a, "one", adopting))
		require.ErrorAs(t, outcomes[0].Err, new(*ledger.ConflictError), name)
		assert.Empty(t, swap.Changes(), name)
	}
}

func TestWhatKeepsARecordAtTheLastRelease(t *testing.T) {
	for name, test := range map[string]struct {
		evidence ledger.Evidence
		kept     ledger.KeepReason
	}{
		"in use": {inUse, ledger.KeptInUse},
		"idle": {ledger.Evidence{
			Check: ledger.CheckPassed, Account: account, NeededBy: ledger.Dependent{ARN: "arn"},
		}, ledger.KeptIdle},
		"failed search": {ledger.Evidence{Check: ledger.CheckFailed}, ledger.KeptCheckFailed},
		"another account": {
			ledger.Evidence{Check: ledger.CheckPassed, Account: ledger.NewAccountTag("222222222222")}, ledger.KeptOtherAccount,
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := newStore(t)
			s.do(want(a, "one"))
			assert.Equal(t, test.kept, s.do(given(test.evidence, release(a))).Kept.Reason)
			assert.True(t, s.serves(target))
			assert.Empty(t, ids(s.sidecar()))

			collect := step(record, ledger.Release{RemoveUnclaimed: true})
			assert.True(t, s.do(collect).DeletedRecord, "the header stayed, so a sweep can finish")
		})
	}
}

func TestEveryCNAMENeedsEvidence(t *testing.T) {
	s := newStore(t)
	s.do(want(a, "one"))
	assert.NotNil(t, s.do(given(ledger.Evidence{}, release(a))).UsageQuery)
	expired := unneeded
	expired.Expires = today
	assert.NotNil(t, s.do(given(expired, release(a))).UsageQuery)
	assert.Equal(t, []ledger.ClaimID{a}, ids(s.sidecar()))

	s = newStore(t)
	s.do(want(a, "one", func(w *ledger.Want) { w.Record.Value = "key.dkim.amazonses.com" }))
	assert.Empty(t, s.sidecar().Account())
	assert.NotNil(t, s.do(given(ledger.Evidence{}, release(a))).UsageQuery)
}

func TestADeferredReleaseWritesNothing(t *testing.T) {
	s := newStore(t)
	s.do(want(a, "one"))
	swap, outcomes := s.decide(given(inUse, step(record, ledger.Release{IDs: []ledger.ClaimID{a}, Defer: true})))
	assert.True(t, outcomes[0].Deferred)
	assert.Empty(t, swap.Changes())
}

func TestWhatWasChangedByHandIsKept(t *testing.T) {
	claimed := func() *store {
		s := newStore(t)
		s.do(want(a, "one"))
		return s
	}
	s := claimed().withCNAME("elsewhere.example.net.")
	assert.Equal(t, ledger.RecordChanged, s.status(a, target))
	assert.Equal(t, ledger.External, s.Origin())
	assert.Equal(t, ledger.KeptChanged, s.do(release(a)).Kept.Reason)
	assert.True(t, s.serves("elsewhere.example.net"))

	s = claimed()
	s.withTXT(append(s.txt(), `"do not delete"`)...)
	assert.Equal(t, ledger.KeptUnreadable, s.do(release(a)).Kept.Reason)
	assert.Contains(t, s.txt(), `"do not delete"`)

	s = claimed()
	s.withTXT(s.txt()[0])
	assert.Equal(t, ledger.ClaimMissing, s.status(a, target))
	assert.Equal(t, ledger.KeptClaimLost, s.do(release(a)).Kept.Reason)

	s = claimed()
	s.withTXT()
	s.do(want(a, "one"))
	assert.Equal(t, ledger.KeptExternal, s.do(release(a)).Kept.Reason, "other claims may have been lost with the sidecar")
}

func TestChangingOnesOwnValue(t *testing.T) {
	s := newStore(t)
	s.do(want(a, "one"))
	s.do(want(b, "two"))
	require.ErrorContains(t, s.do(want(a, "one", retargeting)).Err, "another resource claims it (two)")
	s.do(release(b))
	require.ErrorContains(t, s.do(given(inUse, want(a, "one", retargeting))).Err, "in use or exported needs it (arn)")
	assert.True(t, s.serves(target))
	require.NoError(t, s.do(want(a, "one", retargeting)).Err)
	assert.Equal(t, ledger.Claimed, s.status(a, otherTarget))

	s = newStore(t).withCNAME(target)
	s.do(want(a, "one"))
	require.ErrorContains(t, s.do(want(a, "one", retargeting)).Err, "did not create it")
}

func TestOnlyTheSoleClaimantOfOurRecordChangesItsTTL(t *testing.T) {
	retime := func(w *ledger.Want) { w.TTL, w.SetTTL = 5, true }
	s := newStore(t)
	s.do(want(a, "one"))
	s.do(want(b, "two", retime))
	assert.EqualValues(t, 300, s.Set().TTL)
	s.do(release(a))
	s.do(want(b, "two", retime))
	assert.EqualValues(t, 5, s.Set().TTL)

	s = newStore(t).withCNAME(target)
	s.do(want(a, "one", retime))
	assert.EqualValues(t, 60, s.Set().TTL)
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
	assert.Equal(t, ledger.ClaimPending, s.status(c, target))

	s.do(want(c, "one", func(w *ledger.Want) { w.Claim.Cert, w.Supersede = "us-east-1.1", true }))
	assert.ElementsMatch(t, []ledger.ClaimID{a, b, c}, ids(s.sidecar()))
	claim, _ := s.sidecar().Claim(c)
	assert.False(t, claim.Pending)
}

func TestAPendingClaimInTheSameSwapIsNotSuperseded(t *testing.T) {
	s := newStore(t)
	steps := []ledger.Step{
		want(a, "one", func(w *ledger.Want) { w.Claim.Pending = true }),
		want(b, "one", func(w *ledger.Want) { w.Supersede = true }),
	}
	swap, _ := s.decide(steps...)
	require.True(t, s.commit(swap))
	assert.Equal(t, []ledger.ClaimID{a, b}, ids(s.sidecar()))
	swap, _ = s.decide(steps...)
	assert.Empty(t, swap.Changes(), "the two would undo each other for ever")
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
	require.ErrorIs(t, err, ledger.ErrSidecarFull)
	assert.Greater(t, len(ids(s.sidecar())), 150)
	assert.True(t, s.sidecar().NearlyFull(limits.SidecarLimit))
	assert.LessOrEqual(t, dns.SizeOf(s.txt()).Length, 15_700)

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
		s := newStore(t).withCNAME(target).withTXT(value)
		swap, outcomes := s.decide(want(a, "one"), release(b))
		require.ErrorIs(t, outcomes[0].Err, cause)
		assert.Empty(t, swap.Changes())
	}
}

func naming(cert int) func(*ledger.Want) {
	return func(w *ledger.Want) { w.Claim.Cert = ledger.NewCertRef("us-east-1", fmt.Sprintf("%08d", cert)) }
}

func TestTheHeaderRemembersTheLastTwentyCertificates(t *testing.T) {
	s := newStore(t)
	for cert := range 25 {
		s.do(want(a, "one", naming(cert)))
	}
	question := s.do(given(ledger.Evidence{}, release(a))).UsageQuery
	for cert := range 26 {
		ref := ledger.NewCertRef("us-east-1", fmt.Sprintf("%08d", cert))
		assert.Equal(t, cert < 4 || cert == 25, question.Counts(ref, false), "idle certificate %d", cert)
		assert.True(t, question.Counts(ref, true))
	}
}

func TestTheMemoryGivesWayBeforeAClaimIsRefused(t *testing.T) {
	s := newStore(t)
	for cert := range 21 {
		s.do(want(a, "one", naming(cert)))
	}
	for i := uint64(0); s.do(want(ledger.NewClaimID(i), ledger.Owner(fmt.Sprint("owner", i)))).Err == nil; i++ {
		require.LessOrEqual(t, dns.SizeOf(s.txt()).Length, limits.SidecarLimit.Length)
	}
	assert.LessOrEqual(t, strings.Count(s.txt()[0], "us-east-1"), 2)
}

func TestAnIdleCertificateMayBeThatOfAClaimThatNamesNone(t *testing.T) {
	s := newStore(t)
	s.do(want(a, "one"))
	assert.True(t, s.do(given(ledger.Evidence{}, release(a))).UsageQuery.MayBeOwn("us-east-1.other"))
	s.do(given(inUse, release(a)))
	sweep := given(ledger.Evidence{}, step(record, ledger.Release{RemoveUnclaimed: true}))
	assert.False(t, s.do(sweep).UsageQuery.MayBeOwn("us-east-1.other"))
}

func TestARefreshComparesTheCertificateThatAWriteWouldStore(t *testing.T) {
	status := func(s *store, step ledger.Step) ledger.Status { return s.Status(step.Action.(ledger.Want)) }
	s := newStore(t)
	s.do(want(a, "one", naming(1)))
	assert.Equal(t, ledger.Claimed, status(s, want(a, "one", naming(1))))
	assert.Equal(t, ledger.CertificateChanged, status(s, want(a, "one", naming(2))))

	foreign := want(b, "two", naming(3), func(w *ledger.Want) { w.Account = ledger.NewAccountTag("222222222222") })
	s.do(foreign)
	assert.Equal(t, ledger.Claimed, status(s, foreign))
}
