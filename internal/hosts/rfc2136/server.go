package rfc2136

import (
	"context"
	"errors"
	"fmt"
	"net"
	"sync"
	"time"

	wire "github.com/miekg/dns"
	"github.com/samber/lo"

	"terraform-provider-shared/internal/dns"
	"terraform-provider-shared/internal/wait"
)

const (
	// allowedSkew is the seconds by which the two clocks may differ.
	allowedSkew = 300

	readTries = 3
	readPause = 500 * time.Millisecond
)

type server struct {
	address string
	key     key
	dial    func(ctx context.Context, network, address string) (net.Conn, error)

	mu         sync.Mutex
	connection *connection
}

type key struct{ name, algorithm, secret string }

func (k key) sign(message wire.Msg) (packed []byte, mac string, err error) {
	message.Compress = true
	message.SetTsig(k.name, k.algorithm, allowedSkew, time.Now().Unix())
	return wire.TsigGenerate(&message, k.secret, "", false)
}

// reply is a message with any code, or else an error. Only a failure may lack a valid signature.
type reply struct {
	*wire.Msg
	err error
}

// verify checks a signature against that of the request, or of the previous part of a transfer.
func (s *server) verify(raw []byte, previousMAC string, laterPart bool) reply {
	message := new(wire.Msg)
	if err := message.Unpack(raw); err != nil {
		return reply{err: dns.Mark(s.errorf("sent a reply that cannot be read: %w", err), dns.ErrBusy)}
	}
	signature := message.IsTsig()
	switch {
	case signature != nil && signature.Error == wire.RcodeBadTime:
		return reply{err: s.badKey("its clock and this machine's differ by over five minutes")}
	case signature != nil && signature.Error != wire.RcodeSuccess:
		return reply{err: s.badKey(wire.RcodeToString[int(signature.Error)])}
	case message.Rcode == wire.RcodeNotAuth: // The library cannot verify these.
	case signature == nil && (message.Rcode == wire.RcodeRefused || message.Rcode == wire.RcodeServerFailure):
	case wire.TsigVerify(raw, s.key.secret, previousMAC, laterPart) != nil:
		return reply{err: s.badKey("its answer is not signed with that key")}
	}
	return reply{Msg: message}
}

// ask is exchange for queries and checks, which may be sent again.
func (s *server) ask(ctx context.Context, messages ...*wire.Msg) []reply {
	replies := make([]reply, len(messages))
	unanswered := make([]int, len(messages))
	for i := range unanswered {
		unanswered[i] = i
	}
	for failures := 0; len(unanswered) > 0; {
		var again []int
		for n, r := range s.exchange(ctx, lo.Map(unanswered, func(i, _ int) *wire.Msg { return messages[i] })...) {
			if r.err == nil && r.Rcode == wire.RcodeServerFailure {
				r.err = dns.Mark(s.errorf("answered SERVFAIL; see its log"), dns.ErrBusy)
			}
			if replies[unanswered[n]] = r; errors.Is(r.err, dns.ErrBusy) {
				again = append(again, unanswered[n])
			}
		}
		// A server may hang up after so many messages, so a try that got some replies does not count.
		if len(again) == len(unanswered) {
			if failures++; !pauseToRetry(ctx, replies[again[0]].err, failures) {
				break
			}
		}
		unanswered = again
	}
	return replies
}

// pauseToRetry reports whether a read is to be tried again.
func pauseToRetry(ctx context.Context, err error, failures int) bool {
	if !errors.Is(err, dns.ErrBusy) || failures == readTries {
		return false
	}
	wait.NoteRetry(ctx, err)
	_ = wait.Sleep(ctx, readPause) // The next try reports a context that has ended.
	return true
}

func (s *server) errorf(format string, arguments ...any) error {
	return fmt.Errorf("the name server at %s %w", s.address, fmt.Errorf(format, arguments...))
}

// noAnswer does not wrap its cause, so that a network's timeout is not taken for the caller's.
func (s *server) noAnswer(ctx context.Context, cause error) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	return dns.Mark(s.errorf("did not answer: %s", cause.Error()), dns.ErrBusy)
}

func (s *server) badKey(detail string) error {
	return badSettings(s.errorf("does not accept the TSIG key (%s)", detail))
}

// failure explains a reply that is not the answer to what was asked.
func (s *server) failure(r reply) error {
	code := wire.RcodeToString[r.Rcode]
	switch {
	case r.IsTsig() == nil && r.Rcode != wire.RcodeServerFailure:
		// PowerDNS and newer Knots say no more than this of a wrong key.
		return s.badKey("it answered " + code + ", with no signature")
	case r.Rcode == wire.RcodeRefused:
		return dns.Mark(s.errorf("answered REFUSED, so its policy does not let the TSIG key do this"), dns.ErrDenied)
	case r.Rcode == wire.RcodeSuccess:
		return s.errorf("gave an answer with no authority; it must be the zone's primary")
	}
	return s.errorf("answered %s; see its log", code)
}

func newQuery(name dns.Name, kind uint16) *wire.Msg {
	return &wire.Msg{Question: []wire.Question{{Name: fqdn(name), Qtype: kind, Qclass: wire.ClassINET}}}
}
