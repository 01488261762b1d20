package provider

import (
	"context"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-shared/internal/claims"
	"terraform-provider-shared/internal/ledger"
)

// checked is a model with rules that the validator of one attribute cannot see.
type checked interface{ check() diag.Diagnostics }

func (*claimResource[M, P]) ValidateConfig(ctx context.Context, req resource.ValidateConfigRequest, resp *resource.ValidateConfigResponse) {
	config, hasRules := any(new(M)).(checked)
	if !hasRules {
		return
	}
	if resp.Diagnostics.Append(req.Config.Get(ctx, config)...); !resp.Diagnostics.HasError() {
		resp.Diagnostics.Append(config.check()...)
	}
}

// ModifyPlan turns the drift that Read reported into an update. It makes no call.
func (r *claimResource[M, P]) ModifyPlan(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	// Decoding is slow, and most instances of a large plan have nothing to do.
	if unchangedAndAtRest(ctx, req.Plan, req.State) {
		return
	}
	var planned, prior P
	resp.Diagnostics.Append(req.Plan.Get(ctx, &planned)...)
	if resp.Diagnostics.Append(req.State.Get(ctx, &prior)...); resp.Diagnostics.HasError() || planned == nil {
		return
	}
	m := planned.Common()
	if prior != nil {
		m.carryOverCommon(prior.Common())
		planned.CarryOver(prior)
		if resp.Diagnostics.Append(resp.Plan.Set(ctx, planned)...); unchangedAndAtRest(ctx, resp.Plan, req.State) {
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
	planned.Expect(settled(planned, prior))
	resp.Diagnostics.Append(resp.Plan.Set(ctx, planned)...)
}

func unchangedAndAtRest(ctx context.Context, plan tfsdk.Plan, state tfsdk.State) bool {
	var status ledger.Status
	return plan.Raw.Equal(state.Raw) && !state.GetAttribute(ctx, path.Root("claim_status"), &status).HasError() &&
		(status == ledger.Claimed || status == claims.Released)
}

func restingStatus[M any, P claimant[M]](model P) ledger.Status {
	if _, transient := model.Certificate(); transient {
		return claims.Released
	}
	return ledger.Claimed
}

// settled reports whether an update keeps the zones that the last apply chose,
// so that the plan can show them and a repair needs no right to list zones.
func settled[M any, P claimant[M]](planned, prior P) bool {
	return prior != nil && planned.SamePlaces(prior) && planned.Common().ZoneID.Equal(prior.Common().ZoneID) &&
		!slices.Contains([]ledger.Status{claims.Unclaimed, claims.Incomplete, claims.ZoneMissing}, prior.Common().status())
}

func (r *claimResource[M, P]) requireOwner(m *claimModel) (diags diag.Diagnostics) {
	if r.owner(m) == "" {
		diags.AddAttributeError(path.Root("owner"), "Missing owner",
			`A claim needs an owner, so that people can tell who holds a record. Set owner = "team/environment" on the provider or on this resource, `+
				"or set "+ownerVariable+". The owner is public in DNS.")
	}
	return diags
}
