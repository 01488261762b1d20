package migrate

import (
	"bytes"
	"path"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/samber/lo"
)

// wire declares and configures the provider in each module that needs it.
func wire(needs []need, options Options) (edits []edit, unconfigured []Path) {
	for _, own := range lo.PartitionBy(needs, func(n need) *module { return n.module }) {
		m := own[0].module
		var asked, added []string
		for _, n := range own {
			edits = append(edits, n.passing...)
			switch _, configured := m.provider("shared", n.alias); {
			case configured:
			case n.original != nil:
				edits = append(edits, n.original.followWith(n.twin(options.Owner)))
			case n.alias != "":
				asked = append(asked, n.alias.of("shared"))
			case len(m.callers) > 0:
			case options.Owner != "" && !slices.Contains(strings.Split(string(m.dir), "/"), "modules"):
				added = append(added, n.twin(options.Owner))
			default:
				unconfigured = append(unconfigured, m.dir)
			}
		}
		if len(asked) > 0 && len(m.callers) == 0 {
			unconfigured = append(unconfigured, m.dir)
		}
		edits = append(edits, m.declare(options.ProviderSource, lo.Uniq(asked), lo.Uniq(added))...)
	}
	return edits, lo.Uniq(unconfigured)
}

func (n need) twin(owner string) string {
	var lines []string
	if n.alias != "" {
		lines = append(lines, "alias = "+quoted(string(n.alias)))
	}
	if owner != "" {
		lines = append(lines, "owner = "+quoted(owner)+" # Public in DNS.")
	}
	body := strings.TrimSpace(strings.Join(append(lines, n.settings...), "\n"))
	if body == "" {
		return `provider "shared" {}`
	}
	return formatted("provider \"shared\" {\n" + body + "\n}")
}

// declare adds the provider to required_providers, and some blocks after the terraform block.
func (m *module) declare(source string, aliases, blocks []string) (edits []edit) {
	entry := "shared = {\nsource = " + quoted(source) + "\n"
	if len(aliases) > 0 {
		entry += "configuration_aliases = [" + strings.Join(aliases, ", ") + "]\n"
	}
	entry = formatted(entry + "}")
	required := formatted("required_providers {\n" + entry + "\n}")

	settings := m.all("terraform")
	if len(settings) == 0 {
		return []edit{m.addToVersions(strings.Join(slices.Concat([]string{formatted("terraform {\n" + required + "\n}")}, blocks), "\n\n"))}
	}
	for _, text := range blocks {
		edits = append(edits, settings[0].followWith(text))
	}
	list, has := lo.First(lo.FlatMap(settings, func(b block, _ int) []block { return b.nested("required_providers") }))
	switch {
	case !has:
		gap := lo.Ternary(len(settings[0].Body.Attributes)+len(settings[0].Body.Blocks) > 0, "\n", "")
		return append(edits, settings[0].appendLines(gap+required)...)
	case list.expr("shared") == nil:
		return append(edits, list.appendLines(entry)...)
	}
	return append(edits, addAliases(list, aliases)...)
}

// addAliases completes an entry that an earlier run or the user made.
func addAliases(list block, aliases []string) []edit {
	entry, _ := list.expr("shared").(*hclsyntax.ObjectConsExpr)
	declared, _ := lo.First(within[*hclsyntax.TupleConsExpr](list.expr("shared")))
	aliases = lo.Without(aliases, lo.Map(lo.FromPtr(declared).Exprs, func(e hclsyntax.Expression, _ int) string { return reference(e) })...)
	switch text := strings.Join(aliases, ", "); {
	case text == "" || entry == nil || len(entry.Items) == 0:
		return nil
	case declared != nil:
		return []edit{list.file.insert(declared.OpenRange.End.Byte, text+lo.Ternary(len(declared.Exprs) > 0, ", ", ""))}
	default:
		return []edit{list.file.appendItem(entry.SrcRange, lo.LastOrEmpty(entry.Items).ValueExpr.Range(), "configuration_aliases = ["+text+"]")}
	}
}

func (m *module) addToVersions(text string) edit {
	name := Path(path.Join(string(m.dir), "versions.tf"))
	if f, exists := lo.Find(m.files, func(f *file) bool { return f.path == name }); exists {
		return f.insert(len(f.text), "\n"+text+"\n")
	}
	// A new file starts as one line break, which gives it the line ending of its neighbours.
	crlf := bytes.Contains(m.files[0].text, []byte("\r\n"))
	return (&file{name, []byte(lo.Ternary(crlf, "\r\n", "\n"))}).insert(0, text)
}
