package claims_test

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/samber/lo"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"terraform-provider-shared/internal/claims"
	"terraform-provider-shared/internal/dns"
	"terraform-provider-shared/internal/ledger"
	"terraform-provider-shared/internal/test/awssim"
)

func creating(records ...claims.Record) claims.Request {
	return claims.Request{Holder: holder(9), Wanted: records, TTL: 300, New: true}
}

func TestThePreviewOfACreateGivesTheErrorOfItsApply(t *testing.T) {
	for cause, wanted := range map[string]func(*bed) claims.Record{
		"already holds": func(b *bed) claims.Record {
			b.Put(apex, "CNAME", "elsewhere.example.net")
			return b.records("example.com")[0]
		},
		"no public hosted zone": func(b *bed) claims.Record {
			return claims.Record{Record: b.records("example.org")[0].Record}
		},
		"AccessDenied": func(b *bed) claims.Record {
			b.Deny(key, "route53:*")
			return b.records("example.com")[0]
		},
		"no CAA set": func(b *bed) claims.Record { return b.caa("example.com", amazon)[0] },
		"is not ours": func(b *bed) claims.Record {
			b.Put("_claims."+apex, "TXT", `"hello"`)
			return b.records("example.com")[0]
		},
	} {
		t.Run(cause, func(t *testing.T) {
			run(t, awssim.Options{}, func(t *testing.T, b *bed) {
				request := creating(wanted(b))
				preview := b.engine().PreviewReconcile(b.ctx(), request)
				require.ErrorContains(t, preview.Failure, cause)
				require.NoError(t, preview.Blocker)
				assert.Zero(t, b.Writes())
				_, err := b.engine().Reconcile(b.ctx(), request)
				require.EqualError(t, err, preview.Failure.Error())
			})
		})
	}
}

func TestThePreviewOfACreateWarnsOfAWildcardAndOtherwiseSaysNothing(t *testing.T) {
	run(t, awssim.Options{}, func(t *testing.T, b *bed) {
		request := creating(b.records("app.example.com")...)
		assert.Zero(t, b.engine().PreviewReconcile(b.ctx(), request))
		b.Put("*.example.com", "A", "192.0.2.1")
		only(t, claims.WildcardHidden, b.engine().PreviewReconcile(b.ctx(), request).Notices)
	})
}

func TestCreatesWaitLessAndLessForASilentHost(t *testing.T) {
	run(t, awssim.Options{}, func(t *testing.T, b *bed) {
		b.Intercept(func(awssim.Call) awssim.Fault { return awssim.Fault{Delay: time.Hour} })
		engine := b.engine()
		assert.Less(t, timed(func() {
			for _, record := range b.records(domains(50)...) {
				assert.Zero(t, engine.PreviewReconcile(b.ctx(), creating(record)))
			}
		}), 20*time.Second)
	})
}

func TestOneSlowCreateSilencesNoOther(t *testing.T) {
	run(t, awssim.Options{}, func(t *testing.T, b *bed) {
		slow := b.In(b.CreateZone(awssim.ZoneSpec{Name: "example.org"}))
		b.Put(apex, "CNAME", "elsewhere.example.net")
		b.Intercept(func(call awssim.Call) awssim.Fault {
			return awssim.Fault{Delay: lo.Ternary(strings.HasSuffix(call.Resource, string(slow.Zone)), time.Hour, 0)}
		})
		engine := b.engine()
		assert.Zero(t, engine.PreviewReconcile(b.ctx(), creating(in(slow, b.records("example.org")[0]))))
		assert.Error(t, engine.PreviewReconcile(b.ctx(), creating(b.records("example.com")[0])).Failure)
	})
}

func TestASecondMailPolicyFailsThePlan(t *testing.T) {
	for first, second := range map[string]string{
		"v=spf1 -all": "v=spf1 mx -all", "v=DMARC1; p=none": "v=DMARC1; p=reject",
		"v=DKIM1; p=A": "v=DKIM1; p=B", "v=STSv1; id=1": "v=STSv1; id=2",
	} {
		t.Run(first, func(t *testing.T) {
			run(t, awssim.Options{}, func(t *testing.T, b *bed) {
				edited := b.record("example.com", dns.TXT, second)
				h := b.hold(holder(1), b.record("example.com", dns.TXT, first))
				require.ErrorContains(t, b.engine().PreviewReconcile(b.ctx(), creating(edited)).Blocker, "claimed by team1")

				edit := claims.Request{Holder: h, Wanted: []claims.Record{edited}}
				other := b.hold(holder(2), b.record("example.com", dns.TXT, first))
				require.ErrorContains(t, b.engine().PreviewReconcile(b.ctx(), edit).Blocker, "claims it (team2)")
				b.destroy(other)
				require.NoError(t, b.engine().PreviewReconcile(b.ctx(), edit).Blocker)
				assert.Equal(t, 1, b.count(change, func() { b.reconcile(edit) }))
				assert.Equal(t, []string{`"` + second + `"`}, b.Set("example.com", "TXT").Values())
			})
		})
	}
}

