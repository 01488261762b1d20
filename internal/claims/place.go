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
	// shadow is what creating the record would hide, if anything.
	shadow  zones.Shadow
	notices []Notice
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
		if outside, ok := errors.AsType[*zones.OutsideError](p.err); ok {
			outside.OfACM = ledger.IsACM(p.record) && zones.Registrable(p.Name.Parent())
		}
		if request.ofCertificate {
			p.err = p.errForCertificate()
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
		s.zone, s.err = e.Zones.Open(ctx, s.Zone, record.Record)
	}
	return s
}

// check says whether DNS looks for the record in its zone. It refuses only a first claim, and only where the
// record could never be seen: the same apply may be about to delegate a zone that it has made.
func (e *Engine) check(ctx context.Context, p *placement, named bool) (err error) {
	query := zones.Query{Name: p.Name, Known: []zones.Listed{p.zone}}
	walk := e.Zones.Walk(ctx, query)
	if why := walk.Why(p.Zone); p.first && errors.Is(why, zones.ErrUnusable) && !is[*zones.PrivateError](why) {
		query.Freshness = dns.Fresh
		walk = e.Zones.Walk(ctx, query)
	}
	if p.ruledOut = walk.Why(p.Zone); walk.Err != nil {
		p.notices = append(p.notices, OutOfReach{Cause: walk.Err})
	}
	if p.zone.Info.Flattens && p.Type == dns.CNAME {
		p.notices = append(p.notices, Flattened{Zone: p.zone.Info})
	}
	switch {
	case !p.first:
		return nil
	case is[*zones.DelegatedError](p.ruledOut) && !p.pair.Serves(p.record), is[*zones.TwoDepthsError](p.ruledOut):
		return p.ruledOut
	case is[*zones.PrivateError](p.ruledOut) && !named: // Only an import gets there. A later search would publish it.
		return p.ruledOut
	}
	apex := p.zone.Info.Name
	if meant := dns.Name(strings.TrimSuffix(string(p.Name), "."+string(apex))); meant != p.Name && meant.Within(apex) {
		p.notices = append(p.notices, DoubledName{Place: p.Place, Meant: meant})
	}
	p.shadow, err = p.zone.Shadowed(ctx, p.Name)
	return err
}

// unseen warns of a record that is only in a zone which is ruled out. Any but ACM's may be private on purpose.
func (p placement) unseen() []Notice {
	switch private, isPrivate := errors.AsType[*zones.PrivateError](p.ruledOut); {
	case isPrivate && ledger.IsACM(p.record) && !p.servedElsewhere:
		return []Notice{PrivateZone{Place: p.Place, Zone: private.Zone}}
	case isPrivate, p.ruledOut == nil, p.servedElsewhere:
		return nil
	}
	return []Notice{Unseen{Place: p.Place, Cause: p.ruledOut}}
}

// errForCertificate speaks of the certificate's name, since the user never typed the record's.
func (p placement) errForCertificate() error {
	if outside, ok := errors.AsType[*zones.OutsideError](p.err); ok {
		return &DomainError{Domain: p.Name.Parent(), Problem: fmt.Sprintf("which is not in zone %s", outside.Zone),
			Outside: true}
	}
	if p.zone.Info.Private {
		problem := fmt.Sprintf("but zone %s is private, and ACM looks only at public DNS", p.zone.Info)
		return &DomainError{Domain: p.Name.Parent(), Problem: problem}
	}
	return p.err
}

// Lookup reads one pair. If the zone's id is empty, the zone is searched for.
func (e *Engine) Lookup(ctx context.Context, record Record, freshness dns.Freshness) (dns.ZoneID, ledger.Pair, error) {
	ctx, _ = wait.Track(ctx)
	s := readSites(ctx, freshness, []site{e.locate(ctx, record, Request{}, nil)})[0]
	return s.Zone, s.pair, s.err
}
