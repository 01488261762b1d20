// Package truedns is what DNS really answers in a simulated world: a registry, delegations,
// wildcards, CNAMEs, CAA sets and domains that fail. It follows the RFCs, and shares no code
// with the product, so that tests can check the product's beliefs against it.
//
// Names are in lower case, and end with a dot. Values are in zone file form.
package truedns

import (
	"slices"
	"strings"
	"time"

	"github.com/miekg/dns"
)

// maxChain is how many CNAMEs a resolver follows before it gives up.
const maxChain = 8

// Zone is a zone as its name servers answer for it.
type Zone interface {
	// AnswersAt reports whether a name server is one of the zone's, under any of its names.
	AnswersAt(server string) bool
	// Values gives the set at exactly this name, and since when it has been served.
	Values(name, kind string) ([]string, time.Time)
	// Has reports whether anything is at or under a name.
	Has(name string) bool
}

// DNS is the whole tree. Its owner guards it.
type DNS struct {
	// Registry holds the name servers of each registered domain.
	Registry map[string][]string
	// Failing holds the code with which every query at or under a domain fails:
	// NXDOMAIN for one that is suspended, and SERVFAIL for one that is broken.
	Failing map[string]int
	// Public gives the public zones of one name, and Private the private ones.
	Public, Private func(apex string) []Zone
	// Outside answers for the name servers that have none of those zones.
	Outside func(name, kind string) []string
}

// Answer is the result of one lookup.
type Answer struct {
	Values []string
	Since  time.Time
	Rcode  int
}

func parentOf(name string) string {
	_, parent, _ := strings.Cut(name, ".")
	return parent
}

// downTo lists the names from just below an ancestor down to a name.
func downTo(name, ancestor string) []string {
	var path []string
	for ; name != ancestor && name != ""; name = parentOf(name) {
		path = append(path, name)
	}
	slices.Reverse(path)
	return path
}

// Registered gives the registered domain that a name is at or under, and its name servers.
func (d *DNS) Registered(name string) (domain string, servers []string) {
	for _, domain := range downTo(name, "") {
		if servers, registered := d.Registry[domain]; registered {
			return domain, servers
		}
	}
	return "", nil
}

// lastCut follows the registry and each delegation to a name. The zone is nil if the servers have none of ours.
func (d *DNS) lastCut(name string) (apex string, servers []string, zone Zone) {
	apex, servers = d.Registered(name)
	zone = d.zoneAt(apex, servers)
	for _, below := range downTo(name, apex) {
		if zone == nil {
			break
		}
		if delegated, _ := zone.Values(below, "NS"); len(delegated) > 0 {
			apex, servers, zone = below, delegated, d.zoneAt(below, delegated)
		}
	}
	return apex, servers, zone
}

// zoneAt asks the servers in turn, as a resolver does until one answers.
func (d *DNS) zoneAt(apex string, servers []string) Zone {
	for _, server := range servers {
		for _, zone := range d.Public(apex) {
			if zone.AnswersAt(dns.CanonicalName(server)) {
				return zone
			}
		}
	}
	return nil
}

// Serving gives the zone that answers for a name, or nil.
func (d *DNS) Serving(name string) Zone {
	_, _, zone := d.lastCut(name)
	return zone
}

// Lookup gives what the public sees at one name. It follows no CNAME.
func (d *DNS) Lookup(name, kind string) Answer {
	for _, domain := range downTo(name, "") {
		if code, fails := d.Failing[domain]; fails {
			return Answer{Rcode: code}
		}
	}
	switch apex, servers, zone := d.lastCut(name); {
	case name == apex && kind == "NS":
		return Answer{Values: servers}
	case zone != nil:
		return lookUpIn(zone, name, kind)
	case d.Outside != nil:
		return Answer{Values: d.Outside(name, kind), Since: time.Now()}
	}
	return Answer{Rcode: dns.RcodeNameError}
}

// LookupInside is Lookup from a network that has the private zones. The closest of them hides public DNS.
func (d *DNS) LookupInside(name, kind string) Answer {
	for apex := name; apex != ""; apex = parentOf(apex) {
		if zones := d.Private(apex); len(zones) > 0 {
			return lookUpIn(zones[0], name, kind)
		}
	}
	return d.Lookup(name, kind)
}

// lookUpIn follows RFC 4592: only the wildcard of the closest name that exists answers for one that does not.
func lookUpIn(zone Zone, name, kind string) Answer {
	if !zone.Has(name) {
		closest := parentOf(name)
		for closest != "" && !zone.Has(closest) {
			closest = parentOf(closest)
		}
		if name = "*." + closest; !zone.Has(name) {
			return Answer{Rcode: dns.RcodeNameError}
		}
	}
	values, since := zone.Values(name, kind)
	return Answer{Values: values, Since: since}
}
