package acceptance

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"terraform-provider-shared/internal/test/awssim"
)

func TestMalformedInputIsRefusedBeforeAnyCall(t *testing.T) {
	b := newBed(t, awssim.Options{})
	const one, many, certificate = "shared_validation_record", "shared_validation_records", "shared_certificate_validation"
	name, value := `name = "_a.example.com"`, `value = "b.example.net"`
	arn := fmt.Sprintf("certificate_arn = %q", b.Request("example.com"))
	var hcl, causes []string
	for cause, arguments := range map[string][]string{
		"In name, the name is empty": {one, `name = " "`, value},
		"remove the extra dot":       {one, `name = "_a..example.com"`, value},
		"Punycode":                   {one, `name = "_a.bücher.example"`, value},
		"leaves no room for the sidecar": {
			one, fmt.Sprintf(`name = "%scom"`, strings.Repeat("abcdefghijklmno.", 15)+"abcd"), value,
		},
		`In value, "https://example.net" is not a DNS`: {one, name, `value = "https://example.net"`},
		`In type, "MX" is not supported`:               {one, name, value, `type = "MX"`},
		`In zone_id, "" is not a hosted`:               {one, name, value, `zone_id = ""`},
		`In timeouts.read, "0" leaves no time`:         {one, name, value, `timeouts { read = "0" }`},
		`In timeouts.delete, "-5m" is not a length`:    {one, name, value, `timeouts { delete = "-5m" }`},
		"is not a CAA value":                           {one, name, value, `type = "caa"`},
		"limit is 4000": {
			one, name, `type = "TXT"`, fmt.Sprintf("value = %q", strings.Repeat("a", 4000)),
		},
		"wildcard name cannot be shared":         {one, `name = "*.example.com"`, value, `type = "TXT"`},
		"records[0] is null":                     {many, `records = [null]`},
		"records[0] lacks its name or its value": {many, `records = [{ name = "a.example.com" }]`},
		"with two SPF values": {
			many, `records = [for v in ["a", "mx"] : { name = "example.com", type = "TXT", value = "v=spf1 ${v}" }]`,
		},
		"In owner, the owner has 129 characters": {one, name, value, fmt.Sprintf("owner = %q", strings.Repeat("é", 129))},
		"ttl value must be between":              {one, name, value, "ttl = -1"},
		"a CNAME has one value": {many, `records = [{ name = "a.example.com", value = "b.net" }, ` +
			`{ name = "A.example.com.", value = "c.net" }]`},
		"is not the ARN of an ACM certificate": {
			certificate, `certificate_arn = "arn:aws:iam::111111111111:server-certificate/web"`,
		},
		"Remove wait_for_issuance = false": {certificate, arn, untilIssued, "wait_for_issuance = false"},
		"example.com is spelled in two ways": {
			certificate, arn, `zone_ids = { "example.com" = "Z1", "Example.com." = "Z2" }`,
		},
		"one of until_destroy, until_issued": {certificate, arn, `record_lifetime = "forever"`},
	} {
		hcl, causes = append(hcl, block(arguments[0], fmt.Sprint("r", len(hcl)), arguments[1:]...)), append(causes, cause)
	}
	w := b.workspace("web", hcl...)
	w.fails("validate", causes...)

	w.with(apexRecord(),
		providerBlock(`in_use_grace = "soon"`, `certificate_regions = ["us-east"]`, `allowed_account_ids = ["1"]`,
			`dns_role { role_arn = "dns" }`, `endpoints { sts = "localhost" }`, `resolver = "a b"`))
	w.fails("apply", "not a length of time", "not an AWS region", "not an AWS account id", "not the ARN of a role",
		"not a URL", "not a resolver")
	w.with(
		apexRecord(),
		providerBlock("certificate_regions = []", "allowed_account_ids = []",
			fmt.Sprintf("dns_role {\nrole_arn = %q\ndomains = []\n}", firstRole)),
	)
	w.fails("plan", "certificate_regions is empty", "allowed_account_ids is empty", "dns_role[0].domains is empty")
	w.with(apexRecord()).fails("plan -var=zone_id=example.com", `"example.com" is not a hosted zone id`)
	assert.Empty(t, b.Calls("*"))
}

