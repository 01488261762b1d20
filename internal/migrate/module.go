package migrate

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/samber/lo"
)

var (
	start     = hcl.InitialPos
	errOpaque = errors.New("JSON files, override files and symbolic links are not rewritten; move its records by hand")
)

type file struct {
	path Path
	text []byte
}

// module is one directory.
type module struct {
	dir    Path
	files  []*file
	blocks []block
	// opaque files are not rewritten: JSON, overrides and links. Broken ones do not parse.
	opaque, broken []*file
	callers        []call
}

// call is a module block with a local source.
type call struct {
	block
	parent *module
}

type block struct {
	*hclsyntax.Block
	file *file
}

func (b block) is(kind string, labels ...string) bool {
	return b.Type == kind && len(b.Labels) >= len(labels) && slices.Equal(b.Labels[:len(labels)], labels)
}

func (b block) name() string { return lo.LastOrEmpty(b.Labels) }

func (b block) address() string {
	return strings.TrimPrefix(b.Type+"."+strings.Join(b.Labels, "."), "resource.")
}

// expr is nil for an argument that is not set.
func (b block) expr(name string) hclsyntax.Expression {
	if attribute := b.Body.Attributes[name]; attribute != nil {
		return attribute.Expr
	}
	return nil
}

// text is empty unless the argument is a constant string.
func (b block) text(name string) string { return constant(b.expr(name)) }

func (b block) source(r hcl.Range) string { return string(r.SliceBytes(b.file.text)) }

func (b block) nested(kind string) []block {
	return lo.FilterMap(b.Body.Blocks, func(inner *hclsyntax.Block, _ int) (block, bool) { return block{inner, b.file}, inner.Type == kind })
}

func (b block) attributes() []*hclsyntax.Attribute {
	return slices.SortedFunc(maps.Values(b.Body.Attributes), func(x, y *hclsyntax.Attribute) int {
		return x.SrcRange.Start.Byte - y.SrcRange.Start.Byte
	})
}

func (m *module) all(kind string, labels ...string) []block {
	return lo.Filter(m.blocks, func(b block, _ int) bool { return b.is(kind, labels...) })
}

func load(files map[Path][]byte, links []Path) (modules []*module, left []Left) {
	byDir := map[Path]*module{}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if byDir[name.dir()] == nil {
			byDir[name.dir()] = &module{dir: name.dir()}
			modules = append(modules, byDir[name.dir()])
		}
		left = append(left, byDir[name.dir()].add(&file{name, files[name]}, slices.Contains(links, name))...)
	}
	for _, parent := range modules {
		for _, b := range parent.all("module") {
			source := b.text("source")
			if child := byDir[Path(path.Join(string(parent.dir), source))]; child != nil && isLocal(source) {
				child.callers = append(child.callers, call{b, parent})
			}
		}
	}
	return modules, left
}

func isLocal(source string) bool {
	return strings.HasPrefix(source+"/", "./") || strings.HasPrefix(source+"/", "../")
}

func (m *module) add(f *file, isLink bool) []Left {
	base, _, _ := strings.Cut(path.Base(string(f.path)), ".t")
	if isLink || path.Ext(string(f.path)) == ".json" || strings.HasSuffix("_"+base, "_override") {
		m.opaque = append(m.opaque, f)
		if bytes.Contains(f.text, []byte(awsRecord)) && bytes.Contains(f.text, []byte(validationOptions)) {
			return []Left{{File: f.path, Line: 1, Reason: errOpaque}}
		}
		return nil
	}
	parsed, problems := hclsyntax.ParseConfig(f.text, string(f.path), start)
	if problems.HasErrors() {
		m.broken = append(m.broken, f)
		reason := fmt.Errorf("it does not parse: %s. %s", problems[0].Summary, strings.TrimSuffix(problems[0].Detail, "."))
		return []Left{{File: f.path, Line: lo.FromPtr(problems[0].Subject).Start.Line, Reason: reason}}
	}
	m.files = append(m.files, f)
	for _, b := range parsed.Body.(*hclsyntax.Body).Blocks {
		m.blocks = append(m.blocks, block{b, f})
	}
	return nil
}

// checkFullyRead fails if a file that is not rewritten may concern something. A file
// does if it has all the texts of any one sign.
func (m *module) checkFullyRead(what string, signs ...[]string) error {
	if len(m.broken) > 0 {
		return fmt.Errorf("%s does not parse, and may concern it; fix that file first", m.broken[0].path)
	}
	for _, f := range m.opaque {
		has := func(text string) bool { return bytes.Contains(f.text, []byte(text)) }
		if slices.ContainsFunc(signs, func(sign []string) bool { return lo.EveryBy(sign, has) }) {
			return fmt.Errorf("%s concerns %s, and %w", f.path, what, errOpaque)
		}
	}
	return nil
}
