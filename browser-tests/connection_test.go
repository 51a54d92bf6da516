package browser_test

import (
	"maps"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/go-rod/rod/lib/proto"

	"lakeglass/internal/remotetest"
)

// cutShort drops the connection halfway through an answer.
func cutShort(w http.ResponseWriter, r *http.Request, next http.Handler) {
	whole := httptest.NewRecorder()
	next.ServeHTTP(whole, r)
	maps.Copy(w.Header(), whole.Header())
	w.Header().Set("Content-Length", strconv.Itoa(whole.Body.Len()))
	w.WriteHeader(whole.Code)
	_, _ = w.Write(whole.Body.Bytes()[:whole.Body.Len()/2])
	_ = http.NewResponseController(w).Flush()
	panic(http.ErrAbortHandler)
}

// proxiedTab is a blank tab whose requests, its workers' too, pass a fault on their way to the one server at address.
func proxiedTab(t *testing.T, address string, fault remotetest.Fault) *tab {
	t.Helper()
	target, err := url.Parse(address)
	check(t, err)
	forward := httputil.NewSingleHostReverseProxy(target)
	forward.ErrorHandler = func(http.ResponseWriter, *http.Request, error) { panic(http.ErrAbortHandler) }
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { fault(w, r, forward) }))
	t.Cleanup(proxy.Close)
	// Chromium goes round a proxy for loopback addresses unless told not to.
	return blankTab(t, proto.TargetCreateBrowserContext{ProxyServer: proxy.URL, ProxyBypassList: "<-loopback>"})
}

func (b *tab) awaitOrder(id int, rows []order) {
	b.t.Helper()
	showsOrders(b.t, b.await("order "+asJSON(id), func(s screen) bool { return s.settled() && s.Active == asJSON(id) && len(s.Alerts) == 0 }), rows)
}

func TestConnectionLostInMidReadOfAURL(t *testing.T) {
	rows := orders(1, orderCount)
	web, b := remotetest.NewWeb(t, encode(t, rows)), newTab(t)
	b.expectsBlocks.Store(true)
	const exposed = "Content-Range, ETag"
	web.Misbehave(allowing(exposed))
	b.pasteURL(web.Signed)
	b.awaitTable("orders")

	var once atomic.Bool
	web.Misbehave(allowing(exposed, func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if !once.Swap(true) {
			cutShort(w, r, next)
		}
		next.ServeHTTP(w, r)
	}))
	equal(t, "the sum after one broken read", b.query("SELECT sum(units) FROM orders").Rows, [][]string{{asJSON(sumOfUnits(rows))}})
	equal(t, "whether a read broke", once.Load(), true)

	web.Misbehave(allowing(exposed, cutShort))
	b.goToRow(55_000)
	b.saysOf("orders.parquet", "cut short")
	web.Misbehave(allowing(exposed))
	b.click(shown+".failure-bar button", "Try again")
	b.awaitOrder(55_000, rows)

	// The engine starts again while the file is out of reach, and so without the table.
	web.Misbehave(allowing(exposed, cutShort))
	b.killWorker()
	contains(t, b.refusal("SELECT sum(id) FROM orders"), "orders.parquet", "cut short")
	b.find("#tables .failed", "Cannot be read")
	web.Misbehave(allowing(exposed))
	equal(t, "the sum once it is back", b.query("SELECT sum(id) FROM orders").Rows, [][]string{{"5000050000"}})
	b.find("#tables li:not(.failed)", "100,000 rows")
	b.goToRow(85_000)
	b.awaitOrder(85_000, rows)
}

func TestServerLostKilledAndRestarted(t *testing.T) {
	rows, state := orders(1, orderCount), t.TempDir()
	sources := []string{"--state-dir", state, ordersFile(t), ledger(t, t.TempDir()).dir}
	own := serve(t, sources...)
	var broken atomic.Bool
	b := proxiedTab(t, own.URL, func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if broken.Load() && !strings.HasPrefix(r.URL.Path, "/_app/assets/") {
			cutShort(w, r, next)
		}
		next.ServeHTTP(w, r)
	})
	b.expectsBlocks.Store(true)
	b.expectsRefusals.Store(true)
	b.load(own.URL)
	b.awaitTable("orders")
	// The header's charts would fill the cache.
	b.click(".chart-switch", "")
	b.reload()
	b.awaitTable("orders")
	const unanswered, sums = "does not answer", "SELECT (SELECT sum(units) FROM orders), (SELECT sum(id) FROM ledger)"
	want := [][]string{{asJSON(sumOfUnits(rows)), "5050"}}

	broken.Store(true)
	contains(t, b.refusal("SELECT sum(units) FROM orders"), "orders.parquet", unanswered)
	b.killWorker()
	contains(t, b.refusal("SELECT sum(id) FROM ledger"), unanswered)
	b.click("#tables button", "ledger")
	b.awaitAlert(unanswered)
	broken.Store(false)
	b.click(shown+".failure-bar button", "Try again")
	showsOrders(t, b.awaitVersion(3), ledgerAt(3))
	equal(t, "the sums once the connection is back", b.query(sums).Rows, want)

	b.click("#tables button", "orders")
	b.awaitTable("orders")
	own.Stop()
	b.goToRow(55_000)
	b.saysOf("orders.parquet", unanswered)
	serve(t, append([]string{"--addr", strings.Trim(strings.TrimPrefix(own.URL, "http:"), "/")}, sources...)...)
	b.click(shown+".failure-bar button", "Try again")
	b.find(shown+".failure", "if it was restarted, reload the page")
	b.reload()
	b.awaitTable("orders")
	b.goToRow(55_000)
	b.awaitOrder(55_000, rows)
	equal(t, "the sums from the new server", b.query(sums).Rows, want)
}

func TestEngineWhoseDownloadBrokeOffIsFetchedAgain(t *testing.T) {
	var once atomic.Bool
	b := proxiedTab(t, server.URL, func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if strings.HasSuffix(r.URL.Path, "/engine.wasm") && !once.Swap(true) {
			cutShort(w, r, next)
		}
		next.ServeHTTP(w, r)
	})
	b.expectsBlocks.Store(true)
	check(t, b.page.Navigate(server.URL))
	check(t, b.page.WaitLoad())
	b.warned("it did not load")
	showsOrders(t, b.open(smallOrders(t), "orders"), orders(1, 100))
}
