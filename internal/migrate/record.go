package migrate

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/samber/lo"
)

const sharedRecord = "shared_validation_record"

// recordKind describes a type of resource that is rewritten.
type recordKind struct {
	provider string
	// targets are the arguments that may hold the CNAME's target.
	targets []string
	// dropped are the arguments that the new resource does without.
	dropped []string
	// zoneName is the attribute that holds the name in the provider's resource for a zone.
	zoneName string
}

var (
	cloudflareExtras = []string{"allow_overwrite", "proxied", "comment", "tags"}
	recordKinds      = map[string]recordKind{
		"aws_route53_record": {
			provider: "aws", targets: []string{"records"}, dropped: []string{"allow_overwrite"}, zoneName: "name",
		},
		"cloudflare_record": {
			provider: "cloudflare", targets: []string{"content", "value"}, dropped: cloudflareExtras, zoneName: "zone",
		},
		"cloudflare_dns_record": {
			provider: "cloudflare", targets: []string{"content"}, dropped: cloudflareExtras, zoneName: "name",
		},
	}
	keptParts = []string{
		"zone_id", "name", "type", "ttl", "count", "for_each", "depends_on", "provider", "lifecycle", "timeouts",
	}
)

// targetArgument is empty if the block has none.
func (b block) targetArgument() string {
	return lo.FirstOrEmpty(lo.Intersect(recordKinds[b.kind()].targets, b.parts()))
}

func (b block) target() hclsyntax.Expression { return b.expr(b.targetArgument()) }

// rewriteRecord turns the record into a shared_validation_record that uses the given configuration's counterpart.
func (s *site) rewriteRecord(via config) error {
	if err := s.checkRecord(); err != nil {
		return err
	}
	naming, err := s.absoluteName()
	if err != nil {
		return err
	}
	references, err := s.renameReferences()
	if err != nil {
		return err
	}
	targets := s.origins(s.target())
	isAppRunners := every(optionSources(targets), (*origin).isAppRunners)
	var added []string
	if arn := s.certificateARN(targets); arn != "" {
		added = append(added, "certificate_arn = "+arn)
	} else if !isAppRunners {
		s.notes = append(s.notes, "It got no certificate_arn, so a destroy may keep its records. Set that by hand.")
	}
	if cmp.Or(s.expr("comment"), s.expr("tags")) != nil {
		s.notes = append(s.notes, "Records made from now on get no comment and no tags.")
	}
	if isAppRunners {
		added = append(added, "keep_if_in_use = false # App Runner's certificate is not in this account's ACM.")
	}
	if s.ownsZone() {
		added = append(added, deletePreexisting)
	}
	if provider := s.expr("provider"); provider != nil {
		s.edits = append(s.edits, s.replace(provider.Range(), via.counterpart()))
	} else if via.counterpart() != "shared" {
		added = append(added, "provider = "+via.counterpart())
	}
	s.issuers = issuersOf(targets)
	s.edits = slices.Concat(s.edits, naming, references, s.targetToValue(), s.addArguments(added), s.createFirst(),
		s.removeArguments(recordKinds[s.kind()].dropped...), s.dropImports(s.Labels...),
		[]edit{s.replace(s.LabelRanges[0], quoted(sharedRecord)), s.followWith(s.handOver())})
	return nil
}

// handOver is the block that keeps Terraform from deleting the live record. Only Route 53's state can be moved.
func (b block) handOver() string {
	if recordKinds[b.kind()].provider == "aws" {
		return fmt.Sprintf("moved {\n  from = %s\n  to   = %s.%s\n}", b.address(), sharedRecord, b.name())
	}
	return fmt.Sprintf("removed {\n  from = %s\n\n  lifecycle {\n    destroy = false\n  }\n}", b.address())
}

func (b block) checkRecord() error {
	kind := recordKinds[b.kind()]
	isCNAME := func(o *origin) bool { return o.text() == "CNAME" || o.field() == "resource_record_type" }
	switch odd := lo.Without(b.parts(), slices.Concat(keptParts, kind.targets, kind.dropped)...); {
	case !every(withoutBlanks(b.origins(b.target())), isACMTarget):
		return errors.New("it may also make records that are not ACM's; give ACM's a resource of their own")
	case len(odd) > 0:
		return fmt.Errorf("it has %s, which cannot be carried over; remove that, or move it by hand", odd[0])
	case b.expr("proxied") != nil && !b.isAlways("proxied", "false", "null"):
		return errors.New("it may be proxied, which hides a CNAME from ACM; set proxied = false")
	case len(b.module.all("resource", sharedRecord, b.name())) > 0:
		return fmt.Errorf("%s.%s is already there; rename one of the two", sharedRecord, b.name())
	case !every(withoutBlanks(b.origins(b.expr("type"))), isCNAME):
		return errors.New(`its type is neither "CNAME" nor ACM's resource_record_type; make it so, or move it by hand`)
	}
	for _, lifecycle := range b.nested("lifecycle") {
		// Where a moved record's state differs from the configuration, the live record would change.
		if ignored := lifecycle.expr("ignore_changes"); ignored != nil && kind.provider == "aws" {
			for _, o := range b.origins(ignored) {
				if name := reference(o.expr); name != "ttl" && name != "allow_overwrite" {
					return fmt.Errorf("it has ignore_changes for %s; remove that, and see that the plan is empty", name)
				}
			}
		}
	}
	return nil
}

// isAlways reports whether an argument can only be one of some constants, as they are written.
func (b block) isAlways(argument string, constants ...string) bool {
	return every(b.origins(b.expr(argument)), func(o *origin) bool {
		return slices.Contains(constants, o.in.source(o.expr.Range()))
	})
}

func (b block) targetToValue() []edit {
	attribute := b.Body.Attributes[b.targetArgument()]
	rename := b.replace(attribute.NameRange, fmt.Sprintf("%-*s", len(attribute.Name), "value"))
	if b.file.text[attribute.NameRange.End.Byte] == '=' {
		rename.text = "value"
	}
	if attribute.Name != "records" {
		return []edit{rename}
	}
	// The brackets go, unless a comment or a line break needs them.
	if list, isList := attribute.Expr.(*hclsyntax.TupleConsExpr); isList && len(list.Exprs) == 1 {
		value := list.Exprs[0].Range()
		before, after := hcl.Range{Start: list.SrcRange.Start, End: value.Start},
			hcl.Range{Start: value.End, End: list.SrcRange.End}
		if parses("a = "+b.source(value)) && strings.Trim(b.source(before)+b.source(after), "[], \t\r\n") == "" {
			return []edit{rename, b.replace(before, ""), b.replace(after, "")}
		}
	}
	// records is a set, so its list may repeat the target, as that of a name and its wildcard does.
	return append(b.wrap(attribute.Expr.Range(), "one(toset(", "))"), rename)
}

// createFirst keeps a record that a rotation drops until the old certificate has gone.
func (b block) createFirst() []edit {
	const line = "create_before_destroy = true"
	if len(b.nested("lifecycle")) == 0 {
		return b.appendLines("\nlifecycle {\n" + indentStep + line + "\n}")
	}
	lifecycle := b.nested("lifecycle")[0]
	if setting := lifecycle.expr("create_before_destroy"); setting != nil {
		return append(lifecycle.removeArguments("ignore_changes"), b.replace(setting.Range(), "true"))
	}
	if ignored := lifecycle.Body.Attributes["ignore_changes"]; ignored != nil {
		return []edit{b.replace(ignored.SrcRange, line)}
	}
	return lifecycle.appendLines(line)
}
