// Package text is the one formatter behind the grid, the clipboard, CSV and
// JSON Lines. docs/values.md lists the spellings.
//
// The only values that can fail are damaged variants, geometries and UUIDs, and nested ones of huge length.
// After an error, dst is returned as it was given.
package text

import (
	"fmt"
	"strconv"

	"lakeglass/explore/internal/geometry"
	"lakeglass/explore/internal/text/spell"
	"lakeglass/explore/internal/variant"
	"lakeglass/explore/internal/vector"
)

// AppendText appends the text of one row of a vector in any form.
// NULL gives "NULL"; a caller that must tell it from that string tests IsNull first.
func AppendText(dst []byte, v *vector.Vector, row int) ([]byte, error) {
	v, row = v.Locate(row)
	if isNull(v, row) {
		return append(dst, "NULL"...), nil
	}
	switch v.Type.Kind {
	case vector.String:
		return spell.String(dst, v.Bytes(row)), nil
	case vector.Binary:
		return spell.Hex(dst, v.Bytes(row)), nil
	case vector.UUID:
		id := v.Bytes(row)
		if len(id) != 16 {
			return dst, fmt.Errorf("damaged UUID: %d bytes instead of 16", len(id))
		}
		return spell.UUID(dst, (*[16]byte)(id)), nil
	case vector.Geometry:
		return geometry.AppendWKT(dst, v.Bytes(row))
	case vector.Variant:
		return variant.AppendJSON(dst, v.Bytes(row))
	case vector.List, vector.Map, vector.Struct:
		return AppendJSON(dst, v, row)
	case vector.Date, vector.Time, vector.Timestamp, vector.Interval:
		return appendTemporal(dst, v, row), nil
	case vector.Boolean:
		return strconv.AppendBool(dst, v.Data[row] != 0), nil
	default:
		return appendNumber(dst, v, row), nil
	}
}

// Scalar returns the text of a value, for plans and messages.
// A damaged value gives its error in angle brackets.
func Scalar(s vector.Scalar) string {
	if s.Null {
		return "NULL"
	}
	text, err := AppendText(nil, vector.NewConstant(s, 1), 0)
	if err != nil {
		return "<" + err.Error() + ">"
	}
	return string(text)
}

func isNull(flat *vector.Vector, row int) bool {
	return !flat.Valid.Has(row) || flat.Type.Kind == vector.Null
}

func appendNumber(dst []byte, v *vector.Vector, row int) []byte {
	switch v.Type.Storage() {
	case vector.I32:
		return strconv.AppendInt(dst, int64(vector.View[int32](v.Data)[row]), 10)
	case vector.U64:
		return strconv.AppendUint(dst, vector.View[uint64](v.Data)[row], 10)
	case vector.F32:
		return spell.Float(dst, float64(vector.View[float32](v.Data)[row]), 32)
	case vector.F64:
		return spell.Float(dst, vector.View[float64](v.Data)[row], 64)
	case vector.I128:
		return spell.Decimal(dst, vector.View[vector.Int128](v.Data)[row], v.Type.Scale)
	case vector.Bytes:
		return spell.BigDecimal(dst, vector.BigDecimal(v.Bytes(row)), v.Type.Scale)
	default:
		return spell.Decimal(dst, vector.Int128From(vector.View[int64](v.Data)[row]), v.Type.Scale)
	}
}

func appendTemporal(dst []byte, v *vector.Vector, row int) []byte {
	switch t := v.Type; {
	case t.Kind == vector.Date:
		return spell.Date(dst, int64(vector.View[int32](v.Data)[row]))
	case t.Kind == vector.Time:
		return spell.Time(dst, vector.View[int64](v.Data)[row])
	case t.Kind == vector.Interval:
		months, days, nanos := vector.View[vector.Int128](v.Data)[row].Interval()
		return spell.Interval(dst, months, days, nanos)
	case t.Unit == vector.WideNanos:
		return spell.WideTimestamp(dst, vector.View[vector.Int128](v.Data)[row], t.UTC)
	default:
		return spell.Timestamp(dst, vector.View[int64](v.Data)[row], t.Unit, t.UTC)
	}
}
