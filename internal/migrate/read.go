package migrate

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/samber/lo"
)

const maxFileSize = 16 << 20

// Path is the place of a file or a folder, from the top of the tree and with slashes.
type Path string

func (p Path) dir() Path                  { return Path(path.Dir(string(p))) }
func (p Path) base() string               { return path.Base(string(p)) }
func (p Path) join(relative string) Path  { return Path(path.Join(string(p), relative)) }
func (p Path) hasSuffix(text string) bool { return strings.HasSuffix(string(p), text) }

func (p Path) isWithin(dir Path) bool {
	if dir == "." {
		return !strings.HasPrefix(string(p)+"/", "../")
	}
	return strings.HasPrefix(string(p)+"/", string(dir)+"/")
}

func isLocal(source string) bool {
	return strings.HasPrefix(source+"/", "./") || strings.HasPrefix(source+"/", "../")
}

var (
	configurationName = regexp.MustCompile(`^[^.].*\.(tf|tofu)(\.json)?$`)
	supportingName    = regexp.MustCompile(`\.(hcl|tfvars|(tfvars|tftest|tofutest)\.json)$|^\.terraform-version$`)
	templateName      = regexp.MustCompile(`\.(tf|tofu)\.(j2|jinja2?|erb|tpl|tftpl|tmpl|template)$`)
	dataName          = regexp.MustCompile(`\.(ya?ml|json|csv)$`)
	decodesFile       = regexp.MustCompile(`(yaml|json|csv)decode\(\s*(template)?file\(`)
	localSource       = regexp.MustCompile(`source"?\s*[=:]\s*"(\.\.?/[^"]*)"`)
)

// Tree is what a migration knows of a repository. A real path is one with every symbolic link resolved.
type Tree struct {
	// Top is the real path of the repository on disk.
	Top string
	// Text holds each file under its real path.
	Text map[Path][]byte

	// entries and folders give the real path behind each file's name, and behind each local module source.
	entries, folders map[Path]Path
	unreadable       map[Path]error
	options          Options
	visited          map[Path]bool
	// hidden are folders, and data are files that a configuration may decode. Both are passed over at first.
	hidden, data []Path
	// rendered are the files that some tool makes from a template beside them. They need not be there yet.
	rendered []Path
}

// Read reads every folder under dir that is not hidden, and the local modules that those call or the options name.
func Read(dir string, options Options) (*Tree, error) {
	if options.WriteModule && !isLocal(options.ModuleSource) {
		return nil, errors.New("--write-module needs a local folder to write to, such as --module-source ./modules/acm")
	}
	top, err := filepath.Abs(dir)
	if err == nil {
		top, err = filepath.EvalSymlinks(top)
	}
	if info, statErr := os.Stat(top); err != nil || statErr != nil || !info.IsDir() {
		return nil, fmt.Errorf("%q is not a directory; give the top of a Terraform repository", dir)
	}
	t := &Tree{
		Top: top, Text: map[Path][]byte{}, entries: map[Path]Path{}, folders: map[Path]Path{},
		unreadable: map[Path]error{}, visited: map[Path]bool{}, options: options,
	}
	t.readFolder(".")
	if len(t.entries)+len(t.unreadable) == 0 {
		return nil, fmt.Errorf("there are no Terraform files under %q; give the top of a Terraform repository", dir)
	}
	if isLocal(options.ModuleSource) {
		t.readSource(Path(".").join(options.ModuleSource))
	}
	t.readData()
	return t, nil
}

// readData reads the data files of each format that some configuration decodes.
func (t *Tree) readData() {
	formats := map[string]bool{}
	for _, text := range t.Text {
		for _, match := range decodesFile.FindAllSubmatch(text, -1) {
			formats["."+string(match[1])] = true
		}
	}
	formats[".yml"] = formats[".yaml"]
	for _, name := range t.data {
		if formats[path.Ext(string(name))] {
			t.readFile(name, false)
			delete(t.unreadable, name) // Nothing says that this one is an input.
		}
	}
}

// skipped gives the hidden folders whose Terraform files mention ACM and were not read.
func (t *Tree) skipped() []Path {
	return lo.Filter(t.hidden, func(dir Path, _ int) bool {
		folder := os.DirFS(t.OnDisk(dir))
		own, _ := fs.Glob(folder, "*.tf")
		below, _ := fs.Glob(folder, "*/*.tf")
		return !t.visited[dir] && slices.ContainsFunc(append(own, below...), func(name string) bool {
			text, _ := fs.ReadFile(folder, name)
			return strings.Contains(string(text), "acm")
		})
	})
}

// OnDisk gives the name under which to open a path.
func (t *Tree) OnDisk(p Path) string { return filepath.Join(t.Top, filepath.FromSlash(string(p))) }

func (t *Tree) resolve(p Path) (Path, error) {
	target, err := filepath.EvalSymlinks(t.OnDisk(p))
	if err != nil {
		return p, err
	}
	relative, err := filepath.Rel(t.Top, target)
	return Path(filepath.ToSlash(relative)), err
}

func (t *Tree) readSource(source Path) {
	if dir, err := t.resolve(source); err == nil {
		t.folders[source] = dir
		if info, err := os.Stat(t.OnDisk(dir)); err == nil && info.IsDir() {
			t.readFolder(dir)
		}
	}
}

func (t *Tree) readFolder(dir Path) {
	if t.visited[dir] {
		return
	}
	t.visited[dir] = true
	entries, err := os.ReadDir(t.OnDisk(dir))
	if err != nil {
		t.unreadable[dir] = err
	}
	for _, entry := range entries {
		switch name := entry.Name(); {
		case entry.IsDir() && (!dir.isWithin(".") || name == "node_modules"):
		case entry.IsDir() && strings.HasPrefix(name, "."):
			t.hidden = append(t.hidden, dir.join(name))
		case entry.IsDir():
			t.readFolder(dir.join(name))
		case dataName.MatchString(name) && !configurationName.MatchString(name) && !supportingName.MatchString(name):
			t.data = append(t.data, dir.join(name))
		case templateName.MatchString(name):
			t.rendered = append(t.rendered, dir.join(strings.TrimSuffix(name, path.Ext(name))))
			t.readFile(dir.join(name), entry.Type() == fs.ModeSymlink)
		case configurationName.MatchString(name), supportingName.MatchString(name):
			t.readFile(dir.join(name), entry.Type() == fs.ModeSymlink)
		}
	}
}

func (t *Tree) readFile(name Path, isLink bool) {
	target := name
	if isLink {
		target, _ = t.resolve(name) // A broken link fails below.
	}
	t.entries[name] = target
	info, err := os.Stat(t.OnDisk(target))
	if err == nil && (!info.Mode().IsRegular() || info.Size() > maxFileSize) {
		err = fmt.Errorf("it is not a plain file of at most %d MB", maxFileSize>>20)
	}
	if err == nil {
		t.Text[target], err = os.ReadFile(t.OnDisk(target))
	}
	if err != nil {
		t.unreadable[target] = err
	}
	if configurationName.MatchString(name.base()) {
		for _, match := range localSource.FindAllSubmatch(t.Text[target], -1) {
			t.readSource(name.dir().join(string(match[1])))
		}
	}
}
