package claims_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"terraform-provider-shared/internal/claims"
	"terraform-provider-shared/internal/dns"
	"terraform-provider-shared/internal/ledger"
	"terraform-provider-shared/internal/test/awssim"
	"terraform-provider-shared/internal/test/simtest"
	"terraform-provider-shared/internal/zones"
)

// twin makes a second zone of a name, which the registrar does not name.
func (b *bed) twin(name string) *simtest.Bed {
	twin := b.In(b.CreateZone(awssim.ZoneSpec{Name: name}))
	b.Register(b.Zone)
	return twin
}

func in(zone *simtest.Bed, record claims.Record) claims.Record {
	record.Zone = dns.ZoneID(zone.Zone)
	return record
}

func (b *bed) refreshIn(h claims.Holder, record claims.Record) claims.RefreshResult {
	return b.refresh(h, []claims.Record{record}, zones.Choice{Default: record.Zone})
}

func TestTheOldCopyStaysUntilPublicDNSShowsTheSwitch(t *testing.T) {
	for _, kind := range []dns.Type{dns.TXT, dns.CNAME} {
		t.Run(string(kind), func(t *testing.T) {
			run(t, awssim.Options{}, func(t *testing.T, b *bed) {
				b.Serving(awssim.CertificateSpec{Names: onlyApex})
				record := b.records("example.com")[0]
				if kind == dns.TXT {
					record = b.record("example.com", dns.TXT, "v=spf1 -all")
				}
				h, next := b.hold(holder(1), record), b.twin("example.com")
				served, moved := b.Text(), in(next, record)
				requirePending := func() {
					t.Helper()
					h = b.hold(h, moved)
					refreshed := b.refreshIn(h, moved)
					require.Equal(t, ledger.Claimed, refreshed.Status)
					require.ErrorContains(t, only(t, claims.RecordInTwoZones, refreshed.Notices).Cause,
						"uses zone "+string(moved.Zone))
					require.Equal(t, served, b.Text())
				}
				b.resolves = true
				requirePending()
				b.Register(next.Zone)
				b.resolves = false
				requirePending()

				b.resolves = true
				assert.Equal(t, claims.ReleaseDue, b.refreshIn(h, moved).Status)
				assert.Equal(t, []claims.Place{moved.Place()}, b.hold(h, moved).Held)
				b.RequireEmpty()
				assert.NotNil(t, next.Set(string(record.Name), string(kind)))
			})
		})
	}
}

func TestAnEditDuringAMoveReachesBothZones(t *testing.T) {
	run(t, awssim.Options{}, func(t *testing.T, b *bed) {
		h, next := b.hold(holder(1), b.record("example.com", dns.TXT, "v=spf1 -all")), b.twin("example.com")
		for i, value := range []string{"v=spf1 mx -all", "v=spf1 a -all"} {
			key := b.record(fmt.Sprintf("k%d._domainkey.example.com", i), dns.CNAME, "k.example.net")
			h = b.hold(h, in(next, b.record("example.com", dns.TXT, value)), in(next, key))
			for _, zone := range []*simtest.Bed{b.Bed, next} {
				assert.Equal(t, []string{`"` + value + `"`}, zone.Set("example.com", "TXT").Values())
				zone.RequireClaimed(string(key.Name), "team1")
				assert.Len(t, zone.Records(zone.Zone), 4)
			}
		}

		// A replacement is a destroy too, so what DNS serves stays, with no sidecar.
		assert.Contains(t, b.destroy(h), "DNS may still look there")
		assert.Equal(t, `[example.com. 300 TXT "v=spf1 a -all" k1._domainkey.example.com. 300 CNAME k.example.net.]`,
			b.Text())
		next.RequireEmpty()
	})
}

func TestAnOldZoneThatRefusesAnEditKeepsItsValue(t *testing.T) {
	run(t, awssim.Options{}, func(t *testing.T, b *bed) {
		h := b.hold(holder(1), b.record("example.com", dns.TXT, "token=1"))
		next := b.In(b.CreateZone(awssim.ZoneSpec{Name: "example.com", Account: otherAccount}))
		b.addRole(otherAccount)
		b.Deny(key, change)
		served, edited := b.Text(), in(next, b.record("example.com", dns.TXT, "token=2"))
		h, notices := b.reconcile(claims.Request{Holder: h, Wanted: []claims.Record{edited}, TTL: 300})
		require.ErrorIs(t, only(t, claims.OldZoneBehind, notices[1:]).Cause, dns.ErrDenied)
		assert.Equal(t, served, b.Text())

		b.Allow(key)
		assert.Equal(t, ledger.RecordMissing, b.refreshIn(h, edited).Status)
		b.hold(h, edited)
		assert.Equal(t, []string{`"token=2"`}, b.Set("example.com", "TXT").Values())
	})
}

