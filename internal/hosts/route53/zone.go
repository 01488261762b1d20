package route53

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/route53"
	"github.com/aws/aws-sdk-go-v2/service/route53/types"
	"github.com/samber/lo"
	"golang.org/x/sync/semaphore"

	"terraform-provider-shared/internal/aws/calls"
	"terraform-provider-shared/internal/dns"
	"terraform-provider-shared/internal/memo"
	"terraform-provider-shared/internal/wait"
)

var (
	batchLimit = dns.Size{Values: 1_000, Length: 32_000}
	// A batch carries the old set and the new. A shared set also leaves room for the sidecar of a last release.
	rules = dns.Rules{
		SidecarLimit: dns.Size{Values: 400, Length: 15_700},
		SetLimit:     dns.Size{Values: 400, Length: 14_000},
	}
)

type zone struct {
	*zoneCache
	client      *route53.Client
	id          dns.ZoneID
	description memo.One[dns.ZoneInfo]
	// ended holds nil or dns.ErrLost for each change. Only the one who has the turn at polling touches it.
	polling *semaphore.Weighted
	ended   map[dns.Receipt]error
}

func (z *zone) wireID() *string { return new(string(z.id)) }
func (*zone) Rules() dns.Rules  { return rules }

func (z *zone) Describe(ctx context.Context, freshness dns.Freshness) (dns.ZoneInfo, error) {
	return z.description.Get(ctx, freshness.MaxAge(memo.Lately), func(ctx context.Context) (dns.ZoneInfo, error) {
		out, err := z.client.GetHostedZone(ctx, &route53.GetHostedZoneInput{Id: z.wireID()})
		if err != nil {
			return dns.ZoneInfo{}, classify(err)
		}
		info := toZoneInfo(*out.HostedZone)
		if out.DelegationSet != nil {
			info.AssignedServers = dns.Set{Values: out.DelegationSet.NameServers}.Targets()
		}
		return info, nil
	})
}

// Apex is on the first page, which serves other reads too.
func (z *zone) Apex(ctx context.Context) (dns.ZoneInfo, error) {
	apex, sets, err := z.readApex(ctx)
	return dns.ZoneInfo{ID: z.id, Name: apex, OwnServers: sets.Find(apex, dns.NS).Targets()}, err
}

// list reads one page of record sets, or more if the sets of its first name fill it.
func (z *zone) list(ctx context.Context, from dns.Name) (listReply, error) {
	input := &route53.ListResourceRecordSetsInput{HostedZoneId: z.wireID()}
	if from != "" {
		input.StartRecordName = fromName(from)
	}
	var page listReply
	for pages := route53.NewListResourceRecordSetsPaginator(z.client, input); pages.HasMorePages(); {
		out, err := pages.NextPage(ctx)
		if err != nil {
			return listReply{}, classify(err)
		}
		for _, set := range out.ResourceRecordSets {
			page.sets = append(page.sets, toSet(set))
		}
		if !out.IsTruncated {
			return listReply{sets: page.sets}, nil
		}
		// A page can end among the sets of one name. Leave that name to the next.
		page.next = toName(out.NextRecordName)
		if len(page.sets) > 0 && page.sets[0].Name != page.next {
			page.sets = slices.DeleteFunc(page.sets, func(set dns.Set) bool { return set.Name == page.next })
			return page, nil
		}
	}
	return listReply{}, fmt.Errorf("the list of record sets broke off at %s", page.next)
}

func toSet(set types.ResourceRecordSet) dns.Set {
	converted := dns.Set{Name: toName(set.Name), Type: dns.Type(set.Type), TTL: dns.TTL(aws.ToInt64(set.TTL))}
	routed := set.SetIdentifier != nil || set.HealthCheckId != nil || set.TrafficPolicyInstanceId != nil
	if routed || set.AliasTarget != nil {
		converted.UnshareableReason = dns.Routed
	}
	for _, record := range set.ResourceRecords {
		converted.Values = append(converted.Values, aws.ToString(record.Value))
	}
	return converted
}

func (*zone) Fit(swaps []dns.Swap) int {
	return dns.FitWithin(swaps, batchLimit, func(swap dns.Swap) dns.Size {
		return dns.SizeOf(lo.FlatMap(swap.Changes(), func(edit dns.Edit, _ int) []string {
			return slices.Concat(edit.Old.Values, edit.New.Values)
		}))
	})
}

func (z *zone) Commit(ctx context.Context, swaps []dns.Swap) (dns.Receipt, error) {
	batch := &types.ChangeBatch{Comment: new("terraform-provider-shared")}
	var written []dns.Set
	for _, swap := range swaps {
		for _, edit := range swap.Changes() {
			batch.Changes = appendChange(batch.Changes, types.ChangeActionDelete, edit.Old)
			batch.Changes = appendChange(batch.Changes, types.ChangeActionCreate, edit.New)
			written = append(written, edit.New)
		}
	}
	input := &route53.ChangeResourceRecordSetsInput{HostedZoneId: z.wireID(), ChangeBatch: batch}
	out, err := z.client.ChangeResourceRecordSets(ctx, input, resendOnlyIfThrottled)
	if err != nil {
		return "", classifyChange(err)
	}
	z.noteWritten(written)
	return dns.Receipt(bareID(out.ChangeInfo.Id)), nil
}

// resendOnlyIfThrottled keeps the SDK from sending a batch again after it may have been applied, or after a long
// silence. The caller reads the zone and decides again. A throttled batch was turned away at once, with no effect.
func resendOnlyIfThrottled(o *route53.Options) { o.Retryer = throttleRetryer{Retryer: o.Retryer} }

type throttleRetryer struct{ aws.Retryer }

func (throttleRetryer) IsErrorRetryable(err error) bool { return calls.Throttled(err) }

func appendChange(changes []types.Change, action types.ChangeAction, set dns.Set) []types.Change {
	if !set.Exists() {
		return changes
	}
	wire := &types.ResourceRecordSet{Name: fromName(set.Name), Type: types.RRType(set.Type), TTL: new(int64(set.TTL))}
	for _, value := range set.Values {
		wire.ResourceRecords = append(wire.ResourceRecords, types.ResourceRecord{Value: &value})
	}
	return append(changes, types.Change{Action: action, ResourceRecordSet: wire})
}

const (
	firstChangePoll = 500 * time.Millisecond
	maxChangePoll   = 3 * time.Second
)

// Await has waiters take turns, so only the oldest change is polled, and one poll answers all who wait for it.
func (z *zone) Await(ctx context.Context, receipt dns.Receipt) error {
	if err := z.polling.Acquire(ctx, 1); err != nil {
		return err
	}
	defer z.polling.Release(1)
	if err, ended := z.ended[receipt]; ended {
		return err
	}
	err := wait.Poll(ctx, firstChangePoll, maxChangePoll, func() (bool, error) {
		out, err := z.client.GetChange(ctx, &route53.GetChangeInput{Id: new(string(receipt))})
		if _, lost := errors.AsType[*types.NoSuchChange](err); lost {
			return false, dns.ErrLost
		} else if err != nil {
			return false, classify(err)
		}
		return out.ChangeInfo.Status == types.ChangeStatusInsync, nil
	})
	if err == nil || errors.Is(err, dns.ErrLost) {
		z.ended[receipt] = err
	}
	return err
}
