// Package schemas describes the attributes of the resources, the data source and the list resource.
package schemas

import (
	"fmt"
	"maps"
	"math"

	"github.com/hashicorp/terraform-plugin-framework-validators/int64validator"
	"github.com/hashicorp/terraform-plugin-framework-validators/mapvalidator"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/booldefault"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/int64default"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringdefault"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-shared/internal/dns"
	"terraform-provider-shared/internal/provider/input"
	"terraform-provider-shared/internal/provider/messages"
	"terraform-provider-shared/internal/provider/state"
)

const (
	// stateVersion must rise, with an upgrader, for any change but a new attribute that may be null.
	stateVersion = 1
	defaultTTL   = 300

	nameDescription = "The full name of the record, of up to 245 characters for a CNAME and 224 for a value. " +
		"Letter case and a final dot make no difference."
	typeDescription  = "`CNAME`, or `TXT` or `CAA` to claim one value of that set. Defaults to `CNAME`."
	valueDescription = "The name that a CNAME points to, the text of a TXT value, " +
		"or a CAA value such as `0 issue \"amazon.com\"`."
)

type attributes = map[string]schema.Attribute

// Resource describes one of the three resources.
func Resource(kind state.Kind) schema.Schema {
	switch kind {
	case state.OneRecord:
		return oneRecord()
	case state.ManyRecords:
		return manyRecords()
	}
	return certificate()
}

func oneRecord() schema.Schema {
	const description = "Claims one CNAME, or one value of a TXT or CAA set. " +
		"The first claim creates it, and only the last release deletes it."
	return resourceSchema(description, recordOptions(), attributes{
		"name":  requiredText(nameDescription),
		"value": requiredText(valueDescription),
		"type":  textWithDefault(string(dns.CNAME), typeDescription),
		"id":    computedText("`ZONE/NAME` for a CNAME, and `ZONE/NAME/TYPE/VALUE` for a value."),
		"fqdn":  computedText("The record's name in lower case, with no final dot."),
	})
}

func manyRecords() schema.Schema {
	const description = "Claims several CNAMEs, or TXT or CAA values, whose number and names may be unknown until apply."
	return resourceSchema(description, recordOptions(), attributes{
		// A list, because both Terraform and the framework take quadratic time over a set of objects.
		"records": schema.ListNestedAttribute{
			Required: true,
			MarkdownDescription: "The records to claim. " +
				"Their order makes no difference, and one that is listed twice is claimed once.",
			// None is Required, because the framework takes the attributes of an unknown element for missing.
			NestedObject: schema.NestedAttributeObject{Attributes: attributes{
				"name":  optionalText("Required. " + nameDescription),
				"type":  optionalText(typeDescription),
				"value": optionalText("Required. " + valueDescription),
			}},
		},
		"zone_ids": zoneIDs(),
		"id":       computedText("The same as `claim_id`."),
		"fqdns":    fqdns(),
	})
}

func certificate() schema.Schema {
	const description = "Claims the validation records of an ACM certificate, and waits until it is issued."
	return resourceSchema(description, attributes{
		"certificate_arn": requiredText("The certificate, in any region of the provider's account. "+
			"A listener that uses this attribute is created after issuance.", input.ARN),
		"zone_ids": zoneIDs(),
		"exclude_domains": schema.SetAttribute{
			Optional: true, ElementType: types.StringType, Validators: input.EachElement(input.Domain),
			MarkdownDescription: "Domains whose records you add yourself, with every name under them. " +
				"The wait still covers the whole certificate.",
		},
		"wait_for_issuance": boolWithDefault(true, "Wait until ACM has issued the certificate. Defaults to `true`."),
		"record_lifetime": textWithDefault(input.UntilDestroy, "`until_issued` releases the claims after issuance, "+
			"and then **the certificate renews only if you apply while its renewal is pending**. "+
			"Defaults to `until_destroy`.", input.Lifetime),

		"id":           computedText("The certificate's ARN."),
		"claim_status": claimStatus("`claimed`, or `released` with `until_issued`"),
		"records": schema.MapNestedAttribute{
			Computed: true,
			MarkdownDescription: "The record of each of the certificate's names, wildcards included, " +
				"unless it is excluded.",
			NestedObject: schema.NestedAttributeObject{Attributes: attributes{
				"name":    computedText("The name of the record."),
				"value":   computedText("The name that it points to."),
				"zone_id": computedText("The zone."),
			}},
		},
		"fqdns":              fqdns(),
		"certificate_status": computedText("ACM's status of the certificate, such as `ISSUED`, or `DELETED` if it is gone."),
		"renewal_status":     computedText("ACM's status of the latest renewal, or null if none has begun."),
	})
}

