package auth

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/ratelimit"
	"github.com/aws/aws-sdk-go-v2/aws/retry"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/feature/ec2/imds"
	"github.com/aws/aws-sdk-go-v2/service/sts"
	"github.com/samber/lo"

	"terraform-provider-shared/internal/aws/calls"
)

const (
	defaultMaxRetries = 25
	maxRetryPause     = 5 * time.Second
)

// Load resolves the settings. It calls AWS only to check the account, if the
// settings restrict it.
func Load(ctx context.Context, s Settings) (aws.Config, error) {
	cfg, err := s.load(ctx)
	if err == nil && cfg.Region == "" {
		// The SDK gives the region to a profile's roles while it loads, so it must load again.
		s.Region = fallbackRegion(ctx, cfg)
		cfg, err = s.load(ctx)
	}
	if err != nil {
		return aws.Config{}, err
	}
	cfg.Retryer = s.retryer(cfg)
	cfg.RetryMaxAttempts = 0 // The retryer has it; the SDK would apply it over max_retries.
	cfg.Credentials = explainedCredentials{
		source:  cfg.Credentials,
		failure: calls.CredentialsError{NotConfigured: s.namesNoCredentials(cfg.Credentials)},
	}

	if s.WebIdentity != nil {
		cfg, err = assumeWithWebIdentity(cfg, *s.WebIdentity)
		if err != nil {
			return aws.Config{}, err
		}
	}
	for _, role := range s.Roles {
		cfg = Assume(cfg, role)
	}
	return cfg, s.checkAccount(ctx, cfg)
}

// load gives the SDK's own configuration, whose region may be empty.
func (s Settings) load(ctx context.Context) (aws.Config, error) {
	options, err := s.loadOptions()
	if err != nil {
		return aws.Config{}, err
	}
	var cfg aws.Config
	cfg, err = config.LoadDefaultConfig(ctx, append(options, s.Endpoints.loadOptions(&cfg)...)...)
	if err != nil {
		const advice = "check the profile, the shared files and the AWS_ variables"
		return aws.Config{}, fmt.Errorf("loading the AWS configuration: %w; %s", err, advice)
	}
	return cfg, nil
}

func (s Settings) loadOptions() ([]func(*config.LoadOptions) error, error) {
	options := []func(*config.LoadOptions) error{
		config.WithRegion(s.Region),
		config.WithSharedConfigProfile(s.Profile),
		config.WithRetryMode(s.RetryMode),
		config.WithHTTPClient(s.HTTPClient),
		config.WithAPIOptions(append([]calls.Option{calls.WatchAttempts}, stsReplyChecks...)),
	}
	if s.AccessKey != "" || s.SecretKey != "" || s.Token != "" {
		if s.AccessKey == "" || s.SecretKey == "" {
			return nil, errors.New("an access key and its secret go together, and a token needs both; " +
				"of access_key and secret_key, set the one that is missing")
		}
		key := credentials.NewStaticCredentialsProvider(s.AccessKey, s.SecretKey, s.Token)
		options = append(options, config.WithCredentialsProvider(key))
	}
	if s.WebIdentity != nil {
		// The token is all that is needed, and the SDK's chain fails on a token file with no role beside it.
		options = append(options, config.WithCredentialsProvider(aws.AnonymousCredentials{}))
	}
	if len(s.ConfigFiles) > 0 {
		options = append(options, config.WithSharedConfigFiles(expandPaths(s.ConfigFiles)))
	}
	if len(s.CredentialsFiles) > 0 {
		options = append(options, config.WithSharedCredentialsFiles(expandPaths(s.CredentialsFiles)))
	}
	if s.UseFIPS != nil {
		state := lo.Ternary(*s.UseFIPS, aws.FIPSEndpointStateEnabled, aws.FIPSEndpointStateDisabled)
		options = append(options, config.WithUseFIPSEndpoint(state))
	}
	if s.SkipMetadata != nil {
		state := lo.Ternary(*s.SkipMetadata, imds.ClientDisabled, imds.ClientEnabled)
		options = append(options, config.WithEC2IMDSClientEnableState(state))
	}
	if s.CABundle != "" {
		bundle, err := os.ReadFile(expandPath(s.CABundle))
		if err != nil {
			return nil, fmt.Errorf("the CA bundle cannot be read: %w; correct custom_ca_bundle", err)
		}
		options = append(options, config.WithCustomCABundle(bytes.NewReader(bundle)))
	}
	return options, nil
}

