package dns

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Type is a DNS record type.
type Type string

// The types that the product looks at.
const (
	CNAME Type = "CNAME"
	TXT   Type = "TXT"
	CAA   Type = "CAA"
	NS    Type = "NS"
)

// TTL is a time to live in seconds.
type TTL int64

// The values of [Set.UnshareableReason] that the product acts on.
const (
	Proxied = "that is proxied, which hides it"
	Routed  = "with an alias or a routing policy"
)

// Set is the records of one name and type. With no values it is absent.
type Set struct {
	Name Name
	Type Type
	TTL  TTL
	// Values are in zone file form, with octal escapes in TXT. They are kept byte
	// for byte and in order, because a host may compare them.
	Values []string
	// UnshareableReason completes "a CNAME ..." for a set that is not served as it is
	// stored, such as an alias. Such a set is never shared.
	UnshareableReason string
	// IDs are the host's own for the values, in the same order, if it has any.
	IDs []string
	// Serial is set where a name server cannot compare the values. The zone's version then stands in for them.
	Serial string
}

// IsProxied reports whether a proxy hides the set.
func (s Set) IsProxied() bool { return s.UnshareableReason == Proxied }

// Exists reports whether the set is in its zone.
func (s Set) Exists() bool { return len(s.Values) > 0 || s.UnshareableReason != "" }

// Equal ignores the order of values, which a host may not keep.
func (s Set) Equal(other Set) bool {
	if !s.Exists() || !other.Exists() {
		return s.Exists() == other.Exists()
	}
	return s.Name == other.Name && s.Type == other.Type && s.TTL == other.TTL &&
		s.UnshareableReason == other.UnshareableReason && slices.Equal(s.IDs, other.IDs) && s.Serial == other.Serial &&
		slices.Equal(slices.Sorted(slices.Values(s.Values)), slices.Sorted(slices.Values(other.Values)))
}

// Size is what a set counts toward a host's limits.
type Size struct{ Values, Length int }

func (s Size) String() string { return fmt.Sprintf("%d characters or %d values", s.Length, s.Values) }

// SizeOf measures values in zone file form.
func SizeOf(values []string) Size {
	size := Size{Values: len(values)}
	for _, value := range values {
		size.Length += len(value)
	}
	return size
}

// Exceeds reports whether either measure is over the limit.
func (s Size) Exceeds(limit Size) bool { return s.Values > limit.Values || s.Length > limit.Length }

// Canonical gives the values as [Record.Value] spells them.
func (s Set) Canonical() []string {
	values := make([]string, len(s.Values))
	for i, value := range s.Values {
		values[i] = canonical(s.Type, value)
	}
	return values
}

// Targets gives the values of a CNAME or NS set.
func (s Set) Targets() []Name {
	names := make([]Name, len(s.Values))
	for i, value := range s.Values {
		names[i] = CanonicalName(value)
	}
	return names
}

func (s Set) String() string {
	if s.UnshareableReason != "" {
		return fmt.Sprintf("%s %s", s.Type, s.UnshareableReason)
	}
	var quoted []string
	for _, value := range s.Canonical() {
		quoted = append(quoted, fmt.Sprintf("%+.300q", value))
	}
	return fmt.Sprintf("%s %.1000s", s.Type, strings.Join(quoted, ", "))
}

// Sets is what a read found. A name with no entry holds nothing.
type Sets map[Name][]Set

// Add puts a set among those of its name.
func (s Sets) Add(set Set) { s[set.Name] = append(s[set.Name], set) }

// Find gives the first set of a name and type, which may be absent.
func (s Sets) Find(name Name, kind Type) Set {
	for _, set := range s[name] {
		if set.Type == kind {
			return set
		}
	}
	return Set{Name: name, Type: kind}
}

// Put replaces the set of a name and type, and leaves alone the slice that held it.
func (s Sets) Put(set Set) {
	others := slices.DeleteFunc(slices.Clone(s[set.Name]), func(old Set) bool { return old.Type == set.Type })
	switch {
	case set.Exists():
		s[set.Name] = append(others, set)
	case len(others) > 0:
		s[set.Name] = others
	default:
		delete(s, set.Name)
	}
}

// Only is a copy with just these names.
func (s Sets) Only(names ...Name) Sets {
	some := make(Sets, len(names))
	for _, name := range names {
		if sets := s[name]; len(sets) > 0 {
			some[name] = sets
		}
	}
	return some
}

// Equal reports whether two reads showed the same thing, in any order.
func (s Sets) Equal(other Sets) bool {
	return maps.EqualFunc(s, other, func(a, b []Set) bool {
		for _, set := range a {
			if !slices.ContainsFunc(b, set.Equal) {
				return false
			}
		}
		return len(a) == len(b)
	})
}
