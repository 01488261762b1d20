// Package migrate rewrites Terraform files so that a certificate's validation
// records are shared. It is pure: text goes in, and text comes out.
//
// It changes bytes in place, so comments, layout and line endings stay. Each
// record or module call moves whole, or is left whole with a reason.
package migrate

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// Path is a file's or a directory's place in the tree, with slashes.
type Path string

func (p Path) dir() Path { return Path(path.Dir(string(p))) }

// Reads reports whether a file with this name can bear on a migration.
func Reads(name string) bool {
	return !strings.HasPrefix(name, ".") && slices.Contains([]string{".tf", ".tofu"}, path.Ext(strings.TrimSuffix(name, ".json")))
}

// Options are the user's choices.
type Options struct {
	// ProviderSource goes into required_providers.
	ProviderSource string
	// Owner, if set, goes into new provider blocks.
	Owner string
	// ModuleSource, if set, replaces terraform-aws-modules/acm. A local path is taken from the top of the tree.
	ModuleSource string
	// Links are the files that are symbolic links. Other modules read them too, so they are not rewritten.
	Links []Path
}

// ErrNoModuleSource leaves a call of terraform-aws-modules/acm as it is.
var ErrNoModuleSource = errors.New("it calls terraform-aws-modules/acm, and no source was given for the module that replaces it")

// Left is something that was not changed.
type Left struct {
	File Path
	Line int
	// What is a resource's or a module's address, or empty for a whole file.
	What   string
	Reason error
}

// Result is a whole migration.
type Result struct {
	// Files holds the new text of those that change or are new.
	Files map[Path][]byte
	Left  []Left
	// Unconfigured are the modules that need the provider and whose callers are not in the tree.
	Unconfigured []Path
}

// change is one record's or one call's move.
type change struct {
	edits []edit
	// via is the configuration of hashicorp/aws whose credentials wrote the records.
	via alias
}

// Tree migrates every module among the files.
func Tree(files map[Path][]byte, options Options) Result {
	modules, left := load(files, options.Links)
	var edits []edit
	var needs []need
	for _, m := range modules {
		for _, b := range m.blocks {
			c, err := m.move(b, options)
			var route []need
			if c != nil {
				route, err = m.route(c.via, nil)
			}
			if err != nil {
				left = append(left, Left{b.file.path, b.TypeRange.Start.Line, b.address(), err})
			} else if c != nil {
				edits, needs = append(edits, c.edits...), append(needs, route...)
			}
		}
	}
	wiring, unconfigured := wire(needs, options)
	slices.SortStableFunc(left, func(a, b Left) int { return cmp.Or(cmp.Compare(a.File, b.File), a.Line-b.Line) })
	result := Result{Files: apply(append(edits, wiring...)), Left: left, Unconfigured: unconfigured}

	// Every edit is meant to keep a file sound. If one did not, nothing is offered.
	for _, name := range slices.Sorted(maps.Keys(result.Files)) {
		if _, problems := hclsyntax.ParseConfig(result.Files[name], string(name), start); problems.HasErrors() {
			reason := fmt.Errorf("its layout could not be kept sound (%s), so no file was changed; "+
				"run terraform fmt and try again", problems[0].Summary)
			return Result{Left: append(left, Left{File: name, Line: 1, Reason: reason})}
		}
	}
	return result
}

// move gives nothing for a block that has no part in a migration.
func (m *module) move(b block, options Options) (*change, error) {
	var move func(block) (*change, error)
	switch {
	case b.is("resource", awsRecord) && m.validates(b):
		move = m.moveRecord
	case b.is("module") && publicModule.MatchString(b.text("source")):
		move = func(b block) (*change, error) { return m.moveCall(b, options.ModuleSource) }
	default:
		return nil, nil
	}
	if err := m.checkFullyRead(b.address(), []string{b.address()}, []string{b.Labels[0], strconv.Quote(b.name())}); err != nil {
		return nil, err
	}
	return move(b)
}
