package expr

import (
	"math"

	"lakeglass/explore/internal/vector"
)

func namedMath() []function {
	unary := func(name, doc string, f func(float64) float64) function {
		return fixed(name+"(x)", doc, eachFloat(f), doubleType, doubleType)
	}
	constant := func(name, doc string, value float64) function {
		return composed(name+"()", doc, func(*composer, []*Expr) *Expr { return double(value) })
	}
	d := doubleType
	return []function{
		rounder("bround", "`round`, but a half goes to the even neighbour.", halfEven),
		unary("rint", "The nearest whole double; a half goes to the even one.", math.RoundToEven),
		synonym("signum(x)", "sign"),
		define("positive(x)", "`+x`", resolvePositive, nil),
		unary("cbrt", "Cube root.", math.Cbrt),
		unary("expm1", "`exp(x) - 1`, accurate near 0.", math.Expm1),
		composed("log(x[, y])", "`ln(x)`, or the logarithm of y to base x. NULL unless both are positive.", func(k *composer, args []*Expr) *Expr {
			if len(args) == 1 {
				return k.call("ln", args...)
			}
			return k.call("log_ratio", k.call("ln", args[1]), k.call("ln", args[0]))
		}),
		fixed("log_ratio(a, b)", "", eachFloatPair(func(a, b float64) float64 { return a / b }), d, d).hidden(),
		fixed("log2(x)", "Logarithm to base 2; NULL unless x is positive.", logarithm(0, func(x float64) float64 { return ln(x) / math.Ln2 }), d, d),
		fixed("log1p(x)", "`ln(1 + x)`, accurate near 0.", logarithm(-1, math.Log1p), d, d),
		fixed("hypot(x, y)", "`sqrt(x * x + y * y)`, without overflow on the way.", eachFloatPair(math.Hypot), d, d),
		fixed("factorial(n)", "n!, as a bigint; NULL outside 0 to 20.", eachInt(factorial), bigintType, bigintType),
		fixed("width_bucket(x, from, to, buckets)", "Which of some equal buckets holds x, from 1; 0 before the first and buckets + 1 after the last.",
			eachScalar(widthBucket), bigintType, d, d, d, bigintType),
		constant("pi", "3.14159...", math.Pi),
		constant("e", "2.71828...", math.E),
		unary("degrees", "Radians as degrees.", func(x float64) float64 { return x * (180 / math.Pi) }),
		unary("radians", "Degrees as radians.", func(x float64) float64 { return x * (math.Pi / 180) }),
		unary("sin", "Sine of an angle in radians.", math.Sin),
		unary("cos", "Cosine.", math.Cos),
		unary("tan", "Tangent.", math.Tan),
		unary("cot", "`1 / tan(x)`", func(x float64) float64 { return 1 / math.Tan(x) }),
		unary("sec", "`1 / cos(x)`", func(x float64) float64 { return 1 / math.Cos(x) }),
		unary("csc", "`1 / sin(x)`", func(x float64) float64 { return 1 / math.Sin(x) }),
		unary("asin", "Inverse sine; NaN outside -1 to 1.", math.Asin),
		unary("acos", "Inverse cosine; NaN outside -1 to 1.", math.Acos),
		unary("atan", "Inverse tangent.", math.Atan),
		// Adding zero drops the sign of a zero, as Spark does.
		fixed("atan2(y, x)", "The angle of the point (x, y).", eachFloatPair(func(y, x float64) float64 { return math.Atan2(y+0, x+0) }), d, d),
		unary("sinh", "Hyperbolic sine.", math.Sinh),
		unary("cosh", "Hyperbolic cosine.", math.Cosh),
		unary("tanh", "Hyperbolic tangent.", math.Tanh),
		unary("asinh", "Inverse hyperbolic sine.", math.Asinh),
		unary("acosh", "Inverse hyperbolic cosine.", math.Acosh),
		unary("atanh", "Inverse hyperbolic tangent.", math.Atanh),
	}
}

func resolvePositive(name string, args []*Expr) (*Expr, error) {
	if x := numericOperand(args[0], doubleType); x.Type.IsNumeric() || x.Type.Kind == vector.Interval {
		return x, nil
	}
	return nil, mismatch(name, args...)
}

func factorial(c *call, row int) int64 {
	n, product := c.int(0, row), int64(1)
	if n < 0 || n > 20 {
		c.setNull(row)
		return 0
	}
	for ; n > 1; n-- {
		product *= n
	}
	return product
}

func widthBucket(args []vector.Scalar, _ *vector.Type) (vector.Scalar, error) {
	x, from, to, buckets := args[0].Float, args[1].Float, args[2].Float, args[3].Int
	if buckets <= 0 || buckets == math.MaxInt64 || math.IsNaN(x) || from == to || !isFinite(from) || !isFinite(to) {
		return vector.Scalar{Null: true}, nil
	}
	if from > to {
		x, from, to = -x, -from, -to
	}
	switch {
	case x < from:
		return vector.Int64Of(0), nil
	case x >= to:
		return vector.Int64Of(buckets + 1), nil
	}
	return vector.Int64Of(saturated(float64(buckets)*(x-from)/(to-from)) + 1), nil
}

// saturated converts as Java does, where Go leaves the extremes to the machine.
func saturated(f float64) int64 {
	switch {
	case math.IsNaN(f):
		return 0
	case f >= 1<<63:
		return math.MaxInt64
	}
	return int64(max(f, math.MinInt64))
}
