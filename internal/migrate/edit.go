package migrate

import (
	"bytes"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/samber/lo"
)

// indentStep is what new text is written with. It becomes the file's own step when it is put in.
const indentStep = "  "

var (
	firstIndent  = regexp.MustCompile(`\{\r?\n([ \t]+)\w`)
	lineComment  = regexp.MustCompile(`^\s*(#|//)`)
	lineWithText = regexp.MustCompile(`.+`)
	ownIndent    = regexp.MustCompile(`(?m)^(  )+`)
	// restOfLine takes in the whole of a comment that starts on the line.
	restOfLine = regexp.MustCompile(`^(?:[ \t,]|(?s:/\*.*?\*/))*[^\r\n]*`)
)

// splice replaces some bytes of a file. Its text may have either line ending.
type splice struct {
	file     *file
	from, to int
	text     string
}

// edit is a splice that one module needs.
type edit struct {
	splice
	module *module
}

func (f member) edit(from, to int, text string) edit {
	return edit{splice: splice{file: f.file, from: from, to: to, text: text}, module: f.module}
}

func (f member) replace(r hcl.Range, text string) edit { return f.edit(r.Start.Byte, r.End.Byte, text) }
func (f member) insert(at int, text string) edit       { return f.edit(at, at, text) }

func (f member) wrap(r hcl.Range, before, after string) []edit {
	return []edit{f.insert(r.Start.Byte, before), f.insert(r.End.Byte, after)}
}

func (f *file) lineStart(at int) int { return bytes.LastIndexByte(f.text[:at], '\n') + 1 }

// lineEnd is where the line break after an argument or a block is, or the end of the file.
func (f *file) lineEnd(at int) int { return at + len(restOfLine.Find(f.text[at:])) }

func (f *file) blank(from, to int) bool { return len(bytes.TrimSpace(f.text[from:to])) == 0 }

// indent gives the space at the start of the line.
func (f *file) indent(at int) string {
	line := string(f.text[f.lineStart(at):at])
	return line[:len(line)-len(strings.TrimLeft(line, " \t"))]
}

// indented lays out new text with the file's own step, with outer before each line.
func (f *file) indented(text, outer string) string {
	if step := firstIndent.FindSubmatch(f.text); step != nil {
		text = ownIndent.ReplaceAllStringFunc(text, func(indent string) string {
			return strings.ReplaceAll(indent, indentStep, string(step[1]))
		})
	}
	return prefixLines(text, outer)
}

func prefixLines(text, prefix string) string { return lineWithText.ReplaceAllString(text, prefix+"$0") }

// remove takes the lines of an argument or a block with it, unless something else is there too.
func (f member) remove(r hcl.Range) edit {
	from, to, text := r.Start.Byte, r.End.Byte, f.file.text
	if !f.file.blank(f.file.lineStart(from), from) || !f.file.blank(to, f.file.lineEnd(to)) {
		return f.edit(from, len(text)-len(bytes.TrimLeft(text[to:], " \t")), "")
	}
	return f.edit(f.file.lineStart(from), to+bytes.IndexByte(text[to:], '\n')+1, "")
}

// removeBlock takes an empty line after the block with it.
func (b block) removeBlock() edit {
	removal := b.remove(b.Range())
	rest := b.file.text[removal.to:]
	removal.to += len(rest) - len(bytes.TrimLeft(rest, "\r\n"))
	return removal
}

// removeArguments takes the comments above and beside each with it, since they would be about nothing.
func (b block) removeArguments(names ...string) (edits []edit) {
	for _, name := range names {
		if attribute := b.Body.Attributes[name]; attribute != nil {
			r, f := attribute.SrcRange, b.file
			if line := f.lineStart(r.Start.Byte); f.blank(line, r.Start.Byte) {
				for ; lineComment.Match(f.text[f.lineStart(line-1):line]); line = f.lineStart(line - 1) {
					r.Start.Byte = f.lineStart(line - 1)
				}
				r.End.Byte = f.lineEnd(r.End.Byte)
			}
			edits = append(edits, b.remove(r))
		}
	}
	return edits
}

// appendLines adds to the end of a block's body, and unfolds one that is on a single line.
func (b block) appendLines(text string) []edit {
	f, opening, closing := b.file, b.OpenBraceRange.End.Byte, b.CloseBraceRange.Start.Byte
	outer := f.indent(b.TypeRange.Start.Byte)
	text = f.indented(prefixLines(text, indentStep), outer) + "\n"
	if line := f.lineStart(closing); line > opening && f.blank(line, closing) {
		return []edit{b.insert(line, text)}
	}
	if f.blank(opening, closing) {
		return []edit{b.edit(opening, closing, "\n"+text+outer)}
	}
	end := len(bytes.TrimRight(f.text[:closing], " \t"))
	return []edit{b.insert(opening, "\n"+outer+" "), b.edit(end, closing, "\n"+text+outer)}
}

// addArguments puts lines after the last argument of a block.
func (b block) addArguments(lines []string) []edit {
	if len(lines) == 0 {
		return nil
	}
	previous := lo.LastOrEmpty(b.attributes()).SrcRange
	end := b.file.lineEnd(previous.End.Byte)
	if end > b.CloseBraceRange.Start.Byte {
		return b.appendLines(strings.Join(lines, "\n"))
	}
	text := prefixLines(strings.Join(lines, "\n"), b.file.indent(previous.Start.Byte))
	return []edit{b.insert(end+bytes.IndexByte(b.file.text[end:], '\n')+1, "\n"+text+"\n")}
}

// followWith adds a top-level block after this one.
func (b block) followWith(text string) edit {
	return b.insert(b.file.lineEnd(b.CloseBraceRange.End.Byte), "\n\n"+b.file.indented(text, ""))
}

// appendItem adds to an object that is written out.
func (f member) appendItem(object hclsyntax.Expression, text string) edit {
	closing := object.Range().End.Byte - 1
	if len(items(object)) == 0 {
		return f.insert(closing, text)
	}
	previous := lo.LastOrEmpty(items(object))
	end := previous.ValueExpr.Range().End.Byte
	if line := f.file.lineStart(closing); line > end && f.file.blank(line, closing) {
		return f.insert(line, f.file.indent(previous.KeyExpr.Range().Start.Byte)+text+"\n")
	}
	return f.insert(end, ", "+text)
}

// apply gives the new text of each file that is edited.
func apply(edits []edit) map[*file][]byte {
	changed := map[*file][]byte{}
	splices := lo.Uniq(lo.Map(edits, func(e edit, _ int) splice { return e.splice }))
	for f, own := range lo.GroupBy(splices, func(s splice) *file { return s.file }) {
		slices.SortStableFunc(own, func(a, b splice) int { return a.from - b.from })
		lineBreak := "\n"
		if 2*bytes.Count(f.text, []byte("\r\n")) > bytes.Count(f.text, []byte("\n")) {
			lineBreak = "\r\n"
		}
		breaks := strings.NewReplacer("\r\n", lineBreak, "\n", lineBreak)
		var text []byte
		done := 0
		for _, s := range own {
			text = append(append(text, f.text[done:max(done, s.from)]...), breaks.Replace(s.text)...)
			done = max(done, s.to)
		}
		if f.isNew {
			changed[f] = hclwrite.Format(bytes.TrimLeft(text, "\r\n"))
			continue
		}
		text = append(text, f.text[done:]...)
		// A file that passed terraform fmt still must. In any other, that would touch lines that are not ours.
		if bytes.Equal(hclwrite.Format(f.text), f.text) {
			text = hclwrite.Format(text)
		}
		changed[f] = text
	}
	return changed
}
