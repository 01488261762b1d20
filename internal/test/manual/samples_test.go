package manual

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"terraform-provider-shared/internal/cli"
	"terraform-provider-shared/internal/provider"
	"terraform-provider-shared/internal/setup"
	"terraform-provider-shared/internal/test/awssim"
	"terraform-provider-shared/internal/test/simtest"
)

const (
	top    = "../../.."
	prompt = "$ terraform-provider-shared "
	// inReadme is the one sample that no guide shows.
	inReadme = "renewals-table"
)

var update = flag.Bool("update", false, "rewrite the samples in testdata and in the README")

// sample is a command whose output a guide shows.
type sample struct {
	// command is the arguments as they are typed. Quotes around one are dropped.
	command string
	// prepare, if set, changes the fleet first.
	prepare func(fleet)
	// head, if set, keeps only the first lines.
	head int
}

// samples are keyed by the name of their file in testdata.
var samples = map[string]sample{
	"doctor":              {command: "doctor --zone example.com --yes"},
	"renewals":            {command: "renewals"},
	inReadme:              {command: "renewals", head: 5},
	"renewals-prometheus": {command: "renewals --within 7d --prometheus"},
	"explain":             {command: "explain api.example.com"},
	"list":                {command: "list"},
	"audit":               {command: "audit"},
	"coverage":            {command: "coverage"},
	"protect":             {command: "protect --yes"},
	"adopt":               {command: "adopt --yes"},
	"repair":              {command: "repair --name api.example.com --yes"},
	"sweep":               {command: "sweep --yes"},
	"release":             {command: "release --owner 'preview/*' --older-than 30d"},
	"migrate":             {command: "migrate --owner payments/prod", prepare: enterOldRepository},
}

// inJSON are runs whose fields the guide to the commands must name.
var inJSON = []sample{
	{command: "doctor --zone example.com --yes --json"},
	{command: "renewals --within 7d --json"},
	{command: "explain shop.example.com --json"},
	{command: "list --owner 'shop/*' --json"},
	{command: "audit --name pr-41.example.com --json"},
	{command: "coverage --name shop.example.com --json"},
	{command: "protect --name example.com --json"},
	{command: "adopt --json"},
	{command: "repair --json"},
	{command: "sweep --json"},
	{command: "release --owner search/prod --json"},
	{command: "migrate --json", prepare: enterAnotherModulesCaller},
	{command: "list --json", prepare: fleet.keepARecord},
}

func TestMain(m *testing.M) {
	simtest.Isolate()
	for name, value := range map[string]string{
		"AWS_ENDPOINT_URL": "http://127.0.0.1:1", "AWS_ACCESS_KEY_ID": accessKey, "AWS_SECRET_ACCESS_KEY": "secret",
	} {
		_ = os.Setenv(name, value)
	}
	m.Run()
}

func TestSamples(t *testing.T) {
	for name, sample := range samples {
		t.Run(name, func(t *testing.T) {
			var output string
			simtest.Virtual(t, awssim.New(awssim.Options{}), func(bed *simtest.Bed) { output = sample.run(newFleet(bed)) })
			requireContent(t, filepath.Join("testdata", name+".txt"), output)
		})
	}

	// The README is no template, so it holds a copy.
	readme := filepath.Join(top, "README.md")
	shown := regexp.MustCompile("(?s)" + regexp.QuoteMeta(prompt) + "renewals .*?```")
	require.True(t, shown.MatchString(read(t, readme)), "the README shows no output of renewals")
	current := read(t, "testdata/"+inReadme+".txt") + "```"
	requireContent(t, readme, shown.ReplaceAllLiteralString(read(t, readme), current))
}

func TestTheGuideNamesEveryFieldOfTheJSON(t *testing.T) {
	commands := guide(t, "commands")
	for _, sample := range inJSON {
		simtest.Virtual(t, awssim.New(awssim.Options{}), func(bed *simtest.Bed) {
			for _, field := range matches(bed.T, `(?m)^ +"(\w+)":`, sample.run(newFleet(bed))) {
				assert.Contains(bed.T, commands, "`"+field+"`", sample.command)
			}
		})
	}
}

func TestEverySampleIsShown(t *testing.T) {
	templates := readAll(t, "templates/guides/*.tmpl")
	for name := range samples {
		shown := name == inReadme || strings.Contains(templates, "testdata/"+name+".txt")
		assert.Truef(t, shown, "no guide shows the sample %s", name)
	}
}

func TestEveryCommandHasASample(t *testing.T) {
	var help strings.Builder
	cli.Program{Stdout: &help, Stderr: &help}.Run(t.Context(), nil)
	_, list, _ := strings.Cut(help.String(), "Commands:")
	commands := regexp.MustCompile(`(?m)^  ([a-z]+) `).FindAllStringSubmatch(list, -1)
	require.NotEmpty(t, commands)
	for _, match := range commands {
		if command := match[1]; command != "help" {
			assert.Contains(t, samples, command)
		}
	}
}

// doctorsName is drawn at random.
var doctorsName = regexp.MustCompile(`_doctor[0-9a-f]+`)

// run gives what a terminal would show.
func (s sample) run(f fleet) string {
	if s.prepare != nil {
		s.prepare(f)
	}
	var printed strings.Builder
	code := cli.Program{
		Source: provider.Source, Stdout: &printed, Stderr: &printed, HTTPClient: f.Server,
		Adjust: func(settings *setup.Settings) { settings.ResolverExchange = f.Exchange },
	}.Run(f.T.Context(), strings.Fields(strings.ReplaceAll(s.command, "'", "")))
	output := doctorsName.ReplaceAllString(printed.String(), "_doctor37d8bab9c1a4326e46446cd38c")
	require.NotEqual(f.T, cli.Failed, code, output)
	if s.head > 0 {
		first := strings.SplitAfter(output, "\n")[:s.head]
		return fmt.Sprintf("%s%s | head -n %d\n%s", prompt, s.command, s.head, strings.Join(first, ""))
	}
	return prompt + s.command + "\n" + output
}

func enterOldRepository(f fleet) { f.T.Chdir(filepath.Join(top, "examples/migration/before")) }

func enterAnotherModulesCaller(f fleet) { f.T.Chdir("testdata/other-module") }

func requireContent(t *testing.T, file, content string) {
	t.Helper()
	if *update {
		require.NoError(t, os.WriteFile(file, []byte(content), 0o600))
	}
	require.Equal(t, read(t, file), content, "%s is out of date: see doc.go", file)
}

func read(t *testing.T, file string) string {
	t.Helper()
	content, err := os.ReadFile(file)
	require.NoError(t, err)
	return string(content)
}

// find lists the files that match a pattern, which starts at the top of the repository.
func find(t *testing.T, pattern string) []string {
	t.Helper()
	files, err := filepath.Glob(filepath.Join(top, pattern))
	require.NoError(t, err)
	require.NotEmpty(t, files, pattern)
	return files
}

func readAll(t *testing.T, pattern string) string {
	t.Helper()
	var all strings.Builder
	for _, file := range find(t, pattern) {
		all.WriteString(read(t, file))
	}
	return all.String()
}
