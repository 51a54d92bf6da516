package vector

import (
	"bytes"
	"cmp"
	"math"
	"slices"
)

// CompareFloats orders as SQL does: NaN equals NaN and is largest, and the zeros are equal.
func CompareFloats(a, b float64) int {
	switch {
	case a < b:
		return -1
	case a > b:
		return 1
	case a == b:
		return 0
	}
	return compareBools(math.IsNaN(a), math.IsNaN(b))
}

func compareBools(a, b bool) int {
	switch {
	case a == b:
		return 0
	case b:
		return -1
	}
	return 1
}

// Compare orders two values of one type. NULL equals NULL and comes first.
func Compare(a, b Scalar) int {
	if a.Null || b.Null {
		return compareBools(!a.Null, !b.Null)
	}
	switch a.Type.Storage() {
	case U64:
		return cmp.Compare(uint64(a.Int), uint64(b.Int))
	case F32, F64:
		return CompareFloats(a.Float, b.Float)
	case I128:
		return a.Wide.Compare(b.Wide)
	case Bytes:
		return bytes.Compare(a.Bytes, b.Bytes)
	case Lists, Structs:
		return slices.CompareFunc(a.Items, b.Items, Compare)
	}
	return cmp.Compare(a.Int, b.Int)
}

// CompareRows is Compare for row i of a and row j of b, without building scalars.
func CompareRows(a *Vector, i int, b *Vector, j int) int {
	a, i = a.Locate(i)
	b, j = b.Locate(j)
	if hasA, hasB := a.Valid.Has(i), b.Valid.Has(j); !hasA || !hasB {
		return compareBools(hasA, hasB)
	}
	switch a.Type.Storage() {
	case Bits8:
		return int(a.Data[i]) - int(b.Data[j])
	case I32:
		return cmp.Compare(View[int32](a.Data)[i], View[int32](b.Data)[j])
	case I64:
		return cmp.Compare(View[int64](a.Data)[i], View[int64](b.Data)[j])
	case U64:
		return cmp.Compare(View[uint64](a.Data)[i], View[uint64](b.Data)[j])
	case F32:
		return CompareFloats(float64(View[float32](a.Data)[i]), float64(View[float32](b.Data)[j]))
	case F64:
		return CompareFloats(View[float64](a.Data)[i], View[float64](b.Data)[j])
	case I128:
		return View[Int128](a.Data)[i].Compare(View[Int128](b.Data)[j])
	case Bytes:
		return bytes.Compare(a.Bytes(i), b.Bytes(j))
	case Lists:
		x, xEnd, y, yEnd := int(a.Offsets[i]), int(a.Offsets[i+1]), int(b.Offsets[j]), int(b.Offsets[j+1])
		for ; x < xEnd && y < yEnd; x, y = x+1, y+1 {
			if order := CompareRows(a.Children[0], x, b.Children[0], y); order != 0 {
				return order
			}
		}
		return cmp.Compare(xEnd-x, yEnd-y)
	}
	for member, child := range a.Children {
		if order := CompareRows(child, i, b.Children[member], j); order != 0 {
			return order
		}
	}
	return 0
}
