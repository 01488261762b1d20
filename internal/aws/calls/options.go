package calls

import (
	"context"
	"errors"
	"fmt"
	"reflect"

	"github.com/aws/smithy-go/middleware"

	"terraform-provider-shared/internal/wait"
)

// silenceError does not wrap the context's error, which would read as the end of the caller's own time.
type silenceError struct{}

func (silenceError) Error() string {
	return fmt.Sprintf("AWS did not answer within %s", wait.RequestLimit)
}

// RetryableError tells the SDK to try again.
func (silenceError) RetryableError() bool { return true }

// WatchAttempts is an [Option]. It ends each attempt that AWS leaves unanswered, which the SDK would wait on for ever,
// and tells the caller's operation of each that fails. Getting credentials and waiting for a [Pace] do not count.
func WatchAttempts(stack *middleware.Stack) error {
	return stack.Finalize.Add(middleware.FinalizeMiddlewareFunc("WatchAttempts", watchAttempt), middleware.After)
}

func watchAttempt(ctx context.Context, in middleware.FinalizeInput, next middleware.FinalizeHandler) (
	middleware.FinalizeOutput, middleware.Metadata, error,
) {
	attempt, cancel := context.WithTimeout(ctx, wait.RequestLimit)
	defer cancel()
	out, metadata, err := next.HandleFinalize(attempt, in)
	if err != nil && attempt.Err() != nil && ctx.Err() == nil {
		err = silenceError{}
	}
	wait.NoteRetry(ctx, Plain(err))
	return out, metadata, err
}

// Option is an API option of the SDK: it adds a step to every call of a client.
type Option = func(*middleware.Stack) error

// ErrEmpty is for a success that lacks what AWS always sends, or that is about something else than was asked.
// The SDK reads an empty reply, such as a proxy's, as a list of nothing.
var ErrEmpty = errors.New("the endpoint's answer is empty or does not fit the request, so it is not from AWS")

// Expect gives an [Option] that turns one operation's success into [ErrEmpty], unless it fits.
func Expect[In, Out any](fits func(In, Out) bool) Option {
	check := func(ctx context.Context, in middleware.InitializeInput, next middleware.InitializeHandler) (
		middleware.InitializeOutput, middleware.Metadata, error,
	) {
		out, metadata, err := next.HandleInitialize(ctx, in)
		if reply, expected := out.Result.(Out); err == nil && expected && !fits(in.Parameters.(In), reply) {
			err = ErrEmpty
		}
		return out, metadata, err
	}
	step := middleware.InitializeMiddlewareFunc("Expect"+reflect.TypeFor[Out]().String(), check)
	return func(stack *middleware.Stack) error { return stack.Initialize.Add(step, middleware.Before) }
}
