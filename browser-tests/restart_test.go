package browser_test

import (
	"net/http"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"github.com/go-rod/rod/lib/proto"

	"lakeglass/explore/export"
	"lakeglass/internal/remotetest"
)

// killWorker ends a worker as a trap does, with an error event.
func (b *tab) killWorker() {
	b.t.Helper()
	// A script cannot reach the page's workers, but sees them when the page posts to them.
	b.eval(nil, `async () => {
		const post = Worker.prototype.postMessage;
		let worker;
		Worker.prototype.postMessage = function (...message) { worker = this; post.apply(this, message); };
		await lakeglass.diagnostics();
		worker.terminate();
		worker.dispatchEvent(new ErrorEvent("error", {message: "unreachable"}));
	}`)
}

func TestTablesOutliveADeadWorker(t *testing.T) {
	b := openTab(t, server.URL+"?workers=2", proto.TargetCreateBrowserContext{})
	dir := t.TempDir()
	b.drop(writeFile(t, dir, "a.parquet", encode(t, orders(1, 10))), writeFile(t, dir, "b.parquet", encode(t, orders(11, 10))))
	b.awaitTable("a")
	b.click("#combine-offer button", "Combine")
	b.awaitTable("combined")
	d := ledger(t, dir)
	b.open(d.dir, "ledger")
	d.commit("DELETE", removeAction("c.parquet"))
	b.open(ordersFile(t), "orders")

	b.killWorker()

	b.goToRow(70_000)
	b.await("a row of the grid that was open", func(s screen) bool { return s.settled() && s.Active == "70000" })
	equal(t, "the sum", b.query("SELECT sum(id) FROM orders").Rows, [][]string{{"5000050000"}})
	equal(t, "the combined sum", b.query("SELECT sum(id) FROM combined").Rows, [][]string{{"210"}})
	equal(t, "tables", len(b.query("SHOW TABLES").Rows), 5)
	// The log is read anew, and the page must not go on naming the old version.
	b.click("#tables button", "ledger")
	equal(t, "the rows of the commit made meanwhile", b.awaitVersion(4).Total, 0)
	equal(t, "diagnostics", b.diagnostics(), diagnostics{Workers: 2, Restarts: 1})
}

// noteWorkers lets a test reach each of the page's workers by its name, once that has started.
const noteWorkers = `
	window.liveWorkers = new Map();
	window.Worker = class extends Worker {
		constructor(url, options) {
			super(url, options);
			this.addEventListener("message", () => liveWorkers.set(options.name, this), { once: true });
			this.ownName = options.name;
		}
		terminate() {
			if (liveWorkers.get(this.ownName) === this) liveWorkers.delete(this.ownName);
			super.terminate();
		}
	}`

func killableTab(t *testing.T) *tab {
	t.Helper()
	b := blankTab(t, proto.TargetCreateBrowserContext{})
	_, err := b.page.EvalOnNewDocument(noteWorkers)
	check(t, err)
	b.load(server.URL + "?workers=2")
	return b
}

// killSilently ends a worker without any event, so that the page has to find out for itself.
func (b *tab) killSilently(name string) {
	b.t.Helper()
	b.eval(nil, `async (name) => {
		while (!liveWorkers.has(name)) await new Promise((resolve) => setTimeout(resolve, 10));
		liveWorkers.get(name).terminate();
	}`, name)
}

const endedByBrowser = "stopped (the browser ended it)"

