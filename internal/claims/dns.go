package claims

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"terraform-provider-shared/internal/ledger"
)

// DNS is Route 53 under one set of credentials. Its methods may be called
// concurrently, retry what is worth retrying, and stop when the context ends.
type DNS interface {
	// Zone describes a zone, or fails with ErrNoZone.
	Zone(ctx context.Context, id ZoneID) (Zone, error)
	// PublicZones lists every public zone, with only ID and Name set.
	PublicZones(ctx context.Context) ([]Zone, error)
	// List reads from a name onward; the empty name is the start of the zone.
	// The page need not be a snapshot. An error never stands for "no records".
	List(ctx context.Context, zone ZoneID, from ledger.Name) (Page, error)
	// Change applies a batch whole or not at all. After any error, even
	// ErrRefused, an earlier attempt may have applied it.
	Change(ctx context.Context, zone ZoneID, changes []ledger.Change) (ChangeID, error)
	// Propagated reports whether a change is on all name servers, or fails with
	// ErrChangeLost.
	Propagated(ctx context.Context, id ChangeID) (bool, error)
}

// Errors that the DNS and Certificates interfaces wrap. Any other error says
// nothing about what exists or what happened.
var (
	ErrNoZone        = errors.New("the hosted zone is gone or is in another account")
	ErrRefused       = errors.New("the change was refused")
	ErrChangeLost    = errors.New("the change was lost before it propagated")
	ErrDenied        = errors.New("access was denied")
	ErrNoCertificate = errors.New("ACM does not have the certificate")
)

// ZoneID is a hosted zone's id with no "/hostedzone/" prefix.
type ZoneID string

// ChangeID names a batch that Route 53 accepted.
type ChangeID string

var zoneIDPattern = regexp.MustCompile(`^(?:/?(?i:hostedzone)/)?([A-Za-z0-9]{1,32})$`)

// ParseZoneID reads an id with or without its prefix.
func ParseZoneID(text string) (ZoneID, error) {
	match := zoneIDPattern.FindStringSubmatch(strings.TrimSpace(text))
	if match == nil {
		return "", fmt.Errorf("%+.80q is not a hosted zone id; give one such as Z0123456789ABCDEFGHIJ", text)
	}
	return ZoneID(strings.ToUpper(match[1])), nil
}

// Zone is a hosted zone.
type Zone struct {
	ID          ZoneID
	Name        ledger.Name
	NameServers []ledger.Name
	Private     bool
	// MayLoseChanges means accelerated recovery: a failover drops pending changes.
	MayLoseChanges bool
	// Locked means that the zone takes no changes for some minutes.
	Locked bool
}

func (z Zone) String() string { return fmt.Sprintf("%s (%s)", z.Name, z.ID) }

// holds reports whether a CNAME can have this name, which the apex cannot.
func (z Zone) holds(name ledger.Name) bool { return name != z.Name && name.Within(z.Name) }

// Page holds every set of every name from its start up to, but not including, Next.
type Page struct {
	Sets []ledger.RecordSet
	// Next is empty at the end of the zone.
	Next ledger.Name
}

// Place is where a record is.
type Place struct {
	Zone ZoneID
	Name ledger.Name
}

func (p Place) String() string { return fmt.Sprintf("%s in zone %s", p.Name, p.Zone) }

// Record is a CNAME that someone wants.
type Record struct {
	Place
	Target ledger.Name
}