func TestNothingNewIsPublishedOnTheWayToAPrivateZone(t *testing.T) {
	run(t, awssim.Options{}, func(t *testing.T, b *bed) {
		public := b.record("example.com", dns.TXT, "token")
		h, private := b.hold(holder(1), public), b.In(b.CreateZone(awssim.ZoneSpec{Name: "example.com", Private: true}))
		served := b.Text()
		b.reconcile(claims.Request{
			Holder: h, Zones: zones.Choice{Default: dns.ZoneID(private.Zone)}, TTL: 300,
			Wanted: []claims.Record{public, b.record("example.com", dns.TXT, "secret")},
		})
		assert.Equal(t, served, b.Text())
	})
}

func TestWhatProvesAMove(t *testing.T) {
	// Each case starts in a delegated zone, and gives the zone to move to.
	for name, test := range map[string]struct {
		move   func(b *bed, old *simtest.Bed) *simtest.Bed
		proved bool
	}{
		"the parent leads to the new zone": {func(b *bed, _ *simtest.Bed) *simtest.Bed { return b.delegateDev() }, true},
		"the parent leads to the old zone": {move: func(b *bed, _ *simtest.Bed) *simtest.Bed {
			return b.twin("dev.example.com")
		}},
		"the parent has taken the name back": {func(b *bed, _ *simtest.Bed) *simtest.Bed {
			b.Remove("dev.example.com", "NS")
			return b.Bed
		}, true},
		"a copy of the parent has no delegation": {move: func(b *bed, _ *simtest.Bed) *simtest.Bed {
			b.resolves = true
			return b.twin("example.com")
		}},
		"the same, with no resolver": {move: func(b *bed, _ *simtest.Bed) *simtest.Bed { return b.twin("example.com") }},
		"a child is delegated": {func(b *bed, old *simtest.Bed) *simtest.Bed {
			child := b.twin(api)
			require.NoError(b.T, b.Delegate(old.Zone, child.Zone))
			return child
		}, true},
		"a child is not delegated": {move: func(b *bed, _ *simtest.Bed) *simtest.Bed { return b.twin(api) }},
		"the new zone is private": {move: func(b *bed, _ *simtest.Bed) *simtest.Bed {
			return b.In(b.CreateZone(awssim.ZoneSpec{Name: "example.com", Private: true}))
		}},
	} {
		t.Run(name, func(t *testing.T) {
			run(t, awssim.Options{}, func(t *testing.T, b *bed) {
				old, record := b.delegateDev(), b.record(api, dns.TXT, "token")
				h := b.hold(holder(1), in(old, record))
				choice := zones.Choice{Default: dns.ZoneID(test.move(b, old).Zone)}
				h, _ = b.reconcile(claims.Request{Holder: h, Wanted: []claims.Record{record}, Zones: choice})
				assert.Equal(t, test.proved, old.Set(api, "TXT") == nil)
				assert.Equal(t, test.proved, len(h.Held) == 1)
			})
		})
	}
}

func TestAnOldCopyThatIsOutOfReachIsForgottenOnlyOnProof(t *testing.T) {
	run(t, awssim.Options{}, func(t *testing.T, b *bed) {
		record := b.record("example.com", dns.TXT, "token")
		h := b.hold(holder(1), record)
		next := b.In(b.CreateZone(awssim.ZoneSpec{Name: "example.com", Account: otherAccount}))
		b.Register(b.Zone)
		b.addRole(otherAccount)
		b.Deny(key, "route53:*")
		b.resolves = true
		h = b.hold(h, in(next, record))
		only(t, claims.RecordInTwoZones, b.refreshIn(h, in(next, record)).Notices)

		b.Register(next.Zone)
		assert.Equal(t, claims.ReleaseDue, b.refreshIn(h, in(next, record)).Status)
		h, notices := b.reconcile(claims.Request{Holder: h, Wanted: []claims.Record{in(next, record)}})
		only(t, claims.ClaimLeftBehind, notices)
		assert.Len(t, h.Held, 1)
	})
}

func TestARecordThatIsAlreadyAboveADelegationCanBeClaimed(t *testing.T) {
	run(t, awssim.Options{}, func(t *testing.T, b *bed) {
		b.Put(apiProof, "CNAME", b.records(api)[0].Value)
		b.delegateDev()
		request := b.request(holder(1), api)
		request.Adopt = true
		h, notices := b.reconcile(request)
		require.ErrorContains(t, only(t, claims.RecordUnseen, notices).Cause, "delegates dev.example.com")
		b.destroy(h)
		b.RequireGone(apiProof)
	})
}

