// Package acm is [certs.Source] on ACM, with STS and Account to say whose
// certificates they are and where to look.
package acm

import (
	"context"
	"slices"
	"strings"
	"sync"

	"github.com/aws/aws-sdk-go-v2/aws"
	awsmiddleware "github.com/aws/aws-sdk-go-v2/aws/middleware"
	"github.com/aws/aws-sdk-go-v2/service/acm"
	"github.com/aws/aws-sdk-go-v2/service/acm/types"
	smithyhttp "github.com/aws/smithy-go/transport/http"
	"golang.org/x/sync/errgroup"
	"golang.org/x/time/rate"

	"terraform-provider-shared/internal/aws/calls"
	"terraform-provider-shared/internal/certs"
	"terraform-provider-shared/internal/dns"
)

const certificatesPerPage = 1000

// quota is one of ACM's rates, which hold per region and operation.
type quota struct {
	operation string
	perSecond rate.Limit
}

var (
	lists        = quota{"list", 8}
	descriptions = quota{"describe", 10}
)

// Source is one account's certificates, in every region.
type Source struct {
	config aws.Config
	client *acm.Client
	paces  sync.Map
}

var _ certs.Source = (*Source)(nil)

// New makes no request.
func New(config aws.Config) *Source {
	return &Source{config: config, client: acm.NewFromConfig(config)}
}

func (s *Source) in(region certs.Region, q quota) func(*acm.Options) {
	pace, _ := s.paces.LoadOrStore(string(region)+q.operation, calls.NewPace(q.perSecond))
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
			return err
		})
	}
	if err := listing.Wait(); err != nil {
		return nil, err
	}
	return slices.Concat(both[:]...), nil
}

func (s *Source) list(ctx context.Context, region certs.Region, hierarchies []types.RootHierarchyType) ([]certs.Summary, error) {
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
			return nil, calls.Plain(err)
		}
		if awsmiddleware.GetRawResponse(page.ResultMetadata).(*smithyhttp.Response).ContentLength == 0 {
			return nil, calls.ErrEmpty
		}
		for _, listed := range page.CertificateSummaryList {
			summary, err := toSummary(listed)
			if err != nil {
				return nil, err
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
	summary := certs.Summary{
		ARN:            arn,
		Status:         certs.Status(listed.Status),
		NamesTruncated: aws.ToBool(listed.HasAdditionalSubjectAlternativeNames),
		Public:         isPublic(listed.Type),
		InUse:          aws.ToBool(listed.InUse),
		Exported:       aws.ToBool(listed.Exported),
	}
	for _, name := range append(listed.SubjectAlternativeNameSummaries, aws.ToString(listed.DomainName)) {
		summary.Domains = append(summary.Domains, dns.CanonicalName(name).Base())
	}
	return summary, err
}
