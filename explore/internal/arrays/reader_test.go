package arrays

import (
	"bytes"
	"errors"
	"iter"
	"math/big"
	"strings"
	"testing"
	"unsafe"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"lakeglass/explore/internal/vector"
)

func columnOf(values ...vector.Scalar) *vector.Vector {
	v := vector.New(values[0].Type)
	for _, value := range values {
		v.Append(value)
	}
	return v
}

func batchesOf(vectors ...*vector.Vector) iter.Seq2[*vector.Batch, error] {
	return func(yield func(*vector.Batch, error) bool) {
		for _, v := range vectors {
			if !yield(&vector.Batch{Len: v.Len, Columns: []*vector.Vector{v}}, nil) {
				return
			}
		}
	}
}

// read converts each vector as one batch of a column named c.
func read(vectors ...*vector.Vector) (records []arrow.RecordBatch, _ error) {
	r, err := NewReader([]vector.Field{{Name: "c", Type: vectors[0].Type}}, batchesOf(vectors...))
	if err != nil {
		return nil, err
	}
	defer r.Release()
	for r.Next() {
		r.RecordBatch().Retain()
		records = append(records, r.RecordBatch())
	}
	return records, r.Err()
}

func number(kind vector.Kind, n int64) vector.Scalar {
	return vector.Scalar{Type: vector.Of(kind), Int: n, Float: float64(n)}
}

func raw(kind vector.Kind, data string) vector.Scalar {
	return vector.Scalar{Type: vector.Of(kind), Bytes: []byte(data)}
}

func decimal(precision int, unscaled string) vector.Scalar {
	n, _ := new(big.Int).SetString(unscaled, 10)
	s, _ := vector.DecimalFromBig(vector.DecimalOf(precision, 2), n)
	return s
}

func wide(seconds, nanos int64) vector.Scalar {
	value := vector.Int128From(seconds).Mul(vector.Int128From(1e9)).Add(vector.Int128From(nanos))
	return vector.Scalar{Type: vector.TimestampOf(vector.WideNanos, true), Wide: value}
}

func list(items ...vector.Scalar) vector.Scalar {
	return vector.Scalar{Type: vector.ListOf(items[0].Type), Items: items}
}

func structOf(member vector.Scalar) vector.Scalar {
	return vector.Scalar{Type: vector.StructOf(vector.Field{Name: "m", Type: member.Type}), Items: []vector.Scalar{member}}
}

func mapOf(key, value vector.Scalar) vector.Scalar {
	t := vector.MapOf(key.Type, value.Type)
	return vector.Scalar{Type: t, Items: []vector.Scalar{{Type: t.Element(), Items: []vector.Scalar{key, value}}}}
}

const lastSecondOf9999 = 253_402_300_799

// throughIPC writes a record as a stream and reads it back.
func throughIPC(t *testing.T, record arrow.RecordBatch) arrow.RecordBatch {
	t.Helper()
	var stream bytes.Buffer
	writer := ipc.NewWriter(&stream, ipc.WithSchema(record.Schema()))
	if err := errors.Join(writer.Write(record), writer.Close()); err != nil {
		t.Fatal(err)
	}
	r, err := ipc.NewReader(&stream)
	if err != nil {
		t.Fatal(err)
	}
	back, err := r.Read()
	if err != nil {
		t.Fatal(err)
	}
	return back
}

