package ledger

import (
	"cmp"
	"fmt"
	"time"

	"terraform-provider-shared/internal/dns"
	"terraform-provider-shared/internal/text"
)

// KeepReason says why a record outlives a release. It completes "because ...".
type KeepReason string

// The reasons to keep a record, in the order in which [Release] tries them.
const (
	KeptClaimed    KeepReason = "another resource claims it"
	KeptClaimLost  KeepReason = "this claim was no longer in its sidecar, and others may have been lost with it"
	KeptUnreadable KeepReason = "its sidecar holds a value that cannot be read, which may be a claim"

	// The delete cannot be sent, so the release was decided again without it.
	KeptRefused   KeepReason = "its DNS host refused to delete it"
	KeptProtected KeepReason = "a protection at its DNS host forbids its delete"
	KeptTooLarge  KeepReason = "its set has grown too large to change in one request"

	// The record is not ours to delete.
	KeptChanged  KeepReason = "it was changed outside this provider"
	KeptExternal KeepReason = "this provider did not create it"
	KeptOldZone  KeepReason = "the resource was moving out of that zone, and DNS may still look there"

	// A certificate needs it, or may: see [Evidence.Objection].
	KeptInUse        KeepReason = "a certificate that is in use or exported needs it"
	KeptIdle         KeepReason = "a pending or idle certificate needs it"
	KeptCheckFailed  KeepReason = "the check for certificates that need it was incomplete"
	KeptOtherAccount KeepReason = "its certificates are in another account than these credentials, " +
		"so they cannot be checked"
	KeptAccountUnknown KeepReason = "a certificate of another account may need it"
)

var keepCodes = map[KeepReason]string{
	KeptClaimed: "claimed", KeptClaimLost: "claim_lost", KeptUnreadable: "sidecar_unreadable",
	KeptRefused: "refused", KeptProtected: "protected", KeptTooLarge: "too_large",
	KeptChanged: "changed", KeptExternal: "external", KeptOldZone: "old_zone",
	KeptInUse: "certificate_in_use", KeptIdle: "certificate_idle", KeptCheckFailed: "check_incomplete",
	KeptOtherAccount: "other_account", KeptAccountUnknown: "account_unknown",
}

// Code is a word for the reason that scripts may rely on.
func (r KeepReason) Code() string { return keepCodes[r] }

// Keep says why a record stays. The zero value means that nothing stands against its delete.
type Keep struct {
	Reason KeepReason
	// Owners are set for KeptClaimed.
	Owners []Owner
	// Certificate is set for KeptInUse and KeptIdle.
	Certificate string
	// Cause is why the check failed, or the host's refusal.
	Cause error
	// Doubt is [Evidence.Doubt], for KeptAccountUnknown.
	Doubt string
}

// Unexpected is false if the record goes, or stays for another claim, which is the product at work.
func (k Keep) Unexpected() bool { return k.Reason != "" && k.Reason != KeptClaimed }

// String completes "because ...", with who is behind the reason.
func (k Keep) String() string {
	detail := text.List(k.Owners) + k.Certificate + k.Doubt
	if detail == "" {
		return string(k.Reason)
	}
	return fmt.Sprintf("%s (%s)", k.Reason, detail)
}

// heldBy says what in the sidecar itself, with the departing claims gone, still holds the record.
func (d draft) heldBy() Keep {
	if owners := d.sidecar.Owners(); len(owners) > 0 {
		return Keep{Reason: KeptClaimed, Owners: owners}
	}
	if len(d.sidecar.Unreadable()) > 0 {
		return Keep{Reason: KeptUnreadable}
	}
	return Keep{}
}

// notOurs says why what is at the name is not the record that this provider created.
func (d draft) notOurs() Keep {
	record, exists := d.Find()
	switch {
	case len(d.Obstacles()) > 0, exists && !d.sidecar.Describes(record.Value):
		return Keep{Reason: KeptChanged}
	case exists && d.sidecar.Origin() != Created:
		return Keep{Reason: KeptExternal}
	}
	return Keep{}
}

// releaser is whoever lets go of a record.
type releaser struct {
	// from is the sidecar while it still had their claims.
	from *Sidecar
	// cert is the certificate in their configuration, if any.
	cert CertRef
	// excusesNobody means that no certificate is taken to be being torn down.
	excusesNobody bool
	// vouches is [Release.AccountVouchedFor].
	vouches bool
}

// usageQuery is nil if no certificate can need the record.
func (d draft) usageQuery(record dns.Record, who releaser, now time.Time) *UsageQuery {
	query := &UsageQuery{
		Record: record, Account: d.sidecar.Account(), Named: who.from.certificates(), Regions: who.from.regions(),
	}
	if record.Type == dns.CAA {
		if query.CAA = lossBetween(d.Set(), d.withoutRecord(record).Set(), d.Rules); query.CAA.Rights != 0 {
			return query // Nobody is excused: to drop a CAA value is no sign that a certificate is going.
		}
	}
	if record.Type != dns.CNAME { // Any CNAME may be a link of a chain that leads to ACM.
		return nil
	} else if who.excusesNobody {
		return query
	}

	own := []CertRef{who.cert}
	for _, claim := range who.from.Claims() {
		own = append(own, claim.Cert)
	}
	query.excused = sortedSet(own)
	query.anonymous = len(query.excused) == 0
	if left := who.from.leaving(); left.current(now) {
		query.excused = sortedSet(append(own, left.certs...))
	} else {
		query.overstayed = left.certs
	}
	return query
}

// neededByCertificate judges a record of ours that no claim holds. The outcome
// asks for a certificate check, keeps the record, or lets it go.
func (d draft) neededByCertificate(record dns.Record, who releaser, in stepContext) (draft, Outcome) {
	query, evidence := d.usageQuery(record, who, in.Now), in.evidence
	if query == nil {
		return d, Outcome{}
	}
	if !evidence.answers(*query) {
		return d, Outcome{UsageQuery: query}
	}
	// The sidecar keeps what the check has learnt, for whoever checks next.
	if evidence.Listed {
		d = d.withHeader("account", string(evidence.Account))
	}
	d.sidecar = d.sidecar.withRegionsOf(evidence.NeededBy.Ref)
	if kept := evidence.keep(); kept.Reason != "" && (kept.Reason != KeptAccountUnknown || !who.vouches) {
		return d, Outcome{Kept: kept}
	}
	return d, in.permittedBy(query)
}

// Unlisted is the doubt about a record of ACM's that may be another account's.
const Unlisted = "no certificate of this account lists it, and its sidecar names no account"

func (e Evidence) keep() Keep {
	kept := Keep{Reason: e.Objection(), Certificate: e.NeededBy.ARN, Cause: e.Cause}
	if kept.Reason == KeptAccountUnknown {
		kept.Doubt = cmp.Or(e.Doubt, Unlisted)
	}
	return kept
}

// permittedBy is the outcome of evidence with no objection: the write may go on, unless the evidence is too old.
func (in stepContext) permittedBy(query *UsageQuery) Outcome {
	if !in.DryRun && !in.Now.Before(in.evidence.Expires) {
		return Outcome{UsageQuery: query}
	}
	return Outcome{onEvidence: true}
}

// claimLost is the outcome of releasing a claim that is not there.
func claimLost(d draft) Outcome {
	if _, exists := d.Find(); exists {
		return Outcome{Kept: Keep{Reason: KeptClaimLost}}
	}
	return Outcome{}
}
