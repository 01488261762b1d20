package faults

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"terraform-provider-shared/internal/claims"
	"terraform-provider-shared/internal/dns"
	"terraform-provider-shared/internal/fleet"
	"terraform-provider-shared/internal/ledger"
	"terraform-provider-shared/internal/zones"
)

// reading is what an import, the data source or a query found.
type reading struct {
	records []claims.Record
	owners  []ledger.Owner
	err     error
}

type read func(ctx context.Context, w *world, domain string) reading

var reads = map[string]read{
	"lookup":    lookup,
	"list-zone": func(ctx context.Context, w *world, domain string) reading { return list(ctx, w, w.zoneID(domain)) },
	"list-all":  func(ctx context.Context, w *world, _ string) reading { return list(ctx, w, "") },
}

// lookup is what both an import and the data source do.
func lookup(ctx context.Context, w *world, domain string) reading {
	zone, pair, err := w.engine().Lookup(ctx, claims.Record{Zone: "", Record: proof("www", domain)}, dns.Fresh)
	if err != nil {
		return reading{err: err}
	}
	sidecar, err := pair.Sidecar()
	found := reading{owners: sidecar.Owners(), err: err}
	if record, exists := pair.Find(); exists {
		found.records = []claims.Record{{Zone: zone.ID, Record: record}}
	}
	return found
}

func list(ctx context.Context, w *world, zone dns.ZoneID) (found reading) {
	var scope fleet.Scope
	if selector, err := zones.ParseSelector(string(zone)); err == nil {
		scope.Zones = []zones.Selector{selector}
	}
	survey := fleet.New(w.engine())
	if survey.Read(ctx, scope); len(survey.Gaps()) > 0 {
		return reading{err: survey.Gaps()[0]}
	}
	for _, entry := range survey.Records() {
		record, _ := entry.Pair.Find()
		found.records = append(found.records, claims.Record{Zone: entry.Zone.ID, Record: record})
	}
	return found
}

func TestAReadFailsOrFindsEverything(t *testing.T) {
	t.Parallel()
	fixture := writeFixture(t)
	for _, domain := range domains {
		for name, read := range reads {
			s := scenario[reading]{
				domains: []string{domain},
				run:     func(w *world) reading { return read(w.within(operationLimit), w, domain) },
				checkSound: func(t *testing.T, sound outcome[reading]) {
					require.NoError(t, sound.result.err)
					require.NotEmpty(t, sound.result.records)
				},
				check: func(t *testing.T, _ injection, sound, faulty outcome[reading]) {
					assert.Equal(t, faulty.before, faulty.after)
					if faulty.result.err == nil {
						assert.Equal(t, sound.result, faulty.result)
					}
				},
				mayLose: func(fact, outcome[reading]) bool { return false },
			}
			t.Run(name+","+domain, func(t *testing.T) { s.replay(t, fixture) })
		}
	}
}
