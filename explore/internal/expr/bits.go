package expr

import (
	"bytes"
	"errors"
	"math/bits"
	"strconv"

	"lakeglass/explore/internal/vector"
)

func bitFunctions() []function {
	shift := func(name, doc string, f func(v int64, by, width uint) int64) function {
		return define(name+"(x, n)", doc, resolveShift, func(e *Expr) evaluator {
			width := bitWidth(e.Type)
			return eachBits(func(v, by int64) int64 { return f(v, uint(by)%width, width) << (64 - width) >> (64 - width) })
		})
	}
	s, n := stringType, bigintType
	return []function{
		shift("shiftleft", "`x << n`: an int or bigint shifted by n modulo its width. Bits that leave are lost.", func(v int64, by, _ uint) int64 { return v << by }),
		shift("shiftright", "`x >> n`, which keeps the sign.", func(v int64, by, _ uint) int64 { return v >> by }),
		shift("shiftrightunsigned", "`x >>> n`, which shifts zeros in.", func(v int64, by, width uint) int64 {
			return int64(uint64(v) << (64 - width) >> (64 - width) >> by)
		}),
		define("bit_count(x)", "How many of the 64 bits of an integer or boolean are set.", resolveBitCount,
			stateless(eachInt(func(c *call, row int) int64 { return int64(bits.OnesCount64(uint64(c.args[0].Get(row).Int))) }))),
		define("bit_get(x, position)", "One bit of an integer, counting from 0 at the lowest.", resolveBitGet, stateless(eachInt(bitGet))).failing(),
		synonym("getbit(x, position)", "bit_get"),
		fixed("bin(n)", "The 64 bits of n, without leading zeros.",
			eachText(func(dst []byte, c *call, row int) []byte { return strconv.AppendUint(dst, uint64(c.int(0, row)), 2) }), s, n),
		fixed("conv(s, from_base, to_base)", "Restates a number of 64 bits in another base, 2 to 36. It is unsigned unless to_base is negative.",
			eachTextOrError(convertBase), s, s, n).failing(),
	}
}

func bitWidth(t *vector.Type) uint {
	if t.IsUnsigned() {
		return 8 << (t.Kind - vector.Uint8)
	}
	return 8 << (t.Kind - vector.Int8)
}

func resolveShift(name string, args []*Expr) (*Expr, error) {
	t := intType
	if x := args[0].Type; x.IsInteger() && !holds(intType, x) {
		t = bigintType
	}
	return typed(t, t, bigintType)(name, args)
}

func resolveBitCount(name string, args []*Expr) (*Expr, error) {
	if t := args[0].Type; !t.IsInteger() && t.Storage() != vector.Bits8 {
		return nil, mismatch(name, args...)
	}
	return apply(name, intType, args...), nil
}

func resolveBitGet(name string, args []*Expr) (*Expr, error) {
	t := args[0].Type
	if !t.IsInteger() {
		t = intType
	}
	return typed(vector.Of(vector.Int8), t, bigintType)(name, args)
}

var errBitPosition = errors.New("the position is outside the integer's bits")

func bitGet(c *call, row int) int64 {
	position := uint64(c.int(1, row))
	if position >= uint64(bitWidth(c.args[0].Type)) {
		c.fail(row, errBitPosition)
	}
	return c.args[0].Get(row).Int >> position & 1
}

var errOver64Bits = errors.New("overflow: the number needs more than 64 bits")

// convertBase reads up to the first character that is no digit, as Spark does.
func convertBase(dst []byte, c *call, row int) ([]byte, error) {
	s, from, to := bytes.Trim(c.bytes(0, row), " "), c.int(1, row), c.int(2, row)
	if len(s) == 0 || from < 2 || from > 36 || absInt(to) < 2 || absInt(to) > 36 {
		c.setNull(row)
		return dst, nil
	}
	s, negative := bytes.CutPrefix(s, []byte("-"))
	var v uint64
	for i := range s {
		digit, err := strconv.ParseUint(string(s[i:i+1]), int(from), 8)
		if err != nil {
			break
		}
		over, product := bits.Mul64(v, uint64(from))
		if v = product + digit; over != 0 || v < product {
			return dst, errOver64Bits
		}
	}
	switch {
	case to > 0 && negative && int64(v) < 0:
		v = 1<<64 - 1
	case to > 0 && negative:
		v = -v
	case to < 0 && (negative || int64(v) < 0):
		dst, v = append(dst, '-'), absInt(int64(v))
	}
	return upperCase.append(dst, strconv.AppendUint(nil, v, int(absInt(to)))), nil
}
