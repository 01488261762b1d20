package claims

import (
	"context"
	"math"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"time"

	"terraform-provider-shared/internal/ledger"
)

const (
	// recent is how long an answer that others can change is shared between callers.
	recent = 3 * time.Second
	// forever is for answers that cannot change during a run.
	forever = time.Duration(math.MaxInt64)
)

// Route sends the names under some domains to one set of credentials.
type Route struct {
	// Domains is empty for every name.
	Domains []ledger.Name
	DNS     DNS
}

// Options configure an Engine.
type Options struct {
	// Routes are tried by longest matching domain, then in order. The last must
	// take every name.
	Routes       []Route
	Certificates Certificates
	Guard        Guard
	// Log, if set, receives progress.
	Log func(ctx context.Context, message string)
	// Random, if set, replaces the source of ids and jitter. It is called concurrently.
	Random func() uint64
}

// Engine serves one process. It is safe for concurrent use, and gains from it:
// concurrent calls share their requests.
type Engine struct {
	accounts []*dnsAccount
	certs    *catalog
	guard    Guard
	log      func(ctx context.Context, message string)
	random   func() uint64

	warnedOfSkips atomic.Bool
}

// New makes an engine. It makes no request.
func New(options Options) *Engine {
	e := &Engine{certs: &catalog{acm: options.Certificates}, guard: options.Guard, log: options.Log, random: options.Random}
	if e.log == nil {
		e.log = func(context.Context, string) {}
	}
	if e.random == nil {
		e.random = rand.Uint64
	}
	for _, route := range options.Routes {
		e.accounts = append(e.accounts, &dnsAccount{Route: route, engine: e, zones: map[ZoneID]*hostedZone{}})
	}
	return e
}

// NewClaimID draws the id for a resource instance's claims.
func (e *Engine) NewClaimID() ledger.ClaimID { return ledger.NewClaimID(e.random()) }

func (e *Engine) accountFor(name ledger.Name) *dnsAccount {
	var best *dnsAccount
	longest := -1
	for _, account := range e.accounts {
		if len(account.Domains) == 0 && best == nil {
			best, longest = account, 0
		}
		for _, domain := range account.Domains {
			if name.Within(domain) && len(domain) > longest {
				best, longest = account, len(domain)
			}
		}
	}
	return best
}

func (e *Engine) zoneOf(place Place) *hostedZone { return e.accountFor(place.Name).zone(place.Zone) }

// dnsAccount is what this process knows of Route 53 through one route.
type dnsAccount struct {
	Route
	engine  *Engine
	listing memo[struct{}, []Zone]
	details memo[ZoneID, Zone]

	mu    sync.Mutex
	zones map[ZoneID]*hostedZone
}

func (a *dnsAccount) publicZones(ctx context.Context, maxAge time.Duration) ([]Zone, error) {
	return a.listing.get(ctx, struct{}{}, maxAge, a.DNS.PublicZones)
}

func (a *dnsAccount) zone(id ZoneID) *hostedZone {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.zones[id] == nil {
		z := &hostedZone{id: id, account: a, view: newView(a.DNS, id), changes: newChangeWatch(a.DNS)}
		z.queue = newQueue(z)
		a.zones[id] = z
	}
	return a.zones[id]
}

// hostedZone holds what the callers of one zone share.
type hostedZone struct {
	id      ZoneID
	account *dnsAccount
	view    *view
	queue   *queue
	changes *changeWatch
}

func (z *hostedZone) describe(ctx context.Context, maxAge time.Duration) (Zone, error) {
	return z.account.details.get(ctx, z.id, maxAge, func(ctx context.Context) (Zone, error) {
		return z.account.DNS.Zone(ctx, z.id)
	})
}
