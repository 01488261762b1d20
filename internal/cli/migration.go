package cli

import (
	"cmp"
	"fmt"

	"terraform-provider-shared/internal/migrate"
)

// migration is the report of migrate.
type migration struct {
	Changes      []fileChange   `json:"changes"`
	Written      bool           `json:"written"`
	Left         []leftAlone    `json:"left"`
	Unconfigured []migrate.Path `json:"unconfigured"`
	needsOwner   bool
}

type fileChange struct {
	File migrate.Path `json:"file"`
	Diff string       `json:"diff"`
}

type leftAlone struct {
	File   migrate.Path `json:"file"`
	Line   int          `json:"line"`
	What   string       `json:"what"`
	Reason string       `json:"reason"`
}

func (m *migration) needsAction() bool { return len(m.Left) > 0 || len(m.Changes) > 0 && !m.Written }

func (m *migration) show(p *page, _ bool) {
	for _, change := range m.Changes {
		p.verbatim(change.Diff + "\n")
	}
	for _, left := range m.Left {
		p.row(fmt.Sprintf("%s:%d: %s was left as it is: %s.", left.File, left.Line, cmp.Or(left.What, "The file"), left.Reason))
	}
	for _, dir := range m.Unconfigured {
		p.row(fmt.Sprintf("The module in %q has no provider block for these records. If another repository calls it, "+
			"configure the provider there with the credentials that hashicorp/aws has.", dir))
	}
	if m.needsOwner {
		p.row("No --owner was given, so set SHARED_OWNER wherever Terraform runs.")
	}
	switch {
	case len(m.Changes) > 0 && m.Written:
		p.row(fmt.Sprintf("Files written: %d. Next, run terraform init and apply, with at least Terraform 1.8 or OpenTofu 1.11.", len(m.Changes)))
	case len(m.Changes) > 0:
		p.awaitsYes()
	case len(m.Left) == 0:
		p.none("Nothing to migrate", true)
	}
}
