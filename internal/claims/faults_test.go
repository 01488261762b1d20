package claims_test

import (
	"context"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/samber/lo/parallel"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"terraform-provider-shared/internal/claims"
	"terraform-provider-shared/internal/dns"
	"terraform-provider-shared/internal/test/awssim"
	"terraform-provider-shared/internal/test/simtest"
)

// beforeNextWrite lets something happen between a read and its swap.
func (b *bed) beforeNextWrite(do func() awssim.Fault) {
	var done atomic.Bool
	b.Intercept(func(call awssim.Call) awssim.Fault {
		if isWrite(call) && !done.Swap(true) {
			return do()
		}
		return awssim.Fault{}
	})
}

func TestALostReplyIsNeitherAFailureNorASecondClaim(t *testing.T) {
	bothWays(t, awssim.Options{}, func(t *testing.T, b *bed) {
		b.Idle("example.com")
		lose := func() awssim.Fault { return awssim.Fault{LoseReply: true} }
		b.beforeNextWrite(lose)
		h := b.claim(holder(1), "example.com")
		b.RequireClaimed(apex, "team1")
		b.beforeNextWrite(lose)
		assert.Empty(t, b.destroy(h))
		b.RequireEmpty()
	})
}

func TestAClaimThatComesBeforeTheLastReleaseKeepsTheRecord(t *testing.T) {
	bothWays(t, awssim.Options{}, func(t *testing.T, b *bed) {
		b.Idle("example.com")
		h := b.claim(holder(1), "example.com")
		b.beforeNextWrite(func() awssim.Fault {
			_, err := b.engine().Reconcile(b.ctx(), b.request(holder(2), "example.com"))
			assert.NoError(t, err)
			return awssim.Fault{}
		})
		b.destroy(h)
		b.RequireClaimed(apex, "team2")
		assert.Zero(t, b.Removals(apex, "CNAME"))
	})
}

func TestALateCopyOfABatchMatchesNoLaterSidecar(t *testing.T) {
	bothWays(t, awssim.Options{}, func(t *testing.T, b *bed) {
		b.Idle("example.com")
		b.destroy(b.claim(holder(1), "example.com"))
		release := b.Calls("route53:ChangeResourceRecordSets")[1].Changes
		b.claim(holder(1), "example.com")
		require.ErrorContains(t, b.Change(b.Zone, release...), "do not match")
		b.RequireClaimed(apex, "team1")
	})
}

func TestARecordThatGoesBeforeItsFirstClaimIsMadeAgain(t *testing.T) {
	bothWays(t, awssim.Options{}, func(_ *testing.T, b *bed) {
		b.Idle("example.com")
		b.Put(apex, "CNAME", strings.ToUpper(apexValue))
		b.beforeNextWrite(func() awssim.Fault { b.Remove(apex, "CNAME"); return awssim.Fault{} })
		h := b.claim(holder(1), "example.com")
		b.RequireClaimed(apex, "team1")
		b.destroy(h)
		b.RequireEmpty()
	})
}

// betweenTheReadsOfAPair needs pages of one set, and acts once, at the nth list after it is ready.
func (b *bed) betweenTheReadsOfAPair(ready func() bool, nth int32, do func()) func(awssim.Call) awssim.Fault {
	var reads atomic.Int32
	return func(call awssim.Call) awssim.Fault {
		if call.Action == "route53:ListResourceRecordSets" && ready() && reads.Add(1) == nth {
			do()
		}
		return awssim.Fault{}
	}
}

func TestARecordMadeInTheMiddleOfAReadIsNotOrphaned(t *testing.T) {
	run(t, awssim.Options{PageSize: 1}, func(t *testing.T, b *bed) {
		b.Idle("example.com")
		h := b.claim(holder(1), "example.com")
		creation := b.Calls("route53:ChangeResourceRecordSets")[0].Changes
		b.destroy(h)
		b.Put("0."+apex, "TXT", `"a"`)
		b.Put("1."+apex, "TXT", `"a"`)
		b.Intercept(b.betweenTheReadsOfAPair(func() bool { return true }, 3,
			func() { assert.NoError(t, b.Change(b.Zone, creation...)) }))
		b.destroy(h)
		b.RequireGone(apex)
		assert.Equal(t, 2, b.Removals(apex, "CNAME"))
	})
}

