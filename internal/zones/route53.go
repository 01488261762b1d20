// Package zones is [claims.DNS] on Route 53.
package zones

import (
	"context"
	"errors"
	"fmt"
	"path"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/route53"
	"github.com/aws/aws-sdk-go-v2/service/route53/types"

	"terraform-provider-shared/internal/claims"
	"terraform-provider-shared/internal/ledger"
)

// Route53 is one account's hosted zones.
type Route53 struct{ client *route53.Client }

var _ claims.DNS = Route53{}

// New makes no request.
func New(config aws.Config) Route53 { return Route53{route53.NewFromConfig(config)} }

// Zone implements [claims.DNS].
func (r Route53) Zone(ctx context.Context, id claims.ZoneID) (claims.Zone, error) {
	out, err := r.client.GetHostedZone(ctx, &route53.GetHostedZoneInput{Id: new(string(id))})
	if err != nil {
		return claims.Zone{}, classify(err)
	}
	zone := toZone(*out.HostedZone)
	if out.DelegationSet != nil {
		for _, server := range out.DelegationSet.NameServers {
			zone.NameServers = append(zone.NameServers, ledger.CanonicalName(server))
		}
	}
	if features := out.HostedZone.Features; features != nil {
		status := features.AcceleratedRecoveryStatus
		zone.MayLoseChanges = status != "" && status != types.AcceleratedRecoveryStatusDisabled && status != types.AcceleratedRecoveryStatusEnableFailed
		zone.Locked = status == types.AcceleratedRecoveryStatusEnablingHostedZoneLocked || status == types.AcceleratedRecoveryStatusDisablingHostedZoneLocked
	}
	return zone, nil
}

// PublicZones implements [claims.DNS].
func (r Route53) PublicZones(ctx context.Context) ([]claims.Zone, error) {
	var zones []claims.Zone
	for input := new(route53.ListHostedZonesByNameInput); ; {
		out, err := r.client.ListHostedZonesByName(ctx, input)
		if err != nil {
			return nil, classify(err)
		}
		for _, hosted := range out.HostedZones {
			if zone := toZone(hosted); !zone.Private {
				zones = append(zones, zone)
			}
		}
		if !out.IsTruncated {
			return zones, nil
		}
		input.DNSName, input.HostedZoneId = out.NextDNSName, out.NextHostedZoneId
	}
}

func toZone(hosted types.HostedZone) claims.Zone {
	return claims.Zone{
		ID:      claims.ZoneID(path.Base(aws.ToString(hosted.Id))),
		Name:    ledger.CanonicalName(aws.ToString(hosted.Name)),
		Private: hosted.Config != nil && hosted.Config.PrivateZone,
	}
}

// List implements [claims.DNS].
func (r Route53) List(ctx context.Context, zone claims.ZoneID, from ledger.Name) (claims.Page, error) {
	input := &route53.ListResourceRecordSetsInput{HostedZoneId: new(string(zone))}
	if from != "" {
		input.StartRecordName = new(string(from) + ".")
	}
	var page claims.Page
	for pages := route53.NewListResourceRecordSetsPaginator(r.client, input); pages.HasMorePages(); {
		out, err := pages.NextPage(ctx)
		if err != nil {
			return claims.Page{}, classify(err)
		}
		for _, set := range out.ResourceRecordSets {
			page.Sets = append(page.Sets, toRecordSet(set))
		}
		if !out.IsTruncated {
			return claims.Page{Sets: page.Sets}, nil
		}
		// A page can end among the sets of one name. Leave that name to the next.
		page.Next = ledger.CanonicalName(aws.ToString(out.NextRecordName))
		whole := len(page.Sets)
		for whole > 0 && page.Sets[whole-1].Name == page.Next {
			whole--
		}
		if whole > 0 {
			page.Sets = page.Sets[:whole]
			return page, nil
		}
	}
	return claims.Page{}, fmt.Errorf("the list of record sets broke off at %s", page.Next)
}

func toRecordSet(set types.ResourceRecordSet) ledger.RecordSet {
	converted := ledger.RecordSet{
		Name:   ledger.CanonicalName(aws.ToString(set.Name)),
		Type:   ledger.RecordType(set.Type),
		TTL:    ledger.TTL(aws.ToInt64(set.TTL)),
		Routed: set.SetIdentifier != nil || set.AliasTarget != nil || set.HealthCheckId != nil || set.TrafficPolicyInstanceId != nil,
	}
	for _, record := range set.ResourceRecords {
		converted.Values = append(converted.Values, aws.ToString(record.Value))
	}
	return converted
}

// Change implements [claims.DNS].
func (r Route53) Change(ctx context.Context, zone claims.ZoneID, changes []ledger.Change) (claims.ChangeID, error) {
	batch := &types.ChangeBatch{Comment: new("terraform-provider-shared")}
	for _, change := range changes {
		set := &types.ResourceRecordSet{Name: new(string(change.Set.Name) + "."), Type: types.RRType(change.Set.Type), TTL: new(int64(change.Set.TTL))}
		for _, value := range change.Set.Values {
			set.ResourceRecords = append(set.ResourceRecords, types.ResourceRecord{Value: &value})
		}
		batch.Changes = append(batch.Changes, types.Change{Action: types.ChangeAction(change.Action), ResourceRecordSet: set})
	}
	out, err := r.client.ChangeResourceRecordSets(ctx, &route53.ChangeResourceRecordSetsInput{HostedZoneId: new(string(zone)), ChangeBatch: batch})
	if err != nil {
		return "", classifyChange(err)
	}
	return claims.ChangeID(path.Base(aws.ToString(out.ChangeInfo.Id))), nil
}

// Propagated implements [claims.DNS].
func (r Route53) Propagated(ctx context.Context, id claims.ChangeID) (bool, error) {
	out, err := r.client.GetChange(ctx, &route53.GetChangeInput{Id: new(string(id))})
	if _, lost := errors.AsType[*types.NoSuchChange](err); lost {
		return false, claims.ErrChangeLost
	}
	if err != nil {
		return false, classify(err)
	}
	return out.ChangeInfo.Status == types.ChangeStatusInsync, nil
}
