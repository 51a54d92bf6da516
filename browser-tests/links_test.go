package browser_test

import (
	"cmp"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/go-rod/rod/lib/input"
)

// copyLink opens the dialog and returns the link in its field. The dialog stays open.
func (b *tab) copyLink() string {
	b.t.Helper()
	b.click("#copy-link", "Copy link")
	return b.linkIn("Link")
}

func (b *tab) linkIn(label string) string {
	b.t.Helper()
	value, err := b.find("input[aria-label='"+label+"']", "").Property("value")
	check(b.t, err)
	return value.Str()
}

// goTo changes the fragment of the open page, as pasting a link into its address bar does.
func (b *tab) goTo(fragment string) {
	b.t.Helper()
	b.eval(nil, `(fragment) => new Promise((resolve) => {
		addEventListener("hashchange", () => resolve(), {once: true});
		location.hash = fragment;
	})`, fragment)
}

// travel goes through the browser's history: -1 is Back.
func (b *tab) travel(steps int) {
	b.t.Helper()
	b.eval(nil, `(steps) => new Promise((resolve) => {
		addEventListener("popstate", () => resolve(), {once: true});
		history.go(steps);
	})`, steps)
}

func (b *tab) awaitFragment(part string) string {
	b.t.Helper()
	return b.await("an address with "+part, func(s screen) bool { return strings.Contains(s.Fragment, part) }).Fragment
}

func (b *tab) dismissAlerts() {
	b.t.Helper()
	b.eval(nil, `() => document.querySelectorAll("[role=alert] [aria-label=Dismiss]").forEach((each) => each.click())`)
}

// warned waits for a message that holds text, and dismisses it.
func (b *tab) warned(text string) string {
	b.t.Helper()
	message := b.awaitAlert(text)
	b.dismissAlerts()
	return message
}

func byIDDescending(rows []order) []order {
	slices.SortFunc(rows, func(a, b order) int { return cmp.Compare(b.ID, a.ID) })
	return rows
}

func TestAddressFollowsThePageAndBackRetracesIt(t *testing.T) {
	b := servedTab(t, ledger(t, t.TempDir()).dir)
	b.awaitTable("ledger")
	equal(t, "the first address", b.awaitFragment("ledger"), "#v=1&table=ledger")
	b.goToVersion(1)
	b.awaitVersion(1)
	b.filter("city", "is", "Oslo")
	b.answer()
	b.columnMenu("id", "Sort descending")
	b.answer()
	b.goToRow(40)
	b.press(input.ArrowDown)
	const sorted = "#v=1&table=ledger&more&version=1&filter=city,eq,Oslo&sort=id,desc&row=41&end"
	equal(t, "the address", b.awaitFragment("row=41"), sorted)
	b.click("#versions button", "What changed")
	b.awaitView("Changes", "WRITE")
	b.runSQL("SELECT id FROM ledger WHERE id < 4")
	b.answer()
	b.columnMenu("id", "Sort descending")
	b.awaitFragment("result-sort=id,desc")

	// The SQL tab, its statement and its sort were a step each. Moving the row was none.
	b.travel(-3)
	b.awaitView("Changes", "WRITE")
	oslo := byIDDescending(inCity(ledgerAt(1), "Oslo"))
	b.travel(-1)
	showsOrders(t, b.await("row 41", func(s screen) bool { return s.Active == oslo[40].text()[0] && s.settled() }), oslo)
	b.travel(-1)
	showsOrders(t, b.await("no sort", func(s screen) bool { return len(s.Chips) == 1 && s.settled() }), inCity(ledgerAt(1), "Oslo"))
	b.travel(-2)
	showsOrders(t, b.awaitVersion(3), ledgerAt(3))
	b.travel(7)
	b.await("the sorted result", func(s screen) bool { return asJSON(s.Rows) == `[["3"],["2"],["1"]]` })

	b.travel(-4)
	equal(t, "the address, after all that", b.awaitFragment("row=41"), sorted)
	b.leaveBy(func() { check(t, b.page.Reload()) })
	s := b.await("row 41 after a reload", func(s screen) bool { return s.Active == oslo[40].text()[0] && s.settled() })
	showsOrders(t, s, oslo)
	equal(t, "the version", s.Version, "1")

	link := b.copyLink()
	equal(t, "the link to an earlier version", link[strings.Index(link, "#"):], sorted)
	b.find(".link-dialog label:has(:disabled)", "^Latest version")
	b.press(input.Escape)
	b.click("#versions button", "Back to latest")
	b.awaitVersion(3)
	if link := b.copyLink(); strings.Contains(link, "version=") {
		t.Errorf("%s should follow the latest version", link)
	}
	b.click(".link-dialog label", "Version 3")
	_, pinned, _ := strings.Cut(b.linkIn("Link"), "#")
	b.press(input.Escape)

	// A link pinned to the latest version stays pinned as the view changes.
	b.goTo(pinned)
	b.answer()
	b.sortBy("units")
	contains(t, b.awaitFragment("sort=units,asc"), "&version=3&")
}

