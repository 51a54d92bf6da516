package source

import (
	"context"
	"maps"
	"slices"
	"time"

	"lakeglass/explore/internal/vector"
)

// Versioned is a Table with a history. Its errors name the table, the cause, and the versions that can be read.
type Versioned interface {
	Table
	At(ctx context.Context, point Point) (*Snapshot, error)
	// History lists every commit that the log still has, oldest first.
	History(ctx context.Context) (*History, error)
	Changes(ctx context.Context, request ChangeRequest) (*ChangeLog, error)
	// Refresh takes in the commits made since the table was opened. Until then nothing above sees them.
	Refresh(ctx context.Context) error
	// Readable says, as the end of a message about a missing file, why files
	// may be gone and which versions still have all of theirs.
	Readable(ctx context.Context) (string, error)
}

// Branching is a Versioned table whose history is a tree, with names for some of its versions.
// Its versions are ids, in no order, and a range of them runs along the commits' parents.
type Branching interface {
	Versioned
	// Branching only marks the table.
	Branching()
}

// Point is a place in a history: a time if ByTime is set, and otherwise a version.
type Point struct {
	Version int64
	// Ref, for a Branching table, takes the place of Version: a version as text, a branch or a tag.
	Ref    string
	Time   time.Time
	ByTime bool
	// Exclusive, in a bound of a range, leaves out the commit that the point names.
	Exclusive bool
}

// Property is a named value, in a list sorted by name.
type Property struct{ Name, Value string }

// Properties lists the entries of a map.
func Properties(values map[string]string) (properties []Property) {
	for _, name := range slices.Sorted(maps.Keys(values)) {
		properties = append(properties, Property{name, values[name]})
	}
	return properties
}

// Detail is what a version states about the table, beyond its columns' names and types.
type Detail struct {
	Format                string // "delta" or "iceberg"
	ID, Name, Description string
	Version               int64 // or Unknown, before the first commit
	// Modified is this version's time, by Clock. Either time is zero if the table does not say.
	Created, Modified      time.Time
	Clock                  string
	Partitions, Clustering []string // dotted names, or transforms of them
	// Key is the columns that the table says identify a row.
	Key                     []string
	Properties, Constraints []Property
	// Invariants are conditions like Constraints, each under the name of the column that states it.
	Invariants []Property
	// NotNullMembers are the struct members that may not be NULL.
	NotNullMembers []Path
	ReaderVersion  int
	WriterVersion  int
	Features       []string
	// Columns follows the snapshot's Schema.
	Columns []ColumnDetail
	// TracksRows says that every file has a Lineage.
	TracksRows bool
}

// ColumnDetail holds SQL expressions and phrases, each empty if the column has none.
type ColumnDetail struct {
	// ID stays the same when the column is renamed.
	ID                                    string
	Comment, Default, Generated, Identity string
	NotNull                               bool
}

// History is a table's commits.
type History struct {
	Commits []Commit
	Notices []string
}

// Commit is one step of a history. Counts may be Unknown.
type Commit struct {
	Version int64
	Time    time.Time
	// Clock names where Time comes from: "in-commit timestamp", "file time", "commit info" or "provider".
	Clock                           string
	Operation, User, Engine, Remark string
	Parameters, Metrics             []Property
	// The rows are those of the files added and removed, net of their deletes; a
	// file that only got another deletion vector counts by the difference, as neither added nor removed.
	FilesAdded, FilesRemoved, RowsAdded, RowsRemoved int64
	// Rows is the table's size after the commit.
	Rows int64
	// DataChange is false for a commit that left every row as it was, such as a compaction.
	DataChange, SchemaChanged bool
	// Unreadable is empty, or says in a word or two why this version cannot be read: "vacuumed".
	Unreadable string
	// Branch is nil unless the table is Branching.
	Branch *Branch
}

// Branch places a commit in a tree of them.
type Branch struct {
	// Parent is Unknown for a first commit. The history may no longer have it.
	Parent int64
	// Current says that the latest version is this one or descends from it.
	Current bool
	// Refs are the names for this version, each with its sort: "branch" or "tag".
	Refs []Property
}

// ChangeRequest is a range of commits. A starting time names the first commit at
// or after it, and an ending time the last at or before it. To is nil for the latest.
type ChangeRequest struct {
	From Point
	To   *Point
	// Raw says that the feed will be shown as it is, so the schema follows the format's rule for that.
	Raw bool
}

// ChangeLog is the files that a range of commits added and removed. An exclusive bound may leave no commits.
type ChangeLog struct {
	// Schema is that of the last version, unless the request was Raw. Every file is mapped to it.
	Schema  []vector.Field
	Commits []FileChanges // oldest first
	// ID names the table and the range, for as long as their content is the same.
	ID string
	// TracksRows says that every added and removed file has a Lineage.
	TracksRows bool
	// Key is the columns, by their places in Schema, that the table says identify a row.
	Key []int
	// MovesUnknown says that the commits may have rearranged files which Moved does not list.
	MovesUnknown bool
	Notices      []string
}

// ChangeType is the column in which a change data file states what each row is.
const ChangeType = "_change_type"

// FileChanges is one commit's part of a ChangeLog.
type FileChanges struct {
	Version int64
	Time    time.Time
	// Added and Removed have the Deletes that the file had in the table. A file
	// whose Deletes changed is in both, with the same Object.
	Added, Removed []*DataFile
	// Moved has the files that the commit only rearranged.
	Moved struct{ Added, Removed []*DataFile }
	// Stated is the change data files, whose Mapping also finds ChangeType.
	Stated []*DataFile
	// Quiet says that the writer reports no changed row, although it rewrote files.
	Quiet bool
}
