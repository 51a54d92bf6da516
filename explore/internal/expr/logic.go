package expr

import (
	"math"
	"slices"

	"lakeglass/explore/internal/kernel"
	"lakeglass/explore/internal/vector"
)

func logicFunctions() []function {
	return []function{
		{name: "and", operator: true, signature: "a AND b", doc: "False if either is false, else NULL if either is NULL.", min: 1, max: many,
			resolve: resolveJunction, bind: bindJunction, reaches: undecided(0)},
		{name: "or", operator: true, signature: "a OR b", doc: "True if either is true, else NULL if either is NULL.", min: 1, max: many,
			resolve: resolveJunction, bind: bindJunction, reaches: undecided(1)},
		{name: "not", operator: true, signature: "NOT a", doc: "The opposite; NULL for NULL.", min: 1, max: 1,
			resolve: resolveNot, bind: stateless(not)},
		{name: "isnull", signature: "isnull(x)", doc: "`x IS NULL`", min: 1, max: 1,
			resolve: resolveNullTest, bind: bindNullTest},
		{name: "isnotnull", signature: "isnotnull(x)", doc: "`x IS NOT NULL`", min: 1, max: 1,
			resolve: resolveNullTest, bind: bindNullTest},
		{name: "case", operator: true, signature: "CASE WHEN a THEN x ... ELSE y END", doc: "The value of the first true condition.", min: 1, max: many,
			resolve: resolveCase, bind: bindCase, reaches: caseReaches},
		{name: "if", signature: "if(condition, a, b)", doc: "a if the condition is true, else b.", min: 3, max: 3, resolve: alias("case")},
		{name: "coalesce", signature: "coalesce(a, ...)", doc: "The first value that is not NULL.", min: 1, max: many,
			resolve: resolveCoalesce, bind: bindCoalesce, reaches: coalesceReaches},
		{name: "nvl", signature: "nvl(a, b)", doc: "`coalesce(a, b)`", min: 2, max: 2, resolve: alias("coalesce")},
		{name: "ifnull", signature: "ifnull(a, b)", doc: "`coalesce(a, b)`", min: 2, max: 2, resolve: alias("coalesce")},
		{name: "nullif", signature: "nullif(a, b)", doc: "NULL if a = b, else a.", min: 2, max: 2, resolve: resolveNullIf},
		{name: "isnan", signature: "isnan(x)", doc: "Whether x is NaN; false for NULL.", min: 1, max: 1,
			resolve: typed(booleanType, doubleType), bind: stateless(isNaN)},
		{name: "nanvl", signature: "nanvl(a, b)", doc: "b if a is NaN, else a.", min: 2, max: 2, resolve: resolveNanvl},
	}
}

func resolveJunction(name string, args []*Expr) (*Expr, error) {
	if err := expect(name, args, booleanType); err != nil {
		return nil, err
	}
	return junction(name, args...), nil
}

// decider is the value that settles an AND or an OR.
func decider(name string) uint8 { return kernel.OneIf(name == "or") }

// junction builds one flat AND or OR of booleans.
func junction(name string, args ...*Expr) *Expr {
	var kept []*Expr
	for _, arg := range args {
		switch {
		case arg.is(name):
			kept = append(kept, arg.Args...)
		case !arg.isValue():
			kept = append(kept, arg)
		case arg.Value.Int == int64(decider(name)):
			return arg
		}
	}
	switch len(kept) {
	case 0:
		return boolean(name == "and")
	case 1:
		return kept[0]
	}
	return apply(name, booleanType, kept...)
}

// hasTruth reports whether a row of booleans is the given value, and not NULL.
func hasTruth(v *vector.Vector, row int, truth uint8) bool {
	v, row = v.Locate(row)
	return v.Valid.Has(row) && v.Data[row]&1 == truth
}

func undecided(decider uint8) func([]*vector.Vector, int, int) bool {
	return func(args []*vector.Vector, arg, row int) bool {
		return !slices.ContainsFunc(args[:arg], func(v *vector.Vector) bool { return hasTruth(v, row, decider) })
	}
}

func bindJunction(e *Expr) evaluator {
	flip := decider(e.Name) ^ 1
	return func(c *call) *vector.Vector {
		decided := c.alloc()
		clear(decided)
		for i := range c.args {
			values, valid := c.data(i), c.validity(i)
			if len(valid) == 0 {
				kernel.MergeMarks(decided, values, flip)
				continue
			}
			c.requireValid(valid)
			for row, v := range values {
				decided[row] |= (v ^ flip) & uint8(valid[row>>6]>>(uint(row)&63)) & 1
			}
		}
		if len(c.valid) > 0 {
			for row, mark := range decided {
				c.valid[row>>6] |= uint64(mark) << (uint(row) & 63)
			}
		}
		if flip == 1 {
			kernel.FlipMarks(decided, decided)
		}
		return c.done()
	}
}

func resolveNot(name string, args []*Expr) (*Expr, error) {
	if err := expect(name, args, booleanType); err != nil {
		return nil, err
	}
	return negate(args[0]), nil
}

var opposites = map[string]string{"isnull": "isnotnull", "isnotnull": "isnull", "and": "or", "or": "and"}

// negate pushes NOT down to the comparisons, where kernels and statistics can use it.
func negate(e *Expr) *Expr {
	switch op, compares := comparisons[e.Name]; {
	case e.Op != OpCall:
	case compares:
		return apply(comparisonNames[op^anyOrder], booleanType, e.Args...)
	case e.Name == "not":
		return e.Args[0]
	case e.Name == "isnull" || e.Name == "isnotnull":
		return apply(opposites[e.Name], booleanType, e.Args...)
	case e.Name == "and" || e.Name == "or":
		args := make([]*Expr, len(e.Args))
		for i, arg := range e.Args {
			args[i] = negate(arg)
		}
		return junction(opposites[e.Name], args...)
	}
	return apply("not", booleanType, e)
}

func not(c *call) *vector.Vector {
	c.strict()
	kernel.FlipMarks(c.alloc(), c.data(0))
	return c.done()
}

func resolveNullTest(name string, args []*Expr) (*Expr, error) {
	return apply(name, booleanType, args[0]), nil
}

func bindNullTest(e *Expr) evaluator {
	flip := kernel.OneIf(e.Name == "isnull")
	return func(c *call) *vector.Vector {
		marks, valid := c.alloc(), c.validity(0)
		for row := range marks {
			marks[row] = kernel.OneIf(valid.Has(row)) ^ flip
		}
		return c.done()
	}
}

func isNaN(c *call) *vector.Vector {
	marks, valid := c.alloc(), c.validity(0)
	for row, f := range c.floats(0) {
		marks[row] = kernel.OneIf(math.IsNaN(f) && valid.Has(row))
	}
	return c.done()
}
