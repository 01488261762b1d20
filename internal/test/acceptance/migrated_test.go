//go:build interop

package acceptance

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"terraform-provider-shared/internal/test/awssim"
	"terraform-provider-shared/internal/test/cloudflaresim"
	"terraform-provider-shared/internal/test/simtest"
)

// These tests apply what migrate writes for real layouts. Each starts hashicorp/aws many times, so their names keep
// them out of make interop.

const (
	issuedCertificate = `
variable "names" {
  type    = list(string)
  default = ["*.example.com"]
}

resource "aws_acm_certificate" "a" {
  domain_name               = "example.com"
  subject_alternative_names = var.names
  validation_method         = "DNS"

  lifecycle {
    create_before_destroy = true
  }
}
`
	recordsInDNSAccount = issuedCertificate + `
variable "zone_id" {}

resource "aws_route53_record" "a" {
  provider = aws.dns
  for_each = { for o in aws_acm_certificate.a.domain_validation_options : o.domain_name => o }

  allow_overwrite = true
  zone_id         = var.zone_id
  name            = each.value.resource_record_name
  records         = [each.value.resource_record_value]
  type            = "CNAME"
  ttl             = 60
} /* A comment that
goes on. */

resource "aws_acm_certificate_validation" "a" {
  certificate_arn         = aws_acm_certificate.a.arn
  validation_record_fqdns = [for record in aws_route53_record.a : record.fqdn]
}
`
	twoAccounts = `terraform {
  required_providers {
    aws = { source = "hashicorp/aws" }
  }
}

provider "aws" {}

provider "aws" {
  alias = "dns"

  assume_role {
    role_arn = "` + centralRole + `"
  }
}
`
)

func centralZoneBed(t *testing.T) bed {
	b := newBed(t, awssim.Options{})
	b.DeleteZone(b.Zone)
	b.Bed = b.In(b.CreateZone(awssim.ZoneSpec{Name: "example.com", Account: "222222222222"}))
	return b
}

func (w workspace) writeTree(files map[string]string) {
	for name, text := range files {
		require.NoError(w.t, os.MkdirAll(filepath.Dir(filepath.Join(w.Dir, name)), 0o750))
		w.write(name, text)
	}
}

func TestMigratedRootWithALinkAndADNSAccountEndsEmpty(t *testing.T) {
	b := centralZoneBed(t)
	w := b.open("")
	w.writeTree(map[string]string{"main.tf": recordsInDNSAccount, "common/versions.tf": twoAccounts})
	require.NoError(t, os.Symlink("common/versions.tf", filepath.Join(w.Dir, "versions.tf")))
	w.run("init")
	w.apply()

	w.migrate("--owner", "web/${terraform.workspace}")
	assert.Equal(t, twoAccounts, w.read("versions.tf"))
	assert.Contains(t, w.apply(), "0 destroyed")
	b.RequireClaimed(apex, "web/default", "web/default")
	w.command("adopt", "--yes", "--dns-role", centralRole)
	b.requireNoGap()
	w.destroy()
	b.RequireEmpty()
}

func TestMigratedRootsWithSeparateCredentialsEndEmpty(t *testing.T) {
	const team = "arn:aws:iam::333333333333:role/team"
	asTeam, asDNS := `assume_role { role_arn = "`+team+`" }`, `assume_role { role_arn = "`+centralRole+`" }`
	for name, providers := range map[string][2]string{
		"two roles":         {asTeam, asDNS},
		"two profiles":      {`profile = "team"`, `profile = "dns"`},
		"a role for ACM":    {`profile = "dns"` + "\n" + asTeam, `profile = "dns"`},
		"profile, and role": {`profile = "team"`, `profile = "dns"` + "\n" + asDNS},
	} {
		t.Run(name, func(t *testing.T) {
			b := centralZoneBed(t)
			b.Deny(team, "sts:AssumeRole")
			w := b.open("web")
			w.Env["AWS_SHARED_CREDENTIALS_FILE"] = filepath.Join(w.Dir, "credentials")
			w.writeTree(map[string]string{
				"main.tf": recordsInDNSAccount,
				"providers.tf": "provider \"aws\" {\n" + providers[0] + "\n}\n" +
					"provider \"aws\" {\nalias = \"dns\"\n" + providers[1] + "\n}\n",
				"credentials": "[team]\naws_access_key_id = 333333333333\naws_secret_access_key = secret\n" +
					"[dns]\naws_access_key_id = 222222222222\naws_secret_access_key = secret\n",
			})
			w.run("fmt")
			w.run("init")
			w.apply()
			w.migrate()
			assert.Contains(t, w.apply(), "0 destroyed")
			w.command("adopt", "--yes", "--role", team, "--dns-role", centralRole)
			b.requireNoGap()
			assert.NotContains(t, w.destroy(), "Warning")
			b.RequireEmpty()
		})
	}
}

