package zones

import (
	"errors"
	"fmt"
	"strings"

	"terraform-provider-shared/internal/dns"
	"terraform-provider-shared/internal/text"
)

// ErrUnusable is the class of the errors which say that no usable zone was found or given for a name.
var ErrUnusable = errors.New("no usable zone")

type unusable struct{}

func (unusable) Is(target error) bool { return target == ErrUnusable }

// NotFoundError says that a search found no zone.
type NotFoundError struct {
	unusable
	Name dns.Name
	// Host is where the search was made. It is empty for Route 53.
	Host dns.HostKind
}

func (e *NotFoundError) Error() string {
	if host := HostOf(e); host != dns.Route53 {
		return fmt.Sprintf("no zone at %s holds %s", host, e.Name)
	}
	return fmt.Sprintf("no public hosted zone holds %s", e.Name)
}

// AmbiguousError says that a search found several zones of one name.
type AmbiguousError struct {
	unusable
	Name  dns.Name
	Zones []dns.ZoneInfo
	// Silence is set if the resolver gave no answer.
	Silence error
}

func (e *AmbiguousError) Error() string {
	message := fmt.Sprintf("%s could be in any of these public zones, which cannot be told apart: %s",
		e.Name, text.List(e.Zones))
	if e.Silence != nil {
		message += fmt.Sprintf("; %v", e.Silence)
	}
	return message
}

// PrivateError says that a record is in a private zone that nobody named. A later search would find a public one.
type PrivateError struct {
	unusable
	Name dns.Name
	Zone dns.ZoneInfo
}

func (e *PrivateError) Error() string {
	return fmt.Sprintf("%s is in the private zone %s, and a search finds only public zones", e.Name, e.Zone)
}

// DelegatedError says that a zone hands a name to other name servers.
type DelegatedError struct {
	unusable
	Name dns.Name
	Zone dns.ZoneInfo
	Cut  dns.Set
}

func (e *DelegatedError) Error() string {
	if e.Cut.Type != dns.NS {
		return fmt.Sprintf("zone %s has a %s at %s, so a record for %s in it is never seen",
			e.Zone, e.Cut.Type, e.Cut.Name, e.Name)
	}
	return fmt.Sprintf("zone %s delegates %s to %s, so a record for %s in it is never seen",
		e.Zone, e.Cut.Name, text.Join(e.Cut.Targets()), e.Name)
}

// TwoDepthsError says that a parent delegates a name twice, so that resolvers may follow either.
type TwoDepthsError struct {
	unusable
	Name         dns.Name
	Parent       dns.ZoneInfo
	Upper, Lower dns.Set
}

func (e *TwoDepthsError) Error() string {
	return fmt.Sprintf("zone %s delegates both %s (to %s) and %s (to %s), so DNS may look for %s in either. "+
		"Remove the NS record for %[4]s from that zone",
		e.Parent, e.Upper.Name, text.Join(e.Upper.Targets()), e.Lower.Name, text.Join(e.Lower.Targets()), e.Name)
}

// UndelegatedError says that a zone's parent does not lead to it.
type UndelegatedError struct {
	unusable
	Zone, Parent dns.ZoneInfo
	// Instead are the name servers that the parent gives, if any.
	Instead []dns.Name
}

func (e *UndelegatedError) Error() string {
	message := fmt.Sprintf("zone %s is not delegated from its parent %s, so DNS does not look in it. ",
		e.Zone, e.Parent)
	if len(e.Instead) > 0 {
		return message + fmt.Sprintf("The parent names %s. If this zone is the right one, change that NS record to %s",
			text.Join(e.Instead), text.Join(e.Zone.Servers()))
	}
	return message + fmt.Sprintf("Add an NS record for %s to the parent, with the values %s",
		e.Zone.Name, text.Join(e.Zone.Servers()))
}

// ElsewhereError says that the resolver has other name servers than a zone's, at its apex or on the way to a name.
type ElsewhereError struct {
	Zone  dns.ZoneInfo
	At    dns.Name
	Found []dns.Name
}

func (e *ElsewhereError) Error() string {
	found := "no name servers"
	if len(e.Found) > 0 {
		found = "the name servers " + text.Join(e.Found)
	}
	return fmt.Sprintf("public DNS has %s for %s, but zone %s is served by %s",
		found, e.At, e.Zone.ID, text.Join(e.Zone.Servers()))
}

