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
	// added is what the current piece of work has added, and largest the most that any has.
	added, largest int64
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
		c.added = 0
		return value, listingWent(err)
	}
	c.items[key], c.size, c.added = value, c.size+size, c.added+size
	return value, nil
}

// listingWent words the failure of a reservation, if there is one.
func listingWent(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("listing its files went %w; filter by its partitions, or allow more memory", err)
}

// trim, between pieces of work, lets go of everything once that is well over what one of them takes, which would only be read again.
func (c *cache) trim() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.largest, c.added = max(c.largest, c.added), 0; c.size > c.largest+c.account.Budget().Limit()/5 {
		c.drop()
	}
}

func (c *cache) forget() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.drop()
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
