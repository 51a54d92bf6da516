package vortexwrite

import (
	"math"
	"math/big"
	"slices"

	flatbuffers "github.com/google/flatbuffers/go"
	"google.golang.org/protobuf/encoding/protowire"

	"lakeglass/explore/internal/vector"
)

// builder makes FlatBuffers without generated code.
type builder struct{ *flatbuffers.Builder }

type reference = flatbuffers.UOffsetT

func newBuilder() builder { return builder{flatbuffers.NewBuilder(1024)} }

// table takes its slots in order, each as the Go type of its size. Nil leaves one out.
func (b builder) table(slots ...any) reference {
	b.StartObject(len(slots))
	for slot, value := range slots {
		switch value := value.(type) {
		case reference:
			b.PrependUOffsetT(value)
		case bool:
			b.PrependBool(value)
		case uint8:
			b.PrependUint8(value)
		case uint16:
			b.PrependUint16(value)
		case uint32:
			b.PrependUint32(value)
		case uint64:
			b.PrependUint64(value)
		default:
			continue
		}
		b.Slot(slot)
	}
	return b.EndObject()
}

// items makes a vector of numbers or structs from their bytes.
func (b builder) items(data []byte, size int) reference {
	b.StartVector(size, len(data)/size, min(size, 8))
	for _, octet := range slices.Backward(data) {
		b.PlaceByte(octet)
	}
	return b.EndVector(len(data) / size)
}

func (b builder) text(s string) reference { return b.CreateString(s) }

func (b builder) finish(root reference) []byte {
	b.Finish(root)
	return b.FinishedBytes()
}

// each makes a vector of tables or strings.
func each[T any](b builder, values []T, build func(T) reference) reference {
	built := make([]reference, len(values))
	for i, value := range values {
		built[i] = build(value)
	}
	return b.CreateVectorOfTables(built)
}

// message is a Protocol Buffers message.
type message []byte

// numbers returns a message whose tags count from 1.
func numbers(values ...int) (m message) {
	for i, value := range values {
		m = m.number(protowire.Number(i+1), uint64(value))
	}
	return m
}

func (m message) number(tag protowire.Number, value uint64) message {
	return protowire.AppendVarint(protowire.AppendTag(m, tag, protowire.VarintType), value)
}

func (m message) bytes(tag protowire.Number, value []byte) message {
	return protowire.AppendBytes(protowire.AppendTag(m, tag, protowire.BytesType), value)
}

// The tags of a ScalarValue.
const (
	nullValue protowire.Number = iota + 1
	boolValue
	signedValue
	unsignedValue
	floatValue
	doubleValue
	stringValue
	bytesValue
)

func integerScalar(p ptype, value int64) message {
	if p.signed() {
		return message{}.number(signedValue, protowire.EncodeZigZag(value))
	}
	return message{}.number(unsignedValue, uint64(value))
}

// scalar takes the types that encoder.compress does.
func scalar(s vector.Scalar) (m message) {
	switch kind := s.Type.Kind; {
	case s.Null:
		return m.number(nullValue, 0)
	case kind == vector.Boolean:
		return m.number(boolValue, uint64(s.Int))
	case kind == vector.Float32:
		return protowire.AppendFixed32(protowire.AppendTag(m, floatValue, protowire.Fixed32Type), math.Float32bits(float32(s.Float)))
	case kind == vector.Float64:
		return protowire.AppendFixed64(protowire.AppendTag(m, doubleValue, protowire.Fixed64Type), math.Float64bits(s.Float))
	case kind == vector.Decimal:
		return m.bytes(bytesValue, appendDecimal(nil, s.Big(), decimalWidth(s.Type)))
	case kind == vector.String:
		return m.bytes(stringValue, s.Bytes)
	case kind == vector.Binary || kind == vector.Geometry:
		return m.bytes(bytesValue, s.Bytes)
	}
	return integerScalar(ptypes[s.Type.Kind], s.Int)
}

// appendDecimal appends little-endian two's complement.
func appendDecimal(dst []byte, unscaled *big.Int, width int) []byte {
	digits := vector.TwosComplement(unscaled)
	sign := byte(int8(digits[0]) >> 7)
	slices.Reverse(digits)
	dst = append(dst, digits...)
	for range width - len(digits) {
		dst = append(dst, sign)
	}
	return dst
}
