package vortex

import (
	"context"
	"slices"

	"lakeglass/explore/internal/filelimit"
	"lakeglass/explore/internal/source"
	"lakeglass/explore/internal/vector"
)

// The parts of the footer, by their slots in the postscript.
const (
	dtypePart = iota
	layoutPart
	statisticsPart
	idsPart
	footerParts
)

// loneColumn names the one column of a file whose root is not a struct.
const loneColumn = "value"

// readFooter returns the parts that a postscript points to, taking what it can from the file's tail.
func readFooter(ctx context.Context, r *source.Reader, postscript table, tail []byte) (parts [footerParts][]byte) {
	var places [footerParts]source.ByteRange
	whole := source.ByteRange{Start: r.Size}
	for i := range places {
		part := postscript.child(i)
		if !part.present() {
			continue
		}
		if part.child(3).number(0, 1) != 0 || part.child(4).present() {
			must(contentError("compressed or encrypted Vortex footers are not supported"))
		}
		offset, length := int64(part.number(0, 8)), int64(part.number(1, 4))
		must(r.CheckRange(offset, length))
		places[i] = source.ByteRange{Start: offset, End: offset + length}
		whole = source.ByteRange{Start: min(whole.Start, offset), End: max(whole.End, offset+length)}
	}
	size := max(whole.End-whole.Start, 0)
	must(filelimit.CheckSize("its footer", size, filelimit.Footer))
	must(r.Memory.Reserve(size))
	defer r.Memory.Release(size)
	footer, tailStart := make([]byte, size), r.Size-int64(len(tail))
	missing := min(max(tailStart-whole.Start, 0), size)
	copy(footer[missing:], tail[max(whole.Start-tailStart, 0):])
	must(r.ReadAt(ctx, footer[:missing], whole.Start))
	for i, place := range places {
		if place.End > place.Start {
			parts[i] = slices.Clip(footer[place.Start-whole.Start : place.End-whole.Start])
		}
	}
	return parts
}

// file is an open Vortex file. It has no row groups, so it is one chunk.
type file struct {
	root       *dtype
	schema     []vector.Field
	layout     table
	statistics table
	rows       int
	// arrayIDs and layoutIDs name encodings whether or not the file uses them.
	arrayIDs, layoutIDs []string
	segments            []byte
	// columns holds each column's layout once something has needed it.
	columns layouts
	memory  int64
}

func parseFooter(r *source.Reader, parts [footerParts][]byte) *file {
	if parts[dtypePart] == nil {
		must(contentError("it was written without its schema, which only the program that wrote it knows"))
	}
	need(parts[layoutPart] != nil && parts[idsPart] != nil, "its footer is incomplete")
	// A parsed type takes this many times its bytes, and a parsed layout about as many.
	const growth = 8
	f := &file{layout: rootTable(parts[layoutPart])}
	f.memory = int64(growth*(len(parts[dtypePart])+len(parts[layoutPart])) + len(parts[statisticsPart]) + len(parts[idsPart]))
	must(r.Memory.Reserve(f.memory))
	defer r.Memory.Release(f.memory)
	f.root = allowanceFor(parts[dtypePart]).dtype(rootTable(parts[dtypePart]), 0)
	if f.schema = f.root.typ.Fields; f.root.kind != structKind {
		f.schema = []vector.Field{{Name: loneColumn, Type: f.root.typ}}
	}
	ids := rootTable(parts[idsPart])
	f.arrayIDs, f.layoutIDs, f.segments = idsAt(ids, 0), idsAt(ids, 1), ids.items(2, segmentEntry)
	f.rows = toCount(f.layout.number(1, 8))
	must(filelimit.CheckCount("it", int64(f.rows), "rows", filelimit.Rows))
	if parts[statisticsPart] != nil {
		optional(func() { f.statistics = rootTable(parts[statisticsPart]) })
	}
	return f
}

func idsAt(footer table, slot int) []string {
	// An id is referred to by 16 bits.
	ids := make([]string, min(footer.count(slot), 1<<16))
	for i := range ids {
		id := footer.item(slot, i).items(0, 1)
		ids[i] = string(id[:min(len(id), 200)])
	}
	return ids
}

func (f *file) Schema() []vector.Field { return f.schema }
func (f *file) Chunks() int            { return min(f.rows, 1) }
func (f *file) Rows(int) int64         { return int64(f.rows) }
func (f *file) Memory() int64          { return f.memory }

// MayContain has nothing to go by: the stable editions have no Bloom filters.
func (f *file) MayContain(context.Context, *source.Reader, int, source.Path, []vector.Scalar) (bool, error) {
	return true, nil
}

// dtypeOf returns the root's dtype, narrowed to a column or a member of one.
func (f *file) dtypeOf(path source.Path) *dtype {
	if f.root.kind != structKind {
		path = path[1:]
	}
	return f.root.project(path)
}
