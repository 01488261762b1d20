package provider

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-shared/internal/claims"
	"terraform-provider-shared/internal/dns"
	"terraform-provider-shared/internal/ledger"
	"terraform-provider-shared/internal/provider/input"
	"terraform-provider-shared/internal/provider/messages"
	"terraform-provider-shared/internal/provider/schemas"
	"terraform-provider-shared/internal/provider/state"
)

// recordDataSource is the data source shared_validation_record.
type recordDataSource struct{ client client }

var _ interface {
	datasource.DataSourceWithConfigure
	datasource.DataSourceWithValidateConfig
} = (*recordDataSource)(nil)

type recordDataModel struct {
	state.TypedRecord
	ZoneID     types.String `tfsdk:"zone_id"`
	Exists     types.Bool   `tfsdk:"exists"`
	TTL        types.Int64  `tfsdk:"ttl"`
	Origin     types.String `tfsdk:"origin"`
	Owners     types.List   `tfsdk:"owners"`
	ClaimCount types.Int64  `tfsdk:"claim_count"`
}

func (*recordDataSource) Metadata(
	_ context.Context, req datasource.MetadataRequest, resp *datasource.MetadataResponse,
) {
	resp.TypeName = req.ProviderTypeName + "_validation_record"
}

func (*recordDataSource) Schema(_ context.Context, _ datasource.SchemaRequest, resp *datasource.SchemaResponse) {
	resp.Schema = schemas.RecordDataSource()
}

func (d *recordDataSource) Configure(
	_ context.Context, req datasource.ConfigureRequest, _ *datasource.ConfigureResponse,
) {
	d.client, _ = req.ProviderData.(client)
}

func (*recordDataSource) ValidateConfig(
	ctx context.Context, req datasource.ValidateConfigRequest, resp *datasource.ValidateConfigResponse,
) {
	var m recordDataModel
	resp.Diagnostics.Append(req.Config.Get(ctx, &m)...)
	resp.Diagnostics.Append(m.Check(path.Empty())...)
	if !resp.Diagnostics.HasError() {
		resp.Diagnostics.Append(m.CheckNewValue(path.Empty())...)
	}
	if m.Record().Type != dns.CNAME && m.Value.IsNull() {
		resp.Diagnostics.AddAttributeError(path.Root("value"), "Missing value",
			"Each value of a TXT or CAA set has its own claims. Set value to the one to read.")
	}
}

func (d *recordDataSource) Read(ctx context.Context, req datasource.ReadRequest, resp *datasource.ReadResponse) {
	var m recordDataModel
	resp.Diagnostics.Append(d.client.requireOnline()...)
	resp.Diagnostics.Append(req.Config.Get(ctx, &m)...)
	if resp.Diagnostics.HasError() {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, state.DefaultTimeouts[messages.Reading])
	defer cancel()
	zone, pair, err := d.client.engine.Lookup(ctx, claims.Record{Zone: input.ZoneID.Read(m.ZoneID), Record: m.Record()},
		dns.Fresh)
	var sidecar *ledger.Sidecar
	if err == nil {
		sidecar, err = pair.Sidecar()
	}
	if err != nil {
		resp.Diagnostics.Append(messages.ErrorPaths{Name: "name"}.Explain(err, messages.Reading)...)
		return
	}

	if m.ZoneID.IsNull() {
		m.ZoneID = state.String(zone.ID)
	}
	record, exists := pair.Find()
	if exists && m.Value.IsNull() {
		m.Value = state.String(record.Value)
	}
	m.Exists = types.BoolValue(pair.Serves(m.Record()))
	if m.Exists.ValueBool() {
		m.TTL, m.Origin = types.Int64Value(int64(pair.Set().TTL)), state.String(pair.Origin())
	}
	m.Owners, _ = types.ListValueFrom(ctx, types.StringType, append([]ledger.Owner{}, sidecar.Owners()...))
	m.ClaimCount = types.Int64Value(int64(len(sidecar.Claims())))
	resp.Diagnostics.Append(resp.State.Set(ctx, m)...)
}
