// Package migrate rewrites Terraform files so that a certificate's validation records are shared.
// Read takes in a repository, and Plan gives the new text of its files. Neither writes anything.
//
// A site is a record or a module call that looks like validation. It is recognised by where its value comes from
// (origin.go), and its expressions are wrapped rather than understood. Bytes are changed in place, so comments,
// layout and line endings stay. The result is then parsed and checked (check.go). Each site moves whole, or is left
// whole with a reason.
package migrate

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/samber/lo"
)

// Options are the user's choices.
type Options struct {
	// ProviderSource goes into required_providers.
	ProviderSource string
	// Owner, if set, goes into new provider blocks. It may hold {path} and ${terraform.workspace}.
	Owner string
	// ModuleSource, if set, replaces terraform-aws-modules/acm. A local path is taken from the top of the tree.
	ModuleSource string
	// WriteModule creates the module at a local ModuleSource that is not there.
	WriteModule bool
}

// Left is something that was not changed.
type Left struct {
	File Path `json:"file"`
	Line int  `json:"line"`
	// What is a resource's or a module's address, or empty for a whole file.
	What   string `json:"what"`
	Reason string `json:"reason"`
}

// Generate holds lines that the user must put beside a generate block of Terragrunt's.
type Generate struct {
	File  Path   `json:"file"`
	Line  int    `json:"line"`
	Lines string `json:"lines"`
}

// Result is a whole migration. Its JSON form is part of the user interface.
type Result struct {
	// Files holds the new text of those that change or are new, by real path.
	Files map[Path][]byte `json:"-"`
	// Rewritten counts the sites that move.
	Rewritten  int        `json:"rewritten"`
	Left       []Left     `json:"left"`
	Terragrunt []Generate `json:"terragrunt"`
	// Unconfigured are the modules that need the provider and whose callers are not in the tree.
	Unconfigured []Path `json:"unconfigured"`
	// Notes are sentences about what to look out for.
	Notes []string `json:"notes"`
}

// Plan migrates every module in the tree.
func (t *Tree) Plan() Result {
	modules, options := t.load(), t.options
	left := slices.Concat(t.attachTerragrunt(modules, options), t.unseen(modules))
	sites := lo.FlatMap(modules, func(m *module, _ int) []*site { return m.sites(options) })
	acm := findReplacement(t, modules, options)
	usesRoute53 := route53Users(modules, sites)
	for _, s := range sites {
		if s.err == nil {
			s.err = s.rewrite(acm, usesRoute53)
		}
	}
	w, changed := settle(sites, options)

	result := Result{Files: map[Path][]byte{}, Unconfigured: lo.Uniq(w.unconfigured)}
	if slices.ContainsFunc(modules, acm.isCalled) || slices.ContainsFunc(left, func(l Left) bool {
		return l.What == unitSource
	}) {
		maps.Copy(result.Files, acm.files)
	}
	for f, text := range changed {
		result.Files[f.path] = text
	}
	result.Notes = w.notes(result.Files)
	// A file that several modules link to counts once.
	for _, s := range lo.UniqBy(sites, func(s *site) string { return s.place() + s.address() }) {
		if s.err != nil {
			left = append(left, Left{File: s.file.path, Line: s.line(), What: s.address(), Reason: s.err.Error()})
			continue
		}
		result.Rewritten++
		for _, note := range s.notes {
			result.Notes = append(result.Notes, s.place()+": "+note)
		}
	}
	result.Left = lo.UniqBy(left, func(l Left) Left { return Left{File: l.File, Line: l.Line, What: l.What} })
	slices.SortStableFunc(result.Left, func(a, b Left) int { return cmp.Or(cmp.Compare(a.File, b.File), a.Line-b.Line) })
	result.Terragrunt = lo.Map(lo.Uniq(w.generators), func(g *generator, _ int) Generate { return w.linesFor(g) })
	for _, dir := range t.skipped() {
		result.Notes = append(result.Notes, fmt.Sprintf("The hidden folder %q was skipped. Run migrate on it too.", dir))
	}
	return result
}

