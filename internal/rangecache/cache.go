// Package rangecache keeps byte ranges of files that never change in a folder that processes may share.
//
// Nothing is locked or synced. A segment appears by a rename and is checked when it is read,
// so whatever a kill, a power cut or another process does to it, the worst outcome is a miss.
package rangecache

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"path/filepath"
	"slices"
	"sync"
)

// formatFolder changes with the format of what is below it. docs/sharing.md describes that.
const formatFolder = "v1"

// largestFetch bounds one download, and so one segment.
const largestFetch = 4 << 20

// Fetch fills into from an offset of the real file.
type Fetch func(ctx context.Context, into []byte, offset int64) error

// Cache is safe for concurrent use.
type Cache struct {
	root    string
	space   space
	onFault func(error)
	warned  sync.Once

	mutex    sync.Mutex
	fetching map[string][]*download // by folder
}

// A download is under way until done is closed.
type download struct {
	span
	done chan struct{}
}

// Open touches nothing until there is something to keep. OnFault hears of the first failure to do so, and may be nil.
func Open(dir string, limit int64, onFault func(error)) *Cache {
	root := filepath.Join(dir, formatFolder)
	return &Cache{root: root, space: space{root: root, limit: limit}, onFault: onFault, fetching: map[string][]*download{}}
}

// ReadAt fills into with what is kept of the file that the key names, fetches the rest, and says how much that was.
func (c *Cache) ReadAt(ctx context.Context, key string, into []byte, offset int64, fetch Fetch) (fetched int64, err error) {
	digest := sha256.Sum256([]byte(key))
	name := hex.EncodeToString(digest[:16])
	file := segments{folder: filepath.Join(c.root, name[:2], name[2:]), key: name}
	kept := file.list()
	for len(into) > 0 {
		part := span{offset, offset + int64(len(into))}
		if at := slices.IndexFunc(kept, func(s span) bool { return s.has(offset) }); at >= 0 {
			part.end = min(part.end, kept[at].end)
			if !file.read(kept[at], into[:part.len()], offset) {
				kept = slices.Delete(kept, at, at+1)
				continue
			}
		} else {
			part.end = gapEnd(span{offset, min(part.end, offset+largestFetch)}, kept)
			filled, wasKept, err := c.fill(ctx, file, part, into, fetch)
			if err != nil {
				return fetched, err
			}
			if part.end = offset + filled; wasKept {
				kept = file.list()
			} else {
				fetched += filled
			}
		}
		into, offset = into[part.len():], part.end
	}
	return fetched, nil
}

// gapEnd stops a wanted span where the first of some others begins.
func gapEnd(wanted span, others []span) int64 {
	for _, other := range others {
		if other.start > wanted.start {
			wanted.end = min(wanted.end, other.start)
		}
	}
	return wanted.end
}

// fill fetches and keeps the start of a span. If another reader got there first, it may fill nothing.
func (c *Cache) fill(ctx context.Context, file segments, wanted span, into []byte, fetch Fetch) (filled int64, wasKept bool, err error) {
	own, first := c.claim(file.folder, wanted)
	if !first {
		select {
		case <-own.done:
			return 0, true, nil
		case <-ctx.Done():
			return 0, false, ctx.Err()
		}
	}
	defer c.release(file.folder, own)
	// A download may have ended since the folder was listed.
	kept := file.list()
	wanted.end = gapEnd(own.span, kept)
	if at := slices.IndexFunc(kept, func(s span) bool { return s.has(wanted.start) }); at >= 0 {
		if filled = min(wanted.end, kept[at].end) - wanted.start; file.read(kept[at], into[:filled], wanted.start) {
			return filled, true, nil
		}
	}
	data := into[:wanted.len()]
	if err := fetch(ctx, data, wanted.start); err != nil {
		return 0, false, err
	}
	if c.space.take(storedSize(wanted.len())) {
		if err := file.write(wanted, data); err != nil && c.onFault != nil {
			c.warned.Do(func() { c.onFault(err) })
		}
	}
	return wanted.len(), false, nil
}

// claim returns a new download of the start of a span, or else the one under way that has it.
func (c *Cache) claim(folder string, wanted span) (_ *download, first bool) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	for _, other := range c.fetching[folder] {
		if other.has(wanted.start) {
			return other, false
		}
		wanted.end = gapEnd(wanted, []span{other.span})
	}
	own := &download{wanted, make(chan struct{})}
	c.fetching[folder] = append(c.fetching[folder], own)
	return own, true
}

func (c *Cache) release(folder string, own *download) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.fetching[folder] = slices.DeleteFunc(c.fetching[folder], func(d *download) bool { return d == own }); len(c.fetching[folder]) == 0 {
		delete(c.fetching, folder)
	}
	close(own.done)
}
