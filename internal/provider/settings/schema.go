package settings

import (
	"math"

	"github.com/hashicorp/terraform-plugin-framework-validators/listvalidator"
	"github.com/hashicorp/terraform-plugin-framework/provider/schema"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-shared/internal/provider/input"
)

const expandsPaths = "`$VAR` and `~` are expanded. "

// Schema describes the provider block.
func Schema() schema.Schema {
	return schema.Schema{
		MarkdownDescription: "Shares ACM's validation records, other CNAMEs, and TXT and CAA values " +
			"between configurations.",
		Attributes: merge(sharingAttributes(), awsAttributes()),
		Blocks: map[string]schema.Block{
			"dns_role":   dnsRoleBlock(),
			"cloudflare": cloudflareBlock(),
			"rfc2136":    rfc2136Block(),
			"assume_role": block("A role for every call. Several are assumed in order, each from the one before.",
				roleAttributes()),
			"assume_role_with_web_identity": webIdentityBlock(),
			"endpoints":                     endpointsBlock(),
		},
	}
}

func sharingAttributes() attributes {
	return attributes{
		"owner": text("A label that tells people who holds a claim, such as `payments/prod`. "+
			"It has 1 to 128 characters and is **public in DNS**. Defaults to `SHARED_OWNER`.", input.Owner),
		"keep_if_in_use": flag("Before deleting one of ACM's records, or changing a CAA set so that it forbids " +
			"Amazon, check for certificates that would stop renewing, and hold back if there is one. " +
			"A resource can set its own. Defaults to `true`."),
		"in_use_grace": text("How long a destroy waits for ACM to stop reporting a certificate as in use, "+
			"before it keeps the record and warns. Defaults to `\"2m\"`.", input.Duration),
		"certificate_regions": nonEmptySet("The regions in which to check for such certificates, besides those "+
			"that a record's claims name. A record is deleted only if all of them answer. "+
			"Defaults to `SHARED_CERTIFICATE_REGIONS`, then every enabled region.", input.Region),
		"resolver": text("The resolver that shows what public DNS sees: `host`, `host:port` or `off`. "+
			"Defaults to `SHARED_RESOLVER`, then the first in `/etc/resolv.conf`.", input.Resolver),
	}
}

func awsAttributes() attributes {
	return attributes{
		"region": text("Picks the partition and the STS endpoint. A certificate is always read in its own region. "+
			"Defaults to `AWS_REGION`, `AWS_DEFAULT_REGION`, the profile's region, the EC2 instance's, then `us-east-1`.",
			input.Region.OrEmpty()),
		"profile":    text("A profile in the shared files. Defaults to `AWS_PROFILE` or `AWS_DEFAULT_PROFILE`."),
		"access_key": text("An access key id. Defaults to the AWS SDK's chain, starting with `AWS_ACCESS_KEY_ID`."),
		"secret_key": secret("The secret of `access_key`. Defaults to the same chain."),
		"token":      secret("The session token of `access_key`, if it is temporary. Defaults to the same chain."),
		"shared_config_files": textList("Shared configuration files. " + expandsPaths +
			"Defaults to `AWS_CONFIG_FILE`, then `~/.aws/config`."),
		"shared_credentials_files": textList("Shared credentials files. " + expandsPaths +
			"Defaults to `AWS_SHARED_CREDENTIALS_FILE`, then `~/.aws/credentials`."),
		"allowed_account_ids": nonEmptySet("The only accounts that the credentials may belong to. "+
			"It does not limit `dns_role`.", input.Account),
		"forbidden_account_ids": textSet("Accounts that the credentials must not belong to.", input.Account),
		"max_retries": number("How often to retry a throttled or failed request, up to 1,000. "+
			"A change of records that got no answer is instead read and decided again, until the timeout. "+
			"Defaults to what `AWS_MAX_ATTEMPTS` allows, then 25.", 0, 1000),
		"retry_mode": text("`standard` or `adaptive`. Defaults to `AWS_RETRY_MODE`, then `standard`.", input.RetryMode),
		"use_fips_endpoint": flag("Use AWS's FIPS endpoints, for each service that has no endpoint set. " +
			"It never falls back to other endpoints, so it needs `certificate_regions`: " +
			"ACM has FIPS endpoints in only some regions, and the Account API has none. " +
			"Defaults to `AWS_USE_FIPS_ENDPOINT`, then `false`."),
		"custom_ca_bundle": text("A PEM file of the certificate authorities to trust. " + expandsPaths +
			"Defaults to `AWS_CA_BUNDLE`, then the system's."),
		"skip_metadata_api_check": flag("Never ask EC2's metadata service for credentials or a region. " +
			"Defaults to `AWS_EC2_METADATA_DISABLED`, then `false`."),
	}
}