func checkArray(t *testing.T, got arrow.Array, wantJSON string) {
	t.Helper()
	want, _, err := array.FromJSON(memory.DefaultAllocator, got.DataType(), strings.NewReader(wantJSON))
	if err != nil {
		t.Fatal(err)
	}
	// Equal also compares what lies under a NULL struct, where a variant's members are empty but not NULL.
	if _, isStruct := got.(*array.Struct); !array.Equal(got, want) && (!isStruct || got.String() != want.String()) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestEveryKind(t *testing.T) {
	var covered [vector.Struct + 1]bool
	for _, c := range []struct {
		value                vector.Scalar
		typ, json, extension string
	}{
		{vector.NullOf(vector.Of(vector.Null)), "null", "null", ""},
		{vector.BooleanOf(true), "bool", "true", ""},
		{number(vector.Int8, -128), "int8", "-128", ""},
		{number(vector.Int16, -300), "int16", "-300", ""},
		{number(vector.Int32, -70000), "int32", "-70000", ""},
		{number(vector.Int64, 9007199254740993), "int64", "9007199254740993", ""},
		{number(vector.Uint8, 255), "uint8", "255", ""},
		{number(vector.Uint16, 65535), "uint16", "65535", ""},
		{number(vector.Uint32, 4000000000), "uint32", "4000000000", ""},
		{number(vector.Uint64, -1), "uint64", "18446744073709551615", ""},
		{number(vector.Float32, -3), "float32", "-3", ""},
		{number(vector.Float64, -3), "float64", "-3", ""},
		{decimal(5, "-105"), "decimal(5, 2)", `"-1.05"`, ""},
		{decimal(38, "-123456789012345678901234"), "decimal(38, 2)", `"-1234567890123456789012.34"`, ""},
		{decimal(76, "-1"+strings.Repeat("0", 50)), "decimal256(76, 2)", `"-1` + strings.Repeat("0", 48) + `"`, ""},
		{number(vector.Date, 19723), "date32", `"2024-01-01"`, ""},
		{number(vector.Time, 43_200_000_000_001), "time64[ns]", `"12:00:00.000000001"`, ""},
		{vector.Scalar{Type: vector.TimestampOf(vector.Millis, false), Int: 1}, "timestamp[ms]", `"1970-01-01T00:00:00.001"`, ""},
		{vector.Scalar{Type: vector.TimestampOf(vector.Micros, true), Int: 1}, "timestamp[us, tz=UTC]", `"1970-01-01T00:00:00.000001Z"`, ""},
		{wide(0, -1), "timestamp[ns, tz=UTC]", `"1969-12-31T23:59:59.999999999Z"`, ""},
		{wide(lastSecondOf9999, 1000), "timestamp[us, tz=UTC]", `"9999-12-31T23:59:59.000001Z"`, ""},
		{wide(1e13, 0), "timestamp[ms, tz=UTC]", "10000000000000000", ""},
		{
			vector.Scalar{Type: vector.Of(vector.Interval), Wide: vector.MakeInterval(-1, 2, 3)},
			"month_day_nano_interval", `{"months":-1,"days":2,"nanoseconds":3}`, "",
		},
		{vector.StringOf("é"), "utf8", `"é"`, ""},
		{raw(vector.Binary, "\xff"), "binary", `"/w=="`, ""},
		{raw(vector.UUID, "0123456789abcdef"), "fixed_size_binary[16]", `"MDEyMzQ1Njc4OWFiY2RlZg=="`, "arrow.uuid"},
		{raw(vector.Geometry, "\x01\x02"), "binary", `"AQI="`, "geoarrow.wkb"},
		{raw(vector.Variant, "\x01\x00\x00\x0c\x07"), "struct<metadata: binary, value: binary>", `{"metadata":"AQAA","value":"DAc="}`, "arrow.parquet.variant"},
		{list(vector.BooleanOf(false), vector.BooleanOf(true)), "list<element: bool, nullable>", "[false,true]", ""},
		{structOf(list(wide(lastSecondOf9999, 0))), "struct<m: list<element: timestamp[us, tz=UTC], nullable>", `{"m":["9999-12-31T23:59:59Z"]}`, ""},
		{mapOf(number(vector.Int8, 1), vector.StringOf("x")), "map<int8, utf8", `[{"key":1,"value":"x"}]`, ""},
	} {
		covered[c.value.Type.Kind] = true
		t.Run(c.value.Type.String(), func(t *testing.T) {
			records, err := read(columnOf(c.value, vector.NullOf(c.value.Type), c.value), columnOf(c.value))
			if err != nil {
				t.Fatal(err)
			}
			field := records[0].Schema().Field(0)
			if extension, _ := field.Metadata.GetValue(ipc.ExtensionTypeKeyName); !strings.HasPrefix(field.Type.String(), c.typ) || extension != c.extension {
				t.Errorf("got %s %s, want %s %s", field.Type, extension, c.typ, c.extension)
			}
			checkArray(t, records[0].Column(0), "["+c.json+",null,"+c.json+"]")
			checkArray(t, records[1].Column(0), "["+c.json+"]")
			back := throughIPC(t, records[0]).Column(0)
			if extended, ok := back.(array.ExtensionArray); ok {
				back = extended.Storage()
			}
			checkArray(t, back, "["+c.json+",null,"+c.json+"]")
		})
	}
	for kind, seen := range covered {
		if !seen {
			t.Errorf("kind %d has no case", kind)
		}
	}
}

func TestBuffersAreSharedUnlessUnaligned(t *testing.T) {
	v := vector.New(vector.Of(vector.Int32))
	backing := vector.BytesOf([]int64{7 << 32, 8 | 9<<32})
	for offset, want := range map[int]string{0: "[0,7,8]", 4: "[7,8,9]"} {
		v.Len, v.Data = 3, backing[offset:]
		records, err := read(v)
		if err != nil {
			t.Fatal(err)
		}
		checkArray(t, records[0].Column(0), want)
		first := &records[0].Column(0).Data().Buffers()[1].Bytes()[0]
		if shared := first == &v.Data[0]; shared != (offset == 0) || uintptr(unsafe.Pointer(first))%8 != 0 {
			t.Errorf("at offset %d: shared is %v, address %p", offset, shared, first)
		}
	}
}

func TestValuesThatNoRowShowsAreIgnored(t *testing.T) {
	old, fine := wide(lastSecondOf9999, 0), wide(0, 1)
	underNull := columnOf(structOf(list(old)), structOf(list(fine)))
	underNull.SetNull(0)
	nullList := columnOf(list(raw(vector.String, "\xff")), list(vector.StringOf("a")))
	nullList.SetNull(0)
	sliced := columnOf(list(old), list(fine))
	sliced.Len, sliced.Offsets = 1, sliced.Offsets[1:]
	for v, want := range map[*vector.Vector]string{underNull: `[null,{"m":[1]}]`, nullList: `[null,["a"]]`, sliced: "[[1]]"} {
		records, err := read(v)
		if err != nil {
			t.Fatal(err)
		}
		checkArray(t, records[0].Column(0), want)
	}
}

func TestWhatArrowCannotHoldFailsByName(t *testing.T) {
	for want, batches := range map[string][]*vector.Vector{
		"no 64-bit timestamp unit": {columnOf(list(wide(0, 1))), columnOf(list(wide(lastSecondOf9999, 0)))},
		"decimal(77,2) is wider":   {columnOf(structOf(decimal(77, "1")))},
		`"a\xff" is not UTF-8`:     {columnOf(vector.StringOf("a")), columnOf(vector.StringOf("a\xff"))},
		"NULL key":                 {columnOf(mapOf(vector.NullOf(vector.Of(vector.String)), vector.Int64Of(1)))},
		"damaged variant":          {columnOf(raw(vector.Variant, "\x01"))},
	} {
		if _, err := read(batches...); err == nil || !strings.HasPrefix(err.Error(), `column "c": `) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestTimestampsThatChangeBetweenPassesAreAnError(t *testing.T) {
	passes := []*vector.Vector{columnOf(wide(0, 1)), columnOf(wide(lastSecondOf9999, 0))}
	r, err := NewReader([]vector.Field{{Name: "c", Type: passes[0].Type}}, func(yield func(*vector.Batch, error) bool) {
		batchesOf(passes[0])(yield)
		passes = passes[1:]
	})
	if err != nil {
		t.Fatal(err)
	}
	defer r.Release()
	if r.Next() || r.Err() == nil || !strings.Contains(r.Err().Error(), "changed") {
		t.Errorf("got %v", r.Err())
	}
}

func TestTheQueryStopsAtAnErrorOrTheLastRelease(t *testing.T) {
	for _, failure := range []error{nil, errors.New("broken")} {
		running := true
		r, err := NewReader(nil, func(yield func(*vector.Batch, error) bool) {
			for running {
				running = yield(&vector.Batch{Len: 1}, failure)
			}
		})
		if err != nil {
			t.Fatal(err)
		}
		r.Retain()
		r.Next()
		r.Release()
		if healthy := failure == nil; r.Next() != healthy || running != healthy || !errors.Is(r.Err(), failure) {
			t.Errorf("with failure %v: running is %v, and Err is %v", failure, running, r.Err())
		}
		if r.Release(); running {
			t.Error("the query outlived the reader")
		}
	}
}
