package ledger

import (
	"slices"

	"terraform-provider-shared/internal/dns"
)

// CAALoss is what a change of a CAA set may take from Amazon. A name with no set
// inherits that of a parent, which the ledger cannot see, so it assumes the worst.
type CAALoss struct {
	Rights dns.AmazonRights
	// InheritedBefore means that only the rights that the parent's set gives are lost.
	// InheritedAfter means that only those that it does not give are.
	InheritedBefore, InheritedAfter bool
}

// Given gives the rights that are really lost, once those under the parent's set are known.
func (l CAALoss) Given(parent dns.AmazonRights) dns.AmazonRights {
	switch {
	case l.InheritedBefore:
		return l.Rights & parent
	case l.InheritedAfter:
		return l.Rights &^ parent
	}
	return l.Rights
}

// lossBetween judges the sets both with and without the host's unlisted values, since those may not be served.
func lossBetween(before, after dns.Set, rules dns.Rules) CAALoss {
	loss := CAALoss{InheritedBefore: !before.Exists(), InheritedAfter: !after.Exists()}
	for _, unlisted := range [][]string{nil, rules.UnlistedCAA} {
		had, has := dns.AllRights, dns.AmazonRights(0)
		if before.Exists() {
			had = dns.RightsUnder(slices.Concat(before.Values, unlisted))
		}
		if after.Exists() {
			has = dns.RightsUnder(slices.Concat(after.Values, unlisted))
		}
		loss.Rights |= had &^ has
	}
	return loss
}

// judgeCAAAdd judges a step that added a CAA value, once all steps of the swap are taken.
// It is harmless if the final set is, or if its claim's own values are.
func (b *swapBuilder) judgeCAAAdd(step Step, sameClaim []dns.Record, in stepContext) Outcome {
	asRead, final := b.read.Find(step.Key.Name, dns.CAA), b.sets.Find(step.Key.Name, dns.CAA)
	alone := asRead
	for _, record := range sameClaim {
		alone.Values = append(slices.Clone(alone.Values), record.Stored())
	}
	query := UsageQuery{Record: step.Key.Record(), CAA: lossBetween(asRead, final, b.terms.Rules)}
	if query.CAA.Rights == 0 || lossBetween(asRead, alone, b.terms.Rules).Rights == 0 {
		return Outcome{}
	}

	switch evidence := step.Evidence; {
	case !evidence.answers(query):
		return Outcome{UsageQuery: &query}
	case evidence.NeededBy.ARN != "":
		served := slices.Concat(final.Values, b.terms.Rules.UnlistedCAA)
		return Outcome{Err: dns.Errorf(ErrShutsOutAmazon, "with %s, the CAA set at %s would forbid Amazon to issue for "+
			"%s, so %s could not renew. Add %s at that name first, or in the same resource", step.Key.Value, step.Key.Name,
			evidence.NeededBy.Domain, evidence.NeededBy.ARN, dns.AmazonValue(served, evidence.NeededBy.Domain))}
	case evidence.Objection() != "":
		return Outcome{Err: &UncheckedCAAError{Wanted: query.Record, Why: evidence.keep()}}
	}
	return in.permittedBy(&query)
}
