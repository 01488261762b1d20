package migrate

import (
	"errors"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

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
