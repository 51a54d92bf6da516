package expr

import (
	"errors"
	"fmt"
	"slices"

	"lakeglass/explore/internal/vector"
)

func resolveFold(name string, args []*Expr, lambdas []Lambda) (*Expr, error) {
	if err := expectArrays(name, args[:1]); err != nil {
		return nil, err
	}
	t := args[1].Type
	parameters, body, err := lambdas[0].open(name, 2, t, args[0].Type.Element())
	if err != nil {
		return nil, err
	}
	if common, ok := CommonType(t, body.Type); !ok || !common.Equal(t) {
		return nil, fmt.Errorf("the lambda of %s gives %s, but the start is %s; cast one to the other", name, body.Type, t)
	}
	total, err := applyLambda(name, t, args, parameters, coerce(body, t))
	if err != nil || len(lambdas) == 1 {
		return total, err
	}
	if parameters, body, err = lambdas[1].open(name, 1, t); err != nil {
		return nil, err
	}
	var k composer
	return k.result(k.call("case", k.call("isnotnull", args[0]), Replace(body, func(e *Expr) *Expr {
		if Equal(e, parameters[0]) {
			return total
		}
		return nil
	})))
}

// bindFold takes the first element of every row, then the second, and so on.
func bindFold(e *Expr) evaluator {
	lambda, varies := newClosure(e), e.Type.Storage().Width() == 0
	var totals, items vector.Vector
	return func(c *call) *vector.Vector {
		c.requireValid(c.validity(0))
		lambda.capture(c)
		results, owners := make([]vector.Scalar, c.rows), make([]int32, c.rows)
		var held extent
		keep := func(row int32, v *vector.Vector, at int) {
			if varies {
				size := extentAt(v, at)
				if held = held.plus(size); size.items > maxScalarItems {
					c.fail(int(row), errTooManyItems)
				} else if held.items > maxElements || held.bytes > maxText {
					c.fail(int(row), errTooMany)
				}
			}
			if c.valid.Has(int(row)) {
				results[row] = v.Get(at).Clone()
			}
		}
		for row := range results {
			owners[row] = int32(row)
			keep(int32(row), c.args[1], row)
		}
		for step := 0; len(owners) > 0; step++ {
			owners = slices.DeleteFunc(owners, func(row int32) bool { return !c.valid.Has(int(row)) || size(c, int(row)) <= int64(step) })
			totals.Reset(e.Type)
			items.Reset(e.Args[0].Type.Element())
			for _, row := range owners {
				v, from, _ := c.elements(int(row))
				totals.Append(results[row])
				items.AppendRange(v, from+step, from+step+1)
			}
			next, faults := lambda.apply(owners, &totals, &items)
			c.failOwners(owners, faults)
			held = extent{}
			for at, row := range owners {
				keep(row, next, at)
			}
		}
		c.out.Reset(e.Type)
		for row, result := range results {
			result.Null = result.Null || !c.valid.Has(row)
			c.out.Append(result)
		}
		return &c.out
	}
}

func resolveSortBy(name string, args []*Expr, lambdas []Lambda) (*Expr, error) {
	if err := expectArrays(name, args); err != nil {
		return nil, err
	}
	t := args[0].Type
	parameters, body, err := lambdas[0].open(name, 2, t.Element(), t.Element())
	if err != nil {
		return nil, err
	}
	if !body.Type.IsInteger() {
		return nil, fmt.Errorf("the lambda of %s must give an int, and %s is %s", name, body, body.Type)
	}
	return applyLambda(name, t, args, parameters, body)
}

var errNullOrder = errors.New("the lambda gave NULL for two elements")

func bindSortBy(e *Expr) evaluator {
	if e.lambda == nil {
		return eachArray(func(args []vector.Scalar) []vector.Scalar {
			items := args[0].Items
			slices.SortStableFunc(items, vector.Compare)
			values := slices.DeleteFunc(slices.Clone(items), isNull)
			return append(values, items[:len(items)-len(values)]...)
		})
	}
	lambda, t := newClosure(e), e.Type.Element()
	var left, right vector.Vector
	sort := func(dst *vector.Vector, c *call, row int) (err error) {
		items, owner := c.args[0].Get(row).Items, []int32{int32(row)}
		slices.SortStableFunc(items, func(a, b vector.Scalar) int {
			left.Reset(t).Append(a)
			right.Reset(t).Append(b)
			order, faults := lambda.apply(owner, &left, &right)
			if c.failOwners(owner, faults); order.IsNull(0) {
				err = errNullOrder
			}
			return stored(order.Get(0)).sign()
		})
		for _, item := range items {
			dst.Append(item)
		}
		return err
	}
	return func(c *call) *vector.Vector {
		c.requireValid(c.validity(0))
		c.limitItems(1)
		lambda.capture(c)
		return c.listRows(sort)
	}
}
