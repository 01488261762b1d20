package migrate

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/samber/lo"
)

var (
	sharedSettings = []string{
		"region", "profile", "access_key", "secret_key", "token", "shared_config_files", "shared_credentials_files", "allowed_account_ids",
		"forbidden_account_ids", "max_retries", "retry_mode", "use_fips_endpoint", "custom_ca_bundle", "skip_metadata_api_check",
	}
	roleBlocks = []string{"assume_role", "assume_role_with_web_identity"}
	endpoints  = []string{"route53", "acm", "sts", "account"}
	// unmatchedSettings bear on who is called or as whom, and this provider has none of them.
	unmatchedSettings = []string{
		"for_each", "shared_credentials_file", "http_proxy", "https_proxy", "ec2_metadata_service_endpoint", "duration_seconds",
	}
	secrets = []string{"secret_key", "token", "web_identity_token"}
)

// credentialSettings gives the parts of a block of hashicorp/aws that this provider takes too.
func credentialSettings(provider block) (parts []string, err error) {
	refuse := func(problem string) ([]string, error) {
		return nil, fmt.Errorf("its provider at %s:%d has %s", provider.file.path, provider.TypeRange.Start.Line, problem)
	}
	for _, b := range provider.withRoles() {
		if secret, has := lo.Find(secrets, func(name string) bool { return b.text(name) != "" }); has {
			return refuse(secret + " written out, which would be copied and printed; take it from a variable first")
		}
		if name, has := lo.Find(unmatchedSettings, func(name string) bool { return b.expr(name) != nil }); has {
			return refuse(name + ", which this provider does not take; move it by hand")
		}
	}
	parts = provider.arguments(sharedSettings)
	for _, inner := range provider.Body.Blocks {
		switch b := (block{inner, provider.file}); {
		case slices.Contains(roleBlocks, b.Type), b.is("dynamic") && slices.Contains(roleBlocks, b.name()):
			parts = append(parts, "\n"+b.source(b.Range()))
		case b.is("dynamic", "endpoints"):
			return refuse("dynamic endpoints; move it by hand")
		case b.is("endpoints") && len(b.arguments(endpoints)) > 0:
			parts = append(parts, "\nendpoints {\n"+strings.Join(b.arguments(endpoints), "\n")+"\n}")
		}
	}
	return parts, nil
}

// withRoles gives a provider's block, and the body of each of its roles.
func (b block) withRoles() []block {
	bodies := []block{b}
	for _, kind := range roleBlocks {
		bodies = append(bodies, b.nested(kind)...)
	}
	for _, dynamic := range b.nested("dynamic") {
		if slices.Contains(roleBlocks, dynamic.name()) {
			bodies = append(bodies, dynamic.nested("content")...)
		}
	}
	return bodies
}

// arguments leaves out an empty list, which hashicorp/aws takes for "not set".
func (b block) arguments(wanted []string) (lines []string) {
	for _, attribute := range b.attributes() {
		list, isList := attribute.Expr.(*hclsyntax.TupleConsExpr)
		if slices.Contains(wanted, attribute.Name) && (!isList || len(list.Exprs) > 0) {
			lines = append(lines, b.source(attribute.SrcRange))
		}
	}
	return lines
}
