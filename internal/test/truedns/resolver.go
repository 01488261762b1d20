package truedns

import (
	"fmt"

	"github.com/miekg/dns"
)

// View is [DNS.Lookup] or [DNS.LookupInside].
type View func(name, kind string) Answer

// follow goes along CNAMEs to a set. It also gives each record on the way.
func (view View) follow(name, kind string) (Answer, []string) {
	var records []string
	for range maxChain {
		answer := view(name, kind)
		for _, value := range answer.Values {
			records = append(records, fmt.Sprintf("%s 60 IN %s %s", name, kind, value))
		}
		alias := view(name, "CNAME")
		if len(answer.Values) > 0 || len(alias.Values) == 0 {
			return answer, records
		}
		target := dns.CanonicalName(alias.Values[0])
		records, name = append(records, fmt.Sprintf("%s 60 IN CNAME %s", name, target)), target
	}
	return Answer{Rcode: dns.RcodeServerFailure}, nil
}

// Reply is a recursive resolver's.
func (view View) Reply(query *dns.Msg) *dns.Msg {
	question := query.Question[0]
	answer, records := view.follow(dns.CanonicalName(question.Name), dns.TypeToString[question.Qtype])
	reply := new(dns.Msg).SetRcode(query, answer.Rcode)
	reply.RecursionAvailable, reply.Compress = true, true
	for _, text := range records {
		if record, err := dns.NewRR(text); err == nil {
			reply.Answer = append(reply.Answer, record)
		}
	}
	return reply
}
