package provider

import (
	"context"
	"fmt"
	"net/url"
	"regexp"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-shared/internal/awsauth"
	"terraform-provider-shared/internal/claims"
	"terraform-provider-shared/internal/ledger"
)

// input is one kind of text that users type. The same parser validates it,
// reads it, and tells a new spelling from a new value.
type input[T comparable] struct {
	what  string
	parse func(string) (T, error)
}

var (
	recordNameInput = input[ledger.Name]{"record name", ledger.ParseRecordName}
	targetInput     = input[ledger.Name]{"record value", ledger.ParseName}
	domainInput     = input[ledger.Name]{"domain", ledger.ParseDomain}
	ownerInput      = input[ledger.Owner]{"owner", ledger.ParseOwner}
	zoneIDInput     = input[claims.ZoneID]{"hosted zone id", claims.ParseZoneID}
	arnInput        = input[claims.ARN]{"certificate ARN", claims.ParseARN}
	regionInput     = input[claims.Region]{"region", claims.ParseRegion}
	roleInput       = input[awsauth.RoleARN]{"role ARN", awsauth.ParseRoleARN}
	durationInput   = input[time.Duration]{"duration", parseDuration}
	accountInput    = input[string]{"account id", parseAccountID}
	endpointInput   = input[string]{"endpoint", parseEndpoint}
	typeInput       = input[ledger.RecordType]{"record type", oneOf(ledger.CNAME)}
	lifetimeInput   = input[lifetime]{"record lifetime", oneOf(untilDestroy, untilIssued)}
	retryModeInput  = input[aws.RetryMode]{"retry mode", oneOf(aws.RetryModeStandard, aws.RetryModeAdaptive)}
)

func (i input[T]) validators() []validator.String { return []validator.String{i} }

func (i input[T]) Description(context.Context) string { return "must be a valid " + i.what }

func (i input[T]) MarkdownDescription(ctx context.Context) string { return i.Description(ctx) }

func (i input[T]) ValidateString(_ context.Context, req validator.StringRequest, resp *validator.StringResponse) {
	if !known(req.ConfigValue) {
		return
	}
	if _, err := i.parse(req.ConfigValue.ValueString()); err != nil {
		resp.Diagnostics.AddAttributeError(req.Path, "Invalid "+i.what, fmt.Sprintf("In %s, %v.", req.Path, err))
	}
}

// read gives the zero value for null. Terraform has validated anything else.
func (i input[T]) read(value types.String) T {
	parsed, _ := i.parse(value.ValueString())
	return parsed
}

func (i input[T]) readAll(values []types.String) []T {
	var parsed []T
	for _, value := range values {
		parsed = append(parsed, i.read(value))
	}
	return parsed
}

// respelled is keepSpelling for one string.
func (i input[T]) respelled(planned, prior types.String) types.String {
	return keepSpelling(planned, prior, i.read(planned) == i.read(prior))
}

// keepSpelling plans the prior value if the new one means the same, which
// Terraform accepts as "no change".
func keepSpelling[V attr.Value](planned, prior V, sameMeaning bool) V {
	if sameMeaning && known(planned) && known(prior) {
		return prior
	}
	return planned
}

// known reports whether a value is not null and has no unknown part.
func known(value attr.Value) bool {
	raw, err := value.ToTerraformValue(context.Background())
	return err == nil && !raw.IsNull() && raw.IsFullyKnown()
}

func oneOf[T ~string](choices ...T) func(string) (T, error) {
	return func(text string) (T, error) {
		for _, choice := range choices {
			if strings.EqualFold(strings.TrimSpace(text), string(choice)) {
				return choice, nil
			}
		}
		return "", fmt.Errorf("%+.80q is not supported; give one of %q", text, choices)
	}
}

func parseDuration(text string) (time.Duration, error) {
	duration, err := time.ParseDuration(strings.ToLower(strings.TrimSpace(text)))
	if err != nil || duration < 0 {
		return 0, fmt.Errorf(`%+.80q is not a length of time; give one such as "90s" or "1h30m"`, text)
	}
	return duration, nil
}

var accountPattern = regexp.MustCompile(`^\d{12}$`)

func parseAccountID(text string) (string, error) {
	if text = strings.TrimSpace(text); !accountPattern.MatchString(text) {
		return "", fmt.Errorf("%+.80q is not an AWS account id; give its 12 digits, in quotes", text)
	}
	return text, nil
}

func parseEndpoint(text string) (string, error) {
	text = strings.TrimSpace(text)
	if parsed, err := url.Parse(text); text != "" && (err != nil || parsed.Scheme == "" || parsed.Host == "") {
		return "", fmt.Errorf("%+.200q is not a URL; give one that starts with https://", text)
	}
	return text, nil
}
