package migrate

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/samber/lo"
)

const deletePreexisting = "delete_preexisting = true # The zone cannot be destroyed while it holds the record."

var (
	zoneTypes = []string{"aws_route53_zone", "cloudflare_zone"}
	// absoluteName leaves out endings such as .dev, .app and .eu, which are common subdomains too.
	absoluteName = regexp.MustCompile(`(?i)\.[^.]+\.([^.]+\.|com|org|net|gov|edu|io|(com?|org|net|gov|ac)\.[a-z]{2})$`)
)

func isZoneResource(o *origin) bool {
	return len(o.steps) > 1 && slices.Contains(zoneTypes, o.steps[0])
}

// ownsZone reports whether the zone is destroyed with the record: it is a resource here, or in every caller.
func (b block) ownsZone() bool {
	zones := withoutBlanks(slices.Concat(b.origins(b.expr("zone_id")), b.origins(b.expr("zones"))))
	return every(zones, isZoneResource) || slices.ContainsFunc(zones, func(o *origin) bool {
		return isZoneResource(o) && o.in.module == b.module
	})
}

// absoluteName gives the edits that make the record's name a full one. The old resources add the zone's name to any
// name that does not end with it, and the new one does not.
func (b block) absoluteName() ([]edit, error) {
	name := b.expr("name")
	origins := withoutBlanks(b.origins(name))
	zone, zoneText := b.zoneName()
	isAbsolute := func(o *origin) bool {
		return o.field() == "resource_record_name" || zoneText == "" && absoluteName.MatchString(ending(o)) ||
			zoneText != "" && strings.HasSuffix(plainName(o.text()), "."+plainName(zoneText))
	}
	switch {
	case every(origins, isAbsolute):
		return nil, nil
	case zone == "" || name == nil:
		return nil, errors.New("its name may be relative to a zone whose name is not known here; " +
			"use ACM's resource_record_name as it is, or write the full name with a final dot")
	}
	if text := plainName(constant(name)); text != "" && (zoneText != "" || !strings.Contains(text, ".")) {
		return []edit{b.replace(name.Range(), strings.TrimSuffix(quoted(text), `"`)+".${"+zone+`}"`)}, nil
	}
	// Take the zone's name off if it is there, and put it back on.
	return b.wrap(name.Range(), `"${trimsuffix(trimsuffix(lower(`, fmt.Sprintf(`), "."), ".${%s}")}.${%[1]s}"`, zone)), nil
}

// checkDomainsInZone fails where literals show that a site gives its zone another domain's record.
// The old resources hid that, by adding the zone's name.
func (b block) checkDomainsInZone() error {
	_, zone := b.zoneName()
	if zone == "" || !b.takesEveryOption() {
		return nil
	}
	requests := []block{b}
	for _, o := range optionSources(b.origins(b.target())) {
		if len(o.steps) > 1 {
			requests = append(requests, o.in.module.all("resource", o.steps[:2]...)...)
		}
	}
	for _, request := range requests {
		first, others := request.expr("domain_name"), request.expr("subject_alternative_names")
		for _, o := range slices.Concat(request.origins(first), request.origins(others)) {
			if o.text() != "" && !strings.HasSuffix("."+plainName(o.text()), "."+plainName(zone)) {
				return fmt.Errorf("it writes the record for %q to zone %q, where ACM never looks for it; "+
					"give each zone only its own domains first", o.text(), zone)
			}
		}
	}
	return nil
}

// takesEveryOption reports whether a site writes all of a certificate's records, with nothing that may filter them.
func (b block) takesEveryOption() bool {
	if b.is("module") {
		return cmp.Or(b.expr("zones"), b.expr("distinct_domain_names")) == nil &&
			!b.isAlways("create_route53_records", "false")
	}
	for _, holder := range append(b.module.all("locals"), b) {
		for _, loop := range within[*hclsyntax.ForExpr](holder.Body) {
			if loop.CondExpr != nil {
				return false
			}
		}
	}
	return b.expr("for_each") != nil
}

func plainName(text string) string { return strings.TrimSuffix(strings.ToLower(text), ".") }

// ending gives the constant text at the end of a string.
func ending(o *origin) string {
	if template, ok := o.expr.(*hclsyntax.TemplateExpr); ok {
		return constant(lo.LastOrEmpty(template.Parts))
	}
	return o.text()
}

// zoneName gives an expression for the name of the record's zone, and the name itself. Either may be unknown.
func (b block) zoneName() (expression, text string) {
	origins := withoutBlanks(b.origins(b.expr("zone_id")))
	if len(origins) != 1 || origins[0].in.module != b.module {
		return "", ""
	}
	o := origins[0]
	kind, attribute, labels := "resource", recordKinds[b.kind()].zoneName, o.steps
	if startsWith(labels, "data") {
		kind, attribute, labels = "data", "name", labels[1:]
	}
	id, ok := o.expr.(*hclsyntax.ScopeTraversalExpr)
	if !ok || len(labels) < 3 || !slices.Contains(zoneTypes, labels[0]) {
		return "", ""
	}
	for _, zone := range b.module.all(kind, labels[:2]...) {
		if names := zone.origins(cmp.Or(zone.expr("zone"), zone.expr("name"))); len(names) == 1 {
			text = names[0].text()
		}
	}
	if stepName(lo.LastOrEmpty(id.Traversal)) != o.field() {
		return "", text // The instance is picked by an expression, which may mean nothing in the record.
	}
	instance := hcl.Range{Start: id.SrcRange.Start, End: lo.LastOrEmpty(id.Traversal).SourceRange().Start}
	return o.in.source(instance) + "." + attribute, text
}
