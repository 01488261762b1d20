package claims

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/samber/lo/parallel"

	"terraform-provider-shared/internal/dns"
	"terraform-provider-shared/internal/ledger"
	"terraform-provider-shared/internal/renewal"
	"terraform-provider-shared/internal/wait"
	"terraform-provider-shared/internal/zones"
)

// placement is a wanted record in a zone.
type placement struct {
	site
	record dns.Record
	// standing says why the record belongs in this zone.
	standing standing
	// movesTo is the configured zone, if this is another.
	movesTo dns.ZoneID
	// ruledOut says why DNS does not look for it here, and servedElsewhere that the holder has it where DNS may.
	ruledOut        error
	servedElsewhere bool
	// shadowed is the name for which creating the record would hide a wildcard, if any.
	shadowed dns.Name
	notices  []Notice
}

// place finds and checks the configured zone of every wanted record.
func (e *Engine) place(ctx context.Context, request Request) []placement {
	held := setOf(request.Held)
	sites := readSites(ctx, dns.Cached, parallel.Map(request.Wanted, func(record Record, _ int) site {
		s := e.locate(ctx, record, request, held)
		s.first = request.New || !held[s.Place]
		return s
	}))
	return parallel.Map(sites, func(s site, i int) placement {
		p := placement{site: s, record: request.Wanted[i].Record}
		if p.err == nil {
			p.err = e.check(ctx, &p, request.Zones.For(p.Name) != "")
		}
		if request.ofCertificate && p.zone.Info.Private && !errors.Is(p.err, ErrOutside) {
			p.err = domainError(p.Name.Parent(), fmt.Errorf("but zone %s is private, and ACM looks only at public DNS",
				p.zone.Info))
		}
		p.err = wait.Explain(ctx, p.err)
		return p
	})
}

// locate takes the zone that the user gave, else the remembered one, else searches.
func (e *Engine) locate(ctx context.Context, record Record, request Request, held map[Place]bool) site {
	s := site{Place: record.Place()}
	if id := cmp.Or(request.Zones.For(record.Name), record.Zone); id != "" {
		e.Zones.ListAhead(ctx, record.Name)
		s.Zone, s.err = e.Zones.Qualify(id, record.Name)
	} else {
		s.zone, s.err = e.Zones.Search(ctx, record.Name)
		s.Zone = s.zone.Info.ID
	}
	switch {
	case s.err != nil:
	case held[s.Place], request.Transient && s.Zone == record.Zone:
		return e.reach(ctx, s.Place)
	default:
		if s.zone, s.err = e.Zones.Open(ctx, s.Zone, record.Name); s.err == nil {
			s.err = request.checkInside(record.Record, s.zone.Info)
		}
	}
	return s
}

// check says whether DNS looks for the record in its zone. It refuses only a first claim, and only where the
// record could never be seen: the same apply may be about to delegate a zone that it has made.
func (e *Engine) check(ctx context.Context, p *placement, named bool) (err error) {
	query := zones.Query{Name: p.Name, Known: []zones.Listed{p.zone}}
	walk := e.Zones.Walk(ctx, query)
	if why := walk.Why(p.Zone); p.first && errors.Is(why, zones.ErrUnusable) && !errors.Is(why, zones.ErrPrivate) {
		query.Freshness = dns.Fresh
		walk = e.Zones.Walk(ctx, query)
	}
	if p.ruledOut = walk.Why(p.Zone); walk.Err != nil {
		p.notices = append(p.notices, Notice{Title: ClaimsNotChecked, Cause: walk.Err})
	}
	if p.zone.Info.Flattens && p.Type == dns.CNAME {
		problem := renewal.Flattened(p.zone.Info)
		p.notices = append(p.notices, Notice{Title: CNAMEsFlattened, Cause: errors.New(problem.Cause),
			NextStep: problem.NextStep})
	}
	switch {
	case !p.first:
		return nil
	case errors.Is(p.ruledOut, zones.ErrDelegated) && !p.pair.Serves(p.record), errors.Is(p.ruledOut, zones.ErrTwoDepths):
		return p.ruledOut
	case errors.Is(p.ruledOut, zones.ErrPrivate) && !named: // Only an import gets there. A later search would publish it.
		return p.ruledOut
	}
	apex := p.zone.Info.Name
	if meant := dns.Name(strings.TrimSuffix(string(p.Name), "."+string(apex))); meant != p.Name && meant.Within(apex) {
		p.notices = append(p.notices, p.notice(NameRepeatsZone, "%s ends with its zone's name twice. Did you mean %s?",
			p.Name, meant))
	}
	p.shadowed, err = p.zone.Shadowed(ctx, p.Name)
	return err
}

// unseen warns of a record that is only in a zone which is ruled out. Any but ACM's may be private on purpose.
func (p placement) unseen() []Notice {
	switch isPrivate := errors.Is(p.ruledOut, zones.ErrPrivate); {
	case isPrivate && ledger.IsACM(p.record) && !p.servedElsewhere:
		return []Notice{p.notice(RecordPrivate, "zone %s is private, and ACM looks only at public DNS", p.zone.Info)}
	case isPrivate, p.ruledOut == nil, p.servedElsewhere:
		return nil
	}
	return []Notice{{Title: RecordUnseen, Place: p.Place, Cause: p.ruledOut}}
}

// Lookup reads one pair. If the zone's id is empty, the zone is searched for.
func (e *Engine) Lookup(
	ctx context.Context, record Record, freshness dns.Freshness,
) (dns.ZoneInfo, ledger.Pair, error) {
	ctx, _ = wait.Track(ctx)
	s := readSites(ctx, freshness, []site{e.locate(ctx, record, Request{}, nil)})[0]
	return s.zone.Info, s.pair, s.err
}
