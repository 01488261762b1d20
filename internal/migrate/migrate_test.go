package migrate_test

import (
	"bytes"
	"flag"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/samber/lo"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/tools/txtar"

	"terraform-provider-shared/internal/migrate"
)

type tree = map[migrate.Path][]byte

var (
	update  = flag.Bool("update", false, "rewrite the golden files")
	options = migrate.Options{ProviderSource: "example/shared", Owner: "web/${prod}", ModuleSource: "./modules/acm"}
)

func read(t *testing.T, name string) tree {
	archive, err := txtar.ParseFile(name)
	require.NoError(t, err)
	return lo.Associate(archive.Files, func(f txtar.File) (migrate.Path, []byte) { return migrate.Path(f.Name), f.Data })
}

func text(files tree) string {
	return string(txtar.Format(&txtar.Archive{Files: lo.Map(slices.Sorted(maps.Keys(files)), func(name migrate.Path, _ int) txtar.File {
		return txtar.File{Name: string(name), Data: files[name]}
	})}))
}

func withCRLF(files tree) tree {
	return lo.MapValues(files, func(text []byte, _ migrate.Path) []byte { return bytes.ReplaceAll(text, []byte("\n"), []byte("\r\n")) })
}

func TestTrees(t *testing.T) {
	samples, _ := filepath.Glob("testdata/*.txtar")
	require.NotEmpty(t, samples)
	for _, sample := range samples {
		before, golden := read(t, sample), strings.TrimSuffix(sample, "txtar")+"golden"
		result := migrate.Tree(before, options)
		require.Empty(t, result.Left)
		if *update {
			require.NoError(t, os.WriteFile(golden, []byte(text(result.Files)), 0o600))
		}
		assert.Equal(t, text(read(t, golden)), text(result.Files))
		assert.Equal(t, text(withCRLF(result.Files)), text(migrate.Tree(withCRLF(before), options).Files))
		assert.Equal(t, migrate.Result{Files: tree{}, Unconfigured: []migrate.Path{}}, migrate.Tree(lo.Assign(before, result.Files), options))
	}
}

const sound = `resource "aws_acm_certificate" "a" {}
resource "aws_route53_record" "a" {
  for_each = { for o in aws_acm_certificate.a.domain_validation_options : o.domain_name => o }
  name     = each.value.resource_record_name
  records  = [each.value.resource_record_value]
  type     = "CNAME"
}
`

func TestWhatCannotBeProvedIsLeftWhole(t *testing.T) {
	for reason, test := range map[string]struct{ from, to, file, text string }{
		"it has set_identifier": {from: "type ", to: "set_identifier = 1\ntype "},
		"it has ignore_changes": {from: "type ", to: "lifecycle { ignore_changes = all }\ntype "},
		"its name is not plainly": {
			from: "each.value.resource_record_name", to: `trimsuffix(each.value.resource_record_name, ".example.com.")`,
		},
		"not plainly ACM's": {
			from: "=> o }", to: `=> { resource_record_name = "www", resource_record_value = o.resource_record_value } }`,
		},
		"its records are not plainly":    {from: "_value]", to: `_value, "other"]`},
		"its type is neither":            {from: "CNAME", to: "TXT"},
		"which one aws_acm_certificate":  {from: "aws_acm_certificate.a.", to: "var."},
		"each of its records is for":     {from: `"a" {}`, to: `"a" { count = 2 }`},
		"not written as aws":             {from: "type ", to: "provider = other.dns\ntype "},
		"b.tf:1 may read its records":    {file: "b.tf", text: `output "a" { value = [for r in aws_route53_record.a : r.records] }`},
		"is already there":               {file: "b.tf", text: `resource "shared_validation_record" "a" {}`},
		"b.tf does not parse":            {file: "b.tf", text: "resource {{"},
		"a_override.tf concerns":         {file: "a_override.tf", text: `resource "aws_route53_record" "a" {}`},
		"b.tf.json concerns":             {file: "b.tf.json", text: `{"provider": {"aws": {"profile": "dns"}}}`},
		"has secret_key written out":     {file: "b.tf", text: `provider "aws" { secret_key = "s3cr3t" }`},
		"has shared_credentials_file, w": {file: "b.tf", text: `provider "aws" { shared_credentials_file = "a" }`},
		"has duration_seconds, which":    {file: "b.tf", text: "provider \"aws\" {\nassume_role { duration_seconds = 900 }\n}"},
		"has web_identity_token written out": {file: "b.tf", text: `provider "aws" {
			dynamic "assume_role_with_web_identity" {
				for_each = var.ci
				content { web_identity_token = "s3cr3t" }
			}
		}`},
		"calls itself": {file: "b.tf", text: `module "a" { source = "./" }`},
	} {
		files := tree{"a.tf": []byte(strings.Replace(sound, test.from, test.to, 1))}
		if test.file != "" {
			files[migrate.Path(test.file)] = []byte(test.text)
		}
		result := migrate.Tree(files, options)
		assert.Empty(t, result.Files, reason)
		require.NotEmpty(t, result.Left, reason)
		require.ErrorContains(t, result.Left[0].Reason, reason)
		assert.Equal(t, migrate.Left{File: "a.tf", Line: 2, What: "aws_route53_record.a", Reason: result.Left[0].Reason}, result.Left[0])
	}
}

func TestARecordForEachCertificateNamesItsOwn(t *testing.T) {
	result := migrate.Tree(tree{"a.tf": []byte(`resource "aws_acm_certificate" "a" { for_each = var.domains }
resource "aws_route53_record" "a" {
  for_each = aws_acm_certificate.a
  name     = one(each.value.domain_validation_options).resource_record_name
  records  = [one(each.value.domain_validation_options).resource_record_value]
  type     = "CNAME"
}
`)}, options)
	assert.Contains(t, text(result.Files), "certificate_arn = each.value.arn")
}

func TestAnEmptyListOfAccountsIsNotCopied(t *testing.T) {
	const provider = "provider \"aws\" {\n  allowed_account_ids = []\n  profile = \"web\"\n}\n"
	migrated := text(migrate.Tree(tree{"a.tf": []byte(sound + provider)}, options).Files)
	assert.Equal(t, 2, strings.Count(migrated, `"web"`))
	assert.Equal(t, 1, strings.Count(migrated, "allowed_account_ids"))
}

func TestALibraryGetsNoProviderBlock(t *testing.T) {
	result := migrate.Tree(tree{"modules/a/main.tf": []byte(sound)}, options)
	assert.NotContains(t, text(result.Files), `provider "shared"`)
	assert.Equal(t, []migrate.Path{"modules/a"}, result.Unconfigured)
}

func TestALaterRunAddsItsAliasToAnEarlierOnes(t *testing.T) {
	files := tree{}
	for _, name := range []string{"one", "two", "three"} {
		files[migrate.Path(name+".tf")] = []byte(strings.NewReplacer(
			`"a"`, `"`+name+`"`, ".a.", "."+name+".", "type ", lo.Ternary(name == "one", "", "provider = aws."+name+"\n")+"type ").Replace(sound))
		files = lo.Assign(files, migrate.Tree(files, options).Files)
	}
	assert.Contains(t, string(files["versions.tf"]), "configuration_aliases = [shared.three, shared.two]")
}
