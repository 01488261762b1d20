package simulation

import (
	"context"
	"errors"
	"fmt"
	"slices"

	wiredns "github.com/miekg/dns"
	"github.com/stretchr/testify/require"

	"terraform-provider-shared/internal/certs"
	"terraform-provider-shared/internal/claims"
	"terraform-provider-shared/internal/dns"
	"terraform-provider-shared/internal/ledger"
	"terraform-provider-shared/internal/publicdns"
	"terraform-provider-shared/internal/setup"
	"terraform-provider-shared/internal/test/awssim"
	"terraform-provider-shared/internal/test/simtest"
	"terraform-provider-shared/internal/zones"
)

// team has one resource in a story, and treats it as Terraform and the provider do.
type team struct {
	*story
	number int
	// zoneID is the argument, which is empty for a search.
	zoneID  awssim.ZoneID
	records []dns.Record
	// holder has no id while the resource does not exist.
	holder claims.Holder
	// remembered means that the next apply may trust the zones of the last.
	remembered bool
	// applied is the zoneID of the last apply.
	applied awssim.ZoneID
}

func newTeam(s *story, number int) *team {
	t := &team{story: s, number: number, zoneID: pick(s.dice, s.old, s.old, "")}
	t.holder.Owner = ledger.Owner(fmt.Sprint("team", number))
	name, value := simtest.Proof(storyDomain)
	if s.dice.IntN(3) > 0 {
		// The certificate names the same record as the other teams' do.
		arn := s.Serving(awssim.CertificateSpec{Names: []string{storyDomain}})
		t.holder.Certificate, _ = certs.ParseARN(arn)
		t.records = append(t.records, dns.Record{Name: dns.Name(name), Type: dns.CNAME, Value: value})
	}
	if number == 0 {
		t.records = append(t.records, dns.Record{Name: "mail." + storyDomain, Type: dns.TXT, Value: "v=spf1 -all"})
	}
	t.records = append(t.records, t.newRecord())
	return t
}

func (t *team) newRecord() dns.Record {
	t.counter++
	if t.dice.IntN(2) == 0 {
		return dns.Record{Name: "tokens." + storyDomain, Type: dns.TXT, Value: fmt.Sprint("token", t.counter)}
	}
	name := fmt.Sprintf("k%d._domainkey.%s", t.counter, storyDomain)
	return dns.Record{Name: dns.Name(name), Type: dns.CNAME, Value: "k.dkim.example.net"}
}

// engine stands for a new process.
func (s *story) engine() *claims.Engine {
	settings := setup.Settings{AWS: s.AWS("key"), Resolver: publicdns.Off, ResolverExchange: s.Exchange}
	settings.Policy.Regions = []certs.Region{"us-east-1"}
	switch s.resolver {
	case notAsked:
		settings.ResolverExchange = nil
	case seesNothing:
		settings.ResolverExchange = func(_ context.Context, query *wiredns.Msg) (*wiredns.Msg, error) {
			return new(wiredns.Msg).SetRcode(query, wiredns.RcodeServerFailure), nil
		}
	case seesPublic, seesPrivate:
	}
	engine, err := setup.Connect(s.T.Context(), settings)
	require.NoError(s.T, err)
	return engine
}

func (t *team) act() {
	if t.holder.ID == "" {
		t.create()
		return
	}
	switch t.dice.IntN(9) {
	case 0, 1, 2:
		t.move()
	case 3, 4:
		t.edit()
	case 5:
		t.replace()
	case 6:
		t.destroy()
	default:
		t.applyIfChanged()
	}
}

// create first imports the record, if there is only one and another tool has made it.
func (t *team) create() {
	if serving := t.ZoneServing(storyDomain); t.next == "" && len(t.records) == 1 && t.dice.IntN(2) == 0 {
		if record := t.records[0]; record.Type == dns.CNAME && !t.served(record) {
			t.log("%s imports %s", t.holder.Owner, record)
			t.In(serving).Put(string(record.Name), "CNAME", stored(record))
			t.excused[storedAt{zone: serving, name: record.Name}] = true
			t.holder.Held = []claims.Place{claims.Record{Zone: dns.ZoneID(serving), Record: record}.Place()}
			t.remembered, t.applied = true, t.zoneID
		}
	}
	t.apply()
}

func (t *team) move() {
	if t.next != "" {
		t.log("%s names the new zone", t.holder.Owner)
		t.refresh()
		t.zoneID = t.next
		t.checkStaysServed("a move", func() { t.apply() })
	}
}