func TestAClaimThatLandsInTheMiddleOfAReadIsCheckedAgain(t *testing.T) {
	run(t, awssim.Options{PageSize: 1}, func(t *testing.T, b *bed) {
		b.Put(apex, "CNAME", apexValue)
		b.Put("0."+apex, "TXT", `"a"`)
		landLate := b.betweenTheReadsOfAPair(func() bool { return b.Writes() > 0 }, 2, func() {
			b.Remove(apex, "CNAME")
			assert.NoError(t, b.Change(b.Zone, b.Calls("route53:ChangeResourceRecordSets")[0].Changes...))
		})
		b.Intercept(func(call awssim.Call) awssim.Fault {
			if isWrite(call) && b.Sidecar(apex) == nil {
				return awssim.Fault{Error: awssim.Unavailable}
			}
			return landLate(call)
		})
		b.claim(holder(1), "example.com")
		b.RequireClaimed(apex, "team1")
	})
}

func TestARealRefusalEndsWithAWSsMessage(t *testing.T) {
	bothWays(t, awssim.Options{}, func(t *testing.T, b *bed) {
		for other := range 5 {
			b.claim(holder(2+other), "example.com")
		}
		b.Protect(b.Zone, "_claims."+apex, "TXT", true)
		result, err := b.engine().Reconcile(b.ctx(), b.request(holder(1), "example.com"))
		require.ErrorContains(t, err, "is protected and cannot be changed")
		assert.Equal(t, 5+2, b.Writes())
		assert.Empty(t, result.Held)
	})
}

func TestASidecarThatComesAndGoesIsNotTakenForARefusal(t *testing.T) {
	run(t, awssim.Options{}, func(_ *testing.T, b *bed) {
		b.Intercept(func(call awssim.Call) awssim.Fault {
			if b.Set(apex, "CNAME") != nil && b.Writes() <= 4 {
				b.Remove(apex, "CNAME")
			} else if isWrite(call) && b.Writes() <= 4 {
				b.Put(apex, "CNAME", apexValue)
			}
			return awssim.Fault{}
		})
		b.claim(holder(1), "example.com")
		b.RequireClaimed(apex, "team1")
	})
}

func TestALockedZoneIsWaitedFor(t *testing.T) {
	bothWays(t, awssim.Options{}, func(_ *testing.T, b *bed) {
		b.Lock(b.Zone, true)
		b.Intercept(func(awssim.Call) awssim.Fault {
			b.Lock(b.Zone, b.Writes() < 5)
			return awssim.Fault{}
		})
		b.claim(holder(1), "example.com")
		b.RequireClaimed(apex, "team1")
	})
}

func TestAPairIsFoundAcrossPagesAndNeighbours(t *testing.T) {
	bothWays(t, awssim.Options{PageSize: 1}, func(_ *testing.T, b *bed) {
		b.Idle("example.com")
		h := b.claim(holder(1), "example.com")
		for _, neighbour := range []string{"0.", "*.", "_acme.", "a._acme."} {
			b.Put(neighbour+apex, "TXT", `"a"`)
			b.Put(neighbour+apex, "A", "192.0.2.1")
		}
		other := b.claim(holder(2), "example.com")
		b.destroy(h)
		b.RequireClaimed(apex, "team2")
		b.destroy(other)
		b.RequireGone(apex)
	})
}

func TestOneBadRecordDoesNotFailItsNeighbours(t *testing.T) {
	bothWays(t, awssim.Options{}, func(t *testing.T, b *bed) {
		names := domains(10)
		protected, _ := simtest.Proof(names[3])
		taken, _ := simtest.Proof(names[7])
		b.Protect(b.Zone, protected, "CNAME", true)
		b.Put(taken, "CNAME", "elsewhere.example.net")

		engine := b.engine()
		var calls sync.WaitGroup
		for i, domain := range names {
			calls.Go(func() {
				_, err := engine.Reconcile(b.ctx(), b.request(holder(i), domain))
				assert.Equal(t, i == 3 || i == 7, err != nil, "%s: %v", domain, err)
			})
		}
		calls.Wait()
		assert.Equal(t, 8, strings.Count(b.Text(), "claim="))
	})
}

func TestAContendedRecordDoesNotStallItsNeighbours(t *testing.T) {
	run(t, awssim.Options{}, func(t *testing.T, b *bed) {
		b.claim(holder(0), "example.com")
		// Someone always gets in first, until the neighbours are all done.
		b.Intercept(func(call awssim.Call) awssim.Fault {
			contended := slices.ContainsFunc(call.Changes,
				func(c awssim.Change) bool { return strings.Contains(c.Set.Name, apex) })
			if contended && strings.Count(b.Text(), "claim=") < 10 {
				b.EditSidecar(apex, "rev=", "rev=x")
			}
			return awssim.Fault{}
		})
		b.claim(holder(1), append(domains(9), "example.com")...)
		b.RequireClaimed(apex, "team0", "team1")
		assert.LessOrEqual(t, b.Writes(), 6)
	})
}

