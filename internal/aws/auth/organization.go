package auth

import (
	"context"
	"fmt"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/arn"
	"github.com/aws/aws-sdk-go-v2/service/organizations"
	"github.com/aws/aws-sdk-go-v2/service/organizations/types"

	"terraform-provider-shared/internal/aws/calls"
)

// OrganizationRoles gives the role of one name in each account of the credentials' organization.
func OrganizationRoles(ctx context.Context, cfg aws.Config, name string) (active, inactive []RoleARN, err error) {
	pages := organizations.NewListAccountsPaginator(organizations.NewFromConfig(cfg), nil)
	for pages.HasMorePages() {
		page, err := pages.NextPage(ctx)
		if err != nil {
			return nil, nil, calls.Plain(err)
		}
		for _, account := range page.Accounts {
			own, _ := arn.Parse(aws.ToString(account.Arn))
			role, err := ParseRoleARN(fmt.Sprintf("arn:%s:iam::%s:role/%s", own.Partition, aws.ToString(account.Id), name))
			switch {
			case err != nil, account.State == "":
				return nil, nil, calls.ErrEmpty
			case account.State == types.AccountStateActive:
				active = append(active, role)
			default:
				inactive = append(inactive, role)
			}
		}
	}
	if len(active) == 0 { // The caller's own account is one.
		return nil, nil, calls.ErrEmpty
	}
	return active, inactive, nil
}
