package simulation

import (
	"slices"
	"strings"

	"terraform-provider-shared/internal/claims"
	"terraform-provider-shared/internal/dns"
	"terraform-provider-shared/internal/fleet"
	"terraform-provider-shared/internal/ledger"
	"terraform-provider-shared/internal/test/awssim"
)

func (t *team) allServed() bool {
	return !slices.ContainsFunc(t.records, func(record dns.Record) bool { return !t.served(record) })
}

// claimedWhereServed reads the sidecar through true DNS.
func (s *story) claimedWhereServed(id ledger.ClaimID, record dns.Record) bool {
	return strings.Contains(strings.Join(s.Lookup(string(sidecarName(record)), "TXT"), ""), "claim="+string(id))
}

// keepsUpServingZone reports whether the team has a claim in the zone that serves, and can know that.
func (t *team) keepsUpServingZone() bool {
	serving := dns.ZoneID(t.ZoneServing(storyDomain))
	listed := slices.ContainsFunc(t.holder.Held, func(place claims.Place) bool { return place.Zone == serving })
	claimed := slices.ContainsFunc(t.records, func(r dns.Record) bool { return t.claimedWhereServed(t.holder.ID, r) })
	return claimed && (listed || t.servingIsVisible())
}

// checkStaysServed checks that a deed takes nothing out of DNS that is wanted before and after it.
func (t *team) checkStaysServed(deed string, do func()) {
	served := slices.DeleteFunc(slices.Clone(t.records), func(record dns.Record) bool { return !t.served(record) })
	do()
	// With no public resolver, nothing shows that a new parent in reach does not serve yet.
	if t.layout == childMovesUp && (t.resolver == notAsked || t.resolver == seesPrivate) {
		return
	}
	for _, record := range served {
		if !t.served(record) {
			t.breach("%s of %s took %s out of DNS", deed, t.holder.Owner, record)
		}
	}
}

func (t *team) checkPlanIsNotSilent() {
	if t.holder.ID == "" || !t.servingIsVisible() {
		return
	}
	if result := t.refresh(); result.Status == ledger.Claimed && len(result.Notices) == 0 && !t.allServed() {
		t.breach("L2: the plan of %s is empty and silent, though DNS does not serve its records", t.holder.Owner)
	}
}

// checkNothingIsLeft deletes the certificates and sweeps once.
func (s *story) checkNothingIsLeft() {
	for _, arn := range s.Certificates() {
		s.DeleteCertificate(arn)
	}
	survey := fleet.New(s.engine())
	survey.Read(s.T.Context(), fleet.Scope{})
	survey.Apply(s.T.Context(), survey.PlanSweep(s.T.Context(), true))
	for _, zone := range []awssim.ZoneID{s.old, s.next} {
		for _, set := range s.Records(zone) {
			name := dns.CanonicalName(set.Name)
			if strings.HasPrefix(set.Name, "_claims") {
				name = name.Parent()
			}
			if set.Type != "NS" && !s.excused[storedAt{zone: zone, name: name}] {
				s.breach("P2: %s is left in %s, and no warning named it", set, zone)
			}
		}
	}
}
