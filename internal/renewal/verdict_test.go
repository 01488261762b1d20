package renewal_test

import (
	"errors"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"terraform-provider-shared/internal/certs"
	"terraform-provider-shared/internal/dns"
	"terraform-provider-shared/internal/renewal"
	"terraform-provider-shared/internal/zones"
)

var (
	now    = time.Date(2027, 1, 1, 0, 0, 0, 0, time.UTC)
	zone   = dns.ZoneInfo{ID: "Z1", Name: "example.com"}
	wanted = dns.Record{Name: "_a.example.com", Type: dns.CNAME, Value: "_b.acm-validations.aws"}
)

func hop(name dns.Name, target string) renewal.Hop {
	set := dns.Set{Name: name, Type: dns.CNAME, Values: []string{target + "."}}
	return renewal.Hop{Name: name, Zone: zones.Listed{Info: zone}, Sets: []dns.Set{set}}
}

// facts start out as those of a certificate that will renew.
type facts struct {
	certs.Certificate
	renewal.NameFacts
}

func (f *facts) lose() { f.View.Trail.Hops[0].Sets = nil }
func (f *facts) caa(value ...string) {
	f.View.CAA.Set = dns.Set{Name: "example.com", Type: dns.CAA, Values: value}
}

func TestJudge(t *testing.T) {
	const fail, unknown, idle = renewal.WillFail, renewal.Unknown, renewal.NotRenewing
	outOfReach := dns.Errorf(renewal.ErrUnshown, "no zone")
	for name, test := range map[string]struct {
		change  func(*facts)
		verdict renewal.Verdict
		kind    renewal.Kind
		cause   string
	}{
		"sound":    {change: func(*facts) {}, verdict: renewal.WillRenew},
		"exported": {change: func(f *facts) { f.InUse, f.Exported = false, true }, verdict: renewal.WillRenew},
		"renewed":  {change: func(f *facts) { f.Renewal = certs.Succeeded }, verdict: renewal.WillRenew},
		"no underscore": {
			change:  func(f *facts) { f.View.Trail.Hops[0] = hop(wanted.Name, "b.acm-validations.aws") },
			verdict: renewal.WillRenew,
		},
		"chain": {
			change:  func(f *facts) { f.View.Trail.Hops = []renewal.Hop{hop(wanted.Name, "c"), hop("c", wanted.Value)} },
			verdict: renewal.WillRenew,
		},
		"record not judged": {change: func(f *facts) { f.View.Trail, f.Proof.Record = renewal.Trail{}, dns.Record{} },
			verdict: renewal.WillRenew},
		"CAA allows": {change: func(f *facts) { f.caa(`0 issue "amazon.com"`) }, verdict: renewal.WillRenew},

		"missing": {(*facts).lose, fail, renewal.RecordMissing, "missing from zone example.com (Z1)"},
		"wrong": {
			func(f *facts) { f.View.Trail.Hops[0] = hop(wanted.Name, "_c.acm-validations.aws") },
			fail, renewal.RecordWrong, "leads to _c.acm-validations.aws",
		},
		"leads out of reach": {
			func(f *facts) { f.View.Trail.Hops[0], f.View.Trail.Err = hop(wanted.Name, "example.net"), outOfReach },
			renewal.Unknown, renewal.NoUsableZone, "points to example.net",
		},
		"stranded": {
			func(f *facts) {
				f.lose()
				f.View.Stranded, f.View.WhyStranded = zone, outOfReach
			},
			fail, renewal.NotDelegated, "does not serve it",
		},
		"flattened": {
			func(f *facts) { f.View.Trail.Hops[0].Zone.Info.Flattens = true }, fail, renewal.NotDelegated, "flattens",
		},
		"CAA forbids": {func(f *facts) { f.caa(`0 issue "other.example"`) }, fail, renewal.CAAForbids, "other.example"},
		"CAA forbids a wildcard": {
			func(f *facts) { f.Proof.Domain = "*.example.com"; f.caa(`0 issue "amazon.com"`, `0 issuewild ";"`) },
			fail, renewal.CAAForbids, "*.example.com",
		},
		"renewal failed": {
			func(f *facts) { f.Renewal, f.Reason = certs.Failed, "CAA_ERROR" }, fail, renewal.RenewalFailed, "CAA_ERROR",
		},
		"renewal pending": {
			func(f *facts) { f.Renewal = certs.PendingValidation }, fail, renewal.RenewalPending, "waits for example.com",
		},
		"renewal by email failed": {
			func(f *facts) { f.Method, f.Renewal = certs.ByEmail, certs.Failed }, fail, renewal.RenewalFailed, "FAILED",
		},
		"expired":           {func(f *facts) { f.Status = certs.Expired }, fail, renewal.Expired, "expired"},
		"past its last day": {func(f *facts) { f.NotAfter = now.Add(-time.Hour) }, fail, renewal.Expired, "2026-12-31"},
		"revoked":           {func(f *facts) { f.Status = certs.Revoked }, fail, renewal.Revoked, "revoked"},
		"a failure outranks what is not known": {
			func(f *facts) { f.View.CAA.Err, f.Renewal = errors.New("503"), certs.Failed }, fail, renewal.RenewalFailed, "",
		},

		"three days left": {
			func(f *facts) { f.Method, f.NotAfter = certs.Imported, now.AddDate(0, 0, 3) }, fail, renewal.ExpiresSoon,
			"2027-01-04",
		},
		"short-lived": {
			func(f *facts) {
				f.Method, f.Eligible, f.NotBefore, f.NotAfter = certs.ByACME, false, now.AddDate(0, 0, -3), now.AddDate(0, 0, 3)
			},
			idle, renewal.NotByDNS, "ACME",
		},
		"a reason under another status": {
			func(f *facts) { f.Renewal, f.Reason = certs.PendingAutoRenewal, "CAA_ERROR" }, fail, renewal.RenewalFailed,
			"CAA_ERROR",
		},
		"an old reason": {change: func(f *facts) { f.Renewal, f.Reason = certs.Succeeded, "CAA_ERROR" },
			verdict: renewal.WillRenew},
		"stuck": {
			func(f *facts) { f.Renewal, f.NotAfter = certs.PendingAutoRenewal, now.AddDate(0, 0, 25) },
			unknown, renewal.NotChecked, "PENDING_AUTO_RENEWAL",
		},
		"to be exported again": {
			func(f *facts) { f.InUse, f.Eligible, f.Exportable, f.Renewal = false, false, true, certs.Succeeded },
			fail, renewal.ExportAgain, "exported again",
		},
		"ineligible":           {func(f *facts) { f.Eligible = false }, unknown, renewal.NotChecked, "eligible"},
		"a new status":         {func(f *facts) { f.Status = "PAUSED" }, unknown, renewal.NotChecked, "PAUSED"},
		"a new renewal status": {func(f *facts) { f.Renewal = "PAUSED" }, unknown, renewal.NotChecked, "PAUSED"},
		"out of reach": {
			func(f *facts) { f.View.Trail = renewal.Trail{Err: outOfReach} }, unknown, renewal.NoUsableZone, "no zone",
		},
		"two zones": {
			func(f *facts) { f.View.Trail = renewal.Trail{Err: zones.ErrAmbiguous} },
			unknown, renewal.NoUsableZone, "cannot be told apart",
		},
		"zone unread": {
			func(f *facts) { f.View.Trail = renewal.Trail{Err: errors.New("503")} }, unknown, renewal.NotChecked, "503",
		},
		"CAA unread": {func(f *facts) { f.View.CAA.Err = errors.New("503") }, unknown, renewal.NotChecked, "the CAA set"},
		"no method": {
			func(f *facts) { f.Method, f.Proofs = certs.Unknown, nil }, unknown, renewal.NotChecked, "has not said",
		},

		"idle":             {func(f *facts) { f.InUse = false; f.lose() }, idle, renewal.Idle, "idle"},
		"idle and expired": {func(f *facts) { f.InUse, f.Status = false, certs.Expired }, idle, renewal.Idle, "EXPIRED"},
		"imported":         {func(f *facts) { f.Method = certs.Imported }, idle, renewal.NotByDNS, "imported"},
		"private":          {func(f *facts) { f.Method = certs.Private }, idle, renewal.NotByDNS, "private"},
		"ACME":             {func(f *facts) { f.Method = certs.ByACME }, idle, renewal.NotByDNS, "ACME"},
		"email":            {func(f *facts) { f.Method = certs.ByEmail }, idle, renewal.NotByDNS, "EMAIL"},
		"new": {
			func(f *facts) { f.Status = certs.PendingValidation; f.lose() }, idle, renewal.NotIssued, "not been issued",
		},
	} {
		t.Run(name, func(t *testing.T) {
			proof := certs.Proof{Domain: "example.com", Record: wanted}
			f := facts{
				Certificate: certs.Certificate{
					Status: "ISSUED", Method: certs.ByDNS, InUse: true, Eligible: true, NotAfter: now.AddDate(0, 3, 0),
					Proofs: []certs.Proof{proof},
				},
				NameFacts: renewal.NameFacts{
					Proof: proof,
					View:  renewal.View{Home: zone, Trail: renewal.Trail{Hops: []renewal.Hop{hop(wanted.Name, wanted.Value)}}},
				},
			}
			test.change(&f)
			got := renewal.Judge(f.Certificate, []renewal.NameFacts{f.NameFacts}, now, renewal.DefaultMargin)
			assert.Equal(t, test.verdict, got.Verdict)
			assert.Equal(t, test.verdict == fail, len(got.Failures()) > 0)
			if test.kind == "" {
				assert.Empty(t, got.Problems)
			} else if assert.NotEmpty(t, got.Problems) {
				assert.Equal(t, test.kind, got.Problems[0].Kind)
				assert.Contains(t, got.Problems[0].Cause, test.cause)
				assert.NotEmpty(t, got.Problems[0].NextStep)
			}
		})
	}
}

func TestEachCellOfTheTwoWitnesses(t *testing.T) {
	const well, fault, nothing, off = renewal.AllWell, renewal.Fault, renewal.Nothing, renewal.Off
	const renews, fails, unknown = renewal.WillRenew, renewal.WillFail, renewal.Unknown
	for _, cell := range []struct {
		zone, resolver        renewal.Testimony
		verdict, whileWaiting renewal.Verdict
	}{
		{well, well, renews, renews}, {well, off, renews, renews}, {well, fault, unknown, fails},
		{well, nothing, unknown, fails},
		{fault, well, unknown, unknown}, {fault, off, fails, fails}, {fault, fault, fails, fails},
		{fault, nothing, fails, fails},
		{nothing, well, renews, renews}, {nothing, off, unknown, unknown}, {nothing, fault, fails, fails},
		{nothing, nothing, unknown, unknown},
	} {
		assert.Equal(t, cell.verdict, renewal.Weigh(cell.zone, cell.resolver, false), cell)
		assert.Equal(t, cell.whileWaiting, renewal.Weigh(cell.zone, cell.resolver, true), cell)
	}
}
