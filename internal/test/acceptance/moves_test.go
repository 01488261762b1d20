package acceptance

import (
	"fmt"
	"testing"

	wire "github.com/miekg/dns"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"terraform-provider-shared/internal/test/awssim"
	"terraform-provider-shared/internal/test/simtest"
)

const unseenTitle = "Record is not where DNS looks"

func spf(mechanism string) string {
	return value("spf", "example.com", "TXT", "v=spf1 "+mechanism+" -all", "zone_id = var.zone_id")
}

// copyOfZone makes a twin with all of the zone's records, sidecars included.
func (b bed) copyOfZone() *simtest.Bed {
	twin := b.In(b.CreateZone(awssim.ZoneSpec{Name: "example.com"}))
	for _, set := range b.Records(b.Zone) {
		twin.Put(set.Name, set.Type, set.Values()...)
	}
	return twin
}

func TestATeamUsesItsOwnZoneBesideTheCentralRole(t *testing.T) {
	const team = "222222222222"
	const readRole, writeRole = "arn:aws:iam::111111111111:role/read", "arn:aws:iam::111111111111:role/write"
	b := newBed(t, awssim.Options{})
	require.NoError(t, b.SetPolicy(readRole, b.exampleFile("policies/dns-read.json")))
	require.NoError(t, b.SetPolicy(writeRole, b.exampleFile("policies/dns-role.json")))
	own := b.In(b.CreateZone(awssim.ZoneSpec{Name: "dev.example.com", Account: team}))
	require.NoError(t, b.Delegate(b.Zone, own.Zone))
	spec := awssim.CertificateSpec{Names: []string{"www.example.com", "app.dev.example.com"}, Account: team}
	arn := b.RequestCertificate(spec)
	w := b.workspace("team", fmt.Sprintf(`resource "shared_certificate_validation" "a" { certificate_arn = %q }`, arn))
	w.Env["AWS_ACCESS_KEY_ID"], w.Env["SHARED_DNS_ROLE_ARN"] = team, readRole
	assert.NotContains(t, w.run("plan", "-out=plan"), "Warning")
	w.Env["SHARED_DNS_ROLE_ARN"] = writeRole
	w.run("apply", "plan")
	b.RequireClaimed(spec.Record(spec.Names[0]).Name, "team")
	own.RequireClaimed(spec.Record(spec.Names[1]).Name, "team")

	b.SetInUse(arn, true)
	w.Env["SHARED_DNS_ROLE_ARN"] = readRole
	queries := b.Queries()
	assert.NotContains(t, w.run("plan", "-detailed-exitcode"), "Warning")
	assert.Equal(t, queries, b.Queries())
	assert.Contains(t, w.command("audit"), "Checked 2 zones and 1 certificate")

	b.SetInUse(arn, false)
	w.Env["SHARED_DNS_ROLE_ARN"] = writeRole
	assert.NotContains(t, w.destroy(), "Warning")
	own.RequireEmpty()
}

func TestTwoTeamsMoveOnDifferentDays(t *testing.T) {
	b := newBed(t, awssim.Options{})
	b.Serving(serving("example.com"))
	mail, web := b.workspace("mail", apexRecord(), spf("mx")), b.workspace("web", apexRecord())
	mail.apply()
	web.apply()
	next, policy := b.copyOfZone(), "mx"
	requireServed := func() {
		t.Helper()
		require.Len(t, b.Lookup(apex, "CNAME"), 1)
		require.Equal(t, []string{`"v=spf1 ` + policy + ` -all"`}, b.Lookup("example.com", "TXT"))
	}

	mail.Env["TF_VAR_zone_id"] = string(next.Zone)
	assert.NotContains(t, mail.apply(), unseenTitle)
	requireServed()
	policy = "a"
	mail.with(apexRecord(), spf(policy)).apply()
	requireServed()
	web.Env["TF_VAR_zone_id"] = string(next.Zone)
	web.apply()
	requireServed()
	assert.Contains(t, mail.apply("-replace=shared_validation_record.spf"), "DNS may still look there")
	requireServed()

	b.Register(next.Zone)
	for _, team := range []workspace{web, mail} {
		team.apply()
		requireServed()
		assert.NotContains(t, team.run("plan", "-detailed-exitcode"), "Warning")
	}
	assert.Equal(t, `[example.com. 300 TXT "v=spf1 a -all"]`, b.Text(), "only what the replacement left")
}

