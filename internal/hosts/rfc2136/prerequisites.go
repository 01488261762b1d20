package rfc2136

import (
	"context"
	"slices"

	wire "github.com/miekg/dns"
	"github.com/samber/lo"

	"terraform-provider-shared/internal/dns"
)

const (
	// maxMessage leaves room for the header and the signature.
	maxMessage = 64_000
	// recordOverhead is a record's size without its name and value.
	recordOverhead = 12
)

// confirmedTypes are those whose values a check compares. Of the others it shows only that some exist.
var confirmedTypes = []dns.Type{dns.CNAME, dns.NS, dns.TXT, dns.CAA}

// update is an update or a check that is being put together.
type update struct {
	*wire.Msg
	zone     dns.Name
	versions []version
}

func (z *zone) newUpdate() *update {
	return &update{Msg: new(wire.Msg).SetUpdate(fqdn(z.name)), zone: z.name}
}

// requireVersion names a version only once, since a server counts the records of a prerequisite.
func (u *update) requireVersion(v version) {
	if !slices.Contains(u.versions, v) {
		u.versions = append(u.versions, v)
		u.Used(v.records(u.zone))
	}
}

// requireSet requires a set to be as it was read.
func (u *update) requireSet(set dns.Set) {
	switch {
	case !set.Exists():
		u.RRsetNotUsed(bare(set.Name, set.Type))
	case set.Serial != "":
		u.RRsetUsed(bare(set.Name, set.Type))
		u.requireVersion(version(set.Serial))
	default:
		u.Used(toRecords(set, set.Values))
	}
}

// requireName requires a name to hold what a view shows.
func (u *update) requireName(name dns.Name, view dns.Sets) {
	switch alias := view.Find(name, dns.CNAME); {
	case len(view[name]) == 0:
		u.NameNotUsed(bare(name, ""))
	case alias.Exists():
		u.requireSet(alias)
	default:
		u.NameUsed(bare(name, ""))
		for _, kind := range confirmedTypes {
			u.requireSet(view.Find(name, kind))
		}
	}
}

// sizeOf bounds what some values and two bare prerequisites take at a name. It counts on
// no compression, which stops after the first 16 KB of a message.
func sizeOf(name dns.Name, values []string) int {
	size := dns.SizeOf(values)
	return size.Length + (size.Values+2)*(recordOverhead+len(name))
}

// hold sends checks together, and reports for each whether it held. One that is too large to send does not hold.
func (z *zone) hold(ctx context.Context, checks []*update) ([]bool, error) {
	fitting := lo.Filter(checks, func(check *update, _ int) bool {
		check.Compress = true
		return check.Len() <= maxMessage
	})
	held := map[*update]bool{}
	for i, r := range z.ask(ctx, lo.Map(fitting, func(check *update, _ int) *wire.Msg { return check.Msg })...) {
		var err error
		if held[fitting[i]], err = z.held(ctx, r); err != nil {
			return nil, err
		}
	}
	return lo.Map(checks, func(check *update, _ int) bool { return held[check] }), nil
}

// confirm checks what a view shows of some names, in as few messages as they fit in. It copies
// the names of the checks that held to found, with nil for an empty name, and gives the rest.
func (z *zone) confirm(ctx context.Context, names []dns.Name, view, found dns.Sets) ([]dns.Name, error) {
	var checks []*update
	checkOf := map[dns.Name]int{}
	room := 0
	for _, name := range names {
		size := sizeOf(name, nil)
		for _, set := range view[name] {
			size += sizeOf(name, set.Values)
		}
		if size > room {
			checks, room = append(checks, z.newUpdate()), maxMessage
		}
		room -= size
		checkOf[name] = len(checks) - 1
		checks[checkOf[name]].requireName(name, view)
	}
	held, err := z.hold(ctx, checks)
	if err != nil {
		return names, err
	}
	var rest []dns.Name
	for _, name := range names {
		if held[checkOf[name]] {
			found[name] = view[name]
		} else {
			rest = append(rest, name)
		}
	}
	return rest, nil
}
