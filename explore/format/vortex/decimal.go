package vortex

import (
	"math/big"
	"slices"

	"lakeglass/explore/internal/vector"
)

func parseDecimal(n node) array {
	n.expect(n.dtype.kind == decimalKind && n.metadata.count(1) <= 5)
	width := 1 << n.metadata.count(1)
	data := n.values(0, width)
	if width > 8 {
		return n.masking(wideDecimals{n.dtype, data, width}, 0)
	}
	return n.masking(decimalsOf(n.dtype, func(as *vector.Type) array {
		return primitive{numbers(i8+ptype(n.metadata.count(1)), as), data}
	}), 0)
}

func parseDecimalParts(n node) array {
	n.expect(n.dtype.kind == decimalKind && n.metadata.count(2) == 0 && n.metadata.ptype(1).signed())
	return decimalsOf(n.dtype, func(as *vector.Type) array { return n.integers(0, n.metadata.ptype(1), as, n.rows) })
}

// decimalsOf reads unscaled values of up to 64 bits.
func decimalsOf(d *dtype, unscaled func(as *vector.Type) array) array {
	if d.size == 0 && d.typ.Storage() == vector.I64 {
		return unscaled(d.typ)
	}
	return converted{unscaled(int64Type), d.typ, func(dst, stored *vector.Vector) { appendDecimals(dst, d, stored.Data, 8) }}
}

type wideDecimals struct {
	dtype *dtype
	data  []byte
	width int
}

func (a wideDecimals) read(s *reading, dst *vector.Vector, from, to int) {
	s.afford((to - from) * 2 * a.width)
	appendDecimals(dst.Reset(a.dtype.typ), a.dtype, a.data[from*a.width:to*a.width], a.width)
}

// appendDecimals appends little-endian signed integers of width bytes each.
func appendDecimals(dst *vector.Vector, d *dtype, data []byte, width int) {
	value := vector.Scalar{Type: d.typ}
	for stored := range slices.Chunk(data, width) {
		if d.size > 0 || d.typ.Storage() == vector.Bytes {
			unscaled := bigFrom(stored)
			// What lies under a NULL need not fit.
			if value, _ = vector.DecimalFromBig(d.typ, unscaled.Mul(unscaled, vector.Pow10(d.size))); d.typ.Storage() == vector.Bytes && value.Bytes == nil {
				value.Bytes = vector.AppendBigDecimal(nil, d.typ, new(big.Int))
			}
		} else {
			spare := 64 - 8*min(width, 8)
			value.Int = int64(little(stored[:min(width, 8)])) << spare >> spare
			if value.Wide = vector.Int128From(value.Int); width >= 16 {
				value.Wide.Hi = int64(little(stored[8:16]))
			}
		}
		dst.Append(value)
	}
}

func bigFrom(littleEndian []byte) *big.Int {
	reversed := slices.Clone(littleEndian)
	slices.Reverse(reversed)
	value := new(big.Int).SetBytes(reversed)
	if reversed[0] >= 0x80 {
		value.Sub(value, new(big.Int).Lsh(big.NewInt(1), uint(8*len(reversed))))
	}
	return value
}
