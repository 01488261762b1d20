package migrate_test

import (
	"flag"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/tools/txtar"

	"terraform-provider-shared/internal/migrate"
)

// files maps each name to its text. A text such as "-> ../a.tf" makes a symbolic link.
type files map[string]string

var (
	update  = flag.Bool("update", false, "rewrite the golden files")
	options = migrate.Options{
		ProviderSource: "example/shared", Owner: "web/{path}", ModuleSource: "./modules/acm", WriteModule: true,
	}
)

func (f files) with(more files) files {
	both := maps.Clone(f)
	maps.Copy(both, more)
	return both
}

func (f files) String() string {
	var archive txtar.Archive
	for _, name := range slices.Sorted(maps.Keys(f)) {
		archive.Files = append(archive.Files, txtar.File{Name: name, Data: []byte(f[name])})
	}
	return string(txtar.Format(&archive))
}

func (f files) withCRLF() files {
	converted := files{}
	for name, text := range f {
		converted[name] = strings.ReplaceAll(text, "\n", "\r\n")
	}
	return converted
}

func readArchive(t *testing.T, name string) files {
	archive, err := txtar.ParseFile(name)
	require.NoError(t, err)
	f := files{}
	for _, entry := range archive.Files {
		f[entry.Name] = string(entry.Data)
	}
	return f
}

// outcome is a result with the files that change, other than those of our own module.
type outcome struct {
	migrate.Result
	changed files
}

func plan(t *testing.T, f files, options migrate.Options) outcome {
	t.Helper()
	top := filepath.Join(t.TempDir(), "repo")
	for name, text := range f {
		name = filepath.Join(top, name)
		require.NoError(t, os.MkdirAll(filepath.Dir(name), 0o750))
		if target, isLink := strings.CutPrefix(text, "-> "); isLink {
			require.NoError(t, os.Symlink(strings.TrimSpace(target), name))
		} else {
			require.NoError(t, os.WriteFile(name, []byte(text), 0o600))
		}
	}
	tree, err := migrate.Read(top, options)
	require.NoError(t, err)
	result := outcome{Result: tree.Plan(), changed: files{}}
	for name, text := range result.Files {
		if !strings.HasPrefix(string(name), "modules/acm/") {
			result.changed[string(name)] = string(text)
		}
	}
	return result
}

// migrated requires that nothing is left, and gives the files that change.
func migrated(t *testing.T, f files) files {
	t.Helper()
	result := plan(t, f, options)
	require.Empty(t, result.Left)
	require.NotZero(t, result.Rewritten)
	return result.changed
}

// says compares without regard to layout.
func says(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		assert.Contains(t, strings.Join(strings.Fields(text), " "), part)
	}
}

func TestTrees(t *testing.T) {
	samples, _ := filepath.Glob("testdata/*.txtar")
	require.NotEmpty(t, samples)
	for _, sample := range samples {
		t.Run(filepath.Base(sample), func(t *testing.T) {
			before, golden := readArchive(t, sample), strings.TrimSuffix(sample, "txtar")+"golden"
			result := plan(t, before, options)
			require.Empty(t, result.Left)
			printed := files{}
			for _, generate := range result.Terragrunt {
				printed["printed for "+string(generate.File)] += generate.Lines
			}
			if *update {
				require.NoError(t, os.WriteFile(golden, []byte(result.changed.with(printed).String()), 0o600))
			}
			assert.Equal(t, readArchive(t, golden).String(), result.changed.with(printed).String())
			assert.Equal(t, result.changed.withCRLF().String(), migrated(t, before.withCRLF()).String())

			for name, text := range result.Files {
				before[string(name)] = string(text)
			}
			again := plan(t, before, options)
			assert.Empty(t, again.Files)
			assert.Empty(t, again.Left)
		})
	}
}

