package browser_test

import (
	"bytes"
	"os"
	"path/filepath"
	"regexp"
	"testing"
	"time"

	"github.com/parquet-go/parquet-go"
)

func (b *tab) saysOf(file, cause string) {
	b.t.Helper()
	message := b.awaitAlert(file)
	if !regexp.MustCompile(regexp.QuoteMeta(file) + ".*(" + cause + ")").MatchString(message) {
		b.t.Errorf("%q does not give the cause: want %s", message, cause)
	}
}

// stillWorks goes back to the table that was opened before the bad one.
func (b *tab) stillWorks() {
	b.t.Helper()
	b.click("#tables button", "orders")
	b.awaitTable("orders")
	b.goToRow(77_777)
	showsOrders(b.t, b.await("row 77,777", func(s screen) bool { return s.Active == "77777" && s.settled() }), orders(1, orderCount))
}

func TestBadFilesAreRefusedByName(t *testing.T) {
	b, dir := newTab(t), t.TempDir()
	whole := encode(t, orders(1, 1000))
	garbled := bytes.Clone(whole)
	copy(garbled[len(garbled)-208:], bytes.Repeat([]byte{0xff}, 200))

	// The good file comes in one drop with a bad one.
	b.drop(writeFile(t, dir, "a.parquet", nil), ordersFile(t))
	b.saysOf("a.parquet", "empty")
	b.awaitTable("orders")
	for _, bad := range []struct {
		name  string
		data  []byte
		cause string
	}{
		{"b.parquet", whole[:len(whole)/2], "no footer"},
		{"c.parquet", garbled, "footer"},
		{"d.png", append([]byte("\x89PNG\r\n\x1a\n"), make([]byte, 500)...), "not a table in any of these formats: Parquet"},
	} {
		b.drop(writeFile(t, dir, bad.name, bad.data))
		b.saysOf(bad.name, bad.cause)
	}
	equal(t, "tables", b.look().Tables, []string{"orders"})
	b.stillWorks()
}

func TestDamagedPageIsReportedWhenItIsReached(t *testing.T) {
	data := encode(t, orders(1, orderCount))
	file, err := parquet.OpenFile(bytes.NewReader(data), int64(len(data)))
	check(t, err)
	chunk := file.Metadata().RowGroups[5].Columns[0].MetaData
	data[chunk.DataPageOffset+chunk.TotalCompressedSize/2] ^= 0xff

	b := newTab(t)
	b.open(ordersFile(t), "orders")
	b.open(writeFile(t, t.TempDir(), "flipped.parquet", data), "flipped")
	b.goToRow(55_000)
	b.saysOf("flipped.parquet", "checksum")
	b.goToRow(95_000)
	showsOrders(t, b.await("rows past the damage", func(s screen) bool { return s.Active == "95000" && s.settled() }), orders(1, orderCount))
	b.stillWorks()
}

func TestFileThatChangesOnDisk(t *testing.T) {
	for name, c := range map[string]struct {
		change func(path string) error
		cause  string
	}{
		"rewritten": {func(path string) error {
			if err := os.WriteFile(path, encode(t, orders(7, orderCount)), 0o644); err != nil {
				return err
			}
			return os.Chtimes(path, time.Time{}, time.Now().Add(time.Minute))
		}, "changed"},
		"deleted": {os.Remove, "changed|moved|deleted"},
	} {
		t.Run(name, func(t *testing.T) {
			b := newTab(t)
			b.open(ordersFile(t), "orders")
			path := writeFile(t, t.TempDir(), "live.parquet", encode(t, orders(1, orderCount)))
			b.open(path, "live")
			check(t, c.change(path))
			b.goToRow(55_000)
			b.saysOf("live.parquet", c.cause)
			b.stillWorks()
		})
	}
}

func TestConflictNamesTheColumnAndBothFiles(t *testing.T) {
	type other struct {
		Units []string `parquet:"units,list"`
	}
	dir := filepath.Join(t.TempDir(), "mixed")
	writeFile(t, dir, "first.parquet", encode(t, orders(1, 5)))
	writeFile(t, dir, "second.parquet", encode(t, []other{{[]string{"many"}}}))
	b := newTab(t)
	b.open(ordersFile(t), "orders")
	b.drop(dir)
	contains(t, b.awaitAlert("units"), "first.parquet", "second.parquet")
	b.stillWorks()
}
