package simulation

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"terraform-provider-shared/internal/claims"
	"terraform-provider-shared/internal/dns"
	"terraform-provider-shared/internal/fleet"
	"terraform-provider-shared/internal/ledger"
)

// promisedAge is the oldest that a look may be when its delete is sent.
const promisedAge = 30 * time.Second

// knowledge is what the checks know and the clients do not.
type knowledge struct {
	// foreign marks the records that no client created; adoptable, those that one may delete.
	foreign, adoptable map[dns.Record]bool
	// unsaved marks the claims that a kill or a late batch may have left outside any state.
	unsaved map[ledger.ClaimID]bool
	// robbed lists, by record, the claims that were lost where the promises end.
	robbed map[dns.Record][]ledger.ClaimID
	// owed holds the run that left a record with no claim, until that record next changes.
	owed map[dns.Record]*process
	// writes counts the changes to each sidecar.
	writes map[dns.Record]int
}

func newKnowledge() knowledge {
	return knowledge{
		foreign: map[dns.Record]bool{}, adoptable: map[dns.Record]bool{}, unsaved: map[ledger.ClaimID]bool{},
		robbed: map[dns.Record][]ledger.ClaimID{}, owed: map[dns.Record]*process{}, writes: map[dns.Record]int{},
	}
}

func (w *world) writesNow() map[dns.Record]int { return maps.Clone(w.writes) }

var sidecarNames = func() map[dns.Record]dns.Name {
	names := map[dns.Record]dns.Name{}
	for _, r := range allRecords {
		names[r] = "_claims." + r.Name
		if r.Type == dns.TXT {
			names[r] = dns.Name(fmt.Sprintf("_claims-txt-%.8x.%s", sha256.Sum256([]byte(r.Value)), r.Name))
		}
	}
	return names
}()

func sidecarOf(sets dns.Sets, r dns.Record) string {
	return strings.ReplaceAll(strings.Join(sets.Find(sidecarNames[r], dns.TXT).Values, ""), `" "`, "")
}

// claimsOn gives the text of each claim on a record.
func claimsOn(sets dns.Sets, r dns.Record) map[ledger.ClaimID]string {
	found := map[ledger.ClaimID]string{}
	for _, claim := range strings.Split(sidecarOf(sets, r), " claim=")[1:] {
		found[ledger.ClaimID(claim[:8])], _, _ = strings.Cut(claim, `"`)
	}
	return found
}

func isPending(claim string) bool { return strings.Contains(claim, "pending=1") }

func stored(r dns.Record) string {
	if r.Type == dns.TXT {
		return `"` + r.Value + `"`
	}
	return r.Value + "."
}

func holds(sets dns.Sets, r dns.Record) bool {
	return slices.Contains(sets.Find(r.Name, r.Type).Values, stored(r))
}

func (w *world) isTakenByAnotherValue(r dns.Record) (taken bool) {
	w.locked(func() { taken = slices.Contains(w.Sets.Find(r.Name, r.Type).Values, elsewhere) })
	return taken
}

func (w *world) deleteByHand(r dns.Record) {
	if !holds(w.Sets, r) {
		return
	}
	w.log("%s is deleted by hand", r)
	w.seen[deletedByHand]++
	w.edit(r, func(values []string) []string {
		return slices.DeleteFunc(values, func(v string) bool { return v == stored(r) })
	})
	// A repair keeps the origin, so what was foreign may stay so. What is made anew is ours.
	w.adoptable[r] = true
	delete(w.owed, r)
	for id := range claimsOn(w.Sets, r) {
		w.rob(r, id)
	}
}

func (w *world) rob(record dns.Record, id ledger.ClaimID) {
	w.robbed[record] = append(w.robbed[record], id)
	for _, r := range w.resources {
		if len(r.drawn) > 0 && r.drawn[len(r.drawn)-1] == id {
			r.promised = slices.DeleteFunc(r.promised, func(promised dns.Record) bool { return promised == record })
		}
	}
}

func (p *process) owns(id ledger.ClaimID) bool {
	return slices.ContainsFunc(p.acting, func(r *resource) bool { return slices.Contains(r.drawn, id) })
}

