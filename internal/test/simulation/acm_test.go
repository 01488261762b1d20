package simulation

import (
	"context"
	"fmt"
	"slices"
	"time"

	"terraform-provider-shared/internal/certs"
	"terraform-provider-shared/internal/dns"
)

type certificate struct {
	arn     certs.ARN
	records []dns.Record
	created time.Time
	// inUseSince is zero while it is idle.
	inUseSince time.Time
	// stuck means that ACM does not issue it, and unclaimed that no configuration knows of it.
	issued, stuck, unclaimed, deleted bool
}

func (w *world) request(region certs.Region, records []dns.Record) *certificate {
	c := &certificate{
		arn: certs.ARN{Identity: identity, Region: region, ID: fmt.Sprintf("%08d", len(w.certificates))}, records: records, created: time.Now(),
	}
	w.certificates = append(w.certificates, c)
	w.log("certificate %s is requested for %v", c.arn.ID, records)
	return c
}

func (w *world) toggleUse(c *certificate) {
	if c.issued && c.inUseSince.IsZero() {
		c.inUseSince = time.Now()
	} else {
		c.inUseSince = time.Time{}
	}
	w.log("certificate %s is in use: %t", c.arn.ID, !c.inUseSince.IsZero())
}

func (c *certificate) status() certs.Status {
	if c.issued {
		return "ISSUED"
	}
	return certs.PendingValidation
}

// issue does what ACM would do after a change to DNS.
func (w *world) issue() {
	for _, c := range w.certificates {
		c.issued = c.issued || !c.stuck && !slices.ContainsFunc(c.records, func(r dns.Record) bool { return !holds(w.Sets, r) })
	}
}

type acm struct{ *process }

func (a acm) Identity(ctx context.Context) (certs.Identity, error) {
	return identity, a.Read(ctx, "identity", func() {})
}

func (acm) Regions(context.Context, string) ([]certs.Region, error) { return regions, nil }

func (a acm) List(ctx context.Context, region certs.Region) (summaries []certs.Summary, err error) {
	label := "certificates of " + string(region)
	fault := a.draw(label, slowRegion, deniedRegion)
	if fault == deniedRegion {
		return nil, dns.ErrDenied
	}
	err = a.Read(ctx, label, func() {
		for _, c := range a.certificates {
			if c.arn.Region == region && !c.deleted {
				summary := certs.Summary{ARN: c.arn, Status: c.status(), Public: true, InUse: !c.inUseSince.IsZero()}
				for _, record := range c.records {
					summary.Domains = append(summary.Domains, record.Name.Parent())
				}
				summaries = append(summaries, summary)
			}
		}
	})
	if fault == slowRegion && err == nil {
		err = pause(ctx, between(a.dice(a.name+label), 0, 40*time.Second))
	}
	if err != nil {
		return nil, err
	}
	return summaries, nil
}

func (a acm) Describe(ctx context.Context, arn certs.ARN) (described certs.Certificate, err error) {
	err = a.Read(ctx, "describe "+arn.ID, func() {
		a.issue()
		c := a.certificates[slices.IndexFunc(a.certificates, func(c *certificate) bool { return c.arn == arn })]
		described = certs.Certificate{ARN: arn, Status: c.status(), Method: certs.ByDNS, InUse: !c.inUseSince.IsZero(), Since: c.created}
		for _, record := range c.records {
			described.Proofs = append(described.Proofs, certs.Proof{Domain: record.Name.Parent(), Record: record, Validated: c.issued})
		}
		if c.deleted {
			described = certs.Certificate{ARN: arn, Status: certs.Deleted}
		}
	})
	return described, err
}
