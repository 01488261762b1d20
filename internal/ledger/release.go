package ledger

import (
	"errors"
	"slices"
	"strings"

	"terraform-provider-shared/internal/dns"
)

// Release gives up claims, and with the last of them the record.
type Release struct {
	IDs []ClaimID
	// Cert is the certificate of the resource that releases, if it names one.
	Cert CertRef
	// RemoveUnclaimed makes it a sweep, which also clears away a record that was already left with no claim.
	RemoveUnclaimed bool
	// AccountVouchedFor is a person's word that no other account needs a record that is [KeptAccountUnknown].
	AccountVouchedFor bool
	// ByAge means that only their age chose the claims, which is no sign that their certificates are going.
	ByAge bool
	// Defer keeps the last claim for as long as a certificate in use needs the record, and DeferIdle for an idle one.
	Defer, DeferIdle bool

	// LeaveRecord has the last release take only the sidecar, from a zone that a resource is leaving while it may
	// still serve. A record that a certificate can need follows the check instead.
	LeaveRecord bool
	// keep, if set, is why the host will remove nothing here.
	keep KeepReason
}

func (r Release) releases(claim Claim) bool { return slices.Contains(r.IDs, claim.ID) }

// apply tries each reason to keep the record in turn, and deletes it only if none holds.
func (r Release) apply(before draft, in stepContext) (draft, Outcome) {
	if before.sidecar == nil {
		return before, claimLost(before)
	}
	after := before
	after.sidecar = r.withoutClaims(before.sidecar, in)

	held := after.heldBy()
	claimed := slices.ContainsFunc(before.sidecar.Claims(), r.releases)
	switch {
	case held.Reason != KeptClaimed && !claimed && !r.RemoveUnclaimed:
		return before, claimLost(before)
	case held.Reason != "":
		return after, Outcome{Kept: held}
	}

	record, exists := after.Find()
	switch foreign := after.notOurs(); {
	case foreign.Reason != "", !exists: // There is nothing of ours to delete but the sidecar.
		if r.keep == "" {
			after.sidecar = nil
		}
		return after, Outcome{Kept: foreign}
	case r.keep == "" && r.LeaveRecord && !IsACM(record) && !mayStartChain(record):
		after.sidecar = nil
		return after, Outcome{Kept: Keep{Reason: KeptOldZone}}
	}

	who := releaser{
		from: before.sidecar, cert: r.Cert, excusesNobody: r.RemoveUnclaimed || r.ByAge, vouches: r.AccountVouchedFor,
	}
	after, outcome := after.neededByCertificate(record, who, in)
	switch {
	case outcome.Kept.Reason == KeptInUse && r.Defer, outcome.Kept.Reason == KeptIdle && r.DeferIdle:
		outcome.Deferred = true
		return before, outcome
	case outcome.UsageQuery != nil: // The step comes back with evidence.
		return before, outcome
	case outcome.Kept.Reason != "":
		return after, outcome // The header stays, so that a sweep or a later last release can finish.
	case r.keep != "":
		return after, Outcome{Kept: Keep{Reason: r.keep}}
	}
	after = after.withoutRecord(record)
	after.sidecar, outcome.DeletedRecord = nil, true
	return after, outcome
}

// withoutClaims notes the certificates that leave, as far as the room of their claims allows.
func (r Release) withoutClaims(before *Sidecar, in stepContext) *Sidecar {
	after := before.without(r.releases)
	for _, claim := range before.Claims() {
		if r.releases(claim) && r.ByAge {
			after = after.withRegionsOf(claim.Cert)
		} else if r.releases(claim) {
			after = after.withLeaver(claim.Cert, in.Now)
		}
	}
	after, _ = after.within(dns.Size{}, before)
	return after
}

// mayBeIn reports whether a sidecar that cannot be parsed may hold the claims.
func (r Release) mayBeIn(pair Pair, parseErr error) bool {
	content := strings.Join(pair.sidecarSet().Canonical(), " ")
	return r.RemoveUnclaimed || errors.Is(parseErr, ErrNewerFormat) ||
		slices.ContainsFunc(r.IDs, func(id ClaimID) bool { return strings.Contains(content, string(id)) })
}
