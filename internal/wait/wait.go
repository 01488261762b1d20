// Package wait pauses, and remembers what a run was waiting out when its time ended.
package wait

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"time"
)

// Sleep ends early, with an error, if the context does.
func Sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// Ended reports whether an error comes from a timeout or an interrupt.
func Ended(err error) bool {
	return errors.Is(err, context.DeadlineExceeded) || errors.Is(err, context.Canceled)
}

var plainWords = strings.NewReplacer(context.DeadlineExceeded.Error(), "the time ran out", context.Canceled.Error(), "it was interrupted")

// Plain is the text of an error, without Go's words for a context that ended.
func Plain(err error) string { return plainWords.Replace(err.Error()) }

// troubleLasts is longer than any pause between two tries of a request.
const troubleLasts = 30 * time.Second

// Trouble holds the latest failure that was to be retried. Callers share their
// requests, so the one whose time ends may never have seen it. Nil holds nothing.
type Trouble struct{ latest atomic.Pointer[failure] }

type failure struct {
	err error
	at  time.Time
}

// Note records a failure.
func (t *Trouble) Note(err error) {
	if t != nil && !Ended(err) {
		t.latest.Store(&failure{err, time.Now()})
	}
}

// Explain adds the latest failure to an error that only says that time ran out.
func (t *Trouble) Explain(err error) error {
	if t == nil || !Ended(err) {
		return err
	}
	if latest := t.latest.Load(); latest != nil && time.Since(latest.at) < troubleLasts {
		return fmt.Errorf("%w. The last failure was: %s", err, latest.err.Error())
	}
	return err
}
