package claims_test

import (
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

const api = "api.dev.example.com"

var apiProof, _ = simtest.Proof(api)

func (b *bed) delegateDev() *simtest.Bed {
	child := b.In(b.CreateZone(awssim.ZoneSpec{Name: "dev.example.com"}))
	require.NoError(b.T, b.Delegate(b.Zone, child.Zone))
	return child
}

func (b *bed) refreshValidation(v claims.Validation) claims.RefreshResult {
	result, _, err := b.engine().RefreshValidation(b.ctx(), v)
	require.NoError(b.T, err)
	return result
}

func TestARecordFollowsEachDelegationThatComesLater(t *testing.T) {
	bothWays(t, awssim.Options{}, func(t *testing.T, b *bed) {
		v, old := b.validate(b.validation(b.Serving(awssim.CertificateSpec{Names: []string{api}}))), b.Bed
		for range 2 {
			child := b.delegateDev()
			assert.Equal(t, claims.ZoneChanged, b.refreshValidation(v).Status)
			v.Wanted = nil
			v = b.validate(v)
			child.RequireClaimed(apiProof, "team1")
			old.RequireGone(apiProof)
			assert.Equal(t, claims.RefreshResult{Status: ledger.Claimed, Result: claims.Result{ID: v.ID, Held: v.Held}},
				b.refreshValidation(v))
			old = child
		}
	})
}

func TestEachPlanWarnsOfADelegationThatCannotBeFollowed(t *testing.T) {
	for name, explicit := range map[string]bool{"given": true, "found": false} {
		t.Run(name, func(t *testing.T) {
			run(t, awssim.Options{}, func(t *testing.T, b *bed) {
				v := b.validation(b.Idle(api))
				v.Transient = !explicit
				if explicit {
					v.Zones = b.explicit()
				}
				v = b.validate(v)
				b.Put("dev.example.com", "NS", "ns.elsewhere.example.")
				result := b.refreshValidation(v)
				assert.Equal(t, claims.AtRest(v.Transient), result.Status)
				require.ErrorContains(t, only(t, claims.RecordUnseen, result.Notices).Cause,
					"delegates dev.example.com to ns.elsewhere.example")
			})
		})
	}
}

func TestAGivenZoneWhoseParentLeadsElsewhereIsWarnedOf(t *testing.T) {
	run(t, awssim.Options{}, func(t *testing.T, b *bed) {
		v := b.validation(b.Request(api))
		v.Zones.Default = dns.ZoneID(b.delegateDev().Zone)
		v = b.validate(v)
		assert.Equal(t, 3, b.count("route53:*", func() { assert.Empty(t, b.refreshValidation(v).Notices) }))
		b.delegateDev()
		require.ErrorContains(t, only(t, claims.RecordUnseen, b.refreshValidation(v).Notices).Cause,
			"is not delegated from its parent")
	})
}

func TestAFirstClaimThatDNSWouldNotSeeIsRefused(t *testing.T) {
	bothWays(t, awssim.Options{}, func(t *testing.T, b *bed) {
		child := b.delegateDev()
		v := b.validation(b.Idle(api))
		v.Zones = b.explicit()
		_, err := b.engine().Validate(b.ctx(), v)
		require.ErrorContains(t, err, "delegates dev.example.com to ns-")

		b.Put(api, "NS", "ns.deeper.example.")
		for _, choice := range []zones.Choice{{}, {Default: dns.ZoneID(child.Zone)}} {
			v.Zones = choice
			_, err = b.engine().Validate(b.ctx(), v)
			require.ErrorIs(t, err, zones.ErrTwoDepths)
			require.ErrorContains(t, err, "ns.deeper.example")
		}
		assert.Zero(t, b.Writes())
	})
}

func TestAZoneMovesToAnotherAccount(t *testing.T) {
	for name, oldInReach := range map[string]bool{"old zone in reach": true, "old zone denied": false} {
		t.Run(name, func(t *testing.T) {
			run(t, awssim.Options{}, func(t *testing.T, b *bed) {
				h := b.claim(holder(1), "example.com")
				moved := b.In(b.CreateZone(awssim.ZoneSpec{Name: "example.com", Account: "222222222222"}))
				b.addRole("222222222222")
				b.Register(moved.Zone)
				b.resolves = true
				want := claims.ZoneChanged
				if !oldInReach {
					want = claims.ZoneMissing
					b.Deny(key, "route53:*")
					_, err := b.engine().Destroy(b.ctx(), h)
					require.ErrorIs(t, err, dns.ErrDenied)
				}
				assert.Equal(t, want, b.refresh(h, b.records("example.com"), zones.Choice{}).Status)

				request := b.request(h, "example.com")
				request.Zones.Default = dns.ZoneID(moved.Zone)
				h, notices := b.reconcile(request)
				moved.RequireClaimed(apex, "team1")
				assert.Len(t, h.Held, 1)
				if oldInReach {
					b.RequireEmpty()
				} else {
					assert.EqualValues(t, b.Zone, only(t, claims.ClaimLeftBehind, notices).Place.Zone)
					b.RequireClaimed(apex, "team1")
				}
			})
		})
	}
}

func TestAFirstClaimWarnsOfWhatItHides(t *testing.T) {
	bothWays(t, awssim.Options{}, func(t *testing.T, b *bed) {
		b.Put("*.example.com", "A", "192.0.2.1")
		b.Put("www.example.com", "A", "192.0.2.1")
		_, notices := b.reconcile(b.request(holder(1), "example.com", "www.example.com", "app.example.com"))
		require.ErrorContains(t, only(t, claims.WildcardHidden, notices).Cause,
			"app.example.com has no record of its own, and *.example.com does not")
		_, notices = b.reconcile(b.request(holder(2), "app.example.com"))
		assert.Empty(t, notices)
	})
}

func TestAGivenZoneMustHoldTheName(t *testing.T) {
	run(t, awssim.Options{}, func(t *testing.T, b *bed) {
		for name, want := range map[dns.Name]string{
			"_a.www.example": "did you mean _a.www.example.com?", "example.com": "is the apex of zone",
		} {
			record := claims.Record{Zone: dns.ZoneID(b.Zone), Record: dns.Record{Name: name, Type: dns.CNAME}}
			_, _, err := b.engine().Lookup(b.ctx(), record, dns.Cached)
			require.ErrorIs(t, err, claims.ErrOutside)
			require.ErrorContains(t, err, want)
		}
	})
}
