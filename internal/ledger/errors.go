package ledger

import (
	"errors"
	"fmt"

	"terraform-provider-shared/internal/dns"
	"terraform-provider-shared/internal/text"
)

// ErrRejected is the class of the errors in this file: each is the ledger's own no to a step, given what was read.
// A host's no is [dns.ErrRefused].
var ErrRejected = errors.New("the step is rejected")

// The rejections that need no more than their text.
var (
	ErrSidecarUnusable = dns.Errorf(ErrRejected, "what is at the sidecar's name cannot be used")
	ErrSidecarFull     = dns.Errorf(ErrRejected, "the sidecar has no room for a claim")
	ErrSetFull         = dns.Errorf(ErrRejected, "the set has no room for a value")
	ErrFirstCAA        = dns.Errorf(ErrRejected, "a first CAA value, or a first issuer, needs consent")
	ErrShutsOutAmazon  = dns.Errorf(ErrRejected, "with this CAA value a live certificate could not renew")
)

type rejection struct{}

func (rejection) Is(target error) bool { return target == ErrRejected }

// UncheckedCAAError refuses a CAA value that takes a right from Amazon, with no complete check.
type UncheckedCAAError struct {
	rejection
	Wanted dns.Record
	Why    Keep
}

func (e *UncheckedCAAError) Error() string {
	return fmt.Sprintf("with %s, the CAA set at %s would take a right to issue from Amazon, and %s",
		e.Wanted.Value, e.Wanted.Name, e.Why)
}

// SecondPolicyError refuses a second value of a [dns.MailPolicy].
type SecondPolicyError struct {
	rejection
	Wanted, Found dns.Record
	// Owner is the one that asked.
	Owner Owner
	// Kept is set if the one who asks claims the first value too. It says why that cannot be replaced.
	Kept Keep
	// Owners claim the first value. They are in another sidecar, so it is for the caller to fill them in.
	Owners []Owner
	// Planned means that the first value is not in DNS yet, but in the same plan.
	Planned bool
}

func (e *SecondPolicyError) Error() string {
	if e.Planned {
		return fmt.Sprintf("this plan also adds the %s value %+.300q at %s, and with two of them receivers use neither",
			e.Found.Policy(), e.Found.Value, e.Found.Name)
	}
	message := fmt.Sprintf("%s already has the %s value %+.300q, and with two of them receivers use neither",
		e.Found.Name, e.Found.Policy(), e.Found.Value)
	switch {
	case e.Kept.Reason != "":
		return fmt.Sprintf("%s. That value cannot be replaced, because %s", message, e.Kept)
	case len(e.Owners) > 0:
		return fmt.Sprintf("%s. That value is claimed by %s", message, text.List(e.Owners))
	}
	return message
}

// ConflictError refuses a claim on a name that is in use for something else.
type ConflictError struct {
	rejection
	Wanted dns.Record
	Found  []dns.Set
	Owners []Owner
	// SameOwner means that the one who asked claims another CNAME there, through another resource.
	SameOwner bool
}

func (e *ConflictError) Error() string {
	found := "is claimed for another value"
	if len(e.Found) > 0 {
		found = "already holds " + text.List(e.Found)
	}
	message := fmt.Sprintf("%s %s, so it cannot take the %s %+.120q",
		e.Wanted.Name, found, e.Wanted.Type, e.Wanted.Value)
	if len(e.Owners) > 0 {
		message += ". It is claimed by " + text.List(e.Owners)
	}
	return message
}

// RetargetError refuses to change the value of a CNAME that must stay as it is.
type RetargetError struct {
	rejection
	Record dns.Record
	Kept   Keep
	// Owner is the one that asked.
	Owner Owner
}

func (e *RetargetError) Error() string {
	return fmt.Sprintf("the value of %s cannot be changed, because %s", e.Record.Name, e.Kept)
}
