package cli_test

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"terraform-provider-shared/internal/awssim"
	"terraform-provider-shared/internal/certs"
	"terraform-provider-shared/internal/claims"
	"terraform-provider-shared/internal/cli"
	"terraform-provider-shared/internal/ledger"
	"terraform-provider-shared/internal/simtest"
	"terraform-provider-shared/internal/zones"
)

const key = "simulator"

var (
	apex, _ = simtest.Proof("example.com")
	www, _  = simtest.Proof("www.example.com")
)

type bed struct{ *simtest.Bed }

func newBed(t *testing.T) bed {
	b := bed{simtest.New(t, awssim.Options{PageSize: 3})}
	for name, value := range b.Environment() {
		t.Setenv(name, value)
	}
	t.Setenv("AWS_PROFILE", "")
	t.Setenv("AWS_CONFIG_FILE", os.DevNull)
	return b
}

// claim makes one as the provider does, for a certificate if arn is not empty.
func (b bed) claim(owner ledger.Owner, domain, arn string) ledger.ClaimID {
	b.T.Helper()
	engine := claims.New(claims.Options{Routes: []claims.Route{{DNS: zones.New(b.Config(key))}}, Certificates: certs.New(b.Config(key))})
	name, value := simtest.Proof(domain)
	request := claims.Request{
		Holder: claims.Holder{ID: engine.NewClaimID(), Owner: owner}, TTL: 300,
		Wanted: []claims.Record{{Place: claims.Place{Zone: claims.ZoneID(b.Zone), Name: ledger.Name(name)}, Target: ledger.Name(value)}},
	}
	request.Certificate, _ = claims.ParseARN(arn)
	_, err := engine.Reconcile(b.T.Context(), request)
	require.NoError(b.T, err)
	return request.ID
}

// abandon leaves a record of ours with no claim, as a release that was blocked does.
func (b bed) abandon(domain string) string {
	name, _ := simtest.Proof(domain)
	b.claim("gone", domain, "")
	b.EditSidecar(name, `^"owner=.*`, "")
	return name
}

func (b bed) run(want cli.ExitCode, args ...string) (stdout, stderr string) {
	b.T.Helper()
	var out, errs strings.Builder
	code := cli.Run(b.T.Context(), "1.2.3", args, &out, &errs)
	require.Equal(b.T, want, code, "%v\n%s%s", args, &out, &errs)
	return out.String(), errs.String()
}

func result[T any](b bed, want cli.ExitCode, args ...string) []T {
	b.T.Helper()
	stdout, _ := b.run(want, append(args, "--json")...)
	var decoded struct {
		Result   []T
		Complete bool
	}
	require.NoError(b.T, json.Unmarshal([]byte(stdout), &decoded))
	require.Equal(b.T, want != cli.Failed, decoded.Complete)
	return decoded.Result
}

func TestHelpAndVersionMakeNoCall(t *testing.T) {
	b := newBed(t)
	help, _ := b.run(cli.Clean)
	assert.Contains(t, help, "sweep")
	version, _ := b.run(cli.Clean, "--version")
	assert.Equal(t, "1.2.3\n", version)
	assert.Empty(t, b.Calls("*"))
}

func TestBadFlagsAreRefusedBeforeAnyCall(t *testing.T) {
	b := newBed(t)
	for cause, args := range map[string][]string{
		"at least one of --owner": {"release", "--yes", "--zone", "example.com"},
		"the owner is empty":      {"release", "--yes", "--owner", "", "--older-than", "1d"},
		"is not a claim id":       {"release", "--yes", "--claim-id", "", "--older-than", "1d"},
		"is not a glob":           {"release", "--owner", "[a"},
		"such as 30d":             {"release", "--older-than", "30m"},
		"not a hosted zone id":    {"sweep", "--yes", "--zone", ""},
		"not the ARN of a role":   {"list", "--dns-role", "example.com="},
		"not an AWS region":       {"audit", "--certificate-regions", "us-east-1,europe"},
		"unexpected argument":     {"destroy"},
	} {
		_, stderr := b.run(cli.Failed, args...)
		assert.Contains(t, stderr, cause)
	}
	assert.Empty(t, b.Calls("*"))
}

func TestListShowsEveryClaim(t *testing.T) {
	b := newBed(t)
	id := b.claim("payments/prod", "example.com", b.Request("example.com"))
	b.EditSidecar(apex, `since=[0-9-]+`, "since="+time.Now().UTC().AddDate(0, 0, -40).Format(time.DateOnly))
	b.abandon("www.example.com")
	b.Put("_unshared.example.com", "CNAME", "example.net")

	table, stderr := b.run(cli.Clean, "list")
	assert.Regexp(t, fmt.Sprintf(`%s +%s +created +payments/prod +%s +40d +us-east-1\.[0-9a-f]{8}\n%s +%[2]s +created +- `, apex, b.Zone, id, www), table)
	assert.NotContains(t, table, "_unshared")
	assert.Empty(t, stderr, "progress is for terminals only")
}

