package claims_test

import (
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/samber/lo"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"terraform-provider-shared/internal/certs"
	"terraform-provider-shared/internal/claims"
	"terraform-provider-shared/internal/dns"
	"terraform-provider-shared/internal/ledger"
	"terraform-provider-shared/internal/test/awssim"
	"terraform-provider-shared/internal/test/simtest"
)

var onlyApex = []string{"example.com"}

func TestEveryKindOfCertificateKeepsItsRecord(t *testing.T) {
	for name, spec := range map[string]awssim.CertificateSpec{
		"another region":  {Names: onlyApex, Region: "sa-east-1"},
		"opt-in region":   {Names: onlyApex, Region: "af-south-1"},
		"wildcard":        {Names: []string{"*.example.com"}},
		"elliptic key":    {Names: onlyApex, Key: "EC_secp384r1"},
		"N2":              {Names: onlyApex, Hierarchy: "N2_SFG2_AMAZON_MANAGED"},
		"name cut off":    {Names: append(domains(100), "example.com")},
		"moving to DNS":   {Names: onlyApex, Method: "EMAIL", MovingToDNS: true},
		"moved to DNS":    {Names: onlyApex, SaysMethod: "EMAIL"},
		"method unknown":  {Names: onlyApex, SaysMethod: "none"},
		"exported, idle ": {Names: onlyApex, Exported: true},
	} {
		t.Run(name, func(t *testing.T) {
			bothWays(t, awssim.Options{}, func(t *testing.T, b *bed) {
				b.EnableRegion(awssim.DefaultAccount, "af-south-1")
				for _, other := range domains(4) {
					b.Serving(awssim.CertificateSpec{Names: []string{other}, Region: spec.Region})
				}
				arn := b.Serving(spec)
				b.SetInUse(arn, !spec.Exported)
				proof, request := spec.Record("example.com"), b.request(holder(1), "example.com")
				request.Wanted[0] = b.record(proof.Name, dns.CNAME, string(dns.CanonicalName(proof.Value)))
				result, err := b.engine().Reconcile(b.ctx(), request)
				require.NoError(t, err)

				request.Held = result.Held
				assert.Contains(t, b.destroy(request.Holder), arn)
				b.RequireClaimed(proof.Name)
			})
		})
	}
}

func TestCertificatesThatDoNotNeedTheRecordLetItGo(t *testing.T) {
	bothWays(t, awssim.Options{}, func(t *testing.T, b *bed) {
		for _, spec := range []awssim.CertificateSpec{
			{Method: "EMAIL"}, {Origin: "ACME"}, {Type: "IMPORTED"}, {Hierarchy: "N2_AMAZON_MANAGED"}, {Account: "222222222222"},
		} {
			spec.Names = onlyApex
			b.Serving(spec)
		}
		b.SetInUse(b.Serving(awssim.CertificateSpec{Names: onlyApex}), false)
		b.SetStatus(b.Serving(awssim.CertificateSpec{Names: onlyApex}), "EXPIRED", "")
		b.Serving(awssim.CertificateSpec{Names: []string{"www.example.com"}})

		assert.Empty(t, b.destroy(b.claim(holder(1), "example.com")))
		b.RequireEmpty()
	})
}

