package provider

import (
	"cmp"
	"context"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-log/tflog"
	"github.com/samber/lo"

	"terraform-provider-shared/internal/aws/auth"
	"terraform-provider-shared/internal/certs"
	"terraform-provider-shared/internal/ledger"
	"terraform-provider-shared/internal/publicdns"
	"terraform-provider-shared/internal/setup"
)

const (
	ownerVariable = "SHARED_OWNER"
	defaultGrace  = 2 * time.Minute
)

// settingsModel is the provider block. It is read only when fully known.
type settingsModel struct {
	Owner              types.String      `tfsdk:"owner"`
	KeepIfInUse        *bool             `tfsdk:"keep_if_in_use"`
	InUseGrace         types.String      `tfsdk:"in_use_grace"`
	CertificateRegions []types.String    `tfsdk:"certificate_regions"`
	Cloudflare         []cloudflareModel `tfsdk:"cloudflare"`
	RFC2136            []rfc2136Model    `tfsdk:"rfc2136"`
	Resolver           types.String      `tfsdk:"resolver"`
	DNSRoles           []dnsRoleModel    `tfsdk:"dns_role"`

	Region            types.String       `tfsdk:"region"`
	Profile           types.String       `tfsdk:"profile"`
	AccessKey         types.String       `tfsdk:"access_key"`
	SecretKey         types.String       `tfsdk:"secret_key"`
	Token             types.String       `tfsdk:"token"`
	ConfigFiles       []types.String     `tfsdk:"shared_config_files"`
	CredentialsFiles  []types.String     `tfsdk:"shared_credentials_files"`
	Roles             []roleModel        `tfsdk:"assume_role"`
	WebIdentity       []webIdentityModel `tfsdk:"assume_role_with_web_identity"`
	AllowedAccounts   []types.String     `tfsdk:"allowed_account_ids"`
	ForbiddenAccounts []types.String     `tfsdk:"forbidden_account_ids"`
	Endpoints         []endpointsModel   `tfsdk:"endpoints"`
	MaxRetries        *int               `tfsdk:"max_retries"`
	RetryMode         types.String       `tfsdk:"retry_mode"`
	UseFIPS           *bool              `tfsdk:"use_fips_endpoint"`
	CABundle          types.String       `tfsdk:"custom_ca_bundle"`
	SkipMetadata      *bool              `tfsdk:"skip_metadata_api_check"`
}

type sessionModel struct {
	RoleARN     types.String   `tfsdk:"role_arn"`
	SessionName types.String   `tfsdk:"session_name"`
	Duration    types.String   `tfsdk:"duration"`
	Policy      types.String   `tfsdk:"policy"`
	PolicyARNs  []types.String `tfsdk:"policy_arns"`
}

type roleModel struct {
	sessionModel
	ExternalID        types.String            `tfsdk:"external_id"`
	SourceIdentity    types.String            `tfsdk:"source_identity"`
	Tags              map[string]types.String `tfsdk:"tags"`
	TransitiveTagKeys []types.String          `tfsdk:"transitive_tag_keys"`
}

type dnsRoleModel struct {
	roleModel
	Domains []types.String `tfsdk:"domains"`
}

type webIdentityModel struct {
	sessionModel
	Token     types.String `tfsdk:"web_identity_token"`
	TokenFile types.String `tfsdk:"web_identity_token_file"`
}

type endpointsModel struct {
	Route53 types.String `tfsdk:"route53"`
	ACM     types.String `tfsdk:"acm"`
	STS     types.String `tfsdk:"sts"`
	Account types.String `tfsdk:"account"`
}

