package certs

import (
	"context"
	"fmt"
	"slices"

	"terraform-provider-shared/internal/dns"
	"terraform-provider-shared/internal/fanout"
)

// describesAtOnce, in each region, is enough to reach ACM's rate.
const describesAtOnce = 4

// DescribeAll describes listed certificates, once per run. One that it cannot has [Certificate.Unread].
// It leaves out those that are gone. The progress function is called concurrently.
func (c *Catalog) DescribeAll(ctx context.Context, listed []Summary, progress func()) []Certificate {
	regionOf := func(summary Summary) Region { return summary.ARN.Region }
	all := fanout.InGroups(listed, fanout.All, regionOf, func(inRegion []Summary) []Certificate {
		return fanout.Map(inRegion, describesAtOnce, func(summary Summary) Certificate {
			defer progress()
			return c.describeListed(ctx, summary)
		})
	})
	return slices.DeleteFunc(all, func(one Certificate) bool { return one.Status == Deleted })
}

func (c *Catalog) describeListed(ctx context.Context, summary Summary) Certificate {
	described, err := c.describe(ctx, summary.ARN, maxAge(dns.Cached))
	certificate := described.value
	if certificate.Status == Deleted && summary.InUse {
		// ACM deletes no certificate that is in use.
		err = fmt.Errorf("ACM lists %s as in use, but does not describe it; run again in a minute", summary.ARN)
	}
	if err != nil {
		certificate = Certificate{
			ARN: summary.ARN, Status: summary.Status, Names: summary.Names, Exportable: summary.Exportable,
			NotBefore: summary.NotBefore, NotAfter: summary.NotAfter, Unread: err,
		}
	}
	certificate.InUse = certificate.InUse || summary.InUse
	certificate.Exported = certificate.Exported || summary.Exported
	return certificate
}
