package source

import "fmt"

// Limits on a schema, for every format and kind of table. docs/limits.md states them.
const (
	// MaxColumns counts nested fields too.
	MaxColumns = 100_000
	MaxNesting = 100
)

// Refusals of a schema beyond those limits.
var (
	ErrTooManyColumns = TooMany("columns and nested fields", MaxColumns)
	ErrNestedTooDeep  = fmt.Errorf("types are nested more than %d deep, which is Lakeglass's limit", MaxNesting)
)

// MaxFileRows is the most rows that a table's log is believed to have in one file. Sums of such counts cannot overflow.
const MaxFileRows = 1 << 38

// TooLarge is the refusal of something that has more bytes than a limit, which is a whole number of MiB.
func TooLarge(what string, limit int64) error {
	return fmt.Errorf("%s has more than %d MiB, which is Lakeglass's limit", what, limit>>20)
}

// TooMany is the refusal of more things than a limit.
func TooMany(things string, limit int64) error {
	return fmt.Errorf("more than %d %s, which is Lakeglass's limit", limit, things)
}
