package migrate

import (
	"cmp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/samber/lo"
)

// origin is a place that a value may come from: a constant, a reference that leads no further, or a computation.
// A collection counts as its elements.
type origin struct {
	// in is the top-level block that holds expr.
	in   block
	expr hclsyntax.Expression
	// steps are the names of the reference, followed by the attributes that are read from it on the way.
	steps []string
	// inputs are the constants and references that go into a computation.
	inputs []*origin
}

// field is the attribute that is read last. Those of App Runner's records go by the names that ACM gives them.
func (o *origin) field() string {
	if o.isAppRunners() {
		return "resource_record_" + lo.LastOrEmpty(o.steps)
	}
	return lo.LastOrEmpty(o.steps)
}

func (o *origin) isAppRunners() bool { return appRunnerField.MatchString(strings.Join(o.steps, ".")) }

func (o *origin) isConstant() bool {
	_, ok := o.expr.(*hclsyntax.LiteralValueExpr)
	return ok
}

func (o *origin) text() string {
	if !o.isConstant() {
		return ""
	}
	return constant(o.expr)
}

// isBlank is true of null and "", which stand in where there is no value.
func (o *origin) isBlank() bool {
	literal, ok := o.expr.(*hclsyntax.LiteralValueExpr)
	return ok && (literal.Val.IsNull() || o.in.source(literal.Range()) == `""`)
}

func withoutBlanks(origins []*origin) []*origin {
	return lo.Reject(origins, func(o *origin, _ int) bool { return o.isBlank() })
}

// leaves puts the inputs of each computation in its place.
func leaves(origins []*origin) []*origin {
	return lo.Uniq(lo.FlatMap(origins, func(o *origin, _ int) []*origin {
		if len(o.inputs) > 0 {
			return o.inputs
		}
		return []*origin{o}
	}))
}

// origins says where an expression in this top-level block gets its value, or some attribute of that value.
// It looks through locals, loops, variables and outputs, and takes every branch.
func (b block) origins(expr hclsyntax.Expression, attributes ...string) []*origin {
	return tracer{}.follow(b, expr, attributes)
}

const (
	// keysStep stands among the wanted attributes when the keys of a map are wanted.
	keysStep = "<keys>"
	// maxSteps ends a cycle of locals that reads one more attribute in each round.
	maxSteps = 16
)

var (
	// These functions give back elements of their first argument, or of any, with the same meaning.
	keepFirst = []string{"element", "slice", "chunklist"}
	keepAll   = []string{
		"coalesce", "coalescelist", "compact", "concat", "distinct", "flatten", "lower", "merge", "nonsensitive", "one",
		"reverse", "sensitive", "setunion", "sort", "tolist", "tomap", "toset", "tostring", "trimspace", "try", "values",
	}
)

type question struct {
	module *module
	expr   hclsyntax.Expression
	wanted string
}

// tracer remembers its answers, which also ends cycles.
type tracer map[question][]*origin

func (t tracer) follow(b block, expr hclsyntax.Expression, wanted []string) []*origin {
	q := question{module: b.module, expr: expr, wanted: strings.Join(wanted, ".")}
	if answer, asked := t[q]; asked || expr == nil || len(wanted) > maxSteps {
		return answer
	}
	t[q] = nil
	t[q] = lo.Uniq(t.step(b, expr, wanted))
	return t[q]
}

func (t tracer) followAll(b block, wanted []string, exprs ...hclsyntax.Expression) []*origin {
	return lo.FlatMap(exprs, func(expr hclsyntax.Expression, _ int) []*origin { return t.follow(b, expr, wanted) })
}

