package awssim_test

import (
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"

	"terraform-provider-shared/internal/test/awssim"
	"terraform-provider-shared/internal/test/simtest"
)

// Under the race detector, this crashes if serving a call waits on a timer of no length.
func TestManyCallsAtOneVirtualInstantAreAllServed(t *testing.T) {
	const callers, callsEach = 32, 300
	simtest.Virtual(t, awssim.New(awssim.Options{}), func(b *simtest.Bed) {
		var group sync.WaitGroup
		for range callers {
			group.Go(func() {
				for range callsEach {
					if response, err := b.Do(httptest.NewRequest(http.MethodPost, "/listRegions", nil)); assert.NoError(b.T, err) {
						assert.NoError(b.T, response.Body.Close())
					}
				}
			})
		}
		group.Wait()
		assert.Len(b.T, b.Calls("account:ListRegions"), callers*callsEach)
	})
}
