package state

import (
	"cmp"
	"context"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/samber/lo"

	"terraform-provider-shared/internal/claims"
	"terraform-provider-shared/internal/dns"
	"terraform-provider-shared/internal/ledger"
	"terraform-provider-shared/internal/provider/input"
	"terraform-provider-shared/internal/provider/messages"
	"terraform-provider-shared/internal/zones"
)

// DefaultTimeouts let a write wait as long as hashicorp/aws does, since issuance can take over half an hour.
var DefaultTimeouts = map[messages.Operation]time.Duration{
	messages.Creating: 75 * time.Minute,
	messages.Updating: 75 * time.Minute,
	messages.Reading:  30 * time.Minute,
	messages.Deleting: 30 * time.Minute,
}

// WithTimeout limits an operation. A state may hold a limit that is now refused, which counts as not set.
func (m *Resource) WithTimeout(ctx context.Context, op messages.Operation) (context.Context, context.CancelFunc) {
	return context.WithTimeout(ctx, cmp.Or(input.Timeout.Read(member(m.Timeouts, string(op))), DefaultTimeouts[op]))
}

// Holder describes the resource to the engine.
func (m *Resource) Holder(defaultOwner ledger.Owner) claims.Holder {
	return claims.Holder{
		ID:          ledger.ClaimID(m.ClaimID.ValueString()),
		Owner:       cmp.Or(input.Owner.Read(m.Owner), defaultOwner),
		Certificate: input.ARN.Read(m.CertificateARN),
		Transient:   m.untilIssued(),
		KeepIfInUse: m.KeepIfInUse.ValueBoolPointer(),
		Held:        m.Held(),
	}
}

// Zones gives the zones that the configuration names.
func (m *Resource) Zones() zones.Choice {
	byDomain, _ := m.zonesByDomain()
	return zones.Choice{ByDomain: byDomain, Default: input.ZoneID.Read(m.ZoneID)}
}

// zonesByDomain reads zone_ids. It also gives a domain that is listed with two zones, if there is one.
func (m *Resource) zonesByDomain() (byDomain map[dns.Name]dns.ZoneID, ambiguous dns.Name) {
	byDomain = map[dns.Name]dns.ZoneID{}
	for key, element := range m.ZoneIDs.Elements() {
		value, _ := element.(types.String)
		domain, zone := input.Domain.Read(types.StringValue(key)), input.ZoneID.Read(value)
		if earlier := byDomain[domain]; earlier != "" && zone != "" && earlier != zone {
			ambiguous = domain
		}
		byDomain[domain] = cmp.Or(zone, byDomain[domain])
	}
	return byDomain, ambiguous
}

// Applied lists the records of a state, in the zones of its last apply. A value that an earlier release read in
// another way has no claim and so no zone, which makes a refresh ask for an update.
func (m *Resource) Applied() []claims.Record {
	if m.kind == Certificate {
		return m.certificateRecords()
	}
	return claims.Remember(m.configuredRecords(), append(m.Held(), m.imported()...))
}

// Request is what an apply, or its preview, asks of the engine.
func (m *Resource) Request(prior *Resource, defaultOwner ledger.Owner, newID func() ledger.ClaimID) claims.Request {
	request := claims.Request{
		Holder:             m.Holder(defaultOwner),
		Wanted:             m.remembered(prior),
		Partial:            !allKnown(m.List),
		Zones:              m.Zones(),
		TTL:                dns.TTL(m.TTL.ValueInt64()),
		Adopt:              m.DeletePreexisting.ValueBool(),
		WaitForPropagation: m.WaitForPropagation.ValueBool(),
		CreateCAASet:       m.CreateCAASet.ValueBool(),
	}
	if m.kind != Certificate {
		request.Wanted = claims.Remember(m.configuredRecords(), claims.PlacesOf(request.Wanted))
	}
	if prior.ClaimID.IsNull() {
		request.ID, request.New, request.Held = newID(), true, prior.imported()
		// Another value at an imported name stays in that zone too, which may be private.
		if len(request.Held) > 0 && len(request.Wanted) > 0 && m.keepsZones(prior) &&
			m.Record().Name == request.Held[0].Name {
			request.Wanted[0].Zone = request.Held[0].Zone
		}
		return request
	}
	request.ID, request.Held = ledger.ClaimID(prior.ClaimID.ValueString()), prior.Held()
	request.MayBeCopy = m.ClaimID.IsUnknown()
	request.SetTTL = !m.TTL.Equal(prior.TTL)
	if prior.DeletePreexisting.ValueBool() {
		// A failed update keeps the old arguments, so what it added is left out, and still counts as a first claim.
		addedSince := lo.Without(request.Held, claims.PlacesOf(prior.Applied())...)
		request.AlreadyAdopted = lo.Without(request.Held, addedSince...)
	}
	return request
}
