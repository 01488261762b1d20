package route53

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/retry"
	"github.com/aws/aws-sdk-go-v2/service/route53"
	"github.com/aws/aws-sdk-go-v2/service/route53/types"
	"github.com/aws/smithy-go"

	"terraform-provider-shared/internal/aws/calls"
	"terraform-provider-shared/internal/dns"
)

// replyChecks say what a success from Route 53 must hold, and the rest of the package relies on them.
// The SDK leaves a list nil only if the reply lacks its element.
var replyChecks = []calls.Option{
	calls.Expect(listsZones),
	calls.Expect(listsRecordSets),
	calls.Expect(func(in *route53.GetHostedZoneInput, out *route53.GetHostedZoneOutput) bool {
		return out.HostedZone != nil && !lacksIDOrName(*out.HostedZone) && bareID(out.HostedZone.Id) == bareID(in.Id)
	}),
	calls.Expect(func(_ *route53.ChangeResourceRecordSetsInput, out *route53.ChangeResourceRecordSetsOutput) bool {
		return out.ChangeInfo != nil && out.ChangeInfo.Id != nil
	}),
	calls.Expect(func(_ *route53.GetChangeInput, out *route53.GetChangeOutput) bool {
		return out.ChangeInfo != nil && out.ChangeInfo.Status != ""
	}),
	calls.Expect(func(
		_ *route53.ListResourceRecordSetProtectionsInput, out *route53.ListResourceRecordSetProtectionsOutput,
	) bool {
		return out.ResourceRecordSetProtections != nil
	}),
}

func listsZones(_ *route53.ListHostedZonesByNameInput, out *route53.ListHostedZonesByNameOutput) bool {
	if out.IsTruncated && out.NextDNSName == nil {
		return false
	}
	return out.HostedZones != nil && !slices.ContainsFunc(out.HostedZones, lacksIDOrName)
}

func lacksIDOrName(zone types.HostedZone) bool { return zone.Id == nil || zone.Name == nil }

func listsRecordSets(in *route53.ListResourceRecordSetsInput, out *route53.ListResourceRecordSetsOutput) bool {
	if out.IsTruncated && out.NextRecordName == nil {
		return false
	}
	if in.StartRecordName == nil {
		return len(out.ResourceRecordSets) > 0 // Every zone has its SOA.
	}
	return out.ResourceRecordSets != nil
}

// bareID drops the prefix, such as "/hostedzone/", with which Route 53 gives an id.
func bareID(id *string) string { return path.Base(aws.ToString(id)) }

func classify(err error) error {
	if _, gone := errors.AsType[*types.NoSuchHostedZone](err); gone {
		return dns.Mark(calls.Plain(err), dns.ErrNoZone)
	}
	return calls.Plain(err)
}

// classifyChange calls a failure a refusal only if Route 53 itself said no to the change.
func classifyChange(err error) error {
	plain := classify(err)
	_, answered := calls.Answer(err)
	_, cutShort := errors.AsType[*smithy.DeserializationError](err)
	switch {
	case errors.Is(plain, dns.ErrCredentials), errors.Is(plain, dns.ErrNoZone), errors.Is(plain, dns.ErrDenied):
		return plain
	case cutShort, retry.IsErrorRetryables(retry.DefaultRetryables).IsErrorRetryable(err).Bool():
		return dns.Mark(plain, dns.ErrBusy)
	case !answered:
		return plain
	}
	if reasons := hiddenReasons(err); len(reasons) > 0 {
		plain = fmt.Errorf("%w: %s", plain, strings.Join(reasons, "; "))
	}
	return dns.Mark(plain, dns.ErrRefused)
}

// hiddenReasons gives the parts of a refusal that the SDK's own text leaves out.
func hiddenReasons(err error) []string {
	if batch, refused := errors.AsType[*types.InvalidChangeBatch](err); refused {
		return batch.Messages
	}
	var reasons []string
	if batch, refused := errors.AsType[*types.InvalidResourceRecordSetProtectionBatch](err); refused {
		for _, entry := range batch.Errors {
			reasons = append(reasons, fmt.Sprintf("%s at %s", aws.ToString(entry.Code), toName(entry.RecordName)))
		}
	}
	return reasons
}
