package provider

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-shared/internal/claims"
	"terraform-provider-shared/internal/ledger"
)

const awsRecordSchemaVersion = 2

// recordResource adds import and moved to shared_validation_record. Both give
// a state with no claim, so that the next apply draws a new one.
type recordResource struct {
	claimResource[recordModel, *recordModel]
}

var _ interface {
	resource.ResourceWithImportState
	resource.ResourceWithMoveState
} = (*recordResource)(nil)

func saveUnclaimed(ctx context.Context, state *tfsdk.State, record claims.Record, ttl ledger.TTL, diags *diag.Diagnostics) {
	m := &recordModel{
		Name: stringValue(record.Name), Value: stringValue(record.Target), Type: stringValue(ledger.CNAME), WaitForPropagation: types.BoolValue(false),
	}
	m.ZoneID, m.TTL, m.DeletePreexisting = stringValue(record.Zone), types.Int64Value(int64(ttl)), types.BoolValue(false)
	m.identify(record.Place)
	m.setStanding(claims.Unclaimed, nil)
	diags.Append(state.GetAttribute(ctx, path.Root("timeouts"), &m.Timeouts)...)
	save(ctx, state, m, diags)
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

func (*recordResource) MoveState(context.Context) []resource.StateMover {
	return []resource.StateMover{{StateMover: func(ctx context.Context, req resource.MoveStateRequest, resp *resource.MoveStateResponse) {
		// Terraform sends the provider's full address, and OpenTofu only its name.
		if req.SourceTypeName != "aws_route53_record" || !strings.HasSuffix("/"+req.SourceProviderAddress, "/aws") {
			return
		}
		record, ttl, err := parseAWSRecord(req.SourceSchemaVersion, req.SourceRawState.JSON)
		if err != nil {
			resp.Diagnostics.AddError("Cannot move the record", sentence(err.Error()))
			return
		}
		saveUnclaimed(ctx, &resp.TargetState, record, ttl, &resp.Diagnostics)
	}}}
}

func parseAWSRecord(version int64, state []byte) (record claims.Record, ttl ledger.TTL, err error) {
	var source struct {
		ZoneID        string            `json:"zone_id"`
		FQDN          string            `json:"fqdn"`
		Type          ledger.RecordType `json:"type"`
		TTL           ledger.TTL        `json:"ttl"`
		Records       []string          `json:"records"`
		SetIdentifier string            `json:"set_identifier"`
	}
	if version != awsRecordSchemaVersion || json.Unmarshal(state, &source) != nil {
		return record, 0, fmt.Errorf("the state of this aws_route53_record has schema version %d, and only a sound version %d can be moved. "+
			"Use a removed block with destroy = false, and declare the shared_validation_record anew", version, awsRecordSchemaVersion)
	}
	if source.Type != ledger.CNAME || len(source.Records) != 1 || source.SetIdentifier != "" {
		return record, 0, fmt.Errorf("%q is not a CNAME with one value and no routing policy, so it cannot be shared. Leave it as an aws_route53_record", source.FQDN)
	}
	var zoneErr, nameErr, targetErr error
	record.Zone, zoneErr = claims.ParseZoneID(source.ZoneID)
	record.Name, nameErr = ledger.ParseRecordName(source.FQDN)
	record.Target, targetErr = ledger.ParseName(source.Records[0])
	return record, source.TTL, errors.Join(zoneErr, nameErr, targetErr)
}
