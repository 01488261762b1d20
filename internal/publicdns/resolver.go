// Package publicdns sees delegations, records and CAA sets as one resolver
// does. No answer means unknown, never that nothing is there.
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
	"terraform-provider-shared/internal/text"
)

const (
	queryLimit = 2 * time.Second
	// triesPerQuery allows for a lost packet.
	triesPerQuery = 2
	// After maxSilences queries in a row with no answer, none is sent for silencePause.
	maxSilences  = 3
	silencePause = time.Minute
	udpSize      = 1232
)

// Address is a resolver's host and port. The zero Address is the system's resolver.
type Address string

// Off asks no resolver.
const Off Address = "off"

// ParseAddress reads "host", "host:port" or "off".
func ParseAddress(typed string) (Address, error) {
	trimmed := strings.ToLower(text.Trim(typed))
	if Address(trimmed) == Off {
		return Off, nil
	}
	host, port, err := net.SplitHostPort(trimmed)
	if err != nil {
		host, port = trimmed, "53"
	}
	address, err := dns.ParseServer(host, port)
	if err != nil {
		const hint = `give a host, a host and port such as 192.0.2.1:53, or "off"`
		return "", fmt.Errorf("%+.80q is not a resolver; %s", typed, hint)
	}
	return Address(address), nil
}

// Exchange carries one query to a resolver, and its reply back.
type Exchange func(ctx context.Context, query *wire.Msg) (*wire.Msg, error)

// Resolver is safe for concurrent use. A nil Resolver is off, and knows nothing.
type Resolver struct {
	address  Address
	exchange Exchange
	answers  memo.Memo[wire.Question, *wire.Msg]

	silences    atomic.Int32
	lastSilence atomic.Pointer[time.Time]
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
	return &Resolver{address: address, exchange: address.exchange}
}

// Through gives a resolver that is reached by some other way than the network.
func Through(exchange Exchange) *Resolver { return &Resolver{exchange: exchange} }

func (a Address) exchange(ctx context.Context, query *wire.Msg) (*wire.Msg, error) {
	reply, _, err := new(wire.Client).ExchangeContext(ctx, query, string(a))
	if err == nil && reply.Truncated {
		reply, _, err = (&wire.Client{Net: "tcp"}).ExchangeContext(ctx, query, string(a))
	}
	return reply, err
}

// Off tells a resolver that is never asked from one that did not answer.
func (r *Resolver) Off() bool { return r == nil }

// NoAnswerError says that the resolver was silent, or answered with a failure.
type NoAnswerError struct{ Address Address }

func (e *NoAnswerError) Error() string {
	if e.Address == "" {
		return "the resolver gave no usable answer"
	}
	return fmt.Sprintf("the resolver %s gave no usable answer", e.Address)
}

// NoAnswer is the error for a question whose answer is not known. The resolver must not be off.
func (r *Resolver) NoAnswer() error { return &NoAnswerError{Address: r.address} }

// ask gives nil unless the resolver says what is there, or that nothing is.
func (r *Resolver) ask(ctx context.Context, name dns.Name, kind uint16) *wire.Msg {
	if r.Off() {
		return nil
	}
	query := new(wire.Msg).SetQuestion(string(name)+".", kind).SetEdns0(udpSize, false)
	reply, err := r.answers.Get(ctx, query.Question[0], memo.Lately, func(ctx context.Context) (*wire.Msg, error) {
		return r.send(ctx, query)
	})
	if err != nil || !conclusive(reply) {
		return nil
	}
	return reply
}

func (r *Resolver) send(ctx context.Context, query *wire.Msg) (*wire.Msg, error) {
	for range triesPerQuery {
		if r.silences.Load() >= maxSilences && time.Since(*r.lastSilence.Load()) < silencePause {
			return nil, r.NoAnswer()
		}
		ctx, cancel := context.WithTimeout(ctx, queryLimit)
		reply, err := r.exchange(ctx, query)
		cancel()
		if err == nil {
			r.silences.Store(0)
			return reply, nil
		}
	}
	r.lastSilence.Store(new(time.Now()))
	r.silences.Add(1)
	return nil, r.NoAnswer()
}

func conclusive(reply *wire.Msg) bool {
	answered := reply.Rcode == wire.RcodeSuccess || reply.Rcode == wire.RcodeNameError
	return answered && (reply.RecursionAvailable || reply.Authoritative)
}

// Set gives the NS, CNAME or CAA set at a name, which may be absent. The resolver
// follows CNAMEs to a CAA set, so that set may have another name.
func (r *Resolver) Set(ctx context.Context, name dns.Name, kind dns.Type) (set dns.Set, known bool) {
	reply := r.ask(ctx, name, wire.StringToType[string(kind)])
	if reply == nil {
		return dns.Set{}, false
	}
	set = dns.Set{Name: name, Type: kind}
	for _, record := range reply.Answer {
		at := dns.CanonicalName(record.Header().Name)
		if wire.TypeToString[record.Header().Rrtype] != string(kind) || at != name && kind != dns.CAA {
			continue
		}
		switch record := record.(type) {
		case *wire.NS:
			set.Values = append(set.Values, record.Ns)
		case *wire.CNAME:
			set.Values = append(set.Values, record.Target)
		case *wire.CAA:
			property := dns.Property{Flags: record.Flag, Tag: record.Tag, Value: record.Value}
			set.Name, set.Values = at, append(set.Values, property.String())
		}
	}
	return set, true
}

// NameServers gives those that a zone is delegated to, which may be none. A resolver that is off has none.
func (r *Resolver) NameServers(ctx context.Context, zone dns.Name) ([]dns.Name, error) {
	set, known := r.Set(ctx, zone, dns.NS)
	if !known && !r.Off() {
		return nil, r.NoAnswer()
	}
	return set.Targets(), nil
}

// Target gives the value of the CNAME at a name, which is empty if there is none.
func (r *Resolver) Target(ctx context.Context, name dns.Name) (target dns.Name, known bool) {
	set, known := r.Set(ctx, name, dns.CNAME)
	if !set.Exists() {
		return "", known
	}
	return set.Targets()[0], true
}

// CAA gives the set that applies to a domain by RFC 8659, which may be absent.
func (r *Resolver) CAA(ctx context.Context, domain dns.Name) (set dns.Set, known bool) {
	for name := domain.Base(); name != ""; name = name.Parent() {
		if set, known := r.Set(ctx, name, dns.CAA); !known || set.Exists() {
			return set, known
		}
	}
	return dns.Set{}, true
}
