package ledger

import (
	"slices"
	"strings"

	"terraform-provider-shared/internal/dns"
)

// Want asks for a record to exist and to carry a claim.
type Want struct {
	Claim  Claim
	Record dns.Record
	TTL    dns.TTL
	// Account is that of the claim's certificate. With none, it is that of the
	// credentials where [TakesCredentialsAccount] says so, and otherwise empty.
	Account AccountTag
	// Adopt lets the last release delete a record that was made elsewhere.
	Adopt bool
	// SetTTL applies TTL to a CNAME of ours that nobody else claims.
	SetTTL bool
	// KeepCert leaves a claim that is already there with the certificate that it
	// names, while the new one is not issued yet.
	KeepCert bool
	// Supersede drops the pending claims that killed runs of the same owner and
	// certificate left behind.
	Supersede bool
	// ForceWrite writes even if nothing differs, to get a commit to wait for.
	ForceWrite bool
	// CreateCAASet is the user's consent to shut out every other authority.
	CreateCAASet bool
	// Replaces are values of the same claim that cannot stand beside this one. The one in DNS goes in the same swap.
	Replaces []Key
}

// NeedsAccount reports whether a record's header says whose certificates use it.
func NeedsAccount(r dns.Record) bool {
	return IsACM(r) || mayStartChain(r) || r.Type == dns.CAA && r.Property().NamesAmazon()
}

// TakesCredentialsAccount reports whether a claim with no certificate gives the header the account of its
// credentials. A record that ACM issued never does: the credentials may be those of a DNS account.
func TakesCredentialsAccount(r dns.Record) bool {
	return NeedsAccount(r) && !IssuedByACM(r) && !mayStartChain(r)
}

func (w Want) apply(before draft, in stepContext) (draft, Outcome) {
	after, outcome := w.clearName(before, in)
	if outcome.stops() {
		return before, outcome
	}
	_, exists := after.Find()
	if !exists {
		if err := w.checkRoom(after, in.Rules.SetLimit); err != nil {
			return before, Outcome{Err: err}
		}
		after = after.withRecord(w.Record, w.TTL)
	}
	outcome.CreatedRecord, outcome.Changed = !exists, w.ForceWrite && !in.earlier.Committed

	after = w.withHeader(after, outcome.CreatedRecord, in)
	after.sidecar = w.withClaim(after.sidecar, in)
	trimmed, fits := after.sidecar.within(in.Rules.SidecarLimit, before.sidecar)
	if !fits {
		return before, Outcome{Err: dns.Errorf(ErrSidecarFull, "the sidecar of %s is full: it holds %d claims, and its "+
			"limit is %s", before.Key, len(before.sidecar.Claims()), in.Rules.SidecarLimit)}
	}
	after.sidecar = trimmed
	set := after.Set()
	oursAlone := after.sidecar.Origin() == Created && w.othersIn(after, in).Reason == ""
	if w.SetTTL && set.Type == dns.CNAME && set.TTL != w.TTL && oursAlone {
		set.TTL, outcome.ChangedTTL = w.TTL, true
		after = after.withSet(set)
	}
	return after, outcome
}

// clearName leaves the name with the wanted record or with room for it.
func (w Want) clearName(d draft, in stepContext) (draft, Outcome) {
	record, exists := d.Find()
	_, mine := d.sidecar.Claim(w.Claim.ID)
	conflict := func(found ...dns.Set) (draft, Outcome) {
		owners := d.sidecar.Owners()
		sameOwner := exists && !mine && slices.Contains(owners, w.Claim.Owner)
		return d, Outcome{Err: &ConflictError{Wanted: w.Record, Found: found, Owners: owners, SameOwner: sameOwner}}
	}
	switch obstacles := d.Obstacles(); {
	case len(obstacles) > 0:
		return conflict(obstacles...)
	case exists && !Serves(record.Value, w.Record):
		if !mine || !d.sidecar.Describes(record.Value) {
			return conflict(d.Set())
		}
		return w.retarget(d, record, in)
	case d.sidecar != nil && !w.describedBy(d.sidecar) && w.othersIn(d, in).Reason != "":
		return conflict()
	}
	return d, Outcome{}
}

// retarget judges a change of one's own CNAME as it would a last release.
func (w Want) retarget(d draft, old dns.Record, in stepContext) (draft, Outcome) {
	kept := w.othersIn(d, in)
	if kept.Reason == "" && !w.Adopt {
		kept = d.notOurs()
	}
	outcome := Outcome{Kept: kept}
	if kept.Reason == "" {
		_, outcome = d.neededByCertificate(old, releaser{from: d.sidecar, cert: w.Claim.Cert}, in)
	}
	if outcome.Kept.Reason != "" {
		return d, Outcome{Err: &RetargetError{Record: old, Kept: outcome.Kept, Owner: w.Claim.Owner}}
	}
	outcome.DeletedRecord = outcome.UsageQuery == nil
	return d.withoutRecord(old), outcome
}