func TestTextFromDNSCannotDriveATerminal(t *testing.T) {
	b := newBed(t)
	const owner = "a\x1b[2J\u009b\u202e\nb\t\U000e0001"
	b.claim(owner, "example.com", b.Request("example.com"))
	b.EditSidecar(apex, "cert=", "cert=%1B%C2%9B")
	for _, command := range []string{"list", "list --json", "release --owner *", "audit", "audit --json", "sweep"} {
		var out strings.Builder
		cli.Run(t.Context(), "", strings.Fields(command), &out, &out)
		assert.Regexp(t, `^[ -~\n]+$`, out.String(), command)
	}
	type record struct{ Claims []struct{ Owner string } }
	assert.Equal(t, owner, result[record](b, cli.Clean, "list")[0].Claims[0].Owner)
}

func TestRolesReachZonesInOtherAccounts(t *testing.T) {
	b := newBed(t)
	b.claim("own", "example.com", "")
	for account, zone := range map[awssim.Account]string{"222222222222": "example.org", "333333333333": "example.net"} {
		b.In(b.CreateZone(awssim.ZoneSpec{Name: zone, Account: account})).Put("_claims._a."+zone, "TXT", b.Sidecar(apex)...)
	}
	names := func(args ...string) (found []string) {
		for _, record := range result[struct{ Name string }](b, cli.Clean, append(args, "list")...) {
			found = append(found, record.Name)
		}
		return found
	}
	org, net := "--dns-role=Example.org.,example.info=arn:aws:iam::222222222222:role/a=b", "--dns-role=example.net=arn:aws:iam::333333333333:role/dns"
	assert.Equal(t, []string{apex, "_a.example.net", "_a.example.org"}, names(org, net))
	assert.Equal(t, []string{apex, "_a.example.org"}, names(org, net, "--zone", "example.org", "--zone", "/hostedzone/"+string(b.Zone)))
	assert.Equal(t, []string{"_a.example.net"}, names("--role", "arn:aws:iam::333333333333:role/dns"))
}

func TestAuditFindsEachKindOfProblem(t *testing.T) {
	b := newBed(t)
	b.claim("sound", "example.com", b.Serving(awssim.CertificateSpec{Names: []string{"example.com", "*.example.com"}}))
	b.Serving(awssim.CertificateSpec{Names: []string{"mail.example.com"}, Method: "EMAIL"})
	b.Request("idle.example.com")
	policy, err := os.ReadFile("../../examples/policies/audit.json")
	require.NoError(t, err)
	require.NoError(t, b.SetPolicy("auditor", string(policy)))
	t.Setenv("AWS_ACCESS_KEY_ID", "auditor")
	b.run(cli.Clean, "audit")

	want := map[string]string{}
	expect := func(kind, domain string) string {
		name, _ := simtest.Proof(domain)
		want[name] = kind
		return name
	}
	for _, domain := range []string{"missing.example.com", "wrong.example.com", "example.net"} {
		b.Serving(awssim.CertificateSpec{Names: []string{domain}, Region: "eu-west-1"})
	}
	for _, domain := range []string{"lost.example.com", "changed.example.com", "odd.example.com", "full.example.com"} {
		b.claim("web", domain, "")
	}
	expect("validation_record_missing", "missing.example.com")
	b.Put(expect("validation_record_wrong", "wrong.example.com"), "CNAME", "example.net")
	expect("no_usable_zone", "example.net")
	b.Remove(expect("claimed_record_missing", "lost.example.com"), "CNAME")
	b.Put(expect("claimed_record_changed", "changed.example.com"), "CNAME", "example.net")
	b.EditSidecar(expect("sidecar_unreadable", "odd.example.com"), "claim=", "claim=!")
	full := expect("sidecar_nearly_full", "full.example.com")
	values := b.Sidecar(full)
	for i := range 350 {
		values = append(values, fmt.Sprintf(`"owner=%d claim=aaaaaaaa"`, i))
	}
	b.Put("_claims."+full, "TXT", values...)
	deleted := b.Request("orphan.example.com")
	b.claim("web", "orphan.example.com", deleted)
	b.DeleteCertificate(deleted)
	expect("certificate_gone", "orphan.example.com")
	b.abandon("kept.example.com")
	expect("record_unneeded", "kept.example.com")

	type finding struct {
		Kind, Name, Action string
		RenewalStarts      string `json:"renewal_starts"`
	}
	got := map[string]string{}
	for _, found := range result[finding](b, cli.Findings, "audit") {
		got[found.Name] += found.Kind
		assert.NotEmpty(t, found.Action)
		if strings.HasPrefix(found.Kind, "validation") {
			starts, err := time.Parse(time.DateOnly, found.RenewalStarts)
			require.NoError(t, err)
			assert.WithinDuration(t, time.Now().AddDate(0, 0, 198-45), starts, 26*time.Hour)
		}
	}
	assert.Equal(t, want, got)
}

