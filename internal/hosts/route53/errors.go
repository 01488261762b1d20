package route53

import (
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws/retry"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	"github.com/aws/aws-sdk-go-v2/service/route53/types"

	"terraform-provider-shared/internal/aws/calls"
	"terraform-provider-shared/internal/dns"
)

func classify(err error) error {
	if _, gone := errors.AsType[*types.NoSuchHostedZone](err); gone {
		return dns.Mark(calls.Plain(err), dns.ErrNoZone)
	}
	return calls.Plain(err)
}

func classifyChange(err error) error {
	plain := classify(err)
	if batch, ok := errors.AsType[*types.InvalidChangeBatch](err); ok && len(batch.Messages) > 0 {
		// In this form of the reply, the SDK's own text hides the cause.
		plain = fmt.Errorf("%w: %s", plain, strings.Join(batch.Messages, "; "))
	}
	response, sent := errors.AsType[*awshttp.ResponseError](err)
	switch {
	case !sent, errors.Is(plain, dns.ErrNoZone), errors.Is(plain, dns.ErrDenied):
		return plain
	case response.HTTPStatusCode() < http.StatusBadRequest, retry.IsErrorRetryables(retry.DefaultRetryables).IsErrorRetryable(err).Bool():
		return dns.Mark(plain, dns.ErrBusy)
	}
	return dns.Mark(plain, dns.ErrRefused)
}
