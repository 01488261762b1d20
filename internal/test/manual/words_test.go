package manual

import (
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// matches gives what the first group of a pattern matches, at least once.
func matches(t *testing.T, pattern, text string) (found []string) {
	t.Helper()
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
		found = append(found, match[1])
	}
	require.NotEmpty(t, found, pattern)
	return found
}

// constants gives the values of a string type's constants, from the source of a package under internal.
func constants(t *testing.T, pkg, typeName string) []string {
	t.Helper()
	return matches(t, `\w +`+regexp.QuoteMeta(typeName)+` += "([^"]+)"`, readAll(t, "internal/"+pkg+"/*.go"))
}

func guide(t *testing.T, name string) string { return readAll(t, "templates/guides/"+name+".md.tmpl") }

func TestTheListOfWarningsIsExact(t *testing.T) {
	_, section, _ := strings.Cut(guide(t, "troubleshooting"), "\n## Warnings\n")
	section, _, _ = strings.Cut(section, "\n## ")
	assert.ElementsMatch(t, constants(t, "claims", "Title"), matches(t, "(?m)^\\| `([^`]+)` \\|", section))
}

func TestTheGateNamesRealWarnings(t *testing.T) {
	gated := matches(t, `(?m)^  "([A-Z][^"]+)",?$`, readAll(t, "examples/ci/plan.sh"))
	assert.Subset(t, constants(t, "claims", "Title"), gated)
}

func TestTheGuidesExplainEveryFixedWord(t *testing.T) {
	for _, words := range []struct{ pkg, typeName, guide string }{
		{pkg: "renewal", typeName: "Verdict", guide: "on-call"},
		{pkg: "renewal", typeName: "Kind", guide: "on-call"},
		{pkg: "ledger", typeName: "KeepReason", guide: "on-call"},
		{pkg: "fleet", typeName: "FindingKind", guide: "commands"},
		{pkg: "ledger", typeName: "Status", guide: "troubleshooting"},
		{pkg: "claims", typeName: "ledger.Status", guide: "troubleshooting"},
	} {
		text := guide(t, words.guide)
		for _, word := range constants(t, words.pkg, words.typeName) {
			if !strings.Contains(text, word) {
				t.Errorf("the guide %s does not explain %q", words.guide, word)
			}
		}
	}
}
