package provider

import (
	"context"
	"reflect"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"

	"terraform-provider-shared/internal/certs"
	"terraform-provider-shared/internal/claims"
	"terraform-provider-shared/internal/ledger"
	"terraform-provider-shared/internal/provider/messages"
	"terraform-provider-shared/internal/provider/schemas"
	"terraform-provider-shared/internal/provider/state"
)

// claimResource is any of the three resources. They differ only in where their records come from: the configuration
// or a certificate. It never asks for replacement or drops itself from the state, since either would give up a claim.
type claimResource struct {
	client
	kind state.Kind
}

var _ interface {
	resource.ResourceWithConfigure
	resource.ResourceWithValidateConfig
	resource.ResourceWithModifyPlan
	resource.ResourceWithImportState
	resource.ResourceWithMoveState
} = (*claimResource)(nil)

func (r *claimResource) Metadata(_ context.Context, _ resource.MetadataRequest, resp *resource.MetadataResponse) {
	resp.TypeName = string(r.kind)
	// An update can rename a record, or move it to another zone.
	resp.ResourceBehavior.MutableIdentity = true
}

func (r *claimResource) Schema(_ context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	resp.Schema = schemas.Resource(r.kind)
}

func (r *claimResource) Configure(_ context.Context, req resource.ConfigureRequest, _ *resource.ConfigureResponse) {
	r.client, _ = req.ProviderData.(client)
}

func (r *claimResource) ValidateConfig(
	ctx context.Context, req resource.ValidateConfigRequest, resp *resource.ValidateConfigResponse,
) {
	config := state.Get(ctx, r.kind, req.Config, &resp.Diagnostics)
	resp.Diagnostics.Append(config.Check()...)
}

// Read puts drift in claim_status.
func (r *claimResource) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	current := state.Get(ctx, r.kind, req.State, &resp.Diagnostics)
	if resp.Diagnostics.HasError() {
		return
	}
	if r.refreshed != nil {
		r.refreshed.Store(true)
	}
	before := *current
	resp.Diagnostics.Append(r.refresh(ctx, current)...)
	// Encoding is slow, and most refreshes find nothing.
	if !reflect.DeepEqual(before, *current) {
		resp.Diagnostics.Append(current.Save(ctx, &resp.State, resp.Identity)...)
	} else if r.kind == state.OneRecord {
		resp.Diagnostics.Append(resp.Identity.Set(ctx, current.Identity())...)
	}
}

func (r *claimResource) refresh(ctx context.Context, current *state.Resource) (diags diag.Diagnostics) {
	if r.offline() {
		diags.AddWarning(string(claims.ClaimsNotRefreshed), "Some of the provider's settings are not known until "+
			"apply, so it made no call. The plan assumes that the records have not changed.")
		return diags
	}
	// Only an apply ends this, whatever DNS shows.
	if current.Status() == claims.Incomplete {
		return nil
	}
	ctx, cancel := current.WithTimeout(ctx, messages.Reading)
	defer cancel()
	request := claims.Request{Holder: current.Holder(r.owner), Wanted: current.Applied(), Zones: current.Zones()}
	var result claims.RefreshResult
	var err error
	if r.kind == state.Certificate {
		var certificate certs.Certificate
		result, certificate, err = r.engine.RefreshValidation(ctx, current.Validation(request, current))
		if err == nil && certificate.Status != "" {
			current.SetStatuses(certificate)
		}
	} else {
		result, err = r.engine.Refresh(ctx, request.Holder, request.Wanted, request.Zones)
	}
	if err != nil {
		return r.kind.ErrorPaths().Explain(err, messages.Reading)
	}
	current.SetClaims(result.Status, result.Held)
	return messages.Warnings(result.Notices)
}

// ModifyPlan turns the drift that Read found into an update, and says what an apply will do to each record.
func (r *claimResource) ModifyPlan(
	ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse,
) {
	if !r.pulumi && nothingToDo(ctx, req.Plan, req.State) {
		return
	}
	diags := &resp.Diagnostics
	planned, prior := state.Get(ctx, r.kind, req.Plan, diags), state.Get(ctx, r.kind, req.State, diags)
	if req.Plan.Raw.IsNull() {
		diags.Append(r.previewDestroy(ctx, prior)...)
		return
	}
	diags.Append(planned.CheckNewValues()...)
	diags.Append(r.prepareForPulumi(ctx, planned, prior)...)
	if diags.HasError() {
		return
	}
	if prior.Exists() {
		planned.CarryOver(prior)
		if r.onlySpellingChanged(ctx, *planned, prior, req.State) {
			resp.Plan.Raw = req.State.Raw
			return
		}
	}
	planned.PlanApply(prior)
	diags.Append(r.checkAgainstSettings(planned)...)
	diags.Append(resp.Plan.Set(ctx, planned.Object())...)
	if !diags.HasError() {
		diags.Append(r.previewWrite(ctx, planned, prior)...)
	}
}

// nothingToDo reports whether a plan equals a state that needs no repair. Most instances of a large plan do, so it
// decodes no more than it must.
func nothingToDo(ctx context.Context, plan tfsdk.Plan, stored tfsdk.State) bool {
	var status ledger.Status
	return plan.Raw.Equal(stored.Raw) && !stored.GetAttribute(ctx, path.Root("claim_status"), &status).HasError() &&
		(status == ledger.Claimed || status == claims.Released)
}

