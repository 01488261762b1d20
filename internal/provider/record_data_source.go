package provider

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-shared/internal/ledger"
)

type recordDataSource struct{ client client }

var _ datasource.DataSourceWithConfigure = (*recordDataSource)(nil)

type recordDataModel struct {
	Name       types.String   `tfsdk:"name"`
	ZoneID     types.String   `tfsdk:"zone_id"`
	Exists     types.Bool     `tfsdk:"exists"`
	Value      types.String   `tfsdk:"value"`
	TTL        types.Int64    `tfsdk:"ttl"`
	Origin     types.String   `tfsdk:"origin"`
	Owners     []ledger.Owner `tfsdk:"owners"`
	ClaimCount types.Int64    `tfsdk:"claim_count"`
}

func (*recordDataSource) Metadata(_ context.Context, req datasource.MetadataRequest, resp *datasource.MetadataResponse) {
	resp.TypeName = req.ProviderTypeName + "_validation_record"
}

func (*recordDataSource) Schema(_ context.Context, _ datasource.SchemaRequest, resp *datasource.SchemaResponse) {
	resp.Schema = schema.Schema{
		MarkdownDescription: "Reads a CNAME and the claims on it. It makes no claim and needs no owner.",
		Attributes: map[string]schema.Attribute{
			"name": schema.StringAttribute{Required: true, Validators: recordNameInput.validators(), MarkdownDescription: "The full name of the record."},
			"zone_id": schema.StringAttribute{
				Optional: true, Computed: true, Validators: zoneIDInput.validators(),
				MarkdownDescription: "The hosted zone to read. Defaults to the closest public zone that holds the name.",
			},
			"exists": schema.BoolAttribute{Computed: true, MarkdownDescription: "Whether the name holds a CNAME with no routing policy."},
			"value":  schema.StringAttribute{Computed: true, MarkdownDescription: "Its value in lower case, with no final dot, or null if it does not exist."},
			"ttl":    schema.Int64Attribute{Computed: true, MarkdownDescription: "Its TTL in seconds, or null if it does not exist."},
			"origin": schema.StringAttribute{
				Computed:            true,
				MarkdownDescription: "`created` if the last release may delete it, `external` if not, or null if it does not exist.",
			},
			"owners":      schema.ListAttribute{Computed: true, ElementType: types.StringType, MarkdownDescription: "The owners that claim it, sorted, each once."},
			"claim_count": schema.Int64Attribute{Computed: true, MarkdownDescription: "The number of claims. One owner can hold several."},
		},
	}
}

func (d *recordDataSource) Configure(_ context.Context, req datasource.ConfigureRequest, _ *datasource.ConfigureResponse) {
	d.client, _ = req.ProviderData.(client)
}

func (d *recordDataSource) Read(ctx context.Context, req datasource.ReadRequest, resp *datasource.ReadResponse) {
	var m recordDataModel
	resp.Diagnostics.Append(d.client.requireOnline()...)
	if resp.Diagnostics.Append(req.Config.Get(ctx, &m)...); resp.Diagnostics.HasError() {
		return
	}
	place, pair, err := d.client.engine.Lookup(ctx, recordNameInput.read(m.Name), zoneIDInput.read(m.ZoneID))
	var sidecar *ledger.Sidecar
	if err == nil {
		sidecar, err = pair.Sidecar()
	}
	if resp.Diagnostics.Append(blame{name: "name"}.explain(err)...); err != nil {
		return
	}

	if m.ZoneID.IsNull() {
		m.ZoneID = stringValue(place.Zone)
	}
	record := pair.Record()
	if m.Exists = types.BoolValue(record != nil); record != nil {
		m.Value, m.TTL, m.Origin = stringValue(record.Target()), types.Int64Value(int64(record.TTL)), stringValue(pair.Origin())
	}
	m.Owners, m.ClaimCount = append([]ledger.Owner{}, sidecar.Owners()...), types.Int64Value(int64(len(sidecar.Claims())))
	resp.Diagnostics.Append(resp.State.Set(ctx, m)...)
}
