package ledger

// Status is how a claim stands. Users see these words in claim_status.
type Status string

// The statuses that one pair can show. Every one but Claimed needs a repair.
const (
	Claimed            Status = "claimed"
	SidecarUnreadable  Status = "sidecar_unreadable"
	RecordMissing      Status = "record_missing"
	RecordChanged      Status = "record_changed"
	ClaimMissing       Status = "claim_missing"
	ClaimPending       Status = "pending"
	OwnerChanged       Status = "owner_changed"
	CertificateChanged Status = "certificate_changed"
)

// Status compares the pair with what a want would store. An empty owner matches any.
func (p Pair) Status(want Want) Status {
	sidecar, err := p.Sidecar()
	claim, claimed := sidecar.Claim(want.Claim.ID)
	record, exists := p.Find()
	switch {
	case err != nil:
		return SidecarUnreadable
	case !exists && len(p.Obstacles()) == 0:
		return RecordMissing
	case !p.Serves(want.Record):
		return RecordChanged
	case !claimed:
		return ClaimMissing
	case !sidecar.Describes(record.Value):
		return RecordChanged
	case claim.Pending:
		return ClaimPending
	case want.Claim.Owner != "" && claim.Owner != want.Claim.Owner:
		return OwnerChanged
	case claim.Cert != want.storedCert(sidecar):
		return CertificateChanged
	}
	return Claimed
}
