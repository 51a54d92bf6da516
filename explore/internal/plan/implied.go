package plan

import (
	"slices"

	"lakeglass/explore/internal/expr"
)

// mostEqualColumns bounds a set of equal columns whose pairs are all considered.
const mostEqualColumns = 8

// addImplied adds a = c where the conditions have a = b and b = c, so that the inputs of a and c can be joined first.
func (g *joinGroup) addImplied() {
	g.classOf = map[*expr.Expr]int{}
	rest := slices.DeleteFunc(slices.Clone(g.conditions), func(c *expr.Expr) bool {
		return c.Op != expr.OpCall || c.Name != "=" || c.Args[0].Op != expr.OpColumn || c.Args[1].Op != expr.OpColumn || !c.Args[0].Type.Equal(c.Args[1].Type)
	})
	for class := 1; len(rest) > 0; class++ {
		var written []*expr.Expr
		columns := expr.Columns(rest[0])
		touches := func(c *expr.Expr) bool {
			return slices.Contains(columns, c.Args[0].Column) || slices.Contains(columns, c.Args[1].Column)
		}
		for at := 0; at >= 0; at = slices.IndexFunc(rest, touches) {
			written = append(written, rest[at])
			columns, rest = expr.Columns(written...), slices.Delete(rest, at, at+1)
		}
		// An input's own columns are adjacent. If two are in the set, one equality between trees would not cover both.
		owners := slices.Compact(mapped(columns, func(column int) *joinTree { return g.owners[column] }))
		if len(columns) < 3 || len(columns) > mostEqualColumns || len(owners) < len(columns) {
			continue
		}
		for i, a := range columns {
			for _, b := range columns[i+1:] {
				if !slices.ContainsFunc(written, func(c *expr.Expr) bool { return slices.Equal(expr.Columns(c), []int{a, b}) }) {
					written = append(written, g.apply("=", g.columns[a], g.columns[b]))
					g.conditions = append(g.conditions, written[len(written)-1])
				}
			}
		}
		for _, c := range written {
			g.classOf[c] = class
		}
	}
}

// withoutRepeats keeps one equality of each set of equal columns. Within each tree, they are equal already.
func (g *joinGroup) withoutRepeats(conditions []*expr.Expr) (kept []*expr.Expr) {
	for _, c := range conditions {
		if class := g.classOf[c]; class == 0 || !slices.ContainsFunc(kept, func(other *expr.Expr) bool { return g.classOf[other] == class }) {
			kept = append(kept, c)
		}
	}
	return kept
}
