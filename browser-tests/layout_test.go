package browser_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/go-rod/rod/lib/input"

	"lakeglass/browser-tests/internal/harness"
)

// cellsOf gives one column of the table on show, by its heading.
func (b *tab) cellsOf(heading string) (cells []string) {
	b.t.Helper()
	b.eval(&cells, `(selector, heading) => {
		const sheet = document.querySelector(selector);
		const index = [...sheet.tHead.rows[0].cells].findIndex((cell) => (cell.querySelector("bdi") ?? cell).textContent === heading);
		return [...sheet.tBodies[0].rows].map((row) => row.cells[index].textContent);
	}`, shown+".sheet", heading)
	return cells
}

func TestLayoutShowsWhatTheLastQueryRead(t *testing.T) {
	b := newTab(t)
	// The header's charts would fill the cache.
	b.eval(nil, `() => localStorage.setItem("lakeglass.columns", '{"format":1,"headerCharts":false}')`)
	b.load(server.URL)
	b.open(ordersFile(t), "orders")
	const query = "SELECT sum(units) FROM orders WHERE id BETWEEN 70001 AND 80000"
	b.runSQL(query)
	b.find(shown+"[role=gridcell]", `^\d+$`)

	// The query ran in the lean engine, which this replaces.
	b.click("[role=tab]", "Layout")
	contains(t, b.awaitView("Layout", "It read"), query, "1 Parquet file · 10 row groups · 100,000 stored rows")
	equal(t, "the columns", b.cellsOf("Column"), []string{"id", "city", "units"})
	equal(t, "the tiles with reads", b.texts(".tile:has(.read) bdi"), []string{"units"})
	b.follow(".modes button", "Row groups")
	b.awaitView("Layout", "First row")
	// A worker that looks for the footer also reads the end of the last one.
	equal(t, "the tiles with reads", b.texts(".tile:has(.read):not(:last-child) bdi"), []string{"Row group 7"})

	b.follow(".tile", "Row group 7")
	b.awaitView("Layout", "Column chunks")
	equal(t, "the least values", b.cellsOf("Least"), []string{"70001", "Hanoi", "0"})
	b.follow(".sheet .link", "id")
	b.awaitView("Layout", "id in row group 7.*Pages")
	equal(t, "the first page's least value", b.cellsOf("Least")[0], "70001")
	b.follow(".crumbs button", "orders")
	b.awaitView("Layout", "How it is stored")

	b.query(query)
	b.runSQL(strings.Replace(query, " FROM", " AS again FROM", 1))
	b.header("again")
	b.answer()
	b.query("SELECT max(upper(city)) FROM orders")
	b.click("[role=tab]", "Layout")
	contains(t, b.awaitView("Layout", "AS again"), "The cache answered")
	equal(t, "the tiles from the cache", b.texts(".tile:has(.cached) bdi"), []string{"Row group 7"})
}

func TestLayoutOfFoldersVortexAndText(t *testing.T) {
	dir := t.TempDir()
	for i, city := range cities[:3] {
		for part := range 20 {
			writeFile(t, dir, filepath.Join("lake", "town="+city, strings.Repeat("p", part+1)+".parquet"), encode(t, orders(1, 1+i+part)))
		}
	}
	b := newTab(t)
	b.open(filepath.Join(dir, "lake"), "lake")
	b.click("[role=tab]", "Layout")
	b.awaitView("Layout", "60 Parquet files · 3 partitions")
	b.follow(".modes button", "Files")
	b.awaitView("Layout", "1–50 of 60")
	b.follow(".pages button", "Next")
	b.awaitView("Layout", "51–60 of 60")
	b.follow(".sheet thead button", "Rows")
	b.awaitView("Layout", "1–50 of 60")
	equal(t, "the most rows", b.cellsOf("Rows")[:3], []string{"22", "21", "21"})
	b.follow("input[type=search]", "")
	b.write("lima/" + strings.Repeat("P", 20))
	b.awaitView("Layout", "Export1 file")
	b.follow(".sheet .link", "p")
	b.awaitView("Layout", "1 row group · 21 stored rows")

	b.open(writeFile(t, dir, "plain.csv", []byte("a,b\n1,x\n2,y\n")), "plain")
	b.click("[role=tab]", "Layout")
	contains(t, b.awaitView("Layout", "1 CSV file"), "2 stored rows · 12 B", "no row groups, pages or statistics")

	counted := filepath.Join(dir, "counted.vortex")
	binary, err := harness.Binary()
	check(t, err)
	check(t, exec.CommandContext(t.Context(), binary, "query", "--output", counted, "--format", "vortex", "SELECT id FROM range(5000)").Run())
	b.open(counted, "counted")
	b.click("[role=tab]", "Layout")
	b.awaitView("Layout", "1 Vortex file · 5,000 stored rows")
	b.follow(".sheet .link", "id")
	b.awaitView("Layout", "Layout tree.*vortex.flat")
	equal(t, "the root's rows", b.cellsOf("Rows")[0], "5,000")
}

