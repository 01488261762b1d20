package provider

import (
	"context"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-shared/internal/claims"
	"terraform-provider-shared/internal/ledger"
)

func (*claimResource[M, P]) ValidateConfig(ctx context.Context, req resource.ValidateConfigRequest, resp *resource.ValidateConfigResponse) {
	config := P(new(M))
	if resp.Diagnostics.Append(req.Config.Get(ctx, config)...); !resp.Diagnostics.HasError() {
		resp.Diagnostics.Append(config.check()...)
	}
}

// ModifyPlan turns the drift that Read reported into an update. It makes no call.
func (r *claimResource[M, P]) ModifyPlan(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	var planned, prior P
	resp.Diagnostics.Append(req.Plan.Get(ctx, &planned)...)
	if resp.Diagnostics.Append(req.State.Get(ctx, &prior)...); resp.Diagnostics.HasError() || planned == nil {
		return
	}
	m := planned.common()
	if prior != nil {
		m.carryOverCommon(prior.common())
		planned.carryOver(prior)
		resp.Diagnostics.Append(resp.Plan.Set(ctx, planned)...)
		if resp.Plan.Raw.Equal(req.State.Raw) && m.status() == restingStatus(planned) {
			return
		}
	}

	if !r.client.offline() && !m.Owner.IsUnknown() {
		resp.Diagnostics.Append(r.requireOwner(m)...)
	}
	if m.ClaimID.IsNull() {
		m.ClaimID = types.StringUnknown()
	}
	m.ClaimStatus, m.Claims = stringValue(restingStatus(planned)), types.ListUnknown(placeType)
	planned.expect(settled(planned, prior))
	resp.Diagnostics.Append(resp.Plan.Set(ctx, planned)...)
}

func restingStatus[M any, P claimant[M]](model P) ledger.Status {
	if _, transient := model.certificate(); transient {
		return claims.Released
	}
	return ledger.Claimed
}

// settled reports whether an update keeps the zones that the last apply chose,
// so that the plan can show them and a repair needs no right to list zones.
func settled[M any, P claimant[M]](planned, prior P) bool {
	return prior != nil && planned.samePlaces(prior) && planned.common().ZoneID.Equal(prior.common().ZoneID) &&
		!slices.Contains([]ledger.Status{claims.Unclaimed, claims.Incomplete, claims.ZoneMissing}, prior.common().status())
}

func (r *claimResource[M, P]) requireOwner(m *claimModel) (diags diag.Diagnostics) {
	if r.owner(m) == "" {
		diags.AddAttributeError(path.Root("owner"), "Missing owner",
			`A claim needs an owner, so that people can tell who holds a record. Set owner = "team/environment" on the provider or on this resource, `+
				"or set "+ownerVariable+". The owner is public in DNS.")
	}
	return diags
}