func TestMigratedRootThatOwnsItsZoneIsDestroyed(t *testing.T) {
	b := newBed(t, awssim.Options{})
	b.DeleteZone(b.Zone)
	w := b.open("web")
	w.write("main.tf", issuedCertificate+`
resource "aws_route53_zone" "a" {
  name = "example.com"
}

locals {
  names  = [for o in aws_acm_certificate.a.domain_validation_options : o.resource_record_name]
  values = [for o in aws_acm_certificate.a.domain_validation_options : o.resource_record_value]
}

resource "aws_route53_record" "a" {
  zone_id = aws_route53_zone.a.zone_id
  name    = split(".", local.names[0])[0]
  records = local.values
  type    = "CNAME"
  ttl     = 60
}
`)
	w.run("init")
	w.apply()
	b.Bed = b.In(b.Zones("example.com")[0])

	w.migrate()
	w.apply()
	b.RequireClaimed(apex, "web")
	b.requireNoGap()
	w.destroy()
	assert.Empty(t, b.Zones("example.com"))
}

// The earlier move has not been applied yet, so both happen in one plan.
func TestMigratedRecordsAboveADelegationAreClaimed(t *testing.T) {
	b := newBed(t, awssim.Options{})
	child := b.In(b.CreateZone(awssim.ZoneSpec{Name: "dev.example.com"}))
	require.NoError(t, b.Delegate(b.Zone, child.Zone))
	w := b.open("web")
	w.Env["TF_VAR_names"] = `["dev.example.com"]`
	records := func(label, zone, condition string) string {
		return `
resource "aws_route53_record" "` + label + `" {
  for_each = { for o in aws_acm_certificate.a.domain_validation_options : o.domain_name => o` + condition + ` }

  zone_id = "` + zone + `"
  name    = each.value.resource_record_name
  records = [each.value.resource_record_value]
  type    = "CNAME"
  ttl     = 60
}
`
	}
	both := issuedCertificate + records("child", string(child.Zone), ` if o.domain_name != "example.com"`)
	w.write("main.tf", both+records("old", string(b.Zone), ""))
	w.run("init")
	w.apply()

	w.write("main.tf", both+records("parent", string(b.Zone), "")+
		"\nmoved {\n  from = aws_route53_record.old\n  to   = aws_route53_record.parent\n}\n")
	w.migrate()
	assert.Contains(t, w.apply(), "0 destroyed")
	assert.Contains(t, w.run("plan", "-detailed-exitcode"), "Record is not where DNS looks")
	dev, _ := simtest.Proof("dev.example.com")
	b.RequireClaimed(apex, "web")
	b.RequireClaimed(dev, "web")
	child.RequireClaimed(dev, "web")
	assert.Zero(t, b.Removals(dev, "CNAME")+child.Removals(dev, "CNAME"))
	b.requireNoGap()
}

