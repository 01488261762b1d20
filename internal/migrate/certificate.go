package migrate

import (
	"errors"
	"fmt"
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/samber/lo"
	"github.com/zclconf/go-cty/cty"
)

const (
	awsCertificate    = "aws_acm_certificate"
	validationOptions = "domain_validation_options"
)

var errWhichCertificate = errors.New("it is not clear which one aws_acm_certificate of this module each of its records is for; " +
	"move it by hand, and set certificate_arn")

// validates reports whether a record is built from a certificate's validation options.
func (m *module) validates(record block) bool {
	return slices.ContainsFunc(words(scope{m, record}.sources(record.expr("name"), record.expr("records"))...), func(word string) bool {
		return slices.Contains([]string{validationOptions, "acm_certificate_" + validationOptions, "resource_record_name"}, word)
	})
}

// certificateARN gives an expression for the certificate that a record is built from.
func (s scope) certificateARN() (string, error) {
	name := s.resource.expr("name")
	references := lo.Filter(within[*hclsyntax.ScopeTraversalExpr](s.sources(name, s.resource.expr("records"))...),
		func(r *hclsyntax.ScopeTraversalExpr, _ int) bool {
			return startsWith(r, awsCertificate) && len(r.Traversal) > 1
		})
	labels := lo.UniqMap(references, func(r *hclsyntax.ScopeTraversalExpr, _ int) string { return names(r.Traversal)[1] })
	if len(labels) != 1 || len(s.all("resource", awsCertificate, labels[0])) != 1 {
		return "", errWhichCertificate
	}
	certificate := s.all("resource", awsCertificate, labels[0])[0]
	switch count := certificate.expr("count"); {
	case count == nil && certificate.expr("for_each") == nil:
		return certificate.address() + ".arn", nil
	case s.atMostOne(count, 0):
		return fmt.Sprintf("one(%s[*].arn)", certificate.address()), nil
	}

	// Of several instances, either for_each or the name itself must pick one.
	if each, is := s.resource.expr("for_each").(*hclsyntax.ScopeTraversalExpr); is && len(each.Traversal) == 2 {
		if slices.Equal(references, []*hclsyntax.ScopeTraversalExpr{each}) {
			return "each.value.arn", nil
		}
	}
	var picked []string
	for _, index := range within[*hclsyntax.IndexExpr](name) {
		if r, is := index.Collection.(*hclsyntax.ScopeTraversalExpr); is && len(r.Traversal) == 2 && slices.Contains(references, r) {
			picked = append(picked, s.resource.source(index.Range()))
		}
	}
	if len(lo.Uniq(picked)) == 1 && len(within[*hclsyntax.ForExpr](name)) == 0 {
		return picked[0] + ".arn", nil
	}
	return "", errWhichCertificate
}

func (s scope) atMostOne(count hclsyntax.Expression, depth int) bool {
	switch count := count.(type) {
	case *hclsyntax.LiteralValueExpr:
		return count.Val.RawEquals(cty.Zero) || count.Val.RawEquals(cty.NumberIntVal(1))
	case *hclsyntax.ConditionalExpr:
		return s.atMostOne(count.TrueResult, depth) && s.atMostOne(count.FalseResult, depth)
	case *hclsyntax.ParenthesesExpr:
		return s.atMostOne(count.Expression, depth)
	case *hclsyntax.TemplateWrapExpr:
		return s.atMostOne(count.Wrapped, depth)
	case *hclsyntax.ScopeTraversalExpr:
		return depth < maxDepth && len(count.Traversal) == 2 && startsWith(count, "local") && s.atMostOne(s.definition(count), depth+1)
	}
	return false
}
