package calls

import (
	"errors"
	"fmt"
	"slices"

	"github.com/aws/smithy-go"

	"terraform-provider-shared/internal/dns"
)

// deniedCodes include those with which a region that is off, or that does not take the token, answers.
var deniedCodes = []string{"AccessDenied", "AccessDeniedException", "UnrecognizedClientException", "InvalidClientTokenId"}

// plainError has the SDK's error under it.
type plainError struct {
	text  string
	cause error
}

func (e plainError) Error() string { return e.text }
func (e plainError) Unwrap() error { return e.cause }

// Plain leaves only AWS's own answer in the text of an error, and marks a denial.
func Plain(err error) error {
	answer, answered := errors.AsType[smithy.APIError](err)
	if !answered {
		if credentials, failed := errors.AsType[*CredentialsError](err); failed {
			return credentials
		}
		return err
	}
	err = plainError{fmt.Sprintf("AWS answered %s: %s", answer.ErrorCode(), answer.ErrorMessage()), err}
	if slices.Contains(deniedCodes, answer.ErrorCode()) {
		return dns.Mark(err, dns.ErrDenied)
	}
	return err
}

// CredentialsError says that there are no credentials to sign with. It hides
// its cause from errors.As, so that it is not taken for the answer of the service called.
type CredentialsError struct {
	// Role is the one that could not be assumed, if any.
	Role        string
	WebIdentity bool
	Cause       error
}

func (e *CredentialsError) Error() string {
	switch {
	case e.WebIdentity:
		return fmt.Sprintf("no AWS credentials (%v); check the token, and that %s trusts its issuer", e.Cause, e.Role)
	case e.Role != "":
		return fmt.Sprintf("no AWS credentials (%v); check that %s trusts these credentials", e.Cause, e.Role)
	}
	return fmt.Sprintf("no AWS credentials (%v)", e.Cause)
}

// RetryableError is the SDK's way to ask. Getting credentials has had its own retries.
func (*CredentialsError) RetryableError() bool { return false }
