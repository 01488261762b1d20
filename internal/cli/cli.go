// Package cli is the terminal's face of the product: the flags of the commands,
// and their output. The work is done by package fleet, on the provider's engine.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/alecthomas/kong"
	"github.com/aws/aws-sdk-go-v2/aws"

	"terraform-provider-shared/internal/dns"
	"terraform-provider-shared/internal/fleet"
	"terraform-provider-shared/internal/setup"
	"terraform-provider-shared/internal/text"
	"terraform-provider-shared/internal/zones"
)

// ExitCode is how a command ended.
type ExitCode int

// The exit codes. Failed includes a run that could not see everything.
const (
	Clean    ExitCode = 0
	Failed   ExitCode = 1
	Findings ExitCode = 2
)

const description = `Says whether certificates will renew, and shows, protects and tidies shared DNS records. ` +
	`Terraform runs this same program as its provider.

The exit code is 0 for clean, 2 for findings or work left to do, and 1 for an error or an incomplete run.`

// Program is what a command runs in.
type Program struct {
	Version string
	// Source is the provider's address, for the files that migrate writes.
	Source         string
	Stdout, Stderr io.Writer
	// HTTPClient, if set, carries the calls to AWS.
	HTTPClient aws.HTTPClient
	// Adjust, if set, may change the settings just before they are used.
	Adjust func(*setup.Settings)
}

type grammar struct {
	connectFlags
	scopeFlags
	JSON    bool             `help:"Print JSON."`
	Version kong.VersionFlag `help:"Print the version."`

	Renewals renewalsCommand `cmd:"" help:"Say whether each certificate will renew, and when."`
	Explain  explainCommand  `cmd:"" help:"Tell everything about one record, domain or certificate."`
	List     listCommand     `cmd:"" help:"Show every shared record and who claims it."`
	Audit    auditCommand    `cmd:"" help:"Find certificates that will fail to renew, and claims that need attention."`
	Coverage coverageCommand `cmd:"" help:"Show which certificates hold no claim on their records yet."`
	Protect  protectCommand  `cmd:"" help:"Have Route 53 refuse other tools' deletes of records that are needed."`
	Migrate  migrateCommand  `cmd:"" help:"Rewrite a repository's Terraform files to share its validation records."`
	Adopt    adoptCommand    `cmd:"" help:"Let the last release delete migrated records that are fully claimed."`
	Repair   repairCommand   `cmd:"" help:"Put back missing CNAMEs that are claimed, awaited by a renewal, or named."`
	Sweep    sweepCommand    `cmd:"" help:"Clear away claims, kept records and protections that nothing needs."`
	Release  releaseCommand  `cmd:"" help:"Release claims whose state is lost. They must match every kind of flag."`
	Doctor   doctorCommand   `cmd:"" help:"Check that a zone and these credentials are fit for shared records."`
	Help     struct{}        `cmd:"" help:"Show this help, or with a command's name that command's."`
}

// check applies the rules that concern both a command and the common flags.
func (g grammar) check(command string) error {
	switch {
	case command == "doctor" && (len(g.Role) > 1 || g.Organization != ""):
		return errors.New("doctor works on one account, so it takes --role only once, and no --organization")
	case len(g.SkipAccount) > 0 && g.Organization == "":
		return errors.New("--skip-account leaves an account out of --organization; give that too")
	case command != "repair" && len(g.scope().Certificates) > 0:
		return errors.New("only repair takes an ARN in --name; give a record's name or a domain")
	case command == "adopt" && g.Adopt.Unclaimed && len(g.Zone) == 0:
		return errors.New("--unclaimed needs --zone, because a sidecar stops a zone from being destroyed with " +
			"its stack; name the zones that outlast their records")
	case command == "release" && !g.Release.byOwner() && len(g.Name) == 0 && g.Release.OlderThan == nil:
		return errors.New("choose the claims with at least one of --owner, --claim-id, --name and --older-than")
	case command == "migrate" && len(g.Zone)+len(g.Name) > 0:
		return errors.New("--zone and --name do not narrow migrate, which covers every file under its directory; " +
			"give a smaller directory")
	case command == "explain" && len(g.Name) > 0:
		return errors.New("explain takes its name as an argument; leave out --name")
	case command == "renewals" && g.JSON && g.Renewals.Prometheus:
		return errors.New("--json and --prometheus are two formats; give one of them")
	}
	return nil
}

