package cli

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"terraform-provider-shared/internal/claims"
	"terraform-provider-shared/internal/ledger"
)

type listCommand struct{}

type listing []listedRecord

type listedRecord struct {
	Name   ledger.Name   `json:"name"`
	ZoneID claims.ZoneID `json:"zone_id"`
	// Value is empty if the CNAME is missing.
	Value  ledger.Name   `json:"value,omitempty"`
	Origin ledger.Origin `json:"origin"`
	Claims []listedClaim `json:"claims"`
}

type listedClaim struct {
	ID          ledger.ClaimID `json:"id"`
	Owner       ledger.Owner   `json:"owner"`
	Since       string         `json:"since,omitempty"`
	Age         *days          `json:"age_days,omitempty"`
	Certificate ledger.CertRef `json:"certificate,omitempty"`
	Pending     bool           `json:"pending"`
}

func (listCommand) run(_ context.Context, survey *claims.Survey) report {
	records := listing{}
	for _, entry := range survey.Readable() {
		listed := listedRecord{Name: entry.Pair.Name, ZoneID: entry.Zone.ID, Origin: entry.Pair.Origin(), Claims: listClaims(entry.Sidecar.Claims())}
		if record := entry.Pair.Record(); record != nil {
			listed.Value = record.Target()
		}
		records = append(records, listed)
	}
	return records
}

func listClaims(held []ledger.Claim) []listedClaim {
	listed := make([]listedClaim, len(held))
	for i, claim := range held {
		listed[i] = listedClaim{ID: claim.ID, Owner: claim.Owner, Age: age(claim), Certificate: claim.Cert, Pending: claim.Pending}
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
	return new(days(time.Since(claim.Since) / (24 * time.Hour)))
}

func (listing) needsAction() bool { return false }

func (l listing) show(page *page, complete bool) {
	if len(l) == 0 {
		page.none("No shared records", complete)
		return
	}
	page.row("RECORD", "ZONE", "ORIGIN", "OWNER", "CLAIM", "AGE", "CERTIFICATE")
	for _, record := range l {
		name, zone, origin := string(record.Name), string(record.ZoneID), string(record.Origin)
		if record.Value == "" {
			origin += " (CNAME missing)"
		}
		if len(record.Claims) == 0 {
			page.row(name, zone, origin, "-", "-", "-", "-")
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