// othersIn says what holds the record besides the claims that want, in this swap, just what this one does.
func (w Want) othersIn(d draft, in stepContext) Keep {
	d.sidecar = d.sidecar.without(func(c Claim) bool {
		return slices.ContainsFunc(in.wants, func(other Want) bool {
			return other.Claim.ID == c.ID && other.Record == w.Record && other.TTL == w.TTL
		})
	})
	return d.heldBy()
}

func (w Want) describedBy(s *Sidecar) bool {
	return s != nil && slices.ContainsFunc(spellings(w.Record), s.Describes)
}

// checkRoom judges the set that the record is about to join.
func (w Want) checkRoom(d draft, limit dns.Size) error {
	set, grown := d.Set(), d.withRecord(w.Record, w.TTL).Set()
	firstIssuer := !dns.Restricts(set.Values) && dns.Restricts(grown.Values)
	if set.Type == dns.CAA && !w.CreateCAASet && (!set.Exists() || firstIssuer) {
		return dns.Errorf(ErrFirstCAA, "%s has no CAA set that names an issuer yet. A first value shuts out every "+
			"authority that it does not name, there and below, and hides the set of any parent", set.Name)
	}
	if policy := w.Record.Policy(); policy != "" {
		for _, value := range set.Canonical() {
			if other := (dns.Record{Name: set.Name, Type: set.Type, Value: value}); other.Policy() == policy {
				return &SecondPolicyError{Wanted: w.Record, Found: other, Owner: w.Claim.Owner}
			}
		}
	}
	if dns.SizeOf(grown.Values).Exceeds(limit) {
		return dns.Errorf(ErrSetFull, "the %s set at %s has no room for this value: its limit is %s", set.Type, set.Name,
			limit)
	}
	return nil
}

// withHeader makes the header describe the record, which is in the draft by now.
func (w Want) withHeader(d draft, created bool, in stepContext) draft {
	described := w.describedBy(d.sidecar)
	if d.sidecar == nil {
		d.sidecar = newSidecar()
	}
	record, _ := d.Find()
	// A repair keeps the origin, unless the record went just before our own first sidecar came.
	ownSidecar := in.earlier.MayHaveMadeSidecar && w.othersIn(d, in).Reason == ""
	switch {
	case w.Adopt, created && (!described || ownSidecar):
		d = d.withHeader("origin", string(Created))
	case !created && !d.sidecar.Describes(record.Value):
		d = d.withHeader("origin", string(External))
	}
	d = d.withHeader("target", digest(record.Value, headerDigestLength))
	if !described {
		d = d.withHeader("account", "")
	}
	return d
}

// withAccount names the want's account, unless the certificate of another claim vouches for the one that is there.
func (w Want) withAccount(s *Sidecar) *Sidecar {
	vouched := slices.ContainsFunc(s.Claims(), func(c Claim) bool { return c.Cert != "" && c.ID != w.Claim.ID })
	if NeedsAccount(w.Record) && (s.Account() == "" || w.Claim.Cert != "" && !vouched) {
		return s.withHeader("account", string(w.Account))
	}
	return s
}

// storedCert is empty where a sweep would look for the certificate in the wrong account.
func (w Want) storedCert(s *Sidecar) CertRef {
	if account := w.withAccount(s).Account(); account == "" || account != w.Account {
		return ""
	}
	return w.Claim.Cert
}

func (w Want) withClaim(s *Sidecar, in stepContext) *Sidecar {
	claim := w.Claim
	claim.Cert = w.storedCert(s)
	switch old, had := s.Claim(claim.ID); {
	case had && old.Cert != claim.Cert && w.KeepCert:
		s, claim.Cert = s.withLeaver(claim.Cert, in.Now), old.Cert // In case the rotation is abandoned.
	case had && old.Cert != claim.Cert:
		s = w.withAccount(s).withLeaver(old.Cert, in.Now)
	default:
		s = w.withAccount(s)
	}
	if w.Supersede {
		s = s.without(func(c Claim) bool {
			alive := slices.ContainsFunc(in.wants, func(other Want) bool { return other.Claim.ID == c.ID })
			sameOwner := strings.EqualFold(string(c.Owner), string(claim.Owner))
			return c.Pending && !alive && c.Cert == claim.Cert && sameOwner
		})
	}
	return s.withClaim(claim)
}
