package ledger

import (
	"cmp"

	"terraform-provider-shared/internal/dns"
)

// Restore puts back a missing CNAME, with no claim of its own. It never overwrites.
type Restore struct {
	Record  dns.Record
	TTL     dns.TTL
	Account AccountTag
}

func (r Restore) apply(before draft, _ stepContext) (draft, Outcome) {
	if before.Serves(r.Record) {
		return before, Outcome{}
	}
	if found := before.Sets[before.Name]; before.Set().Exists() || len(before.Obstacles()) > 0 {
		return before, Outcome{Err: &ConflictError{Wanted: r.Record, Found: found, Owners: before.sidecar.Owners()}}
	}
	if before.sidecar == nil {
		before.sidecar = newSidecar()
		before = before.withHeader("origin", string(Created))
		before = before.withHeader("target", digest(r.Record.Value, headerDigestLength))
		before = before.withHeader("account", string(r.Account))
	}
	for _, value := range spellings(r.Record) {
		if before.sidecar.Describes(value) {
			r.Record.Value = value
			return before.withRecord(r.Record, r.TTL), Outcome{CreatedRecord: true}
		}
	}
	return before, Outcome{Err: &ConflictError{Wanted: r.Record, Owners: before.sidecar.Owners()}}
}

// Adopt lets the last release delete a claimed record that was made elsewhere.
type Adopt struct {
	// Account and Cert, if set, are those of a certificate that lists the record, which then needs no claim.
	Account AccountTag
	Cert    CertRef
}

func (a Adopt) apply(before draft, _ stepContext) (draft, Outcome) { //nolint:unparam // It is an Action.
	if record, exists := before.Find(); exists && before.sidecar == nil && a.Account != "" {
		before.sidecar = newSidecar()
		before = before.withHeader("target", digest(record.Value, headerDigestLength))
	}
	if len(before.sidecar.Claims()) == 0 && a.Account == "" || before.notOurs().Reason != KeptExternal {
		return before, Outcome{}
	}
	before.sidecar = before.sidecar.withRegionsOf(a.Cert)
	before = before.withHeader("account", string(cmp.Or(a.Account, before.sidecar.Account())))
	return before.withHeader("origin", string(Created)), Outcome{}
}
