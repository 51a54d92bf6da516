package expr

import "lakeglass/explore/internal/vector"

// Unknown stands for a count that a file does not state.
const Unknown = -1

// Stats is what a file, chunk or page states about one column.
type Stats struct {
	Rows  int64
	Nulls int64 // or Unknown
	NaNs  int64 // or Unknown; always 0 unless the column is a float

	// Min and Max enclose every value that is neither NULL nor NaN, and are
	// never NaN themselves. Writers truncate strings, so bounds can always
	// prune, but can answer MIN or MAX only when exact.
	HasBounds          bool
	Min, Max           vector.Scalar
	MinExact, MaxExact bool

	// Admits, if set, is false for values that are certainly absent, such as those of another bucket.
	Admits func(vector.Scalar) bool
}

// NoStats says nothing but the number of rows.
func NoStats(rows int64) Stats { return Stats{Rows: rows, Nulls: Unknown, NaNs: Unknown} }

// Verdict is what statistics prove about a filter.
type Verdict uint8

const (
	Maybe  Verdict = iota
	Never          // no row passes
	Always         // every row passes
)
