package acceptance

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"terraform-provider-shared/internal/test/awssim"
)

const (
	firstRole  = "arn:aws:iam::111111111111:role/first"
	secondRole = "arn:aws:iam::111111111111:role/second"
)

func (b bed) requireOnlyCaller(principal, actions string) {
	b.T.Helper()
	calls := b.Calls(actions)
	require.NotEmpty(b.T, calls)
	for _, call := range calls {
		require.Equal(b.T, principal, call.Principal, call.Action)
	}
}

func TestUnknownSettingsCauseNoCall(t *testing.T) {
	b := newBed(t, awssim.Options{})
	config := func(role string) []string {
		return []string{
			block("terraform_data", "role", fmt.Sprintf("input = %q", role)),
			providerBlock("assume_role { role_arn = terraform_data.role.output }"), apexRecord(),
		}
	}
	w := b.workspace("web", config(firstRole)...)
	w.run("plan")
	assert.Empty(t, b.Calls("*"))
	w.apply()
	b.requireOnlyCaller(firstRole, "route53:*")

	before := len(b.Calls("*"))
	assert.Contains(t, w.with(config(secondRole)...).run("plan"), "Claims not refreshed")
	w.with(append(config(secondRole), fmt.Sprintf(`data "shared_validation_record" "a" { name = %q }`, apex))...).
		fails("plan", "Provider settings not known yet")
	assert.Len(t, b.Calls("*"), before)
}

func TestRolesAreChainedAndNoSecretIsLogged(t *testing.T) {
	b := newBed(t, awssim.Options{})
	w := b.workspace("web", validation(b.Request("example.com")), providerBlock(
		`access_key = "explicit"`, `secret_key = "s3cr3t-key"`, `token = "s3cr3t-token"`,
		fmt.Sprintf("assume_role { role_arn = %q }", firstRole),
		fmt.Sprintf(`assume_role {
		  role_arn            = %q
		  session_name        = "deploy"
		  duration            = "1h"
		  external_id         = "outside"
		  source_identity     = "ci"
		  policy              = "{}"
		  policy_arns         = ["arn:aws:iam::aws:policy/Narrow"]
		  tags                = { team = "web" }
		  transitive_tag_keys = ["team"]
		}`, secondRole)))
	w.Env["TF_LOG"], w.Env["TF_LOG_PATH"] = "trace", filepath.Join(w.Dir, "log")
	w.apply()

	b.requireOnlyCaller(secondRole, "route53:*")
	b.requireOnlyCaller(secondRole, "acm:*")
	assumed := b.Calls("sts:AssumeRole")
	assert.Equal(t, []string{"explicit", firstRole}, []string{assumed[0].Principal, assumed[1].Principal})
	assert.Subset(t, assumed[1].Form, map[string][]string{
		"RoleSessionName": {"deploy"}, "DurationSeconds": {"3600"}, "ExternalId": {"outside"}, "SourceIdentity": {"ci"},
		"Policy":                  {"{}"},
		"PolicyArns.member.1.arn": {"arn:aws:iam::aws:policy/Narrow"}, "Tags.member.1.Value": {"web"},
		"TransitiveTagKeys.member.1": {"team"},
	})

	log := w.read("log")
	assert.Positive(t, strings.Count(log, "sending a batch to zone"), "progress is logged")
	for _, secret := range []string{"s3cr3t", "session-secret", "session-token", "simulator-secret"} {
		assert.Zero(t, strings.Count(log, secret), secret)
	}
}

func TestAProfileWinsOverTheEnvironmentsKeys(t *testing.T) {
	b := newBed(t, awssim.Options{})
	w := b.workspace("web", apexRecord(), providerBlock(`profile = "dns"`, `shared_credentials_files = ["keys"]`,
		`shared_config_files = ["config"]`))
	w.fails("apply", "Cannot configure the provider", "dns")
	assert.Empty(t, b.Calls("*"))

	w.write("keys", "[base]\naws_access_key_id = from-profile\naws_secret_access_key = x\n")
	w.write("config", "[profile dns]\nsource_profile = base\nrole_arn = "+firstRole+"\n")
	w.apply()
	b.requireOnlyCaller("from-profile", "sts:AssumeRole")
	b.requireOnlyCaller(firstRole, "route53:*")
}

func TestWebIdentity(t *testing.T) {
	b := newBed(t, awssim.Options{})
	w := b.workspace("web", apexRecord(),
		providerBlock(`assume_role_with_web_identity { web_identity_token_file = "token" }`))
	w.write("token", "signed")
	w.Env["AWS_ROLE_ARN"] = firstRole
	w.apply()
	b.requireOnlyCaller(firstRole, "route53:*")
	assert.Equal(t, []string{"signed"}, b.Calls("sts:AssumeRoleWithWebIdentity")[0].Form["WebIdentityToken"])
}

func TestCredentialsThatCannotBeUsedStopEverything(t *testing.T) {
	b := newBed(t, awssim.Options{})
	b.Deny(accessKey, "sts:AssumeRole")
	w := b.workspace("web")
	for cause, setting := range map[string]string{
		"not in allowed_account_ids":     `allowed_account_ids = ["222222222222"]`,
		"is in forbidden_account_ids":    `forbidden_account_ids = ["111111111111"]`,
		"set the one that is missing":    `access_key = "alone"`,
		"first trusts these credentials": fmt.Sprintf("assume_role { role_arn = %q }", firstRole),
		"second trusts these":            fmt.Sprintf("dns_role { role_arn = %q }", secondRole),
	} {
		w.with(apexRecord(), providerBlock(setting)).fails("apply", cause)
	}
	delete(w.Env, "AWS_ACCESS_KEY_ID")
	w.with(apexRecord()).fails("apply", "no AWS credentials", "set profile")
	assert.Empty(t, b.Calls("route53:*"))
	assert.LessOrEqual(t, len(b.Calls("sts:AssumeRole")), 8,
		"the plan and the apply try each role for the zone and for the list of zones, and never again")
}

func TestSettingsAreTakenAsHashicorpAWSTakesThem(t *testing.T) {
	b := newBed(t, awssim.Options{})
	w := b.workspace("web", validation(b.Request("example.com")), providerBlock(
		`assume_role { role_arn = "" }`, `assume_role { role_arn = null }`, "assume_role {}", "use_fips_endpoint = true",
		`region = ""`, `profile = ""`, `retry_mode = ""`, `access_key = ""`, `custom_ca_bundle = ""`,
		`endpoints { acm = "" }`,
		"forbidden_account_ids = []", `shared_config_files = [""]`))
	w.apply()
	b.requireOnlyCaller(accessKey, "*")

	w.with(validation(b.Request("example.com")), providerBlock(fmt.Sprintf(`assume_role_with_web_identity {
		  role_arn           = %q
		  web_identity_token = ""
		  duration           = ""
		}`, firstRole)))
	w.write("token", "signed")
	w.Env["AWS_WEB_IDENTITY_TOKEN_FILE"] = "token"
	delete(w.Env, "AWS_ACCESS_KEY_ID")
	w.apply()
	assert.Equal(t, firstRole, b.Calls("route53:ChangeResourceRecordSets")[b.Writes()-1].Principal)
}
