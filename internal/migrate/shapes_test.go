package migrate_test

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"terraform-provider-shared/internal/migrate"
)

const (
	twoDomains = "domain_name = \"example.com\"\nsubject_alternative_names = [\"example.org\"]\n"
	inOneZone  = "zone_id = data.aws_route53_zone.a.id\n"
	oneZone    = "data \"aws_route53_zone\" \"a\" { name = \"example.com.\" }\n"
)

func TestASiteThatWouldBeWrongIsNamed(t *testing.T) {
	loop := oneZone + replace(sound, "{}", "{\n"+twoDomains+"}", "type ", inOneZone+"type ")
	for name, test := range map[string]struct{ text, want string }{
		"a loop over another domain": {loop, `"example.org" to zone`},
		"a call with another domain": {oneZone + replace(call, "version", twoDomains+inOneZone+"version"),
			`"example.org" to zone`},
		"a module that gives an ARN": {
			"module \"site_certificate\" { source = \"git::https://git.example/x\" }\n" +
				"resource \"aws_lb_listener\" \"a\" { certificate_arn = module.site_certificate.certificate_arn }",
			"certificate module",
		},
		"a root with only aliases": {
			"provider \"aws\" {\nalias = \"us\"\nregion = \"us-east-1\"\n}\n" +
				replace(sound, "aws_route53", "cloudflare", "records  = [", "value = ", "_value]", "_value"),
			"a root or a library",
		},
	} {
		result := plan(t, files{"a.tf": test.text}, options)
		require.Len(t, result.Left, 1, name)
		assert.Contains(t, result.Left[0].Reason, test.want, name)
		assert.Empty(t, result.changed, name)
	}
	migrated(t, files{"a.tf": replace(loop, "=> o }", `=> o if o.domain_name == "example.com" }`)})
}

func TestTheModuleIsWrittenOnlyForACall(t *testing.T) {
	assert.NotContains(t, plan(t, files{"a.tf": sound}, options).Files, migrate.Path("modules/acm/main.tf"))
	again := files{"a.tf": `module "a" { source = "./modules/acm" }`}
	assert.Contains(t, plan(t, again, options).Files, migrate.Path("modules/acm/main.tf"))
}

func repeated(count int, text string) (all string) {
	for i := range count {
		all += strings.NewReplacer(`"a"`, fmt.Sprintf(`"a%d"`, i), ".a.", fmt.Sprintf(".a%d.", i)).Replace(text)
	}
	return all
}

func BenchmarkPlan(b *testing.B) {
	for name, tree := range map[string]files{
		"40 sites":  {"a.tf": root + repeated(40, sound)},
		"400 sites": {"a.tf": root + repeated(400, sound)},
		"60 calls of 60 calls": {
			"a.tf": root + repeated(60, "module \"a\" { source = \"./b\" }\n"),
			"b/a.tf": repeated(60, certificate+"module \"a\" {\nsource = \"./c\"\ngiven = "+
				"aws_acm_certificate.a.domain_validation_options\n}\n"),
			"b/c/a.tf": "variable \"given\" {}\n" +
				replace(record, "aws_acm_certificate.a.domain_validation_options", "var.given"),
		},
	} {
		top := b.TempDir()
		for file, text := range tree {
			require.NoError(b, os.MkdirAll(filepath.Dir(filepath.Join(top, file)), 0o750))
			require.NoError(b, os.WriteFile(filepath.Join(top, file), []byte(text), 0o600))
		}
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				read, err := migrate.Read(top, options)
				require.NoError(b, err)
				require.NotZero(b, read.Plan().Rewritten)
			}
		})
	}
}

func TestOneDNSProviderForTwoAccountsCertificatesIsNoted(t *testing.T) {
	second := replace(sound, `"a"`, `"b"`, ".a.", ".b.", "{}", "{ provider = aws.b }")
	result := plan(t, files{"a.tf": root + sound + second + "provider \"aws\" {\nalias = \"b\"\nprofile = \"b\"\n}\n"},
		options)
	says(t, result.changed["a.tf"], "may not see every certificate")
	says(t, fmt.Sprint(result.Notes), "each account's certificates")
}

func TestJSONStopsOnlyTheSitesThatItMayConcern(t *testing.T) {
	says(t, migrated(t, files{"a.tf": root + sound, "b.tf.json": `{"terraform": {"cloud": {}}}`})["a.tf"], "moved {")
	const caller = `{"module": {"a": {"source": "../a"}}}`
	for name, tree := range map[string]files{
		"a caller":                     {"a/a.tf": sound, "b/b.tf.json": caller},
		"a caller of one with its own": {"a/a.tf": root + sound, "b/b.tf.json": caller},
		"a caller's caller":            {"c/a.tf": sound, "a/a.tf": `module "c" { source = "../c" }`, "b/b.tf.json": caller},
		"a test": {"a.tf": sound,
			"tests/a.tftest.json": `{"run": {"a": {"assert": "${aws_route53_record.a}"}}}`},
	} {
		result := plan(t, tree.with(files{"other/a.tf": sound}), options)
		assert.Equal(t, []string{"other/a.tf", "other/versions.tf"}, slices.Sorted(maps.Keys(result.changed)), name)
		says(t, fmt.Sprint(result.Left), ".json cannot be read in full", "change it by hand")
	}
}

func TestACallOnOneLineIsUnfolded(t *testing.T) {
	const source = `module "a" { source = "github.com/terraform-aws-modules/terraform-aws-acm?ref=v4.3.2" } # Ours.`
	after := migrated(t, files{"a.tf": root + source + "\n"})["a.tf"]
	says(t, after, `module "a" { source = "./modules/acm" validation_method = "DNS" } # Ours.`)
}

func TestAModuleOutOfSightThatGetsAWholeCertificateIsNamed(t *testing.T) {
	for input, named := range map[string]int{"aws_acm_certificate.a": 1, "aws_acm_certificate.a.arn": 0} {
		remote := "module \"b\" {\nsource = \"example/dns/aws\"\ngiven = " + input + "\n}\n"
		assert.Len(t, plan(t, files{"a.tf": certificate + remote}, options).Left, named, input)
	}
}

func TestARecordThatGetsNoARNIsNoted(t *testing.T) {
	assert.Empty(t, plan(t, files{"a.tf": root + sound}, options).Notes)
	given := "variable \"given\" {}\n" + replace(record, "aws_acm_certificate.a.", "var.given.")
	says(t, fmt.Sprint(plan(t, files{"a.tf": root + given}, options).Notes), "a.tf:3: It got no certificate_arn")
}
