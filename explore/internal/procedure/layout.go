package procedure

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"lakeglass/explore/internal/pace"
	"lakeglass/explore/internal/source"
	spelling "lakeglass/explore/internal/text"
)

func layoutProcedures() []source.Procedure {
	file, partition := source.Parameter{Name: "file", Kind: source.TextParameter}, source.Parameter{Name: "partition", Kind: source.TextParameter}
	rowGroup, column := source.Parameter{Name: "row_group", Kind: source.NumberParameter}, source.Parameter{Name: "column", Kind: source.TextParameter}
	query, reads := source.Parameter{Name: "query", Kind: source.TextParameter}, source.Parameter{Name: "reads", Kind: source.TextParameter}
	define := func(name, doc string, list func(*layout, context.Context) (*source.Answer, error), narrowing ...source.Parameter) source.Procedure {
		plan := func(ctx context.Context, call *source.Call) (*source.Answer, error) {
			l, err := newLayout(ctx, call)
			if err != nil {
				return nil, err
			}
			return list(l, ctx)
		}
		return source.Procedure{Name: name, Doc: doc, Plan: plan, Parameters: slices.Concat([]source.Parameter{file}, narrowing, []source.Parameter{partition, query, reads})}
	}
	return []source.Procedure{
		define("layout_files", "Lists the data files with their partitions, sizes and rows, without opening them.", (*layout).listFiles),
		define("layout_sections", "Divides the files' bytes into data, indexes, Bloom filters and footers.", (*layout).listSections),
		define("layout_columns", "Sums each stored column's bytes, and lists its encodings and codecs.", (*layout).listColumns),
		define("layout_row_groups", "Lists the row groups with their rows and bytes.", (*layout).listRowGroups),
		define("layout_chunks", "Lists each column of each row group, with its encodings, statistics and Bloom filter.", (*layout).listChunks, column, rowGroup),
		define("layout_pages", "Lists Parquet's pages or Vortex's zones, with their statistics.", (*layout).listPages, column, rowGroup),
		define("layout_tree", "Lists a Vortex file's tree of layouts; for one column, with its encodings.", (*layout).listTree, column),
	}
}

// layout is one call of a layout procedure.
type layout struct {
	*source.Call
	files []*source.DataFile
	// footprint is nil unless the call asks what a query read.
	footprint *source.Footprint
}

func newLayout(ctx context.Context, call *source.Call) (l *layout, err error) {
	l = &layout{Call: call, files: call.Snapshot.Files}
	if name, given := l.text("file"); given {
		if l.keep(func(f *source.DataFile) bool { return f.Object.Name == name }); len(l.files) == 0 {
			return nil, fmt.Errorf("%s has no file %q; layout_files lists them", call.Name, name)
		}
	}
	if name, given := l.text("partition"); given {
		if l.keep(func(f *source.DataFile) bool { return partitionOf(f) == name }); len(l.files) == 0 {
			return nil, fmt.Errorf("%s has no partition %q; layout_files lists them", call.Name, name)
		}
	}
	query, traced := l.text("query")
	switch reads, recorded := l.text("reads"); {
	case traced && recorded:
		return nil, errors.New("give query or reads, not both")
	case traced:
		if l.footprint, err = call.Trace(ctx, query); err != nil {
			return nil, fmt.Errorf("in the argument query: %w", err)
		}
	case recorded:
		if l.footprint, err = source.ParseFootprint(reads); err != nil {
			return nil, fmt.Errorf("the argument reads is for the page, and %w; try query => 'SELECT ...'", err)
		}
	}
	return l, nil
}

func (l *layout) text(parameter string) (value string, given bool) {
	if argument := l.Arguments[parameter]; argument != nil {
		return string(argument.Value.Bytes), true
	}
	return "", false
}

func (l *layout) keep(wanted func(*source.DataFile) bool) {
	l.files = slices.DeleteFunc(slices.Clone(l.files), func(f *source.DataFile) bool { return !wanted(f) })
}

// partitionOf spells a file's partition values as Hive's folders do. It is empty for a file that has none.
func partitionOf(file *source.DataFile) string {
	var parts []string
	for _, p := range file.Partitions {
		parts = append(parts, p.Transform.Of(strings.Join(p.Column, "."))+"="+spelling.Scalar(p.Value))
	}
	if parts == nil {
		for _, c := range file.Constants {
			parts = append(parts, c.Column+"="+spelling.Scalar(c.Value))
		}
	}
	return strings.Join(parts, "/")
}

func (l *layout) listFiles(ctx context.Context) (*source.Answer, error) {
	out := l.newListing("file_path string, format string, partition string, size_bytes bigint, stored_rows bigint, deleted_rows bigint, row_groups bigint", "needed boolean, read_bytes bigint, read_map string")
	defer out.close()
	for _, file := range l.files {
		deleted, groups := int64(0), int64(source.Unknown)
		if file.Deletes != nil {
			deleted = file.Deletes.Len()
		}
		// The chunks of a text file are the engine's own.
		if file.ChunkRows != nil && file.Layout == nil {
			groups = int64(len(file.ChunkRows))
		}
		read, needs := l.readsOf(file)
		all := source.ByteRange{End: file.Size}
		if file.Size == source.Unknown && len(read) > 0 {
			all.End = read[len(read)-1].End
		}
		out.add(file.Object.Name, file.Format, orNull(partitionOf(file)), file.Size, file.Rows, deleted, groups, len(needs) > 0, read.Within(all), readMap(read, all))
		if err := errors.Join(out.err, pace.Check(ctx)); err != nil {
			return nil, err
		}
	}
	return out.answer()
}

func (l *layout) readsOf(file *source.DataFile) (source.Ranges, []source.Need) {
	if l.footprint == nil {
		return nil, nil
	}
	return l.footprint.Of(file.Object)
}

// mapSlices is how many equal slices a read_map cuts bytes into.
const mapSlices = 100

// readMap lays ranges end to end, and has a digit for each slice: 0 if none of it was read, 9 if all was, and 1 to 8 between.
func readMap(read source.Ranges, ranges ...source.ByteRange) string {
	digits, size := []byte(strings.Repeat("0", mapSlices)), sizeOf(ranges)
	if size <= 0 || read.Within(ranges...) == 0 {
		return string(digits)
	}
	edge := func(i int64) int64 { return size/mapSlices*i + size%mapSlices*i/mapSlices }
	for i := range int64(mapSlices) {
		start, end := edge(i), max(edge(i+1), edge(i)+1)
		var found, before int64
		for _, r := range ranges {
			if length := r.End - r.Start; start < before+length && end > before {
				found += read.Within(source.ByteRange{Start: r.Start + max(start-before, 0), End: r.Start + min(end-before, length)})
			}
			before += r.End - r.Start
		}
		if found > 0 {
			digits[i] += byte(1 + 8*found/(end-start))
		}
	}
	return string(digits)
}
