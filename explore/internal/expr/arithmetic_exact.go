package expr

import (
	"math"

	"lakeglass/explore/internal/kernel"
	"lakeglass/explore/internal/vector"
)

// exactOperation is arithmetic on the integers that store integers and decimals.
type exactOperation struct {
	name   string
	shifts [2]int // digits to append to each operand first
	excess int    // digits to round off the result
}

func newExactOperation(e *Expr) exactOperation {
	a, b, result := e.Args[0].Type.Scale, e.Args[1].Type.Scale, e.Type.Scale
	op, scale := exactOperation{name: e.Name}, max(a, b)
	switch e.Name {
	case "*":
		op.excess = a + b - result
	case "/", "div":
		op.shifts = [2]int{max(result+b-a, 0), max(a-b-result, 0)}
	default:
		op.shifts, op.excess = [2]int{scale - a, scale - b}, scale-result
	}
	return op
}

// batch computes in int64, or returns nil if that might overflow.
func (op exactOperation) batch(c *call) *vector.Vector {
	results := c.intResults()
	bound := uint64(unbounded)
	if op.name == "*" {
		bound = multiplyInts(c, results)
	} else if a, aBound := op.operand(c, 0); aBound <= math.MaxInt64 {
		if b, bBound := op.operand(c, 1); bBound <= math.MaxInt64 && aBound+bBound <= math.MaxInt64 {
			bound = aBound + bBound
			c.strict()
			op.combine(c, results, a, b)
		}
	}
	if bound > math.MaxInt64 || op.excess > narrowDigits {
		c.faults, c.valid = c.faults[:0], c.valid[:0]
		return nil
	}
	if op.excess > 0 {
		divideAll(results, results, int64(pow10(op.excess)), halfUp)
	}
	return c.storeInts(results, bound)
}

func (op exactOperation) operand(c *call, i int) ([]int64, uint64) {
	values, bound := c.bounded(i)
	factor := pow10(op.shifts[i])
	if bound = times(bound, factor); factor == 1 || bound > math.MaxInt64 {
		return values, bound
	}
	o := &c.operands[i]
	o.ints = vector.Resized(o.ints, c.rows)
	kernel.MultiplyBy(o.ints, values, int64(factor))
	return o.ints, bound
}

// multiplyInts returns a bound on the products, which are right only if it fits int64.
func multiplyInts(c *call, results []int64) uint64 {
	first, second := 0, 1
	if c.args[1].Form == vector.Flat {
		first, second = 1, 0
	}
	a, aBound := c.bounded(first)
	if aBound == unbounded {
		return unbounded
	}
	c.strict()
	bBound, coded := c.dictBound(second)
	switch b := c.args[second]; {
	case coded && b.Form == vector.Constant:
		kernel.MultiplyBy(results, a, vector.Values[int64](b.Dict)[0])
	case coded:
		kernel.MultiplyCoded(results, a, vector.Values[int64](b.Dict), b.Codes)
	default:
		var values []int64
		if values, bBound = c.bounded(second); bBound != unbounded {
			kernel.Multiply(results, a, values)
		}
	}
	return times(aBound, bBound)
}

func (op exactOperation) combine(c *call, results, a, b []int64) {
	switch op.name {
	case "+":
		kernel.Add(results, a, b)
		return
	case "-":
		kernel.Subtract(results, a, b)
		return
	}
	rounded, whole, positive := op.name == "/", op.name == "div", op.name == "pmod"
	for row, divisor := range b {
		switch {
		case divisor == 0:
			results[row] = 0
			c.fail(row, errByZero)
		case rounded:
			results[row] = divideHalfUp(a[row], divisor)
		case whole:
			results[row] = a[row] / divisor
		default:
			if results[row] = a[row] % divisor; positive && results[row] < 0 {
				results[row] = (results[row] + divisor) % divisor
			}
		}
	}
}

// numbers returns the operation on numbers of any size.
func (op exactOperation) numbers() func(a, b number) (number, error) {
	combine, divides := number.add, false
	switch op.name {
	case "+":
	case "-":
		combine = func(a, b number) number { return a.add(b.neg()) }
	case "*":
		combine = number.mul
	case "/":
		combine, divides = func(a, b number) number { return a.div(b, halfUp) }, true
	case "div":
		combine, divides = func(a, b number) number { return a.div(b, towardZero) }, true
	default:
		combine, divides = func(a, b number) number {
			if _, a = a.quoRem(b); a.sign() < 0 && op.name == "pmod" {
				_, a = a.add(b).quoRem(b)
			}
			return a
		}, true
	}
	return func(a, b number) (number, error) {
		if divides && b.sign() == 0 {
			return a, errByZero
		}
		if op.shifts != [2]int{} {
			a, b = a.shift(op.shifts[0], halfUp), b.shift(op.shifts[1], halfUp)
		}
		return combine(a, b).shift(-op.excess, halfUp), nil
	}
}
