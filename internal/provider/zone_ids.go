package provider

import (
	"cmp"
	"fmt"
	"maps"

	"github.com/hashicorp/terraform-plugin-framework-validators/mapvalidator"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-shared/internal/dns"
	"terraform-provider-shared/internal/zones"
)

// zoneIDsModel is the zone_ids of the resources that have many records.
type zoneIDsModel struct {
	ZoneIDs types.Map `tfsdk:"zone_ids"`
}

func zoneIDsAttribute() schema.Attribute {
	return schema.MapAttribute{
		Optional: true, ElementType: types.StringType,
		Validators: []validator.Map{mapvalidator.NoNullValues(), mapvalidator.KeysAre(domainInput), mapvalidator.ValueStringsAre(zoneIDInput)},
		MarkdownDescription: "Zone ids by domain. A name takes the longest domain that it lies under, by whole labels. " +
			"It wins over `zone_id`.",
	}
}

// byDomain also gives a domain that is listed with two zones, if there is one.
func (m zoneIDsModel) byDomain() (ids map[dns.Name]dns.ZoneID, ambiguous dns.Name) {
	ids = map[dns.Name]dns.ZoneID{}
	for key, element := range m.ZoneIDs.Elements() {
		value, _ := element.(types.String)
		domain, zone := domainInput.read(types.StringValue(key)), zoneIDInput.read(value)
		if earlier := ids[domain]; earlier != "" && zone != "" && earlier != zone {
			ambiguous = domain
		}
		ids[domain] = cmp.Or(zone, ids[domain])
	}
	return ids, ambiguous
}

func (m zoneIDsModel) choice(fallback types.String) zones.Choice {
	byDomain, _ := m.byDomain()
	return zones.Choice{ByDomain: byDomain, Default: zoneIDInput.read(fallback)}
}

func (m zoneIDsModel) checkZoneIDs() (diags diag.Diagnostics) {
	if _, domain := m.byDomain(); domain != "" {
		diags.AddAttributeError(path.Root("zone_ids"), "Two zones for one domain",
			fmt.Sprintf("In zone_ids, %s is spelled in two ways, with different zones. Keep one of them.", domain))
	}
	return diags
}

func (m *zoneIDsModel) respellZoneIDs(prior zoneIDsModel) {
	now, _ := m.byDomain()
	before, _ := prior.byDomain()
	m.ZoneIDs = keepSpelling(m.ZoneIDs, prior.ZoneIDs, maps.Equal(now, before))
}