func (w *world) begin(r *resource, id ledger.ClaimID, wanted []dns.Record) {
	w.log("%s (kind %d) begins, wanting %v", id, r.kind, wanted)
	r.drawn = append(r.drawn, id)
	r.promised = slices.DeleteFunc(r.promised, func(record dns.Record) bool { return !slices.Contains(wanted, record) })
	for _, record := range wanted {
		w.adoptable[record] = w.adoptable[record] || r.adopt
	}
}

func (p *process) end(r *resource, id ledger.ClaimID, wanted []dns.Record, result claims.Result, err error) {
	p.log("%s ends, holding %v: %v", id, result.Held, err != nil)
	p.unsaved[id] = p.unsaved[id] || p.dead.Load()
	p.failed = p.failed || err != nil || p.dead.Load()
	for _, notice := range result.Notices {
		if _, deferred := notice.(claims.Deferred); deferred {
			p.seen[claimDeferred]++
		}
		if kept, is := notice.(claims.Kept); is {
			p.seen[recordKept]++
			p.warned = append(p.warned, allRecords[slices.IndexFunc(allRecords, func(r dns.Record) bool {
				return ledger.KeyOf(r) == kept.Place.Key
			})])
		}
	}
	if err == nil && !p.dead.Load() && r.kind != untilIssued {
		r.promised = slices.DeleteFunc(slices.Clone(wanted), func(record dns.Record) bool {
			return !p.calm && slices.Contains(p.robbed[record], id)
		})
		p.checkPromised()
	}
}

// checkWarned checks P2's warning. Only a run that failed is excused.
func (p *process) checkWarned() {
	for _, record := range allRecords {
		if p.owed[record] == p && !p.failed && !slices.Contains(p.warned, record) {
			p.breach("P2: %s left %s with no claim and no warning", p.name, record)
		}
	}
}

func (w *world) checkPromised() {
	for _, r := range w.resources {
		for _, record := range r.promised {
			id := r.drawn[len(r.drawn)-1]
			if claim, claimed := claimsOn(w.Sets, record)[id]; !claimed || isPending(claim) {
				w.breach("P1: %s has lost its claim on %s", id, record)
			}
			if !holds(w.Sets, record) {
				w.breach("P1: %s was told that it holds %s, which is gone", id, record)
			}
		}
	}
}

// checkEmptyPlanIsTrue checks that each claim is in place, and names the certificate that a sweep must find.
func (w *world) checkEmptyPlanIsTrue(r *resource) {
	for _, record := range r.applied.records {
		claim, claimed := claimsOn(w.Sets, record)[r.id]
		switch {
		case r.kind == untilIssued:
		case !claimed || !holds(w.Sets, record):
			w.breach("P7: the plan of %s is empty, but it does not hold %s", r.id, record)
		case r.applied.cert != nil && slices.Contains(proofs, record) && !strings.Contains(claim, r.applied.cert.arn.ID):
			w.breach("P7: the plan of %s is empty, but its claim on %s names another certificate", r.id, record)
		}
	}
}

// landing is a batch that the host has accepted.
type landing struct {
	by             *process
	next           dns.Sets
	sent           time.Time
	late           bool
	writesWhenSent map[dns.Record]int
}

// commit checks P1, P3 and P4 on one batch.
func (w *world) commit(l landing) {
	w.seen[committed]++
	others := func(sets dns.Sets) []string {
		return slices.DeleteFunc(slices.Clone(sets.Find(sharedSet, dns.TXT).Values), func(v string) bool { return v == `"one"` || v == `"two"` })
	}
	if !slices.Equal(slices.Sorted(slices.Values(others(w.Sets))), slices.Sorted(slices.Values(others(l.next)))) {
		w.breach("P3: %s turned another tool's values %v into %v", l.by.name, others(w.Sets), others(l.next))
	}
	for _, record := range allRecords {
		if sidecarOf(w.Sets, record) != sidecarOf(l.next, record) || holds(w.Sets, record) != holds(l.next, record) {
			w.checkRecord(l, record)
			w.writes[record]++
		}
	}
	w.Sets = l.next
	w.checkPromised()
}

