package ledger

import (
	"errors"
	"maps"
	"slices"
	"time"

	"terraform-provider-shared/internal/dns"
)

// sidecarTTL is short, so that people who query the sidecar see it change.
const sidecarTTL dns.TTL = 60

// Terms are what a decision takes from outside.
type Terms struct {
	Rev   Rev
	Rules dns.Rules
	Now   time.Time
	// DryRun means that nothing will be sent, so evidence of any age will do.
	DryRun bool
}

// Decision is one swap, and the outcome of each step.
type Decision struct {
	// Swap has no sidecars if there is nothing to write.
	dns.Swap
	Outcomes []Outcome
	// NotAfter, if set, is when the evidence for the swap expires.
	NotAfter time.Time
	// ConfirmBefore means that the swap drops our sidecar because its record was
	// not seen. A read is no snapshot, so the two may just have been made.
	ConfirmBefore bool
}

// Decide turns steps that concern one name into one swap. A step that is refused,
// or that asks for a certificate check, is left out and does not stop the others.
func Decide(read dns.Sets, steps []Step, terms Terms) Decision {
	decision := Decision{Outcomes: make([]Outcome, len(steps))}
	// An added CAA value is judged by the final set. If it is stopped, the swap is built again without it.
	stopped := map[int]Outcome{}
	for {
		builder := newSwapBuilder(read, steps, terms)
		for _, i := range inOrder(steps) {
			outcome, isStopped := stopped[i]
			if !isStopped {
				outcome = builder.take(steps[i])
			}
			decision.Outcomes[i] = outcome
		}
		if more := builder.judgeCAAAdds(steps, decision.Outcomes); len(more) > 0 {
			maps.Copy(stopped, more)
			continue
		}
		decision.NotAfter = firstExpiry(steps, decision.Outcomes)
		builder.finish(&decision, terms.Rev)
		return decision
	}
}

// inOrder gives the indexes of the steps with releases last, so that a record that changes hands is
// never deleted. Amazon's CAA value goes last of all, since it is needed only while others remain.
func inOrder(steps []Step) []int {
	var first, releases, last []int
	for i, step := range steps {
		switch _, isRelease := step.Action.(Release); {
		case !isRelease:
			first = append(first, i)
		case !NeedsAccount(step.Key.Record()):
			releases = append(releases, i)
		default:
			last = append(last, i)
		}
	}
	return append(append(first, releases...), last...)
}

func firstExpiry(steps []Step, outcomes []Outcome) (first time.Time) {
	for i, outcome := range outcomes {
		if expires := steps[i].Evidence.Expires; outcome.onEvidence && (first.IsZero() || expires.Before(first)) {
			first = expires
		}
	}
	return first
}

// swapBuilder is the state of one name while steps are applied to it.
type swapBuilder struct {
	terms Terms
	// read is what was in DNS, and sets is what the steps so far leave.
	read, sets dns.Sets
	// wants holds those of the swap, by the name of their sidecar.
	wants map[dns.Name][]Want
	// sidecars holds those that are to be written, and written lists their keys in order.
	sidecars map[dns.Name]*Sidecar
	written  []Key
}

func newSwapBuilder(read dns.Sets, steps []Step, terms Terms) *swapBuilder {
	b := &swapBuilder{
		terms: terms, read: read,
		sets: dns.Sets{}, wants: map[dns.Name][]Want{}, sidecars: map[dns.Name]*Sidecar{},
	}
	for _, step := range steps {
		maps.Copy(b.sets, read.Only(step.Names()...))
		if want, ok := step.Action.(Want); ok {
			b.wants[step.Key.Sidecar()] = append(b.wants[step.Key.Sidecar()], want)
		}
	}
	return b
}

func (b *swapBuilder) contextOf(step Step) stepContext {
	return stepContext{Terms: b.terms, evidence: step.Evidence, earlier: step.Earlier, wants: b.wants[step.Key.Sidecar()]}
}

func (b *swapBuilder) draft(key Key) (draft, error) {
	pair := PairIn(b.sets, key, b.terms.Rules)
	if sidecar, written := b.sidecars[key.Sidecar()]; written {
		return draft{Pair: pair, sidecar: sidecar}, nil
	}
	sidecar, err := pair.Sidecar()
	return draft{Pair: pair, sidecar: sidecar}, err
}

// accept makes a draft part of the swap.
func (b *swapBuilder) accept(d draft) {
	name := d.Key.Sidecar()
	if _, written := b.sidecars[name]; !written {
		b.written = append(b.written, d.Key)
	}
	b.sidecars[name] = d.sidecar
	b.sets.Put(d.Set())
}

