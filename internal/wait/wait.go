// Package wait pauses, and remembers what an operation was retrying when its time ended.
package wait

import (
	"context"
	"errors"
	"strings"
	"time"
)

// RequestLimit is how long one request to any service may take before it is given up and tried again.
const RequestLimit = 30 * time.Second

// Sleep ends early, with an error, if the context does.
func Sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// Poll calls done until that says so or fails. The pauses between its calls double from first to longest.
func Poll(ctx context.Context, first, longest time.Duration, done func() (bool, error)) error {
	for pause := first; ; pause = min(2*pause, longest) {
		if finished, err := done(); finished || err != nil {
			return err
		}
		if err := Sleep(ctx, pause); err != nil {
			return err
		}
	}
}

// Ended reports whether an error comes from a timeout or an interrupt.
func Ended(err error) bool {
	return errors.Is(err, context.DeadlineExceeded) || errors.Is(err, context.Canceled)
}

var plainWords = strings.NewReplacer(
	context.DeadlineExceeded.Error(), "the time ran out",
	context.Canceled.Error(), "it was interrupted",
)

// Plain is the text of an error, without Go's words for a context that ended.
func Plain(err error) string { return plainWords.Replace(err.Error()) }
