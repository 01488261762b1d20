package cli_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"terraform-provider-shared/internal/cli"
	"terraform-provider-shared/internal/publicdns"
	"terraform-provider-shared/internal/test/awssim"
	"terraform-provider-shared/internal/test/nameserver"
	"terraform-provider-shared/internal/test/simtest"
)

const (
	app           = "app.example.com"
	foreignServer = "ns1.other.example"
)

var appRecord, appTarget = simtest.Proof(app)

// says runs a command line, and gives all that it printed.
func (b bed) says(want cli.ExitCode, line string, more ...string) string {
	b.T.Helper()
	stdout, stderr := b.run(want, append(strings.Fields(line), more...)...)
	return stdout + stderr
}

// paste runs the first command that some output suggests.
func (b bed) paste(output string) {
	b.T.Helper()
	_, command, found := strings.Cut(output, ": terraform-provider-shared ")
	require.True(b.T, found, output)
	command, _, _ = strings.Cut(command, "\n")
	b.says(cli.Clean, command)
}

func TestARegistrarThatPointsElsewhereIsAlwaysMentioned(t *testing.T) {
	onBed(t, func(t *testing.T, b bed) {
		b.resolver = b.Exchange
		b.Serving(serving(app))
		b.Register(b.Zone, foreignServer+".")
		both := foreignServer + " for example.com, but zone " + string(b.Zone) + " is served by ns-"
		assert.Regexp(t, "Check the delegation first: .*"+both+".*repair", b.says(cli.Findings, "renewals"))
		assert.Contains(t, b.says(cli.Clean, "repair --yes --name", app), both)
		for _, command := range []string{"renewals", "audit", "explain " + app} {
			assert.Contains(t, b.says(cli.Failed, command), both)
		}
		assert.Contains(t, b.says(cli.Failed, "renewals --prometheus"), "\nshared_renewals_resolver_off 0\n")

		b.PublishElsewhere(appRecord, appTarget)
		assert.NotContains(t, b.says(cli.Clean, "renewals"), foreignServer)
		b.Put("example.com", "CAA", `0 issue "other.example"`)
		assert.Equal(t, "unknown", result[renewalRow](b, cli.Failed, "renewals")[0].Verdict)
		b.Remove(appRecord, "CNAME")
		assert.Equal(t, "unknown", result[renewalRow](b, cli.Failed, "renewals")[0].Verdict)
	})
}

func TestTwinsOfWhichNeitherServesAreUnknown(t *testing.T) {
	onBed(t, func(t *testing.T, b bed) {
		b.resolver = b.Exchange
		b.unmoved(app)
		b.In(b.CreateZone(awssim.ZoneSpec{Name: "example.com"})).Put(appRecord, "CNAME", appTarget)
		b.Register(b.Zone, foreignServer+".")
		assert.Regexp(t, "(?s)unknown: .*"+foreignServer, b.says(cli.Failed, "renewals"))
	})
}

func TestAChosenZoneAnswersForWhatItHoldsAndDelegates(t *testing.T) {
	onBed(t, func(t *testing.T, b bed) {
		b.claim("web", app, b.Serving(serving(app)))
		require.NoError(t, b.Delegate(b.Zone, b.CreateZone(awssim.ZoneSpec{Name: app})))
		for _, command := range []string{"renewals", "audit", "explain " + app} {
			assert.Contains(t, b.says(cli.Findings, command, "--zone=example.com"), "does not serve the name")
		}
		b.Remove(appRecord, "CNAME")
		b.says(cli.Findings, "renewals --zone example.com")
	})
}

