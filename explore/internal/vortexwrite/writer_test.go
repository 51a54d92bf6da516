package vortexwrite

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"math/big"
	"math/rand/v2"
	"path/filepath"
	"strings"
	"testing"

	"lakeglass/explore/format/parquet"
	"lakeglass/explore/format/vortex"
	"lakeglass/explore/internal/formattest"
	"lakeglass/explore/internal/source"
	"lakeglass/explore/internal/testenv"
	"lakeglass/explore/internal/vector"
)

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t testing.TB, format source.Format, data []byte) formattest.Opened {
	t.Helper()
	r := testenv.Reader(data)
	f, err := format.Open(t.Context(), r)
	check(t, err)
	return formattest.Opened{File: f, Reader: r}
}

type table struct {
	fields []vector.Field
	vector.Batch
}

func tableOf(columns ...*vector.Vector) table {
	all := table{Batch: vector.Batch{Len: columns[0].Len, Columns: columns}}
	for i, column := range columns {
		all.fields = append(all.fields, vector.Field{Name: fmt.Sprint("c", i), Type: column.Type})
	}
	return all
}

func columnOf(t *vector.Type, rows int, value func(row int) vector.Scalar) *vector.Vector {
	v := vector.New(t)
	for row := range rows {
		v.Append(value(row))
	}
	return v
}

func read(t testing.TB, f formattest.Opened) (all table) {
	t.Helper()
	all.fields = f.Schema()
	for _, field := range all.fields {
		column := vector.New(field.Type)
		for chunk := range f.Chunks() {
			keep := func(v *vector.Vector) { column.AppendRange(v, 0, v.Len) }
			if rows := f.Rows(chunk); rows > 0 {
				check(t, f.Scan(chunk, source.Path{field.Name}, zoneRows, keep, source.RowRange{End: rows}))
			}
		}
		all.Len, all.Columns = column.Len, append(all.Columns, column)
	}
	return all
}

func (all table) write(ctx context.Context, to io.Writer, batchRows int) error {
	w, err := NewWriter(to, all.fields)
	for from := 0; err == nil && from < all.Len; from += batchRows {
		batch := vector.NewBatch(all.Types())
		batch.AppendRange(&all.Batch, from, min(from+batchRows, all.Len))
		err = w.Write(ctx, batch)
	}
	if err != nil {
		return err
	}
	return w.Close()
}

func (all table) bytes(t testing.TB, batchRows int) []byte {
	t.Helper()
	var file bytes.Buffer
	check(t, all.write(t.Context(), &file, batchRows))
	return file.Bytes()
}

func roundTrip(t *testing.T, want table) formattest.Opened {
	t.Helper()
	f := open(t, vortex.New(), want.bytes(t, 1000))
	got := read(t, f)
	if !vector.EqualFields(got.fields, want.fields) || got.Len != want.Len {
		t.Fatalf("read %d rows of %s, want %d of %s", got.Len, vector.StructOf(got.fields...), want.Len, vector.StructOf(want.fields...))
	}
	for i, field := range want.fields {
		for row := range want.Len {
			if a, b := got.Columns[i].Get(row), want.Columns[i].Get(row); !formattest.Identical(a, b) {
				t.Fatalf("%s: row %d is %s, want %s", field.Name, row, formattest.Show(a), formattest.Show(b))
			}
		}
	}
	return f
}

// The reader's fixtures have every type, and a shape of data for every encoding.
func TestReadsBackEqual(t *testing.T) {
	paths, _ := filepath.Glob("../../format/vortex/testdata/twins/*.parquet")
	if len(paths) == 0 {
		t.Fatal("no fixtures")
	}
	for _, path := range paths {
		if name := filepath.Base(path); name != "ordered.parquet" && name != "dictionaries.parquet" { // too slow
			t.Run(name, func(t *testing.T) {
				formattest.Check(t, roundTrip(t, read(t, open(t, parquet.New(), testenv.ReadFile(t, path)))))
			})
		}
	}
}

func TestPacksEveryWidth(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var columns []*vector.Vector
	for kind := vector.Int8; kind <= vector.Uint64; kind++ {
		typ, size := vector.Of(kind), 8*ptypes[kind].size()
		for width := 1; width <= size; width++ {
			// Signed values start at their type's least, and unsigned ones end at its greatest.
			base := int64(-1) << (size - 1)
			if typ.IsUnsigned() {
				base = int64(^uint64(0) >> (64 - size) >> width << width)
			}
			columns = append(columns, columnOf(typ, 2*blockRows-1, func(int) vector.Scalar {
				return vector.Scalar{Int: base + int64(random.Uint64()>>(64-width))}
			}))
		}
	}
	roundTrip(t, tableOf(columns...))
}

