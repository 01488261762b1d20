package provider

import (
	"cmp"
	"context"
	"reflect"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"terraform-provider-shared/internal/claims"
	"terraform-provider-shared/internal/ledger"
)

// claimResource is the lifecycle of every resource. It never asks for
// replacement and never drops itself from state: either would give up a claim.
type claimResource[M any, P claimant[M]] struct{ client client }

var _ interface {
	resource.ResourceWithConfigure
	resource.ResourceWithValidateConfig
	resource.ResourceWithModifyPlan
	resource.ResourceWithImportState
	resource.ResourceWithMoveState
} = (*claimResource[recordModel, *recordModel])(nil)

func (*claimResource[M, P]) Metadata(ctx context.Context, req resource.MetadataRequest, resp *resource.MetadataResponse) {
	suffix, _ := P(new(M)).Describe(ctx)
	resp.TypeName = req.ProviderTypeName + suffix
}

func (*claimResource[M, P]) Schema(ctx context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	_, resp.Schema = P(new(M)).Describe(ctx)
}

func (r *claimResource[M, P]) Configure(_ context.Context, req resource.ConfigureRequest, _ *resource.ConfigureResponse) {
	r.client, _ = req.ProviderData.(client)
}

func (r *claimResource[M, P]) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	planned := P(new(M))
	if resp.Diagnostics.Append(req.Plan.Get(ctx, planned)...); resp.Diagnostics.HasError() {
		return
	}
	limit, diags := planned.Common().Timeouts.Create(ctx, defaultTimeout)
	resp.Diagnostics.Append(diags...)
	// A failed Create is saved, as tainted, only so that its claims can be released.
	if r.write(ctx, limit, planned, nil, &resp.Diagnostics) || len(planned.Common().held()) > 0 {
		save(ctx, &resp.State, planned, &resp.Diagnostics)
	}
}

func (r *claimResource[M, P]) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	planned, prior := P(new(M)), P(new(M))
	resp.Diagnostics.Append(req.Plan.Get(ctx, planned)...)
	if resp.Diagnostics.Append(req.State.Get(ctx, prior)...); resp.Diagnostics.HasError() {
		return
	}
	limit, diags := planned.Common().Timeouts.Update(ctx, defaultTimeout)
	resp.Diagnostics.Append(diags...)
	if r.write(ctx, limit, planned, prior, &resp.Diagnostics) {
		save(ctx, &resp.State, planned, &resp.Diagnostics)
		return
	}
	// The old arguments stay, so that the next plan shows the same change.
	if failed := planned.Common(); len(failed.held()) > 0 {
		prior.Common().ClaimID = failed.ClaimID
		prior.Common().setStanding(claims.Incomplete, failed.held())
	}
	save(ctx, &resp.State, prior, &resp.Diagnostics)
}

// write reconciles the claims and reports success. Either way, planned then
// lists every claim that this call knows may exist.
func (r *claimResource[M, P]) write(ctx context.Context, limit time.Duration, planned, prior P, diags *diag.Diagnostics) bool {
	m := planned.Common()
	if diags.Append(r.client.requireOnline()...); !diags.HasError() {
		diags.Append(r.requireOwner(m)...)
	}
	if diags.HasError() {
		return false
	}
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()

	c := change[M]{prior: prior, settled: settled(planned, prior)}
	c.Holder, c.TTL, c.Adopt = r.holder(planned), ledger.TTL(m.TTL.ValueInt64()), m.DeletePreexisting.ValueBool()
	if c.New = c.ID == ""; c.New {
		c.ID = r.client.engine.NewClaimID()
	} else {
		old := prior.Common()
		c.Held, c.Retime, c.AdoptHeld = old.held(), !m.TTL.Equal(old.TTL), c.Adopt && !old.DeletePreexisting.ValueBool()
	}
	m.ClaimID = stringValue(c.ID)

	result, err := planned.Apply(ctx, r.client.engine, c)
	diags.Append(warnings(result.Notices)...)
	diags.Append(planned.Blame().explain(err)...)
	if err != nil {
		m.setStanding(claims.Incomplete, result.Held)
		return false
	}
	m.setStanding(restingStatus(planned), result.Held)
	return true
}

func (r *claimResource[M, P]) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	state := P(new(M))
	if resp.Diagnostics.Append(req.State.Get(ctx, state)...); resp.Diagnostics.HasError() {
		return
	}
	m := state.Common()
	if r.client.offline() {
		resp.Diagnostics.AddWarning("Claims not refreshed",
			"Some of the provider's settings are not known until apply, so it made no call to AWS. The plan assumes that the records have not changed.")
		return
	}
	// Only an apply ends these two, whatever DNS shows.
	if m.status() == claims.Unclaimed || m.status() == claims.Incomplete {
		return
	}
	limit, diags := m.Timeouts.Read(ctx, defaultTimeout)
	resp.Diagnostics.Append(diags...)
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()

	before := *state
	standing, err := state.Refresh(ctx, r.client.engine, r.holder(state))
	if resp.Diagnostics.Append(state.Blame().explain(err)...); err != nil {
		return
	}
	resp.Diagnostics.Append(warnings(standing.Notices)...)
	if m.setStanding(standing.Status, standing.Held); !reflect.DeepEqual(before, *state) {
		save(ctx, &resp.State, state, &resp.Diagnostics)
	}
}

func (r *claimResource[M, P]) Delete(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	state := P(new(M))
	resp.Diagnostics.Append(r.client.requireOnline()...)
	if resp.Diagnostics.Append(req.State.Get(ctx, state)...); resp.Diagnostics.HasError() {
		return
	}
	limit, diags := state.Common().Timeouts.Delete(ctx, defaultTimeout)
	resp.Diagnostics.Append(diags...)
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()

	result, err := r.client.engine.Destroy(ctx, r.holder(state))
	resp.Diagnostics.Append(warnings(result.Notices)...)
	resp.Diagnostics.Append(state.Blame().explain(err)...)
}

func (r *claimResource[M, P]) holder(model P) claims.Holder {
	m := model.Common()
	holder := claims.Holder{ID: ledger.ClaimID(m.ClaimID.ValueString()), Owner: r.owner(m), Held: m.held()}
	holder.Certificate, holder.Transient = model.Certificate()
	return holder
}

func (r *claimResource[M, P]) owner(m *claimModel) ledger.Owner {
	return cmp.Or(ownerInput.read(m.Owner), r.client.owner)
}

// save stores a model, with null for what a failed apply left unknown.
func save[M any](ctx context.Context, state *tfsdk.State, model *M, diags *diag.Diagnostics) {
	if diags.Append(state.Set(ctx, model)...); state.Raw.IsFullyKnown() {
		return
	}
	state.Raw, _ = tftypes.Transform(state.Raw, func(_ *tftypes.AttributePath, value tftypes.Value) (tftypes.Value, error) {
		if !value.IsKnown() {
			return tftypes.NewValue(value.Type(), nil), nil
		}
		return value, nil
	})
}
