package source

import (
	"context"

	"lakeglass/explore/internal/memory"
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

// LoggedKind makes tables of folders in which a log names the data files, so
// that those are never listed. These kinds are asked before any TableKind.
type LoggedKind interface {
	Connector
	// OpenFolder returns nil and no error if the folder is not this kind of table.
	OpenFolder(ctx context.Context, folder Folder, files FileOpener) (Table, error)
	// Marks reports whether the folder has this kind's log, without reading it.
	Marks(ctx context.Context, folder Folder) bool
}

// FileOpener lets a table read its files through the engine's stores, formats
// and caches. Errors name the file. Its methods are safe for concurrent use.
type FileOpener interface {
	// Describe reads a file's metadata in the named format or, if that is "", in the one that its content has.
	Describe(ctx context.Context, object Object, format string) (*DataFile, []vector.Field, error)
	// Bytes lends a file's Reader for the length of a call.
	Bytes(ctx context.Context, object Object, use func(*Reader) error) error
	// Columns lends a file of the named format, such as a checkpoint, for the length of a call.
	Columns(ctx context.Context, object Object, format string, use func(File, *Reader) error) error
	// Deleted counts the rows that a file's Deletes name, by reading them.
	Deleted(ctx context.Context, file *DataFile) (int64, error)
	// Budget is where a table reserves for what it keeps.
	Budget() *memory.Budget
}

// Table is an open table. Its methods are safe for concurrent use.
type Table interface {
	// Snapshot waits for the whole table. A Versioned one gives its latest version.
	Snapshot(ctx context.Context) (*Snapshot, error)
	// Preview returns what has loaded so far, or the error that ended the loading.
	Preview() (*Snapshot, error)
	Close()
}

// Snapshot is the schema and files of a table at one moment. It never changes.
type Snapshot struct {
	Schema []vector.Field
	Files  []*DataFile
	// List is set in an outline, whose Files are nil. It returns the same version with the files that a scan may need.
	List func(ctx context.Context, hint Hint) (*Snapshot, error)
	// Unlisted counts the files that an outline or a hint has left out, as far as that is known.
	Unlisted int
	// Totals, if set, is what an outline knows of all its files.
	Totals *Totals
	// Pending counts the files that a preview lacks.
	Pending int
	// Partial says that the rows end with the head of a text file, and that types may yet widen.
	Partial bool
	// Expect is set if it is Partial. It names the columns that a statement will read throughout, once the survey is over.
	Expect  func(columns []string)
	Skipped []Skipped
	// Detail is nil unless the table is Versioned.
	Detail *Detail
	// Notices are sentences that must be shown with any answer from this snapshot.
	Notices []string
	// Distant is set, in place of Files, for a table on a Cluster.
	Distant *Distant
}

// Totals are as Snapshot's methods of these names.
type Totals struct{ Rows, Bytes int64 }

// Skipped is a listed file that is no part of the table.
type Skipped struct{ Path, Reason string }

// Rows is the number of rows net of deletes, or Unknown if some file does not state it.
func (s *Snapshot) Rows() (rows int64) {
	if s.Totals != nil {
		return s.Totals.Rows
	} else if s.List != nil {
		return Unknown
	}
	for _, file := range s.Files {
		live := file.LiveRows()
		if live == Unknown {
			return Unknown
		}
		rows += live
	}
	return rows
}

// Bytes is the size of the files that state theirs.
func (s *Snapshot) Bytes() (bytes int64) {
	if s.Totals != nil {
		return s.Totals.Bytes
	}
	for _, file := range s.Files {
		bytes += max(file.Size, 0)
	}
	return bytes
}
