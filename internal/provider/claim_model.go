package provider

import (
	"cmp"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/samber/lo"

	"terraform-provider-shared/internal/claims"
	"terraform-provider-shared/internal/dns"
	"terraform-provider-shared/internal/ledger"
)

const (
	// stateVersion must rise, with an upgrader, for any change but a new attribute that may be null.
	stateVersion = 1
	defaultTTL   = 300
)

// claimModel holds the attributes that every resource has.
type claimModel struct {
	CertificateARN    types.String `tfsdk:"certificate_arn"`
	ZoneID            types.String `tfsdk:"zone_id"`
	TTL               types.Int64  `tfsdk:"ttl"`
	Owner             types.String `tfsdk:"owner"`
	DeletePreexisting types.Bool   `tfsdk:"delete_preexisting"`
	Timeouts          types.Object `tfsdk:"timeouts"`

	ID          types.String `tfsdk:"id"`
	ClaimID     types.String `tfsdk:"claim_id"`
	ClaimStatus types.String `tfsdk:"claim_status"`
	Claims      types.List   `tfsdk:"claims"`
}

var placeType = types.ObjectType{AttrTypes: map[string]attr.Type{
	"zone_id": types.StringType, "name": types.StringType, "type": types.StringType, "value": types.StringType,
}}

func (m *claimModel) Common() *claimModel { return m }

func (m *claimModel) status() ledger.Status { return ledger.Status(m.ClaimStatus.ValueString()) }

func (m *claimModel) held() []claims.Place {
	return lo.Map(m.Claims.Elements(), func(element attr.Value, _ int) claims.Place { return storedRecord(element).Place() })
}

// storedRecord reads an object that the provider wrote.
func storedRecord(object attr.Value) claims.Record {
	fields := members(object)
	kind := cmp.Or(dns.Type(fields["type"].ValueString()), dns.CNAME)
	record := dns.Record{Name: dns.Name(fields["name"].ValueString()), Type: kind, Value: fields["value"].ValueString()}
	if kind != dns.CNAME {
		record.Value = valueInput(kind).read(fields["value"])
	}
	return claims.Record{Zone: dns.ZoneID(fields["zone_id"].ValueString()), Record: record}
}

func (m *claimModel) setStanding(status ledger.Status, held []claims.Place) {
	elements := lo.Map(held, func(place claims.Place, _ int) attr.Value {
		fields := map[string]attr.Value{
			"zone_id": stringValue(place.Zone), "name": stringValue(place.Name), "type": types.StringNull(), "value": types.StringNull(),
		}
		if place.Type != dns.CNAME {
			fields["type"], fields["value"] = stringValue(place.Type), stringValue(place.Record().Typed())
		}
		return types.ObjectValueMust(placeType.AttrTypes, fields)
	})
	m.ClaimStatus, m.Claims = stringValue(status), types.ListValueMust(placeType, elements)
}

func (m *claimModel) carryOverCommon(prior *claimModel) {
	m.ZoneID, m.Owner = zoneIDInput.respelled(m.ZoneID, prior.ZoneID), ownerInput.respelled(m.Owner, prior.Owner)
	m.CertificateARN = arnInput.respelled(m.CertificateARN, prior.CertificateARN)
	m.ID, m.ClaimID, m.ClaimStatus, m.Claims = prior.ID, prior.ClaimID, prior.ClaimStatus, prior.Claims
}

// members gives the string attributes of an object. One that it lacks is null.
func members(object attr.Value) map[string]types.String {
	fields, _ := object.(types.Object)
	return lo.MapValues(fields.Attributes(), func(value attr.Value, _ string) types.String {
		text, _ := value.(types.String)
		return text
	})
}

func stringValue[T ~string](text T) types.String { return types.StringValue(string(text)) }

func stringOrNull[T ~string](text T) types.String {
	if text == "" {
		return types.StringNull()
	}
	return stringValue(text)
}
