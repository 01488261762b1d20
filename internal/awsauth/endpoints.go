package awsauth

import (
	"context"

	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/credentials/stscreds"
	"github.com/aws/aws-sdk-go-v2/service/account"
	"github.com/aws/aws-sdk-go-v2/service/acm"
	"github.com/aws/aws-sdk-go-v2/service/route53"
	"github.com/aws/aws-sdk-go-v2/service/sts"
)

func (e Endpoints) loadOptions() []func(*config.LoadOptions) error {
	return []func(*config.LoadOptions) error{
		config.WithServiceOptions(func(_ string, options any) {
			switch o := options.(type) {
			case *route53.Options:
				override(&o.BaseEndpoint, e.Route53)
			case *acm.Options:
				override(&o.BaseEndpoint, e.ACM)
			case *account.Options:
				override(&o.BaseEndpoint, e.Account)
			case *sts.Options:
				e.overrideSTS(o)
			}
		}),
		// The SDK builds the clients for a profile's roles before it applies the above.
		config.WithAssumeRoleCredentialOptions(func(o *stscreds.AssumeRoleOptions) {
			o.Client = redirectedSTS{role: o.Client, endpoints: e}
		}),
		config.WithWebIdentityRoleCredentialOptions(func(o *stscreds.WebIdentityRoleOptions) {
			o.Client = redirectedSTS{webIdentity: o.Client, endpoints: e}
		}),
	}
}

func (e Endpoints) overrideSTS(o *sts.Options) { override(&o.BaseEndpoint, e.STS) }

func override(endpoint **string, url string) {
	if url != "" {
		*endpoint = &url
	}
}

type redirectedSTS struct {
	role        stscreds.AssumeRoleAPIClient
	webIdentity stscreds.AssumeRoleWithWebIdentityAPIClient
	endpoints   Endpoints
}

func (r redirectedSTS) AssumeRole(ctx context.Context, in *sts.AssumeRoleInput, options ...func(*sts.Options)) (*sts.AssumeRoleOutput, error) {
	return r.role.AssumeRole(ctx, in, append(options, r.endpoints.overrideSTS)...)
}

func (r redirectedSTS) AssumeRoleWithWebIdentity(ctx context.Context, in *sts.AssumeRoleWithWebIdentityInput, options ...func(*sts.Options)) (*sts.AssumeRoleWithWebIdentityOutput, error) {
	return r.webIdentity.AssumeRoleWithWebIdentity(ctx, in, append(options, r.endpoints.overrideSTS)...)
}
