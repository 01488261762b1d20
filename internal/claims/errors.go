package claims

import (
	"errors"
	"fmt"
	"strings"

	"github.com/samber/lo"

	"terraform-provider-shared/internal/dns"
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

func is[E error](err error) bool {
	_, found := errors.AsType[E](err)
	return found
}

// Doing is what was being done at a place, as a verb in its -ing form.
type Doing string

// What can fail at a place.
const (
	Claiming    Doing = "claiming"
	Releasing   Doing = "releasing"
	Changing    Doing = "changing"
	Propagating Doing = "waiting for the propagation of"
)

// PlaceError is a failure at one record.
type PlaceError struct {
	Place Place
	Doing Doing
	Err   error
}

func (e *PlaceError) Error() string { return fmt.Sprintf("%s %s: %v", e.Doing, e.Place, e.Err) }
func (e *PlaceError) Unwrap() error { return e.Err }

// DomainError says that one of a certificate's names cannot be placed.
type DomainError struct {
	Domain dns.Name
	// Problem follows the name in a sentence.
	Problem string
	// Outside means that its zone was given, and can never hold it.
	Outside bool
}

func (e *DomainError) Error() string {
	return fmt.Sprintf("the certificate names %s, %s", e.Domain, e.Problem)
}

// IsOutside reports whether a name lies outside the zone that was given for it.
func IsOutside(err error) bool {
	domain, _ := errors.AsType[*DomainError](err)
	return is[*zones.OutsideError](err) || domain != nil && domain.Outside
}
