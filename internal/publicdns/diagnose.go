package publicdns

import (
	"context"
	"fmt"

	"github.com/samber/lo"

	"terraform-provider-shared/internal/dns"
	"terraform-provider-shared/internal/text"
)

// Problem is something in public DNS that stops ACM, such as an [Unresolved] or a [Forbidden].
type Problem interface {
	error
	// Remedy is the next step, as a sentence.
	Remedy() string
}

// Flattened says that a zone answers for every CNAME with its target's addresses.
type Flattened struct{ Zone dns.ZoneInfo }

func (p Flattened) Error() string {
	return fmt.Sprintf("zone %s flattens every CNAME, so nobody who looks for one sees it", p.Zone)
}

// Remedy implements [Problem].
func (Flattened) Remedy() string {
	return "Turn off the flattening of all CNAMEs in the zone's DNS settings."
}

// Unresolved says that public DNS does not show a CNAME.
type Unresolved struct {
	Wanted dns.Record
	// Found is empty if there is no CNAME at all.
	Found dns.Name
}

func (p Unresolved) Error() string {
	if p.Found != "" {
		return fmt.Sprintf("in public DNS, %s points to %s", p.Wanted.Name, p.Found)
	}
	return fmt.Sprintf("%s does not resolve in public DNS", p.Wanted.Name)
}

// Remedy implements [Problem].
func (Unresolved) Remedy() string {
	return "Put it right at the host that serves the name. " +
		"If that was just done, resolvers may remember the old answer for some minutes."
}

// Forbidden says that a CAA set shuts out Amazon.
type Forbidden struct {
	Domain dns.Name
	Set    dns.Set
}

func (p Forbidden) Error() string {
	message := fmt.Sprintf("the CAA set at %s forbids Amazon to issue for %s: it holds %.300s",
		p.Set.Name, p.Domain, text.Join(lo.Without(p.Set.Canonical(), p.Set.Assumed...)))
	if len(p.Set.Assumed) > 0 {
		message += ", and its host may add unlisted values such as " + text.Join(p.Set.Assumed)
	}
	return message
}

// Remedy implements [Problem].
func (p Forbidden) Remedy() string {
	needed := dns.AmazonValue(p.Set.Values, p.Domain)
	step := fmt.Sprintf("Add %s to that set.", needed)
	for _, value := range p.Set.Canonical() {
		if !dns.AllowsAmazon([]string{value, needed}, p.Domain != p.Domain.Base()) {
			step = fmt.Sprintf("Remove %.100s from that set: a critical tag that Amazon does not know forbids it.", value)
		}
	}
	if !p.Domain.Base().Within(p.Set.Name) {
		step += " A CNAME leads to that set. If it is a third party's, ask them, or point the CNAME elsewhere."
	}
	return step
}

// CheckCAA gives a [Forbidden], or nil. The domain may be a wildcard.
func (r *Resolver) CheckCAA(ctx context.Context, domain dns.Name) Problem {
	if set, known := r.CAA(ctx, domain); known && !dns.AllowsAmazon(set.Values, domain != domain.Base()) {
		return Forbidden{Domain: domain, Set: set}
	}
	return nil
}
