package auth

import (
	"cmp"
	"fmt"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/credentials/stscreds"
	"github.com/aws/aws-sdk-go-v2/service/sts"
	"github.com/aws/aws-sdk-go-v2/service/sts/types"
	"github.com/samber/lo"

	"terraform-provider-shared/internal/aws/calls"
)

// Assume gives a configuration that uses a role. The role is assumed at the
// first request, so one that is never needed is never tried.
func Assume(cfg aws.Config, role Role) aws.Config {
	source := stscreds.NewAssumeRoleProvider(sts.NewFromConfig(cfg), string(role.RoleARN), func(o *stscreds.AssumeRoleOptions) {
		o.RoleSessionName, o.Duration, o.Policy, o.PolicyARNs = role.Name, role.Duration, lo.EmptyableToPtr(role.Policy), role.policies()
		o.ExternalID, o.SourceIdentity = lo.EmptyableToPtr(role.ExternalID), lo.EmptyableToPtr(role.SourceIdentity)
		o.TransitiveTagKeys = role.TransitiveTagKeys
		for key, value := range role.Tags {
			o.Tags = append(o.Tags, types.Tag{Key: &key, Value: &value})
		}
	})
	cfg.Credentials = finalOnFailure{aws.NewCredentialsCache(source), calls.CredentialsError{Role: string(role.RoleARN)}}
	return cfg
}

func assumeWithWebIdentity(cfg aws.Config, web WebIdentity) (aws.Config, error) {
	env, err := config.NewEnvConfig()
	if err != nil {
		return aws.Config{}, fmt.Errorf("reading the environment: %w", err)
	}
	role, file := cmp.Or(string(web.RoleARN), env.RoleARN), cmp.Or(web.TokenFile, env.WebIdentityTokenFilePath)
	if role == "" || web.Token == "" && file == "" || web.Token != "" && web.TokenFile != "" {
		return aws.Config{}, ErrNoWebIdentity
	}
	var token stscreds.IdentityTokenRetriever = stscreds.IdentityTokenFile(expandHome(file)[0])
	if web.Token != "" {
		token = literalToken(web.Token)
	}
	source := stscreds.NewWebIdentityRoleProvider(sts.NewFromConfig(cfg), role, token, func(o *stscreds.WebIdentityRoleOptions) {
		o.RoleSessionName, o.Duration = cmp.Or(web.Name, env.RoleSessionName), web.Duration
		o.Policy, o.PolicyARNs = lo.EmptyableToPtr(web.Policy), web.policies()
	})
	cfg.Credentials = finalOnFailure{aws.NewCredentialsCache(source), calls.CredentialsError{Role: role, WebIdentity: true}}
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