func TestLayoutForAGuestOfASharedTableKeepsItsSecrets(t *testing.T) {
	p := provide(t)
	own := serve(t, "--access-key", accessKey, "--profile", p.profile)
	traffic := record(t, own.URL, p.URL)
	owner, b := record(t, own.URL, p.URL).tab(), traffic.tab()
	owner.expectsRefusals.Store(true)
	owner.signIn(own.URL + "#v=1&table=" + sharedLedger + "&more&profile=acme&version=1&end")
	owner.awaitVersion(1)
	b.load(owner.guestLink(true))
	b.awaitTable(sharedLedger)
	b.click("[role=tab]", "Layout")
	contains(t, b.awaitView("Layout", "Parquet files"), "150 stored rows", "SELECT")
	equal(t, "the columns", b.cellsOf("Column"), []string{"id", "city", "units"})
	b.follow(".modes button", "Files")
	b.awaitView("Layout", "Open as queryExport2 files")
	b.expectsRefusals.Store(true)
	b.refusal("CALL layout_files('" + sharedLedger + " VERSION AS OF 2')")
	b.refusal("CALL compare_rows('" + sharedLedger + "', '" + sharedWages + "')")
	p.keptSecrets(t, traffic, []string{}, b.html())
}

func TestCompareTwoFilesAndFollowTheLink(t *testing.T) {
	dir, changed := t.TempDir(), orders(11, 995)
	for i := range changed[:60] {
		changed[i].Units = -1
	}
	changed[0].City = "<b>Bern</b>"
	before := writeFile(t, dir, "before.parquet", encode(t, orders(1, 1000)))
	after := writeFile(t, dir, "after.parquet", encode(t, append(changed, orders(500, 1)...)))

	b := newTab(t)
	b.open(before, "before")
	b.click("[role=tab]", "Changes")
	b.awaitView("Changes", "Open another table to compare with before")
	b.drop(after)
	b.awaitView("Changes", "Match rows byid")
	b.follow(".range-form > .primary", "Compare")
	contains(t, b.awaitView("Changes", "From before to after"), "76 differences", "The key is not unique", "1 row of before and 2 rows of after")
	equal(t, "the totals", b.texts(".totals strong"), []string{"6", "60", "10", "930"})

	b.follow(".tallies a", "city")
	b.awaitView("Changes", "1 row in which city changed")
	equal(t, "the marked cells", b.texts(".sheet :is(del, ins)"), []string{"Hanoi", "<b>Bern</b>", "335", "-1"})
	exported, err := os.ReadFile(b.download("csv"))
	check(t, err)
	equal(t, "the export", strings.Fields(string(exported)), []string{
		"_change,_changed_columns,_duplicate_key,id,old_city,new_city,old_units,new_units", `changed,"[""city"",""units""]",false,11,Hanoi,<b>Bern</b>,335,-1`,
	})
	b.follow("h3 a", "Show all")
	b.awaitView("Changes", "1–50 of 76")
	b.follow(".pages button", "Next")
	b.awaitView("Changes", "51–76 of 76")
	link := b.copyLink()
	b.press(input.Escape)

	b.load(link)
	b.drop(before)
	b.awaitView("Changes", "This comparison needs the table after")
	b.drop(after)
	b.awaitView("Changes", "51–76 of 76")
	equal(t, "the last keys", b.cellsOf("id")[20:], []string{"500", "1001", "1002", "1003", "1004", "1005"})
}
