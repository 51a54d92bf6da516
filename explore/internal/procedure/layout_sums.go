package procedure

import (
	"context"
	"slices"
	"strings"

	"lakeglass/explore/internal/pace"
	"lakeglass/explore/internal/source"
)

// eachChunk visits every column of every row group. What it hands over is good until the next.
func (f *storedFile) eachChunk(ctx context.Context, details bool, visit func(chunk, column int, stored *source.StoredChunk)) error {
	var stored source.StoredChunk
	for chunk := range f.footer.Chunks() {
		for column := range f.Columns {
			stored = f.Chunk(chunk, column, details)
			visit(chunk, column, &stored)
		}
		if err := pace.Check(ctx); err != nil {
			return err
		}
	}
	return nil
}

// words is a set, in the order in which its members came.
type words []string

func (w *words) add(more ...string) {
	for _, word := range more {
		if word != "" && !slices.Contains(*w, word) {
			*w = append(*w, word)
		}
	}
}

func (w words) cell() any { return orNull(strings.Join(w, ", ")) }

type section struct{ size, read int64 }

func (s *section) add(f *storedFile, ranges ...source.ByteRange) {
	s.size, s.read = s.size+sizeOf(ranges), s.read+f.read.Within(ranges...)
}

func (l *layout) listSections(ctx context.Context) (*source.Answer, error) {
	out := l.newListing("section string, stored_bytes bigint, writers string", usageSchema)
	defer out.close()
	var data, indexes, blooms, footers, rest section
	var writers words
	var used usage
	err := l.eachFile(ctx, out, func(ctx context.Context, f *storedFile) error {
		writers.add(f.Writer)
		footers.add(f, f.Footer)
		rest.add(f, source.ByteRange{End: f.size})
		return f.eachChunk(ctx, false, func(chunk, column int, stored *source.StoredChunk) {
			used.add(f, chunk, column, stored)
			data.add(f, stored.Data...)
			indexes.add(f, stored.Indexes...)
			blooms.add(f, stored.Bloom...)
		})
	})
	if err != nil {
		return nil, err
	}
	if rest.size > 0 {
		for _, s := range []section{data, indexes, blooms, footers} {
			rest = section{max(rest.size-s.size, 0), max(rest.read-s.read, 0)}
		}
		out.add("data", data.size, nil, used.needed, used.cached, data.read)
		out.add("indexes", indexes.size, nil, nil, nil, indexes.read)
		out.add("bloom_filters", blooms.size, nil, nil, nil, blooms.read)
		out.add("footers", footers.size, writers.cell(), nil, nil, footers.read)
		out.add("other", rest.size, nil, nil, nil, rest.read)
	}
	return out.answer()
}

type columnKey struct {
	name    string
	inTable bool
}

type columnSums struct {
	columnKey
	usage
	types, physical, codecs, encodings             words
	size, uncompressed, values, nulls              int64
	chunks, withBounds, withIndex, withBloomFilter int64
}

func (s *columnSums) addChunk(stored *source.StoredChunk) {
	s.codecs.add(stored.Codec)
	s.encodings.add(stored.Encodings...)
	s.size, s.chunks = s.size+sizeOf(stored.Data), s.chunks+1
	s.uncompressed, s.values, s.nulls = plus(s.uncompressed, stored.Uncompressed), plus(s.values, stored.Values), plus(s.nulls, stored.Stats.Nulls)
	if stored.Stats.HasBounds {
		s.withBounds++
	}
	s.withIndex += int64(min(len(stored.Indexes), 1))
	s.withBloomFilter += int64(len(stored.Bloom))
}

func (l *layout) listColumns(ctx context.Context) (*source.Answer, error) {
	out := l.newListing("column_index bigint, column_name string, in_table boolean, data_type string, physical_type string, codecs string, encodings string, "+
		"stored_bytes bigint, uncompressed_bytes bigint, stored_values bigint, null_count bigint, "+
		"chunks bigint, chunks_with_bounds bigint, chunks_with_index bigint, chunks_with_bloom_filter bigint", usageSchema)
	defer out.close()
	var all []*columnSums
	byKey := map[columnKey]*columnSums{}
	err := l.eachFile(ctx, out, func(ctx context.Context, f *storedFile) error {
		sums := make([]*columnSums, len(f.Columns))
		for i, column := range f.Columns {
			key := columnKey{f.names[i], f.inTable[i]}
			if byKey[key] == nil {
				byKey[key] = &columnSums{columnKey: key}
				all = append(all, byKey[key])
			}
			sums[i] = byKey[key]
			sums[i].types.add(f.typeOf(i))
			sums[i].physical.add(column.Physical)
		}
		return f.eachChunk(ctx, true, func(chunk, column int, stored *source.StoredChunk) {
			sums[column].addChunk(stored)
			sums[column].add(f, chunk, column, stored)
		})
	})
	if err != nil {
		return nil, err
	}
	for i, s := range all {
		out.add(i, s.name, s.inTable, s.types.cell(), s.physical.cell(), s.codecs.cell(), s.encodings.cell(), s.size, s.uncompressed, s.values, s.nulls,
			s.chunks, s.withBounds, s.withIndex, s.withBloomFilter, s.needed, s.cached, s.read)
	}
	return out.answer()
}

type groupSums struct {
	usage
	size, uncompressed int64
	span               source.ByteRange
}

func (l *layout) listRowGroups(ctx context.Context) (*source.Answer, error) {
	out := l.newListing("file_path string, row_group bigint, first_row bigint, stored_rows bigint, file_offset bigint, stored_bytes bigint, uncompressed_bytes bigint, chunks bigint",
		usageSchema+", read_map string")
	defer out.close()
	return out.answerUnless(l.eachFile(ctx, out, func(ctx context.Context, f *storedFile) error {
		groups, first := make([]groupSums, f.footer.Chunks()), int64(0)
		err := f.eachChunk(ctx, false, func(chunk, column int, stored *source.StoredChunk) {
			g := &groups[chunk]
			g.size, g.uncompressed, g.span = g.size+sizeOf(stored.Data), plus(g.uncompressed, stored.Uncompressed), spanOf(g.span, spanOf(stored.Data...))
			g.add(f, chunk, column, stored)
		})
		for i, g := range groups {
			out.add(f.name, i, first, f.footer.Rows(i), g.span.Start, g.size, g.uncompressed, len(f.Columns), g.needed, g.cached, g.read, readMap(f.read, g.span))
			first += f.footer.Rows(i)
		}
		return err
	}))
}
