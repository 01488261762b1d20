package simulation

import (
	"slices"
	"strings"
	"time"

	"terraform-provider-shared/internal/claims"
	"terraform-provider-shared/internal/ledger"
)

// evidenceAge is the oldest that a scan can be when its delete lands: the
// engine's limit on reuse, plus slow calls and a late batch.
const evidenceAge = 45 * time.Second

// knowledge is what the checks know and the clients do not.
type knowledge struct {
	// foreign marks the CNAMEs that no client created; adoptable, those that one may delete.
	foreign, adoptable map[ledger.Name]bool
	// unsaved marks the claims that a kill or a late batch may have left outside any state.
	unsaved map[ledger.ClaimID]bool
	// robbed lists, by record, the claims that were lost where the promises end.
	robbed map[ledger.Name][]ledger.ClaimID
	// explained marks the records that may be left with no claim.
	explained map[ledger.Name]bool
	// writes counts the changes to each name.
	writes map[ledger.Name]int
}

func newKnowledge() knowledge {
	return knowledge{
		foreign: map[ledger.Name]bool{}, adoptable: map[ledger.Name]bool{}, unsaved: map[ledger.ClaimID]bool{},
		robbed: map[ledger.Name][]ledger.ClaimID{}, explained: map[ledger.Name]bool{}, writes: map[ledger.Name]int{},
	}
}

// claimsOn gives each claim on a record, and whether it is pending.
func claimsOn(zone map[ledger.Name]ledger.RecordSet, name ledger.Name) map[ledger.ClaimID]bool {
	found := map[ledger.ClaimID]bool{}
	for _, value := range zone["_claims."+name].Values {
		for _, claim := range strings.Split(strings.ReplaceAll(value, `" "`, ""), " claim=")[1:] {
			found[ledger.ClaimID(claim[:8])] = strings.Contains(claim, "pending=1")
		}
	}
	return found
}

func (w *world) isTakenByAnotherValue(name ledger.Name) (taken bool) {
	w.locked(func() { taken = w.foreign[name] && w.zone[name].Values[0] != string(target) })
	return taken
}

func (w *world) deleteByHand(name ledger.Name) {
	w.log("%s is deleted by hand", name)
	w.seen[deletedByHand]++
	delete(w.zone, name)
	w.foreign[name], w.explained[name] = false, true // No warning is due about a record that is gone.
	for id := range claimsOn(w.zone, name) {
		w.rob(name, id)
	}
}

// excuseOwnLateRelease covers a release that is still in flight when its
// resource's next run finds the claim in place. Nothing was written in between,
// so nothing could have stopped it; the refresh after that shows the loss.
func (p *process) excuseOwnLateRelease(next map[ledger.Name]ledger.RecordSet, writesWhenSent map[ledger.Name]int) {
	for _, name := range recordNames {
		for id := range claimsOn(p.zone, name) {
			if _, stays := claimsOn(next, name)[id]; !stays && p.owns(id) && p.writes["_claims."+name] == writesWhenSent["_claims."+name] {
				p.rob(name, id)
			}
		}
	}
}

func (w *world) rob(name ledger.Name, id ledger.ClaimID) {
	w.robbed[name] = append(w.robbed[name], id)
	for _, r := range w.resources {
		if len(r.drawn) > 0 && r.drawn[len(r.drawn)-1] == id {
			r.promised = slices.DeleteFunc(r.promised, func(promised ledger.Name) bool { return promised == name })
		}
	}
}

func (p *process) owns(id ledger.ClaimID) bool {
	return p.acting == nil || slices.ContainsFunc(p.acting, func(r *resource) bool { return slices.Contains(r.drawn, id) })
}

func (w *world) begin(r *resource, id ledger.ClaimID, wanted []ledger.Name) {
	w.log("%s begins, wanting %v", id, wanted)
	r.drawn = append(r.drawn, id)
	r.promised = slices.DeleteFunc(r.promised, func(name ledger.Name) bool { return !slices.Contains(wanted, name) })
	for _, name := range wanted {
		w.adoptable[name] = w.adoptable[name] || r.adopt
	}
}

