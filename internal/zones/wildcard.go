package zones

import (
	"context"
	"slices"

	"github.com/samber/lo"

	"terraform-provider-shared/internal/dns"
)

// Shadow is a wildcard that stops answering for a name once anything is at or under that name.
type Shadow struct{ Wildcard, Name dns.Name }

// hostNames leaves out those on the way to a name that start with an underscore, since nobody browses to them.
func hostNames(apex, name dns.Name) []dns.Name {
	return lo.Filter(name.Below(apex), func(at dns.Name, _ int) bool { return at[0] != '_' })
}

func wildcardFor(name dns.Name) dns.Name { return "*." + name.Parent() }

// Wildcards lists those that [Listed.Shadowed] reads.
func Wildcards(apex, name dns.Name) []dns.Name {
	return lo.Map(hostNames(apex, name), func(at dns.Name, _ int) dns.Name { return wildcardFor(at) })
}

// Shadowed finds the wildcard that a first record at a name would hide, if any.
func (z Listed) Shadowed(ctx context.Context, name dns.Name) (Shadow, error) {
	at, sets, err := z.wildcard(ctx, hostNames(z.Info.Name, name), nil)
	if err != nil {
		return Shadow{}, &ReadError{ID: z.ID, Cause: err}
	} else if len(sets) == 0 {
		return Shadow{}, nil
	}
	return Shadow{Wildcard: wildcardFor(at), Name: at}, nil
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
