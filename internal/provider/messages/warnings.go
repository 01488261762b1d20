package messages

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/samber/lo"

	"terraform-provider-shared/internal/claims"
	"terraform-provider-shared/internal/dns"
	"terraform-provider-shared/internal/ledger"
	"terraform-provider-shared/internal/renewal"
	"terraform-provider-shared/internal/text"
)

// warning is a notice in words.
type warning struct {
	title        Title
	fact, advice string
	// about is set for one of several that a record may get.
	about claims.Place
}

// gravestFirst orders the titles of those. All that is said of one record goes under the gravest.
var gravestFirst = []Title{
	RecordUnseen, RecordPrivate, NameRepeatsZone, WildcardHidden, SidecarNearlyFull, RecordOutlives, TTLNotChanged,
}

// Warnings gives one for each title, with each piece of advice once.
func Warnings(notices []claims.Notice) (diags diag.Diagnostics) {
	all := lo.Map(notices, func(notice claims.Notice, _ int) warning { return word(notice) })
	titleAt := map[claims.Place]Title{}
	for _, title := range slices.Backward(gravestFirst) {
		for _, w := range lo.Filter(all, func(w warning, _ int) bool { return w.title == title }) {
			titleAt[w.about] = title
		}
	}
	for i, w := range all {
		if slices.Contains(gravestFirst, w.title) {
			all[i].title = titleAt[w.about]
		}
	}
	for _, alike := range lo.PartitionBy(all, func(w warning) Title { return w.title }) {
		facts := lo.Map(alike, func(w warning, _ int) string { return w.fact })
		advice := lo.Map(alike, func(w warning, _ int) string { return w.advice })
		diags.AddWarning(string(alike[0].title), Paragraphs(firstFew(facts), firstFew(advice)))
	}
	return diags
}

