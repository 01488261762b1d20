// Package route53 is [dns.Host] on Amazon Route 53.
//
// A swap is one batch that deletes each set exactly as it was read and creates
// the new one. There is no UPSERT, since it compares nothing.
package route53

import (
	"context"
	"regexp"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/route53"
	"github.com/aws/aws-sdk-go-v2/service/route53/types"
	"golang.org/x/sync/semaphore"

	"terraform-provider-shared/internal/aws/calls"
	"terraform-provider-shared/internal/dns"
	"terraform-provider-shared/internal/memo"
)

const requestsPerSecond = 10

// NewPace gives the rate limit that all hosts of one account must share.
func NewPace() *calls.Pace { return calls.NewPace(requestsPerSecond) }

// Host is the hosted zones that one set of credentials reaches.
type Host struct {
	client  *route53.Client
	listing memo.One[[]dns.ZoneInfo]
}

// New makes no request.
func New(config aws.Config, pace *calls.Pace) *Host {
	client := route53.NewFromConfig(config, route53.WithAPIOptions(pace.Apply), route53.WithAPIOptions(replyChecks...))
	return &Host{client: client}
}

// otherHosts matches a zone's name, and an id of Cloudflare's.
var otherHosts = regexp.MustCompile(`(?i)\.|^[0-9a-f]{32}$`)

// Qualify implements [dns.Host].
func (*Host) Qualify(id dns.ZoneID) (dns.ZoneID, bool) {
	kind, local := id.Split()
	return dns.ZoneID(strings.ToUpper(local)), kind == dns.Route53 && !otherHosts.MatchString(local)
}

// Zone implements [dns.Host].
func (h *Host) Zone(id dns.ZoneID) dns.Zone {
	z := &zone{client: h.client, id: id, polling: semaphore.NewWeighted(1), ended: map[dns.Receipt]error{}}
	z.zoneCache = newZoneCache(z.list)
	return z
}

// Zones implements [dns.Host].
func (h *Host) Zones(ctx context.Context, above dns.Name, freshness dns.Freshness) ([]dns.ZoneInfo, error) {
	all, err := h.listing.Get(ctx, freshness.MaxAge(memo.Lately), h.publicZones)
	return dns.AtOrAbove(all, above), err
}

func (h *Host) publicZones(ctx context.Context) ([]dns.ZoneInfo, error) {
	var zones []dns.ZoneInfo
	for input := new(route53.ListHostedZonesByNameInput); ; {
		out, err := h.client.ListHostedZonesByName(ctx, input)
		if err != nil {
			return nil, classify(err)
		}
		for _, hosted := range out.HostedZones {
			if zone := toZoneInfo(hosted); !zone.Private {
				zones = append(zones, zone)
			}
		}
		if !out.IsTruncated {
			return zones, nil
		}
		input.DNSName, input.HostedZoneId = out.NextDNSName, out.NextHostedZoneId
	}
}

func toZoneInfo(hosted types.HostedZone) dns.ZoneInfo {
	info := dns.ZoneInfo{
		ID:      dns.ZoneID(bareID(hosted.Id)),
		Name:    toName(hosted.Name),
		Private: hosted.Config != nil && hosted.Config.PrivateZone,
	}
	if hosted.Features != nil {
		switch hosted.Features.AcceleratedRecoveryStatus {
		case "", types.AcceleratedRecoveryStatusDisabled, types.AcceleratedRecoveryStatusEnableFailed:
		case types.AcceleratedRecoveryStatusEnablingHostedZoneLocked,
			types.AcceleratedRecoveryStatusDisablingHostedZoneLocked:
			info.MayLoseChanges, info.Locked = true, true
		default:
			info.MayLoseChanges = true
		}
	}
	return info
}

// Route 53 spells a wildcard's star as an escape.
const star = `\052`

func toName(listed *string) dns.Name {
	return dns.CanonicalName(strings.ReplaceAll(aws.ToString(listed), star, "*"))
}

func fromName(name dns.Name) *string { return new(strings.ReplaceAll(string(name), "*", star) + ".") }
