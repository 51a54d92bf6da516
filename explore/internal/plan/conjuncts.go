package plan

import (
	"slices"

	"lakeglass/explore/internal/expr"
	"lakeglass/explore/internal/vector"
)

// Ranks of conjuncts, from the cheapest and most selective.
const (
	constantRank = iota
	equalityRank
	closedRangeRank
	openRangeRank
	oneColumnRank
	manyColumnsRank
	ranks
)

// arrange orders conjuncts so that later columns are decoded for few rows, and
// joins those on one column so that it is gone through once.
//
// Those that can fail go last, as written: in "n <> 0 AND x / n > 1" the first guards the second.
func (p *planner) arrange(conjuncts []*expr.Expr) []*expr.Expr {
	var groups [][]*expr.Expr
	var risky []*expr.Expr
	groupOf := map[int]int{}
	for _, conjunct := range conjuncts {
		switch columns := expr.Columns(conjunct); {
		case conjunct.Op == expr.OpLiteral && !conjunct.Value.Null && conjunct.Value.Int != 0:
		case expr.CanFail(conjunct):
			risky = append(risky, conjunct)
		case len(columns) != 1:
			groups = append(groups, []*expr.Expr{conjunct})
		default:
			i, ok := groupOf[columns[0]]
			if !ok {
				i, groups = len(groups), append(groups, nil)
				groupOf[columns[0]] = i
			}
			groups[i] = append(groups[i], conjunct)
		}
	}
	var byRank [ranks][]*expr.Expr
	for _, group := range groups {
		joined := group[0]
		if len(group) > 1 {
			joined = p.call(p.everywhere(), "and", group...)
		}
		rank := rankOf(group)
		byRank[rank] = append(byRank[rank], joined)
	}
	return append(slices.Concat(byRank[:]...), risky...)
}

func rankOf(group []*expr.Expr) int {
	switch len(expr.Columns(group[0])) {
	case 0:
		return constantRank
	case 1:
	default:
		return manyColumnsRank
	}
	bounds := 0
	for _, conjunct := range group {
		if _, _, ok := expr.EqualityValues(conjunct); ok || conjunct.Op == expr.OpColumn && conjunct.Type.Kind == vector.Boolean {
			return equalityRank
		}
		if expr.IsRange(conjunct) && conjunct.Name != "isnotnull" && conjunct.Name != "not" {
			bounds++
		}
	}
	return oneColumnRank - min(bounds, 2)
}
