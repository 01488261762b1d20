package integration

import (
	"math/rand/v2"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/anishathalye/porcupine"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"terraform-provider-shared/internal/claims"
	"terraform-provider-shared/internal/test/awssim"
	"terraform-provider-shared/internal/test/simtest"
)

type operation struct {
	kind   operationKind
	client int
	// clients is the set that seeClaims saw; exists is what seeRecord saw.
	clients clientSet
	exists  bool
}

type (
	operationKind int
	clientSet     uint8
)

const (
	take operationKind = iota
	give
	seeClaims
	seeRecord
)

// sharedRecord is the whole specification: a set of holders, and a record that
// exists exactly while the set is not empty.
var sharedRecord = porcupine.Model{
	Init: func() any { return clientSet(0) },
	Step: func(state, input, _ any) (bool, any) {
		holders, op := state.(clientSet), input.(operation)
		switch op.kind {
		case take:
			return true, holders | 1<<op.client
		case give:
			return true, holders &^ (1 << op.client)
		case seeClaims:
			return op.clients == holders, holders
		default:
			return op.exists == (holders != 0), holders
		}
	},
}

func TestClaimsAreLinearizable(t *testing.T) {
	bothWays(t, awssim.Options{Latency: 4 * time.Millisecond}, func(t *testing.T, b *bed) {
		b.guard.Regions = []claims.Region{"us-east-1"}
		var mu sync.Mutex
		dice := rand.New(rand.NewPCG(1, 1))
		b.Intercept(func(call awssim.Call) awssim.Fault {
			mu.Lock()
			defer mu.Unlock()
			faults := []awssim.Fault{{LoseReply: true}, {Error: awssim.Throttled}, {Error: awssim.PriorRequest}, {Error: awssim.Unavailable}}
			if roll := dice.IntN(24); isWrite(call) && roll < len(faults) {
				return faults[roll]
			}
			return awssim.Fault{}
		})

		histories := make([][]porcupine.Operation, 4)
		var clients errgroup.Group
		start := time.Now()
		for client := range histories {
			clients.Go(func() (err error) {
				histories[client], err = b.exercise(client, start)
				return err
			})
		}
		require.NoError(t, clients.Wait())

		history := slices.Concat(histories...)
		require.True(t, porcupine.CheckOperations(sharedRecord, history), "%+v", history)
		assert.Positive(t, b.Removals(apex, "CNAME"))
		b.RequireEmpty()
	})
}

func (b *bed) exercise(client int, start time.Time) ([]porcupine.Operation, error) {
	var history []porcupine.Operation
	engine, h, dice := b.engine(), holder(client), rand.New(rand.NewPCG(2, uint64(client)))
	wanted := b.records("example.com")
	for turn := range 30 {
		holding, called := turn%2 == 0, time.Since(start)
		note := func(op operation) {
			history = append(history, porcupine.Operation{ClientId: client, Input: op, Call: int64(called), Return: int64(time.Since(start))})
		}
		request := claims.Request{Holder: h, TTL: 300}
		op := operation{kind: give, client: client}
		if holding {
			request.Wanted, op.kind = wanted, take
		}
		result, err := engine.Reconcile(b.ctx(), request)
		if err != nil {
			return nil, err
		}
		h.Held = result.Held
		note(op)

		called = time.Since(start)
		_, pair, err := engine.Lookup(b.ctx(), wanted[0].Name, wanted[0].Zone)
		if err != nil {
			return nil, err
		}
		op = operation{kind: seeClaims}
		for _, set := range pair.AtSidecar {
			for _, owner := range simtest.Claimants(set.Values) {
				op.clients |= 1 << (owner[len(owner)-1] - '0')
			}
		}
		note(op)
		// After a torn read, a claim can be written a moment before its record. Only
		// a holder is promised that it never sees that.
		if exists := len(pair.AtName) > 0; exists || holding {
			note(operation{kind: seeRecord, exists: exists})
		}
		time.Sleep(time.Duration(dice.IntN(map[bool]int{true: 20, false: 400}[holding])) * time.Millisecond)
	}
	return history, nil
}

func TestTheModelRejectsALostClaim(t *testing.T) {
	var history []porcupine.Operation
	for i, op := range []operation{{kind: take, client: 0}, {kind: take, client: 1}, {kind: give, client: 0}, {kind: seeRecord, exists: false}} {
		history = append(history, porcupine.Operation{Input: op, Call: int64(2 * i), Return: int64(2*i + 1)})
	}
	assert.False(t, porcupine.CheckOperations(sharedRecord, history))
}
