package expr

import (
	"errors"
	"slices"

	"lakeglass/explore/internal/vector"
)

// maxElements limits one batch of computed arrays, as maxText does strings.
const maxElements = 1 << 24

var errTooMany = errors.New("the result is too long: one batch of arrays holds at most 16,777,216 elements and 256 MiB")

func overfull(v *vector.Vector) bool {
	return v.Len > maxElements || len(v.Data) > maxText || slices.ContainsFunc(v.Children, overfull)
}

// eachList takes a function that appends a row's elements.
func eachList(f func(elements *vector.Vector, c *call, row int) error) evaluator {
	return func(c *call) *vector.Vector {
		c.strict()
		return c.listRows(f)
	}
}

func (c *call) listRows(f func(elements *vector.Vector, c *call, row int) error) *vector.Vector {
	out := c.out.Reset(c.expr.Type)
	for row := range c.rows {
		if c.valid.Has(row) {
			var err error
			if !overfull(out.Children[0]) {
				err = f(out.Children[0], c, row)
			}
			if overfull(out.Children[0]) {
				err = errTooMany
			}
			if err != nil {
				c.fail(row, err)
			}
		}
		out.EndRow()
	}
	return c.done()
}

// A Scalar takes about a hundred bytes for each element, so a large array must stay in its vector.
const (
	maxScalarItems  = 1 << 21 // for a function that works on Scalars
	maxLiteralItems = 1 << 16 // for a folded constant, or a value in a message
)

var errTooManyItems = errors.New("the array is too long: this function takes at most 2,097,152 elements in a row")

// itemsIn counts the elements of a row, at any depth.
func itemsIn(v *vector.Vector, row int) int {
	if len(v.Type.Fields) == 0 {
		return 0
	}
	v, row = v.Locate(row)
	return itemsBetween(v, row, row+1)
}

func itemsBetween(v *vector.Vector, from, to int) (count int) {
	if v.Type.Storage() == vector.Lists {
		from, to = int(v.Offsets[from]), int(v.Offsets[to])
		count = to - from
	}
	for _, child := range v.Children {
		count += itemsBetween(child, from, to)
	}
	return count
}

// limitItems fails the rows in which one of the first arguments is too large for a Scalar.
func (c *call) limitItems(args int) {
	for _, arg := range c.args[:args] {
		for row := 0; row < c.rows && len(arg.Type.Fields) > 0; row++ {
			if itemsIn(arg, row) > maxScalarItems {
				c.fail(row, errTooManyItems)
			}
		}
	}
}
