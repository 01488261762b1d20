package zones

import (
	"errors"
	"fmt"
	"slices"

	"github.com/samber/lo"

	"terraform-provider-shared/internal/dns"
)

// facts are what was gathered about one name.
type facts struct {
	name dns.Name
	// zones are those in reach at or above the name, the highest first.
	zones []candidate
	// public holds the resolver's name servers for each zone name about which it answered.
	public map[dns.Name][]dns.Name
}

// candidate is a zone with what was read of it, and then with what the walk made of it.
type candidate struct {
	Listed
	// cuts hide the name in this zone, the highest first: an NS set below the apex, or a DNAME.
	cuts []dns.Set
	// unread means that its cuts are not known.
	unread bool

	// bypassed says why DNS does not come to the zone.
	bypassed error
	// inPublic means that the resolver names it, and sole that it is shown to share its name with no other zone's servers.
	inPublic, sole bool
}

// Walk says where DNS looks for one name.
type Walk struct {
	// Serving are the zones that may serve the name. There are several only if nothing tells them apart.
	Serving []Listed
	// RuledOut are the other zones in reach that hold the name. [Walk.Why] gives the reason.
	RuledOut []Listed
	// Away is set if DNS may look in no zone in reach, and says why.
	Away error
	// Err says what could not be seen. The rest then holds for what could.
	Err error

	name  dns.Name
	zones []*candidate
	// silence is set if the resolver was asked, and gave no answer.
	silence error
}

// judge walks down from the highest public zones, along their delegations. It does no I/O.
// No other code compares name servers.
func judge(f facts) Walk {
	w := Walk{name: f.name}
	for _, zone := range f.zones {
		w.zones = append(w.zones, &zone)
	}
	public := lo.Reject(w.zones, func(zone *candidate, _ int) bool { return zone.Info.Private })
	// ends are the lowest zones so far to which DNS may come.
	var ends []*candidate
	for _, twins := range lo.PartitionBy(public, func(zone *candidate) dns.Name { return zone.Info.Name }) {
		ends = descend(ends, twins, f)
	}

	for _, zone := range w.zones {
		why := w.Why(zone.ID)
		switch isEnd := slices.Contains(ends, zone); {
		case why == nil && isEnd:
			w.Serving = append(w.Serving, zone.Listed)
		case why != nil:
			w.RuledOut = append(w.RuledOut, zone.Listed)
			if isEnd || len(ends) == 0 {
				w.Away = why
			}
		}
	}
	return w
}

// descend chooses among the zones of one name, and gives the new ends of the walk.
func descend(ends, twins []*candidate, f facts) []*candidate {
	var chosen, staying []*candidate
	if len(ends) == 0 {
		chosen = twins
	}
	for _, parent := range ends {
		led := parent.leadsTo(twins)
		if chosen = append(chosen, led...); len(led) == 0 {
			staying = append(staying, parent)
		}
	}
	whyNot := func(zone *candidate) error { return ends[0].whyNotTo(zone.Info, f.name) }

	// A resolver that names none of them may see a private zone. One that disagrees with
	// a parent which it names itself has only cached an old delegation.
	servers := f.public[twins[0].Info.Name]
	named := servedBy(twins, servers)
	parentIsLive := len(ends) == 1 && ends[0].inPublic && ends[0].decides(twins[0].Info.Name)
	if len(named) > 0 && !parentIsLive {
		chosen = slices.Concat(named, unknownBeside(named, twins, servers))
		whyNot = func(zone *candidate) error { return elsewhere(zone.Info, twins[0].Info.Name, servers) }
		for _, parent := range staying {
			parent.bypassed = whyNot(parent)
		}
		staying = nil
	}

	live := lo.Filter(lo.Uniq(chosen), func(zone *candidate, _ int) bool { return zone.Info.NotServing == "" })
	for _, zone := range twins {
		zone.inPublic = slices.Contains(named, zone)
		zone.sole = zone.sole || zone.hasAll(servers)
		if !slices.Contains(chosen, zone) {
			zone.bypassed = whyNot(zone)
		}
	}
	return append(staying, live...)
}