// take applies one step to what the earlier ones left.
func (b *swapBuilder) take(step Step) Outcome {
	before, err := b.draft(step.Key)
	if release, ok := step.Action.(Release); ok && err != nil && !release.mayBeIn(before.Pair, err) {
		return claimLost(before)
	} else if err != nil {
		return Outcome{Err: err}
	}
	replaced, replacement := b.releaseReplaced(step)
	if replacement.DeletedRecord {
		before = before.withSet(replaced.Set())
	}
	after, outcome := step.Action.apply(before, b.contextOf(step))
	if second, ok := errors.AsType[*SecondPolicyError](outcome.Err); ok && second.Found.Value == replaced.Value {
		second.Kept = replacement.Kept
	}
	if outcome.stops() {
		return outcome
	}

	outcome.Changed, outcome.Sidecar = outcome.Changed || after.differsFrom(before), after.sidecar
	if _, isWant := step.Action.(Want); isWant {
		asRead := PairIn(b.read, step.Key, b.terms.Rules)
		_, existed := asRead.Find()
		sidecar, _ := asRead.Sidecar()
		outcome.VerifyAfter = existed && sidecar == nil
	}
	if outcome.Changed && replacement.DeletedRecord {
		outcome.Replaced = replaced.Key
		b.accept(replaced)
	}
	if outcome.Changed {
		b.accept(after)
	}
	return outcome
}

// releaseReplaced tries the release of the value that a want replaces, if there is one.
func (b *swapBuilder) releaseReplaced(step Step) (draft, Outcome) {
	want, _ := step.Action.(Want)
	for _, key := range want.Replaces {
		old, err := b.draft(key)
		if _, exists := old.Find(); err != nil || !exists {
			continue
		}
		if want.Adopt {
			old, _ = Adopt{}.apply(old, b.contextOf(step))
		}
		return Release{IDs: []ClaimID{want.Claim.ID}}.apply(old, b.contextOf(step))
	}
	return draft{}, Outcome{}
}

// judgeCAAAdds gives the steps that must be left out, with their outcomes. It completes the outcomes of the others.
func (b *swapBuilder) judgeCAAAdds(steps []Step, outcomes []Outcome) map[int]Outcome {
	var adds []int
	byClaim := map[ClaimID][]dns.Record{}
	for i, step := range steps {
		if step.Key.Type == dns.CAA && outcomes[i].CreatedRecord {
			adds = append(adds, i)
			byClaim[step.ClaimID()] = append(byClaim[step.ClaimID()], step.Key.Record())
		}
	}
	stopped := map[int]Outcome{}
	for _, i := range adds {
		judged := b.judgeCAAAdd(steps[i], byClaim[steps[i].ClaimID()], b.contextOf(steps[i]))
		outcomes[i].onEvidence = judged.onEvidence
		if judged.stops() {
			stopped[i] = judged
		}
	}
	return stopped
}

// finish turns the drafts into the edits of one swap.
func (b *swapBuilder) finish(decision *Decision, rev Rev) {
	for _, key := range b.written {
		was := PairIn(b.read, key, b.terms.Rules)
		edit := dns.Edit{Old: was.sidecarSet(), New: dns.Set{Name: key.Sidecar(), Type: dns.TXT, TTL: sidecarTTL}}
		if sidecar := b.sidecars[key.Sidecar()]; sidecar != nil {
			edit.New.Values = sidecar.withHeader("rev", string(rev)).Values()
		} else if _, exists := was.Find(); !exists && len(was.Obstacles()) == 0 && was.Origin() == Created {
			decision.ConfirmBefore = true
		}
		if edit.Changes() {
			decision.Sidecars = append(decision.Sidecars, edit)
		}
		listed := slices.ContainsFunc(decision.Records, func(e dns.Edit) bool { return e.Old.Type == key.Type })
		if !listed && len(was.Obstacles()) == 0 {
			decision.Records = append(decision.Records, b.recordEdit(was.Set()))
		}
	}
}

// recordEdit replaces a set with what the steps have made of it.
func (b *swapBuilder) recordEdit(old dns.Set) dns.Edit {
	edit := dns.Edit{Old: old, New: b.sets.Find(old.Name, old.Type)}
	for _, key := range b.written {
		if key.Type == old.Type && dependsOnSet(key.Record()) {
			edit.Version = versionOf(edit.New)
		}
	}
	return edit
}
