package awssim

import (
	"cmp"
	"context"
	"net"
	"slices"
	"strings"
	"time"

	"github.com/miekg/dns"

	"terraform-provider-shared/internal/test/truedns"
)

// AnswersAt implements [truedns.Zone].
func (z *zone) AnswersAt(server string) bool {
	server = strings.TrimSuffix(server, ".")
	return slices.Contains(z.servers, server) || slices.Contains(z.whiteLabels, server)
}

// Has implements [truedns.Zone].
func (z *zone) Has(name string) bool {
	i, _ := seek(z.sets, position(name, "", ""))
	return i < len(z.sets) && under(z.sets[i].Name, storedName(name))
}

// Values implements [truedns.Zone]. Of weighted sets it takes the heaviest, and an alias stands for its target.
func (z *zone) Values(name, kind string) ([]string, time.Time) {
	var served *RecordSet
	i, _ := seek(z.sets, position(name, kind, ""))
	for _, set := range z.sets[i:] {
		if set.Name != storedName(name) || set.Type != kind {
			break
		}
		if served == nil || *cmp.Or(set.Weight, new(int64)) > *cmp.Or(served.Weight, new(int64)) {
			served = set
		}
	}
	switch {
	case served == nil || served.visible.After(time.Now()):
		return nil, time.Time{}
	case served.AliasTarget != nil:
		return z.Values(served.AliasTarget.DNSName, kind)
	}
	return served.Values(), served.visible
}

func (s *Server) newDNS() *truedns.DNS {
	named := func(private bool) func(string) []truedns.Zone {
		return func(apex string) (zones []truedns.Zone) {
			for _, z := range s.zones {
				if z.Name == apex && z.Private == private {
					zones = append(zones, z)
				}
			}
			return zones
		}
	}
	return &truedns.DNS{
		Registry: map[string][]string{}, Failing: map[string]int{},
		Public: named(false), Private: named(true), Outside: s.lookUpOutside,
	}
}

func (s *Server) lookUpOutside(name, kind string) []string {
	values := slices.Clone(s.elsewhere[nameAndType{name: name, kind: kind}])
	for _, lookup := range s.outside {
		values = append(values, lookup(strings.TrimSuffix(name, "."), kind)...)
	}
	return values
}

// Lookup gives the values that the public sees at a name, with no query counted.
func (s *Server) Lookup(name, kind string) []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.dns.Lookup(storedName(name), kind).Values
}

// ZoneServing gives the zone in which the public looks for a name, if it is one of the simulator's.
func (s *Server) ZoneServing(name string) ZoneID {
	s.mu.Lock()
	defer s.mu.Unlock()
	if z, found := s.dns.Serving(storedName(name)).(*zone); found {
		return z.id
	}
	return ""
}

// FailDomain has every lookup at or under a domain end with a DNS response code. Zero ends that.
func (s *Server) FailDomain(domain string, rcode int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.dns.Failing[storedName(domain)] = rcode; rcode == 0 {
		delete(s.dns.Failing, storedName(domain))
	}
}

// ResolveInside puts the resolver in a network that has every private zone. ACM still sees public DNS.
func (s *Server) ResolveInside(inside bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.inside = inside
}

// ServeResolver answers DNS queries over UDP on loopback, at [Server.Resolver].
func (s *Server) ServeResolver() error {
	conn, err := net.ListenPacket("udp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	s.resolver, s.Resolver = conn, conn.LocalAddr().String()
	go func() { _ = dns.ActivateAndServe(nil, conn, dns.HandlerFunc(s.resolve)) }()
	return nil
}

// Queries counts what the resolver has been asked.
func (s *Server) Queries() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.queries
}

func (s *Server) resolve(w dns.ResponseWriter, query *dns.Msg) {
	reply, _ := s.Exchange(context.Background(), query)
	_ = w.WriteMsg(reply)
}

// Exchange is the resolver with no network in between, for tests on virtual time.
func (s *Server) Exchange(_ context.Context, query *dns.Msg) (*dns.Msg, error) {
	time.Sleep(s.options.ResolverLatency)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.queries++
	if s.inside {
		return truedns.View(s.dns.LookupInside).Reply(query), nil
	}
	return truedns.View(s.dns.Lookup).Reply(query), nil
}
