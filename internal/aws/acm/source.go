// Package acm is [certs.Source] on ACM, with STS and Account to say whose
// certificates they are and where to look.
package acm

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/acm"
	"github.com/aws/aws-sdk-go-v2/service/acm/types"
	"github.com/aws/smithy-go"
	"github.com/samber/lo"
	"golang.org/x/sync/errgroup"
	"golang.org/x/time/rate"

	"terraform-provider-shared/internal/aws/calls"
	"terraform-provider-shared/internal/certs"
	"terraform-provider-shared/internal/memo"
)

const certificatesPerPage = 1000

var invalidFilterCodes = []string{"InvalidArgsException", "InvalidParameterException", "ValidationException"}

// ACM's rates, in requests a second. They hold per region and operation.
const lists, descriptions rate.Limit = 8, 10

// Source is one account's certificates, in every region.
type Source struct {
	config   aws.Config
	client   *acm.Client
	identity memo.One[certs.Identity]
	// paces holds a *calls.Pace for each region and quota.
	paces sync.Map
}

var _ certs.Source = (*Source)(nil)

// New makes no request.
func New(config aws.Config) *Source {
	return &Source{config: config, client: acm.NewFromConfig(config, acm.WithAPIOptions(replyChecks...))}
}

// in sends a call to a region, at the pace of its quota there.
func (s *Source) in(region certs.Region, quota rate.Limit) func(*acm.Options) {
	pace, _ := s.paces.LoadOrStore(fmt.Sprint(region, quota), calls.NewPace(quota))
	return func(o *acm.Options) {
		o.Region, o.APIOptions = string(region), append(o.APIOptions, pace.(*calls.Pace).Apply)
	}
}

// List implements [certs.Source]. ACM hides most kinds by default, and naming
// the N2 hierarchies hides all others, so it takes two lists.
func (s *Source) List(ctx context.Context, region certs.Region) ([]certs.Summary, error) {
	n2 := slices.DeleteFunc(types.RootHierarchyType("").Values(), func(t types.RootHierarchyType) bool {
		return !strings.HasPrefix(string(t), "N2_")
	})
	var both [2][]certs.Summary
	listing, ctx := errgroup.WithContext(ctx)
	for i, hierarchies := range [][]types.RootHierarchyType{nil, n2} {
		listing.Go(func() (err error) {
			both[i], err = s.list(ctx, region, hierarchies)
			// N2 is not in every region, and one without it may refuse the filter, or ignore it.
			answer, answered := errors.AsType[smithy.APIError](err)
			if hierarchies != nil && answered && slices.Contains(invalidFilterCodes, answer.ErrorCode()) {
				return nil
			}
			return err
		})
	}
	if err := listing.Wait(); err != nil {
		return nil, err
	}
	return lo.UniqBy(slices.Concat(both[:]...), func(one certs.Summary) certs.ARN { return one.ARN }), nil
}

func (s *Source) list(
	ctx context.Context, region certs.Region, hierarchies []types.RootHierarchyType,
) ([]certs.Summary, error) {
	identity, err := s.Identity(ctx)
	if err != nil {
		return nil, err
	}
	pages := acm.NewListCertificatesPaginator(s.client, &acm.ListCertificatesInput{
		Includes:                  &types.Filters{KeyTypes: types.KeyAlgorithm("").Values()},
		CertificateKeyPairOrigins: types.CertificateKeyPairOrigin("").Values(),
		RootHierarchyTypes:        hierarchies,
		MaxItems:                  aws.Int32(certificatesPerPage),
	})
	var summaries []certs.Summary
	for pages.HasMorePages() {
		page, err := pages.NextPage(ctx, s.in(region, lists))
		if err != nil {
			return nil, classify(region, err)
		}
		for _, listed := range page.CertificateSummaryList {
			summary, err := toSummary(listed)
			if err != nil {
				return nil, err
			}
			if summary.ARN.Region != region || summary.ARN.Identity != identity {
				return nil, fmt.Errorf("the endpoint lists %s when asked for account %s in %s, so it is not ACM's own",
					summary.ARN, identity.Account, region)
			}
			summaries = append(summaries, summary)
		}
	}
	return summaries, nil
}

func isPublic(kind types.CertificateType) bool {
	return kind != types.CertificateTypeImported && kind != types.CertificateTypePrivate
}

func toSummary(listed types.CertificateSummary) (certs.Summary, error) {
	arn, err := certs.ParseARN(aws.ToString(listed.CertificateArn))
	return certs.Summary{
		ARN:    arn,
		Status: certs.Status(listed.Status),
		Names:  namesOf(listed.DomainName, listed.SubjectAlternativeNameSummaries),
		// With no domain name, only a description can tell its names.
		NamesTruncated: aws.ToBool(listed.HasAdditionalSubjectAlternativeNames) || listed.DomainName == nil,
		Public:         isPublic(listed.Type),
		InUse:          aws.ToBool(listed.InUse),
		Exported:       aws.ToBool(listed.Exported),
		Exportable:     listed.ExportOption == types.CertificateExportEnabled,
		NotBefore:      aws.ToTime(listed.NotBefore),
		NotAfter:       aws.ToTime(listed.NotAfter),
	}, err
}

// replyChecks say what a success from ACM must hold. The SDK leaves a list nil only if the reply lacks its field.
var replyChecks = []calls.Option{
	calls.Expect(func(_ *acm.ListCertificatesInput, out *acm.ListCertificatesOutput) bool {
		return out.CertificateSummaryList != nil
	}),
	calls.Expect(describesWhatWasAsked),
	calls.Expect(func(
		_ *acm.ListCertificateDomainValidationsInput, out *acm.ListCertificateDomainValidationsOutput,
	) bool {
		return out.DomainValidationSummaryList != nil
	}),
}

func describesWhatWasAsked(in *acm.DescribeCertificateInput, out *acm.DescribeCertificateOutput) bool {
	detail := out.Certificate
	if detail == nil || aws.ToString(detail.CertificateArn) != aws.ToString(in.CertificateArn) || detail.Status == "" {
		return false
	}
	// With no names, a certificate would seem to need no record.
	return detail.DomainName != nil || len(detail.SubjectAlternativeNames) > 0 || !isPublic(detail.Type)
}
