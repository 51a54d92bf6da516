package parquet

import (
	"cmp"
	"context"
	"math/bits"
	"slices"
	"strings"
	"unsafe"

	"lakeglass/explore/internal/expr"
	"lakeglass/explore/internal/memory"
	"lakeglass/explore/internal/pace"
	"lakeglass/explore/internal/source"
	"lakeglass/explore/internal/vector"
)

var pageKinds = []string{"DATA_PAGE", "INDEX_PAGE", "DICTIONARY_PAGE", "DATA_PAGE_V2"}

func (f *file) Inspect(r *source.Reader) (*source.Inspection, error) {
	found := &source.Inspection{
		Writer: f.writer, Footer: source.ByteRange{Start: r.Size - trailerSize - int64(len(f.footer)), End: r.Size},
		Columns: make([]source.StoredColumn, len(f.leaves)), Chunk: f.inspectChunk,
		Pages: func(ctx context.Context, group, column int) ([]source.Page, error) {
			c := f.chunk(group, f.leaves[column])
			pages, err := f.inspectPages(ctx, r, &c)
			return pages, c.explain(err)
		},
	}
	for i, l := range f.leaves {
		found.Columns[i] = source.StoredColumn{Name: strings.Join(l.path, "."), Physical: l.physical.String()}
		found.Columns[i].Steps = []vector.Field{{Name: found.Columns[i].Name, Type: l.typ}}
	}
	f.root.placeLeaves(nil, found.Columns)
	return found, nil
}

// placeLeaves gives each stored column below the node its steps.
func (n *node) placeLeaves(steps []vector.Field, columns []source.StoredColumn) {
	if n.leaf != nil {
		columns[n.leaf.index].Steps = steps
	}
	for i, child := range n.children {
		if i < len(n.typ.Fields) {
			child.placeLeaves(append(slices.Clip(steps), n.typ.Fields[i]), columns)
		} else { // a variant's stored struct
			child.placeLeaves(steps, columns)
		}
	}
}

func (e extent) bytes() []source.ByteRange {
	if e.offset <= 0 {
		return nil
	}
	return []source.ByteRange{{Start: e.offset, End: e.offset + max(e.length, 0)}}
}

func (f *file) inspectChunk(group, column int, details bool) source.StoredChunk {
	c := f.chunk(group, f.leaves[column])
	stored := source.StoredChunk{
		Indexes: append(c.columnIndex.bytes(), c.offsetIndex.bytes()...), Bloom: c.bloom.bytes(),
		Values: c.values, Uncompressed: c.uncompressedSize, Dictionary: source.Unknown, Codec: c.codec.String(),
	}
	if len(c.external) == 0 && c.compressedSize > 0 {
		stored.Data = []source.ByteRange{c.bytes()}
	}
	if c.dictionaryOffset > 0 && c.dataOffset > c.dictionaryOffset {
		stored.Dictionary = c.dataOffset - c.dictionaryOffset
	}
	if !details {
		return stored
	}
	stored.Encodings = make([]string, 0, bits.OnesCount64(c.encodings))
	for rest := c.encodings; rest != 0; rest &= rest - 1 {
		stored.Encodings = append(stored.Encodings, encoding(bits.TrailingZeros64(rest)).String())
	}
	stored.Stats = f.statedStats(&c, &c.statistics, c.values)
	stored.IgnoredBounds = !stored.Stats.HasBounds && (c.statistics.min.value != nil || c.statistics.signedMin != nil)
	return stored
}

// statedStats has the bounds that can be relied on, and the count of NULLs as it was written.
func (f *file) statedStats(c *chunk, s *statistics, values int64) expr.Stats {
	stats := expr.NoStats(values)
	if c.intact() && c.leaf.typ.Kind != vector.Null {
		stats = f.interpret(c.leaf, s, values)
	}
	stats.Nulls = max(s.nulls, expr.Unknown)
	return stats
}

// inspectPages reads every header of a chunk, and as little else as it can.
func (f *file) inspectPages(ctx context.Context, r *source.Reader, c *chunk) (pages []source.Page, err error) {
	if err := c.check(r); err != nil {
		return nil, err
	}
	index, err := c.readOffsetIndex(ctx, r)
	if err != nil {
		return nil, err
	}
	var indexed []pageStatistics
	if index.indexed && c.columnIndex.offset > 0 {
		err = readExtent(ctx, r, c.columnIndex, func(data []byte) error {
			indexed = parseColumnIndex(slices.Clone(data), len(index.starts))
			return nil
		})
	}
	all := c.bytes()
	stream := r.Stream([]source.ByteRange{all})
	defer stream.Close()
	listed := memory.Tally{Account: r.Memory}
	defer listed.Release()
	var p page
	// Old writers understate a chunk's size, so its count of values says where it ends.
	for offset, values, number := all.Start, int64(0), 0; err == nil && values < c.values; offset = p.end {
		if err := p.readHeader(ctx, r, stream, offset); err != nil {
			return nil, err
		}
		found := source.Page{
			Kind: nameOf(pageKinds, p.kind), Encoding: p.encoding.String(), Bytes: source.ByteRange{Start: p.offset, End: p.end},
			Uncompressed: p.body - p.offset + int64(p.uncompressedSize), Values: int64(p.values),
			FirstRow: source.Unknown, Rows: source.Unknown, Stats: expr.NoStats(0),
		}
		if p.isData() {
			c.placeRows(&found, index.starts, number, values)
			stated := headerStatistics(ctx, stream, &p)
			if number < len(indexed) {
				if stated = indexed[number].statistics; indexed[number].onlyNulls {
					stated.min.value, stated.max.value = nil, nil
				}
			}
			found.Stats = f.statedStats(c, &stated, found.Values)
			values, number = values+found.Values, number+1
		}
		pages, err = append(pages, found), cmp.Or(listed.Spend(2*int(unsafe.Sizeof(found))), pace.Check(ctx))
	}
	return pages, err
}

// placeRows needs the offset index for a repeated column, whose values are not rows.
func (c *chunk) placeRows(p *source.Page, starts []pageStart, number int, valuesBefore int64) {
	switch {
	case c.leaf.maxRep == 0:
		p.FirstRow, p.Rows = valuesBefore, p.Values
	case number+1 < len(starts):
		p.FirstRow, p.Rows = starts[number].row, starts[number+1].row-starts[number].row
	case number < len(starts):
		p.FirstRow, p.Rows = starts[number].row, c.rows-starts[number].row
	}
}

// headerStatistics finds those that a writer without a page index may leave in a header that has just been read.
func headerStatistics(ctx context.Context, stream *source.Stream, p *page) statistics {
	stated := statistics{nulls: expr.Unknown, nans: expr.Unknown}
	data, err := stream.Bytes(ctx, p.offset, int(p.body-p.offset))
	if err != nil {
		return stated
	}
	t := thrift{data: data}
	for f := t.fields(); f.next(); {
		// Both versions give their statistics the number that they have themselves.
		if id := f.id; id == 5 || id == 8 {
			for inner := f.fields(); inner.next(); {
				if inner.id == id {
					stated.parse(inner.fields())
				}
			}
		}
	}
	return stated
}
