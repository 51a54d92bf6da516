package expr

import (
	"errors"
	"fmt"

	"lakeglass/explore/internal/kernel"
	"lakeglass/explore/internal/vector"
)

// evaluator computes c.rows rows from c.args, which may have any form, and
// returns a vector that is good until its next call.
type evaluator func(c *call) *vector.Vector

// call is what an evaluator works with. Its buffers last from batch to batch.
type call struct {
	expr     *Expr
	rows     int
	args     []*vector.Vector // a constant's Len means nothing
	operands []operand

	out     vector.Vector
	view    vector.Vector // a result that borrows an argument's buffers
	valid   vector.Bitmap // the result's rows that are not NULL
	bound   uint64        // of the result's magnitude, if the evaluator knows it
	faults  []fault
	wasted  int // see waste
	scalars []vector.Scalar
	ints    []int64
	ascii   bool // whether the first argument is known to be ASCII, where an evaluator asks
}

// operand is scratch space for one argument.
type operand struct {
	flat     vector.Vector
	repeated *vector.Vector // the constant that flat holds
	valid    vector.Bitmap
	ints     []int64
	wide     []int64 // pairs of words

	bound     uint64 // of a flat argument's magnitude; 0 if unknown
	dict      *vector.Vector
	dictBound uint64
}

// fault is a row that failed. Its message is made only if it becomes the error.
type fault struct {
	call   *call
	row    int
	reason error
}

var (
	errOverflow = errors.New("out of range")
	errSyntax   = errors.New("not a valid")
	errByZero   = errors.New("division by zero")
)

func (f fault) explain() error {
	args := make([]*Expr, len(f.call.args))
	for i, arg := range f.call.args {
		if args[i] = f.call.expr.Args[i]; fitsLiteral(arg, f.row) {
			args[i] = Literal(arg.Get(f.row))
		}
	}
	e := f.call.expr.with(args...)
	e.implicit = false
	return fmt.Errorf("%s: %w", e.sql(maxShown), forType(f.reason, e.Type))
}

// forType completes the reasons that speak of a type.
func forType(reason error, t *vector.Type) error {
	switch {
	case errors.Is(reason, errOverflow):
		return fmt.Errorf("overflow: %w for %s", reason, t)
	case errors.Is(reason, errSyntax):
		return fmt.Errorf("%w %s", reason, t)
	}
	return reason
}

func (c *call) evaluate(run evaluator, rows int) *vector.Vector {
	c.rows, c.valid, c.bound, c.faults, c.wasted = rows, c.valid[:0], 0, c.faults[:0], 0
	if rows == 0 {
		return c.out.Reset(c.expr.Type)
	}
	return run(c)
}

// fail records an error for a row, unless the row is NULL and so holds no real value.
func (c *call) fail(row int, reason error) {
	if c.valid.Has(row) {
		c.faults = append(c.faults, fault{c, row, reason})
		c.setNull(row)
		if isLimit(reason) && (errors.Is(reason, errTooManyMatches) || errors.Is(reason, errTooManyValues)) {
			c.waste(row, reason)
		}
	}
}

func (c *call) setNull(row int) {
	if len(c.valid) == 0 {
		c.valid = c.valid.Extend(0, c.rows)
	}
	c.valid.Clear(row)
}

// strict makes the result NULL wherever an argument is.
func (c *call) strict() {
	for i := range c.args {
		c.requireValid(c.validity(i))
	}
}

func (c *call) requireValid(valid vector.Bitmap) {
	if len(valid) == 0 {
		return
	}
	if len(c.valid) == 0 {
		c.valid = append(c.valid, valid[:(c.rows+63)>>6]...)
		return
	}
	for i := range c.valid {
		c.valid[i] &= valid[i]
	}
}

// validity returns the rows in which an argument is not NULL.
func (c *call) validity(i int) vector.Bitmap {
	arg, o := c.args[i], &c.operands[i]
	switch {
	case arg.Form == vector.Flat:
		return arg.Valid
	case !arg.MayHaveNulls() || arg.Form == vector.Constant && !arg.IsNull(0):
		return nil
	}
	o.valid = vector.Resized(o.valid, (c.rows+63)>>6)
	clear(o.valid)
	if arg.Form == vector.Dictionary {
		entries := arg.Dict.Valid
		for row, code := range arg.Codes[:c.rows] {
			o.valid[row>>6] |= entries[code>>6] >> (uint(code) & 63) & 1 << (uint(row) & 63)
		}
	}
	return o.valid
}

