package provider

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework-validators/setvalidator"
	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-shared/internal/claims"
)

// recordsModel is shared_validation_records.
type recordsModel struct {
	claimModel
	zoneIDsModel
	Records            types.Set  `tfsdk:"records"`
	WaitForPropagation types.Bool `tfsdk:"wait_for_propagation"`
	FQDNs              types.Set  `tfsdk:"fqdns"`
}

var _ checked = (*recordsModel)(nil)

func (*recordsModel) Describe(ctx context.Context) (string, schema.Schema) {
	return "_validation_records", claimSchema(ctx, "Claims a set of CNAMEs whose number and names may be unknown until apply.", attributes{
		"records": schema.SetNestedAttribute{
			Required: true, NestedObject: schema.NestedAttributeObject{Attributes: nameAndValue()}, Validators: []validator.Set{setvalidator.NoNullValues()},
			MarkdownDescription: "The records to claim. One that is listed twice is claimed once.",
		},
		"zone_ids":             zoneIDsAttribute(),
		"wait_for_propagation": waitForPropagation(),
		"id":                   computedText("The same as `claim_id`."),
		"fqdns":                fqdnsAttribute(),
	})
}

func fqdnsAttribute() schema.Attribute {
	return schema.SetAttribute{Computed: true, ElementType: types.StringType, MarkdownDescription: "The records' names in lower case, with no final dot."}
}

func fqdns(records []claims.Record) types.Set {
	var names []attr.Value
	for _, record := range records {
		if name := stringValue(record.Name); !slices.ContainsFunc(names, name.Equal) {
			names = append(names, name)
		}
	}
	return types.SetValueMust(types.StringType, names)
}

func (*recordsModel) Blame() blame { return blame{name: "records", value: "records"} }

func (*recordsModel) Certificate() (claims.ARN, bool) { return claims.ARN{}, false }

// wanted is sorted, and lists each record once.
func (m *recordsModel) wanted() []claims.Record {
	var records []claims.Record
	for _, element := range m.Records.Elements() {
		name, target := recordNameInput.read(member(element, "name")), targetInput.read(member(element, "value"))
		if name != "" && target != "" {
			records = append(records, claims.Record{Place: claims.Place{Name: name}, Target: target})
		}
	}
	slices.SortFunc(records, func(a, b claims.Record) int {
		return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Target, b.Target))
	})
	return slices.CompactFunc(records, func(a, b claims.Record) bool { return a.Name == b.Name && a.Target.Serves(b.Target) })
}

func (m *recordsModel) check() diag.Diagnostics {
	diags := m.checkZoneIDs()
	records := m.wanted()
	for i := 1; i < len(records); i++ {
		if a, b := records[i-1], records[i]; a.Name == b.Name {
			diags.AddAttributeError(path.Root("records"), "Two values for one name",
				fmt.Sprintf("In records, %s points to both %s and %s, but a CNAME has one value. Keep one of them.", a.Name, a.Target, b.Target))
		}
	}
	return diags
}

func (m *recordsModel) CarryOver(prior *recordsModel) {
	m.carryOverZoneIDs(prior.zoneIDsModel)
	m.Records, m.FQDNs = keepSpelling(m.Records, prior.Records, slices.Equal(m.wanted(), prior.wanted())), prior.FQDNs
}

func (m *recordsModel) SamePlaces(prior *recordsModel) bool { return m.ZoneIDs.Equal(prior.ZoneIDs) }

func (m *recordsModel) Expect(bool) {
	m.ID, m.FQDNs = m.ClaimID, types.SetUnknown(types.StringType)
	if known(m.Records) {
		m.FQDNs = fqdns(m.wanted())
	}
}

func (m *recordsModel) Apply(ctx context.Context, engine *claims.Engine, c change[recordsModel]) (claims.Result, error) {
	wanted := m.wanted()
	m.ID, m.FQDNs, c.WaitForPropagation = m.ClaimID, fqdns(wanted), m.WaitForPropagation.ValueBool()
	return c.claim(ctx, engine, wanted, m.choice(m.ZoneID))
}

func (m *recordsModel) Refresh(ctx context.Context, engine *claims.Engine, holder claims.Holder) (claims.Standing, error) {
	return engine.Refresh(ctx, holder, m.wanted())
}
