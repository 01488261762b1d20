package ledger

import (
	"errors"
	"slices"
	"strings"
)

// Release gives up claims, and with the last of them the record.
type Release struct {
	IDs []ClaimID
	// Collect also clears away a record that was already left with no claim.
	Collect bool
	// Hold keeps the last claim for as long as a certificate needs the record.
	Hold bool
	// Refused says that Route 53 will not remove anything at this name.
	Refused bool
}

func (r *Release) apply(before draft, evidence Evidence) (draft, Outcome) {
	if before.sidecar == nil {
		return before, Outcome{Kept: keptIfPresent(before.record, KeptClaimLost)}
	}
	after := before
	after.sidecar = before.sidecar.without(func(c Claim) bool { return slices.Contains(r.IDs, c.ID) })
	remaining := len(after.sidecar.Claims())
	dropped := remaining < len(before.sidecar.Claims())
	switch {
	case remaining > 0:
		return after, Outcome{Changed: dropped}
	case !dropped && !r.Collect:
		return before, Outcome{Kept: keptIfPresent(before.record, KeptClaimLost)}
	case len(after.sidecar.unreadable) > 0:
		return after, Outcome{Changed: dropped, Kept: KeptUnreadable}
	case r.Refused:
		return after, Outcome{Changed: dropped, Kept: KeptRefused}
	}

	if reason, ours := after.provenance(); !ours {
		after.sidecar = nil
		return after, Outcome{Changed: true, Kept: reason}
	}
	outcome, blocked := evidence.objection(after.record.Target(), after.sidecar.Account())
	switch {
	case outcome.NeedsEvidence:
		return before, outcome
	case outcome.Kept == KeptInUse && r.Hold:
		outcome.Held = true
		return before, outcome
	case blocked:
		// The header stays, so that a sweep or a later last release can finish.
		outcome.Changed = dropped
		return after, outcome
	}
	after.record, after.sidecar = nil, nil
	return after, Outcome{Changed: true, DeletedRecord: true}
}

// provenance reports whether the name holds the record that this provider
// created, and if it holds something else, why that stays.
func (d draft) provenance() (KeepReason, bool) {
	switch {
	case len(d.foreign) > 0:
		return KeptChanged, false
	case d.record == nil:
		return "", false
	case !d.sidecar.Describes(d.record.Target()):
		return KeptChanged, false
	case d.sidecar.Origin() != Created:
		return KeptExternal, false
	}
	return "", true
}

// mayBeIn reports whether a sidecar that cannot be parsed may hold the claims.
func (r *Release) mayBeIn(pair Pair, parseErr error) bool {
	if r.Collect || errors.Is(parseErr, ErrNewerFormat) {
		return true
	}
	for _, set := range pair.AtSidecar {
		for _, value := range set.Values {
			text, _ := unquote(value)
			if slices.ContainsFunc(r.IDs, func(id ClaimID) bool { return strings.Contains(text, string(id)) }) {
				return true
			}
		}
	}
	return false
}