// edit changes a value, or gives up a record for a new one.
func (t *team) edit() {
	t.refresh()
	kept, before := t.keepsUpServingZone(), t.records
	t.records = slices.Clone(t.records)
	last := &t.records[len(t.records)-1]
	if spf := slices.IndexFunc(t.records, func(r dns.Record) bool { return r.Policy() != "" }); spf >= 0 {
		t.counter++
		t.records[spf].Value = fmt.Sprintf("v=spf1 ip4:192.0.2.%d -all", t.counter)
	}
	if t.dice.IntN(2) == 0 {
		*last = t.newRecord()
	}
	t.log("%s edits its records to %v", t.holder.Owner, t.records)
	switch applied := t.apply(); {
	case !applied:
		t.records = before
	case kept && !t.allServed():
		t.breach("L4: the edit of %s never reached DNS", t.holder.Owner)
	}
}

func (t *team) replace() {
	if t.refresh(); !t.holdsTwoZones() {
		return
	}
	t.log("%s is replaced", t.holder.Owner)
	t.checkStaysServed("L5: a replacement", func() {
		t.release()
		t.apply()
	})
}

func (t *team) holdsTwoZones() bool {
	return slices.ContainsFunc(t.holder.Held, func(p claims.Place) bool { return p.Zone != t.holder.Held[0].Zone })
}

func (t *team) choice() zones.Choice { return zones.Choice{Default: dns.ZoneID(t.zoneID)} }

func (t *team) refresh() claims.RefreshResult {
	wanted := claims.Remember(t.records, t.holder.Held)
	result, err := t.engine().Refresh(t.T.Context(), t.holder, wanted, zones.Choice{Default: dns.ZoneID(t.applied)})
	require.NoError(t.T, err)
	t.log("%s refreshes: %s, holding %v: %+v", t.holder.Owner, result.Status, result.Held, result.Notices)
	t.holder.Held, t.remembered = result.Held, claims.KeepsZones(result.Status)
	return result
}

// apply reports whether its plan let it go on.
func (t *team) apply() bool {
	engine := t.engine()
	request := claims.Request{Holder: t.holder, Zones: t.choice(), TTL: 300, New: t.holder.ID == ""}
	if request.Wanted = claims.Remember(t.records, nil); t.remembered && t.zoneID == t.applied {
		request.Wanted = claims.Remember(t.records, t.holder.Held)
	}
	if request.New {
		t.counter++
		request.ID = ledger.NewClaimID(uint64(t.counter))
	}
	preview := engine.PreviewReconcile(t.T.Context(), request)
	if refusal := errors.Join(preview.Blocker, preview.Failure); refusal != nil {
		t.log("the plan of %s is refused: %v", t.holder.Owner, refusal)
		t.zoneID = t.applied
		return false
	}
	result, err := engine.Reconcile(t.T.Context(), request)
	t.log("%s applies, holding %v: %+v", t.holder.Owner, result.Held, result.Notices)
	if err != nil {
		t.breach("P7: the apply of %s failed, though its plan did not say so: %v", t.holder.Owner, err)
	}
	t.holder.ID, t.holder.Held, t.applied = result.ID, result.Held, t.zoneID
	t.excuse(result.Notices)
	// A new parent with no twin in reach leaves no doubt, so nobody asks the resolver whether it serves.
	visible := t.servingIsVisible() && (t.layout != childMovesUp || t.switched)
	if len(result.Notices) == 0 && visible && !t.allServed() {
		t.breach("DNS does not serve what %s applied with no warning", t.holder.Owner)
	}
	return true
}

// applyIfChanged checks that a refresh shows a change exactly when an apply would make one.
func (t *team) applyIfChanged() {
	status := t.refresh().Status
	before, held := t.contents(), t.holder.Held
	t.checkStaysServed("an apply", func() {
		applied := t.apply()
		changed := before != t.contents() || !slices.Equal(held, t.holder.Held)
		if applied && changed != (status != ledger.Claimed) {
			t.breach("the refresh of %s said %s, and its apply changed something: %t", t.holder.Owner, status, changed)
		}
	})
}

func (t *team) destroy() {
	if t.holder.ID == "" {
		return
	}
	t.refresh()
	id := t.holder.ID
	t.release()
	for _, record := range t.records {
		if t.servingIsVisible() && t.claimedWhereServed(id, record) {
			t.breach("L6: the destroy of %s left its claim on %s in the zone that serves", t.holder.Owner, record)
		}
	}
}

func (t *team) release() {
	result, err := t.engine().Destroy(t.T.Context(), t.holder)
	require.NoError(t.T, err)
	t.log("%s releases its claims: %+v", t.holder.Owner, result.Notices)
	t.excuse(result.Notices)
	t.holder.ID, t.holder.Held, t.remembered = "", nil, false
}

func (t *team) excuse(notices []claims.Notice) {
	for _, notice := range notices {
		if notice.Keep.Reason != "" && notice.Keep.Certificate == "" {
			t.excused[storedAt{zone: awssim.ZoneID(notice.Place.Zone), name: notice.Place.Name}] = true
		}
	}
}
