package browser_test

import (
	"testing"

	"github.com/go-rod/rod/lib/proto"
)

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
