package browser_test

import (
	"encoding/csv"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/go-rod/rod/lib/input"
	"github.com/go-rod/rod/lib/proto"
	"github.com/parquet-go/parquet-go"

	"lakeglass/explore/export"
)

// hostile means something in HTML, SQL, a link, a pattern and a template. It has no slash or dot, so that it can name a file.
const hostile = `"><x-hostile>&amp;'` + "`" + `\%_,:p#?${x});--`

// A spreadsheet would run each of these.
const (
	hostileTable, hostileOther       = "=t" + hostile, "=o" + hostile
	hostileText, hostileNumber       = "=c" + hostile, "@n" + hostile
	hostileOld, hostileNew, hostileB = "=old" + hostile, "=new" + hostile, "+b" + hostile
	hostileMessage, hostileFile      = "-m" + hostile, "=f" + hostile + ".parquet"
)

// hostileRows are three, of which only the first differs between versions.
func hostileRows(t *testing.T, first string) []byte {
	t.Helper()
	rows := []object{{hostileText: first, hostileNumber: 1}, {hostileText: hostileB, hostileNumber: 2}, {hostileText: hostileB, hostileNumber: 3}}
	return encode(t, rows, parquet.NewSchema("", parquet.Group{hostileText: parquet.String(), hostileNumber: parquet.Int(64)}))
}

func hostileDelta(t *testing.T) string {
	t.Helper()
	d := newDeltaTable(t, filepath.Join(t.TempDir(), hostileTable))
	schema := metadataAction(nil, object{hostileMessage: hostileMessage}, field(hostileText, "string", object{"comment": hostileMessage}), field(hostileNumber, "long", object{}))
	d.commit("CREATE TABLE", protocolAction(), schema, d.add("a.parquet", 3, hostileRows(t, hostileOld)))
	d.commit(hostileMessage, removeAction("a.parquet"), d.add(hostileFile, 3, hostileRows(t, hostileNew)))
	return d.dir
}

func backticked(name string) string { return "`" + strings.ReplaceAll(name, "`", "``") + "`" }

// shows waits for an element that holds some text just as it is.
func (b *tab) shows(selector, text string) {
	b.t.Helper()
	b.find(selector, regexp.QuoteMeta(text))
}

func TestHostileNamesAndValuesStayText(t *testing.T) {
	b := blankTab(t, proto.TargetCreateBrowserContext{})
	// The browser builds this element wherever markup is parsed, in a shadow root too, and any error fails the test.
	_, err := b.page.EvalOnNewDocument(`customElements.define("x-hostile", class extends HTMLElement {
		connectedCallback() { console.error("text became markup in " + this.parentElement?.outerHTML.slice(0, 300)); }
	})`)
	check(t, err)
	b.load(server.URL)
	b.open(hostileDelta(t), hostileTable)
	var title string
	b.eval(&title, `() => document.title`)
	equal(t, "the title", title, hostileTable+" · Lakeglass")

	for i, visit := range []func(*tab){hostileInData, hostileInSummaries, hostileInColumns, hostileInSQL, hostileInHistory, hostileInLayout, hostileInOtherTables} {
		visit(b)
		if *screenshots != "" {
			writeFile(t, *screenshots, "hostile/"+asJSON(i)+".png", b.picture("light"))
		}
	}
}