const (
	root        = "provider \"aws\" {}\n"
	certificate = "resource \"aws_acm_certificate\" \"a\" {}\n"
	record      = `resource "aws_route53_record" "a" {
  for_each = { for o in aws_acm_certificate.a.domain_validation_options : o.domain_name => o }
  name     = each.value.resource_record_name
  records  = [each.value.resource_record_value]
  type     = "CNAME"
}
`
	sound = certificate + record
	call  = `
module "a" {
  source  = "terraform-aws-modules/acm/aws"
  version = "~> 6.0"
}
`
)

func replace(text string, pairs ...string) string { return strings.NewReplacer(pairs...).Replace(text) }

func requiring(version string) string {
	return "terraform {\n  required_providers {\n    aws = { version = \"" + version + "\" }\n  }\n}\n"
}

func TestASiteThatCannotMoveIsLeftWholeAndNamed(t *testing.T) {
	changed := func(pairs ...string) files { return files{"a.tf": replace(sound, pairs...)} }
	beside := func(name, text string) files { return files{"a.tf": sound, name: text} }
	cloudflare := replace(sound, "aws_route53", "cloudflare", "records  = [", "value = ", "_value]", "_value")
	const name = "each.value.resource_record_name"
	for reason, before := range map[string]files{
		"it has set_identifier":         changed("type ", "set_identifier = 1\ntype "),
		"ignore_changes for all":        changed("type ", "lifecycle { ignore_changes = all }\ntype "),
		"its name may be relative":      changed(name, `trimsuffix(`+name+`, ".example.com.")`),
		"relative to a zone whose":      changed(name, `"_1.api.dev"`),
		"make records that are not ACM": changed("_value]", `_value, "other"]`),
		"its type is neither":           changed("CNAME", "TXT"),
		"not written as aws":            changed("type ", "provider = other.dns\ntype "),
		"no dnsimple_zone_record is":    changed("aws_route53", "dnsimple_zone"),
		"does not plainly come from":    changed("resource_record_value", "value"),
		"a.tf:7 may read its id":        changed("type ", "lifecycle {\npostcondition { condition = self.id }\n}\ntype "),

		"b.tf:1 may read its records": beside("b.tf", `output "a" { value = aws_route53_record.a["x"].records }`),
		"b.tf:2 may read its records": beside("b.tf",
			"locals { all = values(aws_route53_record.a) }\noutput \"a\" { value = local.all[*].records }"),
		"up/b.tf:2 may read its records": {
			"a.tf":    sound + `output "all" { value = aws_route53_record.a }`,
			"up/b.tf": "module \"m\" { source = \"../\" }\nlocals { x = [for r in module.m.all : lookup(r, \"records\")] }",
		},
		"c/c.tf:2 may read its records": {
			"a/a.tf": sound + `output "all" { value = aws_route53_record.a }`,
			"b.tf":   "module \"a\" { source = \"./a\" }\nmodule \"c\" {\nsource = \"./c\"\nall = module.a.all\n}",
			"c/c.tf": "variable \"all\" {}\nlocals { x = [for r in var.all : r.records] }",
		},
		"b.tf:2 hands the whole record": {
			"a/a.tf": sound + `output "all" { value = aws_route53_record.a }`,
			"b.tf":   "module \"a\" { source = \"./a\" }\nmodule \"c\" {\nsource = \"./c\"\nall = module.a.all\n}",
			"c/c.tf": `variable "all" { type = map(object({ records = set(string) })) }`,
		},
		"may read its weighted_routing_policy": beside("b.tf",
			`output "a" { value = aws_route53_record.a["x"].weighted_routing_policy }`),
		"b.tf:1 would be replaced": beside("b.tf",
			"resource \"aws_lb\" \"a\" {\nlifecycle { replace_triggered_by = [aws_route53_record.a] }\n}"),
		"may also make records": changed("[each.value.resource_record_value]",
			`[zipmap(["www", "acm"], ["lb.example.com", each.value.resource_record_value])[var.kind]]`),
		"no aws_lightsail_domain_entry is": changed("aws_route53_record", "aws_lightsail_domain_entry"),
		"its value does not plainly":       {"a.tf": `resource "aws_route53_record" "a" { records = var.acm_validation }`},
		"a certificate module whose code":  {"a.tf": "module \"a\" {\nsource = \"x/ssl/aws\"\nvalidation_method = 1\n}"},
		"a validation record as an input": {
			"a.tf": `locals { all = yamldecode(file("dns/all.yml")) }`, "dns/all.yml": "_1: _2.acm-validations.aws.",
		},
		"hands the whole record": beside("b.tf", "module \"m\" {\nsource = \"x/y/z\"\nall = aws_route53_record.a\n}"),
		"is already there":       beside("b.tf", `resource "shared_validation_record" "a" {}`),
		"b.tf cannot be read in": beside("b.tf", "resource {{"),
		"c.tf cannot be read in": beside("c.tf", "-> nowhere"),
		"calls itself":           beside("b.tf", `module "a" { source = "./" }`),

		"dns.team_override.tf:1 overrides": beside("dns.team_override.tf", `resource "aws_route53_record" "a" { ttl = 5 }`),
		"override.tf:1 overrides provider": {"a.tf": sound + root, "override.tf": `provider "aws" { profile = "dns" }`},

		"b.tf.json cannot be read in full": beside("b.tf.json",
			`{"output": {"a": {"value": "${aws_route53_record.a[\"x\"].fqdn}"}}}`),

		"says that it is generated": {"a.tf": "// TERRAMATE: GENERATED AUTOMATICALLY DO NOT EDIT\n" + sound},
		"has a template beside it":  beside("a.tf.tmpl", ""),
		"is outside the directory":  {"a.tf": "-> ../a.tf", "../a.tf": sound},
		"cannot take the same change": {
			"a.tf": "\n" + record, "b.tf": certificate,
			"stage/a.tf": "-> ../a.tf", "stage/b.tf": replace(certificate, "{}", "{ count = 1 }"),
		},

		"has secret_key written out":  beside("b.tf", `provider "aws" { secret_key = "s3cr3t" }`),
		"has shared_credentials_file": beside("b.tf", `provider "aws" { shared_credentials_file = "a" }`),
		"has duration_seconds":        beside("b.tf", "provider \"aws\" {\nassume_role { duration_seconds = 900 }\n}"),
		"has web_identity_token written out": beside("b.tf", `provider "aws" {
			dynamic "assume_role_with_web_identity" {
				content { web_identity_token = "s3cr3t" }
			}
		}`),
		"has api_key":      {"a.tf": cloudflare + `provider "cloudflare" { api_key = var.key }`},
		"may be proxied":   {"a.tf": replace(cloudflare, "type ", "proxied = var.proxied\ntype ")},
		"another DNS host": beside("b.tf", "provider \"shared\" {\ncloudflare {}\n}"),

		`b.tf:1 allows only "~> 1.5.0"`:      beside("b.tf", `terraform { required_version = "~> 1.5.0" }`),
		`.terraform-version allows only "1.`: beside(".terraform-version", "1.7.5\n"),
		`other/c.tf:1 allows only "< 1.8"`: {
			"a.tf": sound, "other/c.tf": `terraform { required_version = "< 1.8" }`,
			"up/b.tf": "module \"m\" { source = \"../\" }\nmodule \"n\" { source = \"../other\" }",
		},
		`needs hashicorp/aws 6.28 or later, and b.tf:2`: {"a.tf": call, "b.tf": requiring("~> 3.0")},
		`.terraform.lock.hcl:1 allows only "4.39.0"`: {
			"a.tf": call, ".terraform.lock.hcl": `provider "registry.terraform.io/hashicorp/aws" { version = "4.39.0" }`,
		},
		"sets no validation_method":    {"a.tf": replace(call, "~> 6.0", ">= 4.0")},
		"it sets colour":               {"a.tf": replace(call, "version ", "colour ")},
		"does not hold this project's": {"a.tf": call, "modules/acm/main.tf": certificate},
		"copy only app, which does not": {
			"app/a.tf": call, "live/terragrunt.hcl": `terraform { source = "../app" }`,
		},
		"calls a certificate module": {
			"a.tf": replace(call, "terraform-aws-modules/acm", "cloudposse/acm-request-certificate"),
		},
		"calls a certificate module whose": {"a.tf": `module "a" { source = "${var.repository}//acm" }`},
		"its validation records to a module": {
			"a.tf": replace(call, "/acm/", "/route53/", `version = "~> 6.0"`, "all = var.c.domain_validation_options"),
		},
		"Terragrunt run terraform-aws-modules/acm": {
			"terragrunt.hcl": `terraform { source = "tfr:///terraform-aws-modules/acm/aws?version=5.0.0" }`,
		},
		"as an input or":   {"terragrunt.hcl": "inputs = { to = dependency.a.outputs.all[0].resource_record_value }"},
		"or in a template": {"a.tf.j2": sound},
		"looks like a validation record, but": {
			"a.tf": "resource \"aws_route53_record\" \"validation\" {\ntype = var.a.type\nrecords = [var.a.value]\n}",
		},
		"it calls a certificate": {
			"a.tf": replace(call, "/acm/", "/apigateway-v2/", "version ", "domain_name = 1\nversion "),
		},
		"certificate module whose code is":      {"a.tf": replace(call, "/acm/", "/app/", "version ", "create_certificate ")},
		"gives a validation record as an input": {"a.tf": "", "prod.tfvars": `target = "_1.acm-validations.aws."`},
	} {
		t.Run(reason, func(t *testing.T) {
			result := plan(t, before, options)
			assert.Empty(t, result.changed)
			assert.Zero(t, result.Rewritten)
			require.NotEmpty(t, result.Left)
			assert.Contains(t, result.Left[0].Reason, reason)
		})
	}
}

