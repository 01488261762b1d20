package cli

import (
	"encoding/json"
	"fmt"
	"io"
	"text/tabwriter"

	"terraform-provider-shared/internal/fleet"
	"terraform-provider-shared/internal/text"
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
	gaps, notes   []string
	otherAccounts int
	withoutAWS    bool
	resolverOff   bool
	// checked is nil for a command that calls no service.
	checked *fleet.Checked
}

func describeChecked(c fleet.Checked) string {
	if len(c.Accounts) == 0 {
		return fmt.Sprintf("Checked %s, and no certificates.", counted(c.Zones, "zone"))
	}
	return fmt.Sprintf("Checked %s and %s, in %s (%s).", counted(c.Zones, "zone"),
		counted(c.Certificates, "certificate"), counted(len(c.Accounts), "account"), text.List(c.Accounts))
}

func counted(number int, noun string) string {
	if number == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", number, noun)
}

func (o outcome) write(stdout io.Writer, asJSON bool) error {
	if renewals, ok := o.report.(*renewalReport); ok && renewals.Prometheus {
		return writeMetrics(stdout, renewals.certificates, o)
	}
	if asJSON {
		return o.writeJSON(stdout)
	}
	p := &page{out: stdout, columns: tabwriter.NewWriter(stdout, 0, 0, 2, ' ', 0)}
	o.show(p, len(o.gaps) == 0)
	if o.otherAccounts > 0 {
		p.line("Records of other accounts' certificates, which are out of scope: %d.", o.otherAccounts)
	}
	for _, note := range o.notes {
		p.row(note)
	}
	if o.checked != nil {
		p.row(describeChecked(*o.checked))
	}
	return p.columns.Flush()
}

func (o outcome) writeJSON(stdout io.Writer) error {
	whole := struct {
		Result        report         `json:"result"`
		Totals        *totals        `json:"totals,omitempty"`
		OtherAccounts int            `json:"other_accounts"`
		Checked       *fleet.Checked `json:"checked,omitempty"`
		Notes         []string       `json:"notes,omitempty"`
		Complete      bool           `json:"complete"`
		Gaps          []string       `json:"gaps"`
	}{
		Result: o.report, OtherAccounts: o.otherAccounts, Checked: o.checked, Notes: o.notes,
		Complete: len(o.gaps) == 0, Gaps: append([]string{}, o.gaps...),
	}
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
