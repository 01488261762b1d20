package migrate

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/samber/lo"

	"terraform-provider-shared/internal/ledger"
)

const (
	pathPlaceholder = "{path}"
	workspace       = "${terraform.workspace}"
)

var providersFiles = []string{"providers.tf", "shared_providers.tf"}

// wiring declares and configures the provider wherever some sites need it.
type wiring struct {
	options      Options
	edits        []edit
	unconfigured []Path
	// owned are the roots that get a provider block with an owner.
	owned []Path
	// generated holds the provider blocks that the user must have Terragrunt generate.
	generated  map[*generator][]string
	generators []*generator
}

// demand is one site's need.
type demand struct {
	need
	site *site
}

// wire sets the err of each site whose counterpart cannot be written.
func wire(sites []*site, options Options) *wiring {
	w := &wiring{options: options, generated: map[*generator][]string{}}
	var demands []demand
	for _, s := range sites {
		for _, n := range s.needs {
			demands, w.edits = append(demands, demand{need: n, site: s}), append(w.edits, n.passing...)
		}
	}
	for _, ofModule := range lo.PartitionBy(demands, func(d demand) *module { return d.module }) {
		m := ofModule[0].module
		var aliases []string
		for _, group := range lo.PartitionBy(ofModule, func(d demand) config { return d.config }) {
			c := group[0].config
			if m.asksFor(c) {
				aliases = append(aliases, c.counterpart())
			}
			if err := w.configure(m, c, issuersIn(m, group)); err != nil {
				for _, d := range group {
					d.site.err = err
				}
			}
		}
		w.edits = append(m.declare(options.ProviderSource, aliases), w.edits...)
	}
	return w
}

// issuersIn gives the module's configurations under which the certificates of some sites are requested.
func issuersIn(m *module, demands []demand) (issuers []config) {
	for _, d := range demands {
		for _, issuer := range d.site.issuers {
			if issuer.module == m {
				issuers = append(issuers, issuer.config)
			}
		}
	}
	if len(issuers) == 0 && demands[0].config.provider == "cloudflare" {
		return []config{{provider: "aws"}}
	}
	slices.SortStableFunc(issuers, func(a, b config) int { return cmp.Compare(a.alias, b.alias) }) // The default first.
	return lo.Uniq(issuers)
}

// asksFor reports whether the module must list a counterpart among its configuration_aliases.
func (m *module) asksFor(c config) bool {
	if c.counterpartAlias() == "" || len(m.originals(c)) > 0 || m.isRoot() {
		return false
	}
	return len(m.callers) > 0 || c.alias == "" && len(m.generators) == 0 ||
		slices.Contains(m.declaredAliases(c.provider), c.String())
}

// configure writes the block for one counterpart, if this module is the place for it.
func (w *wiring) configure(m *module, c config, issuers []config) error {
	for _, existing := range m.providers("shared", c.counterpartAlias()) {
		return checkServes(existing, c)
	}
	originals := m.originals(c)
	if len(originals) == 0 {
		// A module at the top is called from other repositories, and here only by its examples.
		isCalledOnlyHere := len(m.callers) > 0 && m.dir != "."
		if isGenerated, err := w.generate(m, c, issuers); isGenerated || err != nil || isCalledOnlyHere {
			return err
		}
		if !m.isRoot() && c.provider == "cloudflare" && len(m.all("provider", "aws")) > 0 &&
			len(m.declaredAliases("aws")) == 0 {
			return fmt.Errorf(`%s may be a root or a library; if it is a root, add provider "cloudflare" {} first`, m.dir)
		}
		if !m.isRoot() || c.alias != "" || m.awaitsFiles() {
			w.unconfigured = append(w.unconfigured, m.dir)
			return nil
		}
		originals = []block{{}}
	}
	if !m.isRoot() && every(originals, isPlaceholder) {
		// This is a root, or an old module that asks for the configuration. An empty block serves as either.
		w.unconfigured = append(w.unconfigured, m.dir)
		if c.counterpartAlias() != "" {
			text := counterpartText(c, "", counterpartSettings(c, credentials{}, nil))
			w.edits = append(w.edits, m.appendToFile(text, providersFiles...))
		}
		return nil
	}
	owner, err := w.owner(m)
	if err != nil {
		return err
	}
	for _, original := range originals {
		settings, err := m.settingsFor(c, original, issuers)
		switch text := counterpartText(c, owner, settings); {
		case err != nil:
			return err
		case original.Block != nil && original.isOwn():
			w.edits = append(w.edits, original.followWith(text))
		case text != counterpartText(config{}, "", nil):
			w.edits = append(w.edits, m.appendToFile(text, providersFiles...))
		}
	}
	return nil
}

// checkServes fails if a block that is already there reaches another DNS host than the records are on.
func checkServes(existing block, c config) error {
	hosts := existing.nested("cloudflare")
	servesAll := slices.ContainsFunc(hosts, func(b block) bool { return b.expr("domains") == nil })
	if c.provider == "cloudflare" && len(hosts) == 0 || c.provider == "aws" && servesAll {
		return fmt.Errorf("%s at %s is set up for another DNS host; give it an alias, or move the record by hand",
			c.counterpart(), existing.place())
	}
	return nil
}

// settingsFor takes a zero block for a configuration that has none.
func (m *module) settingsFor(c config, original block, issuers []config) (settings []string, err error) {
	var own credentials
	if original.Block != nil {
		if own, err = readCredentials(original); err != nil {
			return nil, err
		}
	}
	var accounts []credentials
	for _, issuer := range issuers {
		var account credentials
		if issuer == c {
			account = own
		} else if blocks := m.originals(issuer); len(blocks) > 0 {
			account, err = readCredentials(blocks[0])
		} else if len(m.callers) > 0 || issuer.alias != "" {
			err = fmt.Errorf("%s and %s are configured in different places; move it by hand", c, issuer)
		}
		if err != nil && c.provider == "aws" {
			return own.settings, nil // The credentials that wrote the records are enough to claim them.
		} else if err != nil {
			return nil, err
		}
		accounts = append(accounts, account)
	}
	return counterpartSettings(c, own, accounts), nil
}

// owner gives the expression for a root's owner, or "" if the user named none.
func (w *wiring) owner(m *module) (string, error) {
	if w.options.Owner == "" {
		return "", nil
	}
	folder := string(m.dir)
	if folder == "." {
		folder = filepath.Base(m.tree.Top)
	}
	owner := strings.ReplaceAll(w.options.Owner, pathPlaceholder, folder)
	if _, err := ledger.ParseOwner(strings.ReplaceAll(owner, workspace, "default")); err != nil {
		return "", fmt.Errorf("for %s, %w", m.dir, err)
	}
	w.owned = append(w.owned, m.dir)
	return ownerExpression(owner), nil
}

func ownerExpression(owner string) string {
	return strings.ReplaceAll(quoted(owner), "$"+workspace, workspace)
}

func counterpartText(c config, owner string, settings []string) string {
	var lines []string
	if alias := c.counterpartAlias(); alias != "" {
		lines = append(lines, "alias = "+quoted(alias))
	}
	if owner != "" {
		lines = append(lines, "owner = "+owner+" # Public in DNS.")
	}
	return blockText(`provider "shared"`, append(lines, settings...)...)
}