func (t tracer) step(b block, expr hclsyntax.Expression, wanted []string) []*origin {
	switch expr := expr.(type) {
	case *hclsyntax.ParenthesesExpr:
		return t.follow(b, expr.Expression, wanted)
	case *hclsyntax.TemplateWrapExpr:
		return t.follow(b, expr.Wrapped, wanted)
	case *hclsyntax.ConditionalExpr:
		return t.followAll(b, wanted, expr.TrueResult, expr.FalseResult)
	case *hclsyntax.TupleConsExpr:
		return t.followAll(b, wanted, expr.Exprs...)
	case *hclsyntax.ObjectConsExpr:
		return t.object(b, expr, wanted)
	case *hclsyntax.ForExpr:
		if expr.KeyExpr != nil && startsWith(wanted, keysStep) {
			return t.follow(b, expr.KeyExpr, wanted[1:])
		}
		return t.follow(b, expr.ValExpr, wanted)
	case *hclsyntax.SplatExpr:
		return t.follow(b, expr.Each, wanted)
	case *hclsyntax.AnonSymbolExpr:
		for _, loop := range b.file.loops() {
			if splat, ok := loop.(*hclsyntax.SplatExpr); ok && splat.Item == expr {
				return t.follow(b, splat.Source, wanted)
			}
		}
	case *hclsyntax.IndexExpr:
		return t.follow(b, expr.Collection, withKey(expr.Key, wanted))
	case *hclsyntax.RelativeTraversalExpr:
		return t.follow(b, expr.Source, append(names(expr.Traversal), wanted...))
	case *hclsyntax.ScopeTraversalExpr:
		return t.reference(b, expr, append(names(expr.Traversal), wanted...))
	case *hclsyntax.FunctionCallExpr:
		return t.call(b, expr, wanted)
	}
	if len(lo.Without(wanted, keysStep)) > 0 {
		return nil // What remains has no attributes.
	}
	template, isTemplate := expr.(*hclsyntax.TemplateExpr)
	switch {
	case !isTemplate:
		return []*origin{{in: b, expr: expr}}
	case template.IsStringLiteral():
		literal := &hclsyntax.LiteralValueExpr{SrcRange: template.SrcRange}
		literal.Val, _ = template.Value(nil)
		return []*origin{{in: b, expr: literal}}
	}
	return []*origin{{in: b, expr: expr, inputs: leaves(t.followAll(b, nil, template.Parts...))}}
}

func withKey(key hclsyntax.Expression, wanted []string) []string {
	return append(lo.Compact([]string{constant(key)}), wanted...)
}

// object follows the first wanted attribute that it has. If it has none, it is a map, and any entry may be meant.
func (t tracer) object(b block, object *hclsyntax.ObjectConsExpr, wanted []string) (found []*origin) {
	for i, name := range wanted {
		if value := item(object, name); value != nil {
			return t.follow(b, value, wanted[i+1:])
		}
	}
	for _, entry := range object.Items {
		if key, ok := entry.KeyExpr.(*hclsyntax.ObjectConsKeyExpr); ok && startsWith(wanted, keysStep) {
			found = append(found, t.follow(b, key.Wrapped, wanted[1:])...)
		} else {
			found = append(found, t.follow(b, entry.ValueExpr, wanted)...)
		}
	}
	return found
}

func (t tracer) call(b block, call *hclsyntax.FunctionCallExpr, wanted []string) []*origin {
	switch args := call.Args; {
	case len(args) > 1 && call.Name == "lookup":
		return slices.Concat(t.follow(b, args[0], withKey(args[1], wanted)), t.followAll(b, wanted, args[2:]...))
	case len(args) > 0 && call.Name == "keys":
		return t.follow(b, args[0], append([]string{keysStep}, wanted...))
	case len(args) > 0 && slices.Contains(keepFirst, call.Name), dropsFinalDot(call):
		return t.follow(b, args[0], wanted)
	case slices.Contains(keepAll, call.Name):
		return t.followAll(b, wanted, args...)
	}
	inputs := leaves(t.followAll(b, wanted, call.Args...))
	found := []*origin{{in: b, expr: call, steps: lo.Without(wanted, keysStep), inputs: inputs}}
	for _, arg := range call.Args {
		// Whatever is in one collection with ACM's targets may come out beside them.
		if elements := t.follow(b, arg, wanted); slices.ContainsFunc(elements, isACMTarget) {
			found = append(found, slices.DeleteFunc(slices.Clone(elements), isACMTarget)...)
		}
	}
	return found
}