func TestWorkerKilledInMidQueryAndMidProfile(t *testing.T) {
	rows := orders(1, orderCount)
	web, b := remotetest.NewWeb(t, encode(t, rows)), killableTab(t)
	b.expectsBlocks.Store(true)
	web.Misbehave(allowing("Content-Range, ETag"))
	b.pasteURL(web.Signed)
	b.awaitTable("orders")
	// killDuring starts some work, and kills a worker while a read of the table hangs.
	killDuring := func(worker string, start func()) {
		reading := make(chan struct{})
		once := sync.OnceFunc(func() { close(reading) })
		web.Misbehave(func(_ http.ResponseWriter, r *http.Request, _ http.Handler) { once(); <-r.Context().Done() })
		start()
		<-reading
		b.killSilently(worker)
		web.Misbehave(allowing("Content-Range, ETag"))
	}

	for i, worker := range []string{"coordinator", "worker 1"} {
		column := []string{"units", "id"}[i]
		killDuring(worker, func() { b.runSQL("SELECT sum(" + column + " % 100000) FROM orders") })
		b.awaitAlert("The engine " + endedByBrowser)
		equal(t, "rows of the broken query", len(b.look().Rows), 0)
		b.click(shown+".failure-bar button", "Try again")
		equal(t, "the sum after the death of "+worker, b.answer().Rows, [][]string{{asJSON([]int{sumOfUnits(rows), 4_999_950_000}[i])}})
	}

	b.click("[role=tab]", "Columns")
	b.find(".schema tbody:last-child[aria-busy=false]", "")
	killDuring("worker 2", func() { b.click(".profile-remarks button", "Read and profile") })
	b.find(".profile-failure", "^The engine stopped")
	b.profileOf("units")
	b.click(".profile-failure button", "Try again")
	b.find(".schema:not(:has(.profile-failure))", "")
	equal(t, "cities", b.profileOf("city").Bars, cityBars(rows))
	equal(t, "distinct values", []*int{b.profileOf("id").Distinct, b.profileOf("units").Distinct}, []*int{new(orderCount), new(1009)})
	equal(t, "diagnostics", b.diagnostics(), diagnostics{Workers: 2, Restarts: 3})
}

// watchDownloads returns a function that lists what has reached the downloads, whole or not.
func (b *tab) watchDownloads() func() []os.DirEntry {
	b.t.Helper()
	dir := b.t.TempDir()
	check(b.t, proto.BrowserSetDownloadBehavior{Behavior: proto.BrowserSetDownloadBehaviorBehaviorAllow, BrowserContextID: b.profile, DownloadPath: dir}.Call(browser))
	return func() []os.DirEntry {
		files, err := os.ReadDir(dir)
		check(b.t, err)
		return files
	}
}

// endlessRows take minutes to export, and soon outgrow the memory of a draft.
const endlessRows = "SELECT id, repeat('x', 2000) AS padding FROM range(1000000000)"

func TestWorkerKilledInMidExportLeavesNoFile(t *testing.T) {
	b := killableTab(t)
	downloads := b.watchDownloads()
	b.open(smallOrders(t), "orders")
	b.runSQL(endlessRows)
	b.await("first rows", func(s screen) bool { return s.Loaded })

	b.startExport(export.CSV)
	awaitEqual(b, "a draft in storage", func() bool { return len(b.privateFiles()) > 0 }, true)
	b.killSilently("coordinator")
	b.warned("query.csv was not exported: The engine " + endedByBrowser)
	b.awaitPrivateFiles()

	b.startExport(export.Arrow)
	b.find(".export-work", `\d rows`)
	b.killSilently("export")
	b.warned("query.arrows was not exported: its writer " + endedByBrowser)
	b.awaitPrivateFiles()
	equal(t, "downloads", len(downloads()), 0)

	b.click("[role=tab]", "Data")
	equal(t, "the next export", asCSV(t, b.download(export.Arrow), "SELECT count(*), sum(id) FROM t"), "count(*),sum(id)\n100,5050\n")
}

// The new version's file is as large as the old one's, so that only the version tells them apart.
func TestResultIsNotContinuedFromAnotherVersionOfItsSize(t *testing.T) {
	d := newDeltaTable(t, filepath.Join(t.TempDir(), "ledger"))
	type row struct {
		ID int64 `parquet:"id,plain"`
	}
	numbers := func(first int64) []byte {
		rows := make([]row, 1000)
		for i := range rows {
			rows[i].ID = first + int64(i)
		}
		return encode(t, rows)
	}
	d.commit("CREATE TABLE", protocolAction(), metadataAction(nil, object{}, field("id", "long", object{})), d.add("a.parquet", 1000, numbers(1)))
	b := newTab(t)
	b.open(d.dir, "ledger")
	b.runSQL("SELECT id FROM ledger")
	b.answer()
	d.commit("UPDATE", removeAction("a.parquet"), d.add("b.parquet", 1000, numbers(2001)))
	b.killWorker()

	b.goToRow(900)
	b.awaitAlert("the table has changed since")
	b.click(shown+".failure-bar button", "Try again")
	s := b.await("the same place again", func(s screen) bool { return s.settled() && s.FirstRow > 800 })
	equal(t, "the first row in sight", s.Rows[0], []string{asJSON(2000 + s.FirstRow)})
}
