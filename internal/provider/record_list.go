package provider

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/list"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-shared/internal/claims"
	"terraform-provider-shared/internal/dns"
	"terraform-provider-shared/internal/fleet"
	"terraform-provider-shared/internal/provider/input"
	"terraform-provider-shared/internal/provider/messages"
	"terraform-provider-shared/internal/provider/schemas"
	"terraform-provider-shared/internal/provider/state"
	"terraform-provider-shared/internal/zones"
)

func (*recordResource) ListResourceConfigSchema(
	_ context.Context, _ list.ListResourceSchemaRequest, resp *list.ListResourceSchemaResponse,
) {
	resp.Schema = schemas.RecordList()
}

// List gives each record as an import would. A zone that cannot be read is an error, never an empty zone.
func (r *recordResource) List(ctx context.Context, req list.ListRequest, stream *list.ListResultsStream) {
	var zoneID types.String
	diags := append(r.requireOnline(), req.Config.GetAttribute(ctx, path.Root("zone_id"), &zoneID)...)
	if zoneID.IsUnknown() {
		diags.AddAttributeError(path.Root("zone_id"), "Zone not known yet", "Give a zone_id that is known, or none.")
	}
	var found []fleet.Entry
	if !diags.HasError() {
		found = r.survey(ctx, input.ZoneID.Read(zoneID), &diags)
	}
	if diags.HasError() {
		stream.Results = list.ListResultsStreamDiagnostics(diags)
		return
	}

	stream.Results = func(yield func(list.ListResult) bool) {
		for _, entry := range found {
			record, _ := entry.Pair.Find()
			model := state.Unclaimed(claims.Record{Zone: entry.Zone.ID, Record: record}, entry.Pair.Set().TTL)
			result := req.NewListResult(ctx)
			result.DisplayName = entry.Pair.String()
			result.Diagnostics.Append(result.Identity.Set(ctx, model.Identity())...)
			if req.IncludeResource {
				result.Diagnostics.Append(result.Resource.Set(ctx, model.Object())...)
			}
			if !yield(result) {
				return
			}
		}
	}
}

// survey reads one zone, or with no id every public zone, as the commands do.
func (r *recordResource) survey(ctx context.Context, id dns.ZoneID, diags *diag.Diagnostics) []fleet.Entry {
	ctx, cancel := context.WithTimeout(ctx, state.DefaultTimeouts[messages.Reading])
	defer cancel()

	var scope fleet.Scope
	if selector, err := zones.ParseSelector(string(id)); err == nil {
		scope.Zones = []zones.Selector{selector}
	} else if id != "" {
		diags.AddError("Cannot list the records", messages.Sentence(err))
		return nil
	}
	survey := fleet.New(r.engine)
	survey.Read(ctx, scope)
	for _, gap := range survey.Gaps() {
		diags.AddError("Cannot list the records", messages.Paragraphs(messages.Sentence(gap), messages.Advice(gap)))
	}
	return survey.Records()
}
