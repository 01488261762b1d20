package migrate

import (
	"errors"
	"path/filepath"
	"regexp"
	"slices"
)

var publicModule = regexp.MustCompile(
	`(?i)^(registry\.[a-z.]+/)?terraform-aws-modules/acm/aws$|github\.com[:/]terraform-aws-modules/terraform-aws-acm(\.git)?/*(\?|$)`)

// moveCall points a call of terraform-aws-modules/acm at our module, which has the same interface.
func (m *module) moveCall(b block, source string) (*change, error) {
	if source == "" {
		return nil, ErrNoModuleSource
	}
	if b.expr("validation_method") == nil && b.expr("private_authority_arn") == nil {
		return nil, errors.New(`it sets no validation_method, whose default differs between versions of the module; set it, usually to "DNS"`)
	}
	if isLocal(source) {
		relative, err := filepath.Rel(string(m.dir), source)
		if err != nil {
			return nil, err
		}
		source = filepath.ToSlash(relative)
		if !isLocal(source) {
			source = "./" + source
		}
	}
	via, passing, err := pass(b, "")
	if err != nil {
		return nil, err
	}
	edits := slices.Concat(passing, []edit{b.file.replace(b.expr("source").Range(), quoted(source))})
	if version := b.Body.Attributes["version"]; version != nil {
		edits = append(edits, b.file.remove(version))
	}
	return &change{edits: edits, via: via}, nil
}
