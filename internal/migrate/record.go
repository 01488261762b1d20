package migrate

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/samber/lo"
)

const (
	awsRecord    = "aws_route53_record"
	sharedRecord = "shared_validation_record"
)

var (
	movableParts = []string{
		"zone_id", "name", "type", "ttl", "records", "allow_overwrite", "count", "for_each", "depends_on", "provider", "lifecycle", "timeouts",
	}
	// lostAttributes are absent from the new resource, or mean something else there.
	lostAttributes = []string{"records", "allow_overwrite", "id"}
)

func (m *module) moveRecord(b block) (*change, error) {
	s := scope{m, b}
	if err := s.checkRecord(); err != nil {
		return nil, err
	}
	arn, err := s.certificateARN()
	if err != nil {
		return nil, err
	}
	edits, err := m.renameReferences(b.name())
	if err != nil {
		return nil, err
	}
	c := &change{edits: slices.Concat(edits, recordsToValue(b, arn), createFirst(b), []edit{
		b.file.replace(b.LabelRanges[0], quoted(sharedRecord)),
		b.followWith(fmt.Sprintf("moved {\n  from = %s\n  to   = %s.%s\n}", b.address(), sharedRecord, b.name())),
	})}
	if overwrite := b.Body.Attributes["allow_overwrite"]; overwrite != nil {
		c.edits = append(c.edits, b.file.remove(overwrite))
	}
	if provider := b.expr("provider"); provider != nil {
		var isAWS bool
		c.via, isAWS = awsAlias(provider)
		if !isAWS {
			return nil, errOddProvider
		}
		c.edits = append(c.edits, b.file.replace(provider.Range(), c.via.of("shared")))
	}
	return c, nil
}

func (s scope) checkRecord() error {
	b := s.resource
	parts := lo.Map(b.attributes(), func(a *hclsyntax.Attribute, _ int) string { return a.Name })
	for _, inner := range b.Body.Blocks {
		parts = append(parts, inner.Type)
		if inner.Body.Attributes["ignore_changes"] != nil {
			parts = append(parts, "ignore_changes")
		}
	}
	records, _ := b.expr("records").(*hclsyntax.TupleConsExpr)
	switch odd := lo.Without(parts, movableParts...); {
	case len(odd) > 0:
		return fmt.Errorf("it has %s, which cannot be carried over; remove that, or move it by hand", odd[0])
	case len(s.all("resource", sharedRecord, b.name())) > 0:
		return fmt.Errorf("%s.%s is already there; rename one of the two", sharedRecord, b.name())
	case !s.yields(b.expr("name"), "resource_record_name", 0):
		return errors.New("its name is not plainly ACM's resource_record_name; make it so, or move it by hand")
	case records == nil || len(records.Exprs) != 1 || !s.yields(records.Exprs[0], "resource_record_value", 0):
		return errors.New("its records are not plainly a list of one resource_record_value; make them so, or move it by hand")
	case b.text("type") != "CNAME" && !s.yields(b.expr("type"), "resource_record_type", 0):
		return errors.New(`its type is neither "CNAME" nor ACM's resource_record_type; make it so, or move it by hand`)
	}
	return nil
}

// recordsToValue drops the brackets, and lifts the comments inside them to the line above.
func recordsToValue(b block, arn string) []edit {
	f, attribute := b.file, b.Body.Attributes["records"]
	whole, value := attribute.SrcRange, attribute.Expr.(*hclsyntax.TupleConsExpr).Exprs[0].Range()
	before, after := hcl.Range{Start: whole.Start, End: value.Start}, hcl.Range{Start: value.End, End: whole.End}
	indent, comments := f.indent(whole.Start.Byte), ""
	tokens, _ := hclsyntax.LexExpression([]byte(b.source(before)+b.source(after)), "", start)
	for _, token := range tokens {
		if token.Type == hclsyntax.TokenComment {
			comments += strings.TrimSpace(string(token.Bytes)) + "\n" + indent
		}
	}
	gap := b.source(hcl.Range{Start: attribute.NameRange.End, End: attribute.EqualsRange.Start})
	return []edit{
		f.replace(before, comments+"value  "+gap+"= "), f.replace(after, ""),
		f.insert(afterArguments(b), "\n"+indent+"certificate_arn = "+arn+"\n"),
	}
}

// afterArguments is the start of the line after a block's last argument.
func afterArguments(b block) int {
	end := lo.LastOrEmpty(b.attributes()).SrcRange.End.Byte
	return end + slices.Index(b.file.text[end:], '\n') + 1
}

// createFirst keeps a record that a rotation drops until the old certificate has gone.
func createFirst(b block) []edit {
	const line = "create_before_destroy = true"
	lifecycle, has := lo.First(b.nested("lifecycle"))
	switch {
	case !has:
		return b.appendLines("\nlifecycle {\n" + indentStep + line + "\n}")
	case lifecycle.expr("create_before_destroy") == nil:
		return lifecycle.appendLines(line)
	}
	return []edit{b.file.replace(lifecycle.expr("create_before_destroy").Range(), "true")}
}

// renameReferences leaves moved blocks alone, so that earlier moves still lead to the new one.
func (m *module) renameReferences(name string) (edits []edit, err error) {
	for _, b := range m.blocks {
		if b.is("moved") {
			continue
		}
		for _, attribute := range within[*hclsyntax.Attribute](b.Body) {
			references := lo.Filter(within[*hclsyntax.ScopeTraversalExpr](attribute.Expr), func(r *hclsyntax.ScopeTraversalExpr, _ int) bool {
				return startsWith(r, awsRecord, name)
			})
			if lost := lo.Intersect(lostAttributes, words(attribute.Expr)); len(references) > 0 && len(lost) > 0 {
				return nil, fmt.Errorf("%s:%d may read its %s, which a %s does not carry over; use fqdn there, or move it by hand",
					b.file.path, attribute.SrcRange.Start.Line, slices.Min(lost), sharedRecord)
			}
			for _, reference := range references {
				edits = append(edits, b.file.replace(reference.Traversal[0].SourceRange(), sharedRecord))
			}
			// Old configurations quote what they depend on.
			for _, text := range within[*hclsyntax.LiteralValueExpr](attribute.Expr) {
				if attribute.Name == "depends_on" && textOf(text.Val) == awsRecord+"."+name {
					edits = append(edits, b.file.replace(text.SrcRange, sharedRecord+"."+name))
				}
			}
		}
	}
	return edits, nil
}