func TestAModuleSourceMustBeThere(t *testing.T) {
	for source, reason := range map[string]string{"": "no source was given", "./absent": "add --write-module"} {
		result := plan(t, files{"a.tf": call}, migrate.Options{ModuleSource: source})
		assert.Empty(t, result.Files)
		require.Len(t, result.Left, 1)
		assert.Equal(t, migrate.Left{File: "a.tf", Line: 2, What: "module.a", Reason: result.Left[0].Reason}, result.Left[0])
		assert.Contains(t, result.Left[0].Reason, reason)
	}
	written := plan(t, files{"a.tf": call}, options).Files["modules/acm/main.tf"]
	assert.Contains(t, string(written), `shared = { source = "example/shared" }`)
}

func TestTheWrittenModuleFitsAnOlderAWSProvider(t *testing.T) {
	pinned := files{"old/a.tf": call + requiring("~> 5.0"), "new/a.tf": call}
	result := plan(t, pinned, options)
	assert.Equal(t, 2, result.Rewritten)
	module := string(result.Files["modules/acm/main.tf"]) + string(result.Files["modules/acm/variables.tf"])
	says(t, module, `version = ">= 4.40"`, `variable "validation_option"`, `variable "tags"`)
	assert.NotRegexp(t, `(var\.|")(region|export)\b`, module)

	result = plan(t, pinned.with(files{"new/a.tf": replace(call, "version ", "region = 1\nversion ")}), options)
	says(t, string(result.Files["modules/acm/main.tf"]), "var.region")
	require.Len(t, result.Left, 1)
	assert.EqualValues(t, "old/a.tf", result.Left[0].File)

	result = plan(t, pinned.with(files{".terraform-version": "1.5.7"}), options)
	says(t, string(result.Files["modules/acm/main.tf"]), `version = ">= 4.40"`)

	remote := plan(t, pinned, migrate.Options{ModuleSource: "example/acm/aws"})
	assert.Equal(t, 1, remote.Rewritten)
}

