package claims

import (
	"context"
	"math/rand/v2"
	"sync"
	"sync/atomic"

	"terraform-provider-shared/internal/certs"
	"terraform-provider-shared/internal/dns"
	"terraform-provider-shared/internal/ledger"
	"terraform-provider-shared/internal/publicdns"
	"terraform-provider-shared/internal/writer"
	"terraform-provider-shared/internal/zones"
)

// Engine serves one process. It is safe for concurrent use, and gains from it:
// concurrent calls share their requests.
type Engine struct {
	Zones *zones.Directory
	// Certs is the credentials' own account, and Accounts are all whose certificates may keep a record.
	Certs    *certs.Catalog
	Accounts certs.Accounts
	Resolver *publicdns.Resolver
	writer.Options

	// unansweredPreviews counts the previews of creates in a row that got no answer in time.
	unansweredPreviews atomic.Int32

	mu      sync.Mutex
	writers map[*zones.Zone]*writer.Writer
	// warned holds the certificates whose renewal has been warned of.
	warned map[certs.ARN]bool
	// plannedPolicies holds the mail policies that previews would create.
	plannedPolicies map[policySlot]dns.Record
}

// New makes no request. The resolver and every option may be nil.
func New(
	directory *zones.Directory, catalog *certs.Catalog, resolver *publicdns.Resolver, options writer.Options,
) *Engine {
	if options.Log == nil {
		options.Log = func(context.Context, string) {}
	}
	if options.Random == nil {
		options.Random = rand.Uint64
	}
	return &Engine{
		Zones: directory, Certs: catalog, Accounts: certs.Accounts{{Catalog: catalog}}, Resolver: resolver, Options: options,
		writers: map[*zones.Zone]*writer.Writer{}, warned: map[certs.ARN]bool{},
		plannedPolicies: map[policySlot]dns.Record{},
	}
}

// NewClaimID draws the id for a resource instance's claims.
func (e *Engine) NewClaimID() ledger.ClaimID { return ledger.NewClaimID(e.Random()) }

// writerOf gives the one writer of a zone. It reads through the host's cache, which follows its own writes.
func (e *Engine) writerOf(zone *zones.Zone) *writer.Writer {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.writers[zone] == nil {
		e.writers[zone] = writer.New(zone.ID, zone.Zone, e.Options)
	}
	return e.writers[zone]
}