func TestInputThatAWSRefusesNamesTheAttributeAndWritesNothing(t *testing.T) {
	b := newBed(t, awssim.Options{})
	w := b.workspace("", apexRecord())
	w.fails("plan", "Missing owner", "SHARED_OWNER")

	w.Env["SHARED_OWNER"] = "web"
	w.with(block("shared_validation_record", "a", "zone_id = var.zone_id", `name = "_3f2a.www"`,
		`value = "b.example.net"`))
	w.fails("apply", "Name outside the zone", `name = "_3f2a.www"`, "did you mean _3f2a.www.example.com?")

	w.with(apexRecord()).fails("apply -var=zone_id=ZNONE", "zone_id = var.zone_id", "no hosted zone ZNONE", "Check the id")

	w.fails("apply -var=zone_id="+string(b.CreateZone(awssim.ZoneSpec{Name: "example.com", Account: "222222222222"})),
		"add a dns_role")

	require.NoError(t, b.SetPolicy(accessKey, `{"Statement": [{"Effect": "Allow", "Action": "route53:*", "Resource": "*",
		"Condition": {"ForAllValues:StringEquals": {"route53:ChangeResourceRecordSetsRecordTypes": "CNAME"}}}]}`))
	w.fails("apply", "Access denied", "name = ", "a TXT record at _claims."+apex)
	b.RequireEmpty()
	assert.Empty(t, w.run("state", "list"), "a create that wrote nothing leaves nothing to destroy")
}

func TestWhatUsersTypeGivesTheCleanResult(t *testing.T) {
	b := newBed(t, awssim.Options{})
	arn := b.Request("example.com", "shop.example.net")
	config := func(spell string) []string {
		typed := func(text string) string { return strings.ReplaceAll(spell, "TEXT", fmt.Sprintf("%q", text)) }
		zone := typed(string(b.Zone))
		return []string{
			providerBlock("region = "+typed("us-east-1"), "certificate_regions = ["+typed("eu-west-1")+"]",
				"in_use_grace = "+typed("1s")),
			block(
				"shared_validation_record",
				"a",
				"zone_id = "+zone,
				"name = "+typed(apex),
				"value = "+typed(apexValue),
				"certificate_arn = "+typed(arn),
				"type = "+typed("CNAME"),
			),
			block("shared_validation_records", "a",
				fmt.Sprintf("records = [{ name = %s, value = %s }]", typed(apex), typed(apexValue)),
				`owner = file("owner.txt")`),
			block("shared_certificate_validation", "a", "certificate_arn = "+typed(arn), "wait_for_issuance = false",
				"record_lifetime = "+typed("until_destroy"),
				fmt.Sprintf("zone_ids = { (%s) = %s }", typed("example.com"), zone),
				"exclude_domains = ["+typed("example.net")+"]"),
		}
	}
	w := b.open(" Köln/prod\r\n").with(config(`" ${upper(TEXT)}\r\n"`)...)
	w.write("owner.txt", "a=b \"c\"\r\n")
	w.run("init")
	w.apply()
	b.RequireClaimed(apex, "K%C3%B6ln/prod", "K%C3%B6ln/prod", "a%3Db%20%22c%22")
	assert.Equal(t, []string{apexValue + "."}, b.Set(apex, "CNAME").Values())
	w.requireEmptyPlan()

	w.Env["SHARED_OWNER"] = "Köln/prod"
	w.write("owner.txt", `a=b "c"`)
	w.with(config("TEXT")...).requireEmptyPlan()
	w.with(config(`"${lower(TEXT)}\n"`)...).requireEmptyPlan()
	w.destroy()
	b.RequireEmpty()
}

func TestANewOwnerOnTheProviderRelabelsTheClaim(t *testing.T) {
	b := newBed(t, awssim.Options{})
	b.Idle("example.com")
	w := b.workspace("environment", apexRecord())
	w.apply()
	assert.Contains(t, w.with(providerBlock(`owner = "provider"`), apexRecord()).apply(), "owner_changed")
	b.RequireClaimed(apex, "provider")

	w.Env["SHARED_OWNER"] = ""
	w.with(apexRecord()).destroy()
	b.RequireEmpty()
}

func TestARespelledCollectionMayLaterBeUnknown(t *testing.T) {
	b := newBed(t, awssim.Options{})
	arn := b.Request("example.com")
	config := func(dot, known string) []string {
		return []string{
			block("terraform_data", "later", fmt.Sprintf("input = [var.zone_id, %q, %q]", apexValue, "example.net"),
				"triggers_replace = "+known),
			validation(arn, fmt.Sprintf(`zone_ids = { "example.com%s" = terraform_data.later.output[0] }`, dot),
				fmt.Sprintf(`exclude_domains = ["example.org%s", terraform_data.later.output[2]]`, dot)),
			block("shared_validation_records", "a",
				fmt.Sprintf(`records = [{ name = "%s%s", value = terraform_data.later.output[1] }]`, apex, dot)),
			block("shared_validation_record", "a", fmt.Sprintf(`name = "%s%s"`, apex, dot),
				"value = terraform_data.later.output[1]"),
		}
	}
	w := b.workspace("web", config("", "1")...)
	w.apply()
	w.with(config(".", "1")...).requireEmptyPlan()
	w.with(config(".", "2")...).apply()
	w.requireEmptyPlan()
	b.RequireClaimed(apex, "web", "web", "web")
}

