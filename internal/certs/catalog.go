// Package certs knows what certificates need: it checks them before a
// delete, and it waits for issuance and for a certificate to fall out of use.
// It uses no SDK. Which certificates keep a record is the ledger's to say.
package certs

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"terraform-provider-shared/internal/dns"
	"terraform-provider-shared/internal/memo"
)

// silenceLimit is how long a region has to list its certificates.
const silenceLimit = 20 * time.Second

// Policy is how the user wants certificates checked.
type Policy struct {
	// Off skips the check, unless a resource asks for it.
	Off bool
	// Grace is how long a destroy waits for ACM to stop saying "in use".
	Grace time.Duration
	// Regions replaces the list of enabled regions.
	Regions []Region
}

// Catalog shares answers about certificates between the callers of one process.
type Catalog struct {
	Policy
	source Source

	identity     memo.One[Identity]
	enabled      memo.One[[]Region]
	listings     memo.Memo[Region, dated[[]Summary]]
	descriptions memo.Memo[ARN, dated[Certificate]]
	reports      memo.Memo[ARN, Certificate]
	// scans are keyed by their regions.
	scans      memo.Memo[string, *scan]
	latestScan atomic.Pointer[scan]

	mu sync.Mutex
	// silent holds what has been given up on for this run. The empty region is the list of regions.
	silent    map[Region]error
	graceEnds map[ARN]time.Time
}

// dated is an answer with the time at which it was asked for.
type dated[T any] struct {
	value T
	asked time.Time
}

// NewCatalog makes no request.
func NewCatalog(source Source, policy Policy) *Catalog {
	return &Catalog{source: source, Policy: policy, silent: map[Region]error{}, graceEnds: map[ARN]time.Time{}}
}

// Identity says whose the credentials are.
func (c *Catalog) Identity(ctx context.Context) (Identity, error) {
	identity, err := c.identity.Get(ctx, memo.Forever, c.source.Identity)
	if err != nil {
		return Identity{}, fmt.Errorf("finding the account of the credentials: %w", err)
	}
	return identity, nil
}

// unlessSilent makes a request with a limit on its time, and pays that limit once per run.
func unlessSilent[T any](
	ctx context.Context, c *Catalog, region Region, ask func(context.Context) (T, error),
) (T, error) {
	c.mu.Lock()
	given := c.silent[region]
	c.mu.Unlock()
	if given != nil {
		return *new(T), given
	}
	ctx, cancel := context.WithTimeout(ctx, silenceLimit)
	defer cancel()
	answer, err := ask(ctx)
	if err != nil && ctx.Err() != nil {
		err = fmt.Errorf("there was no usable answer in %s", silenceLimit)
		c.mu.Lock()
		defer c.mu.Unlock()
		c.silent[region] = err
	}
	return answer, err
}

func (c *Catalog) regions(ctx context.Context) ([]Region, error) {
	if len(c.Regions) > 0 {
		return c.Regions, nil
	}
	regions, err := c.enabled.Get(ctx, memo.Forever, func(ctx context.Context) ([]Region, error) {
		identity, err := c.Identity(ctx)
		if err != nil {
			return nil, err
		}
		return unlessSilent(ctx, c, "", func(ctx context.Context) ([]Region, error) {
			return c.source.Regions(ctx, identity.Partition)
		})
	})
	if err != nil {
		return regions, fmt.Errorf("listing the enabled regions: %w", err)
	}
	return regions, nil
}

func (c *Catalog) list(ctx context.Context, region Region, freshness dns.Freshness) (dated[[]Summary], error) {
	listing, err := c.listings.Get(ctx, region, maxAge(freshness), func(ctx context.Context) (dated[[]Summary], error) {
		return unlessSilent(ctx, c, region, func(ctx context.Context) (dated[[]Summary], error) {
			asked := time.Now()
			summaries, err := c.source.List(ctx, region)
			return dated[[]Summary]{value: summaries, asked: asked}, err
		})
	})
	if err != nil {
		return listing, fmt.Errorf("listing the certificates of %s: %w", region, err)
	}
	return listing, nil
}

// maxAge lets a cached answer serve the whole run, and a fresh one the callers of the same moment.
func maxAge(freshness dns.Freshness) time.Duration {
	if freshness == dns.Fresh {
		return memo.Recent
	}
	return memo.Forever
}

// List gives the certificates of one region.
func (c *Catalog) List(ctx context.Context, region Region, freshness dns.Freshness) ([]Summary, error) {
	listing, err := c.list(ctx, region, freshness)
	return listing.value, err
}

// describe gives a certificate that ACM does not have as Deleted.
func (c *Catalog) describe(ctx context.Context, arn ARN, maxAge time.Duration) (dated[Certificate], error) {
	described, err := c.descriptions.Get(ctx, arn, maxAge, func(ctx context.Context) (dated[Certificate], error) {
		asked := time.Now()
		certificate, err := c.source.Describe(ctx, arn)
		if errors.Is(err, ErrNoCertificate) {
			certificate, err = Certificate{ARN: arn, Status: Deleted}, nil
		}
		return dated[Certificate]{value: certificate, asked: asked}, err
	})
	if err != nil {
		return described, fmt.Errorf("describing %s: %w", arn, err)
	}
	return described, nil
}

// Describe gives a certificate of the credentials' own account.
func (c *Catalog) Describe(ctx context.Context, arn ARN, freshness dns.Freshness) (Certificate, error) {
	identity, err := c.Identity(ctx)
	if err != nil {
		return Certificate{}, err
	}
	if identity != arn.Identity {
		return Certificate{}, dns.Errorf(ErrOtherAccount, "%s belongs to account %s, but the credentials are for "+
			"account %s in partition %s, so ACM cannot show it", arn, arn.Account, identity.Account, identity.Partition)
	}
	described, err := c.describe(ctx, arn, freshness.MaxAge(memo.Forever))
	return described.value, err
}

// Report is [Catalog.Describe] for a caller that can do without the answer. It
// asks once per run, whatever comes of that, and does not wait for a silent region.
func (c *Catalog) Report(ctx context.Context, arn ARN) (Certificate, error) {
	answer, err := c.reports.Get(ctx, arn, memo.Forever, func(ctx context.Context) (Certificate, error) {
		certificate, err := unlessSilent(ctx, c, arn.Region, func(ctx context.Context) (Certificate, error) {
			return c.Describe(ctx, arn, dns.Cached)
		})
		certificate.Unread = err
		return certificate, nil
	})
	return answer, cmp.Or(err, answer.Unread)
}

// Source is ACM under one set of credentials. Its methods may be called
// concurrently, retry what is worth retrying, and stop when the context ends.
type Source interface {
	// Identity says whose the credentials are.
	Identity(ctx context.Context) (Identity, error)
	// Regions lists the regions that the account can use. Beside an error, it
	// gives those that every account has.
	Regions(ctx context.Context, partition string) ([]Region, error)
	// List gives every certificate of a region, of every kind, or fails.
	List(ctx context.Context, region Region) ([]Summary, error)
	// Describe asks the ARN's own region.
	Describe(ctx context.Context, arn ARN) (Certificate, error)
}

// ErrNoCertificate may also mean that the certificate is new, or is another account's.
var ErrNoCertificate = errors.New("ACM does not have the certificate")
