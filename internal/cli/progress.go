package cli

import (
	"context"
	"io"
	"os"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"
)

// progress is one line that shows the latest step, on a terminal only.
type progress struct{ spinner *progressbar.ProgressBar }

func startProgress(stderr io.Writer) progress {
	file, isFile := stderr.(*os.File)
	return progress{progressbar.NewOptions(-1,
		progressbar.OptionSetWriter(stderr),
		progressbar.OptionSetVisibility(isFile && term.IsTerminal(int(file.Fd()))),
		progressbar.OptionClearOnFinish(),
	)}
}

func (p progress) show(_ context.Context, step string) { p.spinner.Describe(printable(step)) }

func (p progress) clear() { _ = p.spinner.Finish() }
