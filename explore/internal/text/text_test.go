package text_test

import (
	"encoding/hex"
	"encoding/json"
	"errors"
	"math"
	"math/big"
	"runtime"
	"slices"
	"strings"
	"testing"

	"lakeglass/explore/internal/text"
	"lakeglass/explore/internal/vector"
)

func integer(kind vector.Kind, n int64) vector.Scalar {
	return vector.Scalar{Type: vector.Of(kind), Int: n}
}

func float(kind vector.Kind, f float64) vector.Scalar {
	return vector.Scalar{Type: vector.Of(kind), Float: f}
}

func fromHex(kind vector.Kind, digits string) vector.Scalar {
	data, _ := hex.DecodeString(digits)
	return vector.Scalar{Type: vector.Of(kind), Bytes: data}
}

func bigInt(digits string) *big.Int {
	n, _ := new(big.Int).SetString(digits, 10)
	return n
}

func decimal(precision, scale int, unscaled string) vector.Scalar {
	s, _ := vector.DecimalFromBig(vector.DecimalOf(precision, scale), bigInt(unscaled))
	return s
}

func timestamp(unit vector.Unit, utc bool, ticks string) vector.Scalar {
	wide, _ := vector.Int128FromBig(bigInt(ticks))
	return vector.Scalar{Type: vector.TimestampOf(unit, utc), Int: int64(wide.Lo), Wide: wide}
}

func interval(months, days int32, nanos int64) vector.Scalar {
	return vector.Scalar{Type: vector.Of(vector.Interval), Wide: vector.MakeInterval(months, days, nanos)}
}

func list(element *vector.Type, items ...vector.Scalar) vector.Scalar {
	return vector.Scalar{Type: vector.ListOf(element), Items: items}
}

func pair(name string, value vector.Scalar) vector.Scalar {
	t := vector.StructOf(vector.Field{Name: name, Type: value.Type}, vector.Field{Name: "n", Type: vector.Of(vector.Int64)})
	return vector.Scalar{Type: t, Items: []vector.Scalar{value, vector.Int64Of(1)}}
}

// positions maps each key to its position.
func positions(keys ...vector.Scalar) vector.Scalar {
	m := vector.Scalar{Type: vector.MapOf(keys[0].Type, vector.Of(vector.Int64))}
	for i, key := range keys {
		m.Items = append(m.Items, vector.Scalar{Type: m.Type.Element(), Items: []vector.Scalar{key, vector.Int64Of(int64(i))}})
	}
	return m
}

const (
	same   = "" // the JSON is the text
	quoted = `"`
)

var bigint = vector.Of(vector.Int64)

