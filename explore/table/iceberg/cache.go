package iceberg

import (
	"fmt"
	"sync"

	"lakeglass/explore/internal/memory"
)

// cache keeps what has been made of a table's files, which never change. Within one piece of work it only grows,
// so that it accounts for all that is in use.
type cache struct {
	mu      sync.Mutex
	items   map[any]any // nil once closed
	account *memory.Account
	size    int64
}

func newCache(budget *memory.Budget) *cache {
	return &cache{items: map[any]any{}, account: budget.NewAccount()}
}

func cached[T any](c *cache, key any, build func() (value T, size int64, err error)) (T, error) {
	c.mu.Lock()
	value, found := c.items[key].(T)
	c.mu.Unlock()
	if found {
		return value, nil
	}
	value, size, err := build()
	c.mu.Lock()
	defer c.mu.Unlock()
	if earlier, found := c.items[key].(T); found {
		return earlier, nil
	} else if err != nil || c.items == nil {
		return value, err
	}
	if err := c.account.Reserve(size); err != nil {
		c.drop()
		return value, fmt.Errorf("listing its files went %w; filter by its partitions, or allow more memory", err)
	}
	c.items[key], c.size = value, c.size+size
	return value, nil
}

// trim, between pieces of work, lets go of everything once that takes a third of the budget.
func (c *cache) trim() { c.dropAbove(c.account.Budget().Limit() / 3) }

func (c *cache) dropAbove(size int64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.size > size {
		c.drop()
	}
}

func (c *cache) drop() {
	clear(c.items)
	c.size = 0
	c.account.Close()
}

func (c *cache) close() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.drop()
	c.items = nil
}
