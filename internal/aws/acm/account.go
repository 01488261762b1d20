package acm

import (
	"context"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/arn"
	"github.com/aws/aws-sdk-go-v2/service/account"
	"github.com/aws/aws-sdk-go-v2/service/account/types"
	"github.com/aws/aws-sdk-go-v2/service/sts"

	"terraform-provider-shared/internal/aws/calls"
	"terraform-provider-shared/internal/certs"
	"terraform-provider-shared/internal/dns"
	"terraform-provider-shared/internal/memo"
)

const regionsPerPage = 50

// alwaysOn are the commercial regions that no account can turn off. Regions
// opened since 2019 are opt-in, so this list does not grow.
var alwaysOn = []certs.Region{
	"ap-northeast-1", "ap-northeast-2", "ap-northeast-3", "ap-south-1", "ap-southeast-1", "ap-southeast-2",
	"ca-central-1", "eu-central-1", "eu-north-1", "eu-west-1", "eu-west-2", "eu-west-3", "sa-east-1",
	"us-east-1", "us-east-2", "us-west-1", "us-west-2",
}

// fixedRegions are those of the partitions that have no opt-in regions, or no API to list them.
var fixedRegions = map[string][]certs.Region{
	"aws-cn":     {"cn-north-1", "cn-northwest-1"},
	"aws-us-gov": {"us-gov-east-1", "us-gov-west-1"},
}

// Identity implements [certs.Source].
func (s *Source) Identity(ctx context.Context) (certs.Identity, error) {
	return s.identity.Get(ctx, memo.Forever, func(ctx context.Context) (certs.Identity, error) {
		out, err := sts.NewFromConfig(s.config).GetCallerIdentity(ctx, nil)
		if err != nil {
			return certs.Identity{}, calls.Plain(err)
		}
		caller, err := arn.Parse(aws.ToString(out.Arn))
		if err != nil || caller.AccountID == "" {
			return certs.Identity{}, calls.ErrEmpty
		}
		return certs.Identity{Partition: caller.Partition, Account: caller.AccountID}, nil
	})
}

// Regions implements [certs.Source].
func (s *Source) Regions(ctx context.Context, partition string) ([]certs.Region, error) {
	if fixed, isFixed := fixedRegions[partition]; isFixed {
		return fixed, nil
	}
	regions, err := s.enabledRegions(ctx)
	if err != nil && partition == "aws" {
		return alwaysOn, err
	}
	return regions, err
}

func (s *Source) enabledRegions(ctx context.Context) ([]certs.Region, error) {
	enabled := []types.RegionOptStatus{types.RegionOptStatusEnabled, types.RegionOptStatusEnabledByDefault}
	pages := account.NewListRegionsPaginator(account.NewFromConfig(s.config), &account.ListRegionsInput{
		RegionOptStatusContains: enabled,
		MaxResults:              aws.Int32(regionsPerPage),
	})
	var regions []certs.Region
	for pages.HasMorePages() {
		page, err := pages.NextPage(ctx)
		if err != nil {
			return nil, calls.Plain(err)
		}
		if page.Regions == nil {
			return nil, calls.ErrEmpty
		}
		for _, listed := range page.Regions {
			region, err := certs.ParseRegion(aws.ToString(listed.RegionName))
			if err != nil {
				return nil, calls.ErrEmpty
			}
			regions = append(regions, region)
		}
	}
	if len(regions) == 0 {
		return nil, calls.ErrEmpty
	}
	return regions, nil
}

// classify takes an error of a call to a region. An opt-in region that is off answers as to a bad key, but the key is
// known to work, since every use of ACM starts with [Source.Identity]. That does not show that the region is empty.
func classify(region certs.Region, err error) error {
	switch answer, answered := calls.Answer(err); {
	case answered && answer.ErrorCode() == "ResourceNotFoundException":
		return certs.ErrNoCertificate
	case answered && answer.ErrorCode() == "UnrecognizedClientException" && !slices.Contains(alwaysOn, region):
		return dns.Errorf(dns.ErrDenied, "%s does not accept these credentials: the region is not enabled for the "+
			"account, or the token is from the global STS endpoint", region)
	}
	return calls.Plain(err)
}
