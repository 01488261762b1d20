package certs

import (
	"cmp"
	"errors"
	"fmt"

	"terraform-provider-shared/internal/dns"
)

// The classes of a certificate that the provider cannot validate.
var (
	ErrFailed       = errors.New("the certificate is dead, or its renewal has failed")
	ErrNotByDNS     = errors.New("the certificate has no validation records")
	ErrOtherAccount = errors.New("the certificate is another account's")
)

// Failure is ACM's word that a certificate will never be issued or renewed, if it has given that.
func (c Certificate) Failure() error {
	switch reason := cmp.Or(c.Reason, "none given"); {
	case c.Status == Deleted:
		return dns.Errorf(ErrFailed, "ACM does not have %s: it was deleted, or the ARN is mistyped", c.ARN)
	case c.Status == TimedOut:
		return dns.Errorf(ErrFailed, "%s is %s: its records did not resolve within 72 hours", c.ARN, c.Status)
	case c.Status.Dead():
		return dns.Errorf(ErrFailed, "%s is %s (reason: %s)", c.ARN, c.Status, reason)
	case c.Renewal == Failed:
		return dns.Errorf(ErrFailed, "the renewal of %s FAILED (reason: %s)", c.ARN, reason)
	}
	return nil
}

// IncompleteError says why a check of the certificates was not complete.
type IncompleteError struct {
	Failures []error
	// Answered are the regions that listed their certificates.
	Answered []Region
	// Unanswered means that a region, or the list of regions, did not. Otherwise
	// a shorter list of regions would not help.
	Unanswered bool
}

// Is passes on only the class that says that there was nothing to check with.
func (e *IncompleteError) Is(target error) bool {
	return target == dns.ErrNoCredentials && errors.Is(e.Failures[0], target)
}

func (e *IncompleteError) Error() string {
	if more := len(e.Failures) - 1; more > 0 {
		return fmt.Sprintf("%v (and %d more like it)", e.Failures[0], more)
	}
	return e.Failures[0].Error()
}
