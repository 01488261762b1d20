package migrate

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/samber/lo"
)

// overrideFile declares the provider where a module's required_providers cannot be edited. A module may have only
// one such block, but Terraform merges that of an override file into it.
const overrideFile = "shared_override.tf"

// declare adds the provider to required_providers.
func (m *module) declare(source string, aliases []string) (edits []edit) {
	lists := m.settings("required_providers")
	if declaring := lo.Filter(lists, func(b block, _ int) bool { return b.expr("shared") != nil }); len(declaring) > 0 {
		missing := lo.Without(aliases, m.declaredAliases("shared")...)
		return lo.FlatMap(declaring, func(list block, _ int) []edit { return addAliases(list, missing) })
	}
	entry := requirementText(source, aliases)
	required := blockText("required_providers", entry)
	lists = lo.Reject(lists, func(b block, _ int) bool { return b.isOverride() })
	switch {
	case every(lists, block.isOwn) && m.isReadByAll(lists):
		return lo.FlatMap(lists, func(list block, _ int) []edit { return list.appendLines(entry) })
	case len(lists) > 0 || m.awaitsFiles() || slices.ContainsFunc(m.generators, (*generator).mayRequireProviders):
		const why = "# Terraform merges this into the module's required_providers.\n"
		return []edit{m.appendToFile(why+blockText("terraform", required), overrideFile)}
	}
	for _, b := range m.all("terraform") {
		if b.isOwn() && !b.isOverride() && m.isReadByAll([]block{b}) {
			if len(b.parts()) > 0 {
				required = "\n" + required
			}
			return b.appendLines(required)
		}
	}
	return []edit{m.appendToFile(blockText("terraform", required), "versions.tf", "shared_providers.tf")}
}

func requirementText(source string, aliases []string) string {
	lines := []string{"source = " + quoted(source)}
	if len(aliases) > 0 {
		lines = append(lines, "configuration_aliases = ["+strings.Join(aliases, ", ")+"]")
	}
	return blockText("shared =", lines...)
}

// isReadByAll reports whether both Terraform and OpenTofu see one of the blocks, if they see the module at all.
func (m *module) isReadByAll(blocks []block) bool {
	return !every(blocks, block.isTerraformOnly) &&
		(!every(blocks, block.isTofuOnly) || every(m.members, member.isTofuOnly))
}

// declaredAliases gives a provider's configuration_aliases.
func (m *module) declaredAliases(provider string) (aliases []string) {
	for _, list := range m.settings("required_providers") {
		if declared, ok := item(list.expr(provider), "configuration_aliases").(*hclsyntax.TupleConsExpr); ok {
			for _, alias := range declared.Exprs {
				aliases = append(aliases, reference(alias))
			}
		}
	}
	return aliases
}

// addAliases completes an entry that an earlier run or the user made.
func addAliases(list block, aliases []string) []edit {
	text, entry := strings.Join(aliases, ", "), list.expr("shared")
	declared, isList := item(entry, "configuration_aliases").(*hclsyntax.TupleConsExpr)
	switch {
	case text == "":
		return nil
	case !isList:
		return []edit{list.appendItem(entry, "configuration_aliases = ["+text+"]")}
	case len(declared.Exprs) > 0:
		text += ", "
	}
	return []edit{list.insert(declared.OpenRange.End.Byte, text)}
}

// appendToFile adds a block to the first of some files that is the module's own, or that can be created.
func (m *module) appendToFile(text string, names ...string) edit {
	for i := 0; ; i++ {
		name := fmt.Sprintf("shared_%d_%s", i, lo.LastOrEmpty(names))
		if i < len(names) {
			name = names[i]
		}
		target, end := member{module: m, entry: m.dir.join(name)}, 0
		if existing := slices.IndexFunc(m.members, func(f member) bool { return f.entry == target.entry }); existing >= 0 {
			target = m.members[existing]
			end = len(target.file.text)
		} else {
			if m.newFiles[target.entry] == nil {
				sample := m.members[0].file
				m.newFiles[target.entry] = &file{path: target.entry, text: sample.text, isNew: true}
			}
			target.file = m.newFiles[target.entry]
		}
		// Nothing may take the place of a link, even one that this module does not read.
		if target.isOwn() && !target.isTerraformOnly() && target.file.isNew != m.hasFile(name) {
			return target.insert(end, "\n"+target.file.indented(text, "")+"\n")
		}
	}
}
