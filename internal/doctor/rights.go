package doctor

import (
	"context"
	"errors"

	"terraform-provider-shared/internal/dns"
	"terraform-provider-shared/internal/zones"
)

// unknownChange is no change's id. Whoever may ask Route 53 about changes is told so.
const unknownChange dns.Receipt = "C00000000000000000000"

// checkOptionalRights tries those that an apply can do without. If one is denied, its check is skipped.
func (e *examination) checkOptionalRights(ctx context.Context) {
	try := func(id, title, remedy string, use func(context.Context) error) {
		e.run(ctx, Check{ID: id, Title: "Optional: " + title}, func(ctx context.Context) Result {
			err := use(ctx)
			if errors.Is(err, dns.ErrDenied) {
				return Result{Status: Skipped, Err: err, Remedy: remedy}
			}
			return Result{Err: err}
		})
	}
	if _, atRoute53 := e.zone.Protector(); !atRoute53 {
		try("read_zone", "the whole zone can be read",
			"Allow that, which on a name server is a zone transfer. The other commands need it.",
			func(ctx context.Context) error { return failureOf(e.zone.ReadAll(ctx)) })
		return
	}
	try("list_zones", "zones can be found by name",
		"Allow route53:ListHostedZonesByName, or set zone_id or zone_ids on every resource.",
		func(ctx context.Context) error {
			_, failures := e.engine.Zones.Above(ctx, e.zone.Info.Name)
			return dns.Except(errors.Join(failures...), zones.ErrUnusable) // A private zone is not listed.
		})
	try("list_protections", "protections can be listed",
		"Allow route53:ListResourceRecordSetProtections, so that a plan can tell when one will keep a record.",
		func(ctx context.Context) error { return failureOf(e.zone.Protections(ctx)) })
	try("await_changes", "changes can be waited for",
		"Allow route53:GetChange if you set wait_for_propagation, or if the zone has accelerated recovery.",
		func(ctx context.Context) error { return dns.Except(e.zone.Await(ctx, unknownChange), dns.ErrLost) })
}

func failureOf[T any](_ T, err error) error { return err }
