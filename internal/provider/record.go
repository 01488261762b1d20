package provider

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringdefault"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-shared/internal/claims"
	"terraform-provider-shared/internal/ledger"
)

// recordModel is shared_validation_record.
type recordModel struct {
	claimModel
	Name               types.String `tfsdk:"name"`
	Value              types.String `tfsdk:"value"`
	Type               types.String `tfsdk:"type"`
	CertificateARN     types.String `tfsdk:"certificate_arn"`
	WaitForPropagation types.Bool   `tfsdk:"wait_for_propagation"`
	FQDN               types.String `tfsdk:"fqdn"`
}

func (*recordModel) Describe(ctx context.Context) (string, schema.Schema) {
	return "_validation_record", claimSchema(ctx, "Claims one CNAME. The first claim creates it, and only the last release deletes it.", merged(nameAndValue(), attributes{
		"type": schema.StringAttribute{
			Optional: true, Computed: true, Default: stringdefault.StaticString(string(ledger.CNAME)), Validators: typeInput.validators(),
			MarkdownDescription: "The record's type. Defaults to `CNAME`, the only one supported.",
		},
		"certificate_arn": optionalText("The certificate that needs the record. With it, `audit` and `sweep` can tell when the claim has outlived its certificate. "+
			"Defaults to none.", arnInput),
		"wait_for_propagation": waitForPropagation(),
		"id":                   computedText("The zone's id and the record's name, joined by a slash."),
		"fqdn":                 computedText("The record's name in lower case, with no final dot."),
	}))
}

func nameAndValue() attributes {
	return attributes{
		"name":  requiredText("The full name of the record, of up to 245 characters. Letter case and a final dot make no difference.", recordNameInput),
		"value": requiredText("The name that the record points to. Letter case and a final dot make no difference.", targetInput),
	}
}

func waitForPropagation() schema.Attribute {
	return boolWithDefault(false, "Wait until all of Route 53's name servers have a claimed record. ACM keeps looking, so it has no need of this. Defaults to `false`.")
}

func (*recordModel) Blame() blame { return blame{name: "name", value: "value"} }

func (m *recordModel) Certificate() (claims.ARN, bool) { return arnInput.read(m.CertificateARN), false }

func (m *recordModel) wanted() []claims.Record {
	return []claims.Record{{Place: claims.Place{Name: recordNameInput.read(m.Name)}, Target: targetInput.read(m.Value)}}
}

func (m *recordModel) CarryOver(prior *recordModel) {
	m.Name, m.Value = recordNameInput.respelled(m.Name, prior.Name), targetInput.respelled(m.Value, prior.Value)
	m.Type, m.CertificateARN = typeInput.respelled(m.Type, prior.Type), arnInput.respelled(m.CertificateARN, prior.CertificateARN)
	m.FQDN = prior.FQDN
}

func (m *recordModel) SamePlaces(prior *recordModel) bool { return m.Name.Equal(prior.Name) }

func (m *recordModel) Expect(settled bool) {
	if !settled {
		m.ID, m.FQDN = types.StringUnknown(), types.StringUnknown()
	}
	if known(m.Name) {
		m.FQDN = stringValue(recordNameInput.read(m.Name))
	}
}

func (m *recordModel) Apply(ctx context.Context, engine *claims.Engine, c change[recordModel]) (claims.Result, error) {
	c.WaitForPropagation = m.WaitForPropagation.ValueBool()
	result, err := c.claim(ctx, engine, m.wanted(), claims.ZoneChoice{Default: zoneIDInput.read(m.ZoneID)})
	if len(result.Held) > 0 {
		m.identify(result.Held[0])
	}
	return result, err
}

func (m *recordModel) identify(place claims.Place) {
	m.ID, m.FQDN = types.StringValue(string(place.Zone)+"/"+string(place.Name)), stringValue(place.Name)
}

func (m *recordModel) Refresh(ctx context.Context, engine *claims.Engine, holder claims.Holder) (claims.Standing, error) {
	return engine.Refresh(ctx, holder, m.wanted())
}