// surveyCommand is a command that works on zones. It has the survey read them.
type surveyCommand interface {
	run(context.Context, *fleet.Survey, invocation) report
}

// Run carries out a command line. With no arguments it prints help.
func (p Program) Run(ctx context.Context, args []string) ExitCode {
	if len(args) == 0 || args[0] == "help" {
		args = append(slices.Clone(args[min(1, len(args)):]), "--help")
	}
	var line grammar
	answered := false // Help and the version end the run while it is parsed.
	parser := kong.Must(&line, append(flagParsers(),
		kong.Name(programName), kong.Description(description), kong.Vars{"version": p.Version},
		kong.Writers(p.Stdout, p.Stderr), kong.Exit(func(int) { answered = true }),
		kong.ConfigureHelp(kong.HelpOptions{Compact: true}),
	)...)
	parsed, err := parser.Parse(args)
	if answered {
		return Clean
	}
	if err == nil {
		err = line.check(parsed.Selected().Name)
	}
	if err != nil {
		return p.fail(fmt.Errorf("%w (see --help)", err))
	}
	switch command := parsed.Selected().Target.Addr().Interface().(type) {
	case surveyCommand:
		return p.survey(ctx, line, command)
	case *doctorCommand:
		return p.doctor(ctx, line, *command)
	case *migrateCommand:
		return p.migrate(ctx, *command, line.JSON)
	}
	return p.Run(ctx, nil)
}

func (p Program) survey(ctx context.Context, line grammar, command surveyCommand) ExitCode {
	settings, progress, err := p.settings(line.connectFlags)
	if err != nil {
		return p.fail(err)
	}
	settings.AWS.Roles = nil // Each is assumed apart, and none from another.
	accounts, err := setup.ConnectAccounts(ctx, settings, line.reach())
	if err != nil {
		return p.fail(err)
	}
	survey := fleet.New(accounts.Engine)
	survey.MayHaveNone = line.Organization != "" || accounts.HasDNSRole()
	survey.Checker.Unlisted = accounts.Unlisted
	if len(line.Role) > 0 || line.Organization != "" {
		survey.Identify(ctx)
	}
	regions := settings.Policy.Regions
	call := invocation{connectFlags: line.connectFlags, scope: line.scope(), regions: regions}
	result := outcome{report: command.run(ctx, survey, call), resolverOff: accounts.Engine.Resolver.Off()}
	progress.clear()
	result.otherAccounts, result.notes = survey.OtherAccounts(), survey.Notes()
	result.checked = new(survey.Checked())
	if len(regions) > 0 && len(result.checked.Accounts) > 0 {
		result.notes = append(result.notes, fmt.Sprintf("The search for certificates was limited to %s.", text.Join(regions)))
	}

	if accounts.SkippedOwnZones() {
		result.notes = append(result.notes, "An account that may not list zones was taken to have none of its own.")
	}
	_, onlyLists := command.(*listCommand)
	for _, gap := range survey.Gaps() {
		needless := len(settings.Hosts) > 0 && (onlyLists || errors.Is(gap, zones.ErrList))
		if needless && errors.Is(gap, dns.ErrNoCredentials) {
			result.withoutAWS = true
		} else {
			result.gaps = append(result.gaps, explain(gap))
		}
	}
	return p.finish(ctx, result, line.JSON)
}

func (p Program) finish(ctx context.Context, result outcome, asJSON bool) ExitCode {
	if ctx.Err() != nil {
		result.gaps = []string{"it was interrupted; nothing is lost, and it is safe to run again"}
	}
	if err := result.write(p.Stdout, asJSON); err != nil {
		return p.fail(err)
	}
	if result.withoutAWS {
		p.say("Note:", "There are no AWS credentials, so Route 53 was left out.")
	}
	for _, gap := range result.gaps {
		p.say("Incomplete:", gap)
	}
	// For whoever is on call, a renewal that will fail matters more than what could not be seen.
	_, urgent := result.report.(*renewalReport)
	switch {
	case result.needsAction() && (urgent || len(result.gaps) == 0):
		return Findings
	case len(result.gaps) > 0:
		return Failed
	}
	return Clean
}

func (p Program) say(label, message string) {
	_, _ = fmt.Fprintln(p.Stderr, label, text.Printable(message))
}

func (p Program) fail(err error) ExitCode {
	p.say("Error:", explain(err))
	return Failed
}
