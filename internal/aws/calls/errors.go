package calls

import (
	"context"
	"errors"
	"fmt"
	"net"
	"regexp"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws/retry"
	"github.com/aws/aws-sdk-go-v2/credentials/processcreds"
	"github.com/aws/smithy-go"
	smithyhttp "github.com/aws/smithy-go/transport/http"

	"terraform-provider-shared/internal/dns"
)

// unknownCode is the SDK's code for an error reply that names none, as AWS's always do.
const unknownCode = "UnknownError"

var (
	deniedCodes = []string{"AccessDenied", "AccessDeniedException"}
	// keyCodes are for a key that is unknown or has expired, or that comes with the wrong secret.
	keyCodes = []string{
		"InvalidClientTokenId", "UnrecognizedClientException", "ExpiredToken", "ExpiredTokenException",
		"SignatureDoesNotMatch", "InvalidSignatureException", "IncompleteSignature", "MissingAuthenticationToken",
	}
	// regionalFIPSHost matches the hosts of the services that have a FIPS endpoint in few regions, or in none.
	regionalFIPSHost = regexp.MustCompile(`^(acm|account)-fips\.`)
)

// plainError has the SDK's error under it.
type plainError struct {
	text  string
	cause error
}

func (e plainError) Error() string { return e.text }
func (e plainError) Unwrap() error { return e.cause }

// Plain leaves only the cause in the text of an SDK's error. It marks a denial with [dns.ErrDenied], and turns a
// rejected key into a [CredentialsError].
func Plain(err error) error {
	if credentials, failed := errors.AsType[*CredentialsError](err); failed {
		return credentials
	}
	if process, failed := errors.AsType[*processcreds.ProviderError](err); failed {
		return withoutOutput(process)
	}
	answer, answered := Answer(err)
	if !answered {
		return unanswered(err)
	}
	err = plainError{text: fmt.Sprintf("AWS answered %s: %s", answer.ErrorCode(), answer.ErrorMessage()), cause: err}
	switch {
	case slices.Contains(deniedCodes, answer.ErrorCode()):
		return dns.Mark(err, dns.ErrDenied)
	case slices.Contains(keyCodes, answer.ErrorCode()):
		return &CredentialsError{Rejected: true, Cause: err}
	}
	return err
}

// Answer gives the error reply in an error, if AWS sent one.
func Answer(err error) (smithy.APIError, bool) {
	answer, answered := errors.AsType[smithy.APIError](err)
	return answer, answered && answer.ErrorCode() != unknownCode
}

func unanswered(err error) error {
	for _, cause := range []error{ErrEmpty, silenceError{}, context.DeadlineExceeded, context.Canceled} {
		if errors.Is(err, cause) {
			return plainError{text: cause.Error(), cause: err}
		}
	}
	lookup, unresolved := errors.AsType[*net.DNSError](err)
	if unresolved && lookup.IsNotFound && regionalFIPSHost.MatchString(lookup.Name) {
		const text = "AWS has no FIPS endpoint at %s, and no other is used in its place. With FIPS, " +
			"name the regions of your certificates in certificate_regions or SHARED_CERTIFICATE_REGIONS"
		return plainError{text: fmt.Sprintf(text, lookup.Name), cause: err}
	}
	if unsent, failed := errors.AsType[*smithyhttp.RequestSendError](err); failed {
		return plainError{text: fmt.Sprintf("AWS did not answer: %v", unsent.Err), cause: err}
	}
	if reply, garbled := errors.AsType[*smithyhttp.ResponseError](err); garbled {
		const text = "the endpoint's answer, with status %d, is not from AWS or was cut short"
		return plainError{text: fmt.Sprintf(text, reply.HTTPStatusCode()), cause: err}
	}
	return err
}

// Throttled reports whether AWS asked us to slow down.
func Throttled(err error) bool {
	return retry.IsErrorThrottles(retry.DefaultThrottles).IsErrorThrottle(err).Bool()
}
