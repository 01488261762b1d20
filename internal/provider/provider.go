// Package provider is the Terraform face of the product: schemas, state and
// diagnostics. The three resources share one lifecycle, [claimResource], and
// differ only in how they find the records that they want.
package provider

import (
	"cmp"
	"context"
	"os"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/provider"
	"github.com/hashicorp/terraform-plugin-framework/providerserver"
	"github.com/hashicorp/terraform-plugin-framework/resource"

	"terraform-provider-shared/internal/claims"
	"terraform-provider-shared/internal/ledger"
)

// Address is the source address under which the provider is installed.
const Address = "terraform.local/local/shared"

// Serve runs the plugin until Terraform stops it.
func Serve(ctx context.Context, version string) error {
	// Terraform reads and drops these lines unless it logs, and they cost a quarter of a plan.
	if os.Getenv("TF_LOG")+os.Getenv("TF_LOG_PROVIDER") == "" {
		for _, variable := range []string{"TF_LOG_SDK", "TF_LOG_SDK_PROTO", "TF_LOG_SDK_FRAMEWORK"} {
			_ = os.Setenv(variable, cmp.Or(os.Getenv(variable), "off"))
		}
	}
	return providerserver.Serve(ctx, func() provider.Provider { return New(version) }, providerserver.ServeOpts{Address: Address})
}

// New makes an unconfigured provider.
func New(version string) provider.Provider { return sharedProvider{version} }

type sharedProvider struct{ version string }

// client is what a configured provider hands to its resources. The zero client
// is offline: some setting is unknown, so no call may be made.
type client struct {
	engine *claims.Engine
	owner  ledger.Owner
}

func (c client) offline() bool { return c.engine == nil }

func (p sharedProvider) Metadata(_ context.Context, _ provider.MetadataRequest, resp *provider.MetadataResponse) {
	resp.TypeName, resp.Version = "shared", p.version
}

func (sharedProvider) Configure(ctx context.Context, req provider.ConfigureRequest, resp *provider.ConfigureResponse) {
	// To leave out an unknown setting would be to run with other credentials.
	if !req.Config.Raw.IsFullyKnown() {
		return
	}
	var model settingsModel
	if resp.Diagnostics.Append(req.Config.Get(ctx, &model)...); resp.Diagnostics.HasError() {
		return
	}
	configured, err := model.connect(ctx)
	if err != nil {
		resp.Diagnostics.AddError("Cannot configure the provider", sentence(err.Error()))
		return
	}
	resp.ResourceData, resp.DataSourceData = configured, configured
}

func (sharedProvider) Resources(context.Context) []func() resource.Resource {
	return []func() resource.Resource{
		func() resource.Resource { return new(recordResource) },
		func() resource.Resource { return new(claimResource[recordsModel, *recordsModel]) },
		func() resource.Resource { return new(claimResource[certificateModel, *certificateModel]) },
	}
}

func (sharedProvider) DataSources(context.Context) []func() datasource.DataSource {
	return []func() datasource.DataSource{func() datasource.DataSource { return new(recordDataSource) }}
}
