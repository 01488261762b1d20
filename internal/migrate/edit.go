package migrate

import (
	"bytes"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/samber/lo"
	"github.com/zclconf/go-cty/cty"
)

const indentStep = "  "

// edit replaces some bytes of a file. Its text may have either line ending.
type edit struct {
	file     *file
	from, to int
	text     string
}

func (f *file) replace(r hcl.Range, text string) edit { return edit{f, r.Start.Byte, r.End.Byte, text} }
func (f *file) insert(at int, text string) edit       { return edit{f, at, at, text} }
func (f *file) lineStart(at int) int                  { return bytes.LastIndexByte(f.text[:at], '\n') + 1 }

// lineEnd is where the line break is, or the end of the file.
func (f *file) lineEnd(at int) int {
	line, _, _ := bytes.Cut(f.text[at:], []byte("\n"))
	return at + len(bytes.TrimSuffix(line, []byte("\r")))
}

func (f *file) blank(from, to int) bool { return len(bytes.TrimSpace(f.text[from:to])) == 0 }

func (f *file) indent(at int) string {
	line := string(f.text[f.lineStart(at):at])
	return line[:len(line)-len(strings.TrimLeft(line, " \t"))]
}

func indented(text, indent string) string {
	lines := lo.Map(strings.Split(text, "\n"), func(line string, _ int) string { return lo.Ternary(line == "", "", indent+line) })
	return strings.Join(lines, "\n")
}

func formatted(text string) string { return string(hclwrite.Format([]byte(text))) }

func quoted(text string) string { return string(hclwrite.TokensForValue(cty.StringVal(text)).Bytes()) }

// remove takes an argument's line with it, unless a comment is there too.
func (f *file) remove(attribute *hclsyntax.Attribute) edit {
	from, to := attribute.SrcRange.Start.Byte, attribute.SrcRange.End.Byte
	if f.blank(f.lineStart(from), from) && f.blank(to, f.lineEnd(to)) {
		return edit{f, f.lineStart(from), to + bytes.IndexByte(f.text[to:], '\n') + 1, ""}
	}
	return edit{f, from, len(f.text) - len(bytes.TrimLeft(f.text[to:], " \t")), ""}
}

// appendLines adds to the end of a block's body, and unfolds one that is on a single line.
func (b block) appendLines(text string) []edit {
	f, opening, closing := b.file, b.OpenBraceRange.End.Byte, b.CloseBraceRange.Start.Byte
	outer := f.indent(b.TypeRange.Start.Byte)
	text = indented(text, outer+indentStep) + "\n"
	if line := f.lineStart(closing); line > opening && f.blank(line, closing) {
		return []edit{f.insert(line, text)}
	}
	if f.blank(opening, closing) {
		return []edit{{f, opening, closing, "\n" + text + outer}}
	}
	return []edit{f.insert(opening, "\n"+outer+" "), f.insert(closing, "\n"+text+outer)}
}

// followWith adds a top-level block after this one.
func (b block) followWith(text string) edit {
	return b.file.insert(b.file.lineEnd(b.CloseBraceRange.End.Byte), "\n\n"+text)
}

// appendItem adds to an object.
func (f *file) appendItem(object, last hcl.Range, text string) edit {
	closing := object.End.Byte - 1
	if line := f.lineStart(closing); line > last.End.Byte && f.blank(line, closing) {
		return f.insert(line, f.indent(last.Start.Byte)+text+"\n")
	}
	return f.insert(last.End.Byte, ", "+text)
}

func apply(edits []edit) map[Path][]byte {
	changed := map[Path][]byte{}
	for f, own := range lo.GroupBy(lo.Uniq(edits), func(e edit) *file { return e.file }) {
		slices.SortStableFunc(own, func(a, b edit) int { return a.from - b.from })
		lineBreak := lo.Ternary(2*bytes.Count(f.text, []byte("\r\n")) > bytes.Count(f.text, []byte("\n")), "\r\n", "\n")
		breaks := strings.NewReplacer("\r\n", lineBreak, "\n", lineBreak)
		var text []byte
		done := 0
		for _, e := range own {
			text = append(append(text, f.text[done:max(done, e.from)]...), breaks.Replace(e.text)...)
			done = max(done, e.to)
		}
		text = append(text, f.text[done:]...)
		// A file that passed terraform fmt still must. In any other, that would touch lines that are not ours.
		if bytes.Equal(hclwrite.Format(f.text), f.text) {
			text = hclwrite.Format(text)
		}
		changed[f.path] = text
	}
	return changed
}
