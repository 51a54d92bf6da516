package vortex

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"lakeglass/explore/internal/expr"
	"lakeglass/explore/internal/filelimit"
	"lakeglass/explore/internal/pace"
	"lakeglass/explore/internal/source"
	"lakeglass/explore/internal/vector"
)

// inspection is the whole tree of layouts, unknown ones too. It needs the types only for names.
type inspection struct {
	*file
	reader *source.Reader
	nodes  []inspectedNode
	// chunks has one for each column, and then one for what they share.
	chunks []source.StoredChunk
}

type inspectedNode struct {
	source.LayoutNode
	column int
	inline []byte
}

// spot is where a layout lies in the tree.
type spot struct {
	role          string
	depth, column int
	inZones       bool
	// dtype is nil where it is not known.
	dtype *dtype
}

func (f *file) Inspect(r *source.Reader) (_ *source.Inspection, err error) {
	defer catch(&err)
	shared := len(f.schema)
	in := &inspection{file: f, reader: r, chunks: make([]source.StoredChunk, shared+1)}
	root := spot{role: "root", column: shared, dtype: f.root}
	if f.root.kind != structKind {
		root.column = 0
	}
	in.walk(allowanceFor(f.layout.Bytes), f.layout, root)

	found := &source.Inspection{Footer: source.ByteRange{Start: int64(len(magic)), End: r.Size}, Chunk: in.chunk, Pages: in.zones, Tree: in.tree}
	for i := range len(f.segments) / segmentEntry {
		found.Footer.Start = min(max(found.Footer.Start, f.segmentAt(uint64(i)).end()), r.Size)
	}
	for _, field := range f.schema {
		found.Columns = append(found.Columns, source.StoredColumn{Steps: []vector.Field{field}, Name: field.Name})
	}
	if len(in.chunks[shared].Data)+len(in.chunks[shared].Indexes) > 0 {
		found.Columns = append(found.Columns, source.StoredColumn{})
	}
	return found, nil
}

func (in *inspection) walk(a *allowance, t table, at spot) {
	a.enter(4 * len(t.items(4, 4)))
	defer a.leave()
	id, chunk := in.layoutIDs[t.number(0, 2)], &in.chunks[at.column]
	n := inspectedNode{LayoutNode: source.LayoutNode{Depth: at.depth, Role: at.role, Layout: id, Rows: int64(toCount(t.number(1, 8)))}, column: at.column}
	for index := range slices.Chunk(t.items(4, 4), 4) {
		g := in.segmentAt(little(index))
		n.Segments = append(n.Segments, source.ByteRange{Start: g.offset, End: g.end()})
	}
	if id == "vortex.flat" {
		n.inline = message(t.items(2, 1)).child(1)
	}
	in.nodes = append(in.nodes, n)
	if at.inZones {
		chunk.Indexes = append(chunk.Indexes, n.Segments...)
	} else if chunk.Data = append(chunk.Data, n.Segments...); !slices.Contains(chunk.Encodings, id) {
		chunk.Encodings = append(chunk.Encodings, id)
	}
	for i := range t.count(3) {
		in.walk(a, t.item(3, i), in.below(at, id, i, t.count(3)))
	}
}

// below places one of a layout's children.
func (in *inspection) below(parent spot, id string, i, children int) spot {
	at, d := parent, parent.dtype
	at.depth, at.role = at.depth+1, "child "+strconv.Itoa(i)
	switch {
	case id == "vortex.chunked":
		at.role = "chunk " + strconv.Itoa(i)
	case id == "vortex.dict" && i < 2:
		at.role = [...]string{"values", "codes"}[i]
	case (id == "vortex.zoned" || id == "vortex.stats") && i == 0:
		at.role = "data"
	case id == "vortex.zoned" || id == "vortex.stats":
		at.role, at.inZones, at.dtype = "zones", true, nil
	case id == "vortex.struct" && d != nil && d.kind == structKind && children >= len(d.fields):
		member := i - (children - len(d.fields))
		if at.role, at.dtype = "validity", nil; member >= 0 {
			at.role, at.dtype = d.typ.Fields[member].Name, d.fields[member]
		}
		if member >= 0 && d == in.root {
			at.column = member
		}
	default:
		at.dtype = nil
	}
	return at
}

func (in *inspection) chunk(_, column int, details bool) source.StoredChunk {
	stored := in.chunks[column]
	stored.Values, stored.Uncompressed, stored.Dictionary, stored.Stats = int64(in.rows), source.Unknown, source.Unknown, expr.NoStats(int64(in.rows))
	if details && column < len(in.schema) {
		stored.Stats = in.Stats(0, source.Path{in.schema[column].Name})
	}
	return stored
}

func (in *inspection) zones(ctx context.Context, _, column int) (pages []source.Page, err error) {
	if column == len(in.schema) {
		return nil, nil
	}
	zones, err := in.Zones(ctx, in.reader, 0, source.Path{in.schema[column].Name})
	for _, zone := range zones {
		rows := zone.End - zone.Start
		pages = append(pages, source.Page{Kind: "ZONE", Uncompressed: source.Unknown, Values: rows, FirstRow: zone.Start, Rows: rows, Stats: zone.Stats})
	}
	return pages, err
}

func (in *inspection) tree(ctx context.Context, column int) ([]source.LayoutNode, error) {
	var nodes []source.LayoutNode
	var inline [][]byte
	for _, n := range in.nodes {
		if column == source.AllColumns || n.column == column {
			nodes, inline = append(nodes, n.LayoutNode), append(inline, n.inline)
		}
	}
	if column == source.AllColumns {
		return nodes, nil
	}
	const overlap = 16
	return nodes, pace.Parallel(ctx, len(nodes), overlap, func(ctx context.Context, i int) (err error) {
		defer catch(&err)
		if n, tree := &nodes[i], inline[i]; n.Layout == "vortex.flat" && len(n.Segments) == 1 {
			if tree == nil {
				tree = in.readArrayTree(ctx, n.Segments[0])
			}
			n.Encodings = in.spell(allowanceFor(tree), rootTable(tree).child(0))
		}
		return nil
	})
}

// readArrayTree reads only the end of a segment.
func (in *inspection) readArrayTree(ctx context.Context, segment source.ByteRange) []byte {
	length := segment.End - segment.Start
	must(in.reader.CheckRange(segment.Start, length))
	tail := func(size int64) []byte {
		must(filelimit.CheckSize("a segment's description", size, filelimit.Footer))
		must(in.reader.Memory.Reserve(size))
		defer in.reader.Memory.Release(size)
		data := make([]byte, size)
		must(in.reader.ReadAt(ctx, data, segment.End-size))
		return data
	}
	const usual = 1 << 10
	data := tail(min(length, usual))
	if span := treeSpan(data, int(length)); span > len(data) {
		data = tail(int64(span))
	}
	return treeOf(data)
}

func (in *inspection) spell(a *allowance, t table) string {
	a.enter(0)
	defer a.leave()
	id, children := in.arrayIDs[t.number(0, 2)], make([]string, t.count(2))
	if len(children) == 0 {
		return id
	}
	for i := range children {
		children[i] = in.spell(a, t.item(2, i))
	}
	return id + "(" + strings.Join(children, ", ") + ")"
}
