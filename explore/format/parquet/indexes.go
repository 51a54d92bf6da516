package parquet

import (
	"context"

	"lakeglass/explore/internal/source"
)

const (
	indexWindow     = 64 << 10
	indexWindowPart = "indexes"
)

// readIndex is readExtent for a page index. Those of all row groups lie together and are tiny,
// so where a request costs more than the bytes around one, a large file's are read and cached in windows.
func readIndex(ctx context.Context, r *source.Reader, e extent, use func([]byte) error) error {
	start := e.offset / indexWindow * indexWindow
	_, remote := r.Store.(source.RemoteStore)
	if remote || r.Store.RequestCost() < 2*indexWindow || r.Size < 64*indexWindow || r.CheckRange(e.offset, e.length) != nil ||
		e.offset+e.length > start+indexWindow {
		return readExtent(ctx, r, e, use)
	}
	key, size := r.Key(indexWindowPart, start, 0), min(indexWindow, r.Size-start)
	window, found := r.Cache.Get(key).([]byte)
	if !found {
		if !r.Cache.MakeRoom(size) {
			return readExtent(ctx, r, e, use)
		}
		window = make([]byte, size)
		if err := r.ReadAt(ctx, window, start); err != nil {
			return err
		}
		r.Cache.Put(key, window, size)
	}
	return use(window[e.offset-start:][:e.length:e.length])
}
