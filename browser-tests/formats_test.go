package browser_test

import (
	"archive/zip"
	"bytes"
	"os"
	"path/filepath"
	"testing"

	"github.com/go-rod/rod/lib/input"
	"github.com/go-rod/rod/lib/proto"
)

func formatFixture(t *testing.T, format, name string) string {
	t.Helper()
	path, err := filepath.Abs(filepath.Join("..", "explore", "format", format, "testdata", name))
	check(t, err)
	return path
}

func TestViewSurvivesAFileThatNeedsTheFullEngine(t *testing.T) {
	b, give, requests := gatedTab(t)
	sales, lake := salesFolder(t), t.TempDir()
	writeFile(t, sales, "totals.csv", []byte("id\n7\n"))
	writeFile(t, sales, "000000_0", []byte("a,b\n1,2\n"))
	ledger(t, lake)
	writeFile(t, lake, "notes.json", []byte(`{"a":1}`))
	b.open(lake, "ledger")
	b.drop(writeFile(t, t.TempDir(), "README.md", []byte("Some, words\n")))
	b.saysOf("README.md", "not a table")
	b.click("[role=alert] [aria-label=Dismiss]", "")
	b.open(sales, "sales")
	b.filter("year", "is", "2025")
	b.answer()
	b.columnMenu("id", "Sort descending")
	before := b.await("the last id first", func(s screen) bool { return s.settled() && len(s.Rows) > 0 && s.Rows[0][0] == "600" })
	equal(t, "requests for the full engine", requests.Load(), 0)

	give <- true
	misnamed := writeFile(t, t.TempDir(), "events.parquet", []byte(`{"id":9007199254740993,"at":{"x":[1]}}`+"\n"))
	equal(t, "JSON by its content", b.open(misnamed, "events").Rows, [][]string{{"9007199254740993", `{"x":[1]}`}})
	equal(t, "the build", b.build(), "full")

	b.click("#tables button", "sales")
	equal(t, "the view's rows", b.awaitTable("sales").Rows, before.Rows)
	b.goToRow(300)
	s := b.await("the last row", func(s screen) bool { return s.settled() && s.Active == "301" })
	equal(t, "the last row", s.Rows[len(s.Rows)-1], append(orders(301, 1)[0].text(), "2025"))

	// A spreadsheet puts a range on the clipboard as text and as HTML.
	check(t, proto.BrowserGrantPermissions{
		BrowserContextID: b.profile, Permissions: []proto.BrowserPermissionType{proto.BrowserPermissionTypeClipboardReadWrite, proto.BrowserPermissionTypeClipboardSanitizedWrite},
	}.Call(browser))
	b.eval(nil, `() => navigator.clipboard.write([new ClipboardItem({"text/plain": "zip\tname\r\n01234\tLee, Ann\r\n", "text/html": "<table></table>"})])`)
	b.click("#tables button", "events")
	b.awaitTable("events")
	b.press(input.ControlLeft, input.KeyV)
	equal(t, "the pasted range", b.awaitTable("pasted").Rows, [][]string{{"01234", "Lee, Ann"}})
	b.eval(nil, `() => {
		const clipboardData = new DataTransfer();
		clipboardData.items.add(new File(['[{"n": 1}]'], "copied.json"));
		document.body.dispatchEvent(new ClipboardEvent("paste", {clipboardData, bubbles: true}));
	}`)
	equal(t, "the pasted file", b.awaitTable("copied").Rows, [][]string{{"1"}})
}

func zipOf(t *testing.T, dir string) []byte {
	t.Helper()
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	check(t, archive.AddFS(os.DirFS(dir)))
	check(t, archive.Close())
	return packed.Bytes()
}

func TestServedSheet(t *testing.T) {
	s := servedTab(t, "--sheet", "lookup", formatFixture(t, "xlsx", "report.xlsx")).awaitTable("report")
	equal(t, "tables", s.Tables, []string{"report"})
	equal(t, "rows", s.Rows, [][]string{{"north", "1"}, {"south", "2"}})
}

func TestServedWorkbookArrowAndZip(t *testing.T) {
	lake := t.TempDir()
	d := ledger(t, lake)
	b := servedTab(t, formatFixture(t, "xlsx", "report.xlsx"), formatFixture(t, "arrow", "polars.arrow"), writeFile(t, lake, "packed.zip", zipOf(t, d.dir)), d.dir)
	s := b.awaitTable("report")
	equal(t, "tables", s.Tables, []string{"report", "report_Q1_odd cells", "report_Lookup", "polars", "packed", "ledger"})
	equal(t, "the first sheet", s.Rows[0], []string{"north", "3", "6", "NORTH", "false", "00123"})

	b.killWorker()
	equal(t, "a later sheet, after a restart", b.query("SELECT sum(column2) FROM report_Lookup").Rows, [][]string{{"3"}})
	equal(t, "Arrow", b.query("SELECT kind FROM polars").Rows, [][]string{{"x"}, {"y"}})
	equal(t, "the zipped table's first version", b.query("SELECT * FROM packed VERSION AS OF 0").Rows, b.query("SELECT * FROM ledger VERSION AS OF 0").Rows)

	// This one is decompressed to a temporary file.
	large := writeFile(t, t.TempDir(), "rows.jsonl", bytes.Repeat([]byte(`{"n":2,"pad":"`+string(bytes.Repeat([]byte("x"), 300))+"\"}\n"), 10_000))
	b.open(writeFile(t, lake, "large.zip", zipOf(t, filepath.Dir(large))), "large")
	equal(t, "the sum of a zipped file", b.query("SELECT sum(n) FROM large").Rows, [][]string{{"20000"}})
}
