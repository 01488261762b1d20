package simulation

import (
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	"terraform-provider-shared/internal/dns"
	"terraform-provider-shared/internal/ledger"
	"terraform-provider-shared/internal/test/memhost"
	"terraform-provider-shared/internal/test/truedns"
)

// caaValues are at the apex, and at one name under it whose set hides the apex's.
var caaValues = []dns.Record{
	{Name: "example.com", Type: dns.CAA, Value: `0 issue "amazon.com"`},
	{Name: "example.com", Type: dns.CAA, Value: `0 issue "amazontrust.com"`},
	{Name: "example.com", Type: dns.CAA, Value: `0 issue "letsencrypt.org"`},
	{Name: "example.com", Type: dns.CAA, Value: `0 issuewild "letsencrypt.org"`},
	{Name: "a.example.com", Type: dns.CAA, Value: `0 issue "amazon.com"`},
	{Name: "a.example.com", Type: dns.CAA, Value: `0 issue "letsencrypt.org"`},
}

// amazonMayIssue asks true DNS, as it would be if example.com held these sets.
func (w *world) amazonMayIssue(sets dns.Sets, domain dns.Name) bool {
	com := &zone{Store: &memhost.Store{Sets: sets}, id: w.com.id, name: w.com.name}
	return truedns.View(trueDNS(w.registry, com).Lookup).AmazonMayIssue(string(domain))
}

// shutOut lists the records of a live certificate for whose domains a change ends Amazon's right to issue.
func (w *world) shutOut(c *certificate, before, after dns.Sets) []dns.Record {
	return slices.DeleteFunc(slices.Clone(c.records), func(r dns.Record) bool {
		return c.deleted || !w.amazonMayIssue(before, c.domain(r)) || w.amazonMayIssue(after, c.domain(r))
	})
}

// checkCAA checks that a batch shuts Amazon out from no live certificate that its run could have seen.
func (w *world) checkCAA(l landing) {
	for _, name := range []dns.Name{"example.com", "a.example.com"} {
		was, is := l.zone.Sets.Find(name, dns.CAA), l.next.Find(name, dns.CAA)
		if was.Equal(is) {
			continue
		}
		after := maps.Clone(l.zone.Sets)
		after.Put(is)
		for _, c := range w.certificates {
			for _, record := range w.shutOut(c, l.zone.Sets, after) {
				if l.mustSee(c.created) && w.couldJudge(l, name, record) {
					w.breach("CAA: %s turned %v into %v at %s, under certificate %s", l.by.name, was.Values, is.Values, name, c.arn.ID)
				}
			}
		}
		w.caaChanged[name] = time.Now()
	}
}

// couldJudge is false where the promise about CAA ends.
func (w *world) couldJudge(l landing, name dns.Name, proof dns.Record) bool {
	for other, changed := range w.caaChanged {
		if other != name && !l.mustSee(changed) {
			return false // A commit compares only the sets that it writes.
		}
	}
	// ACM's record stands for a certificate of another account.
	e := w.entryOf(proof, false)
	return l.by.account == certificateAccount || e.exists() && l.mustSee(w.appeared(e))
}

// rightlyRefused reports whether an error names a certificate that the wanted CAA values, taken together, would harm,
// now or once the closer set is released. Another account's record is reason enough.
func (w *world) rightlyRefused(wanted []dns.Record, err error) bool {
	if unchecked, ok := errors.AsType[*ledger.UncheckedCAAError](err); ok {
		return unchecked.Why.Reason == ledger.KeptAccountUnknown
	}
	released := maps.Clone(w.com.Sets)
	released.Put(dns.Set{Name: "a.example.com", Type: dns.CAA})
	return w.wouldHarm(wanted, w.com.Sets, err) || w.wouldHarm(wanted, released, err)
}

func (w *world) wouldHarm(wanted []dns.Record, before dns.Sets, err error) bool {
	after := maps.Clone(before)
	for _, record := range wanted {
		if set := after.Find(record.Name, record.Type); record.Type == dns.CAA {
			set.Values = append(slices.Clone(set.Values), record.Value)
			after.Put(set)
		}
	}
	return slices.ContainsFunc(w.certificates, func(c *certificate) bool {
		return strings.Contains(err.Error(), c.arn.String()) && len(w.shutOut(c, before, after)) > 0
	})
}
