package provider

import (
	"context"
	"fmt"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/samber/lo"

	"terraform-provider-shared/internal/claims"
	"terraform-provider-shared/internal/provider/messages"
	"terraform-provider-shared/internal/provider/state"
)

const (
	// pulumiBridge is what Pulumi's bridge gives as Terraform's version.
	pulumiBridge = "pulumi-terraform-bridge"
	undoLimit    = 2 * time.Minute
)

// prepareForPulumi refreshes the prior state, which a plain "pulumi up" does not. It also refuses a partial timeouts
// block, on which the bridge fails a create that succeeded.
func (r *claimResource) prepareForPulumi(ctx context.Context, planned, prior *state.Resource) (diags diag.Diagnostics) {
	if !r.pulumi {
		return nil
	}
	for _, limit := range planned.Timeouts.Attributes() {
		if limit.IsNull() {
			diags.AddAttributeError(path.Root("timeouts"), "Incomplete timeouts",
				"Under Pulumi, timeouts needs all of create, read, update and delete. Give all four, or leave it out.")
			return diags
		}
	}
	if !prior.Exists() || r.offline() {
		return nil
	}
	return r.refresh(ctx, prior)
}

// undoForPulumi releases the claims that a failed write added, since the bridge drops the state that lists them.
// It gives the places that are still held.
func (c *client) undoForPulumi(
	ctx context.Context, holder claims.Holder, failed claims.Result, diags *diag.Diagnostics,
) []claims.Place {
	added := failed.Held
	if failed.ID == holder.ID {
		added = lo.Without(added, holder.Held...)
	}
	if !c.pulumi || len(added) == 0 {
		return failed.Held
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), undoLimit)
	defer cancel()
	holder.ID, holder.Held = failed.ID, added
	undone, err := c.engine.Abandon(ctx, holder)
	diags.Append(messages.Warnings(undone.Notices)...)
	if err != nil {
		command := messages.Command("%s", claims.ReleaseCommand(failed.ID, "", undone.Held...))
		diags.AddError("Claims left behind", fmt.Sprintf("Pulumi keeps no state of a failed step, "+
			"and its new claims could not be released: %s\n\nRun:%s", messages.Sentence(err), command))
	} else {
		diags.AddError("New claims released", "Pulumi keeps no state of a failed step, "+
			"so the claims that this one added were released. The next up makes them again.")
	}
	return append(lo.Without(failed.Held, added...), undone.Held...)
}
