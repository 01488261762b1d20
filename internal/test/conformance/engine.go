package conformance

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/anishathalye/porcupine"
	"github.com/samber/lo"
	"github.com/samber/lo/parallel"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"terraform-provider-shared/internal/certs"
	"terraform-provider-shared/internal/claims"
	"terraform-provider-shared/internal/dns"
	"terraform-provider-shared/internal/ledger"
	"terraform-provider-shared/internal/publicdns"
	"terraform-provider-shared/internal/writer"
	"terraform-provider-shared/internal/zones"
)

// Engine is a process that has one host and no ACM.
func Engine(host dns.Host) *claims.Engine {
	noACM := certs.NewCatalog(nil, certs.Policy{Off: true})
	return claims.New(zones.New(publicdns.New(publicdns.Off).NameServers, zones.Route{Host: host}), noACM, nil,
		writer.Options{})
}

// Holder is the nth team.
func Holder(n int) claims.Holder {
	return claims.Holder{ID: ledger.NewClaimID(uint64(n)), Owner: ledger.Owner(fmt.Sprint("team", n))}
}

func hundredRecords(b *Bench) {
	wanted := lo.Times(100, func(i int) claims.Record {
		record := dns.Record{Name: b.name(fmt.Sprint("_r", i)), Type: dns.CNAME, Value: "example.net"}
		return claims.Record{Zone: b.Zone, Record: record}
	})
	requests := func() int { return lo.TernaryF(b.Requests != nil, b.Requests, func() int { return 0 }) }
	before := requests()
	result, err := Engine(b.Client()).Reconcile(b.ctx, claims.Request{Holder: Holder(1), Wanted: wanted, TTL: 300})
	require.NoError(b, err)
	if b.Hundred > 0 {
		assert.LessOrEqual(b, requests()-before, b.Hundred)
	}
	require.Len(b, b.snapshot(), 200)

	holder := Holder(1)
	holder.Held = result.Held
	_, err = Engine(b.Client()).Destroy(b.ctx, holder)
	require.NoError(b, err)
	require.Empty(b, b.snapshot())
}

// Operation is one entry of a history, about one record.
type Operation struct {
	Record dns.Record
	Kind   OperationKind
	Client int
	// Clients is the set that SeeClaims saw, and Exists is what SeeRecord saw.
	Clients ClientSet
	Exists  bool
}

// OperationKind is what a client did.
type OperationKind int

// ClientSet has one bit for each client.
type ClientSet uint8

// The kinds of operation.
const (
	Take OperationKind = iota
	Give
	SeeClaims
	SeeRecord
)

// Model is the whole specification: for each record a set of holders, and the
// record exists exactly while that set is not empty.
var Model = porcupine.Model{
	Partition: func(history []porcupine.Operation) [][]porcupine.Operation {
		return lo.PartitionBy(history, func(op porcupine.Operation) dns.Record { return op.Input.(Operation).Record })
	},
	Init: func() any { return ClientSet(0) },
	Step: func(state, input, _ any) (bool, any) {
		holders, op := state.(ClientSet), input.(Operation)
		switch op.Kind {
		case Take:
			return true, holders | 1<<op.Client
		case Give:
			return true, holders &^ (1 << op.Client)
		case SeeClaims:
			return op.Clients == holders, holders
		default:
			return op.Exists == (holders != 0), holders
		}
	},
}

// claimsAreLinearizable races four clients on a CNAME and on two values of one set, beside another tool.
func claimsAreLinearizable(b *Bench) {
	set := b.name("set")
	records := []dns.Record{
		{Name: b.name("_r"), Type: dns.CNAME, Value: "example.net"}, {Name: set, Type: dns.TXT, Value: "one"},
		{Name: set, Type: dns.TXT, Value: "two"},
	}
	var clock atomic.Int64
	errs := make([]error, 5)
	histories := parallel.Times(len(errs), func(client int) (history []porcupine.Operation) {
		if client == len(errs)-1 {
			errs[client] = b.toggleOwnValue(set)
		} else {
			history, errs[client] = b.exercise(client, records, &clock)
		}
		return history
	})
	require.NoError(b, errors.Join(errs...))
	history := slices.Concat(histories...)
	require.True(b, porcupine.CheckOperations(Model, history), "%+v", history)
	if !b.Torn {
		require.Empty(b, b.snapshot())
	}
}

// toggleOwnValue fails if its value is ever lost or brought back.
func (b *Bench) toggleOwnValue(name dns.Name) error {
	const own = `"the" "irs"`
	for turn := 0; turn < 10; time.Sleep(20 * time.Millisecond) {
		sets, err := b.b.Read(b.ctx, []dns.Name{name}, dns.Fresh)
		if err != nil {
			return err
		}
		edit := dns.Edit{Old: sets.Find(name, dns.TXT), New: dns.Set{Name: name, Type: dns.TXT, TTL: 300}}
		has := slices.Contains(edit.Old.Values, own)
		if has != (turn%2 == 1) {
			return fmt.Errorf("at turn %d, the other tool finds %v", turn, edit.Old.Values)
		}
		edit.New.Values = lo.Ternary(has, lo.Without(edit.Old.Values, own), append(slices.Clone(edit.Old.Values), own))
		if _, err := b.send(b.b, dns.Swap{Records: []dns.Edit{edit}}); err == nil {
			turn++
		} else if !errors.Is(err, dns.ErrRefused) {
			return err
		}
	}
	return nil
}

func (b *Bench) exercise(client int, records []dns.Record, clock *atomic.Int64) ([]porcupine.Operation, error) {
	var history []porcupine.Operation
	engine, holder, dice := Engine(b.Client()), Holder(client), rand.New(rand.NewPCG(2, uint64(client)))
	note := func(op Operation, called int64) {
		history = append(history, porcupine.Operation{ClientId: client, Input: op, Call: called, Return: clock.Add(1)})
	}
	for range 10 {
		record := records[dice.IntN(len(records))]
		for _, holding := range []bool{true, false} {
			request, called := claims.Request{Holder: holder, TTL: 300}, clock.Add(1)
			if holding {
				request.Wanted = []claims.Record{{Zone: b.Zone, Record: record}}
			}
			result, err := engine.Reconcile(b.ctx, request)
			if err != nil {
				return nil, err
			}
			holder.Held = result.Held
			note(Operation{Record: record, Kind: lo.Ternary(holding, Take, Give), Client: client}, called)

			called = clock.Add(1)
			_, pair, err := engine.Lookup(b.ctx, claims.Record{Zone: b.Zone, Record: record}, dns.Fresh)
			if err != nil {
				return nil, err
			}
			seen := Operation{Record: record, Kind: SeeClaims}
			text := fmt.Sprint(pair.Sets.Find(pair.Key.Sidecar(), dns.TXT).Values)
			for other := range 8 {
				seen.Clients |= lo.Ternary[ClientSet](strings.Contains(text, fmt.Sprintf("owner=team%d ", other)), 1<<other, 0)
			}
			note(seen, called)
			// After an old read, a claim can be written a moment before its record. Only a holder is promised never to see that.
			if exists := slices.Contains(pair.Set().Canonical(), record.Value); holding || exists && !b.Torn {
				note(Operation{Record: record, Kind: SeeRecord, Exists: exists}, called)
			}
			time.Sleep(time.Duration(dice.IntN(40)) * time.Millisecond)
		}
	}
	return history, nil
}
