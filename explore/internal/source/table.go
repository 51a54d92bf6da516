package source

import (
	"context"

	"lakeglass/explore/internal/vector"
)

// TableKind makes tables of listings.
type TableKind interface {
	Connector
	// Handles reports whether the listing is this kind of table. Kinds are asked in the order given.
	Handles(listing Listing) bool
	// Open returns as soon as some rows could be shown. Loading may go on until the table is closed.
	Open(ctx context.Context, listing Listing, files FileOpener) (Table, error)
}

// FileOpener lets a table read file metadata through the engine's formats and caches.
type FileOpener interface {
	// Claimed reports whether some format takes the name for its own.
	Claimed(name string) bool
	// Describe reads a file's metadata. Errors name the file.
	Describe(ctx context.Context, object Object) (*DataFile, []vector.Field, error)
}

// Table is an open table. Its methods are safe for concurrent use.
type Table interface {
	// Snapshot waits for the whole table.
	Snapshot(ctx context.Context) (*Snapshot, error)
	// Preview returns what has loaded so far, or the error that ended the loading.
	Preview() (*Snapshot, error)
	Close()
}

// Snapshot is the schema and files of a table at one moment. It never changes.
type Snapshot struct {
	Schema []vector.Field
	Files  []*DataFile
	// Pending counts the files that a preview lacks.
	Pending int
	Skipped []Skipped
}

// Skipped is a listed file that is no part of the table.
type Skipped struct{ Path, Reason string }

// DataFile is one file of a table. Its columns map to the table's by name: one
// that it lacks is NULL, and one of a narrower type is widened.
type DataFile struct {
	Object Object
	Format string
	Size   int64
	// ChunkRows is the number of rows in each row group.
	ChunkRows []int64
	// Constants are columns with one value for the whole file, such as
	// partitions, in the table's types. They hide stored columns of the same name.
	Constants []Constant
}

// Constant is the value of a column throughout a file.
type Constant struct {
	Column string
	Value  vector.Scalar
}

func (f *DataFile) Rows() int64 {
	var rows int64
	for _, n := range f.ChunkRows {
		rows += n
	}
	return rows
}
