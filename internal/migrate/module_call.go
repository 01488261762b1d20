package migrate

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/samber/lo"

	"terraform-provider-shared/examples/modules"
)

var (
	publicModule = regexp.MustCompile(`(?i)^(registry\.[a-z.]+/)?terraform-aws-modules/acm/aws$|` +
		`github\.com[:/]terraform-aws-modules/terraform-aws-acm(\.git)?/*(\?|$)`)
	sourceOfProvider = regexp.MustCompile(`shared += \{ source = "[^"]*"`)
	versionOfAWS     = regexp.MustCompile(`("hashicorp/aws", version = )"[^"]*" \}`)
	newerInputs      = regexp.MustCompile(`(?ms)^ +(region|export) += var\.\w+\n|^variable "(region|export)".*?^\}\n+`)
	versionComment   = regexp.MustCompile(`^[ \t]*(#|//)[ \t]*v?\d+\.\d+[^\r\n]*`)
	metaArguments    = []string{"source", "version", "count", "for_each", "depends_on", "providers"}
)

// replacement is the module that takes the place of terraform-aws-modules/acm.
type replacement struct {
	*module
	source string
	// files are to be written, if the user asked for the module.
	files map[Path][]byte
	// err says why calls cannot be pointed at it.
	err error
}

// findReplacement takes a module that is not local to be a copy of the one in this program.
func findReplacement(tree *Tree, all []*module, options Options) (r replacement) {
	r.source = options.ModuleSource
	dir := Path(".").join(r.source)
	existing, exists := tree.folders[dir]
	switch {
	case r.source == "":
		r.err = errors.New("it calls terraform-aws-modules/acm, and no source was given for the module that " +
			"replaces it; pass --module-source ./modules/acm --write-module")
	case exists:
		found := slices.IndexFunc(all, func(m *module) bool { return m.dir == existing })
		if found >= 0 && len(all[found].all("resource", sharedRecord)) > 0 && len(all[found].all("removed")) > 0 {
			r.module = all[found]
		} else {
			r.err = fmt.Errorf("%s does not hold this project's acm module; "+
				"give --module-source a folder that is not there yet, and add --write-module", r.source)
		}
	case isLocal(r.source) && !options.WriteModule:
		r.err = fmt.Errorf("the module source %s is not there; add --write-module to create it", r.source)
	default:
		r = builtIn(tree, options, func(text []byte) []byte { return text })
		if !options.WriteModule {
			return r
		}
		if older := builtIn(tree, options, forOlderAWS); older.suited(all) > r.suited(all) {
			r = older
		}
	}
	return r
}

// builtIn gives the module that is in this program.
func builtIn(tree *Tree, options Options, adapt func([]byte) []byte) replacement {
	r := replacement{source: options.ModuleSource, files: map[Path][]byte{}}
	r.module = newModule(tree, Path(".").join(r.source))
	names, _ := fs.Glob(modules.ACM, "acm/*.tf")
	for _, name := range names {
		text, _ := modules.ACM.ReadFile(name)
		text = sourceOfProvider.ReplaceAllLiteral(adapt(text), []byte("shared = { source = "+quoted(options.ProviderSource)))
		entry := r.dir.join(Path(name).base())
		r.add(entry, parse(entry, text))
		if options.WriteModule {
			r.files[entry] = text
		}
	}
	return r
}

// forOlderAWS takes out the two inputs that need hashicorp/aws 6, so that migrating forces no major upgrade.
func forOlderAWS(text []byte) []byte {
	text = versionOfAWS.ReplaceAll(text, []byte(`$1">= 4.40" } # So the inputs region and export are left out.`))
	return hclwrite.Format(newerInputs.ReplaceAll(text, nil))
}

// suited counts the calls that fit. Pins on Terraform play no part, since the module outlasts them.
func (r replacement) suited(all []*module) int {
	calls := lo.FlatMap(all, func(m *module, _ int) []block { return m.all("module") })
	return lo.CountBy(calls, func(b block) bool {
		return publicModule.MatchString(b.text("source")) && cmp.Or(b.checkCall(r), r.checkNeed(b, awsProvider)) == nil
	})
}

