package acceptance

import (
	"fmt"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"terraform-provider-shared/internal/test/awssim"
)

func TestADNSRoleNeedNotTrustTheCertificatesRole(t *testing.T) {
	const team, dns = "arn:aws:iam::222222222222:role/team", "arn:aws:iam::111111111111:role/dns"
	for name, settings := range map[string]string{
		"base credentials": "from_base_credentials = true",
		"role from base":   fmt.Sprintf("from_base_credentials = true\nrole_arn = %q", dns),
		"profile":          `profile = "dns"`,
	} {
		t.Run(name, func(t *testing.T) {
			b := newBed(t, awssim.Options{})
			b.Deny(team, "sts:AssumeRole")
			arn := b.RequestCertificate(awssim.CertificateSpec{Names: []string{"example.com"}, Account: "222222222222"})
			w := b.workspace("web", validation(arn),
				providerBlock(fmt.Sprintf("assume_role { role_arn = %q }", team), "dns_role {\n"+settings+"\n}"))
			w.write("credentials", "[dns]\naws_access_key_id = dns\naws_secret_access_key = secret\n")
			w.Env["AWS_SHARED_CREDENTIALS_FILE"] = filepath.Join(w.Dir, "credentials")
			if name == "profile" {
				w.Env["AWS_ACCESS_KEY_ID"] = "333333333333"
			}
			assert.NotContains(t, w.apply()+w.destroy(), "Warning")
			b.RequireEmpty()
		})
	}
}

func TestATeamsDNSRoleWritesOnlyItsOwnDomains(t *testing.T) {
	b := newBed(t, awssim.Options{})
	require.NoError(t, b.SetPolicy(accessKey, b.exampleFile("policies/apply.json"),
		b.exampleFile("policies/own-domains.json")))
	w := b.workspace("payments", validation(b.Request("payments.example.com", "api.payments.example.com")))
	w.apply()
	w.with(validation(b.Request("search.example.com"))).fails("apply", "Access denied")
}

func TestADNSRoleWithNoCredentialsIsRefused(t *testing.T) {
	b := newBed(t, awssim.Options{})
	b.workspace("web", apexRecord(), providerBlock(`dns_role { role_arn = "" }`)).fails("plan", "set role_arn, profile or")
	b.workspace("web", apexRecord(), providerBlock("dns_role {\nfrom_base_credentials = true\npolicy = \"{}\"\n}")).
		fails("plan", "limits only a role's session")
	assert.Empty(t, b.Calls("*"))
}
