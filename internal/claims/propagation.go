package claims

import (
	"context"
	"errors"
	"time"
)

const (
	firstChangePoll = 500 * time.Millisecond
	maxChangePoll   = 3 * time.Second
)

// changeWatch waits for the changes of one zone. Waiters take turns, so only
// the oldest change is polled, and one poll answers all who wait for it.
type changeWatch struct {
	dns     DNS
	polling turn
	// ended holds nil or ErrChangeLost. The turn guards it.
	ended map[ChangeID]error
}

func newChangeWatch(dns DNS) *changeWatch {
	return &changeWatch{dns: dns, polling: newTurn(), ended: map[ChangeID]error{}}
}

func (w *changeWatch) await(ctx context.Context, id ChangeID) error {
	if err := w.polling.take(ctx); err != nil {
		return err
	}
	defer w.polling.pass()
	if err, ended := w.ended[id]; ended {
		return err
	}
	for pause := firstChangePoll; ; pause = min(2*pause, maxChangePoll) {
		done, err := w.dns.Propagated(ctx, id)
		if done || errors.Is(err, ErrChangeLost) {
			w.ended[id] = err
		}
		if done || err != nil {
			return err
		}
		if err := sleep(ctx, pause); err != nil {
			return err
		}
	}
}
