package cli

import (
	"encoding/json"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"
	"text/tabwriter"
	"unicode"
	"unicode/utf16"
)

// report is a command's result. Its JSON form is part of the user interface.
type report interface {
	// show prints it for people. With complete false, it must not read as clean.
	show(page *page, complete bool)
	needsAction() bool
}

// outcome is a report with what every command adds to it.
type outcome struct {
	report
	gaps          []string
	otherAccounts int
}

func (o outcome) write(stdout io.Writer, asJSON bool) error {
	if !asJSON {
		p := &page{stdout, tabwriter.NewWriter(stdout, 0, 0, 2, ' ', 0)}
		o.show(p, len(o.gaps) == 0)
		if o.otherAccounts > 0 {
			p.row(fmt.Sprintf("Records of other accounts' certificates, which are out of scope: %d.", o.otherAccounts))
		}
		return p.columns.Flush()
	}
	whole := struct {
		Result        report   `json:"result"`
		Totals        *totals  `json:"totals,omitempty"`
		OtherAccounts int      `json:"other_accounts"`
		Complete      bool     `json:"complete"`
		Gaps          []string `json:"gaps"`
	}{Result: o.report, OtherAccounts: o.otherAccounts, Complete: len(o.gaps) == 0, Gaps: append([]string{}, o.gaps...)}
	if covered, ok := o.report.(coverage); ok {
		whole.Totals = new(covered.totals())
	}
	encoded, err := json.MarshalIndent(whole, "", "  ")
	if err != nil {
		return err
	}
	_, err = fmt.Fprintln(stdout, printableJSON(string(encoded)))
	return err
}

// page lays out text, all of which may come from DNS.
type page struct {
	out     io.Writer
	columns *tabwriter.Writer
}

// layout finds the stretches of text between tabs and line breaks.
var layout = regexp.MustCompile(`(?:[^\t\r\n]|\r[^\t\r\n])+`)

// verbatim keeps tabs and line breaks, so that a diff still applies.
func (p *page) verbatim(text string) {
	_ = p.columns.Flush()
	_, _ = io.WriteString(p.out, layout.ReplaceAllStringFunc(text, printable))
}

func (p *page) row(cells ...string) {
	for i, cell := range cells {
		cells[i] = printable(cell)
	}
	_, _ = fmt.Fprintln(p.columns, strings.Join(cells, "\t"))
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

// printable escapes what could drive a terminal.
func printable(text string) string {
	return escape(text, func(r rune) string { return strings.Trim(strconv.QuoteRuneToASCII(r), "'") })
}

// printableJSON does the same for what encoding/json lets through, such as C1 controls.
func printableJSON(encoded string) string {
	return escape(encoded, func(r rune) (escaped string) {
		if r == '\n' {
			return "\n"
		}
		for _, unit := range utf16.Encode([]rune{r}) {
			escaped += fmt.Sprintf(`\u%04x`, unit)
		}
		return escaped
	})
}

func escape(text string, spell func(rune) string) string {
	var escaped strings.Builder
	for _, r := range text {
		if unicode.IsPrint(r) {
			escaped.WriteRune(r)
		} else {
			escaped.WriteString(spell(r))
		}
	}
	return escaped.String()
}
