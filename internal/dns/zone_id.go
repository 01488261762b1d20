package dns

import (
	"fmt"
	"regexp"
	"strings"

	"terraform-provider-shared/internal/text"
)

// HostKind names a kind of DNS host.
type HostKind string

// Route53 is the host of every id that names no other.
const Route53 HostKind = "route53"

// ZoneNoun is what the host calls a zone.
func (k HostKind) ZoneNoun() string {
	if k == Route53 {
		return "hosted zone"
	}
	return "zone"
}

// ZoneID is a host's own id for a zone, after "kind:" unless that is [Route53].
// One that a person typed may lack its kind, until [Host.Qualify] gives it.
type ZoneID string

// NewZoneID qualifies a host's own id.
func NewZoneID(kind HostKind, local string) ZoneID { return ZoneID(string(kind) + ":" + local) }

// Split gives the two parts of a qualified id.
func (id ZoneID) Split() (kind HostKind, local string) {
	if prefix, rest, qualified := strings.Cut(string(id), ":"); qualified {
		return HostKind(prefix), rest
	}
	return Route53, string(id)
}

// Kind is the host of a qualified id.
func (id ZoneID) Kind() HostKind {
	kind, _ := id.Split()
	return kind
}

// IsName reports whether the id is only the zone's name, so that several servers may each have such a zone.
func (id ZoneID) IsName() bool { return strings.Contains(string(id), ".") }

var (
	bareID = regexp.MustCompile(`^(?:/?hostedzone/)?([a-z0-9]{1,32})$`)
	nameID = regexp.MustCompile(`^(?:[a-z0-9]{1,16}:)?[a-z0-9_][a-z0-9_.-]{0,252}$`)
)

// ZoneIDForms completes "give ...".
const ZoneIDForms = "an id such as Z0123456789ABCDEFGHIJ for Route 53, the zone's 32 hex digits for Cloudflare, " +
	"or the zone's name for an RFC 2136 server"

// ParseZoneID reads an id that a person typed.
func ParseZoneID(typed string) (ZoneID, error) {
	id := strings.ToLower(text.Trim(typed))
	if match := bareID.FindStringSubmatch(id); match != nil {
		return ZoneID(strings.ToUpper(match[1])), nil
	}
	id = strings.TrimSuffix(id, ".")
	if nameID.MatchString(id) && strings.ContainsAny(id, ".:") {
		return ZoneID(id), nil
	}
	return "", fmt.Errorf("%+.80q is not a hosted zone id; give %s", typed, ZoneIDForms)
}
