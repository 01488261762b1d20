package claims

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"time"
)

// catalog shares answers about certificates between callers.
type catalog struct {
	acm          Certificates
	whoami       memo[struct{}, Identity]
	enabled      memo[struct{}, RegionList]
	listings     memo[Region, []Summary]
	descriptions memo[ARN, Certificate]
	lastListed   atomic.Pointer[time.Time]
}

// listing is one region's answer.
type listing struct {
	region    Region
	summaries []Summary
	err       error
}

func (c *catalog) identity(ctx context.Context) (Identity, error) {
	identity, err := c.whoami.get(ctx, struct{}{}, forever, c.acm.Identity)
	if err != nil {
		return Identity{}, fmt.Errorf("finding the account of the credentials: %w", err)
	}
	return identity, nil
}

func (c *catalog) regions(ctx context.Context) (RegionList, error) {
	regions, err := c.enabled.get(ctx, struct{}{}, forever, c.acm.Regions)
	if err != nil {
		return RegionList{}, fmt.Errorf("listing the enabled regions: %w", err)
	}
	return regions, nil
}

// list asks the regions in parallel.
func (c *catalog) list(ctx context.Context, regions []Region, maxAge time.Duration) []listing {
	listings := make([]listing, len(regions))
	var asking sync.WaitGroup
	for i, region := range regions {
		asking.Go(func() {
			summaries, err := c.listings.get(ctx, region, maxAge, func(ctx context.Context) ([]Summary, error) {
				defer func() { c.lastListed.Store(new(time.Now())) }()
				return c.acm.List(ctx, region)
			})
			if err != nil {
				err = fmt.Errorf("listing the certificates of %s: %w", region, err)
			}
			listings[i] = listing{region, summaries, err}
		})
	}
	asking.Wait()
	return listings
}

// warm reports whether a scan would probably cost no request.
func (c *catalog) warm() bool {
	last := c.lastListed.Load()
	return last != nil && time.Since(*last) < recent
}

func (c *catalog) describe(ctx context.Context, arn ARN, maxAge time.Duration) (Certificate, error) {
	certificate, err := c.descriptions.get(ctx, arn, maxAge, func(ctx context.Context) (Certificate, error) {
		return c.acm.Describe(ctx, arn)
	})
	if err != nil {
		return Certificate{}, fmt.Errorf("describing %s: %w", arn, err)
	}
	return certificate, nil
}
