package expr

import (
	"fmt"
	"slices"
	"strings"

	"lakeglass/explore/internal/vector"
)

type lambdaResolver func(name string, args []*Expr, lambdas []Lambda) (*Expr, error)

// higherOrder defines a function of some values and then lambdas, which its signature spells with arrows.
func higherOrder(signature, doc string, values int, resolve lambdaResolver, bind func(*Expr) evaluator) function {
	f := define(signature, doc, func(name string, _ []*Expr) (*Expr, error) {
		return nil, fmt.Errorf("%s needs a lambda: %s", name, signature)
	}, bind)
	f.min, f.max, f.values, f.resolveLambdas = values+1, values+strings.Count(signature, "->"), values, resolve
	f.fails = func(e *Expr) bool { return CanFail(e.body()) }
	return f
}

func lambdaFunctions() []function {
	each := func(signature, doc string, values int, result func(subject, body *vector.Type) *vector.Type, finish finisher) function {
		return higherOrder(signature, doc, values, resolveEach(result), bindEach(finish))
	}
	listed := func(_, body *vector.Type) *vector.Type { return vector.ListOf(body) }
	revalued := func(subject, body *vector.Type) *vector.Type {
		return vector.MapOf(subject.Element().Fields[0].Type, body)
	}
	rekeyed := func(subject, body *vector.Type) *vector.Type {
		return vector.MapOf(body, subject.Element().Fields[1].Type)
	}
	fold := func(name, doc string) function {
		return higherOrder(name+"(array, start, (total, x) -> next[, total -> result])", doc, 2, resolveFold, bindFold).failing()
	}
	sort := higherOrder("array_sort(array[, (a, b) -> order])", "In order, with NULLs last; or by an int that is negative if a comes first.", 1, resolveSortBy, bindSortBy).failing()
	sort.min, sort.resolve = 1, ordered(onArray(itself))
	sort.fails = func(e *Expr) bool { return e.lambda != nil }
	return []function{
		each("transform(array, x -> value)", "The value for each element. `(x, i) -> value` also gets its index, from 0.", 1, listed, listResults),
		each("filter(array, x -> condition)", "The elements for which the condition is true. It may take an index too.", 1, nil, keepTrue),
		each("exists(array, x -> condition)", "The conditions joined by `OR`.", 1, nil, decide(1)),
		each("forall(array, x -> condition)", "The conditions joined by `AND`.", 1, nil, decide(0)),
		fold("aggregate", "Folds the elements into a total of start's type."),
		fold("reduce", "`aggregate`"),
		sort,
		each("zip_with(a, b, (x, y) -> value)", "The value for the elements at each place. The shorter array is filled with NULLs.", 2, listed, listResults),
		each("map_filter(map, (k, v) -> condition)", "The entries for which the condition is true.", 1, nil, keepTrue),
		each("transform_keys(map, (k, v) -> key)", "The map with new keys.", 1, rekeyed, replaceKeys).failing(),
		each("transform_values(map, (k, v) -> value)", "The map with new values.", 1, revalued, replaceValues),
		each("map_zip_with(a, b, (k, x, y) -> value)", "A value for each key of either map, from its values in both.", 2, revalued, replaceValues),
	}
}

// spreads reports whether a function's elements are structs whose members are the parameters.
func spreads(name string) bool {
	return !slices.Contains([]string{"transform", "filter", "exists", "forall"}, name)
}

// resolveEach resolves a function that evaluates its lambda once for each element. Without a result, that is a condition.
func resolveEach(result func(subject, body *vector.Type) *vector.Type) lambdaResolver {
	return func(name string, args []*Expr, lambdas []Lambda) (*Expr, error) {
		subject, err := subjectOf(name, args)
		if err != nil {
			return nil, err
		}
		t, decides := subject.Type, name == "exists" || name == "forall"
		types, fewest := []*vector.Type{t.Element(), intType}, 1
		if decides {
			types = types[:1]
		} else if spreads(name) {
			types, fewest = nil, len(t.Element().Fields)
			for _, field := range t.Element().Fields {
				types = append(types, field.Type)
			}
		}
		parameters, body, err := lambdas[0].open(name, fewest, types...)
		switch {
		case err != nil:
			return nil, err
		case result != nil:
			t = result(t, body.Type)
		case body.Type.Kind != vector.Boolean && body.Type.Kind != vector.Null:
			return nil, fmt.Errorf("the lambda of %s must give a boolean, and %s is %s", name, body, body.Type)
		default:
			if body = coerce(body, booleanType); decides {
				t = booleanType
			}
		}
		return applyLambda(name, t, []*Expr{subject}, parameters, body)
	}
}

