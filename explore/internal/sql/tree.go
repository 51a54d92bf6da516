// Package sql parses Spark SQL into a syntax tree with positions. It knows
// nothing of tables, types or functions.
package sql

// Span is a range of bytes in the statement's text.
type Span struct{ Start, End int }

func (s Span) Place() Span { return s }

// Node is any part of the tree.
type Node interface{ Place() Span }

// Identifier is one name, without its quotes. An absent one has an empty span.
type Identifier struct {
	Span
	Text  string
	Quote byte // 0, '`' or '"'
}

// Given reports whether an optional identifier was written.
func (i Identifier) Given() bool { return i.End > i.Start }

// Statement is a *Query, *Explain, *Describe, *Show, *CreateView, *DropView or *CallProcedure.
type Statement interface{ Node }

type Explain struct {
	Span
	Analyze   bool
	Steps     bool
	Cost      bool
	Statement Statement
}

// Describe has either a Table or a Query.
type Describe struct {
	Span
	Aspect Identifier // HISTORY, DETAIL, EXTENDED or FORMATTED
	Table  *Table
	Query  *Query
}

type Show struct {
	Span
	What string // in upper case, such as "TABLES"
	In   *Name
	Like *Literal
}

type CreateView struct {
	Span
	Replace, Temporary, IfNotExists bool
	Name                            *Name
	Columns                         []Identifier
	Query                           *Query
}

type DropView struct {
	Span
	IfExists bool
	Name     *Name
}

type CallProcedure struct {
	Span
	Name *Name
	Args []Expr
}

// Query is a body with the clauses that apply to its whole result.
type Query struct {
	Span
	Recursive     Identifier
	With          []CommonTable
	Body          Body
	OrderBy       []SortKey
	Limit, Offset Expr
	// AfterOrder is the empty place where ORDER BY ends, or would stand.
	AfterOrder Span
}

type CommonTable struct {
	Alias Alias
	Query *Query
}

// Alias renames a relation and, if Columns is not empty, its columns.
type Alias struct {
	Name    Identifier
	Columns []Identifier
}

// SortKey has Spark's default for NullsLast filled in. ORDER BY ALL is the name "all".
type SortKey struct {
	Expr                  Expr
	Descending, NullsLast bool
}

// Body is a *Select, *Values, *SetOperation or a *Query in parentheses.
type Body interface{ Node }

type Select struct {
	Span
	Distinct bool
	Items    []Item
	From     Relation
	Where    Expr
	// GroupBy may hold *Grouping. GROUP BY ALL is the name "all".
	GroupBy []Expr
	Having  Expr
	Windows []*Window
	Qualify Expr
}

// Item is an entry of a select list. Columns names the outputs of a generator such as explode.
type Item struct {
	Expr    Expr
	Alias   Identifier
	Columns []Identifier
	// AfterExpr is the empty place after Expr and any parentheses around it.
	AfterExpr Span
}

type Values struct {
	Span
	Rows []*Row
}

// SetOperation's span is that of its keywords.
type SetOperation struct {
	Span
	Op          string // "UNION", "INTERSECT" or "EXCEPT"
	All         bool
	Left, Right Body
}

// Relation is a *Table, *Query, *Values, *Describe, table function (*Call), *Aliased, *Sample, *Lateral or *Join.
type Relation interface{ Node }

type Table struct {
	Span
	Name    *Name
	AsOf    *Version
	Changes *Changes
}

// Version is a point in a table's history.
type Version struct {
	Span
	Timestamp, Exclusive bool
	Value                Expr
}

type Changes struct {
	Span
	From, To *Version
	Options  []*NamedArgument
}

type Aliased struct {
	Span
	Relation Relation
	Alias    Alias
}

// Sample's span is that of the TABLESAMPLE clause.
type Sample struct {
	Span
	Relation     Relation
	Percent      bool // otherwise Amount counts rows
	Amount, Seed Expr
}

// Lateral is a relation that sees the columns to its left.
// LATERAL VIEW is a join with one.
type Lateral struct {
	Span
	Relation Relation
}

// Join's span is that of its keywords, or of the comma.
type Join struct {
	Span
	Kind        string // "INNER", "CROSS", "LEFT", "RIGHT", "FULL", "SEMI" or "ANTI"
	Natural     bool
	Left, Right Relation
	On          Expr
	Using       []Identifier
}

// Expr is one of the types below.
type Expr interface{ Node }

// LiteralKind says how a literal was written.
type LiteralKind uint8

const (
	Null    LiteralKind = iota
	Boolean             // Text is "true" or "false"
	Number              // Type is the suffix, if there is one
	String              // Text has its escapes resolved
	Binary              // Text is the bytes
	Typed               // Type is the word before the string; an interval's Text is like "1 year 2 month"
)

type Literal struct {
	Span
	Kind LiteralKind
	Type string // in upper case
	Text string
}

// Name is a table, or a column with its qualifier and struct members.
type Name struct {
	Span
	Parts []Identifier
}

type Star struct {
	Span
	Qualifier []Identifier
	Except    []*Name
}

// Parameter is :name, or ? with an empty name.
type Parameter struct {
	Span
	Name string
}

// Operation applies an operator. Op is its symbol, or one of: and, or, not,
// negative, positive, div, between, in, like, ilike, rlike (these three also
// with " any" or " all"), isnull, istrue, isfalse, isunknown, exists, subscript.
type Operation struct {
	Span
	Op      string
	Negated bool
	Args    []Expr
}

// Call is a function call. Forms such as EXTRACT(a FROM b) become ordinary calls.
type Call struct {
	Span
	Name        Identifier
	Distinct    bool
	Args        []Expr
	WithinGroup []SortKey
	Filter      Expr
	Nulls       Identifier // IGNORE or RESPECT
	Over        *Window
}

// Window is a definition in the WINDOW clause, which has a Name, or what follows OVER.
type Window struct {
	Span
	Name, Base  Identifier
	PartitionBy []Expr
	OrderBy     []SortKey
	Frame       *Frame
}

type Frame struct {
	Range    bool // otherwise ROWS
	From, To FrameBound
}

// FrameBound is the current row if Direction is 0, and otherwise unbounded if Distance is nil.
type FrameBound struct {
	Direction int // -1 for PRECEDING, 1 for FOLLOWING
	Distance  Expr
}

type Case struct {
	Span
	Operand Expr
	Whens   []When
	Else    Expr
}

type When struct{ Condition, Result Expr }

type Cast struct {
	Span
	Expr Expr
	Type *Type
	Try  bool
}

// Type is a type's name with its (parameters) or <fields>.
type Type struct {
	Span
	Name       string // in lower case
	Parameters []int
	Fields     []TypeField
}

type TypeField struct {
	Name string
	Type *Type
}

// Member takes a struct member of something other than a name.
type Member struct {
	Span
	Expr Expr
	Name Identifier
}

// VariantPath is v:a.b[0]. Each step is a String or Number literal.
type VariantPath struct {
	Span
	Expr  Expr
	Steps []*Literal
}

type Subquery struct {
	Span
	Query *Query
}

type Row struct {
	Span
	Items []Expr
}

type Lambda struct {
	Span
	Parameters []Identifier
	Body       Expr
}

type NamedArgument struct {
	Span
	Name  Identifier
	Value Expr
}

// Grouping is an entry of GROUP BY that makes several grouping sets.
type Grouping struct {
	Span
	Kind  string // "ROLLUP", "CUBE" or "GROUPING SETS"
	Items []Expr
}