func TestLinkAsksForItsFileAndWarnsIfItDiffers(t *testing.T) {
	rows := orders(1, 300)
	data := encode(t, rows)
	b := staticSiteTab(t)
	b.open(writeFile(t, t.TempDir(), "orders.parquet", data), "orders")
	b.filter("city", "is", "Lima")
	b.answer()
	link := b.copyLink()
	contains(t, link, "file=orders.parquet", "fingerprint=")
	b.find(".link-dialog [role=status]", "does not let this page copy")

	b.load(link)
	b.find(".link-request", "^This link needs the file orders.parquet")
	b.drop(writeFile(t, t.TempDir(), "orders.parquet", data))
	filtered := func(s screen) bool { return len(s.Chips) == 1 && s.settled() }
	showsOrders(t, b.await("the link's view", filtered), inCity(orders(1, 300), "Lima"))
	equal(t, "the link, from a copy of the file", b.copyLink(), link)
	equal(t, "warnings", b.look().Alerts, []string{})
	b.press(input.Escape)

	// Back leads to a table that is closed by now. The other file has the same size.
	b.click("[aria-label='Close orders']", "")
	b.await("an empty address", func(s screen) bool { return s.Fragment == "" })
	b.travel(-1)
	rows[0].Units, rows[7].Units = rows[7].Units, rows[0].Units
	equal(t, "the other file's size", len(encode(t, rows)), len(data))
	b.open(writeFile(t, t.TempDir(), "other.parquet", encode(t, rows)), "other")
	b.click(".link-request button", "Use other instead")
	contains(t, b.warned("differs"), "other", "orders.parquet")
	showsOrders(t, b.await("the link's view", filtered), inCity(rows, "Lima"))

	// The sender had a namesake open, so its statement's name may mean another table here.
	b.goTo("v=1&table=other_2&file=other.parquet&sql=SELECT+*+FROM+other_2")
	b.warned("other_2 is called other here")
	b.find(shown+".blank", "has not been run")
}