func TestAnIncompleteLookIsNeverCleanAndProvesNothing(t *testing.T) {
	for name, blind := range map[string]func(bed){
		"region":       func(b bed) { b.Deny(key, "acm:ListCertificates", "eu-west-1") },
		"zone":         func(b bed) { b.Deny(key, "route53:ListResourceRecordSets") },
		"zone list":    func(b bed) { b.Deny(key, "route53:ListHostedZonesByName") },
		"all of ACM":   func(b bed) { b.Deny(key, "acm:*") },
		"other tenant": func(b bed) { b.T.Setenv("AWS_ACCESS_KEY_ID", "222222222222") },
	} {
		t.Run(name, func(t *testing.T) {
			b := newBed(t)
			b.claim("web", "example.com", b.RequestCertificate(awssim.CertificateSpec{Names: []string{"example.com"}, Region: "eu-west-1"}))
			b.abandon("www.example.com")
			before := b.Text()
			blind(b)
			for _, command := range []string{"audit", "sweep --yes"} {
				args := strings.Fields(command)
				if name == "other tenant" {
					args = append(args, "--dns-role", "arn:aws:iam::111111111111:role/dns")
				}
				stdout, stderr := b.run(cli.Failed, args...)
				assert.Contains(t, stdout, "in what could be seen")
				assert.Contains(t, stderr, "Incomplete:")
			}
			assert.Equal(t, before, b.Text())
		})
	}
}

func TestOptInRegionsCannotBeMissedSilently(t *testing.T) {
	b := newBed(t)
	b.Deny(key, "account:ListRegions")
	_, stderr := b.run(cli.Failed, "audit")
	assert.Contains(t, stderr, "--certificate-regions")
	b.run(cli.Clean, "audit", "--certificate-regions", "us-east-1, EU-west-1")
}

func TestReleaseTakesOnlyClaimsThatMatchEveryFlag(t *testing.T) {
	b := newBed(t)
	b.claim("Preview/old/1", "example.com", "")
	b.EditSidecar(apex, `since=[0-9-]+`, "since=2020-01-01")
	b.claim("preview/new", "example.com", "")
	b.claim("preview/new", "www.example.com", "")
	prod := b.claim("prod", "example.com", "")

	writes := b.Writes()
	plan, _ := b.run(cli.Findings, "release", "--owner", "preview/*")
	assert.Equal(t, 3, strings.Count(plan, "release claim"))
	assert.Equal(t, writes, b.Writes())

	b.run(cli.Clean, "release", "--yes", "--owner", "preview/*", "--older-than", "30d")
	b.RequireClaimed(apex, "preview/new", "prod")
	b.run(cli.Clean, "release", "--yes", "--owner", "preview/*", "--name", strings.ToUpper(apex)+".")
	b.RequireClaimed(apex, "prod")
	b.run(cli.Clean, "release", "--yes", "--claim-id", string(prod))
	b.RequireGone(apex)
	b.RequireClaimed(www, "preview/new")
}

func TestReleaseKeepsWhatTheProviderWouldKeep(t *testing.T) {
	b := newBed(t)
	_, value := simtest.Proof("www.example.com")
	b.Put(www, "CNAME", value)
	arn := b.Serving(awssim.CertificateSpec{Names: []string{"example.com"}, Region: "eu-north-1"})
	b.claim("web", "example.com", "")
	b.claim("web", "www.example.com", "")
	stdout, _ := b.run(cli.Clean, "release", "--yes", "--owner", "web")
	assert.Contains(t, stdout, arn)
	assert.Contains(t, stdout, "did not create it")
	b.RequireClaimed(apex)
	b.RequireClaimed(www)
}

func TestSweepTakesOnlyWhatIsProvedUnneeded(t *testing.T) {
	b := newBed(t)
	deleted, idle := b.Request("example.com"), b.Request("example.com")
	b.claim("deleted", "example.com", deleted)
	b.claim("ancient", "example.com", "")
	b.claim("idle", "example.com", idle)
	b.EditSidecar(apex, `since=[0-9-]+`, "since=2020-01-01")
	b.DeleteCertificate(deleted)
	b.abandon("www.example.com")
	needed := b.abandon("needed.example.com")
	b.Serving(awssim.CertificateSpec{Names: []string{"needed.example.com"}})
	bare, bareValue := simtest.Proof("bare.example.com")
	b.Put(bare, "CNAME", bareValue)

	before := b.Text()
	b.run(cli.Findings, "sweep")
	assert.Equal(t, before, b.Text())

	b.run(cli.Clean, "sweep", "--yes")
	b.RequireClaimed(apex, "ancient", "idle")
	b.RequireGone(www)
	b.RequireClaimed(needed)
	b.RequireClaimed(bare)
	b.run(cli.Clean, "sweep")
}

func TestSweepSkipsARecordThatChangedAfterItsRead(t *testing.T) {
	b := newBed(t)
	b.abandon("example.com")
	meddle := sync.OnceFunc(func() { b.EditSidecar(apex, "rev=", "rev=x") })
	b.Intercept(func(call awssim.Call) awssim.Fault {
		if len(call.Changes) > 0 {
			meddle()
		}
		return awssim.Fault{}
	})
	assert.Equal(t, "skipped", result[struct{ Status string }](b, cli.Findings, "sweep", "--yes")[0].Status)
	b.RequireClaimed(apex)
}
