package browser_test

import (
	"bytes"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/go-rod/rod/lib/proto"
)

// A recording is a proxy that keeps every request and response that passes, uncompressed.
// It passes on only what is meant for the servers that it was made for.
type recording struct {
	t         *testing.T
	proxy     *httptest.Server
	mutex     sync.Mutex
	exchanges []*exchange
}

type exchange struct {
	method, url string
	header      http.Header
	body        []byte
	status      int
	// request and response are whole: first line, headers and body.
	request, response string
}

func record(t *testing.T, servers ...string) *recording {
	t.Helper()
	r := &recording{t: t}
	r.proxy = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		text, _ := httputil.DumpRequest(request, true)
		body, _ := io.ReadAll(request.Body)
		request.Body = io.NopCloser(bytes.NewReader(body))
		e := &exchange{method: request.Method, url: request.URL.String(), header: request.Header.Clone(), body: body, request: string(text)}
		r.mutex.Lock()
		r.exchanges = append(r.exchanges, e)
		r.mutex.Unlock()
		if !slices.Contains(servers, "http://"+request.Host+"/") {
			http.Error(w, "only the servers under test are reachable", http.StatusForbidden)
			return
		}
		r.forwarder(e).ServeHTTP(w, request)
	}))
	t.Cleanup(r.proxy.Close)
	return r
}

func (r *recording) forwarder(e *exchange) http.Handler {
	return &httputil.ReverseProxy{
		// The transport then undoes whatever compression it asks for itself.
		Rewrite: func(p *httputil.ProxyRequest) { p.Out.Header.Del("Accept-Encoding") },
		ModifyResponse: func(response *http.Response) error {
			head, _ := httputil.DumpResponse(response, false)
			body, err := io.ReadAll(response.Body)
			_ = response.Body.Close()
			response.Body = io.NopCloser(bytes.NewReader(body))
			r.mutex.Lock()
			defer r.mutex.Unlock()
			e.status, e.response = response.StatusCode, string(head)+string(body)+asJSON(response.Trailer)
			return err
		},
		// The page drops requests for rows that have scrolled out of sight.
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, _ error) { w.WriteHeader(http.StatusBadGateway) },
	}
}

// tab is a clean browser whose traffic, its workers' too, all passes the recording.
func (r *recording) tab() *tab {
	r.t.Helper()
	return blankTab(r.t, proto.TargetCreateBrowserContext{ProxyServer: r.proxy.URL, ProxyBypassList: "<-loopback>"})
}

func (r *recording) where(wanted func(exchange) bool) (found []exchange) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	for _, e := range r.exchanges {
		if wanted(*e) {
			found = append(found, *e)
		}
	}
	return found
}

// holding names the messages that hold text, plain or escaped for a URL.
func (r *recording) holding(text string) []string {
	holds := func(message string) bool {
		return strings.Contains(message, text) || strings.Contains(message, url.QueryEscape(text))
	}
	found := []string{}
	for _, e := range r.where(func(exchange) bool { return true }) {
		if holds(e.request) {
			found = append(found, e.method+" "+e.url)
		}
		if holds(e.response) {
			found = append(found, "the answer to "+e.method+" "+e.url)
		}
	}
	return found
}

// send makes a request through the recording, and returns the status.
func (r *recording) send(method, address string, header http.Header, body []byte) int {
	r.t.Helper()
	request, err := http.NewRequestWithContext(r.t.Context(), method, address, bytes.NewReader(body))
	check(r.t, err)
	request.Header = header
	proxy, err := url.Parse(r.proxy.URL)
	check(r.t, err)
	response, err := (&http.Transport{Proxy: http.ProxyURL(proxy), DisableKeepAlives: true}).RoundTrip(request)
	check(r.t, err)
	check(r.t, response.Body.Close())
	return response.StatusCode
}
