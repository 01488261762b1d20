package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"terraform-provider-shared/internal/claims"
	"terraform-provider-shared/internal/ledger"
)

type confirmation struct {
	Yes bool `help:"Carry out the plan. Without this, it is only printed."`
}

type releaseCommand struct {
	Owner     []ownerGlob      `sep:"none" placeholder:"GLOB" help:"Claims whose owner matches, such as 'preview/*'. Repeatable."`
	ClaimID   []ledger.ClaimID `name:"claim-id" sep:"none" placeholder:"ID" help:"The claims with this id. Repeatable."`
	Name      []ledger.Name    `sep:"none" placeholder:"RECORD" help:"Claims on this record. Repeatable."`
	OlderThan *days            `placeholder:"30d" help:"Claims made more than this many days ago."`
	confirmation
}

// Validate is called by the parser.
func (c *releaseCommand) Validate() error {
	if len(c.Owner)+len(c.ClaimID)+len(c.Name) == 0 && c.OlderThan == nil {
		return errors.New("choose the claims with at least one of --owner, --claim-id, --name and --older-than")
	}
	return nil
}

func (c *releaseCommand) chooses(name ledger.Name, claim ledger.Claim) bool {
	return (len(c.Owner) == 0 || slices.ContainsFunc(c.Owner, func(glob ownerGlob) bool { return glob.matches(claim.Owner) })) &&
		(len(c.ClaimID) == 0 || slices.Contains(c.ClaimID, claim.ID)) &&
		(len(c.Name) == 0 || slices.Contains(c.Name, name)) &&
		(c.OlderThan == nil || age(claim) != nil && *age(claim) > *c.OlderThan)
}

func (c *releaseCommand) run(ctx context.Context, survey *claims.Survey) report {
	return c.carryOut(ctx, survey, survey.PlanRelease(ctx, c.chooses))
}

type sweepCommand struct{ confirmation }

func (c *sweepCommand) run(ctx context.Context, survey *claims.Survey) report {
	return c.carryOut(ctx, survey, survey.PlanSweep(ctx, c.Yes))
}

type cleanups []cleanup

type cleanup struct {
	Name     ledger.Name       `json:"name"`
	ZoneID   claims.ZoneID     `json:"zone_id"`
	Status   cleanupStatus     `json:"status"`
	Claims   []listedClaim     `json:"claims"`
	Deleted  bool              `json:"record_deleted"`
	Kept     ledger.KeepReason `json:"kept_because,omitempty"`
	NeededBy []string          `json:"needed_by,omitempty"`
}

type cleanupStatus string

const (
	planned cleanupStatus = "planned"
	done    cleanupStatus = "done"
	skipped cleanupStatus = "skipped"
	failed  cleanupStatus = "failed"
)

func (c confirmation) carryOut(ctx context.Context, survey *claims.Survey, plan []claims.Cleanup) cleanups {
	status := planned
	if c.Yes {
		plan, status = survey.Apply(ctx, plan), done
	}
	all := cleanups{}
	for _, step := range plan {
		one := cleanup{
			Name: step.Pair.Name, ZoneID: step.Zone.ID, Status: status, Claims: listClaims(step.Claims),
			Deleted: step.Outcome.DeletedRecord, Kept: step.Outcome.Kept, NeededBy: step.Outcome.NeededBy,
		}
		switch {
		case step.Skipped:
			one.Status = skipped
		case step.Outcome.Err != nil:
			one.Status = failed
		case len(step.Outcome.Sidecar.Claims()) > 0:
			one.Kept = ledger.KeptClaimed
		}
		all = append(all, one)
	}
	return all
}

func (c cleanups) needsAction() bool {
	return slices.ContainsFunc(c, func(one cleanup) bool { return one.Status != done })
}

func (c cleanups) show(page *page, complete bool) {
	if len(c) == 0 {
		page.none("Nothing to release or delete", complete)
		return
	}
	for _, one := range c {
		page.row(fmt.Sprintf("%s in zone %s: %s", one.Name, one.ZoneID, one.Status))
		for _, line := range one.steps() {
			page.row("  " + line)
		}
	}
	if c[0].Status == planned {
		page.row()
		page.row("Nothing was changed. Add --yes to carry this out.")
	}
}

func (c cleanup) steps() []string {
	switch c.Status {
	case skipped:
		return []string{"it changed after it was read, so run the command again"}
	case failed:
		return []string{"the cause is printed on standard error"}
	}
	var steps []string
	for _, claim := range c.Claims {
		steps = append(steps, fmt.Sprintf("release claim %s of %s", claim.ID, claim.Owner))
	}
	switch {
	case c.Deleted:
		return append(steps, "delete the record and its sidecar")
	case len(c.NeededBy) > 0:
		return append(steps, fmt.Sprintf("keep the record, because %s: %s", c.Kept, strings.Join(c.NeededBy, ", ")))
	case c.Kept != "":
		return append(steps, fmt.Sprintf("keep the record, because %s", c.Kept))
	}
	return append(steps, "delete the sidecar, whose record is already gone")
}
