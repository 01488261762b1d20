package claims

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"terraform-provider-shared/internal/ledger"
)

// ZoneChoice is what the user said about zones. Names that it does not cover
// are discovered.
type ZoneChoice struct {
	// Settled are places that an earlier apply chose, and that stay.
	Settled []Place
	// ByDomain is matched by longest suffix, and wins over Default.
	ByDomain map[ledger.Name]ZoneID
	Default  ZoneID
}

func (c ZoneChoice) zoneFor(name ledger.Name) ZoneID {
	if i := slices.IndexFunc(c.Settled, func(p Place) bool { return p.Name == name }); i >= 0 {
		return c.Settled[i].Zone
	}
	for domain := name; domain != ""; domain = domain.Parent() {
		if id, chosen := c.ByDomain[domain]; chosen {
			return id
		}
	}
	return c.Default
}

// ZoneError says that no usable zone was found or given for a name.
type ZoneError struct{ message string }

func (e *ZoneError) Error() string { return e.message }

func zoneErrorf(format string, args ...any) error { return &ZoneError{fmt.Sprintf(format, args...)} }

// OutsideZoneError says that a name cannot be in the zone given for it.
type OutsideZoneError struct {
	Name ledger.Name
	Zone Zone
}

func (e *OutsideZoneError) Error() string {
	if e.Name == e.Zone.Name {
		return fmt.Sprintf("%s is the apex of zone %s, where DNS allows no CNAME. Give the validation record's own name, such as _3f2a.%[1]s", e.Name, e.Zone.ID)
	}
	return fmt.Sprintf("%s is not in zone %s. Names are full names: did you mean %s? If the name is right, give the zone that holds it",
		e.Name, e.Zone, e.ProbablyMeant())
}

// ProbablyMeant reads the name as relative to the zone, or as cut short.
func (e *OutsideZoneError) ProbablyMeant() ledger.Name {
	for tail := e.Name.Parent(); tail != ""; tail = tail.Parent() {
		if rest, overlaps := strings.CutPrefix(string(e.Zone.Name), string(tail)+"."); overlaps {
			return e.Name + "." + ledger.Name(rest)
		}
	}
	return e.Name + "." + e.Zone.Name
}

func (e *Engine) zoneHolding(ctx context.Context, place Place) (Zone, error) {
	zone, err := e.zoneOf(place).describe(ctx, pageLifetime)
	switch {
	case errors.Is(err, ErrNoZone):
		return Zone{}, zoneErrorf("there is no hosted zone %s for %s under these credentials. Check the id; if the zone is in another account, add a dns_role for it",
			place.Zone, place.Name)
	case err != nil:
		return Zone{}, fmt.Errorf("describing zone %s: %w", place.Zone, err)
	case !zone.holds(place.Name):
		return Zone{}, &OutsideZoneError{place.Name, zone}
	}
	return zone, nil
}

// Locate gives each record its zone. Records in list order cost the fewest reads.
func (e *Engine) Locate(ctx context.Context, records []Record, choice ZoneChoice) ([]Record, error) {
	located := slices.Clone(records)
	finder := zoneFinder{engine: e, maxAge: recent}
	for i, record := range records {
		if located[i].Zone = choice.zoneFor(record.Name); located[i].Zone != "" {
			continue
		}
		zone, err := finder.find(ctx, record.Name)
		if _, refused := errors.AsType[*ZoneError](err); refused {
			// The zone or its delegation may have been made a moment ago.
			zone, err = zoneFinder{engine: e, maxAge: 0}.find(ctx, record.Name)
		}
		if err != nil {
			return nil, err
		}
		located[i].Zone = zone.ID
	}
	return located, nil
}
