package plan

import (
	"maps"
	"math"
	"slices"

	"lakeglass/explore/internal/expr"
)

// selects is the share of rows that meet all the conditions.
func (e estimate) selects(conditions []*expr.Expr) float64 {
	share, keyValues, keyRows := 1.0, 1.0, 1.0
	ranges := map[int]float64{}
	for _, condition := range conditions {
		for _, c := range expr.Conjuncts(condition) {
			if isEquality(c) && c.Args[1].Op != expr.OpLiteral {
				// Where their ranges overlap, one side is taken to be the key of its table.
				a, b := e.of(c.Args[0]), e.of(c.Args[1])
				inA, inB := a.shareIn(b), b.shareIn(a)
				rows := max(min(a.tableRows*inA, b.tableRows*inB), 1)
				share, keyValues, keyRows = share*inA*inB, keyValues*min(max(a.values*inA, b.values*inB), rows), max(keyRows, rows)
			} else if cut := e.cutOff(c); cut >= 0 {
				ranges[c.Args[0].Column] += cut
			} else {
				share *= e.selectsOne(c)
			}
		}
	}
	for _, column := range slices.Sorted(maps.Keys(ranges)) {
		share *= max(1-ranges[column], 0.001)
	}
	return share / min(keyValues, keyRows)
}

func isEquality(e *expr.Expr) bool { return e.Op == expr.OpCall && (e.Name == "=" || e.Name == "<=>") }

// cutOff is the share of a column's range that a bound rules out, or -1.
func (e estimate) cutOff(c *expr.Expr) float64 {
	if c.Op != expr.OpCall || len(c.Args) != 2 || !expr.IsRange(c) {
		return -1
	}
	s := e.of(c.Args[0])
	below := (magnitude(c.Args[1].Value) - s.low) / (s.high - s.low)
	if math.IsNaN(below) {
		return -1
	}
	if below = max(0, min(1, below)); c.Name[0] == '<' {
		return 1 - below
	}
	return below
}

func (e estimate) selectsOne(c *expr.Expr) float64 {
	if column, values, ok := expr.EqualityValues(c); ok {
		each := equalitySelects
		if s := e.column(column); !math.IsInf(s.values, 1) {
			each = 1 / min(s.values, s.tableRows)
		}
		return min(each*float64(len(values)), 1)
	}
	switch {
	case c.Op != expr.OpCall:
	case c.Name == "or":
		var share float64
		for _, branch := range c.Args {
			share += e.selects([]*expr.Expr{branch})
		}
		return min(share, 1)
	case c.Name == "not" || c.Name == "<>" || c.Name == "!=" || c.Name == "isnotnull":
		return 1 - equalitySelects
	case c.Name == "=" || c.Name == "like" || c.Name == "isnull":
		return equalitySelects
	}
	return conditionSelects
}
