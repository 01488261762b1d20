package migrate

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/samber/lo"
	"github.com/zclconf/go-cty/cty"
)

// maxDepth ends a cycle of locals.
const maxDepth = 12

func constant(expr hclsyntax.Expression) string {
	if expr == nil {
		return ""
	}
	value, _ := expr.Value(nil)
	return textOf(value)
}

func textOf(value cty.Value) string {
	if value.Type() != cty.String || !value.IsKnown() || value.IsNull() {
		return ""
	}
	return value.AsString()
}

// names gives a traversal's steps, with "" for a number.
func names(traversal hcl.Traversal) []string {
	return lo.Map(traversal, func(step hcl.Traverser, _ int) string {
		switch step := step.(type) {
		case hcl.TraverseRoot:
			return step.Name
		case hcl.TraverseAttr:
			return step.Name
		case hcl.TraverseIndex:
			return textOf(step.Key)
		}
		return ""
	})
}

// within gives every node of one type in some trees.
func within[T hclsyntax.Node, N hclsyntax.Node](trees ...N) (found []T) {
	for _, tree := range trees {
		_ = hclsyntax.VisitAll(tree, func(node hclsyntax.Node) hcl.Diagnostics {
			if match, is := node.(T); is {
				found = append(found, match)
			}
			return nil
		})
	}
	return found
}

func startsWith(expr *hclsyntax.ScopeTraversalExpr, steps ...string) bool {
	return len(expr.Traversal) >= len(steps) && slices.Equal(names(expr.Traversal[:len(steps)]), steps)
}

// words are the steps and the constant strings of some expressions.
func words(exprs ...hclsyntax.Expression) (all []string) {
	for _, expr := range within[hclsyntax.Expression](exprs...) {
		switch expr := expr.(type) {
		case *hclsyntax.ScopeTraversalExpr:
			all = append(all, names(expr.Traversal)...)
		case *hclsyntax.RelativeTraversalExpr:
			all = append(all, names(expr.Traversal)...)
		case *hclsyntax.LiteralValueExpr:
			all = append(all, textOf(expr.Val))
		}
	}
	return all
}

// scope follows values back from inside one resource.
type scope struct {
	*module
	resource block
}

// definition is what a reference to a local or to each stands for, or nil.
func (s scope) definition(reference *hclsyntax.ScopeTraversalExpr) hclsyntax.Expression {
	switch steps := names(reference.Traversal); {
	case steps[0] == "each":
		return s.resource.expr("for_each")
	case steps[0] == "local" && len(steps) > 1:
		for _, locals := range s.all("locals") {
			if expr := locals.expr(steps[1]); expr != nil {
				return expr
			}
		}
	}
	return nil
}

// sources are some expressions, with all that they take from locals and for_each.
func (s scope) sources(exprs ...hclsyntax.Expression) []hclsyntax.Expression {
	exprs = lo.Compact(exprs)
	for i := 0; i < len(exprs); i++ {
		for _, reference := range within[*hclsyntax.ScopeTraversalExpr](exprs[i]) {
			if next := s.definition(reference); next != nil && !slices.Contains(exprs, next) {
				exprs = append(exprs, next)
			}
		}
	}
	return exprs
}

// passThrough are the functions that give their first argument, or one of its elements, with the same meaning.
var passThrough = []string{"element", "tolist", "toset", "one", "flatten", "distinct", "lower", "tostring", "try"}

// yields reports whether an expression is surely one field of a validation option, or a list of that field.
func (s scope) yields(expr hclsyntax.Expression, field string, depth int) bool {
	if depth > maxDepth {
		return false
	}
	through := func(inner hclsyntax.Expression) bool { return s.yields(inner, field, depth+1) }
	// selects handles a key that is read from an object, which the user may have built.
	selects := func(key string) bool {
		var built []hclsyntax.Expression
		for _, object := range within[*hclsyntax.ObjectConsExpr](s.sources(expr)...) {
			for _, item := range object.Items {
				if constant(item.KeyExpr) == key {
					built = append(built, item.ValueExpr)
				}
			}
		}
		return (key == field || len(built) > 0) && lo.EveryBy(built, through)
	}
	switch expr := expr.(type) {
	case *hclsyntax.TemplateWrapExpr:
		return through(expr.Wrapped)
	case *hclsyntax.ParenthesesExpr:
		return through(expr.Expression)
	case *hclsyntax.SplatExpr:
		return through(expr.Each)
	case *hclsyntax.ForExpr:
		return through(expr.ValExpr)
	case *hclsyntax.IndexExpr:
		return through(expr.Collection)
	case *hclsyntax.RelativeTraversalExpr:
		if steps := lo.Compact(names(expr.Traversal)); len(steps) > 0 {
			return selects(lo.LastOrEmpty(steps))
		}
		return through(expr.Source)
	case *hclsyntax.ScopeTraversalExpr:
		steps := lo.Compact(names(expr.Traversal))
		if whole := s.definition(expr); whole != nil && len(steps) == 2 {
			loop, isLoop := whole.(*hclsyntax.ForExpr)
			if steps[0] == "each" && steps[1] == "key" {
				return isLoop && through(loop.KeyExpr)
			}
			return through(whole)
		}
		return len(steps) > 1 && selects(lo.LastOrEmpty(steps))
	case *hclsyntax.FunctionCallExpr:
		if len(expr.Args) > 1 && expr.Name == "lookup" {
			return selects(constant(expr.Args[1]))
		}
		trimsDot := len(expr.Args) == 2 && expr.Name == "trimsuffix" && constant(expr.Args[1]) == "."
		return len(expr.Args) > 0 && (trimsDot || slices.Contains(passThrough, expr.Name)) && through(expr.Args[0])
	}
	return false
}
