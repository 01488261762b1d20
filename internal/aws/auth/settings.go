// Package auth turns settings into AWS SDK configurations. What is not set
// comes from the SDK's default chain.
package auth

import (
	"fmt"
	"regexp"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/arn"

	"terraform-provider-shared/internal/text"
)

// Settings mirror those of the hashicorp/aws provider. Zero means not set.
type Settings struct {
	Region, Profile                    string
	AccessKey, SecretKey, Token        string
	ConfigFiles, CredentialsFiles      []string
	WebIdentity                        *WebIdentity
	Roles                              []Role
	AllowedAccounts, ForbiddenAccounts []string
	Endpoints                          Endpoints
	MaxRetries                         *int
	RetryMode                          aws.RetryMode
	UseFIPS, SkipMetadata              *bool
	CABundle                           string
	// HTTPClient, if set, replaces the SDK's own.
	HTTPClient aws.HTTPClient
}

// Endpoints replace the services' addresses.
type Endpoints struct{ Route53, ACM, STS, Account, Organizations string }

// Session is what every way of assuming a role takes.
type Session struct {
	RoleARN    RoleARN
	Name       string
	Duration   time.Duration
	Policy     string
	PolicyARNs []string
}

// Role is assumed from the credentials before it.
type Role struct {
	Session
	ExternalID, SourceIdentity string
	Tags                       map[string]string
	TransitiveTagKeys          []string
}

// WebIdentity is a role assumed with an OIDC token. The environment fills in
// what is not set.
type WebIdentity struct {
	Session
	Token, TokenFile string
}

// RoleARN names an IAM role.
type RoleARN string

var rolePattern = regexp.MustCompile(`^arn:[a-z-]+:iam::\d{12}:role/[!-~]+$`)

// Account is the one that the role is in.
func (r RoleARN) Account() string {
	parsed, _ := arn.Parse(string(r))
	return parsed.AccountID
}

// ParseRoleARN reads an ARN that a person typed.
func ParseRoleARN(typed string) (RoleARN, error) {
	arn := text.Trim(typed)
	if !rolePattern.MatchString(arn) {
		const form = "arn:aws:iam::ACCOUNT:role/NAME"
		return "", fmt.Errorf("%+.200q is not the ARN of a role; give one of the form %s", arn, form)
	}
	return RoleARN(arn), nil
}

// Account is that of the credentials, if the settings alone show it.
func (s Settings) Account() string {
	if len(s.Roles) == 0 {
		return ""
	}
	return s.Roles[len(s.Roles)-1].RoleARN.Account()
}

// Base gives the settings for the credentials before any role of [Settings.Roles], or for a profile in their place.
func (s Settings) Base(profile string) Settings {
	s.Roles, s.AllowedAccounts, s.ForbiddenAccounts = nil, nil, nil
	if profile != "" {
		s.Profile, s.AccessKey, s.SecretKey, s.Token, s.WebIdentity = profile, "", "", "", nil
	}
	return s
}
