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

type aggregateCall struct {
	function exec.Function
	// args is empty for count(*), and has several entries only for a distinct count.
	args     []*expr.Expr
	distinct bool
	// name is the call as it was written.
	name string
}

type sortNode struct {
	input node
	keys  []exec.SortKey
}

type limitNode struct {
	input         node
	offset, limit int64
}

func (*scanNode) logical()      {}
func (*valuesNode) logical()    {}
func (*filterNode) logical()    {}
func (*projectNode) logical()   {}
func (*aggregateNode) logical() {}
func (*sortNode) logical()      {}
func (*limitNode) logical()     {}

// plain is the call without DISTINCT, on its first argument.
func (c aggregateCall) plain() exec.Call {
	if len(c.args) == 0 {
		return exec.Call{Function: c.function}
	}
	return exec.Call{Function: c.function, Arg: c.args[0]}
}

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