func (w *world) end(p *process, r *resource, id ledger.ClaimID, wanted []ledger.Name, result claims.Result, err error) {
	w.log("%s ends, holding %v: %v", id, result.Held, err != nil)
	if p.dead.Load() {
		w.unsaved[id] = true
	}
	for _, name := range recordNames {
		// A run that is cut short cannot warn.
		w.explained[name] = w.explained[name] || err != nil || p.dead.Load()
		for _, notice := range result.Notices {
			if kept := map[string]event{"Record kept": recordKept, "Claim kept for now": claimHeld}[notice.Title]; kept != "" && strings.Contains(notice.Detail, string(name)) {
				w.seen[kept]++
				w.explained[name] = true
			}
		}
	}
	if err == nil && !p.dead.Load() {
		r.promised = slices.DeleteFunc(slices.Clone(wanted), func(name ledger.Name) bool { return !w.calm && slices.Contains(w.robbed[name], id) })
		w.checkPromised()
	}
}

func (w *world) checkPromised() {
	for _, r := range w.resources {
		for _, name := range r.promised {
			id := r.drawn[len(r.drawn)-1]
			if pending, claimed := claimsOn(w.zone, name)[id]; !claimed || pending {
				w.breach("P1: %s has lost its claim on %s", id, name)
			}
			if record := w.zone[name]; len(record.Values) == 0 || record.Target() != target {
				w.breach("P1: %s was told that it holds %s, which is %v", id, name, record.Values)
			}
		}
	}
}

// commit checks P1, P3 and P4 on one batch.
func (w *world) commit(by *process, next map[ledger.Name]ledger.RecordSet, late bool) {
	w.seen[committed]++
	for _, name := range recordNames {
		before, after := claimsOn(w.zone, name), claimsOn(next, name)
		old, existed := w.zone[name]
		removed := existed && !old.Equal(next[name])
		for id, pending := range before {
			if _, still := after[id]; !by.owns(id) && (removed || !still && !pending) {
				w.breach("P1: %s went against the claim %s on %s", by.name, id, name)
			}
		}
		for id := range after {
			if _, had := before[id]; late && !had {
				w.unsaved[id] = true
			}
		}
		if removed {
			w.checkRemoval(by, old, len(after))
		}
		// After a deletion by hand, copies of old batches can bring the CNAME back
		// and then take its sidecar. From there on, it is nobody's.
		if late && len(w.robbed[name]) > 0 && next[name].Name != "" && next["_claims."+name].Name == "" {
			w.foreign[name] = true
		}
	}
	w.zone = next
	w.checkPromised()
}

func (w *world) checkRemoval(by *process, record ledger.RecordSet, claimsLeft int) {
	w.seen[recordDeleted]++
	name := record.Name
	if claimsLeft > 0 {
		w.breach("P1: %s deleted %s, which is still claimed", by.name, name)
	}
	if w.foreign[name] && (!w.adoptable[name] || record.Target() != target) {
		w.breach("P3: %s deleted %s, which it did not create", by.name, name)
	}
	for _, c := range w.certificates {
		if c.record == name && !c.inUseSince.IsZero() && (c.inUseSince.Before(by.begun) || time.Since(c.inUseSince) > evidenceAge) {
			w.breach("P4: %s deleted %s, which a certificate in use needs", by.name, name)
		}
	}
	w.foreign[name], w.explained[name] = false, false
}

// checkEnd checks P2 once everyone has left, and that the commands clear what a kill left behind.
func (w *world) checkEnd() {
	leftover := func(name ledger.Name) bool {
		_, hasRecord := w.zone[name]
		_, hasSidecar := w.zone["_claims."+name]
		return hasSidecar || hasRecord != w.foreign[name]
	}
	for _, name := range recordNames {
		left := claimsOn(w.zone, name)
		for id := range left {
			if !w.unsaved[id] {
				w.breach("P2: the claim %s on %s was forgotten", id, name)
			}
		}
		if len(left) == 0 && leftover(name) && !w.explained[name] {
			w.breach("P2: %s was left with no claim and no warning", name)
		}
	}
	if !slices.ContainsFunc(recordNames, leftover) {
		return
	}

	p := w.newProcess("operator", nil)
	defer p.stop()
	survey := p.engine.Survey(p.ctx, nil)
	survey.Apply(p.ctx, survey.PlanRelease(p.ctx, func(ledger.Name, ledger.Claim) bool { return true }))
	survey = p.engine.Survey(p.ctx, nil)
	survey.Apply(p.ctx, survey.PlanSweep(p.ctx, true))
	if slices.ContainsFunc(recordNames, leftover) {
		w.breach("P2: after release and sweep the zone holds %v", w.zone)
	}
}
