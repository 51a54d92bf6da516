//go:build !js

package explore_test

import (
	"bytes"
	"cmp"
	"encoding/json"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/xuri/excelize/v2"

	"lakeglass/explore"
	"lakeglass/explore/records"
)

func must[T any](value T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

// plainValue applies the conversions that docs/formats.md lists.
func plainValue(column arrow.Array, row int) any {
	value := column.GetOneForMarshal(row)
	if column.IsNull(row) {
		return nil
	}
	switch c := column.(type) {
	case *array.Timestamp:
		return c.Value(row).ToTime(c.DataType().(*arrow.TimestampType).Unit).UTC()
	case *array.Duration:
		const day = int64(24 * time.Hour)
		nanos := int64(c.Value(row)) * int64(c.DataType().(*arrow.DurationType).Unit.Multiplier())
		return arrow.MonthDayNanoInterval{Days: int32(nanos / day), Nanoseconds: nanos % day}
	case *array.Decimal32, *array.Decimal64, *array.Decimal128:
		exact, _ := new(big.Rat).SetString(c.ValueStr(row))
		return exact
	case interface{ Value(int) []byte }:
		return append([]byte{}, c.Value(row)...)
	case array.Union:
		members := map[string]any{}
		for _, field := range c.UnionType().Fields() {
			members[field.Name] = nil
		}
		if pair, isSet := value.([]any); isSet {
			members[c.UnionType().Fields()[c.ChildID(row)].Name] = pair[1]
			return members
		}
	}
	return value
}

// arrowValues has each column's values as JSON, which is the same for every layout of a type.
func arrowValues(t *testing.T, next func() (arrow.RecordBatch, bool)) (columns [][]string) {
	for batch, ok := next(); ok; batch, ok = next() {
		if columns == nil {
			columns = make([][]string, batch.NumCols())
		}
		for i, column := range batch.Columns() {
			for row := range column.Len() {
				columns[i] = append(columns[i], string(must(json.Marshal(plainValue(column, row)))(t)))
			}
		}
	}
	return columns
}

func readByArrowGo(t *testing.T, data []byte) (*arrow.Schema, [][]string) {
	if !bytes.HasPrefix(data, []byte("ARROW1")) {
		stream := must(ipc.NewReader(bytes.NewReader(data)))(t)
		return stream.Schema(), arrowValues(t, streamed(stream))
	}
	file := must(ipc.NewFileReader(bytes.NewReader(data)))(t)
	return file.Schema(), arrowValues(t, func() (arrow.RecordBatch, bool) {
		batch, err := file.Read()
		return batch, err == nil
	})
}

func streamed(reader array.RecordReader) func() (arrow.RecordBatch, bool) {
	return func() (arrow.RecordBatch, bool) {
		more := reader.Next()
		return reader.RecordBatch(), more
	}
}

func TestArrowReaderAgreesWithArrowGo(t *testing.T) {
	for _, name := range []string{"types.arrow", "types-zstd.arrows", "types-lz4.feather", "types-legacy.arrows", "deltas.arrow", "replaced.arrows", "polars.arrow", "long.arrow"} {
		t.Run(name, func(t *testing.T) {
			data := fixtureOf(t, "arrow", name)
			schema, want := readByArrowGo(t, data)
			l := must(labOfAll(t, explore.Options{}, map[string][]byte{"t/" + name: data}))(t)
			ours := must(records.NewReader(t.Context(), l.result("SELECT * FROM t")))(t)
			defer ours.Release()
			got := arrowValues(t, streamed(ours))
			if ours.Err() != nil || len(got) != len(want) || len(got) == 0 {
				t.Fatalf("%d columns, want %d; %v", len(got), len(want), ours.Err())
			}
			for i, field := range schema.Fields() {
				// arrow-go leaves an extension type as it is stored.
				for row, stored := range want[i] {
					if field.Name == "arrow.bool8" && stored != "null" {
						want[i][row] = strconv.FormatBool(stored != "0")
					}
				}
				if !slices.Equal(got[i], want[i]) {
					t.Errorf("%s: got %.200s, want %.200s", field.Name, got[i], want[i])
				}
			}
		})
	}
}

// sameCell compares our text with the stored value that excelize gives.
func sameCell(ours, stored string, from1904 bool) bool {
	serial, err := strconv.ParseFloat(stored, 64)
	if number, notNumber := strconv.ParseFloat(ours, 64); ours == stored || err == nil && notNumber == nil && number == serial {
		return true
	}
	if err != nil {
		return ours+"T00:00:00" == stored || ours == strings.TrimRight(stored, "0")
	}
	if truth, err := strconv.ParseBool(ours); err == nil {
		return truth == (serial == 1)
	}
	if span, err := time.ParseDuration(strings.Replace(strings.Replace(ours, ":", "h", 1), ":", "m", 1) + "s"); err == nil {
		return span == time.Duration(serial*24*float64(time.Hour)).Round(time.Millisecond)
	}
	// excelize rounds to seconds.
	want, _ := excelize.ExcelDateToTime(serial, from1904)
	got, err := time.Parse("2006-01-02T15:04:05", ours+"T00:00:00"[:9*(1-strings.Count(ours, "T"))])
	return err == nil && got.Sub(want).Abs() < time.Second
}

func TestWorkbookReaderAgreesWithExcelize(t *testing.T) {
	books := map[string][]byte{"written by excelize": largeWorkbook(t, 300)}
	for _, name := range []string{"types.xlsx", "types-1904.xlsx", "types-iso.xlsx", "report.xlsx"} {
		books[name] = fixtureOf(t, "xlsx", name)
	}
	for name, data := range books {
		book := must(excelize.OpenReader(bytes.NewReader(data), excelize.Options{RawCellValue: true}))(t)
		from1904 := *cmp.Or(must(book.GetWorkbookProps())(t).Date1904, new(false))
		l := must(labOfAll(t, explore.Options{}, map[string][]byte{"t": data}))(t)
		for _, sheet := range book.GetSheetList() {
			var want []string
			for _, row := range must(book.GetRows(sheet, excelize.Options{RawCellValue: true}))(t) {
				want = append(want, slices.DeleteFunc(row, func(cell string) bool { return cell == "" })...)
			}
			if want == nil {
				continue
			}
			must(l.OpenWith(t.Context(), sheet, "t", map[string]string{"sheet": sheet, "skip": "0", "header": "no"}))(t)
			_, rows, err := queryText(t.Context(), l.Session, "SELECT * FROM `"+sheet+"`")
			got := slices.DeleteFunc(slices.Concat(rows...), func(cell *string) bool { return cell == nil })
			if err != nil || len(got) != len(want) {
				t.Fatalf("%s, %s: %d cells, want %d; %v", name, sheet, len(got), len(want), err)
			}
			for i := range got {
				if !sameCell(*got[i], want[i], from1904) {
					t.Errorf("%s, %s: got %q, want %q", name, sheet, *got[i], want[i])
				}
			}
		}
	}
}
