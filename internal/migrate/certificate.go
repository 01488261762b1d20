package migrate

import (
	"fmt"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/samber/lo"
)

// optionSources gives the references and literals from which validation options, or a part of them, are taken.
func optionSources(origins []*origin) []*origin {
	return lo.Reject(leaves(origins), func(o *origin, _ int) bool { return o.isConstant() && !isACMTarget(o) })
}

// certificateARN gives an expression for the one certificate that some values come from, or "" if that is unclear.
func (b block) certificateARN(origins []*origin) string {
	arns := lo.Uniq(lo.Map(optionSources(origins), func(o *origin, _ int) string { return b.arnOf(o) }))
	if len(arns) != 1 {
		return ""
	}
	return arns[0]
}

func (b block) arnOf(o *origin) string {
	options, ok := o.expr.(*hclsyntax.ScopeTraversalExpr)
	if !ok || len(o.steps) < 2 || o.steps[0] != awsCertificate || o.in.module != b.module {
		return ""
	}
	certificates := b.module.all("resource", o.steps[:2]...)
	if len(certificates) == 0 {
		return ""
	}
	switch certificate := certificates[0]; {
	case certificate.expr("count") == nil && certificate.expr("for_each") == nil:
		return certificate.address() + ".arn"
	case certificate.isAlways("count", "0", "1"):
		return fmt.Sprintf("one(%s[*].arn)", certificate.address())
	case len(options.Traversal) > 2:
		return o.in.source(options.Traversal[:3].SourceRange()) + ".arn"
	case o.expr == b.expr("for_each"):
		return "each.value.arn"
	}
	for _, index := range within[*hclsyntax.IndexExpr](o.in.Body) {
		// The key must mean the same in the new argument, which the variable of a loop does not.
		isElsewhere := func(variable hcl.Traversal) bool {
			root := variable.RootName()
			return root != "var" && root != "local" && (o.in.Block != b.Block || root != "each" && root != "count")
		}
		if index.Collection == o.expr && !slices.ContainsFunc(index.Key.Variables(), isElsewhere) {
			return o.in.source(index.Range()) + ".arn"
		}
	}
	return ""
}

// issuersOf finds the configurations of hashicorp/aws that request the certificates behind some values.
func issuersOf(origins []*origin) (issuers []need) {
	for _, o := range optionSources(origins) {
		var requests []block
		switch {
		case len(o.steps) > 1 && o.steps[0] == awsCertificate:
			requests = o.in.module.all("resource", o.steps[:2]...)
		case len(o.steps) > 1 && o.steps[0] == "module":
			requests = o.in.module.all("module", o.steps[1])
		}
		for _, request := range requests {
			if via, err := request.config("aws"); err == nil {
				route, _ := request.module.route(via)
				issuers = append(issuers, route...)
			}
		}
	}
	return lo.UniqBy(issuers, need.key)
}
