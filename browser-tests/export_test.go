package browser_test

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/go-rod/rod/lib/proto"

	"lakeglass/explore"
	"lakeglass/explore/export"
	"lakeglass/explore/store/disk"
	"lakeglass/internal/connectors"
)

func (b *tab) startExport(format export.Format) {
	b.t.Helper()
	b.click(shown+"button", "Export")
	b.clickOn(b.find(".export-dialog [data-format="+string(format)+"]", ""), proto.InputMouseButtonLeft)
}

// download exports what is on show, and returns the path of the file under the name that the page gave it.
func (b *tab) download(format export.Format) string {
	b.t.Helper()
	return b.downloadBy(func() { b.startExport(format) })
}

func (b *tab) dismissNotices() {
	b.eval(nil, `() => document.getElementById("notices").replaceChildren()`)
}

func fileText(t *testing.T, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	check(t, err)
	return string(content)
}

// asCSV is the native engine's answer to a statement over a file named t.
func asCSV(t *testing.T, path, statement string) string {
	t.Helper()
	session := explore.NewSession(explore.Options{}, connectors.With(disk.New())...)
	defer session.Close()
	_, err := session.Open(t.Context(), "t", path)
	check(t, err)
	result, err := session.Query(t.Context(), statement)
	check(t, err)
	var text strings.Builder
	_, err = export.Write(t.Context(), &text, result, export.CSV)
	check(t, err)
	return text.String()
}

func TestEachFormatDownloadsAllRowsOfTheView(t *testing.T) {
	source := ordersFile(t)
	b := staticSiteTab(t)
	b.open(source, "orders")
	b.filter("city", "is", "Lima")
	b.answer()
	b.sortBy("id")
	b.answer()
	b.sortBy("id")
	b.answer()
	want := asCSV(t, source, "SELECT * FROM t WHERE city = 'Lima' ORDER BY id DESC")
	for format, name := range map[export.Format]string{
		export.CSV: "orders.csv", export.JSONLines: "orders.jsonl", export.Parquet: "orders.parquet",
		export.Vortex: "orders.vortex", export.Arrow: "orders.arrows", export.XLSX: "orders.xlsx",
	} {
		path := b.download(format)
		equal(t, "the name", filepath.Base(path), name)
		equal(t, name, asCSV(t, path, "SELECT * FROM t") == want, true)
	}
}

func TestExportOfAQueryGuardsAndReports(t *testing.T) {
	b := newTab(t)
	b.open(ordersFile(t), "orders")
	b.runSQL("SELECT '=1+1' AS note, -5 AS n, 9007199254740993 AS id")
	b.answer()
	equal(t, "guarded", fileText(t, b.download(export.CSV)), "note,n,id\n'=1+1,-5,9007199254740993\n")
	contains(t, b.awaitAlert("query.csv"), "Exported 1 row", "An apostrophe was put before 1 value")
	b.dismissNotices()
	b.click(shown+"button", "Export")
	b.click(".export-dialog label", "Guard against formulas")
	b.click("[role=tab]", "SQL")
	equal(t, "unguarded", fileText(t, b.download(export.CSV)), "note,n,id\n=1+1,-5,9007199254740993\n")

	b.download(export.XLSX)
	contains(t, b.awaitAlert("query.xlsx"), "15 digits", `1 in "id"`)
	b.dismissNotices()
	b.runSQL("SELECT repeat('x', 40000) AS essay")
	b.answer()
	b.startExport(export.XLSX)
	contains(t, b.awaitAlert("was not exported"), `column "essay"`, "32767")
}

func TestExportOfChanges(t *testing.T) {
	dir := ledger(t, t.TempDir()).dir
	b := newTab(t)
	b.open(dir, "ledger")
	b.click("[role=tab]", "History")
	b.follow("[aria-label='Changes of commit 3']", "")
	b.awaitView("Changes", "DELETE")
	path := b.download(export.Parquet)
	equal(t, "the name", filepath.Base(path), "ledger-changes.parquet")
	const columns = "SELECT id, city, _change_type, _commit_version FROM t"
	equal(t, "the changes", asCSV(t, path, columns+" ORDER BY id"), asCSV(t, dir, columns+" CHANGES FROM VERSION 3 TO VERSION 3 ORDER BY id"))
}

func TestALargeExportGoesThroughStorage(t *testing.T) {
	b := newTab(t)
	b.open(ordersFile(t), "orders")
	const statement = "SELECT id, repeat(city, 5000) AS padding FROM orders LIMIT 900"
	b.runSQL(statement)
	b.answer()
	got, err := os.ReadFile(b.download(export.CSV))
	check(t, err)
	if want := asCSV(t, ordersFile(t), strings.Replace(statement, "orders", "t", 1)); len(got) < 17<<20 || !bytes.Equal(got, []byte(want)) {
		t.Errorf("got %d bytes, want %d", len(got), len(want))
	}
	var stored int
	b.eval(&stored, `async () => (await Array.fromAsync((await navigator.storage.getDirectory()).keys())).length`)
	equal(t, "files in storage", stored, 1)
}

func TestAnExportStartsAgainInTheFullEngine(t *testing.T) {
	source := ordersFile(t)
	b := newTab(t)
	b.open(source, "orders")
	b.runSQL("SELECT id, repeat(city, 5000) AS padding FROM orders LIMIT 1500")
	b.answer()
	// Halfway, the export asks for storage. It gets that only once the engine has changed.
	b.eval(nil, `(sql) => {
		navigator.storage.getDirectory = async () => {
			delete navigator.storage.getDirectory;
			await lakeglass.query(sql);
			return navigator.storage.getDirectory();
		};
	}`, fullOnly)
	equal(t, "the build before", b.build(), "lean")
	equal(t, "the rows", asCSV(t, b.download(export.Arrow), "SELECT count(*), sum(id) FROM t"), "count(*),sum(id)\n1500,1125750\n")
	equal(t, "the build after", b.build(), "full")
}

func TestAnExportOutlivesItsViewUntilCancelled(t *testing.T) {
	b := newTab(t)
	b.open(billionFile(t), "billion")
	b.startExport(export.Parquet)
	b.find(".export-work", `\d,\d+ rows`)
	b.drop(ordersFile(t))
	b.cell("Lima")
	var before string
	b.eval(&before, `() => document.querySelector(".export-work .hint").textContent`)
	b.find(".export-work .hint", "^(?!"+before+")")
	b.click(".export-work button", "Cancel")
	b.eval(nil, `async () => { while (document.querySelector(".export-work")) await new Promise(requestAnimationFrame) }`)
	var notices int
	b.eval(&notices, `() => document.querySelectorAll(".notice.failure").length`)
	equal(t, "failures", notices, 0)
	equal(t, "the next export", strings.Count(fileText(t, b.download(export.JSONLines)), "\n"), orderCount)
}
