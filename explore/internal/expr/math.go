package expr

import (
	"fmt"
	"math"

	"lakeglass/explore/internal/kernel"
	"lakeglass/explore/internal/vector"
)

func mathFunctions() []function {
	double := func(name, doc string, run evaluator) function {
		return function{name: name, signature: name + "(x)", doc: doc, min: 1, max: 1,
			resolve: typed(doubleType, doubleType), bind: stateless(run)}
	}
	return []function{
		{name: "sign", signature: "sign(x)", doc: "-1, 0 or 1, as a double.", min: 1, max: 1, resolve: resolveSign, bind: stateless(eachFloat(sign))},
		rounder("round", "Rounds to digits after the point, or before it if negative. A half goes away from zero.", halfUp),
		rounder("floor", "Rounds down. Without digits, a double gives a bigint.", downward),
		rounder("ceil", "Rounds up, as `floor` rounds down.", upward),
		{name: "ceiling", signature: "ceiling(x[, digits])", doc: "`ceil`", min: 1, max: 2, resolve: alias("ceil")},
		double("sqrt", "Square root; NaN if x is negative.", eachFloat(math.Sqrt)),
		{name: "pow", signature: "pow(x, y)", doc: "x to the power y.", min: 2, max: 2,
			resolve: typed(doubleType, doubleType), bind: stateless(eachFloatPair(power))},
		{name: "power", signature: "power(x, y)", doc: "`pow`", min: 2, max: 2, resolve: alias("pow")},
		double("exp", "e to the power x.", eachFloat(math.Exp)),
		double("ln", "Natural logarithm; NULL unless x is positive.", logarithm(0, ln)),
		double("log10", "Logarithm to base 10; NULL unless x is positive.", logarithm(0, log10)),
	}
}

func rounder(name, doc string, mode rounding) function {
	return function{name: name, signature: name + "(x[, digits])", doc: doc, min: 1, max: 2,
		resolve: resolveRound, bind: bindRound(mode), fails: func(e *Expr) bool { return e.Type.Kind != vector.Float64 }}
}

// eachFloat maps a float or double to the same type.
func eachFloat(f func(float64) float64) evaluator {
	return func(c *call) *vector.Vector {
		if c.strict(); c.expr.Type.Kind == vector.Float32 {
			results := vector.View[float32](c.alloc())
			for row, v := range vector.View[float32](c.data(0)) {
				results[row] = float32(f(float64(v)))
			}
			return c.done()
		}
		results := vector.View[float64](c.alloc())
		for row, v := range c.floats(0) {
			results[row] = f(v)
		}
		return c.done()
	}
}

func resolveSign(name string, args []*Expr) (_ *Expr, err error) {
	if args[0].Type.Kind == vector.Interval {
		if args[0], err = intervalSign(args[0]); err != nil {
			return nil, err
		}
	}
	return typed(doubleType, doubleType)(name, args)
}

func sign(f float64) float64 {
	if f == 0 || math.IsNaN(f) {
		return f
	}
	return math.Copysign(1, f)
}

// ln scales a subnormal number first, which math.Log misreads on amd64.
func ln(f float64) float64 {
	if f < 0x1p-1022 {
		return math.Log(f*0x1p54) - 54*math.Ln2
	}
	return math.Log(f)
}

// log10 is exact for powers of ten, which math.Log10 is not.
func log10(f float64) float64 {
	result := ln(f) * (1 / math.Ln10)
	if whole := math.Round(result); math.Abs(whole) < 309 && math.Pow10(int(whole)) == f {
		return whole
	}
	return result
}

// logarithm is NULL at and below least.
func logarithm(least float64, f func(float64) float64) evaluator {
	run := eachFloat(f)
	return func(c *call) *vector.Vector {
		for row, v := range c.floats(0) {
			if v <= least {
				c.setNull(row)
			}
		}
		return run(c)
	}
}

func eachFloatPair(f func(a, b float64) float64) evaluator {
	return func(c *call) *vector.Vector {
		c.strict()
		results, b := vector.View[float64](c.alloc()), c.floats(1)
		for row, a := range c.floats(0) {
			results[row] = f(a, b[row])
		}
		return c.done()
	}
}

func isFinite(f float64) bool { return !math.IsNaN(f) && !math.IsInf(f, 0) }

func power(base, exponent float64) float64 {
	if math.Abs(base) == 1 && !isFinite(exponent) {
		return math.NaN() // as in Java
	}
	return math.Pow(base, exponent)
}

// maxRoundDigits is past the last digit of any double.
const maxRoundDigits = 400