func (s Settings) retryer(cfg aws.Config) func() aws.Retryer {
	attempts := cmp.Or(cfg.RetryMaxAttempts, 1+defaultMaxRetries)
	if s.MaxRetries != nil {
		attempts = 1 + *s.MaxRetries
	}
	tune := func(o *retry.StandardOptions) {
		// Route 53's rate is shared by every pipeline of an account, so
		// throttling is routine, and must not use up a retry quota.
		o.MaxAttempts, o.MaxBackoff, o.RateLimiter = attempts, maxRetryPause, ratelimit.None
		o.Backoff = retry.BackoffDelayerFunc(func(attempt int, err error) (time.Duration, error) {
			if calls.Throttled(err) {
				attempt++ // Other processes share the rate, and an early retry only adds to the crowd.
			}
			return retry.NewExponentialJitterBackoff(maxRetryPause).BackoffDelay(attempt, err)
		})
	}
	return func() aws.Retryer {
		if cfg.RetryMode == aws.RetryModeAdaptive {
			return retry.NewAdaptiveMode(func(o *retry.AdaptiveModeOptions) {
				o.StandardOptions = append(o.StandardOptions, tune)
			})
		}
		return retry.NewStandard(tune)
	}
}

func (s Settings) checkAccount(ctx context.Context, cfg aws.Config) error {
	if len(s.AllowedAccounts)+len(s.ForbiddenAccounts) == 0 {
		return nil
	}
	caller, err := sts.NewFromConfig(cfg).GetCallerIdentity(ctx, nil)
	if err != nil {
		return fmt.Errorf("finding the account of the credentials: %w", calls.Plain(err))
	}
	switch account := aws.ToString(caller.Account); {
	case slices.Contains(s.ForbiddenAccounts, account):
		return fmt.Errorf("the credentials are for account %s, which is in forbidden_account_ids; use others", account)
	case len(s.AllowedAccounts) > 0 && !slices.Contains(s.AllowedAccounts, account):
		return fmt.Errorf("the credentials are for account %s, which is not in allowed_account_ids; use others", account)
	}
	return nil
}

// expandPath expands $VARIABLES and a leading "~", as hashicorp/aws does.
func expandPath(path string) string {
	path = os.ExpandEnv(path)
	if home, err := os.UserHomeDir(); err == nil && strings.HasPrefix(filepath.ToSlash(path)+"/", "~/") {
		return home + path[1:]
	}
	return path
}

func expandPaths(paths []string) []string {
	return lo.Map(paths, func(path string, _ int) string { return expandPath(path) })
}

const (
	// defaultRegion serves users who have no region to give: Route 53 is
	// global, and a certificate's ARN names its own.
	defaultRegion = "us-east-1"
	// metadataLimit is what asking costs on a machine that is no instance. An instance answers in milliseconds, but
	// in a container the SDK first waits half a second for a session token that may never come.
	metadataLimit = time.Second
)

// fallbackRegion is the region of the EC2 instance that we run on, or else the default.
func fallbackRegion(ctx context.Context, cfg aws.Config) string {
	ctx, cancel := context.WithTimeout(ctx, metadataLimit)
	defer cancel()
	client := imds.NewFromConfig(cfg, func(o *imds.Options) { o.Retryer = aws.NopRetryer{} })
	instance, err := client.GetRegion(ctx, nil)
	if err != nil || instance.Region == "" {
		return defaultRegion
	}
	return instance.Region
}
