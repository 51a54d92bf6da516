package browser_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"testing"

	"github.com/go-rod/rod/lib/input"
	"github.com/go-rod/rod/lib/proto"
	"github.com/parquet-go/parquet-go"
)

func showsBillionRows(t *testing.T, s screen) {
	t.Helper()
	if s.Total != billion || len(s.Rows) == 0 {
		t.Fatalf("want a billion rows; the page shows %s", asJSON(s))
	}
	for i, row := range s.Rows {
		equal(t, fmt.Sprint("row ", s.FirstRow+i), row, []string{billionValue(s.FirstRow + i)})
	}
}

func TestBillionthRowByKeyboard(t *testing.T) {
	b := newTab(t)
	b.open(billionFile(t), "billion")
	reaches := func(row int, keys ...input.Key) screen {
		t.Helper()
		b.press(keys...)
		s := b.answer()
		showsBillionRows(t, s)
		equal(t, "the active cell", s.Active, billionValue(row))
		return s
	}
	s := reaches(billion, input.ControlLeft, input.End)
	equal(t, "the last row", s.lastRow(), billion)
	page := len(s.Rows) - 1 // One row is only partly in sight.
	reaches(billion, input.ArrowDown)
	reaches(billion-1, input.ArrowUp)
	reaches(billion-1-page, input.PageUp)
	reaches(1, input.ControlLeft, input.Home)
	reaches(1+page, input.PageDown)
}

// dragThumb drags the scrollbar's thumb between two heights, given as fractions of its track.
func (b *tab) dragThumb(from, to float64) {
	b.t.Helper()
	const inset = 20 // Within the thumb when it is at an end.
	box, mouse := b.box(b.find(shown+"[role=grid]", "")), b.page.Mouse
	at := func(fraction float64) proto.Point {
		return proto.Point{X: box.X + box.Width - 7, Y: box.Y + inset + fraction*(box.Height-2*inset)}
	}
	check(b.t, mouse.MoveTo(at(from)))
	check(b.t, mouse.Down(proto.InputMouseButtonLeft, 1))
	check(b.t, mouse.MoveLinear(at(to), 12))
	check(b.t, mouse.Up(proto.InputMouseButtonLeft, 1))
}

func TestBillionthRowByScrollbar(t *testing.T) {
	b := newTab(t)
	b.open(billionFile(t), "billion")
	b.dragThumb(0, 0.5)
	middle := b.await("the middle", func(s screen) bool { return s.FirstRow > 0.49*billion && s.FirstRow < 0.51*billion && s.settled() })
	showsBillionRows(t, middle)

	b.pointAt(b.find(shown+"[role=grid]", ""))
	check(t, b.page.Mouse.Scroll(0, 90, 1))
	s := b.await("the wheel to move the rows", func(s screen) bool { return s.FirstRow != middle.FirstRow && s.settled() })
	equal(t, "the top row after a wheel turn of three rows", s.FirstRow, middle.FirstRow+3)

	b.dragThumb(0.5, 1.02)
	s = b.await("the last row", func(s screen) bool { return s.lastRow() == billion && s.settled() })
	showsBillionRows(t, s)
	b.click(shown+"[role=gridcell]", billionValue(billion))
	equal(t, "the cell clicked", b.answer().Active, "3000000004")

	b.dragThumb(1, -0.02)
	showsBillionRows(t, b.await("the first row", func(s screen) bool { return s.FirstRow == 1 && s.settled() }))
}

func TestTenMillionGroups(t *testing.T) {
	counts := make([]uint8, keyCount)
	for row := range keyRows {
		counts[keyOf(row)]++
	}
	showsGroups := func(s screen, size string) {
		t.Helper()
		if s.Total != keyCount || len(s.Rows) == 0 {
			t.Fatalf("want %d groups; the page shows %s", keyCount, asJSON(s))
		}
		for _, row := range s.Rows {
			key, err := strconv.Atoi(row[0])
			check(t, err)
			equal(t, "the count shown for "+row[0]+", and its true count", []string{row[1], fmt.Sprint(counts[key])}, []string{size, size})
		}
	}
	b := newTab(t)
	b.open(keysFile(t), "keys")
	b.columnMenu("key", "Group by")
	showsGroups(b.answer(), "2")
	b.press(input.ControlLeft, input.End)
	s := b.answer()
	equal(t, "the last row", s.lastRow(), keyCount)
	showsGroups(s, "1")
	equal(t, "restarts", b.diagnostics().Restarts, 0)
}