func dropsFinalDot(call *hclsyntax.FunctionCallExpr) bool {
	if call.Name == "replace" && len(call.Args) == 3 {
		return slices.Contains([]string{`/\.$/`, `/[.]$/`, `/.$/`}, constant(call.Args[1]))
	}
	return (call.Name == "trimsuffix" || call.Name == "trim") && len(call.Args) == 2 && constant(call.Args[1]) == "."
}

func (t tracer) reference(b block, expr *hclsyntax.ScopeTraversalExpr, steps []string) (found []*origin) {
	if collection, wanted := loopOver(b, expr, steps); collection != nil {
		return t.follow(b, collection, wanted)
	}
	itself := []*origin{{in: b, expr: expr, steps: lo.Without(steps, keysStep)}}
	if len(steps) < 2 {
		return itself
	}
	m, name, wanted := b.module, steps[1], steps[2:]
	switch child := m.children[name]; {
	case steps[0] == "local":
		for _, locals := range m.all("locals") {
			found = append(found, t.follow(locals, locals.expr(name), wanted)...)
		}
		return found
	case steps[0] == "var":
		for _, variable := range m.all("variable", name) {
			if !every(m.callers, func(call block) bool { return call.expr(name) != nil }) {
				found = append(found, t.follow(variable, variable.expr("default"), wanted)...)
			}
		}
		for _, call := range m.callers {
			found = append(found, t.follow(call, call.expr(name), wanted)...)
		}
		if len(m.callers) > 0 && len(m.units) == 0 {
			return found
		}
	case steps[0] == "module" && child != nil:
		for i, step := range wanted {
			for _, output := range child.all("output", step) {
				return t.follow(output, output.expr("value"), wanted[i+1:])
			}
		}
	}
	return slices.Concat(found, itself)
}

// loopOver gives the collection that a loop's variable runs over, and what is wanted of it. It is nil for other names.
func loopOver(b block, expr *hclsyntax.ScopeTraversalExpr, steps []string) (hclsyntax.Expression, []string) {
	at := expr.SrcRange.Start.Byte
	var collection hclsyntax.Expression
	if steps[0] == "each" {
		collection = b.expr("for_each")
	}
	for _, node := range slices.Backward(b.file.loops()) {
		if loop, ok := node.(*hclsyntax.ForExpr); ok && loop.SrcRange.ContainsOffset(at) {
			switch {
			case loop.CollExpr.Range().ContainsOffset(at):
			case steps[0] == loop.ValVar:
				return loop.CollExpr, steps[1:]
			case steps[0] == loop.KeyVar:
				return loop.CollExpr, append([]string{keysStep}, steps[1:]...)
			}
		}
		if inner, ok := node.(*hclsyntax.Block); ok && inner.Range().ContainsOffset(at) {
			dynamic := block{Block: inner}
			if steps[0] == cmp.Or(reference(dynamic.expr("iterator")), dynamic.name()) {
				collection = dynamic.expr("for_each")
			}
		}
	}
	if startsWith(steps[1:], "key") {
		return collection, append([]string{keysStep}, steps[2:]...)
	}
	return collection, steps[min(2, len(steps)):]
}

// findLoops gives the parts of a file that bind a name or a symbol to the elements of a collection.
func findLoops(body hclsyntax.Node) []hclsyntax.Node {
	return lo.Filter(within[hclsyntax.Node](body), func(node hclsyntax.Node, _ int) bool {
		switch node := node.(type) {
		case *hclsyntax.ForExpr, *hclsyntax.SplatExpr:
			return true
		case *hclsyntax.Block:
			return node.Type == "dynamic"
		}
		return false
	})
}
