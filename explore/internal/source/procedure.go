package source

import (
	"context"

	"lakeglass/explore/internal/vector"
)

// Procedural is a TableKind or LoggedKind that offers procedures on its tables.
type Procedural interface {
	Connector
	Procedures() []Procedure
}

// Procedure is what CALL runs. Its first argument, "table", is always the table that offers it. It only reads.
type Procedure struct {
	Name, Doc string
	// Parameters follow the table, and may all be left out.
	Parameters []Parameter
	// RowsOnly says that it needs no files. It then takes a view too, and its Snapshot has only a Schema.
	RowsOnly bool
	Plan     func(ctx context.Context, call *Call) (*Answer, error)
}

type Parameter struct {
	Name string
	Kind ParameterKind
}

// ParameterKind says how an argument is written, and which parts of an Argument then hold it.
type ParameterKind string

const (
	TextParameter    ParameterKind = "text"           // Value
	NumberParameter  ParameterKind = "number"         // Value, a bigint of 0 or more
	FlagParameter    ParameterKind = "boolean"        // Value
	ColumnsParameter ParameterKind = "columns"        // Columns, of the call's table
	TargetParameter  ParameterKind = "table(columns)" // From, and Columns of that table or view if it lists some
)

// Argument is the value for a Parameter. Column names are exact.
type Argument struct {
	Value   vector.Scalar
	Columns []string
	// From is how a FROM clause names a table, with any version.
	From   string
	Schema []vector.Field
}

// Call is one use of a procedure.
type Call struct {
	// Name is the table's, and From is how a FROM clause names this version of it.
	Name, From string
	Snapshot   *Snapshot
	// Metadata is the name of the table's _metadata column.
	Metadata string
	Files    FileOpener
	// Arguments lacks those that were left out or are NULL.
	Arguments map[string]*Argument
	// Condition checks a boolean expression over the table's columns. The label names it in an error.
	// It returns the expression as it is safe to put in a query, and the columns that it reads.
	Condition func(label, text string) (sql string, columns []string, err error)
	// Trace runs a query to its end, and returns what it read.
	Trace func(ctx context.Context, query string) (*Footprint, error)
}

// Answer is a query, which the engine runs like any other, or else rows that are known already.
type Answer struct {
	Query  string
	Fields []vector.Field
	Rows   [][]vector.Scalar
	// Batch, if set, takes the place of Rows, which are costly when there are many.
	Batch   *vector.Batch
	Notices []string
}
