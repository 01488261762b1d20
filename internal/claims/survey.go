package claims

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"terraform-provider-shared/internal/ledger"
)

// ZoneSelector picks a zone by its id, or every public zone of one name.
type ZoneSelector struct {
	id   ZoneID
	name ledger.Name
}

// ParseZoneSelector reads a zone's id or its name.
func ParseZoneSelector(text string) (ZoneSelector, error) {
	if strings.Contains(text, ".") {
		name, err := ledger.ParseName(text)
		return ZoneSelector{name: name}, err
	}
	id, err := ParseZoneID(text)
	return ZoneSelector{id: id}, err
}

// Survey is a fresh read of whole zones, for the commands. It is not safe for
// concurrent use.
type Survey struct {
	// Entries has one element per sidecar, sorted by zone and name.
	Entries []Entry
	// Gaps says what could not be seen. With any, the survey proves nothing clean.
	Gaps []string

	engine   *Engine
	zones    []surveyedZone
	narrowed bool
}

// Entry is a sidecar with whatever is at its record's name.
type Entry struct {
	Zone Zone
	Pair ledger.Pair
	// Sidecar is nil if it cannot be read, and Err then says why.
	Sidecar *ledger.Sidecar
	Err     error

	in *hostedZone
}

type surveyedZone struct {
	Zone
	in   *hostedZone
	sets map[ledger.Name][]ledger.RecordSet
}

func (z surveyedZone) pair(name ledger.Name) ledger.Pair {
	return ledger.Pair{Name: name, AtName: z.sets[name], AtSidecar: z.sets[name.Sidecar()]}
}

// Survey reads the selected zones, or with no selector every public zone.
func (e *Engine) Survey(ctx context.Context, selectors []ZoneSelector) *Survey {
	s := &Survey{engine: e, narrowed: len(selectors) > 0}
	var zones []surveyedZone
	if !s.narrowed {
		zones = s.publicZones(ctx)
	}
	for _, selector := range selectors {
		zones = append(zones, s.selected(ctx, selector)...)
	}
	slices.SortStableFunc(zones, func(a, b surveyedZone) int { return strings.Compare(a.String(), b.String()) })
	zones = slices.CompactFunc(zones, func(a, b surveyedZone) bool { return a.ID == b.ID })

	for i, zone := range zones {
		e.log(ctx, fmt.Sprintf("reading zone %d of %d, %s", i+1, len(zones), zone.Name))
		var err error
		if zone.sets, err = zone.in.view.all(ctx); err != nil {
			s.gap(err)
			continue
		}
		s.zones = append(s.zones, zone)
		for _, name := range slices.SortedFunc(maps.Keys(zone.sets), inListOrder) {
			if record, isSidecar := name.Guarded(); isSidecar {
				entry := Entry{Zone: zone.Zone, Pair: zone.pair(record), in: zone.in}
				if entry.Sidecar, entry.Err = entry.Pair.Sidecar(); entry.Sidecar != nil || entry.Err != nil {
					s.Entries = append(s.Entries, entry)
				}
			}
		}
	}
	return s
}

// publicZones lists the zones that each route serves.
func (s *Survey) publicZones(ctx context.Context) []surveyedZone {
	var served []surveyedZone
	for _, account := range s.engine.accounts {
		if len(account.Domains) == 0 && account != s.engine.accountFor("") {
			continue
		}
		zones, err := account.publicZones(ctx, forever)
		if err != nil {
			s.gap(fmt.Errorf("listing the hosted zones: %w", err))
		}
		for _, zone := range zones {
			partly := slices.ContainsFunc(account.Domains, func(domain ledger.Name) bool { return domain.Within(zone.Name) })
			if partly || s.engine.accountFor(zone.Name) == account {
				served = append(served, surveyedZone{Zone: zone, in: account.zone(zone.ID)})
			}
		}
	}
	return served
}

func (s *Survey) selected(ctx context.Context, selector ZoneSelector) []surveyedZone {
	var found []surveyedZone
	if selector.name != "" {
		account := s.engine.accountFor(selector.name)
		zones, err := account.publicZones(ctx, forever)
		for _, zone := range named(zones, selector.name) {
			found = append(found, surveyedZone{Zone: zone, in: account.zone(zone.ID)})
		}
		if err != nil {
			s.gap(fmt.Errorf("looking for zone %s: %w", selector.name, err))
		} else if len(found) == 0 {
			s.gap(fmt.Errorf("there is no public zone %s under these credentials; check the name, or add a DNS role", selector.name))
		}
		return found
	}
	var failures []error
	for _, account := range s.engine.accounts {
		zone, err := account.zone(selector.id).describe(ctx, forever)
		if err == nil {
			return []surveyedZone{{Zone: zone, in: account.zone(zone.ID)}}
		}
		failures = append(failures, fmt.Errorf("describing zone %s: %w", selector.id, err))
	}
	s.gap(failures...)
	return nil
}

func (s *Survey) gap(errs ...error) {
	for _, err := range errs {
		if !slices.Contains(s.Gaps, err.Error()) {
			s.Gaps = append(s.Gaps, err.Error())
		}
	}
}

// Readable gives the entries whose claims can be read, and counts each other
// sidecar that may be ours as a gap.
func (s *Survey) Readable() []Entry {
	var readable []Entry
	for _, entry := range s.Entries {
		if entry.Err == nil {
			readable = append(readable, entry)
		} else if !errors.Is(entry.Err, ledger.ErrNoHeader) {
			s.gap(entry.Err)
		}
	}
	return readable
}

// goneClaims gives the claims whose certificate is proved not to exist: the
// credentials are of its account, and its region lists no such id.
func (s *Survey) goneClaims(ctx context.Context, entry Entry, listedWithin time.Duration) []ledger.Claim {
	var gone []ledger.Claim
	for _, claim := range entry.Sidecar.Claims() {
		if claim.Cert == "" {
			continue
		}
		identity, err := s.engine.certs.identity(ctx)
		region, regionErr := ParseRegion(claim.Cert.Region())
		switch {
		case err != nil:
		case regionErr != nil:
			err = fmt.Errorf("claim %s on %s names no region that can be asked; mend it by hand, or release it", claim.ID, entry.Pair.Name)
		case identity.tag() != entry.Sidecar.Account():
			err = otherAccountError(entry)
		default:
			listed := s.engine.certs.list(ctx, []Region{region}, listedWithin)[0]
			err = listed.err
			if err == nil && !slices.ContainsFunc(listed.summaries, func(c Summary) bool { return c.ARN.ref() == claim.Cert }) {
				gone = append(gone, claim)
			}
		}
		if err != nil {
			s.gap(err)
		}
	}
	return gone
}

func otherAccountError(entry Entry) error {
	return fmt.Errorf("the certificates of %s are in another account, so they were not checked; run again with that account's credentials", entry.Pair.Name)
}
