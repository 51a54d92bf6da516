package vector

import (
	"bytes"
	"math/big"
	"slices"
)

// Scalar is one value: a literal, a bound, or a row on a path where speed does
// not matter. The type's storage says which field holds it.
type Scalar struct {
	Type  *Type
	Null  bool
	Int   int64    // Bits8, I32, I64; the bits of U64
	Float float64  // F32, F64
	Wide  Int128   // I128
	Bytes []byte   // Bytes
	Items []Scalar // the elements of Lists, the members of Structs
}

func NullOf(t *Type) Scalar    { return Scalar{Type: t, Null: true} }
func Int64Of(v int64) Scalar   { return Scalar{Type: Of(Int64), Int: v} }
func StringOf(v string) Scalar { return Scalar{Type: Of(String), Bytes: []byte(v)} }

func BooleanOf(v bool) Scalar {
	s := Scalar{Type: Of(Boolean)}
	if v {
		s.Int = 1
	}
	return s
}

// Big returns the integer that stores s: for a decimal, the unscaled value.
func (s Scalar) Big() *big.Int {
	switch s.Type.Storage() {
	case U64:
		return new(big.Int).SetUint64(uint64(s.Int))
	case I128:
		return s.Wide.Big()
	case Bytes:
		return BigDecimal(s.Bytes)
	}
	return big.NewInt(s.Int)
}

// Pow10 returns a new 10^n.
func Pow10(n int) *big.Int { return new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(n)), nil) }

// DecimalFromBig returns the decimal with an unscaled value, and whether it fits t's precision.
func DecimalFromBig(t *Type, unscaled *big.Int) (Scalar, bool) {
	s := Scalar{Type: t}
	if unscaled.BitLen() > 3*t.Precision && unscaled.CmpAbs(Pow10(t.Precision)) >= 0 {
		return s, false
	}
	switch t.Storage() {
	case I64:
		s.Int = unscaled.Int64()
	case I128:
		s.Wide, _ = Int128FromBig(unscaled)
	default:
		s.Bytes = AppendBigDecimal(nil, t, unscaled)
	}
	return s, true
}

// Clone returns a scalar that no longer points into a vector.
func (s Scalar) Clone() Scalar {
	s.Bytes, s.Items = bytes.Clone(s.Bytes), slices.Clone(s.Items)
	for i := range s.Items {
		s.Items[i] = s.Items[i].Clone()
	}
	return s
}

// Get returns a row of a vector in any form. Its bytes point into the vector.
func (v *Vector) Get(row int) Scalar {
	s := Scalar{Type: v.Type}
	v, row = v.Locate(row)
	if !v.Valid.Has(row) {
		s.Null = true
		return s
	}
	switch v.Type.Storage() {
	case Bits8:
		s.Int = int64(v.Data[row])
	case I32:
		s.Int = int64(View[int32](v.Data)[row])
	case I64, U64:
		s.Int = View[int64](v.Data)[row]
	case F32:
		s.Float = float64(View[float32](v.Data)[row])
	case F64:
		s.Float = View[float64](v.Data)[row]
	case I128:
		s.Wide = View[Int128](v.Data)[row]
	case Bytes:
		s.Bytes = v.Bytes(row)
	case Lists:
		for i := v.Offsets[row]; i < v.Offsets[row+1]; i++ {
			s.Items = append(s.Items, v.Children[0].Get(int(i)))
		}
	case Structs:
		for _, child := range v.Children {
			s.Items = append(s.Items, child.Get(row))
		}
	}
	return s
}

// Append appends a value of the same storage to a flat vector.
func (v *Vector) Append(s Scalar) {
	if s.Null {
		v.AppendNulls(1)
		return
	}
	switch v.Type.Storage() {
	case Bits8:
		v.extend(1)[0] = byte(s.Int)
	case I32:
		View[int32](v.extend(1))[0] = int32(s.Int)
	case I64, U64:
		View[int64](v.extend(1))[0] = s.Int
	case F32:
		View[float32](v.extend(1))[0] = float32(s.Float)
	case F64:
		View[float64](v.extend(1))[0] = s.Float
	case I128:
		View[Int128](v.extend(1))[0] = s.Wide
	case Bytes:
		v.AppendBytes(s.Bytes)
	case Lists:
		for _, item := range s.Items {
			v.Children[0].Append(item)
		}
		v.EndRow()
	case Structs:
		for i, item := range s.Items {
			v.Children[i].Append(item)
		}
		v.EndRow()
	}
}
