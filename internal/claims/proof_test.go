package claims_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"terraform-provider-shared/internal/aws/auth"
	"terraform-provider-shared/internal/certs"
	"terraform-provider-shared/internal/claims"
	"terraform-provider-shared/internal/dns"
	"terraform-provider-shared/internal/ledger"
	"terraform-provider-shared/internal/test/awssim"
	"terraform-provider-shared/internal/zones"
)

const (
	otherAccount = "222222222222"
	day          = 24 * time.Hour
)

// hold makes a holder's claims those on exactly these records.
func (b *bed) hold(h claims.Holder, records ...claims.Record) claims.Holder {
	b.T.Helper()
	h, _ = b.reconcile(claims.Request{Holder: h, Wanted: records, TTL: 300, CreateCAASet: true})
	return h
}

// sweep gives the reason for which a sweep keeps a record, if it does.
func (b *bed) sweep(record claims.Record, vouched bool) ledger.KeepReason {
	b.T.Helper()
	engine := b.engine()
	zone, err := engine.Zones.Reach(b.ctx(), record.Zone, record.Name)
	require.NoError(b.T, err)
	release := ledger.Release{RemoveUnclaimed: true, AccountVouchedFor: vouched}
	result := engine.Write(b.ctx(), []claims.Step{{Zone: zone, Key: record.Place().Key, Action: release}})[0]
	require.NoError(b.T, result.Err)
	return result.Kept.Reason
}

func TestARecordThatNoCertificateOfThisAccountListsIsKept(t *testing.T) {
	for name, test := range map[string]struct {
		arrange func(*bed, *claims.Holder)
		kept    bool
	}{
		"no certificate": {arrange: func(*bed, *claims.Holder) {}, kept: true},
		"its own, idle":  {arrange: func(b *bed, _ *claims.Holder) { b.Idle("example.com") }},
		"its own, timed out": {
			arrange: func(b *bed, _ *claims.Holder) { b.SetStatus(b.Request("example.com"), "VALIDATION_TIMED_OUT", "") },
		},
		"a made-up target":    {arrange: func(b *bed, _ *claims.Holder) { b.madeUp = true }},
		"claims alone decide": {arrange: func(_ *bed, h *claims.Holder) { h.KeepIfInUse = new(false) }},
		"only this one is checked": {kept: true, arrange: func(b *bed, h *claims.Holder) {
			b.policy.Off, h.KeepIfInUse = true, new(true)
		}},
	} {
		t.Run(name, func(t *testing.T) {
			run(t, awssim.Options{}, func(t *testing.T, b *bed) {
				h := holder(1)
				test.arrange(b, &h)
				notices := b.destroy(b.claim(h, "example.com"))
				if test.kept {
					assert.Contains(t, notices, ledger.KeptAccountUnknown)
					assert.NotContains(t, b.Text(), "account=")
					b.policy.Off = false
					assert.Equal(t, ledger.KeptAccountUnknown, b.sweep(b.records("example.com")[0], false))
					assert.Empty(t, b.sweep(b.records("example.com")[0], true))
				}
				b.RequireEmpty()
			})
		})
	}
}

func TestAPersonsWordDoesNotOverrideACertificate(t *testing.T) {
	run(t, awssim.Options{}, func(t *testing.T, b *bed) {
		b.destroy(b.claim(holder(1), "example.com"))
		b.Idle("example.com")
		assert.Equal(t, ledger.KeptIdle, b.sweep(b.records("example.com")[0], true))
	})
}

func TestASweepExcusesNoCertificateThatHasLeft(t *testing.T) {
	run(t, awssim.Options{}, func(t *testing.T, b *bed) {
		arn := b.Serving(awssim.CertificateSpec{Names: onlyApex})
		b.destroy(b.claim(holderOf(1, arn), "example.com"))
		b.SetInUse(arn, false)
		assert.Equal(t, ledger.KeptIdle, b.sweep(b.records("example.com")[0], false))
	})
}