func word(notice claims.Notice) (w warning) {
	switch n := notice.(type) {
	case claims.Kept:
		w.title, w.advice = RecordKept, keptAdvice(n.Place, n.Keep, n.Refusal)
		w.fact = fmt.Sprintf("The claim on %s was released, and the record was kept because %s.", n.Place, n.Keep)
	case claims.Deferred:
		w.title, w.advice = ClaimKept, "Once nothing needs it, a plan will show one update that releases it."
		w.fact = fmt.Sprintf("This resource no longer wants %s, but %s still needs it, so the claim stays.",
			n.Place, n.Certificate)
	case claims.MovePending:
		return movePending(n)
	case claims.OldZoneBehind:
		w.title, w.advice = OldZoneBehind, "Let the provider write that zone and apply again, or make the change there "+
			"by hand."
		w.fact = fmt.Sprintf("DNS may still look in zone %s, but %s cannot be brought up to date there. %s",
			n.Place.Zone, n.Place.Key, Sentence(n.Cause))
	case claims.NotReleased:
		w.title = ClaimNotReleased
		w.fact = fmt.Sprintf("This resource no longer wants its records in zone %s, but cannot reach them, "+
			"so their claims stay in the state. %s", n.Zone, Sentence(n.Cause))
		w.advice = "Give the provider access to that zone for one apply. If that cannot be had, " +
			"remove the resource with terraform state rm, apply again, and have the zone's owner run the release command."
	case claims.Forgotten:
		w.title, w.advice = ClaimLeftBehind, Sentence(n.Cause)
		w.fact = fmt.Sprintf("%s has moved, and this copy is out of reach, so its claim has left the state. "+
			"With credentials for that zone, run:", n.Place) + indented(releaseAt(n.ID, n.Place.Zone, n.Place))
	case claims.ZoneGone:
		w.title, w.advice = ZoneNotFound, "If it still exists, release the claims there with the release command."
		w.fact = fmt.Sprintf("Zone %s is gone or is in another account, so there was no claim to release in it.", n.Zone)
		if n.Zone.IsName() {
			w.fact = fmt.Sprintf("The name server has no zone %s, so there was no claim to release in it.", n.Zone)
			w.advice = "Check server and port in the rfc2136 block. " + w.advice
		}
	case claims.External:
		w.title, w.about = RecordOutlives, n.Place
		w.fact = fmt.Sprintf("%s was there before its first claim, so the last release will leave it in place.", n.Place)
		w.advice = "To have it deleted then, once nothing else manages it, run the adopt command (for ACM's records) " +
			"or set delete_preexisting = true."
	case claims.ImportLeft:
		w.title = RecordKept
		w.fact = fmt.Sprintf("%s was imported or moved to this resource, which leads to another record or zone. "+
			"It has no claim yet, so the apply leaves it in DNS.", n.Place)
		w.advice = "To have it replaced, first apply the resource with that record's own zone, name and value, " +
			"and with delete_preexisting = true. Then edit it."
	case claims.NearlyFull:
		w.title, w.about = SidecarNearlyFull, n.Place
		w.fact = fmt.Sprintf("The sidecar of %s is %d%% full, with %d claims.", n.Place, n.Percent, n.Claims)
		w.advice = "New claims are refused at 100%. " +
			"Release those that are no longer needed, with the release or sweep command."
	case claims.TTLSkipped:
		w.title, w.about = TTLNotChanged, n.Place
		w.advice = "The claim is in place, and a TTL does not matter to validation."
		w.fact = fmt.Sprintf("%s keeps its old TTL, because the change was refused. %s", n.Place, Sentence(n.Refusal))
	case claims.OutOfReach:
		w.title, w.fact = ClaimsNotChecked, Sentence(n.Cause)
		w.advice = "If the configuration now names another zone or certificate, the next apply moves the claims. " +
			"Otherwise: " + Advice(n.Cause)
	case claims.Unseen:
		w.title, w.about, w.fact = RecordUnseen, n.Place, Sentence(n.Cause)
		w.advice = strings.TrimSpace("Whatever needs the record finds it only where DNS looks. " +
			zoneAdvice(n.Cause))
	case claims.Unreadable:
		w.title, w.fact = SidecarUnreadable, Sentence(n.Cause)
	case claims.PrivateZone:
		w.title, w.about = RecordPrivate, n.Place
		w.advice = "Unless the record is in the public zone too, set zone_id to that zone."
		w.fact = fmt.Sprintf("Zone %s is private, and ACM looks only at public DNS.", n.Zone)
	case claims.Flattened:
		w.title, w.fact = CNAMEsFlattened, problemsText([]renewal.Problem{renewal.Flattened(n.Zone)})
	case claims.ExpiresSoon:
		w.title, w.advice = CertificateExpiresSoon, n.Problem.NextStep
		w.fact = fmt.Sprintf("%s is not in use, and %s.", n.Certificate.ARN, n.Problem.Cause)
	case claims.DoubledName:
		w.title, w.about = NameRepeatsZone, n.Place
		w.fact = fmt.Sprintf("%s ends with its zone's name twice. Did you mean %s?", n.Place.Name, n.Meant)
		w.advice = "Names are full names, and ACM's already end with the domain. " +
			"Correct the name and apply: the wrong record is then released."
	case claims.Shadowed:
		w.title, w.about = WildcardHidden, n.Place
		w.advice = "If clients reach that name through the wildcard, give it a record of its own."
		w.fact = fmt.Sprintf("%s has no record of its own, and %s does not answer for a name once anything is at or "+
			"under it.", n.Name, n.Wildcard)
	case claims.Copied:
		w.title = StateCopied
		w.fact = fmt.Sprintf("Claim %s is held by %s for another certificate, so it was left alone, "+
			"and this resource has drawn a new one.", n.Claim.ID, n.Claim.Owner)
		w.advice = "If you only changed the owner and the certificate together, release the old claim:" +
			indented(ReleaseCommand(n.Claim.ID))
	case claims.WillNotRenew:
		return willNotRenew(n)
	case claims.CertificateTrouble:
		w.title, w.fact, w.advice = troubleTitle(n.Cause.Certificate), stuckDetail(n.Cause), certificateAdvice(n.Cause)
	}
	return w
}

const resolversLag = "Other resolvers may use the old zone's name servers for up to two days after a switch."

func movePending(n claims.MovePending) warning {
	w, old := warning{title: RecordInTwoZones}, n.Places[0].Zone
	keys := lo.Map(n.Places, func(place claims.Place, _ int) ledger.Key { return place.Key })
	w.fact = fmt.Sprintf("Nothing shows yet that DNS uses zone %s, so zone %s keeps its claims on %s.", n.To, old,
		text.List(keys))
	if n.Unread != nil {
		w.fact += " No change reaches it, though. " + Sentence(n.Unread)
	}
	if n.WholeZone {
		n.Places = nil
	}
	w.advice = "Once the registrar or the parent zone names the new zone's name servers, a plan shows one update " +
		"that releases the old copies. " + resolversLag + " If the provider cannot see that switch, " +
		"run this afterwards, with the flags that reach the old zone:"
	if n.ToPrivate {
		w.advice = "The new zone is private. To take the records out of public DNS, run:"
	}
	w.advice += indented(releaseAt(n.ID, old, n.Places...))
	return w
}

// releaseAt names the records, if the same claim may be on others in the zone that are not moving.
func releaseAt(id ledger.ClaimID, zone dns.ZoneID, places ...claims.Place) string {
	names := lo.Map(places, func(place claims.Place, _ int) string { return " --name " + text.ShellWord(place.Name) })
	return ReleaseCommand(id) + " --zone " + text.ShellWord(zone) + strings.Join(lo.Uniq(names), "")
}
