package source

import (
	"context"
	"slices"

	"lakeglass/explore/internal/expr"
	"lakeglass/explore/internal/vector"
)

// FooterLender is a FileOpener that opens a data file as a scan does: by the size that its table states, and through the cache.
type FooterLender interface {
	Footer(ctx context.Context, file *DataFile, use func(File, *Reader) error) error
}

// Inspectable is a File that can say where its bytes go.
type Inspectable interface {
	// Inspect reads nothing. The Inspection's functions may, through this Reader.
	Inspect(r *Reader) (*Inspection, error)
}

// Inspection describes how a file is stored. Its functions take the places of a chunk and of one of Columns.
type Inspection struct {
	Writer  string
	Footer  ByteRange
	Columns []StoredColumn
	// Chunk may leave out Encodings and Stats unless it is asked for details, since a file can have millions.
	Chunk func(chunk, column int, details bool) StoredChunk
	Pages func(ctx context.Context, chunk, column int) ([]Page, error)
	// Tree is nil unless the format has a tree of layouts. For AllColumns it reads nothing, and so leaves Encodings out.
	Tree func(ctx context.Context, column int) ([]LayoutNode, error)
}

const AllColumns = -1

// StoredColumn is the smallest part of a schema that has bytes of its own.
type StoredColumn struct {
	// Steps lead to it through the Fields of the file's types. There are none for bytes that all columns share.
	Steps []vector.Field
	// Name is as the format spells it, and Physical is the format's own type, if it has one.
	Name, Physical string
}

// Meets reports whether the column has any of the values at a path.
func (c *StoredColumn) Meets(path Path) bool {
	n := min(len(path), len(c.Steps))
	return slices.EqualFunc(path[:n], c.Steps[:n], func(name string, step vector.Field) bool { return name == step.Name })
}

// StoredChunk is one column of one chunk. Counts may be Unknown.
type StoredChunk struct {
	// Indexes are page indexes or zone maps. A Bloom filter whose size is not stated is an empty range.
	Data, Indexes, Bloom             []ByteRange
	Values, Uncompressed, Dictionary int64
	Codec                            string
	Encodings                        []string
	// Stats has the bounds that the engine relies on, and IgnoredBounds says that the file states others.
	Stats         expr.Stats
	IgnoredBounds bool
}

// Page is a page, or a zone, which has no bytes of its own. Counts may be Unknown.
type Page struct {
	Kind, Encoding                       string
	Bytes                                ByteRange
	Uncompressed, Values, FirstRow, Rows int64
	Stats                                expr.Stats
}

// LayoutNode is a node of a tree that is listed depth first.
type LayoutNode struct {
	Depth int
	// Role is what it is to its parent, and Encodings spells the tree of arrays in its segment.
	Role, Layout, Encodings string
	Rows                    int64
	// Segments are its own, without its children's.
	Segments []ByteRange
}
