package migrate

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
)

const (
	awsCertificate = "aws_acm_certificate"
	acmTarget      = "acm-validations.aws"
)

var (
	// validationField matches the attributes in which AWS's resources and modules give out validation records.
	validationField = regexp.MustCompile(`domain_validation_options$|^resource_record_(name|value)$|` +
		`^validation_domains$|certificate_validation_records$|^certificate_verification_dns_record$`)
	// appRunnerField matches a read from AWS's resource, or from the output of terraform-aws-modules/app-runner.
	appRunnerField  = regexp.MustCompile(`custom_domain_association.*certificate_validation_records\.(name|type|value)$`)
	validationLabel = regexp.MustCompile(`(?i)(acm|cert).*(valid|verif)|(valid|verif).*(acm|cert)`)
	// vagueLabel is a sign only where the record's type is given too, as it is in a copy of validation options.
	vagueLabel   = regexp.MustCompile(`(?i)validation|(^|[^a-z])(acm|certs?|certificates?|dvos?)([^a-z]|$)`)
	targetInText = regexp.MustCompile(regexp.QuoteMeta(acmTarget) + `|(\.|\[")resource_record_value`)
	recordType   = regexp.MustCompile(`record|rrset|dns|domain_entry|^null_resource$|^terraform_data$`)
	// certificateSource matches sources such as org/acm/aws and terraform-aws-certificate, but not cert-manager.
	certificateSource = regexp.MustCompile(`(?i)(^|[^a-z])(acm|certs?|certificates?)([^a-z]|$)`)
	certificateOutput = regexp.MustCompile(`(?i)(^|[^a-z])(acm|certs?|certificates?)([^a-z].*)?[._]arns?$`)
	otherCertificates = regexp.MustCompile(`(?i)cert.?manager|acm.?pca|/(google|azurerm|azure|helm|kubernetes)$`)
	certificateInput  = regexp.MustCompile(`subject_alternative_names$|validation_method$|` +
		`^certificate_domain_name$|^create_(acm_)?certificate$`)
	certificateSwitches = []string{
		"create_certificate", "create_acm_certificate", "create_domain_name", "create_domain_records",
	}

	errOtherModule = errors.New("it calls a certificate module whose code is not in this directory; if that makes " +
		"validation records, run migrate in its repository and use the new version")
)

// site is a record or a module call that looks like part of a certificate's validation.
type site struct {
	block
	edits []edit
	// needs lead up to the configurations that wrote the records, and issuers to those that hold the certificate.
	needs, issuers []need
	// notes say what to look out for, once it is rewritten.
	notes []string
	// err says why the site is left as it is.
	err error
}

// sites finds the sites of a module. Those that cannot be rewritten whatever their details have their err set.
func (m *module) sites(options Options) (found []*site) {
	certificateGivers := map[string]bool{}
	for _, b := range m.blocks {
		for _, read := range within[*hclsyntax.ScopeTraversalExpr](b.Body) {
			if steps := names(read.Traversal); len(steps) > 2 && steps[0] == "module" &&
				certificateOutput.MatchString(strings.Join(steps[1:], ".")) {
				certificateGivers[steps[1]] = true
			}
		}
	}
	for _, b := range m.blocks {
		s := &site{block: b}
		isRewritten := recordKinds[b.kind()].provider != ""
		source := b.text("source")
		if expr := b.expr("source"); source == "" && expr != nil {
			source = b.source(expr.Range()) // OpenTofu allows variables there.
		}
		switch {
		case isRewritten && slices.ContainsFunc(b.origins(b.target()), isACMTarget):
		case b.is("module") && publicModule.MatchString(b.text("source")):
		case isRewritten && b.looksLikeValidation():
			s.err = errors.New("it looks like a validation record, but its value does not plainly come from " +
				"ACM's resource_record_value; if it is one, move it by hand")
		case recordType.MatchString(b.kind()) && !strings.HasPrefix(b.kind(), "shared_") && b.looksLikeValidation():
			s.err = fmt.Errorf("it looks like a validation record, and no %s is rewritten; "+
				"if this provider can reach its zone, move it by hand", b.kind())
		case !b.is("module") || m.children[b.name()] != nil || source == options.ModuleSource:
			continue
		case b.mentionsValidation():
			s.err = errors.New("it hands a certificate or its validation records to a module whose code is not in this " +
				"directory; if that writes such records, move them to a shared_validation_record by hand")
		case isCertificateModule(source), b.asksForCertificate(source), certificateGivers[b.name()] &&
			!otherCertificates.MatchString(b.name()+" "+source):
			s.err = errOtherModule
		default:
			continue
		}
		found = append(found, s)
	}
	return found
}

// kind is the type of a resource, and empty for any other block.
func (b block) kind() string {
	if b.Type != "resource" || len(b.Labels) != 2 {
		return ""
	}
	return b.Labels[0]
}

func isCertificateModule(source string) bool {
	address, _, _ := strings.Cut(source, "?")
	return certificateSource.MatchString(address) && !otherCertificates.MatchString(address)
}

// asksForCertificate goes by a call's inputs. From version 5, apigateway-v2 needs only a domain to request one.
func (b block) asksForCertificate(source string) bool {
	isGateway := strings.Contains(source, "apigateway-v2") && allows(b.version(), ">= 5.0")
	asks := slices.ContainsFunc(b.parts(), certificateInput.MatchString) || isGateway && b.expr("domain_name") != nil
	return asks && !slices.ContainsFunc(certificateSwitches, func(name string) bool { return b.isAlways(name, "false") })
}

func isACMTarget(o *origin) bool {
	return o.field() == "resource_record_value" || strings.Contains(strings.ToLower(o.text()), acmTarget) ||
		slices.ContainsFunc(o.inputs, isACMTarget)
}

func (b block) mentionsValidation() bool {
	for _, attribute := range within[*hclsyntax.Attribute](b.Body) {
		if slices.Contains([]string{"count", "for_each", "depends_on"}, attribute.Name) {
			continue
		}
		for _, o := range leaves(b.origins(attribute.Expr)) {
			isCertificate := len(o.steps) == 2 && o.steps[0] == awsCertificate
			if isCertificate || isACMTarget(o) || slices.ContainsFunc(o.steps, validationField.MatchString) {
				return true
			}
		}
	}
	return false
}

// looksLikeValidation also counts a record that a certificate waits for, and one whose given value is named so.
func (b block) looksLikeValidation() bool {
	for _, wait := range b.module.all("resource", awsCertificate+"_validation") {
		if slices.ContainsFunc(leaves(wait.origins(wait.expr("validation_record_fqdns"))), b.isSourceOf) {
			return true
		}
	}
	hasGivenType := !every(b.origins(b.expr("type")), (*origin).isConstant)
	return b.mentionsValidation() || slices.ContainsFunc(leaves(b.origins(b.target())), func(o *origin) bool {
		isGiven := startsWith(o.steps, "var") || startsWith(o.steps, "data") || startsWith(o.steps, "module")
		words := b.name() + " " + strings.Join(o.steps, " ")
		return isGiven && (validationLabel.MatchString(words) || hasGivenType && vagueLabel.MatchString(words))
	})
}

// isSourceOf reports whether a value comes from this resource.
func (b block) isSourceOf(o *origin) bool {
	return o.in.module == b.module && startsWith(o.steps, b.Labels...)
}
