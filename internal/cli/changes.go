package cli

import (
	"context"
	"fmt"
	"slices"

	"terraform-provider-shared/internal/fleet"
	"terraform-provider-shared/internal/ledger"
	"terraform-provider-shared/internal/text"
)

type confirmation struct {
	Yes bool `help:"Carry out the plan. Without this, it is only printed."`
}

func (c confirmation) carryOut(
	ctx context.Context, survey *fleet.Survey, call invocation, plan []fleet.Work, none string,
) *workReport {
	status := planned
	if c.Yes {
		plan, status = survey.Apply(ctx, plan), done
	}
	all := &workReport{nothing: none, items: []workItem{}}
	for _, work := range plan {
		all.items = append(all.items, call.newWorkItem(work, status))
	}
	return all
}

type releaseCommand struct {
	ownerFlag
	ClaimID []ledger.ClaimID `name:"claim-id" sep:"none" placeholder:"ID" help:"The claims with this id. Repeatable."`

	OlderThan *days `placeholder:"30d" help:"Claims older than this, unless their certificate is in use."`
	confirmation
}

// byOwner reports whether a flag says whose claims are meant.
func (c *releaseCommand) byOwner() bool { return len(c.Owner)+len(c.ClaimID) > 0 }

func (c *releaseCommand) run(ctx context.Context, survey *fleet.Survey, call invocation) report {
	survey.Read(ctx, call.scope)
	owned := c.matcher(survey.Readable())
	plan := survey.PlanChosen(ctx, fleet.Choice{
		Matches: func(claim ledger.Claim) bool {
			return owned(claim.Owner) && (len(c.ClaimID) == 0 || slices.Contains(c.ClaimID, claim.ID)) &&
				(c.OlderThan == nil || age(claim) != nil && *age(claim) > *c.OlderThan)
		},
		// Age proves nothing: an SPF value is claimed once, and is needed for years.
		SpareLive: c.OlderThan != nil, ByAge: c.OlderThan != nil && !c.byOwner(),
	})
	return c.carryOut(ctx, survey, call, plan, "Nothing to release or delete")
}

type sweepCommand struct{ confirmation }

func (c *sweepCommand) run(ctx context.Context, survey *fleet.Survey, call invocation) report {
	survey.Read(ctx, call.scope)
	all := c.carryOut(ctx, survey, call, survey.PlanSweep(ctx, c.Yes), "Nothing to release or delete")
	strays, status := survey.Strays(), planned
	if c.Yes {
		strays, status = survey.RemoveStrays(ctx, strays), done
	}
	for _, stray := range strays {
		all.items = append(all.items, newStrayItem(stray, status))
	}
	return all
}

type adoptCommand struct {
	Unclaimed bool `help:"Also take over each of ACM's records that a certificate lists with no claim. Needs --zone."`
	confirmation
}

func (c *adoptCommand) run(ctx context.Context, survey *fleet.Survey, call invocation) report {
	survey.Read(ctx, call.scope)
	return c.carryOut(ctx, survey, call, survey.PlanAdopt(ctx, c.Unclaimed), "Nothing to adopt")
}

type repairCommand struct{ confirmation }

func (c *repairCommand) run(ctx context.Context, survey *fleet.Survey, call invocation) report {
	repairs := survey.PlanRepair(ctx, call.scope)
	none := either(len(repairs.Unasked) > 0, "No claimed or awaited record to repair", "Nothing to repair")
	all := c.carryOut(ctx, survey, call, repairs.Plan, none)
	repairOf := func(name string) string { return call.suggest("repair --name " + text.ShellWord(name) + " --yes") }
	for _, need := range repairs.Unasked {
		survey.Note(fmt.Sprintf("%s is missing, and %s needs it. Nobody claims it, so to put it back run: %s",
			need.Record.Name, need.Certificates[0].ARN, repairOf(string(need.Record.Name))))
	}
	skip := func(entry fleet.Entry, why string) {
		item := workItem{recordID: identify(entry), Status: skipped, Claims: []listedClaim{}, Steps: []string{why}}
		all.items = append(all.items, item)
	}
	for _, entry := range repairs.NoValue {
		skip(entry, "it is missing, and no live certificate gives its value, so apply a configuration of "+
			text.List(entry.Sidecar.Owners()))
	}
	for _, need := range repairs.Pending {
		for _, certificate := range need.Certificates {
			skip(need.Entry, "no certificate in use needs it, so if you know this one, run: "+repairOf(certificate.ARN.String()))
		}
	}
	for _, need := range repairs.Occupied {
		skip(need.Entry, fmt.Sprintf("it holds %s, and repair never overwrites, so make it a CNAME to %s by hand",
			text.List(need.Pair.Sets[need.Pair.Name]), need.Record.Value))
	}
	return all
}
