package provider

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/resource/schema"

	"terraform-provider-shared/internal/claims"
)

// claimant is the model of one kind of resource: what the shared lifecycle
// needs to know about it.
type claimant[M any] interface {
	*M
	Common() *claimModel
	Describe(context.Context) (typeSuffix string, _ schema.Schema)
	Blame() blame
	// Certificate is the one that the claims name, if any.
	Certificate() (arn claims.ARN, transient bool)

	// CarryOver keeps the prior computed values, and the prior spelling of each
	// argument that means the same.
	CarryOver(prior *M)
	// SamePlaces reports whether the arguments that pick records and zones are unchanged.
	SamePlaces(prior *M) bool
	// Expect plans the computed values of an apply.
	Expect(settled bool)

	// Apply fills in the computed values, as far as it gets.
	Apply(context.Context, *claims.Engine, change[M]) (claims.Result, error)
	Refresh(context.Context, *claims.Engine, claims.Holder) (claims.Standing, error)
}

// change is one Create or Update.
type change[M any] struct {
	claims.Request
	// prior is nil in a Create.
	prior *M
	// settled means that the zones of the last apply stay.
	settled bool
}

// claim is the apply of both resources that are given their records.
func (c change[M]) claim(ctx context.Context, engine *claims.Engine, wanted []claims.Record, zones claims.ZoneChoice) (claims.Result, error) {
	if c.settled {
		zones.Settled = c.Held
	}
	var err error
	if c.Wanted, err = engine.Locate(ctx, wanted, zones); err != nil {
		return claims.Result{Held: c.Held}, err
	}
	return engine.Reconcile(ctx, c.Request)
}
