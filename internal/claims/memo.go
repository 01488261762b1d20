package claims

import (
	"context"
	"sync"
	"time"
)

// fetchLimit bounds a shared fetch, which no single caller's timeout may end.
const fetchLimit = 2 * time.Minute

// memo shares a fetch between the callers that overlap it or follow it closely.
// Unlike singleflight, each caller says how old an answer it accepts.
type memo[K comparable, V any] struct {
	mu      sync.Mutex
	entries map[K]*fetched[V]
}

type fetched[V any] struct {
	done  chan struct{}
	at    time.Time
	value V
	err   error
}

func (f *fetched[V]) usable(maxAge time.Duration) bool {
	select {
	case <-f.done:
		if f.err != nil {
			maxAge = min(maxAge, recent)
		}
		return time.Since(f.at) < maxAge
	default:
		return true
	}
}

func (m *memo[K, V]) get(ctx context.Context, key K, maxAge time.Duration, fetch func(context.Context) (V, error)) (V, error) {
	var none V
	if err := ctx.Err(); err != nil {
		return none, err
	}
	m.mu.Lock()
	entry := m.entries[key]
	if entry == nil || !entry.usable(maxAge) {
		entry = &fetched[V]{done: make(chan struct{})}
		if m.entries == nil {
			m.entries = map[K]*fetched[V]{}
		}
		m.entries[key] = entry
		go func() {
			ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), fetchLimit)
			defer cancel()
			entry.value, entry.err = fetch(ctx)
			entry.at = time.Now()
			close(entry.done)
		}()
	}
	m.mu.Unlock()

	select {
	case <-entry.done:
		return entry.value, entry.err
	case <-ctx.Done():
		return none, ctx.Err()
	}
}
