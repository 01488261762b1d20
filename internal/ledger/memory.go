package ledger

import (
	"slices"
	"strings"

	"terraform-provider-shared/internal/dns"
)

const (
	maxRemembered = 20
	// memorySeparator is one that the format does not encode.
	memorySeparator = "/"
)

// left lists the certificates that claims once named, the oldest first.
func (s *Sidecar) left() []CertRef {
	var refs []CertRef
	for ref := range strings.SplitSeq(s.header.get("left"), memorySeparator) {
		if isPlain(ref) {
			refs = append(refs, CertRef(ref))
		}
	}
	return refs
}

func (s *Sidecar) withLeft(refs []CertRef) *Sidecar {
	texts := make([]string, len(refs))
	for i, ref := range refs {
		texts[i] = string(ref)
	}
	return s.withHeader("left", strings.Join(texts, memorySeparator))
}

// isPlain is false for a reference that was edited by hand. Encoding it could take more room than a release gives up.
func isPlain(ref string) bool { return ref != "" && percentEncode(ref) == ref }

// remembering notes a certificate that leaves.
func (s *Sidecar) remembering(cert CertRef) *Sidecar {
	refs := s.left()
	if !isPlain(string(cert)) || slices.Contains(refs, cert) {
		return s
	}
	refs = append(refs, cert)
	return s.withLeft(refs[max(0, len(refs)-maxRemembered):])
}

// within forgets certificates, the oldest first, until the sidecar is under its
// limit or no further over it than before. It reports whether that was enough.
func (s *Sidecar) within(limit dns.Size, before *Sidecar) (*Sidecar, bool) {
	was := dns.SizeOf(before.Values())
	limit = dns.Size{Values: max(limit.Values, was.Values), Length: max(limit.Length, was.Length)}
	for dns.SizeOf(s.Values()).Exceeds(limit) {
		refs := s.left()
		if len(refs) == 0 {
			return s, false
		}
		s = s.withLeft(refs[1:])
	}
	return s, true
}
