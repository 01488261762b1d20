package claims

import (
	"errors"
	"fmt"
	"strings"

	"github.com/samber/lo"

	"terraform-provider-shared/internal/dns"
	"terraform-provider-shared/internal/ledger"
	"terraform-provider-shared/internal/zones"
)

// Failures are the errors of several records.
type Failures []error

func (f Failures) Error() string {
	return strings.Join(lo.Map(f, func(err error, _ int) string { return err.Error() }), "; ")
}
func (f Failures) Unwrap() []error { return f }

// failures leaves out nil, and each error that only repeats another.
func failures(errs []error) error {
	if distinct := lo.UniqBy(lo.Compact(errs), error.Error); len(distinct) > 0 {
		return Failures(distinct)
	}
	return nil
}

// Each gives the errors that one error stands for.
func Each(err error) []error {
	if several, ok := errors.AsType[Failures](err); ok {
		return several
	}
	return lo.Compact([]error{err})
}

// PlaceError is a failure at one record.
type PlaceError struct {
	Place Place
	// Doing starts the message, as "claiming" does.
	Doing string
	Err   error
}

func (e *PlaceError) Error() string { return fmt.Sprintf("%s %s: %v", e.Doing, e.Place, e.Err) }
func (e *PlaceError) Unwrap() error { return dns.AtHost(e.Place.Zone.Kind(), e.Err) }

// The classes of a wanted record that can be in no zone that was given or found for it.
var (
	ErrOutside = errors.New("the name is outside the zone that was given for it")
	ErrDomain  = errors.New("one of a certificate's names cannot be placed")
)

// domainError speaks of the certificate's name, since the user never typed the record's.
func domainError(domain dns.Name, problem error) error {
	return dns.Errorf(ErrDomain, "the certificate names %s, %w", domain, problem)
}

// checkInside fails if a record can never be in a zone.
func (r Request) checkInside(record dns.Record, zone dns.ZoneInfo) error {
	name := record.Name
	switch {
	case name.Within(zone.Name) && (record.Type != dns.CNAME || name != zone.Name):
		return nil
	case r.ofCertificate:
		return domainError(name.Parent(), dns.Errorf(ErrOutside, "which is not in zone %s", zone))
	case name == zone.Name:
		return dns.Errorf(ErrOutside, "%s is the apex of zone %s, where DNS allows no CNAME. "+
			"Give the validation record's own name, such as _3f2a.%[1]s, or another type", name, zone.ID)
	case ledger.IsACM(record) && zones.Registrable(name.Parent()):
		return dns.Errorf(ErrOutside, "%s validates %s, which is not in zone %s. If a loop gives every validation option "+
			`to this zone, add a filter to it: if endswith(".${option.domain_name}", ".%s")`,
			name, name.Parent(), zone, zone.Name)
	}
	return dns.Errorf(ErrOutside, "%s is not in zone %s. Names are full names: did you mean %s? "+
		"If the name is right, give the zone that holds it", name, zone, probablyMeant(name, zone.Name))
}

// probablyMeant reads a name as relative to the zone, or as cut short.
func probablyMeant(name, apex dns.Name) dns.Name {
	for tail := name.Parent(); tail != ""; tail = tail.Parent() {
		if rest, overlaps := strings.CutPrefix(string(apex), string(tail)+"."); overlaps {
			return name + "." + dns.Name(rest)
		}
	}
	return name + "." + apex
}
