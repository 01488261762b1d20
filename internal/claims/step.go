package claims

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/samber/lo"

	"terraform-provider-shared/internal/certs"
	"terraform-provider-shared/internal/dns"
	"terraform-provider-shared/internal/fanout"
	"terraform-provider-shared/internal/ledger"
	"terraform-provider-shared/internal/writer"
	"terraform-provider-shared/internal/zones"
)

const (
	// decisionsAtOnce is enough to reach ACM's rate, since a decision may wait for a certificate check.
	decisionsAtOnce = 16
	// zonesAtOnce keeps the queue for a host's rate short, so that evidence does not expire in it.
	zonesAtOnce = 32
)

// Step is one action on one record, in its zone.
type Step struct {
	Zone   *zones.Zone
	Key    ledger.Key
	Action ledger.Action
	// Against, if set, is the only pair to which the action may be applied.
	Against *ledger.Pair

	// scope and keepIfInUse are the holder's, for the certificate check.
	scope       certs.Scope
	keepIfInUse *bool

	// rewrite means that the cache shows a write that the host has lost.
	rewrite bool
}

func (s Step) forLedger() ledger.Step { return ledger.Step{Key: s.Key, Action: s.Action} }

func zoneOfStep(step Step) *zones.Zone { return step.Zone }

// Write carries out the steps of a command. Credentials may be limited to some
// names of a zone, so each step goes by the route of its own name.
func (e *Engine) Write(ctx context.Context, steps []Step) []writer.Result {
	steps = slices.Clone(steps)
	for i, step := range steps {
		if routed, err := e.Zones.Reach(ctx, step.Zone.ID, step.Key.Name); err == nil {
			steps[i].Zone = routed
		}
	}
	return e.write(ctx, steps)
}

// write carries out steps in many zones at once.
func (e *Engine) write(ctx context.Context, steps []Step) []writer.Result {
	return fanout.InGroups(steps, zonesAtOnce, zoneOfStep, func(sameZone []Step) []writer.Result {
		tasks := lo.Map(sameZone, func(step Step, _ int) writer.Task {
			check := usageChecker{Engine: e, step: step, freshness: dns.Fresh}
			return writer.Task{Step: step.forLedger(), Ask: check.answer, Against: step.Against, Fresh: step.rewrite}
		})
		results := e.writerOf(sameZone[0].Zone).Run(ctx, tasks)
		for _, result := range results {
			fillPolicyOwners(ctx, sameZone[0].Zone, result.Err)
		}
		return results
	})
}

// Decide says what each step would come to, by the code that a write runs.
func (e *Engine) Decide(ctx context.Context, steps []Step, freshness dns.Freshness) []ledger.Outcome {
	return fanout.InGroups(steps, decisionsAtOnce, zoneOfStep, func(sameZone []Step) []ledger.Outcome {
		zone := sameZone[0].Zone
		names := lo.FlatMap(sameZone, func(step Step, _ int) []dns.Name { return step.forLedger().Names() })
		read, err := zone.Read(ctx, lo.Uniq(names), freshness)
		if err != nil {
			return slices.Repeat([]ledger.Outcome{{Err: err}}, len(sameZone))
		}
		nameOf := func(step Step) dns.Name { return step.Key.Name }
		return fanout.InGroups(sameZone, decisionsAtOnce, nameOf, func(sameName []Step) []ledger.Outcome {
			return e.decideName(ctx, sameName, read)
		})
	})
}

// decideName goes round as a writer does, until the ledger has all the evidence that it asks for.
func (e *Engine) decideName(ctx context.Context, steps []Step, read dns.Sets) []ledger.Outcome {
	zone := steps[0].Zone
	terms := ledger.Terms{Rules: zone.Rules(), Now: time.Now(), DryRun: true}
	withEvidence := lo.Map(steps, func(step Step, _ int) ledger.Step { return step.forLedger() })
	for {
		outcomes := ledger.Decide(read, withEvidence, terms).Outcomes
		// One answer can change the next query, so the first is answered alone.
		i := slices.IndexFunc(outcomes, func(outcome ledger.Outcome) bool { return outcome.UsageQuery != nil })
		if i < 0 {
			for _, outcome := range outcomes {
				fillPolicyOwners(ctx, zone, outcome.Err)
			}
			return outcomes
		}
		check := usageChecker{Engine: e, step: steps[i], freshness: dns.Cached}
		withEvidence[i].Evidence = check.answer(ctx, *outcomes[i].UsageQuery)
	}
}

// UnderProtection gives what is left of a step and its outcome, if a protection forbids its delete.
func (e *Engine) UnderProtection(
	ctx context.Context, step Step, outcome ledger.Outcome,
) (ledger.Action, ledger.Outcome) {
	if !outcome.DeletedRecord || step.Key.Type != dns.CNAME || !step.Zone.Protects(ctx, step.Key.Name) {
		return step.Action, outcome
	}
	protected, _ := step.forLedger().WithoutRecordChange(outcome, ledger.KeptProtected)
	step.Action = protected.Action
	return step.Action, e.Decide(ctx, []Step{step}, dns.Cached)[0]
}

// fillPolicyOwners completes the refusal of a second mail policy with the owners of the first.
func fillPolicyOwners(ctx context.Context, zone *zones.Zone, err error) {
	if second, refused := errors.AsType[*ledger.SecondPolicyError](err); refused {
		pair, _ := zone.Pair(ctx, ledger.KeyOf(second.Found), dns.Fresh)
		sidecar, _ := pair.Sidecar()
		second.Owners = sidecar.Owners()
	}
}
