package awssim

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"
	"time"
)

const maxSummaryNames = 100

type byARN struct{ CertificateArn string }

func (s *Server) routeACM(x *exchange) {
	x.speakJSON("application/x-amz-json-1.1")
	operation := strings.TrimPrefix(x.http.Header.Get("X-Amz-Target"), "CertificateManager.")
	var named byARN
	_ = json.Unmarshal(x.body, &named) // The operation reports a bad body.
	x.Action, x.Resource = "acm:"+operation, cmp.Or(named.CertificateArn, "*")

	onCertificate := func(perform func(*certificate) ([]byte, *Error)) func() ([]byte, *Error) {
		return withJSON(x, func(call Call, in byARN) ([]byte, *Error) {
			c := s.certificate(in.CertificateArn)
			if c != nil && c.Account != call.Account && s.options.Quirks.DenyForeign {
				return nil, denial(call)
			}
			if c == nil || c.Account != call.Account || c.Region != call.Region ||
				time.Since(c.created) < s.options.DescribeLag {
				return nil, badRequest("ResourceNotFoundException", "Could not find certificate %s.", in.CertificateArn)
			}
			return perform(c)
		})
	}
	switch operation {
	case "RequestCertificate":
		x.perform = withJSON(x, s.requestOverWire)
	case "ListCertificates":
		x.perform = withJSON(x, s.listCertificates)
	case "DescribeCertificate":
		x.perform = onCertificate(s.describeCertificate)
	case "DeleteCertificate":
		x.perform = onCertificate(deleteCertificate)
	case "ListCertificateDomainValidations":
		x.perform = onCertificate(listDomainValidations)
	case "ListTagsForCertificate":
		x.perform = onCertificate(func(*certificate) ([]byte, *Error) { return jsonReply(struct{}{}) })
	default:
		x.reject(badRequest("UnknownOperationException", "The simulator does not have %s.", operation))
	}
}

type certificateRequest struct {
	DomainName, ValidationMethod, KeyAlgorithm string
	SubjectAlternativeNames                    []string
}

func (s *Server) requestOverWire(call Call, in certificateRequest) ([]byte, *Error) {
	names := append([]string{in.DomainName}, slices.DeleteFunc(in.SubjectAlternativeNames, func(name string) bool {
		return name == in.DomainName
	})...)
	c := s.requestCertificate(
		CertificateSpec{
			Names: names, Account: call.Account, Region: call.Region, Method: cmp.Or(in.ValidationMethod, "EMAIL"),
			Key: in.KeyAlgorithm,
		},
	)
	return jsonReply(byARN{c.arn})
}

func deleteCertificate(c *certificate) ([]byte, *Error) {
	if len(c.inUseBy()) > 0 {
		return nil, badRequest("ResourceInUseException", "Certificate %s is in use.", c.arn)
	}
	if c.Origin == "ACME" {
		return nil, badRequest("ValidationException", "Certificate %s is managed by an ACME endpoint.", c.arn)
	}
	c.deleted = time.Now()
	return jsonReply(struct{}{})
}

// certificateFacts are the fields that a summary and a description share.
type certificateFacts struct {
	CertificateArn, Status, Type             string
	DomainName                               string `json:",omitempty"`
	KeyAlgorithm, CertificateKeyPairOrigin   string
	RenewalEligibility                       string
	RootHierarchyType                        string `json:",omitempty"`
	CreatedAt, IssuedAt, NotBefore, NotAfter int64  `json:",omitempty"`
}

func (c *certificate) facts() certificateFacts {
	facts := certificateFacts{
		CertificateArn: c.arn, Status: c.status, Type: c.Type, KeyAlgorithm: c.Key,
		CertificateKeyPairOrigin: c.Origin,
		RenewalEligibility:       "INELIGIBLE", RootHierarchyType: c.Hierarchy, CreatedAt: epoch(c.created),
		IssuedAt: epoch(c.issued), NotBefore: epoch(c.issued),
	}
	if !c.issued.IsZero() {
		facts.NotAfter = epoch(c.notAfter())
	}
	if len(c.Names) > 0 {
		facts.DomainName = c.Names[0]
	}
	if c.eligible() {
		facts.RenewalEligibility = "ELIGIBLE"
	}
	return facts
}

func (c *certificate) exportOption() string {
	if c.Exported {
		return "ENABLED"
	}
	return "DISABLED"
}

type listRequest struct {
	CertificateStatuses, CertificateKeyPairOrigins, RootHierarchyTypes []string
	Includes                                                           struct {
		KeyTypes []string `json:"keyTypes"`
	}
	MaxItems  int
	NextToken string
}

func (in listRequest) shows(c *certificate) bool {
	among := func(value string, asked []string, byDefault ...string) bool {
		return slices.Contains(asked, value) || len(asked) == 0 && slices.Contains(byDefault, value)
	}
	return among(c.status, in.CertificateStatuses, c.status) &&
		among(c.Key, in.Includes.KeyTypes, "RSA_1024", "RSA_2048") &&
		among(c.Origin, in.CertificateKeyPairOrigins, "AWS_MANAGED", "CUSTOMER_PROVIDED") &&
		among(c.Hierarchy, in.RootHierarchyTypes, "")
}

