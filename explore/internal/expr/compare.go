package expr

import (
	"bytes"
	"fmt"
	"slices"

	"lakeglass/explore/internal/kernel"
	"lakeglass/explore/internal/vector"
)

// comparison is the set of orders for which an operator is true.
type comparison uint8

const (
	less comparison = 1 << iota
	equal
	greater
	anyOrder = less | equal | greater
)

var (
	comparisons = map[string]comparison{
		"<": less, "=": equal, ">": greater, "<=": less | equal, ">=": greater | equal, "<>": less | greater,
	}
	comparisonNames = [...]string{
		less: "<", equal: "=", greater: ">", less | equal: "<=", greater | equal: ">=", less | greater: "<>",
	}
)

// mirrored is the same test with its operands swapped.
func (op comparison) mirrored() comparison { return op&equal | op&less<<2 | op&greater>>2 }

// accepts takes the result of a Compare function.
func (op comparison) accepts(order int) bool {
	return op>>(kernel.OneIf(order >= 0)+kernel.OneIf(order > 0))&1 != 0
}

func comparisonFunctions() []function {
	operator := func(name, doc string) function {
		return function{name: name, operator: true, signature: "a " + name + " b", doc: doc, min: 2, max: 2,
			resolve: resolveComparison, bind: bindComparison}
	}
	return []function{
		operator("=", "Equal. NaN equals NaN, and -0.0 equals 0.0."),
		operator("<>", "Not equal."),
		operator("<", "Less. NaN is the largest number; strings compare by their UTF-8 bytes."),
		operator("<=", "Less or equal."),
		operator(">", "Greater."),
		operator(">=", "Greater or equal."),
		{name: "<=>", operator: true, signature: "a <=> b", doc: "Equal, where NULL equals NULL. Never NULL.", min: 2, max: 2,
			resolve: resolveNullSafe, bind: stateless(nullSafeEqual)},
		{name: "in", operator: true, signature: "x IN (a, ...)", doc: "`x = a OR ...`", min: 2, max: many,
			resolve: resolveIn, bind: bindIn},
		{name: "greatest", signature: "greatest(a, b, ...)", doc: "The largest value that is not NULL.", min: 2, max: many,
			resolve: resolveExtreme, bind: bindExtreme(greater)},
		{name: "least", signature: "least(a, b, ...)", doc: "The smallest value that is not NULL.", min: 2, max: many,
			resolve: resolveExtreme, bind: bindExtreme(less)},
	}
}

func resolveComparison(name string, args []*Expr) (*Expr, error) {
	return compare(comparisons[name], args[0], args[1])
}

func compare(op comparison, a, b *Expr) (*Expr, error) {
	if a.Op == OpLiteral && b.Op != OpLiteral || a.isValue() && a.Type.Kind == vector.String && b.Type.Kind != vector.String {
		op, a, b = op.mirrored(), b, a
	}
	if b.isValue() && b.Type.Kind == vector.String && a.Type.Kind != vector.Null && canCast(stringType, a.Type) {
		value, err := parseComparand(string(b.Value.Bytes), a.Type)
		if err != nil {
			return nil, err
		}
		b = Literal(value)
	}
	t, ok := comparisonType(a.Type, b.Type)
	switch {
	case !ok:
		return nil, fmt.Errorf("cannot compare %s with %s", a.Type, b.Type)
	case !t.Orderable() && t.Kind != vector.Interval && (op != equal && op != less|greater || t.Kind != vector.Geometry):
		return nil, fmt.Errorf("cannot compare values of type %s with %s", t, comparisonNames[op])
	case a.isNull() || b.isNull():
		return null(booleanType), nil
	case t.Kind == vector.Interval:
		return intervalComparison(op, a, b)
	case b.Op == OpLiteral:
		if bare := compareBare(op, a, b.Value); bare != nil {
			return bare, nil
		}
	}
	return apply(comparisonNames[op], booleanType, coerce(a, t), coerce(b, t)), nil
}

// comparisonType is the least common type, except that exact types lose nothing.
func comparisonType(a, b *vector.Type) (*vector.Type, bool) {
	switch {
	case isExact(a) && isExact(b):
		return Widen(a, b)
	case isMoment(a) && isMoment(b) && tick(a) != tick(b):
		return vector.TimestampOf(vector.WideNanos, a.UTC || b.UTC), true
	}
	return CommonType(a, namedLike(b, a))
}

// namedLike gives a type the names of another's members, since structs are compared by position.
func namedLike(t, other *vector.Type) *vector.Type {
	if len(t.Fields) == 0 || t.Kind != other.Kind || len(t.Fields) != len(other.Fields) {
		return t
	}
	renamed := &vector.Type{Kind: t.Kind, Fields: slices.Clone(other.Fields)}
	for i, field := range t.Fields {
		renamed.Fields[i].Type = namedLike(field.Type, other.Fields[i].Type)
	}
	return renamed
}

