package expr

import (
	"math"
	"slices"

	"lakeglass/explore/internal/kernel"
	"lakeglass/explore/internal/vector"
)

// resolveIn gives an "in" call only distinct, sorted literals of its operand's
// type, none NULL. Other items become comparisons joined to it by OR.
func resolveIn(name string, args []*Expr) (*Expr, error) {
	var subject, impossible *Expr
	var items, others []*Expr
	for _, item := range args[1:] {
		test, err := compare(equal, args[0], item)
		switch {
		case err != nil:
			return nil, err
		case neverTrue(test):
			impossible = test
		case test.is("=") && test.Args[1].isValue() && (subject == nil || Equal(subject, test.Args[0])):
			subject, items = test.Args[0], append(items, test.Args[1])
		default:
			others = append(others, test)
		}
	}
	order := func(a, b *Expr) int { return vector.Compare(a.Value, b.Value) }
	slices.SortFunc(items, order)
	items = slices.CompactFunc(items, func(a, b *Expr) bool { return order(a, b) == 0 })
	switch {
	case len(items) == 1:
		others = slices.Insert(others, 0, apply("=", booleanType, subject, items[0]))
	case len(items) > 1:
		others = slices.Insert(others, 0, apply(name, booleanType, slices.Insert(items, 0, subject)...))
	case impossible != nil:
		others = append(others, impossible)
	}
	return junction("or", others...), nil
}

func bindIn(e *Expr) evaluator {
	items := e.Args[1:]
	switch storage := e.Args[0].Type.Storage(); storage {
	case vector.I32, vector.I64, vector.U64:
		members := make([]int64, len(items))
		for i, item := range items {
			members[i] = item.Value.Int
		}
		set := kernel.NewIntSet(members)
		return func(c *call) *vector.Vector {
			if c.strict(); storage == vector.I32 {
				kernel.MarkIn(c.alloc(), vector.View[int32](c.data(0)), set)
			} else {
				kernel.MarkIn(c.alloc(), vector.View[int64](c.data(0)), set)
			}
			return c.done()
		}
	case vector.Bytes:
		return bindInBytes(items)
	}
	return eachMark(func(c *call, row int) bool {
		_, found := slices.BinarySearchFunc(items, c.args[0].Get(row), compareItem)
		return found
	})
}

func compareItem(item *Expr, value vector.Scalar) int { return vector.Compare(item.Value, value) }

// fewItems is how many passes over a batch cost less than hashing its strings.
const fewItems = 4

func bindInBytes(items []*Expr) evaluator {
	if len(items) > fewItems {
		set := make(map[string]bool, len(items))
		shortest, longest := math.MaxInt, 0
		for _, item := range items {
			set[string(item.Value.Bytes)] = true
			shortest, longest = min(shortest, len(item.Value.Bytes)), max(longest, len(item.Value.Bytes))
		}
		return eachMark(func(c *call, row int) bool {
			value := c.bytes(0, row)
			return len(value) >= shortest && len(value) <= longest && set[string(value)]
		})
	}
	var matches []uint8
	return func(c *call) *vector.Vector {
		c.strict()
		marks, v := c.alloc(), c.flat(0)
		clear(marks)
		matches = vector.Resized(matches, c.rows)
		for _, item := range items {
			kernel.MarkAffix(matches, v.Data, v.Offsets, item.Value.Bytes, false, true)
			kernel.MergeMarks(marks, matches, 0)
		}
		return c.done()
	}
}
