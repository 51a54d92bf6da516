// Package exec runs plans: operators, exchanges between workers, and result cursors.
package exec

import (
	"context"

	"lakeglass/explore/internal/expr"
	"lakeglass/explore/internal/memory"
	"lakeglass/explore/internal/scan"
	"lakeglass/explore/internal/source"
	"lakeglass/explore/internal/vector"
)

// Source is where a stage's rows come from: a *TableScan, *Aggregate, *Query, *Values, or a type in sources.go.
type Source interface {
	// Types lists the columns that expressions over the source refer to by index.
	Types() []*vector.Type
}

// Pipeline is a source and the conditions that its rows must meet.
type Pipeline struct {
	Source Source
	// Filter holds conjuncts. Each sees only the rows that passed those before it.
	Filter []*expr.Expr
}

// NoLimit is the Limit of a query without one.
const NoLimit = -1

// Query filters, orders, cuts and projects a source. Outputs are computed only
// for rows that are fetched. Ties in the order keep the source's order.
// As the source of another stage, its rows are first stored.
type Query struct {
	Pipeline
	Order         []SortKey
	Offset, Limit int64
	Outputs       []*expr.Expr
}

// SortKey is an expression over a query's source.
type SortKey struct {
	Expr                  *expr.Expr
	Descending, NullsLast bool
}

// TableScan reads a table. A task decodes only the columns that its expressions use.
type TableScan struct {
	Name     string
	Snapshot *source.Snapshot
	Columns  []scan.Column
	// Select, if set, works out what to read of the snapshot's files when the scan starts.
	Select func(context.Context, Selection) ([]*source.DataFile, error)
	// Remark is what EXPLAIN adds to the name.
	Remark string
	// Surveyed is what the planner read of the table's metadata.
	Surveyed source.Traffic
}

// Selection is what a scan is about to be asked for, and the means to prepare it.
type Selection struct {
	Columns []scan.Column
	Filter  []*expr.Expr
	// Memory is closed with the scan.
	Memory   *memory.Account
	relation *relation
}

// Run hands emit all the rows of a query, at the scan's cost.
func (s Selection) Run(ctx context.Context, query *Query, emit func(*vector.Batch) error) error {
	return s.relation.run(ctx, query, emit)
}

func (s Selection) Sizes() Sizes { return s.relation.node.sizes }

// Shortcuts reports whether pruning and caching are allowed.
func (s Selection) Shortcuts() bool { return s.relation.node.env.Shortcuts }

// Cache is the cache of the coordinator.
func (s Selection) Cache() memory.Cache {
	if !s.Shortcuts() {
		return memory.Cache{}
	}
	return s.Memory.Budget().Cache(s.relation.job)
}

// Values is rows known at planning. It may have rows and no columns.
type Values struct {
	Batch *vector.Batch
	// Fetch, if set, brings the rows from a cluster when they are needed, and Batch has only their types.
	Fetch func(ctx context.Context, emit func(*vector.Batch) error) error
	// Label is the statement that Fetch sends.
	Label string
}

// Aggregate groups its input. Its columns are the keys, then the calls. Its
// rows come in no fixed order. Without keys it has exactly one row.
type Aggregate struct {
	Input Pipeline
	// Sets lists at least one way to compute the keys, all with the same types.
	// Each row joins one group for each set, but feeds Calls through the first
	// alone. Further sets serve DISTINCT aggregates.
	Sets  [][]*expr.Expr
	Calls []Call
	// Partitions lists the keys by which the input, a table, is partitioned.
	Partitions []int
}

func (q *Query) Types() []*vector.Type  { return typesOf(q.Outputs) }
func (v *Values) Types() []*vector.Type { return v.Batch.Types() }

func (t *TableScan) Types() []*vector.Type {
	types := make([]*vector.Type, len(t.Columns))
	for i, column := range t.Columns {
		types[i] = column.Type
	}
	return types
}

func (a *Aggregate) Types() []*vector.Type {
	types := typesOf(a.Sets[0])
	for _, call := range a.Calls {
		types = append(types, call.Type())
	}
	return types
}
