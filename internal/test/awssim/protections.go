package awssim

import (
	"cmp"
	"encoding/xml"
	"slices"
	"strconv"
)

const (
	maxProtectionBatch = 100
	maxCommentLength   = 256
)

type nameAndType struct{ name, kind string }

type protection struct {
	RecordName, RecordType string
	Comment                string `xml:",omitempty"`
}

func (p protection) key() nameAndType { return nameAndType{storedName(p.RecordName), p.RecordType} }

func (z *zone) protections() (all []protection) {
	for key, comment := range z.protected {
		all = append(all, protection{key.name, key.kind, comment})
	}
	slices.SortFunc(all, func(a, b protection) int {
		return cmp.Or(cmp.Compare(listOrder(a.RecordName), listOrder(b.RecordName)), cmp.Compare(a.RecordType, b.RecordType))
	})
	return all
}

// protectionError is one entry at fault in a batch.
type protectionError struct{ RecordName, RecordType, Code, Message string }

// refuseEntries refuses a batch that has entries at fault, and lists them.
func refuseEntries(batch []protection, code string, atFault func(protection) bool) *Error {
	failure := badRequest("InvalidResourceRecordSetProtectionBatch", "One or more entries could not be processed.")
	for _, one := range batch {
		if atFault(one) {
			failure.entries = append(failure.entries, protectionError{
				RecordName: one.RecordName, RecordType: one.RecordType, Code: code, Message: "The entry is refused.",
			})
		}
	}
	if failure.entries == nil {
		return nil
	}
	return failure
}

func (z *zone) has(p protection) bool {
	_, exists := z.protected[p.key()]
	return exists
}

func decodeProtections(x *exchange, z *zone) ([]protection, *Error) {
	var request struct {
		Configs []protection `xml:"Protections>ResourceRecordSetProtectionConfig"`
		Keys    []protection `xml:"Protections>ResourceRecordSetProtectionKey"`
	}
	err := xml.Unmarshal(x.body, &request)
	batch := slices.Concat(request.Configs, request.Keys)
	if err != nil || len(batch) == 0 || len(batch) > maxProtectionBatch {
		return nil, badRequest("InvalidInput", "A request needs 1 to %d protections.", maxProtectionBatch)
	}
	seen := map[nameAndType]int{}
	return batch, refuseEntries(batch, "InvalidInput", func(one protection) bool {
		seen[one.key()]++
		return seen[one.key()] > 1 || !under(one.key().name, z.Name) || len(one.Comment) > maxCommentLength
	})
}

func (s *Server) createProtections(x *exchange, z *zone) ([]byte, *Error) {
	batch, failure := decodeProtections(x, z)
	if failure != nil {
		return nil, failure
	}
	if failure := refuseEntries(batch, "ProtectionAlreadyExists", z.has); failure != nil {
		if len(failure.entries) == len(batch) {
			failure.Code, failure.Message = "ProtectionAlreadyExists", "Every entry already has a protection."
		}
		return nil, failure
	}
	if quota := s.options.ProtectionQuota; quota > 0 && len(z.protected)+len(batch) > quota {
		return nil, badRequest("LimitsExceeded", "The hosted zone would exceed its quota of protections.")
	}
	for _, one := range batch {
		z.protected[one.key()] = one.Comment
	}
	return xmlReply("CreateResourceRecordSetProtectionsResponse", struct{}{})
}

func deleteProtections(x *exchange, z *zone) ([]byte, *Error) {
	batch, failure := decodeProtections(x, z)
	if failure == nil {
		failure = refuseEntries(batch, "ProtectionNotFound", func(one protection) bool { return !z.has(one) })
	}
	if failure != nil {
		return nil, failure
	}
	for _, one := range batch {
		delete(z.protected, one.key())
	}
	return xmlReply("DeleteResourceRecordSetProtectionsResponse", struct{}{})
}

func (s *Server) listProtections(x *exchange, z *zone) ([]byte, *Error) {
	query := x.http.URL.Query()
	asked, _ := strconv.Atoi(query.Get("maxresults"))
	page, next := paginate(z.protections(), query.Get("nexttoken"), s.pageSize(asked, 300))
	return xmlReply("ListResourceRecordSetProtectionsResponse", struct {
		Protections []protection `xml:"ResourceRecordSetProtections>ResourceRecordSetProtection"`
		NextToken   string       `xml:",omitempty"`
	}{page, next})
}