// flat returns an argument's values as a flat vector of at least c.rows rows.
// Which of them are NULL is for validity to say.
func (c *call) flat(i int) *vector.Vector {
	arg, o := c.args[i], &c.operands[i]
	switch {
	case arg.Form == vector.Flat:
		return arg
	case arg.Form == vector.Dictionary:
		o.repeated = nil
	case o.repeated == arg.Dict && o.flat.Len >= c.rows:
		return &o.flat
	default:
		o.repeated = arg.Dict
	}
	values := *arg
	values.NoNulls = true
	o.flat.Reset(arg.Type).AppendRange(&values, 0, c.rows)
	return &o.flat
}

// data returns the bytes of a fixed-width argument's rows.
func (c *call) data(i int) []byte {
	return c.flat(i).Data[:c.rows*c.args[i].Type.Storage().Width()]
}

func (c *call) floats(i int) []float64 { return vector.View[float64](c.data(i)) }

// bytes returns one row of a string or binary argument.
func (c *call) bytes(i, row int) []byte {
	v, at := c.args[i].Locate(row)
	return v.Bytes(at)
}

// int returns one row of a bigint argument.
func (c *call) int(i, row int) int64 {
	v, at := c.args[i].Locate(row)
	return vector.View[int64](v.Data)[at]
}

// alloc returns the bytes of a fixed-width result for the caller to fill.
func (c *call) alloc() []byte { return c.out.Alloc(c.expr.Type, c.rows).Data }

// done returns c.out with its NULLs.
func (c *call) done() *vector.Vector {
	c.out.Valid = append(c.out.Valid[:0], c.valid...)
	return &c.out
}

// borrow returns a flat vector's values as the result, without a copy.
func (c *call) borrow(v *vector.Vector) *vector.Vector {
	c.view = *v
	c.view.Type, c.view.Len, c.view.Valid = c.expr.Type, c.rows, c.valid
	if len(v.Offsets) > 0 {
		c.view.Offsets = v.Offsets[:c.rows+1]
	} else if width := v.Type.Storage().Width(); width > 0 {
		c.view.Data = v.Data[:c.rows*width]
	}
	return &c.view
}

// The each functions make strict evaluators from what is done to one row.

// eachScalar suits any types, and is the slowest.
func eachScalar(f func(args []vector.Scalar, t *vector.Type) (vector.Scalar, error)) evaluator {
	return func(c *call) *vector.Vector {
		c.strict()
		return c.scalarRows(f)
	}
}

func (c *call) scalarRows(f func(args []vector.Scalar, t *vector.Type) (vector.Scalar, error)) *vector.Vector {
	c.limitItems(len(c.args))
	c.out.Reset(c.expr.Type)
	c.scalars = vector.Resized(c.scalars, len(c.args))
	for row := range c.rows {
		result := vector.Scalar{Null: true}
		if len(c.out.Children) > 0 && overfull(&c.out) {
			return c.giveUp(&c.out)
		}
		if c.valid.Has(row) {
			for i, arg := range c.args {
				c.scalars[i] = arg.Get(row)
			}
			var err error
			if result, err = f(c.scalars, c.expr.Type); err != nil {
				c.fail(row, err)
				result.Null = true
			}
		}
		c.out.Append(result)
	}
	return &c.out
}

// eachText takes a function that appends a row's result to dst.
func eachText(f func(dst []byte, c *call, row int) []byte) evaluator {
	return func(c *call) *vector.Vector {
		c.strict()
		return c.textRows(f)
	}
}

func (c *call) textRows(f func(dst []byte, c *call, row int) []byte) *vector.Vector {
	out := c.out.Reset(c.expr.Type)
	data, offsets, most := out.Data, vector.Resized(out.Offsets, c.rows+1), maxText
	offsets[0] = 0
	for row := range c.rows {
		if c.valid.Has(row) {
			if data = f(data, c, row); len(data) > most {
				c.fail(row, errTooLong)
				c.waste(row, errTooLong)
				data = data[:offsets[row]]
			}
		}
		offsets[row+1] = int32(len(data))
	}
	out.Len, out.Data, out.Offsets = c.rows, data, offsets
	return c.done()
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

// eachInt suits results that are stored as integers of up to 64 bits.
func eachInt(f func(c *call, row int) int64) evaluator {
	return func(c *call) *vector.Vector {
		c.strict()
		results := c.intResults()
		for row := range results {
			if results[row] = 0; c.valid.Has(row) {
				results[row] = f(c, row)
			}
		}
		return c.storeInts(results, 0)
	}
}

// eachMark suits predicates.
func eachMark(f func(c *call, row int) bool) evaluator {
	return func(c *call) *vector.Vector {
		c.strict()
		marks := c.alloc()
		for row := range marks {
			marks[row] = kernel.OneIf(c.valid.Has(row) && f(c, row))
		}
		return c.done()
	}
}
