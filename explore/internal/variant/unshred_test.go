package variant_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"lakeglass/explore/internal/text"
	"lakeglass/explore/internal/variant"
	"lakeglass/explore/internal/vector"
)

// The published shredding cases run through whole files in explore's corpus test.

const (
	namesABC  = "1103000102036162" + "63"
	objectB7  = "0201010002" + "0c07" // {"b":7}
	shortText = "096869"              // "hi"
)

var (
	noValue = vector.NullOf(vector.Of(vector.Binary))
	noInt   = vector.NullOf(vector.Of(vector.Int64))
)

func encoded(digits string) vector.Scalar {
	return vector.Scalar{Type: vector.Of(vector.Binary), Bytes: unhex(digits)}
}

func record(names string, members ...vector.Scalar) vector.Scalar {
	var fields []vector.Field
	for i, name := range strings.Fields(names) {
		fields = append(fields, vector.Field{Name: name, Type: members[i].Type})
	}
	return vector.Scalar{Type: vector.StructOf(fields...), Items: members}
}

func shredded(value, typed vector.Scalar) vector.Scalar {
	return record("value typed_value", value, typed)
}

func stored(metadata string, value, typed vector.Scalar) vector.Scalar {
	return record("typed_value metadata value", typed, encoded(metadata), value)
}

func list(items ...vector.Scalar) vector.Scalar {
	return vector.Scalar{Type: vector.ListOf(items[0].Type), Items: items}
}

// unshred returns the rows as JSON, a space between them.
func unshred(rows ...vector.Scalar) (string, error) {
	group, variants := vector.New(rows[0].Type), vector.New(vector.Of(vector.Variant))
	for _, row := range rows {
		group.Append(row)
	}
	err := variant.Unshred(variants, group)
	var out []byte
	for row := 0; row < variants.Len && err == nil; row++ {
		out, err = text.AppendText(append(out, ' '), variants, row)
	}
	return strings.TrimSpace(string(out)), err
}

func TestShreddedPrimitivesReadAsTheirColumnDoes(t *testing.T) {
	values := []vector.Scalar{
		vector.BooleanOf(true), vector.BooleanOf(false), encoded("00ff"),
		vector.StringOf(strings.Repeat("x", 63)), vector.StringOf(strings.Repeat("x", 64)),
		{Type: vector.Of(vector.UUID), Bytes: []byte("0123456789abcdef")},
		{Type: vector.Of(vector.Time), Int: 45_234_123_456_000},
	}
	for _, typ := range []*vector.Type{
		vector.Of(vector.Int8), vector.Of(vector.Int16), vector.Of(vector.Int32), vector.Of(vector.Int64),
		vector.Of(vector.Float32), vector.Of(vector.Float64), vector.Of(vector.Date),
		vector.DecimalOf(9, 4), vector.DecimalOf(18, 0), vector.DecimalOf(38, 38),
		vector.TimestampOf(vector.Micros, true), vector.TimestampOf(vector.Micros, false),
		vector.TimestampOf(vector.Nanos, true), vector.TimestampOf(vector.Nanos, false),
	} {
		values = append(values, vector.Scalar{Type: typ, Int: -123, Float: -0.1, Wide: vector.Int128{Lo: 5, Hi: -77}})
	}
	for _, value := range values {
		want, _ := text.AppendJSON([]byte("null "), vector.NewConstant(value, 1), 0)
		got, err := unshred(stored(noNames, noValue, vector.NullOf(value.Type)), stored(noNames, noValue, value))
		if got != string(want) || err != nil {
			t.Errorf("%s: got %s, %v; want %s", value.Type, got, err, want)
		}
	}
}