// isCalled reports whether a call is for it, or for the module that it replaces.
func (r replacement) isCalled(m *module) bool {
	return slices.ContainsFunc(m.all("module"), func(b block) bool {
		return publicModule.MatchString(b.text("source")) || m.dir.join(b.text("source")) == Path(".").join(r.source)
	})
}

func (r replacement) takes(argument string) bool { return len(r.all("variable", argument)) > 0 }

// rewriteCall points a call of terraform-aws-modules/acm at the replacement, which has the same interface.
func (s *site) rewriteCall(r replacement) error {
	if r.err != nil {
		return r.err
	}
	if err := cmp.Or(s.checkCall(r), r.checkNeed(s.block, terraform), r.checkNeed(s.block, awsProvider)); err != nil {
		return err
	}
	source, err := r.sourceFrom(s.module)
	if err != nil {
		return err
	}
	added, err := s.defaultValidationMethod()
	if err != nil {
		return err
	}
	if s.ownsZone() && r.takes("delete_preexisting") {
		added = append(added, deletePreexisting)
	}
	s.issuers = s.needs
	if options := s.expr("acm_certificate_domain_validation_options"); options != nil {
		targets := s.origins(options, "resource_record_value")
		s.issuers = issuersOf(targets)
		if arn := s.certificateARN(targets); arn != "" && r.takes("certificate_arn") {
			added = append(added, "certificate_arn = "+arn)
		}
	}
	passing, err := pass(s.block, config{provider: "aws"})
	old := s.expr("source").Range()
	old.End.Byte += len(versionComment.Find(s.file.text[old.End.Byte:]))
	s.edits = slices.Concat(passing, s.addArguments(added), s.removeArguments("version"),
		s.dropImports("module", s.name(), "aws_route53_record"), []edit{s.replace(old, quoted(source))})
	return err
}

func (b block) checkCall(r replacement) error {
	for _, argument := range lo.Without(b.parts(), metaArguments...) {
		if !r.takes(argument) {
			return fmt.Errorf("it sets %s, which %s does not take; write the module to a new folder, "+
				"and if that does not take it either, remove it", argument, r.source)
		}
	}
	return nil
}

// checkNeed fails if a call's pins rule out the version of Terraform or of a provider that the module needs.
func (r replacement) checkNeed(call block, subject string) error {
	for _, p := range pinsOf(r.blocks) {
		if minimum := versionNumber.FindString(p.constraint); minimum != "" && p.subject == subject {
			if err := call.module.checkPins(requirement{subject: p.subject, minimum: minimum}); err != nil {
				return err
			}
		}
	}
	return nil
}

func (r replacement) sourceFrom(caller *module) (string, error) {
	if !isLocal(r.source) {
		return r.source, nil
	}
	for _, m := range caller.lineage() {
		for _, u := range m.units {
			if u.copied != "." && !r.dir.isWithin(u.copied) {
				return "", fmt.Errorf("%s has Terragrunt copy only %s, which does not hold %s; "+
					"give a --module-source inside that, or a remote one", u.file, u.copied, r.source)
			}
		}
	}
	relative, err := filepath.Rel(string(caller.dir), string(r.dir))
	if relative = filepath.ToSlash(relative); !isLocal(relative) {
		relative = "./" + relative
	}
	return relative, err
}

// version gives a call's constraint, or the tag in its source.
func (b block) version() string {
	_, query, _ := strings.Cut(b.text("source"), "?")
	if values, _ := url.ParseQuery(query); strings.Contains(values.Get("ref"), ".") {
		return values.Get("ref")
	}
	return b.text("version")
}

// defaultValidationMethod spells out the default of versions before 5, which have "DNS" where later ones have none.
func (b block) defaultValidationMethod() ([]string, error) {
	if b.expr("validation_method") != nil || b.expr("private_authority_arn") != nil {
		return nil, nil
	}
	switch constraint := b.version(); {
	case !allows(constraint, ">= 5.0"):
		return []string{`validation_method = "DNS"`}, nil
	case !allows(constraint, "< 5.0"):
		return nil, nil
	}
	return nil, errors.New("it sets no validation_method, whose default differs between the versions of the module " +
		`that it allows; set it, usually to "DNS"`)
}
