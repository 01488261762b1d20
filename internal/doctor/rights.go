package doctor

import (
	"context"
	"errors"

	"terraform-provider-shared/internal/dns"
	"terraform-provider-shared/internal/zones"
)

// unknownChange is no change's id. Whoever may ask Route 53 about changes is told so.
const unknownChange dns.Receipt = "C00000000000000000000"

// optionalRight is one that an apply can do without. If it is denied, its check is skipped.
type optionalRight struct {
	Check
	remedy string
	use    func(context.Context) error
}

func (e *examination) optionalRights() []optionalRight {
	protector, atRoute53 := e.zone.Protector()
	if !atRoute53 {
		return []optionalRight{{
			Check:  Check{ID: "read_zone", Title: "Optional: the whole zone can be read"},
			remedy: "Allow that, which on a name server is a zone transfer. The other commands need it.",
			use: func(ctx context.Context) error {
				_, err := e.zone.ReadAll(ctx)
				return err
			},
		}}
	}
	return []optionalRight{{
		Check:  Check{ID: "list_zones", Title: "Optional: zones can be found by name"},
		remedy: "Allow route53:ListHostedZonesByName, or set zone_id or zone_ids on every resource.",
		use: func(ctx context.Context) error {
			_, failures := e.engine.Zones.Above(ctx, e.zone.Info.Name)
			return dns.Except(errors.Join(failures...), zones.ErrUnusable) // A private zone is not listed.
		},
	}, {
		Check:  Check{ID: "list_protections", Title: "Optional: protections can be listed"},
		remedy: "Allow route53:ListResourceRecordSetProtections, so that a plan can tell when one will keep a record.",
		use: func(ctx context.Context) error {
			_, err := protector.Protections(ctx)
			return err
		},
	}, {
		Check:  Check{ID: "await_changes", Title: "Optional: changes can be waited for"},
		remedy: "Allow route53:GetChange if you set wait_for_propagation, or if the zone has accelerated recovery.",
		use:    func(ctx context.Context) error { return dns.Except(e.zone.Await(ctx, unknownChange), dns.ErrLost) },
	}}
}
