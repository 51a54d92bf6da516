package arrow

import (
	"errors"
	"fmt"
	"math"
	"math/big"
	"slices"

	"lakeglass/explore/internal/vector"
)

// typeID follows the union Type in Schema.fbs.
type typeID int

const (
	nullType typeID = iota + 1
	intType
	floatType
	binaryType
	utf8Type
	boolType
	decimalType
	dateType
	timeType
	timestampType
	intervalType
	listType
	structType
	unionType
	fixedBinaryType
	fixedListType
	mapType
	durationType
	largeBinaryType
	largeUTF8Type
	largeListType
	runEndType
	binaryViewType
	utf8ViewType
	listViewType
	largeListViewType
)

// plainTypes have no parameters. A nested one gets its type from its children.
var plainTypes = map[typeID]struct {
	kind   vector.Kind
	layout layout
	width  int
}{
	nullType: {}, boolType: {vector.Boolean, bitLayout, 0}, structType: {layout: structLayout}, runEndType: {layout: runLayout},
	binaryType: {vector.Binary, bytesLayout, 4}, largeBinaryType: {vector.Binary, bytesLayout, 8}, binaryViewType: {vector.Binary, viewLayout, 16},
	utf8Type: {vector.String, bytesLayout, 4}, largeUTF8Type: {vector.String, bytesLayout, 8}, utf8ViewType: {vector.String, viewLayout, 16},
	listType: {0, listLayout, 4}, largeListType: {0, listLayout, 8}, mapType: {0, listLayout, 4},
	listViewType: {0, listViewLayout, 4}, largeListViewType: {0, listViewLayout, 8},
}

const (
	secondsPerDay = 86400
	// mostDigits is the precision of the widest decimal.
	mostDigits = 76
)

// nanosIn follows the enum TimeUnit.
var nanosIn = []int64{1e9, 1e6, 1e3, 1}

// A conversion appends fixed-width values, none NULL, to a vector.
type conversion func(into *vector.Vector, stored []byte, width int) error

func (f *field) setType(id typeID, parameters table) error {
	if plain, ok := plainTypes[id]; ok {
		f.typ, f.layout, f.width = vector.Of(plain.kind), plain.layout, plain.width
		return nil
	}
	switch f.layout = fixedLayout; id {
	case intType:
		f.setInteger(int(parameters.integer(0, 4, 0)/8), parameters.integer(1, 1, 0) != 0)
	case floatType:
		f.setFloat(parameters.integer(0, 2, 0))
	case decimalType:
		f.setDecimal(int(parameters.integer(0, 4, 0)), int(parameters.integer(1, 4, 0)), int(parameters.integer(2, 4, 128)/8))
	case dateType:
		if f.typ, f.width = vector.Of(vector.Date), 4; parameters.integer(0, 2, 1) != 0 {
			f.width, f.convert = 8, fromMilliDate
		}
	case timeType, timestampType, durationType:
		f.setTimed(id, parameters)
	case intervalType:
		if unit := parameters.integer(0, 2, 0); unit >= 0 && unit <= 2 {
			f.typ, f.width, f.convert = vector.Of(vector.Interval), 4<<unit, fromInterval
		}
	case fixedBinaryType:
		f.typ, f.width = vector.Of(vector.Binary), int(parameters.integer(0, 4, 0))
	case fixedListType:
		f.typ, f.layout, f.width = vector.Of(vector.Null), fixedListLayout, int(parameters.integer(0, 4, 0))
	case unionType:
		if f.typ, f.layout, f.typeIDs = vector.Of(vector.Null), sparseLayout, parameters.integers(1, 4, 1); parameters.integer(0, 2, 0) != 0 {
			f.layout = denseLayout
		}
	default:
		// Without its buffers counted, the columns after it cannot be found either.
		return fmt.Errorf("the Arrow type number %d is not supported", id)
	}
	if f.typ == nil || f.width < 0 {
		return damaged("its type has parameters that Arrow does not define")
	}
	return nil
}

func (f *field) setInteger(width int, isSigned bool) {
	at := slices.Index([]int{1, 2, 4, 8}, width)
	if at < 0 {
		return
	}
	f.typ, f.width = vector.Of(vector.Uint8+vector.Kind(at)), width
	mask := int64(1)<<(8*width) - 1
	if isSigned {
		f.typ, mask = vector.Of(vector.Int8+vector.Kind(at)), -1
	}
	if width != f.typ.Storage().Width() {
		f.convert = eachInteger(func(v int64) (int64, bool) { return v & mask, true })
	}
}

func (f *field) setFloat(precision int64) {
	switch precision {
	case 0:
		f.typ, f.width, f.convert = vector.Of(vector.Float32), 2, func(into *vector.Vector, stored []byte, width int) error {
			vector.WidenFloat16(extend(into, len(stored)/width), stored)
			return nil
		}
	case 1:
		f.typ, f.width = vector.Of(vector.Float32), 4
	case 2:
		f.typ, f.width = vector.Of(vector.Float64), 8
	}
}