func TestACertificateThatLeftIsExcusedForTwoDaysAtMost(t *testing.T) {
	for _, named := range []bool{true, false} {
		for after, kept := range map[time.Duration]bool{47 * time.Hour: false, 2 * day: true, 90 * day: true} {
			t.Run(fmt.Sprint(named, after), func(t *testing.T) {
				run(t, awssim.Options{}, func(t *testing.T, b *bed) {
					standby, green := b.Idle("example.com"), holderOf(2, b.Idle("example.com"))
					if !named {
						green = holder(2)
					}
					blue, green := b.claim(holderOf(1, standby), "example.com"), b.claim(green, "example.com")
					b.destroy(blue)
					time.Sleep(after)
					if notices := b.destroy(green); kept {
						assert.Contains(t, notices, standby)
					}
					assert.Equal(t, kept, b.Set(apex, "CNAME") != nil)
				})
			})
		}
	}
}

func TestTheCheckAsksEveryRegionThatTheSidecarHasNamed(t *testing.T) {
	abroad := awssim.CertificateSpec{Names: onlyApex, Region: "eu-west-1"}
	for name, leave := range map[string]func(b *bed, arn string){
		"it left": func(b *bed, arn string) { b.destroy(b.claim(holderOf(1, arn), "example.com")) },
		"it left under an earlier release": func(b *bed, arn string) {
			b.destroy(b.claim(holderOf(1, arn), "example.com"))
			b.EditSidecar(apex, `leaving=[\d-]+/`, "left=")
		},
		"another left long after": func(b *bed, arn string) {
			b.destroy(b.claim(holderOf(1, arn), "example.com"))
			time.Sleep(30 * day)
			later := b.Idle("example.com")
			b.destroy(b.claim(holderOf(2, later), "example.com"))
			b.DeleteCertificate(later)
		},
		"a check found it": func(b *bed, _ string) { b.destroy(b.claim(holder(1), "example.com")) },
	} {
		t.Run(name, func(t *testing.T) {
			run(t, awssim.Options{}, func(t *testing.T, b *bed) {
				leave(b, b.Serving(abroad))
				time.Sleep(time.Hour)
				b.policy.Regions = []certs.Region{"us-east-1"}
				assert.Equal(t, ledger.KeptInUse, b.sweep(b.records("example.com")[0], false))
			})
		})
	}
}

func TestTheEndOfAChainIsKeptForItsCertificate(t *testing.T) {
	for _, end := range []string{"shop.validation.example.com", apex + ".validation.example.com"} {
		t.Run(end, func(t *testing.T) {
			run(t, awssim.Options{}, func(t *testing.T, b *bed) {
				arn := b.Serving(awssim.CertificateSpec{Names: onlyApex})
				b.Put(apex, "CNAME", end)
				record := b.record(end, dns.CNAME, apexValue)
				assert.Contains(t, b.destroy(b.hold(holderOf(1, arn), record)), arn)
				assert.Equal(t, ledger.KeptInUse, b.sweep(record, false))

				b.Put(apex, "CNAME", apexValue)
				assert.Empty(t, b.sweep(record, false), "no chain passes through it any more")
				b.RequireGone(end)
			})
		})
	}
}

func TestACertificateThatIsListedInUseButNotDescribedKeepsItsRecord(t *testing.T) {
	run(t, awssim.Options{}, func(t *testing.T, b *bed) {
		h := b.claim(holderOf(1, b.Serving(awssim.CertificateSpec{Names: onlyApex})), "example.com")
		b.FailFor(time.Hour, "acm:DescribeCertificate", &awssim.Error{Status: 400, Code: "ResourceNotFoundException"})
		assert.Contains(t, b.destroy(h), "does not describe it")
		b.RequireClaimed(apex)
	})
}

func TestAZoneIsGoneOnlyIfEveryRouteHasAnswered(t *testing.T) {
	run(t, awssim.Options{Quirks: awssim.AllQuirks()}, func(t *testing.T, b *bed) {
		h := b.claim(holder(1), "example.com")
		b.addRole(otherAccount)
		gone := &awssim.Error{Status: 404, Code: "NoSuchHostedZone"}
		b.Intercept(func(call awssim.Call) awssim.Fault {
			switch {
			case call.Action != list:
				return awssim.Fault{}
			case call.Principal == key:
				return awssim.Fault{Error: awssim.Unavailable}
			}
			return awssim.Fault{Error: gone}
		})
		result, err := b.engine().Destroy(b.ctx(), h)
		require.ErrorContains(t, err, "ServiceUnavailable")
		assert.Equal(t, h.Held, result.Held)
	})
}

