package certs

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/samber/lo"
	"github.com/samber/lo/parallel"

	"terraform-provider-shared/internal/dns"
	"terraform-provider-shared/internal/fanout"
	"terraform-provider-shared/internal/text"
)

// scan is the certificates of every region that answered.
type scan struct {
	Index
	// asked is when its oldest list was asked for.
	asked    time.Time
	answered []Region
	failures []error
}

// scan lists the configured regions, or else the enabled ones, and the extra ones too.
func (c *Catalog) scan(ctx context.Context, freshness dns.Freshness, extra ...Region) *scan {
	regions, regionsErr := c.regions(ctx)
	regions = slices.Compact(slices.Sorted(slices.Values(slices.Concat(regions, extra))))
	shared, err := c.scans.Get(ctx, text.Join(regions), maxAge(freshness), func(ctx context.Context) (*scan, error) {
		s := c.listAll(ctx, regions, freshness)
		c.latestScan.Store(s)
		return s, s.incomplete(nil)
	})
	if shared == nil {
		return &scan{failures: []error{err}}
	}
	s := *shared
	if regionsErr != nil {
		s.failures = append([]error{regionsErr}, s.failures...)
	}
	return &s
}

func (c *Catalog) listAll(ctx context.Context, regions []Region, freshness dns.Freshness) *scan {
	type answer struct {
		dated[[]Summary]
		err error
	}
	s := &scan{asked: time.Now()}
	answers := parallel.Map(regions, func(region Region, _ int) answer {
		listing, err := c.list(ctx, region, freshness)
		return answer{dated: listing, err: err}
	})
	for i, listing := range answers {
		if listing.err != nil {
			s.failures = append(s.failures, listing.err)
			continue
		}
		s.answered, s.asked = append(s.answered, regions[i]), lo.Earliest(s.asked, listing.asked)
		s.summaries = append(s.summaries, listing.value...)
	}
	s.Index = NewIndex(s.summaries)
	return s
}

// incomplete gives an [*IncompleteError], or nil. It takes the failure of a description, if there was one.
func (s *scan) incomplete(undescribed error) error {
	failures := lo.Compact(append(slices.Clone(s.failures), undescribed))
	if len(failures) == 0 {
		return nil
	}
	return &IncompleteError{Failures: failures, Answered: s.answered, Unanswered: len(s.failures) > 0}
}

func (s *scan) isExported(arn ARN) bool {
	return s != nil && slices.ContainsFunc(s.byRef[arn.Ref()], func(i int) bool { return s.summaries[i].Exported })
}

// Summaries lists the certificates of every region, once per run. The error is an [*IncompleteError].
func (c *Catalog) Summaries(ctx context.Context) ([]Summary, error) {
	s := c.scan(ctx, dns.Cached)
	return slices.Clone(s.summaries), s.incomplete(nil)
}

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
