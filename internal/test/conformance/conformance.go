// Package conformance holds every [dns.Host] to its contract, with two or more independent clients.
// Each check works under a name of its own and tidies up, so it can run on a live zone. The checks
// that one record can show are in package doctor, which ships. Each host's package runs the suite.
package conformance

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/stretchr/testify/require"

	"terraform-provider-shared/internal/dns"
)

// maxTries bounds what is repeated because a host is busy.
const maxTries = 10

// Fixture is one zone at one host.
type Fixture struct {
	Zone dns.ZoneID
	// Client stands for a new process.
	Client func() dns.Host
	// Fail, if set, makes every request fail, or ends that.
	Fail func(on bool)
	// Torn means that one read may show a record and its sidecar at different moments. A race
	// can then leave a record marked as made elsewhere: it may outlast its claims, but is never lost.
	Torn bool
	// Requests, if set, counts them. Hundred is the most that it may take to claim 100 records at once.
	Requests func() int
	Hundred  int
}

// Bench is what a check works with.
type Bench struct {
	require.TestingT
	Fixture
	ctx          context.Context
	apex, domain dns.Name
	// a and b are two clients.
	a, b dns.Zone
	revs atomic.Int64
}

// Run holds a host to the rule.
func (c Check) Run(t require.TestingT, f Fixture) {
	ctx, cancel := context.WithTimeout(context.Background(), 30*time.Minute)
	defer cancel()
	b := &Bench{TestingT: t, Fixture: f, ctx: ctx, a: f.Client().Zone(f.Zone), b: f.Client().Zone(f.Zone)}
	info, err := b.a.Describe(ctx, dns.Fresh)
	require.NoError(t, err)
	require.NotEmpty(t, info.Servers())
	b.apex, b.domain = info.Name, dns.Name(fmt.Sprintf("check-%08x.%s", rand.Uint32(), info.Name))
	defer b.tidy()
	c.run(b)
}

// tidy deletes until nothing is left. A refusal may be that of a second copy, after a lost reply.
func (b *Bench) tidy() {
	for range maxTries {
		var swaps []dns.Swap
		left := b.snapshot()
		for _, name := range slices.Sorted(maps.Keys(left)) {
			for _, set := range left[name] {
				edits := []dns.Edit{{Old: set, New: dns.Set{Name: name, Type: set.Type}}}
				if strings.HasPrefix(string(name), "_claims") {
					swaps = append(swaps, dns.Swap{Sidecars: edits})
				} else {
					swaps = append(swaps, dns.Swap{Records: edits})
				}
			}
		}
		if len(swaps) == 0 {
			return
		}
		for len(swaps) > 0 {
			count := b.b.Fit(swaps)
			if _, err := b.send(b.b, swaps[:count]...); !errors.Is(err, dns.ErrRefused) {
				require.NoError(b, err)
			}
			swaps = swaps[count:]
		}
	}
	require.Empty(b, b.snapshot(), "the check's records could not be deleted")
}

// send commits, and sends the same swaps again while the host is busy.
func (b *Bench) send(zone dns.Zone, swaps ...dns.Swap) (dns.Receipt, error) {
	for try := 1; ; try++ {
		receipt, err := zone.Commit(b.ctx, swaps)
		if !errors.Is(err, dns.ErrBusy) || try == maxTries {
			return receipt, err
		}
		time.Sleep(time.Duration(try) * time.Second)
	}
}

func (b *Bench) name(label string) dns.Name { return dns.Name(label) + "." + b.domain }

func (b *Bench) read(zone dns.Zone, name dns.Name, kind dns.Type) dns.Set {
	sets, err := zone.Read(b.ctx, []dns.Name{name}, dns.Fresh)
	require.NoError(b, err)
	return sets.Find(name, kind)
}

// edit replaces a set as a client sees it now.
func (b *Bench) edit(zone dns.Zone, name dns.Name, kind dns.Type, values ...string) dns.Edit {
	edit := dns.Edit{Old: b.read(zone, name, kind), New: dns.Set{Name: name, Type: kind, TTL: 120, Values: values}}
	if edit.Old.Exists() {
		edit.New.TTL = edit.Old.TTL
	}
	return edit
}

func (b *Bench) header() string { return fmt.Sprintf(`"v=shared1 rev=%d"`, b.revs.Add(1)) }

// claim is the swap that writes a new version of a label's sidecar, and release the one that removes it.
func (b *Bench) claim(zone dns.Zone, label string, records ...dns.Edit) dns.Swap {
	sidecar := b.edit(zone, b.name("_claims."+label), dns.TXT, b.header())
	return dns.Swap{Sidecars: []dns.Edit{sidecar}, Records: records}
}

func (b *Bench) release(zone dns.Zone, label string, records ...dns.Edit) dns.Swap {
	return dns.Swap{Sidecars: []dns.Edit{b.edit(zone, b.name("_claims."+label), dns.TXT)}, Records: records}
}

func (b *Bench) commit(zone dns.Zone, swaps ...dns.Swap) {
	receipt, err := b.send(zone, swaps...)
	require.NoError(b, err)
	require.NotEmpty(b, receipt)
}

// put writes a set as another tool would.
func (b *Bench) put(name dns.Name, kind dns.Type, values ...string) {
	b.commit(b.b, dns.Swap{Records: []dns.Edit{b.edit(b.b, name, kind, values...)}})
}

// refuse requires that a commit fails and changes nothing.
func (b *Bench) refuse(swaps ...dns.Swap) {
	before := b.snapshot()
	_, err := b.send(b.a, swaps...)
	require.ErrorIs(b, err, dns.ErrRefused)
	require.True(b, before.Equal(b.snapshot()), "a refused commit changed the zone")
}

func (b *Bench) snapshot() dns.Sets {
	all, err := b.b.ReadAll(b.ctx)
	require.NoError(b, err)
	all = maps.Clone(all)
	maps.DeleteFunc(all, func(name dns.Name, _ []dns.Set) bool { return !name.Within(b.domain) })
	return all
}
