package expr

import (
	"math"
	"math/big"
	"math/bits"

	"lakeglass/explore/internal/kernel"
	"lakeglass/explore/internal/vector"
)

// Integers, decimals, dates and timestamps are all stored as integers. A batch
// is computed in int64 when bounds on its magnitudes prove that nothing
// overflows, and otherwise row by row as numbers.

const (
	narrowDigits = 18
	maxDigits    = 38 // Spark's limit
	unbounded    = math.MaxUint64
)

var powersOfTen = func() (powers [maxDigits + 1]vector.Int128) {
	powers[0] = vector.Int128From(1)
	for i := 1; i < len(powers); i++ {
		powers[i] = powers[i-1].Mul(vector.Int128From(10))
	}
	return powers
}()

// pow10 returns 10^n, or unbounded if that does not fit int64.
func pow10(n int) uint64 {
	if n > narrowDigits {
		return unbounded
	}
	return powersOfTen[n].Lo
}

// times multiplies two bounds, and saturates.
func times(a, b uint64) uint64 {
	if hi, lo := bits.Mul64(a, b); hi == 0 {
		return lo
	}
	return unbounded
}

func isExact(t *vector.Type) bool  { return t.IsInteger() || t.Kind == vector.Decimal }
func isMoment(t *vector.Type) bool { return t.Kind == vector.Date || t.Kind == vector.Timestamp }

func isWideDecimal(t *vector.Type) bool {
	return t.Kind == vector.Decimal && t.Storage() == vector.I128
}

// limits returns the least and greatest int64 that a type stores.
func limits(t *vector.Type) (lo, hi int64) {
	switch t.Kind {
	case vector.Int8:
		return math.MinInt8, math.MaxInt8
	case vector.Int16:
		return math.MinInt16, math.MaxInt16
	case vector.Int32, vector.Date:
		return math.MinInt32, math.MaxInt32
	case vector.Uint8:
		return 0, math.MaxUint8
	case vector.Uint16:
		return 0, math.MaxUint16
	case vector.Uint32:
		return 0, math.MaxUint32
	case vector.Uint64:
		return 0, math.MaxInt64
	case vector.Decimal:
		if t.Precision <= narrowDigits {
			return 1 - int64(pow10(t.Precision)), int64(pow10(t.Precision)) - 1
		}
	}
	return math.MinInt64, math.MaxInt64
}

// int64s returns an argument's stored integers, or false if some need more than 64 bits.
func (c *call) int64s(i int) ([]int64, bool) {
	o, storage := &c.operands[i], c.args[i].Type.Storage()
	switch storage {
	case vector.I64:
		return vector.View[int64](c.data(i)), true
	case vector.U64:
		values := vector.View[int64](c.data(i))
		var all int64
		for _, v := range values {
			all |= v
		}
		return values, all >= 0
	case vector.I32:
		o.ints = vector.Resized(o.ints, c.rows)
		kernel.ConvertNumbers(o.ints, vector.View[int32](c.data(i)))
		return o.ints, true
	case vector.I128:
		o.ints = vector.Resized(o.ints, c.rows)
		return o.ints, kernel.NarrowFrom128(o.ints, vector.View[int64](c.data(i)))
	}
	return nil, false
}

// bounded is int64s with a bound on the magnitudes, which is unbounded if they do not fit.
func (c *call) bounded(i int) ([]int64, uint64) {
	values, ok := c.int64s(i)
	switch {
	case !ok:
		return nil, unbounded
	case c.args[i].Form == vector.Constant:
		return values, kernel.Magnitude(values[:1])
	case c.operands[i].bound != 0:
		return values, c.operands[i].bound
	}
	if bound, ok := c.dictBound(i); ok {
		return values, bound
	}
	return values, kernel.Magnitude(values)
}

// dictBound bounds a coded argument by its dictionary, unless its rows are far fewer.
func (c *call) dictBound(i int) (uint64, bool) {
	arg, o := c.args[i], &c.operands[i]
	if arg.Form == vector.Flat || arg.Type.Storage() != vector.I64 {
		return 0, false
	}
	if o.dict != arg.Dict {
		if arg.Dict.Len > 16*c.rows {
			return 0, false
		}
		o.dict, o.dictBound = arg.Dict, kernel.Magnitude(vector.Values[int64](arg.Dict))
	}
	return o.dictBound, true
}

// intResults returns room for the result as int64s, to be handed to storeInts.
func (c *call) intResults() []int64 {
	c.ints = vector.Resized(c.ints, c.rows)
	return c.ints
}

