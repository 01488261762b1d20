package provider

import (
	"math"

	"github.com/hashicorp/terraform-plugin-framework-validators/int64validator"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/booldefault"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/int64default"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/samber/lo"
)

type attributes = map[string]schema.Attribute

// claimSchema adds what every resource has. AtRest names the statuses in which it needs no apply.
func claimSchema(description, atRest string, own attributes) schema.Schema {
	return schema.Schema{
		Version:             stateVersion,
		MarkdownDescription: description,
		Attributes: lo.Assign(attributes{
			"zone_id": optionalText("The zone to write in, by its DNS host's own id. "+
				"Defaults to the closest public zone that holds the name.", zoneIDInput),
			"ttl": schema.Int64Attribute{
				Optional: true, Computed: true, Default: int64default.StaticInt64(defaultTTL),
				Validators: []validator.Int64{int64validator.Between(0, math.MaxInt32)},
				MarkdownDescription: "The TTL in seconds of a record set that this resource creates. " +
					"A change applies only to a CNAME that the provider created and that nobody else claims. Defaults to `300`.",
			},
			"owner": optionalText("The label on this resource's claims. It is **public in DNS**. Defaults to the provider's `owner`.", ownerInput),
			"delete_preexisting": boolWithDefault(false,
				"Let the last release, by any owner, delete a record that was there before its first claim. "+
					"Setting it back does not undo that. Defaults to `false`."),
			"claim_id":     computedText("The random id of this resource's claims."),
			"claim_status": computedText(atRest + ". Any other value names what the next apply will repair; the troubleshooting guide lists them."),
			"claims": schema.ListNestedAttribute{
				Computed: true, MarkdownDescription: "Every place where this resource may hold a claim. Destroy releases these.",
				NestedObject: schema.NestedAttributeObject{Attributes: attributes{
					"zone_id": computedText("The zone."),
					"name":    computedText("The name of the record."),
					"type":    computedText("The record's type, or null for a CNAME."),
					"value":   computedText("The record's value, or null for a CNAME."),
				}},
			},
		}, own),
		Blocks: map[string]schema.Block{"timeouts": timeoutsBlock()},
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

func optionalBool(description string) schema.BoolAttribute {
	return schema.BoolAttribute{Optional: true, MarkdownDescription: description}
}