func resolveRound(name string, args []*Expr) (*Expr, error) {
	x, digits := numericOperand(args[0], doubleType), 0
	if !x.Type.IsNumeric() {
		return nil, mismatch(name, args...)
	}
	if len(args) == 2 {
		if args[1].isNull() {
			return null(x.Type), nil
		}
		if !args[1].isValue() || !args[1].Type.IsInteger() {
			return nil, fmt.Errorf("the digits of %s must be a constant integer", name)
		}
		digits = int(min(max(args[1].Value.Int, -maxRoundDigits), maxRoundDigits))
		args[1] = integer(int64(digits))
	}
	t, nearest := x.Type, name == "round" || name == "bround"
	switch {
	case nearest || t.Kind == vector.Decimal:
	case len(args) == 2 && t.IsFloat(): // the decimals that Spark counts floats as
		if t = vector.DecimalOf(30, 15); x.Type.Kind == vector.Float32 {
			t = vector.DecimalOf(14, 7)
		}
		x = coerce(x, t)
	case len(args) == 2:
		t = asDecimal(t)
	case t.Kind == vector.Uint64:
		return x, nil
	case t.IsInteger():
		return coerce(x, bigintType), nil
	default:
		t, x = bigintType, coerce(x, doubleType)
	}
	if t.Kind == vector.Decimal {
		if !nearest && len(args) == 1 && t.Scale == 0 {
			return x, nil
		}
		scale := min(t.Scale, max(digits, 0))
		precision := max(t.Precision-t.Scale+1+scale, 1-digits)
		t = vector.DecimalOf(min(precision, max(maxDigits, t.Precision)), scale)
	}
	args[0] = x
	return apply(name, t, args...), nil
}

func bindRound(mode rounding) func(*Expr) evaluator {
	return func(e *Expr) evaluator {
		from, digits := e.Args[0].Type, 0
		if len(e.Args) == 2 {
			digits = int(e.Args[1].Value.Int)
		}
		switch {
		case e.Type.IsFloat():
			return eachFloat(func(f float64) float64 { return roundFloat(f, digits, mode) })
		case from.IsFloat():
			return floatToBigint(mode)
		}
		digits = min(digits, from.Scale)
		dropped, restored := from.Scale-digits, e.Type.Scale-digits
		fast := func(c *call) *vector.Vector {
			values, bound := c.bounded(0)
			if bound > math.MaxInt64/2 || dropped > narrowDigits || mode == halfEven {
				return nil
			}
			c.strict()
			results := c.intResults()
			if divideAll(results, values, int64(pow10(dropped)), mode); restored > 0 {
				kernel.MultiplyBy(results, results, int64(pow10(restored)))
			}
			return c.storeInts(results, 0)
		}
		return firstOf(fast, eachNumber(func(v, _ number) (number, error) { return v.shift(-dropped, mode).shift(restored, mode), nil }))
	}
}

func floatToBigint(mode rounding) evaluator {
	return func(c *call) *vector.Vector {
		c.strict()
		results := vector.View[int64](c.alloc())
		for row, f := range c.floats(0) {
			if mode == upward {
				f = math.Ceil(f)
			}
			if f >= math.MinInt64 && f < 1<<63 {
				results[row] = int64(math.Floor(f))
			} else {
				c.fail(row, errOverflow)
			}
		}
		return c.done()
	}
}

// roundFloat rounds a double as it prints, so 1.005 goes up although its binary value is a little less.
func roundFloat(f float64, digits int, mode rounding) float64 {
	if !isFinite(f) {
		return f
	}
	if digits >= 0 && digits <= exactDoubleScale {
		// Away from a half, the error of one multiplication cannot change the answer.
		unit := math.Pow10(digits)
		scaled := float64(f * unit)
		if whole := math.Floor(scaled + 0.5); math.Abs(scaled) < 1e12 && math.Abs(scaled-whole) < 0.499 {
			return whole / unit
		}
	}
	v, scale := shortestDecimal(f)
	if digits >= scale {
		return f
	}
	result, _ := castNumber(v.shift(digits-scale, mode).shift(max(-digits, 0), halfUp), max(digits, 0), doubleType)
	return result.Float
}

func resolveBitwise(name string, args []*Expr) (*Expr, error) {
	t, ok := CommonType(args[0].Type, args[len(args)-1].Type)
	if ok && t.Kind == vector.Null {
		t = intType
	}
	if ok && t.Kind == vector.Decimal && args[0].Type.IsInteger() && args[len(args)-1].Type.IsInteger() {
		t = vector.Of(vector.Uint64)
	}
	if !ok || !t.IsInteger() {
		return nil, mismatch(name, args...)
	}
	for i, arg := range args {
		args[i] = coerce(arg, t)
	}
	return apply(name, t, args...), nil
}

// eachBits applies f to the first and last arguments, which have the result's type.
func eachBits(f func(a, b int64) int64) evaluator {
	return func(c *call) *vector.Vector {
		c.strict()
		a, _ := c.int64s(0)
		b, _ := c.int64s(len(c.args) - 1)
		results := c.intResults()
		for row := range results {
			results[row] = f(a[row], b[row])
		}
		if c.expr.Type.Kind == vector.Uint64 { // any bits are a value
			copy(c.alloc(), vector.BytesOf(results))
			return c.done()
		}
		return c.storeInts(results, 0)
	}
}

func bindComplement(e *Expr) evaluator {
	ones := int64(-1)
	if e.Type.IsUnsigned() && e.Type.Kind != vector.Uint64 {
		_, ones = limits(e.Type)
	}
	return eachBits(func(a, _ int64) int64 { return a ^ ones })
}
