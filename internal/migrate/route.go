package migrate

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/samber/lo"
)

// alias names a provider's configuration, and is empty for the default one.
// Each configuration of hashicorp/aws that writes records gets a twin with the same alias and credentials.
type alias string

func (a alias) of(provider string) string { return strings.TrimSuffix(provider+"."+string(a), ".") }

var errOddProvider = errors.New("its provider is not written as aws or aws.ALIAS; move it by hand")

// reference is a provider's address, which old configurations quote.
func reference(expr hclsyntax.Expression) string {
	if traversal, problems := hcl.AbsTraversalForExpr(expr); !problems.HasErrors() {
		return strings.Join(names(traversal), ".")
	}
	return constant(expr)
}

func awsAlias(expr hclsyntax.Expression) (alias, bool) {
	provider, name, _ := strings.Cut(reference(expr), ".")
	return alias(name), provider == "aws" && (name == "" || hclsyntax.ValidIdentifier(name))
}

// need is a twin that a module must have.
type need struct {
	*module
	alias alias
	// original is the module's own block, if it does not get the configuration from its callers.
	original *block
	settings []string
	// passing makes the callers hand the twin down.
	passing []edit
}

// route follows a configuration up through a module's callers, to the blocks that give it.
func (m *module) route(a alias, below []*module) ([]need, error) {
	if slices.Contains(below, m) {
		return nil, fmt.Errorf("the module in %s calls itself", m.dir)
	}
	needs := []need{{module: m, alias: a}}
	if err := m.checkFullyRead("its providers", []string{"required_providers"}, []string{"provider", `"aws"`}); err != nil {
		return nil, err
	}
	if original, has := m.provider("aws", a); has && (len(m.callers) == 0 || !isPlaceholder(original)) {
		settings, err := credentialSettings(original)
		needs[0].original, needs[0].settings = &original, settings
		return needs, err
	}
	for _, caller := range m.callers {
		outer, passing, err := pass(caller.block, a)
		if err != nil {
			return nil, fmt.Errorf("in the call at %s:%d, %w", caller.file.path, caller.TypeRange.Start.Line, err)
		}
		above, err := caller.parent.route(outer, append(below, m))
		if err != nil {
			return nil, err
		}
		needs[0].passing = append(needs[0].passing, passing...)
		needs = append(needs, above...)
	}
	return needs, nil
}

func (m *module) provider(name string, a alias) (block, bool) {
	return lo.Find(m.all("provider", name), func(b block) bool { return alias(b.text("alias")) == a })
}

// isPlaceholder is true of the empty block with which old modules ask for a configuration.
func isPlaceholder(provider block) bool {
	return len(provider.Body.Blocks) == 0 && len(lo.OmitByKeys(provider.Body.Attributes, []string{"alias", "version"})) == 0
}

// pass gives the caller's name for a configuration, and has a module block pass its twin too.
func pass(call block, inner alias) (alias, []edit, error) {
	providers, _ := call.expr("providers").(*hclsyntax.ObjectConsExpr)
	passed := lo.KeyBy(lo.FromPtr(providers).Items, func(item hclsyntax.ObjectConsItem) string { return reference(item.KeyExpr) })
	item, has := passed[inner.of("aws")]
	if !has && inner == "" {
		return "", nil, nil
	} else if !has {
		return "", nil, fmt.Errorf("%s is not passed; pass it first", inner.of("aws"))
	}
	outer, isAWS := awsAlias(item.ValueExpr)
	if !isAWS {
		return "", nil, errOddProvider
	}
	if _, done := passed[inner.of("shared")]; done {
		return outer, nil, nil
	}
	last := lo.LastOrEmpty(providers.Items)
	lastRange := hcl.RangeBetween(last.KeyExpr.Range(), last.ValueExpr.Range())
	return outer, []edit{call.file.appendItem(providers.SrcRange, lastRange, inner.of("shared")+" = "+outer.of("shared"))}, nil
}
