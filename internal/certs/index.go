package certs

import (
	"slices"
	"strings"

	"terraform-provider-shared/internal/dns"
	"terraform-provider-shared/internal/ledger"
)

// Index says which certificates need a record, in two steps: [Index.Candidates] picks from a list
// those that are worth describing, and [Certificate.Needs] judges a description.
type Index struct {
	summaries []Summary
	// These point into summaries. A truncated one may have any name.
	byDomain  map[dns.Name][]int
	byRef     map[ledger.CertRef][]int
	truncated []int
}

// NewIndex is worth its cost once, since thousands of records may be looked up in it.
func NewIndex(summaries []Summary) Index {
	x := Index{summaries: summaries, byDomain: map[dns.Name][]int{}, byRef: map[ledger.CertRef][]int{}}
	for i, summary := range summaries {
		x.byRef[summary.ARN.Ref()] = append(x.byRef[summary.ARN.Ref()], i)
		for _, name := range summary.Names {
			x.byDomain[name.Base()] = append(x.byDomain[name.Base()], i)
		}
		if summary.NamesTruncated {
			x.truncated = append(x.truncated, i)
		}
	}
	return x
}

// Subject is a record, with what DNS shows about the ways that lead through it.
type Subject struct {
	// Record has ACM's target for a value, if it is a CNAME that leads there.
	dns.Record
	// Aliases are the names whose CNAMEs lead to a CAA set.
	Aliases []dns.Name
}

// governs reports whether the search for a domain's CAA set may come to the subject's.
func (s Subject) governs(domain dns.Name) bool {
	return domain.Within(s.Name) || slices.Contains(s.Aliases, domain)
}

// Candidates lists the public certificates to which a record may matter. The named ones are always among them.
func (x Index) Candidates(subject Subject, named ...ledger.CertRef) (summaries []Summary) {
	indexes := slices.Clone(x.truncated)
	for _, ref := range named {
		indexes = append(indexes, x.byRef[ref]...)
	}
	if subject.Type == dns.CNAME && ledger.NamedByACM(subject.Name) {
		// A later link of a chain keeps ACM's name, and adds a domain of its own.
		for _, rest := range subject.Name.Parent().Below("") {
			for domain := rest; strings.Contains(string(domain), "."); {
				indexes = append(indexes, x.byDomain[domain]...)
				domain = domain[:strings.LastIndex(string(domain), ".")]
			}
		}
	} else {
		for domain, some := range x.byDomain {
			if subject.Type == dns.CNAME || subject.governs(domain) { // A chain may start at any name.
				indexes = append(indexes, some...)
			}
		}
	}
	slices.Sort(indexes)
	for _, i := range slices.Compact(indexes) {
		if x.summaries[i].Public {
			summaries = append(summaries, x.summaries[i])
		}
	}
	return summaries
}

// Needs gives the certificate's names that depend on a record. One whose record ACM has not chosen yet may.
func (c Certificate) Needs(subject Subject) (proofs []Proof) {
	for _, proof := range c.Proofs {
		unchosen := proof.Record.Name == "" && c.mayBeByDNS() && proof.Domain.Base() == subject.Name.Parent()
		if subject.Type == dns.CAA && subject.governs(proof.Domain.Base()) || unchosen && subject.Type == dns.CNAME ||
			proof.lists(subject.Record) {
			proofs = append(proofs, proof)
		}
	}
	return proofs
}

func (c Certificate) lists(record dns.Record) bool {
	return slices.ContainsFunc(c.Proofs, func(proof Proof) bool { return proof.lists(record) })
}

// lists goes by the target, under any name. A CNAME that leads out of sight is known by ACM's name.
func (p Proof) lists(record dns.Record) bool {
	switch {
	case record.Type != dns.CNAME || p.Record.Name == "":
		return false
	case ledger.ACMTarget(record) == ledger.ACMTarget(p.Record):
		return true
	}
	return record.Name == p.Record.Name && !ledger.IsACM(record)
}
