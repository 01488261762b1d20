package fleet

import (
	"context"
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/samber/lo"
	"github.com/samber/lo/parallel"

	"terraform-provider-shared/internal/certs"
	"terraform-provider-shared/internal/claims"
	"terraform-provider-shared/internal/dns"
	"terraform-provider-shared/internal/ledger"
)

// account is one whose credentials work.
type account struct {
	certs.Identity
	engine *claims.Engine
	// listed are its certificates, and unlisted says why there may be more.
	listed   []certs.Summary
	unlisted error
}

// Identify finds the account of each engine. Work that needs to know does so by itself.
func (s *Survey) Identify(ctx context.Context) { s.accounts(ctx) }

func (s *Survey) accounts(ctx context.Context) []*account {
	s.identifying.Do(func() {
		s.identified = lo.Compact(parallel.Map(s.engines, func(engine *claims.Engine, _ int) *account {
			identity, err := engine.Certs.Identity(ctx)
			if err != nil {
				s.gap(err)
				return nil
			}
			return &account{Identity: identity, engine: engine}
		}))
	})
	return s.identified
}

// accountTagged gives nil for a tag of no surveyed account.
func (s *Survey) accountTagged(ctx context.Context, tag ledger.AccountTag) *account {
	if tag == "" {
		return nil
	}
	for _, account := range s.accounts(ctx) {
		if account.Tag() == tag {
			return account
		}
	}
	return nil
}

// inAccounts reports whether a header names a surveyed account, or none. It counts those that name another.
func (s *Survey) inAccounts(ctx context.Context, entry Entry) bool {
	tag := entry.Sidecar.Account()
	if tag == "" || s.accountTagged(ctx, tag) != nil {
		return true
	}
	if len(s.identified) == len(s.engines) {
		s.outOfScope(entry)
	}
	return false
}

// ACMError is a failure to see an account's certificates.
type ACMError struct{ error }

func (e ACMError) Unwrap() error { return e.error }

// accountGap names the account, if there are several.
func (s *Survey) accountGap(account *account, err error) {
	if err == nil {
		return
	}
	if len(s.engines) > 1 {
		err = fmt.Errorf("in account %s, %w", account.Account, err)
	}
	s.gap(ACMError{error: err})
}

// isLive reports whether Amazon issued a certificate or will, and whether it can still be renewed.
func isLive(summary certs.Summary) bool { return summary.Public && !summary.Status.Dead() }

// list gives the certificates of every account, and reports whether it saw them all.
// Accounts and regions have separate limits at ACM, so they are asked side by side.
func (s *Survey) list(ctx context.Context) ([]certs.Summary, bool) {
	s.listing.Do(func() {
		s.engine.Log(ctx, "listing certificates")
		parallel.ForEach(s.accounts(ctx), func(account *account, _ int) {
			account.listed, account.unlisted = account.engine.Certs.Summaries(ctx)
			s.accountGap(account, account.unlisted)
		})
	})
	complete := len(s.identified) == len(s.engines)
	all := lo.FlatMap(s.identified, func(account *account, _ int) []certs.Summary {
		complete = complete && account.unlisted == nil
		return account.listed
	})
	return all, complete
}

// describe gives the chosen certificates of every account, and reports whether it saw them all.
func (s *Survey) describe(ctx context.Context, chosen func(certs.Summary) bool) ([]certs.Certificate, bool) {
	_, complete := s.list(ctx)
	var done, total atomic.Int64
	progress := func() { s.engine.Log(ctx, fmt.Sprintf("describing certificate %d of %d", done.Add(1), total.Load())) }
	all := slices.Concat(parallel.Map(s.identified, func(account *account, _ int) []certs.Certificate {
		listed := lo.Filter(account.listed, func(summary certs.Summary, _ int) bool { return chosen(summary) })
		total.Add(int64(len(listed)))
		described := account.engine.Certs.DescribeAll(ctx, listed, progress)
		for _, certificate := range described {
			s.saw(certificate.ARN)
			s.accountGap(account, certificate.Unread)
		}
		return described
	})...)
	return all, complete && !slices.ContainsFunc(all, func(c certs.Certificate) bool { return c.Unread != nil })
}

// certificateState is what a list of its region proves about the certificate of a claim.
type certificateState int

const (
	notKnown certificateState = iota
	gone
	idle
	active
)

// claimLookup finds the certificates of claims, and lists each region once.
type claimLookup struct {
	survey    *Survey
	freshness dns.Freshness
	// listed holds nil for a region that did not answer.
	listed map[accountRegion]map[ledger.CertRef][]certs.Summary
}

type accountRegion struct {
	account *account
	region  certs.Region
}

func (s *Survey) newClaimLookup(freshness dns.Freshness) *claimLookup {
	listed := map[accountRegion]map[ledger.CertRef][]certs.Summary{}
	return &claimLookup{survey: s, freshness: freshness, listed: listed}
}

func (l *claimLookup) state(ctx context.Context, entry Entry, claim ledger.Claim) certificateState {
	if claim.Cert == "" || entry.Sidecar.Account() == "" || !l.survey.inAccounts(ctx, entry) {
		return notKnown
	}
	region, err := certs.ParseRegion(claim.Cert.Region())
	if err != nil {
		l.survey.gap(fmt.Errorf("claim %s on %s names no region that can be asked; mend it by hand, or release it",
			claim.ID, entry.Pair.Key))
		return notKnown
	}
	listed := l.list(ctx, accountRegion{account: l.survey.accountTagged(ctx, entry.Sidecar.Account()), region: region})
	matches := listed[claim.Cert]
	switch {
	case listed == nil:
		return notKnown
	case len(matches) == 0:
		return gone
	}
	l.survey.saw(matches[0].ARN)
	if slices.ContainsFunc(matches, certs.Summary.Active) {
		return active
	}
	return idle
}

func (l *claimLookup) list(ctx context.Context, where accountRegion) map[ledger.CertRef][]certs.Summary {
	if _, asked := l.listed[where]; !asked {
		summaries, err := where.account.engine.Certs.List(ctx, where.region, l.freshness)
		l.survey.accountGap(where.account, err)
		l.listed[where] = nil
		if err == nil {
			l.listed[where] = lo.GroupBy(summaries, func(one certs.Summary) ledger.CertRef { return one.ARN.Ref() })
		}
	}
	return l.listed[where]
}

// goneClaims lists the claims whose certificate no longer exists.
func (l *claimLookup) goneClaims(ctx context.Context, entry Entry) []ledger.Claim {
	return lo.Filter(entry.Sidecar.Claims(), func(claim ledger.Claim, _ int) bool {
		return l.state(ctx, entry, claim) == gone
	})
}
