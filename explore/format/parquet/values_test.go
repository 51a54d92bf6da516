package parquet

import (
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"encoding/json"
	"io"
	"math"
	"slices"
	"strings"
	"testing"

	parquetgo "github.com/parquet-go/parquet-go"

	"lakeglass/explore/internal/formattest"
	"lakeglass/explore/internal/testenv"
	"lakeglass/explore/internal/vector"
)

// layouts are the fixtures that hold the same table.
var layouts = []string{"plain", "dictionary", "fallback", "checksum", "gzip_brotli", "delta", "split"}

func gunzip(t *testing.T, name string) []byte {
	t.Helper()
	r, err := gzip.NewReader(bytes.NewReader(testenv.ReadFile(t, "testdata", name)))
	must(t, err)
	data, err := io.ReadAll(r)
	must(t, err)
	return data
}

func wantColumn(t *testing.T, f opened, name string, want ...string) {
	t.Helper()
	got, err := f.column(name)
	must(t, err)
	if !slices.Equal(got, want) {
		t.Errorf("%s:\n got %v\nwant %v", name, got, want)
	}
}

func TestEveryLayoutGivesTheValuesThatWereWritten(t *testing.T) {
	var want map[string][]string
	must(t, json.Unmarshal(gunzip(t, "values.json.gz"), &want))
	for _, layout := range layouts {
		t.Run(layout, func(t *testing.T) {
			f := open(t, fixture(t, layout))
			for name, rows := range want {
				wantColumn(t, f, name, rows...)
			}
			formattest.Check(t, f.Opened)
		})
	}
}

func TestDuckDBFile(t *testing.T) {
	f := open(t, fixture(t, "duckdb"))
	formattest.Check(t, f.Opened)
	spans, err := f.Values(0, []string{"span"})
	must(t, err)
	if spans[0].Wide != vector.MakeInterval(14, 3, 1.5e9) {
		t.Errorf("got the interval %v", spans[0].Wide)
	}
}

// written returns rows as parquet-go's writer stores them.
func written[T any](t testing.TB, rows []T, options ...parquetgo.WriterOption) []byte {
	t.Helper()
	var out bytes.Buffer
	must(t, parquetgo.Write(&out, rows, options...))
	return out.Bytes()
}

type measurement struct {
	Double float64
	Float  *float32
}

func alpFile(t testing.TB) (data []byte, rows []measurement) {
	rows = make([]measurement, 3000)
	for i := range rows {
		rows[i].Double = []float64{float64(i) / 100, -1.5, math.Pi, math.Inf(1), math.Copysign(0, -1)}[i%11%5]
		if i%3 != 0 {
			rows[i].Float = new(float32(rows[i].Double))
		}
	}
	return written(t, rows, parquetgo.DefaultEncodingFor(parquetgo.Double, &parquetgo.ALP),
		parquetgo.DefaultEncodingFor(parquetgo.Float, &parquetgo.ALP)), rows
}

func TestALP(t *testing.T) {
	data, rows := alpFile(t)
	f := open(t, data)
	var doubles, floats []string
	for _, r := range rows {
		doubles = append(doubles, show(vector.Scalar{Type: vector.Of(vector.Float64), Float: r.Double}))
		floats = append(floats, show(vector.Scalar{Type: vector.Of(vector.Float32), Float: float64(float32(r.Double)), Null: r.Float == nil}))
	}
	wantColumn(t, f, "Double", doubles...)
	wantColumn(t, f, "Float", floats...)
	formattest.Check(t, f.Opened)
	for _, l := range f.file().leaves {
		var first page
		first.parse(&thrift{data: data[f.file().chunk(0, l).dataOffset:]})
		if first.encoding != adaptiveFloat {
			t.Errorf("%v was written as %v", l.path, first.encoding)
		}
	}
}

func TestLZO(t *testing.T) {
	input := gunzip(t, "lzo_input.gz")
	be32 := func(n int) string { return string(binary.BigEndian.AppendUint32(nil, uint32(n))) }
	for _, method := range []string{"lzo1x_1", "lzo1x_999"} {
		block := string(testenv.ReadFile(t, "testdata", method+".bin"))
		sized := be32(len(block)) + block
		for name, framing := range map[string]struct {
			body   string
			copies int
		}{
			"bare":       {block, 1},
			"one frame":  {be32(len(input)) + sized, 1},
			"two frames": {strings.Repeat(be32(len(input))+sized, 2), 2},
			"two blocks": {be32(2*len(input)) + sized + sized, 2},
		} {
			t.Run(method+" "+name, func(t *testing.T) {
				values, err := open(t, sketch{
					schema: []record{leafOf("x", required, fixedByteArray).with(record{2: len(input)})}, rows: framing.copies,
					chunks:   []string{pageOf(framing.copies, plain, framing.body, record{2: framing.copies * len(input)})},
					metadata: record{4: int(lzoCodec)},
				}.bytes()).Values(0, []string{"x"})
				must(t, err)
				if len(values) != framing.copies || slices.ContainsFunc(values, func(v vector.Scalar) bool { return !bytes.Equal(v.Bytes, input) }) {
					t.Error("the output differs from what was compressed")
				}
			})
		}
		for size := 0; size < len(block); size += 97 {
			if decodeLZO(make([]byte, len(input)), []byte(block[:size])) >= 0 {
				t.Errorf("%s: accepted the first %d bytes", method, size)
			}
		}
	}
}