func TestAMailPolicyThatWasThereFirstIsEditedOnlyWithConsent(t *testing.T) {
	run(t, awssim.Options{}, func(t *testing.T, b *bed) {
		b.Put("example.com", "TXT", `"v=DKIM1; p=A"`)
		h := b.hold(holder(1), b.record("example.com", dns.TXT, "v=DKIM1; p=A"))
		edit := claims.Request{Holder: h, Wanted: []claims.Record{b.record("example.com", dns.TXT, "v=DKIM1; p=B")}}
		require.ErrorContains(t, b.engine().PreviewReconcile(b.ctx(), edit).Blocker, string(ledger.KeptExternal))
		edit.Adopt = true
		require.NoError(t, b.engine().PreviewReconcile(b.ctx(), edit).Blocker)
		h, notices := b.reconcile(edit)
		assert.Empty(t, notices)
		assert.Equal(t, []string{`"v=DKIM1; p=B"`}, b.Set("example.com", "TXT").Values())
		assert.Len(t, h.Held, 1)
	})
}

func TestThePlanOfAMailPolicyWaitsForItsAnswer(t *testing.T) {
	run(t, awssim.Options{}, func(t *testing.T, b *bed) {
		b.Put("example.com", "TXT", `"v=spf1 -all"`)
		request := creating(b.record("example.com", dns.TXT, "v=spf1 mx -all"))
		b.FailFor(40*time.Second, list, awssim.Unavailable)
		require.ErrorIs(t, b.engine().PreviewReconcile(b.within(10*time.Second), request).Blocker, context.DeadlineExceeded)
		require.ErrorAs(t, b.engine().PreviewReconcile(b.ctx(), request).Blocker, new(*ledger.SecondPolicyError))
	})
}

func TestADestroyPreviewTellsClaimsOfTheSameOwnerFromOthers(t *testing.T) {
	run(t, awssim.Options{}, func(t *testing.T, b *bed) {
		first := b.claim(holderOf(1, b.Idle("example.com")), "example.com")
		join := func(number int, owner ledger.Owner, arn string) claims.Notice {
			h := holderOf(number, arn)
			h.Owner = owner
			b.claim(h, "example.com")
			return b.engine().PreviewDestroy(b.ctx(), first).Changes[0]
		}
		require.ErrorContains(t, join(2, first.Owner, first.Certificate.String()).Cause, "will be deleted")
		kept := join(3, "shop", b.Idle("example.com"))
		assert.Equal(t, ledger.KeptClaimed, kept.Keep.Reason)
		assert.Empty(t, kept.Title, "another's claim is no warning")
	})
}

func TestAMailPolicyIsCheckedBesideRecordsThatAreNotKnownYet(t *testing.T) {
	run(t, awssim.Options{}, func(t *testing.T, b *bed) {
		b.Put("example.com", "TXT", `"v=spf1 -all"`)
		h := b.hold(holder(1), b.record("example.com", dns.TXT, "token"))
		request := claims.Request{Holder: h, Partial: true}
		request.Wanted = []claims.Record{b.record("example.com", dns.TXT, "v=spf1 mx -all")}
		preview := b.engine().PreviewReconcile(b.ctx(), request)
		require.ErrorAs(t, preview.Blocker, new(*ledger.SecondPolicyError))
		assert.Empty(t, preview.Changes, "the token may be among the unknown")
	})
}

func TestAMailPolicyCanBeEditedAfterAnUpdateThatFailedHalfway(t *testing.T) {
	for _, next := range []string{"v=spf1 -all", "v=spf1 a -all"} {
		t.Run(next, func(t *testing.T) {
			run(t, awssim.Options{}, func(t *testing.T, b *bed) {
				b.Put("www.example.com", "CNAME", "example.net")
				h := b.hold(holder(1), b.record("example.com", dns.TXT, "v=spf1 -all"))
				failed, err := b.engine().Reconcile(b.ctx(), claims.Request{Holder: h, Wanted: []claims.Record{
					b.record("example.com", dns.TXT, "v=spf1 mx -all"), b.record("www.example.com", dns.TXT, "token"),
				}})
				require.Error(t, err)
				h.Held = failed.Held
				assert.Len(t, b.hold(h, b.record("example.com", dns.TXT, next)).Held, 1)
				assert.Equal(t, []string{`"` + next + `"`}, b.Set("example.com", "TXT").Values())
			})
		})
	}
}

func TestTwoNewMailPoliciesInOnePlanFailIt(t *testing.T) {
	run(t, awssim.Options{}, func(t *testing.T, b *bed) {
		engine := b.engine()
		blocker := func(name, value string) error {
			return engine.PreviewReconcile(b.ctx(), creating(b.record(name, dns.TXT, value))).Blocker
		}
		require.NoError(t, blocker("example.com", "v=spf1 a -all"))
		require.NoError(t, blocker("example.com", "v=spf1 a -all"))
		require.NoError(t, blocker("example.com", "token"))
		require.NoError(t, blocker("mail.example.com", "v=spf1 mx -all"))
		require.ErrorContains(t, blocker("example.com", "v=spf1 mx -all"), `also adds the SPF value "v=spf1 a -all"`)
	})
}
