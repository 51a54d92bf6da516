package deltalog

import (
	"context"
	"time"
)

// Log is the log of an open Delta table. Paths are decoded, and a deletion vector is Inline or AtPath.
type Log interface {
	Latest() int64
	// Until finds the last version made at or before a time, and Since the first made at or after it.
	Until(ctx context.Context, when time.Time) (int64, error)
	Since(ctx context.Context, when time.Time) (int64, error)
	// State returns a version, with all its files as Added if they are wanted.
	State(ctx context.Context, version int64, withFiles bool) (Commit, error)
	// Commits leaves out the files that were only rearranged.
	Commits(ctx context.Context, first, last int64) ([]Commit, error)
}

// Commit is a version. Its Protocol and Metadata are those in force, and the same pointers as in the commit before unless they changed.
type Commit struct {
	Version                    int64
	Time                       time.Time
	Protocol                   *Protocol
	Metadata                   *Metadata
	Added, Removed, ChangeData []File
	// Quiet says that the writer reports no changed row, although it rewrote files.
	Quiet bool
}

// Of returns the log of a table in an *explore.Session, or nil if it has none. Package explore sets it.
var Of func(session any, table string) Log
