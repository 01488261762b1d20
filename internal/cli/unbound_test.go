package cli_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"terraform-provider-shared/internal/cli"
	"terraform-provider-shared/internal/test/awssim"
	"terraform-provider-shared/internal/test/nameserver"
	"terraform-provider-shared/internal/test/simtest"
)

func TestVerdictsThroughARealResolver(t *testing.T) {
	const healthy, lost, bogus, private, outside = "healthy.com", "lost.com", "bogus.com", "private.com", "outside.com"
	b := bed{Bed: &simtest.Bed{T: t, Server: awssim.New(awssim.Options{})}}
	internet := nameserver.Internet{
		Zones: map[string][]string{}, Bogus: []string{bogus},
		Private: map[string][]string{private: {private + ". 60 NS ns.corp.internal."}},
	}
	for _, domain := range []string{healthy, lost, bogus, private, outside} {
		name, target := simtest.Proof(domain)
		b.Serving(serving(domain))
		servers := []string{foreignServer}
		if domain != outside {
			zone := b.zoneIn(awssim.DefaultAccount, domain)
			zone.Put(name, "CNAME", target)
			servers = b.NameServers(zone.Zone)
		}
		if domain == lost {
			continue
		}
		internet.Zones[domain] = []string{name + ". CNAME " + target + ".", `@ CAA 0 issue "amazon.com"`}
		for _, server := range servers {
			internet.Zones[domain] = append(internet.Zones[domain], "@ NS "+server+".")
		}
	}
	flags := []string{"--certificate-regions=us-east-1", "--resolver=" + internet.Resolver(t)}

	verdicts := map[string]string{}
	for _, row := range result[renewalRow](b, cli.Failed, append(flags, "renewals")...) {
		verdicts[row.Names[0]] = row.Verdict
	}
	assert.Equal(t, map[string]string{
		healthy: "will_renew", outside: "will_renew", lost: "unknown", bogus: "unknown", private: "unknown",
	}, verdicts)
	output := b.says(cli.Failed, "renewals", flags...)
	for _, shown := range []string{"no name servers for " + lost, "SERVFAIL for " + bogus, "ns.corp.internal for " +
		private} {
		assert.Contains(t, output, shown)
	}
}