// resourceSchema starts from the attributes that every resource has. Later ones add to them or replace them.
func resourceSchema(description string, more ...attributes) schema.Schema {
	all := attributes{
		"zone_id": optionalText("The zone to write in, by its DNS host's own id. "+
			"Defaults to the closest public zone that holds the name.", input.ZoneID),
		"ttl": schema.Int64Attribute{
			Optional: true, Computed: true, Default: int64default.StaticInt64(defaultTTL),
			Validators: []validator.Int64{int64validator.Between(0, math.MaxInt32)},
			MarkdownDescription: "The TTL in seconds of a record set that this resource creates. A change applies " +
				"only to a CNAME that the provider created and that nobody else claims. Defaults to `300`.",
		},
		"owner": optionalText("The label on this resource's claims. It is **public in DNS**. "+
			"Defaults to the provider's `owner`.", input.Owner),
		"delete_preexisting": boolWithDefault(false, "Let the last release, by any owner, delete a record that was "+
			"there before its first claim. Setting it back does not undo that. Defaults to `false`."),
		"keep_if_in_use": optionalBool("With `false`, claims alone decide whether this resource's release deletes a " +
			"record, and no certificate is checked. Set it for App Runner and Amplify, whose certificates are not in " +
			"your ACM. A destroy uses the value of the last apply. Defaults to the provider's `keep_if_in_use`."),

		"claim_id":     computedText("The random id of this resource's claims."),
		"claim_status": claimStatus("`claimed`"),
		"claims": schema.ListNestedAttribute{
			Computed:            true,
			MarkdownDescription: "Every place where this resource may hold a claim. Destroy releases these.",
			NestedObject: schema.NestedAttributeObject{Attributes: attributes{
				"zone_id": computedText("The zone."),
				"name":    computedText("The name of the record."),
				"type":    computedText("The record's type, or null for a CNAME."),
				"value":   computedText("The record's value, or null for a CNAME."),
			}},
		},
	}
	for _, own := range more {
		maps.Copy(all, own)
	}
	return schema.Schema{
		Version:             stateVersion,
		MarkdownDescription: description,
		Attributes:          all,
		Blocks:              map[string]schema.Block{"timeouts": timeouts()},
	}
}

// recordOptions are what the two record resources have in common.
func recordOptions() attributes {
	return attributes{
		"certificate_arn": optionalText("The certificate that the claims are for. It tells the provider whose "+
			"account to check before a delete, lets a plan warn of a renewal that will fail, "+
			"and lets the commands match claim and certificate.", input.ARN),
		"wait_for_propagation": boolWithDefault(false, "Wait until all of Route 53's name servers have a claimed "+
			"record. ACM keeps looking, so it has no need of this. Defaults to `false`."),
		"create_caa_set": optionalBool("Consent to the first CAA value at a name, or its first issuer, " +
			"which shuts out every authority that the set does not list. Defaults to `false`."),
	}
}

func claimStatus(healthy string) schema.Attribute {
	return computedText(healthy +
		". Any other value names what the next apply will repair; the troubleshooting guide lists them.")
}

func zoneIDs() schema.Attribute {
	return schema.MapAttribute{
		Optional: true, ElementType: types.StringType,
		Validators: []validator.Map{
			mapvalidator.NoNullValues(), mapvalidator.KeysAre(input.Domain), mapvalidator.ValueStringsAre(input.ZoneID),
		},
		MarkdownDescription: "Zone ids by domain. A name takes the longest domain that it lies under, " +
			"by whole labels. It wins over `zone_id`.",
	}
}

// fqdns is a list only inside this program. The provider's server declares it to Terraform as a set.
func fqdns() schema.Attribute {
	return schema.ListAttribute{
		Computed: true, ElementType: types.StringType,
		MarkdownDescription: "The records' names in lower case, with no final dot. " +
			"When over 200 records are created at once, they are known only after apply.",
	}
}

// timeouts is not the framework's block, which accepts a limit of zero and no stray spaces.
func timeouts() schema.Block {
	limits := attributes{}
	for operation, what := range map[messages.Operation]string{
		messages.Creating: "creation, waits included",
		messages.Reading:  "a refresh",
		messages.Updating: "an update, waits included",
		messages.Deleting: "a destroy",
	} {
		minutes := state.DefaultTimeouts[operation].Minutes()
		description := fmt.Sprintf("The limit on %s. Defaults to `\"%.0fm\"`.", what, minutes)
		limits[string(operation)] = optionalText(description, input.Timeout)
	}
	return schema.SingleNestedBlock{MarkdownDescription: "How long each operation may take.", Attributes: limits}
}

func optionalText(description string, validators ...validator.String) schema.Attribute {
	return schema.StringAttribute{Optional: true, MarkdownDescription: description, Validators: validators}
}

func requiredText(description string, validators ...validator.String) schema.Attribute {
	return schema.StringAttribute{Required: true, MarkdownDescription: description, Validators: validators}
}

func computedText(description string) schema.Attribute {
	return schema.StringAttribute{Computed: true, MarkdownDescription: description}
}

func textWithDefault(value, description string, validators ...validator.String) schema.Attribute {
	return schema.StringAttribute{
		Optional: true, Computed: true, Default: stringdefault.StaticString(value),
		MarkdownDescription: description, Validators: validators,
	}
}

func optionalBool(description string) schema.Attribute {
	return schema.BoolAttribute{Optional: true, MarkdownDescription: description}
}

func boolWithDefault(value bool, description string) schema.Attribute {
	return schema.BoolAttribute{
		Optional: true, Computed: true, Default: booldefault.StaticBool(value), MarkdownDescription: description,
	}
}
