package plan

import (
	"math"
	"slices"

	"lakeglass/explore/internal/exec"
	"lakeglass/explore/internal/expr"
)

// mostReordered is how many inputs are put in order. More are joined as written.
const mostReordered = 40

// joinGroup is inputs that inner joins connect, and that may be joined in any order.
// Its expressions refer to the inputs' outputs, side by side.
type joinGroup struct {
	*finisher
	trees      []*joinTree
	columns    []*expr.Expr
	owners     []*joinTree // of each column, as the trees grow
	conditions []*expr.Expr
	// classOf numbers the equalities that belong to one set of equal columns, from 1.
	classOf map[*expr.Expr]int
	all     estimate
}

// joinTree is some of a group's inputs, joined.
type joinTree struct {
	query *exec.Query
	// columns has the group's column for each output.
	columns []int
	rows    float64
}

// reorder returns a tree of the same rows as an inner join, and that join's columns over the tree's outputs.
// It always joins next the two trees that a condition connects and that give the fewest rows.
func (f *finisher) reorder(j *exec.Join) (*exec.Query, []*expr.Expr) {
	g := &joinGroup{finisher: f}
	var spreads []func() spread
	outputs := g.gather(j, &spreads)
	if f.engine.Node.Uses(exec.JoinOrder) && len(g.trees) <= mostReordered {
		g.addImplied()
	}
	g.all = estimate{guessedRows, func(i int) spread { return spreads[i]() }}
	for len(g.trees) > 1 {
		first, second, least, connected := 0, 1, math.Inf(1), false
		for a := 0; a < len(g.trees) && len(g.trees) <= mostReordered && f.engine.Node.Uses(exec.JoinOrder); a++ {
			for b := a + 1; b < len(g.trees); b++ {
				conditions := g.withoutRepeats(g.between(g.trees[a], g.trees[b]))
				rows, keyed := g.trees[a].rows*g.trees[b].rows*g.all.selects(conditions), slices.ContainsFunc(conditions, isEquality)
				if keyed && !connected || keyed == connected && rows < least {
					first, second, least, connected = a, b, rows, keyed
				}
			}
		}
		g.trees[first] = g.join(g.trees[first], g.trees[second])
		g.trees = slices.Delete(g.trees, second, second+1)
	}
	return g.trees[0].query, g.inlineAll(outputs, g.trees[0].places(g))
}

// gather adds a join's inputs, and theirs if they are inner joins too, and returns its columns.
func (g *joinGroup) gather(j *exec.Join, spreads *[]func() spread) (columns []*expr.Expr) {
	for _, input := range []*exec.Query{j.Left, j.Right} {
		// What can fail stays behind the joins and conditions that guard it.
		if inner, ok := input.Source.(*exec.Join); ok && inner.Kind == exec.Inner && len(input.Filter) == 0 &&
			!slices.ContainsFunc(slices.Concat(inner.Condition, input.Outputs), expr.CanFail) {
			columns = append(columns, g.inlineAll(input.Outputs, g.gather(inner, spreads))...)
			continue
		}
		guess := g.estimates.query(input)
		tree := &joinTree{query: input, rows: max(guess.rows, 1)}
		for i, output := range input.Outputs {
			tree.columns = append(tree.columns, len(g.columns))
			g.columns, g.owners = append(g.columns, columnFor(len(g.columns), output)), append(g.owners, tree)
			*spreads = append(*spreads, func() spread { return guess.column(i) })
		}
		columns, g.trees = append(columns, g.columns[len(g.columns)-len(input.Outputs):]...), append(g.trees, tree)
	}
	for _, condition := range j.Condition {
		g.conditions = append(g.conditions, expr.Conjuncts(g.inline(condition, columns))...)
	}
	return columns
}

// between returns the conditions that joining two trees settles. Those that can fail wait for the last join, unless they are keys.
func (g *joinGroup) between(a, b *joinTree) (conditions []*expr.Expr) {
	within := func(e *expr.Expr, a, b *joinTree) bool {
		return !slices.ContainsFunc(expr.Columns(e), func(column int) bool { return g.owners[column] != a && g.owners[column] != b })
	}
	for _, c := range g.conditions {
		isKey := isEquality(c) && !within(c, a, a) && !within(c, b, b) &&
			(within(c.Args[0], a, a) && within(c.Args[1], b, b) || within(c.Args[0], b, b) && within(c.Args[1], a, a))
		if isKey || len(g.trees) == 2 || within(c, a, b) && !expr.CanFail(c) {
			conditions = append(conditions, c)
		}
	}
	return conditions
}

func (g *joinGroup) join(left, right *joinTree) *joinTree {
	conditions := g.between(left, right)
	g.conditions = slices.DeleteFunc(g.conditions, func(c *expr.Expr) bool { return slices.Contains(conditions, c) })
	conditions = g.withoutRepeats(conditions)
	tree := &joinTree{columns: slices.Concat(left.columns, right.columns), rows: max(left.rows*right.rows*g.all.selects(conditions), 1)}
	places := tree.places(g)
	j := &exec.Join{Left: left.query, Right: right.query, Condition: g.inlineAll(conditions, places)}
	tree.query = &exec.Query{Pipeline: exec.Pipeline{Source: j}, Limit: exec.NoLimit}
	for _, column := range tree.columns {
		tree.query.Outputs, g.owners[column] = append(tree.query.Outputs, places[column]), tree
	}
	g.ordered[j], g.estimates.known[tree.query] = true, opaque(tree.rows)
	return tree
}

// places gives each of the group's columns that the tree has as one of its outputs.
func (t *joinTree) places(g *joinGroup) []*expr.Expr {
	places := make([]*expr.Expr, len(g.columns))
	for i, column := range t.columns {
		places[column] = expr.Column(i, g.columns[column].Name, g.columns[column].Type)
	}
	return places
}
