package claims

import (
	"terraform-provider-shared/internal/certs"
	"terraform-provider-shared/internal/dns"
	"terraform-provider-shared/internal/ledger"
	"terraform-provider-shared/internal/renewal"
	"terraform-provider-shared/internal/zones"
)

// Notice is something that went through but that the user should know. It is one of the types in this file.
//
//sumtype:decl
type Notice interface{ notice() }

type (
	// Kept says that a claim was released and its record stays. Refusal is the host's, if there was one.
	Kept struct {
		Place   Place
		Keep    ledger.Keep
		Refusal error
	}
	// Deferred says that a claim which is no longer wanted stays, for a certificate in use.
	Deferred struct {
		Place       Place
		Certificate string
	}
	// External says that a first claim found its record already there.
	External struct{ Place Place }
	// ImportLeft says that an imported record gets no claim, since its resource now describes another.
	ImportLeft struct{ Place Place }
	// NearlyFull says that a sidecar will soon refuse claims.
	NearlyFull struct {
		Place           Place
		Percent, Claims int
	}
	// TTLSkipped says that the host refused a new TTL, and that the rest went through.
	TTLSkipped struct {
		Place   Place
		Refusal error
	}
	// ZoneGone says that there was no zone in which to release a claim.
	ZoneGone struct{ Zone dns.ZoneID }
	// Forgotten says that the old copy of a record that has moved could not be reached, and has left the state.
	Forgotten struct {
		Place Place
		ID    ledger.ClaimID
		Cause error
	}
	// MovePending says that records stay in one old zone too, since DNS may still look for them there.
	MovePending struct {
		Places []Place
		To     dns.ZoneID
		ID     ledger.ClaimID
		// WholeZone means that the zone is configured for none of the holder's records.
		// ToPrivate means that the new one is private, so that no switch will come.
		WholeZone, ToPrivate bool
		// Unread says why the old zone cannot be kept up.
		Unread error
	}
	// OldZoneBehind says that a zone which may still serve a record refused to have it as it is wanted.
	OldZoneBehind struct {
		Place Place
		Cause error
	}
	// NotReleased says that claims which are no longer wanted could not be reached, and stay in the state.
	NotReleased struct {
		Zone  dns.ZoneID
		Cause error
	}
	// WillNotRenew says that the verdict on a certificate is [renewal.WillFail].
	WillNotRenew struct {
		Certificate certs.Certificate
		Problems    []renewal.Problem
	}
	// ExpiresSoon says that an idle certificate has little time left.
	ExpiresSoon struct {
		Certificate certs.Certificate
		Problem     renewal.Problem
	}
	// OutOfReach says that a refresh could not read a zone, or a certificate.
	OutOfReach struct{ Cause error }
	// Unseen says that DNS does not look for a record where it is.
	Unseen struct {
		Place Place
		Cause error
	}
	// Unreadable says that a refresh could not parse a sidecar.
	Unreadable struct{ Cause error }
	// PrivateZone says that a record for ACM is where ACM does not look.
	PrivateZone struct {
		Place Place
		Zone  dns.ZoneInfo
	}
	// Flattened says that a zone hides its CNAMEs.
	Flattened struct{ Zone dns.ZoneInfo }
	// DoubledName says that a name ends with its zone's twice.
	DoubledName struct {
		Place Place
		Meant dns.Name
	}
	// Shadowed says that a first record stops a wildcard from answering for a name.
	Shadowed struct {
		Place Place
		zones.Shadow
	}
	// Copied says that the state held another configuration's claims, which were left alone.
	Copied struct{ Claim ledger.Claim }
	// CertificateTrouble says that a certificate which is not in use is dead, was not renewed, or is still waiting.
	CertificateTrouble struct{ Cause *StuckError }
)

func (Kept) notice()               {}
func (Deferred) notice()           {}
func (External) notice()           {}
func (ImportLeft) notice()         {}
func (NearlyFull) notice()         {}
func (TTLSkipped) notice()         {}
func (ZoneGone) notice()           {}
func (Forgotten) notice()          {}
func (MovePending) notice()        {}
func (OldZoneBehind) notice()      {}
func (NotReleased) notice()        {}
func (WillNotRenew) notice()       {}
func (ExpiresSoon) notice()        {}
func (OutOfReach) notice()         {}
func (Unseen) notice()             {}
func (Unreadable) notice()         {}
func (PrivateZone) notice()        {}
func (Flattened) notice()          {}
func (DoubledName) notice()        {}
func (Shadowed) notice()           {}
func (Copied) notice()             {}
func (CertificateTrouble) notice() {}
