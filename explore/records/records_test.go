package records_test

import (
	"context"
	"errors"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"lakeglass/explore"
	"lakeglass/explore/format/parquet"
	"lakeglass/explore/internal/testenv"
	"lakeglass/explore/records"
	"lakeglass/explore/store/disk"
	"lakeglass/explore/table/folder"
)

func newReader(ctx context.Context, t *testing.T, path, statement string) array.RecordReader {
	t.Helper()
	// A small budget makes small batches.
	session := explore.NewSession(explore.Options{Workers: 1, Memory: 64 << 20}, disk.New(), parquet.New(), folder.New())
	t.Cleanup(session.Close)
	if _, err := session.Open(ctx, "t", path); err != nil {
		t.Fatal(err)
	}
	result, err := session.Query(ctx, statement)
	if err != nil {
		t.Fatal(err)
	}
	reader, err := records.NewReader(ctx, result)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(reader.Release)
	return reader
}

func TestEachINT96ColumnGetsItsOwnUnit(t *testing.T) {
	reader := newReader(t.Context(), t, testenv.Shared(t, "cases", "int96.parquet"), "SELECT a, b FROM t")
	if !reader.Next() {
		t.Fatal(reader.Err())
	}
	for i, want := range []struct {
		unit  arrow.TimeUnit
		ticks arrow.Timestamp
	}{{arrow.Microsecond, 253_402_300_799_000_000}, {arrow.Nanosecond, 1_700_000_000_123_456_789}} {
		column := reader.RecordBatch().Column(i).(*array.Timestamp)
		if unit := column.DataType().(*arrow.TimestampType).Unit; unit != want.unit || column.Value(0) != want.ticks {
			t.Errorf("column %d: got %d %s, want %d %s", i, column.Value(0), unit, want.ticks, want.unit)
		}
	}
}

func TestRetainedBatchesOutliveLaterOnes(t *testing.T) {
	// The file holds 10,000 different strings. Repeating them spreads them over several batches.
	path := testenv.Shared(t, "corpus", "parquet", "apache", "lz4_raw_compressed_larger.parquet")
	reader := newReader(t.Context(), t, path, "SELECT repeat(a, 30) FROM t")
	var kept []arrow.RecordBatch
	for reader.Next() {
		reader.RecordBatch().Retain()
		kept = append(kept, reader.RecordBatch())
	}
	distinct := map[string]bool{}
	for _, batch := range kept {
		column := batch.Column(0).(*array.String)
		for row := range column.Len() {
			distinct[column.Value(row)] = true
		}
	}
	if len(kept) < 2 || len(distinct) != 10_000 || reader.Err() != nil {
		t.Errorf("got %d different strings in %d batches, %v", len(distinct), len(kept), reader.Err())
	}
}

func TestAnEmptyResultHasItsSchema(t *testing.T) {
	reader := newReader(t.Context(), t, "testdata/orders.parquet", "SELECT city FROM t WHERE id < 0")
	if field := reader.Schema().Field(0); field.Name != "city" || field.Type.ID() != arrow.STRING || reader.Next() || reader.Err() != nil {
		t.Errorf("got %v, %v", field, reader.Err())
	}
}

func TestCancellingEndsTheReader(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	reader := newReader(ctx, t, "testdata/orders.parquet", "SELECT * FROM t")
	cancel()
	if reader.Next() || !errors.Is(reader.Err(), context.Canceled) {
		t.Errorf("got %v", reader.Err())
	}
}
