package provider

import (
	"context"
	"maps"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringdefault"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-shared/internal/claims"
	"terraform-provider-shared/internal/ledger"
)

type lifetime string

const (
	untilDestroy lifetime = "until_destroy"
	untilIssued  lifetime = "until_issued"
)

// certificateModel is shared_certificate_validation.
type certificateModel struct {
	claimModel
	zoneIDsModel
	CertificateARN  types.String `tfsdk:"certificate_arn"`
	ExcludeDomains  types.Set    `tfsdk:"exclude_domains"`
	WaitForIssuance types.Bool   `tfsdk:"wait_for_issuance"`
	RecordLifetime  types.String `tfsdk:"record_lifetime"`

	Records           types.Map    `tfsdk:"records"`
	FQDNs             types.Set    `tfsdk:"fqdns"`
	CertificateStatus types.String `tfsdk:"certificate_status"`
	RenewalStatus     types.String `tfsdk:"renewal_status"`
}

var _ checked = (*certificateModel)(nil)

var proofType = types.ObjectType{AttrTypes: merged(placeType.AttrTypes, map[string]attr.Type{"value": types.StringType})}

func (*certificateModel) Describe(ctx context.Context) (string, schema.Schema) {
	return "_certificate_validation", claimSchema(ctx, "Claims the validation records of an ACM certificate, and waits until it is issued.", attributes{
		"certificate_arn": requiredText("The certificate, in any region of the provider's account. "+
			"A listener that uses this attribute is created after issuance.", arnInput),
		"zone_ids": zoneIDsAttribute(),
		"exclude_domains": schema.SetAttribute{
			Optional: true, ElementType: types.StringType, Validators: eachElement(domainInput),
			MarkdownDescription: "Domains whose records you add at another DNS host, with every name under them. " +
				"The wait still covers the whole certificate. Defaults to none.",
		},
		"wait_for_issuance": boolWithDefault(true, "Wait until ACM has issued the certificate. Defaults to `true`."),
		"record_lifetime": schema.StringAttribute{
			Optional: true, Computed: true, Default: stringdefault.StaticString(string(untilDestroy)), Validators: lifetimeInput.validators(),
			MarkdownDescription: "`until_issued` releases the claims after issuance, and then **the certificate renews only if you apply while its renewal is pending**. " +
				"Defaults to `until_destroy`.",
		},
		"id": computedText("The certificate's ARN."),
		"records": schema.MapNestedAttribute{
			Computed: true, MarkdownDescription: "The record of each of the certificate's names, wildcards included, unless it is excluded.",
			NestedObject: schema.NestedAttributeObject{Attributes: attributes{
				"name":    computedText("The name of the record."),
				"value":   computedText("The name that it points to."),
				"zone_id": computedText("The hosted zone."),
			}},
		},
		"fqdns":              fqdnsAttribute(),
		"certificate_status": computedText("ACM's status of the certificate, such as `ISSUED`, or `DELETED` if it is gone."),
		"renewal_status":     computedText("ACM's status of the latest renewal, or null if none has begun."),
	})
}

func (*certificateModel) Blame() blame {
	return blame{name: "certificate_arn", value: "certificate_arn"}
}

func (m *certificateModel) Certificate() (claims.ARN, bool) {
	return arnInput.read(m.CertificateARN), lifetimeInput.read(m.RecordLifetime) == untilIssued
}

func (m *certificateModel) check() diag.Diagnostics {
	diags := m.checkZoneIDs()
	if _, transient := m.Certificate(); transient && m.WaitForIssuance.Equal(types.BoolValue(false)) {
		diags.AddAttributeError(path.Root("record_lifetime"), "Records would be released too early",
			`With record_lifetime = "until_issued", the provider must see the certificate issued. Remove wait_for_issuance = false, or remove record_lifetime.`)
	}
	return diags
}

func (m *certificateModel) excluded() []ledger.Name {
	var domains []ledger.Name
	for _, element := range m.ExcludeDomains.Elements() {
		domain, _ := element.(types.String)
		domains = append(domains, domainInput.read(domain))
	}
	slices.Sort(domains)
	return slices.Compact(domains)
}

// placed lists the records of the last apply.
func (m *certificateModel) placed() []claims.Record {
	var records []claims.Record
	elements := m.Records.Elements()
	for _, domain := range slices.Sorted(maps.Keys(elements)) {
		records = append(records, claims.Record{Place: placeOf(elements[domain]), Target: ledger.Name(member(elements[domain], "value").ValueString())})
	}
	return records
}

func (m *certificateModel) CarryOver(prior *certificateModel) {
	m.carryOverZoneIDs(prior.zoneIDsModel)
	m.CertificateARN = arnInput.respelled(m.CertificateARN, prior.CertificateARN)
	m.RecordLifetime = lifetimeInput.respelled(m.RecordLifetime, prior.RecordLifetime)
	m.ExcludeDomains = keepSpelling(m.ExcludeDomains, prior.ExcludeDomains, slices.Equal(m.excluded(), prior.excluded()))
	m.Records, m.FQDNs, m.CertificateStatus, m.RenewalStatus = prior.Records, prior.FQDNs, prior.CertificateStatus, prior.RenewalStatus
}

func (m *certificateModel) SamePlaces(prior *certificateModel) bool {
	return m.CertificateARN.Equal(prior.CertificateARN) && m.ZoneIDs.Equal(prior.ZoneIDs) && m.ExcludeDomains.Equal(prior.ExcludeDomains)
}

func (m *certificateModel) Expect(settled bool) {
	m.CertificateStatus, m.RenewalStatus = types.StringUnknown(), types.StringUnknown()
	if m.RecordLifetime.IsUnknown() {
		m.ClaimStatus = types.StringUnknown()
	}
	if !settled {
		m.ID, m.Records, m.FQDNs = types.StringUnknown(), types.MapUnknown(proofType), types.SetUnknown(types.StringType)
	}
}

func (m *certificateModel) Apply(ctx context.Context, engine *claims.Engine, c change[certificateModel]) (claims.Result, error) {
	validation := claims.Validation{
		Request: c.Request, Zones: m.choice(m.ZoneID), Exclude: m.excluded(), Wait: m.WaitForIssuance.ValueBool(),
		Known: c.prior != nil && m.CertificateARN.Equal(c.prior.CertificateARN),
	}
	if c.settled {
		for _, record := range c.prior.placed() {
			validation.Zones.Settled = append(validation.Zones.Settled, record.Place)
		}
	}
	validated, err := engine.Validate(ctx, validation)

	elements := map[string]attr.Value{}
	for domain, record := range validated.Records {
		elements[string(domain)] = types.ObjectValueMust(proofType.AttrTypes, map[string]attr.Value{
			"name": stringValue(record.Name), "value": stringValue(record.Target), "zone_id": stringValue(record.Zone),
		})
	}
	m.ID, m.Records = types.StringValue(c.Certificate.String()), types.MapValueMust(proofType, elements)
	m.FQDNs = fqdns(m.placed())
	m.setStatuses(validated.Certificate)
	return validated.Result, err
}

func (m *certificateModel) setStatuses(certificate claims.Certificate) {
	m.CertificateStatus, m.RenewalStatus = stringOrNull(certificate.Status), stringOrNull(certificate.Renewal)
}

func (m *certificateModel) Refresh(ctx context.Context, engine *claims.Engine, holder claims.Holder) (claims.Standing, error) {
	standing, certificate, err := engine.RefreshValidation(ctx, holder, m.placed())
	m.setStatuses(certificate)
	return standing, err
}