func (m settingsModel) connect(ctx context.Context, c *client) error {
	settings := setup.Settings{
		AWS: m.aws(), Hosts: m.hosts(), Policy: certs.Policy{Off: m.KeepIfInUse != nil && !*m.KeepIfInUse, Grace: defaultGrace},
		Log: func(ctx context.Context, message string) { tflog.Info(ctx, message) },
	}
	if !m.InUseGrace.IsNull() {
		settings.Policy.Grace = durationInput.read(m.InUseGrace)
	}
	for _, dns := range m.DNSRoles {
		settings.DNSRoles = append(settings.DNSRoles, setup.DNSRole{Domains: domainInput.readAll(dns.Domains), Role: dns.role()})
	}
	var errs [3]error
	regions, resolver := regionInput.readAll(m.CertificateRegions), resolverInput.read(m.Resolver)
	c.owner, errs[0] = setup.FromEnvironment(ownerVariable, !m.Owner.IsNull(), ownerInput.read(m.Owner), ledger.ParseOwner)
	settings.Policy.Regions, errs[1] = setup.FromEnvironment(setup.RegionsVariable, len(regions) > 0, regions, certs.ParseRegions)
	settings.Resolver, errs[2] = setup.FromEnvironment(setup.ResolverVariable, resolver != "", resolver, publicdns.ParseAddress)
	if err := cmp.Or(errs[:]...); err != nil {
		return err
	}
	engine, err := setup.Connect(ctx, settings)
	c.engine = engine
	return err
}

func (m settingsModel) aws() auth.Settings {
	settings := auth.Settings{
		Region:            string(regionInput.read(m.Region)),
		Profile:           plainInput.read(m.Profile),
		AccessKey:         plainInput.read(m.AccessKey),
		SecretKey:         plainInput.read(m.SecretKey),
		Token:             plainInput.read(m.Token),
		ConfigFiles:       plainInput.readAll(m.ConfigFiles),
		CredentialsFiles:  plainInput.readAll(m.CredentialsFiles),
		AllowedAccounts:   accountInput.readAll(m.AllowedAccounts),
		ForbiddenAccounts: accountInput.readAll(m.ForbiddenAccounts),
		MaxRetries:        m.MaxRetries,
		RetryMode:         retryModeInput.read(m.RetryMode),
		UseFIPS:           m.UseFIPS,
		SkipMetadata:      m.SkipMetadata,
		CABundle:          plainInput.read(m.CABundle),
	}
	for _, role := range m.Roles {
		// As in hashicorp/aws, so that one configuration serves both CI and a laptop.
		if assumed := role.role(); assumed.RoleARN != "" {
			settings.Roles = append(settings.Roles, assumed)
		}
	}
	for _, web := range m.WebIdentity {
		settings.WebIdentity = &auth.WebIdentity{
			Session: web.session(), Token: plainInput.read(web.Token), TokenFile: plainInput.read(web.TokenFile),
		}
	}
	for _, block := range m.Endpoints {
		earlier := settings.Endpoints
		settings.Endpoints = auth.Endpoints{
			Route53: cmp.Or(endpointInput.read(block.Route53), earlier.Route53),
			ACM:     cmp.Or(endpointInput.read(block.ACM), earlier.ACM),
			STS:     cmp.Or(endpointInput.read(block.STS), earlier.STS),
			Account: cmp.Or(endpointInput.read(block.Account), earlier.Account),
		}
	}
	return settings
}

func (m sessionModel) session() auth.Session {
	return auth.Session{
		RoleARN:    roleInput.read(m.RoleARN),
		Name:       plainInput.read(m.SessionName),
		Duration:   durationInput.read(m.Duration),
		Policy:     plainInput.read(m.Policy),
		PolicyARNs: plainInput.readAll(m.PolicyARNs),
	}
}

func (m roleModel) role() auth.Role {
	return auth.Role{
		Session:           m.session(),
		ExternalID:        plainInput.read(m.ExternalID),
		SourceIdentity:    plainInput.read(m.SourceIdentity),
		Tags:              lo.MapValues(m.Tags, func(value types.String, _ string) string { return value.ValueString() }),
		TransitiveTagKeys: plainInput.readAll(m.TransitiveTagKeys),
	}
}
