package server

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"lakeglass/internal/site"
)

var (
	script   = site.File{Name: site.Script, Hash: "0a1b", Content: site.BodyOf([]byte("plain")), Gzip: site.BodyOf([]byte("gzipped")), Brotli: site.BodyOf([]byte("brotli"))}
	testPage = site.Site{script}
)

func handlerFor(t *testing.T, page site.Site, sources ...string) http.Handler {
	t.Helper()
	return appFor(t, page, Options{Sources: sources})
}

func appFor(t *testing.T, page site.Site, options Options) *app {
	t.Helper()
	options.Addr = cmp.Or(options.Addr, "127.0.0.1:0")
	handler, err := newApp(page, options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(handler.close)
	return handler
}

// newRequest takes "METHOD PATH". Headers are pairs of a name and a value.
func newRequest(line, body string, headers ...string) *http.Request {
	method, path, _ := strings.Cut(line, " ")
	request := httptest.NewRequest(method, "http://127.0.0.1:7420"+path, strings.NewReader(body))
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	return request
}

// get calls the handler directly.
func get(handler http.Handler, path string, headers ...string) *httptest.ResponseRecorder {
	return record(handler, newRequest("GET "+path, "", headers...))
}

func record(handler http.Handler, request *http.Request) *httptest.ResponseRecorder {
	response := httptest.NewRecorder()
	handler.ServeHTTP(response, request)
	return response
}

func expect(t *testing.T, response *httptest.ResponseRecorder, status int, text string) {
	t.Helper()
	if response.Code != status || !strings.Contains(response.Body.String(), text) {
		t.Errorf("got %d %.200q, want %d with %q", response.Code, response.Body, status, text)
	}
}

func TestShellLinksToHashedAssetsUnderAStrictPolicy(t *testing.T) {
	response := get(handlerFor(t, testPage), "/")
	expect(t, response, http.StatusOK, `src="/_app/assets/0a1b/main.js"`)
	policy := response.Header().Get("Content-Security-Policy")
	if !strings.Contains(policy, "script-src 'self' 'wasm-unsafe-eval';") || strings.Contains(policy, "unsafe-inline") {
		t.Errorf("policy %q", policy)
	}
	if strings.Contains(response.Body.String(), sourcesRoute) {
		t.Error("the shell names a sources route, though there are no sources")
	}
}

func TestOnlyTheOwnersPageCanBeInstalled(t *testing.T) {
	main := site.File{Name: site.Script, Hash: "0a1b", Content: site.BodyOf([]byte(`import{a}from"./chunk-A.js";import("./later-B.js")`))}
	page := site.Site{main, {Name: "chunk-A.js", Hash: "0a1b"}, {Name: "later-B.js", Hash: "0a1b"}}
	handler := handlerFor(t, page)
	shell := get(handler, "/")
	expect(t, shell, http.StatusOK, `<link rel="manifest"`)
	expect(t, shell, http.StatusOK, `<link rel="modulepreload" href="/_app/assets/0a1b/chunk-A.js"`)
	worker := get(handler, "/"+site.ServiceWorker)
	expect(t, worker, http.StatusOK, `"/_app/assets/0a1b/later-B.js"`)
	expect(t, get(handler, "/"+site.Manifest), http.StatusOK, `"start_url":"./"`)
	for text, unwanted := range map[string]string{
		shell.Body.String(): "later-B.js", worker.Body.String(): sharesRoute, get(handler, guestPage).Body.String(): site.ServiceWorker,
	} {
		if strings.Contains(text, unwanted) {
			t.Errorf("%.60q holds %s", text, unwanted)
		}
	}
}

func TestBinaryWithoutThePageSaysSo(t *testing.T) {
	handler := handlerFor(t, nil)
	expect(t, get(handler, "/"), http.StatusServiceUnavailable, "built without the page")
	expect(t, get(handler, "/healthz"), http.StatusOK, "ok")
}

func TestAssetsComeInTheBestAcceptedCoding(t *testing.T) {
	handler := handlerFor(t, testPage)
	for _, test := range []struct{ accepted, coding, body string }{
		{"gzip, deflate, br, zstd", "br", "brotli"},
		{"GZIP", "gzip", "gzipped"},
		{"br;q=0, gzip; q=0.5", "gzip", "gzipped"},
		{"", "", "plain"},
	} {
		response := get(handler, appPrefix+script.Path(), "Accept-Encoding", test.accepted)
		expect(t, response, http.StatusOK, test.body)
		header := response.Header()
		if header.Get("Content-Encoding") != test.coding || header.Get("Vary") != "Accept-Encoding" ||
			!strings.Contains(header.Get("Cache-Control"), "immutable") || !strings.HasPrefix(header.Get("Content-Type"), "text/javascript") {
			t.Errorf("accepting %q gave %v", test.accepted, header)
		}
	}
	expect(t, get(handler, appPrefix+script.Path(), "Accept-Encoding", "br", "Range", "bytes=1-3"), http.StatusPartialContent, "lai")
	expect(t, get(handler, "/_app/assets/ffff/main.js"), http.StatusNotFound, "")
}

func TestOnlyLoopbackHostsAreAnswered(t *testing.T) {
	handler := handlerFor(t, testPage)
	for host, status := range map[string]int{
		"127.0.0.1:7420":         http.StatusOK,
		"localhost:9000":         http.StatusOK,
		"[::1]:7420":             http.StatusOK,
		"localhost":              http.StatusOK,
		"example.test:7420":      http.StatusForbidden,
		"localhost.example.test": http.StatusForbidden,
		"127.0.0.1.example.test": http.StatusForbidden,
		"":                       http.StatusForbidden,
	} {
		request := httptest.NewRequest(http.MethodGet, "/healthz", nil)
		request.Host = host
		if got := record(handler, request).Code; got != status {
			t.Errorf("Host %q: got %d, want %d", host, got, status)
		}
	}
}

func TestOtherSitesMayLinkToThePageButNotPost(t *testing.T) {
	handler := handlerFor(t, testPage)
	expect(t, get(handler, "/", "Sec-Fetch-Site", "cross-site"), http.StatusOK, "Lakeglass")
	post := httptest.NewRequest(http.MethodPost, "http://127.0.0.1:7420/", nil)
	post.Header.Set("Sec-Fetch-Site", "cross-site")
	expect(t, record(handler, post), http.StatusForbidden, "")
}

func TestOnlyLoopbackAddressesAreTakenWithoutAKey(t *testing.T) {
	for _, address := range []string{":7420", "0.0.0.0:7420", "[::]:7420", "192.0.2.1:7420", "example.test:80", "7420", "localhost:70000"} {
		if _, err := (Options{Addr: address}).place(); !errors.As(err, new(*net.AddrError)) {
			t.Errorf("%q: got %v, want a refusal", address, err)
		}
	}
	for address, want := range map[string]string{"localhost:0": "127.0.0.1:0", "[::1]:7420": "[::1]:7420"} {
		if got, err := (Options{Addr: address}).place(); got.address != want {
			t.Errorf("%q: got %q, %v", address, got.address, err)
		}
	}
}

func TestServeStopsCleanlyDespiteASilentConnection(t *testing.T) {
	server, err := Listen(Options{Addr: "127.0.0.1:0"})
	if err != nil {
		t.Fatal(err)
	}
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	stopped := make(chan error)
	go func() { stopped <- server.Serve(ctx) }()

	silent, err := net.Dial("tcp", server.listener.Addr().String())
	if err != nil {
		t.Fatal(err)
	}
	defer silent.Close()
	response, err := http.Get(server.URL() + "healthz")
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	if body, _ := io.ReadAll(response.Body); string(body) != "ok\n" {
		t.Errorf("healthz says %q", body)
	}

	stop()
	if err := <-stopped; err != nil {
		t.Errorf("Serve returned %v", err)
	}
	if _, err := silent.Read(make([]byte, 1)); err == nil {
		t.Error("the silent connection is still open")
	}
}
