package state

import (
	"maps"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-shared/internal/claims"
	"terraform-provider-shared/internal/dns"
	"terraform-provider-shared/internal/ledger"
	"terraform-provider-shared/internal/provider/input"
)

// maxPlannedNames is the most that the plan of a create shows in fqdns. Terraform checks a planned set pair by pair,
// twice, which for 1,000 names takes longer than all the rest. An update shows them, or their users would be replaced.
const maxPlannedNames = 200

// CarryOver starts a plan from the prior computed values, and the prior spelling of each string that means the same.
func (m *Resource) CarryOver(prior *Resource) {
	m.CertificateARN = input.ARN.KeepSpelling(m.CertificateARN, prior.CertificateARN)
	m.ZoneID = input.ZoneID.KeepSpelling(m.ZoneID, prior.ZoneID)
	m.Owner = input.Owner.KeepSpelling(m.Owner, prior.Owner)
	m.RecordLifetime = input.Lifetime.KeepSpelling(m.RecordLifetime, prior.RecordLifetime)
	m.TypedRecord = m.keepSpelling(prior.TypedRecord)

	m.ID, m.ClaimID, m.ClaimStatus, m.Claims = prior.ID, prior.ClaimID, prior.ClaimStatus, prior.Claims
	m.FQDN, m.FQDNs, m.Records = prior.FQDN, prior.FQDNs, prior.Records
	m.CertificateStatus, m.RenewalStatus = prior.CertificateStatus, prior.RenewalStatus
}

// KeepCollections takes the prior value of each list, set and map that means the same.
func (m *Resource) KeepCollections(prior *Resource) {
	if input.Known(m.List) && slices.Equal(m.configuredRecords(), prior.configuredRecords()) {
		m.List = prior.List
	}
	if m.sameZoneIDs(prior) {
		m.ZoneIDs = prior.ZoneIDs
	}
	if m.sameExclusions(prior) {
		m.ExcludeDomains = prior.ExcludeDomains
	}
}

func (m *Resource) sameZoneIDs(prior *Resource) bool {
	return allKnown(m.ZoneIDs) && m.ZoneIDs.IsNull() == prior.ZoneIDs.IsNull() &&
		maps.Equal(m.Zones().ByDomain, prior.Zones().ByDomain)
}

func (m *Resource) sameExclusions(prior *Resource) bool {
	return allKnown(m.ExcludeDomains) && m.ExcludeDomains.IsNull() == prior.ExcludeDomains.IsNull() &&
		slices.Equal(m.excluded(), prior.excluded())
}

// keepsZones reports whether an update keeps the zones that the last apply chose. The plan can then show them, and a
// repair needs no right to list zones.
func (m *Resource) keepsZones(prior *Resource) bool {
	if m.kind == Certificate && (!m.CertificateARN.Equal(prior.CertificateARN) || !m.sameExclusions(prior)) {
		return false
	}
	// An import fills in zone_id only for the configuration that Terraform can generate.
	sameZone := m.ZoneID.Equal(prior.ZoneID) || m.ZoneID.IsNull() && len(prior.imported()) > 0
	return prior.Exists() && claims.KeepsZones(prior.Status()) && sameZone && m.sameZoneIDs(prior)
}

// remembered gives the records of the last apply, if an update keeps their zones.
func (m *Resource) remembered(prior *Resource) []claims.Record {
	if m.keepsZones(prior) {
		return prior.Applied()
	}
	return nil
}

// PlanApply plans the computed values of a create or an update. It follows CarryOver, if there is a prior state.
func (m *Resource) PlanApply(prior *Resource) {
	m.ClaimStatus, m.Claims = String(claims.AtRest(m.untilIssued())), types.ListUnknown(claimType)
	if m.RecordLifetime.IsUnknown() {
		m.ClaimStatus = types.StringUnknown()
	}
	if prior.ClaimID.IsNull() || m.mayBeCopy(prior) {
		m.ClaimID = types.StringUnknown()
	}
	switch m.kind {
	case OneRecord:
		m.ID, m.FQDN = types.StringUnknown(), types.StringUnknown()
		if input.Known(m.Name) {
			m.FQDN = String(m.Record().Name)
		}
		// The value of a CNAME may still be unknown, since it is no part of the id.
		record := claims.Remember([]dns.Record{m.Record()}, claims.PlacesOf(m.remembered(prior)))[0]
		if record.Zone != "" && !m.Type.IsUnknown() {
			m.ID = recordID(record.Place())
		}
	case ManyRecords:
		m.ID, m.FQDNs = m.ClaimID, types.ListUnknown(types.StringType)
		if input.Known(m.List) && (prior.Exists() || len(m.List.Elements()) <= maxPlannedNames) {
			m.FQDNs = fqdns(m.configuredRecords())
		}
	case Certificate:
		m.CertificateStatus, m.RenewalStatus = types.StringUnknown(), types.StringUnknown()
		if !m.keepsZones(prior) {
			m.ID = types.StringUnknown()
			m.Records, m.FQDNs = types.MapUnknown(certificateRecordType), types.ListUnknown(types.StringType)
		}
	}
}

// mayBeCopy reports whether the claims in DNS may have another owner and another certificate than the plan, as they
// do when a state was copied. The apply then draws a new claim id.
func (m *Resource) mayBeCopy(prior *Resource) bool {
	claimsConfirmed := slices.Contains(
		[]ledger.Status{ledger.Claimed, claims.Released, claims.ReleaseDue, claims.RenewalDue}, prior.Status())
	return !m.CertificateARN.IsNull() && (!claimsConfirmed || !m.CertificateARN.Equal(prior.CertificateARN))
}

// CanPreview reports whether every argument is known that decides what an apply does to a record.
// Of a list of records, the elements that are known get their preview.
func (m *Resource) CanPreview() bool {
	if m.kind == Certificate && m.CertificateARN.IsUnknown() {
		return false
	}
	return allKnown(m.Name, m.Type, m.Value, m.ExcludeDomains, m.RecordLifetime,
		m.ZoneID, m.ZoneIDs, m.CreateCAASet, m.KeepIfInUse, m.DeletePreexisting)
}
