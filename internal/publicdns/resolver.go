// Package publicdns sees delegations, records and CAA sets as one resolver
// does. No answer means unknown, never that nothing is there.
package publicdns

import (
	"context"
	"errors"
	"fmt"
	"net"
	"strings"
	"sync/atomic"
	"time"

	wire "github.com/miekg/dns"
	"golang.org/x/sync/semaphore"

	"terraform-provider-shared/internal/dns"
	"terraform-provider-shared/internal/memo"
	"terraform-provider-shared/internal/text"
)

const (
	queryLimit = 2 * time.Second
	// triesPerQuery allows for a lost packet.
	triesPerQuery = 2
	maxInFlight   = 32
	udpSize       = 1232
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

	maxAge    time.Duration
	inFlight  *semaphore.Weighted
	wasSilent atomic.Bool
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
	resolver := Through(address.exchange)
	resolver.address = address
	return resolver
}

// Through gives a resolver that is reached by some other way than the network.
func Through(exchange Exchange) *Resolver {
	return &Resolver{exchange: exchange, maxAge: memo.Lately, inFlight: semaphore.NewWeighted(maxInFlight)}
}

func (a Address) exchange(ctx context.Context, query *wire.Msg) (*wire.Msg, error) {
	reply, _, err := new(wire.Client).ExchangeContext(ctx, query, string(a))
	if err == nil && reply.Truncated {
		reply, _, err = (&wire.Client{Net: "tcp"}).ExchangeContext(ctx, query, string(a))
	}
	return reply, err
}

// Off tells a resolver that is never asked from one that did not answer.
func (r *Resolver) Off() bool { return r == nil }

// KeepAnswers has each question asked only once, as suits a command.
func (r *Resolver) KeepAnswers() {
	if !r.Off() {
		r.maxAge = memo.Forever
	}
}

// ErrNoAnswer says that the resolver was silent, or answered with a failure, as it does for a domain that is broken.
var ErrNoAnswer = errors.New("the resolver gave no usable answer")

func (r *Resolver) noAnswer(detail string) error {
	return dns.Errorf(ErrNoAnswer, "%s gave no usable answer%s", strings.TrimSpace("the resolver "+string(r.address)),
		detail)
}

// ask gives nil for silence. After one, it sends no more unless the resolver still answers for the root.
func (r *Resolver) ask(ctx context.Context, name dns.Name, kind uint16) *wire.Msg {
	if name != "" && r.wasSilent.Load() && r.ask(ctx, "", wire.TypeNS) == nil {
		return nil
	}
	query := new(wire.Msg).SetQuestion(string(name)+".", kind).SetEdns0(udpSize, false)
	reply, _ := r.answers.Get(ctx, query.Question[0], r.maxAge, func(ctx context.Context) (*wire.Msg, error) {
		return r.send(ctx, query), nil
	})
	return reply
}

func (r *Resolver) send(ctx context.Context, query *wire.Msg) *wire.Msg {
	for range triesPerQuery {
		ctx, cancel := context.WithTimeout(ctx, queryLimit)
		reply, err := r.exchange(ctx, query)
		if cancel(); err == nil {
			return reply
		}
	}
	r.wasSilent.Store(true)
	return nil
}

// Set gives the NS, CNAME or CAA set at a name, which may be absent. The resolver follows
// CNAMEs to a CAA set, so that set may have another name. It must not be off.
func (r *Resolver) Set(ctx context.Context, name dns.Name, kind dns.Type) (dns.Set, error) {
	var reply *wire.Msg
	if r.inFlight.Acquire(ctx, 1) == nil {
		reply = r.ask(ctx, name, wire.StringToType[string(kind)])
		r.inFlight.Release(1)
	}
	switch {
	case reply == nil:
		return dns.Set{}, r.noAnswer("")
	case reply.Rcode != wire.RcodeSuccess && reply.Rcode != wire.RcodeNameError:
		return dns.Set{}, r.noAnswer(fmt.Sprintf(" (%s for %s)", wire.RcodeToString[reply.Rcode], name))
	case !reply.RecursionAvailable && !reply.Authoritative:
		return dns.Set{}, r.noAnswer(fmt.Sprintf(" (no recursion for %s)", name))
	}
	set := dns.Set{Name: name, Type: kind}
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
	return set, nil
}

// NameServers gives those that a zone is delegated to, which may be none. A resolver that is off has none.
func (r *Resolver) NameServers(ctx context.Context, zone dns.Name) ([]dns.Name, error) {
	if r.Off() {
		return nil, nil
	}
	set, err := r.Set(ctx, zone, dns.NS)
	return set.Targets(), err
}