// These links were made by the first release that had any. Every later release must open them, so never edit one.
func TestStoredLinksStillOpen(t *testing.T) {
	b := servedTab(t, ledger(t, t.TempDir()).dir)
	b.awaitTable("ledger")
	for _, stored := range []struct {
		fragment string
		chips    []string
		total    int
		active   string
	}{
		{"table=ledger&version=1", nil, 150, "1"},
		{"v=1&table=ledger&version=0", nil, 100, "1"},
		{"v=1&table=ledger&sql=SELECT+count%28%2A%29+FROM+ledger", nil, 1, "100"},
		{
			"v=1&table=ledger&more&version=2&hide=units&filter=id,between,11,140&sort=id,desc&row=101&end",
			[]string{"SELECT * EXCEPT (`units`)", "WHERE `id` BETWEEN 11 AND 140", "ORDER BY `id` DESC"},
			130, "40",
		},
		{
			"v=1&table=ledger&more&column=id&filter=id,ge,2&filter=id,gt,2&filter=id,le,9&filter=id,lt,9&filter=id,ne,4&filter=units,notnull&end",
			[]string{"SELECT `id`", "WHERE `id` >= 2", "WHERE `id` > 2", "WHERE `id` <= 9", "WHERE `id` < 9", "WHERE `id` <> 4", "WHERE `units` IS NOT NULL"},
			5, "3",
		},
		{
			"v=1&table=ledger&more&filter=city,in,Lima,a%5C,b%5C%5C,S%C3%A3o+%26+%2B&filter=city,contains,im&filter=city,icontains,LI&filter=city,starts,L&end",
			[]string{"WHERE `city` IN ('Lima', 'a,b\\\\', 'São & +')", "WHERE contains(`city`, 'im')", "WHERE `city` ILIKE '%LI%'", "WHERE startswith(`city`, 'L')"},
			29, "1",
		},
		{"v=1&table=ledger&more&filter=city,null&end", []string{"WHERE `city` IS NULL"}, 0, ""},
		{
			"v=1&table=ledger&more&filter=count,gt,20&group=city&sort=count,asc&end",
			[]string{"HAVING count(*) > 20", "GROUP BY `city`", "ORDER BY `count`"},
			2, "Lima",
		},
		{
			"v=1&table=ledger&more&pin=units&move=id,2&search=lim&filter=id,within,1,8&end",
			[]string{"PINNED `units`", "MOVED `id`", "WHERE `id` >= 1 AND `id` < 8"},
			2, "856",
		},
		{
			"v=1&table=ledger&more&filter=id,lt,8&filter=sum_id,gt,2&group=city&aggregate=id,sum&pivot=id&sort=4:+sum_id,desc&end",
			[]string{"WHERE `id` < 8", "HAVING sum(`id`) > 2", "GROUP BY `city`", "SELECT sum(`id`)", "PIVOT `id`", "ORDER BY `4: sum_id` DESC"},
			3, "Hanoi",
		},
		{
			"v=1&table=ledger&more&view=sql&sql=SELECT+id,+id+%3C+9+AS+low,+id+%3C+3+AS+tiny+FROM+ledger&result-filter=low,true&result-filter=tiny,false&result-sort=id,desc&row=2&end",
			[]string{"WHERE `low` = TRUE", "WHERE `tiny` = FALSE", "ORDER BY `id` DESC"},
			6, "7",
		},
	} {
		b.goTo(stored.fragment)
		s := b.await(stored.fragment, func(s screen) bool { return s.Total == stored.total && s.Active == stored.active && s.settled() })
		equal(t, "the chips of "+stored.fragment, s.Chips, append([]string{}, stored.chips...))
		equal(t, "warnings", s.Alerts, []string{})
	}
	b.goTo("v=1&table=ledger&more&view=changes&route=changes?from=2%26to=2%26key=id&end")
	contains(t, b.awaitView("Changes", "Columns that changed"), "4242")
	b.goTo("v=1&table=ledger&more&view=history&route=versions/1&end")
	b.awaitView("History", "Version 1")
	b.goTo("v=1&table=ledger&more&view=columns&end")
	b.find(shown+".schema tr", "units")
	b.goTo("v=1&table=lake_readings&more&sample&version=2&filter=reading_id,eq,3&end")
	b.await("the sample", func(s screen) bool { return s.Table == "lake_readings" && s.Version == "2" && s.Total == 1 })
}

// testdata/links holds the very bytes that these links' fingerprints were taken of.
func TestStoredLinksKnowTheirFiles(t *testing.T) {
	dir := t.TempDir()
	check(t, os.CopyFS(dir, os.DirFS("testdata/links")))
	b := newTab(t)
	for _, stored := range []struct {
		fragment, asks string
		drop           string
		total          int
	}{
		{"v=1&table=a&more&file=a.parquet&fingerprint=755-89b63bcd&filter=id,gt,1&end", "the file a.parquet", "visits/a.parquet", 2},
		{"v=1&table=combined&more&file=a.parquet&file=b.parquet&fingerprint=1510-ebbbae0c&filter=id,gt,1&end", "b.parquet", "days/day=2/b.parquet", 5},
		{"v=1&table=days&more&folder=days&fingerprint=1510-ae3bc8d8&filter=day,eq,2&end", "the folder days", "days", 3},
		{"v=1&table=visits&more&folder=visits&fingerprint=v0-4a88ee07&filter=id,gt,2&end", "the folder visits", "visits", 1},
	} {
		b.goTo(stored.fragment)
		b.find(".link-request", "^This link needs "+stored.asks)
		b.drop(filepath.Join(dir, stored.drop))
		b.await(stored.fragment, func(s screen) bool { return len(s.Chips) == 1 && s.Total == stored.total && s.settled() })
		equal(t, "the link made now", b.copyLink(), server.URL+"#"+stored.fragment)
		equal(t, "warnings", b.look().Alerts, []string{})
		b.press(input.Escape)
	}

	b.click("[aria-label='Close visits']", "")
	(&deltaTable{t: t, dir: filepath.Join(dir, "visits"), versions: 1}).commit("DELETE", removeAction("a.parquet"))
	b.goTo("v=1&table=visits&more&folder=visits&fingerprint=v0-4a88ee07&end")
	b.drop(filepath.Join(dir, "visits"))
	b.warned("is at version 1, and the link was made at version 0")
	b.goTo("v=1&table=visits&more&folder=visits&fingerprint=v0-00000000&end")
	b.warned("differs from")
}

