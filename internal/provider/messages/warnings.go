package messages

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/samber/lo"

	"terraform-provider-shared/internal/claims"
	"terraform-provider-shared/internal/ledger"
)

// nextSteps are those that a notice's title settles.
var nextSteps = map[claims.Title]string{
	claims.RecordKept: "To have it replaced, first apply the resource with that record's own zone, name and value, " +
		"and with delete_preexisting = true. Then edit it.",
	claims.RecordOutlives: "To have it deleted then, once nothing else manages it, run the adopt command (for ACM's " +
		"records) or set delete_preexisting = true.",
	claims.RecordInTwoZones: "Once the registrar or the parent zone names the new zone's name servers, a plan shows one " +
		"update that releases the old copies. " + claims.ResolversLag + " If the provider cannot see that switch, " +
		"run this afterwards, with the flags that reach the old zone:",
	claims.OldZoneBehind: "Let the provider write that zone and apply again, or make the change there by hand.",
	claims.RecordPrivate: "Unless the record is in the public zone too, set zone_id to that zone.",
	claims.ClaimKept:     "Once nothing needs it, a plan will show one update that releases it.",
	claims.ClaimNotReleased: "Give the provider access to that zone for one apply. If that cannot be had, " +
		"remove the resource with terraform state rm, apply again, and have the zone's owner run the release command.",
	claims.ClaimLeftBehind: "With credentials for that zone, run:",
	claims.SidecarNearlyFull: "New claims are refused at 100%. " +
		"Release those that are no longer needed, with the release or sweep command.",
	claims.TTLNotChanged: "The claim is in place, and a TTL does not matter to validation.",
	claims.ZoneNotFound:  "If it still exists, release the claims there with the release command.",
	claims.NameRepeatsZone: "Names are full names, and ACM's already end with the domain. " +
		"Correct the name and apply: the wrong record is then released.",
	claims.WildcardHidden: "If clients reach that name through the wildcard, give it a record of its own.",
	claims.StateCopied:    "If you only changed the owner and the certificate together, release the old claim:",
}

// gravestFirst orders the titles of which one record may get several. All that is said of it goes under the gravest.
var gravestFirst = []claims.Title{
	claims.RecordUnseen, claims.RecordPrivate, claims.NameRepeatsZone, claims.WildcardHidden,
	claims.SidecarNearlyFull, claims.RecordOutlives, claims.TTLNotChanged,
}

// Warnings gives one for each title, with each piece of advice once.
func Warnings(notices []claims.Notice) (diags diag.Diagnostics) {
	gravest := map[claims.Place]claims.Title{}
	for _, title := range slices.Backward(gravestFirst) {
		for _, notice := range lo.Filter(notices, func(n claims.Notice, _ int) bool { return n.Title == title }) {
			gravest[notice.Place] = title
		}
	}
	titleOf := func(n claims.Notice) claims.Title {
		return lo.Ternary(slices.Contains(gravestFirst, n.Title), gravest[n.Place], n.Title)
	}
	for _, alike := range lo.PartitionBy(notices, titleOf) {
		facts, advice := factsAndAdvice(alike)
		diags.AddWarning(string(titleOf(alike[0])), Paragraphs(firstFew(facts), advice))
	}
	return diags
}

func factsAndAdvice(notices []claims.Notice) (facts []string, advice string) {
	facts = lo.Map(notices, func(n claims.Notice, _ int) string { return detail(n.Cause) })
	return facts, firstFew(lo.Map(notices, func(n claims.Notice, _ int) string { return nextStep(n) }))
}

func nextStep(n claims.Notice) string {
	step := cmp.Or(n.NextStep, nextSteps[n.Title])
	switch _, stuck := errors.AsType[*claims.StuckError](n.Cause); {
	case n.Command != "":
		return step + Command("%s", n.Command)
	case stuck:
		return certificateAdvice(n.Cause)
	case n.Title == claims.UpdateCannotRepair:
		return Advice(n.Cause)
	case n.Title == claims.UpdateMoves && n.Keep.Reason == ledger.KeptProtected:
		return "To have it deleted, remove the protection before this apply. " + liftAdvice(n.Place)
	case n.Keep.Unexpected():
		return keptAdvice(n.Place, n.Keep)
	case n.Title == claims.ZoneNotFound && n.Place.Zone.IsName():
		return "Check server and port in the rfc2136 block. " + step
	case n.Title == claims.RecordUnseen:
		return strings.TrimSpace("Whatever needs the record finds it only where DNS looks. " + zoneAdvice(n.Cause))
	case n.Title == claims.ClaimsNotChecked:
		return "If the configuration now names another zone or certificate, the next apply moves the claims. " +
			"Otherwise: " + Advice(n.Cause)
	}
	return step
}