var spellings = []struct {
	value      vector.Scalar
	text, json string
}{
	{vector.NullOf(vector.Of(vector.Null)), "NULL", "null"},
	{vector.NullOf(vector.Of(vector.String)), "NULL", "null"},
	{vector.BooleanOf(true), "true", same},
	{vector.BooleanOf(false), "false", same},
	{integer(vector.Int8, -128), "-128", same},
	{integer(vector.Int16, -32768), "-32768", same},
	{integer(vector.Int32, math.MinInt32), "-2147483648", same},
	{integer(vector.Int64, math.MinInt64), "-9223372036854775808", same},
	{integer(vector.Uint8, 255), "255", same},
	{integer(vector.Uint16, 65535), "65535", same},
	{integer(vector.Uint32, math.MaxUint32), "4294967295", same},
	{integer(vector.Uint64, -1), "18446744073709551615", same},

	{float(vector.Float32, 0.1), "0.1", same},
	{float(vector.Float32, 1e-6), "0.000001", same},
	{float(vector.Float32, math.MaxFloat32), "3.4028235e+38", same},
	{float(vector.Float64, 3), "3", same},
	{float(vector.Float64, math.Copysign(0, -1)), "-0", "-0.0"},
	{float(vector.Float64, 1e20), "100000000000000000000", same},
	{float(vector.Float64, 1e21), "1e+21", same},
	{float(vector.Float64, -1e-7), "-1e-7", same},
	{float(vector.Float64, 5e-324), "5e-324", same},
	{float(vector.Float64, math.NaN()), "NaN", quoted},
	{float(vector.Float32, math.Inf(1)), "Infinity", quoted},
	{float(vector.Float64, math.Inf(-1)), "-Infinity", quoted},

	{decimal(4, 3, "-50"), "-0.050", same},
	{decimal(4, 2, "0"), "0.00", same},
	{decimal(4, 0, "1200"), "1200", same},
	{decimal(38, 38, "-"+strings.Repeat("9", 38)), "-0." + strings.Repeat("9", 38), same},
	{decimal(38, 2, "20000000000000000007"), "200000000000000000.07", same},
	{decimal(80, 3, "-1"+strings.Repeat("0", 79)), "-1" + strings.Repeat("0", 76) + ".000", same},
	{decimal(50, 45, "7"), "0." + strings.Repeat("0", 44) + "7", same},

	{integer(vector.Date, 19723), "2024-01-01", quoted},
	{integer(vector.Date, -719528), "0000-01-01", quoted},
	{integer(vector.Date, -719529), "-0001-12-31", quoted},
	{integer(vector.Date, 2932897), "+10000-01-01", quoted},
	{integer(vector.Date, math.MinInt32), "-5877641-06-23", quoted},
	{integer(vector.Time, 43_200_500_000_000), "12:00:00.5", quoted},
	{integer(vector.Time, 1), "00:00:00.000000001", quoted},
	{integer(vector.Time, 86_400e9), "24:00:00", quoted},
	{timestamp(vector.Nanos, false, "-1"), "1969-12-31T23:59:59.999999999", quoted},
	{timestamp(vector.Micros, true, "9223372036854775807"), "+294247-01-10T04:00:54.775807Z", quoted},
	{timestamp(vector.Millis, true, "-9223372036854775808"), "-292275055-05-16T16:47:04.192Z", quoted},
	{timestamp(vector.WideNanos, true, "253402300799000000001"), "9999-12-31T23:59:59.000000001Z", quoted},
	{timestamp(vector.WideNanos, true, "-62135596800000000000"), "0001-01-01T00:00:00Z", quoted},
	{interval(0, 0, 0), "PT0S", quoted},
	{interval(14, 3, 14_706_500_000_000), "P1Y2M3DT4H5M6.5S", quoted},
	{interval(-14, 3, -14_706e9), "P-1Y-2M3DT-4H-5M-6S", quoted},
	{interval(0, 0, -1e6), "PT-0.001S", quoted},
	{interval(0, 7, 0), "P7D", quoted},

	{vector.StringOf(""), "", quoted},
	{vector.StringOf("é\uFFFD🐢<"), "é\uFFFD🐢<", quoted},
	{vector.StringOf("a\"\\\n\x00"), "a\"\\\n\x00", `"a\"\\\n\u0000"`},
	{vector.StringOf("caf\xe9 é\xe2\x82"), `caf\xe9 é\xe2\x82`, `"caf\\xe9 é\\xe2\\x82"`},
	{fromHex(vector.Binary, "00ABff"), "00abff", quoted},
	{fromHex(vector.UUID, "f24f9b6481fa49d1b74e8c09a6e31c56"), "f24f9b64-81fa-49d1-b74e-8c09a6e31c56", quoted},
	{fromHex(vector.Geometry, "0101000000000000000000f03f0000000000000040"), "POINT (1 2)", quoted},
	{fromHex(vector.Variant, "010000"+"096869"), `"hi"`, same},
	{fromHex(vector.Variant, "010000"+"00"), "null", same},

	{list(bigint), "[]", same},
	{list(bigint, vector.NullOf(bigint), vector.Int64Of(2)), "[null,2]", same},
	{pair(`a"b`, float(vector.Float64, math.NaN())), `{"a\"b":"NaN","n":1}`, same},
	{positions(vector.StringOf("k\xff"), vector.StringOf("k\xff")), `{"k\\xff":0,"k\\xff":1}`, same},
	{positions(vector.Int64Of(7), vector.NullOf(bigint)), `{"7":0,"NULL":1}`, same},
	{positions(integer(vector.Date, 0)), `{"1970-01-01":0}`, same},
	{positions(pair("a", vector.StringOf(`\`))), `{"{\"a\":\"\\\\\",\"n\":1}":0}`, same},
}

// forms holds a value in row 1 of a vector of each form.
func forms(value vector.Scalar) []*vector.Vector {
	flat, dict := vector.New(value.Type), vector.New(value.Type)
	flat.Append(value)
	flat.Append(value)
	dict.Append(value)
	dict.AppendNulls(1)
	coded := &vector.Vector{Type: value.Type, Len: 2, Form: vector.Dictionary, Dict: dict, Codes: []int32{1, 0}}
	return []*vector.Vector{flat, coded, vector.NewConstant(value, 2)}
}

func TestSpellings(t *testing.T) {
	var covered [vector.Struct + 1]bool
	for _, c := range spellings {
		covered[c.value.Type.Kind] = true
		wantJSON := c.json
		if c.json == same || c.json == quoted {
			wantJSON = c.json + c.text + c.json
		}
		if !json.Valid([]byte(wantJSON)) {
			t.Errorf("%s is not JSON", wantJSON)
		}
		for _, v := range forms(c.value) {
			if got, err := text.AppendText([]byte("0>"), v, 1); string(got) != "0>"+c.text || err != nil {
				t.Errorf("%s in form %d: text %s, %v; want %s", v.Type, v.Form, got, err, c.text)
			}
			if got, err := text.AppendJSON([]byte("0>"), v, 1); string(got) != "0>"+wantJSON || err != nil {
				t.Errorf("%s in form %d: JSON %s, %v; want %s", v.Type, v.Form, got, err, wantJSON)
			}
		}
		if got := text.Scalar(c.value); got != c.text {
			t.Errorf("%s as a scalar: %s, want %s", c.value.Type, got, c.text)
		}
	}
	for kind, seen := range covered {
		if !seen {
			t.Errorf("kind %d has no case", kind)
		}
	}
}

func TestFlatValuesAllocateNothing(t *testing.T) {
	buffer := make([]byte, 0, 256)
	for _, c := range spellings {
		if len(c.value.Type.Fields) > 0 || c.value.Type.Precision > 38 {
			continue
		}
		v := forms(c.value)[0]
		allocations := testing.AllocsPerRun(5, func() {
			buffer, _ = text.AppendText(buffer[:0], v, 1)
			buffer, _ = text.AppendJSON(buffer[:0], v, 1)
		})
		if allocations != 0 {
			t.Errorf("%s %s: %v allocations", v.Type, c.text, allocations)
		}
	}
}

func TestDamagedValuesLeaveTheBufferAlone(t *testing.T) {
	for _, kind := range []vector.Kind{vector.Variant, vector.Geometry, vector.UUID} {
		bad := fromHex(kind, "0101")
		for _, value := range []vector.Scalar{bad, list(bad.Type, bad, vector.NullOf(bad.Type)), pair("a", bad), positions(bad)} {
			for _, format := range []func([]byte, *vector.Vector, int) ([]byte, error){text.AppendText, text.AppendJSON} {
				got, err := format([]byte("kept"), vector.NewConstant(value, 1), 0)
				if string(got) != "kept" || err == nil || !strings.Contains(err.Error(), "damaged") {
					t.Errorf("%s: %q, %v", value.Type, got, err)
				}
			}
		}
	}
}

func FuzzJSONStringHoldsTheText(f *testing.F) {
	for b := range 256 {
		f.Add([]byte{'a', byte(b), 0xa9})
	}
	f.Fuzz(func(t *testing.T, s []byte) {
		var got string
		err := json.Unmarshal(text.AppendJSONString(nil, s), &got)
		if want := text.Scalar(vector.StringOf(string(s))); got != want || err != nil {
			t.Errorf("%q reads back as %q, %v; want %q", s, got, err, want)
		}
	})
}

func BenchmarkAppendText(b *testing.B) {
	for _, value := range []vector.Scalar{
		vector.Int64Of(1234567890), float(vector.Float64, 1234.5678), decimal(15, 2, "123456789"), integer(vector.Date, 19723),
		timestamp(vector.Micros, true, "1700000000123456"), vector.StringOf("a string of everyday length"),
	} {
		b.Run(value.Type.String(), func(b *testing.B) {
			v, buffer := forms(value)[0], []byte(nil)
			for b.Loop() {
				buffer, _ = text.AppendText(buffer[:0], v, 1)
			}
		})
	}
}

func TestTextOfNestedValuesHasALimit(t *testing.T) {
	if runtime.GOARCH == "wasm" {
		t.Skip("its memory would never shrink again")
	}
	element := vector.StructOf(vector.Field{Name: strings.Repeat("n", 1000), Type: vector.Of(vector.Int32)})
	items := slices.Repeat([]vector.Scalar{{Items: []vector.Scalar{{Int: 1}}}}, 100)
	list := vector.NewConstant(vector.Scalar{Type: vector.ListOf(element), Items: items}, 1)
	nearlyFull := make([]byte, 512<<20-5000, 512<<20+5000)
	if got, err := text.AppendJSON(nearlyFull, list, 0); !errors.Is(err, text.ErrTooLong) || len(got) != len(nearlyFull) {
		t.Errorf("got %d bytes and %v", len(got), err)
	}
}
