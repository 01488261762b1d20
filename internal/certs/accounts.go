package certs

import (
	"context"
	"maps"
	"slices"

	"github.com/samber/lo"

	"terraform-provider-shared/internal/dns"
	"terraform-provider-shared/internal/fanout"
	"terraform-provider-shared/internal/ledger"
)

// accountsAtOnce bounds the connections, since each account asks all of its regions together.
const accountsAtOnce = 16

// Account is one that a run knows of.
type Account struct {
	// ID is empty if only the credentials can say it.
	ID string
	// Catalog is nil if the account is skipped.
	*Catalog
}

// Accounts are those of one run. Several may have the same tag.
type Accounts []Account

// Covered leaves out those that are skipped.
func (a Accounts) Covered() Accounts {
	return lo.Filter(a, func(account Account, _ int) bool { return account.Catalog != nil })
}

// Tagged gives those that a sidecar may mean.
func (a Accounts) Tagged(tag ledger.AccountTag) Accounts {
	return lo.Filter(a, func(account Account, _ int) bool { return ledger.NewAccountTag(account.ID) == tag })
}

// Domains lists those of the certificates that can be seen. It is for a check to report those that cannot.
func (a Accounts) Domains(ctx context.Context) []dns.Name {
	return lo.Uniq(slices.Concat(fanout.Map(a.Covered(), accountsAtOnce, func(account Account) []dns.Name {
		return slices.Sorted(maps.Keys(account.scan(ctx, dns.Cached).byDomain))
	})...))
}

// Check is [Catalog.Check] for all of them. Any account's certificate stops a write. To permit one takes
// a complete answer from each account that the record may belong to.
func (a Accounts) Check(ctx context.Context, query ledger.UsageQuery, scope Scope) ledger.Evidence {
	merged := ledger.Evidence{UsageQuery: query, Check: ledger.CheckPassed}
	asked, tagged := a.Covered(), a.Tagged(query.Account)
	if len(tagged.Covered()) < len(tagged) {
		return merged // It names no account, so the record is kept for another's.
	}
	mayOwn := func(account Account) bool {
		return len(tagged) == 0 || query.Record.Type == dns.CAA || slices.Contains(tagged, account)
	}
	// A tag that came with a certificate is right. Any other may be that of an earlier release's DNS credentials.
	if len(query.Named) > 0 {
		asked = lo.Filter(asked, func(account Account, _ int) bool { return mayOwn(account) })
	}
	all := fanout.Map(asked, accountsAtOnce, func(account Account) ledger.Evidence {
		scope := scope
		if !mayOwn(account) {
			scope.Freshness = dns.Cached
		}
		return account.Check(ctx, query, scope)
	})
	if needed, found := lo.Find(all, func(e ledger.Evidence) bool { return e.NeededBy.ARN != "" }); found {
		return needed
	}
	lister, _ := lo.Find(all, func(e ledger.Evidence) bool { return e.Listed })
	merged.Listed, merged.Account = lister.Listed, lister.Account
	for i, evidence := range all {
		switch {
		case !evidence.Listed && (!mayOwn(asked[i]) || lister.Listed && len(tagged) == 0):
			continue
		case evidence.Check != ledger.CheckPassed:
			return evidence
		case merged.Account == "", !merged.Listed && evidence.Account == query.Account:
			merged.Account = evidence.Account
		}
		if mayOwn(asked[i]) && (merged.Expires.IsZero() || evidence.Expires.Before(merged.Expires)) {
			merged.Expires = evidence.Expires
		}
	}
	return merged
}
