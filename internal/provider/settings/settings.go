// Package settings is the provider block: its schema, and how it becomes an engine.
package settings

import (
	"cmp"
	"context"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-log/tflog"
	"github.com/samber/lo"

	"terraform-provider-shared/internal/aws/auth"
	"terraform-provider-shared/internal/certs"
	"terraform-provider-shared/internal/claims"
	"terraform-provider-shared/internal/ledger"
	"terraform-provider-shared/internal/provider/input"
	"terraform-provider-shared/internal/setup"
)

// OwnerVariable gives the owner where no setting does.
const OwnerVariable = "SHARED_OWNER"

const defaultGrace = 2 * time.Minute

// Model is the provider block. It is read only when fully known.
type Model struct {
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
	Domains  []types.String `tfsdk:"domains"`
	Profile  types.String   `tfsdk:"profile"`
	FromBase types.Bool     `tfsdk:"from_base_credentials"`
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

type cloudflareModel struct {
	Domains  []types.String `tfsdk:"domains"`
	APIToken types.String   `tfsdk:"api_token"`
	BaseURL  types.String   `tfsdk:"base_url"`
}

type rfc2136Model struct {
	Domains      []types.String `tfsdk:"domains"`
	Server       types.String   `tfsdk:"server"`
	Port         types.Int64    `tfsdk:"port"`
	KeyName      types.String   `tfsdk:"key_name"`
	KeyAlgorithm types.String   `tfsdk:"key_algorithm"`
	KeySecret    types.String   `tfsdk:"key_secret"`
}

// Connect gives the engine, and the owner of the resources that name none. That owner may be empty.
func (m Model) Connect(ctx context.Context) (*claims.Engine, ledger.Owner, error) {
	settings := setup.Settings{
		AWS:      m.aws(),
		DNSRoles: m.dnsRoles(),
		Hosts:    m.hosts(),
		Policy: certs.Policy{
			Off:     m.KeepIfInUse != nil && !*m.KeepIfInUse,
			Grace:   lo.Ternary(m.InUseGrace.IsNull(), defaultGrace, input.Duration.Read(m.InUseGrace)),
			Regions: input.Region.ReadAll(m.CertificateRegions),
		},
		Resolver: input.Resolver.Read(m.Resolver),
		Log:      func(ctx context.Context, message string) { tflog.Info(ctx, message) },
	}
	owner, err := setup.FromEnvironment(OwnerVariable, !m.Owner.IsNull(), input.Owner.Read(m.Owner), ledger.ParseOwner)
	if err = cmp.Or(err, settings.FillIn()); err != nil {
		return nil, "", err
	}
	engine, err := setup.Connect(ctx, settings)
	return engine, owner, err
}

func (m Model) dnsRoles() (roles []setup.DNSRole) {
	for _, block := range m.DNSRoles {
		roles = append(roles, setup.DNSRole{
			Domains: input.Domain.ReadAll(block.Domains), Role: block.role(),
			Profile: input.Text.Read(block.Profile), FromBase: block.FromBase.ValueBool(),
		})
	}
	return roles
}

func (m Model) hosts() (hosts []setup.Host) {
	for _, block := range m.Cloudflare {
		hosts = append(hosts, setup.Host{Domains: input.Domain.ReadAll(block.Domains), Config: setup.Cloudflare{
			Token:   input.Text.Read(block.APIToken),
			BaseURL: input.Endpoint.Read(block.BaseURL),
		}})
	}
	for _, block := range m.RFC2136 {
		hosts = append(hosts, setup.Host{Domains: input.Domain.ReadAll(block.Domains), Config: setup.RFC2136{
			Server:       input.Text.Read(block.Server),
			Port:         uint16(block.Port.ValueInt64()),
			KeyName:      input.Text.Read(block.KeyName),
			KeyAlgorithm: input.Text.Read(block.KeyAlgorithm),
			KeySecret:    input.Text.Read(block.KeySecret),
		}})
	}
	return hosts
}

func (m Model) aws() auth.Settings {
	settings := auth.Settings{
		Region:            string(input.Region.Read(m.Region)),
		Profile:           input.Text.Read(m.Profile),
		AccessKey:         input.Text.Read(m.AccessKey),
		SecretKey:         input.Text.Read(m.SecretKey),
		Token:             input.Text.Read(m.Token),
		ConfigFiles:       input.Text.ReadAll(m.ConfigFiles),
		CredentialsFiles:  input.Text.ReadAll(m.CredentialsFiles),
		AllowedAccounts:   input.Account.ReadAll(m.AllowedAccounts),
		ForbiddenAccounts: input.Account.ReadAll(m.ForbiddenAccounts),
		MaxRetries:        m.MaxRetries,
		RetryMode:         input.RetryMode.Read(m.RetryMode),
		UseFIPS:           m.UseFIPS,
		SkipMetadata:      m.SkipMetadata,
		CABundle:          input.Text.Read(m.CABundle),
	}
	for _, role := range m.Roles {
		// As in hashicorp/aws, so that one configuration serves both CI and a laptop.
		if assumed := role.role(); assumed.RoleARN != "" {
			settings.Roles = append(settings.Roles, assumed)
		}
	}
	for _, web := range m.WebIdentity {
		settings.WebIdentity = &auth.WebIdentity{
			Session: web.session(), Token: input.Text.Read(web.Token), TokenFile: input.Text.Read(web.TokenFile),
		}
	}
	for _, block := range m.Endpoints {
		earlier := settings.Endpoints
		settings.Endpoints = auth.Endpoints{
			Route53: cmp.Or(input.Endpoint.Read(block.Route53), earlier.Route53),
			ACM:     cmp.Or(input.Endpoint.Read(block.ACM), earlier.ACM),
			STS:     cmp.Or(input.Endpoint.Read(block.STS), earlier.STS),
			Account: cmp.Or(input.Endpoint.Read(block.Account), earlier.Account),
		}
	}
	return settings
}

func (m sessionModel) session() auth.Session {
	return auth.Session{
		RoleARN:    input.Role.Read(m.RoleARN),
		Name:       input.Text.Read(m.SessionName),
		Duration:   input.Duration.Read(m.Duration),
		Policy:     input.Text.Read(m.Policy),
		PolicyARNs: input.Text.ReadAll(m.PolicyARNs),
	}
}

func (m roleModel) role() auth.Role {
	tags := map[string]string{}
	for key, value := range m.Tags {
		tags[key] = value.ValueString()
	}
	return auth.Role{
		Session:           m.session(),
		ExternalID:        input.Text.Read(m.ExternalID),
		SourceIdentity:    input.Text.Read(m.SourceIdentity),
		Tags:              tags,
		TransitiveTagKeys: input.Text.ReadAll(m.TransitiveTagKeys),
	}
}
