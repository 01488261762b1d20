package ledger

import (
	"cmp"
	"slices"
)

// sidecarTTL is short, so that people who query the sidecar see it change.
const sidecarTTL TTL = 60

// Step is one caller's request about a record. Exactly one of Want and Release
// is set.
type Step struct {
	Want     *Want
	Release  *Release
	Evidence Evidence
}

// ClaimID is the first claim that the step concerns, if it concerns any.
func (s Step) ClaimID() ClaimID {
	if s.Want != nil {
		return s.Want.Claim.ID
	}
	return cmp.Or(s.Release.IDs...)
}

// Outcome is what a step comes to, provided that its swap is applied.
type Outcome struct {
	// Err refuses the step.
	Err error
	// NeedsEvidence asks for the step again, after a search for certificates.
	NeedsEvidence bool
	// Changed is false if the step asks for no write.
	Changed       bool
	CreatedRecord bool
	DeletedRecord bool
	// Held means that a release left its claim in place, as [Release.Hold] asks.
	Held bool
	// Kept is set if a record is left with no claim, or Held.
	Kept     KeepReason
	NeededBy []string
	// Sidecar is the sidecar after the step, or nil if there is none.
	Sidecar *Sidecar
}

// Action is what a change does. There is no UPSERT, since it compares nothing.
type Action string

// The actions.
const (
	Create Action = "CREATE"
	Delete Action = "DELETE"
)

// Change is one element of a Route 53 batch.
type Change struct {
	Action Action
	Set    RecordSet
}

// Swap replaces a pair as it was read. It fails whole if the sidecar has changed.
type Swap struct {
	// Changes is empty if there is nothing to write.
	Changes []Change
	// Unproved means that success does not show that the CNAME still exists:
	// the swap compares only the sidecar, which can be written beside a CNAME that has just gone.
	Unproved bool
	// Doubtful means that it drops our sidecar because the CNAME was not seen. A
	// read is no snapshot, so the CNAME may have been made along with that sidecar.
	Doubtful bool
}

// draft is a pair while steps are applied to it.
type draft struct {
	name    Name
	record  *RecordSet
	foreign []RecordSet
	sidecar *Sidecar
	// asking lists the claims that this swap's steps want, whose runs are alive.
	asking []ClaimID
}

// Decide folds steps that concern one name into one swap, and gives the outcome
// of each. A step that is refused does not affect the others.
func Decide(pair Pair, steps []Step, rev Rev) (Swap, []Outcome) {
	outcomes := make([]Outcome, len(steps))
	sidecar, err := pair.Sidecar()
	if err != nil {
		for i, step := range steps {
			if step.Release == nil || step.Release.mayBeIn(pair, err) {
				outcomes[i].Err = err
			} else {
				outcomes[i].Kept = keptIfPresent(pair.Record(), KeptClaimLost)
			}
		}
		return Swap{}, outcomes
	}

	before := draft{name: pair.Name, record: pair.Record(), sidecar: sidecar}
	if before.record == nil {
		before.foreign = pair.AtName
	}
	for _, step := range steps {
		if step.Want != nil {
			before.asking = append(before.asking, step.Want.Claim.ID)
		}
	}
	after := before
	// Claims go first, so that a record that changes hands is never deleted.
	for i, step := range steps {
		if step.Want != nil {
			after, outcomes[i] = step.Want.apply(after, step.Evidence)
			outcomes[i].Sidecar = after.sidecar
		}
	}
	for i, step := range steps {
		if step.Release != nil {
			after, outcomes[i] = step.Release.apply(after, step.Evidence)
			outcomes[i].Sidecar = after.sidecar
		}
	}
	if !slices.ContainsFunc(outcomes, func(o Outcome) bool { return o.Changed }) {
		return Swap{}, outcomes
	}
	return swapBetween(pair, before, after, rev), outcomes
}

func swapBetween(pair Pair, before, after draft, rev Rev) Swap {
	swap := Swap{Doubtful: after.sidecar == nil && len(pair.AtName) == 0 && before.sidecar.Origin() == Created}
	add := func(action Action, set *RecordSet) {
		if set != nil {
			swap.Changes = append(swap.Changes, Change{action, *set})
		}
	}
	add(Delete, plainSet(pair.AtSidecar, TXT))
	if after.sidecar != nil {
		values := after.sidecar.withHeader("rev", string(rev)).Values()
		add(Create, &RecordSet{Name: pair.Name.Sidecar(), Type: TXT, TTL: sidecarTTL, Values: values})
	}
	if after.record != before.record {
		add(Delete, before.record)
		add(Create, after.record)
	} else {
		swap.Unproved = after.record != nil
	}
	return swap
}

func keptIfPresent(record *RecordSet, reason KeepReason) KeepReason {
	if record == nil {
		return ""
	}
	return reason
}
