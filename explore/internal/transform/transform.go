// Package transform holds the functions by which tables derive a partition
// value from a column. They are those of the Iceberg specification.
package transform

import (
	"encoding/binary"
	"math"
	"strconv"
	"strings"
	"unicode/utf8"

	"lakeglass/explore/internal/kernel"
	"lakeglass/explore/internal/vector"
)

// Kind is a transform without its parameter. The kinds of time go from fine to coarse.
type Kind uint8

const (
	Identity Kind = iota
	Void
	Bucket
	Truncate
	Hour
	Day
	Month
	Year
)

var names = [...]string{"identity", "void", "bucket", "truncate", "hour", "day", "month", "year"}

// Transform is comparable. Its zero value is the identity.
type Transform struct {
	Kind Kind
	// N is the number of buckets, or the width that Truncate keeps.
	N int64
}

// Parse reads a name such as "day" or "bucket[16]".
func Parse(text string) (Transform, bool) {
	name, rest, hasN := strings.Cut(strings.ToLower(text), "[")
	digits, closed := strings.CutSuffix(rest, "]")
	n, err := strconv.ParseInt(digits, 10, 32)
	for kind := range names {
		if t := (Transform{Kind(kind), n}); names[kind] == name && hasN == t.takesN() && (!hasN || closed && err == nil && n > 0) {
			return t, true
		}
	}
	return Transform{}, false
}

func (t Transform) takesN() bool { return t.Kind == Bucket || t.Kind == Truncate }
func (t Transform) ofTime() bool { return t.Kind >= Hour }

// Of spells the transform of a column as SQL does: "bucket(16, id)".
func (t Transform) Of(column string) string {
	switch {
	case t.Kind == Identity:
		return column
	case t.takesN():
		column = strconv.FormatInt(t.N, 10) + ", " + column
	}
	return names[t.Kind] + "(" + column + ")"
}

// Accepts reports whether the transform is defined for a type. No other method may be given a type for which it is not.
func (t Transform) Accepts(source *vector.Type) bool {
	if t.Kind == Identity || t.Kind == Void {
		return true
	}
	switch source.Kind {
	case vector.Int32, vector.Int64, vector.String, vector.Binary:
		return t.takesN()
	case vector.Decimal:
		return t.takesN() && source.Storage() != vector.Bytes
	case vector.Time, vector.UUID:
		return t.Kind == Bucket
	case vector.Date:
		return t.Kind != Truncate && t.Kind != Hour
	case vector.Timestamp:
		return t.Kind != Truncate && (source.Unit == vector.Micros || source.Unit == vector.Nanos)
	}
	return false
}

// Result is the type of the partition values.
func (t Transform) Result(source *vector.Type) *vector.Type {
	switch t.Kind {
	case Identity, Void, Truncate:
		return source
	case Day:
		return vector.Of(vector.Date)
	}
	return vector.Of(vector.Int32)
}

// Apply returns the partition that a value belongs to.
func (t Transform) Apply(v vector.Scalar) vector.Scalar {
	result := vector.Scalar{Type: t.Result(v.Type)}
	switch {
	case t.Kind == Identity:
		return v
	case t.Kind == Void || v.Null:
		result.Null = true
	case t.Kind == Bucket:
		result.Int = int64(hash(v)&math.MaxInt32) % t.N
	case t.Kind == Truncate:
		return truncate(v, t.N)
	case t.Kind == Hour:
		// The result is an int, which wraps 245,000 years from now.
		result.Int = int64(int32(vector.FloorDiv(v.Int, ticksPerDay(v.Type)/24)))
	default:
		result.Int = t.Kind.ofDay(vector.FloorDiv(v.Int, ticksPerDay(v.Type)))
	}
	return result
}

func hash(v vector.Scalar) uint32 {
	switch t := v.Type; {
	case t.Kind == vector.Decimal:
		return kernel.Murmur3(vector.TwosComplement(v.Big()), 0)
	case t.Storage() == vector.Bytes:
		return kernel.Murmur3(v.Bytes, 0)
	case t.Kind == vector.Time || t.Kind == vector.Timestamp && t.Unit == vector.Nanos:
		v.Int = vector.FloorDiv(v.Int, 1000)
	}
	var word [8]byte
	binary.LittleEndian.PutUint64(word[:], uint64(v.Int))
	return kernel.Murmur3(word[:], 0)
}

// truncate wraps near the least integer, as writers do.
func truncate(v vector.Scalar, width int64) vector.Scalar {
	switch v.Type.Storage() {
	case vector.I32:
		v.Int = int64(int32(vector.FloorDiv(v.Int, width) * width))
	case vector.I64:
		v.Int = vector.FloorDiv(v.Int, width) * width
	case vector.I128:
		_, remainder := v.Wide.FloorDiv(width)
		v.Wide = v.Wide.Sub(vector.Int128From(remainder))
	default:
		end := 0
		for ; width > 0 && end < len(v.Bytes); width-- {
			size := 1
			if v.Type.Kind == vector.String {
				_, size = utf8.DecodeRune(v.Bytes[end:])
			}
			end += size
		}
		v.Bytes = v.Bytes[:end:end]
	}
	return v
}

func ticksPerDay(t *vector.Type) int64 {
	if t.Kind == vector.Date {
		return 1
	}
	return 24 * 3600 * 1e9 / t.Unit.Nanoseconds()
}

// ofDay numbers the day, month or year that a day lies in.
func (k Kind) ofDay(days int64) int64 {
	year, month, _ := vector.CivilFromDays(days)
	switch k {
	case Year:
		return year - 1970
	case Month:
		return (year-1970)*12 + month - 1
	}
	return days
}

// firstDay is the inverse of ofDay.
func (k Kind) firstDay(n int64) int64 {
	switch k {
	case Year:
		return vector.DaysFromCivil(1970+n, 1, 1)
	case Month:
		return vector.DaysFromCivil(1970, 1+n, 1)
	}
	return n
}
