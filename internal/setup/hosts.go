package setup

import (
	"cmp"
	"fmt"

	"github.com/samber/lo"

	"terraform-provider-shared/internal/dns"
	"terraform-provider-shared/internal/hosts/cloudflare"
	"terraform-provider-shared/internal/hosts/rfc2136"
	"terraform-provider-shared/internal/zones"
)

// Host is a DNS host other than Route 53, for some domains or with none for every name.
type Host struct {
	Domains []dns.Name
	Config  HostConfig
}

// HostConfig is the settings of one host.
type HostConfig interface {
	Kind() dns.HostKind
	// Open makes no request. What is not set comes from the host's usual variables.
	Open() (dns.Host, error)
}

type (
	// Cloudflare is the settings of that host.
	Cloudflare = cloudflare.Config
	// RFC2136 is the settings of a name server.
	RFC2136 = rfc2136.Config
)

// checkOverlap refuses two kinds of host that are given the same names.
func checkOverlap(routes []zones.Route) error {
	taken := map[dns.Name]dns.HostKind{}
	for _, route := range routes {
		kind := cmp.Or(route.Kind, dns.Route53)
		for _, names := range lo.CoalesceSliceOrEmpty(route.Domains, []dns.Name{"every name"}) {
			if first := taken[names]; first != "" && first != kind {
				return fmt.Errorf("both %s and %s are to serve %s; give each host only its own domains", first, kind, names)
			}
			taken[names] = kind
		}
	}
	return nil
}
