package exec

import (
	"slices"

	"lakeglass/explore/internal/expr"
	"lakeglass/explore/internal/vector"
)

// The inputs of the sources below have neither an order nor a limit, and
// expressions refer to their outputs by index.

// JoinKind says which rows a join gives.
type JoinKind uint8

const (
	Inner JoinKind = iota
	LeftOuter
	RightOuter
	FullOuter
	Semi   // the left rows that have a match
	Anti   // the left rows that have none
	Mark   // every left row, and whether it has a match
	Single // LeftOuter, in which a second match is an error
)

// Pairs reports whether the join gives the right side's columns.
func (k JoinKind) Pairs() bool { return k != Semi && k != Anti && k != Mark }

// Join has the left input's columns, the right's, and then a mark, which is NULL in any other kind than Mark.
type Join struct {
	Kind        JoinKind
	Left, Right *Query
	Keys        []JoinKey
	// Condition holds further conjuncts, over both inputs' columns.
	Condition []*expr.Expr
	// BuildLeft makes the hash table of the left input. Single does not allow it.
	BuildLeft bool
	// Partitions lists the keys by which both inputs are partitioned tables.
	Partitions []Partitioning
}

// JoinKey is an expression over each input, both of one type.
type JoinKey struct {
	Left, Right *expr.Expr
	NullSafe    bool
}

// Union has the rows of each input in turn.
type Union struct{ Inputs []*Query }

// Expand gives each row once for each list of expressions.
type Expand struct {
	Input *Query
	Lists [][]*expr.Expr
}

// Generate gives each row once for each element of an array or map, or as often
// as a bigint says. It adds two columns: the element's place, and the element.
type Generate struct {
	Input *Query
	Arg   *expr.Expr
	// Outer keeps a row without elements.
	Outer bool
}

// Numbered adds a bigint that rises through its input, with gaps.
type Numbered struct{ Input *Query }

// Window adds a column for each call.
type Window struct {
	Input       *Query
	PartitionBy []*expr.Expr
	Order       []SortKey
	Calls       []WindowCall
}

// Series is one column of the bigints from 0 up to Rows.
type Series struct{ Rows int64 }

var (
	booleanType = vector.Of(vector.Boolean)
	bigintType  = vector.Of(vector.Int64)
)

func (j *Join) Types() []*vector.Type {
	return slices.Concat(j.Left.Types(), j.Right.Types(), []*vector.Type{booleanType})
}

func (u *Union) Types() []*vector.Type    { return u.Inputs[0].Types() }
func (e *Expand) Types() []*vector.Type   { return typesOf(e.Lists[0]) }
func (n *Numbered) Types() []*vector.Type { return append(n.Input.Types(), bigintType) }
func (*Series) Types() []*vector.Type     { return []*vector.Type{bigintType} }

func (g *Generate) Types() []*vector.Type {
	return append(g.Input.Types(), vector.Of(vector.Int32), ElementType(g.Arg.Type))
}

// ElementType is the type of the last column of a Generate with such an argument.
func ElementType(arg *vector.Type) *vector.Type {
	if arg.Storage() == vector.Lists {
		return arg.Element()
	}
	return vector.Of(vector.Null)
}

func (w *Window) Types() []*vector.Type {
	types := w.Input.Types()
	for _, call := range w.Calls {
		types = append(types, call.Type())
	}
	return types
}

// Inputs returns the pipelines that a source reads.
func Inputs(s Source) (inputs []*Pipeline) {
	switch s := s.(type) {
	case *Query:
		return []*Pipeline{&s.Pipeline}
	case *Aggregate:
		return []*Pipeline{&s.Input}
	case *Join:
		return []*Pipeline{&s.Left.Pipeline, &s.Right.Pipeline}
	case *Union:
		for _, input := range s.Inputs {
			inputs = append(inputs, &input.Pipeline)
		}
	case *Expand:
		return []*Pipeline{&s.Input.Pipeline}
	case *Generate:
		return []*Pipeline{&s.Input.Pipeline}
	case *Numbered:
		return []*Pipeline{&s.Input.Pipeline}
	case *Shared:
		return []*Pipeline{&s.Input.Pipeline}
	case *Recursive:
		return []*Pipeline{&s.Anchor.Pipeline, &s.Step.Pipeline}
	case *Window:
		return []*Pipeline{&s.Input.Pipeline}
	}
	return inputs
}
