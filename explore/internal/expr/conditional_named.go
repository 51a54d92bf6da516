package expr

import (
	"errors"
	"slices"

	"lakeglass/explore/internal/vector"
)

func namedConditionals() []function {
	return []function{
		composed("nvl2(x, a, b)", "a if x is not NULL, else b.", func(k *composer, args []*Expr) *Expr {
			return k.call("case", k.call("isnotnull", args[0]), args[1], args[2])
		}),
		composed("nullifzero(x)", "`nullif(x, 0)`", func(k *composer, args []*Expr) *Expr { return k.call("nullif", args[0], integer(0)) }),
		composed("zeroifnull(x)", "`coalesce(x, 0)`", func(k *composer, args []*Expr) *Expr { return k.call("coalesce", args[0], integer(0)) }),
		define("equal_null(a, b)", "`a <=> b`", alias("<=>"), nil),
		composed("decode(x, search, ...)", "`decode(x, search, result, ...[, default])` is the result after the first search that is `<=>` x. "+
			"`decode(binary, charset)` undoes `encode`.", composeDecode),
		fixed("raise_error(message)", "Stops the query with the message.", eachAnyScalar(raise), voidType, stringType).failing(),
		composed("assert_true(condition[, message])", "NULL if the condition is true; otherwise stops the query.", func(k *composer, args []*Expr) *Expr {
			args = append(args, word(args[0].String()+" is not true"))
			return k.call("case", args[0], null(voidType), k.call("raise_error", args[1]))
		}),
	}
}

func composeDecode(k *composer, args []*Expr) *Expr {
	if len(args) == 2 {
		return k.call("decode_text", args...)
	}
	cases := slices.Clone(args[1:])
	for i := 0; i+1 < len(cases); i += 2 {
		cases[i] = k.call("<=>", args[0], cases[i])
	}
	if len(cases)%2 == 0 {
		cases = append(cases, null(stringType)) // as in Spark, though it makes the results strings or wider numbers
	}
	return k.call("case", cases...)
}

var errRaised = errors.New("raised by the query")

func raise([]vector.Scalar, *vector.Type) (vector.Scalar, error) { return vector.Scalar{}, errRaised }

// namedCasts returns int(x) and its like.
func namedCasts() []function {
	var casts []function
	for _, t := range []*vector.Type{booleanType, vector.Of(vector.Int8), vector.Of(vector.Int16), intType, bigintType,
		vector.Of(vector.Float32), doubleType, stringType, binaryType, dateType, timeType, instantType} {
		casts = append(casts, define(t.String()+"(x)", "`CAST(x AS "+t.String()+")`", castTo(t), nil))
	}
	return append(casts, define("decimal(x)", "`CAST(x AS decimal(10,0))`", castTo(vector.DecimalOf(10, 0)), nil))
}
