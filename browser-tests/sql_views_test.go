package browser_test

import (
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/go-rod/rod/lib/input"
	"github.com/go-rod/rod/lib/proto"
)

// stored is all of the profile's local storage.
func (b *tab) stored() (items map[string]string) {
	b.t.Helper()
	b.eval(&items, `() => Object.fromEntries(Object.entries(localStorage))`)
	return items
}

func (b *tab) awaitListed(names ...string) {
	b.t.Helper()
	check(b.t, proto.PageBringToFront{}.Call(b.page))
	b.await("the list "+asJSON(names), func(s screen) bool { return slices.Equal(s.Tables, names) })
}

func smallOrders(t *testing.T) string {
	t.Helper()
	return writeFile(t, t.TempDir(), "orders.parquet", encode(t, orders(1, 100)))
}

func TestViewsOpenLikeTablesAndOutliveAReload(t *testing.T) {
	b, file := newTab(t), smallOrders(t)
	b.open(file, "orders")
	b.runSQL("CREATE VIEW early AS SELECT * FROM orders WHERE id <= 10")
	equal(t, "the answer", b.answer().Rows, [][]string{{"Created the view early."}})
	b.query("CREATE TEMPORARY VIEW brief AS SELECT max(id) FROM early")
	b.awaitListed("orders", "brief", "early")

	b.killWorker()
	equal(t, "a temporary view after a restart", b.query("SELECT * FROM brief").Rows, [][]string{{"10"}})

	b.click("#tables button", "early")
	b.click("[role=tab]", "Data")
	showsOrders(t, b.awaitTable("early"), orders(1, 10))
	b.query("CREATE OR REPLACE VIEW early AS SELECT * FROM orders WHERE id <= 20")
	showsOrders(t, b.await("the new rows", func(s screen) bool { return s.Total == 20 && s.settled() }), orders(1, 20))
	b.filter("id", "is", "12")
	link := b.await("the filter in the address", func(s screen) bool { return s.Total == 1 && s.settled() }).Fragment

	b.load(server.URL + link)
	b.awaitListed("early")
	b.find("#tables .summary", "^Needs the table orders$")
	b.find(".link-request h2", "needs the table orders")
	contains(t, b.refusal("SELECT * FROM early"), "the view early", `no table "orders"`)
	showsOrders(t, b.open(file, "early"), orders(12, 1))

	b.pointAt(b.find("#tables button", "^early"))
	b.click("[aria-label='Drop the view early']", "")
	b.awaitListed("orders")
	contains(t, b.refusal("SELECT * FROM early"), `no table "early"`)
	equal(t, "stored views after the drop", len(b.storedUnder("lakeglass.view.")), 0)
	b.click(".notice button", "Undo")
	equal(t, "rows after Undo", b.query("SELECT count(*) FROM early").Rows, [][]string{{"20"}})
	equal(t, "stored views after Undo", len(b.storedUnder("lakeglass.view.")), 1)
}

// Every later release must read this text.
func TestSavedViewsKeepTheirFormat(t *testing.T) {
	const (
		saved = `{"format":1,"name":"Big","columns":["n"],"query":"SELECT 41 + 1"}`
		newer = `{"format":2,"name":"later","body":{}}`
	)
	b := newTab(t)
	b.query("CREATE VIEW Big (n) AS SELECT 41 + 1")
	equal(t, "storage", b.stored(), map[string]string{"lakeglass.view.big": saved})

	b.eval(nil, `newer => localStorage.setItem("lakeglass.view.later", newer)`, newer)
	b.load(server.URL)
	b.awaitAlert("1 saved view that this release cannot read")
	equal(t, "the saved view", b.query("SELECT n FROM big").Rows, [][]string{{"42"}})
	b.query("CREATE VIEW later AS SELECT 1")
	b.awaitAlert("a newer Lakeglass has saved a view of that name")
	b.query("DROP VIEW later")
	equal(t, "storage", b.stored(), map[string]string{"lakeglass.view.big": saved, "lakeglass.view.later": newer})
}

