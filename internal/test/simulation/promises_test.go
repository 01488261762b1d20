package simulation

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"time"

	"terraform-provider-shared/internal/claims"
	"terraform-provider-shared/internal/dns"
	"terraform-provider-shared/internal/ledger"
)

// knowledge is what the checks know and the clients do not.
type knowledge struct {
	// foreign marks the records that no client created; adoptable, those that one may delete.
	foreign, adoptable map[entry]bool
	// unsaved marks the claims that a kill, a late batch or a denied old zone may have left outside any state.
	unsaved map[ledger.ClaimID]bool
	// robbed lists, by record, the claims that were lost where the promises end.
	robbed map[entry][]ledger.ClaimID
	// owed holds the run that left a record with no claim, until that record next changes.
	owed map[entry]*process
	// writes counts the changes to each sidecar.
	writes map[entry]int
	// created is when a client last made each record, and caaChanged when each CAA set last changed.
	created    map[entry]time.Time
	caaChanged map[dns.Name]time.Time
	// lastNamed is when a claim on a record last named a certificate.
	lastNamed map[link]time.Time
}

type link struct {
	entry       entry
	certificate *certificate
}

func newKnowledge() knowledge {
	return knowledge{
		foreign: map[entry]bool{}, adoptable: map[entry]bool{}, unsaved: map[ledger.ClaimID]bool{},
		robbed: map[entry][]ledger.ClaimID{}, owed: map[entry]*process{}, writes: map[entry]int{},
		created: map[entry]time.Time{}, caaChanged: map[dns.Name]time.Time{}, lastNamed: map[link]time.Time{},
	}
}

// appeared is since when a record that exists has been there.
func (k knowledge) appeared(e entry) time.Time {
	if at, created := k.created[e]; created {
		return at
	}
	return longAgo
}

var sidecarNames = func() map[dns.Record]dns.Name {
	names := map[dns.Record]dns.Name{}
	for _, r := range slices.Concat(usualRecords, caaValues, []dns.Record{movingValue}) {
		names[r] = sidecarName(r)
	}
	return names
}()

func sidecarName(r dns.Record) dns.Name {
	if r.Type == dns.CNAME {
		return "_claims." + r.Name
	}
	kind := strings.ToLower(string(r.Type))
	return dns.Name(fmt.Sprintf("_claims-%s-%.8x.%s", kind, sha256.Sum256([]byte(r.Value)), r.Name))
}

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
	switch r.Type {
	case dns.TXT:
		return `"` + r.Value + `"`
	case dns.CAA:
		return r.Value
	}
	return r.Value + "."
}

func holds(sets dns.Sets, r dns.Record) bool {
	return slices.Contains(sets.Find(r.Name, r.Type).Values, stored(r))
}

func (e entry) exists() bool                      { return holds(e.zone.Sets, e.Record) }
func (e entry) sidecar() string                   { return sidecarOf(e.zone.Sets, e.Record) }
func (e entry) claims() map[ledger.ClaimID]string { return claimsOn(e.zone.Sets, e.Record) }

func (w *world) isTakenByAnotherValue(e entry) (taken bool) {
	w.locked(func() { taken = slices.Contains(e.zone.Sets.Find(e.Name, e.Type).Values, elsewhere) })
	return taken
}

func (w *world) deleteByHand(e entry) {
	if !e.exists() {
		return
	}
	w.log("%s is deleted by hand", e)
	w.seen[deletedByHand]++
	e.zone.edit(e.Name, e.Type, func(values []string) []string {
		return slices.DeleteFunc(values, func(v string) bool { return v == stored(e.Record) })
	})
	if e.Type == dns.CAA {
		w.caaChanged[e.Name] = time.Now()
	}
	// A repair keeps the origin, so what was foreign may stay so. What is made anew is ours.
	w.adoptable[e] = true
	delete(w.owed, e)
	for id := range e.claims() {
		w.rob(e, id)
	}
}

func (w *world) rob(e entry, id ledger.ClaimID) {
	w.robbed[e] = append(w.robbed[e], id)
	for _, r := range w.resources {
		if len(r.drawn) > 0 && r.drawn[len(r.drawn)-1] == id {
			r.promised = slices.DeleteFunc(r.promised, func(promised entry) bool { return promised == e })
		}
	}
}

