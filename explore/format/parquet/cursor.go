package parquet

import (
	"context"
	"fmt"
	"math/bits"

	"lakeglass/explore/internal/pace"
	"lakeglass/explore/internal/source"
)

// cursor moves forwards through the pages of a chunk. An entry is a pair of
// levels: a value, a NULL, or an empty list.
type cursor struct {
	chunk
	reader  *source.Reader
	stream  *source.Stream
	buffers buffers

	directory directory
	learnt    bool
	// dictionaryFirst is set while the stream has yet to deliver the dictionary page.
	dictionaryFirst bool
	dictionary      *dictionary

	next          int64 // the offset of the page after this one
	entriesBefore int64 // that page
	row           int64 // the next to start
	planned       []source.RowRange
	prefix        prefix

	page       page
	left       int // entries in the page
	reps, defs hybrid
	data       []byte // the page's values, still compressed in version 2
	inflated   []byte
}

func (c *cursor) open(ctx context.Context, r *source.Reader, rows []source.RowRange) (err error) {
	c.reader, c.buffers = r, buffers{account: r.Memory, pooled: true}
	if err := c.check(r); err != nil {
		return err
	}
	if c.directory, err = c.chunk.directory(ctx, r, rows); err != nil {
		return err
	}
	c.planned = rows
	pages := c.bytes()
	var ranges []source.ByteRange
	if d := c.cachedDictionary(r); d != nil {
		if err := c.hold(d); err != nil {
			return err
		}
		if c.dictionaryAt() == pages.Start {
			pages.Start = d.end
		}
	} else if starts := c.directory.starts; len(starts) == 0 {
		c.dictionaryFirst = c.dictionaryAt() == pages.Start && (len(rows) == 0 || !c.likelyPlain(rows[0].Start))
	} else if c.dictionaryAt() < starts[0].offset && len(rows) > 0 {
		// Later pages may be plain, and then the dictionary is fetched only if one needs it.
		first := int64(c.directory.before(rows[0].Start))
		if c.dictionaryFirst = c.dictionaryOnly() || first == 0 || c.directory.indexed && first < c.codedPages; c.dictionaryFirst {
			ranges = append(ranges, source.ByteRange{Start: pages.Start, End: starts[0].offset})
		}
	}
	c.next, c.stream = pages.Start, r.Stream(c.directory.plan(ranges, rows, pages))
	return nil
}

// likelyPlain guesses that a row lies past the pages that need the dictionary.
func (c *chunk) likelyPlain(row int64) bool {
	return c.codedPages < c.dataPages && float64(row)*float64(c.dataPages) > float64(c.rows)*float64(c.codedPages+1)
}

// hold charges for a dictionary while it is in use, since the cache may drop it.
func (c *cursor) hold(d *dictionary) error {
	c.dictionary = d
	if d == nil {
		return nil
	}
	return c.buffers.reserve(d.withNull.Memory())
}

func (c *cursor) needDictionary(ctx context.Context) error {
	if c.dictionary != nil {
		return nil
	}
	d, err := c.fetchDictionary(ctx, c.reader)
	if err != nil {
		return err
	}
	if d == nil {
		return damaged("a page refers to a dictionary, but there is none")
	}
	return c.hold(d)
}

func (c *cursor) close() {
	if c.stream != nil {
		c.stream.Close()
	}
	c.buffers.release()
	if c.learnt && len(c.directory.starts) > 1 {
		key := c.key(c.reader, walkedPart)
		if known, _ := c.reader.Cache.Get(key).(directory); len(known.starts) < len(c.directory.starts) {
			c.reader.Cache.Put(key, c.directory, c.directory.memory())
		}
	}
}

// jump goes to the last known page that starts at or before row, if that is ahead.
func (c *cursor) jump(ctx context.Context, row int64) error {
	if c.dictionaryFirst {
		c.dictionaryFirst = false
		d, err := c.readDictionary(ctx, c.reader, c.stream)
		if err != nil {
			return err
		}
		if d != nil {
			c.next = d.end
		}
		if err := c.hold(d); err != nil {
			return err
		}
	}
	if i := c.directory.before(row); i >= 0 && c.directory.starts[i].offset >= c.next {
		start := c.directory.starts[i]
		c.next, c.row, c.entriesBefore, c.left = start.offset, start.row, start.values, 0
	}
	return nil
}

