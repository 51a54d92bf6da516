package iceberg

import (
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"math"
	"math/big"
	"strconv"
	"strings"

	"lakeglass/explore/internal/expr"
	"lakeglass/explore/internal/source"
	"lakeglass/explore/internal/vector"
)

// decodeValue reads the binary form of bounds and partition values. Its length tells whether the column has been promoted since.
func decodeValue(t *vector.Type, data []byte) (value vector.Scalar, ok bool) {
	value.Type = t
	var word int64
	switch len(data) {
	case 4:
		word = int64(int32(binary.LittleEndian.Uint32(data)))
	case 8:
		word = int64(binary.LittleEndian.Uint64(data))
	}
	sized := len(data) == 4 || len(data) == 8
	switch t.Kind {
	case vector.Boolean:
		return vector.BooleanOf(len(data) == 1 && data[0] != 0), len(data) == 1
	case vector.Int32, vector.Date, vector.Int64:
		value.Int = word
		return value, sized && (t.Kind == vector.Int64 || word == int64(int32(word)))
	case vector.Time:
		value.Int = word * 1000
		return value, len(data) == 8
	case vector.Timestamp:
		if value.Int = word; len(data) == 4 {
			return cast(vector.Scalar{Type: vector.Of(vector.Date), Int: word}, t)
		}
		return value, sized
	case vector.Float32, vector.Float64:
		if value.Float = math.Float64frombits(uint64(word)); len(data) == 4 {
			value.Float = float64(math.Float32frombits(uint32(word)))
		}
		return value, len(data) == 4 || sized && t.Kind == vector.Float64
	case vector.Decimal:
		value, ok = vector.DecimalFromBig(t, signedInteger(data))
		return value, ok && len(data) > 0
	case vector.String, vector.Binary, vector.UUID:
		value.Bytes = data
		return value, t.Kind != vector.UUID || len(data) == 16
	}
	return value, false
}

// signedInteger reads big-endian two's complement.
func signedInteger(data []byte) *big.Int {
	n := new(big.Int).SetBytes(data)
	if len(data) > 0 && data[0] >= 0x80 {
		n.Sub(n, new(big.Int).Lsh(big.NewInt(1), uint(8*len(data))))
	}
	return n
}

func cast(value vector.Scalar, t *vector.Type) (vector.Scalar, bool) {
	e, err := expr.Cast(expr.Literal(value), t, false)
	if err != nil || e.Op != expr.OpLiteral {
		return value, false
	}
	return e.Value.Clone(), true
}

// defaults reads the default values of one schema.
type defaults struct{ values int }

var errTooManyDefaults = fmt.Errorf("the defaults have %w", source.TooMany("values", mostDefaultValues))

// valueOf reads the JSON form of a default. None is NULL.
func (d *defaults) valueOf(c *column, stated any) (value vector.Scalar, err error) {
	if stated == nil {
		return vector.NullOf(c.typ), nil
	}
	value.Type = c.typ
	var ok bool
	// A member's own default is copied for each struct that leaves it out, so a long one counts as several.
	const valueBytes = 128
	add := func(to *vector.Scalar, member *column, stated any) {
		if d.values += 1 + len(spell(stated))/valueBytes; ok && d.values <= mostDefaultValues {
			item, err := d.valueOf(member, stated)
			to.Items, ok = append(to.Items, item), err == nil
		}
	}
	members, isObject := stated.(jsonObject)
	items, isList := stated.([]any)
	switch c.typ.Kind {
	case vector.Struct:
		ok = isObject
		for _, member := range c.members {
			stated, has := members[strconv.Itoa(int(member.ID))]
			if !has {
				stated = member.Initial
			}
			add(&value, member, stated)
		}
	case vector.List:
		ok = isList
		for _, item := range items {
			add(&value, c.members[0], item)
		}
	case vector.Map:
		keys, _ := members["keys"].([]any)
		values, _ := members["values"].([]any)
		ok = isObject && len(keys) == len(values)
		for i := 0; i < len(keys) && ok && d.values <= mostDefaultValues; i++ {
			entry := vector.Scalar{Type: c.typ.Element()}
			add(&entry, c.members[0].members[0], keys[i])
			add(&entry, c.members[0].members[1], values[i])
			value.Items = append(value.Items, entry)
		}
	case vector.Binary, vector.UUID:
		value.Bytes, err = hex.DecodeString(strings.ReplaceAll(spell(stated), "-", ""))
		ok = !isObject && !isList && err == nil && (c.typ.Kind == vector.Binary || len(value.Bytes) == 16)
	case vector.Null, vector.Variant, vector.Geometry:
	default:
		value, ok = cast(vector.StringOf(spell(stated)), c.typ)
		ok = ok && !isObject && !isList
	}
	if d.values > mostDefaultValues {
		return value, errTooManyDefaults
	} else if !ok {
		return value, errors.New("it is not a value of the column's type")
	}
	return value, nil
}
