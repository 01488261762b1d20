package acceptance

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"terraform-provider-shared/internal/test/awssim"
	"terraform-provider-shared/internal/test/simtest"
)

const (
	noGrace     = `in_use_grace = "0s"`
	amazonsCAA  = `0 issue "amazon.com"`
	anotherCAA  = `0 issue "letsencrypt.org"`
	withConsent = "create_caa_set = true"
)

func TestWithNoARNASecondIdleCertificateKeepsTheRecord(t *testing.T) {
	b := newBed(t, awssim.Options{})
	b.Idle("example.com")
	standby := b.Idle("example.com")
	w := b.workspace("web", providerBlock(noGrace), apexRecord())
	w.apply()
	assert.Contains(t, w.destroy(), "a pending or idle certificate needs it")
	b.RequireClaimed(apex)
	b.DeleteCertificate(standby)
	w.apply()
	assert.NotContains(t, w.destroy(), "Warning")
	b.RequireEmpty()
}

func TestARecordThatAProtectionKeptIsSweptOnceItsCertificateIsGone(t *testing.T) {
	b := newBed(t, awssim.Options{})
	arn := b.Idle("example.com")
	w := b.workspace("web", apexRecord(), value("dkim", "k._domainkey.example.com", "CNAME", "a.example.net"))
	w.apply()
	w.command("protect", "--yes")
	w.with(apexRecord(), value("dkim", "k._domainkey.example.com", "CNAME", "b.example.net"))
	assert.Regexp(t, "Apply will fail.*protection.*protect --lift", w.run("plan"))
	output := w.destroy()
	assert.Regexp(t, "Record kept.*a protection", output)
	assert.NotContains(t, output, "other certificates")
	b.DeleteCertificate(arn)
	w.command("sweep", "--yes")
	b.RequireEmpty()
}

func TestEveryLinkOfAChainStaysForACertificateInUse(t *testing.T) {
	b := newBed(t, awssim.Options{})
	shop := b.In(b.CreateZone(awssim.ZoneSpec{Name: "example.net"}))
	start, target := simtest.Proof("shop.example.net")
	end := start + "validation.example.com"
	shop.Put(start, "CNAME", "link.example.com")
	arn := b.Serving(serving("shop.example.net"))
	b.Serving(serving("shop.example.net"))
	for owner, record := range map[string][2]string{"link": {"link.example.com", end}, "end": {end, target}} {
		b.workspace(owner, providerBlock(noGrace), value("a", record[0], "CNAME", record[1])).apply()
	}
	w := b.open("operator")
	for _, owner := range []string{"link", "end"} {
		assert.Contains(t, w.command("release", "--owner", owner, "--yes"), "keep the record")
		assert.True(t, b.WouldRenew(arn))
	}
}

func TestACAAChangeAboveAnotherAccountsZoneIsRefused(t *testing.T) {
	b := newBed(t, awssim.Options{})
	child := b.CreateZone(awssim.ZoneSpec{Name: "dev.example.com", Account: "222222222222"})
	require.NoError(t, b.Delegate(b.Zone, child))
	b.Put("example.com", "CAA", anotherCAA)
	amazon := value("amazon", "example.com", "CAA", amazonsCAA)
	w := b.workspace("web", amazon)
	w.apply()
	w.with(amazon, value("wild", "example.com", "CAA", `0 issuewild "letsencrypt.org"`))
	w.fails("apply", "CAA value may stop a renewal", "dev.example.com is delegated")
	output := w.destroy()
	w.command("sweep", "--name", "example.com", "--yes")
	require.Len(t, b.Set("example.com", "CAA").Values(), 2)
	w.command(strings.Fields(regexp.MustCompile(`sweep --name \S+ --zone \S+ --yes`).FindString(output))...)
	assert.Equal(t, []string{anotherCAA}, b.Set("example.com", "CAA").Values())
}

func TestASweepLeavesACAAValueWhoseCertificateWasReplaced(t *testing.T) {
	b := newBed(t, awssim.Options{})
	old := b.Idle("example.com")
	w := b.workspace("web", value("a", "example.com", "CAA", amazonsCAA, withConsent,
		fmt.Sprintf("certificate_arn = %q", old)))
	w.apply()
	b.DeleteCertificate(old)
	assert.Contains(t, w.command("sweep", "--yes"), "Nothing to release")
	output, _ := w.Command(kit.Provider, "audit").Output()
	assert.Contains(t, string(output), "release --claim-id")
}

func TestANameWithRoomForOneValueRefusesASecondAtPlan(t *testing.T) {
	for name, test := range map[string]struct{ name, kind, first, second, title string }{
		"TLSRPT": {"_smtp._tls.example.com", "TXT", "v=TLSRPTv1; rua=a", "v=TLSRPTv1; rua=b", "Second mail policy"},
		"BIMI":   {"default._bimi.example.com", "TXT", "v=BIMI1; l=a", "v=BIMI1; l=b", "Second mail policy"},
		"CNAME":  {"k._domainkey.example.com", "CNAME", "a.example.net", "b.example.net", "Record has another value"},
	} {
		t.Run(name, func(t *testing.T) {
			b := newBed(t, awssim.Options{})
			w := b.workspace("mail", value("old", test.name, test.kind, test.first))
			w.apply()
			before := b.Text()
			w.with(value("renamed", test.name, test.kind, test.second)).fails("apply", test.title, "moved block")
			assert.Equal(t, before, b.Text())
		})
	}
}

func TestAThirdPartysTextIsEscaped(t *testing.T) {
	b := newBed(t, awssim.Options{})
	w := b.workspace("web", validation(b.Serving(serving("example.com"))))
	w.apply()
	b.Put("example.com", "CAA", `0 issue "\033[2J\012::error::x"`)
	output, err := w.Run("plan")
	require.NoError(t, err)
	assert.Contains(t, output, "Certificate will not renew")
	assert.NotRegexp(t, "\x1b\\[2J|(?m)^\\W*::error", output)
}
