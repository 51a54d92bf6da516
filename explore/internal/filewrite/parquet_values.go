package filewrite

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"
	"unicode/utf8"

	"github.com/parquet-go/parquet-go"

	"lakeglass/explore/internal/text"
	"lakeglass/explore/internal/vector"
)

type valueAt = func(row int) (parquet.Value, error)

// parquetValues gives the rows of a flat vector in the physical type that parquetLeaf chose.
func parquetValues(v *vector.Vector) valueAt {
	switch t := v.Type; {
	case t.Kind == vector.Interval:
		return func(row int) (parquet.Value, error) { return intervalValue(v, row) }
	case t.Kind == vector.Uint32 || t.Kind == vector.Decimal && t.Precision <= int32Digits:
		return fixedValues(v, func(n int64) parquet.Value { return parquet.Int32Value(int32(n)) })
	}
	switch v.Type.Storage() {
	case vector.Bits8:
		return fixedValues(v, func(b uint8) parquet.Value { return parquet.BooleanValue(b != 0) })
	case vector.I32:
		return fixedValues(v, parquet.Int32Value)
	case vector.I64, vector.U64:
		return fixedValues(v, parquet.Int64Value)
	case vector.F32:
		return fixedValues(v, parquet.FloatValue)
	case vector.F64:
		return fixedValues(v, parquet.DoubleValue)
	case vector.I128:
		width, slab := decimalWidth(v.Type), []byte(nil)
		return fixedValues(v, func(n vector.Int128) parquet.Value {
			slab = binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(slab, uint64(n.Hi)), n.Lo)
			return parquet.FixedLenByteArrayValue(slab[len(slab)-width:])
		})
	}
	return byteValues(v)
}

func fixedValues[T vector.Fixed](v *vector.Vector, convert func(T) parquet.Value) valueAt {
	values := vector.View[T](v.Data)
	return func(row int) (parquet.Value, error) { return convert(values[row]), nil }
}

func byteValues(v *vector.Vector) valueAt {
	switch v.Type.Kind {
	case vector.Decimal:
		width := decimalWidth(v.Type)
		return func(row int) (parquet.Value, error) {
			stored := bytes.Clone(v.Bytes(row))
			stored[0] ^= 0x80
			return parquet.FixedLenByteArrayValue(stored[len(stored)-width:]), nil
		}
	case vector.UUID:
		return func(row int) (parquet.Value, error) { return parquet.FixedLenByteArrayValue(v.Bytes(row)), nil }
	}
	return func(row int) (parquet.Value, error) {
		value := v.Bytes(row)
		if v.Type.Kind == vector.String && !utf8.Valid(value) {
			return parquet.Value{}, fmt.Errorf("the string %.40q is not UTF-8, which Parquet requires; cast it to BINARY", value)
		}
		return parquet.ByteArrayValue(value), nil
	}
}

func intervalValue(v *vector.Vector, row int) (parquet.Value, error) {
	months, days, nanos := vector.Values[vector.Int128](v)[row].Interval()
	if months < 0 || days < 0 || nanos < 0 || nanos%1e6 != 0 || nanos/1e6 > math.MaxUint32 {
		return parquet.Value{}, fmt.Errorf("the interval %s does not fit Parquet's, which is unsigned and counts milliseconds; cast it to STRING", text.Scalar(v.Get(row)))
	}
	return parquet.FixedLenByteArrayValue(vector.BytesOf([]uint32{uint32(months), uint32(days), uint32(nanos / 1e6)})), nil
}
