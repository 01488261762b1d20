package provider

import (
	"cmp"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-shared/internal/claims"
	"terraform-provider-shared/internal/dns"
)

// givenModel holds what both resources that are given their records have.
type givenModel struct {
	WaitForPropagation types.Bool `tfsdk:"wait_for_propagation"`
	CreateCAASet       types.Bool `tfsdk:"create_caa_set"`
}

func givenAttributes() attributes {
	return attributes{
		"certificate_arn": optionalText("The certificate that the claims are for. "+
			"With it, another's pending or idle certificate also keeps a record, "+
			"and `coverage`, `audit` and `sweep` can match claim and certificate.", arnInput),
		"wait_for_propagation": boolWithDefault(false, "Wait until all of Route 53's name servers have a claimed record. "+
			"ACM keeps looking, so it has no need of this. Defaults to `false`."),
		"create_caa_set": optionalBool("Consent to the first CAA value at a name, or its first issuer, " +
			"which shuts out every authority that the set does not list. Defaults to `false`."),
	}
}

func (givenModel) Transient() bool { return false }

func (m givenModel) request(c change, wanted []dns.Record) claims.Request {
	c.Wanted = claims.Remember(wanted, claims.PlacesOf(c.Wanted))
	c.WaitForPropagation, c.CreateCAASet = m.WaitForPropagation.ValueBool(), m.CreateCAASet.ValueBool()
	return c.Request
}

// typedRecord is a record as a configuration spells it.
type typedRecord struct {
	Name  types.String `tfsdk:"name"`
	Type  types.String `tfsdk:"type"`
	Value types.String `tfsdk:"value"`
}

const (
	nameDescription = "The full name of the record, of up to 245 characters for a CNAME and 224 for a value. " +
		"Letter case and a final dot make no difference."
	typeDescription  = "`CNAME`, or `TXT` or `CAA` to claim one value of that set. Defaults to `CNAME`."
	valueDescription = "The name that a CNAME points to, the text of a TXT value, or a CAA value such as `0 issue \"amazon.com\"`."
)

func (t typedRecord) kind() dns.Type { return cmp.Or(typeInput.read(t.Type), dns.CNAME) }

// record has no name or no value while those are unknown or wrong.
func (t typedRecord) record() dns.Record {
	kind := t.kind()
	return dns.Record{Name: nameInput(kind).read(t.Name), Type: kind, Value: valueInput(kind).read(t.Value)}
}

// check takes the path of each attribute.
func (t typedRecord) check(at func(name string) path.Path) diag.Diagnostics {
	diags := typeInput.check(at("type"), t.Type)
	if !diags.HasError() && !t.Type.IsUnknown() {
		diags.Append(valueInput(t.kind()).check(at("value"), t.Value)...)
	}
	return append(diags, nameInput(t.kind()).check(at("name"), t.Name)...)
}
