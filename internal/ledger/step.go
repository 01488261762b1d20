package ledger

import "terraform-provider-shared/internal/dns"

// Action is a [Want], a [Release], a [Restore] or an [Adopt].
type Action interface {
	// apply gives the draft as the action leaves it. It is dropped if the outcome is a refusal or a question.
	apply(before draft, in stepContext) (draft, Outcome)
}

// stepContext is what an action knows besides its own pair.
type stepContext struct {
	Terms
	evidence Evidence
	earlier  Tries
	// wants are all those on the same record in this swap. Their runs are alive.
	wants []Want
}

// Step is one caller's request about one record.
type Step struct {
	Key      Key
	Action   Action
	Evidence Evidence
	Earlier  Tries
}

// Tries is what the earlier tries of a step have done.
type Tries struct {
	// MayHaveMadeSidecar means that one sent the record's first sidecar, and Committed that a host accepted one.
	MayHaveMadeSidecar, Committed bool
}

// Names are those that must be read to decide the step.
func (s Step) Names() []dns.Name {
	names := s.Key.Names()
	want, _ := s.Action.(Want)
	for _, old := range want.Replaces {
		names = append(names, old.Sidecar())
	}
	return names
}

// ClaimID is the first claim that the step concerns, if it concerns any.
func (s Step) ClaimID() ClaimID {
	if want, ok := s.Action.(Want); ok {
		return want.Claim.ID
	}
	if release, ok := s.Action.(Release); ok && len(release.IDs) > 0 {
		return release.IDs[0]
	}
	return ""
}

// WithoutRecordChange is the step for a host that will not take the change to the record. It drops a
// change of TTL, or turns a release that removes the sidecar into one that leaves the header.
func (s Step) WithoutRecordChange(tried Outcome, why KeepReason) (Step, bool) {
	if want, ok := s.Action.(Want); ok && want.SetTTL && tried.ChangedTTL {
		want.SetTTL = false
		s.Action = want
		return s, true
	}
	if release, ok := s.Action.(Release); ok && release.keep == "" && tried.Sidecar == nil {
		release.keep = why
		s.Action = release
		return s, true
	}
	return s, false
}

// Outcome is what a step comes to, provided that its swap is committed.
type Outcome struct {
	// Err refuses the step.
	Err error
	// UsageQuery asks for the step again, with the evidence that answers it.
	UsageQuery *UsageQuery
	// Changed is false if the step asks for no write.
	Changed                                  bool
	CreatedRecord, DeletedRecord, ChangedTTL bool
	// Replaced is the value of [Want.Replaces] that went in the same swap, if any.
	Replaced Key
	// VerifyAfter means that success will not show that the record still exists:
	// a first sidecar can be written beside a record that has just gone.
	VerifyAfter bool
	// Deferred means that a release left its claim in place, as [Release.Defer] asks.
	Deferred bool
	// Kept is set if a release leaves the record.
	Kept Keep
	// Sidecar is the sidecar after the step, or nil if there is none.
	Sidecar *Sidecar

	// onEvidence means that the write is safe only until the evidence expires.
	onEvidence bool
}

func (o Outcome) stops() bool { return o.Err != nil || o.UsageQuery != nil }
