package cli

import (
	"context"
	"fmt"
	"slices"

	"github.com/samber/lo"

	"terraform-provider-shared/internal/dns"
	"terraform-provider-shared/internal/fleet"
)

type protectCommand struct {
	Lift bool `help:"Remove the protections that this command made."`
	confirmation
}

type guardReport []guardItem

type guardItem struct {
	// Name is the zone's own for an unsupported one.
	Name         dns.Name         `json:"name"`
	ZoneID       dns.ZoneID       `json:"zone_id"`
	Action       string           `json:"action"`
	Certificates int              `json:"certificates"`
	Status       fleet.GuardState `json:"status"`
}

const unsupported fleet.GuardState = "unsupported"

func (c *protectCommand) run(ctx context.Context, survey *fleet.Survey) report {
	plan := lo.Ternary(c.Lift, survey.PlanLift, survey.PlanProtect)(ctx)
	if c.Yes {
		plan = survey.ApplyGuards(ctx, plan)
	}
	action := func(lift bool) string { return lo.Ternary(lift, "lift", "protect") }
	all := guardReport{}
	for _, guard := range plan {
		all = append(all, guardItem{guard.Name, guard.Zone.ID, action(guard.Lift), guard.Certificates, guard.State})
	}
	for _, zone := range survey.Unprotectable() {
		all = append(all, guardItem{Name: zone.Name, ZoneID: zone.ID, Action: action(c.Lift), Status: unsupported})
	}
	return all
}

func (r guardReport) has(states ...fleet.GuardState) bool {
	return slices.ContainsFunc(r, func(item guardItem) bool { return slices.Contains(states, item.Status) })
}

func (r guardReport) needsAction() bool {
	return r.has(fleet.GuardPlanned, fleet.GuardOverQuota, fleet.GuardFailed)
}

func (r guardReport) show(page *page, complete bool) {
	zones, guards := lo.FilterReject(r, func(item guardItem, _ int) bool { return item.Status == unsupported })
	if len(guards) == 0 {
		page.none("No protection to change", complete)
	} else {
		page.row("RECORD", "ZONE", "ACTION", "CERTIFICATES", "STATUS")
	}
	for _, item := range guards {
		page.row(string(item.Name), string(item.ZoneID), item.Action, fmt.Sprint(item.Certificates), string(item.Status))
	}
	for _, zone := range zones {
		page.row(fmt.Sprintf("Zone %s (%s) cannot be protected: only Route 53 has protections.", zone.Name, zone.ZoneID))
	}
	if r.has(fleet.GuardOverQuota) {
		page.row()
		page.row("A zone has reached its quota of protections. " +
			"Ask AWS to raise it, or migrate the teams of the records that are over_quota first.")
	}
	if r.has(fleet.GuardPlanned) {
		page.awaitsYes()
	}
}
