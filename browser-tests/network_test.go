package browser_test

import (
	"bytes"
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/go-rod/rod/lib/proto"
)

// A wiretap is the proxy for all of a tab's traffic, its workers' too.
// It passes on only what is meant for the server under test.
type wiretap struct {
	// received counts the bytes sent to the browser, headers included.
	received atomic.Int64
	mutex    sync.Mutex
	requests []tappedRequest
}

type tappedRequest struct {
	method, url string
	// text is the whole request: line, headers and body.
	text     string
	bodySize int
}

func tappedTab(t *testing.T) (*tab, *wiretap) {
	t.Helper()
	tap := &wiretap{}
	target, err := url.Parse(server.URL)
	check(t, err)
	forward := httputil.NewSingleHostReverseProxy(target)
	proxy := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		r.Body = io.NopCloser(bytes.NewReader(body))
		text, _ := httputil.DumpRequest(r, true)
		tap.mutex.Lock()
		tap.requests = append(tap.requests, tappedRequest{r.Method, r.URL.String(), string(text), len(body)})
		tap.mutex.Unlock()
		if r.Host != target.Host {
			http.Error(w, "only the server under test is reachable", http.StatusForbidden)
			return
		}
		forward.ServeHTTP(w, r)
	}))
	proxy.Listener = countingListener{proxy.Listener, &tap.received}
	proxy.Start()
	t.Cleanup(proxy.Close)
	// Chromium goes round a proxy for loopback addresses unless told not to.
	return openTab(t, server.URL, proto.TargetCreateBrowserContext{ProxyServer: proxy.URL, ProxyBypassList: "<-loopback>"}), tap
}

func (w *wiretap) seen() []tappedRequest {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	return slices.Clone(w.requests)
}

func (w *wiretap) urls() (urls []string) {
	for _, request := range w.seen() {
		urls = append(urls, request.url)
	}
	return urls
}

func (w *wiretap) heardOnlyOwnFiles(t *testing.T, secret string) {
	t.Helper()
	allowed := ownFiles(t)
	for _, request := range w.seen() {
		if request.method != http.MethodGet || request.bodySize > 0 || !slices.Contains(allowed, request.url) || strings.Contains(request.text, secret) {
			t.Errorf("not a plain request for one of the page's own files:\n%s", request.text)
		}
	}
}

type countingListener struct {
	net.Listener
	written *atomic.Int64
}

func (l countingListener) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	return countingConn{conn, l.written}, err
}

type countingConn struct {
	net.Conn
	written *atomic.Int64
}

func (c countingConn) Write(data []byte) (int, error) {
	c.written.Add(int64(len(data)))
	return c.Conn.Write(data)
}

func download(t *testing.T, address string) string {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, address, http.NoBody)
	check(t, err)
	response, err := http.DefaultClient.Do(request)
	check(t, err)
	body, err := io.ReadAll(response.Body)
	check(t, errors.Join(err, response.Body.Close()))
	equal(t, "the status of "+address, response.StatusCode, http.StatusOK)
	return string(body)
}

// builtFiles are those that the service worker lists.
func builtFiles(t *testing.T) (files []string) {
	t.Helper()
	for _, match := range regexp.MustCompile(`"/(_app/assets/[^"\\]+)"`).FindAllStringSubmatch(download(t, server.URL+"service-worker.js"), -1) {
		files = append(files, server.URL+match[1])
	}
	return files
}

// ownFiles are the page, the addresses written in it and the files of its build, all fixed before any file is dropped.
func ownFiles(t *testing.T) []string {
	t.Helper()
	files := append(builtFiles(t), server.URL)
	for _, match := range regexp.MustCompile(`(?:href|data-sources|data-shares)="/?([^"#]+)"`).FindAllStringSubmatch(download(t, server.URL), -1) {
		files = append(files, server.URL+match[1])
	}
	return files
}

// inWorker runs a script in one of the engine's workers.
func (b *tab) inWorker(script string) {
	b.t.Helper()
	page := b.page.Timeout(patience)
	defer page.CancelTimeout()
	var attached proto.TargetAttachedToTarget
	wait := page.WaitEvent(&attached)
	check(b.t, proto.TargetSetAutoAttach{AutoAttach: true, Flatten: true}.Call(page))
	wait()
	worker := browser.Context(page.GetContext()).PageFromSession(attached.SessionID)
	_, err := proto.RuntimeEvaluate{Expression: script, AwaitPromise: true}.Call(worker)
	check(b.t, err)
}

func TestNoRequestCarriesFileData(t *testing.T) {
	const secret = "tangerine"
	rows := orders(1, orderCount)
	rows[41].City = secret
	b, tap := tappedTab(t)
	b.open(salesFolder(t), "sales")
	b.open(writeFile(t, t.TempDir(), secret+".parquet", encode(t, rows)), secret)
	b.goToRow(orderCount)
	b.answer()
	b.sortBy("units")
	b.answer()
	b.filter("city", "is", secret)
	showsOrders(t, b.answer(), rows[41:42])
	b.runSQL("SELECT year, sum(units) FROM sales GROUP BY year")
	equal(t, "groups", b.answer().Total, 2)

	tap.heardOnlyOwnFiles(t, secret)

	// The proof holds only if the tap would have heard a worker.
	b.inWorker(`fetch("/healthz?` + secret + `")`)
	if !slices.ContainsFunc(tap.seen(), func(request tappedRequest) bool { return strings.Contains(request.text, secret) }) {
		t.Error("the tap missed a request from a worker")
	}
}

func TestFirstLoadFitsItsBudget(t *testing.T) {
	const budget = 2_500_000
	b, tap := tappedTab(t)
	showsOrders(t, b.open(ordersFile(t), "orders"), orders(1, orderCount))
	received := tap.received.Load()
	t.Logf("the first load is %d bytes in %d requests", received, len(tap.seen()))
	if received > budget {
		t.Errorf("the first load is %d bytes, over its budget of %d", received, budget)
	}
	if !slices.ContainsFunc(tap.seen(), func(request tappedRequest) bool { return strings.HasSuffix(request.url, ".wasm") }) {
		t.Error("the engine's download was not counted")
	}
}
