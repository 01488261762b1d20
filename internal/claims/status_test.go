package claims

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"terraform-provider-shared/internal/ledger"
)

func TestStatusOf(t *testing.T) {
	sound := standing{wanted: true, listed: true, claimed: true, pair: ledger.Claimed}
	missing := standing{wanted: true, listed: true, pair: ledger.RecordMissing}
	for name, test := range map[string]struct {
		second    standing
		transient bool
		status    ledger.Status
		stays     bool
	}{
		"sound":                    {sound, false, ledger.Claimed, true},
		"record missing":           {missing, false, ledger.RecordMissing, true},
		"missing, until issued":    {missing, true, Released, false},
		"zone gone":                {standing{wanted: true, listed: true, zone: zoneGone}, false, ZoneMissing, true},
		"zone gone, until issued":  {standing{wanted: true, zone: zoneGone}, true, ZoneMissing, false},
		"zone moved, until issued": {standing{wanted: true, zone: zoneMoved}, true, ZoneChanged, false},
		"surplus, needed":          {standing{listed: true, claimed: true}, false, ledger.Claimed, true},
		"surplus, free":            {standing{listed: true, claimed: true, releasable: true}, false, ReleaseDue, true},
		"surplus, released":        {standing{listed: true}, false, ledger.Claimed, false},
		"surplus, unreadable":      {standing{listed: true, unreadable: true}, false, ledger.Claimed, true},
		"surplus, zone gone":       {standing{listed: true, zone: zoneGone}, false, ReleaseDue, true},
		"surplus, zone denied":     {standing{listed: true, zone: zoneDenied}, false, ZoneMissing, true},
	} {
		assert.Equal(t, test.status, statusOf([]standing{sound, test.second}, test.transient), name)
		assert.Equal(t, test.stays, test.second.mayHold(test.transient), name)
	}
	assert.Equal(t, ZoneChanged, statusOf([]standing{missing, {wanted: true, zone: zoneMoved}}, false), "a zone comes before a record")
}
