package cli

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/samber/lo"

	"terraform-provider-shared/internal/fleet"
	"terraform-provider-shared/internal/ledger"
)

type ownerFlag struct {
	Owner []ownerPattern `sep:"none" placeholder:"PATTERN" help:"Claims of this owner, or of a pattern such as 'preview/*'. Repeatable."`
}

// ownerPattern matches owners in any letter case. Only * and ? are special, and not between quotes.
type ownerPattern struct {
	literal string
	glob    *regexp.Regexp
}

var wildcards = strings.NewReplacer(`\*`, `.*`, `\?`, `.`)

func parseOwnerPattern(text string) (ownerPattern, error) {
	text = strings.TrimSpace(text)
	if unquoted, err := strconv.Unquote(text); err == nil && strings.HasPrefix(text, `"`) && unquoted != "" {
		return ownerPattern{literal: unquoted}, nil
	}
	if _, err := ledger.ParseOwner(text); err != nil {
		return ownerPattern{}, err
	}
	return ownerPattern{text, regexp.MustCompile(`(?is)^` + wildcards.Replace(regexp.QuoteMeta(text)) + `$`)}, nil
}

// matcher passes every owner if the flag was not given. A pattern that is some owner's very name picks only that owner.
func (f ownerFlag) matcher(entries []fleet.Entry) func(ledger.Owner) bool {
	all := lo.Uniq(lo.FlatMap(entries, func(e fleet.Entry, _ int) []ledger.Owner { return e.Sidecar.Owners() }))
	picked := lo.FlatMap(f.Owner, func(p ownerPattern, _ int) []ledger.Owner {
		exact := lo.Filter(all, func(owner ledger.Owner, _ int) bool { return strings.EqualFold(string(owner), p.literal) })
		if len(exact) > 0 || p.glob == nil {
			return exact
		}
		return lo.Filter(all, func(owner ledger.Owner, _ int) bool { return p.glob.MatchString(string(owner)) })
	})
	return func(owner ledger.Owner) bool { return len(f.Owner) == 0 || slices.Contains(picked, owner) }
}