func (c *cursor) morePages() bool {
	if c.directory.indexed {
		return c.next < c.directory.end
	}
	// Old writers understate a chunk's size, so the count of entries comes first.
	return c.entriesBefore < c.values || c.leaf.maxRep == 0 && c.next < c.bytes().End
}

// nextStartsRow reports whether the next page is known to begin with a new row.
func (c *cursor) nextStartsRow() bool {
	i := c.directory.before(c.row)
	return c.directory.indexed || i >= 0 && c.directory.starts[i].offset == c.next
}

// nextHeader reads on to the header of a data page that is not empty.
func (c *cursor) nextHeader(ctx context.Context) error {
	for {
		if err := pace.Check(ctx); err != nil {
			return err
		}
		if !c.morePages() {
			return damaged("its pages end after %d of %d rows", c.row, c.rows)
		}
		if err := c.page.readHeader(ctx, c.reader, c.stream, c.next); err != nil {
			return err
		}
		c.next = c.page.end
		if c.page.kind == dictionaryPage && c.page.offset != c.dictionaryAt() {
			return damaged("there is a dictionary page out of place at offset %d", c.page.offset)
		}
		if c.page.isData() && c.page.values > 0 {
			c.entriesBefore += int64(c.page.values)
			return nil
		}
	}
}

// notePage records that the current page begins with the current row.
func (c *cursor) notePage() {
	if c.directory.learn(pageStart{c.page.offset, c.row, c.entriesBefore - int64(c.page.values)}) {
		c.learnt = true
	}
}

// checkRows fails if the current page, with that many rows, does not fit the row group or its index.
func (c *cursor) checkRows(rows int) error {
	end := c.row + int64(rows)
	if end > c.rows {
		return damaged("its pages hold more than the %d rows of the row group", c.rows)
	}
	if !c.directory.indexed {
		return nil
	}
	indexedEnd := c.rows
	if next := c.directory.before(c.row) + 1; next < len(c.directory.starts) {
		indexedEnd = c.directory.starts[next].row
	}
	if end != indexedEnd {
		return damaged("the page at offset %d does not match the offset index", c.page.offset)
	}
	return nil
}

// loadPage reads the body of the current page and finds its levels.
func (c *cursor) loadPage(ctx context.Context) error {
	p := &c.page
	body, err := p.readBody(ctx, c.stream)
	if err != nil {
		return err
	}
	c.left, c.prefix.end = p.values, c.row+int64(p.values)
	if p.kind == dataPageV2 {
		if p.repSize+p.defSize > len(body) {
			return errShortPage
		}
		c.reps.reset(body[:p.repSize], bits.Len8(c.leaf.maxRep))
		c.defs.reset(body[p.repSize:][:p.defSize], bits.Len8(c.leaf.maxDef))
		c.data = body[p.repSize+p.defSize:]
		return nil
	}
	if c.loadPrefix(body) {
		return nil
	}
	if body, err = c.codec.decompress(&c.buffers, &c.inflated, body, p.uncompressedSize); err != nil {
		return err
	}
	if body, err = cutLevels(&c.reps, body, p.repEncoding, c.leaf.maxRep, p.values); err != nil {
		return err
	}
	c.data, err = cutLevels(&c.defs, body, p.defEncoding, c.leaf.maxDef, p.values)
	return err
}

// pageValues returns the encoded values of the current page.
func (c *cursor) pageValues() ([]byte, error) {
	p := &c.page
	size := p.uncompressedSize - p.repSize - p.defSize
	// Old Arrow flagged every page as uncompressed, so the sizes must agree with the flag.
	if p.kind == dataPage || p.plainBody && size == len(c.data) || len(c.data) == 0 {
		return c.data, nil
	}
	return c.codec.decompress(&c.buffers, &c.inflated, c.data, size)
}

// cutLevels points levels at the start of a version 1 page and returns the rest.
func cutLevels(levels *hybrid, body []byte, e encoding, highest uint8, entries int) ([]byte, error) {
	width := bits.Len8(highest)
	switch {
	case highest == 0:
		return body, nil
	case e == rle:
		runs, rest, err := cutPrefixed(body)
		levels.reset(runs, width)
		return rest, err
	case e == bitPacked:
		size := (entries*width + 7) / 8
		if size > len(body) {
			return nil, errShortPage
		}
		levels.resetPacked(body[:size], width, true)
		return body[size:], nil
	}
	return nil, fmt.Errorf("encoding %v is not supported for levels", e)
}