func TestAClaimInATwinThatDoesNotServeIsReported(t *testing.T) {
	b := newBed(t, awssim.Options{})
	twin := b.copyOfZone()
	twin.Put("example.com", "NS", append(b.NameServers(twin.Zone), b.NameServers(b.Zone)...)...)
	w := b.workspace("mail", spf("mx"))
	w.Env["TF_VAR_zone_id"] = string(twin.Zone)
	assert.Contains(t, w.apply(), unseenTitle)
	assert.Contains(t, w.run("plan", "-detailed-exitcode"), unseenTitle)
	output, err := w.Command(kit.Provider, "audit").CombinedOutput()
	require.Error(t, err)
	assert.Contains(t, string(output), "claim_not_served: example.com")
}

func TestADestroyReleasesTheClaimsOfAZonesCopy(t *testing.T) {
	b := newBed(t, awssim.Options{})
	w := b.workspace("mail", spf("mx"), apexRecord(fmt.Sprintf("certificate_arn = %q", b.Idle("example.com"))))
	w.apply()
	next := b.copyOfZone()
	b.Register(next.Zone)
	assert.NotContains(t, w.destroy(), "Warning")
	b.RequireEmpty()
	next.RequireEmpty()
}

func TestNoMoveIsProvedWhileTheResolverFails(t *testing.T) {
	b := newBed(t, awssim.Options{})
	b.DeleteZone(b.Zone)
	child := b.In(b.CreateZone(awssim.ZoneSpec{Name: "dev.example.com"}))
	w := b.workspace("web", value("token", "dev.example.com", "TXT", "token", "zone_id = var.zone_id"))
	w.Env["TF_VAR_zone_id"] = string(child.Zone)
	w.apply()
	w.Env["TF_VAR_zone_id"] = string(b.CreateZone(awssim.ZoneSpec{Name: "example.com"}))
	b.FailDomain("example.com", wire.RcodeServerFailure)
	assert.Contains(t, w.apply(), "Record stays in its old zone too")
	assert.NotNil(t, child.Set("dev.example.com", "TXT"))
}

func TestImportsShareTheirReads(t *testing.T) {
	b := newBed(t, awssim.Options{})
	var hcl []string
	for i := range 40 {
		name, label := fmt.Sprintf("_r%d.example.com", i), fmt.Sprint("r", i)
		b.Put(name, "CNAME", "example.net")
		hcl = append(hcl, value(label, name, "CNAME", "example.net"),
			fmt.Sprintf("import {\nto = shared_validation_record.%s\nid = %q\n}", label, name))
	}
	assert.Contains(t, b.workspace("web", hcl...).run("plan"), "40 to import")
	assert.LessOrEqual(t, len(b.Calls("route53:*")), 8)
}

func TestAResourceThatTurnsTransientWhileItMovesStillReachesTheZoneThatServes(t *testing.T) {
	b := newBed(t, awssim.Options{})
	validate := func(arn, lifetime string) string {
		return fmt.Sprintf(`resource "shared_certificate_validation" "a" {
			certificate_arn = %q
			record_lifetime = %q
			zone_id = var.zone_id
			timeouts { update = "20s" }
		}`, arn, lifetime)
	}
	first := b.Request("example.com")
	w := b.workspace("web", validate(first, "until_destroy"))
	w.apply()
	next := b.In(b.CreateZone(awssim.ZoneSpec{Name: "example.com"}))
	w.Env["TF_VAR_zone_id"] = string(next.Zone)
	w.apply()
	b.DeleteCertificate(first)
	w.with(validate(b.Request("example.com", "www.example.com"), "until_issued")).apply()
	b.RequireEmpty()
	next.RequireEmpty()
}
