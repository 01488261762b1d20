package cli

import (
	"encoding/json"
	"fmt"
	"slices"

	"terraform-provider-shared/internal/fleet"
	"terraform-provider-shared/internal/ledger"
	"terraform-provider-shared/internal/text"
)

// workReport is what release, sweep, repair or adopt does at each record.
type workReport struct {
	items   []workItem
	nothing string
}

func (r *workReport) MarshalJSON() ([]byte, error) { return json.Marshal(r.items) }

type workItem struct {
	recordID
	Status  workStatus    `json:"status"`
	Claims  []listedClaim `json:"claims"`
	Spared  []listedClaim `json:"spared_claims,omitempty"`
	Deleted bool          `json:"record_deleted"`
	kept
	NeededBy []string `json:"needed_by,omitempty"`
	Steps    []string `json:"steps"`
}

type workStatus string

const (
	planned   workStatus = "planned"
	done      workStatus = "done"
	unchanged workStatus = "unchanged"
	skipped   workStatus = "skipped"
	failed    workStatus = "failed"
)

func (i invocation) newWorkItem(work fleet.Work, status workStatus) workItem {
	item := workItem{
		recordID: identify(work.Entry), Status: status, Steps: i.steps(work),
		Claims: listClaims(work.Claims), Spared: listClaims(work.Spared),
		Deleted: work.Outcome.DeletedRecord, kept: keptFor(work.Outcome.Kept.Reason),
	}
	if certificate := work.Outcome.Kept.Certificate; certificate != "" {
		item.NeededBy = []string{certificate}
	}
	switch {
	case work.Skipped:
		item.Status, item.Steps = skipped, []string{"it changed after it was read, so run the command again"}
	case work.Outcome.Err != nil:
		item.Status, item.Deleted, item.Steps = failed, false, []string{"the cause is printed on standard error"}
	case work.Action == nil && work.Lift == fleet.NoLift:
		item.Status = unchanged
	}
	return item
}

func newStrayItem(stray fleet.Stray, status workStatus) workItem {
	if stray.Err != nil {
		status = failed
	}
	set := stray.Set
	return workItem{
		recordID: recordID{Name: set.Name, Type: set.Type, ZoneID: stray.Zone.ID, label: string(set.Name)},
		Status:   status, Claims: []listedClaim{}, Steps: []string{"delete this leftover, which guards no record"},
	}
}

func (i invocation) steps(work fleet.Work) (steps []string) {
	for _, claim := range work.Spared {
		why := fmt.Sprintf("its certificate %s is in use or cannot be checked", claim.Cert)
		if claim.Cert == "" {
			why = "it names no certificate, so its age proves nothing; choose it with --owner or --claim-id"
		}
		steps = append(steps, fmt.Sprintf("skip claim %s of %s, because %s", claim.ID, claim.Owner, why))
	}
	for _, certificate := range work.Waiting {
		steps = append(steps, fmt.Sprintf("wait for %s, which holds no claim yet", certificate.ARN))
	}
	for _, claim := range work.Claims {
		steps = append(steps, fmt.Sprintf("release claim %s of %s", claim.ID, claim.Owner))
	}
	switch work.Lift {
	case fleet.LiftWhileMissing:
		steps = append(steps, "lift our protection, and put it back only if the name then holds a record")
	case fleet.LiftForGood:
		steps = append(steps, "lift our protection, because no claim and no live certificate needs the record")
	}
	switch action := work.Action.(type) {
	case ledger.Adopt:
		steps = append(steps, either(len(work.Sidecar.Claims()) > 0, "let its last release delete it",
			"let sweep delete it once its last certificate is gone"))
	case ledger.Restore:
		steps = append(steps, "put back the CNAME to "+action.Record.Value)
	case ledger.Release:
		if len(work.Claims) == 0 && work.Outcome.Sidecar != nil {
			steps = append(steps, "note in its sidecar where its certificates are")
		}
		steps = append(steps, i.releaseResult(work.Entry, work.Outcome))
	case nil:
		if work.Explained {
			steps = append(steps, i.releaseResult(work.Entry, work.Outcome))
		}
	}
	return steps
}

func (i invocation) releaseResult(entry fleet.Entry, outcome ledger.Outcome) string {
	switch {
	case outcome.DeletedRecord:
		return "delete the record and its sidecar"
	case outcome.Kept.Reason == ledger.KeptAccountUnknown:
		return fmt.Sprintf("keep the record, because %s; if no account needs it, run: %s",
			outcome.Kept, i.suggest("sweep --name "+text.ShellWord(entry.Pair.VouchingName())+" --yes"))
	case outcome.Kept.Reason != "":
		return fmt.Sprintf("keep the record, because %s", outcome.Kept)
	}
	return "delete the sidecar, whose record is already gone"
}

func (r *workReport) has(statuses ...workStatus) bool {
	return slices.ContainsFunc(r.items, func(item workItem) bool { return slices.Contains(statuses, item.Status) })
}

func (r *workReport) needsAction() bool { return r.has(planned, skipped, failed) }

func (r *workReport) show(page *page, complete bool) {
	if len(r.items) == 0 {
		page.none(r.nothing, complete)
	}
	for _, item := range r.items {
		page.line("%s in zone %s: %s", item.label, item.ZoneID, item.Status)
		for _, step := range item.Steps {
			page.row("  " + step)
		}
	}
	if r.has(planned) {
		page.awaitsYes()
	}
}
