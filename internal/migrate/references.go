package migrate

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/samber/lo"
)

var (
	instanceKey    = regexp.MustCompile(`\[[^\]]*\]+`)
	keptAttributes = []string{"fqdn", "name", "type", "ttl", "zone_id", "value"}
	// lostAttributes are absent from the new resource, or mean something else there.
	lostAttributes = regexp.MustCompile(`^(id|records|allow_overwrite|alias|set_identifier|health_check_id|` +
		`\w+_routing_policy|hostname|content|proxied|proxiable|comment|tags|\w*(created|modified)_on|meta(data)?|settings)$`)
)

// renameReferences points the module at the new resource. Earlier moves stay, so that they lead to the new one.
func (s *site) renameReferences() (edits []edit, err error) {
	for _, b := range s.module.concernedWith(s.address()) {
		if b.is("moved") || b.is("import") && startsWith(importTarget(b), s.Labels...) {
			continue
		}
		for _, attribute := range within[*hclsyntax.Attribute](b.Body) {
			for _, expr := range within[*hclsyntax.ScopeTraversalExpr](attribute.Expr) {
				if startsWith(names(expr.Traversal), s.Labels...) {
					edits = append(edits, b.replace(expr.Traversal[0].SourceRange(), sharedRecord))
				}
			}
			// Old configurations quote what they depend on.
			for _, text := range within[*hclsyntax.LiteralValueExpr](attribute.Expr) {
				if attribute.Name == "depends_on" && textOf(text.Val) == s.address() {
					edits = append(edits, b.replace(text.SrcRange, sharedRecord+"."+s.name()))
				}
			}
		}
	}
	// The list grows by each module that the whole record is handed to.
	readers := []*module{s.module}
	for i := 0; i < len(readers); i++ {
		for _, b := range readers[i].concernedWith(s.address()) {
			receivers, handErr := s.receivers(b)
			renamed, readErr := s.renameReads(b)
			if err := cmp.Or(handErr, readErr); err != nil {
				return nil, err
			}
			readers, edits = append(readers, lo.Without(lo.Uniq(receivers), readers...)...), append(edits, renamed...)
		}
	}
	return edits, nil
}

// concernedWith lists the blocks in which a record's address, or a value from it, may stand.
func (m *module) concernedWith(address string) []block {
	if m.concerned == nil {
		m.concerned = map[string][]block{}
		for _, b := range m.blocks {
			addresses, t := []string{b.address()}, tracer{}
			for _, expr := range within[hclsyntax.Expression](b.Body) {
				for _, o := range leaves(t.follow(b, expr, nil)) {
					addresses = append(addresses, o.text(), strings.Join(o.steps[:min(2, len(o.steps))], "."))
				}
			}
			for _, one := range lo.Uniq(addresses) {
				m.concerned[one] = append(m.concerned[one], b)
			}
		}
	}
	return m.concerned[address]
}

// receivers gives the modules to which a block hands the whole record. It fails where that would no longer work.
func (s *site) receivers(b block) (found []*module, err error) {
	holdsWhole := func(expr hclsyntax.Expression) bool { return slices.ContainsFunc(b.origins(expr), s.isWhole) }
	for _, lifecycle := range b.nested("lifecycle") {
		if holdsWhole(lifecycle.expr("replace_triggered_by")) {
			return nil, fmt.Errorf("%s would be replaced when the record moves; trigger that by its fqdn", b.place())
		}
	}
	if b.is("output") && holdsWhole(b.expr("value")) {
		return lo.Map(b.module.callers, func(call block, _ int) *module { return call.module }), nil
	}
	for _, input := range lo.Without(b.parts(), metaArguments...) {
		if !b.is("module") || !holdsWhole(b.expr(input)) {
			continue
		}
		child := b.module.children[b.name()]
		if child == nil || !child.takesAnyType(input) {
			return nil, fmt.Errorf("%s hands the whole record to a module; pass its fqdn instead", b.place())
		}
		found = append(found, child)
	}
	return found, nil
}

// isWhole reports whether a value is the record itself, rather than one of its attributes.
func (s *site) isWhole(o *origin) bool {
	if startsWith(o.steps, "self") && o.in.Block == s.Block {
		return true
	}
	return s.isSourceOf(o) && !slices.ContainsFunc(o.steps[2:], func(step string) bool {
		return slices.Contains(keptAttributes, step) || lostAttributes.MatchString(step)
	})
}

// renameReads turns Cloudflare's hostname into fqdn, and fails if a block reads any other lost attribute.
func (s *site) renameReads(b block) (edits []edit, err error) {
	for _, read := range attributeReads(b) {
		if !lostAttributes.MatchString(read.name) {
			continue
		}
		switch origins := withoutBlanks(b.origins(read.from)); {
		case !slices.ContainsFunc(leaves(origins), s.isWhole):
		case read.name == "hostname" && every(origins, s.isWhole):
			edits = append(edits, b.replace(read.at, strings.Replace(b.source(read.at), "hostname", "fqdn", 1)))
		default:
			return nil, fmt.Errorf("%s:%d may read its %s, which a %s does not carry over; "+
				"use fqdn there, or move it by hand", b.file.path, read.at.Start.Line, read.name, sharedRecord)
		}
	}
	return edits, nil
}

// attributeRead is a place where an attribute is taken from a value.
type attributeRead struct {
	from hclsyntax.Expression
	name string
	at   hcl.Range
}

func attributeReads(b block) (reads []attributeRead) {
	add := func(from hclsyntax.Expression, name string, at hcl.Range) {
		reads = append(reads, attributeRead{from: from, name: name, at: at})
	}
	for _, expr := range within[hclsyntax.Expression](b.Body) {
		switch expr := expr.(type) {
		case *hclsyntax.ScopeTraversalExpr:
			for i, step := range expr.Traversal[1:] {
				from := &hclsyntax.ScopeTraversalExpr{Traversal: expr.Traversal[:i+1], SrcRange: expr.SrcRange}
				add(from, stepName(step), step.SourceRange())
			}
		case *hclsyntax.RelativeTraversalExpr:
			for i, step := range expr.Traversal {
				from := &hclsyntax.RelativeTraversalExpr{Source: expr.Source, Traversal: expr.Traversal[:i]}
				add(from, stepName(step), step.SourceRange())
			}
		case *hclsyntax.IndexExpr:
			add(expr.Collection, constant(expr.Key), expr.Key.Range())
		case *hclsyntax.FunctionCallExpr:
			if expr.Name == "lookup" && len(expr.Args) > 1 {
				add(expr.Args[0], constant(expr.Args[1]), expr.Args[1].Range())
			}
		}
	}
	return reads
}

// dropImports removes the import blocks for an address in this module, here and in the modules above.
// The new resource needs none, since it claims the record that is there.
func (b block) dropImports(address ...string) (edits []edit) {
	for _, m := range b.module.lineage() {
		for _, imported := range m.all("import") {
			target, steps := m, importTarget(imported)
			for len(steps) > 2 && steps[0] == "module" && target.children[steps[1]] != nil {
				target, steps = target.children[steps[1]], steps[2:]
			}
			if target == b.module && startsWith(steps, address...) {
				edits = append(edits, imported.removeBlock())
			}
		}
	}
	return edits
}

// importTarget gives the steps of the address that a block imports to, without instance keys.
func importTarget(b block) []string {
	if b.expr("to") == nil {
		return nil
	}
	return strings.Split(instanceKey.ReplaceAllString(strings.Trim(b.source(b.expr("to").Range()), `"`), ""), ".")
}
