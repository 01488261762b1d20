package cli

import (
	"fmt"
	"io"
	"regexp"
	"strings"
	"text/tabwriter"
	"unicode/utf16"

	"terraform-provider-shared/internal/text"

	"github.com/fatih/color"
)

// page lays out text, all of which may come from DNS.
type page struct {
	out     io.Writer
	columns *tabwriter.Writer
}

// layout finds the stretches of text between tabs and line breaks.
var layout = regexp.MustCompile(`(?:[^\t\r\n]|\r[^\t\r\n])+`)

// verbatim keeps tabs and line breaks, so that a diff still applies.
func (p *page) verbatim(diff string) {
	_ = p.columns.Flush()
	_, _ = io.WriteString(p.out, layout.ReplaceAllStringFunc(diff, text.Printable))
}

func (p *page) row(cells ...string) { p.coloredRow(nil, cells...) }

func (p *page) line(format string, args ...any) { p.row(fmt.Sprintf(format, args...)) }

// coloredRow colours the last cell, on a terminal only. In any other cell, the escapes would shift the columns.
func (p *page) coloredRow(paint *color.Color, cells ...string) {
	for i, cell := range cells {
		cells[i] = text.Printable(cell)
	}
	if last := len(cells) - 1; paint != nil && isTerminal(p.out) {
		cells[last] = paint.Sprint(cells[last])
	}
	_, _ = fmt.Fprintln(p.columns, strings.Join(cells, "\t"))
}

// detail prints a labelled line under a heading, unless it is empty.
func (p *page) detail(label, value string) {
	if value != "" {
		p.row("  "+label+":", value)
	}
}

// awaitsYes ends a plan.
func (p *page) awaitsYes() {
	p.row()
	p.row("Nothing was changed. Add --yes to carry this out.")
}

// none says that a command found nothing.
func (p *page) none(message string, complete bool) {
	if !complete {
		message += " in what could be seen"
	}
	p.row(message + ".")
}

// printableJSON escapes what encoding/json lets through, such as C1 controls.
func printableJSON(encoded string) string {
	return text.Escape(encoded, func(r rune) (escaped string) {
		if r == '\n' {
			return "\n"
		}
		for _, unit := range utf16.Encode([]rune{r}) {
			escaped += fmt.Sprintf(`\u%04x`, unit)
		}
		return escaped
	})
}

// either picks one of two words.
func either(condition bool, yes, no string) string {
	if condition {
		return yes
	}
	return no
}

func andMore(count int) string { return either(count > 0, fmt.Sprintf(" and %d more", count), "") }
