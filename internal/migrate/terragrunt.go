package migrate

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/samber/lo"
)

const unitFile, unitSource = "terragrunt.hcl", "terraform.source"

var (
	terragruntBlock = regexp.MustCompile(`(?m)^\s*(generate\s+"|terraform\s*\{)`)
	// sourcePrefix is all that comes before the folders of a source that are sure to be in the repository.
	sourcePrefix = regexp.MustCompile(`^(.*(://|@).*?//|(\.{0,2}/)+)`)
)

// unit is a Terragrunt file that names a module as the root to run.
type unit struct {
	file Path
	// copied is the folder that Terragrunt copies before it runs Terraform.
	copied Path
}

// attachTerragrunt tells each module which units run it. It returns the units that call a certificate module.
func (t *Tree) attachTerragrunt(modules []*module, options Options) (left []Left) {
	var generators []*generator
	for _, name := range slices.Sorted(maps.Keys(t.entries)) {
		isTerragrunt := name.hasSuffix(".hcl") && terragruntBlock.Match(t.Text[t.entries[name]])
		if !isTerragrunt && name.base() != unitFile {
			continue
		}
		settings := newModule(t, name.dir())
		settings.add(name, t.parse(name))
		if broken := settings.members[0].file.broken; broken != nil {
			left = append(left, *broken)
			continue
		}
		for _, b := range settings.all("generate") {
			generators = append(generators, newGenerator(b))
		}
		for _, m := range modules {
			if m.dir == name.dir() && name.base() == unitFile {
				m.units = append(m.units, unit{file: name, copied: "."})
			}
		}
		for _, b := range settings.all("terraform") {
			if err := attachSource(b, modules, options); err != nil {
				left = append(left, Left{File: name, Line: b.line(), What: unitSource, Reason: err.Error()})
			}
		}
	}
	for _, m := range modules {
		m.generators = lo.Filter(generators, func(g *generator, _ int) bool {
			return slices.ContainsFunc(m.units, func(u unit) bool { return u.file.isWithin(g.entry.dir()) })
		})
		// An include or a source can be any expression. A module that nothing else runs may be anyone's.
		mayBeRun := len(m.units) > 0 || len(m.callers) == 0 && !m.isRoot()
		if mayBeRun && !slices.ContainsFunc(m.generators, (*generator).mayConfigureProviders) {
			m.generators = lo.Uniq(append(m.generators, lo.Filter(generators, func(g *generator, _ int) bool {
				return len(m.units) == 0 || g.entry.base() != unitFile
			})...))
		}
	}
	return left
}

// attachSource matches the constant parts of a source with the ends of the modules' paths.
func attachSource(b block, modules []*module, options Options) (err error) {
	isAttached := false
	for _, o := range leaves(b.origins(b.expr("source"))) {
		source, _, _ := strings.Cut(o.text(), "?")
		if isCertificateModule(source) && !strings.Contains(options.ModuleSource, source) {
			err = errOtherModule
		}
		if strings.Contains(source, "terraform-aws-modules/") && isCertificateModule(source) {
			return errors.New("it has Terragrunt run terraform-aws-modules/acm; point the source at this project's acm " +
				`module, which --write-module writes, and generate a provider "shared" block beside the one for aws`)
		}
		tail := "/" + path.Clean(sourcePrefix.ReplaceAllString(source, ""))
		matches := lo.Filter(modules, func(m *module, _ int) bool { return m.dir == b.module.dir.join(source) })
		if len(matches) == 0 || !isLocal(source) {
			matches = lo.Filter(modules, func(m *module, _ int) bool { return source != "" && ("/" + m.dir).hasSuffix(tail) })
		}
		for _, m := range matches {
			copied := m.dir
			if at := strings.LastIndex(source, "//"); at >= 0 {
				copied = Path(path.Clean("./" + strings.TrimSuffix(string(m.dir), path.Clean(source[at+2:]))))
			}
			m.units, isAttached = append(m.units, unit{file: b.entry, copied: copied}), true
		}
	}
	if isAttached {
		return nil
	}
	return err
}

var escapeTemplate = strings.NewReplacer("${", "$${", "%{", "%%{")

// generator is a generate block of Terragrunt's, which puts a file into the root before each run.
type generator struct {
	block
	// contents has no members if they cannot be worked out.
	contents *module
	// isTemplate is true if Terragrunt fills in the contents' own ${...}.
	isTemplate bool
}

