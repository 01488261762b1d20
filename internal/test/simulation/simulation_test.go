package simulation

import (
	"flag"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"

	"terraform-provider-shared/internal/test/awssim"
	"terraform-provider-shared/internal/test/simtest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var (
	first     = flag.Uint64("first", 1, "the first seed")
	schedules = flag.Uint64("schedules", 2000, "how many schedules to run")
	stories   = flag.Uint64("stories", 150, "how many stories to run")
)

func play(t *testing.T, seed uint64, traced bool) (w *world) {
	synctest.Test(t, func(*testing.T) {
		w = newWorld(seed, traced)
		w.play()
	})
	return w
}

func TestSchedules(t *testing.T) {
	var mu sync.Mutex
	seen := map[event]int{}
	t.Cleanup(func() {
		t.Logf("%d schedules: %v", *schedules, seen)
		if *schedules >= 1000 && !t.Failed() {
			for _, e := range append(notableEvents, faults...) {
				assert.Positive(t, seen[e], "no schedule had the event %q", e)
			}
		}
	})
	shards := uint64(runtime.GOMAXPROCS(0))
	for shard := range shards {
		t.Run(fmt.Sprint("shard", shard), func(t *testing.T) {
			t.Parallel()
			for seed, failures := *first+shard, 0; seed < *first+*schedules && failures < 5; seed += shards {
				w := play(t, seed, *schedules == 1)
				if *schedules == 1 {
					t.Log("\n" + strings.Join(w.trace, "\n"))
				}
				const replay = "replay with: go test ./internal/test/simulation -run Schedules -first %d -schedules 1 -v"
				if !assert.Empty(t, w.breaches, replay, seed) {
					failures++
				}
				mu.Lock()
				for e, count := range w.seen {
					seen[e] += count
				}
				mu.Unlock()
			}
		})
	}
}

// Two calls of one process can meet at a cache in the same instant, and the scheduler then decides which comes first.
// That touches few schedules, whereas any other source of chance would touch most.
func TestASeedReplays(t *testing.T) {
	var diverged []uint64
	for seed := range uint64(100) {
		once, again := play(t, seed, true), play(t, seed, true)
		require.NotEmpty(t, once.trace)
		if slices.Sort(once.trace); !slices.Equal(once.trace, slices.Sorted(slices.Values(again.trace))) {
			diverged = append(diverged, seed)
		}
	}
	assert.LessOrEqual(t, len(diverged), 3, "seeds %v", diverged)
}

func TestMain(m *testing.M) {
	simtest.Isolate()
	m.Run()
}

func TestStories(t *testing.T) {
	for seed := *first; seed < *first+*stories; seed++ {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			simtest.Virtual(t, awssim.New(awssim.Options{Seed: seed}), func(b *simtest.Bed) {
				s := newStory(b, seed)
				defer func() {
					if *stories == 1 {
						t.Log("\n" + strings.Join(s.trace, "\n"))
					}
				}()
				s.play()
				const replay = "replay with: go test ./internal/test/simulation -run Stories -first %d -stories 1 -v"
				assert.Empty(t, s.breaches, replay, seed)
			})
		})
	}
}
