package vortexwrite

import (
	"bytes"
	"math/bits"

	"github.com/klauspost/compress/zstd"

	"lakeglass/explore/internal/variant"
	"lakeglass/explore/internal/vector"
)

// array is a node in a segment's tree of encodings.
type array struct {
	id       string
	metadata message
	buffers  [][]byte
	children []*array
}

// nodeSize is about what a node takes beside its buffers.
const nodeSize = 64

func leaf(id string, buffer []byte) *array { return &array{id: id, buffers: [][]byte{buffer}} }

func parent(id string, metadata message, children ...*array) *array {
	return (&array{id: id, metadata: metadata}).with(children...)
}

// with appends the children that are not nil.
func (a *array) with(children ...*array) *array {
	for _, child := range children {
		if child != nil {
			a.children = append(a.children, child)
		}
	}
	return a
}

func (a *array) size() int {
	size := nodeSize
	for _, buffer := range a.buffers {
		size += len(buffer)
	}
	for _, child := range a.children {
		size += child.size()
	}
	return size
}

// smaller prefers its first argument. The second may be nil.
func smaller(a, other *array) *array {
	if other != nil && other.size() < a.size() {
		return other
	}
	return a
}

func nullsIn(v *vector.Vector) int { return v.Len - v.Valid.Count(v.Len) }

// validity is nil if no row is NULL.
func validity(v *vector.Vector) *array {
	if nullsIn(v) == 0 {
		return nil
	}
	return bitmap(v.Len, v.Valid.Has)
}

func bitmap(rows int, isSet func(row int) bool) *array {
	packed := make([]byte, (rows+7)/8)
	for row := range rows {
		if isSet(row) {
			packed[row/8] |= 1 << (row % 8)
		}
	}
	return leaf("vortex.bool", packed)
}

// An encoder chooses the encodings of flat vectors. What lies in the slot of a NULL never reaches the file.
type encoder struct{ compressor *zstd.Encoder }

func (e *encoder) encode(v *vector.Vector) *array {
	switch v.Type.Kind {
	case vector.Null:
		return parent("vortex.null", nil)
	case vector.Date, vector.Time, vector.Timestamp:
		return parent("vortex.ext", nil, e.compress(v))
	case vector.UUID:
		octets := make([]byte, uuidSize*v.Len)
		for row := range v.Len {
			copy(octets[uuidSize*row:], valueBytes(v, row))
		}
		return parent("vortex.ext", nil, parent("vortex.fixed_size_list", nil, leaf("vortex.primitive", octets), validity(v)))
	case vector.Variant:
		return e.variants(v)
	case vector.List:
		p, offsets := counts(v.Offsets)
		return parent("vortex.list", numbers(v.Children[0].Len, int(p)), e.encode(v.Children[0]), offsets, validity(v))
	case vector.Map:
		lengths := make([]int32, v.Len)
		for row := range lengths {
			lengths[row] = v.Offsets[row+1] - v.Offsets[row]
		}
		p, offsets := counts(v.Offsets[:v.Len])
		q, sizes := counts(lengths)
		entries := e.members(v.Children[0], nil)
		return parent("vortex.map", nil, parent("vortex.listview", numbers(v.Children[0].Len, int(p), int(q)), entries, offsets, sizes, validity(v)))
	case vector.Struct:
		return e.members(v, validity(v))
	default:
		return e.compress(v)
	}
}

func (e *encoder) members(v *vector.Vector, valid *array) *array {
	a := parent("vortex.struct", nil, valid)
	for _, member := range v.Children {
		a.with(e.encode(member))
	}
	return a
}

// nullVariant is an empty dictionary and the value null.
var nullVariant = []byte{1, 0, 0, 0}

func (e *encoder) variants(v *vector.Vector) *array {
	metadata, values := vector.New(vector.Of(vector.Binary)), vector.New(vector.Of(vector.Binary))
	for row := range v.Len {
		whole := nullVariant
		if v.Valid.Has(row) {
			whole = v.Bytes(row)
		}
		dictionary, value, _ := variant.Split(whole) // checkValues has seen it
		metadata.AppendBytes(dictionary)
		values.AppendBytes(value)
	}
	const hasValue = 1
	return parent("vortex.variant", nil, parent("vortex.parquet.variant", numbers(hasValue), validity(v), e.compress(metadata), e.compress(values)))
}

