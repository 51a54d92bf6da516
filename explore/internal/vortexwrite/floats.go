package vortexwrite

import (
	"math"
	"math/bits"

	"lakeglass/explore/internal/vector"
)

// alp writes floats that were decimal fractions as integers: a value is its
// integer times 10^f times 10^-e, rounded after each product.
type alp[T float32 | float64] struct {
	e, f        int
	up, down    T
	scale, most float64
}

func newALP[T float32 | float64](e, f int, p ptype) alp[T] {
	return alp[T]{e, f, T(math.Pow10(f)), T(math.Pow10(-e)), math.Pow10(e - f), math.Ldexp(1, 8*p.size()-2)}
}

func (a alp[T]) integer(value T) (_ int64, exact bool) {
	scaled := math.RoundToEven(float64(value) * a.scale)
	if !(math.Abs(scaled) < a.most) {
		return 0, false
	}
	integer := int64(scaled)
	return integer, math.Float64bits(float64(T(integer)*a.up*a.down)) == math.Float64bits(float64(value))
}

// chooseALP returns the exponents that take the fewest bits on a sample.
func chooseALP[T float32 | float64](values []T, valid vector.Bitmap, p ptype) (best alp[T]) {
	const sampleSize = 128
	mostExponent, fewest := 18, math.MaxInt
	if p == i32 {
		mostExponent = 10
	}
	for e := range mostExponent + 1 {
		for f := range e + 1 {
			a, cost := newALP[T](e, f, p), 0
			for row := 0; row < len(values) && cost < fewest; row += len(values)/sampleSize + 1 {
				switch integer, exact := a.integer(values[row]); {
				case !valid.Has(row):
				case exact:
					cost += bits.Len64(uint64(max(integer, -integer)))
				default:
					cost += 8*p.size() + 16
				}
			}
			if cost < fewest {
				best, fewest = a, cost
			}
		}
	}
	return best
}

func floats[T float32 | float64](v *vector.Vector) *array {
	p, values := i64, make([]T, v.Len)
	if v.Type.Kind == vector.Float32 {
		p = i32
	}
	for row, value := range vector.Values[T](v) {
		if v.Valid.Has(row) {
			values[row] = value
		}
	}
	plain := leaf("vortex.primitive", vector.BytesOf(values)).with(validity(v))

	// Values that no integer gives are patches. Their rows repeat another integer.
	a, encoded := chooseALP(values, v.Valid, p), make([]int64, v.Len)
	var patchRows []int32
	var patches []T
	var filler int64
	for row, value := range values {
		if integer, exact := a.integer(value); !exact {
			patchRows, patches = append(patchRows, int32(row)), append(patches, value)
		} else if encoded[row] = integer; v.Valid.Has(row) {
			filler = integer
		}
	}
	if len(patches) > v.Len/2 {
		return plain
	}
	for _, row := range patchRows {
		encoded[row] = filler
	}
	scaled := parent("vortex.alp", numbers(a.e, a.f), integersWithNulls(p, encoded, v))
	if len(patches) > 0 {
		q, rows := counts(patchRows)
		scaled.metadata = scaled.metadata.bytes(3, numbers(len(patches), 0, int(q)))
		scaled.with(rows, leaf("vortex.primitive", vector.BytesOf(patches)))
	}
	return smaller(plain, scaled)
}
