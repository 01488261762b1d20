package cli

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestProgressIsSilentAtFirstAndOnceItIsCleared(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var stderr strings.Builder
		p := &progress{stderr: &stderr, logged: time.Now()}
		p.show(t.Context(), "early")
		time.Sleep(logEvery)
		p.show(t.Context(), "slow")
		p.clear()
		time.Sleep(logEvery)
		p.show(t.Context(), "late")
		assert.Equal(t, "Progress: slow\n", stderr.String())
	})
}
