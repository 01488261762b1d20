package migrate

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/samber/lo"
)

// config names a configuration of hashicorp/aws or of Cloudflare's provider within one module.
// Each one that writes records gets a counterpart: a configuration of this provider with the same credentials.
type config struct {
	provider string
	// alias is empty for the default configuration.
	alias string
	// besideRoute53 gives Cloudflare's counterpart an alias of its own, since one configuration cannot serve both.
	besideRoute53 bool
}

func (c config) String() string { return strings.TrimSuffix(c.provider+"."+c.alias, ".") }

func (c config) counterpartAlias() string {
	if c.besideRoute53 {
		return strings.TrimSuffix("cloudflare_"+c.alias, "_")
	}
	return c.alias
}

func (c config) counterpart() string { return strings.TrimSuffix("shared."+c.counterpartAlias(), ".") }

// as gives the configuration that an expression names. With no expression, that is the default one.
func (c config) as(expr hclsyntax.Expression) (config, error) {
	provider, alias, _ := strings.Cut(reference(expr), ".")
	if expr != nil && (provider != c.provider || alias != "" && !hclsyntax.ValidIdentifier(alias)) {
		return c, fmt.Errorf("its provider is not written as %s or %[1]s.ALIAS; move it by hand", c.provider)
	}
	c.alias = alias
	return c, nil
}

// config gives the configuration that a resource uses, or that a call hands down as the default.
func (b block) config(provider string) (config, error) {
	return config{provider: provider}.as(cmp.Or(b.expr("provider"), item(b.expr("providers"), provider)))
}

// need is a counterpart that a module must have.
type need struct {
	module *module
	config config
	// passing makes the module's callers hand the counterpart down.
	passing []edit
}

func (n need) key() configIn { return configIn{module: n.module, config: n.config} }

type configIn struct {
	module *module
	config config
}

// route follows a configuration up through a module's callers, to the modules that give it. It visits each once.
func (m *module) route(c config) ([]need, error) {
	for _, above := range m.lineage() {
		if f, found := lo.Find(above.members, func(f member) bool { return f.file.broken != nil }); found {
			return nil, fmt.Errorf("%s cannot be read in full, and may concern it; mend that file if it is broken, "+
				"or move the site by hand", f.entry)
		}
	}
	needs := []need{{module: m, config: c}}
	for i := 0; i < len(needs); i++ {
		at := needs[i]
		if len(at.module.originals(at.config)) > 0 {
			continue
		}
		for _, call := range at.module.callers {
			passing, err := pass(call, at.config)
			if err != nil {
				return nil, fmt.Errorf("in the call at %s, %w", call.place(), err)
			} else if call.module == m {
				return nil, fmt.Errorf("the module in %s calls itself", m.dir)
			}
			outer, _ := at.config.as(item(call.expr("providers"), at.config.String()))
			needs[i].passing = append(needs[i].passing, passing...)
			needs = lo.UniqBy(append(needs, need{module: call.module, config: outer}), need.key)
		}
	}
	return needs, nil
}

func (m *module) providers(name, alias string) []block {
	return lo.Filter(m.all("provider", name), func(b block, _ int) bool { return b.text("alias") == alias })
}

// originals are the module's own blocks for a configuration. There are two if a .tofu file has one of its own.
func (m *module) originals(c config) []block {
	return lo.Filter(m.providers(c.provider, c.alias), func(b block, _ int) bool {
		return !b.isOverwritten() && (!isPlaceholder(b) || len(m.callers) == 0)
	})
}

// isPlaceholder is true of the empty block with which old modules ask for a configuration.
func isPlaceholder(provider block) bool {
	return len(lo.Without(provider.parts(), "alias", "version")) == 0
}

// pass has a module block hand down the counterpart of a configuration, wherever it hands down the original.
func pass(call block, inner config) ([]edit, error) {
	providers := call.expr("providers")
	original := item(providers, inner.String())
	outer, err := inner.as(original)
	line := inner.counterpart() + " = " + outer.counterpart()
	for _, other := range call.module.all("module", call.name()) {
		if other.isOverride() && (other.expr("providers") != nil || other.expr("source") != nil) {
			return nil, call.checkNotOverridden()
		}
	}
	switch {
	case err != nil:
		return nil, err
	case original == nil && inner.alias != "":
		return nil, fmt.Errorf("%s is not passed; pass it first", inner)
	case original == nil && !inner.besideRoute53, item(providers, inner.counterpart()) != nil:
		return nil, nil
	case providers == nil:
		return call.appendLines("\nproviders = { " + line + " }"), nil
	}
	return []edit{call.appendItem(providers, line)}, nil
}
