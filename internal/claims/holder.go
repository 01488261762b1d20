package claims

import (
	"fmt"
	"slices"

	"github.com/samber/lo"

	"terraform-provider-shared/internal/certs"
	"terraform-provider-shared/internal/dns"
	"terraform-provider-shared/internal/ledger"
	"terraform-provider-shared/internal/zones"
)

// Place is where a claim is.
type Place struct {
	Zone dns.ZoneID
	ledger.Key
}

func (p Place) String() string { return fmt.Sprintf("%s in zone %s", p.Key, p.Zone) }

// wholeSet leaves out the value, since an edit does not change where a set belongs.
func (p Place) wholeSet() Place { return Place{Zone: p.Zone, Key: p.setAnywhere()} }

func (p Place) setAnywhere() ledger.Key { return ledger.Key{Name: p.Name, Type: p.Type} }

// Record is a record that someone wants.
type Record struct {
	// Zone is the one that an earlier apply chose, if any. It only stands in for a search.
	Zone dns.ZoneID
	dns.Record
}

// Place is where its claim goes.
func (r Record) Place() Place { return Place{Zone: r.Zone, Key: ledger.KeyOf(r.Record)} }

// PlacesOf gives the place of each record.
func PlacesOf(records []Record) []Place {
	return lo.Map(records, func(r Record, _ int) Place { return r.Place() })
}

// Remember gives each record the zone of the first of the places that is about it.
func Remember(records []dns.Record, places []Place) []Record {
	zoneOf := map[ledger.Key]dns.ZoneID{}
	for _, place := range slices.Backward(places) {
		zoneOf[place.Key] = place.Zone
	}
	return lo.Map(records, func(r dns.Record, _ int) Record {
		return Record{Zone: zoneOf[ledger.KeyOf(r)], Record: r}
	})
}

// Holder is a resource instance, as its configuration and state describe it.
type Holder struct {
	ID    ledger.ClaimID
	Owner ledger.Owner
	// Certificate is optional.
	Certificate certs.ARN
	// Transient holders release their claims once the certificate is issued,
	// so that certificate alone keeps no record.
	Transient bool
	// KeepIfInUse, if set, replaces the engine's setting. With false, claims alone decide.
	KeepIfInUse *bool
	// Held lists every place where a claim may exist. Where a record is in two
	// zones, the first is the configured one.
	Held []Place

	// destroyed means that the holder is going, or is being replaced.
	destroyed bool
	// previewingDestroy means that the certificate is still in use, but is about to go too.
	previewingDestroy bool
}

func (h Holder) step(zone *zones.Zone, key ledger.Key, action ledger.Action) Step {
	ignoreOwn := key.Type == dns.CNAME && (h.Transient || h.previewingDestroy)
	scope := certs.Scope{Own: h.Certificate, IgnoreOwn: ignoreOwn}
	return Step{Zone: zone, Key: key, Action: action, scope: scope, keepIfInUse: h.KeepIfInUse}
}

// Request asks for a holder to have exactly the wanted claims.
type Request struct {
	Holder
	Wanted []Record
	Zones  zones.Choice
	TTL    dns.TTL
	// New means that the id is not saved anywhere yet, so a kill would lose it. Held then has at most
	// the place of an import, which has a record but no claim.
	New bool
	// MayBeCopy lets the holder take a new id, if its claims turn out to be another's.
	MayBeCopy bool
	// Adopt lets the last release delete records that were made elsewhere. It
	// does not apply to AlreadyAdopted, where a lost sidecar may have held others' claims.
	Adopt          bool
	AlreadyAdopted []Place
	// SetTTL says that the user changed the TTL.
	SetTTL             bool
	WaitForPropagation bool
	CreateCAASet       bool

	// Partial is for a preview in which more records are wanted than are known, so that none can be called surplus.
	Partial bool

	// ofCertificate means that the wanted records are those that ACM chose.
	ofCertificate bool
}

// Result is valid even beside an error.
type Result struct {
	// ID and Held replace the holder's.
	ID      ledger.ClaimID
	Held    []Place
	Notices []Notice
}

func setOf[T comparable](items []T) map[T]bool {
	return lo.SliceToMap(items, func(item T) (T, bool) { return item, true })
}
