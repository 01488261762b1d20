package cli_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"terraform-provider-shared/internal/certs"
	"terraform-provider-shared/internal/cli"
	"terraform-provider-shared/internal/dns"
	"terraform-provider-shared/internal/test/awssim"
)

const day = 24 * time.Hour

type renewalRow struct {
	ARN, Account, Region, Verdict string
	Names, Owners                 []string
	InUse                         bool `json:"in_use"`
	Expires                       string
	RenewalStarts                 string `json:"renewal_starts"`
	Problems                      []struct{ Kind, Problem, Action string }
}

type checked struct {
	Accounts            []string
	Zones, Certificates int
}

func (b bed) checked(want cli.ExitCode, args ...string) checked {
	b.T.Helper()
	stdout, _ := b.run(want, append(args, "--json")...)
	var decoded struct{ Checked checked }
	require.NoError(b.T, json.Unmarshal([]byte(stdout), &decoded))
	return decoded.Checked
}

func TestRenewalsListsTheSoonestFirst(t *testing.T) {
	onBed(t, func(t *testing.T, b bed) {
		late, soon, idle := b.unmoved("example.com"), b.unmoved("www.example.com"), b.Idle("idle.example.com")
		b.SetAge(soon, 150*day)
		b.SetAge(idle, 20*day)
		pending := b.Request("new.example.com")
		imported := b.Serving(awssim.CertificateSpec{Names: []string{"vpn.example.com"}, Type: "IMPORTED"})
		b.SetAge(imported, 10*day)
		b.SetStatus(b.Idle("dead.example.com"), "EXPIRED", "")
		b.limit("audit")

		rows := result[renewalRow](b, cli.Clean, "renewals")
		var got [][2]string
		for _, row := range rows {
			got = append(got, [2]string{row.ARN, row.Verdict})
		}
		assert.Equal(t, [][2]string{
			{soon, "will_renew"}, {idle, "not_renewing"}, {imported, "not_renewing"}, {late, "will_renew"},
			{pending, "not_renewing"},
		}, got)
		in := func(days int) string { return time.Now().UTC().AddDate(0, 0, days).Format(time.DateOnly) }
		assert.Equal(t, renewalRow{
			ARN: soon, Account: "111111111111", Region: "us-east-1", Verdict: "will_renew", InUse: true,
			Names: []string{"www.example.com"}, Owners: []string{}, Expires: in(48), RenewalStarts: in(3),
			Problems: []struct{ Kind, Problem, Action string }{},
		}, rows[0])

		assert.Empty(t, result[renewalRow](b, cli.Clean, "renewals", "--within", "2d"))
		assert.Len(t, result[renewalRow](b, cli.Clean, "renewals", "--within", "\ufeff3D "), 1)
		b.FailRenewal(late, "CAA_ERROR")
		assert.Equal(t, late, result[renewalRow](b, cli.Findings, "renewals", "--within", "0d")[0].ARN)

		table, _ := b.run(cli.Findings, "renewals")
		assert.Regexp(t, `us-east-1 +www.example.com +\S+ \(in 48 days\) +\S+ \(in 3 days\) +- +will_renew\n`, table)
		assert.True(t, strings.HasSuffix(table, "Checked 1 zone and 5 certificates, in 1 account (111111111111).\n"))
		assert.Contains(t, table, "Certificates: 1 will fail, 3 not renewing, 1 will renew.")
		assert.NotContains(t, table, "\x1b", "colour is for terminals only")
	})
}

func TestAnUnknownVerdictIsNotCleanAndAFailureOutranksIt(t *testing.T) {
	onBed(t, func(t *testing.T, b bed) {
		b.unmoved("example.com")
		b.Serving(serving("example.net"))
		rows := result[renewalRow](b, cli.Failed, "renewals", "--name", "example.net", "--name", "example.com")
		assert.ElementsMatch(t, []string{"unknown", "will_renew"}, []string{rows[0].Verdict, rows[1].Verdict})
		b.run(cli.Failed, "renewals")
		b.run(cli.Clean, "renewals", "--zone", "example.com")

		b.Remove(apex, "CNAME")
		stdout, stderr := b.run(cli.Findings, "renewals")
		assert.Regexp(t, `(?s)\nwill_fail: example.com\n.*\nunknown: example.net\n`, stdout)
		assert.Contains(t, stderr, "Incomplete: a certificate in use names example.net")
	})
}

