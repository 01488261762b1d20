package acceptance

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"terraform-provider-shared/internal/test/awssim"
	"terraform-provider-shared/internal/test/simtest"
)

const untilIssued = `record_lifetime = "until_issued"`

func serving(names ...string) awssim.CertificateSpec { return awssim.CertificateSpec{Names: names} }

func TestATimeoutExplainsItselfAndARetryConverges(t *testing.T) {
	b := newBed(t, awssim.Options{})
	dev := b.In(b.CreateZone(awssim.ZoneSpec{Name: "dev.example.com"}))
	name, value := simtest.Proof("dev.example.com")
	arn := b.Request("dev.example.com")
	w := b.workspace("web", validation(arn))
	w.fails("apply", "No usable hosted zone", "is not delegated from its parent")
	assert.Zero(t, b.Writes())

	explicit := fmt.Sprintf("zone_id = %q", dev.Zone)
	w.with(validation(arn, explicit, `timeouts { create = "4s" }`))
	w.fails("apply", "Timed out", strings.TrimSuffix(value, "."), string(dev.Zone), "is not delegated from its parent")
	dev.RequireClaimed(name, "web")

	require.NoError(t, b.Delegate(b.Zone, dev.Zone))
	w.with(validation(arn, explicit)).apply()
	dev.RequireClaimed(name, "web")
	w.requireEmptyPlan()
	w.destroy()
	dev.RequireEmpty()
}

func TestRotationKeepsWhatTheOldCertificateNeedsUntilItIsIdle(t *testing.T) {
	b := newBed(t, awssim.Options{})
	old := b.Serving(serving("example.com", "www.example.com"))
	w := b.workspace("web", validation(old))
	w.apply()
	assert.Contains(t, w.with(validation(b.Request("example.com"))).apply(), "Claim kept for now")
	b.RequireClaimed(www, "web")
	w.requireEmptyPlan()

	b.SetInUse(old, false)
	change := w.plan(validationA)
	require.True(t, change.Actions.Update())
	for _, known := range []string{"records", "fqdns"} {
		assert.Contains(t, change.After, known)
	}
	w.apply()
	b.RequireGone(www)
	assert.Zero(t, b.Removals(apex, "CNAME"))
	w.requireEmptyPlan()
}

func TestDestroyKeepsARecordThatAnUnclaimedCertificateNeeds(t *testing.T) {
	b := newBed(t, awssim.Options{})
	other := b.Serving(awssim.CertificateSpec{Names: []string{"*.example.com"}, Region: "ap-south-1"})
	w := b.workspace("web", providerBlock(`in_use_grace = "1s"`), validation(b.Request("example.com", "www.example.com")))
	w.apply()
	assert.Contains(t, w.destroy(), other)
	b.RequireClaimed(apex)
	b.RequireGone(www)

	w.with(providerBlock("keep_if_in_use = false"), apexRecord()).apply()
	w.destroy()
	b.RequireEmpty()
}

func TestTransientRecordsReturnAtRenewal(t *testing.T) {
	b := newBed(t, awssim.Options{})
	arn := b.Request("example.com", "www.example.com")
	other := b.Serving(serving("www.example.com"))
	w := b.workspace("web", validation(arn, untilIssued))
	assert.Contains(t, w.apply(), other)
	b.RequireGone(apex)
	b.RequireClaimed(www)
	b.DeleteCertificate(other)
	b.SetInUse(arn, true)
	w.requireEmptyPlan()

	b.StartRenewal(arn)
	assert.Contains(t, w.apply(), `"renewal_due" -> "released"`)
	assert.Equal(t, awssim.Success, b.Certificate(arn).Renewal)
	b.RequireEmpty()
	w.requireEmptyPlan()
}

func TestPlanAndDestroyWorkWhateverBecameOfTheCertificate(t *testing.T) {
	b := newBed(t, awssim.Options{Propagation: time.Hour})
	arn := b.Request("example.com")
	w := b.workspace("web", validation(arn, "wait_for_issuance = false"))
	w.apply()
	b.SetStatus(arn, "FAILED", "CAA_ERROR")
	assert.Contains(t, w.run("plan", "-detailed-exitcode"), "A CAA record forbids")
	b.DeleteCertificate(arn)
	w.apply()
	assert.Contains(t, w.read("terraform.tfstate"), `"DELETED"`)
	b.RequireClaimed(apex, "web")

	w.Env["AWS_ACCESS_KEY_ID"] = "222222222222"
	w.fails("apply", "certificate_missing", "belongs to account 111111111111")
	w.Env["AWS_ACCESS_KEY_ID"] = accessKey
	w.destroy()
	b.RequireEmpty()
}

func TestExplicitZonesNeedNoRightToList(t *testing.T) {
	b := newBed(t, awssim.Options{})
	org := b.In(b.CreateZone(awssim.ZoneSpec{Name: "example.org"}))
	orgName, _ := simtest.Proof("example.org")
	arn := b.Request("example.com", "example.org")
	explicit := b.workspace("explicit",
		validation(arn, "zone_id = var.zone_id", fmt.Sprintf(`zone_ids = { "example.org" = %q }`, org.Zone)))
	discovered := b.workspace("found", validation(arn))
	discovered.apply()

	b.Deny(accessKey, "route53:ListHostedZones*")
	explicit.apply()
	org.Remove(orgName, "CNAME")
	discovered.apply()
	org.RequireClaimed(orgName, "explicit", "found")
	explicit.destroy()
	discovered.destroy()
	b.RequireEmpty()
	org.RequireEmpty()
}

func TestRecordsFollowAZoneThatIsMadeAgain(t *testing.T) {
	b := newBed(t, awssim.Options{})
	w := b.workspace("web", validation(b.Request("example.com")))
	w.apply()
	b.DeleteZone(b.Zone)
	again := b.In(b.CreateZone(awssim.ZoneSpec{Name: "example.com"}))
	assert.Contains(t, w.apply(), "zone_missing")
	again.RequireClaimed(apex, "web")
	w.requireEmptyPlan()
}
