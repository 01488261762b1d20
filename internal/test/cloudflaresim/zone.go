package cloudflaresim

import (
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"time"
)

const (
	maxOperations = 200
	maxSetLength  = 8_192
	maxRecords    = 3_500
)

// Record is one value.
type Record struct {
	ID      string `json:"id"`
	Name    string `json:"name"`
	Type    string `json:"type"`
	Content string `json:"content"`
	Data    *struct {
		Flags int    `json:"flags"`
		Tag   string `json:"tag"`
		Value string `json:"value"`
	} `json:"data,omitempty"`
	TTL      int  `json:"ttl"`
	Proxied  bool `json:"proxied"`
	Settings struct {
		Flatten bool `json:"flatten_cname"`
	} `json:"settings"`
}

type zone struct {
	ID          string   `json:"id"`
	Name        string   `json:"name"`
	NameServers []string `json:"name_servers"`

	settings struct {
		FlattenAll bool `json:"flatten_all_cnames"`
	}
	// versions holds the records as of each recent change. The last is current.
	versions []version
}

type version struct {
	since   time.Time
	records []Record
}

func (z *zone) records() []Record { return z.versions[len(z.versions)-1].records }

func (s *Server) store(z *zone, records []Record) {
	for len(z.versions) > 1 && time.Since(z.versions[1].since) >= s.options.ReadLag {
		z.versions = z.versions[1:]
	}
	z.versions = append(z.versions, version{time.Now(), records})
}

func (s *Server) newID() string {
	s.ids++
	return fmt.Sprintf("%032x", uint64(s.ids)*0x9e3779b97f4a7c15)
}

func (s *Server) zone(id string) *zone {
	if i := slices.IndexFunc(s.zones, func(z *zone) bool { return z.ID == id }); i >= 0 {
		return s.zones[i]
	}
	return nil
}

func (s *Server) listRecords(r *http.Request, z *zone) reply {
	shown := z.versions[0].records
	for _, v := range z.versions {
		if time.Since(v.since) >= s.options.ReadLag {
			shown = v.records
		}
	}
	return paged(s, r, shown, 100, 5_000_000)
}

type batchRequest struct {
	Deletes, Posts, Puts, Patches []Record
}

func (s *Server) batch(r *http.Request, z *zone) reply {
	var request batchRequest
	if err := json.NewDecoder(r.Body).Decode(&request); err != nil || len(request.Puts)+len(request.Patches) > 0 {
		return failure(http.StatusBadRequest, 9207, "Request body is invalid.")
	}
	if len(request.Deletes)+len(request.Posts) > maxOperations {
		return failure(http.StatusBadRequest, 81062, "The batch has too many operations.")
	}
	records, refusal := s.apply(z, request, true)
	if refusal.status != 0 {
		return refusal
	}
	if s.options.Unisolated > 0 {
		s.mu.Unlock()
		time.Sleep(s.options.Unisolated)
		s.mu.Lock()
		records, _ = s.apply(z, request, false)
	}
	s.store(z, records)
	return reply{Result: struct{}{}}
}

// apply stops at the first operation that fails if it is strict, and otherwise skips it.
func (s *Server) apply(z *zone, request batchRequest, strict bool) ([]Record, reply) {
	records := slices.Clone(z.records())
	for _, gone := range request.Deletes {
		if i := slices.IndexFunc(records, func(r Record) bool { return r.ID == gone.ID }); i >= 0 {
			records = slices.Delete(records, i, i+1)
		} else if strict && !s.options.IgnoreMissingIDs {
			return nil, failure(http.StatusBadRequest, 81044, "Record does not exist.")
		}
	}
	for _, added := range request.Posts {
		added.ID, added.Name = s.newID(), strings.ToLower(strings.TrimSuffix(added.Name, "."))
		if added.Data != nil {
			added.Content = fmt.Sprintf(`%d %s "%s"`, added.Data.Flags, added.Data.Tag, added.Data.Value)
		}
		if refusal := z.check(records, added); refusal.status == 0 {
			records = append(records, added)
		} else if strict {
			return nil, refusal
		}
	}
	return records, reply{}
}

var quotedStrings = regexp.MustCompile(`^"(?:[^"\\]|\\\d{3}|\\\D){0,255}"(?: "(?:[^"\\]|\\\d{3}|\\\D){0,255}")*$`)

func (z *zone) check(records []Record, added Record) reply {
	bad := func(code int, message string) reply { return failure(http.StatusBadRequest, code, message) }
	switch {
	case !strings.HasSuffix("."+added.Name, "."+z.Name), added.Content == "", added.Type == "CAA" && added.Data == nil:
		return bad(9000, "DNS name or content is invalid.")
	case added.TTL != 1 && (added.TTL < 60 || added.TTL > 86_400):
		return bad(9021, "TTL must be between 60 and 86400 seconds, or 1 for Automatic.")
	case added.Type == "TXT" && strings.HasPrefix(added.Content, `"`) && !quotedStrings.MatchString(added.Content):
		return bad(9015, "Content for TXT record is invalid.")
	case len(records) >= maxRecords:
		return bad(81045, "Record quota exceeded.")
	}
	length := len(added.Content)
	for _, other := range records {
		switch {
		case other.Name != added.Name:
		case other.Type == added.Type && other.Content == added.Content:
			return bad(81058, "An identical record already exists.")
		case added.Type == "CNAME":
			return bad(81053, "An A, AAAA, or CNAME record with that host already exists.")
		case other.Type == "CNAME":
			return bad(81054, "A CNAME record with that host already exists.")
		case other.Type == added.Type:
			length += len(other.Content)
		}
	}
	if length > maxSetLength {
		return bad(83011, "The total content of records with this name and type is too long.")
	}
	return reply{}
}
