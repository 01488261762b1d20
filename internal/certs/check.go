package certs

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/samber/lo"

	"terraform-provider-shared/internal/dns"
	"terraform-provider-shared/internal/ledger"
)

const (
	// EvidenceLifetime is how long after a check's oldest request a delete may be sent.
	EvidenceLifetime = 30 * time.Second
	// usefulLife is what must be left of that for a delete to have a chance.
	usefulLife    = 3 * time.Second
	maxSlowChecks = 2
)

var errTooSlow = errors.New("ACM answered so slowly, twice, that the answers were out of date when they were all in")

// Scope is what a check knows about the one who asks.
type Scope struct {
	// Subject, if set, stands for the query's record.
	Subject Subject
	// Own is its certificate, whose region must answer.
	Own ARN
	// IgnoreOwn is set if that certificate alone must not keep a record.
	IgnoreOwn bool
	// Freshness must be fresh for evidence that permits a write.
	Freshness dns.Freshness
	// Spared, if set, reports whether DNS shows that one of a certificate's names does not depend on the record.
	Spared func(Proof) bool
}

// Skipped is evidence that permits a write with no check.
func Skipped(query ledger.UsageQuery) ledger.Evidence {
	return ledger.Evidence{UsageQuery: query, Check: ledger.CheckSkipped, Expires: time.Now().Add(EvidenceLifetime)}
}

// Incomplete is the evidence of a check that could not be made.
func Incomplete(query ledger.UsageQuery, cause error) ledger.Evidence {
	incomplete, ok := errors.AsType[*IncompleteError](cause)
	if !ok {
		incomplete = &IncompleteError{Failures: []error{cause}}
	}
	return ledger.Evidence{UsageQuery: query, Check: ledger.CheckFailed, Cause: incomplete}
}

// Check searches for a certificate that stops a write. Fresh evidence either stops it or has time left.
func (c *Catalog) Check(ctx context.Context, query ledger.UsageQuery, scope Scope) ledger.Evidence {
	identity, err := c.Identity(ctx)
	if err != nil {
		return Incomplete(query, err)
	}
	scope.Subject.Record = cmp.Or(scope.Subject.Record, query.Record)
	for range maxSlowChecks {
		s := &search{Catalog: c, scope: scope}
		s.evidence = ledger.Evidence{UsageQuery: query, Check: ledger.CheckPassed, Account: identity.Tag()}
		s.run(ctx)
		permits := s.evidence.Check == ledger.CheckPassed && s.evidence.NeededBy.ARN == ""
		if scope.Freshness == dns.Cached || !permits || time.Until(s.evidence.Expires) > usefulLife {
			return s.evidence
		}
	}
	return Incomplete(query, errTooSlow)
}

// search is one check in progress.
type search struct {
	*Catalog
	scope    Scope
	evidence ledger.Evidence
	// oldest is when the oldest answer that the evidence rests on was asked for.
	oldest time.Time
}

func (s *search) run(ctx context.Context) {
	// A certificate that needed a record before probably still does, and then no region needs listing.
	if earlier := s.latestScan.Load(); earlier != nil {
		if _ = s.findDependent(ctx, earlier, false); s.evidence.NeededBy.ARN != "" {
			return
		}
	}
	scanned := s.scan(ctx, s.scope.Freshness, s.namedRegions()...)
	s.oldest = scanned.asked
	undescribed := s.findDependent(ctx, scanned, true)
	s.evidence.Expires = s.oldest.Add(EvidenceLifetime)
	if err := scanned.incomplete(undescribed); err != nil {
		s.evidence.Check, s.evidence.Cause = ledger.CheckFailed, err
	}
}

func (s *search) namedRegions() []Region {
	var regions []Region
	for _, name := range append(slices.Clone(s.evidence.UsageQuery.Regions), string(s.scope.Own.Region)) {
		if region, err := ParseRegion(name); err == nil {
			regions = append(regions, region)
		}
	}
	return regions
}

