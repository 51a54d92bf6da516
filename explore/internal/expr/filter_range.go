package expr

import (
	"math"

	"lakeglass/explore/internal/kernel"
	"lakeglass/explore/internal/vector"
)

// valueRange is the values from lo to hi, as keys: integers that sort as the values do.
type valueRange struct {
	storage vector.Storage
	lo, hi  int64
	except  bool // every value but lo
}

// rangeOf recognises a comparison of a bare column of machine numbers with a literal.
func rangeOf(e *Expr) *valueRange {
	op, compares := comparisons[e.Name]
	if e.Op != OpCall || !compares || e.Args[0].Op != OpColumn || !e.Args[1].isValue() {
		return nil
	}
	value := e.Args[1].Value
	r, key := &valueRange{storage: value.Type.Storage(), lo: math.MinInt64, hi: math.MaxInt64}, value.Int
	switch r.storage {
	case vector.I32:
		r.lo, r.hi = math.MinInt32, math.MaxInt32
	case vector.I64:
	case vector.U64:
		key ^= math.MinInt64
	case vector.F32, vector.F64:
		if math.IsNaN(value.Float) {
			return nil
		}
		key, r.lo, r.hi = r.floatKey(value.Float), r.floatKey(math.Inf(-1)), r.nanKey()
	default:
		return nil
	}
	switch {
	case op == less|greater:
		r.lo, r.hi, r.except = key, key, true
	case op == less && key == r.lo || op == greater && key == r.hi:
		r.lo, r.hi = 1, 0
	case op == less:
		r.hi = key - 1
	case op == greater:
		r.lo = key + 1
	default:
		if op&less == 0 {
			r.lo = key
		}
		if op&greater == 0 {
			r.hi = key
		}
	}
	return r
}

// floatKey gives both zeros the key 0.
func (r *valueRange) floatKey(f float64) int64 {
	key := int64(math.Float64bits(math.Abs(f)))
	if r.storage == vector.F32 {
		key = int64(math.Float32bits(float32(math.Abs(f))))
	}
	if f < 0 {
		return -key
	}
	return key
}

func (r *valueRange) nanKey() int64 { return r.floatKey(math.Inf(1)) + 1 }

// float is the inverse of floatKey. A key beyond the infinities gives NaN.
func (r *valueRange) float(key int64) float64 {
	f := math.Float64frombits(absInt(key))
	if r.storage == vector.F32 {
		f = float64(math.Float32frombits(uint32(absInt(key))))
	}
	return math.Copysign(f, float64(key))
}

// intersect narrows r, and reports whether the result is still one range.
func (r *valueRange) intersect(other *valueRange) bool {
	if r.except || other.except {
		return false
	}
	r.lo, r.hi = max(r.lo, other.lo), min(r.hi, other.hi)
	return true
}

// selectRows does not look at NULLs.
func (r *valueRange) selectRows(dst []int32, v *vector.Vector, rows []int32) []int32 {
	lo, hi := r.lo, r.hi
	switch {
	case lo > hi:
		return dst[:0]
	case r.storage == vector.F32 || r.storage == vector.F64:
		outside := r.except
		if hi == r.nanKey() { // NaN passes, so say what does not
			lo, hi, outside = r.floatKey(math.Inf(-1)), lo-1, true
		}
		if r.storage == vector.F32 {
			return kernel.SelectFloatRange(dst, vector.Values[float32](v), rows, float32(r.float(lo)), float32(r.float(hi)), outside)
		}
		return kernel.SelectFloatRange(dst, vector.Values[float64](v), rows, r.float(lo), r.float(hi), outside)
	case r.except:
		lo, hi = lo+1, hi-1
	}
	switch r.storage {
	case vector.I32:
		return kernel.SelectRange(dst, vector.Values[int32](v), rows, int32(lo), int32(hi))
	case vector.U64:
		lo, hi = lo^math.MinInt64, hi^math.MinInt64
	}
	return kernel.SelectRange(dst, vector.Values[int64](v), rows, lo, hi)
}
