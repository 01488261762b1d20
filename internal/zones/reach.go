package zones

import (
	"cmp"
	"context"
	"errors"

	"github.com/samber/lo"

	"terraform-provider-shared/internal/dns"
	"terraform-provider-shared/internal/memo"
)

// reachKey has the route, since two names in one zone may be routed to different credentials.
type reachKey struct {
	id    dns.ZoneID
	first *route
}

// Reach opens a zone that holds a claim on a name, with whichever credentials can read it.
// The error is of the class [dns.ErrNoZone] only if the name's own route says that the zone is
// gone, and every other route that could reach it says so too, or is denied and shows nothing.
func (d *Directory) Reach(ctx context.Context, id dns.ZoneID, name dns.Name) (*Zone, error) {
	key := reachKey{id: id, first: d.routeFor(name)}
	return d.reached.Get(ctx, key, memo.Forever, func(ctx context.Context) (*Zone, error) {
		return tryRoutes(id, d.firstThenAll(key.first), func(zone *Zone) error {
			_, err := zone.Apex(ctx)
			return err
		})
	})
}

// Gone reports whether a zone that was reached before is now proved gone, by the rule of [Directory.Reach].
func (d *Directory) Gone(ctx context.Context, id dns.ZoneID, name dns.Name) bool {
	key := reachKey{id: id, first: d.routeFor(name)}
	_, err := d.rechecked.Get(ctx, key, memo.Recent, func(ctx context.Context) (*Zone, error) {
		return tryRoutes(id, d.firstThenAll(key.first), func(zone *Zone) error {
			_, err := zone.Read(ctx, []dns.Name{name}, dns.Fresh)
			return err
		})
	})
	return errors.Is(err, dns.ErrNoZone)
}

func (d *Directory) firstThenAll(first *route) []*route {
	return lo.Uniq(append([]*route{first}, d.routes...))
}

func tryRoutes(id dns.ZoneID, routes []*route, read func(*Zone) error) (*Zone, error) {
	var unreachable, failure error
	for _, route := range routes {
		if !route.takes(id) {
			continue
		}
		zone := route.zone(id)
		err := read(zone)
		if err == nil {
			return zone, nil
		}
		denied, _ := errors.AsType[*dns.UncheckedError](err)
		switch {
		case !Unreachable(err) && unreachable == nil:
			return nil, err // An outage is no reason to use other credentials.
		case !Unreachable(err):
			failure = err
		case unreachable == nil, denied != nil && len(denied.Shown) > 0:
			unreachable = err
		}
	}
	return nil, cmp.Or(failure, unreachable, noHost(id))
}

// OnOtherServers opens the zone on each other configured server. A server's address can change,
// so it is not stored, and any server that has a zone of that name may hold a claim in it.
func (d *Directory) OnOtherServers(zone *Zone) []*Zone {
	var others []*Zone
	for _, route := range d.routes {
		if zone.ID.IsName() && route != zone.route && route.takes(zone.ID) {
			others = append(others, route.zone(zone.ID))
		}
	}
	return others
}
