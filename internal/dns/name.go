// Package dns holds names, record sets and canonical values, and the contract
// that every DNS host keeps: [Host] and [Zone]. It does no I/O.
package dns

import (
	"errors"
	"fmt"
	"net"
	"net/netip"
	"strconv"
	"strings"
	"unicode"

	"terraform-provider-shared/internal/text"
)

// MaxNameLength is DNS's limit on a name with no final dot.
const MaxNameLength = 253

const maxLabelLength = 63

// Name is a DNS name in lower case, with no final dot.
type Name string

// CanonicalName spells a name that came from a server as a Name, without judging it.
func CanonicalName(served string) Name {
	return Name(strings.ToLower(strings.TrimSuffix(served, ".")))
}

// ParseName reads a name that a person typed.
func ParseName(typed string) (Name, error) {
	typed = strings.TrimSuffix(text.Trim(typed), ".")
	if typed == "" {
		return "", errors.New("the name is empty; give a full DNS name, such as _3f2a.example.com")
	}
	if len(typed) > MaxNameLength {
		return "", fmt.Errorf("%.40q... has %d characters, and DNS allows %d; shorten it",
			typed, len(typed), MaxNameLength)
	}
	for label := range strings.SplitSeq(typed, ".") {
		if err := checkLabel(label); err != nil {
			return "", fmt.Errorf("%q is not a DNS name: %w", typed, err)
		}
	}
	return Name(strings.ToLower(typed)), nil
}

func checkLabel(label string) error {
	switch label {
	case "":
		return errors.New("it has an empty label; remove the extra dot")
	case "*":
		return errors.New("it has the character '*', and a wildcard name cannot be shared; " +
			"give a name with no wildcard")
	case "@":
		return errors.New("it has the character '@'; for the apex, give the domain itself")
	}
	for _, r := range label {
		switch {
		case r > unicode.MaxASCII:
			return fmt.Errorf("it has the non-ASCII character %+q; write international names in Punycode (xn--)", r)
		case !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '-' && r != '_':
			return fmt.Errorf("it has the character %q; use only letters, digits, hyphens, underscores and dots", r)
		}
	}
	if len(label) > maxLabelLength {
		return fmt.Errorf("a label has %d characters, and DNS allows %d; shorten it", len(label), maxLabelLength)
	}
	return nil
}

// ParseDomain reads a domain that stands for every name under it. A wildcard
// means its base, since the two share one validation record.
func ParseDomain(typed string) (Name, error) {
	return ParseName(strings.TrimPrefix(text.Trim(typed), "*."))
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

// Base is n with no wildcard label.
func (n Name) Base() Name { return Name(strings.TrimPrefix(string(n), "*.")) }

// Below lists n and its ancestors that lie under apex, the longest first.
func (n Name) Below(apex Name) []Name {
	var path []Name
	for ; n != apex && n.Within(apex); n = n.Parent() {
		path = append(path, n)
	}
	return path
}

// ParseServer gives the address to dial for a name server's host and port, as a person typed them.
func ParseServer(host, port string) (string, error) {
	host = strings.Trim(host, "[]")
	_, addressErr := netip.ParseAddr(host)
	if _, nameErr := ParseName(host); addressErr != nil && nameErr != nil {
		return "", fmt.Errorf("server %+.80q is not a host name or an address, with no port", host)
	}
	if number, err := strconv.ParseUint(port, 10, 16); err != nil || number == 0 {
		return "", fmt.Errorf("port %+.20q is not a number from 1 to 65535", port)
	}
	return net.JoinHostPort(host, port), nil
}
