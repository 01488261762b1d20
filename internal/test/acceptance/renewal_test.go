package acceptance

import (
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"terraform-provider-shared/internal/test/awssim"
	"terraform-provider-shared/internal/test/simtest"
)

// TestThePlanAndTheCommandsAgreeOnARenewal breaks one certificate in each way, and mends it as they suggest.
func TestThePlanAndTheCommandsAgreeOnARenewal(t *testing.T) {
	const domain = "app.example.com"
	name, value := simtest.Proof(domain)
	b := newBed(t, awssim.Options{})
	arn := b.Serving(awssim.CertificateSpec{Names: []string{domain}})
	w := b.workspace("web", block("shared_validation_record", "a", "zone_id = var.zone_id",
		`name = "`+name+`"`, `value = "`+value+`"`, `certificate_arn = "`+arn+`"`))
	w.Env["SHARED_RESOLVER"], w.Env["SHARED_CERTIFICATE_REGIONS"] = b.Resolver, "us-east-1"
	w.apply()
	assert.Zero(t, b.Queries(), "a healthy plan asks no resolver")

	commands := [][]string{{"audit"}, {"renewals"}, {"explain", domain}}
	var suggested []string
	repair := func() { w.command(suggested...) }
	var child, twin awssim.ZoneID
	for _, way := range []struct {
		spoil, mend     func()
		cause, nextStep string
		// inPlan is what the plan shows, if it has a change or a warning of its own for this.
		inPlan string
	}{
		{
			spoil: func() { b.Remove(name, "CNAME") }, mend: func() { w.command("repair", "--yes") },
			cause: "it is missing from zone example.com", nextStep: "repair", inPlan: "record_missing",
		},
		{
			spoil: func() { b.Put(name, "CNAME", "example.net") }, mend: func() { b.Put(name, "CNAME", value) },
			cause: "it leads to example.net", nextStep: "Correct the record",
		},
		{
			spoil: func() { b.Put("example.com", "CAA", `0 issue "other.example"`) },
			mend:  func() { b.Put("example.com", "CAA", `0 issue "other.example"`, `0 issue "amazon.com"`) },
			cause: "forbids Amazon to issue for " + domain, nextStep: `Add 0 issue "amazon.com"`,
		},
		{
			spoil: func() {
				child = b.CreateZone(awssim.ZoneSpec{Name: domain, Account: "999999999999"})
				require.NoError(t, b.Delegate(b.Zone, child))
			},
			mend:  func() { b.Remove(domain, "NS") },
			cause: "which does not serve it", nextStep: "Correct the delegation",
		},
		{
			spoil: func() { b.FailRenewal(arn, "DOMAIN_NOT_ALLOWED") }, mend: func() { b.StartRenewal(arn) },
			cause: "FAILED (reason: DOMAIN_NOT_ALLOWED)", nextStep: "ask AWS Support",
		},
		{
			spoil: func() { b.Register(b.Zone, "ns1.registrar.example."); b.StartRenewal(arn) },
			mend:  func() { b.Register(b.Zone) },
			cause: "PENDING_VALIDATION", nextStep: "delegated to the zone's own name servers",
		},
		{
			spoil: func() { b.SetStatus(arn, "EXPIRED", "") }, mend: func() { b.SetStatus(arn, awssim.Issued, "") },
			cause: "has expired", nextStep: "Request a new certificate",
		},
		{
			spoil: func() { twin = b.CreateZone(awssim.ZoneSpec{Name: "example.com"}); b.Register(twin) },
			mend: func() {
				repair()
				assert.Contains(t, w.run("plan"), "Record is not where DNS looks")
				w.Env["TF_VAR_zone_id"] = string(twin)
				w.apply()
			},
			cause: "has it, but does not serve the name", nextStep: "repair --name",
		},
	} {
		way.spoil()
		plan := w.run("plan")
		if way.inPlan != "" {
			assert.Contains(t, plan, way.inPlan)
		} else {
			assert.Contains(t, plan, way.cause)
			assert.Contains(t, plan, way.nextStep)
		}
		for _, args := range commands {
			command := w.Command(kit.Provider, args...)
			output, _ := command.CombinedOutput()
			assert.Equal(t, 2, command.ProcessState.ExitCode(), "%s", output)
			assert.Contains(t, string(output), way.cause)
			assert.Contains(t, string(output), way.nextStep)
			suggested = strings.Fields(regexp.MustCompile(`repair --name \S+ --yes`).FindString(string(output)))
		}

		way.mend()
		w.requireEmptyPlan()
		for _, args := range commands {
			w.command(args...)
		}
		b.StartRenewal(arn)
		require.Equal(t, awssim.Success, b.Certificate(arn).Renewal, way.cause)
	}
}
