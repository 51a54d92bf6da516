// Package scan turns files into batches: it prunes, decodes late, fills in
// what a file lacks, and keeps decoded columns for the next query.
package scan

import (
	"lakeglass/explore/internal/source"
	"lakeglass/explore/internal/vector"
)

// Column is a table's column, or a struct member inside one, in the table's type.
type Column struct {
	Path source.Path
	Type *vector.Type
	// Hidden marks a column that is no part of the table. Its path is one of
	// the names below, or names a source.Note. A file that has no such thing gives NULL.
	Hidden bool
}

// The hidden columns that a scan works out itself.
const (
	FilePath   = "file_path"
	RowIndex   = "row_index"
	RowID      = "row_id"
	RowVersion = "row_commit_version"
)

// HiddenColumn returns the hidden column that a field names.
func HiddenColumn(field vector.Field) Column {
	return Column{Path: source.Path{field.Name}, Type: field.Type, Hidden: true}
}

// ColumnsOf returns the whole columns of a schema.
func ColumnsOf(schema []vector.Field) []Column {
	columns := make([]Column, len(schema))
	for i, field := range schema {
		columns[i] = Column{Path: source.Path{field.Name}, Type: field.Type}
	}
	return columns
}