func TestUnshred(t *testing.T) {
	one, missing := shredded(noValue, vector.Int64Of(1)), shredded(noValue, noInt)
	object := record("c a", one, shredded(encoded(shortText), noInt))
	plain := record("metadata value", encoded(noNames+"ffff"), encoded(shortText))
	for _, c := range []struct {
		name string
		rows []vector.Scalar
		want string
	}{
		{"not shredded, with padding after the metadata", []vector.Scalar{plain, vector.NullOf(plain.Type), plain}, `"hi" NULL "hi"`},
		{"no value column", []vector.Scalar{record("metadata typed_value", encoded("0100"), vector.Int64Of(34))}, "34"},
		{"fields merge in order", []vector.Scalar{stored(namesABC, encoded(objectB7), object)}, `{"a":"hi","b":7,"c":1}`},
		{"missing and null fields", []vector.Scalar{
			stored(namesABC, noValue, record("a b c", missing, shredded(encoded("00"), noInt), vector.NullOf(one.Type))),
		}, `{"b":null}`},
		{"a missing element", []vector.Scalar{stored(noNames, noValue, list(one, missing))}, "[1,null]"},
		{"objects in an array", []vector.Scalar{
			stored(namesABC, noValue, list(shredded(noValue, object), shredded(encoded(objectB7), object))),
		}, `[{"a":"hi","c":1},{"a":"hi","b":7,"c":1}]`},
		{"metadata that changes and lacks names", []vector.Scalar{
			stored(namesABC, noValue, object), stored("0101000163", noValue, object), stored("0101000163", noValue, object),
			stored(noNames, noValue, object), stored(namesABC, noValue, object),
		}, strings.TrimSpace(strings.Repeat(`{"a":"hi","c":1} `, 5))},
	} {
		if got, err := unshred(c.rows...); got != c.want || err != nil {
			t.Errorf("%s: got %s, %v; want %s", c.name, got, err, c.want)
		}
	}
}

func TestContainersThatNeedWideHeaders(t *testing.T) {
	for _, count := range []int{255, 256, 257, 700} {
		var names, elements []string
		var items []vector.Scalar
		members := map[string]string{}
		for i := range count {
			name, value := fmt.Sprint("f", i), fmt.Sprintf("%0100d", i)
			names, elements, members[name] = append(names, name), append(elements, value), value
			items = append(items, shredded(noValue, vector.StringOf(value)))
		}
		both := record("array object", shredded(noValue, list(items...)), shredded(noValue, record(strings.Join(names, " "), items...)))
		want, _ := json.Marshal(map[string]any{"array": elements, "object": members})
		if got, err := unshred(stored(noNames, noValue, both)); got != string(want) || err != nil {
			t.Errorf("%d members: got %.80s, %v", count, got, err)
		}
	}
}

func TestInvalidShredding(t *testing.T) {
	one := shredded(noValue, vector.Int64Of(1))
	for _, c := range []struct {
		row  vector.Scalar
		want string
	}{
		{stored(noNames, encoded(shortText), vector.Int64Of(1)), "both set"},
		{stored(noNames, encoded(shortText), list(one)), "both set"},
		{stored(namesABC, encoded(shortText), record("a", one)), "not an object"},
		{stored(namesABC, encoded(""), record("a", one)), "not an object"},
		{stored(namesABC, encoded(objectB7), record("b", one)), `"b" is both shredded and in value`},
		{stored(namesABC, noValue, record("a a", one, one)), "shredded twice"},
		{stored(noNames, noValue, list(shredded(encoded("18"), noInt), one)), "ends too soon"},
		{stored(noNames, noValue, record("a", vector.Int64Of(1))), "neither value nor typed_value"},
		{stored(noNames, noValue, vector.NullOf(vector.Of(vector.Uint32))), "cannot be shredded as uint"},
		{stored(noNames, noValue, vector.NullOf(vector.TimestampOf(vector.Millis, true))), "cannot be shredded as timestamp(3)"},
		{stored(noNames, noValue, vector.Scalar{Type: vector.Of(vector.Time), Int: 1}), "finer than microseconds"},
		{stored(noNames, vector.Int64Of(1), noInt), "not binary"},
		{stored("", encoded("00"), noInt), "metadata ends too soon"},
		{record("metadata value", noValue, encoded("00")), "metadata is NULL"},
		{one, "no binary metadata column"},
	} {
		if got, err := unshred(c.row); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %s, %v; want %q", c.row.Type, got, err, c.want)
		}
	}
}

func FuzzUnshredGivesJSONOrAnError(f *testing.F) {
	f.Add(unhex(namesABC), unhex(objectB7), unhex(shortText))
	f.Fuzz(func(t *testing.T, metadata, rest, field []byte) {
		binary := func(data []byte) vector.Scalar { return vector.Scalar{Type: noValue.Type, Bytes: data} }
		row := record("metadata value typed_value", binary(metadata), binary(rest), record("a", shredded(binary(field), noInt)))
		if got, err := unshred(row); err == nil && !json.Valid([]byte(got)) {
			t.Errorf("not JSON: %s", got)
		}
	})
}
