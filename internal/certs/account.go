package certs

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/arn"
	"github.com/aws/aws-sdk-go-v2/service/account"
	"github.com/aws/aws-sdk-go-v2/service/account/types"
	"github.com/aws/aws-sdk-go-v2/service/sts"
	"github.com/aws/smithy-go"

	"terraform-provider-shared/internal/claims"
)

// defaultRegions are those that no account of a partition can turn off. Regions
// opened since 2019 are opt-in, so this list does not grow.
var defaultRegions = map[string][]claims.Region{
	"aws": {
		"ap-northeast-1", "ap-northeast-2", "ap-northeast-3", "ap-south-1", "ap-southeast-1", "ap-southeast-2",
		"ca-central-1", "eu-central-1", "eu-north-1", "eu-west-1", "eu-west-2", "eu-west-3", "sa-east-1",
		"us-east-1", "us-east-2", "us-west-1", "us-west-2",
	},
	"aws-cn":     {"cn-north-1", "cn-northwest-1"},
	"aws-us-gov": {"us-gov-east-1", "us-gov-west-1"},
}

// deniedCodes include the two with which a region that is off, or that does not
// take the token, answers.
var deniedCodes = []string{"AccessDenied", "AccessDeniedException", "UnrecognizedClientException", "InvalidClientTokenId"}

func classify(err error) error {
	if api, ok := errors.AsType[smithy.APIError](err); ok && slices.Contains(deniedCodes, api.ErrorCode()) {
		return fmt.Errorf("%w: %w", claims.ErrDenied, err)
	}
	return err
}

// Identity implements [claims.Certificates].
func (a ACM) Identity(ctx context.Context) (claims.Identity, error) {
	out, err := sts.NewFromConfig(a.config).GetCallerIdentity(ctx, nil)
	if err != nil {
		return claims.Identity{}, err
	}
	caller, err := arn.Parse(aws.ToString(out.Arn))
	return claims.Identity{Partition: caller.Partition, Account: caller.AccountID}, err
}

// Regions implements [claims.Certificates]. Without the right to list them, it
// gives the default ones.
func (a ACM) Regions(ctx context.Context) (claims.RegionList, error) {
	pages := account.NewListRegionsPaginator(account.NewFromConfig(a.config), &account.ListRegionsInput{
		RegionOptStatusContains: []types.RegionOptStatus{types.RegionOptStatusEnabled, types.RegionOptStatusEnabledByDefault},
		MaxResults:              aws.Int32(50),
	})
	var regions []claims.Region
	for pages.HasMorePages() {
		page, err := pages.NextPage(ctx)
		if errors.Is(classify(err), claims.ErrDenied) {
			identity, err := a.Identity(ctx)
			return claims.RegionList{Regions: defaultRegions[identity.Partition], OnlyDefaults: true}, err
		}
		if err != nil {
			return claims.RegionList{}, err
		}
		for _, region := range page.Regions {
			regions = append(regions, claims.Region(aws.ToString(region.RegionName)))
		}
	}
	return claims.RegionList{Regions: regions}, nil
}
