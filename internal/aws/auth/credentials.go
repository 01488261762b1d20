package auth

import (
	"context"

	"github.com/aws/aws-sdk-go-v2/aws"

	"terraform-provider-shared/internal/aws/calls"
)

// finalOnFailure turns a failure to get credentials into a [calls.CredentialsError].
type finalOnFailure struct {
	source aws.CredentialsProvider
	blame  calls.CredentialsError
}

func (f finalOnFailure) Retrieve(ctx context.Context) (aws.Credentials, error) {
	credentials, err := f.source.Retrieve(ctx)
	if err != nil && ctx.Err() == nil {
		f.blame.Cause = calls.Plain(err)
		return credentials, &f.blame
	}
	return credentials, err
}
