package cli

import (
	"cmp"
	"context"
	"errors"

	"github.com/samber/lo"

	"terraform-provider-shared/internal/claims"
	"terraform-provider-shared/internal/doctor"
	"terraform-provider-shared/internal/fleet"
	"terraform-provider-shared/internal/setup"
)

type doctorCommand struct {
	Yes bool `help:"Also make the checks that write. They use one random name, and delete it again."`
}

func (p Program) doctor(ctx context.Context, line grammar, command doctorCommand) ExitCode {
	if len(line.Zone) != 1 || len(line.Name) > 0 {
		return p.fail(errors.New("doctor checks one zone; give --zone once, with its name or id, and no --name"))
	}
	settings, progress, err := p.settings(line.connectFlags)
	if err != nil {
		return p.fail(err)
	}
	connect := func(ctx context.Context) (*claims.Engine, error) { return setup.Connect(ctx, settings) }
	report, err := doctor.Run(ctx, doctor.Request{Connect: connect, Zone: line.Zone[0], Write: command.Yes})
	progress.clear()
	if err != nil {
		return p.fail(err)
	}
	for i, check := range report.Results {
		if check.Err != nil {
			report.Results[i].Remedy = cmp.Or(check.Remedy, advice(check.Err))
		}
	}
	result := outcome{
		report:  checkup{Checks: report.Results, AwaitsYes: report.AwaitsWrite},
		checked: &fleet.Checked{Accounts: report.Accounts, Zones: report.Zones, Certificates: report.Certificates},
	}
	return p.finish(ctx, result, line.JSON)
}

// checkup is the doctor's report.
type checkup struct {
	Checks    []doctor.Result `json:"checks"`
	AwaitsYes bool            `json:"awaits_yes"`
}

func (c checkup) counts() map[doctor.Status]int {
	return lo.CountValuesBy(c.Checks, func(check doctor.Result) doctor.Status { return check.Status })
}

func (c checkup) needsAction() bool { return c.AwaitsYes || c.counts()[doctor.Failed] > 0 }

func (c checkup) show(page *page, _ bool) {
	lastRemedy := ""
	for _, check := range c.Checks {
		line := check.Title
		if check.Detail != "" {
			line += ": " + check.Detail
		}
		page.row(string(check.Status), line)
		if check.Remedy != "" && check.Remedy != lastRemedy {
			page.row("", "  "+check.Remedy)
			lastRemedy = check.Remedy
		}
	}
	counts := c.counts()
	page.row()
	page.line("%d passed, %d failed, %d skipped.", counts[doctor.Passed], counts[doctor.Failed], counts[doctor.Skipped])
	if c.AwaitsYes {
		page.row("Nothing was changed. Add --yes for the checks that write, under one random name.")
	}
}
