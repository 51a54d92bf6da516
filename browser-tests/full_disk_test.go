package browser_test

import (
	"strings"
	"testing"

	"github.com/go-rod/rod/lib/input"
	"github.com/go-rod/rod/lib/proto"

	"lakeglass/explore/export"
)

// limitStorage sets the site's quota in bytes. Nil gives it the browser's own again.
func (b *tab) limitStorage(quota *float64) {
	b.t.Helper()
	check(b.t, proto.StorageOverrideQuotaForOrigin{Origin: strings.TrimSuffix(server.URL, "/"), QuotaSize: quota}.Call(b.page))
}

// fillLocalStorage is needed besides the quota, which does not cover it.
func (b *tab) fillLocalStorage() {
	b.t.Helper()
	b.eval(nil, `() => {
		for (let size = 1 << 23, key = 0; size > 0; ) try { localStorage.setItem("filler" + key++, "x".repeat(size)); } catch { size >>= 1; }
	}`)
}

func TestExportToAFullDiskLeavesNoFile(t *testing.T) {
	b := newTab(t)
	downloads := b.watchDownloads()
	b.open(smallOrders(t), "orders")
	b.runSQL("SELECT id, repeat('x', 2000) AS padding FROM range(10000)")
	b.answer()
	b.limitStorage(new(4e6))
	b.startExport(export.CSV)
	b.warned("query.csv was not exported: the browser has no room left")
	b.awaitPrivateFiles()
	equal(t, "downloads", len(downloads()), 0)

	b.limitStorage(nil)
	equal(t, "lines once there is room", strings.Count(fileText(t, b.download(export.CSV)), "\n"), 10_001)
}

func TestFullDiskDamagesNothingThatWasSaved(t *testing.T) {
	b := blankTab(t, proto.TargetCreateBrowserContext{})
	b.limitStorage(new(1.0))
	b.load(server.URL)
	b.drop(smallOrders(t))
	b.warned("may not bring back your tables")
	showsOrders(t, b.awaitTable("orders"), orders(1, 100))
	b.limitStorage(nil)
	b.filter("id", "is", "7")
	b.awaitSaved("filter=id,eq,7")

	save := func(sql string) {
		b.runSQL(sql)
		b.press(input.ControlLeft, input.KeyS)
		b.write("Kept")
		b.press(input.Enter)
	}
	save("SELECT 1")
	b.query("CREATE VIEW kept AS SELECT 1")
	before := [][]string{b.storedUnder("lakeglass.sql.saved."), b.storedUnder("lakeglass.view.")}
	b.fillLocalStorage()
	const longer = "SELECT 'longer than what there is room for'"
	save(longer)
	b.find("[role=alert]", "^Kept was not saved: .*full")
	b.query("CREATE OR REPLACE VIEW kept AS " + longer)
	b.find("[role=alert]", "^The view kept will have its old query after a reload: .*full")
	b.query("CREATE VIEW more AS " + longer)
	b.find("[role=alert]", "^The view more will be gone after a reload: .*full")
	equal(t, "what was saved", [][]string{b.storedUnder("lakeglass.sql.saved."), b.storedUnder("lakeglass.view.")}, before)

	b.eval(nil, `() => Object.keys(localStorage).filter((key) => key.startsWith("filler")).forEach((key) => localStorage.removeItem(key))`)
	b.dismissNotices()
	save(longer)
	b.find(".notice", "^Replaced the saved query Kept")
	b.reload()
	equal(t, "the saved view", b.query("SELECT * FROM kept").Rows, [][]string{{"1"}})
	contains(t, asJSON(b.storedUnder("lakeglass.sql.saved.")), longer)
}
