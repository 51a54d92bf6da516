package parquet

import (
	"context"

	"lakeglass/explore/internal/source"
)

const (
	indexWindow     = 64 << 10
	indexWindowPart = "indexes"
)

// indexBytes is what to read for a page index. Those of all row groups lie together and are tiny,
// so where a request costs more than the bytes around one, a large file's are read and cached in windows.
func indexBytes(r *source.Reader, e extent) (bytes source.ByteRange, isWindow bool) {
	start := e.offset / indexWindow * indexWindow
	_, remote := r.Store.(source.RemoteStore)
	if remote || r.Store.RequestCost() < 2*indexWindow || r.Size < 64*indexWindow || r.CheckRange(e.offset, e.length) != nil ||
		e.offset+e.length > start+indexWindow {
		return source.ByteRange{Start: e.offset, End: e.offset + e.length}, false
	}
	return source.ByteRange{Start: start, End: min(start+indexWindow, r.Size)}, true
}

// readIndex is readExtent for a page index.
func readIndex(ctx context.Context, r *source.Reader, e extent, use func([]byte) error) error {
	bytes, isWindow := indexBytes(r, e)
	if !isWindow {
		return readExtent(ctx, r, e, use)
	}
	start, size := bytes.Start, bytes.End-bytes.Start
	key := r.Key(indexWindowPart, start, 0)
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
