package browser_test

import (
	"encoding/base64"
	"path/filepath"
	"testing"

	"github.com/go-rod/rod/lib/proto"

	"lakeglass/browser-tests/internal/harness"
)

func salesFolder(t *testing.T) string {
	t.Helper()
	dir := filepath.Join(t.TempDir(), "sales")
	writeFile(t, dir, "year=2024/part-0.parquet", encode(t, orders(1, 300)))
	writeFile(t, dir, "year=2025/part-0.parquet", encode(t, orders(301, 200)))
	writeFile(t, dir, "year=2025/part-1.parquet", encode(t, orders(501, 100)))
	writeFile(t, dir, "year=2025/.part-1.parquet.crc", []byte("crc"))
	writeFile(t, dir, "_SUCCESS", nil)
	writeFile(t, dir, "notes.txt", []byte("Not a table."))
	return dir
}

func (b *tab) choose(input string, paths ...string) {
	b.t.Helper()
	check(b.t, b.find(input, "").SetFiles(paths))
}

func TestFolderIsOneTable(t *testing.T) {
	dir := salesFolder(t)
	for name, open := range ways {
		t.Run(name, func(t *testing.T) {
			b := open(t, dir)
			s := b.awaitTable("sales")
			equal(t, "rows", s.Total, 600)
			equal(t, "the first row", s.Rows[0], append(orders(1, 1)[0].text(), "2024"))

			b.filter("year", "is", "2025")
			b.answer()
			b.goToRow(300) // Both files of that year have now been needed.
			s = b.answer()
			equal(t, "rows of 2025", s.Total, 300)
			contains(t, s.Status, "1 file skipped")

			b.columnMenu("id", "Sort descending")
			b.answer()
			b.goToRow(300)
			s = b.answer()
			equal(t, "the last row", s.Rows[len(s.Rows)-1], append(orders(301, 1)[0].text(), "2025"))

			b.click("#skipped", "3 skipped")
			for _, path := range []string{"_SUCCESS", "notes.txt", "year=2025/.part-1.parquet.crc"} {
				b.find(".skipped li", "^"+path+" .")
			}
		})
	}
}

func TestLooseFilesCanBeCombined(t *testing.T) {
	b, dir, all := newTab(t), t.TempDir(), orders(1, 15)
	b.drop(writeFile(t, dir, "jan.parquet", encode(t, all[:10])), writeFile(t, dir, "feb.parquet", encode(t, all[10:])))
	showsOrders(t, b.awaitTable("jan"), all[:10])
	b.filter("id", "is at most", "3")
	b.answer()
	b.click("#tables button", "feb")
	showsOrders(t, b.awaitTable("feb"), all[10:])

	b.click("#combine-offer button", "Combine")
	s := b.awaitTable("combined")
	showsOrders(t, s, all)
	equal(t, "tables", s.Tables, []string{"jan", "feb", "combined"})

	b.click("[aria-label='Close feb']", "")
	b.click("[aria-label='Close combined']", "")
	s = b.awaitTable("jan")
	equal(t, "tables", s.Tables, []string{"jan"})
	showsOrders(t, s, all[:3]) // Its filter is still on.

	b.click("[aria-label='Close jan']", "")
	b.find("#drop-zone", "Drop")
}

func TestSameFileCanBePickedTwice(t *testing.T) {
	b, path := newTab(t), ordersFile(t)
	b.choose("input#open-files", path)
	b.awaitTable("orders")
	b.choose("input#open-files", path)
	s := b.await("a second table", func(s screen) bool { return len(s.Tables) == 2 && s.Table != "orders" && s.settled() })
	showsOrders(t, s, orders(1, orderCount))
}

func TestSampleOpensInOneClick(t *testing.T) {
	b := newTab(t)
	b.click("#open-sample", "Open the sample")
	s := b.awaitTable("lake_readings")
	equal(t, "rows", s.Total, sampleRows)
	contains(t, s.Versions, "2026-01-09 15:03:00 UTC", "by in-commit timestamp")
	equal(t, "the first reading", b.query("SELECT measured_at FROM lake_readings WHERE reading_id = 1").Rows, [][]string{{"2025-01-01T00:00:00Z"}})
}

func servedTab(t *testing.T, sources ...string) *tab {
	t.Helper()
	return openTab(t, serve(t, sources...).URL, proto.TargetCreateBrowserContext{})
}

// serve starts a server of the test's own. A failed test shows its log.
func serve(t *testing.T, arguments ...string) *harness.Server {
	t.Helper()
	own, err := harness.Serve(t.Context(), arguments...)
	check(t, err)
	t.Cleanup(func() {
		own.Stop()
		if t.Failed() {
			t.Log(own.Log())
		}
	})
	return own
}

func TestServeOpensItsFile(t *testing.T) {
	b := servedTab(t, ordersFile(t))
	// `ready` has been awaited, and covers the server's tables.
	equal(t, "the sum", b.query("SELECT sum(id) FROM orders").Rows, [][]string{{"5000050000"}})
	b.awaitTable("orders")
	b.goToRow(orderCount)
	showsOrders(t, b.answer(), orders(1, orderCount))
}

func TestPageAPI(t *testing.T) {
	b := newTab(t)
	var got struct {
		Names       []string
		Columns     []map[string]string
		Rows        [][]*string
		Stats       map[string]any
		DefaultRows int
		Failures    []string
	}
	b.eval(&got, `async (base64) => {
		const bytes = Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));
		const names = await lakeglass.open(new Set([new File([bytes], "made.parquet")]));
		const result = await lakeglass.query("SELECT id, nullif(city, 'Oslo') AS city FROM made", {offset: 1, limit: 2});
		const calls = [
			lakeglass.query("SELECT nothing FROM made"),
			lakeglass.query("SELECT 1", {limit: -1}),
			lakeglass.query("SELECT 1", {signal: AbortSignal.abort()}),
			lakeglass.open([new File([], "void.parquet")]),
		];
		const failures = await Promise.all(calls.map((call) => call.then(() => "no error", (error) => error.name)));
		return {names, ...result, failures, defaultRows: (await lakeglass.query("SELECT id FROM made")).rows.length};
	}`, base64.StdEncoding.EncodeToString(encode(t, orders(1, 1500))))
	equal(t, "names", got.Names, []string{"made"})
	equal(t, "columns", got.Columns, []map[string]string{{"name": "id", "type": "bigint"}, {"name": "city", "type": "string"}})
	equal(t, "rows", got.Rows, [][]*string{{new("2"), new("Quito")}, {new("3"), nil}})
	equal(t, "rows without a limit", got.DefaultRows, 1000)
	equal(t, "failures", got.Failures, []string{"EngineError", "RangeError", "AbortError", "EngineError"})
	for _, name := range []string{"rows", "bytesRead", "filesRead", "filesSkipped", "fromMetadata", "elapsedMs"} {
		if got.Stats[name] == nil {
			t.Errorf("stats lack %s: %v", name, got.Stats)
		}
	}
	showsOrders(t, b.awaitTable("made"), orders(1, 1500))
}
