package parquet

import (
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"errors"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/zstd"

	"lakeglass/explore/internal/filelimit"
	"lakeglass/explore/internal/formattest"
	"lakeglass/explore/internal/source"
	"lakeglass/explore/table/folder"
)

func compressed(t *testing.T, c codec, data []byte) string {
	var out bytes.Buffer
	var w io.WriteCloser
	switch c {
	case gzipCodec:
		w = gzip.NewWriter(&out)
	case brotliCodec:
		w = brotli.NewWriterLevel(&out, 1)
	default:
		w, _ = zstd.NewWriter(&out, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderConcurrency(1))
	}
	_, err := w.Write(data)
	must(t, errors.Join(err, w.Close()))
	return out.String()
}

// run is a version 1 page's levels: one of them, so many times.
func run(level byte, times int) string {
	body := append(binary.AppendUvarint(nil, uint64(times)<<1), level)
	return le32(int32(len(body))) + string(body)
}

func TestHostileFilesAreRefusedEarly(t *testing.T) {
	number, list := []record{leafOf("x", required, int32Type)}, []record{leafOf("x", repeated, int32Type)}
	// A list of so many empty structs, in a field of the footer or of its one row group.
	footerWith := func(field string, count int) []byte {
		footer := string(binary.AppendUvarint([]byte(field+"\xfc"), uint64(count))) + strings.Repeat("\x00", count+2)
		return []byte(magic + footer + le32(int32(len(footer))) + magic)
	}
	claiming := func(c codec, body string, size int) []byte {
		return sketch{schema: number, rows: 1, chunks: []string{pageOf(1, plain, body, record{2: size})}, metadata: record{4: int(c)}}.bytes()
	}
	// Padding makes the page long enough for any codec's best ratio.
	padded := func(c codec) string { return compressed(t, c, []byte(le32(7))) + strings.Repeat("\x00", 1<<20) }
	lists := func(entries int) []byte {
		return sketch{schema: list, rows: 1, entries: entries, chunks: []string{pageOf(entries, plain, run(0, 1)+run(1, 1), nil)}}.bytes()
	}
	wide := []record{leafOf("x", required, fixedByteArray).with(record{2: 1 << 30})}
	longName := strings.Repeat("n", 1<<20)
	shredded := []record{
		groupOf("x", required, 2).with(logicalType(asVariant, record{})), leafOf("metadata", required, byteArray),
		groupOf("typed_value", required, 1), groupOf(longName, required, 1), leafOf("typed_value", required, int32Type),
	}
	// The header's first field is a string of a gibibyte.
	const longField = "\x18\x80\x80\x80\x80\x04"
	beforeFooter := len(magic + longField)
	longHeader := sketch{schema: number, rows: 1, chunks: []string{longField}}.bytes()
	const rows = 4000
	formattest.Refuses(t, map[string]formattest.Hostile{
		"footer": {
			Data: []byte(magic), Zeros: 3 << 30, Tail: []byte(le32(-1<<31) + magic), Want: "its footer takes 2.0 GiB, which is over the limit of 256.0 MiB",
		},
		"columns":            {Data: footerWith("\x29", source.MaxColumns+2), Want: source.ErrTooManyColumns.Error()},
		"columns of a group": {Data: footerWith("\x49\x1c\x19", source.MaxColumns+1), Want: source.ErrTooManyColumns.Error()},
		"row groups":         {Data: footerWith("\x49", mostGroups+1), Want: "it has 1000001 row groups, which is over the limit of 1000000"},
		"nesting": {
			Data: sketch{schema: append(slices.Repeat([]record{groupOf("x", optional, 1)}, source.MaxNesting), number...)}.bytes(), Want: source.ErrNestedTooDeep.Error(),
		},
		"rows":        {Data: sketch{schema: number, rows: 1 << 60}.bytes(), Want: "rows, which is over the limit of 68719476736"},
		"page":        {Data: claiming(brotliCodec, padded(brotliCodec), 1<<31-1), Want: "a page takes 2.0 GiB, which is over the limit of 1.5 GiB"},
		"Brotli size": {Data: claiming(brotliCodec, padded(brotliCodec), 1<<30), Want: "is said to hold 1073741824"},
		"gzip size":   {Data: claiming(gzipCodec, padded(gzipCodec), 1<<30), Want: "is said to hold 1073741824"},
		"zstd size":   {Data: claiming(zstdCodec, padded(zstdCodec), 1<<30), Want: "is said to hold 1073741824"},
		"Snappy size": {Data: claiming(snappyCodec, "\x80\x80\x80\x80\x04", 1<<30), Want: "is said to hold 1073741824"},
		"LZ4 size":    {Data: claiming(lz4RawCodec, "\x10a", 1<<30), Want: "is said to hold 1073741824"},
		"page header": {
			Data: longHeader[:beforeFooter], Zeros: 2 << 30, Tail: longHeader[beforeFooter:],
			Want: "the page header at offset 4 is over the limit of 64.0 MiB", Allowed: 4 * maxHeaderSize,
		},
		"list values":   {Data: lists(filelimit.Values + 1), Want: "a page of lists has 268435457 values, which is over the limit of 268435456"},
		"absent levels": {Data: lists(filelimit.Values), Want: "fewer values"},
		"ALP values": {
			Data: sketch{schema: []record{leafOf("x", required, doubleType)}, rows: 1 << 27, chunks: []string{pageOf(1<<27, adaptiveFloat, "\x00\x00\x0f"+le32(1<<27), nil)}}.bytes(),
			Want: "an ALP page has an invalid header",
		},
		"width of split values": {Data: sketch{schema: wide, rows: 1, chunks: []string{pageOf(1, byteStreamSplit, "", nil)}}.bytes(), Want: "fewer values"},
		"width of entries": {
			Data: sketch{schema: wide, rows: 1, chunks: []string{dictionaryPageOf(0, "") + pageOf(1, rleDictionary, "\x00\x02", nil)}}.bytes(), Want: "a dictionary of 0",
		},
		"a name in each variant": {
			Data: sketch{schema: shredded, rows: rows, chunks: []string{
				pageOf(rows, plain, strings.Repeat(le32(3)+"\x01\x00\x00", rows), nil), pageOf(rows, plain, strings.Repeat(le32(7), rows), nil),
			}}.bytes(),
			Budget: 16 << 20, Allowed: 128 << 20, Want: "over the memory budget",
		},
	}, New(), folder.New())
}

func TestFilesAtTheLimitsAreRead(t *testing.T) {
	number := leafOf("x", required, int32Type)
	deep := append(slices.Repeat([]record{groupOf("x", required, 1)}, source.MaxNesting-1), number)
	must(t, open(t, sketch{schema: deep, rows: 1, chunks: []string{pageOf(1, plain, le32(7), nil)}}.bytes()).readAll())

	// These pages are large enough to have to prove their size.
	value := make([]byte, 9<<20)
	for _, c := range []codec{gzipCodec, brotliCodec, zstdCodec} {
		values, err := open(t, sketch{
			schema: []record{leafOf("x", required, fixedByteArray).with(record{2: len(value)})}, rows: 1,
			chunks: []string{pageOf(1, plain, compressed(t, c, value), record{2: len(value)})}, metadata: record{4: int(c)},
		}.bytes()).Values(0, []string{"x"})
		if must(t, err); !bytes.Equal(values[0].Bytes, value) {
			t.Errorf("%v gave other bytes", c)
		}
	}
}
