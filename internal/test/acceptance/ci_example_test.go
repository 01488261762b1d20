package acceptance

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"terraform-provider-shared/internal/test/awssim"
)

// TestExampleCI follows the CI guide: a central DNS account, a role for plan and one for apply, and the gate.
func TestExampleCI(t *testing.T) {
	if _, err := exec.LookPath("jq"); err != nil {
		t.Skip("the gate needs jq")
	}
	const (
		team              = "222222222222"
		planKey, applyKey = team + "plan", team + "apply"
		readRole          = "arn:aws:iam::111111111111:role/shared-dns-read"
		writeRole         = "arn:aws:iam::111111111111:role/shared-dns-write-payments"
		mayAssume         = `{"Statement": [{"Effect": "Allow", "Action": "sts:AssumeRole", "Resource": %q}]}`
	)
	b := newBed(t, awssim.Options{})
	policy := func(name string) string { return b.exampleFile("policies/" + name + ".json") }
	require.NoError(t, b.SetPolicy(planKey, policy("plan"), fmt.Sprintf(mayAssume, readRole)))
	require.NoError(t, b.SetPolicy(applyKey, policy("apply"), fmt.Sprintf(mayAssume, writeRole)))
	require.NoError(t, b.SetPolicy(readRole, policy("dns-read")))
	require.NoError(t, b.SetPolicy(writeRole, policy("dns-role")))

	spec := awssim.CertificateSpec{Names: []string{"example.com"}, Account: team}
	arn, record := b.RequestCertificate(spec), strings.TrimSuffix(spec.Record("example.com").Name, ".")
	w := b.example("quickstart", "certificate_arn", arn)
	w.write("plan.sh", b.exampleFile("ci/plan.sh"))
	w.Env["TERRAFORM"] = kit.Terraform
	gate := func() (string, error) {
		w.Env["AWS_ACCESS_KEY_ID"], w.Env["SHARED_DNS_ROLE_ARN"] = planKey, readRole
		output, err := w.Command("bash", "plan.sh").CombinedOutput()
		return string(output), err
	}

	b.Put(record, "CNAME", "example.net")
	output, err := gate()
	require.Error(t, err, output)
	assert.Contains(t, output, "These warnings stop the plan:\nApply will fail\n")

	b.Remove(record, "CNAME")
	output, err = gate()
	require.NoError(t, err, output)
	assert.Contains(t, output, "shared_certificate_validation.web will be created")

	w.Env["AWS_ACCESS_KEY_ID"], w.Env["SHARED_DNS_ROLE_ARN"] = applyKey, writeRole
	w.run("apply", "tfplan")
	b.RequireClaimed(record, "payments/prod")

	b.SetInUse(arn, true)
	b.Put("example.com", "CAA", `0 issue "letsencrypt.org"`)
	output, err = gate()
	require.Error(t, err, output)
	assert.Contains(t, output, "These warnings stop the plan:\nCertificate will not renew\n")
}