func hostileInData(b *tab) {
	t, s := b.t, b.answer()
	equal(t, "the headers", s.Headers, []string{hostileText + " string", hostileNumber + " bigint"})
	equal(t, "the rows", s.Rows, [][]string{{hostileNew, "1"}, {hostileB, "2"}, {hostileB, "3"}})
	b.click("#tables .unfold", "")
	b.shows(".column-entry", hostileNumber)

	b.click(shown+"[role=gridcell]", hostileNew)
	b.press(input.Enter)
	b.shows(".viewer .name", hostileNumber)
	b.shows(".viewer pre", hostileNew)
	b.shows(".viewer .row-origin", hostileFile)
	b.press(input.Escape)

	guarded := [][]string{{"'" + hostileText, "'" + hostileNumber}, {"'" + hostileNew, "1"}, {"'" + hostileB, "2"}, {"'" + hostileB, "3"}}
	cells := func(text string, separator rune) [][]string {
		reader := csv.NewReader(strings.NewReader(text))
		reader.Comma = separator
		records, err := reader.ReadAll()
		check(t, err)
		return records
	}
	b.press(input.ControlLeft, input.KeyA)
	equal(t, "the clipboard", cells(b.copied(func() { b.press(input.ControlLeft, input.KeyC) }), '\t'), guarded)
	path := b.download(export.CSV)
	equal(t, "the export", cells(fileText(t, path), ','), guarded)
	if name := filepath.Base(path); !strings.HasSuffix(name, ".csv") || !strings.Contains(name, "x-hostile") || strings.ContainsAny(name, `<>"\`) {
		t.Errorf("the download is named %q", name)
	}
	b.warned("An apostrophe")

	b.clickOn(b.cell(regexp.QuoteMeta(hostileB)), proto.InputMouseButtonRight)
	b.click("[role=menuitem]", "Keep rows with this value")
	b.awaitChipped(hostileTable, 2)
	b.filter(hostileText, "contains, in any case", strings.ToUpper(hostile))
	b.columnMenu(hostileNumber, "Sort descending")
	b.click(shown+".row-search input", "")
	b.write(hostile)
	b.press(input.Enter)
	b.shows(".grid mark", hostile)
	want := [][]string{{hostileB, "3"}, {hostileB, "2"}}
	s = b.answer()
	equal(t, "the filtered rows", s.Rows, want)
	contains(t, s.Chips[0], backticked(hostileText))

	b.load(server.URL + b.awaitFragment("search="))
	b.drop(hostileDelta(t))
	equal(t, "the rows of the link", b.await("the link's view", func(now screen) bool { return now.settled() && len(now.Chips) == len(s.Chips) }).Rows, want)
	b.click(shown+".chips button", "Clear")
	b.answer()
}

func hostileInSummaries(b *tab) {
	b.pick("Group", hostileNumber)
	b.answer()
	b.pick("Aggregate", hostileNumber)
	b.click("[role=menuitem]", "Sum")
	b.answer()
	b.pick("Pivot", hostileText)
	b.header(hostileB + ": sum_" + hostileNumber)
	b.columnMenu(hostileNumber, "Sort ascending")
	equal(b.t, "the pivot's first row", b.answer().Rows[0][:4], []string{"1", "1", "1", "NULL"})
	b.click(shown+".chips button", "Clear")
	b.answer()
}

func hostileInColumns(b *tab) {
	b.click("[role=tab]", "Columns")
	equal(b.t, "the bars", b.profileOf(hostileText).Bars, [][2]any{{hostileB, 2.0}, {hostileNew, 1.0}})
	b.shows(".schema .stated", hostileMessage)
	b.click(".schema .opener", "")
	b.click(".top-values button", hostileNew)
	b.find(".profiled-rows", "^1 matching row$")
	b.click(shown+".chip .icon-button", "")
	b.click(".comparison button", "Compare versions")
	b.find(".profile-question", "")
	b.press(input.Enter)
	b.shows(".schema .other .legend", hostileOld)
}

func hostileInSQL(b *tab) {
	b.click("[role=tab]", "SQL")
	b.writeSQL("SELECT * FROM ")
	b.press(input.ControlLeft, input.Space)
	b.completes("", hostileTable)
	b.write(" ORDER BY ")
	b.press(input.ControlLeft, input.Space)
	b.completes("", hostileNumber)
	equal(b.t, "the statement", b.statement(), "SELECT * FROM "+backticked(hostileTable)+" ORDER BY "+backticked(hostileNumber))
	b.press(input.ControlLeft, input.Enter)
	equal(b.t, "the rows", b.answer().Rows, [][]string{{hostileNew, "1"}, {hostileB, "2"}, {hostileB, "3"}})

	b.click(".sql-foot button", "Chart")
	b.setChart("summary", "Sum")
	series := "sum(" + hostileNumber + ") "
	equal(b.t, "the chart", b.charted("in 2 groups"), []string{series + hostileB + " 5", series + hostileNew + " 1"})
	b.click(".sql-foot button", "Plan")
	b.shows(".plan-step", "<x-hostile>&amp;")
	b.click(".sql-foot button", "Rows")
	b.click(".sql-head button", "Recent")
	b.shows(".library-entry", backticked(hostileTable))
	b.press(input.Escape)

	b.runSQL("SELECT CAST(" + backticked(hostileText) + " AS int) FROM " + backticked(hostileTable))
	b.awaitAlert("<x-hostile>&amp;")
}

func hostileInHistory(b *tab) {
	b.click("[role=tab]", "History")
	contains(b.t, b.awaitView("History", "CREATE TABLE"), hostileMessage)
	b.follow("[aria-label='Changes of commit 1']", "")
	contains(b.t, b.awaitView("Changes", "inserted"), hostileMessage, hostileText, hostileOld, hostileNew)
	b.follow("a", "Open as query")
	equal(b.t, "the changes", b.answer().Total, 2)
	b.click("[role=tab]", "Data")
	b.showRowHistory(regexp.QuoteMeta(hostileNew))
	contains(b.t, b.awaitView("Changes", "Commits that touched it"), hostileMessage, hostileNew)
}

func hostileInLayout(b *tab) {
	b.click("[role=tab]", "Layout")
	b.awaitView("Layout", "Where the bytes go")
	equal(b.t, "the columns", b.cellsOf("Column"), []string{hostileText, hostileNumber})
	b.follow(".sheet .link", hostileText)
	contains(b.t, b.awaitView("Layout", "Column chunks"), hostileFile, hostileB)
	b.follow(".sheet .link", "")
	contains(b.t, b.awaitView("Layout", "Pages"), hostileText+" in row group 0")
}

func hostileInOtherTables(b *tab) {
	dir := b.t.TempDir()
	b.drop(writeFile(b.t, dir, hostileFile, []byte("PAR1 and no more")))
	b.warned(hostileFile)

	b.query("CREATE TEMPORARY VIEW needy AS SELECT * FROM " + backticked(hostileTable))
	b.open(writeFile(b.t, dir, hostileOther+".parquet", hostileRows(b.t, hostileOld)), hostileOther)
	b.click("[role=tab]", "Changes")
	b.follow(".key-picker summary", hostileText)
	b.follow(".key-columns label", hostileText)
	b.follow(".key-columns label", hostileNumber)
	b.follow(".key-picker .primary", "Compare")
	contains(b.t, b.awaitView("Changes", "1 difference"), "From "+hostileTable+" to "+hostileOther)
	b.follow(".tallies a", hostileText)
	b.awaitView("Changes", "1 row in which")
	equal(b.t, "the marked cells", b.texts(".sheet :is(del, ins)"), []string{hostileNew, hostileOld})

	b.command("show " + hostileTable)
	b.awaitTable(hostileTable)
	b.copyLink()
	b.shows(".link-dialog", "needs the folder "+hostileTable)
	b.click(".link-dialog button", "Guest link")
	b.shows("dialog h2", hostileTable)
	b.press(input.Escape)
	b.command("close " + hostileTable)
	b.shows("#tables .summary", "Needs the table "+hostileTable)
}
