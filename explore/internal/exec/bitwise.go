package exec

import "lakeglass/explore/internal/vector"

// word is a number, or NULL.
type word struct {
	value int64
	known bool
}

// bitwise is bit_and, bit_or or bit_xor.
type bitwise struct {
	call  Call
	words []word
}

// combine applies a bitwise function, passing over NULLs.
func (f Function) combine(a, b word) word {
	switch {
	case !a.known:
		return b
	case !b.known:
	case f == BitAnd:
		a.value &= b.value
	case f == BitOr:
		a.value |= b.value
	default:
		a.value ^= b.value
	}
	return a
}

// wordAt reads a row of a flat vector of integers.
func wordAt(v *vector.Vector, row int) word {
	if v.Type.Storage() == vector.I32 {
		return word{int64(vector.View[int32](v.Data)[row]), v.Valid.Has(row)}
	}
	return word{vector.View[int64](v.Data)[row], v.Valid.Has(row)}
}

func wordVector(t *vector.Type, words []word) *vector.Vector {
	result := vector.New(t)
	for _, w := range words {
		result.Append(vector.Scalar{Type: t, Int: w.value, Null: !w.known})
	}
	return result
}

func (b *bitwise) grow(groups int)                 { b.words = lengthened(b.words, groups) }
func (b *bitwise) memory() int64                   { return 16 * int64(cap(b.words)) }
func (b *bitwise) finish() (*vector.Vector, error) { return wordVector(b.call.Result, b.words), nil }

func (b *bitwise) add(rows *groupedRows, values *vector.Vector) {
	b.merge(rows.ids, []*vector.Vector{values})
}

func (b *bitwise) states() []*vector.Vector {
	return []*vector.Vector{wordVector(b.call.Result, b.words)}
}

func (b *bitwise) merge(ids []int32, columns []*vector.Vector) []*vector.Vector {
	for row, id := range ids {
		b.words[id] = b.call.Function.combine(b.words[id], wordAt(columns[0], row))
	}
	return columns[1:]
}