func TestOtherRecordsAndModulesAreNoSites(t *testing.T) {
	result := plan(t, files{"a.tf": `
resource "aws_route53_record" "acme" {
  name    = "_acme-challenge"
  type    = "CNAME"
  records = ["example.net"]
}
resource "aws_route53_record" "mail_validation" {
  type    = "TXT"
  records = [var.token]
}
module "api" {
  source             = "terraform-aws-modules/apigateway-v2/aws"
  domain_name        = "example.com"
  create_certificate = false
}
module "old_api" {
  source      = "github.com/example/terraform-aws-apigateway-v2?ref=v2.2.2"
  domain_name = "example.com"
}
module "issuer" { source = "example/cert-manager/aws" }
`, "plan.json": `"_1.acm-validations.aws."`}, options)
	assert.Empty(t, result.changed)
	assert.Empty(t, result.Left)
}

func TestAHiddenFolderIsNamed(t *testing.T) {
	result := plan(t, files{
		"a.tf": "", ".infra/prod/a.tf": sound, ".terraform/modules/a/a.tf": sound,
		".network/a.tf": root,
	}, options)
	assert.Empty(t, result.changed)
	assert.Equal(t, []string{`The hidden folder ".infra" was skipped. Run migrate on it too.`}, result.Notes)
}

