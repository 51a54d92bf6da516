package procedure

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"lakeglass/explore/internal/expr"
	"lakeglass/explore/internal/pace"
	"lakeglass/explore/internal/source"
	spelling "lakeglass/explore/internal/text"
)

// eachColumn visits the columns that the call names, or all of them, file by file.
func (l *layout) eachColumn(ctx context.Context, out *listing, visit func(ctx context.Context, f *storedFile, columns []int) error) error {
	name, named := l.text("column")
	var found, looked bool
	err := l.eachFile(ctx, out, func(ctx context.Context, f *storedFile) error {
		var columns []int
		for i := range f.names {
			if !named || f.names[i] == name {
				columns = append(columns, i)
			}
		}
		found, looked = found || columns != nil, true
		return visit(ctx, f, columns)
	})
	if err == nil && named && looked && !found {
		return fmt.Errorf("no stored column %q; layout_columns lists them", name)
	}
	return err
}

// eachNamedChunk visits the column chunks that the call names.
func (l *layout) eachNamedChunk(ctx context.Context, out *listing, visit func(ctx context.Context, f *storedFile, chunk, column int) error) error {
	only, most := l.Arguments["row_group"], -1
	err := l.eachColumn(ctx, out, func(ctx context.Context, f *storedFile, columns []int) error {
		most = max(most, f.footer.Chunks())
		for chunk := range f.footer.Chunks() {
			if only != nil && only.Value.Int != int64(chunk) {
				continue
			}
			for _, column := range columns {
				if err := cmp.Or(visit(ctx, f, chunk, column), out.err, pace.Check(ctx)); err != nil {
					return err
				}
			}
		}
		return nil
	})
	if err == nil && only != nil && most >= 0 && only.Value.Int >= int64(most) {
		return fmt.Errorf("no row group %d: they count from 0, and no file here has more than %d", only.Value.Int, most)
	}
	return err
}

func boundsOf(stats expr.Stats) (low, high any) {
	if !stats.HasBounds {
		return nil, nil
	}
	return spelling.Scalar(stats.Min), spelling.Scalar(stats.Max)
}

func trustIn(stored *source.StoredChunk) string {
	switch stats := stored.Stats; {
	case stats.HasBounds && stats.MinExact && stats.MaxExact:
		return "exact"
	case stats.HasBounds:
		return "loose"
	case stored.IgnoredBounds:
		return "ignored"
	}
	return "none"
}

func (l *layout) listChunks(ctx context.Context) (*source.Answer, error) {
	out := l.newListing("file_path string, row_group bigint, column_index bigint, column_name string, stored_name string, data_type string, physical_type string, codec string, encodings string, "+
		"file_offset bigint, stored_bytes bigint, uncompressed_bytes bigint, dictionary_bytes bigint, stored_values bigint, null_count bigint, "+
		"min_value string, max_value string, bounds string, index_bytes bigint, bloom_filter boolean, bloom_filter_bytes bigint",
		"needed boolean, read_bytes bigint, read_map string")
	defer out.close()
	return out.answerUnless(l.eachNamedChunk(ctx, out, func(_ context.Context, f *storedFile, chunk, column int) error {
		c := f.Chunk(chunk, column, true)
		low, high := boundsOf(c.Stats)
		out.add(f.name, chunk, column, f.names[column], orNull(f.Columns[column].Name), orNull(f.typeOf(column)), orNull(f.Columns[column].Physical), orNull(c.Codec), words(c.Encodings).cell(),
			offsetOf(c.Data...), sizeOf(c.Data), c.Uncompressed, c.Dictionary, c.Values, c.Stats.Nulls,
			low, high, trustIn(&c), sizeOf(c.Indexes), len(c.Bloom) > 0, cmp.Or(sizeOf(c.Bloom), source.Unknown),
			f.needed(chunk, column), f.read.Within(c.Data...), readMap(f.read, c.Data...))
		return nil
	}))
}

func offsetOf(ranges ...source.ByteRange) int64 {
	if sizeOf(ranges) == 0 {
		return source.Unknown
	}
	return spanOf(ranges...).Start
}

func (l *layout) listPages(ctx context.Context) (*source.Answer, error) {
	out := l.newListing("file_path string, row_group bigint, column_name string, page bigint, page_type string, encoding string, file_offset bigint, stored_bytes bigint, "+
		"uncompressed_bytes bigint, stored_values bigint, first_row bigint, stored_rows bigint, null_count bigint, min_value string, max_value string",
		"read_bytes bigint, read_map string")
	defer out.close()
	return out.answerUnless(l.eachNamedChunk(ctx, out, func(ctx context.Context, f *storedFile, chunk, column int) error {
		pages, err := f.Pages(ctx, chunk, column)
		for i, p := range pages {
			low, high := boundsOf(p.Stats)
			out.add(f.name, chunk, f.names[column], i, p.Kind, orNull(p.Encoding), offsetOf(p.Bytes), cmp.Or(p.Bytes.End-p.Bytes.Start, source.Unknown),
				p.Uncompressed, p.Values, p.FirstRow, p.Rows, p.Stats.Nulls, low, high, f.read.Within(p.Bytes), readMap(f.read, p.Bytes))
		}
		return err
	}))
}

func (l *layout) listTree(ctx context.Context) (*source.Answer, error) {
	out := l.newListing("file_path string, node bigint, parent bigint, depth bigint, role string, layout string, stored_rows bigint, file_offset bigint, stored_bytes bigint, encodings string",
		"read_bytes bigint")
	defer out.close()
	return out.answerUnless(l.eachColumn(ctx, out, func(ctx context.Context, f *storedFile, columns []int) error {
		if f.Tree == nil {
			out.notices = []string{"Only Vortex files have a tree of layouts."}
			return nil
		}
		if l.Arguments["column"] == nil {
			columns = []int{source.AllColumns}
		}
		var nodes []source.LayoutNode
		for _, column := range columns {
			more, err := f.Tree(ctx, column)
			if nodes = append(nodes, more...); err != nil {
				return err
			}
		}
		addTree(out, f, nodes)
		return nil
	}))
}

// addTree gives each node the bytes of all below it.
func addTree(out *listing, f *storedFile, nodes []source.LayoutNode) {
	parents, sums := make([]int, len(nodes)), make([]section, len(nodes))
	for i, n := range nodes {
		for parents[i] = i - 1; parents[i] >= 0 && nodes[parents[i]].Depth >= n.Depth; {
			parents[i] = parents[parents[i]]
		}
	}
	for i, n := range slices.Backward(nodes) {
		if sums[i].add(f, n.Segments...); parents[i] >= 0 {
			sums[parents[i]].size += sums[i].size
			sums[parents[i]].read += sums[i].read
		}
	}
	for i, n := range nodes {
		out.add(f.name, i, parents[i], n.Depth-nodes[0].Depth, n.Role, n.Layout, n.Rows, offsetOf(n.Segments...), sums[i].size, orNull(n.Encodings), sums[i].read)
	}
}
