package plan

import (
	"lakeglass/explore/internal/exec"
	"lakeglass/explore/internal/expr"

	"lakeglass/explore/internal/vector"
)

// node is a step of the logical tree, which says what is computed and not how.
// Its expressions refer to its input's columns by index. Nodes never change.
type node interface{ logical() }

// scanNode's columns are the table's first few, which have names, and then a struct of the rest.
type scanNode struct {
	table *exec.TableScan
	names []string
}

type valuesNode struct {
	names []string
	batch *vector.Batch
}

type filterNode struct {
	input     node
	condition *expr.Expr
}

type projectNode struct {
	input   node
	outputs []*expr.Expr
}

// aggregateNode's columns are its keys, then its calls. DISTINCT is one without calls.
type aggregateNode struct {
	input node
	keys  []*expr.Expr
	calls []aggregateCall
}

type sortNode struct {
	input node
	keys  []exec.SortKey
}

type limitNode struct {
	input         node
	offset, limit int64
}

// joinNode has the left columns, and then the right ones or a mark if its kind gives those. It is never a right join.
type joinNode struct {
	kind        exec.JoinKind
	left, right node
	conditions  []*expr.Expr
}

// The nodes below have the columns of their namesakes in package exec.

type unionNode struct {
	inputs []node
	// names, if set, label the columns.
	names []string
}

type expandNode struct {
	input node
	lists [][]*expr.Expr
}

type generateNode struct {
	input node
	arg   *expr.Expr
	outer bool
}

type numberNode struct{ input node }

type windowNode struct {
	input       node
	partitionBy []*expr.Expr
	order       []exec.SortKey
	call        exec.WindowCall
	name        string
	result      *vector.Type
}

type seriesNode struct{ rows int64 }

func (*joinNode) logical()      {}
func (*unionNode) logical()     {}
func (*expandNode) logical()    {}
func (*generateNode) logical()  {}
func (*numberNode) logical()    {}
func (*windowNode) logical()    {}
func (*seriesNode) logical()    {}
func (*scanNode) logical()      {}
func (*valuesNode) logical()    {}
func (*filterNode) logical()    {}
func (*projectNode) logical()   {}
func (*aggregateNode) logical() {}
func (*sortNode) logical()      {}
func (*limitNode) logical()     {}

func valuesOf(fields []vector.Field, rows [][]vector.Scalar) *relation {
	batch := &vector.Batch{Len: len(rows)}
	for i, field := range fields {
		column := vector.New(field.Type)
		for _, row := range rows {
			column.Append(row[i])
		}
		batch.Columns = append(batch.Columns, column)
	}
	return &relation{node: &valuesNode{namesOf(fields), batch}, fields: fields}
}
