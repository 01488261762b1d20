package ledger

// Status is how a claim stands. Users see these words in claim_status.
type Status string

// The statuses that one pair can show. Every one but Claimed needs a repair.
const (
	Claimed           Status = "claimed"
	SidecarUnreadable Status = "sidecar_unreadable"
	RecordMissing     Status = "record_missing"
	RecordChanged     Status = "record_changed"
	ClaimMissing      Status = "claim_missing"
	ClaimPending      Status = "pending"
	OwnerChanged      Status = "owner_changed"
)

// Status compares the pair with what a claim should look like. An empty owner
// matches any.
func (p Pair) Status(id ClaimID, owner Owner, target Name) Status {
	sidecar, err := p.Sidecar()
	claim, claimed := sidecar.Claim(id)
	switch {
	case err != nil:
		return SidecarUnreadable
	case len(p.AtName) == 0:
		return RecordMissing
	case !p.Serves(target):
		return RecordChanged
	case !claimed:
		return ClaimMissing
	case !sidecar.Describes(p.Record().Target()):
		return RecordChanged
	case claim.Pending:
		return ClaimPending
	case owner != "" && claim.Owner != owner:
		return OwnerChanged
	}
	return Claimed
}
