package memory

import "container/list"

// Key names something derived from a file. File is the file's stable id.
type Key struct {
	File, Part   string
	Start, Count int64
}

type entry struct {
	key   Key
	value any
	size  int64
	pass  int64
}

// entryOverhead covers the entry, its list element and its map slot.
const entryOverhead = 256

type cache struct {
	entries     map[Key]*list.Element
	recent      list.List
	size, limit int64
}

func (c *cache) init(limit int64) { c.entries, c.limit = map[Key]*list.Element{}, limit }

func (c *cache) remove(element *list.Element) {
	e := c.recent.Remove(element).(*entry)
	delete(c.entries, e.key)
	c.size -= e.size
}

func (c *cache) evictOldest() bool {
	oldest := c.recent.Back()
	if oldest != nil {
		c.remove(oldest)
	}
	return oldest != nil
}

// Cache is one pass's view of a budget's least-recently-used cache. A pass
// never evicts what it has used itself: a scan larger than the cache would
// otherwise push out each block before the next scan reached it.
// The zero Cache holds nothing.
type Cache struct {
	budget *Budget
	pass   int64
}

func (b *Budget) Cache(pass int64) Cache { return Cache{b, pass} }

// Get returns the value under key, or nil.
func (c Cache) Get(key Key) any {
	if c.budget == nil {
		return nil
	}
	c.budget.mu.Lock()
	defer c.budget.mu.Unlock()
	element := c.budget.cache.entries[key]
	if element == nil {
		return nil
	}
	c.budget.cache.recent.MoveToFront(element)
	e := element.Value.(*entry)
	e.pass = c.pass
	return e.value
}

// MakeRoom reports whether size bytes would be kept, so that a caller can skip a needless copy.
func (c Cache) MakeRoom(size int64) bool {
	if c.budget == nil {
		return false
	}
	c.budget.mu.Lock()
	defer c.budget.mu.Unlock()
	return c.makeRoom(size + entryOverhead)
}

func (c Cache) makeRoom(size int64) bool {
	shared := &c.budget.cache
	if size > shared.limit {
		return false
	}
	for shared.size+size > shared.limit || size > c.budget.spare() {
		oldest := shared.recent.Back()
		if oldest == nil || oldest.Value.(*entry).pass == c.pass {
			return false
		}
		shared.remove(oldest)
	}
	return true
}

// Put keeps a value if there is room, and reports whether it did. The value must not change afterwards.
func (c Cache) Put(key Key, value any, size int64) bool {
	if c.budget == nil {
		return false
	}
	c.budget.mu.Lock()
	defer c.budget.mu.Unlock()
	shared := &c.budget.cache
	if old := shared.entries[key]; old != nil {
		shared.remove(old)
	}
	size += entryOverhead
	if !c.makeRoom(size) {
		return false
	}
	shared.entries[key] = shared.recent.PushFront(&entry{key, value, size, c.pass})
	shared.size += size
	return true
}

// Offer is Put for a value that is not worth an eviction: it is kept only while the cache is half empty.
func (c Cache) Offer(key Key, value any, size int64) {
	if c.budget == nil {
		return
	}
	c.budget.mu.Lock()
	roomy := c.budget.cache.size+size < c.budget.cache.limit/2
	c.budget.mu.Unlock()
	if roomy {
		c.Put(key, value, size)
	}
}

// Forget drops everything derived from the files that match.
func (b *Budget) Forget(matches func(file string) bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for key, element := range b.cache.entries {
		if matches(key.File) {
			b.cache.remove(element)
		}
	}
}
