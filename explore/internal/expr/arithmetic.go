package expr

import (
	"math"

	"lakeglass/explore/internal/kernel"
	"lakeglass/explore/internal/vector"
)

func arithmeticFunctions() []function {
	binary := func(name, signature, doc string) function {
		return function{name: name, operator: name != "pmod", signature: signature, doc: doc, min: 2, max: 2,
			resolve: resolveArithmetic, bind: bindArithmetic, fails: arithmeticCanFail, narrow: true}
	}
	bitwise := func(name, doc string, f func(a, b int64) int64) function {
		return function{name: name, operator: true, signature: "a " + name + " b", doc: doc, min: 2, max: 2,
			resolve: resolveBitwise, bind: stateless(eachBits(f))}
	}
	return []function{
		binary("+", "a + b", "Sum of numbers or intervals; a date plus days; a date, time or timestamp plus an interval."),
		binary("-", "a - b", "Difference, as for `+`. Two dates, times or timestamps give an interval."),
		binary("*", "a * b", "Product of numbers, or of an interval and a number."),
		binary("/", "a / b", "Quotient: a decimal for decimals, an interval for an interval, otherwise a double."),
		binary("div", "a DIV b", "Quotient of two numbers or intervals, without its fraction, as a bigint."),
		binary("%", "a % b", "Remainder, with the sign of a."),
		{name: "mod", signature: "mod(a, b)", doc: "`a % b`", min: 2, max: 2, resolve: alias("%")},
		binary("pmod", "pmod(a, b)", "Remainder that is not negative when b is positive."),
		{name: "negative", signature: "negative(x)", doc: "`-x`", min: 1, max: 1,
			resolve: resolveSigned, bind: bindSigned, fails: signedCanFail},
		{name: "abs", signature: "abs(x)", doc: "Absolute value.", min: 1, max: 1,
			resolve: resolveSigned, bind: bindSigned, fails: signedCanFail},
		bitwise("&", "Bitwise AND of integers.", func(a, b int64) int64 { return a & b }),
		bitwise("|", "Bitwise OR.", func(a, b int64) int64 { return a | b }),
		bitwise("^", "Bitwise exclusive OR.", func(a, b int64) int64 { return a ^ b }),
		{name: "~", operator: true, signature: "~a", doc: "Bitwise NOT.", min: 1, max: 1,
			resolve: resolveBitwise, bind: bindComplement},
	}
}

func resolveArithmetic(name string, args []*Expr) (*Expr, error) {
	a, b := args[0], args[1]
	if a.Type.Kind == vector.Time || b.Type.Kind == vector.Time {
		return resolveClockArithmetic(name, a, b)
	}
	if isTemporal(a.Type) || isTemporal(b.Type) {
		return resolveTimeArithmetic(name, a, b)
	}
	a, b = numericOperand(a, b.Type), numericOperand(b, a.Type)
	if !a.Type.IsNumeric() || !b.Type.IsNumeric() || name == "div" && (a.Type.IsFloat() || b.Type.IsFloat()) {
		return nil, mismatch(name, args...)
	}
	t, _ := CommonType(signed(a.Type), signed(b.Type))
	switch {
	case name == "div":
		t = bigintType
	case t.Kind == vector.Decimal:
		t = decimalResult(name, decimalOperand(a), decimalOperand(b))
	case name == "/":
		t = doubleType
	}
	if t.IsFloat() { // exact operands are read as they are stored
		a, b = coerce(a, t), coerce(b, t)
	}
	return apply(name, t, a, b), nil
}

// numericOperand gives a string or a bare NULL the type that it has beside other.
func numericOperand(e *Expr, other *vector.Type) *Expr {
	if e.Type.Kind != vector.String && e.Type.Kind != vector.Null {
		return e
	}
	if t, _ := CommonType(e.Type, other); other.IsNumeric() {
		return coerce(e, t)
	}
	return coerce(e, doubleType)
}

// decimalOperand counts an integer literal as a decimal of its own digits.
func decimalOperand(e *Expr) *vector.Type {
	if e.isValue() && !e.folded && e.Type.IsInteger() {
		return vector.DecimalOf(digitCount(stored(e.Value)), 0)
	}
	return asDecimal(e.Type)
}

// minScale is the fraction that Spark keeps when a result needs more than 38 digits.
const minScale = 6

