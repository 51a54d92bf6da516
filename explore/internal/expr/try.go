package expr

import (
	"slices"

	"lakeglass/explore/internal/vector"
)

func tryFunctions() []function {
	arithmetic := func(name, operator string, others ...string) function {
		f := tried(name+"(a, b)", "`a "+operator+" b`, or NULL where that fails.", operator, others...)
		f.narrow = true
		return f
	}
	return []function{
		arithmetic("try_add", "+", "date_add", "time_add"),
		arithmetic("try_subtract", "-", "date_sub", "time_add"),
		arithmetic("try_multiply", "*", "multiply_interval"),
		arithmetic("try_divide", "/", "divide_interval"),
		arithmetic("try_mod", "%"),
	}
}

// tried defines the form of a function that gives NULL for an error. The errors of its arguments stand.
// others lists what else the function may resolve to; the call's member says which it was.
func tried(signature, doc, strict string, others ...string) function {
	names := append(others, strict)
	resolve := func(name string, args []*Expr) (*Expr, error) {
		e, err := Call(strict, args...)
		if err != nil {
			return nil, err
		}
		var lenient func(e *Expr) *Expr
		lenient = func(e *Expr) *Expr {
			if e.Op != OpCall || slices.Contains(args, e) {
				return e
			}
			e = e.with(slices.Clone(e.Args)...)
			for i, arg := range e.Args {
				e.Args[i] = lenient(arg)
			}
			if at := slices.Index(names, e.Name); at >= 0 {
				e.Name, e.member = name, at
			} else if e.Name == "cast" && castCanFail(e.Args[0].Type, e.Type) {
				e.Name = "try_cast"
			}
			return fold(e)
		}
		return lenient(e), nil
	}
	return define(signature, doc, resolve, func(e *Expr) evaluator {
		inner := &Expr{Op: OpCall, Type: e.Type, Name: names[e.member], Args: e.Args}
		run := functions[inner.Name].bind(inner)
		return func(c *call) *vector.Vector {
			c.expr = inner
			result := run(c)
			c.forgive()
			return result
		}
	})
}

// triedAs is tried for a function whose name only lacks the prefix.
func triedAs(strict function, others ...string) function {
	return tried("try_"+strict.signature, "`"+strict.name+"`, or NULL where that fails.", strict.name, others...)
}
