package zones

import (
	"errors"
	"fmt"

	"github.com/samber/lo"

	"terraform-provider-shared/internal/dns"
	"terraform-provider-shared/internal/text"
)

// ErrUnusable is the class of the errors which say that no usable zone was found or given for a name.
var ErrUnusable = errors.New("no usable zone")

// The kinds of [ErrUnusable].
var (
	ErrNotFound    = dns.Errorf(ErrUnusable, "a search found no zone")
	ErrAmbiguous   = dns.Errorf(ErrUnusable, "several zones of one name cannot be told apart")
	ErrPrivate     = dns.Errorf(ErrUnusable, "the zone is private")
	ErrDelegated   = dns.Errorf(ErrUnusable, "the zone hands the name to other name servers")
	ErrTwoDepths   = dns.Errorf(ErrUnusable, "a parent delegates the name twice, so resolvers may follow either")
	ErrUndelegated = dns.Errorf(ErrUnusable, "the zone's parent does not lead to it")
	ErrWrongHost   = dns.Errorf(ErrUnusable, "the id is not of the host to which the name is routed")
)

// The other classes of this package's errors.
var (
	ErrElsewhere = errors.New("the resolver has other name servers than the zone's")
	ErrNoHost    = dns.Errorf(dns.ErrDenied, "the zone's host is not configured any more")
	ErrUnread    = errors.New("a zone could not be read")
	ErrSearch    = errors.New("the zones above a name could not be listed")
	ErrList      = errors.New("the zones of a host could not be listed")
)

// Unreachable reports whether an error says that a zone is gone or is denied to us.
func Unreachable(err error) bool {
	return errors.Is(err, dns.ErrNoZone) || errors.Is(err, dns.ErrDenied)
}

// NotFound is the error of a search at one kind of host, which is empty for Route 53.
func NotFound(name dns.Name, host dns.HostKind) error {
	if host == "" {
		return dns.Errorf(ErrNotFound, "no public hosted zone holds %s", name)
	}
	return dns.AtHost(host, dns.Errorf(ErrNotFound, "no zone at %s holds %s", host, name))
}

// Unlisted is the error for a host whose zones could not be listed.
func Unlisted(cause error) error { return dns.Errorf(ErrList, "listing the zones: %w", cause) }

func searchFailed(name dns.Name, cause error) error {
	return dns.Errorf(ErrSearch, "looking for the zone of %s: %w", name, cause)
}

func noHost(id dns.ZoneID) error {
	return dns.Errorf(ErrNoHost, "zone %s is at %s, for which no credentials are configured", id, id.Kind())
}

func delegated(name dns.Name, zone dns.ZoneInfo, cut dns.Set) error {
	how := fmt.Sprintf("has a %s at %s", cut.Type, cut.Name)
	if cut.Type == dns.NS {
		how = fmt.Sprintf("delegates %s to %s", cut.Name, text.Join(cut.Targets()))
	}
	err := dns.Errorf(ErrDelegated, "zone %s %s, so a record for %s in it is never seen", zone, how, name)
	return dns.AtHost(zone.ID.Kind(), err)
}

// whyNotTo says why a zone does not lead to one below it.
func (c *candidate) whyNotTo(child dns.ZoneInfo, name dns.Name) error {
	if len(c.cuts) > 1 {
		upper, lower := c.cuts[0], c.cuts[1]
		return dns.Errorf(ErrTwoDepths, "zone %s delegates both %s (to %s) and %s (to %s), so DNS may look for %s in "+
			"either. Remove the NS record for %[4]s from that zone",
			c.Info, upper.Name, text.Join(upper.Targets()), lower.Name, text.Join(lower.Targets()), name)
	}
	next := fmt.Sprintf("Add an NS record for %s to the parent, with the values", child.Name)
	if len(c.cuts) == 1 && c.cuts[0].Name == child.Name {
		next = fmt.Sprintf("The parent names %s. If this zone is the right one, change that NS record to",
			text.Join(c.cuts[0].Targets()))
	}
	return dns.Errorf(ErrUndelegated, "zone %s is not delegated from its parent %s, so DNS does not look in it. %s %s",
		child, c.Info, next, text.Join(child.Servers()))
}

// elsewhere takes the servers that the resolver has at a zone's apex, or on the way to a name.
func elsewhere(zone dns.ZoneInfo, at dns.Name, servers []dns.Name) error {
	found := lo.Ternary(len(servers) > 0, "the name servers "+text.Join(servers), "no name servers")
	return dns.Errorf(ErrElsewhere, "public DNS has %s for %s, but zone %s is served by %s",
		found, at, zone.ID, text.Join(zone.Servers()))
}
