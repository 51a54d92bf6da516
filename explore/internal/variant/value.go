package variant

import (
	"bytes"
	"encoding/binary"
	"iter"
	"math"

	"lakeglass/explore/internal/vector"
)

// Value is a variant, or a part of one.
type Value struct {
	names         metadata
	encoded, data []byte // exactly the metadata, and exactly the value
}

// Read checks only the outermost value, so that finding one member does not cost the whole.
func Read(variant []byte) (Value, error) {
	names, err := readMetadata(variant)
	if err != nil {
		return Value{}, err
	}
	data, err := firstValue(variant[names.size:])
	return Value{names, variant[:names.size], data}, err
}

// ReadWhole checks every part, after which none can fail.
func ReadWhole(variant []byte) (Value, error) {
	if _, err := AppendJSON(nil, variant); err != nil {
		return Value{}, err
	}
	return Read(variant)
}

func (v Value) IsNull() bool   { return v.data[0] == typeNull }
func (v Value) IsObject() bool { return v.data[0]&3 == basicObject }
func (v Value) IsArray() bool  { return v.data[0]&3 == basicArray }

// AppendTo appends the value as a variant of its own.
func (v Value) AppendTo(dst []byte) []byte { return append(append(dst, v.encoded...), v.data...) }

// items is the container that firstValue has already read once.
func (v Value) items() container {
	c, _ := readContainer(v.data)
	return c
}

func (v Value) item(c *container, i int) (_ Value, found bool, err error) {
	v.data, err = c.item(i)
	return v, err == nil, err
}

// Element finds nothing in what is not an array.
func (v Value) Element(i int) (_ Value, found bool, err error) {
	if !v.IsArray() {
		return v, false, nil
	}
	if c := v.items(); i < c.count {
		return v.item(&c, i)
	}
	return v, false, nil
}

// Field finds nothing in what is not an object. It does not rely on the order of the names, on which writers differ.
func (v Value) Field(wanted []byte) (_ Value, found bool, err error) {
	if !v.IsObject() {
		return v, false, nil
	}
	c := v.items()
	for i := range c.count {
		name, err := v.names.name(c.ids.at(i))
		if err != nil {
			return v, false, err
		}
		if bytes.Equal(name, wanted) {
			return v.item(&c, i)
		}
	}
	return v, false, nil
}

// Items goes through an array, or an object with its names, that came from ReadWhole.
func (v Value) Items() iter.Seq2[[]byte, Value] {
	return func(yield func([]byte, Value) bool) {
		c := v.items()
		for i := range c.count {
			var name []byte
			if v.IsObject() {
				name, _ = v.names.name(c.ids.at(i))
			}
			if item, _, _ := v.item(&c, i); !yield(name, item) {
				return
			}
		}
	}
}

// Scalar returns a value that is neither an object nor an array. Every integer is a bigint.
func (v Value) Scalar() (vector.Scalar, error) {
	kind, data := v.data[0]>>2, v.data[1:]
	if v.data[0]&3 == basicShortString {
		return vector.Scalar{Type: vector.Of(vector.String), Bytes: data}, nil
	}
	switch kind {
	case typeNull:
		return vector.NullOf(vector.Of(vector.Null)), nil
	case typeTrue, typeFalse:
		return vector.BooleanOf(kind == typeTrue), nil
	case typeInt8, typeInt16, typeInt32, typeInt64:
		return vector.Int64Of(signed(data)), nil
	case typeFloat:
		return vector.Scalar{Type: vector.Of(vector.Float32), Float: float64(math.Float32frombits(binary.LittleEndian.Uint32(data)))}, nil
	case typeDouble:
		return vector.Scalar{Type: vector.Of(vector.Float64), Float: math.Float64frombits(binary.LittleEndian.Uint64(data))}, nil
	case typeDecimal4, typeDecimal8, typeDecimal16:
		unscaled, scale, err := readDecimal(data)
		return vector.Scalar{Type: vector.DecimalOf(38, scale), Wide: unscaled}, err
	case typeString:
		return vector.Scalar{Type: vector.Of(vector.String), Bytes: data[4:]}, nil
	case typeBinary:
		return vector.Scalar{Type: vector.Of(vector.Binary), Bytes: data[4:]}, nil
	case typeUUID:
		return vector.Scalar{Type: vector.Of(vector.UUID), Bytes: data}, nil
	case typeDate:
		return vector.Scalar{Type: vector.Of(vector.Date), Int: signed(data)}, nil
	case typeTime:
		return vector.Scalar{Type: vector.Of(vector.Time), Int: signed(data) * 1000}, checkTime(data)
	case typeInstantMicros, typeLocalMicros:
		return vector.Scalar{Type: vector.TimestampOf(vector.Micros, kind == typeInstantMicros), Int: signed(data)}, nil
	}
	return vector.Scalar{Type: vector.TimestampOf(vector.Nanos, kind == typeInstantNanos), Int: signed(data)}, nil
}
