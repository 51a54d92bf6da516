package browser_test

import (
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/go-rod/rod/lib/input"
	"github.com/go-rod/rod/lib/proto"
)

// awaitView waits until the History or Changes tab has finished a view whose text matches a pattern.
func (b *tab) awaitView(tab, pattern string) string {
	b.t.Helper()
	b.find("[role=tab][aria-selected=true]", "^"+tab+"$")
	text, err := b.find(shown+"[aria-busy=false] > .lake-view", pattern).Text()
	check(b.t, err)
	return text
}

func (b *tab) texts(selector string) (texts []string) {
	b.t.Helper()
	b.eval(&texts, `(selector) => [...document.querySelectorAll(selector)].map((each) => each.textContent.trim().replace(/\s+/g, " "))`, shown+selector)
	return texts
}

// follow scrolls to a link of a view and clicks it.
func (b *tab) follow(selector, text string) {
	b.t.Helper()
	b.reach(shown+selector, regexp.QuoteMeta(text))
}

func (b *tab) showRowHistory(cell string) {
	b.t.Helper()
	b.clickOn(b.find(shown+"[role=gridcell]", "^"+cell+"$"), proto.InputMouseButtonRight)
	b.click("[role=menuitem]", "Show this row's history")
}

func TestHistoryOpensAVersionWithFiltersKept(t *testing.T) {
	b := newTab(t)
	b.open(ledger(t, t.TempDir()).dir, "ledger")
	b.filter("city", "is", "Lima")
	b.answer()
	b.click("[role=tab]", "History")
	b.awaitView("History", "CREATE TABLE")
	equal(t, "operations", b.texts(".timeline .what strong"), []string{"DELETE", "UPDATE", "WRITE", "CREATE TABLE"})

	b.follow(".timeline a[data-version]", "1")
	showsOrders(t, b.awaitVersion(1), inCity(ledgerAt(1), "Lima"))
}

func TestChangesFromHistoryToQueryAndBack(t *testing.T) {
	b := newTab(t)
	b.open(ledger(t, t.TempDir()).dir, "ledger")
	b.click("[role=tab]", "History")
	b.follow("[aria-label='Changes of commit 2']", "")
	b.awaitView("Changes", "UPDATE")
	equal(t, "totals without a key", b.texts(".totals strong"), []string{"1", "0", "1"})

	b.follow("a", "Match rows by id")
	b.awaitView("Changes", "Columns that changed")
	equal(t, "totals", b.texts(".totals strong"), []string{"0", "1", "0"})
	equal(t, "the old and the new value", b.texts(".changes :is(del, ins)"), []string{orders(7, 1)[0].text()[2], "4242"})

	b.follow("a", "Open as query")
	s := b.answer()
	equal(t, "rows", s.Total, 2)
	contains(t, asJSON(s.Rows), "update_preimage", "4242")

	b.click("[role=tab]", "Changes")
	check(t, b.find(shown+"input[name=to]", "").SelectAllText())
	b.write("3")
	b.press(input.Enter)
	b.awaitView("Changes", "DELETE")
	equal(t, "totals of two commits", b.texts(".totals strong"), []string{"0", "1", "50"})

	b.click("#versions button", "Back")
	b.awaitView("Changes", "Older commit")
	equal(t, "totals after a step back", b.texts(".totals strong"), []string{"0", "1", "0"})
	b.click("#versions button", "Back")
	b.click("#versions button", "Back to History")
	b.awaitView("History", "CREATE TABLE")
}

func TestRowHistoryFromTheGrid(t *testing.T) {
	b := newTab(t)
	b.click("#open-sample", "Open the sample")
	b.awaitTable("lake_readings")
	b.filter("reading_id", "is", "3")
	b.answer()
	touches := []string{"Commit 1, WRITE", "Commit 4, UPDATE", "Commit 22, MERGE"}
	b.showRowHistory("3")
	b.awaitView("Changes", "Commits that touched it")
	equal(t, "commits", b.texts(".events a"), touches)

	// From an earlier version, where the row has other values, by the toolbar.
	b.click("#versions button", "Back to Data")
	b.goToVersion(2)
	b.awaitVersion(2)
	b.click(shown+".toolbar button", "Row history")
	b.awaitView("Changes", `In version 2\D`)
	equal(t, "commits", b.texts(".events a"), touches)

	b.click("#versions button", "Back to Data")
	b.goToVersion(13)
	b.awaitVersion(13)
	b.click("#versions button", "What changed")
	b.awaitView("Changes", "Prepare the June report")
	equal(t, "totals", b.texts(".totals strong"), []string{"0", "8,640", "0"})
}

