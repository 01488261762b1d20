package ledger

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
)

const (
	sidecarPrefix = "_claims."
	maxNameLength = 253
	maxLabel      = 63
)

// Name is a DNS name in lower case, with no final dot.
type Name string

// CanonicalName spells a name that came from AWS as a Name, without judging it.
func CanonicalName(text string) Name {
	return Name(strings.ToLower(strings.TrimSuffix(text, ".")))
}

// ParseName reads a name that a person typed.
func ParseName(text string) (Name, error) {
	text = strings.TrimSuffix(strings.TrimSpace(text), ".")
	if text == "" {
		return "", errors.New("the name is empty; give a full DNS name, such as _3f2a.example.com")
	}
	if len(text) > maxNameLength {
		return "", fmt.Errorf("%.40q... has %d characters, and DNS allows %d; shorten it", text, len(text), maxNameLength)
	}
	for label := range strings.SplitSeq(text, ".") {
		if err := checkLabel(label); err != nil {
			return "", fmt.Errorf("%q is not a DNS name: %w", text, err)
		}
	}
	return Name(strings.ToLower(text)), nil
}

func checkLabel(label string) error {
	if label == "" {
		return errors.New("it has an empty label; remove the extra dot")
	}
	for _, r := range label {
		switch {
		case r > unicode.MaxASCII:
			return fmt.Errorf("it has the non-ASCII character %+q; write international names in Punycode (xn--)", r)
		case !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '-' && r != '_':
			return fmt.Errorf("it has the character %q; use only letters, digits, hyphens, underscores and dots", r)
		}
	}
	if len(label) > maxLabel {
		return fmt.Errorf("a label has %d characters, and DNS allows %d; shorten it", len(label), maxLabel)
	}
	return nil
}

// ParseRecordName reads the name of a record that is to have a sidecar.
func ParseRecordName(text string) (Name, error) {
	name, err := ParseName(text)
	if err != nil {
		return "", err
	}
	if record, ok := name.Guarded(); ok {
		return "", fmt.Errorf("%s is the name of a sidecar; give the record's own name, %s", name, record)
	}
	if len(name.Sidecar()) > maxNameLength {
		return "", fmt.Errorf("%s has %d characters, which leaves no room for the sidecar's prefix %q; use a name of at most %d",
			name, len(name), sidecarPrefix, maxNameLength-len(sidecarPrefix))
	}
	return name, nil
}

// ParseDomain reads a domain that stands for every name under it. A wildcard
// means its base, since the two share one validation record.
func ParseDomain(text string) (Name, error) {
	return ParseName(strings.TrimPrefix(strings.TrimSpace(text), "*."))
}

// Within reports whether n is domain or lies under it, by whole labels. Every
// name lies under the empty name.
func (n Name) Within(domain Name) bool {
	return domain == "" || n == domain || strings.HasSuffix(string(n), "."+string(domain))
}

// Parent is n without its first label.
func (n Name) Parent() Name {
	_, parent, _ := strings.Cut(string(n), ".")
	return Name(parent)
}

// Sidecar is the name of the TXT set that holds the claims on n.
func (n Name) Sidecar() Name { return sidecarPrefix + n }

// Guarded is the record that a sidecar at n would belong to.
func (n Name) Guarded() (Name, bool) {
	record, ok := strings.CutPrefix(string(n), sidecarPrefix)
	return Name(record), ok
}

// IsACMTarget reports whether a CNAME with the value n proves a domain to ACM.
// Only one label is tested, because the rest may differ between partitions.
func (n Name) IsACMTarget() bool {
	return slices.Contains(strings.Split(string(n), "."), "acm-validations")
}

// Serves reports whether a CNAME with the value n does the work of one with
// the value wanted.
func (n Name) Serves(wanted Name) bool { return slices.Contains(wanted.spellings(), n) }

// spellings lists the equivalent values: ACM accepts its target with or without
// the leading underscore.
func (n Name) spellings() []Name {
	if !n.IsACMTarget() {
		return []Name{n}
	}
	bare := Name(strings.TrimPrefix(string(n), "_"))
	return []Name{"_" + bare, bare}
}
