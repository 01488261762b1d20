package provider

import (
	"time"

	"github.com/hashicorp/terraform-plugin-framework-timeouts/resource/timeouts"
	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-shared/internal/claims"
	"terraform-provider-shared/internal/ledger"
)

const (
	// stateVersion must rise, with an upgrader, whenever stored state changes shape.
	stateVersion   = 1
	defaultTTL     = 300
	defaultTimeout = 30 * time.Minute
)

// claimModel holds the attributes that every resource has.
type claimModel struct {
	ZoneID            types.String   `tfsdk:"zone_id"`
	TTL               types.Int64    `tfsdk:"ttl"`
	Owner             types.String   `tfsdk:"owner"`
	DeletePreexisting types.Bool     `tfsdk:"delete_preexisting"`
	Timeouts          timeouts.Value `tfsdk:"timeouts"`

	ID          types.String `tfsdk:"id"`
	ClaimID     types.String `tfsdk:"claim_id"`
	ClaimStatus types.String `tfsdk:"claim_status"`
	Claims      types.List   `tfsdk:"claims"`
}

var placeType = types.ObjectType{AttrTypes: map[string]attr.Type{"zone_id": types.StringType, "name": types.StringType}}

func (m *claimModel) Common() *claimModel { return m }

func (m *claimModel) status() ledger.Status { return ledger.Status(m.ClaimStatus.ValueString()) }

func (m *claimModel) held() []claims.Place {
	var places []claims.Place
	for _, element := range m.Claims.Elements() {
		places = append(places, placeOf(element))
	}
	return places
}

func placeOf(object attr.Value) claims.Place {
	return claims.Place{Zone: claims.ZoneID(member(object, "zone_id").ValueString()), Name: ledger.Name(member(object, "name").ValueString())}
}

func (m *claimModel) setStanding(status ledger.Status, held []claims.Place) {
	elements := make([]attr.Value, len(held))
	for i, place := range held {
		elements[i] = types.ObjectValueMust(placeType.AttrTypes, map[string]attr.Value{"zone_id": stringValue(place.Zone), "name": stringValue(place.Name)})
	}
	m.ClaimStatus, m.Claims = stringValue(status), types.ListValueMust(placeType, elements)
}

func (m *claimModel) carryOverCommon(prior *claimModel) {
	m.ZoneID, m.Owner = zoneIDInput.respelled(m.ZoneID, prior.ZoneID), ownerInput.respelled(m.Owner, prior.Owner)
	m.ID, m.ClaimID, m.ClaimStatus, m.Claims = prior.ID, prior.ClaimID, prior.ClaimStatus, prior.Claims
}

// member is a string attribute of an object, or null.
func member(object attr.Value, name string) types.String {
	fields, _ := object.(types.Object)
	value, _ := fields.Attributes()[name].(types.String)
	return value
}

func stringValue[T ~string](text T) types.String { return types.StringValue(string(text)) }

func stringOrNull[T ~string](text T) types.String {
	if text == "" {
		return types.StringNull()
	}
	return stringValue(text)
}
