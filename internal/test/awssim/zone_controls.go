package awssim

import (
	"slices"
	"strings"
	"time"
)

// CreateZone adds a zone. A public one is registered unless its name, or one
// above it, already is; then it needs [Server.Delegate].
func (s *Server) CreateZone(spec ZoneSpec) ZoneID {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.createZone(spec).id
}

// DeleteZone removes a zone with all that is in it.
func (s *Server) DeleteZone(id ZoneID) { s.alter(id, s.deleteZone) }

// Zones lists the ids of the zones that have this name.
func (s *Server) Zones(name string) []ZoneID {
	s.mu.Lock()
	defer s.mu.Unlock()
	var ids []ZoneID
	for id, z := range s.zones {
		if z.Name == storedName(name) {
			ids = append(ids, id)
		}
	}
	return ids
}

// Delegate adds the child's name servers to the parent.
func (s *Server) Delegate(parent, child ZoneID) error {
	var servers RecordSet
	s.alter(child, func(z *zone) { servers = NewSet(z.Name, "NS", 300, z.servers...) })
	return s.Change(parent, Change{Upsert, servers})
}

// Change applies a batch as a person at the console would, under the same rules
// as the API but with no request counted.
func (s *Server) Change(id ZoneID, changes ...Change) (err error) {
	s.alter(id, func(z *zone) {
		if _, failure := s.applyBatch(z, changes); failure != nil {
			err = failure
		}
	})
	return err
}

// Records lists a zone in order, without its own NS and SOA.
func (s *Server) Records(id ZoneID) (sets []RecordSet) {
	s.alter(id, func(z *zone) { sets = z.userSets() })
	return sets
}

// Removals counts the batches that have left a set absent, in any zone.
func (s *Server) Removals(name, kind string) int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(slices.DeleteFunc(slices.Clone(s.removals), func(set RecordSet) bool {
		return set.Name != storedName(name) || set.Type != kind
	}))
}

// Protect blocks every change to one name and type.
func (s *Server) Protect(id ZoneID, name, kind string, on bool) {
	s.alter(id, func(z *zone) {
		z.protected[nameAndType{storedName(name), kind}] = "Ask the DNS team."
		if !on {
			delete(z.protected, nameAndType{storedName(name), kind})
		}
	})
}

// ProtectionComments gives the comment of each protected CNAME of a zone, by name with no final dot.
func (s *Server) ProtectionComments(id ZoneID) map[string]string {
	comments := map[string]string{}
	s.alter(id, func(z *zone) {
		for key, comment := range z.protected {
			if key.kind == "CNAME" {
				comments[strings.TrimSuffix(key.name, ".")] = comment
			}
		}
	})
	return comments
}

// ProtectCNAME protects a CNAME, with a comment of the caller's.
func (s *Server) ProtectCNAME(id ZoneID, name, comment string) {
	s.alter(id, func(z *zone) { z.protected[nameAndType{name: storedName(name), kind: "CNAME"}] = comment })
}

// Protected lists the protected names of a zone in order, with no final dots.
func (s *Server) Protected(id ZoneID) (names []string) {
	s.alter(id, func(z *zone) {
		for _, protection := range z.protections() {
			names = append(names, strings.TrimSuffix(protection.RecordName, "."))
		}
	})
	return names
}

// Register points the registrar of a zone's domain at that zone, or at these other name servers.
func (s *Server) Register(id ZoneID, servers ...string) {
	s.alter(id, func(z *zone) {
		if len(servers) == 0 {
			servers = z.servers
		}
		s.dns.Registry[z.Name] = servers
	})
}

// ResolveOutside adds another DNS host to public DNS. It gives the values of a name and type,
// and must not use the simulator.
func (s *Server) ResolveOutside(lookup func(name, kind string) []string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.outside = append(s.outside, lookup)
}

// GuardActiveRecords acts as ACTIVE_RECORD_CHECK does when every record is being queried.
func (s *Server) GuardActiveRecords(id ZoneID, on bool) {
	s.alter(id, func(z *zone) { z.guarded = on })
}

// Lock refuses all changes, as while accelerated recovery is being turned on.
func (s *Server) Lock(id ZoneID, on bool) { s.alter(id, func(z *zone) { z.locked = on }) }

// FailOver loses the pending changes of a zone with accelerated recovery, and counts them.
func (s *Server) FailOver(id ZoneID) (lost int) {
	s.alter(id, func(z *zone) {
		earliest := time.Now()
		for changeID, change := range s.changes {
			if change.zone != z || change.before == nil || !change.inSync.After(time.Now()) {
				continue
			}
			lost++
			if change.submitted.Before(earliest) {
				earliest, z.sets = change.submitted, change.before
			}
			delete(s.changes, changeID)
		}
	})
	return lost
}

// PublishElsewhere stands for a CNAME at a DNS host other than Route 53.
func (s *Server) PublishElsewhere(name, target string) {
	s.SetElsewhere(name, "CNAME", storedName(target))
}

// SetElsewhere stands for any set at such a host.
func (s *Server) SetElsewhere(name, kind string, values ...string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.elsewhere[nameAndType{name: storedName(name), kind: kind}] = values
}

// NameServers gives those that Route 53 assigned to a zone.
func (s *Server) NameServers(id ZoneID) (servers []string) {
	s.alter(id, func(z *zone) { servers = slices.Clone(z.servers) })
	return servers
}

// WhiteLabel gives a zone's name servers other names too, as glue records do.
func (s *Server) WhiteLabel(id ZoneID, names ...string) {
	s.alter(id, func(z *zone) { z.whiteLabels = names })
}

func (s *Server) alter(id ZoneID, change func(*zone)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change(s.zones[id])
}
