package awsauth

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/credentials/stscreds"
	"github.com/aws/aws-sdk-go-v2/service/sts"
	"github.com/aws/aws-sdk-go-v2/service/sts/types"
)

// Assume gives a configuration that uses a role. The role is assumed at the
// first request, so one that is never needed is never tried.
func Assume(cfg aws.Config, role Role) aws.Config {
	cfg.Credentials = aws.NewCredentialsCache(stscreds.NewAssumeRoleProvider(sts.NewFromConfig(cfg), string(role.RoleARN), func(o *stscreds.AssumeRoleOptions) {
		o.RoleSessionName, o.Duration, o.Policy, o.PolicyARNs = role.Name, role.Duration, optional(role.Policy), role.policies()
		o.ExternalID, o.SourceIdentity, o.TransitiveTagKeys = optional(role.ExternalID), optional(role.SourceIdentity), role.TransitiveTagKeys
		for key, value := range role.Tags {
			o.Tags = append(o.Tags, types.Tag{Key: &key, Value: &value})
		}
	}))
	cfg.Credentials = finalOnFailure{cfg.Credentials, "check that " + string(role.RoleARN) + " trusts these credentials"}
	return cfg
}

func assumeWithWebIdentity(cfg aws.Config, web WebIdentity) (aws.Config, error) {
	env, err := config.NewEnvConfig()
	if err != nil {
		return aws.Config{}, fmt.Errorf("reading the environment: %w", err)
	}
	role, file := cmp.Or(string(web.RoleARN), env.RoleARN), cmp.Or(web.TokenFile, env.WebIdentityTokenFilePath)
	if role == "" || web.Token == "" && file == "" {
		return aws.Config{}, errors.New("assume_role_with_web_identity needs role_arn, and web_identity_token or web_identity_token_file; " +
			"set them in the block, or set AWS_ROLE_ARN and AWS_WEB_IDENTITY_TOKEN_FILE")
	}
	token := either[stscreds.IdentityTokenRetriever](web.Token != "", literalToken(web.Token), stscreds.IdentityTokenFile(expandHome(file)[0]))
	cfg.Credentials = aws.NewCredentialsCache(stscreds.NewWebIdentityRoleProvider(sts.NewFromConfig(cfg), role, token, func(o *stscreds.WebIdentityRoleOptions) {
		o.RoleSessionName, o.Duration, o.Policy, o.PolicyARNs = cmp.Or(web.Name, env.RoleSessionName), web.Duration, optional(web.Policy), web.policies()
	}))
	cfg.Credentials = finalOnFailure{cfg.Credentials, "check the token, and that " + role + " trusts its issuer"}
	return cfg, nil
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

func optional(text string) *string { return either(text != "", &text, nil) }
