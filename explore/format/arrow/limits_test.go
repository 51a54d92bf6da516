package arrow_test

import (
	"bytes"
	"encoding/binary"
	"slices"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory"

	format "lakeglass/explore/format/arrow"
	"lakeglass/explore/internal/formattest"
	"lakeglass/explore/internal/source"
	"lakeglass/explore/table/folder"
)

func le64(n int) []byte { return binary.LittleEndian.AppendUint64(nil, uint64(n)) }

func columnOf(t *testing.T, column arrow.Array, options ...ipc.Option) []byte {
	return streamOf(t, []arrow.Field{{Name: "a", Type: column.DataType(), Nullable: true}}, []arrow.Array{column}, options...)
}

func nested(depth int) []arrow.Field {
	fields := []arrow.Field{{Name: "a", Type: arrow.Null}}
	for range depth - 1 {
		fields = []arrow.Field{{Name: "a", Type: arrow.StructOf(fields...)}}
	}
	return fields
}

// zeros is a column of bytes.
func zeros(count int) arrow.Array {
	return array.MakeFromData(array.NewData(arrow.PrimitiveTypes.Uint8, count, []*memory.Buffer{nil, memory.NewBufferBytes(make([]byte, count))}, nil, 0, 0))
}

func TestHostileFilesAreRefusedEarly(t *testing.T) {
	// The size of a compressed buffer comes just before the frame's magic.
	claiming := func(codec ipc.Option, magic string) []byte {
		const size = 40_000
		return bytes.Replace(columnOf(t, zeros(size), codec), append(le64(size), magic...), append(le64(1<<30), magic...), 1)
	}
	const endMark = 8
	schema := streamOf(t, []arrow.Field{{Name: "a", Type: arrow.Null, Nullable: true}}, nil)
	nulls := columnOf(t, array.NewNull(1<<31-1))
	batch := nulls[len(schema)-endMark : len(nulls)-endMark]
	offsets := memory.NewBufferBytes(le64(1 << 30 << 32))
	longList := array.NewData(arrow.ListOf(arrow.Null), 1, []*memory.Buffer{nil, offsets}, []arrow.ArrayData{array.NewNull(1 << 30).Data()}, 0, 0)
	formattest.Refuses(t, map[string]formattest.Hostile{
		"footer": {
			Data: []byte("ARROW1"), Zeros: 2 << 30, Tail: []byte("\x00\x00\x00\x40ARROW1"), Want: "its footer takes 1.0 GiB, which is over the limit of 256.0 MiB",
		},
		"message": {
			Data: []byte("\xff\xff\xff\xff\x00\x00\x00\x40"), Zeros: 2 << 30, Want: "the metadata of a message takes 1.0 GiB, which is over the limit of 256.0 MiB",
		},
		"columns": {Data: streamOf(t, slices.Repeat(nested(1), source.MaxColumns+1), nil), Want: source.ErrTooManyColumns.Error(), Allowed: 96 << 20},
		"nesting": {Data: streamOf(t, nested(source.MaxNesting+1), nil), Want: source.ErrNestedTooDeep.Error()},
		"rows":    {Data: slices.Concat(nulls[:len(nulls)-endMark], bytes.Repeat(batch, 40)), Want: "rows, which is over the limit of 68719476736"},
		"list":    {Data: columnOf(t, array.MakeFromData(longList)), Want: "has 1073741824 values, which is over the limit of 268435456"},
		"zstd":    {Data: claiming(ipc.WithZstd(), "\x28\xb5\x2f\xfd"), Want: "is said to hold 1073741824"},
		"LZ4":     {Data: claiming(ipc.WithLZ4(), "\x04\x22\x4d\x18"), Want: "is said to hold 1073741824"},
		"overlap": {Data: overlapping(t), Want: "its footer lists batches that overlap"},
	}, format.New(), folder.New())
}

// overlapping is a file whose footer lists one batch many times, with room for only that one.
func overlapping(t *testing.T) []byte {
	const batches = 50
	var file bytes.Buffer
	schema := arrow.NewSchema(nested(1), nil)
	writer, err := ipc.NewFileWriter(&file, ipc.WithSchema(schema))
	must(t, err)
	var ends []int
	for range batches {
		must(t, writer.Write(array.NewRecordBatch(schema, []arrow.Array{array.NewNull(1)}, 1)))
		ends = append(ends, file.Len())
	}
	must(t, writer.Close())
	footer := file.Bytes()[ends[batches-1]:]
	for _, start := range ends[1:] {
		footer = bytes.Replace(footer, le64(start), le64(ends[0]), 1)
	}
	return slices.Concat(file.Bytes()[:ends[1]], footer)
}

func TestFilesAtTheLimitsAreRead(t *testing.T) {
	// The buffers are large enough to have to prove their size.
	column := zeros(9 << 20)
	for _, data := range [][]byte{
		columnOf(t, column, ipc.WithZstd()), columnOf(t, column, ipc.WithLZ4()), streamOf(t, nested(source.MaxNesting), nil),
	} {
		must(t, formattest.Hostile{Data: data}.Read(t.Context(), format.New(), folder.New()))
	}
}
