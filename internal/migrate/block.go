package migrate

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/samber/lo"
	"github.com/zclconf/go-cty/cty"
)

// block is a block as one module reads it.
type block struct {
	*hclsyntax.Block
	member
}

func (b block) is(kind string, labels ...string) bool {
	return b.Type == kind && startsWith(b.Labels, labels...)
}

func (b block) name() string { return lo.LastOrEmpty(b.Labels) }

func (b block) address() string {
	return strings.TrimPrefix(strings.Join(append([]string{b.Type}, b.Labels...), "."), "resource.")
}

func (b block) line() int { return b.TypeRange.Start.Line }

func (b block) place() string { return fmt.Sprintf("%s:%d", b.file.path, b.line()) }

// expr is nil for an argument that is not set.
func (b block) expr(name string) hclsyntax.Expression {
	if attribute := b.Body.Attributes[name]; attribute != nil {
		return attribute.Expr
	}
	return nil
}

// text is empty unless the argument is a constant string.
func (b block) text(name string) string { return constant(b.expr(name)) }

func (b block) source(r hcl.Range) string { return string(r.SliceBytes(b.file.text)) }

// nested gives the inner blocks of some kinds, or all of them if no kind is given.
func (b block) nested(kinds ...string) (found []block) {
	for _, inner := range b.Body.Blocks {
		if len(kinds) == 0 || slices.Contains(kinds, inner.Type) {
			found = append(found, block{Block: inner, member: b.member})
		}
	}
	return found
}

func (b block) attributes() []*hclsyntax.Attribute {
	return slices.SortedFunc(maps.Values(b.Body.Attributes), func(x, y *hclsyntax.Attribute) int {
		return x.SrcRange.Start.Byte - y.SrcRange.Start.Byte
	})
}

// parts names the arguments and the inner blocks.
func (b block) parts() []string {
	return append(
		lo.Map(b.attributes(), func(a *hclsyntax.Attribute, _ int) string { return a.Name }),
		lo.Map(b.Body.Blocks, func(inner *hclsyntax.Block, _ int) string { return inner.Type })...)
}

// checkNotOverridden fails if an override file has a say in this block.
func (b block) checkNotOverridden() error {
	for _, other := range b.module.all(b.Type, b.Labels...) {
		if other.isOverride() && other.text("alias") == b.text("alias") {
			return fmt.Errorf("%s overrides %s; merge the two blocks first", other.place(), b.address())
		}
	}
	return nil
}

// constant is empty unless the expression is a constant string.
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

// stepName is empty for a numeric index.
func stepName(step hcl.Traverser) string {
	switch step := step.(type) {
	case hcl.TraverseRoot:
		return step.Name
	case hcl.TraverseAttr:
		return step.Name
	case hcl.TraverseIndex:
		return textOf(step.Key)
	}
	return ""
}

// names gives the steps of a traversal, without numeric indexes.
func names(traversal hcl.Traversal) []string {
	return lo.Compact(lo.Map(traversal, func(step hcl.Traverser, _ int) string { return stepName(step) }))
}

// reference gives an address such as aws.dns, which old configurations put in quotes.
func reference(expr hclsyntax.Expression) string {
	if expr == nil {
		return ""
	}
	if traversal, problems := hcl.AbsTraversalForExpr(expr); !problems.HasErrors() {
		return strings.Join(names(traversal), ".")
	}
	return constant(expr)
}

// items gives the entries of an object that is written out, and none for any other expression.
func items(expr hclsyntax.Expression) []hclsyntax.ObjectConsItem {
	if object, ok := expr.(*hclsyntax.ObjectConsExpr); ok {
		return object.Items
	}
	return nil
}

// item is nil if the object has no such key.
func item(object hclsyntax.Expression, key string) hclsyntax.Expression {
	for _, entry := range items(object) {
		if reference(entry.KeyExpr) == key {
			return entry.ValueExpr
		}
	}
	return nil
}

// within gives every node of one type in a syntax tree, outer ones first.
func within[T hclsyntax.Node](tree hclsyntax.Node) (found []T) {
	_ = hclsyntax.VisitAll(tree, func(node hclsyntax.Node) hcl.Diagnostics {
		if match, ok := node.(T); ok {
			found = append(found, match)
		}
		return nil
	})
	return found
}

func quoted(text string) string { return string(hclwrite.TokensForValue(cty.StringVal(text)).Bytes()) }

func parses(text string) bool {
	_, problems := hclsyntax.ParseConfig([]byte(text), "", hcl.InitialPos)
	return !problems.HasErrors()
}

func startsWith(steps []string, prefix ...string) bool {
	return len(steps) >= len(prefix) && slices.Equal(steps[:len(prefix)], prefix)
}

// every is false for an empty list.
func every[T any](list []T, holds func(T) bool) bool {
	return len(list) > 0 && !slices.ContainsFunc(list, func(element T) bool { return !holds(element) })
}
