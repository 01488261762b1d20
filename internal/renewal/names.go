package renewal

import (
	"errors"
	"fmt"
	"slices"

	"terraform-provider-shared/internal/certs"
	"terraform-provider-shared/internal/dns"
	"terraform-provider-shared/internal/zones"
)

// Testimony is what one witness shows of a name's record and CAA set, taken together.
type Testimony int

// The testimonies. Only the resolver can be off.
const (
	Nothing Testimony = iota
	AllWell
	Fault
	Off
)

// Weigh gives the verdict of the two witnesses. Waiting means that ACM is looking for the record now.
func Weigh(zone, resolver Testimony, waiting bool) Verdict {
	switch {
	case zone == AllWell && resolver == Off, zone != Fault && resolver == AllWell:
		return WillRenew
	case zone == Fault && resolver != AllWell, zone == Nothing && resolver == Fault, zone == AllWell && waiting:
		return WillFail
	}
	return Unknown
}

func testimonyOf(problems []Problem) Testimony {
	switch {
	case slices.ContainsFunc(problems, func(p Problem) bool { return p.Kind.Verdict() == WillFail }):
		return Fault
	case len(problems) > 0:
		return Nothing
	}
	return AllWell
}

// judgeName gives the problems behind the verdict on one name.
func judgeName(name NameFacts, waiting bool) []Problem {
	seen := judgeView(name.Proof, name.View)
	zone, public := testimonyOf(seen), seen
	resolver := zone
	switch {
	case len(name.View.zones()) == 0:
		zone = Nothing
	case name.ResolverOff:
		resolver = Off
	case name.Public != nil && zone != Nothing:
		public = judgeView(name.Proof, *name.Public)
		resolver = testimonyOf(public)
	}
	switch verdict := Weigh(zone, resolver, waiting); {
	case verdict == WillRenew:
		return nil
	case zone == Fault && name.Unlisted != nil:
		return []Problem{unseen(string(name.Proof.Domain.Base()), name.Unlisted)}
	case zone == AllWell || zone == Fault && verdict == Unknown:
		return []Problem{disagreement(name, verdict, slices.Concat(seen, public)[0])}
	}
	elsewhere := errors.Is(name.Elsewhere, zones.ErrElsewhere)
	if zone == Fault && name.Elsewhere != nil && !elsewhere {
		return append(seen, unseen("the delegation of "+string(name.Proof.Domain.Base()), name.Elsewhere))
	}
	for i, problem := range seen {
		if elsewhere && problem.Record.Name != "" {
			seen[i].NextStep = fmt.Sprintf("Check the delegation first: %v. %s", name.Elsewhere, problem.NextStep)
		}
	}
	return seen
}

func judgeView(proof certs.Proof, view View) (problems []Problem) {
	if problem, found := judgeRecord(proof.Record, view); found {
		problem.Name, problem.Record, problem.Zone = proof.Record.Name, proof.Record, view.Home.ID
		problems = append(problems, problem)
	}
	switch caa := view.CAA; {
	case caa.Err != nil:
		problems = append(problems, unseen("the CAA set of "+string(proof.Domain.Base()), caa.Err))
	case !dns.RightsUnder(caa.Set.Values).Cover(proof.Domain):
		problems = append(problems, forbidden(proof.Domain, caa.Set))
	}
	return problems
}

func judgeRecord(wanted dns.Record, view View) (Problem, bool) {
	trail := view.Trail
	flattening := slices.IndexFunc(trail.Hops, func(hop Hop) bool { return hop.Zone.Info.Flattens })
	switch {
	case wanted.Name == "", trail.Arrives(wanted) && flattening < 0:
		return Problem{}, false
	case trail.Arrives(wanted):
		return Flattened(trail.Hops[flattening].Zone.Info), true
	case errors.Is(trail.Err, ErrUnshown), errors.Is(trail.Err, zones.ErrAmbiguous):
		return noUsableZone(wanted, trail), true
	case trail.Err != nil:
		return unseen(string(wanted.Name), trail.Err), true
	case view.WhyStranded != nil:
		return stranded(wanted, view), true
	case len(trail.Hops[0].Sets) == 0, view.Absent:
		return missing(wanted, view), true
	}
	return wrong(wanted, trail), true
}
