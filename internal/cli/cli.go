// Package cli holds the flags and the output of the list, audit, release and
// sweep commands. The work is done by the same engine as the provider's.
package cli

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"

	"github.com/alecthomas/kong"

	"terraform-provider-shared/internal/claims"
)

// ExitCode is how a command ended.
type ExitCode int

// The exit codes. Failed includes an incomplete look, and wins over Findings.
const (
	Clean    ExitCode = 0
	Failed   ExitCode = 1
	Findings ExitCode = 2
)

const description = `Shows and tidies the claims on shared DNS validation records. Terraform runs this same program as its provider.

The exit code is 0 for clean, 2 for findings or work left to do, and 1 for an error or an incomplete look.`

type grammar struct {
	awsFlags
	Zone    []claims.ZoneSelector `sep:"none" placeholder:"ID|NAME" help:"A hosted zone to cover. Repeatable. The default is every public zone."`
	JSON    bool                  `help:"Print JSON."`
	Version kong.VersionFlag      `help:"Print the version."`

	List    listCommand    `cmd:"" help:"Show every shared record and who claims it."`
	Audit   auditCommand   `cmd:"" help:"Find certificates that will fail to renew, and claims that need attention."`
	Release releaseCommand `cmd:"" help:"Release claims whose Terraform state is lost. A claim must match every kind of flag given."`
	Sweep   sweepCommand   `cmd:"" help:"Release claims whose certificate is gone, and delete kept records that nothing needs."`
}

type command interface {
	run(context.Context, *claims.Survey) report
}

// Run carries out a command line. With no arguments it prints help.
func Run(ctx context.Context, version string, args []string, stdout, stderr io.Writer) ExitCode {
	if len(args) == 0 {
		args = []string{"--help"}
	}
	var line grammar
	answered := false // Help and the version end the run while it is parsed.
	parser := kong.Must(&line, append(flagParsers(),
		kong.Name("terraform-provider-shared"), kong.Description(description), kong.Vars{"version": version},
		kong.Writers(stdout, stderr), kong.Exit(func(int) { answered = true }), kong.ConfigureHelp(kong.HelpOptions{Compact: true}),
	)...)
	parsed, err := parser.Parse(args)
	if answered {
		return Clean
	}
	if err != nil {
		return fail(stderr, fmt.Errorf("%w (see --help)", err))
	}

	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
	defer stop()
	progress := startProgress(stderr)
	engine, err := line.connect(ctx, progress.show)
	if err != nil {
		progress.clear()
		return fail(stderr, err)
	}
	survey := engine.Survey(ctx, line.Zone)
	result := parsed.Selected().Target.Addr().Interface().(command).run(ctx, survey)
	progress.clear()

	if err := write(stdout, result, survey.Gaps, line.JSON); err != nil {
		return fail(stderr, err)
	}
	for _, gap := range survey.Gaps {
		_, _ = fmt.Fprintln(stderr, "Incomplete:", printable(gap))
	}
	switch {
	case len(survey.Gaps) > 0:
		return Failed
	case result.needsAction():
		return Findings
	}
	return Clean
}

func fail(stderr io.Writer, err error) ExitCode {
	_, _ = fmt.Fprintln(stderr, "Error:", printable(err.Error()))
	return Failed
}