func TestCompresses(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	const rows = 2 * zoneRows
	text, double, bigint := vector.Of(vector.String), vector.Of(vector.Float64), vector.Of(vector.Int64)
	for name, c := range map[string]struct {
		typ        *vector.Type
		bitsPerRow int
		value      func(int) vector.Scalar
	}{
		"constant": {text, 0, func(int) vector.Scalar { return vector.StringOf("same") }},
		"sequence": {bigint, 0, func(row int) vector.Scalar { return vector.Int64Of(int64(3 * row)) }},
		"runs":     {bigint, 0, func(row int) vector.Scalar { return vector.Int64Of(int64(row / 999 * (row / 999) << 40)) }},
		"range":    {bigint, 5, func(int) vector.Scalar { return vector.Int64Of(-1e15 + random.Int64N(32)) }},
		"words":    {text, 2, func(int) vector.Scalar { return vector.StringOf(strings.Repeat("word", random.IntN(4))) }},
		"prices":   {double, 17, func(int) vector.Scalar { return vector.Scalar{Float: float64(random.IntN(100_000)) / 100} }},
		"links":    {text, 40, func(row int) vector.Scalar { return vector.StringOf(fmt.Sprint("https://example.com/orders/", row)) }},
	} {
		all := tableOf(columnOf(c.typ, rows, c.value))
		roundTrip(t, all)
		if size, most := len(all.bytes(t, rows)), rows*c.bitsPerRow/8+3000; size > most {
			t.Errorf("%s: %d bytes, want at most %d", name, size, most)
		}
	}
}

type counter struct{ bytes int }

func (c *counter) Write(data []byte) (int, error) {
	c.bytes += len(data)
	return len(data), nil
}

func TestHoldsOneChunk(t *testing.T) {
	var out counter
	long := vector.NewConstant(vector.StringOf(strings.Repeat("x", 1<<20)), 40)
	w, err := NewWriter(&out, tableOf(long).fields)
	check(t, err)
	if out.bytes > 0 {
		t.Error("wrote before any rows")
	}
	check(t, w.Write(t.Context(), &vector.Batch{Len: long.Len, Columns: []*vector.Vector{long}}))
	if held := sizeOf(w.held.Columns); held >= chunkBytes || out.bytes == 0 {
		t.Errorf("holds %d bytes and wrote %d", held, out.bytes)
	}
}

// Long values end chunks inside zones.
func TestZonesAreExactAcrossChunks(t *testing.T) {
	const rows = chunkRows + zoneRows + 5
	numbers := columnOf(vector.Of(vector.Int64), rows, func(row int) vector.Scalar { return vector.Scalar{Int: int64(row), Null: row%zoneRows == 7} })
	long := vector.StringOf(strings.Repeat("x", chunkBytes))
	texts := columnOf(long.Type, rows, func(row int) vector.Scalar { return vector.Scalar{Bytes: long.Bytes, Null: row != 100} })
	f := roundTrip(t, tableOf(numbers, texts))

	var next int64
	for chunk := range f.Chunks() {
		zones, err := f.Zones(t.Context(), f.Reader, chunk, source.Path{"c0"})
		check(t, err)
		for _, zone := range zones {
			end := min(next+zoneRows, rows)
			if s := zone.Stats; !s.HasBounds || s.Min.Int != next || s.Max.Int != end-1 || s.Nulls != min((end-next)/8, 1) {
				t.Errorf("the zone from row %d has %+v", next, s)
			}
			next = end
		}
	}
	if s := f.Stats(0, source.Path{"c0"}); next != rows || !s.MinExact || !s.MaxExact || s.Max.Int != rows-1 || s.Nulls != rows/zoneRows {
		t.Errorf("zones end at row %d, and the file has %+v", next, s)
	}
}

