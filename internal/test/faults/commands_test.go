package faults

import (
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/samber/lo"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"terraform-provider-shared/internal/cli"
	"terraform-provider-shared/internal/test/nameserver"
)

// commandLimit is when a person would interrupt. A command has no timeout, so it must give up by itself before then.
const commandLimit = 3 * time.Hour

// commandLines gives the arguments of each run of a command that needs some. Any other command runs with none.
// A command that takes --yes gets that too. DOMAIN stands for each domain in turn.
var commandLines = map[string][][]string{
	"protect": {{}, {"--lift"}},
	"sweep":   {{}, {"--organization", "certificates"}},
	"adopt":   {{}, {"--unclaimed", "--zone", "DOMAIN"}},
	"doctor":  {{"--zone", "DOMAIN"}},
	"explain": {{"shop.DOMAIN"}},
	"release": {{"--owner", string(web)}},
	// These two call no service.
	"migrate": {},
	"help":    {},
}

type commandResult struct {
	exit           cli.ExitCode
	stdout, stderr string
	interrupted    bool
}

func (w *world) command(args ...string) commandResult {
	var stdout, stderr strings.Builder
	program := cli.Program{Stdout: &stdout, Stderr: &stderr, Adjust: w.adjust}
	ctx := w.within(commandLimit)
	exit := program.Run(ctx, slices.Concat(args, []string{
		"--json", "--dns-role", roleDomain + "=" + string(dnsRole),
		"--cloudflare", cloudflareDomain, "--rfc2136", serverDomain,
	}))
	return commandResult{exit: exit, stdout: stdout.String(), stderr: stderr.String(), interrupted: ctx.Err() != nil}
}

// help is made from the grammar of the command line.
func help(t *testing.T, args ...string) string {
	var stdout strings.Builder
	require.Equal(t, cli.Clean, cli.Program{Stdout: &stdout}.Run(t.Context(), append(args, "--help")))
	return stdout.String()
}

func allCommandLines(t *testing.T) [][]string {
	_, listed, found := strings.Cut(help(t), "\nCommands:\n")
	require.True(t, found)
	var lines [][]string
	for _, match := range regexp.MustCompile(`(?m)^  ([a-z-]+) `).FindAllStringSubmatch(listed, -1) {
		name := match[1]
		variants, needsSome := commandLines[name]
		if !needsSome {
			variants = [][]string{{}}
		}
		for _, args := range variants {
			line := append([]string{name}, args...)
			if regexp.MustCompile(`(?m)^ +--yes `).MatchString(help(t, name)) {
				line = append(line, "--yes")
			}
			lines = append(lines, line)
		}
	}
	require.Contains(t, lines, []string{"sweep", "--yes"})
	return lines
}

func TestCommands(t *testing.T) {
	t.Parallel()
	fixture := writeFixture(t)
	for _, line := range allCommandLines(t) {
		for _, domain := range domains {
			args := lo.Map(line, func(arg string, _ int) string { return strings.ReplaceAll(arg, "DOMAIN", domain) })
			s := scenario[commandResult]{
				domains:    []string{domain},
				run:        func(w *world) commandResult { return w.command(args...) },
				checkSound: checkRuns,
				check:      checkCommand,
				mayLose:    protectsNothing,
			}
			if line[0] == "doctor" {
				s.check = checkDoctor
			}
			t.Run(strings.Join(line, ",")+","+domain, func(t *testing.T) { s.replay(t, fixture) })
		}
	}
}

func checkRuns(t *testing.T, sound outcome[commandResult]) {
	require.NotEqual(t, cli.Failed, sound.result.exit,
		"a new command may need arguments in commandLines:\n%s%s", sound.result.stdout, sound.result.stderr)
}

// checkCommand lets a command say that all is well, or that it is complete, only if the fault cost it nothing.
func checkCommand(t *testing.T, cause injection, sound, faulty outcome[commandResult]) {
	result := faulty.result
	assert.False(t, result.interrupted, "it never ended")
	if result.exit != cli.Clean && !strings.Contains(result.stdout, `"complete": true`) {
		return
	}
	if cause.fault == denied && cause.call.action == "ListResourceRecordSetProtections" &&
		result.stdout != sound.result.stdout {
		assert.Regexp(t, "may not list protections|is protected is not known", result.stdout, "the right is optional")
		return
	}
	if cause.fault == denied && strings.Contains(result.stdout, "may not list zones") {
		assert.Equal(t, "ListHostedZonesByName", cause.call.action, "beside a DNS role, the right is optional")
		return
	}
	// A name server also refuses a query for a zone that it does not have, so this is all that can be said.
	refusedQuery := cause.call.action == string(nameserver.Query) && putsZoneOutOfReach(cause)
	if refusedQuery && strings.Contains(result.stdout, "no usable zone in reach") {
		return
	}
	assert.Equal(t, sound.result.exit, result.exit, "it missed something:\n%s", result.stderr)
	assert.Equal(t, sound.result.stdout, result.stdout, "it missed something:\n%s", result.stderr)
	assert.Empty(t, sound.after.without(faulty.after), "it did not write these")
	assert.Empty(t, faulty.after.without(sound.after), "it did not delete these")
}

// checkDoctor allows for a report that shows each check by itself, and for the checks that it may skip.
func checkDoctor(t *testing.T, cause injection, sound, faulty outcome[commandResult]) {
	result := faulty.result
	assert.False(t, result.interrupted, "it never ended")
	if result.exit != cli.Clean {
		return
	}
	assert.Equal(t, faulty.before, faulty.after, "it did not clean up")
	// Some name servers deny a transfer by saying that they do not have the zone.
	optionalRight := cause.fault == denied || cause.fault == notFound && cause.call.action == string(nameserver.Transfer)
	if cause.call.service != atResolver && !optionalRight {
		const passed = `"passed"`
		assert.Equal(t, strings.Count(sound.result.stdout, passed), strings.Count(result.stdout, passed),
			"it skipped a check because of the fault:\n%s", result.stdout)
	}
}

// protectsNothing reports whether a fact is the protection of a missing record. It only blocks that record's return.
func protectsNothing(lost fact, played outcome[commandResult]) bool {
	for one := range played.before {
		if one.zone == lost.zone && one.name == lost.name && one.kind == "CNAME" {
			return false
		}
	}
	return lost.kind == "protection"
}