func (p *process) owns(id ledger.ClaimID) bool {
	return slices.ContainsFunc(p.acting, func(r *resource) bool { return slices.Contains(r.drawn, id) })
}

// begin ends the promises about records that are no longer wanted. Wanting one in another zone does not.
func (w *world) begin(r *resource, id ledger.ClaimID, next config) {
	w.log("%s (kind %d) begins, wanting %v", id, r.kind, w.entriesOf(next))
	r.drawn, r.naming = append(r.drawn, id), []*certificate{r.applied.cert, next.cert}
	r.moving = r.moving || next.moved
	r.promised = slices.DeleteFunc(r.promised, func(e entry) bool { return !slices.Contains(next.records, e.Record) })
	for _, e := range w.entriesOf(next) {
		w.adoptable[e] = w.adoptable[e] || r.adopt
	}
}

func (p *process) end(r *resource, id ledger.ClaimID, next config, result claims.Result, err error) {
	p.log("%s ends, holding %v: %v", id, result.Held, err != nil)
	p.unsaved[id] = p.unsaved[id] || p.dead.Load()
	p.failed = p.failed || err != nil || p.dead.Load()
	for _, notice := range result.Notices {
		if notice.Title == claims.ClaimLeftBehind {
			p.unsaved[id] = true
		}
		if notice.Title == claims.ClaimKept {
			p.seen[claimDeferred]++
		}
		if notice.Keep.Reason != "" {
			p.noteKept(notice.Place)
		}
	}
	if err != nil || p.dead.Load() || r.kind == untilIssued {
		return
	}
	for _, e := range p.entriesOf(next) {
		if !slices.Contains(r.promised, e) && (p.calm || !slices.Contains(p.robbed[e], id)) {
			r.promised = append(r.promised, e)
		}
	}
	p.checkPromised()
}

func (p *process) noteKept(place claims.Place) {
	e := p.entries[slices.IndexFunc(p.entries, func(e entry) bool {
		return e.zone.id == place.Zone && sidecarNames[e.Record] == place.Sidecar()
	})]
	p.warned = append(p.warned, e)
	switch {
	case p.foreign[e]:
	case e.Type == dns.CAA:
		p.seen[caaKept]++
	case p.account == dnsAccount:
		p.seen[keptForAccount]++
	}
	p.seen[recordKept]++
}

// checkWarned checks P2's warning. Only a run that failed is excused.
func (p *process) checkWarned() {
	for _, e := range p.entries {
		if p.owed[e] == p && !p.failed && !slices.Contains(p.warned, e) {
			p.breach("P2: %s left %s with no claim and no warning", p.name, e)
		}
	}
}

// checkPromised checks P1. The old copy of a record that moves is promised for as long as DNS serves it.
func (w *world) checkPromised() {
	for _, r := range w.resources {
		for _, e := range r.promised {
			if _, served := w.served(e); r.moving && !served && e.zone == w.move.from {
				continue
			}
			id := r.drawn[len(r.drawn)-1]
			if claim, claimed := e.claims()[id]; !claimed || isPending(claim) {
				w.breach("P1: %s has lost its claim on %s", id, e)
			}
			if !e.exists() {
				w.breach("P1: %s was told that it holds %s, which is gone", id, e)
			}
		}
	}
}

// checkEmptyPlanIsTrue checks that each claim is in place, and names the certificate that a sweep must find.
func (w *world) checkEmptyPlanIsTrue(r *resource) {
	if r.kind == untilIssued {
		return
	}
	for _, e := range w.entriesOf(r.applied) {
		claim, claimed := e.claims()[r.id]
		switch cert := r.applied.cert; {
		case !claimed || !e.exists():
			w.breach("P7: the plan of %s is empty, but it does not hold %s", r.id, e)
		case cert != nil && slices.Contains(proofs, e.Record) && !strings.Contains(claim, cert.arn.ID):
			w.breach("P7: the plan of %s is empty, but its claim on %s names another certificate", r.id, e)
		}
		if old := w.entryOf(e.Record, false); old != e && slices.Contains(r.promised, old) {
			w.checkOldCopy(r, old)
		}
	}
}

