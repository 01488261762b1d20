package rfc2136

import (
	"encoding/hex"
	"fmt"
	"strings"

	wire "github.com/miekg/dns"

	"terraform-provider-shared/internal/dns"
)

func fqdn(name dns.Name) string { return string(name) + "." }

// bare stands for a whole set, or a whole name, in an update.
func bare(name dns.Name, kind dns.Type) []wire.RR {
	return []wire.RR{&wire.ANY{Hdr: wire.RR_Header{Name: fqdn(name), Rrtype: wire.StringToType[string(kind)]}}}
}

// toRecords gives new records each time, since the library changes those that it is given.
// TXT and CAA go as bytes, which spares us its escapes.
func toRecords(set dns.Set, values []string) []wire.RR {
	var records []wire.RR
	for _, value := range values {
		header := wire.RR_Header{Name: fqdn(set.Name), Rrtype: wire.StringToType[string(set.Type)], Class: wire.ClassINET, Ttl: uint32(set.TTL)}
		var data []byte
		switch set.Type {
		case dns.TXT:
			parts, _ := dns.Unquote(value)
			for _, part := range parts {
				data = append(append(data, byte(len(part))), part...)
			}
		case dns.CAA:
			var flags byte
			var tag string
			_, _ = fmt.Sscanf(value, "%d %s", &flags, &tag)
			_, quoted, _ := strings.Cut(value, `"`)
			parts, _ := dns.Unquote(`"` + quoted)
			data = append([]byte{flags, byte(len(tag))}, tag+strings.Join(parts, "")...)
		default:
			records = append(records, &wire.CNAME{Hdr: header, Target: wire.Fqdn(value)})
			continue
		}
		records = append(records, &wire.RFC3597{Hdr: header, Rdata: hex.EncodeToString(data)})
	}
	return records
}

func toValue(record wire.RR) string {
	var raw wire.RFC3597
	_ = raw.ToRFC3597(record) // It was just unpacked, so it packs.
	data, _ := hex.DecodeString(raw.Rdata)
	switch record := record.(type) {
	case *wire.TXT:
		var parts []string
		for ; len(data) > 0; data = data[1+int(data[0]):] {
			parts = append(parts, string(data[1:1+int(data[0])]))
		}
		return dns.QuoteParts(parts)
	case *wire.CAA:
		return fmt.Sprintf("%d %s %s", record.Flag, record.Tag, dns.QuoteParts([]string{string(data[2+int(data[1]):])}))
	}
	return strings.TrimPrefix(record.String(), record.Header().String())
}

// addRecords leaves out the records that the server itself keeps for DNSSEC.
func addRecords(sets dns.Sets, records []wire.RR) {
	for _, record := range records {
		header := record.Header()
		if header.Rrtype == wire.TypeRRSIG || header.Rrtype == wire.TypeNSEC || header.Rrtype == wire.TypeNSEC3 {
			continue
		}
		set := sets.Find(dns.CanonicalName(header.Name), dns.Type(wire.Type(header.Rrtype).String()))
		set.TTL, set.Values = dns.TTL(header.Ttl), append(set.Values, toValue(record))
		sets.Put(set)
	}
}
