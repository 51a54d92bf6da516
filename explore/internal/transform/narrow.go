package transform

import (
	"math"
	"slices"

	"lakeglass/explore/internal/expr"
	"lakeglass/explore/internal/vector"
)

// Narrow adds to a column's statistics what its partition values prove, so that expr.Judge prunes through the transform.
// Partition describes those values: expr.ConstantStats of a file's, or the range of several files'. Its Rows must equal the column's.
func (t Transform) Narrow(column expr.Stats, source *vector.Type, partition expr.Stats) expr.Stats {
	if t.Kind == Void {
		return column
	}
	if column.Nulls == expr.Unknown {
		column.Nulls = partition.Nulls
	}
	if column.NaNs == expr.Unknown {
		column.NaNs = partition.NaNs
	}
	if !partition.HasBounds {
		return column
	}
	if t.Kind == Bucket {
		before, lowest, highest := column.Admits, partition.Min.Int, partition.Max.Int
		column.Admits = func(v vector.Scalar) bool {
			if v.Null || v.Type.Kind != source.Kind || v.Type.Scale != source.Scale || v.Type.Unit != source.Unit {
				return true
			}
			bucket := t.Apply(v).Int
			return lowest <= bucket && bucket <= highest && (before == nil || before(v))
		}
		return column
	}
	lowest, highest, ok := t.span(source, partition.Min, partition.Max)
	if !ok {
		return column
	}
	if !column.HasBounds || vector.Compare(lowest, column.Min) > 0 {
		column.Min, column.MinExact = lowest, false
	}
	if !column.HasBounds || vector.Compare(highest, column.Max) < 0 {
		column.Max, column.MaxExact = highest, false
	}
	column.HasBounds = true
	return column
}

// span encloses the values of the partitions from first to last.
func (t Transform) span(source *vector.Type, first, last vector.Scalar) (lowest, highest vector.Scalar, ok bool) {
	lowest, highest = first, last
	lowest.Type, highest.Type = source, source
	switch storage := source.Storage(); {
	case t.Kind == Identity:
	case t.ofTime():
		// Iceberg up to 0.10 put times before 1970 one partition too high.
		if first.Int <= 0 {
			first.Int--
		}
		lowest.Int = clamp(t.start(source, first.Int), storage)
		highest.Int = clamp(t.start(source, last.Int+1).Sub(vector.Int128From(1)), storage)
	case storage == vector.Bytes:
		highest.Bytes, ok = pastPrefix(highest)
		return lowest, highest, ok
	case storage == vector.I128:
		highest.Wide = last.Wide.Add(vector.Int128From(t.N - 1))
	case last.Int%t.N != 0: // it has wrapped
		return lowest, highest, false
	default:
		highest.Int = clamp(vector.Int128From(last.Int).Add(vector.Int128From(t.N-1)), storage)
	}
	return lowest, highest, true
}

// start is the first tick of a partition of time.
func (t Transform) start(source *vector.Type, n int64) vector.Int128 {
	if t.Kind == Hour {
		return vector.Int128From(n).Mul(vector.Int128From(ticksPerDay(source) / 24))
	}
	return vector.Int128From(t.Kind.firstDay(n)).Mul(vector.Int128From(ticksPerDay(source)))
}

func clamp(v vector.Int128, storage vector.Storage) int64 {
	n, fits := v.Int64()
	if !fits {
		n = math.MaxInt64 ^ v.Hi>>63
	}
	if storage == vector.I32 {
		return min(max(n, math.MinInt32), math.MaxInt32)
	}
	return n
}

// pastPrefix returns bytes that nothing which starts with prefix exceeds.
func pastPrefix(prefix vector.Scalar) ([]byte, bool) {
	if prefix.Type.Kind == vector.String {
		return append(slices.Clip(prefix.Bytes), 0xff), true // no byte of UTF-8 is as high
	}
	for end := len(prefix.Bytes) - 1; end >= 0; end-- {
		if b := prefix.Bytes[end]; b < 0xff {
			return append(prefix.Bytes[:end:end], b+1), true
		}
	}
	return nil, false
}
