package provider

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-shared/internal/claims"
	"terraform-provider-shared/internal/dns"
)

// recordResource adds import and moved to shared_validation_record. Both give
// a state with no claim, so that the next apply draws a new one.
type recordResource struct {
	claimResource[recordModel, *recordModel]
}

func saveUnclaimed(ctx context.Context, state *tfsdk.State, record claims.Record, ttl dns.TTL, diags *diag.Diagnostics) {
	m := &recordModel{typedRecord: typedRecord{stringValue(record.Name), stringValue(record.Type), stringValue(record.Typed())}}
	m.WaitForPropagation = types.BoolValue(false)
	m.ZoneID, m.TTL, m.DeletePreexisting = stringValue(record.Zone), types.Int64Value(int64(ttl)), types.BoolValue(false)
	m.identify(record.Place())
	m.setStanding(claims.Unclaimed, nil)
	diags.Append(state.GetAttribute(ctx, path.Root("timeouts"), &m.Timeouts)...)
	save(ctx, state, m, diags)
}