func newGenerator(b block) *generator {
	g := &generator{block: b, contents: newModule(b.module.tree, b.module.dir)}
	var contents *file
	switch expr := b.expr("contents").(type) {
	case *hclsyntax.TemplateExpr:
		contents, g.isTemplate = parse(b.file.path, mask(b.file.text, expr)), true
		contents.text = b.file.text
	case *hclsyntax.FunctionCallExpr:
		if expr.Name == "file" && len(expr.Args) == 1 {
			for _, o := range b.origins(expr.Args[0]) {
				if name := b.module.dir.join(ending(o)); b.module.tree.entries[name] != "" {
					contents = b.module.tree.parse(name)
				}
			}
		}
	}
	if contents != nil && contents.broken == nil {
		g.contents.add(contents.path, contents)
	}
	return g
}

// mask blanks all but a template's text, and fills its ${...} with letters. What is left parses as Terraform would
// see it, and each part is still at its place in the file.
func mask(text []byte, template *hclsyntax.TemplateExpr) []byte {
	masked := bytes.Repeat([]byte(" "), len(text))
	tokens, _ := hclsyntax.LexConfig(text, "", hcl.InitialPos)
	depth, opened := 0, 0
	for _, token := range tokens {
		from, to := token.Range.Start.Byte, token.Range.End.Byte
		switch {
		case !template.SrcRange.ContainsOffset(from):
		case token.Type == hclsyntax.TokenTemplateInterp, token.Type == hclsyntax.TokenTemplateControl:
			if depth++; depth == 1 {
				opened = from
			}
		case token.Type == hclsyntax.TokenTemplateSeqEnd:
			depth--
			copy(masked[opened:], bytes.Repeat([]byte("x"), to-opened))
		case depth == 0 && token.Type != hclsyntax.TokenOHeredoc && token.Type != hclsyntax.TokenCHeredoc:
			copy(masked[from:], token.Bytes)
		}
	}
	// Lines keep their numbers.
	for i, character := range text[:template.SrcRange.Start.Byte] {
		if character == '\n' {
			masked[i] = character
		}
	}
	return masked
}

func (g *generator) isOpaque() bool { return len(g.contents.members) == 0 }

// mayConfigureProviders goes by the block's own words where its contents are not known.
func (g *generator) mayConfigureProviders() bool {
	return len(g.contents.all("provider")) > 0 || g.isOpaque() && strings.Contains(g.source(g.Range()), "provider")
}

func (g *generator) mayRequireProviders() bool {
	return g.isOpaque() || len(g.contents.settings("required_providers")) > 0
}

// generate notes the block that Terragrunt must add, if it is what gives the module a configuration.
func (w *wiring) generate(m *module, c config, issuers []config) (isGenerated bool, err error) {
	for _, g := range m.generators {
		if len(g.contents.providers("shared", c.counterpartAlias())) > 0 {
			return true, nil
		}
	}
	owner := ""
	if w.options.Owner != "" {
		owner = escapeTemplate.Replace(ownerExpression(w.options.Owner))
		owner = strings.ReplaceAll(owner, pathPlaceholder, "${path_relative_to_include()}")
	}
	for _, g := range m.generators {
		var settings []string
		switch originals := g.contents.providers(c.provider, c.alias); {
		case len(originals) > 0:
			if settings, err = g.contents.settingsFor(c, originals[0], issuers); err != nil {
				return true, err
			}
		case g.isOpaque() && g.mayConfigureProviders():
			settings = counterpartSettings(c, credentials{}, nil)
			settings = append(settings, fmt.Sprintf("# Repeat here the credentials and the roles of %s.", c))
		default:
			continue
		}
		if !g.isTemplate {
			settings = lo.Map(settings, func(text string, _ int) string { return escapeTemplate.Replace(text) })
		}
		w.generated[g] = append(w.generated[g], counterpartText(c, owner, settings))
		w.generators, isGenerated = append(w.generators, g), true
	}
	return isGenerated, nil
}

// linesFor gives two generate blocks. Every unit that gets a provider block must declare the provider too.
func (w *wiring) linesFor(g *generator) Generate {
	const layout = "generate %q {\n  path      = \"%[1]s.tf\"\n  if_exists = \"overwrite_terragrunt\"\n" +
		"  contents  = <<EOF\n%s\nEOF\n}\n"
	name := "shared_for_" + g.name()
	required := blockText("terraform", blockText("required_providers", requirementText(w.options.ProviderSource, nil)))
	return Generate{
		File: g.file.path, Line: g.line(),
		Lines: fmt.Sprintf(layout, name, strings.Join(lo.Uniq(w.generated[g]), "\n\n")) + "\n" +
			fmt.Sprintf(layout, name+"_override", required),
	}
}
