package records_test

import (
	"context"
	"errors"
	"slices"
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
	session := explore.NewSession(explore.Options{}, disk.New(), parquet.New(), folder.New())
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
	path := testenv.Shared(t, "corpus", "parquet", "apache", "alltypes_tiny_pages.parquet")
	// The padding spreads the 7,300 rows, whose ids count from 0, over several batches.
	reader := newReader(t.Context(), t, path, "SELECT id, repeat(date_string_col, 200) AS padding FROM t")
	var kept []arrow.RecordBatch
	for reader.Next() {
		reader.RecordBatch().Retain()
		kept = append(kept, reader.RecordBatch())
	}
	var ids []int32
	for _, batch := range kept {
		ids = append(ids, batch.Column(0).(*array.Int32).Values()...)
	}
	slices.Sort(ids)
	if ids = slices.Compact(ids); len(kept) < 2 || len(ids) != 7300 || ids[0] != 0 || ids[7299] != 7299 || reader.Err() != nil {
		t.Errorf("got %d distinct ids in %d batches, %v", len(ids), len(kept), reader.Err())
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
