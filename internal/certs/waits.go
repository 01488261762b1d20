package certs

import (
	"context"
	"time"

	"terraform-provider-shared/internal/dns"
	"terraform-provider-shared/internal/memo"
	"terraform-provider-shared/internal/wait"
)

const (
	// newCertificateLag is how long a new certificate may be missing from ACM.
	newCertificateLag = 20 * time.Second

	// idleGrace is for the same destroy to delete a certificate that is no longer in use.
	idleGrace = 15 * time.Second

	quickPoll    = 1500 * time.Millisecond
	quickPollFor = 2 * time.Minute
	slowPoll     = 5 * time.Second
	gracePoll    = 3 * time.Second
)

// AwaitUnused polls a certificate until ACM stops saying that it is in use, and
// reports whether it did. Each certificate gets one grace per run, however many
// records wait for it, and no wait goes past latest.
func (c *Catalog) AwaitUnused(ctx context.Context, arn ARN, latest time.Time) bool {
	end, exported := c.endOfGrace(arn, c.Grace), c.latestScan.Load().isExported(arn)

	for {
		left := min(time.Until(end), time.Until(latest))
		if left <= 0 || wait.Sleep(ctx, min(gracePoll, left)) != nil {
			return false
		}
		polling, cancel := context.WithTimeout(ctx, silenceLimit)
		described, err := c.describe(polling, arn, memo.Recent)
		cancel()
		if err == nil && (described.value.Status.Dead() || !described.value.InUse && !exported) {
			return true
		}
	}
}

// AwaitDeletes pauses for idle certificates to be deleted, and reports whether it did. All share one grace per run.
func (c *Catalog) AwaitDeletes(ctx context.Context, latest time.Time) bool {
	left := min(time.Until(c.endOfGrace(ARN{}, idleGrace)), time.Until(latest))
	return left > 0 && wait.Sleep(ctx, min(quickPoll, left)) == nil
}

func (c *Catalog) endOfGrace(arn ARN, grace time.Duration) time.Time {
	c.mu.Lock()
	defer c.mu.Unlock()
	if _, begun := c.graceEnds[arn]; !begun {
		c.graceEnds[arn] = time.Now().Add(grace)
	}
	return c.graceEnds[arn]
}

// Watch polls one certificate.
type Watch struct {
	Catalog *Catalog
	ARN     ARN
	// Seen means that the certificate is not new, so that its absence is final.
	Seen bool
	// Last is the latest description.
	Last Certificate
}

// Until polls until done says so or fails, or the certificate is dead.
func (w *Watch) Until(ctx context.Context, done func(Certificate) (bool, error)) error {
	for start := time.Now(); ; {
		certificate, err := w.Catalog.Describe(ctx, w.ARN, dns.Fresh)
		if err != nil {
			return err
		}
		if certificate.Status != Deleted || w.Seen || time.Since(start) > newCertificateLag {
			w.Last, w.Seen = certificate, true
			if certificate.Status.Dead() {
				return certificate.Failure()
			}
			if finished, err := done(certificate); finished || err != nil {
				return err
			}
		}
		pause := quickPoll
		if time.Since(start) > quickPollFor {
			pause = slowPoll
		}
		if err := wait.Sleep(ctx, pause); err != nil {
			return err
		}
	}
}

// HasRecords is a test for [Watch.Until]: ACM has chosen the record of every name.
func HasRecords(c Certificate) (bool, error) {
	if !c.mayBeByDNS() {
		return false, dns.Errorf(ErrNotByDNS, "%s is not validated by DNS (it is %s), so it has no records to claim", c.ARN,
			c.Method)
	}
	return !c.Unclear(), nil
}
