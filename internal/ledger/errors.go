package ledger

import (
	"fmt"
	"strings"
)

// SidecarError says why what is at a sidecar's name cannot be used.
type SidecarError struct {
	Record Name
	Cause  error
}

func (e *SidecarError) Error() string {
	return fmt.Sprintf("the record set at %s cannot be used as a sidecar: %v", e.Record.Sidecar(), e.Cause)
}

func (e *SidecarError) Unwrap() error { return e.Cause }

// FullError refuses a claim for which the sidecar has no room.
type FullError struct {
	Record Name
	Claims int
}

func (e *FullError) Error() string {
	return fmt.Sprintf("the sidecar of %s is full: it holds %d claims, and its limit is %d characters or %d values; "+
		"release claims that are no longer needed, with the release or sweep command",
		e.Record, e.Claims, maxSidecarLength, maxSidecarValues)
}

// ConflictError refuses a claim on a name that is in use for something else.
type ConflictError struct {
	Record Name
	Wanted Name
	Found  []RecordSet
	Owners []Owner
}

func (e *ConflictError) Error() string {
	found := "is claimed for another value"
	if len(e.Found) > 0 {
		found = "already holds " + list(e.Found)
	}
	claimed := "Nobody claims it"
	if len(e.Owners) > 0 {
		claimed = "It is claimed by " + list(e.Owners)
	}
	return fmt.Sprintf("%s %s, so it cannot be claimed as a CNAME to %s. %s. Nothing was written at this name. "+
		"Correct the name or the value, or have the existing record and its claims removed", e.Record, found, e.Wanted, claimed)
}

// RetargetError refuses to change the value of a record that must stay as it is.
type RetargetError struct {
	Record Name
	Reason KeepReason
	// Others are the other owners, for [KeptClaimed].
	Others []Owner
	// NeededBy are the certificates, for [KeptInUse].
	NeededBy []string
}

func (e *RetargetError) Error() string {
	who := ""
	if len(e.Others) > 0 {
		who = " (" + list(e.Others) + ")"
	} else if len(e.NeededBy) > 0 {
		who = " (" + strings.Join(e.NeededBy, ", ") + ")"
	}
	return fmt.Sprintf("the value of %s cannot be changed, because %s%s. Put the old value back, or remove that obstacle and apply again",
		e.Record, e.Reason, who)
}

func list[T fmt.Stringer](items []T) string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = item.String()
	}
	return strings.Join(texts, ", ")
}
