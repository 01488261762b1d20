package cloudflare

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	cfdns "github.com/cloudflare/cloudflare-go/v7/dns"
	"github.com/cloudflare/cloudflare-go/v7/option"
	"github.com/cloudflare/cloudflare-go/v7/zones"
	"github.com/samber/lo"
	"golang.org/x/net/idna"

	"terraform-provider-shared/internal/dns"
	"terraform-provider-shared/internal/memo"
)

const zonesPerPage = 50

var localID = regexp.MustCompile(`^[0-9a-f]{32}$`)

type host struct {
	recordAPI   *cfdns.RecordService
	settingsAPI *cfdns.SettingZoneService
	zoneAPI     *zones.ZoneService
	allZones    memo.One[[]dns.ZoneInfo]
}

func (*host) Qualify(id dns.ZoneID) (dns.ZoneID, bool) {
	givenKind, local := id.Split()
	local = strings.ToLower(local)
	ours := givenKind == kind || !strings.Contains(string(id), ":")
	return dns.NewZoneID(kind, local), ours && localID.MatchString(local)
}

func (h *host) Zone(id dns.ZoneID) dns.Zone {
	_, local := id.Split()
	return &zone{host: h, id: local}
}

func (h *host) Zones(ctx context.Context, above dns.Name, freshness dns.Freshness) ([]dns.ZoneInfo, error) {
	all, err := h.allZones.Get(ctx, freshness.MaxAge(memo.Lately), h.listZones)
	return dns.AtOrAbove(all, above), err
}

func (h *host) listZones(ctx context.Context) ([]dns.ZoneInfo, error) {
	listed, _, err := everyPage[apiZone](func(options ...option.RequestOption) error {
		_, err := h.zoneAPI.List(ctx, zones.ZoneListParams{}, options...)
		return err
	}, zonesPerPage)
	if errors.Is(err, errTokenRejected) {
		return nil, badToken(err)
	}
	return lo.Map(listed, func(z apiZone, _ int) dns.ZoneInfo { return z.info() }), err
}

type apiZone struct {
	ID                string           `json:"id"`
	Name              string           `json:"name"`
	Status            zones.ZoneStatus `json:"status"`
	Type              zones.Type       `json:"type"`
	NameServers       []string         `json:"name_servers"`
	VanityNameServers []string         `json:"vanity_name_servers"`
}

func (z apiZone) info() dns.ZoneInfo {
	// A zone's name comes in Unicode, and those of its records in Punycode.
	name, _ := idna.ToASCII(z.Name)
	return dns.ZoneInfo{
		ID:              dns.NewZoneID(kind, z.ID),
		Name:            dns.CanonicalName(name),
		AssignedServers: dns.Set{Values: slices.Concat(z.NameServers, z.VanityNameServers)}.Targets(),
		Private:         z.Type == zones.TypeInternal,
		NotServing:      z.whyNotServing(),
	}
}

func (z apiZone) whyNotServing() string {
	switch {
	case z.Type == zones.TypePartial:
		return "is a partial setup at Cloudflare, so another DNS host answers for it"
	case z.Type == zones.TypeSecondary:
		return "is a secondary at Cloudflare, so its records come from another DNS host"
	case z.Status != zones.ZoneStatusActive:
		return fmt.Sprintf(`has the status %+.40q at Cloudflare, and only a zone that is "active" serves`, z.Status)
	}
	return ""
}
