package vector

import (
	"slices"
	"unsafe"
)

// Form is how a vector spells its rows.
type Form uint8

const (
	Flat       Form = iota
	Dictionary      // row i is Dict's row Codes[i]
	Constant        // every row is Dict's only row
)

// Vector is a run of values of one type.
//
// A vector that a decoder, scan or program returns is read-only and good until
// the next call to its maker, which reuses the buffers; Clone keeps one.
// A Dict is the exception: it is flat and never changes, so work done on it
// may be remembered by its address.
type Vector struct {
	Type *Type
	Len  int
	Form Form

	// Flat vectors. The slot of a NULL holds any value of the right size.
	Valid    Bitmap
	Data     []byte
	Offsets  []int32   // Len+1 of them; the first need not be 0
	Children []*Vector // always flat

	// Dictionary and constant vectors. NULL is an entry of Dict like any
	// other. Entries may repeat, and some may be unused.
	Dict  *Vector
	Codes []int32
	// NoNulls promises that no code points at a NULL entry.
	NoNulls bool
}

// Batch is some rows of several columns. A column that nothing needs may be nil.
type Batch struct {
	Len     int
	Columns []*Vector
}

// Fixed lists the Go types of fixed-width storage.
type Fixed interface {
	uint8 | int32 | int64 | uint32 | uint64 | float32 | float64 | Int128 | Digest
}

// View reads bytes as fixed-width values, without a copy.
func View[T Fixed](data []byte) []T {
	var zero T
	n := len(data) / int(unsafe.Sizeof(zero))
	if n == 0 {
		return nil // even an empty view may not point at less than one value
	}
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(data))), n)
}

// BytesOf is the inverse of View.
func BytesOf[T Fixed](values []T) []byte {
	var zero T
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), len(values)*int(unsafe.Sizeof(zero)))
}

// Values returns the rows of a flat, fixed-width vector.
func Values[T Fixed](v *Vector) []T { return View[T](v.Data)[:v.Len] }

// Resized returns s with length n, reallocated and not copied if it is too small.
func Resized[T any](s []T, n int) []T {
	if cap(s) < n {
		return make([]T, n)
	}
	return s[:n]
}

// New returns an empty flat vector.
func New(t *Type) *Vector { return new(Vector).Reset(t) }

// NewConstant returns n rows of one value.
func NewConstant(value Scalar, n int) *Vector {
	dict := New(value.Type)
	dict.Append(value)
	return &Vector{Type: value.Type, Len: n, Form: Constant, Dict: dict}
}

// Reset makes v an empty flat vector, keeping its buffers.
func (v *Vector) Reset(t *Type) *Vector {
	v.Type, v.Len, v.Form, v.Dict, v.NoNulls = t, 0, Flat, nil, false
	v.Valid, v.Data, v.Offsets, v.Codes = v.Valid[:0], v.Data[:0], v.Offsets[:0], v.Codes[:0]
	if storage := t.Storage(); storage == Bytes || storage == Lists {
		v.Offsets = append(v.Offsets, 0)
	}
	v.Children = Resized(v.Children, len(t.Fields))
	for i, field := range t.Fields {
		if v.Children[i] == nil {
			v.Children[i] = new(Vector)
		}
		v.Children[i].Reset(field.Type)
	}
	return v
}

// Alloc makes v a flat vector of n fixed-width values, none NULL, for the caller to fill.
func (v *Vector) Alloc(t *Type, n int) *Vector {
	v.Reset(t)
	v.Len, v.Data = n, Resized(v.Data, n*t.Storage().Width())
	return v
}

// SetNull marks an existing row of a flat vector.
func (v *Vector) SetNull(row int) {
	if len(v.Valid) == 0 {
		v.Valid = v.Valid.Extend(0, v.Len)
	}
	v.Valid.Clear(row)
}

// Locate returns the flat vector and the position in it that hold a row.
func (v *Vector) Locate(row int) (*Vector, int) {
	switch v.Form {
	case Dictionary:
		return v.Dict, int(v.Codes[row])
	case Constant:
		return v.Dict, 0
	}
	return v, row
}

func (v *Vector) IsNull(row int) bool {
	flat, at := v.Locate(row)
	return !flat.Valid.Has(at)
}

// MayHaveNulls is false only if no row is NULL.
func (v *Vector) MayHaveNulls() bool {
	if v.Form == Flat {
		return len(v.Valid) != 0
	}
	return !v.NoNulls && len(v.Dict.Valid) != 0
}

// Bytes returns a row of a flat vector with Bytes storage.
func (v *Vector) Bytes(row int) []byte { return v.Data[v.Offsets[row]:v.Offsets[row+1]] }

// Flatten returns v if it is flat, and otherwise its rows written into scratch.
func (v *Vector) Flatten(scratch *Vector) *Vector {
	if v.Form == Flat {
		return v
	}
	scratch.Reset(v.Type).AppendRange(v, 0, v.Len)
	return scratch
}

// Take writes the given rows of v into dst and returns dst. Coded vectors stay coded.
func (v *Vector) Take(dst *Vector, rows []int32) *Vector {
	dst.Reset(v.Type)
	if v.Form == Flat {
		dst.AppendRows(v, rows)
		return dst
	}
	dst.Len, dst.Form, dst.Dict, dst.NoNulls = len(rows), v.Form, v.Dict, v.NoNulls
	if v.Form == Dictionary {
		dst.Codes = Resized(dst.Codes, len(rows))
		gather(dst.Codes, v.Codes, rows)
	}
	return dst
}

// Clone returns a vector that shares nothing with v but its Dict.
func (v *Vector) Clone() *Vector {
	if v.Form != Flat {
		return &Vector{Type: v.Type, Len: v.Len, Form: v.Form, Dict: v.Dict, NoNulls: v.NoNulls, Codes: slices.Clone(v.Codes)}
	}
	clone := New(v.Type)
	clone.AppendRange(v, 0, v.Len)
	return clone
}

// Memory is the size of v's buffers, leaving out its Dict.
func (v *Vector) Memory() int64 {
	size := int64(unsafe.Sizeof(*v)) + int64(8*cap(v.Valid)+cap(v.Data)+4*cap(v.Offsets)+4*cap(v.Codes))
	for _, child := range v.Children {
		size += child.Memory()
	}
	return size
}

// NewBatch returns an empty batch of flat vectors.
func NewBatch(types []*Type) *Batch {
	b := &Batch{Columns: make([]*Vector, len(types))}
	for i, t := range types {
		b.Columns[i] = New(t)
	}
	return b
}

// AppendRange appends rows from up to to of src, which has the same columns.
func (b *Batch) AppendRange(src *Batch, from, to int) {
	for i, column := range b.Columns {
		column.AppendRange(src.Columns[i], from, to)
	}
	b.Len += to - from
}

// AppendRows appends the given rows of src, which has the same columns.
func (b *Batch) AppendRows(src *Batch, rows []int32) {
	for i, column := range b.Columns {
		column.AppendRows(src.Columns[i], rows)
	}
	b.Len += len(rows)
}

func (b *Batch) Types() []*Type {
	types := make([]*Type, len(b.Columns))
	for i, column := range b.Columns {
		types[i] = column.Type
	}
	return types
}

func (b *Batch) Memory() int64 {
	var size int64
	for _, column := range b.Columns {
		size += column.Memory()
	}
	return size
}
