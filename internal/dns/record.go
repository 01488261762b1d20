package dns

import (
	"fmt"
	"regexp"
	"strings"
)

// Record is one value at a name.
type Record struct {
	Name Name
	Type Type
	// Value is canonical: a [Name], the bytes of a TXT, or a CAA in zone file form.
	Value string
}

// ParseValue gives the canonical form of a value that a person typed.
func ParseValue(kind Type, typed string) (string, error) {
	switch kind {
	case TXT:
		return parseTXT(typed)
	case CAA:
		return parseCAA(typed)
	}
	target, err := ParseName(typed)
	return string(target), err
}

// ParseStored reads a value that [Record.Typed] wrote, in this release or an earlier one.
// It never takes the text for anything else, so that what was claimed can be released.
func ParseStored(kind Type, stored string) (string, error) {
	if kind == TXT {
		return canonical(TXT, stored), nil
	}
	return ParseValue(kind, stored)
}

func canonical(kind Type, stored string) string {
	switch kind {
	case CNAME, NS:
		return string(CanonicalName(stored))
	case TXT:
		if parts, ok := Unquote(stored); ok {
			return strings.Join(parts, "")
		}
	case CAA:
		if property, ok := splitCAA(stored); ok {
			return property.String()
		}
	}
	return stored
}

// Stored is the value as a [Set] holds it.
func (r Record) Stored() string {
	switch r.Type {
	case CNAME:
		return r.Value + "."
	case TXT:
		return Quote(r.Value)
	}
	return r.Value
}

// Typed is the value in printable ASCII, in a form that [ParseValue] reads back.
func (r Record) Typed() string {
	if r.Type != TXT {
		return r.Value
	}
	if again, _ := parseTXT(r.Value); again != r.Value || !printable(r.Value) {
		return Quote(r.Value)
	}
	return r.Value
}

// Target is the value of a CNAME.
func (r Record) Target() Name { return Name(r.Value) }

func (r Record) String() string {
	if r.Type == TXT {
		return fmt.Sprintf("%s TXT %+.120q", r.Name, r.Value)
	}
	return fmt.Sprintf("%s %s %s", r.Name, r.Type, r.Value)
}

func printable(value string) bool {
	return !strings.ContainsFunc(value, func(r rune) bool { return r < ' ' || r > '~' })
}

// MailPolicy is a kind of TXT value of which a name may have only one: with two, receivers use neither.
type MailPolicy string

// policiesByVersion has the first tag of each policy whose tags end with semicolons.
var policiesByVersion = map[string]MailPolicy{
	"v=dmarc1": "DMARC", "v=dkim1": "DKIM", "v=stsv1": "MTA-STS", "v=tlsrptv1": "TLSRPT", "v=bimi1": "BIMI",
}

// dkimKey finds the one tag that a DKIM value must have. Its version is optional.
var dkimKey = regexp.MustCompile(`(^|;)\s*p\s*=`)

// Policy is empty unless the record states a mail policy.
func (r Record) Policy() MailPolicy {
	if r.Type != TXT {
		return ""
	}
	value := strings.ToLower(r.Value)
	if strings.HasPrefix(value+" ", "v=spf1 ") {
		return "SPF"
	}
	if strings.Contains(string(r.Name), "._domainkey.") && dkimKey.MatchString(value) {
		return "DKIM"
	}
	version, _, _ := strings.Cut(value, ";")
	return policiesByVersion[strings.Join(strings.Fields(version), "")]
}
