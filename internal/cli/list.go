package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"terraform-provider-shared/internal/claims"
	"terraform-provider-shared/internal/dns"
	"terraform-provider-shared/internal/fleet"
	"terraform-provider-shared/internal/ledger"
)

type listCommand struct{ ownerFlag }

type listing []listedRecord

// recordID is how every report names a record.
type recordID struct {
	Name   dns.Name   `json:"name"`
	Type   dns.Type   `json:"type"`
	ZoneID dns.ZoneID `json:"zone_id"`
	// Value is empty if the record is missing.
	Value string `json:"value,omitempty"`

	label string
}

func identify(entry fleet.Entry) recordID {
	id := recordID{Name: entry.Pair.Name, Type: entry.Pair.Type, ZoneID: entry.Zone.ID, label: entry.Pair.String()}
	if record, exists := entry.Pair.Find(); exists {
		id.Value = record.Typed()
	}
	return id
}

type listedRecord struct {
	recordID
	Origin ledger.Origin `json:"origin"`
	Claims []listedClaim `json:"claims"`
	// kept is set for a record with no claim.
	kept
}

// kept says why a record stays, for people and for scripts.
type kept struct {
	Because string `json:"kept_because,omitempty"`
	Code    string `json:"kept_code,omitempty"`
}

func keptFor(reason ledger.KeepReason) kept {
	return kept{Because: string(reason), Code: reason.Code()}
}

type listedClaim struct {
	ID          ledger.ClaimID `json:"id"`
	Owner       ledger.Owner   `json:"owner"`
	Since       string         `json:"since,omitempty"`
	Age         *days          `json:"age_days,omitempty"`
	Certificate ledger.CertRef `json:"certificate,omitempty"`
	Pending     bool           `json:"pending"`
}

func (c listCommand) run(ctx context.Context, survey *fleet.Survey, call invocation) report {
	survey.Read(ctx, call.scope)
	entries := survey.Readable()
	whyKept := map[claims.Place]kept{}
	if len(c.Owner) == 0 {
		for _, work := range survey.Kept(ctx, entries) {
			whyKept[work.Place()] = describeKept(work)
		}
	}
	records, owned := listing{}, c.matcher(entries)
	for _, entry := range entries {
		held := slices.DeleteFunc(entry.Sidecar.Claims(), func(claim ledger.Claim) bool { return !owned(claim.Owner) })
		if len(c.Owner) == 0 || len(held) > 0 {
			records = append(records, listedRecord{
				recordID: identify(entry), Origin: entry.Pair.Origin(), Claims: listClaims(held),
				kept: whyKept[entry.Place()],
			})
		}
	}
	return records
}

// describeKept is for a record with no claim.
func describeKept(work fleet.Work) kept {
	switch keep := work.Outcome.Kept; {
	case work.Outcome.Err != nil:
		return kept{Because: "it could not be checked", Code: ledger.KeptCheckFailed.Code()}
	case keep.Reason != "":
		return kept{Because: keep.String(), Code: keep.Reason.Code()}
	}
	return kept{Because: "no sweep has run since it was last needed", Code: "not_swept"}
}

func listClaims(held []ledger.Claim) []listedClaim {
	listed := make([]listedClaim, len(held))
	for i, claim := range held {
		listed[i] = listedClaim{
			ID: claim.ID, Owner: claim.Owner, Age: age(claim), Certificate: claim.Cert, Pending: claim.Pending,
		}
		if listed[i].Age != nil {
			listed[i].Since = claim.Since.Format(time.DateOnly)
		}
	}
	return listed
}

// age is nil if the sidecar does not say.
func age(claim ledger.Claim) *days {
	if claim.Since.IsZero() {
		return nil
	}
	return new(days(time.Since(claim.Since) / day))
}

func (listing) needsAction() bool { return false }

func (l listing) show(page *page, complete bool) {
	if len(l) == 0 {
		page.none("No shared records", complete)
		return
	}
	page.row("RECORD", "ZONE", "ORIGIN", "OWNER", "CLAIM", "AGE", "CERTIFICATE")
	for _, record := range l {
		name, zone, origin := record.label, string(record.ZoneID), string(record.Origin)
		if record.Value == "" {
			origin += fmt.Sprintf(" (%s missing)", record.Type)
		}
		if len(record.Claims) == 0 {
			page.row(name, zone, origin, "-", "-", "-", "- (kept because "+record.Because+")")
		}
		for _, claim := range record.Claims {
			id, age := string(claim.ID), "-"
			if claim.Pending {
				id += " (pending)"
			}
			if claim.Age != nil {
				age = fmt.Sprintf("%dd", *claim.Age)
			}
			page.row(name, zone, origin, claim.Owner.String(), id, age, string(cmp.Or(claim.Certificate, "-")))
		}
	}
}