// Snappy and Zstandard have targets in their own packages, where a library judges them.
func FuzzLZOAndFramingStayInBounds(f *testing.F) {
	block := testenv.ReadFile(f, "testdata", "lzo1x_999.bin")
	f.Add(block[:min(len(block), 2000)], uint16(60_000))
	f.Add([]byte("\x00\x00\x00\x03\x00\x00\x00\x07\x14abc\x11\x00\x00"), uint16(3))
	f.Add([]byte("\x00\x00\x00\x03\x00\x00\x00\x04\x30abc"), uint16(3))
	f.Fuzz(func(t *testing.T, src []byte, size uint16) {
		for _, c := range []codec{lzoCodec, lz4Codec} {
			// Pooled buffers hold other pages, of which nothing may show.
			clean, used := make([]byte, size), bytes.Repeat([]byte{0xAA}, int(size))
			if ok := c.fill(clean, src); ok != c.fill(used, src) || ok && !bytes.Equal(clean, used) {
				t.Errorf("%v depends on what the buffer held", c)
			}
		}
	})
}

func TestUncommonPages(t *testing.T) {
	number := []record{leafOf("x", optional, int32Type)}
	bitPackedLevels := record{5: record{1: 5, 2: int(plain), 3: int(bitPacked), 4: int(bitPacked)}}
	decimal := func(p physical, precision int) []record {
		return []record{leafOf("x", required, p).with(logicalType(asDecimal, record{1: 0, 2: precision}))}
	}
	for name, c := range map[string]struct {
		sketch
		want string
	}{
		"levels packed from the high bit": {
			sketch{schema: number, rows: 5, chunks: []string{pageOf(5, plain, "\xc8"+le32(1, 2, 3), bitPackedLevels)}}, "1 2 null null 3",
		},
		"an index page and an empty page": {
			sketch{schema: number, rows: 1, chunks: []string{
				encode(record{1: 1, 2: 0, 3: 0}) + pageOf(0, plain, runs(), nil) + pageOf(1, plain, runs(1)+le32(7), nil),
			}}, "7",
		},
		"a compressed page flagged as uncompressed": {
			sketch{schema: number, rows: 1, metadata: record{4: int(snappyCodec)}, chunks: []string{pageOf(1, plain, "\x02\x01\x04\x0c"+le32(7),
				record{1: dataPageV2, 2: 6, 5: nil, 8: record{1: 1, 4: int(plain), 5: 2, 7: false}})}}, "7",
		},
		"a header longer than a read": {
			sketch{schema: number, rows: 1, chunks: []string{pageOf(1, plain, runs(1)+le32(7), record{99: strings.Repeat("x", 1e5)})}}, "7",
		},
		"codes, plain values, and codes again": {
			sketch{schema: number, rows: 4, chunks: []string{dictionaryPageOf(1, le32(5)) + pageOf(2, rleDictionary, runs(0, 1)+"\x00\x02", nil) +
				pageOf(1, plain, runs(1)+le32(6), nil) + pageOf(1, plainDictionary, runs(1)+"\x00\x03", nil)}}, "null 5 6 5",
		},
		"a row that goes on in the next page": {
			sketch{schema: []record{leafOf("x", repeated, int32Type)}, rows: 2, entries: 4, chunks: []string{
				pageOf(1, plain, runs(0)+runs(1)+le32(1), nil) + pageOf(1, plain, runs(1)+runs(1)+le32(2), nil) +
					pageOf(2, plain, runs(1, 0)+runs(1, 0)+le32(3), nil),
			}}, "[1 2 3] []",
		},
		"decimals of varying length": {
			sketch{schema: decimal(byteArray, 50), rows: 2, chunks: []string{pageOf(2, plain, le32(1)+"\xff"+le32(2)+"\x01\x00", nil)}}, "-1 256",
		},
		"a decimal wider than it needs": {
			sketch{schema: decimal(byteArray, 5), rows: 1, chunks: []string{pageOf(1, plain, le32(20)+strings.Repeat("\xff", 19)+"\xfe", nil)}}, "-2",
		},
		"a wide decimal in an integer": {
			sketch{schema: decimal(int32Type, 20), rows: 1, chunks: []string{pageOf(1, plain, le32(-3), nil)}}, "-3",
		},
		"a sign-extended unsigned byte": {
			sketch{schema: []record{leafOf("x", required, int32Type).with(record{6: 11})}, rows: 1, chunks: []string{pageOf(1, plain, le32(-1), nil)}}, "255",
		},
		"INT96 in the year 9999": { // Julian day 5373484 is 9999-12-31
			sketch{schema: []record{leafOf("x", required, int96Type)}, rows: 1, chunks: []string{pageOf(1, plain, le32(1, 0, 5373484), nil)}},
			"253402214400000000001",
		},
	} {
		t.Run(name, func(t *testing.T) {
			f := open(t, c.bytes())
			got, err := f.column("x")
			if must(t, err); strings.Join(got, " ") != c.want {
				t.Errorf("got %v, want %s", got, c.want)
			}
			formattest.Check(t, f.Opened)
		})
	}
}
