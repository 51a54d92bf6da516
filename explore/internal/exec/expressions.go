package exec

import (
	"slices"

	"lakeglass/explore/internal/expr"
	"lakeglass/explore/internal/vector"
)

func typesOf(exprs []*expr.Expr) []*vector.Type {
	types := make([]*vector.Type, len(exprs))
	for i, e := range exprs {
		types[i] = e.Type
	}
	return types
}

func columnsOf(types []*vector.Type) []*expr.Expr {
	columns := make([]*expr.Expr, len(types))
	for i, t := range types {
		columns[i] = expr.Column(i, "", t)
	}
	return columns
}

// KeyExprs returns an order's expressions without their directions.
func KeyExprs(order []SortKey) []*expr.Expr {
	exprs := make([]*expr.Expr, len(order))
	for i, key := range order {
		exprs[i] = key.Expr
	}
	return exprs
}

// Substitute replaces each column of e with the expression that computes it.
func Substitute(e *expr.Expr, columns []*expr.Expr) *expr.Expr {
	return expr.Replace(e, func(part *expr.Expr) *expr.Expr {
		if part.Op == expr.OpColumn && part.Column >= 0 {
			return columns[part.Column]
		}
		// A member of a struct that is being built needs none of the others.
		if parent, i, ok := part.AsMember(); ok && parent.Op == expr.OpColumn && parent.Column >= 0 {
			if built := columns[parent.Column]; built.Op == expr.OpCall && built.Name == "named_struct" {
				return built.Args[2*i+1]
			}
		}
		return nil
	})
}

func substituteAll(exprs, columns []*expr.Expr) []*expr.Expr {
	substituted := make([]*expr.Expr, len(exprs))
	for i, e := range exprs {
		substituted[i] = Substitute(e, columns)
	}
	return substituted
}

// Shifted adds to the index of each of e's columns. Negative ones, which are the planner's, stay.
func Shifted(e *expr.Expr, by int) *expr.Expr {
	return expr.Replace(e, func(part *expr.Expr) *expr.Expr {
		if part.Op == expr.OpColumn && part.Column >= 0 {
			return expr.Column(part.Column+by, part.Name, part.Type)
		}
		return nil
	})
}

// Within reports whether all of e's columns are among those from first up to end.
func Within(e *expr.Expr, first, end int) bool {
	columns := expr.Columns(e)
	return len(columns) == 0 || columns[0] >= first && columns[len(columns)-1] < end
}

// OnKeys reports whether a condition on the groups of some keys, which are the first columns, holds for all of a group's rows or for none.
func OnKeys(e *expr.Expr, keys []*expr.Expr) bool {
	columns := expr.Columns(e)
	// One group holds both 0.0 and -0.0, which a condition can tell apart.
	return len(columns) > 0 && !slices.ContainsFunc(columns, func(i int) bool { return i >= len(keys) || HoldsFloat(keys[i].Type) })
}

// HoldsFloat reports whether a type is a float, or has one at any depth.
func HoldsFloat(t *vector.Type) bool {
	return t.IsFloat() || slices.ContainsFunc(t.Fields, func(f vector.Field) bool { return HoldsFloat(f.Type) })
}

// join combines the conditions that are not nil.
func join(operator string, conditions ...*expr.Expr) (joined *expr.Expr) {
	for _, next := range conditions {
		if joined == nil {
			joined = next
		} else if next != nil {
			joined, _ = expr.Call(operator, joined, next) // two booleans always resolve
		}
	}
	return joined
}

// Converted casts a whole vector. The result is flat, and may share its buffers.
func Converted(v *vector.Vector, to *vector.Type) (*vector.Vector, error) {
	cast, err := expr.Cast(expr.Column(0, "", v.Type), to, false)
	if err != nil {
		return nil, err
	}
	results, err := expr.Compile(cast).Eval(&vector.Batch{Len: v.Len, Columns: []*vector.Vector{v}})
	if err != nil {
		return nil, err
	}
	return results[0].Flatten(new(vector.Vector)), nil
}
