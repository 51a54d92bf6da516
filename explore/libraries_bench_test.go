//go:build !js

package explore_test

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"runtime/metrics"
	"strconv"
	"testing"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/xuri/excelize/v2"

	"lakeglass/explore"
	"lakeglass/explore/store/disk"
	"lakeglass/internal/connectors"
)

// largeWorkbook has eight columns and no header. The first counts from 1.
func largeWorkbook(t testing.TB, rows int) []byte {
	book := excelize.NewFile()
	sheet := must(book.NewStreamWriter("Sheet1"))(t)
	var err error
	for n := 1; n <= rows && err == nil; n++ {
		at := time.Date(2024, 1, 1, 0, 7*n, n%60, 0, time.UTC)
		err = sheet.SetRow(fmt.Sprint("A", n), []any{n, float64(n*7919%100_000) / 100, fmt.Sprint("customer <", n*31%5000, ">"), n%3 == 0, at, -n % 97, "é & more", float64(n) / 7})
	}
	var file bytes.Buffer
	if err := errors.Join(err, sheet.Flush(), book.Write(&file), book.Close()); err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

// wideArrowFile has batches of 65,536 rows, in which every column counts from 1.
func wideArrowFile(t testing.TB, columns, batches int, options ...ipc.Option) string {
	numbers := array.NewInt64Builder(memory.DefaultAllocator)
	for n := range int64(1 << 16) {
		numbers.Append(n + 1)
	}
	column, fields, arrays := numbers.NewArray(), make([]arrow.Field, columns), make([]arrow.Array, columns)
	for i := range fields {
		fields[i], arrays[i] = arrow.Field{Name: fmt.Sprint("c", i), Type: column.DataType()}, column
	}
	schema, file := arrow.NewSchema(fields, nil), must(os.Create(filepath.Join(t.TempDir(), "wide.arrow")))(t)
	writer := must(ipc.NewFileWriter(file, append(options, ipc.WithSchema(schema))...))(t)
	var err error
	for range batches {
		err = errors.Join(err, writer.Write(array.NewRecordBatch(schema, arrays, int64(column.Len()))))
	}
	if err := errors.Join(err, writer.Close(), file.Close()); err != nil {
		t.Fatal(err)
	}
	return file.Name()
}

// measure checks a reader's sum, and reports the most that the heap held meanwhile.
func measure(b *testing.B, name string, want int64, sum func() int64) {
	b.Run(name, func(b *testing.B) {
		runtime.GC()
		runtime.GC() // which empties the pools
		done, peak := make(chan struct{}), make(chan uint64)
		go func() {
			heap, most := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}, uint64(0)
			for {
				metrics.Read(heap)
				most = max(most, heap[0].Value.Uint64())
				select {
				case <-done:
					peak <- most
					return
				case <-time.After(time.Millisecond):
				}
			}
		}()
		for b.Loop() {
			if got := sum(); got != want {
				b.Errorf("the sum is %d, want %d", got, want)
			}
		}
		close(done)
		b.ReportMetric(float64(<-peak)/1e6, "peak-MB")
	})
}

func ourSum(b *testing.B, path, sum string) func() int64 {
	return func() int64 {
		session := explore.NewSession(explore.Options{Workers: 1}, connectors.With(disk.New())...)
		defer session.Close()
		must(session.Open(b.Context(), "t", path))(b)
		_, rows, err := queryText(b.Context(), session, "SELECT "+sum+" FROM t")
		return must(strconv.ParseInt(*must(rows, err)(b)[0][0], 10, 64))(b)
	}
}

// Ours also finds the types and keeps every cell for later queries. excelize only streams the rows.
func BenchmarkWorkbookAgainstExcelize(b *testing.B) {
	const rows, want = 200_000, 200_000 * 200_001 / 2
	path := filepath.Join(b.TempDir(), "large.xlsx")
	must(0, os.WriteFile(path, largeWorkbook(b, rows), 0o600))(b)
	measure(b, "ours", want, ourSum(b, path, "sum(column1)"))
	measure(b, "excelize", want, func() (sum int64) {
		book := must(excelize.OpenFile(path))(b)
		defer book.Close()
		sheet := must(book.Rows("Sheet1"))(b)
		defer sheet.Close()
		for sheet.Next() {
			sum += must(strconv.ParseInt(must(sheet.Columns(excelize.Options{RawCellValue: true}))(b)[0], 10, 64))(b)
		}
		return sum
	})
}

func BenchmarkTwoColumnsAgainstArrowGo(b *testing.B) {
	const columns, batches, want = 100, 8, 2 * 8 * (1 << 16) * (1<<16 + 1) / 2
	for name, options := range map[string][]ipc.Option{"plain": nil, "lz4": {ipc.WithLZ4()}} {
		path := wideArrowFile(b, columns, batches, options...)
		measure(b, name+"/ours", want, ourSum(b, path, "sum(c7) + sum(c70)"))
		measure(b, name+"/arrow-go", want, func() (sum int64) {
			file := must(os.Open(path))(b)
			defer file.Close()
			reader := must(ipc.NewFileReader(file))(b)
			defer reader.Close()
			for i := range reader.NumRecords() {
				batch := must(reader.RecordBatch(i))(b)
				for _, column := range []int{7, 70} {
					for _, value := range batch.Column(column).(*array.Int64).Int64Values() {
						sum += value
					}
				}
			}
			return sum
		})
	}
}
