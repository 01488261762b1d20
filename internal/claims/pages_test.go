package claims

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"terraform-provider-shared/internal/ledger"
)

func TestTheCacheDropsOnlyPagesThatAnswerNothing(t *testing.T) {
	const names, perPage = 200, 30
	name := func(i int) ledger.Name {
		if i >= names {
			return ""
		}
		return ledger.Name(fmt.Sprintf("n%03d.example.com", i))
	}
	dice := rand.New(rand.NewPCG(1, 2))
	var cache pageCache
	newest := map[int]*cachedPage{}
	for begun := range moment(300) {
		start := dice.IntN(names)
		page := newCachedPage(name(start), begun, Page{Next: name(start + perPage)})
		cache = cache.with(page)
		for i := start; i < min(start+perPage, names); i++ {
			newest[i] = page
		}

		answering := map[*cachedPage]bool{}
		for i := range names {
			require.Same(t, newest[i], cache.newestWith(name(i)), name(i))
			if newest[i] != nil {
				answering[newest[i]] = true
			}
		}
		assert.Len(t, cache, len(answering))
	}
}
