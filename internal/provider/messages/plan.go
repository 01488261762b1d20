package messages

import (
	"errors"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/samber/lo"

	"terraform-provider-shared/internal/claims"
	"terraform-provider-shared/internal/ledger"
)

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
	// The changes go under the title of the gravest. Each is named, however many, since the user approves them.
	for _, title := range []claims.Title{
		claims.DestroyLeaves, claims.UpdateDeletes, claims.UpdateMoves, claims.UpdateCannotRepair, claims.UpdateRepairs,
	} {
		if slices.ContainsFunc(preview.Changes, func(change claims.Notice) bool { return change.Title == title }) {
			facts, advice := factsAndAdvice(preview.Changes)
			diags.AddWarning(string(title), Paragraphs(append(facts, advice,
				"This is how things stand now. The apply checks again.")...))
			break
		}
	}
	return diags
}
