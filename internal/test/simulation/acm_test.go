package simulation

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"terraform-provider-shared/internal/certs"
	"terraform-provider-shared/internal/dns"
)

type certificate struct {
	arn     certs.ARN
	records []dns.Record
	created time.Time
	// wildcard means that it is for the names under its records' domains.
	wildcard bool
	// inUseSince is zero while it is idle.
	inUseSince time.Time
	// stuck means that ACM does not issue it, and unclaimed that no configuration knows of it.
	issued, stuck, unclaimed, deleted bool
}

func (w *world) request(dice *rand.Rand, records []dns.Record) *certificate {
	c := &certificate{records: records, created: time.Now(), wildcard: dice.IntN(3) == 0}
	c.arn = certs.ARN{
		Identity: certificateAccount, Region: pick(dice, regions...), ID: fmt.Sprintf("%08d", len(w.certificates)),
	}
	w.certificates = append(w.certificates, c)
	w.log("certificate %s is requested for %v (wildcard: %t)", c.arn.ID, records, c.wildcard)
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

func (c *certificate) domain(record dns.Record) dns.Name {
	if c.wildcard {
		return "*." + record.Name.Parent()
	}
	return record.Name.Parent()
}

// issue does what ACM would do after a change to DNS. It takes either copy of a record
// that moves, so that a validation in the new zone can end before the delegation moves.
func (w *world) issue() {
	missing := func(r dns.Record) bool { return !w.entryOf(r, false).exists() && !w.entryOf(r, true).exists() }
	for _, c := range w.certificates {
		c.issued = c.issued || !c.stuck && !slices.ContainsFunc(c.records, missing)
	}
}

type acm struct{ *process }

func (a acm) Identity(ctx context.Context) (certs.Identity, error) {
	return a.account, a.Read(ctx, "identity", func() {})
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
			if c.arn.Identity == a.account && c.arn.Region == region && !c.deleted {
				summary := certs.Summary{ARN: c.arn, Status: c.status(), Public: true, InUse: !c.inUseSince.IsZero()}
				for _, record := range c.records {
					summary.Names = append(summary.Names, record.Name.Parent())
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
		described = certs.Certificate{
			ARN: arn, Status: c.status(), Method: certs.ByDNS, InUse: !c.inUseSince.IsZero(), Since: c.created,
		}
		for _, record := range c.records {
			proof := certs.Proof{Domain: c.domain(record), Record: record, Validated: c.issued}
			described.Proofs = append(described.Proofs, proof)
		}
		if c.deleted || arn.Identity != a.account {
			described = certs.Certificate{ARN: arn, Status: certs.Deleted}
		}
	})
	return described, err
}
