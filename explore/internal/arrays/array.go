package arrays

import (
	"errors"
	"fmt"
	"slices"
	"unicode/utf8"
	"unsafe"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/bitutil"
	"github.com/apache/arrow-go/v18/arrow/decimal256"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"lakeglass/explore/internal/kernel"
	"lakeglass/explore/internal/variant"
	"lakeglass/explore/internal/vector"
)

const uuidSize = 16

// compact returns v, or a copy if it holds values that no row shows: under a
// NULL, or outside a list's offsets. Those must neither pick a unit nor fail a check.
func compact(v *vector.Vector) *vector.Vector {
	if !hidesValues(v) {
		return v
	}
	copied := vector.New(v.Type)
	for row := range v.Len {
		copied.Append(v.Get(row))
	}
	return copied
}

func hidesValues(v *vector.Vector) bool {
	if len(v.Children) == 0 {
		return false
	}
	isList := v.Type.Storage() == vector.Lists
	if isList && (v.Offsets[0] != 0 || int(v.Offsets[v.Len]) != v.Children[0].Len) {
		return true
	}
	for row := 0; row < v.Len && v.MayHaveNulls(); row++ {
		switch {
		case v.Valid.Has(row):
		case isList && v.Offsets[row] != v.Offsets[row+1]:
			return true
		case !isList && slices.ContainsFunc(v.Children, func(member *vector.Vector) bool { return member.Valid.Has(row) }):
			return true
		}
	}
	return slices.ContainsFunc(v.Children, hidesValues)
}

// toArrow takes over the buffers of a flat, compact vector wherever their layout is Arrow's.
// The garbage collector owns all of them, so nothing here needs releasing.
func toArrow(v *vector.Vector, t arrow.DataType) (arrow.ArrayData, error) {
	if v.Type.Kind == vector.Null {
		return array.NewData(t, v.Len, []*memory.Buffer{nil}, nil, v.Len, 0), nil
	}
	nulls := v.Len - v.Valid.Count(v.Len)
	buffers := []*memory.Buffer{nil}
	if nulls > 0 {
		buffers[0] = wrap(vector.BytesOf(v.Valid))
	}
	var (
		children []arrow.ArrayData
		values   []byte
		err      error
	)
	switch t := t.(type) {
	case *arrow.StructType:
		children, err = members(v, t)
	case arrow.ListLikeType:
		buffers = append(buffers, wrap(vector.BytesOf(v.Offsets)))
		children, err = elements(v, t)
	case arrow.BinaryDataType:
		buffers = append(buffers, wrap(vector.BytesOf(v.Offsets)), memory.NewBufferBytes(v.Data))
		err = checkUTF8(v)
	default:
		values, err = fixedValues(v, t)
		buffers = append(buffers, wrap(values))
	}
	if err != nil {
		return nil, err
	}
	return array.NewData(t, v.Len, buffers, children, nulls, 0), nil
}

// wrap copies data only if it lacks the 8-byte alignment that Arrow requires.
func wrap(data []byte) *memory.Buffer {
	if uintptr(unsafe.Pointer(unsafe.SliceData(data)))%8 != 0 {
		aligned := vector.BytesOf(make([]uint64, (len(data)+7)/8))
		data = aligned[:copy(aligned, data)]
	}
	return memory.NewBufferBytes(data)
}

func members(v *vector.Vector, t *arrow.StructType) (_ []arrow.ArrayData, err error) {
	stored := v.Children
	if v.Type.Kind == vector.Variant {
		if stored, err = splitVariants(v); err != nil {
			return nil, err
		}
	}
	children := make([]arrow.ArrayData, len(stored))
	for i, member := range stored {
		if children[i], err = toArrow(member, t.Field(i).Type); err != nil {
			return nil, err
		}
	}
	return children, nil
}

