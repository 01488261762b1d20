package zones

import (
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws/retry"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	"github.com/aws/aws-sdk-go-v2/service/route53/types"
	"github.com/aws/smithy-go"

	"terraform-provider-shared/internal/claims"
)

func classify(err error) error {
	if _, gone := errors.AsType[*types.NoSuchHostedZone](err); gone {
		return fmt.Errorf("%w: %w", claims.ErrNoZone, err)
	}
	if api, ok := errors.AsType[smithy.APIError](err); ok && api.ErrorCode() == "AccessDenied" {
		return fmt.Errorf("%w: %w", claims.ErrDenied, err)
	}
	return err
}

// classifyChange marks the answers that trying harder would not change.
func classifyChange(err error) error {
	if batch, ok := errors.AsType[*types.InvalidChangeBatch](err); ok && len(batch.Messages) > 0 {
		// In this form of the reply, the SDK's own text hides the cause.
		err = fmt.Errorf("%w: %s", err, strings.Join(batch.Messages, "; "))
	}
	response, answered := errors.AsType[*awshttp.ResponseError](err)
	if !answered || response.HTTPStatusCode() < http.StatusBadRequest || retry.IsErrorRetryables(retry.DefaultRetryables).IsErrorRetryable(err).Bool() {
		return err
	}
	return fmt.Errorf("%w: %w", claims.ErrRefused, classify(err))
}
