package ledger

import (
	"cmp"
	"slices"
	"strings"

	"terraform-provider-shared/internal/dns"
)

// dependsOnSet reports whether the other values of its set decide if a record may come or go.
func dependsOnSet(record dns.Record) bool { return record.Type == dns.CAA || record.Policy() != "" }

func versionName(name dns.Name, kind dns.Type) dns.Name {
	return dns.Name(dns.SidecarPrefix+"-"+strings.ToLower(string(kind))+".") + name
}

func versionOf(set dns.Set) *dns.Version {
	version := &dns.Version{Name: versionName(set.Name, set.Type)}
	for _, value := range set.Canonical() {
		if record := (dns.Record{Name: set.Name, Type: set.Type, Value: value}); dependsOnSet(record) {
			version.UsedBy = append(version.UsedBy, KeyOf(record).Sidecar())
		}
	}
	return version
}

// Strays finds, in a read of a whole zone, the TXT sets that hold only an anchor which nothing uses:
// the version of a set that has no sidecar left, or what remains of a sidecar. They are sorted by name.
//
// An earlier release, an edit by hand or a copy of the zone to another host can leave one behind.
func Strays(zone dns.Sets) []dns.Set {
	var strays []dns.Set
	for name := range zone {
		set := zone.Find(name, dns.TXT)
		if len(set.Values) != 1 || !isAnchor(set.Values[0]) {
			continue
		}
		if _, isSidecar := KeyOfSidecar(name); isSidecar || isUnusedVersion(zone, name) {
			strays = append(strays, set)
		}
	}
	slices.SortFunc(strays, func(a, b dns.Set) int { return cmp.Compare(a.Name, b.Name) })
	return strays
}

func isUnusedVersion(zone dns.Sets, name dns.Name) bool {
	for _, kind := range []dns.Type{dns.TXT, dns.CAA} {
		if version := versionOf(zone.Find(name.Parent(), kind)); version.Name == name {
			return len(zone.Only(version.UsedBy...)) == 0
		}
	}
	return false
}
