package acm

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/acm"
	"github.com/aws/aws-sdk-go-v2/service/acm/types"
	"github.com/samber/lo"

	"terraform-provider-shared/internal/certs"
	"terraform-provider-shared/internal/dns"
)

// methodSettles is how long a new certificate that is validated by DNS may say EMAIL.
const methodSettles = 15 * time.Second

// Describe implements [certs.Source].
func (s *Source) Describe(ctx context.Context, arn certs.ARN) (certs.Certificate, error) {
	input := &acm.DescribeCertificateInput{CertificateArn: new(arn.String())}
	out, err := s.client.DescribeCertificate(ctx, input, s.in(arn.Region, descriptions))
	if err != nil {
		return certs.Certificate{}, classify(arn.Region, err)
	}
	detail := out.Certificate
	certificate := certs.Certificate{
		ARN:        arn,
		Status:     certs.Status(detail.Status),
		Reason:     cmp.Or(string(detail.FailureReason), string(detail.RevocationReason)),
		InUse:      len(detail.InUseBy) > 0,
		UsedBy:     detail.InUseBy,
		Since:      aws.ToTime(detail.CreatedAt),
		NotBefore:  aws.ToTime(detail.NotBefore),
		NotAfter:   aws.ToTime(detail.NotAfter),
		Names:      namesOf(detail.DomainName, detail.SubjectAlternativeNames),
		Eligible:   detail.RenewalEligibility == types.RenewalEligibilityEligible,
		Exportable: detail.Options != nil && detail.Options.Export == types.CertificateExportEnabled,
		Oddity:     oddityOf(detail),
	}
	// A description does not say "exported", but nothing else makes an unused certificate eligible.
	certificate.Exported = !certificate.InUse && certificate.Eligible
	options := detail.DomainValidationOptions
	if renewal := detail.RenewalSummary; renewal != nil {
		certificate.Renewal, certificate.Since = certs.Status(renewal.RenewalStatus), aws.ToTime(renewal.UpdatedAt)
		certificate.Reason = cmp.Or(certificate.Reason, string(renewal.RenewalStatusReason))
		options = slices.Concat(renewal.DomainValidationOptions, options)
	}
	if !isPublic(detail.Type) {
		certificate.Method = certs.Method(detail.Type)
		return certificate, nil
	}
	if detail.CertificateKeyPairOrigin == types.CertificateKeyPairOriginAcme {
		// It needs none of the ordinary records, but CAA still applies to its names.
		certificate.Method, certificate.Proofs = certs.ByACME, toProofs(certificate.Names, nil)
		return certificate, nil
	}

	// A description is of past validations, so it may not show a move from email to DNS.
	pending := certificate.Status == certs.PendingValidation
	if methodOf(options) != certs.ByDNS && !pending && !certificate.Status.Dead() {
		current, err := s.currentValidations(ctx, arn)
		if err != nil {
			return certs.Certificate{}, err
		}
		options = slices.Concat(current, options)
	}
	certificate.Method = methodOf(options)
	if pending && certificate.Method == certs.ByEmail && time.Since(certificate.Since).Abs() < methodSettles {
		certificate.Method = certs.Unknown
	}
	certificate.Proofs = toProofs(certificate.Names, options)
	return certificate, nil
}

func namesOf(domain *string, others []string) []dns.Name {
	return lo.Compact(lo.Uniq(dns.Set{Values: append([]string{aws.ToString(domain)}, others...)}.Targets()))
}

func oddityOf(detail *types.CertificateDetail) string {
	if !slices.Contains(detail.Type.Values(), detail.Type) {
		return fmt.Sprintf("the type %.40q", detail.Type)
	}
	if renewal := detail.RenewalSummary; renewal != nil && renewal.RenewalStatus != types.RenewalStatusSuccess {
		for _, option := range renewal.DomainValidationOptions {
			if status := option.ValidationStatus; status != types.DomainStatusSuccess &&
				status != types.DomainStatusPendingValidation {
				return fmt.Sprintf("the validation status %.40q for %s", status, aws.ToString(option.DomainName))
			}
		}
	}
	return ""
}

// methodOf lets any sign of DNS win, since no certificate moves away from it.
func methodOf(options []types.DomainValidation) certs.Method {
	if slices.ContainsFunc(options, func(o types.DomainValidation) bool {
		return o.ValidationMethod == types.ValidationMethodDns || o.ResourceRecord != nil
	}) {
		return certs.ByDNS
	}
	if len(options) > 0 && slices.Contains(options[0].ValidationMethod.Values(), options[0].ValidationMethod) {
		return certs.Method(options[0].ValidationMethod)
	}
	return certs.Unknown
}

// toProofs gives one proof per name, even if ACM has no option for it yet.
// Where several options concern a name, the earlier is the more current.
func toProofs(names []dns.Name, options []types.DomainValidation) []certs.Proof {
	for _, name := range names {
		options = append(options, types.DomainValidation{DomainName: new(string(name))})
	}
	var proofs []certs.Proof
	for _, option := range options {
		domain := dns.CanonicalName(aws.ToString(option.DomainName))
		i := slices.IndexFunc(proofs, func(p certs.Proof) bool { return p.Domain == domain })
		if i < 0 {
			validated := option.ValidationStatus == types.DomainStatusSuccess
			i, proofs = len(proofs), append(proofs, certs.Proof{Domain: domain, Validated: validated})
		}
		if record := option.ResourceRecord; record != nil && proofs[i].Record.Name == "" {
			name := dns.CanonicalName(aws.ToString(record.Name))
			target := dns.CanonicalName(aws.ToString(record.Value))
			proofs[i].Record = dns.Record{Name: name, Type: dns.CNAME, Value: string(target)}
		}
	}
	return slices.DeleteFunc(proofs, func(p certs.Proof) bool { return p.Domain == "" })
}

// currentValidations gives the method that is requested for each name, and the one that is in effect.
func (s *Source) currentValidations(ctx context.Context, arn certs.ARN) ([]types.DomainValidation, error) {
	var options []types.DomainValidation
	input := &acm.ListCertificateDomainValidationsInput{CertificateArn: new(arn.String())}
	for pages := acm.NewListCertificateDomainValidationsPaginator(s.client, input); pages.HasMorePages(); {
		page, err := pages.NextPage(ctx, s.in(arn.Region, descriptions))
		if err != nil {
			return nil, classify(arn.Region, err)
		}
		for _, summary := range page.DomainValidationSummaryList {
			both := []*types.ValidationConfiguration{
				summary.RequestedValidationConfiguration, summary.ActiveValidationConfiguration,
			}
			for _, configuration := range both {
				if configuration != nil {
					options = append(options, toOption(summary.DomainName, *configuration))
				}
			}
		}
	}
	return options, nil
}

func toOption(domain *string, c types.ValidationConfiguration) types.DomainValidation {
	option := types.DomainValidation{
		DomainName: domain, ValidationMethod: c.ValidationMethod, ValidationStatus: c.ValidationStatus,
	}
	if challenge, ok := c.ValidationChallenge.(*types.ValidationChallengeMemberDnsValidationChallenge); ok {
		option.ResourceRecord = challenge.Value.ResourceRecord
	}
	return option
}