// checkOldCopy checks that a move ends once a parent zone or the resolver proves it, and not without proof.
func (w *world) checkOldCopy(r *resource, old entry) {
	_, held := old.claims()[r.id]
	switch proved := (w.move.parent != nil || w.resolves) && !w.move.switched.IsZero(); {
	case proved && held && !w.unsaved[r.id]:
		w.breach("P7: the plan of %s is empty, but it still holds %s after the move", r.id, old)
	case proved:
		w.seen[oldCopyReleased]++
	case !held:
		w.breach("P1: %s let go of %s with no proof of the move", r.id, old)
	default:
		w.seen[heldTwice]++
	}
}

// landing is a batch that the host has accepted.
type landing struct {
	by             *process
	zone           *zone
	next           dns.Sets
	sent           time.Time
	late           bool
	writesWhenSent map[entry]int
}

// commit checks P1, P3 and P4 on one batch.
func (w *world) commit(l landing) {
	w.seen[committed]++
	others := func(sets dns.Sets) []string {
		values := slices.Sorted(slices.Values(sets.Find(sharedSet, dns.TXT).Values))
		return slices.DeleteFunc(values, func(v string) bool { return v == `"one"` || v == `"two"` })
	}
	if was, is := others(l.zone.Sets), others(l.next); !slices.Equal(was, is) {
		w.breach("P3: %s turned another tool's values %v into %v", l.by.name, was, is)
	}
	w.checkCAA(l)
	for _, e := range w.entries {
		if e.zone == l.zone && (e.sidecar() != sidecarOf(l.next, e.Record) || e.exists() != holds(l.next, e.Record)) {
			w.checkRecord(l, e)
			w.noteNamed(l, e)
			w.writes[e]++
		}
	}
	l.zone.Sets = l.next
	w.checkPromised()
}

func (w *world) checkRecord(l landing, e entry) {
	before, after := e.claims(), claimsOn(l.next, e.Record)
	remains := holds(l.next, e.Record)
	removed := e.exists() && !remains
	for id, claim := range before {
		_, still := after[id]
		switch {
		case l.by.acting == nil && !still:
			w.checkSwept(e, id, claim)
		case !l.by.owns(id) && (removed || !still && !isPending(claim)):
			w.breach("P1: %s went against the claim %s on %s", l.by.name, id, e)
		case l.late && after[id] != claim && w.writes[e] == l.writesWhenSent[e]:
			// A request that was still in flight when the next run found the claim in place. Nothing could have stopped it.
			w.rob(e, id)
		}
	}
	for id := range after {
		if _, had := before[id]; l.late && !had {
			w.unsaved[id] = true
		}
		// A claim that joins a sidecar does not read its record again.
		if e.sidecar() != "" && !remains && l.by.owns(id) {
			w.rob(e, id)
		}
	}
	delete(w.owed, e)
	if len(before) > 0 && len(after) == 0 && remains && !l.late {
		w.owed[e] = l.by
	}
	if removed {
		w.checkRemoval(l, e, len(after))
	} else if remains && !e.exists() {
		w.created[e] = time.Now()
	}
	// A sidecar that was written beside no record says "external", and a repair by anyone else keeps that.
	written := sidecarOf(l.next, e.Record)
	if remains && (written == "" || strings.Contains(written, "origin=external")) && !w.foreign[e] {
		w.foreign[e], w.adoptable[e] = true, true
	}
}

// checkSwept lets an operator release only claims whose certificate is gone, until the end.
func (w *world) checkSwept(e entry, id ledger.ClaimID, claim string) {
	isGone := func(c *certificate) bool { return c.deleted && strings.Contains(claim, c.arn.ID) }
	if !slices.ContainsFunc(w.certificates, isGone) && !w.calm {
		w.breach("P1: a sweep released %s on %s, whose certificate exists", id, e)
	}
	w.rob(e, id)
}

func (w *world) checkRemoval(l landing, e entry, claimsLeft int) {
	w.seen[recordDeleted]++
	if claimsLeft > 0 {
		w.breach("P1: %s deleted %s, which is still claimed", l.by.name, e)
	}
	if w.foreign[e] && !w.adoptable[e] {
		w.breach("P3: %s deleted %s, which it did not create", l.by.name, e)
	}
	w.checkNotNeeded(l, e)
	w.foreign[e] = false
}