func TestAWriteThatSaysThatTheZoneIsGoneIsNotBelievedAlone(t *testing.T) {
	run(t, awssim.Options{}, func(t *testing.T, b *bed) {
		b.madeUp = true
		h := b.claim(holder(1), "example.com")
		b.FailFor(time.Hour, change, &awssim.Error{Status: 404, Code: "NoSuchHostedZone"})
		result, err := b.engine().Destroy(b.ctx(), h)
		require.Error(t, err)
		assert.Equal(t, h.Held, result.Held)
	})
}

func TestEachNameOfAZoneGoesByItsOwnRole(t *testing.T) {
	run(t, awssim.Options{}, func(t *testing.T, b *bed) {
		b.madeUp = true
		for _, domain := range domains(2) {
			b.addRole(string(awssim.DefaultAccount), dns.Name(domain))
			role := &b.roles[len(b.roles)-1].Role
			role.RoleARN += "-" + auth.RoleARN(domain)
			require.NoError(t, b.SetPolicy(string(role.RoleARN), fmt.Sprintf(`{"Statement": [
				{"Effect": "Allow", "Action": ["route53:List*", "route53:Get*"], "Resource": "*"},
				{"Effect": "Allow", "Action": %q, "Resource": "*", "Condition": {"ForAllValues:StringLike":
					{"route53:ChangeResourceRecordSetsNormalizedRecordNames": ["*.%s"]}}}]}`, change, domain)))
		}
		assert.Empty(t, b.destroy(b.claim(holder(1), domains(2)...)))
		b.RequireEmpty()
	})
}

func TestAClaimThatIsNoLongerWantedStaysInTheStateWhileItsZoneIsDenied(t *testing.T) {
	run(t, awssim.Options{}, func(t *testing.T, b *bed) {
		b.madeUp = true
		abroad := b.In(b.CreateZone(awssim.ZoneSpec{Name: "example.org", Account: otherAccount}))
		dropped := claims.Record{Zone: dns.ZoneID(abroad.Zone), Record: b.records("example.org")[0].Record}
		b.addRole(otherAccount, "example.org")
		h := b.hold(holder(1), dropped)

		roles := b.roles
		b.roles = nil
		b.Intercept(func(call awssim.Call) awssim.Fault {
			if strings.HasSuffix(call.Resource, string(abroad.Zone)) && call.Principal == key {
				return awssim.Fault{Error: &awssim.Error{Status: 403, Code: "AccessDenied"}}
			}
			return awssim.Fault{}
		})
		h, notices := b.reconcile(b.request(h, "example.com"))
		only(t, claims.ClaimNotReleased, notices)
		refreshed := b.refresh(h, b.records("example.com"), zones.Choice{})
		only(t, claims.ClaimNotReleased, refreshed.Notices)
		assert.Equal(t, ledger.Claimed, refreshed.Status)
		assert.Len(t, refreshed.Held, 2)

		b.roles = roles
		assert.Equal(t, claims.ReleaseDue, b.refresh(h, b.records("example.com"), zones.Choice{}).Status)
		assert.Len(t, b.claim(h, "example.com").Held, 1)
		abroad.RequireEmpty()
	})
}

func TestTheStartOfAChainIsKeptWhileItLeadsToACMsTarget(t *testing.T) {
	for _, named := range []bool{true, false} {
		t.Run(fmt.Sprint(named), func(t *testing.T) {
			run(t, awssim.Options{}, func(t *testing.T, b *bed) {
				const end = "shop.validation.example.com"
				arn, h := b.Serving(awssim.CertificateSpec{Names: onlyApex}), holder(1)
				if named {
					h = holderOf(1, arn)
				}
				b.Put(end, "CNAME", apexValue)
				record := b.record(apex, dns.CNAME, end)
				assert.Contains(t, b.destroy(b.hold(h, record)), arn)
				assert.Equal(t, ledger.KeptInUse, b.sweep(record, false))

				b.Remove(end, "CNAME")
				assert.Empty(t, b.sweep(record, false))
				b.RequireEmpty()
			})
		})
	}
}
