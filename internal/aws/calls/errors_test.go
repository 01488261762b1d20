package calls_test

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"testing"

	"github.com/aws/smithy-go"
	smithyhttp "github.com/aws/smithy-go/transport/http"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"terraform-provider-shared/internal/aws/calls"
	"terraform-provider-shared/internal/dns"
)

// fromSDK wraps a cause as the SDK does.
func fromSDK(status int, cause error) error {
	reply := &smithyhttp.Response{Response: &http.Response{StatusCode: status}}
	return &smithy.OperationError{Err: &smithyhttp.ResponseError{Response: reply, Err: cause}}
}

func answer(code string) error {
	return fromSDK(http.StatusForbidden, &smithy.GenericAPIError{Code: code, Message: "No."})
}

func unresolved(host string) error {
	return fromSDK(0, &smithyhttp.RequestSendError{Err: &net.DNSError{Name: host, Err: "no such host", IsNotFound: true}})
}

func TestPlainGivesTheCauseAlone(t *testing.T) {
	for want, err := range map[string]error{
		"AWS answered Throttling: No.":                                             answer("Throttling"),
		"the endpoint's answer, with status 403, is not from AWS or was cut short": answer("UnknownError"),
		"AWS did not answer: lookup acm.example: no such host":                     unresolved("acm.example"),
		"context canceled":     fromSDK(0, fmt.Errorf("canceled, %w", context.Canceled)),
		calls.ErrEmpty.Error(): &smithy.OperationError{Err: calls.ErrEmpty},
	} {
		plain := calls.Plain(err)
		require.EqualError(t, plain, want)
		assert.NotErrorIs(t, plain, dns.ErrDenied, want)
	}
}

func TestAPolicyDenies(t *testing.T) {
	for _, err := range []error{answer("AccessDenied"), answer("AccessDeniedException")} {
		require.ErrorIs(t, calls.Plain(err), dns.ErrDenied)
	}
}

func TestARejectedKeyIsAnErrorAboutTheKey(t *testing.T) {
	codes := []string{"InvalidClientTokenId", "UnrecognizedClientException", "ExpiredToken", "SignatureDoesNotMatch"}
	for _, code := range codes {
		plain := calls.Plain(answer(code))
		failure, isAboutKey := errors.AsType[*calls.CredentialsError](plain)
		require.True(t, isAboutKey, code)
		assert.True(t, failure.Rejected)
		require.ErrorIs(t, plain, dns.ErrCredentials)
		require.NotErrorIs(t, plain, dns.ErrNoCredentials)
		require.ErrorContains(t, plain, "invalid or has expired (AWS answered "+code)
		assert.NotErrorIs(t, plain, dns.ErrDenied)
	}
}

func TestADenialOfARoleIsNoDenialByTheServiceCalled(t *testing.T) {
	failure := &calls.CredentialsError{Role: "role/dns", Cause: calls.Plain(answer("AccessDenied"))}
	plain := calls.Plain(&smithy.OperationError{Err: failure})
	require.ErrorContains(t, plain, "check that role/dns trusts these credentials")
	assert.NotErrorIs(t, plain, dns.ErrDenied)
}

func TestAMissingFIPSEndpointNamesTheSettingThatAvoidsIt(t *testing.T) {
	for _, host := range []string{"acm-fips.eu-west-1.amazonaws.com", "account-fips.us-east-1.amazonaws.com"} {
		assert.Regexp(t, "no FIPS endpoint at "+host+".*certificate_regions", calls.Plain(unresolved(host)).Error())
	}
	assert.NotContains(t, calls.Plain(unresolved("route53-fips.amazonaws.com")).Error(), "certificate_regions")
}