func TestBytesDependOnlyOnValues(t *testing.T) {
	with := func(hidden int64) table {
		var columns []*vector.Vector
		for _, typ := range []*vector.Type{vector.Of(vector.Int64), vector.Of(vector.Float64), vector.Of(vector.String), vector.DecimalOf(38, 0)} {
			v := columnOf(typ, 3000, func(row int) vector.Scalar {
				n := int64(row * row)
				if row%5 == 0 {
					n = hidden
				}
				return vector.Scalar{Int: n, Float: math.Sqrt(float64(n + 1)), Bytes: fmt.Append(nil, n), Wide: vector.Int128{Hi: n}}
			})
			for row := 0; row < v.Len; row += 5 {
				v.SetNull(row)
			}
			columns = append(columns, v)
		}
		return tableOf(columns...)
	}
	if !bytes.Equal(with(1).bytes(t, 7), with(2).bytes(t, 3000)) {
		t.Error("the size of batches, or what NULLs hide, changed the file")
	}
}

func TestBoundsOfLongValues(t *testing.T) {
	const last = "\U0010ffff"
	a62, a63 := strings.Repeat("a", 62), strings.Repeat("a", 63)
	for _, c := range []struct {
		kind             vector.Kind
		value, low, high string
	}{
		{vector.String, a63 + "b", a63 + "b", a63 + "b"},
		{vector.String, a63 + "bc", a63 + "b", a63 + "c"},
		{vector.String, a63 + "湖", a63, a62 + "b"},
		{vector.String, "a" + strings.Repeat(last, 20), "a" + strings.Repeat(last, 15), "b"},
		{vector.String, strings.Repeat(last, 20), strings.Repeat(last, 16), strings.Repeat(last, 20)},
		{vector.Binary, a63 + "\xff\xff", a63 + "\xff", a62 + "b"},
	} {
		value := vector.Scalar{Type: vector.Of(c.kind), Bytes: []byte(c.value)}
		if low, high := string(lowerBound(value).Bytes), string(upperBound(value).Bytes); low != c.low || high != c.high {
			t.Errorf("%q lies between %q and %q, want %q and %q", c.value, low, high, c.low, c.high)
		}
	}
}

func TestStatesNoBoundsBeyondTheOfficialCalendar(t *testing.T) {
	endOf9999 := (vector.DaysFromCivil(10000, 1, 1)*86_400 - 1) * 1e6
	typ := vector.TimestampOf(vector.Micros, true)
	f := roundTrip(t, tableOf(columnOf(typ, 2, func(row int) vector.Scalar { return vector.Scalar{Int: int64(row) * endOf9999} })))
	if s := f.Stats(0, source.Path{"c0"}); s.HasBounds || s.Nulls != 0 {
		t.Errorf("the file has %+v", s)
	}
}

func TestNamesTheColumnThatVortexCannotHold(t *testing.T) {
	one := func(typ *vector.Type, value vector.Scalar) *vector.Vector {
		return columnOf(typ, 1, func(int) vector.Scalar { return value })
	}
	items := func(values ...vector.Scalar) vector.Scalar { return vector.Scalar{Items: values} }
	text := vector.Of(vector.String)
	wide, _ := vector.DecimalFromBig(vector.DecimalOf(77, 0), big.NewInt(1))
	for want, column := range map[string]*vector.Vector{
		"no interval type": one(vector.ListOf(vector.Of(vector.Interval)), items()),
		"64 bits":          one(vector.TimestampOf(vector.WideNanos, true), vector.Scalar{}),
		"76 digits":        one(wide.Type, wide),
		"not UTF-8":        one(vector.ListOf(text), items(vector.StringOf("\xff"))),
		"NULL key":         one(vector.MapOf(text, text), items(items(vector.NullOf(text), vector.StringOf("x")))),
		"variant":          one(vector.Of(vector.Variant), vector.Scalar{Bytes: []byte{1}}),
	} {
		err := tableOf(column).write(t.Context(), io.Discard, 1)
		if err == nil || !strings.Contains(err.Error(), `column "c0"`) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error about %s", err, want)
		}
	}
}

func TestStopsOnFailureOrCancellation(t *testing.T) {
	all := tableOf(vector.NewConstant(vector.Int64Of(1), chunkRows))
	reader, closed := io.Pipe()
	check(t, reader.Close())
	if err := all.write(t.Context(), closed, chunkRows); !errors.Is(err, io.ErrClosedPipe) {
		t.Errorf("writing to a closed pipe gave %v", err)
	}
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	if err := all.write(cancelled, io.Discard, chunkRows); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled write gave %v", err)
	}
}
