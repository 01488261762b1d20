package cloudflare

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/hex"
	"encoding/json"
	"errors"
	"slices"
	"time"

	cfdns "github.com/cloudflare/cloudflare-go/v7/dns"
	"github.com/cloudflare/cloudflare-go/v7/option"
	"github.com/samber/lo"

	"terraform-provider-shared/internal/dns"
	"terraform-provider-shared/internal/memo"
	"terraform-provider-shared/internal/wait"
)

const (
	// longestLag is how long a read may take to show a write.
	longestLag = 15 * time.Second
	// A refusal may be a real one, so it is given less.
	refusalLag = 3 * time.Second
	firstPoll  = 200 * time.Millisecond
	maxMends   = 6
)

var (
	errUnsafe = errors.New("the API of Cloudflare accepted the delete of a record that does not exist, so it cannot tell a stale write " +
		"from a sound one, and records cannot be shared there safely; nothing was written")
	errStale     = dns.Mark(errors.New("a record is not as it was read"), dns.ErrRefused)
	errUnsettled = dns.Mark(errors.New("the records at Cloudflare do not yet show what was written"), dns.ErrBusy)
)

func (z *zone) send(ctx context.Context, b batch) error {
	body, err := json.Marshal(b)
	if err != nil {
		return err
	}
	var params cfdns.RecordBatchParams
	params.ZoneID.Value = z.id
	_, err = z.records.Batch(ctx, params, option.WithRequestBody("application/json", body), option.WithResponseBodyInto(new([]byte)))
	return classify(err)
}

// prove checks that a missing id fails a batch, on which every swap rests.
func (z *zone) prove(ctx context.Context) (struct{}, error) {
	id := make([]byte, 16)
	_, _ = rand.Read(id)
	err := z.send(ctx, batch{Deletes: []byID{{hex.EncodeToString(id)}}})
	switch {
	case err == nil:
		err = errUnsafe
	case errors.Is(err, dns.ErrRefused):
		err = nil
	}
	return struct{}{}, err
}

func (z *zone) Commit(ctx context.Context, swaps []dns.Swap) (dns.Receipt, error) {
	if _, err := z.proof.Get(ctx, memo.Forever, z.prove); err != nil {
		return "", err
	}
	var b batch
	var sidecars []dns.Edit
	for _, swap := range swaps {
		b.addSwap(swap)
		sidecars = append(sidecars, swap.Sidecars...)
	}
	if err := z.checkBeforeRemoval(ctx, swaps); err != nil {
		return "", err
	}
	err := z.send(ctx, b)
	if errors.Is(err, dns.ErrRefused) {
		// If another's write is the cause, the next read must show it. If that was our own, sent twice, it needs mending as any other.
		if now, readErr := z.readUntil(ctx, refusalLag, func(now *listing) bool { return !unchanged(swaps, now.sets) }); readErr == nil {
			_ = z.mend(ctx, sidecars, now)
		}
	}
	if err != nil {
		return "", err
	}

	// A value may be missing from under a claim until this is done, so it outlasts the caller.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 2*longestLag)
	defer cancel()
	now, err := z.readUntil(ctx, longestLag, b.shownIn)
	if err == nil {
		err = z.mend(ctx, sidecars, now)
	}
	if err != nil {
		return "", dns.Mark(err, dns.ErrBusy)
	}
	return "committed", z.withdrawRivals(ctx, swaps, now)
}

func unchanged(swaps []dns.Swap, now dns.Sets) bool {
	return !slices.ContainsFunc(swaps, func(swap dns.Swap) bool {
		return slices.ContainsFunc(swap.Changes(), func(e dns.Edit) bool { return !e.Old.Equal(now.Find(e.Old.Name, e.Old.Type)) })
	})
}

// checkBeforeRemoval reads again, since a list may be torn and a delete compares no content. Two headers forbid it.
func (z *zone) checkBeforeRemoval(ctx context.Context, swaps []dns.Swap) error {
	removing := lo.Filter(swaps, func(swap dns.Swap, _ int) bool {
		return slices.ContainsFunc(swap.Changes(), func(e dns.Edit) bool { return !e.New.Exists() }) ||
			slices.ContainsFunc(swap.Records, func(e dns.Edit) bool { return !lo.Every(e.New.Values, e.Old.Values) })
	})
	if len(removing) == 0 {
		return nil
	}
	now, err := z.list(ctx, true)
	if err != nil {
		return err
	}
	sidecars := lo.FlatMap(removing, func(swap dns.Swap, _ int) []dns.Edit { return swap.Sidecars })
	if unchanged(removing, now.sets) && !slices.ContainsFunc(sidecars, func(e dns.Edit) bool { return contested(e.Old) }) {
		return nil
	}
	return cmp.Or(z.mend(ctx, sidecars, now), errStale)
}

func (b *batch) shownIn(now *listing) bool {
	if len(b.Deletes) > 0 {
		return !slices.ContainsFunc(b.Deletes, func(d byID) bool { return now.ids[d.ID] })
	}
	return !slices.ContainsFunc(b.Posts, func(p post) bool {
		set := now.sets.Find(dns.Name(p.Name), p.Type)
		return !set.Exists() || p.Type == dns.TXT && p.value() != anchor && !isHeader(p.value()) && !slices.Contains(set.Values, p.value())
	})
}

func (z *zone) readUntil(ctx context.Context, limit time.Duration, shows func(*listing) bool) (*listing, error) {
	for pause, end := firstPoll, time.Now().Add(limit); ; pause *= 2 {
		now, err := z.list(ctx, true)
		if err != nil || shows(now) {
			return now, err
		}
		if time.Until(end) <= 0 {
			return nil, errUnsettled
		}
		if err := wait.Sleep(ctx, min(pause, time.Until(end))); err != nil {
			return nil, err
		}
	}
}

// mend goes on until the sidecars are whole. A mend can race too, and whoever lands last sees the result.
func (z *zone) mend(ctx context.Context, sidecars []dns.Edit, now *listing) error {
	for range maxMends + len(sidecars) {
		var b batch
		for _, edit := range sidecars {
			if b.size() < maxOperations/2 {
				b.addMend(edit, now.sets)
			}
		}
		if b.size() == 0 {
			return nil
		}
		if err := z.send(ctx, b); err != nil && !errors.Is(err, dns.ErrRefused) {
			return err
		}
		next, err := z.readUntil(ctx, longestLag, func(next *listing) bool {
			return slices.ContainsFunc(b.Deletes, func(d byID) bool { return !next.ids[d.ID] })
		})
		if err != nil {
			return err
		}
		now = next
	}
	return errUnsettled
}
