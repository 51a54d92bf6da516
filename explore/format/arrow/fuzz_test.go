package arrow_test

import (
	"bytes"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"

	format "lakeglass/explore/format/arrow"
	"lakeglass/explore/internal/formattest"
	"lakeglass/explore/internal/testenv"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func streamOf(t testing.TB, fields []arrow.Field, columns []arrow.Array, options ...ipc.Option) []byte {
	t.Helper()
	var stream bytes.Buffer
	schema := arrow.NewSchema(fields, nil)
	writer := ipc.NewWriter(&stream, append(options, ipc.WithSchema(schema))...)
	if columns != nil {
		must(t, writer.Write(array.NewRecordBatch(schema, columns, int64(columns[0].Len()))))
	}
	must(t, writer.Close())
	return stream.Bytes()
}

func FuzzIPC(f *testing.F) {
	seed := func(data []byte) {
		must(f, formattest.Exercise(f, format.New(), data))
		f.Add(data)
	}
	for _, name := range []string{"deltas.arrow", "polars.arrow", "replaced.arrows", "types-lz4.feather", "types-zstd.arrows"} {
		seed(testenv.ReadFile(f, "testdata", name))
	}
	// A stream of one column is small enough for a change to reach its buffers often.
	types, err := ipc.NewFileReader(bytes.NewReader(testenv.ReadFile(f, "testdata", "types.arrow")))
	must(f, err)
	batch, err := types.RecordBatch(0)
	must(f, err)
	for i, field := range batch.Schema().Fields() {
		seed(streamOf(f, []arrow.Field{field}, batch.Columns()[i:i+1]))
	}
	f.Fuzz(func(t *testing.T, data []byte) { _ = formattest.Exercise(t, format.New(), data) })
}