func TestCountReadsOnlyTheFooter(t *testing.T) {
	path := keysFile(t)
	file, err := os.Stat(path)
	check(t, err)
	if file.Size() < 150_000_000 {
		t.Fatalf("the file is only %d bytes", file.Size())
	}
	b := newTab(t)
	b.open(path, "keys")
	count := b.query("SELECT COUNT(*) FROM keys")
	equal(t, "the count", count.Rows, [][]string{{strconv.Itoa(keyRows)}})
	if !count.Stats.FromMetadata || count.Stats.BytesRead >= 1_000_000 {
		t.Errorf("COUNT(*) cost %+v", count.Stats)
	}
	// A small figure means something only if a scan shows a large one.
	if scan := b.query("SELECT sum(key) FROM keys").Stats; scan.FromMetadata || scan.BytesRead < 100_000_000 {
		t.Errorf("a whole scan cost only %+v", scan)
	}
}

func TestThreeThousandColumns(t *testing.T) {
	const columns, rows = 3000, 400
	value := func(row, column int) int { return row*10_000 + column }
	fields := parquet.Group{}
	for column := 1; column <= columns; column++ {
		fields[fmt.Sprintf("c%04d", column)] = parquet.Int(32)
	}
	var file bytes.Buffer
	writer := parquet.NewWriter(&file, parquet.NewSchema("wide", fields), parquet.PageBufferSize(4096))
	for row := 1; row <= rows; row++ {
		values := make(parquet.Row, columns)
		for i := range values {
			values[i] = parquet.Int32Value(int32(value(row, i+1))).Level(0, 0, i)
		}
		_, err := writer.WriteRows([]parquet.Row{values})
		check(t, err)
	}
	check(t, writer.Close())

	showsValues := func(s screen) {
		t.Helper()
		if len(s.Rows) == 0 || len(s.Headers) < 5 || len(s.Headers) > 20 {
			t.Fatalf("want a screenful of cells and no more; the page holds %s", asJSON(s))
		}
		for j, header := range s.Headers {
			equal(t, "a header", header, fmt.Sprintf("c%04d int", s.FirstColumn+j))
			for i, row := range s.Rows {
				equal(t, "a cell of "+header, row[j], strconv.Itoa(value(s.FirstRow+i, s.FirstColumn+j)))
			}
		}
	}
	b := newTab(t)
	showsValues(b.open(writeFile(t, t.TempDir(), "wide.parquet", file.Bytes()), "wide"))

	b.pointAt(b.find(shown+"[role=grid]", ""))
	check(t, b.page.Mouse.Scroll(150_000, 0, 30))
	showsValues(b.await("the middle columns", func(s screen) bool { return s.FirstColumn > 1000 && s.settled() }))

	b.press(input.ControlLeft, input.End)
	showsValues(b.await("the last cell", func(s screen) bool { return s.Active == strconv.Itoa(value(rows, columns)) && s.settled() }))
}

func TestTwentyThousandFilesShowMarkedFirstRows(t *testing.T) {
	const files = 20_000
	type lateOrder struct {
		order
		Late bool `parquet:"late"`
	}
	dir := filepath.Join(t.TempDir(), "many")
	name := func(i int) string { return fmt.Sprintf("part-%05d.parquet", i) }
	writeFile(t, dir, name(0), encode(t, orders(1, 2)))
	filler := encode(t, orders(3, 1))
	for i := 1; i < files-1; i++ {
		writeFile(t, dir, name(i), filler)
	}
	writeFile(t, dir, name(files-1), encode(t, []lateOrder{{order{ID: 4}, true}}))

	b := newTab(t)
	b.drop(dir)
	s := b.await("first rows", func(s screen) bool { return s.Loaded && len(s.Rows) > 0 })
	contains(t, s.Banner, "First rows only", "of 20,000 footers")
	contains(t, s.Status, "First ")
	equal(t, "the first row", s.Rows[0], orders(1, 1)[0].text())

	// Asked while footers load, about a column that only the last file has.
	equal(t, "the answer", b.query("SELECT count(*), count(late) FROM many").Rows, [][]string{{"20001", "1"}})

	s = b.awaitTable("many")
	equal(t, "rows", s.Total, files+1)
	if !slices.Contains(s.Headers, "late boolean") {
		t.Errorf("the headers are still %q", s.Headers)
	}
}