// decides reports whether a zone says itself where DNS goes for a zone below it, with none out of sight between them.
func (c *candidate) decides(child dns.Name) bool {
	between := len(c.cuts) == 1 && c.cuts[0].Type == dns.NS && child.Parent().Within(c.cuts[0].Name)
	return !c.unread && !between
}

// leadsTo gives those of the twins to which DNS may go from a zone above them.
func (c *candidate) leadsTo(twins []*candidate) []*candidate {
	apex := twins[0].Info.Name
	if !c.decides(apex) {
		return twins
	}
	if len(c.cuts) != 1 || c.cuts[0].Name != apex || c.cuts[0].Type != dns.NS {
		return nil
	}
	servers := c.cuts[0].Targets()
	led := servedBy(twins, servers)
	for _, zone := range led {
		zone.sole = zone.hasAll(servers)
	}
	return append(led, unknownBeside(led, twins, servers)...)
}

// servedBy knows a zone by the servers that its host assigned, since people edit a zone's own NS set.
// That set stands in if the host assigns none, or if no assigned server matches, as with white-label ones.
func servedBy(twins []*candidate, servers []dns.Name) []*candidate {
	named := lo.Filter(twins, func(zone *candidate, _ int) bool { return lo.Some(servers, zone.Info.Servers()) })
	if len(named) > 0 {
		return named
	}
	return lo.Filter(twins, func(zone *candidate, _ int) bool { return lo.Some(servers, zone.Info.OwnServers) })
}

// unknownBeside gives the twins whose servers could not be read, unless a named one accounts for every server.
func unknownBeside(named, twins []*candidate, servers []dns.Name) []*candidate {
	if slices.ContainsFunc(named, func(zone *candidate) bool { return zone.hasAll(servers) }) {
		return nil
	}
	return lo.Filter(twins, func(zone *candidate, _ int) bool { return len(zone.Info.Servers()) == 0 })
}

func (c *candidate) hasAll(servers []dns.Name) bool {
	return len(servers) > 0 && lo.Every(c.Info.Servers(), servers)
}

func (w Walk) find(id dns.ZoneID) *candidate {
	zone, _ := lo.Find(w.zones, func(zone *candidate) bool { return zone.ID == id })
	return zone
}

// Why gives the reason why a zone is ruled out, or nil.
func (w Walk) Why(id dns.ZoneID) error {
	switch zone := w.find(id); {
	case zone == nil:
		return nil
	case len(zone.cuts) > 0:
		return delegated(w.name, zone.Info, zone.cuts[0])
	case zone.Info.Private:
		return dns.Errorf(ErrPrivate, "%s is in the private zone %s, and a search finds only public zones", w.name, zone.Info)
	case zone.bypassed == nil && zone.Info.NotServing != "":
		return fmt.Errorf("zone %s %s", zone.Info, zone.Info.NotServing)
	default:
		return zone.bypassed
	}
}

// MayServe reports whether a zone is among [Walk.Serving].
func (w Walk) MayServe(id dns.ZoneID) bool {
	return slices.ContainsFunc(w.Serving, func(zone Listed) bool { return zone.ID == id })
}

// Delegates reports whether a zone itself hands the name to other servers, so that it could never serve it.
func (w Walk) Delegates(id dns.ZoneID) bool {
	zone := w.find(id)
	return zone != nil && len(zone.cuts) > 0
}

// Proves reports whether DNS is shown to have left one zone for another. What could not be seen proves nothing.
func (w Walk) Proves(from, to dns.ZoneID) bool {
	old := w.find(from)
	switch {
	case w.Delegates(from), old != nil && old.Info.Private:
		return true
	case errors.Join(w.Err, w.silence) != nil, !w.MayServe(to):
		return false
	case old == nil: // It cannot be read, so any server that is not the new zone's may be one of its own.
		return w.find(to).sole
	}
	return w.Why(from) != nil && !old.inPublic
}
