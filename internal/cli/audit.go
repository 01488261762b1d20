package cli

import (
	"context"
	"fmt"
	"time"

	"terraform-provider-shared/internal/claims"
	"terraform-provider-shared/internal/ledger"
)

type auditCommand struct{}

type findings []finding

type finding struct {
	Kind         claims.FindingKind `json:"kind"`
	Name         ledger.Name        `json:"name"`
	ZoneID       claims.ZoneID      `json:"zone_id,omitempty"`
	Certificate  string             `json:"certificate_arn,omitempty"`
	RenewalStart string             `json:"renewal_starts,omitempty"`
	Problem      string             `json:"problem"`
	Action       string             `json:"action"`
}

func (auditCommand) run(ctx context.Context, survey *claims.Survey) report {
	all := findings{}
	for _, found := range survey.Audit(ctx) {
		one := finding{Kind: found.Kind, Name: found.Name, ZoneID: found.Zone, Problem: found.Problem, Action: found.Action}
		if found.Certificate != (claims.ARN{}) {
			one.Certificate, one.RenewalStart = found.Certificate.String(), found.RenewalStart.UTC().Format(time.DateOnly)
		}
		all = append(all, one)
	}
	return all
}

func (f findings) needsAction() bool { return len(f) > 0 }

func (f findings) show(page *page, complete bool) {
	if len(f) == 0 {
		page.none("No findings", complete)
		return
	}
	for _, one := range f {
		page.row(fmt.Sprintf("%s: %s", one.Kind, one.Name))
		if one.ZoneID != "" {
			page.row("  Zone:", string(one.ZoneID))
		}
		if one.Certificate != "" {
			page.row("  Certificate:", one.Certificate)
			page.row("  Renewal starts:", one.RenewalStart)
		}
		page.row("  Problem:", one.Problem)
		page.row("  What to do:", one.Action)
		page.row()
	}
	page.row(fmt.Sprintf("Findings: %d.", len(f)))
}