func TestWhatIsNotJudgedIsNotCalledClean(t *testing.T) {
	onBed(t, func(t *testing.T, b bed) {
		b.Put(apex, "CNAME", apexTarget)
		arn := b.Serving(serving("example.com", "example.org"))
		b.CreateZone(awssim.ZoneSpec{Name: "example.net"})
		assert.Contains(t, b.says(cli.Clean, "renewals --zone example.com"), "not judged for "+arn+": example.org.")
		assert.Contains(t, b.says(cli.Failed, "explain --zone example.net", arn), "(unknown)")
		private := b.CreateZone(awssim.ZoneSpec{Name: "example.com", Private: true})
		for _, command := range []string{"renewals", "audit", "explain example.com"} {
			assert.Contains(t, b.says(cli.Failed, command, "--zone", string(private)), "is private")
		}
		assert.Contains(t, b.says(cli.Clean, "renewals --zone example.com --within 3d"), "starts within 3 days")
	})
}

func TestNoRecordIsCalledUnusedWithoutProof(t *testing.T) {
	onBed(t, func(t *testing.T, b bed) {
		b.unmoved("example.com")
		b.Serving(awssim.CertificateSpec{Names: []string{app}, Region: "eu-west-1"})
		end := strings.Replace(appRecord, app, "example.org", 1)
		b.Put(appRecord, "CNAME", end)
		b.zoneIn(awssim.DefaultAccount, "example.org").Put(end, "CNAME", appTarget)
		b.says(cli.Clean, "audit --unused")

		t.Setenv("SHARED_CERTIFICATE_REGIONS", "us-east-1")
		output := b.says(cli.Findings, "audit --unused")
		assert.Contains(t, output, "limited to us-east-1")
		assert.NotContains(t, output, "Remove")
	})
}

func TestASuggestedCommandWorksWhenPasted(t *testing.T) {
	onBed(t, func(_ *testing.T, b bed) {
		_, name := b.servingIn(accountB, app)
		for _, command := range []string{"renewals", "audit", "explain " + app} {
			b.Remove(name, "CNAME")
			b.says(cli.Failed, "repair --yes --name", name)
			b.paste(b.says(cli.Findings, command, roleA, roleB, dnsRole))
			b.says(cli.Clean, command, roleA, roleB, dnsRole)
		}
	})
	onBed(t, func(_ *testing.T, b bed) {
		zone := b.zoneIn(accountB, "example.net")
		_, name := zone.servingIn(accountA, "app.example.net")
		zone.Remove(name, "CNAME")
		b.Deny(roleIn(accountA), "sts:AssumeRole")
		b.paste(b.says(cli.Findings, "renewals", roleB, roleA))
		zone.RequireClaimed(name)
	})
}

func TestANameMustMatchSomething(t *testing.T) {
	onBed(t, func(t *testing.T, b bed) {
		b.servingIn(accountA, app)
		assert.Contains(t, b.says(cli.Failed, "explain", app), "Give --role")
		wildcard := b.Serving(serving("*.shop.example.com"))
		for _, command := range []string{"renewals --name", "audit --name", "explain"} {
			assert.Contains(t, b.says(cli.Findings, command, "www.shop.example.com"), wildcard)
			for _, typo := range []string{"typo.example.com", "a.b.shop.example.com", "_a.shop.example.com"} {
				assert.Contains(t, b.says(cli.Failed, command, typo), "check its spelling")
			}
		}
	})
}

func TestTroubleIsToldForCertificatesOfEveryKind(t *testing.T) {
	onBed(t, func(t *testing.T, b bed) {
		b.SetStatus(b.Serving(awssim.CertificateSpec{Names: []string{app}, Type: "IMPORTED"}), "EXPIRED", "")
		b.FailRenewal(b.Serving(awssim.CertificateSpec{Names: []string{app}, Type: "PRIVATE"}), "PCA_ACCESS_DENIED")
		b.Serving(awssim.CertificateSpec{Names: []string{app}, Type: "PRIVATE"})
		output := b.says(cli.Findings, "renewals")
		assert.NotContains(t, output, "some other way")
		for _, part := range []string{"has expired", "(reason: PCA_ACCESS_DENIED)", "create-permission",
			"2 will fail, 1 not renewing"} {
			assert.Contains(t, output, part)
		}
		assert.Contains(t, b.says(cli.Findings, "audit"), "certificate_expired: "+app)
	})
}

