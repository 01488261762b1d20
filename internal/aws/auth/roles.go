package auth

import (
	"cmp"
	"errors"
	"fmt"
	"os"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/credentials/stscreds"
	"github.com/aws/aws-sdk-go-v2/service/sts"
	"github.com/aws/aws-sdk-go-v2/service/sts/types"
	"github.com/samber/lo"

	"terraform-provider-shared/internal/aws/calls"
	"terraform-provider-shared/internal/text"
)

// tokenVariable is hashicorp/aws's own. The SDK knows only the variable that names a file.
const tokenVariable = "TF_AWS_WEB_IDENTITY_TOKEN" //nolint:gosec // It is a name.

// ErrNoWebIdentity says that neither the settings nor the environment complete a [WebIdentity].
var ErrNoWebIdentity = errors.New("in assume_role_with_web_identity, set role_arn and one of web_identity_token and " +
	"web_identity_token_file. AWS_ROLE_ARN, AWS_WEB_IDENTITY_TOKEN_FILE and " + tokenVariable + " fill in what is not set")

// Assume gives a configuration that uses a role. The role is assumed at the
// first request, so one that is never needed is never tried.
func Assume(cfg aws.Config, role Role) aws.Config {
	arn := string(role.RoleARN)
	source := stscreds.NewAssumeRoleProvider(sts.NewFromConfig(cfg), arn, func(o *stscreds.AssumeRoleOptions) {
		o.RoleSessionName, o.Duration = role.Name, role.Duration
		o.Policy, o.PolicyARNs = lo.EmptyableToPtr(role.Policy), role.policies()
		o.ExternalID, o.SourceIdentity = lo.EmptyableToPtr(role.ExternalID), lo.EmptyableToPtr(role.SourceIdentity)
		o.TransitiveTagKeys = role.TransitiveTagKeys
		for key, value := range role.Tags {
			o.Tags = append(o.Tags, types.Tag{Key: &key, Value: &value})
		}
	})
	cfg.Credentials = explainedCredentials{
		source:  aws.NewCredentialsCache(source),
		failure: calls.CredentialsError{Role: arn},
	}
	return cfg
}

func assumeWithWebIdentity(cfg aws.Config, web WebIdentity) (aws.Config, error) {
	env, err := config.NewEnvConfig()
	if err != nil {
		return aws.Config{}, fmt.Errorf("reading the environment: %w", err)
	}
	arn, token := cmp.Or(string(web.RoleARN), env.RoleARN), web.token(env)
	if arn == "" || token == nil {
		return aws.Config{}, ErrNoWebIdentity
	}
	client := sts.NewFromConfig(cfg)
	source := stscreds.NewWebIdentityRoleProvider(client, arn, token, func(o *stscreds.WebIdentityRoleOptions) {
		o.RoleSessionName, o.Duration = cmp.Or(web.Name, env.RoleSessionName), web.Duration
		o.Policy, o.PolicyARNs = lo.EmptyableToPtr(web.Policy), web.policies()
	})
	cfg.Credentials = explainedCredentials{
		source:  aws.NewCredentialsCache(source),
		failure: calls.CredentialsError{Role: arn, WebIdentity: true},
	}
	return cfg, nil
}

// token takes the settings before the environment. It gives nil if there is no token, or if the settings give two.
func (w WebIdentity) token(env config.EnvConfig) stscreds.IdentityTokenRetriever {
	switch fromVariable := text.Trim(os.Getenv(tokenVariable)); {
	case w.Token != "" && w.TokenFile != "":
		return nil
	case w.Token != "":
		return literalToken(w.Token)
	case w.TokenFile != "":
		return stscreds.IdentityTokenFile(expandPath(w.TokenFile))
	case fromVariable != "":
		return literalToken(fromVariable)
	case env.WebIdentityTokenFilePath != "":
		return stscreds.IdentityTokenFile(expandPath(env.WebIdentityTokenFilePath))
	}
	return nil
}

type literalToken string

func (t literalToken) GetIdentityToken() ([]byte, error) { return []byte(t), nil }

func (s Session) policies() []types.PolicyDescriptorType {
	var policies []types.PolicyDescriptorType
	for _, arn := range s.PolicyARNs {
		policies = append(policies, types.PolicyDescriptorType{Arn: &arn})
	}
	return policies
}

// stsReplyChecks say what a success from STS must hold. The SDK panics on a role's reply that has no key.
var stsReplyChecks = []calls.Option{
	calls.Expect(func(_ *sts.GetCallerIdentityInput, out *sts.GetCallerIdentityOutput) bool {
		return out.Account != nil
	}),
	calls.Expect(func(_ *sts.AssumeRoleInput, out *sts.AssumeRoleOutput) bool { return isWhole(out.Credentials) }),
	calls.Expect(func(_ *sts.AssumeRoleWithWebIdentityInput, out *sts.AssumeRoleWithWebIdentityOutput) bool {
		return isWhole(out.Credentials)
	}),
}

func isWhole(c *types.Credentials) bool {
	return c != nil && c.AccessKeyId != nil && c.SecretAccessKey != nil && c.SessionToken != nil && c.Expiration != nil
}
