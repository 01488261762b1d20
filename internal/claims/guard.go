package claims

import (
	"context"
	"errors"
	"slices"
	"time"

	"terraform-provider-shared/internal/ledger"
)

// evidenceLifetime bounds how long retries may go on using one search.
const evidenceLifetime = 20 * time.Second

var errRegionsUnlisted = errors.New("account:ListRegions was denied, so opt-in regions were not checked; allow it, or give --certificate-regions")

// Guard configures the check for certificates before a record is deleted.
type Guard struct {
	Enabled bool
	// Grace is how long a destroy waits for ACM to stop saying "in use".
	Grace time.Duration
	// Regions must all answer. If it is empty, every enabled region is asked,
	// and those that deny access are skipped, except Home.
	Regions []Region
	Home    Region
	// Strict skips no region.
	Strict bool
}

// searchScope is what a search knows about the resource that asks.
type searchScope struct {
	// own is its certificate, whose region must answer.
	own ARN
	// ignoreOwn is set if that certificate alone must not keep a record.
	ignoreOwn bool
}

// search is one look for the certificates that need a record.
type search struct {
	found   ledger.Evidence
	at      time.Time
	err     error
	skipped []Region
}

func (s search) expired() bool {
	return !s.at.IsZero() && time.Since(s.at) > evidenceLifetime
}

func (s search) evidence() ledger.Evidence {
	if s.expired() {
		return ledger.Evidence{}
	}
	return s.found
}

// scan is the certificates of every region that the guard covers.
type scan struct {
	account  Identity
	renewing []Summary
	skipped  []Region
	failures []error
}

func (e *Engine) scan(ctx context.Context, own Region) scan {
	account, err := e.certs.identity(ctx)
	regions := e.guard.Regions
	var enabled RegionList
	if err == nil && len(regions) == 0 {
		enabled, err = e.certs.regions(ctx)
		regions = append(slices.Clone(enabled.Regions), e.guard.Home)
	}
	if err != nil {
		return scan{failures: []error{err}}
	}
	if own != "" {
		regions = append(slices.Clone(regions), own)
	}

	result := scan{account: account}
	if enabled.OnlyDefaults && e.guard.Strict {
		result.failures = append(result.failures, errRegionsUnlisted)
	}
	for _, l := range e.certs.list(ctx, slices.Compact(slices.Sorted(slices.Values(regions))), recent) {
		optional := !e.guard.Strict && len(e.guard.Regions) == 0 && l.region != e.guard.Home && l.region != own
		switch {
		case optional && errors.Is(l.err, ErrDenied):
			result.skipped = append(result.skipped, l.region)
		case l.err != nil:
			result.failures = append(result.failures, l.err)
		}
		for _, summary := range l.summaries {
			if summary.renews() {
				result.renewing = append(result.renewing, summary)
			}
		}
	}
	return result
}

// searchFor finds the certificates, in use or exported, that list a record.
func (e *Engine) searchFor(ctx context.Context, record ledger.Name, scope searchScope) search {
	if !e.guard.Enabled {
		return search{found: ledger.Evidence{Look: ledger.LookWaived}}
	}
	scanned := e.scan(ctx, scope.own.Region)
	found := ledger.Evidence{Look: ledger.Looked, Account: scanned.account.tag()}
	for _, summary := range scanned.renewing {
		if scope.ignoreOwn && summary.ARN == scope.own || !summary.Cut && !slices.Contains(summary.Domains, record.Parent()) {
			continue
		}
		certificate, err := e.certs.describe(ctx, summary.ARN, recent)
		if errors.Is(err, ErrNoCertificate) {
			continue // A deleted certificate stays listed for a while.
		}
		if err != nil {
			scanned.failures = append(scanned.failures, err)
		} else if proof, listed := certificate.proofFor(record); listed {
			found.Needs = append(found.Needs, ledger.Need{Certificate: summary.ARN.String(), Target: proof.Target})
		}
	}

	result := search{found: found, at: time.Now(), skipped: scanned.skipped}
	if len(scanned.failures) > 0 {
		result.found.Look, result.err = ledger.LookFailed, scanned.failures[0]
	}
	return result
}

// proofFor matches by the record's name, since one domain can have many records.
// A proof that has no name yet may turn out to be this one.
func (c Certificate) proofFor(record ledger.Name) (Proof, bool) {
	for _, proof := range c.Proofs {
		if proof.Name == record || proof.Name == "" && c.Method == ByDNS && proof.Base() == record.Parent() {
			return proof, true
		}
	}
	return Proof{}, false
}
