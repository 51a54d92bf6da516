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
}
