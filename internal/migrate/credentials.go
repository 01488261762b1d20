package migrate

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/samber/lo"
)

const mayNotSee = "These credentials may not see every certificate, and a destroy then keeps that one's records."

var (
	// identitySettings decide whose credentials a configuration has, with the profile first. otherSettings do not.
	identitySettings = []string{
		"profile", "access_key", "secret_key", "token", "shared_config_files", "shared_credentials_files",
	}
	otherSettings = []string{
		"region", "allowed_account_ids", "forbidden_account_ids", "max_retries", "retry_mode", "use_fips_endpoint",
		"custom_ca_bundle", "skip_metadata_api_check",
	}
	roleBlocks = []string{"assume_role", "assume_role_with_web_identity"}
	endpoints  = []string{"route53", "acm", "sts", "account"}
	// unmatchedSettings bear on who is called or as whom, and this provider has none of them.
	unmatchedSettings = []string{
		"for_each", "shared_credentials_file", "http_proxy", "https_proxy", "ec2_metadata_service_endpoint",
		"duration_seconds", "api_key", "api_user_service_key", "user_service_key", "api_hostname", "api_base_path",
	}
	secrets = []string{"secret_key", "token", "web_identity_token", "api_token"}
)

// credentials are the parts of a provider block that this provider takes too, as they are written.
// The zero value stands for a configuration with no block, which takes everything from the environment.
type credentials struct {
	settings []string
	// base and profile say whose credentials they are before any of the roles. Only base has no layout.
	base, profile string
	roles         []block
}

func readCredentials(provider block) (c credentials, err error) {
	if err := checkProvider(provider); err != nil {
		return c, err
	}
	c.settings = provider.arguments(slices.Concat(identitySettings, otherSettings, []string{"api_token", "base_url"}))
	c.profile = lo.FirstOrEmpty(provider.arguments(identitySettings[:1]))
	base := slices.Sorted(slices.Values(provider.arguments(identitySettings[1:])))
	for _, b := range provider.nested() {
		switch {
		case b.is("assume_role"), b.is("dynamic", "assume_role"):
			c.settings, c.roles = append(c.settings, "\n"+b.source(b.Range())), append(c.roles, b)
		case b.isRole():
			c.settings, base = append(c.settings, "\n"+b.source(b.Range())), append(base, b.source(b.Range()))
		case b.is("endpoints") && len(b.arguments(endpoints)) > 0:
			c.settings = append(c.settings, "\n"+blockText("endpoints", b.arguments(endpoints)...))
			base = append(base, lo.LastOrEmpty(c.settings))
		}
	}
	c.base = withoutLayout(base...)
	return c, nil
}

func withoutLayout(texts ...string) string {
	return strings.Join(strings.Fields(strings.Join(texts, "")), "")
}

// identity is equal for equal credentials.
func (c credentials) identity() string {
	roles := lo.Map(c.roles, func(b block, _ int) string { return b.source(b.Range()) })
	return c.base + withoutLayout(c.profile) + withoutLayout(roles...)
}

// dnsRole gives the block that leads from the issuer's credentials to these, or "" if none can.
func (c credentials) dnsRole(issuer credentials) string {
	var lines []string
	before, isSure := c, false
	if role := lo.LastOrEmpty(c.roles); role.Block != nil {
		if role.is("dynamic") {
			return ""
		}
		lines, before.roles = role.arguments(role.parts()), c.roles[:len(c.roles)-1]
		isSure = role.expr("role_arn") != nil && !slices.ContainsFunc(role.origins(role.expr("role_arn")), (*origin).isBlank)
	}
	switch {
	case isSure && before.identity() == issuer.identity():
	case len(before.roles) > 0, c.base != issuer.base, c.profile == "" && issuer.profile != "":
		return ""
	case withoutLayout(c.profile) == withoutLayout(issuer.profile):
		lines = append(lines, "from_base_credentials = true")
	default:
		lines = append(lines, c.profile)
	}
	return "\n" + strings.ReplaceAll(blockText("dns_role", lines...), "\n", "\n"+indentStep)
}

func (b block) isRole() bool {
	return slices.Contains(roleBlocks, b.Type) || b.is("dynamic") && slices.Contains(roleBlocks, b.name())
}

func checkProvider(provider block) error {
	refuse := func(problem string) error { return fmt.Errorf("its provider at %s has %s", provider.place(), problem) }
	bodies := []block{provider}
	for _, b := range provider.nested() {
		switch {
		case b.is("dynamic", "endpoints"):
			return refuse("dynamic endpoints; move it by hand")
		case b.isRole() && b.is("dynamic"):
			bodies = append(bodies, b.nested("content")...)
		case b.isRole():
			bodies = append(bodies, b)
		}
	}
	for _, b := range bodies {
		for _, attribute := range b.attributes() {
			isWrittenOut := b.text(attribute.Name) != "" && !strings.Contains(b.source(attribute.SrcRange), "${")
			if isWrittenOut && slices.Contains(secrets, attribute.Name) {
				return refuse(attribute.Name + " written out, which would be copied and printed; take it from a variable first")
			}
			if slices.Contains(unmatchedSettings, attribute.Name) {
				return refuse(attribute.Name + ", which this provider does not take; move it by hand")
			}
		}
	}
	return provider.checkNotOverridden()
}

// arguments leaves out what hashicorp/aws may take and this provider does not: an empty list, and a made-up region.
func (b block) arguments(wanted []string) (lines []string) {
	for _, attribute := range b.attributes() {
		list, isList := attribute.Expr.(*hclsyntax.TupleConsExpr)
		isMadeUp := attribute.Name == "region" && b.text("region") != "" && !strings.Contains(b.text("region"), "-")
		if slices.Contains(wanted, attribute.Name) && (!isList || len(list.Exprs) > 0) && !isMadeUp {
			lines = append(lines, b.source(attribute.SrcRange))
		}
	}
	return lines
}

// counterpartSettings gives the settings for the counterpart of a configuration. Before it deletes a record, this
// provider looks for certificates that need it, so it gets the credentials of their account wherever that is possible.
// Of several, it gets the first, and a comment says so.
func counterpartSettings(c config, own credentials, issuers []credentials) []string {
	chosen := lo.FirstOr(issuers, own)
	settings := chosen.settings
	switch role := own.dnsRole(chosen); {
	case c.provider == "cloudflare":
		chosen = lo.FirstOrEmpty(issuers)
		settings = append(slices.Clone(chosen.settings), "\n"+blockText("cloudflare", own.settings...))
	case role == "", chosen.identity() == own.identity():
		chosen, settings = own, own.settings
	default:
		settings = append(slices.Clone(settings), role)
	}
	if slices.ContainsFunc(issuers, func(issuer credentials) bool { return issuer.identity() != chosen.identity() }) {
		return append([]string{"# " + mayNotSee}, settings...)
	}
	return settings
}

func blockText(header string, parts ...string) string {
	if len(parts) == 0 {
		return header + " {}"
	}
	lines := lo.Map(parts, func(part string, _ int) string {
		text := strings.TrimLeft(part, "\n")
		return part[:len(part)-len(text)] + indentStep + text
	})
	text := header + " {\n" + strings.TrimLeft(strings.Join(lines, "\n"), "\n") + "\n}"
	return lo.Ternary(parses(text), string(hclwrite.Format([]byte(text))), text) // A template of Terragrunt's does not.
}
