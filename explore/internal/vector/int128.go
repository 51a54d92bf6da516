package vector

import (
	"encoding/binary"
	"math/big"
	"math/bits"
)

// Int128 is a two's complement integer in Arrow's decimal128 layout.
type Int128 struct {
	Lo uint64
	Hi int64
}

func Int128From(v int64) Int128 { return Int128{uint64(v), v >> 63} }

// Int64 returns the value and whether it fits.
func (a Int128) Int64() (int64, bool) { return int64(a.Lo), a.Hi == int64(a.Lo)>>63 }

// Add wraps on overflow, as do Neg, Sub and Mul.
func (a Int128) Add(b Int128) Int128 {
	lo := a.Lo + b.Lo
	hi := a.Hi + b.Hi
	if lo < a.Lo {
		hi++
	}
	return Int128{lo, hi}
}

func (a Int128) Neg() Int128         { return Int128{^a.Lo, ^a.Hi}.Add(Int128{1, 0}) }
func (a Int128) Sub(b Int128) Int128 { return a.Add(b.Neg()) }

func (a Int128) Mul(b Int128) Int128 {
	hi, lo := bits.Mul64(a.Lo, b.Lo)
	return Int128{lo, int64(hi) + a.Hi*int64(b.Lo) + int64(a.Lo)*b.Hi}
}

// FloorDiv divides by a positive d. The remainder is never negative.
func (a Int128) FloorDiv(d int64) (quotient Int128, remainder int64) {
	hi, carry := a.Hi/d, a.Hi%d
	if carry < 0 {
		hi, carry = hi-1, carry+d
	}
	lo, rest := bits.Div64(uint64(carry), a.Lo, uint64(d))
	return Int128{lo, hi}, int64(rest)
}

func (a Int128) Less(b Int128) bool { return a.Hi < b.Hi || a.Hi == b.Hi && a.Lo < b.Lo }

func (a Int128) Compare(b Int128) int {
	if a == b {
		return 0
	}
	if a.Less(b) {
		return -1
	}
	return 1
}

func (a Int128) Big() *big.Int {
	v := big.NewInt(a.Hi)
	return v.Lsh(v, 64).Add(v, new(big.Int).SetUint64(a.Lo))
}

// Int128FromBig returns the value and whether it fits.
func Int128FromBig(v *big.Int) (Int128, bool) {
	if v.BitLen() > 127 {
		return Int128{}, false
	}
	var raw [16]byte
	v.FillBytes(raw[:])
	a := Int128{binary.BigEndian.Uint64(raw[8:]), int64(binary.BigEndian.Uint64(raw[:]))}
	if v.Sign() < 0 {
		a = a.Neg()
	}
	return a, true
}

// MakeInterval packs a calendar interval in Arrow's month-day-nanosecond layout.
func MakeInterval(months, days int32, nanos int64) Int128 {
	return Int128{uint64(uint32(months)) | uint64(uint32(days))<<32, nanos}
}

// Interval is the inverse of MakeInterval.
func (a Int128) Interval() (months, days int32, nanos int64) {
	return int32(a.Lo), int32(a.Lo >> 32), a.Hi
}

// BigDecimalWidth is the size of each value of a decimal type past 38 digits.
// They are stored as big-endian two's complement with the sign bit flipped,
// so that comparing bytes compares numbers.
func BigDecimalWidth(t *Type) int { return t.Precision*416/1000 + 2 }

// AppendBigDecimal appends the stored form of an unscaled value that fits t.
func AppendBigDecimal(dst []byte, t *Type, unscaled *big.Int) []byte {
	width := BigDecimalWidth(t)
	dst = append(dst, make([]byte, width)...)
	biased := bigDecimalBias(width)
	biased.Add(biased, unscaled).FillBytes(dst[len(dst)-width:])
	return dst
}

// BigDecimal is the inverse of AppendBigDecimal.
func BigDecimal(stored []byte) *big.Int {
	v := new(big.Int).SetBytes(stored)
	return v.Sub(v, bigDecimalBias(len(stored)))
}

func bigDecimalBias(width int) *big.Int { return new(big.Int).Lsh(big.NewInt(1), uint(8*width-1)) }

// TwosComplement returns the fewest big-endian bytes that hold v and its sign.
func TwosComplement(v *big.Int) []byte {
	if v.Sign() >= 0 {
		return v.FillBytes(make([]byte, v.BitLen()/8+1))
	}
	data := TwosComplement(new(big.Int).Not(v))
	for i := range data {
		data[i] = ^data[i]
	}
	return data
}
