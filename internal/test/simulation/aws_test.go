package simulation

import (
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"terraform-provider-shared/internal/claims"
	"terraform-provider-shared/internal/ledger"
)

// listOrder is every name that can exist, as Route 53 sorts them.
var listOrder = func() (names []ledger.Name) {
	for _, name := range recordNames {
		names = append(names, name.Parent(), name, "_claims."+name)
	}
	return append([]ledger.Name{"", "example.com"}, names...)
}()

// shown puts record sets in a trace, without what never changes.
type shown []ledger.RecordSet

var constant = regexp.MustCompile(`_r\.|\.example\.com|"|v=shared1 | (target|account|since)=[^ "]+`)

func (s shown) String() (text string) {
	for _, set := range s {
		text += constant.ReplaceAllString(fmt.Sprint(" ", set.Name, set.Values), "")
	}
	return text
}

type route53 struct{ *process }

func (r route53) Zone(ctx context.Context, _ claims.ZoneID) (claims.Zone, error) {
	return claims.Zone{ID: zoneID, Name: "example.com"}, r.call(ctx, " zone", false, func(bool) error { return nil })
}

func (r route53) PublicZones(ctx context.Context) ([]claims.Zone, error) {
	zone, err := r.Zone(ctx, zoneID)
	return []claims.Zone{zone}, err
}

func (r route53) List(ctx context.Context, _ claims.ZoneID, from ledger.Name) (claims.Page, error) {
	var page claims.Page
	names := listOrder[slices.Index(listOrder, from):]
	parts := [][]ledger.Name{names}
	if r.torn {
		cut := r.dice(r.name + " tear").IntN(len(names))
		parts = [][]ledger.Name{names[:cut], names[cut:]}
	}
	for _, part := range parts {
		err := r.call(ctx, " list "+string(from), false, func(bool) error {
			for _, name := range part {
				if set, exists := r.zone[name]; exists && len(page.Sets) < r.pageSize {
					page.Sets = append(page.Sets, set)
				} else if exists && page.Next == "" {
					page.Next = name
				}
			}
			r.log("%s reads %v", r.name, shown(page.Sets))
			return nil
		})
		if err != nil {
			return claims.Page{}, err
		}
	}
	return page, nil
}

func (r route53) Change(ctx context.Context, _ claims.ZoneID, changes []ledger.Change) (claims.ChangeID, error) {
	var whenSent map[ledger.Name]int
	r.locked(func() { whenSent = maps.Clone(r.writes) })
	err := r.call(ctx, " change", true, func(late bool) error {
		next := maps.Clone(r.zone)
		for _, change := range changes {
			old, exists := next[change.Set.Name]
			switch {
			case change.Action == "CREATE" && !exists:
				next[change.Set.Name] = change.Set
			case change.Action == "DELETE" && exists && old.TTL == change.Set.TTL && slices.Equal(old.Values, change.Set.Values):
				delete(next, change.Set.Name)
			default:
				r.seen[lostRace]++
				r.log("%s is refused", r.name)
				return fmt.Errorf("%w: InvalidChangeBatch", claims.ErrRefused)
			}
		}
		for _, change := range changes {
			r.log("%s commits (late: %t) %s %v", r.name, late, change.Action, shown{change.Set})
		}
		if late {
			r.excuseOwnLateRelease(next, whenSent)
		}
		r.commit(r.process, next, late)
		for _, change := range changes {
			r.writes[change.Set.Name]++
		}
		return nil
	})
	if err != nil {
		return "", err
	}
	return claims.ChangeID(time.Now().Add(time.Second).Format(time.RFC3339Nano)), nil
}

func (r route53) Propagated(ctx context.Context, id claims.ChangeID) (bool, error) {
	if err := r.call(ctx, " poll", false, func(bool) error { return nil }); err != nil {
		return false, err
	}
	inSync, err := time.Parse(time.RFC3339Nano, string(id))
	return time.Now().After(inSync), err
}

type acm struct{ *process }

func (a acm) Identity(ctx context.Context) (claims.Identity, error) {
	return identity, a.call(ctx, " identity", false, func(bool) error { return nil })
}

func (a acm) Regions(context.Context) (claims.RegionList, error) {
	return claims.RegionList{Regions: regions}, nil
}

func (a acm) List(ctx context.Context, region claims.Region) ([]claims.Summary, error) {
	var summaries []claims.Summary
	err := a.call(ctx, " certificates "+string(region), false, func(bool) error {
		for _, c := range a.certificates {
			if c.arn.Region == region {
				domain := ledger.Name(strings.TrimPrefix(string(c.record), "_r."))
				summaries = append(summaries, claims.Summary{ARN: c.arn, Status: "ISSUED", Public: true, Active: !c.inUseSince.IsZero(), Domains: []ledger.Name{domain}})
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return summaries, nil
}

func (a acm) Describe(ctx context.Context, arn claims.ARN) (claims.Certificate, error) {
	c := a.certificates[slices.IndexFunc(a.certificates, func(c *certificate) bool { return c.arn == arn })]
	described := claims.Certificate{ARN: arn, Status: "ISSUED", Method: claims.ByDNS, Proofs: []claims.Proof{{Name: c.record, Target: target}}}
	return described, a.call(ctx, " describe "+arn.ID, false, func(bool) error { return nil })
}
