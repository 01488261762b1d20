package fleet

import (
	"context"
	"fmt"
	"slices"

	"github.com/samber/lo"

	"terraform-provider-shared/internal/certs"
	"terraform-provider-shared/internal/dns"
	"terraform-provider-shared/internal/ledger"
)

// certificateState is what the lists of its region prove about the certificate of a claim.
type certificateState int

const (
	notKnown certificateState = iota
	gone
	idle
	active
)

// taggedCert is a certificate as a sidecar names it.
type taggedCert struct {
	account ledger.AccountTag
	ref     ledger.CertRef
}

type claimStates map[taggedCert]certificateState

func (c claimStates) of(entry Entry, claim ledger.Claim) certificateState {
	return c[taggedCert{account: entry.Sidecar.Account(), ref: claim.Cert}]
}

// gone lists the claims whose certificate no longer exists.
func (c claimStates) gone(entry Entry) []ledger.Claim {
	return lo.Filter(entry.Sidecar.Claims(), func(claim ledger.Claim, _ int) bool { return c.of(entry, claim) == gone })
}

// claimStates finds the certificates of the chosen claims, with one list for each account and region.
func (s *Survey) claimStates(
	ctx context.Context, freshness dns.Freshness, chosen func(Entry, ledger.Claim) bool,
) claimStates {
	var wanted []taggedCert
	for _, entry := range s.Entries {
		for _, claim := range entry.Sidecar.Claims() {
			if claim.Cert == "" || entry.Sidecar.Account() == "" || !chosen(entry, claim) || !s.inAccounts(ctx, entry) {
				continue
			} else if _, err := certs.ParseRegion(claim.Cert.Region()); err != nil {
				s.gap(fmt.Errorf("claim %s on %s names no region that can be asked; mend it by hand, or release it",
					claim.ID, entry.Pair.Key))
				continue
			}
			wanted = append(wanted, taggedCert{account: entry.Sidecar.Account(), ref: claim.Cert})
		}
	}
	byRegion := lo.PartitionBy(wanted, func(c taggedCert) string { return string(c.account) + c.ref.Region() })
	return lo.Assign(inParallel(ctx, s, "listing the certificates of region", byRegion,
		func(some []taggedCert) claimStates {
			return s.statesInRegion(ctx, freshness, some)
		})...)
}

// statesInRegion knows nothing unless every account with the tag answers.
func (s *Survey) statesInRegion(ctx context.Context, freshness dns.Freshness, wanted []taggedCert) claimStates {
	var listed []certs.Summary
	for _, account := range s.byTag[wanted[0].account] {
		summaries, err := account.catalog.List(ctx, certs.Region(wanted[0].ref.Region()), freshness)
		if s.gap(s.inAccount(account, err)); err != nil {
			return nil
		}
		listed = append(listed, summaries...)
	}
	byRef, states := lo.GroupBy(listed, func(one certs.Summary) ledger.CertRef { return one.ARN.Ref() }), claimStates{}
	for _, certificate := range wanted {
		states[certificate] = gone
		if matches := byRef[certificate.ref]; len(matches) > 0 {
			s.saw(matches[0].ARN)
			states[certificate] = lo.Ternary(slices.ContainsFunc(matches, certs.Summary.Active), active, idle)
		}
	}
	return states
}
