package messages_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"terraform-provider-shared/internal/certs"
	"terraform-provider-shared/internal/claims"
	"terraform-provider-shared/internal/dns"
	"terraform-provider-shared/internal/ledger"
	"terraform-provider-shared/internal/provider/messages"
	"terraform-provider-shared/internal/renewal"
	"terraform-provider-shared/internal/zones"
)

var (
	record = dns.Record{Name: "_a.example.com", Type: dns.CNAME, Value: "example.net"}
	place  = claims.Place{Zone: "Z1", Key: ledger.KeyOf(record)}
)

func only(t *testing.T, diags diag.Diagnostics) string {
	t.Helper()
	require.Len(t, diags, 1)
	return diags[0].Summary() + ": " + diags[0].Detail()
}

func explained(t *testing.T, err error) string {
	t.Helper()
	return only(t, messages.ErrorPaths{Name: "name", Value: "value"}.Explain(err, messages.Creating))
}

func TestEachErrorNamesItsNextStep(t *testing.T) {
	second := func(kept ledger.Keep, owners ...ledger.Owner) error {
		return &ledger.SecondPolicyError{Kept: kept, Owners: owners}
	}
	at := func(zone dns.ZoneID, err error) error {
		return &claims.PlaceError{Place: claims.Place{Zone: zone, Key: place.Key}, Doing: "claiming", Err: err}
	}
	for want, err := range map[string]error{
		"set delete_preexisting = true":  second(ledger.Keep{Reason: ledger.KeptExternal}),
		"shop must let go of that value": second(ledger.Keep{Reason: ledger.KeptClaimed, Owners: []ledger.Owner{"shop"}}),
		"with a moved block":             second(ledger.Keep{}, "web"),
		"Claim exactly that value":       second(ledger.Keep{}),
		"certificate need not renew":     ledger.ErrShutsOutAmazon,
		"create_caa_set = true":          ledger.ErrFirstCAA,
		"keep_if_in_use = false":         &ledger.RetargetError{Kept: ledger.Keep{Reason: ledger.KeptAccountUnknown}},
		"Credentials cannot be used":     dns.Mark(dns.ErrCredentials, dns.ErrDenied),
		"add a dns_role":                 zones.NotFound("example.com", ""),
		"Set zone_id to the one":         zones.ErrAmbiguous,
		"protect --lift --name _a.exam":  at("Z1", dns.ErrRefused),
		"policies to copy":               at("Z1", dns.ErrDenied),
		"Let the TSIG key update":        at("rfc2136:example.com", dns.ErrDenied),
		"Turn the proxy off": &ledger.ConflictError{
			Wanted: record, Found: []dns.Set{{Type: dns.CNAME, UnshareableReason: dns.Proxied}}, Owners: []ledger.Owner{"a"},
		},
		"Request a new certificate": &claims.StuckError{Cause: certs.ErrFailed,
			Certificate: certs.Certificate{Status: certs.Failed}},
		"Give zone_id, or domains":     errors.ErrUnsupported,
		"raise create in the timeouts": context.DeadlineExceeded,
	} {
		assert.Contains(t, explained(t, err), want)
	}
}

func TestAnErrorAtAnotherHostSaysNothingOfAWS(t *testing.T) {
	for _, kind := range []dns.HostKind{"rfc2136", "cloudflare"} {
		for _, err := range []error{
			zones.ErrNotFound, zones.ErrDelegated, dns.Mark(dns.ErrDenied, zones.ErrUnread),
			dns.Mark(dns.ErrNoZone, zones.ErrUnusable), dns.Mark(dns.ErrDenied, zones.ErrUnusable),
		} {
			assert.NotRegexp(t, "dns_role|policies|hosted zone", explained(t, dns.AtHost(kind, err)))
		}
	}
}

func notice(title claims.Title, at claims.Place, cause string) claims.Notice {
	return claims.Notice{Title: title, Place: at, Cause: errors.New(cause)}
}

func TestAWarningAtANameServerSpeaksOfThatServer(t *testing.T) {
	there := claims.Place{Zone: "rfc2136:example.com", Key: place.Key}
	gone := only(t, messages.Warnings([]claims.Notice{notice(claims.ZoneNotFound, there, "it is gone")}))
	assert.Contains(t, gone, "Check server and port")
	assert.NotContains(t, gone, "account")
	kept := notice(claims.RecordKept, there, "it was kept")
	kept.Keep = ledger.Keep{Reason: ledger.KeptRefused, Cause: dns.ErrRefused}
	assert.NotContains(t, only(t, messages.Warnings([]claims.Notice{kept})), "protect")
}

