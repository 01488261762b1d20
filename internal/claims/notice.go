package claims

import (
	"fmt"

	"github.com/samber/lo"

	"terraform-provider-shared/internal/dns"
	"terraform-provider-shared/internal/ledger"
	"terraform-provider-shared/internal/text"
)

// Notice is something that went through but that the user should know.
type Notice struct {
	Title Title
	// Place is set if it is about one record.
	Place Place
	// Cause says what happened.
	Cause error
	// Keep says why a released record stays.
	Keep ledger.Keep
	// NextStep is set where the title does not settle it. Command has the arguments of a command that ends it.
	NextStep, Command string
}

// ResolversLag goes with each notice about the end of a move.
const ResolversLag = "Other resolvers may use the old zone's name servers for up to two days after a switch."

func (p Place) notice(title Title, format string, args ...any) Notice {
	return Notice{Title: title, Place: p, Cause: fmt.Errorf(format, args...)}
}

// ReleaseCommand gives the arguments that release a holder's claims: in one zone, if that is set, and at some names.
func ReleaseCommand(id ledger.ClaimID, zone dns.ZoneID, places ...Place) string {
	command := "release --claim-id " + text.ShellWord(id)
	if zone != "" {
		command += " --zone " + text.ShellWord(zone)
	}
	for _, place := range lo.UniqBy(places, func(place Place) dns.Name { return place.Name }) {
		command += " --name " + text.ShellWord(place.Name)
	}
	return command
}

// Title is the kind of a notice, and the summary of its warning. CI gates read it from a plan's JSON, so none
// may change.
type Title string

// The titles about what an apply will do.
const (
	ApplyWillFail      Title = "Apply will fail"
	DestroyLeaves      Title = "Destroy will leave a record in place"
	UpdateDeletes      Title = "Update will delete a record"
	UpdateMoves        Title = "Update will move a record"
	UpdateRepairs      Title = "Update will repair a record"
	UpdateCannotRepair Title = "Update cannot repair a record"
)

// The titles about a certificate.
const (
	CertificateWillNotRenew Title = "Certificate will not renew"
	CertificateExpiresSoon  Title = "Certificate expires soon"
	CertificateNotRenewed   Title = "Certificate was not renewed"
	CertificateWaiting      Title = "Certificate is waiting for DNS"
	CertificateUnusable     Title = "Certificate cannot be used"
)

// The titles about a record or a claim.
const (
	RecordKept         Title = "Record kept"
	RecordOutlives     Title = "Record will outlive its last claim"
	RecordUnseen       Title = "Record is not where DNS looks"
	RecordInTwoZones   Title = "Record stays in its old zone too"
	OldZoneBehind      Title = "Old zone not updated"
	RecordPrivate      Title = "Validation record in a private zone"
	ClaimKept          Title = "Claim kept for now"
	ClaimNotReleased   Title = "Claim cannot be released"
	ClaimLeftBehind    Title = "Claim left behind"
	ClaimsNotChecked   Title = "Claims not checked"
	ClaimsNotRefreshed Title = "Claims not refreshed"
	SidecarNearlyFull  Title = "Sidecar nearly full"
	SidecarUnreadable  Title = "Sidecar unreadable"
	TTLNotChanged      Title = "TTL not changed"
	ZoneNotFound       Title = "Hosted zone not found"
	CNAMEsFlattened    Title = "CNAMEs are flattened"
	NameRepeatsZone    Title = "Name repeats its zone"
	WildcardHidden     Title = "Wildcard may stop answering"
	StateCopied        Title = "State seems to be a copy"
)
