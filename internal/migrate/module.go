package migrate

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/samber/lo"
)

const lockFile = ".terraform.lock.hcl"

var (
	overrideName = regexp.MustCompile(`(^|_)override\.(tf|tofu)(\.json)?$`)
	testName     = regexp.MustCompile(`\.(tf|tofu)test\.(hcl|json)$`)
)

// module is one folder of configuration.
type module struct {
	tree    *Tree
	dir     Path
	members []member
	blocks  []block
	// byHeader has each block under its type, and under that with each run of its first labels.
	byHeader map[string][]block
	// concerned has the blocks that may refer to each record. It is made on first use.
	concerned map[string][]block
	// callers are the module blocks that call it, and children are the local modules that it calls, by label.
	callers  []block
	children map[string]*module
	// units are the Terragrunt units that run it as their root, and generators are their generate blocks.
	units      []unit
	generators []*generator

	newFiles   map[Path]*file
	pinResults map[requirement]error
}

// member is a file under the name that it has in one module.
type member struct {
	module *module
	entry  Path
	file   *file
}

func (f member) isOverride() bool { return overrideName.MatchString(f.entry.base()) }
func (f member) isTofuOnly() bool {
	return f.entry.hasSuffix(".tofu") || f.entry.hasSuffix(".tofu.json")
}

// isTerraformOnly is true of a .tf file beside a .tofu file of the same name, which OpenTofu reads in its place.
func (f member) isTerraformOnly() bool {
	stem, extension, _ := strings.Cut(f.entry.base(), ".tf")
	return f.module.hasFile(stem + ".tofu" + extension)
}

// isOwn reports whether new blocks may go into the file: they must reach this module alone, and stay there.
func (f member) isOwn() bool {
	return f.file.readOnly == nil && f.file.path == f.entry && len(f.file.readers) <= 1 && !f.isOverwritten() &&
		!slices.Contains(f.module.tree.rendered, f.entry)
}

// isOverwritten reports whether Terragrunt puts a file of its own in this one's place.
func (f member) isOverwritten() bool {
	return slices.ContainsFunc(f.module.generators, func(g *generator) bool {
		return g.text("path") == f.entry.base() && g.text("if_exists") != "skip"
	})
}

func newModule(tree *Tree, dir Path) *module {
	return &module{
		tree: tree, dir: dir, byHeader: map[string][]block{},
		children: map[string]*module{}, newFiles: map[Path]*file{}, pinResults: map[requirement]error{},
	}
}

func (m *module) add(entry Path, f *file) {
	added := member{module: m, entry: entry, file: f}
	m.members = append(m.members, added)
	for _, b := range f.blocks {
		// A test's provider blocks are not the module's.
		if !testName.MatchString(entry.base()) || b.Type != "provider" {
			m.blocks = append(m.blocks, block{Block: b, member: added})
			for i := range len(b.Labels) + 1 {
				header := b.Type + " " + strings.Join(b.Labels[:i], " ")
				m.byHeader[header] = append(m.byHeader[header], lo.LastOrEmpty(m.blocks))
			}
		}
	}
}

func (m *module) all(kind string, labels ...string) []block {
	return slices.Clip(m.byHeader[kind+" "+strings.Join(labels, " ")])
}

// settings gives the blocks of some kinds inside the terraform blocks.
func (m *module) settings(kinds ...string) []block {
	return lo.FlatMap(m.all("terraform"), func(b block, _ int) []block { return b.nested(kinds...) })
}

// takesAnyType reports whether a value reaches the module through this variable with all of its attributes.
func (m *module) takesAnyType(name string) bool {
	return every(m.all("variable", name), func(variable block) bool {
		return variable.expr("type") == nil || reference(variable.expr("type")) == "any"
	})
}

func (m *module) hasFile(name string) bool { return m.tree.entries[m.dir.join(name)] != "" }

// awaitsFiles reports whether templates will add files, which may declare and configure providers.
func (m *module) awaitsFiles() bool {
	return slices.ContainsFunc(m.tree.rendered, func(name Path) bool {
		return name.dir() == m.dir && !m.hasFile(name.base())
	})
}

// isRoot reports whether there is evidence that Terraform is run in this folder.
// A provider block with an alias is none: modules have those for a second region, and inherit the rest.
func (m *module) isRoot() bool {
	hasEvidence := len(m.providers("aws", ""))+len(m.providers("cloudflare", ""))+len(m.settings("backend",
		"cloud")) > 0 || m.hasFile(lockFile)
	return hasEvidence && len(m.callers)+len(m.declaredAliases("aws")) == 0
}

// lineage gives the module and every module above it.
func (m *module) lineage() []*module {
	found := []*module{m}
	for i := 0; i < len(found); i++ {
		for _, call := range found[i].callers {
			if !slices.Contains(found, call.module) {
				found = append(found, call.module)
			}
		}
	}
	return found
}

// load groups the files into modules, and connects each to its callers.
func (t *Tree) load() []*module {
	var modules []*module
	byDir, files := map[Path]*module{}, map[Path]*file{}
	names := slices.Sorted(maps.Keys(t.entries))
	for _, name := range names {
		if byDir[name.dir()] == nil && configurationName.MatchString(name.base()) {
			byDir[name.dir()] = newModule(t, name.dir())
			modules = append(modules, byDir[name.dir()])
		}
	}
	for _, name := range names {
		m, isTest := byDir[name.dir()], testName.MatchString(name.base())
		if m == nil && isTest {
			m = byDir[name.dir().dir()]
		}
		if m == nil || !isTest && !configurationName.MatchString(name.base()) {
			continue
		}
		target := t.entries[name]
		if files[target] == nil {
			files[target] = t.parse(name)
		}
		files[target].readers = append(files[target].readers, m)
		m.add(name, files[target])
	}
	for _, m := range modules {
		m.dropLinkTargets()
	}
	for _, m := range modules {
		for _, call := range m.all("module") {
			source := call.text("source")
			if child := byDir[t.folders[m.dir.join(source)]]; child != nil && isLocal(source) {
				m.children[call.name()] = child
				child.callers = append(child.callers, call)
			}
		}
	}
	return modules
}

// dropLinkTargets empties a folder that only holds parts for other modules to link to.
// Such a folder is no module, which shows in that it refers to things that it does not declare.
func (m *module) dropLinkTargets() {
	isTarget := func(f member) bool { return f.entry == f.file.path && len(f.file.readers) > 1 }
	if !slices.ContainsFunc(m.members, isTarget) || len(undeclared(m.blocks)) == 0 {
		return
	}
	members := m.members
	m.members, m.blocks, m.byHeader = nil, nil, map[string][]block{}
	for _, f := range members {
		if isTarget(f) {
			f.file.readers = lo.Without(f.file.readers, m)
		} else {
			m.add(f.entry, f.file)
		}
	}
}
