package messages

import (
	"errors"
	"fmt"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/samber/lo"

	"terraform-provider-shared/internal/claims"
	"terraform-provider-shared/internal/ledger"
)

const checksAgain = "This is how things stand now. The apply checks again."

// Plan puts a preview into words. It is silent where Terraform's own "create", "update" or "destroy" says it all.
func (p ErrorPaths) Plan(preview claims.Preview) diag.Diagnostics {
	diags := Warnings(preview.Notices)
	for _, blocker := range claims.Each(preview.Blocker) {
		problem := p.explain(blocker, Reading)
		if errors.Is(blocker, ledger.ErrRejected) || errors.Is(blocker, claims.ErrOutside) {
			problem.advice += " A destroy plans the configuration first, so undo the change before one, or give it " +
				"-refresh=false."
		} else {
			problem.title = "Cannot check for a second mail policy"
		}
		diags.Append(problem.diagnostic())
	}
	if failures := claims.Each(preview.Failure); len(failures) > 0 {
		problems := lo.Map(failures, func(err error, _ int) problem { return p.explain(err, Reading) })
		details := lo.Map(problems, func(one problem, _ int) string { return one.detail })
		advice := lo.Map(problems, func(one problem, _ int) string { return one.advice })
		diags.AddWarning(string(claims.ApplyWillFail), Paragraphs(firstFew(details), firstFew(advice),
			"This is how things stand now. If the same apply removes the cause first, it will go through."))
	}
	if title := changesTitle(preview); title != "" {
		facts := lo.Map(preview.Changes, func(c claims.PlannedChange, _ int) string { return changeFact(c) })
		advice := lo.Map(preview.Changes, func(c claims.PlannedChange, _ int) string { return changeAdvice(c) })
		diags.AddWarning(string(title), Paragraphs(append(facts, firstFew(advice), checksAgain)...))
	}
	return diags
}

// changesTitle names the gravest of the changes, or is empty if none is worth a warning.
func changesTitle(preview claims.Preview) claims.Title {
	inOrder := []claims.Title{claims.DestroyLeaves, claims.UpdateDeletes, claims.UpdateMoves, claims.UpdateCannotRepair,
		claims.UpdateRepairs}
	titles := lo.Map(preview.Changes, func(c claims.PlannedChange, _ int) claims.Title {
		return titleOf(c, preview.Destroy)
	})
	for _, title := range inOrder {
		if slices.Contains(titles, title) {
			return title
		}
	}
	return ""
}

func titleOf(c claims.PlannedChange, destroy bool) claims.Title {
	switch {
	case destroy && (c.Kept.Reason != "" && c.Kept.Reason != ledger.KeptClaimed || c.Err != nil || c.Forgotten):
		return claims.DestroyLeaves
	case destroy:
		return ""
	case c.MovesTo != "":
		return claims.UpdateMoves
	case c.Released && c.DeletedRecord:
		return claims.UpdateDeletes
	case c.Released:
		return ""
	case c.Err != nil:
		return claims.UpdateCannotRepair
	}
	return claims.UpdateRepairs
}

func changeFact(c claims.PlannedChange) string {
	fact := "is already gone."
	switch {
	case c.Err != nil:
		fact = "will fail. " + Sentence(c.Err)
	case c.CreatedRecord:
		fact = "is missing, and will be put back."
	case c.AwaitsMove:
		fact = fmt.Sprintf("is kept up there until DNS is seen to use zone %s, which gets the record too.", c.MovesTo)
	case !c.Released:
		fact = "has lost this resource's claim, which will be made again."
	case c.Forgotten:
		fact = fmt.Sprintf("is out of reach, and DNS now uses zone %s. Its claim will leave the state.", c.MovesTo)
	case c.DeletedRecord && c.MovesTo != "":
		fact = fmt.Sprintf("will be deleted there, once it is in zone %s.", c.MovesTo)
	case c.DeletedRecord:
		fact = "will be deleted."
	case c.Kept.Certificate != "":
		fact = fmt.Sprintf("stays, because %s, unless the same run deletes that certificate.", c.Kept)
	case c.Kept.Reason != "":
		fact = fmt.Sprintf("stays, because %s.", c.Kept)
	}
	return fmt.Sprintf("%s %s", c.Place, fact)
}

func changeAdvice(c claims.PlannedChange) string {
	switch {
	case c.Err != nil:
		return Advice(c.Err)
	case c.DeletedRecord && c.MovesTo != "":
		return resolversLag
	case c.MovesTo != "" && c.Kept.Reason == ledger.KeptProtected:
		return "To have it deleted, remove the protection before this apply. " + liftAdvice(c.Place)
	case c.Kept.Reason != "" && c.Kept.Reason != ledger.KeptClaimed:
		return keptAdvice(c.Place, c.Kept)
	}
	return ""
}
