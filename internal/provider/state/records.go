package state

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-shared/internal/claims"
	"terraform-provider-shared/internal/dns"
	"terraform-provider-shared/internal/ledger"
)

// Unclaimed is the state of a shared_validation_record after an import or a move. The next apply draws its claim.
func Unclaimed(record claims.Record, ttl dns.TTL) *Resource {
	m := &Resource{kind: OneRecord}
	m.ZoneID, m.TTL = String(record.Zone), types.Int64Value(int64(ttl))
	m.Name, m.Type, m.Value = String(record.Name), String(record.Type), forGeneratedConfig(record.Record)
	m.WaitForPropagation, m.DeletePreexisting = types.BoolValue(false), types.BoolValue(false)
	m.Timeouts = types.ObjectNull(timeoutsType.AttrTypes)
	m.ID, m.FQDN = recordID(record.Place()), String(record.Name)
	m.SetClaims(claims.Unclaimed, nil)
	return m
}

// forGeneratedConfig quotes a JSON value, which Terraform would write with jsonencode and so spell in its own way.
func forGeneratedConfig(record dns.Record) types.String {
	if strings.ContainsAny(record.Value, "{[") && json.Valid([]byte(record.Value)) {
		return String(record.Stored())
	}
	return String(record.Typed())
}

// imported gives the place of a resource that has a record but has yet to draw its claim.
func (m *Resource) imported() []claims.Place {
	if !m.Exists() || !m.ClaimID.IsNull() {
		return nil
	}
	return []claims.Place{{Zone: m.zoneOfID(), Key: ledger.KeyOf(m.Record())}}
}

func (m *Resource) zoneOfID() dns.ZoneID {
	zone, _, _ := strings.Cut(m.ID.ValueString(), "/")
	return dns.ZoneID(zone)
}

func recordID(place claims.Place) types.String {
	if place.Type == dns.CNAME {
		return String(fmt.Sprintf("%s/%s", place.Zone, place.Name))
	}
	return String(fmt.Sprintf("%s/%s/%s/%s", place.Zone, place.Name, place.Type, place.Record().Typed()))
}

// Identity is the resource identity of a shared_validation_record.
type Identity struct {
	ZoneID types.String `tfsdk:"zone_id"`
	TypedRecord
}

// Identity needs no call, so every operation can give one.
func (m *Resource) Identity() Identity {
	record := m.Record()
	identity := Identity{ZoneID: String(m.zoneOfID()), TypedRecord: TypedRecord{Name: String(record.Name)}}
	if record.Type != dns.CNAME {
		identity.Type, identity.Value = String(record.Type), forGeneratedConfig(record)
	}
	return identity
}

func typedElement(element attr.Value) TypedRecord {
	return TypedRecord{Name: member(element, "name"), Type: member(element, "type"), Value: member(element, "value")}
}

// configuredRecords is sorted, lists each record once, and leaves out what is not known yet.
func (m *Resource) configuredRecords() []dns.Record {
	all := []TypedRecord{m.TypedRecord}
	for _, element := range m.List.Elements() {
		all = append(all, typedElement(element))
	}
	var records []dns.Record
	for _, typed := range all {
		if record := typed.Record(); record.Name != "" && record.Value != "" && !typed.Type.IsUnknown() {
			records = append(records, record)
		}
	}
	slices.SortFunc(records, func(a, b dns.Record) int {
		return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Type, b.Type), cmp.Compare(a.Value, b.Value))
	})
	return slices.CompactFunc(records, func(a, b dns.Record) bool {
		return a.Name == b.Name && a.Type == b.Type && ledger.Serves(a.Value, b)
	})
}

// SetReconciled fills in the id and the names of a resource that is given its records, as far as an apply got.
func (m *Resource) SetReconciled(result claims.Result) {
	if m.kind == ManyRecords {
		m.ID, m.FQDNs = String(result.ID), fqdns(m.configuredRecords())
	} else if len(result.Held) > 0 {
		m.ID, m.FQDN = recordID(result.Held[0]), String(result.Held[0].Name)
	}
}
