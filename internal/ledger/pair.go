package ledger

import (
	"fmt"
	"slices"
	"strings"
)

// RecordType is a DNS record type.
type RecordType string

// The types that the product looks at.
const (
	CNAME RecordType = "CNAME"
	TXT   RecordType = "TXT"
	NS    RecordType = "NS"
)

// TTL is a time to live in seconds.
type TTL int64

// RecordSet is a set as Route 53 lists it. Values are kept byte for byte and in
// order, because a delete must repeat them.
type RecordSet struct {
	Name   Name
	Type   RecordType
	TTL    TTL
	Values []string
	// Routed marks an alias or a set with a routing policy, which is never ours.
	Routed bool
}

// Equal ignores the order of values, which Route 53 may not keep.
func (r RecordSet) Equal(other RecordSet) bool {
	return r.Name == other.Name && r.Type == other.Type && r.TTL == other.TTL &&
		r.Routed == other.Routed && slices.Equal(slices.Sorted(slices.Values(r.Values)), slices.Sorted(slices.Values(other.Values)))
}

// Target is the value of a CNAME.
func (r RecordSet) Target() Name { return CanonicalName(r.Values[0]) }

// Length is what the set counts toward a batch's limit on characters.
func (r RecordSet) Length() int { return totalLength(r.Values) }

func (r RecordSet) String() string {
	if r.Routed {
		return fmt.Sprintf("%s with an alias or a routing policy", r.Type)
	}
	return fmt.Sprintf("%s %.300q", r.Type, strings.Join(r.Values, ", "))
}

func totalLength(values []string) int {
	length := 0
	for _, value := range values {
		length += len(value)
	}
	return length
}

// Pair is everything at a record's name and at its sidecar's.
type Pair struct {
	Name      Name
	AtName    []RecordSet
	AtSidecar []RecordSet
}

// Equal reports whether two reads showed the same thing.
func (p Pair) Equal(other Pair) bool {
	return slices.EqualFunc(p.AtName, other.AtName, RecordSet.Equal) &&
		slices.EqualFunc(p.AtSidecar, other.AtSidecar, RecordSet.Equal)
}

// Record is the plain CNAME at the name, or nil.
func (p Pair) Record() *RecordSet { return plainSet(p.AtName, CNAME) }

// Serves reports whether the name holds a CNAME that does the work of target.
func (p Pair) Serves(target Name) bool {
	record := p.Record()
	return record != nil && record.Target().Serves(target)
}

// Sidecar parses the sidecar, which is nil if there is none. The error is a
// [*SidecarError].
func (p Pair) Sidecar() (*Sidecar, error) {
	set := plainSet(p.AtSidecar, TXT)
	if set == nil {
		if slices.ContainsFunc(p.AtSidecar, func(r RecordSet) bool { return r.Type == TXT || r.Type == CNAME }) {
			return nil, &SidecarError{p.Name, ErrNoHeader}
		}
		return nil, nil
	}
	sidecar, err := ParseSidecar(set.Values)
	if err != nil {
		return nil, &SidecarError{p.Name, err}
	}
	return sidecar, nil
}

// Origin is Created only if the sidecar says so of the very CNAME that is there.
func (p Pair) Origin() Origin {
	sidecar, _ := p.Sidecar()
	if record := p.Record(); record != nil && sidecar != nil && !sidecar.Describes(record.Target()) {
		return External
	}
	return sidecar.Origin()
}

func plainSet(sets []RecordSet, kind RecordType) *RecordSet {
	for _, set := range sets {
		if set.Type == kind && !set.Routed && len(set.Values) > 0 {
			return &set
		}
	}
	return nil
}
