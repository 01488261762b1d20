package cli

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"
	"github.com/natefinch/atomic"

	"terraform-provider-shared/internal/ledger"
	"terraform-provider-shared/internal/migrate"
)

const maxTerraformFile = 16 << 20

type migrateCommand struct {
	Dir          string       `arg:"" optional:"" default:"." help:"The top of the repository. Defaults to the current directory."`
	Owner        ledger.Owner `placeholder:"LABEL" help:"The owner for new provider blocks. It is public in DNS."`
	ModuleSource moduleSource `placeholder:"SOURCE" help:"The source that replaces terraform-aws-modules/acm. A local path starts at DIR."`
	confirmation
}

type moduleSource string

func parseModuleSource(text string) (moduleSource, error) {
	text = strings.TrimSpace(text)
	if text == "" {
		return "", errors.New("the source is empty; give one such as ./modules/acm")
	}
	return moduleSource(text), nil
}

func (p Program) migrate(c migrateCommand, asJSON bool) ExitCode {
	files, links, err := readTree(c.Dir)
	if err != nil {
		return p.fail(err)
	}
	result := migrate.Tree(files, migrate.Options{
		ProviderSource: p.Source, Owner: string(c.Owner), ModuleSource: string(c.ModuleSource), Links: links,
	})
	report := &migration{Changes: []fileChange{}, Left: []leftAlone{}, Unconfigured: append([]migrate.Path{}, result.Unconfigured...)}
	for _, item := range result.Left {
		report.Left = append(report.Left, leftAlone{item.File, item.Line, item.What, explainLeft(item.Reason)})
	}
	changed := slices.Sorted(maps.Keys(result.Files))
	for _, name := range changed {
		before := "a/" + string(name)
		if files[name] == nil {
			before = "/dev/null"
		}
		diff := udiff.Unified(before, "b/"+string(name), string(files[name]), string(result.Files[name]))
		report.Changes = append(report.Changes, fileChange{name, diff})
	}
	report.needsOwner = c.Owner == "" && len(changed) > 0
	if c.Yes {
		if err := writeAll(c.Dir, changed, files, result.Files); err != nil {
			return p.fail(err)
		}
		report.Written = true
	}
	return p.finish(outcome{report: report}, asJSON)
}

func explainLeft(reason error) string {
	if errors.Is(reason, migrate.ErrNoModuleSource) {
		return reason.Error() + "; pass --module-source"
	}
	return reason.Error()
}

// readTree skips hidden directories, such as .terraform.
func readTree(dir string) (files map[migrate.Path][]byte, links []migrate.Path, err error) {
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return nil, nil, fmt.Errorf("%q is not a directory; give the top of a Terraform repository", dir)
	}
	files, tree := map[migrate.Path][]byte{}, os.DirFS(dir)
	err = fs.WalkDir(tree, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && name != "." && strings.HasPrefix(entry.Name(), "."):
			return fs.SkipDir
		case entry.IsDir() || !migrate.Reads(entry.Name()):
			return nil
		}
		if info, err := fs.Stat(tree, name); err != nil || !info.Mode().IsRegular() || info.Size() > maxTerraformFile {
			return fmt.Errorf("%s is not a readable file of at most %d MB; move it away first", name, maxTerraformFile>>20)
		}
		if entry.Type() == fs.ModeSymlink {
			links = append(links, migrate.Path(name))
		}
		files[migrate.Path(name)], err = fs.ReadFile(tree, name)
		return err
	})
	if err == nil && len(files) == 0 {
		err = fmt.Errorf("there are no Terraform files under %q; give the top of a Terraform repository", dir)
	}
	return files, links, err
}

// writeAll puts back what it wrote if one file fails, since a module that is half renamed does not plan.
func writeAll(dir string, names []migrate.Path, before, after map[migrate.Path][]byte) error {
	for i, name := range names {
		if err := writeFile(filepath.Join(dir, string(name)), after[name]); err != nil {
			for _, done := range names[:i] {
				err = errors.Join(err, writeFile(filepath.Join(dir, string(done)), before[done]))
			}
			return fmt.Errorf("writing %s failed, so the other files were put back: %w", name, err)
		}
	}
	return nil
}

// writeFile removes the file if text is nil.
func writeFile(name string, text []byte) error {
	if text == nil {
		return os.Remove(name)
	}
	if _, err := os.Stat(name); err != nil {
		// The atomic write takes its mode from the file that it replaces.
		if err := os.WriteFile(name, nil, 0o666); err != nil { //nolint:gosec // The umask applies, as for any source file.
			return err
		}
	}
	return atomic.WriteFile(name, bytes.NewReader(text))
}