func TestBadLinksSayWhatIsWrong(t *testing.T) {
	b := servedTab(t, ledger(t, t.TempDir()).dir, writeFile(t, t.TempDir(), "plain.parquet", encode(t, orders(1, 5))))
	b.awaitTable("ledger")
	for _, bad := range [][2]string{
		{"v=2&table=ledger", "made by a newer Lakeglass"},
		{"v=one&table=ledger", "not the number of a link format"},
		{"v=1&table=ledger&more&filter=city,eq,Li", "cut short"},
		{"v=1&table=ledger&sql=SELECT+%E2%8", "whole character"},
		{"v=1&tab", "names no table"},
		{"v=1&table=ledger&table=plain", "more than once"},
		{"v=1&table=ledger&version=-1", "not a whole number"},
		{"v=1&table=ledger&view=layers", "not one of the page's views"},
		{"v=1&table=ledger&sort=id", "does not end in"},
		{"v=1&table=ledger&filter=city,eq,a%5C", "backslash"},
		{"v=1&table=ledger&view=history&route=../plain/history", "not a route"},
		{"v=1&table=ledger&view=history&route=/tables/plain/history", "not a route"},
		{"v=1&table=ledger&colour=red", `"colour" was left out`},
		{"v=1&table=ledger&version=9", "version 9 cannot be shown"},
		{"v=1&table=plain&version=1", "plain has no versions"},
		{"v=1&table=ledger&row=101", "has only 100 rows"},
		{"v=1&table=ledger&hide=id&hide=city&hide=units", "hides them all"},
		{"v=1&table=ledger&group=city&sort=id,asc", "not grouped by it"},
		{"v=1&table=ledger&move=id,0", "not a whole number from 1"},
		{"v=1&table=ledger&pin=nothing", `pin of the column "nothing"`},
		{"v=1&table=ledger&pivot=city", "The rows are not grouped."},
		{"v=1&table=ledger&group=id&aggregate=city,sum", "is no aggregate for a column of type string"},
	} {
		b.goTo(bad[0])
		b.warned(bad[1])
	}

	b.goTo("v=1&table=ledger&filter=id,eq,1+OR+TRUE&filter=id%60+%3E+0+OR+%60id,eq,1&filter=id,%3E0+OR+id,1&filter=id,between,1&filter=city,ne,x'+AND+FALSE+--")
	contains(t, b.warned("left out"), "Enter a number", "no such column", "is no condition", "does not take 1 value")
	s := b.answer()
	equal(t, "what was applied", s.Chips, []string{"WHERE `city` <> 'x\\' AND FALSE --'"})
	showsOrders(t, s, ledgerAt(3))

	for _, sql := range []string{"/* /* */ SELECT */ EXPLAIN ANALYZE SELECT 1", "DESCRIBE ledger"} {
		b.goTo("v=1&table=ledger&sql=" + url.QueryEscape(sql))
		b.find(shown+".blank", "has not been run")
		equal(t, "the statement in the box", b.statement(), sql)
	}
	b.click("#run-sql", "Run")
	equal(t, "rows, once asked for", b.answer().Total, 3)
}
