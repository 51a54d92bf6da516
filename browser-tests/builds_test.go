package browser_test

import (
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/go-rod/rod/lib/input"
)

// fullOnly is a statement that the lean build cannot run. It gives one row.
const fullOnly = "SHOW FUNCTIONS LIKE 'upper'"

func (b *tab) build() (name string) {
	b.t.Helper()
	b.eval(&name, `async () => (await lakeglass.diagnostics()).build`)
	return name
}

// gatedTab answers each request for the full engine once it is told whether to give it or to refuse.
func gatedTab(t *testing.T) (b *tab, give chan<- bool, requests *atomic.Int32) {
	t.Helper()
	verdicts, requests := make(chan bool, 1), new(atomic.Int32)
	b = proxiedTab(t, server.URL, func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if strings.HasSuffix(r.URL.Path, "/engine-full.wasm") {
			if requests.Add(1); !<-verdicts {
				http.Error(w, "down for repairs", http.StatusServiceUnavailable)
				return
			}
		}
		next.ServeHTTP(w, r)
	})
	t.Cleanup(func() { close(verdicts) })
	b.load(server.URL + "?workers=2")
	return b, verdicts, requests
}

func TestFullEngineTakesOverUnnoticed(t *testing.T) {
	b, give, requests := gatedTab(t)
	b.open(billionFile(t), "billion")
	b.open(ordersFile(t), "orders")
	b.query("CREATE TEMPORARY VIEW few AS SELECT id FROM orders WHERE id <= 4")
	b.goToRow(50_000)
	b.answer()
	equal(t, "requests for the full engine", requests.Load(), 0)

	b.expectsRefusals.Store(true)
	give <- false
	contains(t, b.refusal(fullOnly), "needs the full engine", "down for repairs")
	equal(t, "the sum after a failed download", b.query("SELECT sum(id) FROM few").Rows, [][]string{{"10"}})
	equal(t, "the build after a failed download", b.build(), "lean")

	b.eval(nil, `sql => { window.needy = Promise.all([lakeglass.query(sql), lakeglass.query(sql)]); }`, fullOnly)
	b.find(".notice.pending", "Loading the full engine")
	equal(t, "the sum during the download", b.query("SELECT sum(id) FROM few").Rows, [][]string{{"10"}})

	// One call cannot end before the change. The others follow each other, so that one of them is under way too.
	b.eval(nil, `() => {
		window.stopper = new AbortController();
		window.endless = lakeglass.query("SELECT sum(n % 7) FROM billion", {signal: stopper.signal}).then(() => "no error", (error) => error.name);
		window.sums = (async () => {
			const sums = new Set();
			while (!stopper.signal.aborted) sums.add((await lakeglass.query("SELECT sum(id) FROM orders")).rows[0][0]);
			return [...sums];
		})();
	}`)
	give <- true
	var outcome struct {
		Rows    []int
		Endless string
		Sums    []string
	}
	b.eval(&outcome, `async () => {
		const rows = (await needy).map(({rows}) => rows.length);
		stopper.abort();
		return {rows, endless: await endless, sums: await sums};
	}`)
	equal(t, "rows from the full engine", outcome.Rows, []int{1, 1})
	equal(t, "the end of a scan that went on until it was cancelled", outcome.Endless, "AbortError")
	equal(t, "sums across the change", outcome.Sums, []string{"5000050000"})

	equal(t, "the active cell", b.answer().Active, "50000")
	b.goToRow(70_000)
	showsOrders(t, b.await("a further row", func(s screen) bool { return s.settled() && s.Active == "70000" }), orders(1, orderCount))
	equal(t, "the view", b.query("SELECT sum(id) FROM few").Rows, [][]string{{"10"}})
	contains(t, b.refusal("SELECT uper(city) FROM orders"), "line 1, column 8", "upper")
	equal(t, "the build", b.build(), "full")
	equal(t, "diagnostics", b.diagnostics(), diagnostics{Workers: 2})
	equal(t, "requests for the full engine", requests.Load(), 2)
}

func TestResultDoesNotMixVersionsAfterARestart(t *testing.T) {
	b := newTab(t)
	d := ledger(t, t.TempDir())
	b.open(d.dir, "ledger")
	b.runSQL("SELECT *, repeat('x', 300) AS long FROM ledger")
	b.answer()
	d.commit("DELETE", removeAction("c.parquet"))
	b.killWorker()
	// The grid holds only the start of a long cell, so this goes back to the engine.
	b.click(shown+"[role=gridcell]", "xxx")
	b.press(input.Enter)
	b.find(shown+".viewer", "the table has changed since")
}
