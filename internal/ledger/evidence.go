package ledger

// Look says how far the search for certificates got.
type Look int

// The results of a search. The zero value permits nothing.
const (
	NotLooked Look = iota
	LookFailed
	Looked
	// LookWaived means that the user turned the search off.
	LookWaived
)

// Evidence is what is known about the certificates that rely on one name.
type Evidence struct {
	Look Look
	// Account is the account that was searched.
	Account AccountTag
	Needs   []Need
}

// Need is a certificate, in use or exported, that lists the record.
type Need struct {
	Certificate string
	// Target is the value that it lists, or empty if ACM does not say.
	Target Name
}

// KeepReason says why a record outlives a release. It completes "because ...".
type KeepReason string

// The reasons to keep a record.
const (
	KeptClaimed      KeepReason = "another resource claims it"
	KeptExternal     KeepReason = "this provider did not create it, and delete_preexisting is not set"
	KeptUnreadable   KeepReason = "its sidecar holds a value that cannot be read, which may be a claim"
	KeptChanged      KeepReason = "it was changed outside this provider"
	KeptClaimLost    KeepReason = "this claim was no longer in its sidecar, and others may have been lost with it"
	KeptInUse        KeepReason = "a certificate that is in use or exported needs it"
	KeptLookFailed   KeepReason = "the check for certificates that need it failed"
	KeptOtherAccount KeepReason = "its certificates are in another account than these credentials, so they cannot be checked"
	KeptRefused      KeepReason = "Route 53 refused to delete it"
)

// objection says what stands against removing a record of ours with this
// target. The zero Outcome means that nothing does.
func (e Evidence) objection(target Name, account AccountTag) (Outcome, bool) {
	switch {
	case !target.IsACMTarget(), e.Look == LookWaived:
		return Outcome{}, false
	case e.Look == NotLooked:
		return Outcome{NeedsEvidence: true}, true
	}
	var neededBy []string
	for _, need := range e.Needs {
		if need.Target == "" || target.Serves(need.Target) {
			neededBy = append(neededBy, need.Certificate)
		}
	}
	switch {
	case len(neededBy) > 0:
		return Outcome{Kept: KeptInUse, NeededBy: neededBy}, true
	case e.Look == LookFailed:
		return Outcome{Kept: KeptLookFailed}, true
	case e.Account != account:
		return Outcome{Kept: KeptOtherAccount}, true
	}
	return Outcome{}, false
}