func TestARenewalThatIsOverdueIsUnknown(t *testing.T) {
	onBed(t, func(t *testing.T, b bed) {
		arn := b.unmoved(app)
		b.SetAge(arn, 159*day)
		b.says(cli.Clean, "renewals")
		b.SetAge(arn, 161*day)
		assert.Regexp(t, "(?s)unknown: .*but reports none", b.says(cli.Failed, "renewals"))
	})
}

func TestWhatLooksWrongIsNotCalledWellForLackOfAResolver(t *testing.T) {
	onBed(t, func(t *testing.T, b bed) {
		b.Serving(serving(app))
		b.Put(appRecord, "CNAME", "proof.example.net")
		b.Put(app, "CNAME", "site.example.net")
		b.Put("example.com", "CAA", `0 issue "other.example"`)
		output := b.says(cli.Failed, "renewals")
		assert.Contains(t, output, appRecord+" points to proof.example.net, not to ACM's target")
		assert.Contains(t, output, "the CAA set of "+app+" could not be checked")
	})
}

func TestAFailingAccountSpoilsOnlyWhatRestsOnIt(t *testing.T) {
	onBed(t, func(_ *testing.T, b bed) {
		b.servingIn(accountB, app)
		b.Deny(roleIn(accountA), "sts:AssumeRole")
		b.says(cli.Clean, "renewals", roleA, roleB, dnsRole)
	})
	onBed(t, func(t *testing.T, b bed) {
		b.zoneIn(accountA, "example.org").servingIn(accountB, "example.org")
		b.zoneIn(accountB, "example.org")
		b.Deny(roleIn(accountA), "route53:*")
		for _, b.resolver = range []publicdns.Exchange{nil, b.Exchange} {
			assert.Equal(t, "unknown", result[renewalRow](b, cli.Failed, "renewals", roleA, roleB)[0].Verdict)
		}
	})
}

func TestTheNextStepFitsTheCause(t *testing.T) {
	onBed(t, func(t *testing.T, b bed) {
		assert.Contains(t, b.says(cli.Failed, "renewals", roleA+","+roleIn(accountB)), "repeat the flag")
		b.Put(apex, "CNAME", apexTarget)
		assert.Contains(t, b.says(cli.Failed, "renewals"), "audit --unused")
		b.Remove(apex, "CNAME")

		b.Serving(serving(app))
		b.Put(appRecord, "CNAME", "link.example.com")
		b.Put(app, "CNAME", "site.example.com")
		b.Put("site.example.com", "CAA", `128 tbs "x"`, `0 issue "amazon.com"`)
		output := b.says(cli.Findings, "renewals")
		for _, part := range []string{"add a CNAME at link.example.com", `Remove 128 tbs "x"`, "A CNAME leads to that"} {
			assert.Contains(t, output, part)
		}
		b.Deny(key, "acm:DescribeCertificate")
		assert.NotContains(t, b.says(cli.Failed, "renewals"), "--dns-role")
	})
}

func TestAZoneThatDeniesTransfersIsJudgedByQueries(t *testing.T) {
	server := nameserver.Setup{
		Program: nameserver.BIND, Zone: "example.com", DenyTransfers: true,
		Records: []string{appRecord + ". CNAME " + appTarget + "."},
	}.For(t)
	for name, value := range server.Environment() {
		t.Setenv(name, value)
	}
	b := bed{Bed: &simtest.Bed{T: t, Server: awssim.New(awssim.Options{})}}
	b.Serving(serving(app))
	for _, command := range []string{"renewals", "renewals --zone example.com", "explain " + app} {
		output := b.says(cli.Failed, command, "--rfc2136=example.com", "--certificate-regions=us-east-1")
		assert.Contains(t, output, "will_renew")
		assert.Equal(t, 1, strings.Count(output, "Incomplete:"), output)
	}
}
