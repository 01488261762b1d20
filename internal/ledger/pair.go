package ledger

import (
	"slices"

	"terraform-provider-shared/internal/dns"
)

// Pair is everything at a record's name and at its sidecar's.
type Pair struct {
	Key
	Sets dns.Sets
	// Rules are those of the zone's host.
	Rules dns.Rules
}

// PairIn takes a pair from a read, and fills in the key's value if the set has it.
func PairIn(read dns.Sets, key Key, rules dns.Rules) Pair {
	pair := Pair{Key: key, Sets: read.Only(key.Names()...), Rules: rules}
	if record, exists := pair.Find(); exists && key.Type != dns.CNAME {
		pair.Value = record.Value
	}
	return pair
}

// Set is the set that holds the record, or would. It may be absent or special.
func (p Pair) Set() dns.Set { return p.Sets.Find(p.Name, p.Type) }

// Find gives the record as it is in DNS. For a CNAME that may have any target.
func (p Pair) Find() (dns.Record, bool) {
	record := dns.Record{Name: p.Name, Type: p.Type}
	if len(p.Obstacles()) > 0 {
		return record, false
	}
	for _, value := range p.Set().Canonical() {
		if p.Type == dns.CNAME || p.isOwnValue(value) {
			record.Value = value
			return record, true
		}
	}
	return record, false
}

// isOwnValue goes by the digest if the key was taken from a sidecar's name.
func (p Pair) isOwnValue(value string) bool {
	if p.Value == "" {
		return digest(value, nameDigestLength) == p.digest
	}
	return value == p.Value
}

// Obstacles lists the sets beside which the record cannot stand.
func (p Pair) Obstacles() []dns.Set {
	if set := p.Set(); set.Exists() && set.UnshareableReason == "" {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(p.Sets[p.Name]), func(set dns.Set) bool {
		return !p.clashesWith(set.Type)
	})
}

// clashesWith applies the rule that a CNAME shares its name with nothing, as far as the host has it.
func (p Pair) clashesWith(other dns.Type) bool {
	isValue := func(kind dns.Type) bool { return kind == dns.TXT || kind == dns.CAA }
	switch {
	case other == p.Type:
		return true
	case p.Rules.ValuesBesideCNAME && (isValue(p.Type) || isValue(other)):
		return false
	}
	return p.Type == dns.CNAME || other == dns.CNAME
}

// Serves reports whether DNS holds a record that does the work of the wanted one.
func (p Pair) Serves(wanted dns.Record) bool {
	record, exists := p.Find()
	return exists && Serves(record.Value, wanted)
}

func (p Pair) sidecarSet() dns.Set { return p.Sets.Find(p.Key.Sidecar(), dns.TXT) }

// Sidecar parses the sidecar, which is nil if there is none. The error is of the class [ErrSidecarUnusable].
func (p Pair) Sidecar() (sidecar *Sidecar, err error) {
	set := p.sidecarSet()
	if set.UnshareableReason != "" || p.Sets.Find(set.Name, dns.CNAME).Exists() {
		err = ErrNoHeader
	} else if set.Exists() {
		sidecar, err = ParseSidecar(set.Values)
	}
	if err != nil {
		err = dns.Errorf(ErrSidecarUnusable, "the record set at %s cannot be used as a sidecar: %w", set.Name, err)
	}
	return sidecar, err
}

// Origin is Created only if the sidecar says so of the very record that is there.
func (p Pair) Origin() Origin {
	sidecar, _ := p.Sidecar()
	if record, exists := p.Find(); exists && sidecar != nil && !sidecar.Describes(record.Value) {
		return External
	}
	return sidecar.Origin()
}

// Status is how a claim stands. Users see these words in claim_status.
type Status string

// The statuses that one pair can show. Every one but Claimed needs a repair.
const (
	Claimed            Status = "claimed"
	SidecarUnreadable  Status = "sidecar_unreadable"
	RecordMissing      Status = "record_missing"
	RecordChanged      Status = "record_changed"
	ClaimMissing       Status = "claim_missing"
	ClaimPending       Status = "pending"
	OwnerChanged       Status = "owner_changed"
	CertificateChanged Status = "certificate_changed"
)

// Status compares the pair with what a want would store. An empty owner matches any.
func (p Pair) Status(want Want) Status {
	sidecar, err := p.Sidecar()
	claim, claimed := sidecar.Claim(want.Claim.ID)
	record, exists := p.Find()
	switch {
	case err != nil:
		return SidecarUnreadable
	case !exists && len(p.Obstacles()) == 0:
		return RecordMissing
	case !p.Serves(want.Record):
		return RecordChanged
	case !claimed:
		return ClaimMissing
	case !sidecar.Describes(record.Value):
		return RecordChanged
	case claim.Pending:
		return ClaimPending
	case want.Claim.Owner != "" && claim.Owner != want.Claim.Owner:
		return OwnerChanged
	case claim.Cert != want.storedCert(sidecar):
		return CertificateChanged
	}
	return Claimed
}
