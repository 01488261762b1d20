package provider

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-log/tflog"

	"terraform-provider-shared/internal/awsauth"
	"terraform-provider-shared/internal/certs"
	"terraform-provider-shared/internal/claims"
	"terraform-provider-shared/internal/ledger"
	"terraform-provider-shared/internal/zones"
)

const (
	ownerVariable = "SHARED_OWNER"
	defaultGrace  = 2 * time.Minute
)

// settingsModel is the provider block. It is read only when fully known.
type settingsModel struct {
	Owner              types.String   `tfsdk:"owner"`
	KeepIfInUse        *bool          `tfsdk:"keep_if_in_use"`
	InUseGrace         types.String   `tfsdk:"in_use_grace"`
	CertificateRegions []types.String `tfsdk:"certificate_regions"`
	DNSRoles           []dnsRoleModel `tfsdk:"dns_role"`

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
	ExternalID        types.String      `tfsdk:"external_id"`
	SourceIdentity    types.String      `tfsdk:"source_identity"`
	Tags              map[string]string `tfsdk:"tags"`
	TransitiveTagKeys []string          `tfsdk:"transitive_tag_keys"`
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

var plainInput = input[string]{"text", func(text string) (string, error) { return strings.TrimSpace(text), nil }}

func (m settingsModel) connect(ctx context.Context) (client, error) {
	owner, err := m.owner()
	if err != nil {
		return client{}, err
	}
	config, err := awsauth.Load(ctx, m.aws())
	if err != nil {
		return client{}, err
	}
	var routes []claims.Route
	for _, dns := range m.DNSRoles {
		routes = append(routes, claims.Route{Domains: domainInput.readAll(dns.Domains), DNS: zones.New(awsauth.Assume(config, dns.role()))})
	}
	guard := claims.Guard{
		Enabled: m.KeepIfInUse == nil || *m.KeepIfInUse,
		Grace:   defaultGrace,
		Regions: regionInput.readAll(m.CertificateRegions),
		Home:    claims.Region(config.Region),
	}
	if !m.InUseGrace.IsNull() {
		guard.Grace = durationInput.read(m.InUseGrace)
	}
	return client{owner: owner, engine: claims.New(claims.Options{
		Routes:       append(routes, claims.Route{DNS: zones.New(config)}),
		Certificates: certs.New(config),
		Guard:        guard,
		Log:          func(ctx context.Context, message string) { tflog.Info(ctx, message) },
	})}, nil
}

func (m settingsModel) owner() (ledger.Owner, error) {
	fromEnvironment := strings.TrimSpace(os.Getenv(ownerVariable))
	if !m.Owner.IsNull() || fromEnvironment == "" {
		return ownerInput.read(m.Owner), nil
	}
	owner, err := ledger.ParseOwner(fromEnvironment)
	if err != nil {
		return "", fmt.Errorf("in %s, %w", ownerVariable, err)
	}
	return owner, nil
}

func (m settingsModel) aws() awsauth.Settings {
	settings := awsauth.Settings{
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
		settings.Roles = append(settings.Roles, role.role())
	}
	for _, web := range m.WebIdentity {
		settings.WebIdentity = &awsauth.WebIdentity{Session: web.session(), Token: plainInput.read(web.Token), TokenFile: plainInput.read(web.TokenFile)}
	}
	for _, block := range m.Endpoints {
		earlier := settings.Endpoints
		settings.Endpoints = awsauth.Endpoints{
			Route53: cmp.Or(endpointInput.read(block.Route53), earlier.Route53),
			ACM:     cmp.Or(endpointInput.read(block.ACM), earlier.ACM),
			STS:     cmp.Or(endpointInput.read(block.STS), earlier.STS),
			Account: cmp.Or(endpointInput.read(block.Account), earlier.Account),
		}
	}
	return settings
}

func (m sessionModel) session() awsauth.Session {
	return awsauth.Session{
		RoleARN:    roleInput.read(m.RoleARN),
		Name:       plainInput.read(m.SessionName),
		Duration:   durationInput.read(m.Duration),
		Policy:     plainInput.read(m.Policy),
		PolicyARNs: plainInput.readAll(m.PolicyARNs),
	}
}

func (m roleModel) role() awsauth.Role {
	return awsauth.Role{
		Session:           m.session(),
		ExternalID:        plainInput.read(m.ExternalID),
		SourceIdentity:    plainInput.read(m.SourceIdentity),
		Tags:              m.Tags,
		TransitiveTagKeys: m.TransitiveTagKeys,
	}
}
