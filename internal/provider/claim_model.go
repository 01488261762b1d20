package provider

import (
	"context"
	"math"
	"time"

	"github.com/hashicorp/terraform-plugin-framework-timeouts/resource/timeouts"
	"github.com/hashicorp/terraform-plugin-framework-validators/int64validator"
	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/booldefault"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/int64default"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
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

type attributes = map[string]schema.Attribute

var placeType = types.ObjectType{AttrTypes: map[string]attr.Type{"zone_id": types.StringType, "name": types.StringType}}

func claimSchema(ctx context.Context, description string, own attributes) schema.Schema {
	const timeout = " Give a length of time such as `\"10m\"`. Defaults to 30 minutes."
	return schema.Schema{
		Version:             stateVersion,
		MarkdownDescription: description,
		Attributes: merged(attributes{
			"zone_id": optionalText("The hosted zone to write in. Defaults to the closest public zone that holds the name.", zoneIDInput),
			"ttl": schema.Int64Attribute{
				Optional: true, Computed: true, Default: int64default.StaticInt64(defaultTTL), Validators: []validator.Int64{int64validator.Between(0, math.MaxInt32)},
				MarkdownDescription: "The TTL in seconds of a record that this resource creates. " +
					"A change applies only to a record that the provider created and that nobody else claims. Defaults to `300`.",
			},
			"owner": optionalText("The label on this resource's claims. It is **public in DNS**. Defaults to the provider's `owner`.", ownerInput),
			"delete_preexisting": boolWithDefault(false, "Let the last release, by any owner, delete a record that was there before its first claim. "+
				"Setting it back does not undo that. Defaults to `false`."),
			"claim_id": computedText("The random id of this resource's claims."),
			"claim_status": computedText("`claimed`, or `released` for records that last until issuance. " +
				"Any other value names what the next apply will repair; the troubleshooting guide lists them."),
			"claims": schema.ListNestedAttribute{
				Computed: true, MarkdownDescription: "Every place where this resource may hold a claim. Destroy releases these.",
				NestedObject: schema.NestedAttributeObject{Attributes: attributes{
					"zone_id": computedText("The hosted zone."),
					"name":    computedText("The name of the record."),
				}},
			},
		}, own),
		Blocks: map[string]schema.Block{"timeouts": timeouts.Block(ctx, timeouts.Opts{
			Create: true, CreateDescription: "The limit on creation, waits included." + timeout,
			Read: true, ReadDescription: "The limit on a refresh." + timeout,
			Update: true, UpdateDescription: "The limit on an update, waits included." + timeout,
			Delete: true, DeleteDescription: "The limit on a destroy." + timeout,
		})},
	}
}

func optionalText(description string, validators ...validator.String) schema.StringAttribute {
	return schema.StringAttribute{Optional: true, MarkdownDescription: description, Validators: validators}
}

func requiredText(description string, validators ...validator.String) schema.StringAttribute {
	return schema.StringAttribute{Required: true, MarkdownDescription: description, Validators: validators}
}

func computedText(description string) schema.StringAttribute {
	return schema.StringAttribute{Computed: true, MarkdownDescription: description}
}

func boolWithDefault(value bool, description string) schema.BoolAttribute {
	return schema.BoolAttribute{Optional: true, Computed: true, Default: booldefault.StaticBool(value), MarkdownDescription: description}
}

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