// findDependent describes certificates until one stops the write, or cannot be described.
func (s *search) findDependent(ctx context.Context, scanned *scan, listedJustNow bool) error {
	query, subject := s.evidence.UsageQuery, s.scope.Subject
	ownFound := false
	for _, summary := range s.candidates(scanned) {
		// One that does not count, even a dead one, can still show whose record this is.
		showsAccount := subject.Type == dns.CNAME && !s.evidence.Listed && query.Account != s.evidence.Account
		if !s.counts(summary, summary.Active()) && !showsAccount {
			continue
		}
		certificate, err := s.describeIfConcerned(ctx, summary)
		if err != nil {
			return err
		}
		s.evidence.Listed = s.evidence.Listed || certificate.lists(subject.Record)
		active := certificate.InUse || summary.Exported || summary.InUse && listedJustNow
		if certificate.Status.Dead() || !s.counts(summary, active) {
			continue
		}
		proof, needs := lo.Find(certificate.Needs(subject), func(proof Proof) bool {
			return s.scope.Spared == nil || !s.scope.Spared(proof)
		})
		if needs && !ownFound && query.MayBeOwn(summary.ARN.Ref()) && (!active || s.scope.IgnoreOwn) {
			ownFound = true // Of two, one may be someone else's.
		} else if needs {
			s.evidence.NeededBy = ledger.Dependent{
				ARN: summary.ARN.String(), Ref: summary.ARN.Ref(), Domain: proof.Domain, Active: active,
			}
			return nil
		}
	}
	return nil
}

func (s *search) counts(summary Summary, active bool) bool {
	ignored := s.scope.IgnoreOwn && summary.ARN == s.scope.Own
	return summary.Live() && !ignored && s.evidence.UsageQuery.Counts(summary.ARN.Ref(), active)
}

// describeIfConcerned gives the zero certificate for one whose records are all known to be others.
// Those never change, so a description of any age shows that.
func (s *search) describeIfConcerned(ctx context.Context, summary Summary) (Certificate, error) {
	ctx, cancel := context.WithTimeout(ctx, silenceLimit)
	defer cancel()
	record := s.scope.Subject.Record
	if record.Type == dns.CNAME {
		known, err := s.describe(ctx, summary.ARN, maxAge(dns.Cached))
		if err != nil || known.value.Method == ByDNS && !known.value.Unclear() && !known.value.lists(record) {
			return Certificate{}, err
		}
	}
	described, err := s.describe(ctx, summary.ARN, maxAge(s.scope.Freshness))
	if err != nil {
		return Certificate{}, err
	}
	s.oldest = lo.Earliest(s.oldest, described.asked)
	// ACM deletes no certificate that is in use, and it cannot describe a new one for some seconds.
	mayExist := summary.InUse || summary.Status == PendingValidation && s.counts(summary, false)
	if described.value.Status == Deleted && mayExist {
		return Certificate{}, fmt.Errorf("ACM lists %s, but does not describe it", summary.ARN)
	}
	return described.value, nil
}

// candidates puts first those that keep a record with no wait: the idle, then those whose grace has begun.
func (s *search) candidates(scanned *scan) []Summary {
	some := scanned.Candidates(s.scope.Subject, append(slices.Clone(s.evidence.UsageQuery.Named), s.scope.Own.Ref())...)
	s.mu.Lock()
	defer s.mu.Unlock()
	rank := func(summary Summary) int {
		switch _, graceBegun := s.graceEnds[summary.ARN]; {
		case !summary.Live():
			return 3
		case !summary.Active():
			return 0
		case graceBegun:
			return 1
		}
		return 2
	}
	slices.SortFunc(some, func(a, b Summary) int {
		return cmp.Or(rank(a)-rank(b), cmp.Compare(a.ARN.Region, b.ARN.Region), cmp.Compare(a.ARN.ID, b.ARN.ID))
	})
	return some
}
