package calls

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws/retry"
	"github.com/aws/smithy-go"
	smithyhttp "github.com/aws/smithy-go/transport/http"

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

// ErrEmpty is for a success that lacks what AWS always sends. The SDK reads an
// empty reply, such as a proxy's, as a list of nothing.
var ErrEmpty = errors.New("the endpoint's answer is empty, so it is not from AWS")

// Plain leaves only the cause in the text of an error, and marks a denial.
func Plain(err error) error {
	answer, answered := errors.AsType[smithy.APIError](err)
	if !answered {
		return unanswered(err)
	}
	err = plainError{fmt.Sprintf("AWS answered %s: %s", answer.ErrorCode(), answer.ErrorMessage()), err}
	if slices.Contains(deniedCodes, answer.ErrorCode()) {
		return dns.Mark(err, dns.ErrDenied)
	}
	return err
}

func unanswered(err error) error {
	if credentials, failed := errors.AsType[*CredentialsError](err); failed {
		return credentials
	}
	for _, end := range []error{context.DeadlineExceeded, context.Canceled} {
		if errors.Is(err, end) {
			return plainError{end.Error(), err}
		}
	}
	if unsent, failed := errors.AsType[*smithyhttp.RequestSendError](err); failed {
		return plainError{fmt.Sprintf("AWS did not answer: %v", unsent.Err), err}
	}
	if reply, garbled := errors.AsType[*smithyhttp.ResponseError](err); garbled {
		return plainError{fmt.Sprintf("the endpoint's answer, with status %d, is not from AWS or was cut short", reply.HTTPStatusCode()), err}
	}
	return err
}

// Throttled reports whether AWS asked us to slow down.
func Throttled(err error) bool {
	return retry.IsErrorThrottles(retry.DefaultThrottles).IsErrorThrottle(err).Bool()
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
