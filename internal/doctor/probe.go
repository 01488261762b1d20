package doctor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"terraform-provider-shared/internal/certs"
	"terraform-provider-shared/internal/dns"
	"terraform-provider-shared/internal/ledger"
	"terraform-provider-shared/internal/wait"
)

const (
	// Clients is how many independent clients a probe needs.
	Clients = 4
	// ownerPrefix lets `release --owner` find the claims of a run that was killed.
	ownerPrefix = "shared-doctor/"
	// probeTarget is a reserved name, so the record proves nothing to anybody.
	probeTarget = "example.net"
	probeTTL    = 60
	retryPause  = 300 * time.Millisecond
)

// ErrUnsafe is the class of the errors which show that a host breaks the contract of [dns.Zone].
// Any other error of a check means that it could not be made.
var ErrUnsafe = errors.New("the host is not safe for shared records")

// Probe writes one CNAME and its sidecar with the swaps that an apply would send. Unlike an apply it never
// decides a refused swap again, so nothing makes up for a fault of the host.
type Probe struct {
	clients [Clients]dns.Zone
	record  dns.Record
	key     ledger.Key
	// seen is the latest read, on which the next swap is decided.
	seen dns.Sets
	// err is the first failure of the check in progress. Once it is set, the check's other steps do nothing.
	err error
}

// NewName draws a name as long as ACM's, which is all that the example policies let an apply write.
// ACM cannot have chosen it, so its release needs no certificate check.
func NewName(domain dns.Name) dns.Name {
	return dns.Name(fmt.Sprintf("_doctor%016x%010x.%s", rand.Uint64(), rand.Uint64N(1<<40), domain))
}

// NewProbe makes no request. Each client stands for a process of its own, and the name must be unused.
func NewProbe(clients [Clients]dns.Zone, name dns.Name) *Probe {
	record := dns.Record{Name: name, Type: dns.CNAME, Value: probeTarget}
	return &Probe{clients: clients, record: record, key: ledger.KeyOf(record)}
}

// Run makes a check from an empty name, and leaves what it wrote for [Probe.Clear].
func (p *Probe) Run(ctx context.Context, check WriteCheck) error {
	p.err = p.Clear(ctx)
	check.steps(p, ctx)
	return p.err
}

// Clear deletes whatever is at the probe's two names, and succeeds only once a read shows them empty.
func (p *Probe) Clear(ctx context.Context) error {
	var err error
	_ = wait.Poll(ctx, retryPause, wait.RequestLimit, func() (bool, error) {
		if err = p.read(ctx, p.clients[0]); err == nil && len(p.seen) > 0 {
			removal := dns.Swap{Sidecars: deletes(p.seen[p.key.Sidecar()]), Records: deletes(p.seen[p.key.Name])}
			_, err = p.clients[0].Commit(ctx, []dns.Swap{removal})
			err = cmp.Or(err, errors.New("the host still shows it"))
		}
		return err == nil || errors.Is(err, dns.ErrDenied), nil
	})
	if err != nil {
		return fmt.Errorf("clearing %s: %w", p.key, err)
	}
	return nil
}

func deletes(sets []dns.Set) (edits []dns.Edit) {
	for _, set := range sets {
		edits = append(edits, dns.Edit{Old: set, New: dns.Set{Name: set.Name, Type: set.Type}})
	}
	return edits
}

// change is a swap, with what it leaves.
type change struct {
	swap   dns.Swap
	claims []ledger.ClaimID
}

func (p *Probe) decide(action ledger.Action) change {
	terms := ledger.Terms{Rev: ledger.NewRev(rand.Uint64()), Rules: p.clients[0].Rules(), Now: time.Now()}
	steps := []ledger.Step{{Key: p.key, Action: action}}
	if query := ledger.Decide(p.seen, steps, terms).Outcomes[0].UsageQuery; query != nil {
		steps[0].Evidence = certs.Skipped(*query)
	}
	decision := ledger.Decide(p.seen, steps, terms)
	return change{swap: decision.Swap, claims: claimIDs(decision.Outcomes[0].Sidecar)}
}

// newClaim adds a claim, and the record if it is missing. Each has its own owner, and so its own TXT value.
func (p *Probe) newClaim() change {
	id := ledger.NewClaimID(rand.Uint64())
	claim := ledger.Claim{ID: id, Owner: ownerPrefix + ledger.Owner(id), Since: time.Now()}
	return p.decide(ledger.Want{Claim: claim, Record: p.record, TTL: probeTTL})
}

// release gives up all the claims that a change left.
func (p *Probe) release(made change) change { return p.decide(ledger.Release{IDs: made.claims}) }

// newCNAME creates the record as another tool would.
func (p *Probe) newCNAME(target string) []dns.Edit {
	created := dns.Set{Name: p.key.Name, Type: dns.CNAME, TTL: probeTTL, Values: []string{target + "."}}
	return []dns.Edit{{Old: dns.Set{Name: p.key.Name, Type: dns.CNAME}, New: created}}
}

func claimIDs(sidecar *ledger.Sidecar) (ids []ledger.ClaimID) {
	for _, claim := range sidecar.Claims() {
		ids = append(ids, claim.ID)
	}
	slices.Sort(ids)
	return ids
}

// send commits a swap, and sends it again for as long as the host is busy. So a refusal may be that of a
// second copy, after a first that was applied: only a read tells.
func (p *Probe) send(ctx context.Context, client dns.Zone, swap dns.Swap) error {
	for {
		_, err := client.Commit(ctx, []dns.Swap{swap})
		if err == nil {
			return nil
		}
		if !errors.Is(err, dns.ErrBusy) || wait.Sleep(ctx, retryPause+rand.N(retryPause)) != nil {
			return fmt.Errorf("writing %s: %w", p.key, err)
		}
	}
}

func (p *Probe) read(ctx context.Context, client dns.Zone) error {
	sets, err := client.Read(ctx, p.key.Names(), dns.Fresh)
	if err != nil {
		return fmt.Errorf("reading %s: %w", p.key, err)
	}
	p.seen = sets
	return nil
}

// shows says how the latest read differs from what a change leaves. Only a last release leaves no record.
func (p *Probe) shows(made change) error {
	pair := ledger.PairIn(p.seen, p.key, p.clients[0].Rules())
	sidecar, err := pair.Sidecar()
	found := claimIDs(sidecar)
	lastRelease := len(made.claims) == 0 && len(made.swap.Sidecars) > 0
	switch {
	case err != nil:
		return dns.Errorf(ErrUnsafe, "the sidecar did not come back as it was written: %v", err)
	case !slices.Equal(found, made.claims):
		return dns.Errorf(ErrUnsafe, "after an accepted write of the claims %v, a read shows the claims %v", made.claims,
			found)
	case lastRelease && len(p.seen) > 0:
		return dns.Errorf(ErrUnsafe, "after an accepted release of the last claim, a read still shows the record or its "+
			"sidecar")
	case !lastRelease && !pair.Serves(p.record):
		return dns.Errorf(ErrUnsafe, "after an accepted write, a read does not show the record")
	}
	return nil
}
