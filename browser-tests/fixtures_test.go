package browser_test

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/parquet-go/parquet-go"

	"lakeglass/browser-tests/internal/harness"
)

type order struct {
	ID    int64  `parquet:"id"`
	City  string `parquet:"city,dict"`
	Units int32  `parquet:"units"`
}

const (
	orderCount     = 100_000
	ordersPerGroup = 10_000
)

var cities = []string{"Oslo", "Lima", "Quito", "Oslo", "Hanoi", "Lima", "Oslo"}

// orders makes count rows whose ids start at first.
func orders(first, count int) []order {
	rows := make([]order, count)
	for i := range rows {
		id := first + i
		rows[i] = order{ID: int64(id), City: cities[id%len(cities)], Units: int32(id * 7919 % 1009)}
	}
	return rows
}

func (o order) text() []string {
	return []string{strconv.FormatInt(o.ID, 10), o.City, strconv.Itoa(int(o.Units))}
}

// showsOrders checks every row in sight, and the total, against the whole expected result.
func showsOrders(t *testing.T, s screen, want []order) {
	t.Helper()
	if s.Total != len(want) || len(s.Rows) == 0 {
		t.Fatalf("want %d rows; the page shows %s", len(want), asJSON(s))
	}
	for i, row := range s.Rows {
		equal(t, fmt.Sprint("row ", s.FirstRow+i), row, want[s.FirstRow+i-1].text())
	}
}

func encode[Row any](t *testing.T, rows []Row, options ...parquet.WriterOption) []byte {
	t.Helper()
	var file bytes.Buffer
	check(t, parquet.Write(&file, rows, append(options, parquet.MaxRowsPerRowGroup(ordersPerGroup))...))
	return file.Bytes()
}

func writeFile(t *testing.T, dir, name string, data []byte) string {
	t.Helper()
	path := filepath.Join(dir, name)
	check(t, os.MkdirAll(filepath.Dir(path), 0o755))
	check(t, os.WriteFile(path, data, 0o644))
	return path
}

func ordersFile(t *testing.T) string {
	t.Helper()
	return writeFile(t, t.TempDir(), "orders.parquet", encode(t, orders(1, orderCount)))
}

// cached keeps a slow fixture between runs. Raise its version when its contents change.
func cached(t *testing.T, name string, version int, write func(io.Writer)) string {
	t.Helper()
	root, err := harness.Root()
	check(t, err)
	path := filepath.Join(root, ".cache", "browser-tests", fmt.Sprint("v", version), name)
	if _, err := os.Stat(path); err == nil {
		return path
	}
	check(t, os.MkdirAll(filepath.Dir(path), 0o755))
	file, err := os.CreateTemp(filepath.Dir(path), "partial")
	check(t, err)
	write(file)
	check(t, file.Close())
	check(t, os.Rename(file.Name(), path))
	return path
}

// writeRows writes count rows without holding them all. count is a multiple of 100,000.
func writeRows[Row any](t *testing.T, to io.Writer, count int, fill func(batch []Row, first int), options ...parquet.WriterOption) {
	t.Helper()
	writer := parquet.NewGenericWriter[Row](to, options...)
	batch := make([]Row, 100_000)
	for first := 0; first < count; first += len(batch) {
		fill(batch, first)
		_, err := writer.Write(batch)
		check(t, err)
	}
	check(t, writer.Close())
}

const billion = 1_000_000_000

// billionValue is what a row holds, counted from 1. It differs from the row's number,
// so that a page that only echoed numbers would fail.
func billionValue(row int) string { return strconv.Itoa(3*row + 4) }

func billionFile(t *testing.T) string {
	t.Helper()
	type row struct {
		N int64 `parquet:"n,delta"`
	}
	return cached(t, "billion.parquet", 1, func(to io.Writer) {
		writeRows(t, to, billion, func(batch []row, first int) {
			for i := range batch {
				batch[i].N = int64(3*(first+i+1) + 4)
			}
		}, parquet.Compression(&parquet.Zstd), parquet.MaxRowsPerRowGroup(4_000_000))
	})
}

const (
	keyRows  = 19_000_000
	keyCount = 10_000_000
)

// keyOf visits every key once in keyCount rows, in a scattered order.
func keyOf(row int) int { return row * 7919 % keyCount }

// keysFile is over 150 MB of uncompressed keys.
func keysFile(t *testing.T) string {
	t.Helper()
	type row struct {
		Key int64 `parquet:"key,plain"`
	}
	return cached(t, "keys.parquet", 1, func(to io.Writer) {
		writeRows(t, to, keyRows, func(batch []row, first int) {
			for i := range batch {
				batch[i].Key = int64(keyOf(first + i))
			}
		}, parquet.MaxRowsPerRowGroup(1_000_000))
	})
}
