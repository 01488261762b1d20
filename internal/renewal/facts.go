package renewal

import (
	"terraform-provider-shared/internal/certs"
	"terraform-provider-shared/internal/dns"
	"terraform-provider-shared/internal/ledger"
	"terraform-provider-shared/internal/publicdns"
	"terraform-provider-shared/internal/zones"
)

// NameFacts is what DNS shows for one of a certificate's names.
type NameFacts struct {
	Proof certs.Proof
	// Trail is zero if the record is not to be judged.
	Trail Trail
	// CAA is the set that applies to the name, which may be absent. CAAErr says why it is not known.
	CAA    dns.Set
	CAAErr error
	// Doubt says why the zones may not be those that serve the name. What is wrong in them then proves nothing.
	Doubt error
	// Notes say what was skipped, or what the resolver showed, without a bearing on the verdict.
	Notes []error
}

// Trail is the chain of CNAMEs that starts at a validation record's name.
type Trail struct {
	Hops []Hop
	// Err says why the next name could not be read.
	Err error
	// Hidden says why ACM does not see a chain that is right in its zones.
	Hidden publicdns.Problem
	// Stranded is set if the chain does not arrive, and a zone that DNS does not use has the record.
	Stranded *Stranded
}

// Arrives reports whether the chain ends at the target that ACM wants.
func (t Trail) Arrives(wanted dns.Record) bool {
	return len(t.Hops) > 0 && ledger.Serves(string(t.Hops[len(t.Hops)-1].Target()), wanted)
}

// leaves reports whether the chain goes out of the zones in reach, with no resolver to follow it.
func (t Trail) leaves() bool { return len(t.Hops) > 0 && isOutOfReach(t.Err) }

// Hop is what one name holds.
type Hop struct {
	Name dns.Name
	// Zone is zero if the answer is the resolver's.
	Zone zones.Listed
	Sets []dns.Set
}

// find may give a set of another name, since the resolver follows CNAMEs to a CAA set.
func (h Hop) find(kind dns.Type) dns.Set { return dns.Sets{h.Name: h.Sets}.Find(h.Name, kind) }

// Target is empty unless the name holds a CNAME that is served as it is stored.
func (h Hop) Target() dns.Name {
	if set := h.find(dns.CNAME); set.UnshareableReason == "" && len(set.Values) > 0 {
		return set.Targets()[0]
	}
	return ""
}

// Stranded is a zone that holds a record in vain.
type Stranded struct {
	Zone dns.ZoneInfo
	// Why is nil if another zone in reach serves the name.
	Why error
}

// OutOfReachError says that no zone in reach serves a name, and that no resolver was asked.
type OutOfReachError struct{ Cause error }

func (e *OutOfReachError) Error() string { return e.Cause.Error() }
func (e *OutOfReachError) Unwrap() error { return e.Cause }