func TestTheResolverChecksNamesOutsideTheZones(t *testing.T) {
	onBed(t, func(t *testing.T, b bed) {
		b.resolver = b.Exchange
		b.Serving(serving("example.net"))
		rows := result[renewalRow](b, cli.Findings, "renewals")
		assert.Contains(t, rows[0].Problems[0].Problem, "missing from public DNS")
		record := awssim.CertificateSpec{}.Record("example.net")
		b.PublishElsewhere(record.Name, record.Value)
		for _, command := range []string{"renewals", "audit", "explain example.net"} {
			stdout, _ := b.run(cli.Clean, strings.Fields(command)...)
			assert.NotContains(t, stdout, "The resolver is off")
		}
		b.resolver = silentResolver
		for _, command := range []string{"renewals", "audit", "explain example.net"} {
			_, stderr := b.run(cli.Failed, strings.Fields(command)...)
			assert.Contains(t, stderr, "--resolver off")
		}
	})
}

func TestAuditReportsWhatACMReports(t *testing.T) {
	onBed(t, func(t *testing.T, b bed) {
		type finding struct{ Kind, Name, Problem string }
		failed, expired := b.unmoved("example.com"), b.unmoved("www.example.com")
		b.FailRenewal(failed, "DOMAIN_NOT_ALLOWED")
		b.SetAge(expired, 200*day)
		b.SetStatus(b.unmoved("old.example.com"), "EXPIRED", "")
		found := result[finding](b, cli.Findings, "audit", "--ignore", "certificate_expired")
		assert.Equal(t, []finding{
			{"renewal_failed", "example.com", "ACM reports its renewal as FAILED (reason: DOMAIN_NOT_ALLOWED)"},
		}, found)
		assert.Len(t, result[finding](b, cli.Findings, "audit", "--ignore", "renewal_failed"), 2)
	})
}

func TestATwinZoneThatServesIsFoundAndRepaired(t *testing.T) {
	onBed(t, func(t *testing.T, b bed) {
		b.claim("web", "example.com", b.Serving(serving("example.com")))
		twin := b.In(b.CreateZone(awssim.ZoneSpec{Name: "example.com"}))
		b.Register(twin.Zone)
		stdout, _ := b.run(cli.Findings, "audit", "--zone", "example.com")
		assert.Contains(t, stdout, "cannot be told apart")

		b.resolver = b.Exchange
		for _, zone := range []string{"example.com", string(b.Zone)} {
			stdout, _ = b.run(cli.Findings, "audit", "--zone", zone)
			assert.Contains(t, stdout, "zone example.com ("+string(b.Zone)+") has it, but does not serve the name")
		}
		b.run(cli.Clean, "repair", "--name", apex, "--yes")
		twin.RequireClaimed(apex)
		stdout, _ = b.run(cli.Findings, "audit")
		assert.Contains(t, stdout, "claim_not_served: "+apex)
		b.run(cli.Clean, "audit", "--ignore", "claim_not_served")
	})
}

func TestExplainTellsTheWholeStory(t *testing.T) {
	onBed(t, func(t *testing.T, b bed) {
		arn := b.Serving(serving("example.com", "*.example.com"))
		id := b.claim("payments/prod", "example.com", arn)
		b.run(cli.Clean, "protect", "--yes")
		b.limit("audit")
		for _, subject := range []string{"*.Example.com.", apex, "_claims." + apex, " " + strings.ToUpper(arn)} {
			stdout, _ := b.run(cli.Clean, "explain", subject)
			for _, part := range []string{
				"Record " + apex, "in zone example.com (" + string(b.Zone), "This provider created it.",
				"It is protected", "payments/prod holds claim " + string(id), arn + " needs it, and is in use by arn:",
				"Its last release would keep the record, because a certificate that is in use", "It will renew",
			} {
				assert.Contains(t, stdout, part, subject)
			}
		}
		_, stderr := b.run(cli.Failed, "explain", "a.typo.example.com")
		assert.Contains(t, stderr, "check its spelling")
		_, stderr = b.run(cli.Failed, "explain", arn[:len(arn)-4]+"0000")
		assert.Contains(t, stderr, "ACM does not have")
		_, stderr = b.run(cli.Failed, "explain", strings.Replace(arn, "111111111111", "222222222222", 1))
		assert.Contains(t, stderr, "give a --role in its account")
	})
}