// storeInts makes the result from its stored integers, and fails the rows that
// the type cannot hold. bound is 0 if unknown.
func (c *call) storeInts(values []int64, bound uint64) *vector.Vector {
	t := c.expr.Type
	lo, hi := limits(t)
	fits := uint64(hi)
	if isWideDecimal(t) {
		fits = pow10(narrowDigits) - 1
	}
	if bound == 0 || bound > fits {
		bound = kernel.Magnitude(values)
	}
	if bound > uint64(hi) || lo == 0 {
		for row, v := range values {
			if v < lo || v > hi {
				c.fail(row, errOverflow)
			}
		}
	}
	c.bound = bound
	switch storage := t.Storage(); {
	case storage == vector.I32:
		kernel.ConvertNumbers(vector.View[int32](c.alloc()), values)
		return c.done()
	case storage == vector.Bytes:
		return c.textRows(func(dst []byte, _ *call, row int) []byte {
			return vector.AppendBigDecimal(dst, t, big.NewInt(values[row]))
		})
	case storage == vector.I128 && (bound > fits || !isWideDecimal(t) || !functions[c.expr.Name].narrow):
		kernel.ExtendTo128(vector.View[int64](c.alloc()), values)
		return c.done()
	case storage == vector.I128:
		t = narrowType(t.Scale)
	}
	c.view = vector.Vector{Type: t, Len: c.rows, Valid: c.valid, Data: vector.BytesOf(values)}
	return &c.view
}

var narrowTypes = func() (types [maxDigits + 1]vector.Type) {
	for scale := range types {
		types[scale] = *vector.DecimalOf(narrowDigits, scale)
	}
	return types
}()

func narrowType(scale int) *vector.Type { return &narrowTypes[scale] }

// widen gives a decimal that may have come back narrow its declared width.
func widen(c *call) *vector.Vector {
	if c.args[0].Type.Storage() == vector.I128 {
		return c.args[0]
	}
	c.strict()
	kernel.ExtendTo128(vector.View[int64](c.alloc()), vector.View[int64](c.data(0)))
	return c.done()
}

// These divide as unsigned: in WebAssembly, Go's signed division is a call.

// divideHalfUp rounds a half away from zero.
func divideHalfUp(a, b int64) int64 {
	sign := (a ^ b) >> 63
	return int64((absInt(a)+absInt(b)/2)/absInt(b)) ^ sign - sign
}

func absInt(v int64) uint64 { return uint64(v ^ v>>63 - v>>63) }

// divideAll takes a positive divisor.
func divideAll(dst, values []int64, divisor int64, mode rounding) {
	dst = dst[:len(values)]
	switch mode {
	case halfUp:
		for i, v := range values {
			dst[i] = divideHalfUp(v, divisor)
		}
	case downward:
		for i, v := range values {
			dst[i] = vector.FloorDiv(v, divisor)
		}
	case upward:
		for i, v := range values {
			dst[i] = -vector.FloorDiv(-v, divisor)
		}
	default:
		for i, v := range values {
			dst[i] = v / divisor
		}
	}
}

// eachNumber makes a strict evaluator from what is done to the stored integers
// of the first and last arguments. It is what stands behind the int64 paths.
func eachNumber(f func(a, b number) (number, error)) evaluator {
	return func(c *call) *vector.Vector {
		t, last := c.expr.Type, len(c.args)-1
		c.strict()
		a, aFits := c.int128s(0)
		b, bFits := c.int128s(last)
		if !aFits || !bFits || t.Storage() != vector.I128 {
			return c.scalarRows(func(args []vector.Scalar, t *vector.Type) (vector.Scalar, error) {
				result, err := f(stored(args[0]), stored(args[last]))
				if err != nil {
					return vector.Scalar{}, err
				}
				return result.as(t)
			})
		}
		results := vector.View[vector.Int128](c.alloc())
		lo, hi := extremes(t)
		for row := range results {
			result, err := f(number{small: a[row]}, number{small: b[row]})
			if err == nil && (result.big != nil || result.small.Less(lo.small) || hi.small.Less(result.small)) {
				err = errOverflow
			}
			if results[row] = result.small; err != nil {
				c.fail(row, err)
			}
		}
		return c.done()
	}
}

// int128s is int64s for twice the width.
func (c *call) int128s(i int) ([]vector.Int128, bool) {
	if c.args[i].Type.Storage() == vector.I128 {
		return vector.View[vector.Int128](c.data(i)), true
	}
	values, ok := c.int64s(i)
	if !ok {
		return nil, false
	}
	o := &c.operands[i]
	o.wide = vector.Resized(o.wide, 2*c.rows)
	kernel.ExtendTo128(o.wide, values)
	return vector.View[vector.Int128](vector.BytesOf(o.wide)), true
}
