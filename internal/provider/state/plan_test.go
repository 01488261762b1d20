package state

import (
	"cmp"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/stretchr/testify/assert"

	"terraform-provider-shared/internal/claims"
	"terraform-provider-shared/internal/dns"
	"terraform-provider-shared/internal/ledger"
)

func TestWhenAnUpdateKeepsItsZone(t *testing.T) {
	record := claims.Record{Zone: "Z1", Record: dns.Record{Name: "example.com", Type: dns.TXT, Value: "token"}}
	applied := func(status ledger.Status) *Resource {
		prior := Unclaimed(record, 300)
		prior.ZoneID, prior.ClaimID = types.StringNull(), String("aaaaaaaa")
		prior.SetClaims(status, []claims.Place{record.Place()})
		return prior
	}
	wrongHost := Unclaimed(record, 300)
	wrongHost.SetClaims(claims.ZoneChanged, nil)
	for name, test := range map[string]struct {
		prior         *Resource
		zoneID, value string
		// want is empty if the zone is given or searched for.
		want dns.ZoneID
	}{
		"a repair":                  {prior: applied(ledger.RecordMissing), want: "Z1"},
		"another zone_id":           {prior: applied(ledger.Claimed), zoneID: "Z2"},
		"another value":             {prior: applied(ledger.Claimed), value: "other"},
		"DNS looks elsewhere":       {prior: applied(claims.ZoneChanged)},
		"the zone is gone":          {prior: applied(claims.ZoneMissing)},
		"the last apply failed":     {prior: applied(claims.Incomplete)},
		"an import":                 {prior: Unclaimed(record, 300), want: "Z1"},
		"an import that is edited":  {prior: Unclaimed(record, 300), value: "other", want: "Z1"},
		"an import to another zone": {prior: Unclaimed(record, 300), zoneID: "Z2"},
		"an import to another host": {prior: wrongHost},
	} {
		planned := *test.prior
		planned.ZoneID, planned.Value = stringOrNull(test.zoneID), String(cmp.Or(test.value, record.Value))
		request := planned.Request(test.prior, "team", func() ledger.ClaimID { return "bbbbbbbb" })
		assert.Equal(t, test.want, request.Wanted[0].Zone, name)
	}
}
