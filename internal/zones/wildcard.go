package zones

import (
	"context"
	"slices"

	"github.com/samber/lo"

	"terraform-provider-shared/internal/dns"
)

// hostNames leaves out those on the way to a name that start with an underscore, since nobody browses to them.
func hostNames(apex, name dns.Name) []dns.Name {
	return lo.Filter(name.Below(apex), func(at dns.Name, _ int) bool { return at[0] != '_' })
}

func wildcardFor(name dns.Name) dns.Name { return "*." + name.Parent() }

// Wildcards lists those that [Listed.Shadowed] reads.
func Wildcards(apex, name dns.Name) []dns.Name {
	return lo.Map(hostNames(apex, name), func(at dns.Name, _ int) dns.Name { return wildcardFor(at) })
}

// Shadowed finds the name, if any, for which a wildcard stops answering once there is a record at or under it.
func (z Listed) Shadowed(ctx context.Context, record dns.Name) (dns.Name, error) {
	at, _, err := z.wildcard(ctx, hostNames(z.Info.Name, record), nil)
	return at, err
}

// WildcardOver gives the sets of a wildcard that may answer for a name. A name
// exists if anything is under it, but of those names it looks only at the nearby ones.
func (z Listed) WildcardOver(ctx context.Context, name dns.Name, nearby []dns.Name) ([]dns.Set, error) {
	if z.Rules().WildcardsFillEmptyNames {
		nearby = nil
	}
	_, sets, err := z.wildcard(ctx, name.Below(z.Info.Name), nearby)
	return sets, err
}

// wildcard climbs a path until a name exists, or a wildcard stands beside one.
func (z Listed) wildcard(ctx context.Context, path, nearby []dns.Name) (dns.Name, []dns.Set, error) {
	wildcards := lo.Map(path, func(at dns.Name, _ int) dns.Name { return wildcardFor(at) })
	nearby = lo.Filter(nearby, func(name dns.Name, _ int) bool { return name.Within(z.Info.Name) })
	read, err := z.Read(ctx, slices.Concat(wildcards, path, nearby), dns.Cached)
	for i, at := range path {
		isUnder := func(name dns.Name) bool { return len(read[name]) > 0 && name.Within(at) }
		if isUnder(at) || slices.ContainsFunc(nearby, isUnder) {
			break
		}
		if sets := read[wildcards[i]]; len(sets) > 0 {
			return at, sets, nil
		}
	}
	return "", nil, err
}
