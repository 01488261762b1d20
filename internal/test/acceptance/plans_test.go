package acceptance

import (
	"net"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"terraform-provider-shared/internal/test/awssim"
	"terraform-provider-shared/internal/test/simtest"
)

func TestADestroyPlanSaysWhatStays(t *testing.T) {
	b := newBed(t, awssim.Options{})
	own := b.Serving(serving("example.com", "*.example.com"))
	w := b.workspace("web", apexRecord("count = 2", `certificate_arn = "`+own+`"`))
	w.apply()
	assert.NotContains(t, w.run("plan", "-destroy"), "Warning")

	b.Protect(b.Zone, apex, "CNAME", true)
	b.limit(accessKey, "plan")
	assert.Contains(t, w.run("plan", "-destroy"), "stays, because a protection at its DNS host forbids its delete")
	b.Deny(accessKey, "route53:ListResourceRecordSetProtections")
	assert.NotContains(t, w.run("plan", "-destroy"), "Warning")

	unclaimed := b.Serving(serving("example.com"))
	assert.Contains(t, w.run("plan", "-destroy"),
		"stays, because a certificate that is in use or exported needs it ("+unclaimed)
	b.workspace("shop", apexRecord()).apply()
	assert.NotContains(t, w.run("plan", "-destroy"), "Warning")
}

func TestAnUpdatePlanNamesWhatItDeletesOrRepairs(t *testing.T) {
	b := newBed(t, awssim.Options{})
	b.Idle("www.example.com")
	w := b.workspace("web", recordSet([]string{"example.com", "www.example.com"}))
	w.apply()
	b.Remove(apex, "CNAME")
	assert.Regexp(t, "Update will repair a record.*"+apex+` in zone \w+ is missing, and will be put back`, w.run("plan"))
	assert.Regexp(t, "Update will delete a record.*"+www+` in zone \w+ will be deleted`,
		w.with(recordSet([]string{"example.com"})).run("plan"))
	assert.Equal(t, 1, b.Writes())
	assert.Zero(t, b.Queries())
}

func TestARecordFollowsADelegationInOneApply(t *testing.T) {
	b := newBed(t, awssim.Options{})
	name, _ := simtest.Proof("api.dev.example.com")
	arn := b.Serving(serving("api.dev.example.com"))
	found, given := b.workspace("found", validation(arn)), b.workspace("given", validation(arn, "zone_id = var.zone_id"))
	found.apply()
	given.apply()
	dev := b.In(b.CreateZone(awssim.ZoneSpec{Name: "dev.example.com"}))
	require.NoError(t, b.Delegate(b.Zone, dev.Zone))

	assert.Contains(t, found.apply(), `"zone_changed" -> "claimed"`)
	dev.RequireClaimed(name, "found")
	found.requireEmptyPlan()
	assert.Regexp(t, "Record is not where DNS looks.*delegates dev.example.com to ns-", given.run("plan"))
	given.destroy()
	b.RequireGone(name)
	given.fails("apply", "No usable hosted zone", "delegates dev.example.com to ns-")
}

func TestAZoneAndACertificateMoveToOtherAccounts(t *testing.T) {
	b := newBed(t, awssim.Options{})
	w := b.workspace("web", validation(b.Request("example.com"), "zone_id = var.zone_id"))
	w.apply()
	moved := b.In(b.CreateZone(awssim.ZoneSpec{Name: "example.com", Account: "222222222222"}))
	b.Register(moved.Zone)
	role := providerBlock(`dns_role { role_arn = "` + centralRole + `" }`)
	w.set("zone_id", string(moved.Zone)).write("role.tf", role)
	assert.Regexp(t, "Update will move a record.*will be deleted there, once it is in zone "+string(moved.Zone), w.apply())
	moved.RequireClaimed(apex, "web")
	b.RequireEmpty()
	w.requireEmptyPlan()

	spec := awssim.CertificateSpec{Names: []string{"example.com"}, Account: "333333333333"}
	w.Env["AWS_ACCESS_KEY_ID"] = "333333333333"
	assert.Contains(t, w.with(validation(b.RequestCertificate(spec), "zone_id = var.zone_id")).apply(),
		"in another account")
	moved.RequireClaimed(spec.Record("example.com").Name, "web")
	moved.RequireClaimed(apex)
	w.requireEmptyPlan()
}

