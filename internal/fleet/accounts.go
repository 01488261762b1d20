package fleet

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync/atomic"

	"github.com/samber/lo"
	"github.com/samber/lo/parallel"

	"terraform-provider-shared/internal/certs"
	"terraform-provider-shared/internal/dns"
	"terraform-provider-shared/internal/ledger"
)

// account is one whose credentials work.
type account struct {
	certs.Identity
	catalog *certs.Catalog
	// listed are its certificates, and unlisted says why there may be more.
	listed   []certs.Summary
	unlisted error
}

// Identify finds the account of each engine. Work that needs to know does so by itself.
func (s *Survey) Identify(ctx context.Context) { s.accounts(ctx) }

func (s *Survey) accounts(ctx context.Context) []*account {
	s.identifying.Do(func() {
		s.identified = lo.Compact(parallel.Map(s.covered, func(known certs.Account, _ int) *account {
			identity, err := known.Identity(ctx)
			if err != nil {
				s.gap(err)
				return nil
			}
			return &account{Identity: identity, catalog: known.Catalog}
		}))
		s.byTag = lo.GroupBy(s.identified, (*account).Tag)
		// What is not known of one account with a tag is not known of the tag.
		maps.DeleteFunc(s.byTag, func(tag ledger.AccountTag, working []*account) bool {
			return len(working) < len(s.engine.Accounts.Tagged(tag))
		})
	})
	return s.identified
}

// covers reports whether the survey has every account that a tag may mean.
func (s *Survey) covers(ctx context.Context, tag ledger.AccountTag) bool {
	return tag != "" && len(s.accounts(ctx)) > 0 && len(s.byTag[tag]) > 0
}

// inAccounts reports whether a header names a surveyed account, or none. It counts those that name another.
func (s *Survey) inAccounts(ctx context.Context, entry Entry) bool {
	tag := entry.Sidecar.Account()
	if tag == "" || s.covers(ctx, tag) {
		return true
	}
	if len(s.identified) == len(s.covered) {
		s.outOfScope(entry)
	}
	return false
}

// inAccount names the account in an error, if there are several.
func (s *Survey) inAccount(account *account, err error) error {
	if err == nil {
		return nil
	} else if len(s.covered) > 1 {
		err = fmt.Errorf("in account %s, %w", account.Account, err)
	}
	return dns.Mark(err, ErrACM)
}

// list gives the certificates of every account, and reports whether it saw them all.
// Accounts and regions have separate limits at ACM, so they are asked side by side.
func (s *Survey) list(ctx context.Context) ([]certs.Summary, bool) {
	s.listing.Do(func() {
		s.gap(inParallel(ctx, s, "listing the certificates of account", s.accounts(ctx), func(account *account) error {
			account.listed, account.unlisted = account.catalog.Summaries(ctx)
			return s.inAccount(account, account.unlisted)
		})...)
	})
	complete := len(s.identified) == len(s.covered)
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
		described := account.catalog.DescribeAll(ctx, listed, progress)
		for _, certificate := range described {
			s.saw(certificate.ARN)
			s.gap(s.inAccount(account, certificate.Unread))
		}
		return described
	})...)
	return all, complete && !slices.ContainsFunc(all, func(c certs.Certificate) bool { return c.Unread != nil })
}
