package expr

import (
	"math"
	"math/big"
	"math/bits"

	"lakeglass/explore/internal/vector"
)

// number is an integer of any size. It allocates only past 127 bits.
type number struct {
	small vector.Int128
	big   *big.Int // nil while small holds the value; never changed
}

func numberOf(v int64) number { return number{small: vector.Int128From(v)} }

func numberFromBig(v *big.Int) number {
	if small, ok := vector.Int128FromBig(v); ok {
		return number{small: small}
	}
	return number{big: v}
}

// stored returns the integer that stores a value.
func stored(s vector.Scalar) number {
	switch s.Type.Storage() {
	case vector.U64:
		return number{small: vector.Int128{Lo: uint64(s.Int)}}
	case vector.I128:
		return number{small: s.Wide}
	case vector.Bytes:
		return numberFromBig(s.Big())
	}
	return numberOf(s.Int)
}

// as is the inverse of stored.
func (a number) as(t *vector.Type) (vector.Scalar, error) {
	s, fits := vector.Scalar{Type: t}, a.big == nil
	switch t.Storage() {
	case vector.Bytes:
		s, fits = vector.DecimalFromBig(t, a.toBig())
	case vector.U64:
		s.Int, fits = int64(a.small.Lo), fits && a.small.Hi == 0
	case vector.I128:
		s.Wide = a.small
		if t.Kind == vector.Decimal {
			fits = fits && a.abs().compare(tenTo(t.Precision)) < 0
		}
	default:
		lo, hi := limits(t)
		v, ok := a.small.Int64()
		s.Int, fits = v, fits && ok && v >= lo && v <= hi
	}
	if !fits {
		return s, errOverflow
	}
	return s, nil
}

// extremes returns the least and greatest stored integers of a type.
func extremes(t *vector.Type) (lo, hi number) {
	switch {
	case t.Kind == vector.Decimal:
		hi = tenTo(t.Precision).add(numberOf(-1))
		return hi.neg(), hi
	case t.Kind == vector.Uint64:
		return number{}, number{small: vector.Int128{Lo: math.MaxUint64}}
	case t.Storage() == vector.I128:
		hi = numberOf(math.MaxInt64).mul(numberOf(1e9)) // seconds fit 64 bits
		return hi.neg(), hi
	}
	least, greatest := limits(t)
	return numberOf(least), numberOf(greatest)
}

func tenTo(n int) number {
	if n <= maxDigits {
		return number{small: powersOfTen[n]}
	}
	return number{big: vector.Pow10(n)}
}

func (a number) toBig() *big.Int {
	if a.big != nil {
		return a.big
	}
	return a.small.Big()
}

func (a number) sign() int {
	if a.big != nil {
		return a.big.Sign()
	}
	return a.small.Compare(vector.Int128{})
}

// size is the number of bits that the magnitude needs, or one less for a negative power of two.
func (a number) size() int {
	if a.big != nil {
		return a.big.BitLen()
	}
	sign := a.small.Hi >> 63
	if hi := uint64(a.small.Hi ^ sign); hi != 0 {
		return 64 + bits.Len64(hi)
	}
	return bits.Len64(a.small.Lo ^ uint64(sign))
}

func (a number) compare(b number) int {
	if a.big == nil && b.big == nil {
		return a.small.Compare(b.small)
	}
	return a.toBig().Cmp(b.toBig())
}

func (a number) neg() number {
	if a.big == nil && a.small.Hi != math.MinInt64 {
		return number{small: a.small.Neg()}
	}
	return numberFromBig(new(big.Int).Neg(a.toBig()))
}

func (a number) abs() number {
	if a.sign() < 0 {
		return a.neg()
	}
	return a
}

func (a number) add(b number) number {
	// Overflow gives a sign that neither operand has.
	if sum := a.small.Add(b.small); a.big == nil && b.big == nil && (sum.Hi^a.small.Hi)&(sum.Hi^b.small.Hi) >= 0 {
		return number{small: sum}
	}
	return numberFromBig(new(big.Int).Add(a.toBig(), b.toBig()))
}

func (a number) mul(b number) number {
	if a.size()+b.size() < 127 {
		return number{small: a.small.Mul(b.small)}
	}
	return numberFromBig(new(big.Int).Mul(a.toBig(), b.toBig()))
}

// rounding says what to do with the fraction of a quotient.
type rounding uint8

const (
	towardZero rounding = iota
	halfUp              // a half goes away from zero
	halfEven
	downward
	upward
)

// quoRem divides toward zero; b is not zero.
func (a number) quoRem(b number) (quotient, rest number) {
	if a.size() >= 127 || b.size() >= 63 {
		q, r := new(big.Int).QuoRem(a.toBig(), b.toBig(), new(big.Int))
		return numberFromBig(q), numberFromBig(r)
	}
	q, r := a.abs().small.FloorDiv(int64(absInt(int64(b.small.Lo))))
	if a.small.Hi^b.small.Hi < 0 {
		q = q.Neg()
	}
	if a.small.Hi < 0 {
		r = -r
	}
	return number{small: q}, numberOf(r)
}

func (a number) div(b number, mode rounding) number {
	if mode == halfUp && a.big == nil && b.big == nil && b.small.Hi == 0 && b.small.Lo < 1<<63 && a.small.Hi != math.MinInt64 {
		return number{small: divide128HalfUp(a.small, b.small.Lo)}
	}
	quotient, rest := a.quoRem(b)
	away := rest.sign() * b.sign()
	if mode == halfEven {
		if mode = halfUp; rest.add(rest).abs().compare(b.abs()) == 0 && quotient.toBig().Bit(0) == 0 {
			return quotient
		}
	}
	if mode == halfUp && rest.add(rest).abs().compare(b.abs()) >= 0 || mode == downward && away < 0 || mode == upward && away > 0 {
		return quotient.add(numberOf(int64(away)))
	}
	return quotient
}

// divide128HalfUp is the division that decimal arithmetic does most, without the calls of the general one.
func divide128HalfUp(a vector.Int128, divisor uint64) vector.Int128 {
	negative := a.Hi < 0
	if negative {
		a = a.Neg()
	}
	a = a.Add(vector.Int128{Lo: divisor / 2})
	hi := uint64(a.Hi) / divisor
	lo, _ := bits.Div64(uint64(a.Hi)-hi*divisor, a.Lo, divisor)
	if a = (vector.Int128{Lo: lo, Hi: int64(hi)}); negative {
		return a.Neg()
	}
	return a
}

// shift multiplies by 10^digits, which may be negative.
func (a number) shift(digits int, mode rounding) number {
	switch {
	case digits > 0:
		return a.mul(tenTo(digits))
	case digits < 0:
		return a.div(tenTo(-digits), mode)
	}
	return a
}