func TestACheckThatFailsKeepsTheRecord(t *testing.T) {
	for name, sabotage := range map[string]func(*bed){
		"home region denied": func(b *bed) { b.Deny(key, "acm:ListCertificates", "us-east-1") },
		"listed region denied": func(b *bed) {
			b.policy.Regions = []certs.Region{"eu-west-1"}
			b.Deny(key, "acm:ListCertificates", "eu-west-1")
		},
		"other region denied":    func(b *bed) { b.Deny(key, "acm:ListCertificates", "sa-east-1") },
		"list of regions denied": func(b *bed) { b.Deny(key, "account:ListRegions") },
		"listed region off":      func(b *bed) { b.policy.Regions = []certs.Region{"af-south-1"} },
		"description denied": func(b *bed) {
			b.Serving(awssim.CertificateSpec{Names: onlyApex, Region: "eu-west-1"})
			b.Deny(key, "acm:DescribeCertificate")
		},
		"one region down": func(b *bed) {
			b.Intercept(func(call awssim.Call) awssim.Fault {
				return map[bool]awssim.Fault{true: {Error: awssim.Unavailable}}[call.Region == "eu-west-1"]
			})
		},
	} {
		t.Run(name, func(t *testing.T) {
			bothWays(t, awssim.Options{}, func(t *testing.T, b *bed) {
				h := b.claim(holder(1), "example.com")
				sabotage(b)
				assert.Contains(t, b.destroy(h), ledger.KeptCheckFailed)
				b.RequireClaimed(apex)
			})
		})
	}
}

func TestAnotherAccountsCredentialsProveNothing(t *testing.T) {
	run(t, awssim.Options{}, func(t *testing.T, b *bed) {
		h := holderOf(1, b.RequestCertificate(awssim.CertificateSpec{Names: onlyApex, Account: "222222222222"}))
		assert.Contains(t, b.destroy(b.claim(h, "example.com")), "in another account")
		b.RequireClaimed(apex)
	})
}

func TestWithoutListRegionsTheDefaultOnesAreAsked(t *testing.T) {
	run(t, awssim.Options{}, func(t *testing.T, b *bed) {
		arn := b.Serving(awssim.CertificateSpec{Names: onlyApex, Region: "ap-northeast-3"})
		b.Deny(key, "account:ListRegions")
		assert.Contains(t, b.destroy(b.claim(holder(1), "example.com")), arn)
		b.RequireClaimed(apex)
	})
}

func TestTheCheckCanBeTurnedOff(t *testing.T) {
	run(t, awssim.Options{}, func(t *testing.T, b *bed) {
		b.Serving(awssim.CertificateSpec{Names: onlyApex})
		b.policy.Off = true
		assert.Empty(t, b.destroy(b.claim(holder(1), "example.com")))
		b.RequireEmpty()
		assert.Empty(t, b.Calls("acm:*"))
	})
}

func TestADestroyHoldsItsClaimThroughTheGrace(t *testing.T) {
	run(t, awssim.Options{}, func(t *testing.T, b *bed) {
		b.policy.Grace = time.Minute
		arn, h := b.Serving(awssim.CertificateSpec{Names: onlyApex}), b.claim(holder(1), "example.com")
		var described atomic.Int32
		b.Before("acm:DescribeCertificate", func(awssim.Call) {
			if described.Add(1) == 5 {
				assert.Len(t, b.Sidecar(apex), 2, "the claim is still there")
				b.SetInUse(arn, false)
			}
		})
		assert.Less(t, timed(func() { assert.Empty(t, b.destroy(h)) }), 20*time.Second)
		b.RequireEmpty()
	})
}

func TestAnUpdateKeepsABlockedClaimUntilARefreshFindsItFree(t *testing.T) {
	bothWays(t, awssim.Options{}, func(t *testing.T, b *bed) {
		arn := b.Serving(awssim.CertificateSpec{Names: onlyApex})
		h := b.claim(b.claim(holder(1), "example.com"), "www.example.com")
		b.RequireClaimed(apex, "team1")
		status := func() ledger.Status {
			standing := b.refresh(h, b.records("www.example.com"), b.explicit())
			assert.Len(t, standing.Held, 2)
			return standing.Status
		}
		assert.Equal(t, ledger.Claimed, status())

		b.SetInUse(arn, false)
		b.Deny(key, "acm:ListCertificates")
		assert.Equal(t, ledger.Claimed, status(), "a failed check plans nothing")
		b.Allow(key)
		assert.Equal(t, claims.ReleaseDue, status())

		assert.Len(t, b.claim(h, "www.example.com").Held, 1)
		b.RequireGone(apex)
	})
}