func TestATransientCertificateRenewsInAZoneThatWasMadeAgain(t *testing.T) {
	b := newBed(t, awssim.Options{})
	arn := b.Request("example.com")
	w := b.workspace("web", validation(arn, untilIssued))
	w.apply()
	b.DeleteZone(b.Zone)
	b.CreateZone(awssim.ZoneSpec{Name: "example.com"})
	b.StartRenewal(arn)
	w.apply()
	assert.Equal(t, awssim.Success, b.Certificate(arn).Renewal)
	w.requireEmptyPlan()
}

func TestAPlanExplainsAStuckRenewal(t *testing.T) {
	b := newBed(t, awssim.Options{})
	arn := b.Serving(serving("example.com", "shop.example.net"))
	w := b.workspace("web", validation(arn, `exclude_domains = ["example.net"]`))
	w.apply()
	w.requireEmptyPlan()
	assert.Zero(t, b.Queries())

	b.StartRenewal(arn)
	shop, value := simtest.Proof("shop.example.net")
	const waiting = "PENDING_VALIDATION, and waits for shop.example.net"
	assert.Regexp(t, "Certificate is waiting for DNS.*needs a CNAME at "+shop+".*missing from public DNS", w.run("plan"))

	silent, err := net.ListenPacket("udp", "127.0.0.1:0")
	require.NoError(t, err)
	defer func() { _ = silent.Close() }()
	w.Env["SHARED_RESOLVER"] = silent.LocalAddr().String()
	output := w.run("plan")
	assert.Contains(t, output, waiting)
	assert.NotContains(t, output, "missing from public DNS")

	w.Env["SHARED_RESOLVER"] = b.Resolver
	b.Put("example.com", "CAA", `0 issue "other.example"`)
	b.PublishElsewhere(shop, value)
	assert.Regexp(t, "Certificate was not renewed.*The CAA set at example.com forbids Amazon", w.run("plan"))
}

func TestATimeoutShowsWhereTheRegistrarPoints(t *testing.T) {
	b := newBed(t, awssim.Options{})
	b.Register(b.Zone, "ns1.registrar.example.")
	b.workspace("web", validation(b.Request("example.com"), `timeouts { create = "4s" }`)).
		fails("apply", "public DNS has the name servers ns1.registrar.example for example.com", "is served by ns-")
}

func TestAnIncompleteCheckShowsALineToPaste(t *testing.T) {
	b := newBed(t, awssim.Options{})
	w := b.workspace("web", validation(b.Request("example.com")))
	w.apply()
	b.Deny(accessKey, "acm:ListCertificates", "sa-east-1")
	output := w.destroy()
	assert.Regexp(t, `Record kept.*certificate_regions = \["ap-northeast-1", [^\]]*"eu-west-3", "us-east-1"`, output)
	assert.NotContains(t, output, "keep_if_in_use")
	b.RequireClaimed(apex)

	w.Env["SHARED_CERTIFICATE_REGIONS"] = "us-east-1, EU-west-1"
	w.apply()
	w.destroy()
	b.RequireEmpty()
}

func TestOnlyALargeCreateLeavesItsNamesUnknown(t *testing.T) {
	b := newBed(t, awssim.Options{})
	records := func(count string) string {
		return block("shared_validation_records", "a",
			`records = [for i in range(`+count+`) : { name = "_${i}.example.com", value = "example.net" }]`) +
			"\noutput \"names\" { value = length(shared_validation_records.a.fqdns) }"
	}
	w := b.workspace("web", records("200"))
	assert.Regexp(t, `\+ names = 200`, w.run("plan"))
	applied := w.with(records("201")).apply()
	assert.Contains(t, applied, "+ names = (known after apply)")
	assert.Contains(t, applied, "names = 201")
	assert.Contains(t, w.with(records("202")).run("plan"), "names = 201 -> 202")
}

func TestANameOutsideItsZoneFailsThePlan(t *testing.T) {
	b := newBed(t, awssim.Options{})
	name, target := simtest.Proof("example.org")
	w := b.workspace("web", apexRecord(), value("foreign", name, "CNAME", target, "zone_id = var.zone_id"))
	w.fails("apply", "Name outside the zone", `if endswith(".${option.domain_name}", ".example.com")`, "-refresh=false")
	assert.Zero(t, b.Writes())
}
