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
		v.appendStrings(src, rows)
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

// appendStrings moves a short string as two words, which is several times quicker than a call to copy it.
func (v *Vector) appendStrings(src *Vector, rows []int32) {
	const short = 16
	at, size, starts := len(v.Data), len(v.Data), src.Offsets
	v.Offsets = slices.Grow(v.Offsets, len(rows))[:len(v.Offsets)+len(rows)]
	ends := v.Offsets[len(v.Offsets)-len(rows):]
	for i, row := range rows {
		size += int(starts[row+1] - starts[row])
		ends[i] = int32(size)
	}
	v.Data = slices.Grow(v.Data, int(offset(size))-at)[:size]
	from, to := src.Data, v.Data
	for i, row := range rows {
		start, end := int(starts[row]), int(ends[i])
		if end-at <= short && start+short <= len(from) && at+short <= len(to) {
			*(*[short]byte)(to[at:]) = *(*[short]byte)(from[start:])
		} else if end-at == 1 {
			to[at] = from[start]
		} else {
			copy(to[at:end], from[start:])
		}
		at = end
	}
}

// Grow makes room in a flat vector for a total of rows that are, on average, like those that it has.
func (v *Vector) Grow(rows int) {
	if v.Len == 0 || rows <= v.Len {
		return
	}
	more := func(has int) int { return int(float64(has) * float64(rows-v.Len) / float64(v.Len)) }
	switch v.Type.Storage() {
	case Bytes:
		v.Offsets, v.Data = slices.Grow(v.Offsets, rows-v.Len), slices.Grow(v.Data, more(len(v.Data))/16*17)
	case Lists:
		v.Offsets = slices.Grow(v.Offsets, rows-v.Len)
	default:
		v.Data = slices.Grow(v.Data, (rows-v.Len)*v.Type.Storage().Width())
	}
	for _, child := range v.Children {
		child.Grow(child.Len + more(child.Len))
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