func TestAStateWithATimeoutOfZeroRecovers(t *testing.T) {
	b := newBed(t, awssim.Options{})
	w := b.workspace("web", apexRecord(`timeouts { read = " 1M" }`))
	w.apply()
	w.write("terraform.tfstate", strings.Replace(w.read("terraform.tfstate"), `" 1M"`, `"0"`, 1))
	w.with(apexRecord()).apply()
	w.requireEmptyPlan()
}

func TestANameThatRepeatsItsZoneIsPointedOut(t *testing.T) {
	b := newBed(t, awssim.Options{})
	w := b.workspace("web", block("shared_validation_record", "a", fmt.Sprintf(`name = "%s.example.com"`, apex),
		fmt.Sprintf("value = %q", apexValue)))
	assert.Contains(t, w.apply(), "Did you mean "+apex+"?")
}

func TestAWholeElementOfRecordsMayBeUnknown(t *testing.T) {
	b := newBed(t, awssim.Options{})
	later := func(fields string) string { return block("terraform_data", "later", "input = {"+fields+"}") }
	set := block("shared_validation_records", "a", "records = [terraform_data.later.output]")
	w := b.workspace("web", later(`name = "_a.example.com", value = "b.example.net"`), set)
	w.apply()
	b.RequireClaimed("_a.example.com", "web")

	w.with(later(`name = "_a.example.com", value = null`), set).fails("apply", "records[0] lacks its name or its value")
	b.RequireClaimed("_a.example.com", "web")
}

func TestATokenThatAServiceBlanksCanBeIgnored(t *testing.T) {
	b := newBed(t, awssim.Options{})
	config := func(token, ignored, ignoredList string) []string {
		return []string{
			value("a", "asuid.example.com", "TXT", token, "lifecycle { ignore_changes = ["+ignored+"] }"),
			block("shared_validation_records", "a", "lifecycle { ignore_changes = ["+ignoredList+"] }",
				fmt.Sprintf(`records = [{ name = "_dnsauth.example.com", type = "TXT", value = %q }]`, token)),
		}
	}
	w := b.workspace("web", config("", "value", "records")...)
	w.fails("plan", "In value, the value is empty", "In records[0].value, the value is empty")
	w.with(config("token", "", "")...).apply()
	w.with(config(" ", "", "")...).fails("plan", "the value is empty", "ignore_changes")

	w.with(config("", "value", "records")...).requireEmptyPlan()
	b.Remove("asuid.example.com", "TXT")
	w.apply()
	assert.Equal(t, []string{`"token"`}, b.Set("asuid.example.com", "TXT").Values())
	w.destroy()
	b.RequireEmpty()
}

func TestACreateIsPreviewedOnceItsRecordAndZoneAreKnown(t *testing.T) {
	b := newBed(t, awssim.Options{})
	b.Put("www.example.com", "CNAME", "elsewhere.example.net.")
	config := func(unknown string) []string {
		return []string{
			block("terraform_data", "later", `input = "anything"`),
			value("a", "www.example.com", "CNAME", "example.net", unknown+" = terraform_data.later.output"),
		}
	}
	w := b.workspace("web", config("zone_id")...)
	assert.NotContains(t, w.run("plan"), "Warning")
	assert.Empty(t, b.Calls("*"))
	assert.Regexp(t, "Warning.*elsewhere.example.net", w.with(config("certificate_arn")...).run("plan"))
}

func TestTheKnownRecordsOfAListArePreviewed(t *testing.T) {
	b := newBed(t, awssim.Options{})
	config := func(run, more string) []string {
		return []string{
			block("terraform_data", "later", `input = "token"`, "triggers_replace = "+run),
			block("shared_validation_records", "a",
				`records = [{ name = "_a.example.com", type = "TXT", value = terraform_data.later.output }, `+more+"]"),
		}
	}
	b.Put("example.com", "TXT", `"v=spf1 -all"`)
	const secondPolicy = `{ name = "example.com", type = "TXT", value = "v=spf1 mx -all" }`
	w := b.workspace("web", config("1", secondPolicy)...)
	w.fails("plan", "Second mail policy")

	w.with(config("1", "")...).apply()
	assert.NotContains(t, w.with(config("2", "")...).run("plan"), "Warning", "an unknown record is not a dropped one")
	w.with(config("2", secondPolicy)...).fails("plan", "Second mail policy")
}
