package cloudflare

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync/atomic"

	cfdns "github.com/cloudflare/cloudflare-go/v7/dns"
	"github.com/cloudflare/cloudflare-go/v7/option"
	"github.com/cloudflare/cloudflare-go/v7/zones"

	"terraform-provider-shared/internal/dns"
	"terraform-provider-shared/internal/memo"
)

var rules = dns.Rules{
	// One name and type hold 8,192 characters. A sidecar leaves room for its anchor, and for a batch that overlaps.
	SidecarLimit:            dns.Size{Values: 150, Length: 7_500},
	SetLimit:                dns.Size{Values: 400, Length: 8_192},
	ValuesBesideCNAME:       true,
	WildcardsFillEmptyNames: true,
	MayFlatten:              true,
	// Universal SSL adds its own authorities. The list changes, but it always has both tags and never Amazon.
	UnlistedCAA: []string{`0 issue "letsencrypt.org"`, `0 issuewild "letsencrypt.org"`},
}

type zone struct {
	host *host
	id   string

	description memo.One[dns.ZoneInfo]
	// missingIDsFail holds the result of [zone.proveMissingIDsFail].
	missingIDsFail memo.One[struct{}]

	// fetching shares a list among those who wait for it. Its result goes to latest.
	fetching   memo.One[struct{}]
	listsBegun atomic.Int64
	latest     atomic.Pointer[listing]
}

func (*zone) Rules() dns.Rules { return rules }

func (z *zone) Apex(ctx context.Context) (dns.ZoneInfo, error) { return z.Describe(ctx, dns.Cached) }

func (z *zone) Describe(ctx context.Context, freshness dns.Freshness) (dns.ZoneInfo, error) {
	return z.description.Get(ctx, freshness.MaxAge(memo.Lately), z.describe)
}

func (z *zone) describe(ctx context.Context) (dns.ZoneInfo, error) {
	described, err := call[apiZone](func(options ...option.RequestOption) error {
		var params zones.ZoneGetParams
		params.ZoneID.Value = z.id
		_, err := z.host.zoneAPI.Get(ctx, params, options...)
		return err
	})
	if err != nil {
		return dns.ZoneInfo{}, z.explain(ctx, err)
	}
	if described.Result.ID != z.id || described.Result.Name == "" {
		return dns.ZoneInfo{}, errNotCloudflare
	}
	info := described.Result.info()
	info.Flattens, err = z.flattensCNAMEs(ctx)
	return info, err
}

// flattensCNAMEs only serves a warning, so a token that may not read the settings still works.
func (z *zone) flattensCNAMEs(ctx context.Context) (bool, error) {
	type settings struct {
		FlattenAll bool `json:"flatten_all_cnames"`
	}
	answer, err := call[settings](func(options ...option.RequestOption) error {
		var params cfdns.SettingZoneGetParams
		params.ZoneID.Value = z.id
		_, err := z.host.settingsAPI.Get(ctx, params, options...)
		return err
	})
	if errors.Is(err, errTokenRejected) {
		return false, nil
	}
	return err == nil && answer.Result.FlattenAll, err
}

func (z *zone) Read(ctx context.Context, names []dns.Name, freshness dns.Freshness) (dns.Sets, error) {
	listed, err := z.list(ctx, freshness.MaxAge(memo.Lately))
	if err != nil {
		return nil, err
	}
	return listed.sets(names...), nil
}

func (z *zone) ReadAll(ctx context.Context) (dns.Sets, error) {
	listed, err := z.listAfresh(ctx)
	if err != nil {
		return nil, err
	}
	return listed.sets(slices.Collect(maps.Keys(listed.byName))...), nil
}

// Await has nothing to wait for: Cloudflare reports no propagation.
func (*zone) Await(context.Context, dns.Receipt) error { return nil }
