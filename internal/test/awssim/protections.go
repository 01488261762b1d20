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

type protectionKey struct{ name, kind string }

type protection struct {
	RecordName, RecordType string
	Comment                string `xml:",omitempty"`
}

func (p protection) key() protectionKey { return protectionKey{storedName(p.RecordName), p.RecordType} }

func (z *zone) protections() (all []protection) {
	for key, comment := range z.protected {
		all = append(all, protection{key.name, key.kind, comment})
	}
	slices.SortFunc(all, func(a, b protection) int {
		return cmp.Or(cmp.Compare(listOrder(a.RecordName), listOrder(b.RecordName)), cmp.Compare(a.RecordType, b.RecordType))
	})
	return all
}

// decodeProtections gives a batch, and how many of its entries exist.
func decodeProtections(x *exchange, z *zone) (batch []protection, existing int, failure *Error) {
	var request struct {
		Configs []protection `xml:"Protections>ResourceRecordSetProtectionConfig"`
		Keys    []protection `xml:"Protections>ResourceRecordSetProtectionKey"`
	}
	err := xml.Unmarshal(x.body, &request)
	batch = slices.Concat(request.Configs, request.Keys)
	if err != nil || len(batch) == 0 || len(batch) > maxProtectionBatch {
		return nil, 0, badRequest("InvalidInput", "A request needs 1 to %d protections.", maxProtectionBatch)
	}
	seen := map[protectionKey]bool{}
	for _, one := range batch {
		if seen[one.key()] || !under(one.key().name, z.Name) || len(one.Comment) > maxCommentLength {
			return nil, 0, badRequest("InvalidResourceRecordSetProtectionBatch", "The entry for %s is not valid.", one.RecordName)
		}
		seen[one.key()] = true
		if _, exists := z.protected[one.key()]; exists {
			existing++
		}
	}
	return batch, existing, nil
}

func (s *Server) createProtections(x *exchange, z *zone) ([]byte, *Error) {
	batch, existing, failure := decodeProtections(x, z)
	switch quota := s.options.ProtectionQuota; {
	case failure != nil:
		return nil, failure
	case existing == len(batch):
		return nil, badRequest("ProtectionAlreadyExists", "Every entry already has a protection.")
	case existing > 0:
		return nil, badRequest("InvalidResourceRecordSetProtectionBatch", "%d entries already have a protection.", existing)
	case quota > 0 && len(z.protected)+len(batch) > quota:
		return nil, badRequest("LimitsExceeded", "The hosted zone would exceed its quota of protections.")
	}
	for _, one := range batch {
		z.protected[one.key()] = one.Comment
	}
	return xmlReply("CreateResourceRecordSetProtectionsResponse", struct{}{})
}

func deleteProtections(x *exchange, z *zone) ([]byte, *Error) {
	batch, existing, failure := decodeProtections(x, z)
	if failure == nil && existing < len(batch) {
		failure = badRequest("InvalidResourceRecordSetProtectionBatch", "%d entries have no protection.", len(batch)-existing)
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
