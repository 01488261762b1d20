package dns

import (
	"fmt"
	"slices"
)

// AmazonRights is the set of the kinds of name for which ACM may issue.
type AmazonRights uint8

// The rights. Amazon has all where no CAA set applies.
const (
	PlainNames AmazonRights = 1 << iota
	WildcardNames
	AllRights = PlainNames | WildcardNames
)

// Cover reports whether a certificate's name, which may be a wildcard, is of a kind that the rights include.
func (r AmazonRights) Cover(domain Name) bool { return r&rightFor(domain) != 0 }

func rightFor(domain Name) AmazonRights {
	if domain != domain.Base() {
		return WildcardNames
	}
	return PlainNames
}

// RightsUnder gives what a CAA set with these values allows.
func RightsUnder(values []string) (rights AmazonRights) {
	for _, right := range []AmazonRights{PlainNames, WildcardNames} {
		tag, restricted, allowed := decidingTag(values, right), false, false
		for _, value := range values {
			p, _ := splitCAA(value)
			if p.Flags&criticalFlag != 0 && !slices.Contains(knownCAATags, p.Tag) {
				return 0
			}
			if p.Tag == tag {
				restricted, allowed = true, allowed || p.NamesAmazon()
			}
		}
		if allowed || !restricted {
			rights |= right
		}
	}
	return rights
}

// decidingTag is "issuewild" for a wildcard name if the set has that tag, and otherwise "issue".
func decidingTag(values []string, right AmazonRights) string {
	forWildcards := func(value string) bool { return Record{Value: value}.Property().Tag == "issuewild" }
	if right == WildcardNames && slices.ContainsFunc(values, forWildcards) {
		return "issuewild"
	}
	return "issue"
}

// AmazonValue is the value that a CAA set needs, so that ACM may issue for a certificate's name.
func AmazonValue(values []string, domain Name) string {
	return fmt.Sprintf(`0 %s "amazon.com"`, decidingTag(values, rightFor(domain)))
}

// Restricts reports whether a CAA set with these values limits which authorities may issue.
func Restricts(values []string) bool {
	return slices.ContainsFunc(values, func(value string) bool { return Record{Value: value}.Property().grants() })
}