// onlySpellingChanged reports whether the plan means what the state says, and there is nothing to repair.
//
// An apply plans once more, and must agree with the first plan. If part of a list, set or map was unknown then, that
// plan had to show it as configured, so the second must not go back to the prior spelling, as any other plan with the
// same request should. All that tells the two apart is that an apply never refreshes.
func (r *claimResource) onlySpellingChanged(
	ctx context.Context, planned state.Resource, prior *state.Resource, stored tfsdk.State,
) bool {
	if r.pulumi || r.refreshed != nil && r.refreshed.Load() {
		planned.KeepCollections(prior)
	}
	plan := tfsdk.Plan{Schema: stored.Schema}
	return !plan.Set(ctx, planned.Object()).HasError() && nothingToDo(ctx, plan, stored)
}

func (r *claimResource) previewDestroy(ctx context.Context, prior *state.Resource) diag.Diagnostics {
	if r.offline() || len(prior.Held()) == 0 {
		return nil
	}
	ctx, cancel := prior.WithTimeout(ctx, messages.Reading)
	defer cancel()
	return r.kind.ErrorPaths().Plan(r.engine.PreviewDestroy(ctx, prior.Holder(r.owner)))
}

func (r *claimResource) previewWrite(ctx context.Context, planned, prior *state.Resource) diag.Diagnostics {
	if r.offline() || !planned.CanPreview() {
		return nil
	}
	ctx, cancel := planned.WithTimeout(ctx, messages.Reading)
	defer cancel()
	request := planned.Request(prior, r.owner, r.engine.NewClaimID)
	if r.kind == state.Certificate {
		return r.kind.ErrorPaths().Plan(r.engine.PreviewValidation(ctx, planned.Validation(request, prior)))
	}
	return r.kind.ErrorPaths().Plan(r.engine.PreviewReconcile(ctx, request))
}

func (r *claimResource) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	planned := state.Get(ctx, r.kind, req.Plan, &resp.Diagnostics)
	if resp.Diagnostics.HasError() {
		return
	}
	resp.Diagnostics.Append(r.write(ctx, messages.Creating, planned, &state.Resource{})...)
	// A failed create is saved, as tainted, only so that its claims can be released.
	if !resp.Diagnostics.HasError() || len(planned.Held()) > 0 {
		resp.Diagnostics.Append(planned.Save(ctx, &resp.State, resp.Identity)...)
	}
}

func (r *claimResource) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	diags := &resp.Diagnostics
	planned, prior := state.Get(ctx, r.kind, req.Plan, diags), state.Get(ctx, r.kind, req.State, diags)
	diags.Append(r.prepareForPulumi(ctx, planned, prior).Errors()...) // The plan has shown the warnings.
	if diags.HasError() {
		return
	}
	diags.Append(r.write(ctx, messages.Updating, planned, prior)...)
	if !diags.HasError() {
		diags.Append(planned.Save(ctx, &resp.State, resp.Identity)...)
		return
	}
	// The old arguments stay, so that the next plan shows the same change.
	if held := planned.Held(); len(held) > 0 {
		prior.ClaimID = planned.ClaimID
		prior.SetClaims(claims.Incomplete, held)
	}
	diags.Append(prior.Save(ctx, &resp.State, resp.Identity)...)
}

// write claims the planned records and releases the others. Even if it fails, planned then lists every claim that
// this call knows may exist.
func (r *claimResource) write(
	ctx context.Context, op messages.Operation, planned, prior *state.Resource,
) diag.Diagnostics {
	diags := append(r.requireOnline(), r.checkAgainstSettings(planned)...)
	if diags.HasError() {
		return diags
	}
	ctx, cancel := planned.WithTimeout(ctx, op)
	defer cancel()
	request := planned.Request(prior, r.owner, r.engine.NewClaimID)
	var result claims.Result
	var err error
	if r.kind == state.Certificate {
		var validated claims.Validated
		validated, err = r.engine.Validate(ctx, planned.Validation(request, prior))
		result = validated.Result
		planned.SetValidated(validated)
	} else {
		result, err = r.engine.Reconcile(ctx, request)
		planned.SetReconciled(result)
	}
	diags = append(messages.Warnings(result.Notices), r.kind.ErrorPaths().Explain(err, op)...)
	planned.ClaimID = state.String(result.ID)
	if err != nil {
		planned.SetClaims(claims.Incomplete, r.undoForPulumi(ctx, request.Holder, result, &diags))
	} else {
		planned.SetClaims(claims.AtRest(request.Transient), result.Held)
	}
	return diags
}

func (r *claimResource) Delete(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	current := state.Get(ctx, r.kind, req.State, &resp.Diagnostics)
	resp.Diagnostics.Append(r.requireOnline()...)
	if resp.Diagnostics.HasError() {
		return
	}
	ctx, cancel := current.WithTimeout(ctx, messages.Deleting)
	defer cancel()
	holder := current.Holder(r.owner)
	result, err := r.engine.Destroy(ctx, holder)
	resp.Diagnostics.Append(messages.Warnings(result.Notices)...)
	resp.Diagnostics.Append(r.kind.ErrorPaths().Explain(err, messages.Deleting)...)
	// A retry must not look for the claims that are already released.
	if err != nil && len(result.Held) < len(holder.Held) {
		current.SetClaims(claims.Incomplete, result.Held)
		resp.Diagnostics.Append(current.Save(ctx, &resp.State, resp.Identity)...)
	}
}
