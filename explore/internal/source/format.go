package source

import (
	"context"

	"lakeglass/explore/internal/expr"
	"lakeglass/explore/internal/vector"
)

// Path leads from a top-level column down through struct members, by exact names.
type Path []string

// RowRange is the rows from Start up to End, counted from the start of a chunk.
type RowRange struct{ Start, End int64 }

// Format opens files of one kind. Errors, here and below, state the cause
// and the column; the engine adds the file's name.
type Format interface {
	Connector
	// Claims reports whether a file's name says that it is in this format.
	Claims(name string) bool
	// Open reads a file's metadata and no more. It returns a *ForeignError if
	// the content is plainly something else, as opposed to damaged.
	Open(ctx context.Context, r *Reader) (File, error)
}

// ForeignError says that a file is not in the format that tried it.
type ForeignError struct{ Reason string }

func (e *ForeignError) Error() string { return e.Reason }

// File is the metadata of an open file. It outlives the Reader that opened it
// and is safe for concurrent use. Paths are always ones that Schema has.
type File interface {
	// Schema has no two fields of one name at any level.
	Schema() []vector.Field
	// Chunks is the number of row groups.
	Chunks() int
	Rows(chunk int) int64
	Stats(chunk int, path Path) expr.Stats
	// DecodedSize estimates the memory that a column of a chunk takes once decoded.
	DecodedSize(chunk int, path Path) int64
	// Memory estimates what the File itself holds.
	Memory() int64

	// Zones returns statistics for consecutive parts of a chunk, or nil if the file has none.
	Zones(ctx context.Context, r *Reader, chunk int, path Path) ([]Zone, error)
	// MayContain is false only if a Bloom filter proves that none of the
	// values, which have the column's type and are not NULL, is in the chunk.
	MayContain(ctx context.Context, r *Reader, chunk int, path Path, values []vector.Scalar) (bool, error)
	// Dictionary returns a flat vector with every value that the chunk can
	// hold, NULL included if it can occur, or nil if there is no such list.
	Dictionary(ctx context.Context, r *Reader, chunk int, path Path) (*vector.Vector, error)
	// Extents guesses the byte ranges that a Decoder of these rows will start
	// with, so that those of neighbouring columns can be read together.
	Extents(r *Reader, chunk int, path Path, rows RowRange) []ByteRange
	// Decoder plans the byte ranges that the given rows need and returns their
	// decoder. The row ranges are sorted, apart and not empty.
	Decoder(ctx context.Context, r *Reader, chunk int, path Path, rows []RowRange) (Decoder, error)
}

// ForeseeingDecoder is a Decoder that, once open, knows more of what it will read than Extents could.
type ForeseeingDecoder interface {
	// Foresee appends about the bytes that reading some of its planned rows will take. It is called before any Read.
	Foresee(ranges []ByteRange, rows []RowRange) []ByteRange
}

// Zone is a part of a chunk, such as a page, with its own statistics.
type Zone struct {
	RowRange
	Stats expr.Stats
}

// Decoder reads one column of one chunk, forwards. Decoders of one Reader may run concurrently.
type Decoder interface {
	// Read decodes rows, which lie inside one planned range and after those of
	// the last call. If pick is not nil, the result has only those of them,
	// ascending and counted from rows.Start. A member of a NULL struct is
	// NULL. The vector is good until the next call.
	Read(ctx context.Context, rows RowRange, pick []int32) (*vector.Vector, error)
	// Close returns borrowed buffers and closes streams.
	Close()
}
