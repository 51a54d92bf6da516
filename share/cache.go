package share

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"time"

	"lakeglass/internal/rangecache"
)

const (
	defaultCacheSize = 2 << 30
	temporaryPrefix  = "temporary-"
	// A temporary cache this old was probably left by a killed process. If not, its owner only downloads again.
	abandonedAfter = 24 * time.Hour
)

// CacheOptions are a cache's settings. The zero value keeps 2 GiB across restarts.
type CacheOptions struct {
	// Size is the most bytes to keep. Those longest unused go first.
	Size int64
	// Temporary keeps the bytes in a folder of their own, which Close removes.
	Temporary bool
	// OnFault hears of the first failure to keep something, as on a full disk. Reading goes on without the cache.
	OnFault func(error)
}

// Cache keeps downloaded byte ranges on disk, by table and file id. Clients and processes may share its folder.
// It holds no credentials, and serves only files that the provider has just listed to the client that asks.
type Cache struct {
	ranges    *rangecache.Cache
	temporary string
}

// OpenCache uses a folder, which it makes when it has something to keep.
func OpenCache(dir string, options CacheOptions) (*Cache, error) {
	c := &Cache{}
	if options.Temporary {
		removeAbandoned(dir)
		err := os.MkdirAll(dir, 0o700)
		if err == nil {
			c.temporary, err = os.MkdirTemp(dir, temporaryPrefix)
		}
		if err != nil {
			return nil, err
		}
	}
	c.ranges = rangecache.Open(cmp.Or(c.temporary, dir), cmp.Or(options.Size, defaultCacheSize), options.OnFault)
	return c, nil
}

// ReadAt fills into with what is kept of the unchanging file that a key names, fetches the rest, and says how much that was.
// A nil Cache fetches everything.
func (c *Cache) ReadAt(ctx context.Context, key string, into []byte, offset int64, fetch func(ctx context.Context, into []byte, offset int64) error) (int64, error) {
	if c != nil {
		return c.ranges.ReadAt(ctx, key, into, offset, fetch)
	}
	if err := fetch(ctx, into, offset); err != nil {
		return 0, err
	}
	return int64(len(into)), nil
}

func removeAbandoned(dir string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		ours, _ := filepath.Match(temporaryPrefix+"[0-9]*", entry.Name())
		if info, err := entry.Info(); ours && err == nil && time.Since(info.ModTime()) > abandonedAfter {
			_ = os.RemoveAll(filepath.Join(dir, entry.Name()))
		}
	}
}

// Close removes a temporary cache. Reads must have ended.
func (c *Cache) Close() error {
	if c.temporary == "" {
		return nil
	}
	return os.RemoveAll(c.temporary)
}
