package route53

import (
	"context"
	"errors"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/route53"
	"github.com/aws/aws-sdk-go-v2/service/route53/types"
	"golang.org/x/sync/semaphore"

	"terraform-provider-shared/internal/dns"
	"terraform-provider-shared/internal/wait"
)

const (
	firstChangePoll = 500 * time.Millisecond
	maxChangePoll   = 3 * time.Second
)

// changeWatch waits for the changes of one zone. Waiters take turns, so only
// the oldest change is polled, and one poll answers all who wait for it.
type changeWatch struct {
	client  *route53.Client
	polling *semaphore.Weighted
	// ended holds nil or dns.ErrLost. Only the one who polls touches it.
	ended map[dns.Receipt]error
}

func newChangeWatch(client *route53.Client) *changeWatch {
	return &changeWatch{client: client, polling: semaphore.NewWeighted(1), ended: map[dns.Receipt]error{}}
}

func (w *changeWatch) await(ctx context.Context, receipt dns.Receipt) error {
	if err := w.polling.Acquire(ctx, 1); err != nil {
		return err
	}
	defer w.polling.Release(1)
	if err, ended := w.ended[receipt]; ended {
		return err
	}
	err := wait.Poll(ctx, firstChangePoll, maxChangePoll, func() (bool, error) {
		out, err := w.client.GetChange(ctx, &route53.GetChangeInput{Id: new(string(receipt))})
		if _, lost := errors.AsType[*types.NoSuchChange](err); lost {
			return false, dns.ErrLost
		} else if err != nil {
			return false, classify(err)
		}
		return out.ChangeInfo.Status == types.ChangeStatusInsync, nil
	})
	if err == nil || errors.Is(err, dns.ErrLost) {
		w.ended[receipt] = err
	}
	return err
}
