// Package calls holds what all calls to AWS share: a pace that adapts to
// throttling, and errors in plain words.
package calls

import (
	"context"
	"sync"
	"time"

	"github.com/aws/smithy-go/middleware"
	"golang.org/x/sync/semaphore"
	"golang.org/x/time/rate"
)

const (
	// maxInFlight bounds how many requests are throttled before the pace sets in.
	maxInFlight = 8
	// The rate falls by a fraction when throttled, at most once per settling time,
	// and rises a little with each success.
	fall     = 0.8
	settling = time.Second
	recovery = 0.05
	probe    = 0.01
	// slowest is a fraction of the quota, which others may be using too.
	slowest = 0.2
)

// Pace is one rate limit of AWS's. It holds nothing back until a request is throttled.
// The SDK's adaptive mode does not serve: it belongs to one client and bounds no burst.
type Pace struct {
	quota    rate.Limit
	limiter  *rate.Limiter
	inFlight *semaphore.Weighted

	mu   sync.Mutex
	fell time.Time
}

// NewPace takes the documented requests a second.
func NewPace(quota rate.Limit) *Pace {
	return &Pace{quota: quota, limiter: rate.NewLimiter(rate.Inf, 1), inFlight: semaphore.NewWeighted(maxInFlight)}
}

// Apply is an API option of the SDK. It paces every attempt, before it is signed.
func (p *Pace) Apply(stack *middleware.Stack) error {
	return stack.Finalize.Insert(middleware.FinalizeMiddlewareFunc("Pace", p.handle), "Retry", middleware.After)
}

func (p *Pace) handle(ctx context.Context, in middleware.FinalizeInput, next middleware.FinalizeHandler) (
	out middleware.FinalizeOutput, metadata middleware.Metadata, err error,
) {
	if err := p.inFlight.Acquire(ctx, 1); err != nil {
		return out, metadata, err
	}
	defer p.inFlight.Release(1)
	if p.limiter.Wait(ctx) != nil {
		<-ctx.Done() // The limiter gives up early when it sees that the deadline is too near.
		return out, metadata, ctx.Err()
	}
	out, metadata, err = next.HandleFinalize(ctx, in)
	p.adapt(Throttled(err))
	return out, metadata, err
}

func (p *Pace) adapt(throttled bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	switch now := p.limiter.Limit(); {
	case throttled && time.Since(p.fell) > settling:
		p.fell = time.Now()
		p.limiter.SetLimit(max(fall*min(now, p.quota/fall), slowest*p.quota))
	case !throttled && now != rate.Inf:
		// Far below the quota it recovers fast, and above it probes slowly.
		p.limiter.SetLimit(now + recovery*max(p.quota-now, 0) + probe)
	}
}
