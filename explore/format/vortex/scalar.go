package vortex

import (
	"math"

	"google.golang.org/protobuf/encoding/protowire"

	"lakeglass/explore/internal/filelimit"
	"lakeglass/explore/internal/vector"
)

// The tags of a ScalarValue.
const (
	nullValue = iota + 1
	boolValue
	signedValue
	unsignedValue
	floatValue
	doubleValue
	stringValue
	bytesValue
	listValue
	halfValue
	variantValue
)

const wrongScalar = "a constant is not of its column's type"

func scalarField(value message) (last protoField) {
	for last = range value.fields {
	}
	return last
}

// integerOf returns the bits of an integer, whether or not it was written as signed.
func integerOf(value message) int64 {
	f := scalarField(value)
	need(f.tag == signedValue || f.tag == unsignedValue, wrongScalar)
	if f.tag == signedValue {
		return protowire.DecodeZigZag(f.number)
	}
	return int64(f.number)
}

// scalarOf returns a vector of one row.
func scalarOf(d *dtype, value message) *vector.Vector {
	single := vector.New(d.typ)
	a := allowanceFor(value)
	// Two bytes can stand for a NULL of a wide struct.
	a.room += 16 << 20
	a.appendScalar(single, d, value)
	return single
}

func (a *allowance) appendScalar(dst *vector.Vector, d *dtype, value message) {
	f := scalarField(value)
	switch {
	case d.unknown != "":
		refuse("type", d.unknown)
	case f.tag == nullValue:
		a.spend(filelimit.NullSize(dst.Type))
		dst.AppendNulls(1)
	case d.kind == extensionKind && d.convert == nil:
		a.appendScalar(dst, d.fields[0], value)
	case d.kind == extensionKind:
		result := vector.New(d.typ)
		d.convert(result, scalarOf(d.fields[0], value))
		dst.AppendRange(result, 0, 1)
	case d.kind == boolKind && f.tag == boolValue:
		dst.Append(vector.BooleanOf(f.number != 0))
	case d.isInteger():
		dst.Append(vector.Scalar{Int: integerOf(value)})
	case d.isFloat():
		dst.Append(vector.Scalar{Float: floatOf(d.ptype, f)})
	case d.kind == decimalKind && f.tag == bytesValue:
		need(len(f.bytes) > 0 && len(f.bytes) <= 32 && len(f.bytes)&(len(f.bytes)-1) == 0, wrongScalar)
		appendDecimals(dst, d, f.bytes, len(f.bytes))
	case d.isBytes() && (f.tag == stringValue || f.tag == bytesValue):
		dst.AppendBytes(f.bytes)
	case d.kind == variantKind && f.tag == variantValue:
		a.enter(0)
		defer a.leave()
		inner := a.dtype(f.bytes.child(1), 0)
		typed := vector.New(inner.typ)
		a.appendScalar(typed, inner, f.bytes.child(2))
		appendVariant(dst, typed.Get(0), nil)
	default:
		need(f.tag == listValue && (len(d.fields) > 0 || d.kind == structKind), wrongScalar)
		a.appendNested(dst, d, f.bytes)
	}
}

func (a *allowance) appendNested(dst *vector.Vector, d *dtype, items message) {
	count := 0
	for item := range items.each(1) {
		switch {
		case d.kind != structKind:
			a.appendScalar(dst.Children[0], d.fields[0], item.bytes)
		case !d.projected:
			a.appendScalar(dst.Children[count], d.fields[count], item.bytes)
		case count == d.member:
			a.appendScalar(dst, d.chosen, item.bytes)
		}
		count++
	}
	need(d.kind != structKind || count == len(d.fields), wrongScalar)
	if !d.projected {
		dst.EndRow()
	}
}

func floatOf(p ptype, f protoField) float64 {
	switch f.tag {
	case floatValue:
		return float64(math.Float32frombits(uint32(f.number)))
	case doubleValue:
		return math.Float64frombits(f.number)
	}
	// Older releases wrote a half's bits as an unsigned integer.
	need(p == f16 && (f.tag == halfValue || f.tag == unsignedValue), wrongScalar)
	var single [1]float32
	vector.WidenFloat16(vector.BytesOf(single[:]), []byte{byte(f.number), byte(f.number >> 8)})
	return float64(single[0])
}
