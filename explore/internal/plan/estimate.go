package plan

import (
	"math"
	"slices"

	"lakeglass/explore/internal/exec"
	"lakeglass/explore/internal/expr"
	"lakeglass/explore/internal/source"
	"lakeglass/explore/internal/vector"
)

// Guesses for what statistics do not tell.
const (
	guessedRows      = 1e6
	equalitySelects  = 0.1
	conditionSelects = 0.3
	elementsPerRow   = 4
)

// estimate is a guess at some rows. It only ever chooses between plans.
type estimate struct {
	rows   float64
	column func(i int) spread
}

// spread is what is known of a column in the table that it comes from, before any filter.
type spread struct {
	tableRows float64
	// low and high are NaN where they are unknown.
	low, high float64
	// values is the most distinct values that the bounds allow.
	values float64
}

func unknownSpread(rows float64) spread {
	return spread{max(rows, 1), math.NaN(), math.NaN(), math.Inf(1)}
}

func (e estimate) of(x *expr.Expr) spread {
	for x.Op == expr.OpCall && x.Name == "cast" {
		x = x.Args[0]
	}
	if x.Op == expr.OpColumn {
		return e.column(x.Column)
	}
	return unknownSpread(e.rows)
}

func opaque(rows float64) estimate {
	return estimate{rows, func(int) spread { return unknownSpread(rows) }}
}

func (e estimate) through(outputs []*expr.Expr) estimate {
	return estimate{e.rows, func(i int) spread {
		if i >= len(outputs) {
			return unknownSpread(e.rows)
		}
		return e.of(outputs[i])
	}}
}

// estimates remembers the guess for each stage, which has to be made before the stage is narrowed.
type estimates struct {
	*planner
	known map[*exec.Query]estimate
}

func (s *estimates) query(q *exec.Query) estimate {
	if known, ok := s.known[q]; ok {
		return known
	}
	e := s.pipeline(&q.Pipeline).through(slices.Clone(q.Outputs))
	if q.Limit != exec.NoLimit {
		e.rows = min(e.rows, float64(q.Limit))
	}
	s.known[q] = e
	return e
}

func (s *estimates) pipeline(pipeline *exec.Pipeline) estimate {
	if table, ok := pipeline.Source.(*exec.TableScan); ok {
		return s.table(table, pipeline.Filter)
	}
	e := s.source(pipeline.Source)
	e.rows *= e.selects(pipeline.Filter)
	return e
}

func (s *estimates) source(from exec.Source) estimate {
	switch from := from.(type) {
	case *exec.Query:
		return s.query(from)
	case *exec.Values:
		return opaque(float64(from.Batch.Len))
	case *exec.Series:
		return opaque(float64(from.Rows))
	case *exec.Aggregate:
		input := s.pipeline(&from.Input)
		groups, e := 1.0, input.through(slices.Clone(from.Sets[0]))
		for i := range from.Sets[0] {
			groups *= min(e.column(i).values, max(e.column(i).tableRows/4, 1))
		}
		e.rows = min(groups, max(input.rows, 1))
		return e
	case *exec.Join:
		return s.join(from)
	case *exec.Union:
		var rows float64
		for _, input := range from.Inputs {
			rows += s.query(input).rows
		}
		return opaque(rows)
	case *exec.Expand:
		return opaque(s.query(from.Input).rows * float64(len(from.Lists)))
	case *exec.Generate:
		e := s.query(from.Input)
		e.rows *= elementsPerRow
		return e
	case *exec.Shared:
		return s.query(from.Input)
	case *exec.Before:
		return opaque(1)
	case *exec.Numbered:
		return s.query(from.Input)
	case *exec.Window:
		return s.query(from.Input)
	}
	return opaque(guessedRows)
}

func sideBySide(left, right estimate, leftWidth int) estimate {
	return estimate{left.rows * right.rows, func(i int) spread {
		if i < leftWidth {
			return left.column(i)
		}
		return right.column(i - leftWidth)
	}}
}

func (s *estimates) join(j *exec.Join) estimate {
	left, right := s.query(j.Left), s.query(j.Right)
	e := sideBySide(left, right, len(j.Left.Outputs))
	switch e.rows *= e.selects(j.Condition); j.Kind {
	case exec.Semi:
		e.rows = min(e.rows, left.rows)
	case exec.Anti, exec.Mark, exec.Single:
		e.rows = left.rows
	case exec.LeftOuter:
		e.rows = max(e.rows, left.rows)
	case exec.RightOuter, exec.FullOuter:
		e.rows = max(e.rows, left.rows, right.rows)
	}
	return e
}

// table asks footers and logs how many rows are left after pruning, and for the bounds of the columns that matter.
func (s *estimates) table(table *exec.TableScan, filter []*expr.Expr) estimate {
	narrowed := exec.Pipeline{Source: new(*table), Filter: slices.Clone(filter)}
	scan := narrowed.Source.(*exec.TableScan)
	narrowScan(scan, uses{}.with(narrowed.Filter))
	s.listFiles(&narrowed, 0)
	table.Snapshot = scan.Snapshot
	rows, node := float64(table.Snapshot.Rows()), s.engine.Node
	if node == nil || table.Select != nil {
		if rows == source.Unknown {
			rows = guessedRows
		}
		e := opaque(rows)
		return estimate{rows * e.selects(filter), e.column}
	}
	survey := func(scan *exec.TableScan, filter []*expr.Expr) exec.Survey {
		result := must(node.Survey(s.ctx, scan, filter))
		table.Surveyed.Add(result.Traffic)
		return result
	}
	if rows == source.Unknown {
		rows = float64(survey(&exec.TableScan{Snapshot: table.Snapshot}, nil).Rows)
	}
	columns, spreads := table.Columns, map[int]spread{}
	e := estimate{rows, func(i int) spread {
		if _, ok := spreads[i]; !ok {
			spreads[i] = unknownSpread(rows)
			if storage := columns[i].Type.Storage(); storage <= vector.F64 && !columns[i].Hidden {
				spreads[i] = spreadOf(survey(&exec.TableScan{Snapshot: table.Snapshot, Columns: columns[i : i+1]}, nil).Columns[0], rows)
			}
		}
		return spreads[i]
	}}
	if len(filter) > 0 {
		e.rows = min(rows*e.selects(filter), float64(survey(scan, narrowed.Filter).Rows))
	}
	return e
}

func spreadOf(stats expr.Stats, rows float64) spread {
	s := unknownSpread(rows)
	if stats.HasBounds {
		if s.low, s.high = magnitude(stats.Min), magnitude(stats.Max); !stats.Min.Type.IsFloat() {
			s.values = max(s.high-s.low+1, 1)
		}
	}
	return s
}

// shareIn is the share of a column's range that lies in another's.
func (s spread) shareIn(other spread) float64 {
	if math.IsInf(s.values+other.values, 1) {
		return 1
	}
	return max(min(s.high, other.high)-max(s.low, other.low)+1, 1) / s.values
}

func magnitude(s vector.Scalar) float64 { return s.Float + float64(s.Int) }
