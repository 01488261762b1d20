package certs

import (
	"context"
	"slices"
	"sync/atomic"

	"github.com/samber/lo"
	"golang.org/x/sync/errgroup"

	"terraform-provider-shared/internal/memo"
)

// describesAtOnce, in each region, is enough to reach ACM's rate.
const describesAtOnce = 4

// Described is a live certificate, with whether it is in use or exported.
type Described struct {
	Certificate
	Active bool
}

// Inventory describes the live certificates that are chosen, once per run, and
// lists what it could not see. The progress function is called concurrently.
func (c *Catalog) Inventory(ctx context.Context, chosen func(Summary) bool, progress func(done, total int)) ([]Described, []error) {
	if _, err := c.Identity(ctx); err != nil {
		return nil, []error{err}
	}
	scanned := c.scan(ctx, "", memo.Forever)
	summaries := lo.Filter(scanned.value, func(s Summary, _ int) bool { return chosen(s) })
	all, failures := make([]Described, len(summaries)), make([]error, len(summaries))
	var done atomic.Int64
	var regions errgroup.Group
	for _, sameRegion := range lo.PartitionBy(lo.Range(len(summaries)), func(i int) Region { return summaries[i].ARN.Region }) {
		regions.Go(func() error {
			var describing errgroup.Group
			describing.SetLimit(describesAtOnce)
			for _, i := range sameRegion {
				describing.Go(func() error {
					described, err := c.describe(ctx, summaries[i].ARN, memo.Forever)
					all[i], failures[i] = Described{described.value, summaries[i].Active()}, err
					progress(int(done.Add(1)), len(summaries))
					return nil
				})
			}
			return describing.Wait()
		})
	}
	_ = regions.Wait()
	if scanned.Unanswered {
		failures = append(failures, &scanned.IncompleteError)
	}
	return slices.DeleteFunc(all, func(d Described) bool { return d.Status == "" || d.Status.Dead() }), lo.Compact(failures)
}

// Unclear reports whether ACM has not said how the certificate is validated, or with which records.
func (c Certificate) Unclear() bool {
	named, _ := HasRecords(c)
	return !named && c.mayBeByDNS()
}
