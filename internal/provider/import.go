package provider

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/resource"

	"terraform-provider-shared/internal/claims"
	"terraform-provider-shared/internal/ledger"
)

// ImportState replaces the framework's refusal, which gives no next step.
func (*claimResource[M, P]) ImportState(_ context.Context, _ resource.ImportStateRequest, resp *resource.ImportStateResponse) {
	resp.Diagnostics.AddError("Nothing to import", "This resource needs no import. Drop the import and apply: it claims the records that are already there.")
}

func (r *recordResource) ImportState(ctx context.Context, req resource.ImportStateRequest, resp *resource.ImportStateResponse) {
	if resp.Diagnostics.Append(r.client.requireOnline()...); resp.Diagnostics.HasError() {
		return
	}
	place, record, err := r.find(ctx, req.ID)
	if err != nil {
		resp.Diagnostics.AddError("Cannot import the record", sentence(err.Error()))
		return
	}
	saveUnclaimed(ctx, &resp.State, claims.Record{Place: place, Target: record.Target()}, record.TTL, &resp.Diagnostics)
}

func (r *recordResource) find(ctx context.Context, id string) (claims.Place, *ledger.RecordSet, error) {
	asked, err := parseImportID(id)
	if err != nil {
		return asked, nil, fmt.Errorf("%w. An import id is ZONE/NAME, ZONE_NAME_CNAME, or a name alone", err)
	}
	place, pair, err := r.client.engine.Lookup(ctx, asked.Name, asked.Zone)
	if outside, ok := errors.AsType[*claims.OutsideZoneError](err); ok && awsImportID.MatchString(strings.TrimSpace(id)) {
		// The ids of hashicorp/aws hold the name as it was typed, which may be relative.
		place, pair, err = r.client.engine.Lookup(ctx, asked.Name+"."+outside.Zone.Name, asked.Zone)
	}
	if err == nil && pair.Record() == nil {
		err = fmt.Errorf("there is no plain CNAME at %s. Correct the id, or drop the import: an apply creates the record", place)
	}
	return place, pair.Record(), err
}

var awsImportID = regexp.MustCompile(`^((?i:/?hostedzone/)?[A-Za-z0-9]+)_(.+)_(?i:CNAME)$`)

func parseImportID(id string) (place claims.Place, err error) {
	zone, name := "", strings.TrimSpace(id)
	if match := awsImportID.FindStringSubmatch(name); match != nil {
		zone, name = match[1], match[2]
	} else if slash := strings.LastIndex(name, "/"); slash >= 0 {
		zone, name = name[:slash], name[slash+1:]
	}
	if zone != "" {
		if place.Zone, err = claims.ParseZoneID(zone); err != nil {
			return place, err
		}
	}
	place.Name, err = ledger.ParseRecordName(name)
	return place, err
}
