// Package publicdns sees delegations, records and CAA sets as one resolver
// does. It only explains trouble: no answer means unknown, and is no error.
package publicdns

import (
	"context"
	"fmt"
	"net"
	"strings"
	"sync/atomic"
	"time"

	wire "github.com/miekg/dns"

	"terraform-provider-shared/internal/dns"
	"terraform-provider-shared/internal/memo"
)

const (
	queryLimit = 2 * time.Second
	// maxSilences in a row end the asking for this run.
	maxSilences = 3
	udpSize     = 1232
)

// Address is a resolver's host and port. The zero Address is the system's resolver.
type Address string

// Off asks no resolver.
const Off Address = "off"

// ParseAddress reads "host", "host:port" or "off".
func ParseAddress(text string) (Address, error) {
	typed := strings.ToLower(strings.TrimSpace(text))
	if Address(typed) == Off {
		return Off, nil
	}
	host, port, err := net.SplitHostPort(typed)
	if err != nil {
		host, port = typed, "53"
	}
	address, err := dns.ParseServer(host, port)
	if err != nil {
		return "", fmt.Errorf(`%+.80q is not a resolver; give a host, a host and port such as 192.0.2.1:53, or "off"`, text)
	}
	return Address(address), nil
}

// Resolver is safe for concurrent use. Nil knows nothing.
type Resolver struct {
	address  Address
	silences atomic.Int32
	answers  memo.Memo[wire.Question, *wire.Msg]
}

// New makes no query. It gives nil if the resolver is off, or if the system names none.
func New(address Address) *Resolver {
	if address == "" {
		system, err := wire.ClientConfigFromFile("/etc/resolv.conf")
		if err != nil || len(system.Servers) == 0 {
			return nil
		}
		address = Address(net.JoinHostPort(system.Servers[0], system.Port))
	}
	if address == Off {
		return nil
	}
	return &Resolver{address: address}
}

// ask gives nil unless the resolver says what is there, or that nothing is.
func (r *Resolver) ask(ctx context.Context, name dns.Name, kind uint16) *wire.Msg {
	if r == nil || r.silences.Load() >= maxSilences {
		return nil
	}
	query := new(wire.Msg).SetQuestion(string(name)+".", kind).SetEdns0(udpSize, false)
	reply, err := r.answers.Get(ctx, query.Question[0], memo.Lately, func(ctx context.Context) (*wire.Msg, error) {
		ctx, cancel := context.WithTimeout(ctx, queryLimit)
		defer cancel()
		reply, _, err := new(wire.Client).ExchangeContext(ctx, query, string(r.address))
		if err == nil && reply.Truncated {
			reply, _, err = (&wire.Client{Net: "tcp"}).ExchangeContext(ctx, query, string(r.address))
		}
		if err != nil {
			r.silences.Add(1)
		} else {
			r.silences.Store(0)
		}
		return reply, err
	})
	if err != nil || !conclusive(reply) {
		return nil
	}
	return reply
}

func conclusive(reply *wire.Msg) bool {
	return (reply.Rcode == wire.RcodeSuccess || reply.Rcode == wire.RcodeNameError) && (reply.RecursionAvailable || reply.Authoritative)
}

// NameServers gives those that a zone is delegated to, which may be none.
func (r *Resolver) NameServers(ctx context.Context, zone dns.Name) (servers []dns.Name, known bool) {
	reply := r.ask(ctx, zone, wire.TypeNS)
	if reply == nil {
		return nil, false
	}
	for _, record := range reply.Answer {
		if ns, ok := record.(*wire.NS); ok && dns.CanonicalName(ns.Hdr.Name) == zone {
			servers = append(servers, dns.CanonicalName(ns.Ns))
		}
	}
	return servers, true
}

// Target gives the value of the CNAME at a name, which is empty if there is none.
func (r *Resolver) Target(ctx context.Context, name dns.Name) (target dns.Name, known bool) {
	reply := r.ask(ctx, name, wire.TypeCNAME)
	if reply == nil {
		return "", false
	}
	for _, record := range reply.Answer {
		if cname, ok := record.(*wire.CNAME); ok && dns.CanonicalName(cname.Hdr.Name) == name {
			return dns.CanonicalName(cname.Target), true
		}
	}
	return "", true
}

// CAA gives the set that applies to a domain by RFC 8659, which may be absent.
// The resolver follows a CNAME at each step, so the set's name may be its target.
func (r *Resolver) CAA(ctx context.Context, domain dns.Name) (set dns.Set, known bool) {
	for name := domain.Base(); name != ""; name = name.Parent() {
		reply := r.ask(ctx, name, wire.TypeCAA)
		if reply == nil {
			return dns.Set{}, false
		}
		for _, record := range reply.Answer {
			if caa, ok := record.(*wire.CAA); ok {
				set.Name, set.Type = dns.CanonicalName(caa.Hdr.Name), dns.CAA
				set.Values = append(set.Values, dns.Property{Flags: caa.Flag, Tag: caa.Tag, Value: caa.Value}.String())
			}
		}
		if set.Exists() {
			break
		}
	}
	return set, true
}
