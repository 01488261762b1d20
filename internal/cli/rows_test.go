package cli_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	wire "github.com/miekg/dns"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"terraform-provider-shared/internal/cli"
	"terraform-provider-shared/internal/test/awssim"
)

const lifetime = 198 * day

func TestADomainThatPublicDNSHasLostIsUnknown(t *testing.T) {
	for shown, lose := range map[string]func(bed){
		foreignServer:     func(b bed) { b.Register(b.Zone, foreignServer+".") },
		"no name servers": func(b bed) { b.FailDomain("example.com", wire.RcodeNameError) },
		"SERVFAIL":        func(b bed) { b.FailDomain("example.com", wire.RcodeServerFailure) },
	} {
		onBed(t, func(t *testing.T, b bed) {
			b.resolver = b.Exchange
			b.unmoved(app)
			lose(b)
			assert.Regexp(t, "(?s)unknown: .*about "+app+".*"+shown, b.says(cli.Failed, "renewals"))
			for _, command := range []string{"audit", "explain " + app} {
				assert.Regexp(t, "Incomplete: .*"+shown, b.says(cli.Failed, command))
			}
		})
	}
}

func TestACertificateWithLittleTimeLeftFailsOnlyInUse(t *testing.T) {
	onBed(t, func(t *testing.T, b bed) {
		arn := b.Serving(awssim.CertificateSpec{Names: []string{app}, Type: "IMPORTED"})
		b.SetAge(arn, lifetime-3*day)
		for _, command := range []string{"renewals", "renewals --within 0d", "explain " + app, "audit"} {
			assert.Contains(t, b.says(cli.Findings, command), "expires_soon")
			b.says(cli.Clean, command, "--min-days-left=2")
		}
		b.SetInUse(arn, false)
		assert.Contains(t, b.says(cli.Clean, "renewals"), "not_renewing (idle, expires_soon)")
		b.says(cli.Clean, "audit --name", app)
	})
}

func TestWhatACMSaysOfARenewalIsBelieved(t *testing.T) {
	onBed(t, func(t *testing.T, b bed) {
		arn := b.unmoved(app)
		b.SetRenewal(arn, "PENDING_AUTO_RENEWAL", "")
		b.SetAge(arn, lifetime-44*day)
		b.says(cli.Clean, "renewals")
		b.SetAge(arn, lifetime-25*day)
		assert.Contains(t, b.says(cli.Failed, "renewals"), "but reports PENDING_AUTO_RENEWAL")
		b.SetRenewal(arn, "PENDING_AUTO_RENEWAL", "CAA_ERROR")
		assert.Contains(t, b.says(cli.Findings, "renewals"), "reason: CAA_ERROR")
	})
}

func TestARenewedCertificateMustBeExportedAgain(t *testing.T) {
	for _, resets := range []bool{false, true} {
		onSimulator(t, awssim.New(awssim.Options{Quirks: awssim.Quirks{ExportedResets: resets}}), func(t *testing.T, b bed) {
			arn := b.unmoved(app)
			b.SetInUse(arn, false)
			b.Export(arn)
			b.SetRenewal(arn, awssim.Success, "")
			for _, command := range []string{"renewals", "audit", "explain " + app} {
				output := b.says(cli.Findings, command)
				assert.Contains(t, output, "Export it again")
				assert.NotContains(t, output, "Delete")
			}
			b.Export(arn)
			b.says(cli.Clean, "renewals")
		})
	}
}

func TestAWeightedCNAMELeadsToItsVendorsCAA(t *testing.T) {
	const amazon, other = `0 issue "amazon.com"`, `0 issue "other.example"`
	onBed(t, func(t *testing.T, b bed) {
		b.resolver = b.Exchange
		b.unmoved(app)
		weighted := awssim.NewSet(app, "CNAME", 60, "site.example.net")
		weighted.SetIdentifier, weighted.Weight = "blue", new(int64(1))
		require.NoError(t, b.Change(b.Zone, awssim.Change{Action: awssim.Create, Set: weighted}))
		b.SetElsewhere("site.example.net", "CAA", other)
		assert.Contains(t, b.says(cli.Findings, "renewals"), "the CAA set at site.example.net")
		b.SetElsewhere("site.example.net", "CAA", amazon)
		b.Put("example.com", "CAA", other)
		b.says(cli.Clean, "renewals")
		b.resolver = nil
		assert.Contains(t, b.says(cli.Failed, "renewals"), "routing policy")
	})
}

func TestEveryCertificateHasOneRow(t *testing.T) {
	options := awssim.Options{RefuseN2Filter: []string{"eu-west-1"}, IgnoreN2Filter: []string{"us-east-1"}}
	onSimulator(t, awssim.New(options), func(t *testing.T, b bed) {
		b.Serving(awssim.CertificateSpec{Type: "IMPORTED"})
		b.Serving(awssim.CertificateSpec{Names: []string{app}, Method: "EMAIL", Region: "eu-west-1"})
		assert.Len(t, result[renewalRow](b, cli.Clean, "renewals"), 2)
		assert.Contains(t, b.says(cli.Clean, "explain", app), "keeps its ARN")
		for _, action := range []string{"acm:ListCertificateDomainValidations", "acm:DescribeCertificate"} {
			b.Deny(key, action)
			assert.Len(t, result[renewalRow](b, cli.Failed, "renewals"), 2)
			assert.Equal(t, 2, strings.Count(b.says(cli.Failed, "renewals --prometheus"), "\nshared_certificate_in_use{"))
		}
	})
}

func TestARowNamesWhomToTell(t *testing.T) {
	onBed(t, func(t *testing.T, b bed) {
		claimed, unclaimed := b.Serving(serving(app)), b.Serving(serving(app))
		b.claim("web", app, claimed)
		b.claim("shop", app, b.Idle(app))
		b.Remove(appRecord, "CNAME")
		owners := map[string][]string{}
		for _, row := range result[renewalRow](b, cli.Findings, "renewals") {
			owners[row.ARN] = row.Owners
		}
		assert.Equal(t, []string{"web"}, owners[claimed])
		assert.Equal(t, []string{"shop", "web"}, owners[unclaimed])
		assert.Regexp(t, `shared_certificate_owner\{.*`+claimed+`.*owner="web".*\} 1`,
			b.says(cli.Findings, "renewals --prometheus"))
	})
}

func TestARecordThatNoCertificateListsIsNotCalledALeftover(t *testing.T) {
	onBed(t, func(t *testing.T, b bed) {
		b.Put(appRecord, "CNAME", appTarget)
		output := b.says(cli.Failed, "explain", appRecord)
		assert.Contains(t, output, "App Runner, Amplify")
		assert.NotContains(t, output, "leftover")
	})
}

func TestTheResolverIsAskedEachQuestionOnceAndASilentOneCostsSeconds(t *testing.T) {
	onSimulator(t, awssim.New(awssim.Options{ResolverLatency: 30 * time.Millisecond}), func(t *testing.T, b bed) {
		const count = 200
		for i := range count {
			spec := serving(fmt.Sprintf("app%d.example.net", i))
			b.Serving(spec)
			b.PublishElsewhere(spec.Record(spec.Names[0]).Name, spec.Record(spec.Names[0]).Value)
		}
		b.resolver = b.Exchange
		b.says(cli.Clean, "renewals")
		assert.Equal(t, 2*count+2, b.Queries(), "a CNAME and a CAA set for each, and CAA for example.net and net")

		b.resolver = silentResolver
		start := time.Now()
		b.says(cli.Failed, "renewals")
		assert.Less(t, time.Since(start), 15*time.Second)
	})
}
