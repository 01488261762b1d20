// Package certs is [claims.Certificates] on ACM, with STS and Account to say
// whose certificates they are and where to look.
package certs

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/acm"
	"github.com/aws/aws-sdk-go-v2/service/acm/types"
	"golang.org/x/sync/errgroup"

	"terraform-provider-shared/internal/claims"
	"terraform-provider-shared/internal/ledger"
)

const certificatesPerPage = 1000

// ACM is one account's certificates, in every region.
type ACM struct {
	config aws.Config
	client *acm.Client
}

var _ claims.Certificates = ACM{}

// New makes no request.
func New(config aws.Config) ACM { return ACM{config, acm.NewFromConfig(config)} }

func in(region claims.Region) func(*acm.Options) {
	return func(o *acm.Options) { o.Region = string(region) }
}

// List implements [claims.Certificates]. ACM hides most kinds by default, and
// naming the N2 hierarchies hides all others, so it takes two lists.
func (a ACM) List(ctx context.Context, region claims.Region) ([]claims.Summary, error) {
	n2 := slices.DeleteFunc(types.RootHierarchyType("").Values(), func(t types.RootHierarchyType) bool { return !strings.HasPrefix(string(t), "N2_") })
	var lists [2][]claims.Summary
	listing, ctx := errgroup.WithContext(ctx)
	for i, hierarchies := range [][]types.RootHierarchyType{nil, n2} {
		listing.Go(func() (err error) {
			lists[i], err = a.list(ctx, region, hierarchies)
			return err
		})
	}
	if err := listing.Wait(); err != nil {
		return nil, err
	}
	return slices.Concat(lists[:]...), nil
}

func (a ACM) list(ctx context.Context, region claims.Region, hierarchies []types.RootHierarchyType) ([]claims.Summary, error) {
	pages := acm.NewListCertificatesPaginator(a.client, &acm.ListCertificatesInput{
		Includes:                  &types.Filters{KeyTypes: types.KeyAlgorithm("").Values()},
		CertificateKeyPairOrigins: types.CertificateKeyPairOrigin("").Values(),
		RootHierarchyTypes:        hierarchies,
		MaxItems:                  aws.Int32(certificatesPerPage),
	})
	var summaries []claims.Summary
	for pages.HasMorePages() {
		page, err := pages.NextPage(ctx, in(region))
		if err != nil {
			return nil, classify(err)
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

func toSummary(listed types.CertificateSummary) (claims.Summary, error) {
	arn, err := claims.ParseARN(aws.ToString(listed.CertificateArn))
	summary := claims.Summary{
		ARN:    arn,
		Status: claims.CertificateStatus(listed.Status),
		Cut:    aws.ToBool(listed.HasAdditionalSubjectAlternativeNames),
		Public: listed.Type != types.CertificateTypeImported && listed.Type != types.CertificateTypePrivate,
		Active: aws.ToBool(listed.InUse) || aws.ToBool(listed.Exported),
	}
	for _, name := range append(listed.SubjectAlternativeNameSummaries, aws.ToString(listed.DomainName)) {
		summary.Domains = append(summary.Domains, claims.Proof{Domain: ledger.CanonicalName(name)}.Base())
	}
	return summary, err
}

// Describe implements [claims.Certificates].
func (a ACM) Describe(ctx context.Context, arn claims.ARN) (claims.Certificate, error) {
	out, err := a.client.DescribeCertificate(ctx, &acm.DescribeCertificateInput{CertificateArn: new(arn.String())}, in(arn.Region))
	if _, missing := errors.AsType[*types.ResourceNotFoundException](err); missing {
		return claims.Certificate{}, claims.ErrNoCertificate
	}
	if err != nil {
		return claims.Certificate{}, classify(err)
	}
	detail := out.Certificate
	certificate := claims.Certificate{
		ARN:       arn,
		Status:    claims.CertificateStatus(detail.Status),
		Reason:    cmp.Or(string(detail.FailureReason), string(detail.RevocationReason)),
		NotBefore: aws.ToTime(detail.NotBefore),
		NotAfter:  aws.ToTime(detail.NotAfter),
	}
	options := detail.DomainValidationOptions
	if renewal := detail.RenewalSummary; renewal != nil {
		certificate.Renewal = claims.CertificateStatus(renewal.RenewalStatus)
		certificate.Reason = cmp.Or(certificate.Reason, string(renewal.RenewalStatusReason))
		options = slices.Concat(renewal.DomainValidationOptions, options)
	}
	if detail.Type == types.CertificateTypeImported || detail.Type == types.CertificateTypePrivate {
		certificate.Method = claims.Method(detail.Type)
		return certificate, nil
	}
	if update := detail.UpdateSummary; update != nil && update.Status == types.UpdateStatusPendingDomainValidation {
		requested, err := a.requestedValidations(ctx, arn)
		if err != nil {
			return claims.Certificate{}, err
		}
		options = slices.Concat(requested, options)
	}
	if len(options) > 0 {
		certificate.Method = claims.Method(options[0].ValidationMethod)
	}
	certificate.Proofs = toProofs(detail.SubjectAlternativeNames, options)
	return certificate, nil
}

// toProofs gives one proof per name, even if ACM has no option for it yet.
// Where several options concern a name, the earlier is the more current.
func toProofs(names []string, options []types.DomainValidation) []claims.Proof {
	for _, name := range names {
		options = append(options, types.DomainValidation{DomainName: &name})
	}
	var proofs []claims.Proof
	for _, option := range options {
		domain := ledger.CanonicalName(aws.ToString(option.DomainName))
		i := slices.IndexFunc(proofs, func(p claims.Proof) bool { return p.Domain == domain })
		if i < 0 {
			i, proofs = len(proofs), append(proofs, claims.Proof{Domain: domain, Validated: option.ValidationStatus == types.DomainStatusSuccess})
		}
		if record := option.ResourceRecord; record != nil && proofs[i].Name == "" {
			proofs[i].Name, proofs[i].Target = ledger.CanonicalName(aws.ToString(record.Name)), ledger.CanonicalName(aws.ToString(record.Value))
		}
	}
	return proofs
}

// requestedValidations reads the records of a certificate that is moving from
// email to DNS, which its description does not show yet.
func (a ACM) requestedValidations(ctx context.Context, arn claims.ARN) ([]types.DomainValidation, error) {
	var options []types.DomainValidation
	pages := acm.NewListCertificateDomainValidationsPaginator(a.client, &acm.ListCertificateDomainValidationsInput{CertificateArn: new(arn.String())})
	for pages.HasMorePages() {
		page, err := pages.NextPage(ctx, in(arn.Region))
		if err != nil {
			return nil, classify(err)
		}
		for _, summary := range page.DomainValidationSummaryList {
			requested := summary.RequestedValidationConfiguration
			if requested == nil {
				continue
			}
			option := types.DomainValidation{DomainName: summary.DomainName, ValidationMethod: requested.ValidationMethod, ValidationStatus: requested.ValidationStatus}
			if dns, ok := requested.ValidationChallenge.(*types.ValidationChallengeMemberDnsValidationChallenge); ok {
				option.ResourceRecord = dns.Value.ResourceRecord
			}
			options = append(options, option)
		}
	}
	return options, nil
}
