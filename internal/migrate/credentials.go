package migrate

import (
	"fmt"
	"slices"
	"strings"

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
	unmatchedSettings = []string{"for_each", "shared_credentials_file", "http_proxy", "https_proxy", "ec2_metadata_service_endpoint"}
	secrets           = []string{"secret_key", "token", "web_identity_token"}
)

// credentialSettings gives the parts of a block of hashicorp/aws that this provider takes too.
func credentialSettings(provider block) (parts []string, err error) {
	refuse := func(problem string) ([]string, error) {
		return nil, fmt.Errorf("its provider at %s:%d has %s", provider.file.path, provider.TypeRange.Start.Line, problem)
	}
	for _, b := range append(provider.nested("assume_role_with_web_identity"), provider) {
		if secret, has := lo.Find(secrets, func(name string) bool { return b.text(name) != "" }); has {
			return refuse(secret + " written out, which would be copied and printed; take it from a variable first")
		}
	}
	if name, has := lo.Find(unmatchedSettings, func(name string) bool { return provider.expr(name) != nil }); has {
		return refuse(name + ", which this provider does not take; move it by hand")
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

func (b block) arguments(wanted []string) (lines []string) {
	for _, attribute := range b.attributes() {
		if slices.Contains(wanted, attribute.Name) {
			lines = append(lines, b.source(attribute.SrcRange))
		}
	}
	return lines
}
