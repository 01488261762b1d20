// Package provider is the Terraform face of the product: schemas, state and
// diagnostics. The three resources share one lifecycle, [claimResource], and
// differ only in how they find the records that they want.
package provider

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/provider"
	"github.com/hashicorp/terraform-plugin-framework/resource"

	"terraform-provider-shared/internal/claims"
	"terraform-provider-shared/internal/ledger"
)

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
