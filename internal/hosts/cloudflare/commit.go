package cloudflare

import (
	"context"
	"crypto/rand"
	"encoding/hex"
	"encoding/json"
	"errors"
	"slices"

	cfdns "github.com/cloudflare/cloudflare-go/v7/dns"
	"github.com/cloudflare/cloudflare-go/v7/option"

	"terraform-provider-shared/internal/dns"
	"terraform-provider-shared/internal/memo"
	"terraform-provider-shared/internal/wait"
)

var (
	errUnsafe = errors.New("the API of Cloudflare accepted the delete of a record that does not exist, " +
		"so it cannot tell a stale write from a sound one, and records cannot be shared there safely; " +
		"nothing was written")
	errStale = dns.Errorf(dns.ErrRefused, "a record at Cloudflare is not as it was read")
)

func (z *zone) Commit(ctx context.Context, swaps []dns.Swap) (dns.Receipt, error) {
	if _, err := z.missingIDsFail.Get(ctx, memo.Forever, z.proveMissingIDsFail); err != nil {
		return "", err
	}
	listed, err := z.compare(ctx, swaps)
	if err != nil {
		return "", err
	}
	var edits []dns.Edit
	for _, swap := range swaps {
		for _, version := range versions(swap) {
			edits = append(edits, versionEdit(version, swap, listed))
		}
		edits = append(edits, withAnchors(swap)...)
	}
	posted, err := z.send(ctx, edits)
	if err != nil {
		return "", err
	}

	// A value may be missing from under a claim until this is done, so it outlasts the caller.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 3*longestLag)
	defer cancel()
	after, err := z.readBack(ctx, edits, posted)
	if err == nil {
		err = z.mendOverlaps(ctx, swaps, after)
	}
	if err != nil {
		// The batch has landed, so this is no refusal. The caller reads again, and finds what is left to do.
		return "", dns.Mark(errors.New(wait.Plain(err)), dns.ErrBusy)
	}
	return "committed", nil
}

// proveMissingIDsFail checks the one fact on which every swap rests, by deleting a random id.
func (z *zone) proveMissingIDsFail(ctx context.Context) (struct{}, error) {
	id := make([]byte, 16)
	_, _ = rand.Read(id)
	_, err := z.post(ctx, batch{Deletes: []deletion{{ID: hex.EncodeToString(id)}}})
	switch {
	case err == nil:
		err = errUnsafe
	case errors.Is(err, dns.ErrRefused):
		err = nil
	}
	return struct{}{}, err
}

// compare checks what a batch cannot: that what is to be deleted was not edited in place, and that
// no tool which ignores a set's version has changed that set. It gives the listing that it used.
func (z *zone) compare(ctx context.Context, swaps []dns.Swap) (*listing, error) {
	var edits []dns.Edit
	versioned := false
	for _, swap := range swaps {
		versioned = versioned || len(versions(swap)) > 0
		if removesAny(swap) || len(versions(swap)) > 0 {
			edits = append(edits, swap.Changes()...)
		}
	}
	listed, err := z.list(ctx, memo.Lately)
	if err != nil || len(edits) == 0 {
		return listed, err
	}
	if !versioned && listed.isLargeAndRecent() && listed.agreesWith(edits) {
		return listed, nil
	}
	listed, err = z.listAfresh(ctx)
	if err == nil && !listed.agreesWith(edits) {
		return nil, errStale
	}
	return listed, err
}

// removesAny reports whether a swap removes a whole sidecar or a shared value.
func removesAny(swap dns.Swap) bool {
	return slices.ContainsFunc(swap.Sidecars, func(edit dns.Edit) bool { return !edit.New.Exists() }) ||
		slices.ContainsFunc(swap.Records, func(edit dns.Edit) bool { return len(removed(edit)) > 0 })
}

// send posts the edits, brings the listing up to date, and gives the records that it made.
func (z *zone) send(ctx context.Context, edits []dns.Edit) ([]record, error) {
	b := newBatch(edits)
	posted, err := z.post(ctx, b)
	if errors.Is(err, errCollision) {
		// The caller's next read must show what the batch collided with.
		changed := func(now *listing) bool { return !now.agreesWith(edits) }
		if _, unexplained := poll(ctx, collisionLag, z.listAfresh, changed); unexplained == nil {
			err = dns.Mark(err, dns.ErrLostRace)
		}
	}
	if err != nil {
		return nil, err
	}
	for {
		if latest := z.latest.Load(); z.latest.CompareAndSwap(latest, latest.after(b.Deletes, posted)) {
			return posted, nil
		}
	}
}

// post gives the records that a batch made. It tries only once: after a failure, the caller decides again.
func (z *zone) post(ctx context.Context, b batch) ([]record, error) {
	body, err := json.Marshal(b)
	if err != nil {
		return nil, err
	}
	type result struct {
		Posts []record `json:"posts"`
	}
	answer, err := call[result](func(options ...option.RequestOption) error {
		var params cfdns.RecordBatchParams
		params.ZoneID.Value = z.id
		_, err := z.host.recordAPI.Batch(ctx, params, options...)
		return err
	}, option.WithRequestBody("application/json", body), option.WithMaxRetries(0))
	if err != nil {
		return nil, z.explain(ctx, err)
	}
	return answer.Result.Posts, nil
}