func decimalResult(name string, a, b *vector.Type) *vector.Type {
	scale := max(a.Scale, b.Scale)
	whole := min(a.Precision-a.Scale, b.Precision-b.Scale)
	switch name {
	case "+", "-":
		whole = max(a.Precision-a.Scale, b.Precision-b.Scale) + 1
	case "*":
		scale = a.Scale + b.Scale
		whole = a.Precision + b.Precision + 1 - scale
	case "/":
		scale, whole = max(minScale, a.Scale+b.Precision+1), a.Precision-a.Scale+b.Scale
	}
	if whole+scale > maxDigits && max(a.Precision, b.Precision) <= maxDigits {
		return vector.DecimalOf(maxDigits, max(maxDigits-whole, min(scale, minScale)))
	}
	return vector.DecimalOf(max(whole+scale, 1), scale)
}

func arithmeticCanFail(e *Expr) bool {
	if e.Name == "+" || e.Name == "-" || e.Name == "*" {
		return !e.Type.IsFloat() && (e.Type.Kind != vector.Decimal || e.Type.Precision == maxDigits)
	}
	divisor := e.Args[1]
	if !divisor.isValue() {
		return true
	}
	if e.Type.IsFloat() {
		return divisor.Value.Float == 0
	}
	return stored(divisor.Value).sign() == 0 || e.Name == "div" || e.Name == "pmod" || e.Type.Precision == maxDigits
}

func bindArithmetic(e *Expr) evaluator {
	switch {
	case isTemporal(e.Type):
		return bindTimeArithmetic(e)
	case e.Type.IsFloat():
		return floatArithmetic
	}
	op := newExactOperation(e)
	return firstOf(op.batch, eachNumber(op.numbers()))
}

func floatArithmetic(c *call) *vector.Vector {
	c.strict()
	switch {
	case c.expr.Type.Kind == vector.Float32:
		computeFloats[float32](c)
	case c.expr.Name != "/":
		computeFloats[float64](c)
	default:
		if divisors := c.floats(1); kernel.Divide(vector.View[float64](c.alloc()), c.floats(0), divisors) {
			for row, divisor := range divisors {
				if divisor == 0 {
					c.fail(row, errByZero)
				}
			}
		}
	}
	return c.done()
}

func computeFloats[T float32 | float64](c *call) {
	results, a, b := vector.View[T](c.alloc()), vector.View[T](c.data(0)), vector.View[T](c.data(1))
	switch c.expr.Name {
	case "+":
		kernel.Add(results, a, b)
	case "-":
		kernel.Subtract(results, a, b)
	case "*":
		kernel.Multiply(results, a, b)
	default:
		for row, divisor := range b {
			if divisor == 0 {
				c.fail(row, errByZero)
			}
			rest := T(math.Mod(float64(a[row]), float64(divisor)))
			if rest < 0 && c.expr.Name == "pmod" {
				rest = T(math.Mod(float64(rest+divisor), float64(divisor)))
			}
			results[row] = rest
		}
	}
}

func resolveSigned(name string, args []*Expr) (*Expr, error) {
	x := numericOperand(args[0], doubleType)
	switch {
	case x.Type.Kind == vector.Interval && name == "negative":
		return Call("*", x, integer(-1))
	case x.Type.Kind == vector.Interval:
		var k composer
		return k.result(k.call("*", x, k.keep(intervalSign(x))))
	case !x.Type.IsNumeric():
		return nil, mismatch(name, args...)
	case x.Type.IsUnsigned() && name == "abs":
		return x, nil
	}
	return apply(name, signed(x.Type), coerce(x, signed(x.Type))), nil
}

func signedCanFail(e *Expr) bool { return e.Type.IsInteger() }

func bindSigned(e *Expr) evaluator {
	abs := e.Name == "abs"
	if e.Type.IsFloat() {
		if abs {
			return eachFloat(math.Abs)
		}
		return eachFloat(func(f float64) float64 { return -f })
	}
	fast := func(c *call) *vector.Vector {
		values, bound := c.bounded(0)
		if bound > math.MaxInt64 {
			return nil
		}
		c.strict()
		results := c.intResults()
		if !abs {
			kernel.MultiplyBy(results, values, -1)
			return c.storeInts(results, bound)
		}
		for row, v := range values {
			results[row] = int64(absInt(v))
		}
		return c.storeInts(results, bound)
	}
	return firstOf(fast, eachNumber(func(v, _ number) (number, error) {
		if abs {
			return v.abs(), nil
		}
		return v.neg(), nil
	}))
}