func TestOneCallersTimeoutDoesNotCancelTheOthers(t *testing.T) {
	run(t, awssim.Options{}, func(t *testing.T, b *bed) {
		engine := b.engine()
		impatient, giveUp := context.WithCancel(b.ctx())
		gone := make(chan claims.Result)
		b.beforeNextWrite(func() awssim.Fault {
			giveUp()
			assert.NotEmpty(t, (<-gone).Held, "a claim that may have been written is reported")
			return awssim.Fault{}
		})
		go func() {
			result, err := engine.Reconcile(impatient, b.request(holder(1), "www.example.com"))
			assert.ErrorIs(t, err, context.Canceled)
			gone <- result
		}()
		_, err := engine.Reconcile(b.ctx(), b.request(holder(2), "example.com"))
		require.NoError(t, err)
		b.RequireClaimed(apex, "team2")
	})
}

func TestAChangeLostInAFailoverIsMadeAgain(t *testing.T) {
	bothWays(t, awssim.Options{Propagation: 2 * time.Second}, func(t *testing.T, b *bed) {
		lost := b.FailOverOnce()
		b.claim(holder(1), "example.com")
		assert.Positive(t, lost.Load())
		assert.Zero(t, b.FailOver(b.Zone), "nothing is pending any more")
		b.RequireClaimed(apex, "team1")
	})
}

func TestADeniedChangeIsSentOnce(t *testing.T) {
	run(t, awssim.Options{}, func(t *testing.T, b *bed) {
		b.Deny(key, change)
		result, err := b.engine().Reconcile(b.ctx(), b.request(holder(1), domains(100)...))
		require.ErrorIs(t, err, dns.ErrDenied)
		assert.Equal(t, 1, b.Writes())
		assert.Empty(t, result.Held)
	})
}

func TestANameOutsideThePolicyFailsOnlyItsOwnResource(t *testing.T) {
	run(t, awssim.Options{}, func(t *testing.T, b *bed) {
		require.NoError(t, b.SetPolicy(key, `{"Statement": [{"Effect": "Allow", "Action": "*", "Resource": "*",
			"Condition": {"ForAllValues:StringNotLike": {
				"route53:ChangeResourceRecordSetsNormalizedRecordNames": "*.app3.example.com"}}}]}`))
		engine := b.engine()
		parallel.ForEach(domains(10), func(domain string, i int) {
			_, err := engine.Reconcile(b.ctx(), b.request(holder(i), domain))
			assert.Equal(t, i == 3, err != nil, "%s: %v", domain, err)
		})
	})
}

func TestATimeoutGivesAWSsLastMessage(t *testing.T) {
	for _, action := range []string{change, list, "route53:GetHostedZone"} {
		t.Run(action, func(t *testing.T) {
			run(t, awssim.Options{}, func(t *testing.T, b *bed) {
				b.FailFor(time.Hour, action, awssim.Unavailable)
				_, err := b.engine().Reconcile(b.within(20*time.Second), b.request(holder(1), "example.com"))
				require.ErrorIs(t, err, context.DeadlineExceeded)
				require.ErrorContains(t, err, "AWS answered ServiceUnavailable: Service is unavailable.")
			})
		})
	}
}

func TestABusyZoneIsWaitedOutWithFewReads(t *testing.T) {
	const busy = 25 * time.Second
	for name, obstruct := range map[string]func(*bed){
		"throttled": func(b *bed) { b.FailFor(busy, change, awssim.Throttled) },
		"locked": func(b *bed) {
			b.Lock(b.Zone, true)
			time.AfterFunc(busy, func() { b.Lock(b.Zone, false) })
		},
	} {
		t.Run(name, func(t *testing.T) {
			run(t, latent, func(t *testing.T, b *bed) {
				b.Idle("example.com")
				request := b.request(holder(1), "example.com")
				request.Wanted = append(request.Wanted, b.record("k._domainkey.example.com", dns.CNAME, "k.dkim.amazonses.com"))
				h, _ := b.reconcile(request)
				obstruct(b)
				lists := b.count(list, func() { assert.Less(t, timed(func() { b.destroy(h) }), 40*time.Second) })
				assert.LessOrEqual(t, lists, 20)
				b.RequireEmpty()
			})
		})
	}
}

func TestARefusedTTLIsSkipped(t *testing.T) {
	run(t, awssim.Options{}, func(t *testing.T, b *bed) {
		request := b.request(b.claim(holder(1), "example.com"), "example.com")
		b.Protect(b.Zone, apex, "CNAME", true)
		request.Owner, request.TTL, request.SetTTL = "renamed", 5, true
		_, notices := b.reconcile(request)
		require.ErrorContains(t, only(t, claims.TTLNotChanged, notices).Cause, "is protected")
		b.RequireClaimed(apex, "renamed")
	})
}
