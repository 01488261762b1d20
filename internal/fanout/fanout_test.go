package fanout_test

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"

	"terraform-provider-shared/internal/fanout"
)

func TestMapKeepsItsLimitAndTheOrder(t *testing.T) {
	for limit, want := range map[int]time.Duration{1: 6, 2: 3, fanout.All: 3} {
		synctest.Test(t, func(t *testing.T) {
			start := time.Now()
			slept := fanout.Map([]time.Duration{3, 2, 1}, limit, func(d time.Duration) time.Duration {
				time.Sleep(d)
				return d
			})
			assert.Equal(t, []time.Duration{3, 2, 1}, slept)
			assert.Equal(t, want, time.Since(start))
		})
	}
}

func TestEachItemGetsItsOwnResultFromItsGroup(t *testing.T) {
	length := func(word string) int { return len(word) }
	results := fanout.InGroups([]string{"a", "bb", "c"}, 2, length, func(group []string) (results []string) {
		for _, word := range group {
			results = append(results, word+" of "+strings.Join(group, "+"))
		}
		return results
	})
	assert.Equal(t, []string{"a of a+c", "bb of bb", "c of a+c"}, results)
}