func (w *world) checkRecord(l landing, record dns.Record) {
	before, after := claimsOn(w.Sets, record), claimsOn(l.next, record)
	removed := holds(w.Sets, record) && !holds(l.next, record)
	for id, claim := range before {
		_, still := after[id]
		switch {
		case l.by.acting == nil && !still:
			w.checkSwept(record, id, claim)
		case !l.by.owns(id) && (removed || !still && !isPending(claim)):
			w.breach("P1: %s went against the claim %s on %s", l.by.name, id, record)
		case l.late && after[id] != claim && w.writes[record] == l.writesWhenSent[record]:
			// A request that was still in flight when the next run found the claim in place. Nothing could have stopped it.
			w.rob(record, id)
		}
	}
	for id := range after {
		if _, had := before[id]; l.late && !had {
			w.unsaved[id] = true
		}
		// A claim that joins a sidecar does not read its record again.
		if sidecarOf(w.Sets, record) != "" && !holds(l.next, record) && l.by.owns(id) {
			w.rob(record, id)
		}
	}
	delete(w.owed, record)
	if len(before) > 0 && len(after) == 0 && holds(l.next, record) && !l.late {
		w.owed[record] = l.by
	}
	if removed {
		w.checkRemoval(l, record, len(after))
	}
	// A sidecar that was written beside no record says "external", and a repair by anyone else keeps that.
	written := sidecarOf(l.next, record)
	if holds(l.next, record) && (written == "" || strings.Contains(written, "origin=external")) && !w.foreign[record] {
		w.foreign[record], w.adoptable[record] = true, true
	}
}

// checkSwept lets an operator release only claims whose certificate is gone, until the end.
func (w *world) checkSwept(record dns.Record, id ledger.ClaimID, claim string) {
	gone := slices.ContainsFunc(w.certificates, func(c *certificate) bool { return c.deleted && strings.Contains(claim, c.arn.ID) })
	if !gone && !w.calm {
		w.breach("P1: a sweep released %s on %s, whose certificate exists", id, record)
	}
	w.rob(record, id)
}

func (w *world) checkRemoval(l landing, record dns.Record, claimsLeft int) {
	w.seen[recordDeleted]++
	if claimsLeft > 0 {
		w.breach("P1: %s deleted %s, which is still claimed", l.by.name, record)
	}
	if w.foreign[record] && !w.adoptable[record] {
		w.breach("P3: %s deleted %s, which it did not create", l.by.name, record)
	}
	mustSee := func(since time.Time) bool {
		return !since.IsZero() && (since.Before(l.by.begun) || l.sent.Sub(since) > promisedAge)
	}
	nameless := slices.ContainsFunc(l.by.acting, func(r *resource) bool { return r.kind == plain })
	for _, c := range w.certificates {
		transient := slices.ContainsFunc(l.by.acting, func(r *resource) bool { return r.kind == untilIssued && slices.Contains(r.certs, c) })
		switch {
		case c.deleted || transient || !slices.Contains(c.records, record):
		case mustSee(c.inUseSince):
			w.breach("P4: %s deleted %s, which certificate %s in use needs", l.by.name, record, c.arn.ID)
		case c.unclaimed && mustSee(c.created) && !nameless:
			w.breach("P4: %s deleted %s, which the unclaimed certificate %s needs", l.by.name, record, c.arn.ID)
		}
	}
	w.foreign[record] = false
}

func (w *world) sweep() {
	p := w.newProcess("operator", nil)
	defer p.stop()
	survey := fleet.Read(p.ctx, p.engine, fleet.Scope{})
	survey.Apply(p.ctx, survey.PlanSweep(p.ctx, true))
	w.locked(func() { w.seen[swept]++ })
}

// checkEnd checks P2 once everyone has left, and that the commands clear what a kill left behind.
func (w *world) checkEnd() {
	leftover := func(r dns.Record) bool { return sidecarOf(w.Sets, r) != "" || holds(w.Sets, r) && !w.foreign[r] }
	for _, record := range allRecords {
		for id := range claimsOn(w.Sets, record) {
			if !w.unsaved[id] {
				w.breach("P2: the claim %s on %s was forgotten", id, record)
			}
		}
	}
	if !slices.ContainsFunc(allRecords, leftover) {
		return
	}
	for _, c := range w.certificates {
		c.deleted = true
	}
	p := w.newProcess("operator", nil)
	defer p.stop()
	survey := fleet.Read(p.ctx, p.engine, fleet.Scope{})
	survey.Apply(p.ctx, survey.PlanRelease(p.ctx, func(ledger.Claim) bool { return true }, false))
	w.sweep()
	if slices.ContainsFunc(allRecords, leftover) {
		w.breach("P2: after release and sweep the zones hold %v", w.Sets)
	}
}