func TestViewsFollowTheTableAndItsCommits(t *testing.T) {
	b, d := newTab(t), ledger(t, t.TempDir())
	b.open(ordersFile(t), "orders")
	b.open(d.dir, "ledger")
	b.click("[role=tab]", "History")
	b.awaitView("History", "CREATE TABLE")
	b.click("#tables button", "orders")
	b.find(shown+".blank", "^orders has no history")

	b.click("#tables button", "ledger")
	b.awaitView("History", "CREATE TABLE")
	d.commit("<img src=x>", removeAction("c.parquet"))
	b.click("#versions button", "Refresh")
	b.awaitView("History", "<img src=x>")
}

func TestLinksFromTheServersViews(t *testing.T) {
	b := servedTab(t, ordersFile(t), ledger(t, t.TempDir()).dir)
	home, _, _ := strings.Cut(b.page.MustInfo().URL, "#")
	check(t, b.page.Navigate(home+"tables/ledger/history"))
	b.click(".timeline a.version", "1")
	b.find("#table-heading h1", "^ledger$")
	showsOrders(t, b.awaitVersion(1), ledgerAt(1))

	// The page is open by now, and only its fragment changes.
	b.eval(nil, `(link) => { location.hash = link; }`, url.Values{"table": {"orders"}, "sql": {"SELECT 1 + 1, 'a&b'"}}.Encode())
	b.find(shown+"[role=gridcell]", "^a&b$")
	equal(t, "the table", b.answer().Table, "orders")
	b.eval(nil, `() => { location.hash = "table=absent"; }`)
	b.awaitAlert(`"absent", which is not open`)
}

func TestNoRequestCarriesATablesHistory(t *testing.T) {
	const secret = "tangerine"
	d := newDeltaTable(t, filepath.Join(t.TempDir(), secret))
	rows := orders(1, 20)
	d.commit("CREATE TABLE", protocolAction(), orderSchema(), d.add("a.parquet", 20, encode(t, rows)))
	rows[6].City = secret
	d.commit("UPDATE", removeAction("a.parquet"), d.add("b.parquet", 20, encode(t, rows)))
	b, tap := tappedTab(t)
	b.open(d.dir, secret)
	if strings.Contains(asJSON(tap.urls()), "views") {
		t.Errorf("the views loaded before their first use: %q", tap.urls())
	}
	b.showRowHistory(secret)
	b.awaitView("Changes", "Commit 1, UPDATE")
	b.follow("a", "Table history")
	b.follow("form button", "Compare")
	b.awaitView("Changes", "inserted")
	b.follow("a", "Open as query")
	contains(t, asJSON(b.answer().Rows), secret)

	tap.heardOnlyOwnFiles(t, secret)
	sent, _, _ := strings.Cut(b.page.MustInfo().URL, "#")
	equal(t, "the part of the address that a reload would send", sent, server.URL)
}

func TestLongDiffLeavesThePageUsable(t *testing.T) {
	data, err := os.ReadFile(billionFile(t))
	check(t, err)
	d := newDeltaTable(t, filepath.Join(t.TempDir(), "rewritten"))
	d.commit("CREATE TABLE", protocolAction(), metadataAction(nil, object{}, field("n", "long", object{})), d.add("a.parquet", billion, data))
	d.commit("UPDATE", removeAction("a.parquet"), d.add("b.parquet", billion, data))
	b := openTab(t, server.URL+"?workers=2", proto.TargetCreateBrowserContext{})
	b.open(d.dir, "rewritten")
	b.click("[role=tab]", "History")
	b.awaitView("History", "CREATE TABLE")
	b.follow("[aria-label='Changes of commit 1']", "")
	b.find(shown+".work progress[value]", "")

	// Two billion rows take minutes to compare. The grid answers meanwhile.
	b.click("[role=tab]", "Data")
	b.goToRow(123_456_789)
	b.await("a far row", func(s screen) bool { return s.Active == billionValue(123_456_789) })
	b.click("[role=tab]", "Changes")
	b.click(shown+".work button", "Cancel")
	b.click(shown+".blank button", "Run again")
	b.find(shown+".work", "Cancel")
	b.press(input.Escape)
	b.find(shown+".blank", "^Cancelled")

	b.click("#versions button", "Back to History")
	b.follow("[aria-label='Details of version 1']", "")
	b.awaitView("History", "Version 1")
	equal(t, "diagnostics", b.diagnostics(), diagnostics{Workers: 2})
}
