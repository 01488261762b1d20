package migrate

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/samber/lo"
)

// check reads the result again, and sets the err of every site that has a part in a module where it is not sound.
func check(sites []*site, edits []edit, changed map[*file][]byte) {
	problems := checkFiles(edits)
	byModule := lo.GroupBy(sites, func(s *site) *module { return s.module })
	touched := lo.Uniq(lo.Map(edits, func(e edit, _ int) *module { return e.module }))
	for _, m := range touched {
		if err := m.checkResult(m.after(changed), byModule[m]); err != nil && problems[m] == nil {
			problems[m] = fmt.Errorf("the result in %s would not be sound: %w; move it by hand", m.dir, err)
		}
	}
	for _, s := range sites {
		involved := lo.Map(s.needs, func(n need, _ int) *module { return n.module })
		for _, m := range append(involved, lo.Map(s.edits, func(e edit, _ int) *module { return e.module })...) {
			s.err = cmp.Or(s.err, problems[m])
		}
	}
}

// checkFiles finds edits that cannot be written, and those that not every module which links to the file wants.
func checkFiles(edits []edit) map[*module]error {
	problems, wanted := map[*module]error{}, map[edit]bool{}
	for _, e := range edits {
		wanted[e] = true
	}
	for _, e := range edits {
		problems[e.module] = cmp.Or(problems[e.module], e.file.readOnly)
		for _, reader := range e.file.readers {
			if !wanted[edit{splice: e.splice, module: reader}] {
				problems[e.module] = fmt.Errorf("the module in %s reads %s too, and cannot take the same change; "+
					"give each its own copy of the file", reader.dir, e.file.path)
			}
		}
	}
	return problems
}

// after gives the module as it will be.
func (m *module) after(changed map[*file][]byte) *module {
	result := newModule(m.tree, m.dir)
	members := slices.Clone(m.members)
	for _, name := range slices.Sorted(maps.Keys(m.newFiles)) {
		members = append(members, member{entry: name, file: m.newFiles[name]})
	}
	for _, f := range members {
		if text, isChanged := changed[f.file]; isChanged {
			result.add(f.entry, parse(f.file.path, text))
		} else {
			result.add(f.entry, f.file)
		}
	}
	return result
}

func (m *module) checkResult(after *module, sites []*site) error {
	for _, f := range after.members {
		if f.file.broken != nil {
			return fmt.Errorf("%s would not parse", f.entry)
		}
	}
	for _, s := range sites {
		handsOver := func(b block) bool { return b.entry == s.entry && reference(b.expr("from")) == s.address() }
		if s.is("resource") && !slices.ContainsFunc(slices.Concat(after.all("moved"), after.all("removed")), handsOver) {
			return errors.New("its moved or removed block would be lost")
		}
	}
	// Terraform and OpenTofu may read different files.
	for _, isHidden := range []func(block) bool{block.isTofuOnly, block.isTerraformOnly} {
		hides := func(b block, _ int) bool { return isHidden(b) }
		known := flaws(lo.Reject(m.blocks, hides))
		if added := lo.Without(flaws(lo.Reject(after.blocks, hides)), known...); len(added) > 0 {
			return errors.New(added[0])
		}
	}
	return nil
}

// flaws lists what Terraform would refuse in a module, as far as a migration can be the cause.
func flaws(blocks []block) []string {
	found := lo.Map(undeclared(blocks), func(name string, _ int) string { return name + " would not be declared" })
	seen := map[string]bool{}
	declare := func(name string) {
		if seen[name] {
			found = append(found, name+" would be there twice")
		}
		seen[name] = true
	}
	for _, b := range blocks {
		switch {
		case b.isOverride():
		case b.is("resource"), b.is("provider"):
			declare(strings.TrimSuffix(b.address()+"."+b.text("alias"), "."))
		case b.is("terraform") && len(b.nested("required_providers")) > 0:
			declare("required_providers")
		}
	}
	return found
}

// undeclared gives the variables, locals and DNS or certificate resources that are used and not there.
func undeclared(blocks []block) []string {
	var declared, used []string
	for _, b := range blocks {
		switch b.Type {
		case "moved", "removed":
			continue
		case "variable":
			declared = append(declared, "var."+b.name())
		case "locals":
			declared = append(declared, lo.Map(b.parts(), func(name string, _ int) string { return "local." + name })...)
		case "resource":
			declared = append(declared, b.address())
		}
		for _, expr := range within[*hclsyntax.ScopeTraversalExpr](b.Body) {
			steps := names(expr.Traversal)
			_, isRecord := recordKinds[steps[0]]
			isKnown := isRecord || slices.Contains(zoneTypes, steps[0]) ||
				slices.Contains([]string{"var", "local", awsCertificate, sharedRecord}, steps[0])
			if isKnown && len(steps) > 1 {
				used = append(used, steps[0]+"."+steps[1])
			}
		}
	}
	return slices.Sorted(slices.Values(lo.Without(lo.Uniq(used), declared...)))
}
