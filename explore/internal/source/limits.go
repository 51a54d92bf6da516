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
	ErrTooManyColumns = fmt.Errorf("more than %d columns and nested fields, which is Lakeglass's limit", MaxColumns)
	ErrNestedTooDeep  = fmt.Errorf("types are nested more than %d deep, which is Lakeglass's limit", MaxNesting)
)
