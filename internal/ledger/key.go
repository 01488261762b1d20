package ledger

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"terraform-provider-shared/internal/dns"
)

const (
	cnamePrefix = dns.SidecarPrefix + "."
	// The lengths, in hex digits, of a value's digest in its sidecar's name and in its header.
	nameDigestLength   = 16
	headerDigestLength = 8
)

var valuePrefix = regexp.MustCompile(`^` + dns.SidecarPrefix + `-(txt|caa)-([0-9a-f]{16})\.`)

// Key names what a claim is on: the CNAME at a name, or one value of a set.
type Key struct {
	Name dns.Name
	Type dns.Type
	// Value is empty for a CNAME, and for a value that is known only by its sidecar.
	Value  string
	digest string
}

// KeyOf gives the key of a record.
func KeyOf(r dns.Record) Key {
	if r.Type == dns.CNAME {
		return Key{Name: r.Name, Type: r.Type}
	}
	return Key{Name: r.Name, Type: r.Type, Value: r.Value, digest: digest(r.Value, nameDigestLength)}
}

// CNAMEAt gives the key of the CNAME at a name.
func CNAMEAt(name dns.Name) Key { return Key{Name: name, Type: dns.CNAME} }

// KeyOfSidecar gives the key that a sidecar at this name would belong to.
func KeyOfSidecar(name dns.Name) (Key, bool) {
	if match := valuePrefix.FindStringSubmatch(string(name)); match != nil {
		return Key{Name: name.Parent(), Type: dns.Type(strings.ToUpper(match[1])), digest: match[2]}, true
	}
	return Key{Name: name.Parent(), Type: dns.CNAME}, strings.HasPrefix(string(name), cnamePrefix)
}

// Sidecar is the name of the TXT set that holds the claims.
func (k Key) Sidecar() dns.Name {
	if k.Type == dns.CNAME {
		return cnamePrefix + k.Name
	}
	return dns.Name(dns.SidecarPrefix+"-"+strings.ToLower(string(k.Type))+"-"+k.digest+".") + k.Name
}

// VouchingName is what a person gives to say that nothing needs the record. A value's own name is that of others too.
func (k Key) VouchingName() dns.Name {
	if k.Type == dns.CNAME {
		return k.Name
	}
	return k.Sidecar()
}

// Names are those that a [Pair] is read from.
func (k Key) Names() []dns.Name { return []dns.Name{k.Name, k.Sidecar()} }

// Record lacks the value where the key does.
func (k Key) Record() dns.Record { return dns.Record{Name: k.Name, Type: k.Type, Value: k.Value} }

func (k Key) String() string {
	switch {
	case k.Type == dns.CNAME:
		return string(k.Name)
	case k.Value == "":
		return fmt.Sprintf("%s %s (the value of %s)", k.Name, k.Type, k.Sidecar())
	}
	return k.Record().String()
}

// ParseRecordName reads the name of a record that is to have a sidecar.
func ParseRecordName(kind dns.Type, text string) (dns.Name, error) {
	name, err := dns.ParseName(text)
	if err != nil {
		return "", err
	}
	if key, isSidecar := KeyOfSidecar(name); isSidecar {
		return "", fmt.Errorf("%s is the name of a sidecar; give the record's own name, %s", name, key.Name)
	}
	if over := len(KeyOf(dns.Record{Name: name, Type: kind}).Sidecar()) - dns.MaxNameLength; over > 0 {
		return "", fmt.Errorf("%s has %d characters, which leaves no room for the sidecar's prefix; "+
			"use a name of at most %d", name, len(name), len(name)-over)
	}
	return name, nil
}

func digest(value string, length int) string {
	sum := sha256.Sum256([]byte(value))
	return hex.EncodeToString(sum[:length/2])
}

// IsACM reports whether a record proves a domain to ACM. Only one label of its
// target is tested, because the rest may differ between partitions.
func IsACM(r dns.Record) bool {
	return r.Type == dns.CNAME && slices.Contains(strings.Split(r.Value, "."), "acm-validations")
}

// Serves reports whether a value does the work of the wanted record.
func Serves(value string, wanted dns.Record) bool { return slices.Contains(spellings(wanted), value) }

// spellings lists the equivalent values: ACM accepts its target with or without
// the leading underscore.
func spellings(r dns.Record) []string {
	if !IsACM(r) {
		return []string{r.Value}
	}
	bare := ACMTarget(r)
	return []string{"_" + bare, bare}
}
