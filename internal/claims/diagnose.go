package claims

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/samber/lo"
	"github.com/samber/lo/parallel"

	"terraform-provider-shared/internal/certs"
	"terraform-provider-shared/internal/dns"
	"terraform-provider-shared/internal/publicdns"
	"terraform-provider-shared/internal/renewal"
	"terraform-provider-shared/internal/zones"
)

const (
	// slowAfter is how long ACM must have waited before a resolver, which may see a private zone, is believed.
	slowAfter    = 10 * time.Minute
	recheckAfter = time.Minute
	// diagnosisLimit is the most that an explanation may delay anything.
	diagnosisLimit = 3 * time.Second
)

// ErrStillPending says that ACM has been waiting for records for too long.
var ErrStillPending = errors.New("ACM is still waiting for its records")

// StuckError says why a certificate is not issued or renewed, name by name.
type StuckError struct {
	Cause       error
	Certificate certs.Certificate
	Names       []StuckName
}

func (e *StuckError) Error() string { return e.Cause.Error() }
func (e *StuckError) Unwrap() error { return e.Cause }

// StuckName is a name that ACM has not validated, or that a CAA set forbids.
type StuckName struct {
	certs.Proof
	Excluded bool
	// Zone holds its record, if that is known.
	Zone dns.ZoneInfo
	// Problem is what public DNS shows, or nil.
	Problem publicdns.Problem
}

func (e *StuckError) undelegated() bool {
	return slices.ContainsFunc(e.Names, func(n StuckName) bool {
		return is[*zones.ElsewhereError](n.Problem)
	})
}

func troubleOf(c certs.Certificate) error {
	switch {
	case c.Status.Dead():
		return &certs.DeadError{Certificate: c}
	case c.Renewal == certs.Failed:
		return &certs.RenewalError{Certificate: c}
	case c.Renewal == certs.PendingValidation,
		c.Status == certs.PendingValidation && time.Since(c.Since) > slowAfter:
		return ErrStillPending
	}
	return nil
}

// diagnose asks public DNS, which is done only when there is trouble. It works
// after a timeout, but an interrupt gets no more than what is already known.
func (e *Engine) diagnose(
	ctx context.Context, cause error, c certs.Certificate, v Validation, records []Record,
) *StuckError {
	stuck := &StuckError{Cause: cause, Certificate: c}
	if c.Status == certs.Revoked || c.Status == certs.Deleted {
		return stuck
	}
	resolver, limit := e.Resolver, diagnosisLimit
	if errors.Is(ctx.Err(), context.Canceled) {
		resolver, limit = nil, time.Second
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), limit)
	defer cancel()
	zoneOf := map[dns.Name]dns.ZoneID{}
	for _, record := range records {
		zoneOf[record.Name] = record.Zone
	}
	names := parallel.Map(c.Proofs, func(proof certs.Proof, _ int) StuckName {
		name := StuckName{Proof: proof, Excluded: v.excludes(proof)}
		if !proof.Validated && proof.Record.Name != "" {
			var zone zones.Listed
			if id := zoneOf[proof.Record.Name]; id != "" {
				zone, _ = e.Zones.Open(ctx, id, proof.Record)
			}
			name.Zone = zone.Info
			name.Problem = renewal.Checker{Zones: e.Zones, Resolver: resolver}.WhyUnseen(ctx, proof.Record, zone)
		}
		if name.Problem == nil {
			name.Problem = resolver.CheckCAA(ctx, proof.Domain)
		}
		return name
	})
	stuck.Names = lo.Filter(names, func(n StuckName, _ int) bool {
		return !n.Validated && n.Record.Name != "" || n.Problem != nil
	})
	return stuck
}
