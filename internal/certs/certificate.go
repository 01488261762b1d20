package certs

import (
	"slices"
	"time"

	"terraform-provider-shared/internal/dns"
)

// Status is ACM's status of a certificate or of a renewal.
type Status string

// The statuses that the product acts on.
const (
	PendingValidation  Status = "PENDING_VALIDATION"
	PendingAutoRenewal Status = "PENDING_AUTO_RENEWAL"
	Issued             Status = "ISSUED"
	Succeeded          Status = "SUCCESS"
	Failed             Status = "FAILED"
	TimedOut           Status = "VALIDATION_TIMED_OUT"
	Revoked            Status = "REVOKED"
	Expired            Status = "EXPIRED"
	// Deleted is our own word: ACM no longer has the certificate.
	Deleted Status = "DELETED"
)

// Dead reports whether the certificate will never be issued or renewed. A
// status that we do not know counts as alive.
func (s Status) Dead() bool {
	return slices.Contains([]Status{Failed, TimedOut, Revoked, Expired, Deleted}, s)
}

// Summary is what a list shows of a certificate.
type Summary struct {
	ARN    ARN
	Status Status
	// Names has the domain name first.
	Names []dns.Name
	// NamesTruncated means that it has more names than Names shows.
	NamesTruncated bool
	// Public is false for imported and private certificates.
	Public                      bool
	InUse, Exported, Exportable bool
	NotBefore, NotAfter         time.Time
}

// Active means in use or exported, which is when ACM renews a certificate.
func (s Summary) Active() bool { return s.InUse || s.Exported }

// Live reports whether Amazon issued the certificate or will, and whether it can still be renewed.
func (s Summary) Live() bool { return s.Public && !s.Status.Dead() }

// MayName reports whether one of its names, with no wildcard label, may be among those that match.
func (s Summary) MayName(matches func(dns.Name) bool) bool {
	return s.NamesTruncated || slices.ContainsFunc(s.Names, func(name dns.Name) bool { return matches(name.Base()) })
}

// Method is how a certificate proves control of its names, or the reason why it
// has no need to. ACM may add others, such as HTTP.
type Method string

// The methods that the product acts on.
const (
	ByDNS    Method = "DNS"
	ByEmail  Method = "EMAIL"
	ByACME   Method = "ACME"
	Imported Method = "IMPORTED"
	Private  Method = "PRIVATE"
	// Unknown means that ACM has not said, or that it cannot be trusted yet.
	Unknown Method = ""
)

// Certificate is what a description shows.
type Certificate struct {
	ARN    ARN
	Status Status
	// Reason is ACM's code for why the certificate or its renewal failed.
	Reason string
	Method Method
	// Names has the domain name first.
	Names []dns.Name
	// Exported means that ACM renews it even while it is not in use.
	InUse, Exported bool
	// Eligible is ACM's word that it will try to renew it.
	Eligible, Exportable bool
	// Oddity names something in the description that is neither known to be good nor known to be bad.
	Oddity string
	// Unread says why the description is not whole.
	Unread error
	// UsedBy has the ARNs of the resources that use it.
	UsedBy []string
	// Renewal is empty until a renewal has begun.
	Renewal Status
	// Since is when it was requested, or when its renewal last changed.
	Since               time.Time
	NotBefore, NotAfter time.Time
	// Proofs has one entry per name of the certificate.
	Proofs []Proof
}

// Proof is the record that validates one name.
type Proof struct {
	// Domain is the certificate's name, which may be a wildcard.
	Domain dns.Name
	// Record is zero until ACM has chosen it.
	Record    dns.Record
	Validated bool
}

func (c Certificate) mayBeByDNS() bool { return c.Method == ByDNS || c.Method == Unknown }

// Active means in use or exported, which is when ACM renews a certificate.
func (c Certificate) Active() bool { return c.InUse || c.Exported }

// ProvesItsNames reports whether ACM validates the certificate's names, and looks at their CAA sets.
func (c Certificate) ProvesItsNames() bool {
	return c.Method != Imported && c.Method != Private && c.Method != ByACME
}

// RenewedByACM reports whether ACM is the one to renew the certificate.
func (c Certificate) RenewedByACM() bool { return c.ProvesItsNames() || c.Eligible }

// NeedsExport reports whether ACM has renewed the certificate, and waits for it to be exported again.
func (c Certificate) NeedsExport() bool {
	return !c.Eligible && (c.Exportable || c.Exported) && c.Renewal == Succeeded
}

// Unclear reports whether ACM has not said how the certificate is validated, or with which records.
func (c Certificate) Unclear() bool {
	unnamed := func(p Proof) bool { return p.Record.Name == "" }
	return c.mayBeByDNS() && (len(c.Proofs) == 0 || slices.ContainsFunc(c.Proofs, unnamed))
}

// Waiting reports whether ACM is looking for the certificate's records now.
func (c Certificate) Waiting() bool {
	return c.Status == PendingValidation || c.Renewal == PendingValidation
}

// Pending lists the proofs that ACM has not accepted.
func (c Certificate) Pending() []Proof {
	return slices.DeleteFunc(slices.Clone(c.Proofs), func(p Proof) bool { return p.Validated })
}

// RenewalStart is the day on which ACM begins to need the records again.
func (c Certificate) RenewalStart() time.Time {
	const day = 24 * time.Hour
	lead := 45 * day
	switch lifetime := c.NotAfter.Sub(c.NotBefore); {
	case lifetime > 300*day:
		lead = 60 * day
	case lifetime < 120*day:
		lead = 30 * day
	}
	return c.NotAfter.Add(-lead)
}