func TestTabsShareTheirSavedViews(t *testing.T) {
	first := newTab(t)
	second := first.sibling(server.URL)
	second.query("CREATE TEMPORARY VIEW a AS SELECT 'second'")
	first.query("CREATE VIEW a AS SELECT 'first'")
	second.query("CREATE VIEW b AS SELECT 2")
	first.query("CREATE VIEW c AS SELECT 3")
	first.awaitListed("a", "b", "c")
	second.awaitListed("a", "b", "c")

	equal(t, "a temporary view before a saved one", second.query("SELECT * FROM a").Rows, [][]string{{"second"}})
	second.query("DROP VIEW a")
	equal(t, "the saved view behind it", second.query("SELECT * FROM a").Rows, [][]string{{"first"}})
	second.query("DROP VIEW c")
	first.awaitListed("a", "b")
	first.load(server.URL)
	first.awaitListed("a", "b")
}

func TestViewsChangeOnlyWhenAsked(t *testing.T) {
	b := newTab(t)
	b.open(smallOrders(t), "orders")
	b.query("CREATE VIEW kept AS SELECT 1")
	b.eval(nil, `fragment => { location.hash = fragment; }`, "table=orders&sql="+url.QueryEscape("DROP VIEW kept"))
	b.find(shown+".blank", "has not been run")
	b.awaitListed("orders", "kept")
	b.click("#run-sql", "Run")
	b.awaitListed("orders")

	// The grid holds only the start of so long an answer, so the viewer makes the new engine give it again.
	name := strings.Repeat("v", 300)
	b.runSQL("CREATE VIEW " + name + " AS SELECT 1")
	b.answer()
	b.query("DROP VIEW " + name)
	b.killWorker()
	b.click(shown+"[role=gridcell]", "Created")
	b.press(input.Enter)
	b.find(shown+".viewer", name+`\.`)
	equal(t, "views after a replay", len(b.query("SHOW VIEWS").Rows), 0)
}

func TestLinkedQueryWaitsForItsOtherTable(t *testing.T) {
	dir := t.TempDir()
	first, second := writeFile(t, dir, "a.parquet", encode(t, orders(1, 3))), writeFile(t, dir, "b.parquet", encode(t, orders(11, 10)))
	b := openTab(t, server.URL+"#table=a&file=a.parquet&sql=SELECT+*+FROM+b&result-filter=id,gt,15", proto.TargetCreateBrowserContext{})
	b.drop(first)
	b.awaitAlert(`no table "b"`)
	b.drop(second)
	showsOrders(t, b.await("the rows", func(s screen) bool { return s.Total == 5 && s.settled() }), orders(16, 5))
	equal(t, "messages", b.look().Alerts, []string{})
}

func TestNamedParameters(t *testing.T) {
	b, file := newTab(t), smallOrders(t)
	b.open(file, "orders")
	var result struct {
		Columns []struct{ Type string }
		Rows    [][]*string
	}
	b.eval(&result, `() => lakeglass.query("SELECT :s, :b, :i, :f, :big, :t, :d, :none IS NULL", {parameters: {
		s: "it's", b: true, i: -3, f: 0.5, big: 9007199254740993n, t: new Date(1500), d: {type: "decimal(10,2)", text: "1.5"}, none: null}})`)
	equal(t, "values", asJSON(result.Rows), `[["it's","true","-3","0.5","9007199254740993","1970-01-01T00:00:01.5Z","1.50","true"]]`)
	equal(t, "the types of numbers", asJSON(result.Columns[2:5]), `[{"Type":"bigint"},{"Type":"double"},{"Type":"bigint"}]`)
	var failure string
	b.eval(&failure, `() => lakeglass.query("SELECT :a", {parameters: {a: [1]}}).catch(String)`)
	contains(t, failure, "TypeError", `"a"`)

	b.runSQL("SELECT * FROM orders WHERE id > :after AND city <> ':no'")
	b.awaitAlert("no value was given for the parameter :after")
	b.write("95")
	b.press(input.Enter)
	showsOrders(t, b.await("the rows", func(s screen) bool { return s.Total == 5 && s.settled() }), orders(96, 5))
	b.filter("id", "is", "97")
	link := b.await("the filter", func(s screen) bool { return s.Total == 1 && s.settled() }).Fragment
	contains(t, link, "parameter=after,95")

	b.load(server.URL + link)
	b.drop(file)
	b.find("#sql", "")
	showsOrders(t, b.await("the link's rows", func(s screen) bool { return s.Total == 1 && s.settled() }), orders(97, 1))
}
