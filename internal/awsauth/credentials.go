package awsauth

import (
	"context"
	"fmt"

	"github.com/aws/aws-sdk-go-v2/aws"
)

// finalOnFailure keeps a failure to get credentials, which has had its own
// retries, from being retried again or taken for the answer of the service called.
type finalOnFailure struct {
	source aws.CredentialsProvider
	advice string
}

func (f finalOnFailure) Retrieve(ctx context.Context) (aws.Credentials, error) {
	credentials, err := f.source.Retrieve(ctx)
	if err != nil && ctx.Err() == nil {
		err = credentialsError(fmt.Sprintf("no AWS credentials (%v); %s", err, f.advice))
	}
	return credentials, err
}

type credentialsError string

func (e credentialsError) Error() string { return string(e) }

// RetryableError is the SDK's way to ask.
func (credentialsError) RetryableError() bool { return false }
