package provider

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/list"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"

	"terraform-provider-shared/internal/claims"
	"terraform-provider-shared/internal/dns"
	"terraform-provider-shared/internal/ledger"
	"terraform-provider-shared/internal/provider/input"
	"terraform-provider-shared/internal/provider/messages"
	"terraform-provider-shared/internal/provider/schemas"
	"terraform-provider-shared/internal/provider/state"
	"terraform-provider-shared/internal/text"
	"terraform-provider-shared/internal/zones"
)

// recordResource is shared_validation_record: a resource with one record, which gives it an identity. So it
// can also be imported, moved to and listed.
type recordResource struct{ claimResource }

var _ interface {
	resource.ResourceWithIdentity
	list.ListResourceWithConfigure
} = (*recordResource)(nil)

func newRecordResource() *recordResource {
	return &recordResource{claimResource: claimResource{kind: state.OneRecord}}
}

func (*recordResource) IdentitySchema(
	_ context.Context, _ resource.IdentitySchemaRequest, resp *resource.IdentitySchemaResponse,
) {
	resp.IdentitySchema = schemas.RecordIdentity()
}

var (
	awsImportID   = regexp.MustCompile(`^((?i:/?hostedzone/)?[A-Za-z0-9]+)_([^/]+)_(?i:(CNAME|TXT|CAA))$`)
	valueImportID = regexp.MustCompile(`^(?s)(.+?)/(?i:(TXT|CAA))/(.*)$`)
)

// ImportState replaces the framework's refusal, which gives no next step.
func (*claimResource) ImportState(
	_ context.Context, _ resource.ImportStateRequest, resp *resource.ImportStateResponse,
) {
	resp.Diagnostics.AddError("Nothing to import",
		"This resource needs no import. Drop the import and apply: it claims the records that are already there.")
}

// ImportState takes an id or an identity.
func (r *recordResource) ImportState(
	ctx context.Context, req resource.ImportStateRequest, resp *resource.ImportStateResponse,
) {
	resp.Diagnostics.Append(r.requireOnline()...)
	asked := importedRecord(ctx, req, &resp.Diagnostics)
	if resp.Diagnostics.HasError() {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, state.DefaultTimeouts[messages.Reading])
	defer cancel()
	// The ids of hashicorp/aws hold the name as it was typed, which may be relative.
	found, err := r.find(ctx, asked, awsImportID.MatchString(text.Trim(req.ID)))
	if err != nil {
		advice := messages.CredentialsAdvice(err)
		if errors.Is(err, zones.ErrUnusable) {
			advice = messages.Advice(err)
		}
		resp.Diagnostics.AddError("Cannot import the record", messages.Paragraphs(messages.Sentence(err), advice))
		return
	}
	resp.Diagnostics.Append(found.Save(ctx, &resp.State, resp.Identity)...)
}

// importedRecord leaves the zone and the value empty where the request has none.
func importedRecord(ctx context.Context, req resource.ImportStateRequest, diags *diag.Diagnostics) claims.Record {
	if req.ID == "" && !req.Identity.Raw.IsNull() {
		var identity state.Identity
		diags.Append(req.Identity.Get(ctx, &identity)...)
		diags.Append(identity.Check(path.Empty())...)
		diags.Append(input.ZoneID.Check(path.Root("zone_id"), identity.ZoneID)...)
		return claims.Record{Zone: input.ZoneID.Read(identity.ZoneID), Record: identity.Record()}
	}
	record, err := parseImportID(text.Trim(req.ID))
	if err != nil {
		diags.AddError("Cannot import the record", messages.Sentence(err)+" An import id is ZONE/NAME for a CNAME, "+
			"ZONE/NAME/TYPE/VALUE for a value, either without its ZONE/, or ZONE_NAME_TYPE.")
	}
	return record
}

func parseImportID(id string) (record claims.Record, err error) {
	zone, name := "", id
	record.Type = dns.CNAME
	if match := valueImportID.FindStringSubmatch(id); match != nil {
		name, record.Type = match[1], dns.Type(strings.ToUpper(match[2]))
		record.Value, err = dns.ParseValue(record.Type, match[3])
	}
	if match := awsImportID.FindStringSubmatch(id); match != nil {
		zone, name, record.Type = match[1], match[2], dns.Type(strings.ToUpper(match[3]))
	} else if slash := strings.LastIndex(name, "/"); slash >= 0 {
		zone, name = name[:slash], name[slash+1:]
	}
	if zone != "" && err == nil {
		record.Zone, err = dns.ParseZoneID(zone)
	}
	if err == nil {
		record.Name, err = ledger.ParseRecordName(record.Type, name)
	}
	return record, err
}

// find reads a record from DNS. With no value asked for, its set must have only one.
func (r *recordResource) find(ctx context.Context, asked claims.Record, mayBeRelative bool) (*state.Resource, error) {
	zone, pair, err := r.engine.Lookup(ctx, asked, dns.Cached)
	if errors.Is(err, claims.ErrOutside) && mayBeRelative {
		asked.Name += "." + zone.Name
		return r.find(ctx, asked, false)
	} else if err != nil {
		return nil, err
	}
	set := pair.Set()
	if asked.Value == "" && set.UnshareableReason == "" && len(set.Values) > 1 {
		return nil, fmt.Errorf("%w. To import just one, give its value too. The set holds %s",
			severalValuesError(string(asked.Name), asked.Type, len(set.Values)), set)
	}
	if asked.Value == "" && len(set.Values) == 1 {
		asked.Value = set.Canonical()[0]
	}
	found, exists := ledger.PairIn(pair.Sets, ledger.KeyOf(asked.Record), pair.Rules).Find()
	if held := pair.Sets[asked.Name]; !exists && len(held) > 0 {
		return nil, fmt.Errorf("there is no such plain %s at %s in zone %s, which holds %s. "+
			"Give the type and the exact value of one of those", asked.Type, asked.Name, zone.ID, text.List(held))
	} else if !exists {
		return nil, fmt.Errorf("there is no plain %s at %s in zone %s. "+
			"Correct the import, or drop it: an apply creates the record", asked.Type, asked.Name, zone.ID)
	}
	return state.Unclaimed(claims.Record{Zone: zone.ID, Record: found}, set.TTL), nil
}
