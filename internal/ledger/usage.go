package ledger

import (
	"reflect"
	"regexp"
	"slices"
	"strings"
	"time"

	"terraform-provider-shared/internal/dns"
)

// UsageQuery asks whether a write would harm a certificate: by deleting its
// validation record, or by changing a CAA set so that Amazon may not issue.
type UsageQuery struct {
	Record dns.Record
	// CAA is set if the record is a CAA value.
	CAA CAALoss
	// Account is the header's.
	Account AccountTag
	// Named are the certificates that the sidecar names, and Regions must be checked whatever the settings say.
	Named   []CertRef
	Regions []string

	// excused certificates are being torn down, so they count only while in use or exported.
	excused []CertRef
	// anonymous means that the claim names no certificate, so that an idle one may be its own,
	// except those that overstayed: they left too long ago to be being torn down.
	anonymous  bool
	overstayed []CertRef
}

// Counts reports whether a live certificate that needs the record stops the write.
// Active means in use or exported.
func (q UsageQuery) Counts(certificate CertRef, active bool) bool {
	return active || !slices.Contains(q.excused, certificate)
}

// MayBeOwn reports whether an idle certificate is taken for the releaser's own, if it is the only one that counts.
func (q UsageQuery) MayBeOwn(certificate CertRef) bool {
	return q.anonymous && !slices.Contains(q.overstayed, certificate)
}

// Check says how far the search for certificates got.
type Check int

// The results of a check. The zero value permits nothing.
const (
	NotChecked Check = iota
	CheckFailed
	CheckPassed
	// CheckSkipped means that the user turned the check off, or that it cannot matter.
	CheckSkipped
)

// Evidence answers one query.
type Evidence struct {
	UsageQuery UsageQuery
	Check      Check
	// Cause says why the check failed.
	Cause error
	// Expires is when it stops permitting a write.
	Expires time.Time
	// Account is the one that was searched, and Listed means that one of its certificates lists the record.
	Account AccountTag
	Listed  bool
	// NeededBy is a certificate that counts, if there is one.
	NeededBy Dependent
	// Doubt says what points to certificates of another account, which cannot be checked.
	Doubt string
}

// Dependent is a certificate that a write would harm.
type Dependent struct {
	ARN string
	Ref CertRef
	// Domain is the name concerned, which may be a wildcard.
	Domain dns.Name
	// Active means in use or exported.
	Active bool
}

func (e Evidence) answers(query UsageQuery) bool {
	return e.Check != NotChecked && reflect.DeepEqual(e.UsageQuery, query)
}

// Objection says why the evidence keeps the record, if it does.
func (e Evidence) Objection() KeepReason {
	header := e.UsageQuery.Account
	switch {
	case e.Check == CheckSkipped:
		return ""
	case e.NeededBy.Active:
		return KeptInUse
	case e.NeededBy.ARN != "":
		return KeptIdle
	case e.Check != CheckPassed:
		return KeptCheckFailed
	case e.Listed:
		return ""
	case header != "" && header != e.Account:
		return KeptOtherAccount
	case header == "" && IssuedByACM(e.UsageQuery.Record), e.Doubt != "":
		return KeptAccountUnknown
	}
	return ""
}

var acmToken = regexp.MustCompile(`^_?[0-9a-f]{32}\.`)

// IssuedByACM is [IsACM] for a target that ACM can really have issued, and so not a made-up one.
func IssuedByACM(r dns.Record) bool { return IsACM(r) && acmToken.MatchString(r.Value) }

// mayStartChain reports whether a CNAME has a name like ACM's, but leads on to a name that is not ACM's target.
func mayStartChain(r dns.Record) bool { return r.Type == dns.CNAME && NamedByACM(r.Name) && !IsACM(r) }

// ACMTarget spells the target of one of ACM's records in one way, with or without its underscore.
func ACMTarget(r dns.Record) string { return strings.TrimPrefix(r.Value, "_") }

// NamedByACM reports whether a name has the form of those that ACM chooses.
func NamedByACM(name dns.Name) bool {
	return strings.HasPrefix(string(name), "_") && acmToken.MatchString(string(name))
}