func TestAnUnclaimedPendingOrIdleCertificateKeepsTheRecordAfterAShortWait(t *testing.T) {
	for name, add := range map[string]func(*bed, ...string) string{"pending": (*bed).Request, "idle": (*bed).Idle} {
		t.Run(name, func(t *testing.T) {
			run(t, awssim.Options{}, func(t *testing.T, b *bed) {
				b.policy.Grace = time.Hour
				other, own := add(b, "example.com", "elsewhere.example.net"), b.Serving(awssim.CertificateSpec{Names: onlyApex})
				h := b.claim(holderOf(1, own), "example.com")
				assert.InDelta(t, 15, timed(func() { assert.Contains(t, b.destroy(h), other) }).Seconds(), 1)
				b.RequireClaimed(apex)
			})
		})
	}
}

func TestIdleCertificatesThatHeldClaimsLetTheRecordGo(t *testing.T) {
	bothWays(t, awssim.Options{}, func(t *testing.T, b *bed) {
		first := b.claim(holderOf(1, b.Idle("example.com")), "example.com")
		second := b.claim(holderOf(2, b.Idle("example.com")), "example.com")
		second.Certificate = holderOf(2, b.Idle("example.com")).Certificate
		second = b.claim(second, "example.com")
		assert.Empty(t, b.destroy(first)+b.destroy(second))
		b.RequireEmpty()
	})
}

func TestNoDeleteIsSentOnAnOldCheck(t *testing.T) {
	for name, stall := range map[string]func(*bed){
		"throttled": func(b *bed) { b.FailFor(45*time.Second, change, awssim.Throttled) },
		"locked": func(b *bed) {
			b.Lock(b.Zone, true)
			time.AfterFunc(45*time.Second, func() { b.Lock(b.Zone, false) })
		},
		"slow region": func(b *bed) {
			b.Intercept(func(call awssim.Call) awssim.Fault {
				return awssim.Fault{Delay: lo.Ternary(call.Region == "sa-east-1", 100*time.Second, 0)}
			})
		},
	} {
		t.Run(name, func(t *testing.T) {
			run(t, awssim.Options{}, func(t *testing.T, b *bed) {
				b.Idle("example.com")
				h := b.claim(holder(1), "example.com")
				stall(b)
				time.AfterFunc(5*time.Second, func() { b.Serving(awssim.CertificateSpec{Names: onlyApex}) })
				assert.Contains(t, b.destroy(h), apex)
				b.RequireClaimed(apex)
			})
		})
	}
}

func TestTwoChecksThatEndTooOldKeepTheRecord(t *testing.T) {
	run(t, awssim.Options{}, func(t *testing.T, b *bed) {
		b.Serving(awssim.CertificateSpec{Names: onlyApex, Method: "EMAIL"})
		h := b.claim(holder(1), "example.com")
		b.Intercept(func(call awssim.Call) awssim.Fault {
			if call.Action == "acm:ListCertificates" {
				return awssim.Fault{Delay: 18 * time.Second}
			}
			return awssim.Fault{Delay: lo.Ternary(strings.HasPrefix(call.Action, "acm:"), 6*time.Second, 0)}
		})
		assert.Contains(t, b.destroy(h), "so slowly, twice")
		b.RequireClaimed(apex)
	})
}

func TestASilentRegionIsPaidForOnce(t *testing.T) {
	run(t, latent, func(t *testing.T, b *bed) {
		holders := lo.Map(domains(30), func(domain string, i int) claims.Holder { return b.claim(holder(i), domain) })
		b.Intercept(func(call awssim.Call) awssim.Fault {
			return awssim.Fault{Delay: lo.Ternary(call.Region == "sa-east-1", time.Hour, 0)}
		})
		took := timed(func() {
			b.counted(len(holders), func(engine *claims.Engine, i int) error {
				result, err := engine.Destroy(b.ctx(), holders[i])
				check, _ := errors.AsType[*certs.IncompleteError](only(t, claims.RecordKept, result.Notices).Keep.Cause)
				assert.Len(t, check.Answered, 16)
				return err
			})
		})
		assert.Less(t, took, 25*time.Second)
		assert.Equal(t, 30, strings.Count(b.Text(), "CNAME"))
	})
}

