package ledger

import (
	"slices"
	"strings"
)

// Want asks for a record to exist and to carry a claim.
type Want struct {
	Claim  Claim
	Target Name
	TTL    TTL
	// Account is that of the claim's certificate, else that of the credentials.
	Account AccountTag
	// Adopt lets the last release delete a record that was made elsewhere.
	Adopt bool
	// Retime applies TTL to a record of ours that nobody else claims.
	Retime bool
	// Supersede drops the pending claims that killed runs of the same owner and
	// certificate left behind.
	Supersede bool
	// Touch writes even if nothing differs, to get a change to wait for.
	Touch bool
}

func (w *Want) apply(before draft, evidence Evidence) (draft, Outcome) {
	after, outcome := w.ensureRecord(before, evidence)
	if outcome.Err != nil || outcome.NeedsEvidence {
		return before, outcome
	}
	if w.Adopt {
		after.sidecar = after.sidecar.withHeader("origin", string(Created))
	}
	after.sidecar = w.ensureClaim(after.sidecar, before.asking)
	if before.sidecar != nil && after.sidecar.outgrows(before.sidecar) {
		return before, Outcome{Err: &FullError{before.name, len(before.sidecar.Claims())}}
	}
	if w.Retime && after.record.TTL != w.TTL && after.sidecar.Origin() == Created && !after.sidecar.heldBesides(w.Claim.ID) {
		retimed := *after.record
		retimed.TTL = w.TTL
		after.record = &retimed
	}
	outcome.Changed = w.Touch || after.record != before.record || before.sidecar == nil ||
		!slices.Equal(after.sidecar.Values(), before.sidecar.Values())
	return after, outcome
}

// ensureRecord leaves the draft with the wanted CNAME and a header that describes it.
func (w *Want) ensureRecord(d draft, evidence Evidence) (draft, Outcome) {
	described := d.sidecar != nil && slices.ContainsFunc(w.Target.spellings(), d.sidecar.Describes)
	switch {
	case len(d.foreign) > 0:
		return d, w.conflict(d, d.foreign...)
	case d.record != nil && !d.record.Target().Serves(w.Target):
		if _, mine := d.sidecar.Claim(w.Claim.ID); !mine || !d.sidecar.Describes(d.record.Target()) {
			return d, w.conflict(d, *d.record)
		}
		if outcome, blocked := w.objectToRetarget(d, evidence); blocked {
			return d, outcome
		}
		d.record = nil
	case d.sidecar != nil && !described && d.sidecar.heldBesides(w.Claim.ID):
		return d, w.conflict(d)
	}

	if d.sidecar == nil {
		d.sidecar = newSidecar()
	}
	created := d.record == nil
	if created {
		d.record = &RecordSet{Name: d.name, Type: CNAME, TTL: w.TTL, Values: []string{string(w.Target) + "."}}
		d.sidecar = d.sidecar.withHeader("origin", string(Created))
	} else if !d.sidecar.Describes(d.record.Target()) {
		d.sidecar = d.sidecar.withHeader("origin", string(External))
	}
	d.sidecar = d.sidecar.withHeader("target", targetDigest(d.record.Target()))
	if !described {
		d.sidecar = d.sidecar.withHeader("account", "")
	}
	return d, Outcome{CreatedRecord: created}
}

func (w *Want) conflict(d draft, found ...RecordSet) Outcome {
	return Outcome{Err: &ConflictError{Record: d.name, Wanted: w.Target, Found: found, Owners: d.sidecar.Owners()}}
}

// objectToRetarget judges a change of one's own value as it would a last release.
func (w *Want) objectToRetarget(d draft, evidence Evidence) (Outcome, bool) {
	refusal := &RetargetError{Record: d.name, Others: d.sidecar.without(w.isMine).Owners()}
	switch {
	case len(refusal.Others) > 0:
		refusal.Reason = KeptClaimed
	case len(d.sidecar.unreadable) > 0:
		refusal.Reason = KeptUnreadable
	case d.sidecar.Origin() != Created && !w.Adopt:
		refusal.Reason = KeptExternal
	default:
		outcome, blocked := evidence.objection(d.record.Target(), d.sidecar.Account())
		if !blocked || outcome.NeedsEvidence {
			return outcome, blocked
		}
		refusal.Reason, refusal.NeededBy = outcome.Kept, outcome.NeededBy
	}
	return Outcome{Err: refusal}, true
}

func (w *Want) ensureClaim(s *Sidecar, alive []ClaimID) *Sidecar {
	claim := w.Claim
	if w.Target.IsACMTarget() {
		vouched := slices.ContainsFunc(s.Claims(), func(c Claim) bool { return c.Cert != "" && !w.isMine(c) })
		if s.Account() == "" || claim.Cert != "" && !vouched {
			s = s.withHeader("account", string(w.Account))
		}
	}
	if s.Account() == "" || s.Account() != w.Account {
		claim.Cert = ""
	}
	if w.Supersede {
		s = s.without(func(c Claim) bool {
			return c.Pending && !slices.Contains(alive, c.ID) && c.Cert == claim.Cert && strings.EqualFold(string(c.Owner), string(claim.Owner))
		})
	}
	return s.withClaim(claim)
}

func (w *Want) isMine(c Claim) bool { return c.ID == w.Claim.ID }
