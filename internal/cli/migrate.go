package cli

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/aymanbagabas/go-udiff"
	"github.com/natefinch/atomic"

	"terraform-provider-shared/internal/ledger"
	"terraform-provider-shared/internal/migrate"
	"terraform-provider-shared/internal/text"
)

type migrateCommand struct {
	Dir          string       `arg:"" optional:"" default:"." help:"The top of the repository, if not this directory."`
	Owner        ledger.Owner `placeholder:"LABEL" help:"The roots' owner, public in DNS. {path} is each root's folder."`
	ModuleSource moduleSource `placeholder:"SOURCE" help:"Replaces terraform-aws-modules/acm. A path starts at DIR."`
	WriteModule  bool         `help:"Write this project's acm module to --module-source, if that folder is not there."`
	confirmation
}

type moduleSource string

// plainFolder matches what is too short for a registry address, and has no host.
var plainFolder = regexp.MustCompile(`^[\w-]+(/[\w-]+)?/?$`)

func parseModuleSource(typed string) (moduleSource, error) {
	source := text.Trim(typed)
	switch {
	case source == "":
		return "", errors.New("the source is empty; give one such as ./modules/acm")
	case plainFolder.MatchString(source):
		return "", fmt.Errorf("a local source starts with a dot; give ./%s", source)
	}
	return moduleSource(source), nil
}

func (p Program) migrate(ctx context.Context, c migrateCommand, asJSON bool) ExitCode {
	tree, err := migrate.Read(c.Dir, migrate.Options{
		ProviderSource: p.Source, Owner: string(c.Owner), ModuleSource: string(c.ModuleSource), WriteModule: c.WriteModule,
	})
	if err != nil {
		return p.fail(err)
	}
	report := &migration{Result: tree.Plan(), Changes: []fileChange{}}
	changed := slices.Sorted(maps.Keys(report.Files))
	for _, name := range changed {
		before := "a/" + string(name)
		if tree.Text[name] == nil {
			before = "/dev/null"
		}
		diff := udiff.Unified(before, "b/"+string(name), string(tree.Text[name]), string(report.Files[name]))
		report.Changes = append(report.Changes, fileChange{File: name, Diff: diff})
	}
	if c.Yes {
		if err := writeAll(tree, changed, report.Files); err != nil {
			return p.fail(err)
		}
		report.Written = true
	}
	return p.finish(ctx, outcome{report: report}, asJSON)
}

// writeAll puts back what it wrote if one file fails, since a module that is half renamed does not plan.
func writeAll(tree *migrate.Tree, names []migrate.Path, after map[migrate.Path][]byte) error {
	for i, name := range names {
		if err := writeFile(tree.OnDisk(name), after[name]); err != nil {
			for _, done := range names[:i] {
				err = errors.Join(err, writeFile(tree.OnDisk(done), tree.Text[done]))
			}
			return fmt.Errorf("writing %s failed, so the other files were put back: %w", name, err)
		}
	}
	return nil
}

// writeFile removes the file if its content is nil.
//
//nolint:gosec // The umask applies to new files and folders, as for any source file.
func writeFile(name string, content []byte) error {
	if content == nil {
		return os.Remove(name)
	}
	if _, err := os.Stat(name); err == nil {
		return atomic.WriteFile(name, bytes.NewReader(content)) // It keeps the file's mode.
	}
	if err := os.MkdirAll(filepath.Dir(name), 0o777); err != nil {
		return err
	}
	return os.WriteFile(name, content, 0o666)
}

// migration is the report of migrate.
type migration struct {
	Changes []fileChange `json:"changes"`
	Written bool         `json:"written"`
	migrate.Result
}

type fileChange struct {
	File migrate.Path `json:"file"`
	Diff string       `json:"diff"`
}

func (m *migration) needsAction() bool {
	return len(m.Left)+len(m.Terragrunt) > 0 || len(m.Changes) > 0 && !m.Written
}

func (m *migration) show(p *page, _ bool) {
	if len(m.Changes)+len(m.Left)+len(m.Notes) == 0 {
		p.none("Nothing to migrate", true)
		return
	}
	for _, change := range m.Changes {
		p.verbatim(change.Diff + "\n")
	}
	for _, generate := range m.Terragrunt {
		p.row(fmt.Sprintf("%s:%d: Terragrunt generates the providers here. Before you apply, add these lines "+
			"after that generate block:", generate.File, generate.Line))
		p.verbatim("\n" + generate.Lines + "\n")
	}
	for _, left := range m.Left {
		what := cmp.Or(left.What, "The file")
		p.row(fmt.Sprintf("%s:%d: %s was left as it is: %s.", left.File, left.Line, what, left.Reason))
	}
	for _, dir := range m.Unconfigured {
		p.row(fmt.Sprintf("The module in %q has no provider block for these records. Wherever it is run or called, "+
			"configure the provider with an owner and the credentials of hashicorp/aws, and with a cloudflare block "+
			"if the zone is there.", dir))
	}
	for _, note := range m.Notes {
		p.row(note)
	}
	p.row(fmt.Sprintf("Sites found: %d. Rewritten: %d. Left: %d.", m.Rewritten+len(m.Left), m.Rewritten, len(m.Left)))
	switch {
	case len(m.Changes) > 0 && m.Written:
		p.row(fmt.Sprintf("Files written: %d. Next, run terraform init and apply, "+
			"with at least Terraform 1.8 or OpenTofu 1.11.", len(m.Changes)))
	case len(m.Changes) > 0:
		p.awaitsYes()
	}
}
