package source

import (
	"context"

	"lakeglass/explore/internal/memory"
	"lakeglass/explore/internal/scratch"
)

// Container is a Format or a Store whose files are zips that can hold several tables. Formats are asked first.
type Container interface {
	// Parts returns the tables in a listing's one file, or none if the file is not of its kind.
	Parts(ctx context.Context, r *Reader, listing Listing) ([]Part, error)
}

// Part is a table in a Container's file.
type Part struct {
	// Key tells it from the file's other parts.
	Key string
	// Suffix, if set, follows the file's name in that of the table.
	Suffix  string
	Listing Listing
	// Folder takes the place of those two for a table with a log.
	Folder Folder
}

// Layer makes, for one session, a Store whose files lie inside those of the other stores.
type Layer interface {
	Connector
	Over(beneath Beneath) Store
}

// Beneath is what a Layer reads with.
type Beneath interface {
	// Lend lends a file's Reader for the length of a call.
	Lend(object Object, size int64, use func(*Reader) error) error
	// Kept is as memory.Budget's Kept.
	Kept() memory.Cache
	Temporary(ctx context.Context) (scratch.File, error)
}
