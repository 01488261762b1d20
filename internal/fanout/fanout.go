// Package fanout does the same work for many items at once, and keeps the results in the items' order.
package fanout

import (
	"github.com/samber/lo"
	"golang.org/x/sync/errgroup"
)

// All is the limit for items that must not wait for each other.
const All = -1

// Map works on up to limit items at once.
func Map[Item, Result any](items []Item, limit int, do func(Item) Result) []Result {
	results := make([]Result, len(items))
	var workers errgroup.Group
	workers.SetLimit(limit)
	for i, item := range items {
		workers.Go(func() error {
			results[i] = do(item)
			return nil
		})
	}
	_ = workers.Wait()
	return results
}

// InGroups hands the items that share a key to do together, with up to limit groups at once.
// Do gives one result for each of its items.
func InGroups[Item, Result any, Key comparable](
	items []Item, limit int, key func(Item) Key, do func([]Item) []Result,
) []Result {
	groups := lo.PartitionBy(lo.Range(len(items)), func(i int) Key { return key(items[i]) })
	results := make([]Result, len(items))
	for g, some := range Map(groups, limit, func(group []int) []Result {
		return do(lo.Map(group, func(i, _ int) Item { return items[i] }))
	}) {
		for n, result := range some {
			results[groups[g][n]] = result
		}
	}
	return results
}