func TestExplainFindsTheCertificateAtTheEndOfAChain(t *testing.T) {
	onBed(t, func(t *testing.T, b bed) {
		b.resolver = b.Exchange
		arn, record := b.Serving(serving("customer.example")), awssim.CertificateSpec{}.Record("customer.example")
		b.PublishElsewhere(record.Name, "shop.validation.example.com")
		b.Put("shop.validation.example.com", "CNAME", record.Value)
		stdout, _ := b.run(cli.Clean, "explain", "shop.validation.example.com")
		assert.Contains(t, stdout, arn+" needs it")
		assert.Contains(t, stdout, "It will renew")
		b.run(cli.Clean, "audit", "--unused")
		b.run(cli.Clean, "protect", "--yes")
		b.run(cli.Clean, "sweep", "--yes")
		assert.Equal(t, []string{"shop.validation.example.com"}, b.Protected(b.Zone))
	})
}

func TestTheMetricsFitTheAlertRules(t *testing.T) {
	var metrics string
	onBed(t, func(t *testing.T, b bed) {
		arn := b.Serving(serving("example.com"))
		b.claim("web", "example.com", arn)
		b.Remove(apex, "CNAME")
		metrics, _ = b.run(cli.Findings, "renewals", "--prometheus")
		labels := `{account="111111111111",arn="` + arn + `",domain="example.com",`
		assert.Contains(t, metrics, "_renewal_verdict"+labels+`region="us-east-1",verdict="will_fail"} 1`)
		assert.Contains(t, metrics, "_renewal_problem"+labels+`kind="validation_record_missing",region="us-east-1"} 1`)
		assert.Contains(t, metrics, "\nshared_renewals_complete 1\n")
	})
	const rules = "../../examples/alert-rules.yml"
	text, err := os.ReadFile(rules)
	require.NoError(t, err)
	for _, name := range regexp.MustCompile(`shared_\w+`).FindAllString(string(text), -1) {
		assert.Contains(t, metrics, "# TYPE "+name+" gauge")
	}
	for _, args := range []string{"check metrics", "check rules " + rules, "test rules testdata/alerts.yml"} {
		promtool := exec.CommandContext(t.Context(), "promtool", strings.Fields(args)...)
		promtool.Stdin = bytes.NewBufferString(metrics)
		output, err := promtool.CombinedOutput()
		if errors.Is(err, exec.ErrNotFound) {
			t.Skip("promtool is not installed")
		}
		require.NoError(t, err, "%s", output)
	}
}

func TestATwinOfTheParentThatLacksTheDelegationFailsTheRenewal(t *testing.T) {
	onBed(t, func(t *testing.T, b bed) {
		child := bed{Bed: b.In(b.CreateZone(awssim.ZoneSpec{Name: "shop.example.com"}))}
		require.NoError(t, b.Delegate(b.Zone, child.Zone))
		arn := b.Request("shop.example.com")
		child.claim("web", "shop.example.com", arn)
		b.SetStatus(arn, awssim.Issued, "")
		b.SetInUse(arn, true)
		twin := b.CreateZone(awssim.ZoneSpec{Name: "example.com"})
		b.resolver = b.Exchange

		b.Register(b.Zone)
		b.run(cli.Clean, "renewals")
		b.Register(twin)
		assert.Equal(t, "not_delegated", result[renewalRow](b, cli.Findings, "renewals")[0].Problems[0].Kind)
	})
}

func TestExplainJudgesEachValueOfASetAlone(t *testing.T) {
	onBed(t, func(t *testing.T, b bed) {
		b.Serving(serving("example.com"))
		for _, issuer := range []string{"amazon.com", "letsencrypt.org"} {
			b.claimRecord("web", certs.ARN{}, dns.Record{Name: "example.com", Type: dns.CAA, Value: `0 issue "` + issuer + `"`})
		}
		stdout, _ := b.run(cli.Findings, "explain", "example.com") // The certificate's own record is missing.
		assert.Equal(t, 1, strings.Count(stdout, "Its last release would keep"), stdout)
		assert.Equal(t, 1, strings.Count(stdout, "Its last release would delete"), stdout)
	})
}
