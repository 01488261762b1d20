package integration

import (
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"terraform-provider-shared/internal/claims"
	"terraform-provider-shared/internal/ledger"
	"terraform-provider-shared/internal/test/awssim"
)

var onlyApex = []string{"example.com"}

func TestEveryKindOfCertificateKeepsItsRecord(t *testing.T) {
	for name, spec := range map[string]awssim.CertificateSpec{
		"another region":  {Names: onlyApex, Region: "sa-east-1"},
		"opt-in region":   {Names: onlyApex, Region: "af-south-1"},
		"wildcard":        {Names: []string{"*.example.com"}},
		"elliptic key":    {Names: onlyApex, Key: "EC_secp384r1"},
		"ACME":            {Names: onlyApex, Origin: "ACME"},
		"N2":              {Names: onlyApex, Hierarchy: "N2_SFG2_AMAZON_MANAGED"},
		"name cut off":    {Names: append(domains(100), "example.com")},
		"moving to DNS":   {Names: onlyApex, Method: "EMAIL", MovingToDNS: true},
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
				request.Wanted[0].Name, request.Wanted[0].Target = ledger.CanonicalName(proof.Name), ledger.CanonicalName(proof.Value)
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
		for _, spec := range []awssim.CertificateSpec{{Method: "EMAIL"}, {Type: "IMPORTED"}, {Hierarchy: "N2_AMAZON_MANAGED"}, {Account: "222222222222"}} {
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
			b.guard.Regions = []claims.Region{"eu-west-1"}
			b.Deny(key, "acm:ListCertificates", "eu-west-1")
		},
		"listed region off": func(b *bed) { b.guard.Regions = []claims.Region{"af-south-1"} },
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
				assert.Contains(t, b.destroy(h), "keep_if_in_use")
				b.RequireClaimed(apex)
			})
		})
	}
}

func TestAnotherAccountsCredentialsProveNothing(t *testing.T) {
	b := newBed(t, awssim.Options{})
	h := b.validation(b.RequestCertificate(awssim.CertificateSpec{Names: onlyApex, Account: "222222222222"})).Holder
	assert.Contains(t, b.destroy(b.claim(h, "example.com")), "in another account")
	b.RequireClaimed(apex)
}

func TestRegionsThatDenyAccessAreSkippedWithOneWarning(t *testing.T) {
	b := newBed(t, awssim.Options{})
	h := b.claim(holder(1), domains(3)...)
	b.Deny(key, "acm:ListCertificates", "sa-east-1", "eu-west-3")
	result, err := b.engine().Destroy(b.ctx(), h)
	require.NoError(t, err)
	require.Len(t, result.Notices, 1)
	assert.Contains(t, result.Notices[0].Detail, "eu-west-3, sa-east-1")
	b.RequireEmpty()
}

func TestWithoutListRegionsTheDefaultOnesAreAsked(t *testing.T) {
	b := newBed(t, awssim.Options{})
	arn := b.Serving(awssim.CertificateSpec{Names: onlyApex, Region: "ap-northeast-3"})
	b.Deny(key, "account:ListRegions")
	assert.Contains(t, b.destroy(b.claim(holder(1), "example.com")), arn)
	b.RequireClaimed(apex)
}

func TestTheCheckCanBeTurnedOff(t *testing.T) {
	b := newBed(t, awssim.Options{})
	b.Serving(awssim.CertificateSpec{Names: onlyApex})
	b.guard.Enabled = false
	assert.Empty(t, b.destroy(b.claim(holder(1), "example.com")))
	b.RequireEmpty()
	assert.Empty(t, b.Calls("acm:*"))
}

func TestADestroyHoldsItsClaimThroughTheGrace(t *testing.T) {
	b := newBed(t, awssim.Options{})
	b.guard.Grace = time.Minute
	arn, h := b.Serving(awssim.CertificateSpec{Names: onlyApex}), b.claim(holder(1), "example.com")
	var described atomic.Int32
	b.Before("acm:DescribeCertificate", func(awssim.Call) {
		if described.Add(1) == 2 {
			assert.Len(t, b.Sidecar(apex), 2, "the claim is still there")
			b.SetInUse(arn, false)
		}
	})
	assert.Empty(t, b.destroy(h))
	assert.EqualValues(t, 2, described.Load())
	b.RequireEmpty()
}

func TestAnUpdateKeepsABlockedClaimUntilARefreshFindsItFree(t *testing.T) {
	bothWays(t, awssim.Options{}, func(t *testing.T, b *bed) {
		arn := b.Serving(awssim.CertificateSpec{Names: onlyApex})
		h := b.claim(b.claim(holder(1), "example.com"), "www.example.com")
		b.RequireClaimed(apex, "team1")
		status := func() ledger.Status {
			standing, err := b.engine().Refresh(b.ctx(), h, b.records("www.example.com"))
			require.NoError(t, err)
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