func (s *site) rewrite(acm replacement, usesRoute53 map[*module]bool) error {
	via, err := s.config(cmp.Or(recordKinds[s.kind()].provider, "aws"))
	if err = cmp.Or(s.file.readOnly, s.checkNotOverridden(), err); err != nil {
		return err
	}
	via.besideRoute53 = via.provider == "cloudflare" &&
		slices.ContainsFunc(s.module.lineage(), func(m *module) bool { return usesRoute53[m] })
	if s.needs, err = s.module.route(via); err != nil {
		return err
	}
	if err = s.checkDomainsInZone(); err != nil {
		return err
	} else if s.is("module") {
		err = s.rewriteCall(acm)
	} else {
		err = cmp.Or(s.rewriteRecord(via), s.module.checkPins(movesBetweenTypes))
	}
	for _, e := range s.edits {
		err = cmp.Or(err, e.file.readOnly)
	}
	return err
}

// route53Users are the modules in which this provider serves Route 53, or may come to.
func route53Users(modules []*module, sites []*site) map[*module]bool {
	users := map[*module]bool{}
	for _, m := range modules {
		users[m] = slices.ContainsFunc(m.all("provider", "shared"), func(b block) bool {
			return len(b.nested("cloudflare")) == 0
		})
	}
	for _, s := range sites {
		if recordKinds[s.kind()].provider == "aws" || publicModule.MatchString(s.text("source")) {
			for _, m := range s.module.lineage() {
				users[m] = true
			}
		}
	}
	return users
}

// settle leaves out sites until the result passes its checks. Each round drops at least one.
func settle(sites []*site, options Options) (*wiring, map[*file][]byte) {
	isLeft := func(s *site) bool { return s.err != nil }
	for {
		sites = slices.DeleteFunc(slices.Clone(sites), isLeft)
		w := wire(sites, options)
		if slices.ContainsFunc(sites, isLeft) {
			continue
		}
		edits := append(lo.FlatMap(sites, func(s *site, _ int) []edit { return s.edits }), w.edits...)
		changed := apply(edits)
		if check(sites, edits, changed); !slices.ContainsFunc(sites, isLeft) {
			return w, changed
		}
	}
}

// unseen names the files and folders that could not be read, and the inputs and templates that hold validation records.
func (t *Tree) unseen(modules []*module) (left []Left) {
	for name, err := range t.unreadable {
		left = append(left, *unreadable(name, err))
	}
	for _, m := range modules {
		for _, f := range m.members {
			if f.file.broken != nil {
				left = append(left, *f.file.broken)
			}
		}
	}
	for name, target := range t.entries {
		at := targetInText.FindIndex(t.Text[target])
		if at != nil && !configurationName.MatchString(name.base()) && !testName.MatchString(name.base()) {
			left = append(left, Left{
				File: target, Line: 1 + bytes.Count(t.Text[target][:at[0]], []byte("\n")),
				Reason: "it gives a validation record as an input or in a template; " +
					"see that a shared_validation_record writes it",
			})
		}
	}
	return left
}

func (w *wiring) notes(files map[Path][]byte) []string {
	notes := []string{}
	if w.options.Owner == "" && len(w.edits) > 0 {
		notes = append(notes, "No --owner was given, so set SHARED_OWNER wherever Terraform runs.")
	}
	if roots := len(lo.Uniq(w.owned)); roots > 1 && !strings.Contains(w.options.Owner, pathPlaceholder) {
		notes = append(notes, fmt.Sprintf("%d roots get the same owner. To tell their claims apart, put %s in --owner.",
			roots, pathPlaceholder))
	}
	written := fmt.Sprint(slices.Collect(maps.Values(w.generated)), lo.Map(w.edits, func(e edit, _ int) string {
		return e.text
	}))
	if strings.Contains(written, "dns_role {") {
		notes = append(notes, "A dns_role block was written. It takes the place of SHARED_DNS_ROLE_ARN.")
	}
	if strings.Contains(written, mayNotSee) {
		notes = append(notes, "Where a new provider block says so, give each account's certificates a block with its "+
			"credentials and a dns_role.")
	}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if name.hasSuffix(overrideFile) {
			notes = append(notes, fmt.Sprintf("Commit %s, even if .gitignore lists override files.", name))
		}
	}
	for _, m := range lo.Uniq(lo.Map(w.edits, func(e edit, _ int) *module { return e.module })) {
		if len(m.all("mock_provider")) > 0 && len(m.all("mock_provider", "shared")) == 0 {
			notes = append(notes, fmt.Sprintf(`The tests in %q mock providers. Add a mock_provider "shared" to them.`, m.dir))
		}
	}
	return notes
}