func TestWhatIsDroppedLeavesNoStaleComment(t *testing.T) {
	after := migrated(t, files{"a.tf": replace(sound, "type ", "lifecycle {\nignore_changes = [\n# One.\nttl]\n}\ntype ") +
		"import {\n# Two.\nto = aws_route53_record.a\nid = \"#3\" // Three.\n}\n"})["a.tf"]
	assert.Contains(t, after, "{\ncreate_before_destroy = true\n")
	assert.NotRegexp(t, "One|Two|Three", after)
	after = migrated(t, files{"a.tf": root + replace(call, `acm/aws"`, `acm/aws" # v6.3.0`)})["a.tf"]
	assert.Contains(t, after, "\"./modules/acm\"\n")
	after = migrated(t, files{"a.tf": root + replace(call, `acm/aws"`, `acm/aws" # See OPS-12.`)})["a.tf"]
	assert.Contains(t, after, "\"./modules/acm\" # See OPS-12.\n")
	after = migrated(t, files{"a.tf": replace(sound, "type ", "# Four.\nallow_overwrite = true # Five.\ntype ")})["a.tf"]
	assert.NotRegexp(t, "Four|Five", after)

	tagged := replace(sound, "aws_route53", "cloudflare", "records  = [", "tags = []\nvalue = ", "_value]", "_value")
	says(t, plan(t, files{"a.tf": tagged}, options).Notes[0], "a.tf:2: Records made from now on get no comment")
}

func TestARecordOfAnotherCertificateGetsNoARN(t *testing.T) {
	const literal = `{ resource_record_name = "_1.example.com.", resource_record_value = "_2.acm-validations.aws." }`
	after := migrated(t, files{"a.tf": replace(sound, "= { for", "= merge({ cdn = "+literal+" }, { for", "o }", "o })")})
	assert.NotContains(t, after["a.tf"], "certificate_arn")
}

func TestAppRunnersRecordsMove(t *testing.T) {
	from := func(records string) files {
		return files{"a.tf": replace(record, "aws_acm_certificate.a.domain_validation_options", records,
			"resource_record_", "", `"CNAME"`, "each.value.type")}
	}
	for _, records := range []string{
		"aws_apprunner_custom_domain_association.a.certificate_validation_records",
		"module.a.custom_domain_association_certificate_validation_records",
	} {
		says(t, migrated(t, from(records))["a.tf"], "name = each.value.name value = each.value.value",
			"keep_if_in_use = false")
	}
	// These may be any authority's, with names that are relative.
	assert.Len(t, plan(t, from("var.certificate_validation_records"), options).Left, 1)
}