// NotServingError says that a zone's host does not answer for it.
type NotServingError struct{ Zone dns.ZoneInfo }

func (e *NotServingError) Error() string { return fmt.Sprintf("zone %s %s", e.Zone, e.Zone.NotServing) }

// WrongHostError says that an id cannot be of the host to which a name is routed.
type WrongHostError struct {
	unusable
	ID   dns.ZoneID
	Name dns.Name
}

func (e *WrongHostError) Error() string {
	return fmt.Sprintf("%s is not the id of a zone at the DNS host that is configured for %s", e.ID, e.Name)
}

// NoHostError says that a claim was made at a host that is not configured any more. It is a denial.
type NoHostError struct{ ID dns.ZoneID }

func (e *NoHostError) Error() string {
	kind, _ := e.ID.Split()
	return fmt.Sprintf("zone %s is at %s, for which no credentials are configured", e.ID, kind)
}

// Is makes it a denial.
func (e *NoHostError) Is(target error) bool { return target == dns.ErrDenied }

// UnreachableError says that the zone given for a name does not answer to its credentials.
type UnreachableError struct {
	unusable
	ID    dns.ZoneID
	Name  dns.Name
	Cause error
}

func (e *UnreachableError) Error() string {
	if errors.Is(e.Cause, dns.ErrNoZone) {
		return fmt.Sprintf("there is no %s %s for %s under these credentials", HostOf(e).ZoneNoun(), e.ID, e.Name)
	}
	return fmt.Sprintf("zone %s cannot be described for %s: %v", e.ID, e.Name, e.Cause)
}

func (e *UnreachableError) Unwrap() error { return e.Cause }

// ReadError says that a zone could not be read.
type ReadError struct {
	ID    dns.ZoneID
	Cause error
}

func (e *ReadError) Error() string { return fmt.Sprintf("reading zone %s: %v", e.ID, e.Cause) }
func (e *ReadError) Unwrap() error { return e.Cause }

// HostOf gives the kind of host that an error of this package is about. For any other error, it gives Route 53.
func HostOf(err error) dns.HostKind {
	var id dns.ZoneID
	if notFound, ok := errors.AsType[*NotFoundError](err); ok && notFound.Host != "" {
		return notFound.Host
	} else if unreachable, ok := errors.AsType[*UnreachableError](err); ok {
		id = unreachable.ID
	} else if delegated, ok := errors.AsType[*DelegatedError](err); ok {
		id = delegated.Zone.ID
	} else if unread, ok := errors.AsType[*ReadError](err); ok {
		id = unread.ID
	}
	kind, _ := id.Split()
	return kind
}

// SearchError says that the zones could not be listed.
type SearchError struct {
	Name  dns.Name
	Cause error
}

func (e *SearchError) Error() string {
	return fmt.Sprintf("looking for the zone of %s: %v", e.Name, e.Cause)
}
func (e *SearchError) Unwrap() error { return e.Cause }

// OutsideError says that a record cannot be in the zone given for it.
type OutsideError struct {
	Name dns.Name
	Zone dns.ZoneInfo
	// OfACM means that the name is one that ACM chose, and so is whole.
	OfACM bool
}

func (e *OutsideError) Error() string {
	if e.Name == e.Zone.Name {
		return fmt.Sprintf("%s is the apex of zone %s, where DNS allows no CNAME. "+
			"Give the validation record's own name, such as _3f2a.%[1]s, or another type",
			e.Name, e.Zone.ID)
	} else if e.OfACM {
		return fmt.Sprintf("%s validates %s, which is not in zone %s. If a loop gives every validation option to "+
			`this zone, add a filter to it: if endswith(".${option.domain_name}", ".%s")`,
			e.Name, e.Name.Parent(), e.Zone, e.Zone.Name)
	}
	return fmt.Sprintf("%s is not in zone %s. Names are full names: did you mean %s? "+
		"If the name is right, give the zone that holds it",
		e.Name, e.Zone, e.probablyMeant())
}

// probablyMeant reads the name as relative to the zone, or as cut short.
func (e *OutsideError) probablyMeant() dns.Name {
	for tail := e.Name.Parent(); tail != ""; tail = tail.Parent() {
		if rest, overlaps := strings.CutPrefix(string(e.Zone.Name), string(tail)+"."); overlaps {
			return e.Name + "." + dns.Name(rest)
		}
	}
	return e.Name + "." + e.Zone.Name
}
