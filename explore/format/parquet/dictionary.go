package parquet

import (
	"context"
	"fmt"

	"lakeglass/explore/internal/source"
	"lakeglass/explore/internal/vector"
)

// dictionary is a chunk's decoded dictionary page. It never changes.
type dictionary struct {
	// entries are the page's. Vectors point at withNull, which shares their
	// buffers and ends with a NULL if the column can have one.
	entries, withNull *vector.Vector
	end               int64 // of the page
}

const dictionaryPart = "parquet dictionary"

func (f *file) Dictionary(ctx context.Context, r *source.Reader, group int, path source.Path) (*vector.Vector, error) {
	l := f.root.find(path).leaf
	if l == nil || l.typ.Kind == vector.Null {
		return nil, nil
	}
	c := f.chunk(group, l)
	if c.rows == 0 || !c.dictionaryOnly() {
		return nil, nil
	}
	if err := c.check(r); err != nil {
		return nil, c.explain(err)
	}
	d := c.cachedDictionary(r)
	if d == nil {
		var err error
		if d, err = c.fetchDictionary(ctx, r); err != nil || d == nil {
			return nil, c.explain(err)
		}
	}
	if f.nulls(l, c.statistics.nulls, c.rows) == 0 {
		return d.entries, nil
	}
	return d.withNull, nil
}

func (c *chunk) cachedDictionary(r *source.Reader) *dictionary {
	d, _ := r.Cache.Get(c.key(r, dictionaryPart)).(*dictionary)
	return d
}

// fetchDictionary reads the dictionary page by itself.
func (c *chunk) fetchDictionary(ctx context.Context, r *source.Reader) (*dictionary, error) {
	place := source.ByteRange{Start: c.dictionaryAt(), End: c.dataOffset}
	if place.End <= place.Start {
		const likelyHeader = 256
		place.End = place.Start + likelyHeader
	}
	stream := r.Stream([]source.ByteRange{place})
	defer stream.Close()
	return c.readDictionary(ctx, r, stream)
}

// readDictionary decodes and caches the dictionary, or returns nil if the chunk has none.
func (c *chunk) readDictionary(ctx context.Context, r *source.Reader, stream *source.Stream) (*dictionary, error) {
	var p page
	if err := p.readHeader(ctx, r, stream, c.dictionaryAt()); err != nil || p.kind != dictionaryPage {
		return nil, err
	}
	if p.encoding != plain && !p.encoding.coded() {
		return nil, fmt.Errorf("encoding %v is not supported for a dictionary", p.encoding)
	}
	body, err := p.readBody(ctx, stream)
	if err != nil {
		return nil, err
	}
	scratch, lasting := buffers{account: r.Memory, pooled: true}, buffers{account: r.Memory}
	defer scratch.release()
	defer lasting.release()
	if body, err = c.codec.decompress(&scratch, new([]byte), body, p.uncompressedSize); err != nil {
		return nil, err
	}
	all, err := c.leaf.decodeDictionary(&scratch, &lasting, body, p.values)
	if err != nil {
		return nil, err
	}
	d := &dictionary{entries: all, withNull: all, end: p.end}
	if c.leaf.maxDef > 0 {
		entries := *all
		d.entries = &entries
		all.AppendNulls(1)
	}
	// A scan that goes through the chunk caches its values without such a dictionary.
	if r.ReadAhead > 0 && source.IsCachedFlat(all, c.rows) {
		r.Cache.Offer(c.key(r, dictionaryPart), d, all.Memory())
	} else {
		r.Cache.Put(c.key(r, dictionaryPart), d, all.Memory())
	}
	return d, nil
}

// decodeDictionary returns n plain values, with room for one more.
func (l *leaf) decodeDictionary(scratch, lasting *buffers, data []byte, n int) (*vector.Vector, error) {
	leastBits := 8 * l.width
	switch l.physical {
	case boolean:
		leastBits = 1
	case byteArray:
		leastBits = 32
	}
	if n > 8*len(data)/leastBits {
		return nil, damaged("a dictionary of %d bytes is said to have %d entries", len(data), n)
	}
	entries, size := vector.New(l.typ), (n+1)*l.convertedSize()
	if l.typ.Storage() == vector.Bytes {
		if err := lasting.growInts(&entries.Offsets, n+1); err != nil {
			return nil, err
		}
		// A NULL takes no bytes here, however wide the schema says that values are.
		if size = n * l.convertedSize(); l.convert == nil {
			size = len(data) - 4*n
		}
	}
	if err := lasting.grow(&entries.Data, size); err != nil {
		return nil, err
	}
	values := valueReader{leaf: l, buffers: scratch}
	if err := values.open(plain, data, n); err != nil {
		return nil, err
	}
	// With all the room that it needs, entries takes nothing from the pool.
	return entries, values.read(entries, n, nil)
}