func TestAWholeRecordIsFollowedIntoOtherModules(t *testing.T) {
	after := migrated(t, files{
		"a.tf": replace(sound, "aws_route53", "cloudflare", "records  = [", "value = ", "_value]", "_value") +
			"module \"c\" {\nsource = \"./c\"\nall = cloudflare_record.a\n}",
		"c/c.tf": "variable \"all\" {}\nlocals { x = [for r in var.all : r.hostname] }",
	})
	says(t, after["c/c.tf"], "r.fqdn")
}

func TestABrokenFileStopsOnlyItsOwnModule(t *testing.T) {
	tree := files{"good/a.tf": sound, "bad/a.tf": sound, "bad/b.tf.json": `{"module": {}}`, "bad/c.tf": "-> ."}
	result := plan(t, tree, options)
	assert.Equal(t, []string{"good/a.tf", "good/versions.tf"}, slices.Sorted(maps.Keys(result.changed)))
	assert.Len(t, result.Left, 3)
}

func TestOnlyARootGetsAProviderBlock(t *testing.T) {
	for evidence, isRoot := range map[[2]string]bool{
		{"b.tf", ""}: false,
		{"b.tf", `provider "aws" { alias = "dns" }`}:                              false,
		{"b.tf", "provider \"aws\" {\nalias = \"us\"\nregion = \"us-east-1\"\n}"}: false,
		{"b.tf", root}: true,
		{"b.tf", "terraform {\nbackend \"s3\" {}\n}"}: true,
		{"b.tf", "terraform {\ncloud {}\n}"}:          true,
		{".terraform.lock.hcl", ""}:                   true,
	} {
		result := plan(t, files{"a.tf": sound, evidence[0]: evidence[1]}, options)
		assert.Equal(t, isRoot, strings.Contains(result.changed.String(), `owner = "web/repo"`), evidence)
		assert.Equal(t, isRoot, len(result.Unconfigured) == 0, evidence)
	}
}

func TestNothingCollidesWithWhatATemplateRenders(t *testing.T) {
	result := plan(t, files{"a.tf": sound, "versions.tf.j2": requiring("{{ aws }}") + root, ".terraform.lock.hcl": ""},
		options)
	assert.Equal(t, []string{"a.tf", "shared_override.tf"}, slices.Sorted(maps.Keys(result.changed)))
	assert.Equal(t, []migrate.Path{"."}, result.Unconfigured)

	after := migrated(t, files{"a.tf": sound, "b.tf": `provider "aws" { profile = "a" }`, "b.tf.erb": "",
		"providers.tf.erb": ""})
	assert.NotContains(t, after, "b.tf")
	says(t, after["shared_providers.tf"], `profile = "a"`)
}

func TestALibraryWithAnExampleStillHasCallersToConfigure(t *testing.T) {
	result := plan(t, files{"a.tf": sound, "example/a.tf": root + `module "a" { source = "../" }`}, options)
	assert.Equal(t, []migrate.Path{"."}, result.Unconfigured)
	says(t, result.changed["example/a.tf"], `provider "shared"`)
}

func TestAnEmptyAliasedBlockGetsAnEmptyCounterpart(t *testing.T) {
	after := migrated(t, files{"a.tf": replace(sound, "type ", "provider = aws.dns\ntype "), "b.tf": `
provider "aws" { alias = "dns" }`})
	says(t, after["providers.tf"], `provider "shared" { alias = "dns" }`)
	assert.NotContains(t, after["versions.tf"], "configuration_aliases")
}

func TestEachRootGetsItsOwner(t *testing.T) {
	roots := files{"prod/a.tf": sound + root, "stage/a.tf": sound + root}
	result := plan(t, roots, migrate.Options{Owner: "${x}/{path}/${terraform.workspace}"})
	says(t, result.changed["prod/a.tf"], `owner = "$${x}/prod/${terraform.workspace}"`)
	says(t, result.changed["stage/a.tf"], `owner = "$${x}/stage/${terraform.workspace}"`)
	assert.Empty(t, result.Notes)

	says(t, plan(t, roots, migrate.Options{Owner: "web"}).Notes[0], "2 roots get the same owner")
	tooLong := plan(t, roots, migrate.Options{Owner: strings.Repeat("a", 124) + "{path}"})
	require.Len(t, tooLong.Left, 1)
	says(t, tooLong.Left[0].Reason, "for stage, the owner has 129 characters")
}

