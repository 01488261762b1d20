package messages

import (
	"errors"
	"fmt"

	"terraform-provider-shared/internal/claims"
	"terraform-provider-shared/internal/dns"
	"terraform-provider-shared/internal/setup"
	"terraform-provider-shared/internal/zones"
)

// hostAdvice is the next step in the terms of one kind of DNS host.
type hostAdvice struct {
	// elsewhere is for a zone that the host does not have.
	elsewhere string
	// denied is for one that may not be read or changed.
	denied string
}

var adviceByHost = map[dns.HostKind]hostAdvice{
	dns.Route53: {
		elsewhere: "If the zone is in another account, add a dns_role for it or set SHARED_DNS_ROLE_ARN; " +
			"if it is at another DNS host, add a cloudflare or rfc2136 block.",
		denied: "The permissions guide has policies to copy. " +
			"If the zone is in another account, add a dns_role for it or set SHARED_DNS_ROLE_ARN.",
	},
	setup.Cloudflare{}.Kind(): {
		elsewhere: "Check that the token covers the zone, and that the domains of the cloudflare block are all there.",
		denied:    "The token needs Zone Read and DNS Write on the zone.",
	},
	setup.RFC2136{}.Kind(): {
		elsewhere: "Check that the server in the rfc2136 block is the zone's primary, " +
			"and that the block's domains are all there.",
		denied: "Let the TSIG key update CNAME, TXT and CAA records in the zone's update policy.",
	},
}

func zoneAdvice(err error) string {
	const exclude = " To add a certificate's record yourself, list the name in exclude_domains."
	host := adviceByHost[dns.HostOf(err)]
	switch {
	case errors.Is(err, zones.ErrNotFound):
		return "Check that this is the full name. " + host.elsewhere + exclude
	case errors.Is(err, zones.ErrDelegated):
		return "The record belongs in the zone that those servers serve. " +
			"If zone_id or zone_ids names this one, change or remove it. " + host.elsewhere + exclude
	case errors.Is(err, zones.ErrElsewhere):
		return "Set zone_id to the zone that those servers serve, or leave it out. If this one is about to serve, " +
			"nothing is wrong."
	case errors.Is(err, zones.ErrAmbiguous):
		return "Set zone_id to the one that the domain is delegated to."
	case errors.Is(err, zones.ErrPrivate):
		return "Set zone_id to that zone."
	case errors.Is(err, zones.ErrWrongHost):
		return "Give the id that the name's own host uses, or leave it out to have the zone found. " +
			"If you gave none, the id is from before the name's host changed: plan again, with a refresh."
	case errors.Is(err, claims.ErrDomain):
		return "Give that name its public zone in zone_ids, or list it in exclude_domains."
	case errors.Is(err, dns.ErrDenied):
		return "Allow that. " + host.denied
	case errors.Is(err, dns.ErrNoZone):
		return "Check the id. " + host.elsewhere
	}
	return ""
}

func deniedAdvice(err error) string {
	denied := adviceByHost[dns.HostOf(err)].denied
	failed, atPlace := errors.AsType[*claims.PlaceError](err)
	switch {
	case errors.Is(err, zones.ErrNoHost):
		return "Put that host's block back on the provider until the claim is released."
	case errors.Is(err, zones.ErrSearch):
		return "Allow that action, or set zone_id to skip the search."
	case atPlace:
		return fmt.Sprintf("The credentials must be able to read the zone, and to create and delete both the record "+
			"and its sidecar, a TXT record at %s. %s", failed.Place.Sidecar(), denied)
	case errors.Is(err, zones.ErrUnread):
		return "Allow that. " + denied
	}
	return "Allow that action. The permissions guide has policies to copy."
}
