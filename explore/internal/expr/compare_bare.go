package expr

import (
	"math"

	"lakeglass/explore/internal/vector"
)

// compareBare restates "x op value" with a literal of x's own type, so that
// statistics and typed kernels apply. It returns nil if the types do not allow it.
func compareBare(op comparison, x *Expr, value vector.Scalar) *Expr {
	if x.Type.IsFloat() && value.Type.IsNumeric() {
		value, _ = castScalar(value, doubleType)
	}
	for x.is("cast") && holds(x.Type, x.Args[0].Type) {
		x = x.Args[0]
	}
	t := x.Type
	switch {
	case t.Equal(value.Type):
		return apply(comparisonNames[op], booleanType, x, Literal(value))
	case t.IsFloat() && value.Type.IsFloat():
		return compareFloat(op, x, value.Float)
	case isExact(t) && value.Type.IsFloat():
		return compareStored(op, x, firstDouble(t, value.Float, greater|equal), firstDouble(t, value.Float, greater).add(numberOf(-1)))
	case isExact(t) && isExact(value.Type) || isMoment(t) && isMoment(value.Type):
		v := stored(value)
		return compareStored(op, x, convertExact(v, value.Type, t, upward), convertExact(v, value.Type, t, downward))
	}
	return nil
}

// firstDouble finds the least stored integer of t that, cast to double, passes
// "op f"; if none does, the one past the greatest.
func firstDouble(t *vector.Type, f float64, op comparison) number {
	lo, hi := extremes(t)
	for hi = hi.add(numberOf(1)); lo.compare(hi) < 0; {
		middle := lo.add(hi).div(numberOf(2), downward)
		if double, _ := castNumber(middle, t.Scale, doubleType); op.accepts(vector.CompareFloats(double.Float, f)) {
			hi = middle
		} else {
			lo = middle.add(numberOf(1))
		}
	}
	return lo
}

// compareStored takes the stored integers, first to last, that equal the
// literal. If it falls between two, last is first-1.
func compareStored(op comparison, x *Expr, first, last number) *Expr {
	least, greatest := extremes(x.Type)
	test := func(op comparison, v number) *Expr {
		// An answer that is the same for every value stays a comparison, to be NULL for NULL.
		if below := v.compare(least) < 0; below || v.compare(greatest) > 0 {
			if v = least; below && op&greater != 0 || !below && op&less != 0 {
				op = greater | equal
			} else {
				op = less
			}
		}
		value, _ := v.as(x.Type)
		return apply(comparisonNames[op], booleanType, x, Literal(value))
	}
	switch order := first.compare(last); {
	case order == 0 || op == less || op == greater|equal:
		return test(op, first)
	case op == greater || op == less|equal:
		return test(op, last)
	case order > 0:
		return test(op, least.add(numberOf(-1)))
	case op == equal:
		return junction("and", test(greater|equal, first), test(less|equal, last))
	}
	return junction("or", test(less, first), test(greater, last))
}

func compareFloat(op comparison, x *Expr, f float64) *Expr {
	if near := float32(f); x.Type.Kind == vector.Float32 && vector.CompareFloats(float64(near), f) != 0 {
		if float64(near) > f {
			near = math.Nextafter32(near, float32(math.Inf(-1)))
		}
		switch f = float64(near); op {
		case equal:
			op, f = less, math.Inf(-1)
		case less | greater:
			op, f = greater|equal, math.Inf(-1)
		case less:
			op = less | equal
		case greater | equal:
			op = greater
		}
	}
	return apply(comparisonNames[op], booleanType, x, Literal(vector.Scalar{Type: x.Type, Float: f}))
}

// neverTrue recognises the comparison that stands for "false, or NULL for NULL".
func neverTrue(e *Expr) bool {
	if !e.is("<") || !e.Args[1].isValue() {
		return false
	}
	value := e.Args[1].Value
	if !isExact(value.Type) && !isMoment(value.Type) {
		return math.IsInf(value.Float, -1)
	}
	least, _ := extremes(value.Type)
	return stored(value).compare(least) == 0
}
