package vector

import (
	"errors"
	"math"
	"slices"
)

// ErrTooLarge is what the Append methods panic with when offsets would overflow.
// Tasks turn the panic into an error.
var ErrTooLarge = errors.New("one batch of a column holds more than 2 GiB")

func offset(n int) int32 {
	if n > math.MaxInt32 {
		panic(ErrTooLarge)
	}
	return int32(n)
}

// extend counts n more rows, not NULL, and returns their bytes if they have a fixed width.
func (v *Vector) extend(n int) []byte {
	if len(v.Valid) != 0 {
		v.Valid = v.Valid.Extend(v.Len, v.Len+n)
	}
	v.Len += n
	at, size := len(v.Data), n*v.Type.Storage().Width()
	v.Data = slices.Grow(v.Data, size)[:at+size]
	return v.Data[at:]
}

// AppendBytes appends one value to a flat vector with Bytes storage.
func (v *Vector) AppendBytes(value []byte) {
	v.Data = append(v.Data, value...)
	v.EndRow()
}

// EndRow closes a row whose bytes, elements or members the caller has appended
// to Data or to the children.
func (v *Vector) EndRow() {
	switch v.Type.Storage() {
	case Bytes:
		v.Offsets = append(v.Offsets, offset(len(v.Data)))
	case Lists:
		v.Offsets = append(v.Offsets, offset(v.Children[0].Len))
	}
	if len(v.Valid) != 0 {
		v.Valid = v.Valid.Extend(v.Len, v.Len+1)
	}
	v.Len++
}

// AppendNulls appends n NULLs to a flat vector.
func (v *Vector) AppendNulls(n int) {
	first := v.Len
	clear(v.extend(n))
	switch v.Type.Storage() {
	case Bytes, Lists:
		end := v.Offsets[first]
		for range n {
			v.Offsets = append(v.Offsets, end)
		}
	case Structs:
		for _, child := range v.Children {
			child.AppendNulls(n)
		}
	}
	for row := first; row < v.Len; row++ {
		v.SetNull(row)
	}
}

// AppendRange appends rows from up to to of src, in any form, to a flat vector of the same storage.
func (v *Vector) AppendRange(src *Vector, from, to int) {
	switch src.Form {
	case Dictionary:
		v.appendFlatRows(src.Dict, src.Codes[from:to], src.MayHaveNulls())
		return
	case Constant:
		v.appendRepeated(src.Dict, to-from)
		return
	}
	first, storage := v.Len, v.Type.Storage()
	fixed := v.extend(to - from)
	switch storage {
	case Bytes, Lists:
		start, end := src.Offsets[from], src.Offsets[to]
		shift := offset(int(v.Offsets[first])+int(end-start)) - end
		v.Offsets = append(v.Offsets, src.Offsets[from+1:to+1]...)
		if shift != 0 {
			added := v.Offsets[first+1:]
			for i := range added {
				added[i] += shift
			}
		}
		if storage == Bytes {
			v.Data = append(v.Data, src.Data[start:end]...)
		} else {
			v.Children[0].AppendRange(src.Children[0], int(start), int(end))
		}
	case Structs:
		for i, child := range v.Children {
			child.AppendRange(src.Children[i], from, to)
		}
	default:
		copy(fixed, src.Data[from*storage.Width():])
	}
	if len(src.Valid) == 0 {
		return
	}
	if first == 0 && from == 0 {
		v.Valid = append(v.Valid[:0], src.Valid[:(to+63)>>6]...)
		return
	}
	for row := from; row < to; row++ {
		if !src.Valid.Has(row) {
			v.SetNull(first + row - from)
		}
	}
}

// AppendRows appends the given rows of src, in any form, to a flat vector of the same storage.
func (v *Vector) AppendRows(src *Vector, rows []int32) {
	switch src.Form {
	case Flat:
		v.appendFlatRows(src, rows, src.MayHaveNulls())
	case Constant:
		v.appendRepeated(src.Dict, len(rows))
	case Dictionary:
		var codes [256]int32
		for part := range slices.Chunk(rows, len(codes)) {
			gather(codes[:], src.Codes, part)
			v.appendFlatRows(src.Dict, codes[:len(part)], src.MayHaveNulls())
		}
	}
}

var zeroRows [1024]int32

func (v *Vector) appendRepeated(single *Vector, n int) {
	for ; n > 0; n -= len(zeroRows) {
		v.appendFlatRows(single, zeroRows[:min(n, len(zeroRows))], single.MayHaveNulls())
	}
}

func (v *Vector) appendFlatRows(src *Vector, rows []int32, nulls bool) {
	first := v.Len
	fixed := v.extend(len(rows))
	switch v.Type.Storage() {
	case Bits8:
		gather(fixed, src.Data, rows)
	case I32, F32:
		gather(View[int32](fixed), View[int32](src.Data), rows)
	case I64, U64, F64:
		gather(View[int64](fixed), View[int64](src.Data), rows)
	case I128:
		gather(View[Int128](fixed), View[Int128](src.Data), rows)
	case Bytes:
		data, offsets := v.Data, slices.Grow(v.Offsets, len(rows))
		for _, row := range rows {
			data = append(data, src.Bytes(int(row))...)
			offsets = append(offsets, offset(len(data)))
		}
		v.Data, v.Offsets = data, offsets
	case Lists:
		elements := v.Children[0]
		for _, row := range rows {
			elements.AppendRange(src.Children[0], int(src.Offsets[row]), int(src.Offsets[row+1]))
			v.Offsets = append(v.Offsets, offset(elements.Len))
		}
	case Structs:
		for i, child := range v.Children {
			child.AppendRows(src.Children[i], rows)
		}
	}
	if nulls {
		for i, row := range rows {
			if !src.Valid.Has(int(row)) {
				v.SetNull(first + i)
			}
		}
	}
}

// gather is unrolled because a loop's back edge is costly in Go's WebAssembly.
func gather[T Fixed](dst, src []T, rows []int32) {
	dst = dst[:len(rows)]
	i := 0
	for ; i+8 <= len(rows); i += 8 {
		d, r := (*[8]T)(dst[i:]), (*[8]int32)(rows[i:])
		d[0], d[1], d[2], d[3] = src[r[0]], src[r[1]], src[r[2]], src[r[3]]
		d[4], d[5], d[6], d[7] = src[r[4]], src[r[5]], src[r[6]], src[r[7]]
	}
	for ; i < len(rows); i++ {
		dst[i] = src[rows[i]]
	}
}