// subjectOf returns the one array or map whose elements a function goes through.
func subjectOf(name string, args []*Expr) (*Expr, error) {
	switch {
	case name == "map_zip_with":
		return Call("map_zip", args...)
	case spreads(name) && len(args) == 1:
		if args[0].Type.Kind != vector.Map {
			return nil, mismatch(name, args...)
		}
		return args[0], nil
	}
	if err := expectArrays(name, args); err != nil || len(args) == 1 {
		return args[0], err
	}
	return Call("arrays_zip", args...)
}

// visit is a batch's elements, without those of NULL rows, and what a lambda made of them.
type visit struct {
	elements, results *vector.Vector
	starts            []int // of each row's elements, and their end
	owners            []int32
	faults            []fault
}

type finisher func(c *call, v *visit) *vector.Vector

func bindEach(finish finisher) func(*Expr) evaluator {
	return func(e *Expr) evaluator {
		lambda, spread := newClosure(e), spreads(e.Name)
		v, indexes := visit{elements: new(vector.Vector)}, new(vector.Vector)
		return func(c *call) *vector.Vector {
			c.requireValid(c.validity(0))
			v.gather(c)
			parameters := v.elements.Children
			if !spread {
				places := vector.Values[int32](indexes.Alloc(intType, len(v.owners)))
				for at, row := range v.owners {
					places[at] = int32(at - v.starts[row])
				}
				parameters = []*vector.Vector{v.elements, indexes}
			}
			lambda.capture(c)
			v.results, v.faults = lambda.apply(v.owners, parameters...)
			return finish(c, &v)
		}
	}
}

func (v *visit) gather(c *call) {
	v.elements.Reset(c.args[0].Type.Element())
	v.starts, v.owners = append(v.starts[:0], 0), v.owners[:0]
	for row := range c.rows {
		if overfull(v.elements) {
			c.fail(row, errTooMany)
		}
		if c.valid.Has(row) {
			v.elements.AppendRange(c.elements(row))
		}
		for len(v.owners) < v.elements.Len {
			v.owners = append(v.owners, int32(row))
		}
		v.starts = append(v.starts, v.elements.Len)
	}
}

// rows builds an array or a map for each row from the range of its elements.
func (v *visit) rows(c *call, f func(dst *vector.Vector, from, to int) error) *vector.Vector {
	c.failOwners(v.owners, v.faults)
	return c.listRows(func(dst *vector.Vector, _ *call, row int) error { return f(dst, v.starts[row], v.starts[row+1]) })
}

func listResults(c *call, v *visit) *vector.Vector {
	return v.rows(c, func(dst *vector.Vector, from, to int) error {
		for at := from; at < to && !overfull(dst); at++ { // a captured value may be large
			dst.AppendRange(v.results, at, at+1)
		}
		return nil
	})
}

func keepTrue(c *call, v *visit) *vector.Vector {
	return v.rows(c, func(dst *vector.Vector, from, to int) error {
		for at := from; at < to; at++ {
			if hasTruth(v.results, at, 1) {
				dst.AppendRange(v.elements, at, at+1)
			}
		}
		return nil
	})
}

func appendEntries(dst, keys, values *vector.Vector, from, to int) {
	for at := from; at < to && !overfull(dst); at++ {
		dst.Children[0].AppendRange(keys, at, at+1)
		dst.Children[1].AppendRange(values, at, at+1)
		dst.EndRow()
	}
}

func replaceValues(c *call, v *visit) *vector.Vector {
	return v.rows(c, func(dst *vector.Vector, from, to int) error {
		appendEntries(dst, v.elements.Children[0], v.results, from, to)
		return nil
	})
}

func replaceKeys(c *call, v *visit) *vector.Vector {
	return v.rows(c, func(dst *vector.Vector, from, to int) error {
		var entries []vector.Scalar
		first := dst.Len
		appendEntries(dst, v.results, v.elements.Children[1], from, to)
		for at := first; at < dst.Len; at++ {
			entries = append(entries, dst.Get(at))
		}
		_, err := mapOf(entries)
		return err
	})
}

// decide stops at the first element with the deciding truth, so those after it raise nothing.
func decide(truth uint8) finisher {
	return func(c *call, v *visit) *vector.Vector {
		marks, ends, unknown := c.alloc(), make([]int, c.rows), make([]bool, c.rows)
		for row := range marks {
			at, to := v.starts[row], v.starts[row+1]
			for ; at < to && !hasTruth(v.results, at, truth); at++ {
				unknown[row] = unknown[row] || v.results.IsNull(at)
			}
			if marks[row], ends[row] = truth^1, at; at < to {
				marks[row], unknown[row] = truth, false
			}
		}
		c.failOwners(v.owners, slices.DeleteFunc(slices.Clone(v.faults), func(f fault) bool { return f.row > ends[v.owners[f.row]] }))
		for row := range unknown {
			if unknown[row] {
				c.setNull(row)
			}
		}
		return c.done()
	}
}
