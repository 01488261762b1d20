package cli

import (
	"context"
	"fmt"
	"io"
	"os"
	"sync"
	"time"

	"terraform-provider-shared/internal/text"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"
)

// logEvery keeps a short run silent, and the log of a long one short.
const logEvery = 15 * time.Second

// progress shows the latest step: on one line of a terminal, or elsewhere as a line now and then.
type progress struct {
	stderr io.Writer

	mu      sync.Mutex
	spinner *progressbar.ProgressBar
	logged  time.Time
	// cleared keeps a request that outlasts the command from writing into its report.
	cleared bool
}

func isTerminal(stream io.Writer) bool {
	file, isFile := stream.(*os.File)
	return isFile && term.IsTerminal(int(file.Fd()))
}

func (p *progress) show(_ context.Context, step string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.cleared {
		return
	}
	if p.spinner == nil && isTerminal(p.stderr) {
		p.spinner = progressbar.NewOptions(-1, progressbar.OptionSetWriter(p.stderr), progressbar.OptionClearOnFinish())
	}
	if p.spinner != nil {
		p.spinner.Describe(text.Printable(step))
	} else if time.Since(p.logged) >= logEvery {
		p.logged = time.Now()
		_, _ = fmt.Fprintln(p.stderr, "Progress:", text.Printable(step))
	}
}

func (p *progress) clear() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.cleared = true
	if p.spinner != nil {
		_ = p.spinner.Finish()
	}
}
