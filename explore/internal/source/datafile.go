package source

import (
	"bytes"
	"slices"
	"strings"

	"lakeglass/explore/internal/expr"
	"lakeglass/explore/internal/transform"
	"lakeglass/explore/internal/vector"
)

// Unknown stands for a count or size that nothing states.
const Unknown = expr.Unknown

// DataFile is one file of a table. A column that it lacks is NULL, and one that
// it stores in another type is converted. It never changes, so snapshots may share it.
type DataFile struct {
	Object Object
	Format string
	Size   int64 // or Unknown
	// LooseSize says that Size, and that of its delete files, may be wrong, as it is in tables that were edited by hand.
	LooseSize bool
	// Rows counts the stored rows, deleted ones too. It may be Unknown.
	Rows int64
	// ChunkRows is the number of rows in each row group, or nil if the footer has not been read.
	ChunkRows []int64
	// Layout is set for a file of a TextFormat.
	Layout *Layout
	// Constants are columns with one value for the whole file, such as
	// partitions, in the table's types. They hide stored columns of the same name.
	Constants []Constant
	// Partitions are the file's partition values, under any transform. They stay on the coordinator.
	Partitions []Partition
	// Mapping is nil if the file has the table's columns under exactly their names.
	Mapping *Mapping
	// Stats, if set, lets the file be judged without its footer.
	Stats FileStats

	// The file's rows are those in Only, or all if that is nil, less those in Deletes.
	Only, Deletes *RowSet
	// Notes are further, hidden columns.
	Notes []Note
	// Lineage is nil unless the table tracks rows.
	Lineage *Lineage
}

// Constant is the value of a column throughout a file.
type Constant struct {
	Column string
	Value  vector.Scalar
}

// Partition is what a transform makes of a column's value, throughout a file.
type Partition struct {
	Column    Path
	Transform transform.Transform
	Value     vector.Scalar
}

// Note is a column that the engine has worked out for some rows.
type Note struct {
	Column string
	// Values is constant, or has a value for each row in Only. If it is nil, a row has First plus its place in the file.
	Values *vector.Vector
	First  int64
}

// FileStats is what a table's log states about one file.
type FileStats interface {
	// Column describes a column or struct member, by the table's names and in
	// the table's type, over the rows that Deletes leaves. The engine fills in Rows.
	// A bound or count that a writer may have got wrong must be widened or left out.
	Column(path Path, t *vector.Type) expr.Stats
}

// OfSomeRows keeps what statistics still say once some of their rows are left out.
func OfSomeRows(stats expr.Stats) expr.Stats {
	stats.MinExact, stats.MaxExact = false, false
	for _, count := range []*int64{&stats.Nulls, &stats.NaNs} {
		if *count > 0 {
			*count = Unknown
		}
	}
	return stats
}

// Mapping says where a table's files keep its columns. Files share one.
type Mapping struct {
	// Columns is nil if the names are the table's. Either way, a name with no
	// exact match in a file takes one that differs only in case.
	Columns []MappedField
	// ByID matches by field id rather than by name. A file without ids is then an error, unless Aliased is set.
	ByID, Aliased bool
	// RowID and RowVersion name the hidden columns, if any, whose values override
	// a file's Lineage. Unless Columns has them, the names are those in the file.
	RowID, RowVersion string
}

// MappedField is a column or struct member. One that a Mapping leaves out is NULL.
type MappedField struct {
	Name, Stored string
	ID           int32
	// Aliases are the names by which ByID finds a stored field that has no id.
	Aliases []string
	// Default, if set, takes the place of NULL in a file that lacks the field.
	Default *vector.Scalar
	// Members follows the type's Fields: a struct's members, a list's one
	// element, or a map's one struct of key and value. Only the members of real
	// structs need Stored and ID. It may be nil where no struct lies below.
	Members []MappedField
}

// Lineage gives a row its id, FirstRowID plus its place in the file, and the version that last changed it.
type Lineage struct{ FirstRowID, Version int64 }

// RowSet refers to some rows of a file, by their places in it, as a deletion
// vector: a magic number and a 64-bit Roaring bitmap. The engine reads it when it needs it.
type RowSet struct {
	// Count is that of the vector alone.
	Count int64
	// Inline holds the vector. If it is nil, Object has Size bytes of it at
	// Offset+4, after their length and before their CRC-32, both big-endian.
	Inline       []byte
	Object       Object
	Offset, Size int64
	// Files name further rows. With them, there need be no vector.
	Files []*DeleteFile
	// Target is the BarePath of what those that list positions call the file.
	Target string
}

// DeleteFile is a file whose rows name rows of data files. Row sets share one.
type DeleteFile struct {
	Object Object
	Format string
	Size   int64
	// Key is the columns in which a row named equals a row of this file, NULL being equal to NULL.
	// The data file's Mapping finds them in both, and they need not be in the table's schema.
	// If it is nil, the file lists positions instead, in the columns below.
	Key []KeyColumn
}

// The columns of a DeleteFile that lists positions: a RowSet's Target, and a row's place in that file.
const (
	DeletedFile = "file_path"
	DeletedRow  = "pos"
)

// BarePath drops what writers of one table spell differently in a location: s3 or s3a, file:/ or file:///, a name node or none.
func BarePath(location string) string {
	if scheme, rest, found := strings.Cut(location, ":/"); found && !strings.Contains(scheme, "/") {
		if location = rest; scheme == "hdfs" && strings.HasPrefix(rest, "/") {
			_, location, _ = strings.Cut(rest[1:], "/")
		}
	}
	return strings.TrimLeft(strings.TrimPrefix(location, "./"), "/")
}

// KeyColumn is a column or struct member.
type KeyColumn struct {
	Path Path
	Type *vector.Type
}

// HasVector reports whether the set has a deletion vector.
func (s *RowSet) HasVector() bool { return s.Inline != nil || s.Object.Location != "" }

// Len is the number of rows, or Unknown where that takes reading: files may name a row twice, or none.
func (s *RowSet) Len() int64 {
	if len(s.Files) > 0 {
		return Unknown
	}
	return s.Count
}

// Same reports whether it is plain that two sets of one file have the same rows. Either may be nil.
func (s *RowSet) Same(other *RowSet) bool {
	return s == other || s != nil && other != nil &&
		s.Object.Location == other.Object.Location && s.Offset == other.Offset && bytes.Equal(s.Inline, other.Inline) &&
		slices.EqualFunc(s.Files, other.Files, func(a, b *DeleteFile) bool { return a.Object.Location == b.Object.Location })
}

// Selective reports whether the file may give the table fewer rows than it stores.
func (f *DataFile) Selective() bool { return f.Only != nil || f.Deletes != nil }

// LiveRows is the number of rows that the file gives the table, or Unknown.
func (f *DataFile) LiveRows() int64 {
	switch {
	case f.Only != nil && f.Deletes == nil:
		return f.Only.Len()
	case f.Only != nil || f.Rows == Unknown || f.Deletes != nil && f.Deletes.Len() == Unknown:
		return Unknown
	case f.Deletes != nil:
		return f.Rows - f.Deletes.Count
	}
	return f.Rows
}
