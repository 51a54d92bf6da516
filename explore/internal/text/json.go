package text

import (
	"bytes"
	"errors"

	"lakeglass/explore/internal/text/spell"
	"lakeglass/explore/internal/vector"
)

// maxText is needed because each element repeats its members' names, so a small list can have text of any length.
const maxText = 512 << 20

// ErrTooLong refuses a nested value.
var ErrTooLong = errors.New("the value is too long to be written as text: the limit is 512 MiB")

// AppendJSON appends one row of a vector in any form as compact JSON.
func AppendJSON(dst []byte, v *vector.Vector, row int) ([]byte, error) {
	v, row = v.Locate(row)
	out, err := appendJSON(dst, v, row)
	if err != nil {
		return dst, err
	}
	return out, nil
}

// AppendJSONString appends s in quotes. The result is valid JSON whatever bytes s holds.
func AppendJSONString(dst, s []byte) []byte { return spell.JSONString(dst, s) }

func appendJSON(dst []byte, v *vector.Vector, row int) ([]byte, error) {
	if len(dst) > maxText {
		return dst, ErrTooLong
	}
	if isNull(v, row) {
		return append(dst, "null"...), nil
	}
	switch v.Type.Kind {
	case vector.String:
		return spell.JSONString(dst, v.Bytes(row)), nil
	case vector.Float32:
		return spell.JSONFloat(dst, float64(vector.View[float32](v.Data)[row]), 32), nil
	case vector.Float64:
		return spell.JSONFloat(dst, vector.View[float64](v.Data)[row], 64), nil
	case vector.Date, vector.Time, vector.Timestamp, vector.Interval, vector.Binary, vector.UUID, vector.Geometry:
		// None of these has a character that needs an escape.
		dst, err := AppendText(append(dst, '"'), v, row)
		return append(dst, '"'), err
	case vector.List:
		return appendList(dst, v, row)
	case vector.Map:
		return appendMap(dst, v, row)
	case vector.Struct:
		return appendStruct(dst, v, row)
	default:
		return AppendText(dst, v, row)
	}
}

func appendList(dst []byte, v *vector.Vector, row int) (_ []byte, err error) {
	dst = append(dst, '[')
	first, end := int(v.Offsets[row]), int(v.Offsets[row+1])
	for i := first; i < end && err == nil; i++ {
		if i > first {
			dst = append(dst, ',')
		}
		dst, err = appendJSON(dst, v.Children[0], i)
	}
	return append(dst, ']'), err
}

func appendStruct(dst []byte, v *vector.Vector, row int) (_ []byte, err error) {
	dst = append(dst, '{')
	for i := 0; i < len(v.Children) && err == nil; i++ {
		if i > 0 {
			dst = append(dst, ',')
		}
		dst = append(spell.JSONString(dst, []byte(v.Type.Fields[i].Name)), ':')
		dst, err = appendJSON(dst, v.Children[i], row)
	}
	return append(dst, '}'), err
}

// appendMap keeps the entries in their stored order, repeated keys included.
func appendMap(dst []byte, v *vector.Vector, row int) (_ []byte, err error) {
	keys, values := v.Children[0].Children[0], v.Children[0].Children[1]
	dst = append(dst, '{')
	first, end := int(v.Offsets[row]), int(v.Offsets[row+1])
	for i := first; i < end && err == nil; i++ {
		if i > first {
			dst = append(dst, ',')
		}
		if dst, err = appendKey(dst, keys, i); err == nil {
			dst, err = appendJSON(append(dst, ':'), values, i)
		}
	}
	return append(dst, '}'), err
}

// appendKey writes the key's text as a string, the only kind of key that JSON has.
func appendKey(dst []byte, keys *vector.Vector, row int) ([]byte, error) {
	if keys.Type.Kind == vector.String && !isNull(keys, row) {
		return spell.JSONString(dst, keys.Bytes(row)), nil
	}
	start := len(dst)
	dst, err := AppendText(append(dst, '"'), keys, row)
	if key := dst[start+1:]; bytes.IndexByte(key, '"') >= 0 {
		return spell.JSONString(dst[:start], bytes.Clone(key)), err
	}
	return append(dst, '"'), err
}