func TestACallKeepsItsVersionsValidationMethod(t *testing.T) {
	const git = "github.com/terraform-aws-modules/terraform-aws-acm?ref="
	for before, isDNS := range map[string]bool{
		call:                              false,
		replace(call, "~> 6.0", "~> 3.0"): true,
		replace(call, "~> 6.0", "4.3.1"):  true,
		replace(call, `version = "~> 6.0"`, "", "terraform-aws-modules/acm/aws", git+"v4.5.0"): true,
		replace(call, `version = "~> 6.0"`, "", "terraform-aws-modules/acm/aws", git+"v5.0.0"): false,
	} {
		after := migrated(t, files{"a.tf": before})["a.tf"]
		assert.Equal(t, isDNS, strings.Contains(after, `validation_method = "DNS"`), after)
	}
}

func TestTheCertificatesCredentialsGetADNSRole(t *testing.T) {
	const role = "assume_role { role_arn = \"dns\" }\n"
	const app = "assume_role { role_arn = \"app\" }\n"
	for _, test := range []struct{ certificate, records, want string }{
		{records: role, want: `DNS. dns_role { role_arn = "dns" } }`},
		{certificate: `profile = "a"`, records: "profile = \"a\"\n" + role, want: `profile = "a" dns_role {`},
		{certificate: app, records: replace(app, " ", "") + role, want: `"app" } dns_role {`},
		{certificate: app, records: role, want: `"app" } dns_role { role_arn = "dns" from_base_credentials = true } }`},
		{certificate: `profile = "a"`, records: "profile = \"b\"\n" + role, want: `"a" dns_role { role_arn = "dns" profile`},
		{records: `assume_role { role_arn = var.on ? "dns" : null }`, want: `null from_base_credentials = true }`},
		{certificate: app, want: `"app" } dns_role { from_base_credentials = true }`},
		{certificate: `profile = "a"`, records: `profile = "b"`, want: `profile = "a" dns_role { profile = "b" }`},
		{certificate: `profile = "a"`, records: role, want: `may not see every certificate`},
	} {
		after := migrated(t, files{
			"a.tf": replace(sound, "type ", "provider = aws.dns\ntype "),
			"b.tf": "provider \"aws\" {\n" + test.certificate + "\n}\n" +
				"provider \"aws\" {\nalias = \"dns\"\n" + test.records + "\n}",
		})
		_, counterpart, _ := strings.Cut(after["b.tf"], `provider "shared"`)
		says(t, counterpart, test.want)
	}
}

func TestASettingThatThisProviderRefusesIsNotCopied(t *testing.T) {
	const provider = "provider \"aws\" {\n  allowed_account_ids = []\n  profile = \"web\"\n  region = \"local\"\n}\n"
	after := migrated(t, files{"a.tf": sound + provider})["a.tf"]
	assert.Equal(t, 2, strings.Count(after, `"web"`))
	assert.Equal(t, 1, strings.Count(after, "allowed_account_ids"))
	assert.Equal(t, 1, strings.Count(after, "region"))
}

func TestALaterRunAddsItsAliasToAnEarlierOnes(t *testing.T) {
	f := files{"versions.tf": replace(requiring(""), `version = ""`, "configuration_aliases = [aws.two, aws.three]")}
	for _, name := range []string{"one", "two", "three"} {
		provider := replace("provider = aws."+name+"\ntype ", "aws.one", "aws")
		f[name+".tf"] = replace(sound, `"a"`, `"`+name+`"`, ".a.", "."+name+".", "type ", provider)
		f = f.with(migrated(t, f))
	}
	assert.Contains(t, f["versions.tf"], "configuration_aliases = [shared.three, shared.two]")
}