func (s *Server) listCertificates(call Call, in listRequest) ([]byte, *Error) {
	type summary struct {
		certificateFacts
		SubjectAlternativeNameSummaries                       []string
		HasAdditionalSubjectAlternativeNames, InUse, Exported bool
		ExportOption                                          string
	}
	switch {
	case in.RootHierarchyTypes == nil:
	case slices.Contains(s.options.RefuseN2Filter, call.Region):
		return nil, badRequest("ValidationException", "Value at 'rootHierarchyTypes' failed to satisfy constraint.")
	case slices.Contains(s.options.IgnoreN2Filter, call.Region):
		in.RootHierarchyTypes = nil
	}
	summaries := []summary{}
	for _, c := range s.certificates {
		if c.Account != call.Account || c.Region != call.Region || time.Since(c.created) < s.options.ListLag ||
			!c.deleted.IsZero() && time.Since(c.deleted) >= s.options.ListLag {
			continue
		}
		if s.poll(c); in.shows(c) {
			exported := c.Exported && (!c.awaitsExport || !s.options.Quirks.ExportedResets)
			shown := c.Names[:min(len(c.Names), maxSummaryNames)]
			summaries = append(summaries, summary{
				c.facts(), shown, len(shown) < len(c.Names), len(c.inUseBy()) > 0, exported, c.exportOption(),
			})
		}
	}
	page, next := paginate(summaries, in.NextToken, s.pageSize(in.MaxItems, 1000))
	return jsonReply(struct {
		CertificateSummaryList []summary
		NextToken              string `json:",omitempty"`
	}{page, next})
}

type domainValidation struct {
	DomainName, ValidationDomain string
	ValidationMethod             string `json:",omitempty"`
	ValidationStatus             string
	ResourceRecord               *ValidationRecord `json:",omitempty"`
}

type renewalSummary struct {
	RenewalStatus           string
	RenewalStatusReason     string `json:",omitempty"`
	UpdatedAt               int64
	DomainValidationOptions []domainValidation
}

func (s *Server) validations(c *certificate, settled bool, says string) []domainValidation {
	method := strings.TrimPrefix(cmp.Or(says, c.Method), "none")
	if time.Since(c.created) < s.options.EmailLag {
		method = "EMAIL"
	}
	var options []domainValidation
	for i, name := range c.Names {
		option := domainValidation{name, name, method, Pending, nil}
		if settled || !c.validated[name].IsZero() {
			option.ValidationStatus = Success
		}
		if method == "DNS" && s.hasRecord(c, i) {
			option.ResourceRecord = new(c.Record(name))
		}
		options = append(options, option)
	}
	return options
}

func (s *Server) describeCertificate(c *certificate) ([]byte, *Error) {
	type update struct{ Type, Status string }
	type description struct {
		certificateFacts
		SubjectAlternativeNames, InUseBy []string
		FailureReason, RevocationReason  string             `json:",omitempty"`
		DomainValidationOptions          []domainValidation `json:",omitempty"`
		RenewalSummary                   *renewalSummary    `json:",omitempty"`
		UpdateSummary                    *update            `json:",omitempty"`
		Options                          map[string]string
	}
	detail := description{
		certificateFacts: c.facts(), SubjectAlternativeNames: c.Names, InUseBy: c.inUseBy(),
		Options: map[string]string{"CertificateTransparencyLoggingPreference": "ENABLED", "Export": c.exportOption()},
	}
	if c.Type == "AMAZON_ISSUED" {
		detail.DomainValidationOptions = s.validations(c, !c.issued.IsZero(), c.SaysMethod)
	}
	switch {
	case c.status == "REVOKED":
		detail.RevocationReason = c.reason
	case c.renewal != "":
		detail.RenewalSummary = &renewalSummary{
			c.renewal, c.reason, epoch(time.Now()), s.validations(c, false, cmp.Or(c.RenewalSaysMethod, c.SaysMethod)),
		}
	default:
		detail.FailureReason = c.reason
	}
	if c.MovingToDNS {
		detail.UpdateSummary = &update{"DOMAIN_VALIDATION_METHOD", "PENDING_DOMAIN_VALIDATION"}
	}
	return jsonReply(struct{ Certificate description }{detail})
}

func listDomainValidations(c *certificate) ([]byte, *Error) {
	type challenge struct{ ResourceRecord ValidationRecord }
	type configuration struct {
		ValidationMethod, ValidationStatus string
		ValidationChallenge                map[string]challenge `json:",omitempty"`
	}
	type summary struct {
		DomainName                                                      string
		ActiveValidationConfiguration, RequestedValidationConfiguration *configuration `json:",omitempty"`
	}
	summaries := []summary{}
	for _, name := range c.Names {
		one := summary{DomainName: name}
		byDNS := map[string]challenge{"DnsValidationChallenge": {c.Record(name)}}
		status := Success
		if c.Method == "DNS" && (c.status == Pending || c.renewal == Pending) && c.validated[name].IsZero() {
			status = Pending
		}
		switch {
		case c.SaysMethod == "none":
		case c.Method == "DNS":
			one.ActiveValidationConfiguration = &configuration{"DNS", status, byDNS}
		default:
			one.ActiveValidationConfiguration = &configuration{c.Method, status, nil}
		}
		if c.MovingToDNS {
			one.RequestedValidationConfiguration = &configuration{"DNS", Pending, byDNS}
		}
		summaries = append(summaries, one)
	}
	return jsonReply(struct{ DomainValidationSummaryList []summary }{summaries})
}