func (f *field) setTimed(id typeID, parameters table) {
	unit := parameters.integer(0, 2, 1)
	if id == timestampType {
		unit = parameters.integer(0, 2, 0)
	}
	if unit < 0 || unit >= int64(len(nanosIn)) {
		return
	}
	switch f.width = 8; id {
	case timeType:
		if f.typ, f.convert = vector.Of(vector.Time), times(nanosIn[unit]); parameters.integer(1, 4, 32) == 32 {
			f.width = 4
		}
	case timestampType:
		if f.typ = vector.TimestampOf(vector.Unit(max(unit-1, 0)), len(parameters.text(1)) > 0); unit == 0 {
			f.convert = times(1000)
		}
	default:
		f.typ, f.convert = vector.Of(vector.Interval), fromDuration(nanosIn[unit])
	}
}

// setDecimal writes out the zeros of a negative scale, which SQL's decimals do not have.
func (f *field) setDecimal(precision, scale, width int) {
	if !slices.Contains([]int{4, 8, 16, 32}, width) || precision < 1 || precision > mostDigits {
		return
	}
	if scale < -mostDigits || scale > mostDigits {
		f.typ, f.width, f.unsupported = vector.Of(vector.Null), width, fmt.Errorf("a decimal with the scale %d is not supported", scale)
		return
	}
	zeros := max(-scale, 0)
	f.typ, f.width = vector.DecimalOf(max(precision+zeros, scale), scale+zeros), width
	if zeros > 0 || width != f.typ.Storage().Width() {
		f.convert = fromDecimal(zeros)
	}
}

var errRange = errors.New("a value is outside the range of its type")

// extend adds n rows to a fixed-width vector, and returns their bytes.
func extend(v *vector.Vector, n int) []byte {
	at, size := len(v.Data), n*v.Type.Storage().Width()
	if len(v.Valid) != 0 {
		v.Valid = v.Valid.Extend(v.Len, v.Len+n)
	}
	v.Len, v.Data = v.Len+n, slices.Grow(v.Data, size)[:at+size]
	return v.Data[at:]
}

// eachInteger converts to a vector of 32- or 64-bit integers.
func eachInteger(convert func(int64) (int64, bool)) conversion {
	return func(into *vector.Vector, stored []byte, width int) error {
		n := len(stored) / width
		out, isNarrow := extend(into, n), into.Type.Storage() == vector.I32
		for i := range n {
			v, ok := convert(signed(stored[i*width:], width))
			switch {
			case !ok:
				return errRange
			case isNarrow:
				vector.View[int32](out)[i] = int32(v)
			default:
				vector.View[int64](out)[i] = v
			}
		}
		return nil
	}
}

func times(factor int64) conversion {
	return eachInteger(func(v int64) (int64, bool) { return v * factor, v <= math.MaxInt64/factor && v >= math.MinInt64/factor })
}

var fromMilliDate = eachInteger(func(v int64) (int64, bool) {
	days := vector.FloorDiv(v, secondsPerDay*1000)
	return days, days == int64(int32(days))
})

func fromBool8(into *vector.Vector, stored []byte, _ int) error {
	out := extend(into, len(stored))
	for i, b := range stored {
		out[i] = min(b, 1)
	}
	return nil
}

func fromInterval(into *vector.Vector, stored []byte, width int) error {
	out := vector.View[vector.Int128](extend(into, len(stored)/width))
	for i := range out {
		switch value := stored[i*width:]; width {
		case 4:
			out[i] = vector.MakeInterval(int32(signed(value, 4)), 0, 0)
		case 8:
			out[i] = vector.MakeInterval(0, int32(signed(value, 4)), signed(value[4:], 4)*1e6)
		default:
			out[i] = vector.MakeInterval(int32(signed(value, 4)), int32(signed(value[4:], 4)), signed(value[8:], 8))
		}
	}
	return nil
}

// fromDuration counts whole days apart, since nanoseconds alone would hold only 292 years.
func fromDuration(nanos int64) conversion {
	perDay := secondsPerDay * 1e9 / nanos
	return func(into *vector.Vector, stored []byte, width int) error {
		out := vector.View[vector.Int128](extend(into, len(stored)/width))
		for i := range out {
			v := signed(stored[i*width:], width)
			if days := v / perDay; days != int64(int32(days)) {
				return errRange
			}
			out[i] = vector.MakeInterval(0, int32(v/perDay), v%perDay*nanos)
		}
		return nil
	}
}

func fromDecimal(zeros int) conversion {
	factor := vector.Pow10(zeros)
	return func(into *vector.Vector, stored []byte, width int) error {
		var unscaled big.Int
		for value := range slices.Chunk(stored, width) {
			low := signed(value, min(width, 8))
			// pyarrow gives even a price 128 bits.
			if zeros == 0 && into.Type.Storage() == vector.I64 && (width <= 8 || width == 16 && signed(value[8:], 8) == low>>63) {
				vector.View[int64](extend(into, 1))[0] = low
				continue
			}
			bigEndian := slices.Clone(value)
			slices.Reverse(bigEndian)
			if unscaled.SetBytes(bigEndian); int8(bigEndian[0]) < 0 {
				unscaled.Sub(&unscaled, new(big.Int).Lsh(big.NewInt(1), uint(8*width)))
			}
			decimal, fits := vector.DecimalFromBig(into.Type, unscaled.Mul(&unscaled, factor))
			if !fits {
				return errRange
			}
			into.Append(decimal)
		}
		return nil
	}
}