func TestAHundredRecordsThatOneCertificateKeepsTakeOneGrace(t *testing.T) {
	run(t, awssim.Options{Latency: 100 * time.Millisecond, RateLimits: true}, func(t *testing.T, b *bed) {
		b.policy.Grace = 2 * time.Minute
		arn := b.Serving(awssim.CertificateSpec{Names: domains(100)})
		all := b.claim(holderOf(1, arn), domains(100)...)
		took := timed(func() {
			b.counted(100, func(engine *claims.Engine, i int) error {
				one := all
				one.Held = all.Held[i : i+1]
				_, err := engine.Destroy(b.ctx(), one)
				return err
			})
		})
		assert.InDelta(t, 130, took.Seconds(), 10)
		assert.LessOrEqual(t, len(b.Calls("acm:*")), 100)
		assert.Equal(t, 100, strings.Count(b.Text(), "CNAME"))
	})
}

func TestOneBlockingCertificateIsEnough(t *testing.T) {
	run(t, awssim.Options{}, func(t *testing.T, b *bed) {
		for range 150 {
			b.Serving(awssim.CertificateSpec{Names: onlyApex})
		}
		h := b.claim(b.claim(holder(1), "example.com"), "www.example.com")
		assert.Equal(t, 1,
			b.count("acm:DescribeCertificate", func() { b.refresh(h, b.records("www.example.com"), b.explicit()) }))
	})
}

func TestACheckCorrectsTheAccountOfTheHeader(t *testing.T) {
	for _, inUse := range []bool{true, false} {
		t.Run(fmt.Sprint("in use: ", inUse), func(t *testing.T) {
			run(t, awssim.Options{}, func(t *testing.T, b *bed) {
				const dnsAccount = "222222222222"
				b.Bed, b.key = b.In(b.CreateZone(awssim.ZoneSpec{Name: "example.org", Account: dnsAccount})), dnsAccount
				name, _ := simtest.Proof("example.org")
				h, arn := b.claim(holder(1), "example.org"), b.Serving(awssim.CertificateSpec{Names: []string{"example.org"}})
				b.EditSidecar(name, "origin=created", "origin=created account="+string(ledger.NewAccountTag(dnsAccount)))
				b.SetInUse(arn, inUse)
				b.key = key
				b.addRole(dnsAccount)
				b.destroy(h)
				if inUse {
					assert.Contains(t, b.Sidecar(name)[0], "account="+ledger.NewAccountTag(string(awssim.DefaultAccount)))
				} else {
					b.RequireEmpty()
				}
			})
		})
	}
}

func TestADestroyWaitsForItsOwnSecondCertificateToGo(t *testing.T) {
	run(t, awssim.Options{}, func(t *testing.T, b *bed) {
		b.policy.Grace = time.Minute
		h, second := b.claim(holderOf(1, b.Idle("example.com")), "example.com"), b.Idle("example.com")
		time.AfterFunc(5*time.Second, func() { b.DeleteCertificate(second) })
		assert.Less(t, timed(func() { assert.Empty(t, b.destroy(h)) }), 12*time.Second)
		b.RequireEmpty()
	})
}

func TestADestroyWhoseCertificateIsGoneDescribesNoUnrelatedOne(t *testing.T) {
	run(t, awssim.Options{}, func(t *testing.T, b *bed) {
		own := b.Idle("app.example.com")
		h := b.claim(holderOf(1, own), "app.example.com")
		b.Idle("www.example.com")
		b.DeleteCertificate(own)
		assert.Zero(t, b.count("acm:DescribeCertificate", func() { assert.Empty(t, b.destroy(h)) }))
		b.RequireEmpty()
	})
}
