package parquet

import (
	"lakeglass/explore/internal/kernel"
	"lakeglass/explore/internal/zstd"
)

// prefixMargin covers the levels, and a codec's last block or element that does not fit.
const prefixMargin = 192 << 10

// loadPrefix decompresses only the start of a version 1 page of plain values
// when the planned rows end early in it: some writers put a whole column chunk
// in one page. It reports whether the start proved to hold all those rows.
func (c *cursor) loadPrefix(body []byte) bool {
	p, l := &c.page, c.leaf
	rows := c.rowsEnd - c.row
	if p.encoding != plain || l.maxRep > 0 || l.physical == boolean || rows <= 0 || rows >= int64(p.values) ||
		c.codec != snappyCodec && c.codec != zstdCodec {
		return false
	}
	size := int(int64(p.uncompressedSize)*rows/int64(p.values))/8*9 + prefixMargin
	if size > p.uncompressedSize/4*3 || size/greatestRatio[c.codec] > len(body) {
		return false
	}
	prefix, err := c.buffers.resize(&c.inflated, size+zstd.Slack)
	if err != nil {
		return false
	}
	if c.codec == zstdCodec {
		prefix = prefix[:zstd.DecodePrefix(prefix[:size], body)]
	} else {
		prefix = prefix[:kernel.UnsnappyPrefix(prefix[:size], body)]
	}
	if c.data, err = cutLevels(&c.defs, prefix, p.defEncoding, l.maxDef, p.values); err != nil {
		return false
	}
	// Counting NULLs as values errs on the safe side.
	if l.physical == byteArray {
		_, enough := kernel.SkipPrefixed(c.data, int(rows))
		return enough
	}
	return int64(len(c.data)) >= rows*int64(l.width)
}
