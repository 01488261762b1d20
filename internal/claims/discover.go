package claims

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"terraform-provider-shared/internal/ledger"
)

// zoneFinder discovers the zone in which public DNS will look for a name.
type zoneFinder struct {
	engine *Engine
	// maxAge is that of the list of zones. With zero, delegations are read afresh too.
	maxAge time.Duration
}

func (f zoneFinder) find(ctx context.Context, name ledger.Name) (Zone, error) {
	account := f.engine.accountFor(name)
	zones, err := account.publicZones(ctx, f.maxAge)
	if err != nil {
		return Zone{}, fmt.Errorf("looking for the zone of %s (set zone_id to skip the search): %w", name, err)
	}
	var closest []Zone
	for domain := name.Parent(); domain != "" && len(closest) == 0; domain = domain.Parent() {
		closest = named(zones, domain)
	}
	if len(closest) == 0 {
		return Zone{}, zoneErrorf("no public hosted zone holds %s. Check that this is the full name. If its zone is in another account, add a dns_role; "+
			"if its DNS is hosted elsewhere, leave it out, with exclude_domains for a certificate", name)
	}

	var live []Zone
	var undelegated error
	for _, zone := range closest {
		err := f.checkDelegated(ctx, account.zone(zone.ID), zone)
		if _, refused := errors.AsType[*ZoneError](err); refused {
			undelegated = err
		} else if err != nil {
			return Zone{}, err
		} else {
			live = append(live, zone)
		}
	}
	switch {
	case len(live) == 0:
		return Zone{}, undelegated
	case len(live) > 1:
		return Zone{}, zoneErrorf("%s could be in any of these public zones, which cannot be told apart: %v. Set zone_id to the one that the domain is delegated to", name, live)
	}

	cut, servers, err := f.delegation(ctx, account.zone(live[0].ID), live[0], name.Parent())
	if err == nil && cut != "" {
		err = zoneErrorf("zone %s delegates %s to %s, so a record for %s in it would never be seen. If that zone is in another account, add a dns_role for %[2]s; "+
			"if it is hosted elsewhere, leave the name out, with exclude_domains for a certificate; or set zone_id to override this check",
			live[0], cut, joined(servers), name)
	}
	return live[0], err
}

func named(zones []Zone, name ledger.Name) []Zone {
	return slices.DeleteFunc(slices.Clone(zones), func(z Zone) bool { return z.Name != name })
}

// checkDelegated refuses a zone that its parent in Route 53 does not lead to.
// With no parent in sight, there is nothing to check.
func (f zoneFinder) checkDelegated(ctx context.Context, child *hostedZone, zone Zone) error {
	account, parents, err := f.parents(ctx, child.account, zone.Name)
	if err != nil || len(parents) == 0 {
		return err
	}
	if zone, err = child.describe(ctx, pageLifetime); err != nil {
		return fmt.Errorf("describing zone %s: %w", child.id, err)
	}
	refusal := zoneErrorf("zone %s is not delegated from its parent %s, so ACM will not look in it. Add an NS record for %s to the parent, with the values %s; "+
		"or set zone_id to override this check", zone, parents[0], zone.Name, joined(zone.NameServers))
	for _, parent := range parents {
		cut, servers, err := f.delegation(ctx, account.zone(parent.ID), parent, zone.Name)
		if errors.Is(err, ErrDenied) {
			return nil // A parent that we may not read is out of sight too.
		}
		if err != nil {
			return err
		}
		if cut != "" && cut != zone.Name {
			return nil // The chain goes through a zone that we cannot see.
		}
		if slices.ContainsFunc(servers, func(server ledger.Name) bool { return slices.Contains(zone.NameServers, server) }) {
			if refusal = f.checkDelegated(ctx, account.zone(parent.ID), parent); refusal == nil {
				return nil
			}
		}
	}
	return refusal
}

// parents finds the closest zones above a name, in the child's account or in
// the one that serves their own name.
func (f zoneFinder) parents(ctx context.Context, child *dnsAccount, name ledger.Name) (*dnsAccount, []Zone, error) {
	for domain := name.Parent(); domain != ""; domain = domain.Parent() {
		for _, account := range []*dnsAccount{f.engine.accountFor(domain), child} {
			zones, err := account.publicZones(ctx, max(f.maxAge, firstBackOff))
			if err != nil && !errors.Is(err, ErrDenied) {
				return nil, nil, fmt.Errorf("looking for the parent of zone %s: %w", name, err)
			}
			if parents := named(zones, domain); len(parents) > 0 {
				return account, parents, nil
			}
		}
	}
	return nil, nil, nil
}

// delegation finds the highest name, from below the zone's apex down to domain,
// that the zone hands to other name servers.
func (f zoneFinder) delegation(ctx context.Context, in *hostedZone, zone Zone, domain ledger.Name) (cut ledger.Name, servers []ledger.Name, err error) {
	var path []ledger.Name
	for ; zone.holds(domain); domain = domain.Parent() {
		path = append(path, domain)
	}
	since := anyTime
	if f.maxAge == 0 {
		since = in.view.now()
	}
	readings, err := in.view.read(ctx, path, since)
	if err != nil {
		return "", nil, err
	}
	for _, name := range slices.Backward(path) {
		for _, set := range readings[name].sets {
			if set.Type == ledger.NS {
				for _, value := range set.Values {
					servers = append(servers, ledger.CanonicalName(value))
				}
				return name, servers, nil
			}
		}
	}
	return "", nil, nil
}