func sessionAttributes() attributes {
	return attributes{
		"session_name": text("The name of the session. Defaults to a generated one."),
		"duration": text("How long a session lasts, such as `\"1h\"`. It is renewed as needed. "+
			"Defaults to the AWS SDK's choice.", input.Duration.OrEmpty()),
		"policy":      text("An IAM policy, as JSON, that narrows the session's rights."),
		"policy_arns": textSet("Managed policies that narrow the session's rights."),
	}
}

func roleAttributes() attributes {
	return merge(sessionAttributes(), attributes{
		"role_arn":        text("The role to assume. If it is empty or null, the block is skipped.", input.Role.OrEmpty()),
		"external_id":     text("The external id that the role's trust policy asks for."),
		"source_identity": text("The source identity to record."),
		"tags": schema.MapAttribute{
			Optional: true, ElementType: types.StringType, MarkdownDescription: "Session tags.",
		},
		"transitive_tag_keys": textSet("The tags that pass on to later roles."),
	})
}

func webIdentityBlock() schema.Block {
	const description = "A role to assume with an OIDC token, before any `assume_role`."
	webIdentity := block(description, merge(sessionAttributes(), attributes{
		"role_arn":     text("The role to assume. Defaults to `AWS_ROLE_ARN`.", input.Role.OrEmpty()),
		"session_name": text("The name of the session. Defaults to `AWS_ROLE_SESSION_NAME`, then a generated one."),
		"web_identity_token": secret("The token itself. " +
			"Defaults to `TF_AWS_WEB_IDENTITY_TOKEN`, then the content of `web_identity_token_file`."),
		"web_identity_token_file": text("A file that holds the token. " + expandsPaths +
			"Defaults to `AWS_WEB_IDENTITY_TOKEN_FILE`."),
	}))
	webIdentity.Validators = []validator.List{listvalidator.SizeAtMost(1)}
	return webIdentity
}

func endpointsBlock() schema.Block {
	const description = "Other addresses for AWS's services. " +
		"Each defaults to its own variable, then `AWS_ENDPOINT_URL`, then the profile, then AWS."
	return block(description, attributes{
		"route53": text("The URL of Route 53. Defaults to `AWS_ENDPOINT_URL_ROUTE_53`.", input.Endpoint),
		"acm":     text("The URL of ACM, for every region. Defaults to `AWS_ENDPOINT_URL_ACM`.", input.Endpoint),
		"sts":     text("The URL of STS. Defaults to `AWS_ENDPOINT_URL_STS`.", input.Endpoint),
		"account": text("The URL of the Account API. Defaults to `AWS_ENDPOINT_URL_ACCOUNT`.", input.Endpoint),
	})
}

func domainsAttribute() schema.Attribute {
	return nonEmptySet("The domains whose names this block serves, matched by whole labels. "+
		"The longest match among all blocks wins. Defaults to every name.", input.Domain)
}

func dnsRoleBlock() schema.Block {
	const description = "A role for Route 53, assumed from the provider's credentials. " +
		"Repeat it for zones in several accounts. Without one, the role in `SHARED_DNS_ROLE_ARN` serves every name, " +
		"or else the provider's credentials do."
	return block(description, merge(roleAttributes(), attributes{
		"domains": domainsAttribute(),
		"role_arn": text("The role to assume. It is required without `profile` or `from_base_credentials`.",
			input.Role.OrEmpty()),
		"profile": text("A profile to start from, in place of the provider's credentials."),
		"from_base_credentials": flag("Start from the provider's credentials before any `assume_role`, if there is no " +
			"`profile`."),
	}))
}

func cloudflareBlock() schema.Block {
	return block("Zones at Cloudflare. Repeat it for several tokens.", attributes{
		"domains":   domainsAttribute(),
		"api_token": secret("A token with Zone Read and DNS Write. Defaults to `CLOUDFLARE_API_TOKEN`."),
		"base_url": text("The URL of the API. Defaults to `CLOUDFLARE_BASE_URL`, then Cloudflare's own.",
			input.Endpoint),
	})
}

func rfc2136Block() schema.Block {
	const description = "Zones on a name server that takes dynamic updates over TCP. Repeat it for several servers."
	return block(description, attributes{
		"domains":  domainsAttribute(),
		"server":   text("The host name or address of the primary. Defaults to `DNS_UPDATE_SERVER`."),
		"port":     number("Its port. Defaults to `DNS_UPDATE_PORT`, then 53.", 1, math.MaxUint16),
		"key_name": text("The name of the TSIG key. Defaults to `DNS_UPDATE_KEYNAME`."),
		"key_algorithm": text("`hmac-sha1`, `-sha224`, `-sha256`, `-sha384` or `-sha512`. " +
			"Defaults to `DNS_UPDATE_KEYALGORITHM`, then `hmac-sha256`."),
		"key_secret": secret("The key's secret, in Base64. Defaults to `DNS_UPDATE_KEYSECRET`."),
	})
}