// valueBytes returns a row of a type without children, or nil for NULL.
func valueBytes(v *vector.Vector, row int) []byte {
	switch width := v.Type.Storage().Width(); {
	case !v.Valid.Has(row):
		return nil
	case width > 0:
		return v.Data[row*width:][:width]
	}
	return v.Bytes(row)
}

// compress returns the smallest of the encodings that suit a type without children.
func (e *encoder) compress(v *vector.Vector) *array {
	if isConstant(v) {
		return leaf("vortex.constant", scalar(v.Get(0)))
	}
	if v.Type.Storage() == vector.Bytes {
		// Filters on text are much faster on a dictionary, whatever its size.
		if coded := e.dictionary(v); coded != nil {
			return coded
		}
		return e.direct(v)
	}
	best := e.direct(v)
	if best.size() > v.Len { // at a byte a row, a dictionary has little to gain
		best = smaller(best, e.dictionary(v))
	}
	return best
}

func isConstant(v *vector.Vector) bool {
	if nulls := nullsIn(v); v.Len == 0 || nulls > 0 {
		return nulls > 0 && nulls == v.Len
	}
	first := valueBytes(v, 0)
	for row := 1; row < v.Len; row++ {
		if !bytes.Equal(valueBytes(v, row), first) {
			return false
		}
	}
	return true
}

// dictionary is nil unless values come four times each, on average.
func (e *encoder) dictionary(v *vector.Vector) *array {
	seen, codes := map[string]int64{}, make([]int64, v.Len)
	var firstRows []int32
	for row := range codes {
		if !v.Valid.Has(row) {
			continue
		}
		value := valueBytes(v, row)
		code, found := seen[string(value)]
		if !found {
			if code = int64(len(seen)); len(seen) >= v.Len/4 {
				return nil
			}
			seen[string(value)], firstRows = code, append(firstRows, int32(row))
		}
		codes[row] = code
	}
	if len(seen) == 0 {
		return nil
	}
	p, nullable := ptypeUpTo(len(seen)-1), min(nullsIn(v), 1)
	entries := e.direct(v.Take(new(vector.Vector), firstRows))
	return parent("vortex.dict", numbers(len(seen), int(p), nullable), integersWithNulls(p, codes, v), entries)
}

func (e *encoder) direct(v *vector.Vector) *array {
	switch t := v.Type; {
	case t.Kind == vector.Boolean:
		return bitmap(v.Len, func(row int) bool { return v.Valid.Has(row) && v.Data[row] != 0 }).with(validity(v))
	case t.Kind == vector.Decimal:
		return decimals(v)
	case t.Kind == vector.Float32:
		return floats[float32](v)
	case t.Kind == vector.Float64:
		return floats[float64](v)
	case t.Storage() == vector.Bytes:
		return smaller(varBin(v), e.zstandard(v))
	}
	values := make([]int64, v.Len)
	if v.Type.Storage() == vector.I32 {
		widen(values, vector.Values[int32](v))
	} else {
		copy(values, vector.Values[int64](v))
	}
	return integersWithNulls(ptypes[v.Type.Kind], values, v)
}

func decimals(v *vector.Vector) *array {
	values, fit := make([]int64, v.Len), true
	for row := 0; row < v.Len && fit; row++ {
		switch value := v.Get(row); {
		case value.Null:
		case v.Type.Storage() == vector.I64:
			values[row] = value.Int
		case v.Type.Storage() == vector.I128:
			values[row], fit = value.Wide.Int64()
		default:
			unscaled := value.Big()
			values[row], fit = unscaled.Int64(), unscaled.IsInt64()
		}
	}
	if fit {
		return parent("vortex.decimal_byte_parts", numbers(int(i64)), integersWithNulls(i64, values, v))
	}
	width := decimalWidth(v.Type)
	data := make([]byte, width*v.Len)
	for row := range v.Len {
		if v.Type.Storage() == vector.I128 {
			copy(data[width*row:], valueBytes(v, row))
		} else if v.Valid.Has(row) {
			appendDecimal(data[:width*row], v.Get(row).Big(), width)
		}
	}
	a := leaf("vortex.decimal", data).with(validity(v))
	a.metadata = numbers(bits.TrailingZeros(uint(width)))
	return a
}