// parseComparand reads text as a value to compare with type t, keeping digits that t would round away.
func parseComparand(text string, t *vector.Type) (vector.Scalar, error) {
	if t.Kind == vector.Timestamp {
		return ParseTimestampLiteral(text, t.UTC)
	}
	if v, scale, ok := parseNumber(trimBlanks([]byte(text))); ok && isExact(t) && (scale == 0 || t.Kind == vector.Decimal) {
		return v.as(vector.DecimalOf(max(digitCount(v), scale), scale))
	}
	return ParseLiteral(text, t)
}

func digitCount(v number) int { return len(v.abs().toBig().String()) }

func bindComparison(e *Expr) evaluator {
	op := comparisons[e.Name]
	return func(c *call) *vector.Vector {
		c.strict()
		c.markComparison(op)
		return c.done()
	}
}

func (c *call) markComparison(op comparison) {
	marks, a, b := c.alloc(), 0, 1
	// Every operator is = or <, with its operands swapped or its answer flipped.
	flip := op != less && op != equal && op != greater
	if flip {
		op ^= anyOrder
	}
	if op == greater {
		op, a, b = less, 1, 0
	}
	switch x, y := c.args[a], c.args[b]; x.Type.Storage() {
	case vector.I32:
		markNumbers[int32](marks, op, c.data(a), c.data(b))
	case vector.I64:
		markNumbers[int64](marks, op, c.data(a), c.data(b))
	case vector.U64:
		markNumbers[uint64](marks, op, c.data(a), c.data(b))
	case vector.F32:
		markNumbers[float32](marks, op, c.data(a), c.data(b))
	case vector.F64:
		markNumbers[float64](marks, op, c.data(a), c.data(b))
	case vector.I128:
		left, right := vector.View[vector.Int128](c.data(a)), vector.View[vector.Int128](c.data(b))
		for row := range marks {
			marks[row] = kernel.OneIf(op.accepts(left[row].Compare(right[row])))
		}
	case vector.Bytes:
		if op == equal && x.Form == vector.Flat && y.Form == vector.Constant {
			kernel.MarkAffix(marks, x.Data, x.Offsets, y.Dict.Bytes(0), false, true)
			break
		}
		for row := range marks {
			marks[row] = kernel.OneIf(op.accepts(bytes.Compare(c.bytes(a, row), c.bytes(b, row))))
		}
	default:
		for row := range marks {
			marks[row] = kernel.OneIf(op.accepts(vector.CompareRows(x, row, y, row)))
		}
	}
	if flip {
		kernel.FlipMarks(marks, marks)
	}
}

func markNumbers[T kernel.Ordered](marks []uint8, op comparison, a, b []byte) {
	if op == equal {
		kernel.MarkEqual(marks, vector.View[T](a), vector.View[T](b))
	} else {
		kernel.MarkLess(marks, vector.View[T](a), vector.View[T](b))
	}
}

func resolveNullSafe(name string, args []*Expr) (*Expr, error) {
	a, b := args[0], args[1]
	equals, err := compare(equal, a, b)
	if a.Op == OpLiteral {
		a, b = b, a
	}
	switch {
	case err != nil:
		return nil, err
	case a.isNull():
		return Call("isnull", b)
	case b.isNull():
		return Call("isnull", a)
	case b.Op == OpLiteral: // in a form that statistics can judge
		return junction("and", apply("isnotnull", booleanType, a), equals), nil
	}
	return apply(name, booleanType, equals.Args...), nil
}

func nullSafeEqual(c *call) *vector.Vector {
	c.markComparison(equal)
	if a, b := c.validity(0), c.validity(1); len(a)+len(b) > 0 {
		for row := range c.rows {
			if !a.Has(row) || !b.Has(row) {
				c.out.Data[row] = kernel.OneIf(a.Has(row) == b.Has(row))
			}
		}
	}
	return c.done()
}

func resolveExtreme(name string, args []*Expr) (*Expr, error) {
	t, err := unify(name, args)
	if err != nil {
		return nil, err
	}
	if !t.Orderable() {
		return nil, mismatch(name, args...)
	}
	return apply(name, t, args...), nil
}

func bindExtreme(better comparison) func(*Expr) evaluator {
	return func(*Expr) evaluator {
		var p picker
		return func(c *call) *vector.Vector {
			choices := p.start(c, 0)
			for i, arg := range c.args[1:] {
				for row, choice := range choices {
					if best := c.args[choice]; !arg.IsNull(row) && (best.IsNull(row) || better.accepts(vector.CompareRows(arg, row, best, row))) {
						choices[row] = int32(i + 1)
					}
				}
			}
			return p.finish(c)
		}
	}
}
