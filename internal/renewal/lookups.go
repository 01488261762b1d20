package renewal

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"terraform-provider-shared/internal/dns"
	"terraform-provider-shared/internal/ledger"
	"terraform-provider-shared/internal/zones"
)

const (
	// maxCNAMEs is the longest chain that ACM follows to its target.
	maxCNAMEs = 5
	// maxAliases is the longest that a resolver follows to a CAA set.
	maxAliases = 8
)

// Trail is a chain of CNAMEs.
type Trail struct {
	Hops []Hop
	// Err says why the next name could not be read.
	Err error
}

// End is where the chain leads, as far as it could be followed.
func (t Trail) End() (target dns.Name) {
	for _, hop := range t.Hops {
		target = cmp.Or(hop.Target(), target)
	}
	return target
}

// Arrives reports whether the chain ends at the target that ACM wants.
func (t Trail) Arrives(wanted dns.Record) bool { return ledger.Serves(string(t.End()), wanted) }

// Passes reports whether a name is on the way.
func (t Trail) Passes(name dns.Name) bool {
	return slices.ContainsFunc(t.Hops, func(hop Hop) bool { return hop.Name == name })
}

// Resolve gives a CNAME with ACM's target for its value, if it leads there. Beside it is the
// error of the first name on the way that could not be read.
func (w Witness) Resolve(ctx context.Context, record dns.Record) (dns.Record, error) {
	trail := w.Follow(ctx, record.Target())
	if resolved := (dns.Record{Name: record.Name, Type: record.Type, Value: string(trail.End())}); ledger.IsACM(resolved) {
		return resolved, nil
	}
	return record, trail.Err
}

// OutOfReach reports whether a name could not be read since no zone that we may list and read shows it.
func OutOfReach(err error) bool {
	return errors.Is(err, ErrUnshown) || zones.Unreachable(err) || errors.Is(err, dns.ErrNoCredentials)
}

// Follow reads the chain that starts at a name, up to a target of ACM's.
func (w Witness) Follow(ctx context.Context, name dns.Name) Trail {
	return w.follow(ctx, name, dns.CNAME, maxCNAMEs)
}

// follow stops at a name that has no CNAME, or that has a set of another wanted type.
func (w Witness) follow(ctx context.Context, name dns.Name, kind dns.Type, longest int) (trail Trail) {
	for name != "" && len(trail.Hops) < longest && !ledger.IsACM(dns.Record{Type: dns.CNAME, Value: string(name)}) {
		hop, err := w.read(ctx, name, kind)
		if trail.Err = err; err != nil {
			break
		}
		if trail.Hops, name = append(trail.Hops, hop), hop.Target(); kind != dns.CNAME && hop.find(kind).Exists() {
			break
		}
	}
	return trail
}

// CAA is the set that applies to a name.
type CAA struct {
	// Set may be absent. With an error it is the first that could be seen, which a closer one may hide.
	Set dns.Set
	// Trail has the names that were read, in order.
	Trail
}

// FindCAA follows RFC 8659 for one of a certificate's names, which may be a wildcard.
// With the resolver off, it skips the names above all zones in reach.
func (w Witness) FindCAA(ctx context.Context, domain dns.Name) (found CAA) {
	for at := domain.Base(); at != "" && !found.Set.Exists(); at = at.Parent() {
		trail := w.follow(ctx, at, dns.CAA, maxAliases)
		if len(trail.Hops) == 0 && errors.Is(trail.Err, ErrUnshown) && errors.Is(trail.Err, zones.ErrNotFound) {
			continue
		}
		if found.Hops = append(found.Hops, trail.Hops...); trail.Err == nil {
			found.Set, trail.Err = w.servedCAA(ctx, trail.Hops[len(trail.Hops)-1], domain)
		}
		found.Err = cmp.Or(found.Err, trail.Err)
	}
	return found
}

// servedCAA asks the resolver if the values that a host may add would change the result.
func (w Witness) servedCAA(ctx context.Context, last Hop, domain dns.Name) (dns.Set, error) {
	set := last.find(dns.CAA)
	if !set.Exists() && last.Target() != "" {
		return set, fmt.Errorf("the CNAMEs at %s are a loop, or too long a chain", last.Name)
	} else if !set.Exists() || last.Zone.Zone == nil {
		return set, nil
	}
	withAdded := set
	withAdded.Values = slices.Concat(set.Values, last.Zone.Rules().UnlistedCAA)
	if dns.RightsUnder(set.Values).Cover(domain) == dns.RightsUnder(withAdded.Values).Cover(domain) {
		return set, nil
	}
	unshown := dns.Errorf(ErrUnshown, "the host of zone %s may add values to the set at %s", last.Zone.Info, set.Name)
	hop, err := w.ask(ctx, last.Name, dns.CAA, unshown)
	if err != nil {
		return withAdded, err
	}
	return hop.find(dns.CAA), nil
}