// Cloudflare's own provider is not at hand, so the old record is in the zone but in no state.
func TestMigratedCloudflareRecordIsClaimedBesideRoute53(t *testing.T) {
	b, sim := newBed(t, awssim.Options{}), cloudflaresim.Start(cloudflaresim.Options{})
	t.Cleanup(sim.Close)
	zone := sim.CreateZone("example.net")
	name, target := simtest.Proof("example.net")
	sim.Add(zone, cloudflaresim.Record{Name: name, Type: "CNAME", Content: target, TTL: 1})

	w := b.open("web")
	w.Env["CLOUDFLARE_API_TOKEN"], w.Env["CLOUDFLARE_BASE_URL"] = cloudflaresim.Token, sim.URL
	w.writeTree(map[string]string{
		"main.tf": "provider \"aws\" {}\n\nmodule \"site\" {\n  source = \"./site\"\n}\n",
		"site/main.tf": `resource "aws_acm_certificate" "a" {
  domain_name       = "example.net"
  validation_method = "DNS"
}

resource "cloudflare_dns_record" "b" {
  zone_id = "` + zone + `"
  name    = one(aws_acm_certificate.a.domain_validation_options).resource_record_name
  content = one(aws_acm_certificate.a.domain_validation_options).resource_record_value
  type    = "CNAME"
  ttl     = 1
}

resource "aws_route53_record" "a" {
  zone_id = "` + string(b.Zone) + `"
  name    = "` + apex + `"
  records = ["` + apexValue + `"]
  type    = "CNAME"
  ttl     = 60
}
`,
	})
	w.migrate("--owner", "web")
	w.apply()
	b.RequireClaimed(apex, "web")
	assert.Contains(t, strings.Join(sim.Lookup("_claims."+name, "TXT"), " "), "owner=web")
	w.requireEmptyPlan()
}

func TestMigratedCallTakesASensitiveName(t *testing.T) {
	b := newBed(t, awssim.Options{})
	w := b.open("web")
	w.write("main.tf", `variable "zone_id" {}

module "acm" {
  source  = "terraform-aws-modules/acm/aws"
  version = "~> 4.0"

  domain_name = sensitive("example.com")
  zone_id     = var.zone_id
}
`)
	w.migrate("--module-source", "./modules/acm", "--write-module")
	w.apply()
	b.RequireClaimed(apex, "web")
}

func TestMigratedTerragruntUnit(t *testing.T) {
	terragrunt, err := exec.LookPath("terragrunt")
	if err != nil {
		t.Skip("Terragrunt is not on PATH")
	}
	b := centralZoneBed(t)
	w := b.open("")
	w.Env["TG_TF_PATH"], w.Env["TG_NON_INTERACTIVE"], w.Env["TG_NO_COLOR"] = kit.Terraform, "true", "true"
	w.Env["TG_WORKING_DIR"], w.Env["DNS_ROLE"] = filepath.Join(w.Dir, "live/prod"), centralRole
	w.writeTree(map[string]string{
		"modules/site/main.tf": recordsInDNSAccount,
		"live/root.hcl": "generate \"provider\" {\n  path = \"provider.tf\"\n  if_exists = \"overwrite\"\n" +
			"  contents = <<EOF\n" + strings.Replace(twoAccounts, centralRole, `${get_env("DNS_ROLE")}`, 1) + "EOF\n}\n",
		"live/prod/terragrunt.hcl": "include {\n  path = find_in_parent_folders(\"root.hcl\")\n}\n" +
			"terraform {\n  source = \"../../modules//site\"\n}\n",
	})
	run := func(args ...string) string {
		t.Helper()
		output, err := w.Command(terragrunt, args...).CombinedOutput()
		require.NoError(t, err, string(output))
		return string(output)
	}
	run("apply", "-auto-approve")

	migrate := w.Command(kit.Provider, "migrate", "--yes", "--owner", "web/{path}")
	printed, _ := migrate.Output()
	require.Equal(t, 2, migrate.ProcessState.ExitCode(), "the lines are still to be added")
	w.write("live/root.hcl", w.read("live/root.hcl")+string(regexp.MustCompile(`(?s)\ngenerate .*EOF\n}\n`).Find(printed)))
	run("init")
	assert.Contains(t, run("apply", "-auto-approve"), "0 destroyed")
	b.RequireClaimed(apex, "web/prod", "web/prod")
	run("plan", "-detailed-exitcode")

	w.Env["TF_VAR_names"] = `["www.example.com"]`
	run("apply", "-auto-approve")
	assert.Len(t, b.Calls("acm:RequestCertificate"), 2)
	b.RequireClaimed(apex, "web/prod")
	b.RequireClaimed(www, "web/prod")
	b.requireNoGap()

	w.command("adopt", "--yes", "--dns-role", centralRole)
	run("destroy", "-auto-approve")
	b.RequireEmpty()
}
