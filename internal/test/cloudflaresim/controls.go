package cloudflaresim

import (
	"fmt"
	"slices"
	"strings"
)

// CreateZone adds a zone and gives its id.
func (s *Server) CreateZone(name string) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	z := &zone{ID: s.newID(), Name: name, NameServers: []string{"ada.ns.cloudflare.com", "bob.ns.cloudflare.com"}, versions: []version{{}}}
	s.zones = append(s.zones, z)
	return z.ID
}

// Add writes a record as a person at the dashboard would, with no check.
func (s *Server) Add(id string, record Record) {
	s.mu.Lock()
	defer s.mu.Unlock()
	record.ID = s.newID()
	s.store(s.zone(id), append(slices.Clone(s.zone(id).records()), record))
}

// FlattenAll turns on the flattening of every CNAME of a zone.
func (s *Server) FlattenAll(id string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.zone(id).settings.FlattenAll = true
}

// Records lists a zone as it is now.
func (s *Server) Records(id string) []Record {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.zone(id).records())
}

// Text is the whole zone, ids included, for comparing it with an earlier state.
func (s *Server) Text(id string) string {
	var lines []string
	for _, r := range s.Records(id) {
		lines = append(lines, fmt.Sprintln(r.Name, r.TTL, r.Type, r.Content, r.ID))
	}
	slices.Sort(lines)
	return strings.Join(lines, "")
}

// Lookup gives what public DNS shows of a name and type.
func (s *Server) Lookup(name, kind string) (values []string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, z := range s.zones {
		for _, r := range z.records() {
			hidden := r.Type == "CNAME" && (r.Proxied || r.Settings.Flatten || z.settings.FlattenAll)
			if r.Name == name && r.Type == kind && !hidden {
				values = append(values, r.Content)
			}
		}
	}
	return values
}