func TestTheOldCopyIsKeptUpWhileItsClaimIsThere(t *testing.T) {
	run(t, awssim.Options{}, func(t *testing.T, b *bed) {
		first, second := b.Serving(awssim.CertificateSpec{Names: onlyApex}), b.Request("example.com")
		record := b.records("example.com")[0]
		h, next := b.hold(holderOf(1, first), record), b.twin("example.com")
		moved := in(next, record)
		h = b.hold(h, moved)

		b.Remove(apex, "CNAME")
		assert.Equal(t, ledger.RecordMissing, b.refreshIn(h, moved).Status)
		h = b.hold(h, moved)
		assert.NotNil(t, b.Set(apex, "CNAME"))

		h.Certificate = holderOf(1, second).Certificate
		h = b.hold(h, moved)
		assert.Contains(t, b.Text(), "cert="+string(h.Certificate.Ref()))
		assert.Equal(t, ledger.Claimed, b.refreshIn(h, moved).Status)
		assert.Equal(t, []claims.Place{moved.Place(), record.Place()}, h.Held)

		b.EditSidecar(apex, `^"owner=.*`, "") // As the release command does.
		released := b.Text()
		assert.Equal(t, []claims.Place{moved.Place()}, b.refreshIn(h, moved).Held)
		b.hold(h, moved)
		assert.Equal(t, released, b.Text())
	})
}

func TestASearchedRecordFollowsTheRegistrarToATwin(t *testing.T) {
	run(t, awssim.Options{}, func(t *testing.T, b *bed) {
		b.resolves = true
		old, next := b.record("example.com", dns.TXT, "v=spf1 -all"), b.twin("example.com")
		searched := claims.Record{Record: old.Record}
		h := b.hold(holder(1), searched)
		assert.Equal(t, []claims.Place{old.Place()}, h.Held)
		assert.Equal(t, ledger.Claimed, b.refresh(h, []claims.Record{old}, zones.Choice{}).Status)

		b.Register(next.Zone)
		assert.Equal(t, claims.ZoneChanged, b.refresh(h, []claims.Record{old}, zones.Choice{}).Status)
		assert.Equal(t, []claims.Place{in(next, old).Place()}, b.hold(h, searched).Held)
		b.RequireEmpty()
	})
}

func TestTheServingCopyIsPutBackEvenIfItsSidecarWentToo(t *testing.T) {
	run(t, awssim.Options{}, func(t *testing.T, b *bed) {
		b.resolves = true
		record := b.records("example.com")[0]
		h := b.hold(holderOf(1, b.Serving(awssim.CertificateSpec{Names: onlyApex})), record)
		moved := in(b.In(b.CreateZone(awssim.ZoneSpec{Name: "example.com", Account: otherAccount})), record)
		b.Register(b.Zone)
		b.addRole(otherAccount)
		h = b.hold(h, moved)

		b.Remove(apex, "CNAME")
		b.Remove("_claims."+apex, "TXT")
		refreshed := b.refreshIn(h, moved)
		assert.Equal(t, ledger.RecordMissing, refreshed.Status)
		assert.Equal(t, h.Held, refreshed.Held)
		b.hold(h, moved)
		b.RequireClaimed(apex, "team1")
	})
}

func TestAnOldCopyThatMayNotBeChangedIsLeftBehindOnProof(t *testing.T) {
	run(t, awssim.Options{}, func(t *testing.T, b *bed) {
		b.resolves = true
		record := b.record("example.com", dns.TXT, "token")
		h := b.hold(holder(1), record)
		next := b.In(b.CreateZone(awssim.ZoneSpec{Name: "example.com", Account: otherAccount}))
		b.Register(b.Zone)
		b.addRole(otherAccount)
		b.Deny(key, change)
		h = b.hold(h, in(next, record))
		_, err := b.engine().Destroy(b.ctx(), claims.Holder{ID: h.ID, Held: h.Held[1:]})
		require.ErrorIs(t, err, dns.ErrDenied)

		b.Register(next.Zone)
		h, notices := b.reconcile(claims.Request{Holder: h, Wanted: []claims.Record{in(next, record)}})
		only(t, claims.ClaimLeftBehind, notices)
		assert.Len(t, h.Held, 1)
	})
}

func TestAClaimThatWasCopiedWithItsZoneIsReplaced(t *testing.T) {
	for _, prefix := range []string{"v=spf1 ", "token="} {
		t.Run(prefix, func(t *testing.T) {
			run(t, awssim.Options{}, func(t *testing.T, b *bed) {
				before, after := b.record("example.com", dns.TXT, prefix+"a"), b.record("example.com", dns.TXT, prefix+"mx")
				h, next := b.hold(holder(1), before), b.twin("example.com")
				b.hold(holder(1), in(next, before)) // As a copy of the zone would have it.
				h = b.hold(h, after)

				request := claims.Request{Holder: h, Wanted: []claims.Record{in(next, after)}, TTL: 300}
				require.NoError(t, b.engine().PreviewReconcile(b.ctx(), request).Blocker)
				h, _ = b.reconcile(request)
				assert.Equal(t, []string{`"` + after.Value + `"`}, next.Set("example.com", "TXT").Values())
				b.destroy(h)
				assert.NotContains(t, b.Text(), "_claims")
				next.RequireEmpty()
			})
		})
	}
}