func elements(v *vector.Vector, t arrow.ListLikeType) ([]arrow.ArrayData, error) {
	if v.Type.Kind == vector.Map {
		if keys := v.Children[0].Children[0]; keys.Valid.Count(keys.Len) < keys.Len {
			return nil, errors.New("a map has a NULL key, which Arrow does not allow; cast it to STRING")
		}
	}
	child, err := toArrow(v.Children[0], t.Elem())
	return []arrow.ArrayData{child}, err
}

func splitVariants(v *vector.Vector) ([]*vector.Vector, error) {
	allMetadata, allValues := vector.New(vector.Of(vector.Binary)), vector.New(vector.Of(vector.Binary))
	for row := range v.Len {
		var metadata, value []byte
		if v.Valid.Has(row) {
			var err error
			if metadata, value, err = variant.Split(v.Bytes(row)); err != nil {
				return nil, err
			}
		}
		allMetadata.AppendBytes(metadata)
		allValues.AppendBytes(value)
	}
	return []*vector.Vector{allMetadata, allValues}, nil
}

func checkUTF8(v *vector.Vector) error {
	if v.Type.Kind != vector.String || kernel.IsASCII(v.Data[v.Offsets[0]:v.Offsets[v.Len]]) {
		return nil
	}
	for row := range v.Len {
		if v.Valid.Has(row) && !utf8.Valid(v.Bytes(row)) {
			return fmt.Errorf("the string %.40q is not UTF-8, which Arrow requires; cast it to BINARY", v.Bytes(row))
		}
	}
	return nil
}

func fixedValues(v *vector.Vector, t arrow.DataType) ([]byte, error) {
	switch t := t.(type) {
	case *arrow.BooleanType:
		return packBooleans(v), nil
	case *arrow.FixedSizeBinaryType:
		return packUUIDs(v), nil
	case *arrow.Decimal256Type:
		return toDecimal256(v), nil
	case *arrow.TimestampType:
		if v.Type.Unit == vector.WideNanos {
			return narrowTimestamps(v, t.Unit)
		}
	}
	stored, wanted := v.Type.Storage().Width(), t.(arrow.FixedWidthDataType).Bytes()
	switch {
	case wanted > stored:
		return toDecimal128(v), nil
	case wanted < stored:
		return narrowIntegers(v, stored, wanted), nil
	default:
		return v.Data[:v.Len*stored], nil
	}
}

func packBooleans(v *vector.Vector) []byte {
	bits := make([]byte, (v.Len+7)/8)
	for row, value := range v.Data[:v.Len] {
		bitutil.SetBitTo(bits, row, value != 0)
	}
	return bits
}

// packUUIDs gives NULLs a slot, which they lack in the vector.
func packUUIDs(v *vector.Vector) []byte {
	if !v.MayHaveNulls() {
		return v.Data[v.Offsets[0]:v.Offsets[v.Len]]
	}
	packed := make([]byte, v.Len*uuidSize)
	for row := range v.Len {
		copy(packed[row*uuidSize:][:uuidSize], v.Bytes(row))
	}
	return packed
}

// narrowIntegers keeps the low bytes of each value, which come first.
func narrowIntegers(v *vector.Vector, stored, wanted int) []byte {
	narrow := make([]byte, v.Len*wanted)
	for row := range v.Len {
		copy(narrow[row*wanted:][:wanted], v.Data[row*stored:])
	}
	return narrow
}

func toDecimal128(v *vector.Vector) []byte {
	wide := make([]vector.Int128, v.Len)
	kernel.ExtendTo128(vector.View[int64](vector.BytesOf(wide)), vector.Values[int64](v))
	return vector.BytesOf(wide)
}

func toDecimal256(v *vector.Vector) []byte {
	wide := make([]decimal256.Num, v.Len)
	for row := range wide {
		if v.Valid.Has(row) {
			wide[row] = decimal256.FromBigInt(vector.BigDecimal(v.Bytes(row)))
		}
	}
	return arrow.GetBytes(wide)
}
