package auth

import (
	"context"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/credentials/stscreds"
	"github.com/aws/aws-sdk-go-v2/service/account"
	"github.com/aws/aws-sdk-go-v2/service/acm"
	"github.com/aws/aws-sdk-go-v2/service/organizations"
	"github.com/aws/aws-sdk-go-v2/service/route53"
	"github.com/aws/aws-sdk-go-v2/service/sts"
)

// loadOptions takes the configuration that the load will fill in.
func (e Endpoints) loadOptions(loaded *aws.Config) []func(*config.LoadOptions) error {
	return []func(*config.LoadOptions) error{
		config.WithServiceOptions(func(_ string, options any) {
			switch o := options.(type) {
			case *route53.Options:
				variants := &o.EndpointOptions
				override(e.Route53, &o.BaseEndpoint, &variants.UseFIPSEndpoint, &variants.UseDualStackEndpoint)
			case *acm.Options:
				variants := &o.EndpointOptions
				override(e.ACM, &o.BaseEndpoint, &variants.UseFIPSEndpoint, &variants.UseDualStackEndpoint)
			case *account.Options:
				variants := &o.EndpointOptions
				override(e.Account, &o.BaseEndpoint, &variants.UseFIPSEndpoint, &variants.UseDualStackEndpoint)
			case *organizations.Options:
				variants := &o.EndpointOptions
				override(e.Organizations, &o.BaseEndpoint, &variants.UseFIPSEndpoint, &variants.UseDualStackEndpoint)
			case *sts.Options:
				variants := &o.EndpointOptions
				override(e.STS, &o.BaseEndpoint, &variants.UseFIPSEndpoint, &variants.UseDualStackEndpoint)
			}
		}),
		// The SDK builds the clients for a profile's roles before it knows the above,
		// or AWS_ENDPOINT_URL, and would send their calls to AWS.
		config.WithAssumeRoleCredentialOptions(func(o *stscreds.AssumeRoleOptions) {
			o.Client = redirectedSTS{role: o.Client, loaded: loaded}
		}),
		config.WithWebIdentityRoleCredentialOptions(func(o *stscreds.WebIdentityRoleOptions) {
			// The SDK first calls this with no client, and makes its own only if there still is none.
			if o.Client != nil {
				o.Client = redirectedSTS{webIdentity: o.Client, loaded: loaded}
			}
		}),
	}
}

// override also drops the variants of AWS's own endpoint, which the SDK refuses beside any other.
func override(url string, endpoint **string, fips *aws.FIPSEndpointState, dualStack *aws.DualStackEndpointState) {
	if url != "" {
		*endpoint = &url
	}
	if *endpoint != nil {
		*fips, *dualStack = aws.FIPSEndpointStateDisabled, aws.DualStackEndpointStateDisabled
	}
}

// redirectedSTS sends the calls of a client that the SDK made to the STS endpoint of the loaded configuration.
type redirectedSTS struct {
	role        stscreds.AssumeRoleAPIClient
	webIdentity stscreds.AssumeRoleWithWebIdentityAPIClient
	loaded      *aws.Config
}

func (r redirectedSTS) redirect(o *sts.Options) {
	loaded := sts.NewFromConfig(*r.loaded).Options()
	o.BaseEndpoint, o.EndpointOptions = loaded.BaseEndpoint, loaded.EndpointOptions
}

func (r redirectedSTS) AssumeRole(
	ctx context.Context, in *sts.AssumeRoleInput, options ...func(*sts.Options),
) (*sts.AssumeRoleOutput, error) {
	return r.role.AssumeRole(ctx, in, append(options, r.redirect)...)
}

func (r redirectedSTS) AssumeRoleWithWebIdentity(
	ctx context.Context, in *sts.AssumeRoleWithWebIdentityInput, options ...func(*sts.Options),
) (*sts.AssumeRoleWithWebIdentityOutput, error) {
	return r.webIdentity.AssumeRoleWithWebIdentity(ctx, in, append(options, r.redirect)...)
}