func TestASuggestedCommandIsSafeToPaste(t *testing.T) {
	for owner, word := range map[ledger.Owner]string{"preview/$(id)": `'preview/$(id)'`, "a\x1b[2J": `'"a\x1b[2J"'`} {
		refusal := &ledger.RetargetError{Record: record, Owner: owner, Kept: ledger.Keep{Owners: []ledger.Owner{owner}}}
		assert.Contains(t, explained(t, refusal), "\n  terraform-provider-shared release --name _a.example.com --owner "+word)
	}
}

func TestAPlanHasTheTitleOfItsGravestChange(t *testing.T) {
	type changes = []claims.Notice
	repair, expected := notice(claims.UpdateRepairs, place, "it is put back"), notice("", place, "it goes")
	kept := notice(claims.DestroyLeaves, place, "it stays")
	kept.Keep.Reason = ledger.KeptIdle
	conflict := claims.Notice{Title: claims.UpdateCannotRepair, Cause: &ledger.ConflictError{}}
	for want, preview := range map[string]claims.Preview{
		"(?s)^Destroy will leave.*It goes.*It stays.*sweep --zone": {Changes: changes{expected, kept}},
		"(?s)^Update will delete.*put back": {Changes: changes{repair,
			notice(claims.UpdateDeletes, place, "it goes")}},
		"(?s)^Update cannot repair.*left as it is": {Changes: changes{repair, conflict}},
		"^Apply will fail": {Failure: claims.Failures{ledger.ErrFirstCAA,
			ledger.ErrSetFull}},
		"^Second mail policy":        {Blocker: &ledger.SecondPolicyError{}},
		"^Cannot check for a second": {Blocker: context.DeadlineExceeded},
	} {
		diags := messages.ErrorPaths{}.Plan(preview)
		assert.Regexp(t, want, only(t, diags))
		assert.Equal(t, preview.Blocker != nil, diags.HasError(), want)
	}
	assert.Empty(t, messages.ErrorPaths{}.Plan(claims.Preview{Changes: changes{expected}}))
}

func TestARecordThatMayBeAnotherAccountsShowsTheWayOut(t *testing.T) {
	kept := notice(claims.RecordKept, place, "it was kept")
	kept.Keep.Reason = ledger.KeptAccountUnknown
	assert.Regexp(t, "(?s)^Record kept.*no other account.*sweep --name _a.example.com",
		only(t, messages.Warnings([]claims.Notice{kept})))
}

func TestARenewalThatWillFailShowsEachProblemEscaped(t *testing.T) {
	problems := []renewal.Problem{{Cause: "its set holds \x1b[2J", NextStep: "Mend it."}}
	fails := claims.Notice{
		Title: claims.CertificateWillNotRenew, NextStep: "Run:", Command: "explain arn",
		Cause: &claims.StuckError{Cause: errors.New("it will not renew"), Problems: problems},
	}
	assert.Equal(t, "Certificate will not renew: It will not renew.\n\nIts set holds \\x1b[2J. Mend it.\n\n"+
		"Run:\n\n  terraform-provider-shared explain arn", only(t, messages.Warnings([]claims.Notice{fails})))
}

func TestManyNoticesOfOneKindMakeOneShortWarning(t *testing.T) {
	var notices []claims.Notice
	for i := range 100 {
		notices = append(notices, notice(claims.ZoneNotFound, place, fmt.Sprint("zone Z", i, " is gone")))
	}
	warning := only(t, messages.Warnings(slices.Concat(notices, notices)))
	assert.Contains(t, warning, "There are 80 more like these.")
	assert.Equal(t, 1, strings.Count(warning, "release command"))
}

func TestAllThatIsSaidOfOneRecordIsOneWarning(t *testing.T) {
	unseen := notice(claims.RecordUnseen, place, "DNS looks elsewhere")
	assert.Regexp(t, "(?s)^Record is not where DNS looks.*was there before.*looks elsewhere",
		only(t, messages.Warnings([]claims.Notice{notice(claims.RecordOutlives, place, "it was there before"), unseen})))
	assert.Len(t, messages.Warnings([]claims.Notice{notice(claims.RecordOutlives, claims.Place{}, "it was there"),
		unseen}), 2)
}

func TestAPlanNamesEveryChange(t *testing.T) {
	var preview claims.Preview
	for i := range 100 {
		preview.Changes = append(preview.Changes, notice(claims.UpdateDeletes, place, fmt.Sprint("record ", i, " goes")))
	}
	assert.Equal(t, 100, strings.Count(only(t, messages.ErrorPaths{}.Plan(preview)), " goes."))
}
