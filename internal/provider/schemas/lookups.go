package schemas

import (
	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	listschema "github.com/hashicorp/terraform-plugin-framework/list/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/identityschema"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-shared/internal/provider/input"
)

// RecordDataSource is the data source shared_validation_record.
func RecordDataSource() schema.Schema {
	return schema.Schema{
		MarkdownDescription: "Reads a CNAME, or one value of a TXT or CAA set, and the claims on it. " +
			"It makes no claim and needs no owner.",
		Attributes: map[string]schema.Attribute{
			"name": schema.StringAttribute{Required: true, MarkdownDescription: "The full name of the record."},
			"type": schema.StringAttribute{
				Optional: true, MarkdownDescription: "`CNAME`, `TXT` or `CAA`. Defaults to `CNAME`.",
			},
			"zone_id": schema.StringAttribute{
				Optional: true, Computed: true, Validators: []validator.String{input.ZoneID},
				MarkdownDescription: "The zone to read. Defaults to the closest public zone that holds the name.",
			},
			"value": schema.StringAttribute{
				Optional: true, Computed: true,
				MarkdownDescription: "The value to look for, which TXT and CAA need. " +
					"Defaults to the CNAME's value in lower case with no final dot, or null if there is none.",
			},
			"exists": schema.BoolAttribute{
				Computed: true,
				MarkdownDescription: "Whether the record is there, with no routing policy, " +
					"and with `value` if that is given.",
			},
			"ttl": schema.Int64Attribute{
				Computed: true, MarkdownDescription: "Its TTL in seconds, or null if it does not exist.",
			},
			"origin": schema.StringAttribute{
				Computed: true,
				MarkdownDescription: "`created` if the last release may delete it, `external` if not, " +
					"or null if it does not exist.",
			},
			"owners": schema.ListAttribute{
				Computed: true, ElementType: types.StringType,
				MarkdownDescription: "The owners that claim it, sorted, each once.",
			},
			"claim_count": schema.Int64Attribute{
				Computed: true, MarkdownDescription: "The number of claims. One owner can hold several.",
			},
		},
	}
}

// RecordIdentity is what names a shared_validation_record in an import block.
func RecordIdentity() identityschema.Schema {
	return identityschema.Schema{Attributes: map[string]identityschema.Attribute{
		"name": identityschema.StringAttribute{RequiredForImport: true, Description: "The full name of the record."},
		"zone_id": identityschema.StringAttribute{
			OptionalForImport: true, Description: "The zone. Defaults to the closest public zone that holds the name.",
		},
		"type": identityschema.StringAttribute{
			OptionalForImport: true, Description: "`TXT` or `CAA` for one value of that set, or null for a CNAME.",
		},
		"value": identityschema.StringAttribute{
			OptionalForImport: true, Description: "The TXT or CAA value, or null for a CNAME.",
		},
	}}
}

// RecordList is the list block that finds identities.
func RecordList() listschema.Schema {
	return listschema.Schema{
		MarkdownDescription: "Lists ACM's validation records and every record that has a sidecar, " +
			"for `terraform query`. It makes no claim and needs no owner.",
		Attributes: map[string]listschema.Attribute{
			"zone_id": listschema.StringAttribute{
				Optional: true, Validators: []validator.String{input.ZoneID},
				MarkdownDescription: "The zone to list, by its DNS host's own id. Defaults to every public zone in reach.",
			},
		},
	}
}
