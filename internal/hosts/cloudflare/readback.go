package cloudflare

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/samber/lo"

	"terraform-provider-shared/internal/dns"
	"terraform-provider-shared/internal/wait"
)

const (
	// longestLag is how long a read may take to show a write. A collision may have no write
	// behind it, so its cause is given less time to show.
	longestLag   = 15 * time.Second
	collisionLag = 3 * time.Second
	firstPause   = 200 * time.Millisecond
	longestPause = 2 * time.Second
	smallestPage = 5
)

var errNotShown = errors.New("the records at Cloudflare do not yet show what was written")

// readBack waits until reads show a batch that was accepted, and gives the zone as it is then.
func (z *zone) readBack(ctx context.Context, edits []dns.Edit, posted []record) (*listing, error) {
	expected := z.latest.Load()
	if len(expected.records) <= smallZone || len(edits) == 0 {
		return poll(ctx, longestLag, z.listAfresh, func(now *listing) bool { return now.shows(posted, edits...) })
	}

	// A batch is one transaction, so one of its names speaks for all.
	sample := edits[len(edits)-1]
	listSample := func(ctx context.Context) (*listing, error) {
		records, _, err := everyPage[record](z.recordsRequest(ctx, sample.Old.Name), recordsPerPage)
		return listing{}.holding(records), err
	}
	_, err := poll(ctx, longestLag, listSample, func(now *listing) bool { return now.shows(posted, sample) })
	if err != nil || len(newBatch(edits).Deletes) == 0 {
		return expected, err // A batch that only adds can lose nothing.
	}
	// A batch that overlapped ours has added or removed records, so the count gives it away.
	page, err := onePage[record](z.recordsRequest(ctx, ""), 1, smallestPage)
	if err != nil || page.Info.Total == len(expected.records) {
		return expected, err
	}
	return z.listAfresh(ctx)
}

// shows reports whether a listing is from after a batch. A set that grew must show a record that the batch
// posted, since any other may be from an earlier batch. A version is left out: the next batch replaces it.
func (l *listing) shows(posted []record, edits ...dns.Edit) bool {
	for _, edit := range edits {
		goneIDs, newValues := difference(edit)
		ids := l.find(edit.Old.Name, edit.Old.Type).IDs
		if slices.ContainsFunc(ids, func(id string) bool { return slices.Contains(goneIDs, id) }) {
			return false
		}
		grew := len(newValues) > len(goneIDs) && !isOnlyAnchor(edit.New)
		if grew && !slices.ContainsFunc(posted, func(r record) bool { return slices.Contains(ids, r.ID) }) {
			return false
		}
	}
	return true
}

func poll(
	ctx context.Context, limit time.Duration, list func(context.Context) (*listing, error), ready func(*listing) bool,
) (now *listing, err error) {
	end := time.Now().Add(limit)
	err = wait.Poll(ctx, firstPause, longestPause, func() (bool, error) {
		if now, err = list(ctx); err != nil || ready(now) {
			return true, err
		}
		return false, lo.Ternary(time.Now().After(end), errNotShown, nil)
	})
	return now, err
}
